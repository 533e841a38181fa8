package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A Side is a release at one revision, or as one version of Helm renders it.
type Side struct {
	Result    *render.Result
	Trace     *render.Trace
	Effective model.Values
	// User is needed only by Explained.
	User model.Values
}

// Versions compares one release under two versions of Helm. Each change names
// the values that the two merge differently and that reach its lines. If there
// are none, it names those that its lines are made of.
func Versions(before, after Side, o Options) []Change {
	differing := model.Differences(before.Effective, after.Effective)
	olds, news := before.reach(differing), after.reach(differing)
	return resources(before.Result.Manifests, after.Result.Manifests, o, func(c *Change, old, now *object, _ writer) {
		gone, come := before.changedLines(old, now), after.changedLines(now, old)
		var merged, printed []model.Path
		for _, l := range gone {
			merged, printed = append(merged, olds[l]...), append(printed, before.Trace.Origin(l).Keys...)
		}
		for _, l := range come {
			merged, printed = append(merged, news[l]...), append(printed, after.Trace.Origin(l).Keys...)
		}
		if len(merged) == 0 {
			merged = printed
		}
		slices.SortFunc(merged, func(a, b model.Path) int { return cmp.Compare(a.String(), b.String()) })
		c.Keys = slices.CompactFunc(merged, model.Path.Equal)
	})
}

// Cause names the values behind a change in a sentence, or is empty.
func (c Change) Cause() string {
	const most = 8
	var names []string
	for _, key := range c.Keys[:min(len(c.Keys), most)] {
		names = append(names, key.String())
	}
	switch {
	case len(names) == 0:
		return ""
	case len(c.Keys) > most:
		names = append(names, fmt.Sprint(len(c.Keys)-most, " more"))
	}
	return "from " + strings.Join(names, ", ")
}

// reach returns, for each line, those of the keys that feed it or switch it on.
func (s Side) reach(keys []model.Path) map[render.Line][]model.Path {
	reach := map[render.Line][]model.Path{}
	for _, key := range keys {
		use := s.Trace.Use(key)
		for _, l := range slices.Concat(use.Lines, use.Blocks) {
			reach[l] = append(reach[l], key)
		}
	}
	return reach
}

// changedLines returns the lines of the side's object that the other one lacks. Either may be nil.
func (s Side) changedLines(own, other *object) (lines []render.Line) {
	if own == nil {
		return nil
	}
	text := ""
	if other != nil {
		text = other.manifest.Text + "\n"
	}
	i := slices.Index(s.Result.Manifests, own.manifest)
	for line, mark := range marks(text, own.manifest.Text+"\n") {
		if mark == Added {
			lines = append(lines, render.Line{Manifest: i, Line: line})
		}
	}
	return lines
}
