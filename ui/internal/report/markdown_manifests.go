package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
)

// A fold is the changes that have one cause.
type fold struct {
	title  string
	order  int
	pieces []*piece
}

// A piece is some changed lines, and the resources that have them.
type piece struct {
	look, hunks string
	first       core.ResourceChange
	others      []string
}

// lookOf is the same for hunks that change the same lines, at any depth and however often.
func lookOf(r core.ResourceChange, hunks string) string {
	lines := map[string]bool{}
	for line := range strings.Lines(hunks) {
		if line[0] == '+' || line[0] == '-' {
			lines[line[:1]+strings.TrimSpace(line[1:])] = true
		}
	}
	return fmt.Sprint(r.Kind, slices.Sorted(maps.Keys(lines)))
}

// addManifests folds the changes under their causes, the user's values first.
// shown has the release under which each piece stands already, and gets this entry's.
func (e *entry) addManifests(section *block, shown map[string]string) {
	for _, f := range e.folds() {
		count, repeated := 0, map[string][]string{}
		var fresh []*piece
		for _, p := range f.pieces {
			count += 1 + len(p.others)
			if where := shown[p.look]; where != "" && where != e.ids[0] {
				repeated[where] = append(append(repeated[where], p.first.Resource), p.others...)
			} else {
				shown[p.look], fresh = e.ids[0], append(fresh, p)
			}
		}
		title := f.title + ": " + display.Count(count, "resource")
		if len(e.ids) > 1 {
			title += ", as in " + inHTML(e.ids[0])
		}
		folded := section.frame("\n<details><summary>"+title+"</summary>\n", "\n</details>\n")
		for _, p := range fresh {
			if p.first.Kind == diff.Changed {
				folded.add(changedManifest, p.text())
			} else {
				folded.add(wholeManifest, p.text())
			}
		}
		for _, where := range slices.Sorted(maps.Keys(repeated)) {
			folded.add(changedManifest, fmt.Sprintf("\nThe same lines as under %s: %s\n", code(where), codes(repeated[where], 10)))
		}
	}
}

func (e *entry) folds() (folds []*fold) {
	for _, r := range e.Resources {
		for _, part := range partsOf(r) {
			title, order := e.titleOf(part, r.Explanation != nil)
			i := slices.IndexFunc(folds, func(f *fold) bool { return f.title == title })
			if i < 0 {
				i, folds = len(folds), append(folds, &fold{title: title, order: order})
			}
			f, look := folds[i], lookOf(r, part.Hunks)
			if j := slices.IndexFunc(f.pieces, func(p *piece) bool { return p.look == look }); j >= 0 {
				f.pieces[j].others = append(f.pieces[j].others, r.Resource)
			} else {
				f.pieces = append(f.pieces, &piece{look: look, hunks: part.Hunks, first: r})
			}
		}
	}
	slices.SortStableFunc(folds, func(a, b *fold) int { return a.order - b.order })
	return folds
}

func (e *entry) titleOf(part diff.Part, explained bool) (title string, order int) {
	const mostKeys = 3
	var names []string
	for _, key := range part.Keys[:min(len(part.Keys), mostKeys)] {
		names = append(names, inHTML(key.String()))
	}
	switch title = strings.Join(names, ", "); {
	case len(part.Keys) > mostKeys:
		return fmt.Sprintf("%s and %d more", title, len(part.Keys)-mostKeys), 0
	case title != "":
		return title, 0
	case !explained:
		return "Manifests", 1
	case part.Common:
		return "Lines that change alike throughout", 2
	case e.Chart != nil:
		return "The chart's new version", 1
	}
	return "From none of your values", 1
}

// text writes the hunks, or their start if no reviewer would read them all.
func (p *piece) text() string {
	const mostLines, longestLine = 250, 400
	lines := strings.Split(strings.TrimSuffix(display.Text(p.hunks), "\n"), "\n")
	title, rest := code(p.first.Resource)+", "+string(p.first.Kind), ""
	if len(p.others) > 0 {
		title += ", and likewise " + codes(p.others, 6)
	}
	if len(lines) > mostLines {
		lines, rest = lines[:mostLines], fmt.Sprintf("\n%s left out; `helm-tweak diff` prints all.\n", display.Count(len(lines)-mostLines, "more line"))
	}
	for i, line := range lines {
		lines[i] = shortened(line, longestLine)
	}
	text := strings.Join(lines, "\n")
	fence := backticks(text, 3)
	return fmt.Sprintf("\n%s\n\n%sdiff\n%s\n%s\n%s", title, fence, text, fence, rest)
}
