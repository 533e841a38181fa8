package migrate

import (
	"fmt"
	"slices"

	"helm-tweak/model"
)

// Apply returns the stack with the change made in every layer that holds the
// key. A pin goes where a new key would. Where the key is gone already, nothing changes.
func (c Change) Apply(s model.Stack) (model.Stack, error) {
	if c.Kind == Default {
		return s.Apply(c.pins...)
	}
	for i := len(s.Layers) - 1; i >= 0; i-- {
		if i >= len(s.Layers) || s.Layers[i].IsDefaults() || !s.Layers[i].Sets(c.Key) {
			continue
		}
		l := s.Layers[i]
		value, _ := model.Lookup(l.Values(), c.Key)
		var err error
		switch _, fits := c.home.settings(value); {
		case !fits && slices.ContainsFunc(s.Layers[i+1:], func(above model.Layer) bool { return len(c.home) > 0 && above.Sets(c.To) }):
			// A stronger layer hid this value, which is for the releases that see it to convert.
		case !fits:
			err = fmt.Errorf("%s has a value for %s that cannot be rewritten so", l, c.Key)
		case l.Writable():
			var doc *model.Document
			if doc, err = c.rewrite(l.Document, value); err == nil {
				s, err = s.Write(doc)
			}
		case l.Entry != nil && !l.IsStandIn() && l.Flag != nil && l.Flag.Edit == nil:
			s, err = c.rewriteParameter(s, value)
		default:
			err = fmt.Errorf("%s sets %s, and cannot be changed from here", l, c.Key)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

// rewriteParameter carries a value that a manifest gives as a flag.
func (c Change) rewriteParameter(s model.Stack, value any) (model.Stack, error) {
	var edits []model.Edit
	for key, v := range model.Walk(model.With(nil, c.Key, value)) {
		if key.HasPrefix(c.Key) && model.IsLeaf(v) {
			edits = append(edits, model.Delete(key))
		}
	}
	slices.Reverse(edits)
	s, err := s.ApplyFix(edits...)
	settings, _ := c.home.settings(value)
	for _, setting := range settings {
		if err == nil {
			s, err = s.Apply(s.Merging(model.Set(setting.Key, setting.Value))...)
		}
	}
	return s, err
}

func (c Change) rewrite(doc *model.Document, value any) (*model.Document, error) {
	if len(c.home) == 0 {
		return doc.Apply(model.Take(model.SoleHolder(doc.Values(), c.Key)))
	}
	// The first key takes the old one's place and comments, and then its own form.
	settings, _ := c.home.settings(value)
	first := settings[0]
	var err error
	if c.home[0].convert != nil {
		doc, err = doc.Apply(model.Set(c.Key, first.Value))
	}
	if err == nil {
		doc, err = doc.Relocate(c.Key, first.Key)
	}
	for _, s := range settings[1:] {
		if err == nil {
			doc, err = doc.Apply(model.Set(s.Key, s.Value))
		}
	}
	return doc, err
}
