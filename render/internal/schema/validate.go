package schema

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
)

// A Schema is one chart's compiled values.schema.json. It is not safe for
// concurrent use.
type Schema struct {
	// Skipped lists the references that lead out of the chart. Helm would
	// fetch them; here they accept anything.
	Skipped []string

	compiler *jsonschema.Compiler
	compiled *jsonschema.Schema
	accepted model.Values // the last values that passed
	// guessed has subcharts' files in place of the skipped ones that they seem to be.
	guessed *Schema
}

// Compile compiles the schema of the chart in a folder with the library that Helm uses.
func Compile(files Files, folder string) (*Schema, error) {
	loader := &chartLoader{files: files, folder: folder}
	s, err := loader.compile()
	if err == nil && loader.couldGuess {
		s.guessed, _ = (&chartLoader{files: files, folder: folder, guess: true}).compile() // a guess that fails says nothing
	}
	return s, err
}

func (l *chartLoader) compile() (s *Schema, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	const address = fileScheme + fileName
	document, err := l.Load(address)
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(l)
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(address)
	if err != nil {
		// If copies and stand-ins did not do, the schema cannot be judged offline at all.
		if l.skipped = append(l.skipped, l.copied...); len(l.skipped) == 0 {
			return nil, err
		}
	}
	slices.Sort(l.skipped)
	return &Schema{Skipped: l.skipped, compiler: compiler, compiled: compiled}, nil
}

// Applies reports whether the schema judges anything. Without what was
// skipped, it may not compile.
func (s *Schema) Applies() bool { return s.compiled != nil }

const fileScheme = "file:///"

type chartLoader struct {
	files  Files
	folder string
	guess  bool // take a file that an address only seems to name

	texts           [][]byte
	skipped, copied []string // web addresses without a file, and with one
	couldGuess      bool
}

var refPointer = regexp.MustCompile(`"\$ref"\s*:\s*"[^"#]+#/([^"]*)"`)

// Load gives a file of the chart, or else an empty schema with an empty schema
// at every place that a reference points to.
func (l *chartLoader) Load(address string) (any, error) {
	relative, isFile := strings.CutPrefix(address, fileScheme)
	name, guess := l.files.locate(path.Join(l.folder, fileName), relative)
	switch data := l.files.read(name); {
	case data == nil:
	case guess && !l.guess:
		l.couldGuess = true
	default:
		if l.texts = append(l.texts, data); !isFile {
			l.copied = append(l.copied, address)
		}
		return jsonschema.UnmarshalJSON(bytes.NewReader(data))
	}
	l.skipped = append(l.skipped, address)
	standIn := model.Values{}
	for _, text := range l.texts {
		for _, match := range refPointer.FindAllSubmatch(text, -1) {
			pointer, _ := url.PathUnescape(string(match[1]))
			var p model.Path
			for token := range strings.SplitSeq(pointer, "/") {
				p = p.Child(unescapeToken(token))
			}
			if _, exists := model.Lookup(standIn, p); !exists {
				standIn = model.With(standIn, p, model.Values{})
			}
		}
	}
	return standIn, nil
}

// Doubts returns what the schema would also refuse if the skipped files are the
// same as the subcharts' files that they seem to be.
func (s *Schema) Doubts(values, defaults model.Values, certain []Violation) []Violation {
	if s.guessed == nil {
		return nil
	}
	violations, _ := s.guessed.Validate(values, defaults)
	return slices.DeleteFunc(violations, func(v Violation) bool {
		return slices.ContainsFunc(certain, func(other Violation) bool { return other.Key.Equal(v.Key) })
	})
}

// Validate returns what the schema refuses, and the library's own report. The
// chart's defaults serve as examples.
// Subtrees shared with values that passed before are not looked at again.
func (s *Schema) Validate(values, defaults model.Values) (violations []Violation, report string) {
	if s.compiled == nil {
		return nil, ""
	}
	var refused *jsonschema.ValidationError
	if s.accepted != nil && stillValid(s.compiled, s.accepted, values) || !errors.As(s.compiled.Validate(values), &refused) {
		s.accepted = values
		return nil, ""
	}
	violations = refusal{s, values, defaults}.flatten(refused, nil)
	slices.SortStableFunc(violations, func(a, b Violation) int {
		return strings.Compare(a.Key.String()+"\x00"+a.Message, b.Key.String()+"\x00"+b.Message)
	})
	violations = slices.CompactFunc(violations, func(a, b Violation) bool { return a.Key.Equal(b.Key) && a.Message == b.Message })
	_, report, _ = strings.Cut(refused.Error(), "\n")
	return violations, report
}

// stillValid reports whether after is sure to pass, given that before did.
func stillValid(s *jsonschema.Schema, before, after any) bool {
	a, _ := before.(model.Values)
	b, _ := after.(model.Values)
	if a == nil || b == nil || !separable(s) {
		return merge.Equal(before, after) || s.Validate(after) == nil
	}
	if model.SameMap(a, b) {
		return true
	}
	if s.Ref != nil && !stillValid(s.Ref, a, b) {
		return false
	}
	for key := range a {
		if _, kept := b[key]; !kept && slices.Contains(s.Required, key) {
			return false
		}
	}
	for key, v := range b {
		old, existed := a[key]
		property := s.Properties[key]
		if property == nil {
			property, _ = s.AdditionalProperties.(*jsonschema.Schema)
		}
		switch {
		case property == nil:
			if s.AdditionalProperties == false {
				return false
			}
		case existed && !stillValid(property, old, v), !existed && property.Validate(v) != nil:
			return false
		}
	}
	return true
}

// separable reports whether the schema judges each property of a map alone.
func separable(s *jsonschema.Schema) bool {
	return s.Bool == nil && s.RecursiveRef == nil && s.DynamicRef == nil && s.Enum == nil && s.Const == nil &&
		s.Not == nil && s.If == nil && len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) == 0 &&
		s.MinProperties == nil && s.MaxProperties == nil && s.PropertyNames == nil && s.UnevaluatedProperties == nil &&
		len(s.PatternProperties)+len(s.Dependencies)+len(s.DependentRequired)+len(s.DependentSchemas) == 0
}
