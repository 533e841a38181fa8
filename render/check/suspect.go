package check

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/render"
)

// suspect reports what judge makes of a value that looks wrong in itself.
// Judging renders, so its verdict is kept for as long as the value, the
// evidence and the set of documents stay the same.
func (p *pass) suspect(n node, evidence string, judge func() *Finding) {
	name := fmt.Sprintf("%s\x00%v\x00%d\x00%s", n.key, n.value, len(p.base.result.Manifests), evidence)
	if f := remember(p, &p.suspects, name, judge); f != nil {
		p.report(*f)
	}
}

// A lineChange is one line that differs between two renders.
type lineChange struct{ before, after string }

// changedLines compares two renders line by line, leaving out checksums, which
// only follow other changes. It reports false if lines came or went.
func changedLines(a, b *render.Result) (changes []lineChange, sameShape bool) {
	if len(a.Manifests) != len(b.Manifests) {
		return nil, false
	}
	for i, m := range a.Manifests {
		if m.Text == b.Manifests[i].Text {
			continue
		}
		before, after := strings.Split(m.Text, "\n"), strings.Split(b.Manifests[i].Text, "\n")
		if len(before) != len(after) {
			return nil, false
		}
		for j := range before {
			if before[j] != after[j] && !m.Generated(j+1) && !strings.Contains(before[j], "checksum") {
				changes = append(changes, lineChange{before[j], after[j]})
			}
		}
	}
	return changes, true
}

func lineCount(r *render.Result) (lines int) {
	for _, m := range r.Manifests {
		lines += 1 + strings.Count(m.Text, "\n")
	}
	return lines
}

// sameOutput reports whether two renders differ in nothing that values decide.
func sameOutput(a, b *render.Result) bool {
	changes, sameShape := changedLines(a, b)
	return sameShape && len(changes) == 0 && (a.Failure == nil) == (b.Failure == nil)
}

// A sighting is a string of the render in which a word occurs.
type sighting struct {
	rendered
	text
}

// sightings returns the strings of the checked result that hold the word on its own.
func (p *pass) sightings(word string) (found []sighting) {
	for _, object := range p.base.objects {
		for _, t := range object.texts {
			if countWord(t.value, word) > 0 {
				found = append(found, sighting{object, t})
			}
		}
	}
	return found
}

func (p *pass) targetsHolding(word string) (targets []Target) {
	for _, s := range p.sightings(word) {
		targets = append(targets, p.target(s.rendered, s.field))
	}
	return targets
}

// countWord counts the occurrences of word that are not part of a longer number.
func countWord(text, word string) (count int) {
	digit := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9' }
	for at := 0; ; at += len(word) {
		next := strings.Index(text[at:], word)
		if next < 0 || word == "" {
			return count
		}
		if at += next; !digit(at-1) && !digit(at+len(word)) {
			count++
		}
	}
}

// counterparts returns what stands in another observation where the sighting stood.
func (s sighting) counterparts(other *observation) (values []string) {
	for _, object := range other.objects {
		if object.manifest.Template != s.manifest.Template || object.Kind != s.Kind || object.part == s.part {
			continue
		}
		if i := slices.IndexFunc(object.texts, func(t text) bool { return t.field.Equal(s.field) }); i >= 0 {
			values = append(values, object.texts[i].value)
		}
	}
	return values
}
