package kube

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"weak"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"helm-tweak/model"
	"helm-tweak/render/internal/spelling"
)

// A Definition validates the custom resources of one CustomResourceDefinition.
// It is not safe for concurrent use.
type Definition struct {
	crd      *extensionsv1.CustomResourceDefinition
	versions map[string]*versionSchema // compiled on first use
}

type versionSchema struct {
	structure *structuralschema.Structural
	openAPI   schemavalidation.SchemaValidator
	rules     func() *cel.Validator
	ownStatus bool
}

// Definition returns the object as a definition, or nil if it is not one.
func (o *Object) Definition() *Definition {
	if crd, ok := o.Typed.(*extensionsv1.CustomResourceDefinition); ok {
		return &Definition{crd, map[string]*versionSchema{}}
	}
	return nil
}

// FindDefinition returns the definition of the object's kind in a stream of
// documents, or nil. It parses only documents that name the kind, since a
// chart's definitions run to megabytes.
func FindDefinition(stream []byte, o *Object) *Definition {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	if !bytes.Contains(stream, []byte(group)) || !namesKind(stream, o.Kind) {
		return nil
	}
	for document := range documentsOf(stream) {
		if !namesKind(document, o.Kind) {
			continue
		}
		id := definitionID{sha256.Sum256(document), group, o.Kind}
		if known, ok := inUse.Load(id); ok {
			if crd := known.(weak.Pointer[extensionsv1.CustomResourceDefinition]).Value(); crd != nil {
				return &Definition{crd, map[string]*versionSchema{}}
			}
		}
		crds, _ := definitionsIn(document)
		for _, crd := range crds {
			if d := (&Definition{&crd, map[string]*versionSchema{}}); d.Defines(o) {
				inUse.Store(id, weak.Make(d.crd))
				runtime.AddCleanup(d.crd, func(id definitionID) { inUse.Delete(id) }, id)
				return d
			}
		}
	}
	return nil
}

// inUse holds weak pointers to the parsed definitions, so that the checks and the shapes share one of several megabytes.
var inUse sync.Map

type definitionID struct {
	document    [sha256.Size]byte
	group, kind string
}

var afterKind = regexp.MustCompile(`^"?:\s*["']?(\w+)`)

// namesKind reports whether a text has a field that is called kind, with a value.
func namesKind(text []byte, kind string) bool {
	const enough = 300
	for found := true; found; {
		_, text, found = bytes.Cut(text, []byte("kind"))
		if near := text[:min(len(text), enough)]; bytes.Contains(near, []byte(kind)) {
			if m := afterKind.FindSubmatchIndex(near); m != nil && bytes.HasPrefix(near[m[2]:], []byte(kind)) && m[3]-m[2] <= len(kind) {
				return true
			}
		}
	}
	return false
}

// documentsOf yields those of a stream, up to the first that cannot be read.
func documentsOf(stream []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		// Reading line by line takes half as long as parsing, and most files are one document below a comment.
		last := bytes.LastIndex(stream, []byte("\n---"))
		if rest, isBare := bytes.CutPrefix(stream[last+1:], []byte("---\n")); (isBare || last < 0 && !bytes.HasPrefix(stream, []byte("---"))) && !bytes.Contains(stream[:last+1], []byte(crdKind)) && bytes.HasSuffix(rest, []byte("\n")) {
			yield(rest)
			return
		}
		reader := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(stream)))
		for {
			if document, err := reader.Read(); err != nil || !yield(document) {
				return
			}
		}
	}
}

// CountDefinitions parses a whole stream and counts the definitions in it.
func CountDefinitions(stream []byte) (count int, err error) {
	reader := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(stream)))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return count, nil
		} else if err != nil {
			return 0, err
		}
		crds, err := definitionsIn(document)
		if err != nil {
			return 0, err
		}
		count += len(crds)
	}
}

// definitionsIn reads one definition, or a List of them as kubectl prints it.
func definitionsIn(document []byte) ([]extensionsv1.CustomResourceDefinition, error) {
	if !bytes.Contains(document, []byte(crdKind)) {
		return nil, nil
	}
	var parsed struct {
		extensionsv1.CustomResourceDefinition
		Items []extensionsv1.CustomResourceDefinition `json:"items"`
	}
	err := yaml.Unmarshal(document, &parsed)
	return slices.DeleteFunc(append(parsed.Items, parsed.CustomResourceDefinition), func(crd extensionsv1.CustomResourceDefinition) bool {
		return crd.Kind != crdKind || crd.APIVersion != extensionsv1.SchemeGroupVersion.String()
	}), err
}

