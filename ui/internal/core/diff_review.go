package core

import (
	"context"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/diff"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// This file has what a reviewer needs beyond the manifests.

// A ValueChange is a value that templates see otherwise than before.
type ValueChange struct {
	Key model.Path
	// Before and After are on one line and hold no secret. Of a list or a long text they have only what differs. Each is empty if there is none.
	Before, After string
	// Default marks one of the chart's own.
	Default bool
}

// explain compares two renders that succeed, and says which values are behind each change.
func (q *request) explain(ctx context.Context, c *ReleaseChange, e *engine.Engine, snapshots [2]*workspace.Snapshot, o diff.Options) error {
	var sides [2]diff.Side
	var manifests []*render.Manifest
	for i, s := range snapshots {
		result, err := e.Render(ctx, s)
		if err != nil {
			return err
		}
		trace, err := e.Trace(ctx, result)
		if err != nil {
			return err
		}
		sides[i], manifests = diff.Side{Result: result, Trace: trace, Effective: s.Effective(), User: s.User}, append(manifests, result.Manifests...)
	}
	before, now := snapshots[0], snapshots[1]
	o.Namespace, o.Values = now.Options.Namespace, []secret.Values{now.Secrets(), before.Secrets()}
	keys := changedUnits(before.User, now.User)
	own := len(keys)
	for _, change := range diff.Explained(sides[0], sides[1], o) {
		if i := slices.IndexFunc(c.Resources, func(r ResourceChange) bool {
			return r.Resource == change.Resource && r.Kind == change.Kind && r.Explanation == nil
		}); i >= 0 {
			c.Resources[i].Explanation = change.Explanation
		}
		for _, key := range change.Explanation.Defaults {
			if !slices.ContainsFunc(keys, key.Overlaps) {
				keys = append(keys, key)
			}
		}
	}
	redactors := [2]*secret.Redactor{secret.NewRedactor(manifests, before.Secrets(), now.Secrets()), secret.NewRedactor(manifests, o.Values...)}
	for n, key := range keys {
		var exact, shown [2]any
		for i, side := range sides {
			exact[i], _ = model.Lookup(side.Effective, key)
			if shown[i] = exact[i]; !o.ShowSecrets && exact[i] != nil {
				shown[i] = redactors[1-i].Value(key, redactors[i].Value(key, exact[i]))
			}
		}
		if !model.Equal(exact[0], exact[1]) {
			was, is := differingParts(shown[0], shown[1])
			// No render shows whether text that nothing reads was meant for a Secret.
			if !o.ShowSecrets && n < own && !sides[0].Trace.Reads(key) && !sides[1].Trace.Reads(key) {
				was, is = unreadText(exact[0], was), unreadText(exact[1], is)
			}
			c.Values = append(c.Values, ValueChange{key, was, is, n >= own})
		}
	}
	return nil
}

// unreadText hides a value that holds text.
func unreadText(value any, spelt string) string {
	if t := model.TypeOf(value); t == model.TypeString && value != "" || !model.IsLeaf(value) {
		return secret.Mask + " (not read)"
	}
	return spelt
}

// changedUnits lists the leaves and lists that differ between two trees.
func changedUnits(before, after model.Values) (keys []model.Path) {
	for _, p := range model.Differences(before, after) {
		for _, tree := range []model.Values{after, before} {
			value, has := model.Lookup(tree, p)
			if !has {
				continue
			}
			units := []model.Path{p}
			if !p.InList() {
				units = workspace.Units(p, value)
			}
			for _, key := range units {
				if !slices.ContainsFunc(keys, key.Overlaps) {
					keys = append(keys, key)
				}
			}
		}
	}
	return keys
}

// differingParts spells two values without the items or lines that both begin and end with.
func differingParts(a, b any) (before, after string) {
	pieces := func(value any) (all []string) {
		if list, isList := value.([]any); isList {
			for _, item := range list {
				all = append(all, model.FormatInline(item))
			}
		} else if text, _ := value.(string); strings.Contains(strings.TrimSpace(text), "\n") {
			all = strings.Split(text, "\n")
		}
		return all
	}
	whole := func(value any) string {
		if value == nil {
			return ""
		}
		return model.FormatInline(value)
	}
	x, y := pieces(a), pieces(b)
	count := len(x)
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	if len(x) == count || len(x)+len(y) == 0 {
		return whole(a), whole(b)
	}
	part := func(pieces []string) string {
		return strings.Join(strings.Fields("… "+strings.Join(pieces, ", ")), " ")
	}
	return part(x), part(y)
}
