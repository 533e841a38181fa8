package terraform

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/release"
)

// A root is a folder that Terraform is run in, and the file for its -var-file, if any.
type root struct{ dir, variables string }

// An evaluation works out as much of one root as is asked for. It belongs to one goroutine.
type evaluation struct {
	root
	view      release.View
	top       *module
	folders   map[string]*folder
	functions map[string]function.Function
	// on has the blocks that a walk has found to have instances, or that may.
	on map[place]bool
	// secrets are the texts of the sensitive variables that have been read.
	secrets []string
	// templates counts those that are being filled in, and made the instances.
	templates, made int
}

// A module is one instance of a folder.
type module struct {
	*folder
	evaluation *evaluation
	address    string // with a final dot, unless it is the root
	call       *block // nil for the root
	via        []string
	inputs     map[string]term

	values       map[string]cty.Value // by address
	fingerprints map[string]string
	scopes       map[string]*scope
	children     map[string]*module
}

func evaluate(v release.View, r root) (*evaluation, error) {
	e := &evaluation{root: r, view: v, folders: map[string]*folder{}, on: map[place]bool{}}
	e.functions = e.newFunctions()
	top, err := e.newModule(r.dir)
	if err != nil {
		return nil, err
	}
	e.top = top
	for _, name := range variableFiles(v.Repo, r) {
		f, err := parse(v, name, configuration)
		if err != nil {
			return nil, err
		}
		top.assign(f)
	}
	if r.variables != "" {
		top.via = []string{r.variables}
	}
	return e, nil
}

// variableFiles returns the tfvars files of a root, weakest first.
func variableFiles(repository *release.Repository, r root) (names []string) {
	for _, plain := range []bool{true, false} {
		for _, name := range filesByFolder(repository)[r.dir] {
			if isAutomatic(name) && strings.HasPrefix(filepath.Base(name), "terraform.tfvars") == plain {
				names = append(names, name)
			}
		}
	}
	if r.variables != "" {
		names = append(names, r.variables)
	}
	return names
}

func isAutomatic(name string) bool {
	name = strings.TrimSuffix(filepath.Base(name), ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

// assign takes the values of a tfvars file.
func (m *module) assign(f *file) {
	if f.body != nil {
		for name, a := range f.body.Attributes {
			m.inputs[name] = term{a.Expr, m.scopeOf(f, "var."+name)}
		}
	}
	if object, ok := f.expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			key, _ := item.KeyExpr.Value(nil) // in JSON it is a string
			name, _ := textOf(key)
			m.inputs[name] = term{item.ValueExpr, m.scopeOf(f, "var."+name)}
		}
	}
}

func (e *evaluation) folder(dir string) (*folder, error) {
	if e.folders[dir] == nil {
		f, err := readFolder(e.view, dir)
		if err != nil {
			return nil, err
		}
		e.folders[dir] = f
	}
	return e.folders[dir], nil
}

func (e *evaluation) newModule(dir string) (*module, error) {
	f, err := e.folder(dir)
	return &module{
		folder: f, evaluation: e, inputs: map[string]term{},
		values: map[string]cty.Value{}, fingerprints: map[string]string{}, scopes: map[string]*scope{}, children: map[string]*module{},
	}, err
}

// scopeOf returns the scope of a definition.
func (m *module) scopeOf(f *file, owner string) *scope {
	key := f.name + "\x00" + owner
	if m.scopes[key] == nil {
		m.scopes[key] = &scope{module: m, file: f, owner: owner}
	}
	return m.scopes[key]
}

// definition returns the expression that gives a variable or a local its value.
func (m *module) definition(address string) (term, bool) {
	kind, name, _ := strings.Cut(address, ".")
	if a, ok := m.locals[name]; ok && kind == "local" {
		return term{a.Expr, m.scopeOf(a.file, address)}, true
	}
	b := m.blocks[address]
	if kind != "var" || b == nil {
		return term{}, false
	}
	fallback, hasDefault := b.arguments["default"]
	if given, ok := m.inputs[name]; ok && (!hasDefault || !given.value().IsNull() || !m.flag(b, "nullable").RawEquals(cty.False)) {
		return given, true
	}
	if !hasDefault {
		return term{}, false
	}
	return term{fallback.Expr, m.scopeOf(fallback.file, address)}, true
}

