package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"go.lsp.dev/protocol"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

func hover(ctx context.Context, v *view, p *protocol.TextDocumentPositionParams) (*protocol.Hover, error) {
	d, err := v.Describe(ctx, v.place(p.Position))
	if d == nil || err != nil {
		return nil, err
	}
	heading := code(d.Key.String())
	if d.Summary != "" {
		heading += " · " + escaped(d.Summary)
	}
	sections := []string{heading}
	for i, doc := range d.Docs {
		const most = 2 // the chart's words, and those of the API
		if i < most {
			sections = append(sections, paragraph(doc.Text))
		}
	}
	var layers, environments, lands []string
	for _, s := range d.Layers {
		layers = append(layers, escaped(v.short(s.Place()))+": "+value(s.Value))
	}
	names := map[string][]string{} // of the environments that agree
	for _, e := range d.Environments {
		text := value(e.Value)
		if !e.Set {
			text = "not set"
		} else if e.Layer != "" {
			text += " (" + escaped(v.short(e.Place())) + ")"
		}
		if names[text] = append(names[text], e.Name); len(names[text]) == 1 {
			environments = append(environments, text)
		}
	}
	for i, text := range environments {
		environments[i] = escaped(strings.Join(names[text], ", ")) + ": " + text
	}
	for _, l := range d.Lands {
		if lands = append(lands, escaped(l.Kind)); l.Field != "" {
			lands[len(lands)-1] += " " + code(l.Field)
		}
	}
	sections = slices.Concat(sections, list("Layers, strongest first", layers, 12), list("Environments", environments, 30), list("Lands in", lands, 8))
	for _, s := range d.Unmet {
		sections = append(sections, "It takes effect only with "+code(s.Key.String()+": "+model.FormatInline(s.Value))+".")
	}
	if d.Unread {
		sections = append(sections, "The chart never reads this key.")
	}
	return &protocol.Hover{Contents: markdown(strings.Join(sections, "\n\n")), Range: new(v.span(d.Range))}, nil
}

func markdown(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

func list(title string, items []string, most int) []string {
	if len(items) == 0 {
		return nil
	}
	if len(items) > most {
		items = append(items[:most-1], fmt.Sprintf("and %d more", len(items)-most+1))
	}
	return []string{"**" + title + "**\n\n- " + strings.Join(items, "\n- ")}
}

func value(v any) string {
	const widest = 100
	if entries, _ := v.(model.Values); len(entries) > 0 { // each has a hover of its own
		return display.Count(len(entries), "key")
	}
	return code(ansi.Truncate(display.Line(model.FormatInline(v)), widest, "…"))
}

var (
	markup    = regexp.MustCompile("[\\\\`*\\[\\]<&~]|\\b_|_\\b|^[#>+-]")
	backticks = regexp.MustCompile("`+")
)

// escaped keeps a line from being read as Markdown.
func escaped(text string) string { return markup.ReplaceAllString(display.Line(text), `\$0`) }

// fence returns more backticks than a text has in a row.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func code(text string) string {
	f := fence(text, 1)
	if len(f) > 1 {
		text = " " + text + " "
	}
	return f + display.Line(text) + f
}

// paragraph writes documentation. Text with indented lines holds an example, and keeps its layout.
func paragraph(text string) string {
	if text = strings.TrimSpace(text); strings.Contains(text, "\n ") {
		return fence(text, 3) + "text\n" + display.Text(text) + "\n" + fence(text, 3)
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = escaped(line)
	}
	return strings.Join(lines, "\n")
}

// locations answers with the places that the core finds for a position.
func locations(find func(*core.Buffer, context.Context, model.Position) ([]core.Location, error)) func(context.Context, *view, *protocol.TextDocumentPositionParams) ([]protocol.Location, error) {
	return func(ctx context.Context, v *view, p *protocol.TextDocumentPositionParams) ([]protocol.Location, error) {
		found, err := find(v.Buffer, ctx, v.place(p.Position))
		all := make([]protocol.Location, len(found))
		for i, l := range found {
			all[i] = v.location(l)
		}
		return all, err
	}
}

func (v *view) location(l core.Location) protocol.Location {
	text := v.TextOf(l.Path)
	if _, open := v.documents[l.Path]; !open {
		text = []byte(decoded(text))
	}
	in := linesOf(string(text))
	line, _ := in.line(l.Line)
	return protocol.Location{URI: v.uriOf(l.Path), Range: in.span(model.LineRange(line, l.Position))}
}

func inlayHints(ctx context.Context, v *view, p *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	hints, err := v.Hints(ctx)
	shown := []protocol.InlayHint{}
	for _, h := range hints {
		at := v.position(h.At)
		if at.Line < p.Range.Start.Line || at.Line > p.Range.End.Line {
			continue
		}
		var places, names []string
		for _, s := range h.By {
			places, names = append(places, v.short(s.Place())), append(names, v.shortPlace(s))
		}
		slices.Sort(names)
		names = slices.Compact(names)
		label := "same as " + display.Some(names)
		switch {
		case len(h.Only) > 0:
			label = "overridden in " + display.Some(h.Only)
		case h.Overridden && len(h.By) > 1:
			label = "overridden in every environment"
		case h.Overridden:
			label = "overridden by " + names[0]
		}
		shown = append(shown, protocol.InlayHint{
			Position: at, Label: protocol.String(display.Line(label)), Tooltip: protocol.String(display.Line(strings.Join(places, ", "))), PaddingLeft: new(true),
		})
	}
	return shown, err
}

// shortPlace names a layer by its file and the folder that holds it, which often tells the environment.
func (v *view) shortPlace(s workspace.Setting) string {
	if s.IsDefault() {
		return "the default"
	}
	steps := strings.Split(v.short(s.File), separator)
	return placeOf(filepath.Join(steps[max(len(steps)-2, 0):]...), s.Line)
}
