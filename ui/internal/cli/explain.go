package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

func explainCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [INPUT] (--key KEY | --line N)",
		Short: "Show what a key takes and the lines that it feeds, or the keys behind a line",
		Long:  "Show what a key takes and the lines that it feeds, or the keys behind a line.\nThe key need not be set. Lines are counted in the output of template.\n\n" + keyHelp,
		Args:  between(0, 2),
	}
	key := cmd.Flags().String("key", "", "the values `key` to explain")
	line := cmd.Flags().Int("line", 0, "the `number` of the line to explain")
	output := cmd.Flags().StringP("output", "o", "text", "`format`: text or json")
	a.secretsFlag(cmd)
	in := a.input(cmd)
	in.crdsFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("key", in.completeKey) // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		byKey := cmd.Flags().Changed("key")
		if byKey == cmd.Flags().Changed("line") {
			return errors.New("give either --key KEY or --line N")
		}
		if *output != "text" && *output != "json" {
			return fmt.Errorf("-o %s is not a format; choose text or json", *output)
		}
		s, err := in.open(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer s.Engine.Close()
		x := explainer{Session: s}
		x.result, err = s.Engine.Render(cmd.Context(), s.Snapshot)
		x.result, err = a.renderedFor(s.Snapshot, x.result, err)
		if err != nil {
			return err
		}
		x.trace, err = s.Engine.Trace(cmd.Context(), x.result)
		if err != nil {
			return err
		}
		if *output == "text" && !a.showSecrets { // programs read the JSON
			x.redactor = secret.NewRedactor(x.result.Manifests, s.Snapshot.Secrets())
		}
		x.lines = strings.Split(x.result.Text(), "\n")
		var answer fmt.Stringer
		if byKey {
			answer, err = x.key(cmd.Context(), *key)
		} else {
			answer, err = x.line(*line)
		}
		switch {
		case err != nil:
			return err
		case *output == "json":
			return json.NewEncoder(a.Stdout).Encode(answer)
		}
		return a.print(display.Text(answer.String()))
	}
	return cmd
}

type explainer struct {
	core.Session
	result   *render.Result
	trace    *render.Trace
	lines    []string
	redactor *secret.Redactor // nil while secrets show
}

// text returns a line of the output as it may be shown.
func (x explainer) text(l render.Line) string {
	if m := x.result.Manifests[l.Manifest]; x.redactor != nil && l.Line >= 1 && l.Line <= 1+strings.Count(m.Text, "\n") {
		return x.redactor.Line(m, l.Line)
	}
	return x.lines[x.result.Number(l)-1]
}

type lineAnswer struct {
	Line     int          `json:"line"`
	Template string       `json:"template"`
	Keys     []model.Path `json:"keys"`
	// PrintedBy is the file whose text made the line, which may be a helper.
	PrintedBy string       `json:"printedBy,omitempty"`
	At        int          `json:"printedAt,omitempty"`
	Switches  []model.Path `json:"switches,omitempty"`
	text      string
}

func (x explainer) line(n int) (lineAnswer, error) {
	at, ok := x.result.At(n)
	if !ok {
		return lineAnswer{}, fmt.Errorf("there is no line %d: the output has %d", n, len(x.lines)-1)
	}
	origin := x.trace.Origin(at)
	return lineAnswer{
		Line: n, Template: x.result.Manifests[at.Manifest].Template, Keys: append([]model.Path{}, origin.Keys...),
		PrintedBy: origin.Template, At: origin.Line, Switches: origin.Switches, text: x.text(at),
	}, nil
}

func (l lineAnswer) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d: %s\ntemplate: %s\n", l.Line, strings.TrimSpace(l.text), l.Template)
	if l.At > 0 {
		fmt.Fprintf(&b, "printed at: %s:%d\n", l.PrintedBy, l.At)
	}
	for _, key := range l.Keys {
		fmt.Fprintf(&b, "key: %s\n", key)
	}
	if len(l.Keys) == 0 {
		b.WriteString("no value makes this line\n")
	}
	for _, key := range l.Switches {
		fmt.Fprintf(&b, "switched on by: %s\n", key)
	}
	return b.String()
}

type keyAnswer struct {
	Key    model.Path          `json:"key"`
	Value  any                 `json:"value"`
	Doc    string              `json:"doc"`
	Layers []workspace.Setting `json:"layers"`
	// Lines are those that the key feeds or, for a pure switch, switches on.
	Lines  []int      `json:"lines"`
	Read   bool       `json:"read"`
	Switch model.Path `json:"switch,omitempty"`
	texts  []string

	Type     string        `json:"type"`
	Lands    []landing     `json:"lands"`
	Fields   []fieldAnswer `json:"fields"`
	Choices  []any         `json:"choices"`
	Examples []string      `json:"examples"`
	summary  string
}