func (m *module) flag(b *block, name string) cty.Value {
	if t, ok := (instance{b, m.scopeOf(b.file, b.address), ""}).argument(name); ok {
		return t.value()
	}
	return cty.NullVal(cty.Bool)
}

// valueOf returns what an address such as var.region stands for.
func (m *module) valueOf(address string) cty.Value {
	if v, known := m.values[address]; known {
		return v
	}
	m.values[address] = cty.DynamicVal // for a loop
	m.values[address] = m.compute(address)
	return m.values[address]
}

func (m *module) compute(address string) cty.Value {
	e, b := m.evaluation, m.blocks[address]
	t, defined := m.definition(address)
	switch kind, _, _ := strings.Cut(address, "."); {
	case address == "path.module":
		rel, _ := filepath.Rel(e.view.Tree.Absolute(e.dir), e.view.Tree.Absolute(m.dir))
		return cty.StringVal(filepath.ToSlash(rel))
	case address == "path.root":
		return cty.StringVal(".")
	case address == "path.cwd":
		return cty.StringVal(filepath.ToSlash(e.view.Tree.Absolute(e.dir)))
	case defined && kind == "var":
		v := typed(b, t.value())
		if m.flag(b, "sensitive").RawEquals(cty.True) {
			e.noteSecrets(v)
		}
		return v
	case defined:
		return t.value()
	case b == nil || b.Type != "module" && b.Type != "resource":
		return cty.DynamicVal
	case b.Type == "module":
		return m.collect(b, m.outputsOf)
	}
	return m.collect(b, m.attributesOf)
}

// typed converts a variable's value to its type, with the defaults of optional attributes.
func typed(variable *block, v cty.Value) cty.Value {
	declared, ok := variable.arguments["type"]
	if !ok {
		return v
	}
	want, defaults, faults := typeexpr.TypeConstraintWithDefaults(declared.Expr)
	if faults.HasErrors() { // such as a bare list or map
		return v
	}
	if defaults != nil && !v.IsNull() {
		v = defaults.Apply(v)
	}
	converted, err := convert.Convert(v, want)
	if err != nil {
		return cty.DynamicVal
	}
	return converted
}

func (e *evaluation) noteSecrets(v cty.Value) {
	for _, inner := range cty.DeepValues(v) {
		if text, ok := textOf(inner); ok && text != "" && inner.Type() == cty.String {
			e.secrets = append(e.secrets, text)
		}
	}
}

// An instance is a block with one value of its count or for_each.
type instance struct {
	*block
	scope *scope
	key   string
}

func (i instance) address() string {
	if i.key == "" {
		return i.scope.module.address + i.block.address
	}
	return fmt.Sprintf("%s%s[%s]", i.scope.module.address, i.block.address, i.key)
}

func (i instance) argument(name string) (term, bool) {
	a, ok := i.arguments[name]
	if !ok {
		return term{}, false
	}
	if a.file != i.scope.file {
		return term{a.Expr, i.scope.in(a.file, i.scope.owner)}, true
	}
	return term{a.Expr, i.scope}, true
}

// instancesOf reports false if their number is not known.
func (m *module) instancesOf(b *block) (all []instance, known bool) {
	one := instance{block: b, scope: m.scopeOf(b.file, b.address)}
	if t, counted := one.argument("count"); counted {
		n, ok := countOf(t.value())
		for i := range n {
			index := binding{value: cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(i))})}
			all = append(all, instance{b, one.scope.with("count", index), fmt.Sprint(i)})
		}
		return all, ok
	}
	t, repeated := one.argument("for_each")
	if !repeated {
		return []instance{one}, true
	}
	items, known := t.items()
	for _, item := range items {
		key, ok := textOf(item.key)
		if known = known && ok && !hasToken(key); known {
			all = append(all, instance{b, one.scope.with("each", item.pair()), key})
		}
	}
	return all, known
}