// Prepare compiles what objects of an API version are validated with.
func (d *Definition) Prepare(apiVersion string) {
	_, name, _ := strings.Cut(apiVersion, "/")
	for _, version := range d.crd.Spec.Versions {
		if _, compiled := d.versions[name]; version.Served && version.Name == name && !compiled {
			d.versions[name] = compile(version)
		}
	}
}

// Defines reports whether the object is of the definition's group and kind.
func (d *Definition) Defines(o *Object) bool {
	return o.Kind == d.crd.Spec.Names.Kind && strings.HasPrefix(o.APIVersion, d.crd.Spec.Group+"/")
}

// compile returns nil for a schema that the server would not have accepted.
func compile(version extensionsv1.CustomResourceDefinitionVersion) *versionSchema {
	var props apiextensions.JSONSchemaProps
	source := deref(version.Schema).OpenAPIV3Schema
	if source == nil || extensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(source, &props, nil) != nil {
		return nil
	}
	structure, err := structuralschema.NewStructural(&props)
	if err != nil {
		return nil
	}
	openAPI, _, err := schemavalidation.NewSchemaValidator(&props)
	if err != nil {
		return nil
	}
	rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structure, true, celconfig.PerCallLimit) })
	return &versionSchema{structure, openAPI, rules, deref(version.Subresources).Status != nil}
}

// Validate returns the problems of a custom resource outside its metadata.
func (d *Definition) Validate(o *Object) []Problem {
	scratch := &Object{Kind: o.Kind, Tree: o.Tree}
	root := &place{v: &run{object: scratch, Cluster: Cluster{Apply: o.apply}, serverSide: o.apply.IsServerSide(o.Tree)}}
	_, name, _ := strings.Cut(o.APIVersion, "/")
	var served []string
	for _, version := range d.crd.Spec.Versions {
		if version.Served {
			served = append(served, d.crd.Spec.Group+"/"+version.Name)
		}
	}
	d.Prepare(o.APIVersion)
	isServed := oneOf(root.at("apiVersion"), o.APIVersion, served...)
	if isServed && d.versions[name] != nil {
		checkCustom(root, d.versions[name])
	}
	return scratch.Problems
}

func checkCustom(p *place, s *versionSchema) {
	tree := model.Clone(p.v.object.Tree)
	if s.ownStatus {
		delete(tree, "status")
	}
	for _, unknown := range pruning.PruneWithOptions(tree, s.structure, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		at := p.resolve(unknown)
		problem := Problem{Fault: Unknown, Message: fmt.Sprintf("%s has no field %s", at.parent.ownerName(), Show(at.step.Key()))}
		if near, ok := spelling.Closest(at.step.Key(), sortedKeys(schemaAt(s.structure, at.parent.path()).Properties)); ok {
			problem.Belongs, problem.Sure = at.parent.at(near).path(), spelling.Same(near, at.step.Key())
			problem.Message += "; did you mean " + near + "?"
		}
		at.report(problem)
		if problem.Belongs != nil {
			p.v.lost = append(p.v.lost, problem.Belongs)
		}
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(tree, s.structure)
	if p.v.serverSide {
		defer checkAppliedNulls(p, s)
	}
	defaulting.Default(tree, s.structure)
	errs := schemavalidation.ValidateCustomResource(nil, tree, s.openAPI)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, s.structure, tree)...)
	if len(errs) == 0 && len(p.v.object.Problems) == 0 && meetsRule(tree, s.structure) { // rules assume a well-formed object
		errs, _ = s.rules().Validate(context.Background(), nil, s.structure, tree, nil, celconfig.RuntimeCELCostBudget)
	}
	// The validator walks maps in random order, and restates a failed anyOf without a field.
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(b.Field, a.Field) })
	placed := slices.ContainsFunc(errs, func(err *field.Error) bool { return err.Field != "<nil>" })
	for _, err := range errs {
		if err.Field != "<nil>" || !placed {
			reportSchemaError(p.resolve(strings.TrimPrefix(err.Field, "<nil>")), err, s.structure)
		}
	}
}

