package terraform

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"helm-tweak/model/source/internal/release"
)

// pureFunctions are those of Terraform that read no file. The result of any that is missing here is unknown.
var pureFunctions = sync.OnceValue(func() map[string]function.Function {
	same := define(1, func(args []cty.Value) (cty.Value, error) { return args[0], nil })
	return map[string]function.Function{
		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc, "max": stdlib.MaxFunc, "min": stdlib.MinFunc,
		"parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc,

		"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc, "join": stdlib.JoinFunc,
		"lower": stdlib.LowerFunc, "regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "split": stdlib.SplitFunc, "strrev": stdlib.ReverseFunc,
		"substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc,
		"trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc, "replace": ofTexts(3, replace),
		"startswith": test(strings.HasPrefix), "endswith": test(strings.HasSuffix), "strcontains": test(strings.Contains),
		"basename": mapping(path.Base), "dirname": mapping(path.Dir),

		"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc,
		"contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc,
		"merge": stdlib.MergeFunc, "range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc,
		"setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc, "slice": stdlib.SliceFunc,
		"sort": stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
		"coalesce": define(1, coalesce), "length": define(1, length), "lookup": define(2, lookup), "one": define(1, one),
		"alltrue": fold(stdlib.And, cty.True), "anytrue": fold(stdlib.Or, cty.False), "sum": fold(stdlib.Add, cty.Zero),

		"csvdecode": stdlib.CSVDecodeFunc, "jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
		"yamldecode": ctyyaml.YAMLDecodeFunc, "yamlencode": ctyyaml.YAMLEncodeFunc, "base64encode": mapping(inBase64),
		"base64decode": ofTexts(1, func(texts []string) (cty.Value, error) {
			data, err := base64.StdEncoding.DecodeString(texts[0])
			return cty.StringVal(string(data)), err
		}),
		"sha256": mapping(inSHA256),

		"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
		"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)), "try": tryfunc.TryFunc, "can": tryfunc.CanFunc, "nonsensitive": same,
	}
})

func (e *evaluation) newFunctions() map[string]function.Function {
	functions := maps.Clone(pureFunctions())
	for name, encode := range map[string]func(string) string{"file": strings.Clone, "filebase64": inBase64, "filesha256": inSHA256} {
		functions[name] = e.ofFile(func(file string) (cty.Value, error) {
			data, err := e.view.Read(file)
			return cty.StringVal(encode(string(data))), err
		})
	}
	functions["fileexists"] = e.ofFile(func(file string) (cty.Value, error) {
		_, err := e.view.Read(file)
		return cty.BoolVal(err == nil), nil
	})
	functions["abspath"] = e.ofFile(func(file string) (cty.Value, error) {
		return cty.StringVal(filepath.ToSlash(e.view.Tree.Absolute(file))), nil
	})
	functions["templatefile"] = function.New(&function.Spec{
		Params: slices.Repeat([]function.Parameter{{Type: customdecode.ExpressionClosureType}}, 2), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return e.fillIn(termOf(args[0]), termOf(args[1]))
		},
	})
	functions["sensitive"] = define(1, func(args []cty.Value) (cty.Value, error) {
		e.noteSecrets(args[0])
		return args[0], nil
	})
	return functions
}

// functionsFor returns the functions, among them all that a file calls.
func (e *evaluation) functionsFor(f *file) map[string]function.Function {
	for name := range f.calls {
		if _, known := e.functions[name]; !known {
			e.functions[name] = define(0, func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })
		}
	}
	return e.functions
}

// fileAt resolves a path from the root. A file outside the repository is never read.
func (e *evaluation) fileAt(v cty.Value) (string, bool) {
	name, known := textOf(v)
	file := e.view.Tree.Beside(filepath.Join(e.dir, "main.tf"), name)
	return file, known && !hasToken(name) && !strings.HasPrefix(name, "~") && !e.view.Tree.LeadsOut(file)
}

func (e *evaluation) ofFile(call func(file string) (cty.Value, error)) function.Function {
	return define(1, func(args []cty.Value) (cty.Value, error) {
		if file, ok := e.fileAt(args[0]); ok {
			return call(file)
		}
		return cty.DynamicVal, nil
	})
}