func countOf(v cty.Value) (int, bool) {
	v, err := convert.Convert(v, cty.Number)
	if err != nil || !v.IsKnown() || v.IsNull() {
		return 0, false
	}
	n, _ := v.AsBigFloat().Int64()
	if n < 0 || n > release.MaxGenerated {
		return 0, false
	}
	return int(n), true
}

// collect returns the value of a block's one instance, or a list or map of those of several.
func (m *module) collect(b *block, valueOf func(instance) cty.Value) cty.Value {
	all, known := m.instancesOf(b)
	if !known {
		return cty.DynamicVal
	}
	list, byKey := make([]cty.Value, len(all)), map[string]cty.Value{}
	for n, i := range all {
		list[n] = valueOf(i)
		byKey[i.key] = list[n]
	}
	if _, counted := b.arguments["count"]; counted {
		return cty.TupleVal(list)
	}
	if _, repeated := b.arguments["for_each"]; repeated {
		return cty.ObjectVal(byKey)
	}
	return list[0]
}

// attributesOf returns a resource with those attributes that the module's files
// ask of anything. The written ones are known, and the provider computes the rest.
func (m *module) attributesOf(i instance) cty.Value {
	attributes := map[string]cty.Value{}
	for name := range m.names {
		attributes[name] = cty.DynamicVal
		if t, written := i.argument(name); written && !t.value().IsNull() {
			attributes[name] = t.value()
		}
		var nested []cty.Value
		for _, inner := range i.Body.Blocks {
			if inner.Type == name {
				nested = append(nested, m.attributesOf(instance{block: newBlock(inner, i.file, ""), scope: i.scope}))
				attributes[name] = cty.TupleVal(nested)
			}
		}
	}
	if kind, _, _ := strings.Cut(i.block.address, "."); kind == "kubernetes_namespace" || kind == "kubernetes_namespace_v1" {
		for _, inner := range i.Body.Blocks {
			if name, ok := inner.Body.Attributes["name"]; ok && inner.Type == "metadata" {
				attributes["id"] = term{name.Expr, i.scope}.value()
			}
		}
	}
	return cty.ObjectVal(attributes)
}

func (m *module) outputsOf(call instance) cty.Value {
	child, err := m.child(call)
	if child == nil || err != nil {
		return cty.DynamicVal
	}
	outputs := map[string]cty.Value{}
	for _, b := range child.called("output") {
		outputs[b.Labels[0]] = cty.DynamicVal
		if t, ok := (instance{block: b, scope: child.scopeOf(b.file, b.address)}).argument("value"); ok {
			outputs[b.Labels[0]] = t.value()
		}
	}
	return cty.ObjectVal(outputs)
}

// child returns the module that a call makes, or nil if that is not in the repository.
func (m *module) child(call instance) (*module, error) {
	e := m.evaluation
	_, dir := sourceOf(e.view.Tree, call.block)
	if known := m.children[call.address()]; known != nil || dir == "" {
		return known, nil
	}
	if e.made++; len(m.via) > release.MaxNesting || e.made > release.MaxGenerated {
		return nil, &model.SyntaxError{File: call.file.name, Line: call.TypeRange.Start.Line, Column: 1,
			Message: fmt.Sprintf("the modules form a loop, or pass the limits of %d in a row and %d in all", release.MaxNesting, release.MaxGenerated)}
	}
	child, err := e.newModule(dir)
	if err != nil {
		return nil, err
	}
	child.address, child.via = call.address()+".", append(m.via[:len(m.via):len(m.via)], call.file.name)
	child.call = call.block
	for name, a := range call.arguments {
		child.inputs[name] = term{a.Expr, call.scope.in(a.file, call.block.address+"."+name)}
	}
	m.children[call.address()] = child
	return child, nil
}