// meetsRule reports whether a value or a part of it may have a CEL rule. Those are slow to compile.
func meetsRule(value any, s *structuralschema.Structural) bool {
	if s == nil {
		return false
	} else if len(s.XValidations) > 0 || len(deref(s.ValueValidation).AllOf) > 0 {
		return true
	}
	switch node := value.(type) {
	case []any:
		return slices.ContainsFunc(node, func(item any) bool { return meetsRule(item, s.Items) })
	case map[string]any:
		for key, inner := range node {
			if property, has := s.Properties[key]; has && meetsRule(inner, &property) || meetsRule(inner, deref(s.AdditionalProperties).Structural) {
				return true
			}
		}
	}
	return false
}

func (p *place) ownerName() string {
	if p.parent == nil {
		return p.v.object.Kind
	}
	return "the " + p.v.object.Kind + "'s " + p.name()
}

func reportSchemaError(p *place, err *field.Error, root *structuralschema.Structural) {
	s := schemaAt(root, p.path())
	value, _ := model.Lookup(p.v.object.Tree, p.path())
	shapes := map[string]Shape{"string": String, "integer": Integer, "number": Number, "boolean": Boolean, "array": List, "object": Map, "": Integer + " or " + String}
	text, isText := value.(string)
	_, detail, inBody := strings.Cut(err.Detail, " in body ")
	switch {
	case err.Type == field.ErrorTypeRequired && err.Detail == "":
		p.require(false)
	case err.Type == field.ErrorTypeTypeInvalid && (!isText || s.Type != "string"):
		p.wrongType(value, shapes[s.Type])
	case err.Type == field.ErrorTypeNotSupported && isText && s.ValueValidation != nil:
		var allowed []string
		for _, item := range s.ValueValidation.Enum {
			allowed = append(allowed, fmt.Sprint(item.Object))
		}
		oneOf(p, text, allowed...)
	case err.Type == field.ErrorTypeDuplicate:
		p.report(Problem{Fault: Duplicate, Message: p.name() + " repeats an earlier item"})
	case s.XIntOrString && isText && strings.Contains(detail, "[KMGTPE]i"): // the pattern of a quantity
		decodeQuantity(p, text)
		p.invalid("is %s, and %s", Show(value), spelling.WrongForm(text, deref(s.ValueValidation).Pattern, []any{"1Gi"}, nil))
	case isText && deref(s.ValueValidation).Pattern != "" && strings.Contains(detail, s.ValueValidation.Pattern):
		p.invalid("is %s, and %s", Show(value), spelling.WrongForm(text, s.ValueValidation.Pattern, []any{s.Default.Object}, nil))
	case inBody:
		p.invalid("is %s, and %s", Show(value), detail)
	default:
		p.report(Problem{Message: fmt.Sprintf("%s is refused by its definition: %s", p.ownerName(), err.Detail)})
	}
}

// schemaAt returns the schema of a field, or an empty one.
func schemaAt(s *structuralschema.Structural, path model.Path) *structuralschema.Structural {
	for _, step := range path {
		if property, ok := s.Properties[step.Key()]; ok {
			s = &property
		} else if step.IsIndex() {
			s = s.Items
		} else {
			s = deref(s.AdditionalProperties).Structural
		}
		if s == nil {
			return &structuralschema.Structural{}
		}
	}
	return s
}

// resolve follows a path as the server prints it, where a key's own dots are
// not escaped, by taking the longest key that the object has.
func (p *place) resolve(text string) *place {
	var node any = p.v.object.Tree
	for text = strings.TrimPrefix(text, "."); text != ""; text = strings.TrimPrefix(text, ".") {
		key := text
		if inner, ok := strings.CutPrefix(text, "["); ok {
			key, text, _ = strings.Cut(inner, "]")
		} else {
			if end := strings.IndexAny(text, ".["); end >= 0 {
				key = text[:end]
			}
			entries, _ := node.(map[string]any)
			for known := range entries {
				if rest, ok := strings.CutPrefix(text, known); ok && len(known) > len(key) && (rest == "" || rest[0] == '.' || rest[0] == '[') {
					key = known
				}
			}
			text = text[len(key):]
		}
		index, err := strconv.Atoi(key)
		if _, isList := node.([]any); isList && err == nil {
			p = p.item(index)
		} else {
			p = p.at(key)
		}
		node, _ = model.Lookup(node, model.Path{p.step})
	}
	return p
}
