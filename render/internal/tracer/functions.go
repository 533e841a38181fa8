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

	"helm-tweak/model/helm"
	"helm-tweak/render/internal/provenance"
)

type traceFunc = func(e *evaluator, f *function, args []value) value

// A dialect is all that a template can call under one version's helm template.
type dialect struct {
	sdk       helm.SDK
	functions map[string]*function
	names     map[string]any // for the parser
	// methods are those of .Values, which hide its keys of the same names.
	methods map[string]bool
}

var dialects sync.Map // from a major version to a function that builds its dialect once

func dialectOf(v helm.Version) *dialect {
	build, _ := dialects.LoadOrStore(v.Major(), sync.OnceValue(func() *dialect { return newDialect(helm.For(v)) }))
	return build.(func() *dialect)()
}

func newDialect(sdk helm.SDK) *dialect {
	d := &dialect{sdk: sdk, names: sprig.TxtFuncMap(), methods: map[string]bool{}}
	delete(d.names, "env")
	delete(d.names, "expandenv")
	addGoFunctions(d.names)
	addHelmFunctions(sdk, d.names)
	d.functions = make(map[string]*function, len(d.names))
	for name, impl := range d.names {
		d.functions[name] = newFunction(name, impl)
	}
	for names, trace := range traces() {
		for name := range strings.FieldsSeq(names) {
			if f := d.functions[name]; f != nil {
				f.trace = trace
			}
		}
	}
	for m := range reflect.TypeOf(sdk.Typed(nil)).Methods() {
		d.methods[m.Name] = true
	}
	return d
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

func addHelmFunctions(sdk helm.SDK, all map[string]any) {
	for _, name := range sdk.Encoders() {
		all[name] = func(v any) (any, error) { return encode(sdk, name, v) }
	}
	for _, name := range []string{"fromYaml", "fromYamlArray", "fromJson", "fromJsonArray", "fromToml"} {
		all[name] = func(text string) (any, error) { return decode(sdk, name, text) }
	}
	// Only the signature of these matters: their traces do the work.
	var withText func(string, any) any
	all["include"], all["tpl"], all["required"] = withText, withText, withText
	all["lookup"] = (func(_, _, _, _ string) map[string]any)(nil)
	// With no network, Helm finds nothing.
	all["getHostByName"] = func(string) string { return "" }
}

// traces lists the functions that read less than all of their arguments, keep
// their structure, write to them or differ from call to call.
func traces() map[string]traceFunc {
	return map[string]traceFunc{
		"include": traceInclude, "tpl": traceTpl,
		"required": traceRequired, "fail": traceFail, "lookup": traceLookup,

		"not":                                    traceNot,
		"eq ne lt le gt ge":                      traceCompare,
		"len":                                    traceLen,
		"empty all any":                          examine(emptiness),
		"kindIs kindOf typeIs typeIsLike typeOf": examine(surface),
		"default":                                traceDefault,
		"coalesce":                               traceCoalesce,
		"ternary":                                traceTernary,

		"dict": traceDict, "get": traceGet, "hasKey": traceHasKey,
		"index": traceIndex, "dig": traceDig, "pluck": tracePluck,
		"set": traceSet, "unset": traceUnset,
		"keys": traceKeys, "values": traceValues,
		"pick omit":             traceSubset,
		"deepCopy mustDeepCopy": traceDeepCopy,
		"merge mustMerge mergeOverwrite mustMergeOverwrite": traceMerge,

		"list tuple":                      traceList,
		"append mustAppend push mustPush": tracePush,
		"prepend mustPrepend":             tracePush,
		"concat":                          traceConcat,
		"first mustFirst last mustLast":   traceEnd,
		"join":                            traceJoin,
		"sortAlpha toStrings uniq mustUniq compact mustCompact without mustWithout": traceRearrange,
		"rest mustRest initial mustInitial reverse mustReverse slice mustSlice":     traceRearrange,

		"toYaml mustToYaml toYamlPretty toJson mustToJson toRawJson mustToRawJson toPrettyJson mustToPrettyJson": traceEncode,
		"fromYaml fromYamlArray fromJson mustFromJson fromJsonArray fromToml":                                    traceDecode,

		"semverCompare regexMatch mustRegexMatch regexFind mustRegexFind sha256sum":             traceCostly,
		"regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral": traceCostly,

		"now ago uuidv4 shuffle bcrypt htpasswd encryptAES genPrivateKey":    traceGenerate,
		"randAlpha randAlphaNum randAscii randNumeric randBytes randInt":     traceGenerate,
		"genCAWithKey genSelfSignedCertWithKey genSignedCertWithKey":         traceGenerate,
		"genCA genSelfSignedCert genSignedCert":                              traceCertify,
		"date dateInZone date_in_zone htmlDate htmlDateInZone durationRound": traceDate,
	}
}

// examine is for functions that look at maps only to a depth.
func examine(d depth) traceFunc {
	return func(e *evaluator, f *function, args []value) value {
		for _, arg := range args {
			e.rec.look(arg.v, d)
		}
		return value{v: apply(e, f, args), tag: provenance.Ranked(provenance.Name, tags(args)...)}
	}
}

func traceLookup(e *evaluator, f *function, args []value) value {
	e.rec.consumeAll(args)
	q := helm.Query{APIVersion: args[0].v.(string), Kind: args[1].v.(string), Namespace: args[2].v.(string), Name: args[3].v.(string)}
	answer, missed := e.facts.Answer(q)
	if missed {
		e.run.Missed = append(e.run.Missed, q)
	}
	object, err := answer.Object()
	if err != nil {
		e.failf(e.calling, args, "error calling %s: %v", f.name, err)
	}
	found := derived(e, object, args)
	if answer.Unknown {
		found.tag = provenance.Mix(found.tag, provenance.LookedUp)
	}
	return found
}

func traceNot(e *evaluator, _ *function, args []value) value {
	return value{v: !e.rec.truth(args[0]), tag: provenance.Ranked(provenance.Name, args[0].tag)}
}

// traceCompare compares two scalars of one type itself, and leaves the rest to Go.
func traceCompare(e *evaluator, f *function, args []value) value {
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
			ok = isBool && (f.name == "eq" || f.name == "ne")
			if a != b {
				order = 1
			}
		}
	}
	if !ok {
		return traceOpaque(e, f, args)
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

func traceLen(e *evaluator, f *function, args []value) value {
	switch r := reflect.ValueOf(args[0].v); r.Kind() {
	case reflect.Map, reflect.Slice, reflect.String:
		e.rec.look(args[0].v, names)
		return value{v: r.Len(), tag: provenance.Mix(args[0].tag)}
	}
	return traceOpaque(e, f, args)
}

func isEmpty(e *evaluator, v value) bool {
	e.rec.look(v.v, emptiness)
	return apply(e, e.functions["empty"], []value{v}).(bool)
}

func traceDefault(e *evaluator, _ *function, args []value) value {
	if len(args) == 1 {
		return args[0]
	}
	given := args[1]
	empty := isEmpty(e, given)
	if !empty {
		return given
	}
	switch given.v.(type) {
	case bool, float64, int64:
		key := provenance.KeyOf(given.tag)
		replaced := key != nil && !isEmpty(e, args[0])
		if replaced {
			if e.run.Defaulted == nil {
				e.run.Defaulted = map[*provenance.Key]bool{}
			}
			e.run.Defaulted[key] = true
		}
	}
	return value{v: args[0].v, tag: provenance.Instead(args[0].tag, given.tag)}
}

func traceCoalesce(e *evaluator, _ *function, args []value) value {
	var passed provenance.Tag
	for _, arg := range args {
		passed = provenance.Instead(arg.tag, passed)
		empty := isEmpty(e, arg)
		if !empty {
			return value{v: arg.v, tag: passed}
		}
	}
	return value{tag: passed}
}

func traceTernary(e *evaluator, _ *function, args []value) value {
	chosen := args[1]
	holds := e.rec.truth(args[2])
	if holds {
		chosen = args[0]
	}
	chosen.tag = provenance.Because(chosen.tag, args[2].tag)
	return chosen
}
