package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"helm-tweak/model"
	"helm-tweak/ui/internal/pane"
)

// An index lists every key in display order, as text to search.
type index struct {
	entries []entry
	dotted  []string // the entries' paths with plain dots, as people type them
}

type entry struct {
	path           model.Path
	value          any
	text, comment  string
	commentIsKnown bool
}

func (p *Pane) searchIndex() *index {
	if p.index != nil {
		return p.index
	}
	p.index = &index{}
	var add func(parent model.Path, prefix string, v any)
	add = func(parent model.Path, prefix string, v any) {
		for _, step := range steps(p.snapshot, parent, v) {
			e := entry{path: parent.Join(step)}
			e.value, _ = model.Lookup(v, model.Path{step})
			if model.IsLeaf(e.value) && e.value != nil {
				e.text = fmt.Sprint(e.value)
			}
			if _, ok := e.value.(float64); ok {
				e.text = model.FormatInline(e.value)
			}
			dotted := prefix + "." + step.String()
			if step.IsIndex() || len(parent) == 0 {
				dotted = prefix + step.String()
			}
			p.index.entries, p.index.dotted = append(p.index.entries, e), append(p.index.dotted, dotted)
			add(e.path, dotted, e.value)
		}
	}
	add(nil, "", p.shown)
	return p.index
}

// A Match is a key that a search found.
type Match struct {
	Path    model.Path
	Value   any
	Comment string // if that is what matched
	rank    rank
	score   int
}

// A rank is the kind of a match, best first.
type rank int

const (
	exactPath rank = iota
	wholeKey       // the query is the last keys of the path
	inLastKey
	wholeParent // the query is keys on the way
	inPath
	inValue
	closeFuzzy
	inComment
	farFuzzy
	noMatch
)

// Search returns the keys that match every word of the query in their path,
// value or comment, best first. An exact path always wins.
func (p *Pane) Search(query string) []Match {
	words := strings.Fields(query)
	if len(words) == 0 {
		return nil
	}
	ix := p.searchIndex()
	exact, _ := model.Resolver{Values: p.shown}.Resolve(strings.TrimSpace(query))
	matches := make([]Match, len(ix.entries))
	for _, word := range words {
		// The spread of a fuzzy match: how many runs of letters it takes.
		runs := map[int]int{}
		for _, m := range fuzzy.FindNoSort(word, ix.dotted) {
			for i, at := range m.MatchedIndexes {
				if i == 0 || at != m.MatchedIndexes[i-1]+1 {
					runs[m.Index]++
				}
			}
		}
		for i := range ix.entries {
			if matches[i].rank != noMatch {
				r := p.rank(&ix.entries[i], ix.dotted[i], word, runs[i])
				matches[i].rank = max(matches[i].rank, r)
				if matches[i].score += int(r); r == closeFuzzy || r == farFuzzy {
					matches[i].score += runs[i]
				}
			}
		}
	}
	var found []Match
	for i, m := range matches {
		e := &ix.entries[i]
		if len(exact) > 0 && e.path.Equal(exact) {
			m.rank = exactPath
		}
		if m.rank == inComment {
			m.Comment = e.comment
		}
		if m.Path, m.Value = e.path, e.value; m.rank != noMatch {
			found = append(found, m)
		}
	}
	slices.SortStableFunc(found, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.score, b.score), cmp.Compare(len(a.Path), len(b.Path)))
	})
	// Scattered letters match almost any long path, so they are a last resort.
	if far := slices.IndexFunc(found, func(m Match) bool { return m.rank == farFuzzy }); far > 0 {
		found = found[:far]
	}
	return found
}

func (p *Pane) rank(e *entry, dotted, word string, runs int) rank {
	tail := dotted[max(len(dotted)-len(word), 0):]
	before := strings.TrimSuffix(dotted, tail)
	switch {
	case pane.Index(tail, word) == 0 && (before == "" || strings.HasSuffix(before, ".")):
		return wholeKey
	case pane.Index(dotted[max(len(dotted)-len(e.path.Last().String())-len(word)+1, 0):], word) >= 0:
		return inLastKey
	case pane.Index("."+dotted, "."+word+".") >= 0:
		return wholeParent
	case pane.Index(dotted, word) >= 0:
		return inPath
	case !p.hides(e.path, e.value) && pane.Index(e.text, word) >= 0:
		return inValue
	case runs > 0 && runs <= 1+len(word)/3:
		return closeFuzzy
	}
	if !e.commentIsKnown {
		e.comment, e.commentIsKnown = p.snapshot.Comment(e.path), true
	}
	switch {
	case pane.Index(e.comment, word) >= 0:
		return inComment
	case runs > 0:
		return farFuzzy
	}
	return noMatch
}
