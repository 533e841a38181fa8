package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sahilm/fuzzy"

	"helm-tweak/model"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/tui/pane"
)

// An index lists every key in display order, as text to search.
type index struct {
	entries []entry
	dotted  []string // the entries' paths with plain dots, as people type them
}

type entry struct {
	path    model.Path
	value   any
	text    string
	about   shape.Entry
	unset   bool
	own     bool
	comment string // the user's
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
			if e.own = p.isOwn(e.path); e.own {
				remark := p.remark(e.path, e.value)
				e.comment = strings.TrimSpace(strings.ReplaceAll(remark.Above+" "+remark.Beside, "\n", " "))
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
	p.index.addAbout(p.about, p.shown)
	for _, r := range p.rows { // the chart's index leaves some unset keys out, and may be yet to come
		for _, key := range r.unsetKeys() {
			if p.about == nil || !p.about.has(key) {
				p.index.addUnset(shape.Entry{Key: key})
			}
		}
	}
	return p.index
}

func (ix *index) addAbout(about *About, values model.Values) {
	if about == nil {
		return
	}
	for i, e := range ix.entries {
		if j, ok := about.byKey[e.path.String()]; ok {
			ix.entries[i].about = about.entries[j]
		}
	}
	for _, a := range about.entries {
		if _, set := model.Lookup(values, a.Key); !set {
			ix.addUnset(a)
		}
	}
}

func (ix *index) addUnset(a shape.Entry) {
	names := make([]string, len(a.Key))
	for i, step := range a.Key {
		names[i] = step.String()
	}
	ix.entries, ix.dotted = append(ix.entries, entry{path: a.Key, about: a, unset: true}), append(ix.dotted, strings.Join(names, "."))
}

// obscurity orders keys that match equally well: the user's, then documented ones, then the rest.
func (e *entry) obscurity() (n int) {
	for _, lacks := range []bool{!e.own, e.unset, !e.own && e.about.Doc == ""} {
		if lacks {
			n++
		}
	}
	return n
}

// A Match is a key that a search found.
type Match struct {
	Path             model.Path
	Value            any
	Unset            bool
	Doc              string // if that, an example or a landing is what matched
	rank             rank
	score, obscurity int
}

// A rank is the kind of a match, best first.
type rank int

const (
	exactPath rank = iota
	wholeKey       // the query is the last keys of the path
	inLastKey
	wholeParent // the query is keys on the way
	inPath
	inValue // or in the user's comment
	inDocs  // as a word
	closeFuzzy
	inComment
	farFuzzy
	noMatch
)

// Search returns the keys that match every word of the query in their path,
// value, documentation or landings, best first. An exact path always wins.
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
				matches[i].score += int(r)
				if r <= inPath && pane.Index("."+ix.dotted[i], "."+word) < 0 { // it begins no key
					matches[i].score++
				}
				if r == closeFuzzy || r == farFuzzy {
					matches[i].score += runs[i]
				}
			}
		}
	}
	var found []Match
	for i, m := range matches {
		e := &ix.entries[i]
		switch {
		case len(exact) > 0 && e.path.Equal(exact):
			m.rank = exactPath
		case m.rank > inPath:
		case e.unset && e.about.Doc == "":
			m.rank = inPath
		case len(words) > 1 && p.rank(e, ix.dotted[i], strings.Join(words, "."), 0) == wholeKey:
			m.rank = wholeKey
		}
		if m.rank == inComment || m.rank == inDocs {
			m.Doc = e.about.Doc
		} else if m.rank == inValue && e.comment != "" {
			m.Doc = "# " + e.comment
		}
		m.Path, m.Value, m.Unset, m.obscurity = e.path, e.value, e.unset, e.obscurity()
		if m.rank != noMatch {
			found = append(found, m)
		}
	}
	slices.SortStableFunc(found, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.score, b.score), cmp.Compare(a.obscurity, b.obscurity), cmp.Compare(len(a.Path), len(b.Path)))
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
	case !p.hides(e.path, e.value) && pane.Index(e.text, word) >= 0, pane.Index(e.comment, word) >= 0:
		return inValue
	case isWord(e.about.Text, strings.ToLower(word)):
		return inDocs
	case runs > 0 && runs <= 1+len(word)/3:
		return closeFuzzy
	case strings.Contains(e.about.Text, strings.ToLower(word)):
		return inComment
	case runs > 0:
		return farFuzzy
	}
	return noMatch
}

// isWord reports whether a word stands in text by itself.
func isWord(text, word string) bool {
	for rest := text; ; {
		i := strings.Index(rest, word)
		if i < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRuneInString(text[:len(text)-len(rest)+i])
		rest = rest[i+len(word):]
		if after, _ := utf8.DecodeRuneInString(rest); !unicode.IsLetter(before) && !unicode.IsLetter(after) {
			return true
		}
	}
}
