package core

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// A Value is what the user has typed for a key.
type Value struct {
	Text string
	// IsString takes the text as it is. Otherwise it is YAML, unless its destination needs a string.
	IsString bool
}

// Set gives a key a value, in the file that the target names.
func (s *Session) Set(ctx context.Context, t Target, key string, value Value, w WriteOptions) (Outcome, error) {
	q := s.request(t)
	return q.changeKey(ctx, key, w, func(now *workspace.Snapshot, e *engine.Engine, key model.Path) model.Edit {
		edit := model.SetTyped(key, value.Text, false)
		switch isText := model.TypeOf(edit.Value) == model.TypeString; {
		case value.IsString:
			return model.Set(key, value.Text)
		case !isText && e.WantsString(ctx, now, key):
			return model.SetTyped(key, value.Text, true)
		case !isText && model.IsLeaf(edit.Value) && model.FormatInline(edit.Value) != strings.TrimSpace(value.Text):
			q.notice(fmt.Sprintf("Helm reads %s as %s; pass --string to keep it as text", value.Text, model.FormatInline(edit.Value)))
		}
		return edit
	})
}

// Unset removes a key or a list item from the file that the target names.
func (s *Session) Unset(ctx context.Context, t Target, key string, w WriteOptions) (Outcome, error) {
	q := s.request(t)
	return q.changeKey(ctx, key, w, func(now *workspace.Snapshot, _ *engine.Engine, key model.Path) model.Edit {
		if _, set := now.Layers.Setter(key); !set {
			q.notice(fmt.Sprintf("%s does not set %s", t.path(), key))
		}
		return model.Delete(key)
	})
}

func (q *request) changeKey(ctx context.Context, key string, w WriteOptions, editOf func(*workspace.Snapshot, *engine.Engine, model.Path) model.Edit) (Outcome, error) {
	file := q.path()
	if info, err := os.Stat(file); file == "-" || err == nil && !info.Mode().IsRegular() && (!info.IsDir() || !q.picks() && isChart(file)) {
		return Outcome{}, fmt.Errorf("%s is not a file that can be saved", file)
	}
	var edit model.Edit
	q, opened, err := q.withFile(ctx, func(now *workspace.Snapshot, e *engine.Engine) error {
		path, err := e.Resolver(ctx, now).Resolve(key)
		if err == nil {
			edit = editOf(now, e, path)
		}
		return err
	})
	if err != nil {
		return Outcome{}, err
	}
	return q.write(ctx, w, func(c *changeset) error {
		before, after, err := c.edit(ctx, opened, func(now *workspace.Snapshot) (*workspace.Snapshot, error) { return now.Apply(edit) })
		if err == nil {
			c.note(workspace.SideEffects(before, after, edit))
		}
		return err
	})
}

// edit makes a change to the release that the user named, and returns it before and after.
func (c *changeset) edit(ctx context.Context, opened *workspace.Snapshot, change func(*workspace.Snapshot) (*workspace.Snapshot, error)) (before, after *workspace.Snapshot, err error) {
	q := c.request
	named, tried := q.namedManifest(opened.Declared), map[*files.State][2]*workspace.Snapshot{}
	err = c.add(ctx, func(f *files.State, refused Refusal) (Plan, error) {
		now, err := opened.On(f)
		if err == nil {
			now, err = q.aimedAt(now)
		}
		if err == nil {
			now, err = now.Avoiding(refused.Files())
		}
		if err != nil {
			return Plan{}, err
		}
		next, err := change(now)
		// A file that the user named gets the edit, if new values belong in it and it takes effect there.
		if err == nil && named != "" && !now.Chosen && now.File() == named && goesElsewhere(now, next, named) {
			now, next = inFile(now, next, named, change)
		}
		if err != nil {
			return Plan{}, err
		}
		in := IntentOf(now)
		if named != "" && !q.picks() {
			in.Named = append(in.Named, named)
		}
		tried[next.Files] = [2]*workspace.Snapshot{now, next}
		return Plan{f, next.Files, in}, nil
	})
	return tried[c.files][0], tried[c.files][1], err
}

// inFile makes a change again in a file, and returns the release before and after. If that has another effect, it returns the two as they are.
func inFile(before, after *workspace.Snapshot, file string, change func(*workspace.Snapshot) (*workspace.Snapshot, error)) (_, _ *workspace.Snapshot) {
	if chosen, err := choosingIn(before, file); err == nil {
		if next, err := change(chosen); err == nil && model.Equal(next.Effective(), after.Effective()) {
			return chosen, next
		}
	}
	return before, after
}

// goesElsewhere reports whether a change leaves a file alone, and gives another
// one a value. To take a key out of the file that has it, or to keep a secret in its place, is no detour.
func goesElsewhere(before, after *workspace.Snapshot, file string) bool {
	written := after.Files.Differing(before.Files)
	return len(written) > 0 && !slices.Contains(written, file) &&
		slices.ContainsFunc(arrivalsIn(before, after), func(to leaf) bool { return !to.layer.IsSecret() })
}
