package tracer

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"helm-tweak/render/internal/provenance"
)

type traceFunc = func(e *evaluator, f *function, args []value) value

var (
	table     map[string]*function
	nameTable map[string]any
	tableOnce sync.Once
)

// functions returns all that a template can call under helm template.
func functions() map[string]*function {
	tableOnce.Do(buildTable)
	return table
}

func functionNames() map[string]any {
	tableOnce.Do(buildTable)
	return nameTable
}

func buildTable() {
	nameTable = sprig.TxtFuncMap()
	delete(nameTable, "env")
	delete(nameTable, "expandenv")
	addGoFunctions(nameTable)
	addHelmFunctions(nameTable)
	table = make(map[string]*function, len(nameTable))
	for name, impl := range nameTable {
		table[name] = newFunction(name, impl)
	}
	for names, trace := range traces() {
		for name := range strings.FieldsSeq(names) {
			table[name].trace = trace
		}
	}
}

func addGoFunctions(all map[string]any) {
	unary := func(name string) any { return func(a any) (any, error) { return fromGo(name, a) } }
	binary := func(name string) any { return func(a, b any) (any, error) { return fromGo(name, a, b) } }
	variadic := func(name string) any {
		return func(a any, rest ...any) (any, error) { return fromGo(name, append([]any{a}, rest...)...) }
	}
	maps.Copy(all, map[string]any{
		"and": variadic("and"), "or": variadic("or"), "not": unary("not"),
		"call": variadic("call"), "index": variadic("index"), "len": unary("len"),
		"eq": variadic("eq"), "ne": binary("ne"),
		"lt": binary("lt"), "le": binary("le"), "gt": binary("gt"), "ge": binary("ge"),
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	})
}

func addHelmFunctions(all map[string]any) {
	for _, name := range []string{"toYaml", "toYamlPretty", "toJson", "toToml"} {
		all[name] = func(v any) (any, error) { return encode(name, v) }
	}
	for _, name := range []string{"fromYaml", "fromYamlArray", "fromJson", "fromJsonArray", "fromToml"} {
		all[name] = func(text string) (any, error) { return decode(name, text) }
	}
	// Only the signature of these matters: their traces do the work.
	var withText func(string, any) any
	all["include"], all["tpl"], all["required"] = withText, withText, withText
	// With no cluster and no network, Helm finds nothing.
	all["lookup"] = func(_, _, _, _ string) map[string]any { return map[string]any{} }
	all["getHostByName"] = func(string) string { return "" }
}

// traces lists the functions that read less than all of their arguments, keep
// their structure, write to them or differ from call to call.
func traces() map[string]traceFunc {
	return map[string]traceFunc{
		"include": (*evaluator).include, "tpl": (*evaluator).tpl,
		"required": (*evaluator).required, "fail": (*evaluator).fail,

		"not":                                    (*evaluator).not,
		"eq ne lt le gt ge":                      (*evaluator).compare,
		"len":                                    (*evaluator).length,
		"empty all any":                          examine(emptiness),
		"kindIs kindOf typeIs typeIsLike typeOf": examine(surface),
		"default":                                (*evaluator).fallBack,
		"coalesce":                               (*evaluator).coalesce,
		"ternary":                                (*evaluator).ternary,

		"dict": (*evaluator).dict, "get": (*evaluator).get, "hasKey": (*evaluator).hasKey,
		"index": (*evaluator).index, "dig": (*evaluator).dig, "pluck": (*evaluator).pluck,
		"set": (*evaluator).set, "unset": (*evaluator).unset,
		"keys": (*evaluator).keys, "values": (*evaluator).values,
		"pick omit":             (*evaluator).subset,
		"deepCopy mustDeepCopy": (*evaluator).deepCopy,
		"merge mustMerge mergeOverwrite mustMergeOverwrite": (*evaluator).merge,

		"list tuple":                      (*evaluator).list,
		"append mustAppend push mustPush": (*evaluator).push,
		"prepend mustPrepend":             (*evaluator).push,
		"concat":                          (*evaluator).concat,
		"first mustFirst last mustLast":   (*evaluator).end,
		"join":                            (*evaluator).join,
		"sortAlpha toStrings uniq mustUniq compact mustCompact without mustWithout": (*evaluator).rearrange,
		"rest mustRest initial mustInitial reverse mustReverse slice mustSlice":     (*evaluator).rearrange,

		"toYaml toYamlPretty toJson mustToJson toRawJson mustToRawJson toPrettyJson mustToPrettyJson": (*evaluator).encode,
		"fromYaml fromYamlArray fromJson mustFromJson fromJsonArray fromToml":                         (*evaluator).decode,

		"semverCompare regexMatch mustRegexMatch regexFind mustRegexFind sha256sum":             (*evaluator).costly,
		"regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral": (*evaluator).costly,

		"now ago uuidv4 shuffle bcrypt htpasswd encryptAES genPrivateKey":    (*evaluator).generate,
		"randAlpha randAlphaNum randAscii randNumeric randBytes randInt":     (*evaluator).generate,
		"genCAWithKey genSelfSignedCertWithKey genSignedCertWithKey":         (*evaluator).generate,
		"genCA genSelfSignedCert genSignedCert":                              (*evaluator).certify,
		"date dateInZone date_in_zone htmlDate htmlDateInZone durationRound": (*evaluator).date,
	}
}