type landing struct {
	Kind  string `json:"kind"`
	Field string `json:"field"`
}

type fieldAnswer struct {
	Key      string `json:"key"`
	Type     string `json:"type"`
	Doc      string `json:"doc"`
	Choices  []any  `json:"choices"`
	Required bool   `json:"required"`
	summary  string
}

// describe adds what may stand at the key.
func (k *keyAnswer) describe(s shape.Shape) {
	k.Doc, k.Type, k.summary = cmp.Or(k.Doc, s.Doc()), s.Type(), s.Summary()
	k.Lands, k.Fields, k.Choices, k.Examples = []landing{}, []fieldAnswer{}, append([]any{}, s.Choices()...), append([]string{}, s.Examples()...)
	for _, l := range s.Lands() {
		if place := (landing{l.Kind, l.Field.String()}); !slices.Contains(k.Lands, place) {
			k.Lands = append(k.Lands, place)
		}
	}
	for _, name := range s.Fields() {
		f := s.Below(model.Key(name))
		k.Fields = append(k.Fields, fieldAnswer{name, f.Type(), f.Doc(), append([]any{}, f.Choices()...), f.Required, f.Summary()})
	}
}

func (x explainer) key(ctx context.Context, text string) (keyAnswer, error) {
	key, err := x.Engine.Resolver(ctx, x.Snapshot).Resolve(text)
	if err != nil {
		return keyAnswer{}, err
	}
	use := x.trace.Use(key)
	answer := keyAnswer{Key: key, Doc: x.Snapshot.Doc(key), Layers: x.Snapshot.Settings(key), Lines: []int{}, Read: use.Read, Switch: use.Switch}
	answer.Value, _ = model.Lookup(x.Snapshot.Effective(), key)
	if len(answer.Layers) == 0 && !x.Snapshot.Chart.Reach(x.Snapshot.User).CanRead(key) {
		return keyAnswer{}, fmt.Errorf("nothing sets %s, and the chart never reads it", key)
	}
	book := x.Engine.Shapes(x.Snapshot)
	defer book.Close()
	if err := book.Probe(ctx, x.Snapshot.User, key); err != nil {
		return keyAnswer{}, err
	}
	answer.describe(book.At(x.Snapshot.Effective(), key))
	if len(use.Lines) == 0 {
		use.Lines = use.Blocks
	}
	for _, l := range use.Lines {
		answer.Lines, answer.texts = append(answer.Lines, x.result.Number(l)), append(answer.texts, x.text(l))
	}
	if x.redactor != nil {
		answer.Value = x.redactor.Value(key, answer.Value)
		for i, setting := range answer.Layers {
			answer.Layers[i].Value = x.redactor.Value(key, setting.Value)
		}
	}
	return answer, nil
}

func (k keyAnswer) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n", k.Key, model.FormatInline(k.Value))
	if k.Doc != "" {
		fmt.Fprintf(&b, "  %s\n", k.Doc)
	}
	for _, s := range k.Layers {
		fmt.Fprintf(&b, "%s: %s\n", s.Place(), model.FormatInline(s.Value))
	}
	for i, n := range k.Lines {
		fmt.Fprintf(&b, "line %d: %s\n", n, strings.TrimSpace(k.texts[i]))
	}
	if len(k.Lines) == 0 {
		fmt.Fprintln(&b, workspace.WhyUnused(render.Use{Read: k.Read, Switch: k.Switch}))
		for _, l := range k.Lands {
			fmt.Fprintln(&b, strings.TrimSpace("would land in "+l.Kind+" "+l.Field))
		}
	}
	if k.Value == nil && k.summary != "" || len(k.Choices) > 0 && k.Type != "boolean" {
		fmt.Fprintf(&b, "takes: %s\n", k.summary)
	}
	for _, f := range k.Fields {
		const widest = 100
		fmt.Fprintln(&b, ansi.Truncate(strings.TrimSpace(fmt.Sprintf("field %s (%s) %s", f.Key, cmp.Or(f.summary, "any"), f.Doc)), widest, "…"))
	}
	for _, example := range k.Examples {
		fmt.Fprintf(&b, "example:\n  %s\n", strings.ReplaceAll(example, "\n", "\n  "))
	}
	return b.String()
}
