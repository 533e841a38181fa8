package lsp

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"go.lsp.dev/protocol"

	"helm-tweak/model"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
)

func (s *server) completion(ctx context.Context, v *view, p *protocol.CompletionParams) (*protocol.CompletionList, error) {
	at := v.place(p.Position)
	line, _ := v.line(at.Line)
	// A space asks only after a colon or a dash, and not while a line is indented.
	if before := strings.TrimRight(line[:model.ByteOffset(line, at.Column)], " "); p.Context.TriggerKind == protocol.CompletionTriggerKindTriggerCharacter &&
		strings.TrimRight(before, ":-=") == before {
		return nil, nil
	}
	c, err := v.Complete(ctx, at)
	if c == nil || err != nil {
		return nil, err
	}
	list := &protocol.CompletionList{IsIncomplete: c.Partial, Items: []protocol.CompletionItem{}}
	word := line[model.ByteOffset(line, c.Range.Start.Column):]
	add := func(item protocol.CompletionItem, text string) {
		if strings.HasPrefix(line[model.ByteOffset(line, c.Range.End.Column):], "#") { // or the comment would join the value
			text += " "
		}
		item.TextEdit = &protocol.TextEdit{Range: v.span(c.Range), NewText: text}
		item.SortText = protocol.NewOptional(fmt.Sprintf("%05d", len(list.Items)))
		if strings.HasPrefix(word, `"`) || strings.HasPrefix(word, "'") {
			item.FilterText = protocol.NewOptional(word[:1] + item.Label)
		}
		item.Label = display.Line(item.Label)
		list.Items = append(list.Items, item)
	}
	// An editor indents a snippet's lines as the one that it starts on, which may begin with a dash.
	margin := strings.Repeat(" ", max(c.Range.Start.Column-1-(len(line)-len(strings.TrimLeft(line, " \t"))), 0))
	asSnippet := s.client.Load().snippets && c.Notation == core.Block && !c.HasValue
	if blanks := c.Blanks; asSnippet && len(blanks) > 1 {
		w := &snippet{}
		w.fields(c.Around, blanks, margin)
		add(protocol.CompletionItem{
			Label: strings.Join(blanks, ", "), Kind: protocol.CompletionItemKindSnippet, Detail: protocol.NewOptional("required fields"), InsertTextFormat: protocol.InsertTextFormatSnippet,
		}, w.String())
	}
	for _, field := range c.Fields {
		name := field.Key.Last().Key()
		item := protocol.CompletionItem{Label: name, Kind: protocol.CompletionItemKindProperty, Detail: protocol.NewOptional(display.Line(field.Summary()))}
		if doc := field.Doc(); doc != "" {
			item.Documentation = markdown(escaped(doc))
		}
		text := spelling(name, c.Notation, true)
		switch {
		case c.HasValue:
		case asSnippet && field.HoldsOnlyKeys():
			w := &snippet{}
			w.field(field, margin)
			text, item.InsertTextFormat = w.String(), protocol.InsertTextFormatSnippet
		case c.Notation == core.HCL:
			text += " = "
		default:
			text += ": "
		}
		add(item, text)
	}
	for _, choice := range c.Choices {
		add(protocol.CompletionItem{Label: strings.Trim(model.FormatInline(choice), `"`), Kind: protocol.CompletionItemKindEnumMember}, spelling(choice, c.Notation, false))
	}
	return list, nil
}

var identifier = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// spelling writes a key or a scalar so that it is read back as itself.
func spelling(v any, in core.Notation, isKey bool) string {
	switch text, _ := v.(string); {
	case in == core.Flag:
		return model.Keys(text).FlagName()
	case in == core.HCL && isKey && identifier.MatchString(text):
		return text
	case in == core.HCL:
		return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strings.TrimSpace(model.FormatJSON(v, "")))
	case in == core.JSON:
		return strings.TrimSpace(model.FormatJSON(v, ""))
	}
	return model.FormatInline(v)
}

// A snippet is keys with a stop for each value.
type snippet struct {
	strings.Builder
	stops int
}

var snippetEscapes = strings.NewReplacer(`\`, `\\`, `$`, `\$`, `}`, `\}`)

// field writes a key and what it requires. margin is the indentation of the key.
func (w *snippet) field(s shape.Shape, margin string) {
	const deepest = 16 // a schema may require itself
	w.WriteString(snippetEscapes.Replace(model.FormatInline(s.Key.Last().Key())) + ":")
	if !s.HoldsOnlyKeys() || len(margin) > deepest {
		w.WriteString(" ")
		w.stop()
		return
	}
	margin += "  "
	w.WriteString("\n" + margin)
	if s.Type() == "array" {
		w.WriteString("- ")
		s, margin = s.Record(), margin+"  "
		s.Value = nil // the new list replaces the one beneath it
	}
	w.fields(s, s.Blanks(), margin)
}

func (w *snippet) fields(s shape.Shape, names []string, margin string) {
	for i, name := range names {
		if i > 0 {
			w.WriteString("\n" + margin)
		}
		w.field(s.Below(model.Key(name)), margin)
	}
	if len(names) == 0 {
		w.stop()
	}
}

func (w *snippet) stop() {
	w.stops++
	fmt.Fprintf(w, "$%d", w.stops)
}
