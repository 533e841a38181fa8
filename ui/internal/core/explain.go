package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// A LineAnswer says where a line of the output comes from.
type LineAnswer struct {
	Line     int          `json:"line"`
	Template string       `json:"template"`
	Keys     []model.Path `json:"keys"`
	// PrintedBy is the file whose text made the line, which may be a helper.
	PrintedBy string       `json:"printedBy,omitempty"`
	At        int          `json:"printedAt,omitempty"`
	Switches  []model.Path `json:"switches,omitempty"`
	Text      string       `json:"-"`
}

// A KeyAnswer says what a key takes and what it does.
type KeyAnswer struct {
	Key    model.Path          `json:"key"`
	Value  any                 `json:"value"`
	Doc    string              `json:"doc"`
	Layers []workspace.Setting `json:"layers"`
	// Lines are those that the key feeds or, for a pure switch, switches on.
	Lines  []int      `json:"lines"`
	Read   bool       `json:"read"`
	Switch model.Path `json:"switch,omitempty"`
	Texts  []string   `json:"-"` // of the lines

	Type     string        `json:"type"`
	Lands    []Landing     `json:"lands"`
	Fields   []FieldAnswer `json:"fields"`
	Choices  []any         `json:"choices"`
	Examples []string      `json:"examples"`
	Summary  string        `json:"-"`
}

// A Landing is a field of an object that a key would reach.
type Landing struct {
	Kind  string `json:"kind"`
	Field string `json:"field"`
}

// A FieldAnswer is a key that may stand below another.
type FieldAnswer struct {
	Key      string `json:"key"`
	Type     string `json:"type"`
	Doc      string `json:"doc"`
	Choices  []any  `json:"choices"`
	Required bool   `json:"required"`
	Summary  string `json:"-"`
}

// A tracedRender is a release's output with the provenance of its lines.
type tracedRender struct {
	*workspace.Snapshot
	engine   *engine.Engine
	result   *render.Result
	trace    *render.Trace
	lines    []string
	redactor *secret.Redactor // nil while secrets show
}

func (q *request) withTrace(ctx context.Context, work func(tracedRender) error) error {
	return q.withRelease(ctx, opening{}, func(s *workspace.Snapshot, e *engine.Engine) (err error) {
		x := tracedRender{Snapshot: s, engine: e}
		x.result, err = e.Render(ctx, s)
		if err := q.failureOf(s, x.result, err); err != nil {
			return err
		}
		if x.trace, err = e.Trace(ctx, x.result); err != nil {
			return err
		}
		if !q.ShowSecrets {
			x.redactor = secret.NewRedactor(x.result.Manifests, s.Secrets())
		}
		x.lines = strings.Split(x.result.Text(), "\n")
		return work(x)
	})
}

// text returns a line of the output as it may be shown.
func (x tracedRender) text(l render.Line) string {
	if m := x.result.Manifests[l.Manifest]; x.redactor != nil && l.Line >= 1 && l.Line <= 1+strings.Count(m.Text, "\n") {
		return x.redactor.Line(m, l.Line)
	}
	return x.lines[x.result.Number(l)-1]
}

// ExplainLine names the keys behind a line of the output of Template.
func (s *Session) ExplainLine(ctx context.Context, t Target, n int) (answer LineAnswer, err error) {
	err = s.request(t).withTrace(ctx, func(x tracedRender) error {
		at, ok := x.result.At(n)
		if !ok {
			return fmt.Errorf("there is no line %d: the output has %d", n, len(x.lines)-1)
		}
		origin := x.trace.Origin(at)
		answer = LineAnswer{
			Line: n, Template: x.result.Manifests[at.Manifest].Template, Keys: append([]model.Path{}, origin.Keys...),
			PrintedBy: origin.Template, At: origin.Line, Switches: origin.Switches, Text: x.text(at),
		}
		return nil
	})
	return answer, err
}

// ExplainKey says what a key takes and which lines it feeds. The key need not be set.
func (s *Session) ExplainKey(ctx context.Context, t Target, typed string) (answer KeyAnswer, err error) {
	err = s.request(t).withTrace(ctx, func(x tracedRender) (err error) {
		answer, err = x.key(ctx, typed)
		return err
	})
	return answer, err
}

func (x tracedRender) key(ctx context.Context, typed string) (KeyAnswer, error) {
	key, err := x.engine.Resolver(ctx, x.Snapshot).Resolve(typed)
	if err != nil {
		return KeyAnswer{}, err
	}
	use := x.trace.Use(key)
	answer := KeyAnswer{Key: key, Doc: x.Doc(key), Layers: x.Settings(key), Lines: []int{}, Read: use.Read, Switch: use.Switch}
	answer.Value, _ = model.Lookup(x.Effective(), key)
	if len(answer.Layers) == 0 && !x.Chart.Reach(x.User).CanRead(key) {
		return KeyAnswer{}, fmt.Errorf("nothing sets %s, and the chart never reads it", key)
	}
	index := x.engine.Shapes(x.Snapshot)
	defer index.Close()
	if err := index.Probe(ctx, x.User, key); err != nil {
		return KeyAnswer{}, err
	}
	answer.describe(index.At(x.Effective(), key))
	if len(use.Lines) == 0 {
		use.Lines = use.Blocks
	}
	for _, l := range use.Lines {
		answer.Lines, answer.Texts = append(answer.Lines, x.result.Number(l)), append(answer.Texts, x.text(l))
	}
	if x.redactor != nil {
		// A short secret is hidden only where it is known to stand, as on the lines that it feeds.
		if text := fmt.Sprint(answer.Value); model.IsLeaf(answer.Value) && text != "" && x.redactor.Covers(key, answer.Value) {
			for i, line := range answer.Texts {
				answer.Texts[i] = strings.ReplaceAll(line, text, secret.Mask)
			}
		}
		answer.Value = x.redactor.Value(key, answer.Value)
		for i, setting := range answer.Layers {
			answer.Layers[i].Value = x.redactor.Value(key, setting.Value)
		}
	}
	return answer, nil
}

// describe adds what may stand at the key.
func (k *KeyAnswer) describe(s shape.Shape) {
	k.Doc, k.Type, k.Summary = cmp.Or(k.Doc, s.Doc()), s.Type(), s.Summary()
	k.Lands, k.Fields, k.Choices, k.Examples = []Landing{}, []FieldAnswer{}, append([]any{}, s.Choices()...), append([]string{}, s.Examples()...)
	for _, l := range s.Lands() {
		if place := (Landing{l.Kind, l.Field.String()}); !slices.Contains(k.Lands, place) {
			k.Lands = append(k.Lands, place)
		}
	}
	for _, name := range s.Fields() {
		f := s.Below(model.Key(name))
		k.Fields = append(k.Fields, FieldAnswer{name, f.Type(), f.Doc(), append([]any{}, f.Choices()...), f.Required, f.Summary()})
	}
}
