package core

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/export"
	"helm-tweak/render"
	"helm-tweak/render/heap"
	"helm-tweak/render/secret"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// A Failure is the error of input that could be read, and that does not render or export.
type Failure struct{ Err error }

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// failureOf passes on a result's notes, and returns nil if it is a good one.
func (q *request) failureOf(s *workspace.Snapshot, result *render.Result, err error) error {
	if err != nil {
		return &Failure{err}
	}
	for _, note := range result.Notes {
		q.notice(note)
	}
	f := result.Failure
	if f == nil {
		return nil
	}
	const most = 10
	text := f.Error()
	for _, v := range f.Violations[:min(len(f.Violations), most)] {
		if !strings.Contains(text, v.Message) {
			text += "\n  " + v.Key.String() + ": " + v.Message
		}
	}
	return q.failure(s, result, errors.New(text))
}

// failure returns an error that may quote a release's values, without the secrets among them.
func (q *request) failure(s *workspace.Snapshot, result *render.Result, err error) error {
	if s != nil && !q.ShowSecrets {
		err = errors.New(secret.NewRedactor(result.Manifests, s.Secrets()).Message(err.Error()))
	}
	return &Failure{err}
}

// Template returns the manifests, byte for byte as helm template prints them. It hides nothing.
func (s *Session) Template(ctx context.Context, t Target) (text string, err error) {
	t.ShowSecrets = true
	q := s.request(t)
	err = q.withRelease(ctx, opening{asHelm: true}, func(now *workspace.Snapshot, e *engine.Engine) error {
		q.noteLimits(now)
		result, err := e.Exact(ctx, now)
		if err := q.failureOf(now, result, err); err != nil {
			return err
		}
		text = result.Text()
		return nil
	})
	return text, err
}

// Export returns the values in the form that another tool takes.
func (s *Session) Export(ctx context.Context, t Target, form engine.Export) (out export.Output, err error) {
	q := s.request(t)
	err = q.withRelease(ctx, opening{chartOptional: t.chartOptional || t.Live && form.Scope == engine.ScopeOwn && form.Form != engine.Command && t.Chart == "", needsStored: true}, func(now *workspace.Snapshot, e *engine.Engine) (err error) {
		q.noteLimits(now)
		out, err = e.Export(ctx, now, form)
		return err
	})
	if _, refused := errors.AsType[*export.Refusal](err); refused {
		err = &Failure{err}
	}
	return out, err
}

// Schema returns what may stand under each key as a JSON Schema.
func (s *Session) Schema(ctx context.Context, t Target) (schema []byte, err error) {
	q := s.request(t)
	err = q.withRelease(ctx, opening{}, func(now *workspace.Snapshot, e *engine.Engine) error {
		defer heap.RelaxGC()()
		q.progress("trying the chart's keys")
		schema, err = e.Schema(ctx, now)
		q.progress("")
		if errors.Is(err, shape.ErrUnfinished) {
			q.notice(fmt.Sprintf("%v, so the schema lacks the Kubernetes types of some", err))
			return nil
		}
		return err
	})
	return schema, err
}

// ReadKey follows a typed path as far as the chart shows it to have levels. It fetches nothing.
func (s *Session) ReadKey(ctx context.Context, t Target, typed string) (level shape.Reading, err error) {
	t.Fetcher.Offline, t.Stdin = true, nil // completion waits for neither
	read := func(now *workspace.Snapshot, e *engine.Engine) error {
		index := e.Shapes(now)
		defer index.Close()
		// Each probe may show one more level. Without it, the other sources still speak.
		for probed := -1; ; {
			level = index.At(now.Shown(), nil).Read(typed)
			if len(level.Parent.Key) <= probed || !now.HasChart() {
				return nil
			}
			probed = len(level.Parent.Key)
			first, _, _ := strings.Cut(strings.ReplaceAll(level.Rest, "[", "."), ".")
			if probed > 0 {
				_ = index.Probe(ctx, now.User, level.Parent.Key)
			} else if first != level.Rest {
				_ = index.Probe(ctx, now.User, model.Keys(first))
			}
		}
	}
	if q := s.request(t); t.Kind == FileInput {
		_, _, err = q.withFile(ctx, read)
	} else {
		err = q.withRelease(ctx, opening{}, read)
	}
	return level, err
}
