package workspace

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/migrate"
	"helm-tweak/render/shape"
)

// rewriteParameter carries a value that a manifest gives as a flag. It gets its new name where it stands, if it can.
func (c *carrying) rewriteParameter(s *Snapshot, l model.Layer, changes []migrate.Change, user model.Values) error {
	change := changes[slices.IndexFunc(changes, func(change migrate.Change) bool { return change.Takes(l.Values()) })]
	if !slices.ContainsFunc(s.Layers, func(now model.Layer) bool { return now.Flag != nil && model.Equal(now.Values(), l.Values()) }) {
		return nil // another member has it too
	}
	settings, _ := change.Settings(user, s.User)
	if len(settings) > 0 && !change.To.InList() && len(change.Joins) == 0 && model.Equal(settings[0].Value, valueOf(user, change.Key)) {
		if renamed := c.renameParameter(s, l, change); renamed != nil {
			return c.set(renamed, renamed.Stack(), settings[1:])
		}
	}
	var edits []model.Edit
	for key, v := range model.Walk(l.Values()) {
		if slices.ContainsFunc(change.Sources(), key.HasPrefix) && model.IsLeaf(v) && !slices.ContainsFunc(change.Destinations(), key.Equal) {
			edits = slices.Insert(edits, 0, model.Delete(slices.Clone(key)))
		}
	}
	stack, err := s.Stack().ApplyFix(edits...)
	if err != nil {
		return err
	}
	return c.set(s, stack, settings)
}

// renameParameter returns the release with a flag under a change's first key, or nil.
func (c *carrying) renameParameter(s *Snapshot, l model.Layer, change migrate.Change) *Snapshot {
	want := migrate.Carry(l.Values(), []migrate.Change{change.MovedTo(change.To)})
	name, _, _ := strings.Cut(l.Flag.Arg, "=")
	rest, found := strings.CutPrefix(name, change.Key.FlagName())
	for f := range respellings(c.files, name, []string{change.To.FlagName() + rest}, func(file string) bool { return file == l.File() }) {
		next, err := s.On(f)
		if found && err == nil && len(next.Layers) == len(s.Layers) && slices.ContainsFunc(next.Layers, func(now model.Layer) bool { return now.Flag != nil && model.Equal(now.Values(), want) }) {
			return next
		}
	}
	return nil
}

// set takes the files of a release's stack, with some settings more.
func (c *carrying) set(s *Snapshot, stack model.Stack, settings []shape.Setting) (err error) {
	for _, setting := range settings {
		if err == nil {
			stack, err = stack.Apply(stack.Merging(model.Set(setting.Key, setting.Value))...)
		}
	}
	if s, err = s.After(stack, err); err == nil {
		c.files = s.Files
	}
	return err
}