// templateOf returns the template of a call to templatefile, with its variables. It has no expression if that is not known.
func (e *evaluation) templateOf(name, variables term) (term, error) {
	file, known := e.fileAt(name.value())
	items, given := variables.items()
	if !known || !given {
		return term{}, nil
	}
	f, err := parse(e.view, file, template)
	if err != nil {
		return term{}, err
	}
	s := &scope{module: name.scope.module, file: f, bound: map[string]binding{}}
	for _, item := range items {
		key, _ := textOf(item.key)
		s.bound[key] = item.binding
	}
	return term{f.expr, s}, nil
}

// termOf returns an argument that is passed as an expression, so that what a template makes of it can be traced.
func termOf(arg cty.Value) term {
	closure := customdecode.ExpressionClosureFromVal(arg)
	return term{closure.Expression.(hclsyntax.Expression), scopeIn(closure.EvalContext)}
}

func (e *evaluation) fillIn(name, variables term) (cty.Value, error) {
	e.templates++
	defer func() { e.templates-- }()
	t, err := e.templateOf(name, variables)
	switch {
	case err != nil:
		return cty.NilVal, err
	case t.expr == nil || e.templates > release.MaxNesting:
		return cty.DynamicVal, nil
	case t.result().fault != nil:
		return cty.NilVal, t.result().fault
	}
	return t.value(), nil
}

// define makes a function that takes any values, known or not.
func define(least int, call func([]cty.Value) (cty.Value, error)) function.Function {
	each := function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true}
	return function.New(&function.Spec{
		Params: slices.Repeat([]function.Parameter{each}, least), VarParam: &each, Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return call(args) },
	})
}

func ofTexts(n int, call func([]string) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: slices.Repeat([]function.Parameter{{Type: cty.String}}, n), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			texts := make([]string, n)
			for i, arg := range args {
				texts[i] = arg.AsString()
			}
			return call(texts)
		},
	})
}

func mapping(change func(string) string) function.Function {
	return ofTexts(1, func(texts []string) (cty.Value, error) { return cty.StringVal(change(texts[0])), nil })
}

func test(holds func(a, b string) bool) function.Function {
	return ofTexts(2, func(texts []string) (cty.Value, error) { return cty.BoolVal(holds(texts[0], texts[1])), nil })
}

func fold(join func(a, b cty.Value) (cty.Value, error), start cty.Value) function.Function {
	return define(1, func(args []cty.Value) (all cty.Value, err error) {
		if !args[0].IsWhollyKnown() {
			return cty.DynamicVal, nil
		}
		all = start
		for _, v := range args[0].AsValueSlice() {
			if all, err = join(all, v); err != nil {
				return cty.DynamicVal, nil //nolint:nilerr // Terraform would convert the element first
			}
		}
		return all, nil
	})
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func inSHA256(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// replace takes a pattern between slashes for a regular expression.
func replace(texts []string) (cty.Value, error) {
	if pattern := texts[1]; len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
		return stdlib.RegexReplace(cty.StringVal(texts[0]), cty.StringVal(pattern[1:len(pattern)-1]), cty.StringVal(texts[2]))
	}
	return cty.StringVal(strings.ReplaceAll(texts[0], texts[1], texts[2])), nil
}

// coalesce passes over empty strings too.
func coalesce(args []cty.Value) (cty.Value, error) {
	args = slices.Clone(args)
	for i, v := range args {
		if v.RawEquals(cty.StringVal("")) {
			args[i] = cty.NullVal(cty.String)
		}
	}
	return stdlib.Coalesce(args...)
}

func length(args []cty.Value) (cty.Value, error) {
	switch v := args[0]; {
	case !v.IsKnown():
		return cty.UnknownVal(cty.Number), nil
	case v.Type() == cty.String:
		return stdlib.Strlen(v)
	case v.Type().IsObjectType():
		return cty.NumberIntVal(int64(len(v.Type().AttributeTypes()))), nil
	}
	return stdlib.Length(args[0])
}

func lookup(args []cty.Value) (cty.Value, error) {
	key, known := textOf(args[1])
	if !known || !args[0].IsKnown() {
		return cty.DynamicVal, nil
	}
	step, _ := stepOf(cty.StringVal(key))
	if v, has := memberOf(args[0], step); has {
		return v, nil
	}
	if len(args) < 3 || args[0].IsNull() {
		return cty.NilVal, errors.New("the map has no such key")
	}
	return args[2], nil
}

func one(args []cty.Value) (cty.Value, error) {
	if !args[0].IsKnown() {
		return cty.DynamicVal, nil
	}
	items := args[0].AsValueSlice()
	if len(items) > 1 {
		return cty.NilVal, errors.New("the list has several elements")
	}
	return append(items, cty.NullVal(cty.DynamicPseudoType))[0], nil
}
