package model

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"helm-tweak/model/helm"
)

// A Remark is the comments on a key or list item as they were written, each
// line without its "#" and one space.
type Remark struct {
	Above  string // the lines directly above, joined by "\n"
	Beside string // at the end of the line, which an item shares with its first key
}

// Remark returns the comments on the key or list item at p.
func (d *Document) Remark(p Path) Remark {
	d, p = d.spelt(p)
	if !d.hasHash() {
		return Remark{}
	}
	tree, e := d.entry(p)
	if e == nil {
		return Remark{}
	}
	above, _ := tree.Comments(e)
	for i, line := range above {
		above[i] = uncommented(line)
	}
	return Remark{Above: strings.Join(above, "\n"), Beside: uncommented(tree.Beside(e))}
}

func uncommented(line string) string { return strings.TrimPrefix(strings.TrimPrefix(line, "#"), " ") }

// WithRemark returns the document with beside as the comment at the end of p's
// line, or without that comment if beside is empty. Where the line can take no
// comment, as inside brackets or a scalar that runs on, it goes on the line above.
func (d *Document) WithRemark(p Path, beside string) (*Document, error) {
	if !utf8.ValidString(beside) || strings.ContainsFunc(beside, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }) {
		return nil, errors.New("a comment must be one line, without control characters")
	}
	beside = strings.TrimRight(beside, " ")
	return inText(d, p, func(d *Document, p Path) (*Document, error) {
		tree, e := d.entry(p)
		switch {
		case e == nil:
			return nil, fmt.Errorf("%s does not set %s, so there is no line to comment on", d.name, p)
		case beside != "" && beside == d.Remark(p).Beside:
			return d, nil
		case beside != "" && d.isJSON():
			return nil, fmt.Errorf("%s is JSON, which has no comments", d.name)
		}
		comment := beside
		if comment != "" {
			comment = "# " + comment
		}
		text := tree.WithBeside(e, comment)
		if text == d.text {
			return d, nil
		}
		if values, err := helm.For(d.helm).ReadValues([]byte(text)); err != nil || !Equal(values, d.values) {
			return nil, fmt.Errorf("%s: no comment can stand at %s without changing a value", d.name, p)
		}
		return d.rewritten(text, d.values)
	})
}

// inText has change rewrite the document whose text spells p, and returns d as
// that leaves it.
func inText(d *Document, p Path, change func(*Document, Path) (*Document, error)) (*Document, error) {
	switch {
	case d.part != nil && d.part.kind == partMap:
		outer, err := inText(d.part.outer, d.part.at.Join(p...), change)
		if err != nil {
			return nil, err
		}
		return outer.Sub(d.part.at)
	case d.sections != nil:
		section, err := change(d.sections[owner(d.sections, p)], p)
		if err != nil {
			return nil, err
		}
		return reread(unread(section.part.outer), d.helm)
	}
	return change(d, p)
}
