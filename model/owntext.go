package model

import (
	"errors"
	"fmt"
	"strings"

	"helm-tweak/model/helm"
)

// OwnText returns the value at p as the file spells it, with the comments inside
// it and without its indentation, or "" if p is not set. An anchor on the value
// and the comment beside its key are left out; WithText keeps both.
func (d *Document) OwnText(p Path) string {
	d, p = d.spelt(p)
	if len(p) == 0 {
		return strings.ReplaceAll(d.text, "\r\n", "\n")
	}
	tree, e := d.entry(p)
	if e == nil {
		return ""
	}
	return tree.OwnText(e)
}

// WithText returns the document with text, indented and otherwise verbatim, as
// the value at p. Text without a value is null. A fault in it is a *SyntaxError
// that counts the text's own lines. Inside brackets, as in JSON, lines cannot
// stand, so the value is written as SetYAML writes it.
func (d *Document) WithText(p Path, text string) (*Document, error) {
	if _, set := Lookup(d.values, p); set && strings.TrimSuffix(text, "\n") == strings.TrimSuffix(d.OwnText(p), "\n") {
		return d, nil
	}
	return inText(d, p, func(d *Document, p Path) (*Document, error) {
		if len(p) == 0 {
			return withWholeText(d, text)
		}
		return withText(d, p, text)
	})
}

func withWholeText(d *Document, text string) (*Document, error) {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if strings.Contains(d.text, "\r\n") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	parsed, err := ParseDocument(d.name, []byte(text))
	if err == nil {
		parsed, err = parsed.WithHelm(d.helm)
	}
	switch {
	case err != nil:
		return nil, err
	case len(splitDocuments(text)) > max(len(splitDocuments(d.text)), 1):
		return nil, errors.New("the text must be one YAML document")
	}
	if d.part != nil && d.part.kind == partSpan && strings.HasPrefix(d.text, "---") && !strings.HasPrefix(text, "---") {
		return nil, errors.New("the edit would join two documents")
	}
	return d.rewritten(text, parsed.values)
}

func withText(d *Document, p Path, text string) (*Document, error) {
	tree, err := d.tree()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.name, err)
	}
	host := d
	if !tree.TakesText(p.raw()) {
		// Any new value gives the key a line of its own, if it can have one.
		old, _ := Lookup(d.values, p)
		if host, err = d.Apply(Set(p, old != true)); err != nil {
			return nil, err
		}
		if tree, err = host.tree(); err != nil || !tree.TakesText(p.raw()) {
			edit, err := SetYAML(p, text)
			if err != nil {
				return nil, err
			}
			return d.Apply(edit)
		}
	}

	placed := tree.WithText(p.raw(), text)
	if _, err := parseYAML(d.name, placed.Text); err != nil {
		if syntax, ok := errors.AsType[*SyntaxError](err); ok && syntax.Line > 0 {
			syntax.Line = min(max(syntax.Line-placed.Lines, 1), strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1)
			syntax.Column = max(syntax.Column-placed.Columns, 1)
		}
		return nil, err
	}
	values, err := helm.For(d.helm).ReadValues([]byte(placed.Text))
	if err != nil {
		return nil, err
	}
	value, set := Lookup(values, p)
	// Text that needs an anchor from outside has no reading of its own to compare with.
	alone, fault := readYAML(strings.TrimSuffix(text, "\n") + "\n")
	unended, _ := readYAML(strings.TrimSuffix(text, "\n"))
	if !set || fault == nil && !Equal(alone, value) && !Equal(unended, value) ||
		!fulfils(newDocument(d.name, nil, nil, placed.Text, values), Set(p, value), With(host.values, p, value), tree) {
		return nil, fmt.Errorf("%s: cannot write this text at %s without disturbing other values; edit the file as text", d.name, p)
	}
	return host.rewritten(placed.Text, values)
}
