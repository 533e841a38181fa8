package core

import (
	"context"
	"errors"
	"fmt"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// Move moves a key with all below it, inside the file that the target names or, if it is set, to another.
func (s *Session) Move(ctx context.Context, t Target, from, to, otherFile string, w WriteOptions) (Outcome, error) {
	q, across := s.request(t), otherFile != "" && files.RealPath(otherFile) != files.RealPath(t.path())
	var keys [2]model.Path
	resolve := func(now *workspace.Snapshot, e *engine.Engine) error {
		var errs [2]error
		for i, text := range []string{from, to} {
			keys[i], errs[i] = e.Resolver(ctx, now).Resolve(text)
		}
		return errors.Join(errs[:]...)
	}
	var opened *workspace.Snapshot
	var err error
	if across {
		q, opened, err = q.withBothFiles(ctx, otherFile, resolve)
	} else {
		q, opened, err = q.withFile(ctx, resolve)
	}
	if err != nil {
		return Outcome{}, err
	}
	return q.write(ctx, w, func(c *changeset) error {
		_, _, err := c.edit(ctx, opened, func(now *workspace.Snapshot) (*workspace.Snapshot, error) {
			if across {
				return now.After(now.Stack().Transfer(keys[0], keys[1], 0, 1))
			}
			if _, set := now.Layers.Setter(keys[0]); !set {
				return nil, fmt.Errorf("%s does not set %s", t.path(), keys[0])
			}
			edits, err := now.Stack().Relocate(keys[0], keys[1])
			if err != nil {
				return nil, err
			}
			return now.After(now.Stack().ApplyFix(edits...))
		})
		return err
	})
}

// withBothFiles is withFile for two values files, as the layers of one release. The second may be missing.
func (q *request) withBothFiles(ctx context.Context, second string, work func(*workspace.Snapshot, *engine.Engine) error) (_ *request, s *workspace.Snapshot, err error) {
	for _, file := range []string{q.path(), second} {
		if q.holdsReleases(file) {
			return nil, nil, fmt.Errorf("%s is a release manifest; open it in the editor to move a key between its layers", file)
		}
	}
	q = q.with(q.withValuesFiles(q.path(), second))
	err = q.session.engines.use(func(e *engine.Engine) (err error) {
		if s, err = q.openValuesFiles(ctx, opening{editing: true}, e); err != nil {
			return err
		}
		return work(s, e)
	})
	return q, s, err
}
