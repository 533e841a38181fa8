package terraform

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"helm-tweak/model"
)

// In Terraform, a text with one unknown part is unknown as a whole. Here a token
// takes the place of that part, so that the rest of the values can be read. A
// text with a token is unknown again wherever its content would decide something.

const tokenStart = "__unknown_"

var (
	tokenPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(tokenStart + `\w+?_[0-9a-f]{6}__`) })
	notAWord     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\W+`) })
)

func hasToken(text string) bool { return strings.Contains(text, tokenStart) }

// A carrier is an expression whose value is changed on its way up.
type carrier struct {
	*hclsyntax.ParenthesesExpr
	change func(term, cty.Value) cty.Value
}

// Value implements hcl.Expression.
func (c *carrier) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, faults := c.Expression.Value(ctx)
	if s := scopeIn(ctx); s != nil && !faults.HasErrors() {
		v = c.change(term{c.Expression, s}, v)
	}
	return v, faults
}

func carry(expr *hclsyntax.Expression, change func(term, cty.Value) cty.Value) {
	if _, isLiteral := (*expr).(*hclsyntax.LiteralValueExpr); !isLiteral {
		*expr = &carrier{&hclsyntax.ParenthesesExpr{Expression: *expr, SrcRange: (*expr).Range()}, change}
	}
}

// carryUnknowns makes a node's children give tokens, or take them back.
func carryUnknowns(n hclsyntax.Node) {
	switch n := n.(type) {
	case *hclsyntax.TemplateExpr:
		for i := range n.Parts {
			carry(&n.Parts[i], withTokens)
		}
	case *hclsyntax.BinaryOpExpr:
		carry(&n.LHS, withoutTokens)
		carry(&n.RHS, withoutTokens)
	case *hclsyntax.IndexExpr:
		carry(&n.Key, withoutTokens)
	case *hclsyntax.FunctionCallExpr:
		for i := range n.Args {
			switch n.Name {
			case "yamlencode", "jsonencode", "join":
				carry(&n.Args[i], withTokensInside)
			case "merge", "concat", "flatten", "compact", "values", "element", "format", "indent", "chomp", "trimspace", "yamldecode", "jsondecode",
				"templatefile", "try", "can", "coalesce", "one", "sensitive", "nonsensitive", "tostring", "tolist", "tomap":
				// These hand a text on as it is.
			case "list", "set", "map", "object", "tuple", "optional": // of a type
			default:
				if n.Name != "lookup" || i == 1 {
					carry(&n.Args[i], withoutTokens)
				}
			}
		}
	}
}

// replaced returns a value with others for those that change returns true for.
func replaced(v cty.Value, at model.Path, change func(model.Path, cty.Value) (cty.Value, bool)) (cty.Value, bool) {
	if next, changed := change(at, v); changed || !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
		return next, changed
	}
	var list []cty.Value
	object, isMap, changed := map[string]cty.Value{}, v.Type().IsMapType() || v.Type().IsObjectType(), false
	for key, inner := range v.Elements() {
		step := model.Index(len(list))
		if isMap {
			step = model.Key(key.AsString())
		}
		next, differs := replaced(inner, at.Join(step), change)
		list, object[step.Key()], changed = append(list, next), next, changed || differs
	}
	switch {
	case !changed:
		return v, false
	case isMap:
		return cty.ObjectVal(object), true
	}
	return cty.TupleVal(list), true
}

func withTokens(t term, v cty.Value) cty.Value {
	v, _ = replaced(v, nil, func(at model.Path, v cty.Value) (cty.Value, bool) {
		if v.IsKnown() {
			return v, false
		}
		return cty.StringVal(t.trace(at).token()), true
	})
	return v
}

func withTokensInside(t term, v cty.Value) cty.Value {
	if !v.IsKnown() {
		return v
	}
	return withTokens(t, v)
}

func withoutTokens(_ term, v cty.Value) cty.Value {
	v, _ = replaced(v, nil, func(_ model.Path, v cty.Value) (cty.Value, bool) {
		if v.Type() == cty.String && v.IsKnown() && !v.IsNull() && hasToken(v.AsString()) {
			return cty.UnknownVal(cty.String), true
		}
		return v, false
	})
	return v
}

// token returns the text that stands for an unknown value. It changes with whatever
// the value hangs on, so that two revisions are not taken for the same.
func (o origin) token() string {
	name := "value"
	if references := o.expr.Variables(); len(references) > 0 {
		name = references[0].RootName()
		if last := pathOf(references[0]).Last(); last.Key() != "" && !last.IsIndex() {
			name = last.Key()
		}
	}
	return fmt.Sprintf("%s%s_%s__", tokenStart, notAWord().ReplaceAllString(name, "_"), digest(o.fingerprint(), o.rest.String()))
}

func digest(texts ...string) string {
	return fmt.Sprintf("%.3x", sha256.Sum256([]byte(strings.Join(strings.Fields(strings.Join(texts, " ")), " "))))
}

// fingerprint digests the term's text, the files that it may read, and the definitions of all that it refers to.
func (t term) fingerprint() string {
	texts := append(t.scope.module.evaluation.digestsOf(t.filesOfCalls()), t.scope.file.source(t.expr.Range()))
	for _, reference := range t.expr.Variables() {
		b, isBound := t.scope.bound[reference.RootName()]
		switch {
		case isBound && b.from.expr != nil && !b.value.IsWhollyKnown():
			texts = append(texts, b.from.fingerprint(), b.path.String())
		case isBound:
			texts = append(texts, b.value.GoString())
		default:
			texts = append(texts, t.scope.module.fingerprintOf(addressOf(reference)))
		}
	}
	return digest(texts...)
}

// fingerprintAs is fingerprint for a provider's argument, which may name files.
func (t term) fingerprintAs(name string) string {
	return digest(append(t.scope.module.evaluation.digestsOf(t.filesOfArgument(name)), t.fingerprint())...)
}

// addressOf returns that of the definition or block which a reference leads into.
func addressOf(reference hcl.Traversal) string {
	address, path, steps := reference.RootName(), pathOf(reference), 1
	if address == "data" || address == "ephemeral" {
		steps = 2
	}
	for _, step := range path[:min(steps, len(path))] {
		address += "." + step.Key()
	}
	return address
}

func (m *module) fingerprintOf(address string) string {
	if known, ok := m.fingerprints[address]; ok {
		return known
	}
	m.fingerprints[address] = "" // for a loop
	if t, defined := m.definition(address); defined {
		m.fingerprints[address] = t.fingerprint()
	} else if b := m.blocks[address]; b != nil && b.Type != "variable" {
		texts := fingerprintsIn(b.Body, m.scopeOf(b.file, address))
		if b.Type == "module" {
			texts = append(texts, m.evaluation.textsCalledBy(b, map[string]bool{})...)
		}
		m.fingerprints[address] = digest(texts...)
	}
	return m.fingerprints[address]
}

// textsCalledBy returns the files of a local module, and of those that it calls.
func (e *evaluation) textsCalledBy(call *block, seen map[string]bool) (texts []string) {
	_, dir := sourceOf(e.view.Tree, call)
	if dir == "" || seen[dir] {
		return nil
	}
	seen[dir] = true
	for _, name := range filesByFolder(e.view.Repo)[dir] {
		data, _ := e.view.Read(name) // what cannot be read is as good as empty
		texts = append(texts, string(data))
	}
	if f, err := e.folder(dir); err == nil {
		for _, inner := range f.called("module") {
			texts = append(texts, e.textsCalledBy(inner, seen)...)
		}
	}
	return texts
}

func fingerprintsIn(body *hclsyntax.Body, s *scope) (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if name != "depends_on" {
			texts = append(texts, name, term{body.Attributes[name].Expr, s}.fingerprintAs(name))
		}
	}
	for _, inner := range body.Blocks {
		texts = append(append(texts, inner.Type), fingerprintsIn(inner.Body, s)...)
	}
	return texts
}

// whyUnknown names what keeps a term from being known, in no words that could hold a value.
func (t term) whyUnknown() string {
	for range maxHops {
		if fault := t.result().fault; fault != nil {
			return fmt.Sprintf("cannot be evaluated (%s: %s)", t.place(), fault.Summary)
		}
		t = t.trace(nil).term
		references := t.expr.Variables()
		i := slices.IndexFunc(references, func(reference hcl.Traversal) bool {
			return !withoutTokens(t, t.at(&hclsyntax.ScopeTraversalExpr{Traversal: reference}).value()).IsWhollyKnown()
		})
		if i < 0 {
			break
		}
		reference := t.at(&hclsyntax.ScopeTraversalExpr{Traversal: references[i], SrcRange: references[i].SourceRange()})
		if t = reference.trace(nil).term; t.expr == reference.expr {
			return fmt.Sprintf("depends on %s, which is known only when Terraform runs", t.scope.file.source(t.expr.Range()))
		}
	}
	return "is known only when Terraform runs"
}