// examine is for functions that look at maps only to a depth.
func examine(d depth) traceFunc {
	return func(e *evaluator, f *function, args []value) value {
		for _, arg := range args {
			e.look(arg.v, d)
		}
		return value{v: e.apply(f, args), tag: provenance.Ranked(provenance.Name, tags(args)...)}
	}
}

func (e *evaluator) not(_ *function, args []value) value {
	return value{v: !e.truth(args[0]), tag: provenance.Ranked(provenance.Name, args[0].tag)}
}

// compare settles two scalars of one type itself, and leaves the rest to Go.
func (e *evaluator) compare(f *function, args []value) value {
	order, ok := 0, false
	if len(args) == 2 {
		switch a := args[0].v.(type) {
		case string:
			order, ok = ordered(a, args[1].v)
		case int:
			order, ok = ordered(a, args[1].v)
		case int64:
			order, ok = ordered(a, args[1].v)
		case bool:
			b, isBool := args[1].v.(bool)
			if ok = isBool && (f.name == "eq" || f.name == "ne"); a != b {
				order = 1
			}
		}
	}
	if !ok {
		return e.opaque(f, args)
	}
	var result bool
	switch f.name {
	case "eq":
		result = order == 0
	case "ne":
		result = order != 0
	case "lt":
		result = order < 0
	case "le":
		result = order <= 0
	case "gt":
		result = order > 0
	case "ge":
		result = order >= 0
	}
	return value{v: result, tag: provenance.Mix(args[0].tag, args[1].tag)}
}

func ordered[T cmp.Ordered](a T, other any) (int, bool) {
	b, ok := other.(T)
	return cmp.Compare(a, b), ok
}

func (e *evaluator) length(f *function, args []value) value {
	switch r := reflect.ValueOf(args[0].v); r.Kind() {
	case reflect.Map, reflect.Slice, reflect.String:
		e.look(args[0].v, names)
		return value{v: r.Len(), tag: provenance.Mix(args[0].tag)}
	}
	return e.opaque(f, args)
}

func (e *evaluator) isEmpty(v value) bool {
	e.look(v.v, emptiness)
	return e.apply(functions()["empty"], []value{v}).(bool)
}

func (e *evaluator) fallBack(_ *function, args []value) value {
	if len(args) == 1 {
		return args[0]
	}
	given := args[1]
	if !e.isEmpty(given) {
		return given
	}
	switch given.v.(type) {
	case bool, float64, int64:
		if key := provenance.KeyOf(given.tag); key != nil && !e.isEmpty(args[0]) {
			if e.run.Defaulted == nil {
				e.run.Defaulted = map[*provenance.Key]bool{}
			}
			e.run.Defaulted[key] = true
		}
	}
	return value{v: args[0].v, tag: provenance.Instead(args[0].tag, given.tag)}
}

func (e *evaluator) coalesce(_ *function, args []value) value {
	var passed provenance.Tag
	for _, arg := range args {
		if passed = provenance.Instead(arg.tag, passed); !e.isEmpty(arg) {
			return value{v: arg.v, tag: passed}
		}
	}
	return value{tag: passed}
}

func (e *evaluator) ternary(_ *function, args []value) value {
	chosen := args[1]
	if e.truth(args[2]) {
		chosen = args[0]
	}
	chosen.tag = provenance.Because(chosen.tag, args[2].tag)
	return chosen
}
