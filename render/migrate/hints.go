package migrate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A remark is a line of a chart's files that speaks of a change.
type remark struct {
	text  string
	names []string // the words that could be keys
}

var (
	wordsOfChange = []string{"deprecat", "moved", "renamed", "replaced", "instead", "no longer", "in favo", "migrat", "is now", "are now", "->", "→"}
	dottedName    = regexp.MustCompile(`[A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)*`)
)

func remarkOf(line string) remark {
	r := remark{text: strings.Trim(strings.TrimSpace(line), "#-*|> \t")}
	if _, quoted, found := strings.Cut(r.text, `fail "`); found && strings.Contains(quoted, `"`) {
		r.text = quoted[:strings.LastIndex(quoted, `"`)]
	}
	for _, name := range dottedName.FindAllString(line, -1) {
		r.names = append(r.names, strings.TrimPrefix(name, "Values."))
	}
	return r
}

// remarksIn reads the charts' documentation, defaults and templates.
func remarksIn(charts ...*render.Chart) []remark {
	const longestLine = 600
	var remarks []remark
	for _, chart := range charts {
		for _, f := range chart.Files() {
			if strings.Contains(f.Name, "/crds/") || path.Ext(f.Name) == ".json" {
				continue
			}
			for line := range strings.Lines(string(f.Data)) {
				if len(line) < longestLine && speaksOfChange(line) {
					remarks = append(remarks, remarkOf(line))
				}
			}
		}
	}
	return remarks
}

func speaksOfChange(text string) bool {
	text = strings.ToLower(text)
	isSentence := strings.Count(strings.TrimSpace(text), " ") >= 2
	return isSentence && slices.ContainsFunc(wordsOfChange, func(word string) bool { return strings.Contains(text, word) })
}

// A hint is a key that the chart's authors name as the successor of an old one.
type hint struct {
	to      model.Path // for the override itself, if the remark is about a map around it
	remark  string
	isOwn   bool // the remark is about the key itself
	isLater bool // it names another successor first
}

// learnFrom indexes the remarks of more charts by the names in them.
func (g *candidateFinder) learnFrom(charts ...*render.Chart) {
	seen := map[string]bool{}
	for _, r := range remarksIn(charts...) {
		for _, name := range r.names {
			if !seen[r.text] {
				g.remarks[name] = append(g.remarks[name], r)
			}
		}
		seen[r.text] = true
	}
	g.charts = append(g.charts, charts...)
}

// marks reports whether a remark has a name as a key. A lone word is one only where it is marked so.
func (r remark) marks(name string) bool {
	return strings.Contains(name, ".") || name != strings.ToLower(name) || strings.Contains(r.text, "`"+name+"`") || strings.Contains(r.text, "'"+name+"'")
}

// remarksOn returns the remarks that name a key, with the comments on it.
func (g *candidateFinder) remarksOn(key, prefix model.Path) []remark {
	name := dotted(key[len(prefix):])
	found := filter(g.remarks[name], func(r remark) bool { return r.marks(name) })
	for _, chart := range g.charts {
		if !has(chart.Defaults(), key) || chart == g.next.chart {
			continue
		}
		for doc, rest := range chart.Documents(key) {
			if comment := doc.Comment(rest); speaksOfChange(comment) {
				found = append(found, remarkOf(comment))
			}
		}
	}
	return found
}

// hintsFor returns the hints on an override, those on the key itself first. A
// successor that the new chart does not have may have been succeeded in its turn.
func (g *candidateFinder) hintsFor(o *override) (hints []hint) {
	const most = 8
	queue := []hint{{to: o.key, isOwn: true}}
	for i := 0; i < len(queue) && i < most; i++ {
		refusal := ""
		if i == 0 {
			refusal = o.refusal
		}
		for _, h := range g.successorsOf(queue[i].to, refusal) {
			if h.isOwn, h.isLater = h.isOwn && queue[i].isOwn, h.isLater || queue[i].isLater; slices.ContainsFunc(queue, func(other hint) bool { return other.to.Equal(h.to) }) {
				continue
			}
			if slices.ContainsFunc(hints, func(other hint) bool { return other.to.Equal(h.to) }) || g.next.isBelowPlain(h.to) {
				continue
			}
			if !has(g.next.chart.Defaults(), h.to) {
				queue = append(queue, h)
			}
			if g.next.reach.CanRead(h.to) {
				hints = append(hints, h)
			}
		}
	}
	return hints
}

// successorsOf returns what the remarks on a key, or on a map around it, put in its place. A subchart's remarks know nothing of its prefix.
func (g *candidateFinder) successorsOf(key model.Path, refusal string) (hints []hint) {
	prefixes := []model.Path{nil}
	for _, sub := range g.next.chart.Subcharts() {
		if key.HasPrefix(sub.Prefix) && len(key) > len(sub.Prefix) {
			prefixes = append(prefixes, sub.Prefix)
		}
	}
	for _, prefix := range prefixes {
		root := g.next.index().At(g.next.chart.Defaults(), prefix)
		for n := len(key); n > len(prefix); n-- {
			remarks := g.remarksOn(key[:n], prefix)
			if n == len(key) && refusal != "" {
				remarks = append(remarks, remarkOf(refusal))
			}
			for _, r := range remarks {
				first := len(hints)
				for _, name := range filter(r.successors(dotted(key[len(prefix):n])), r.marks) {
					reading := root.Read(name)
					to := reading.Key()
					if len(reading.Parent.Key) == len(prefix) && !g.next.knows(to) { // it may be a key of a version in between
						to = prefix.Join(model.Keys(strings.Split(name, ".")...)...)
						if !slices.ContainsFunc(g.charts, func(c *render.Chart) bool { return has(c.Defaults(), to[:len(prefix)+1]) }) {
							continue
						}
					}
					if !key.HasPrefix(to) && (n == len(key) || !to.HasPrefix(key[:n]) || len(to) > n && to[n] != key[n] && !has(g.next.chart.Defaults(), key[:n+1])) {
						hints = append(hints, hint{to.Join(key[n:]...), r.text, n == len(key), len(hints) > first})
					}
				}
				// A remark on several keys gives their successors in the same order, or does not say which is whose.
				if gone := g.goneIn(r, prefix); len(gone) > 1 {
					own := slices.Index(gone, dotted(key[len(prefix):n]))
					for i := range hints[first:] {
						hints[first+i].isLater = i != own || len(hints)-first != len(gone)
					}
				}
			}
		}
	}
	return hints
}

// goneIn lists the keys in a remark that only the old chart has.
func (g *candidateFinder) goneIn(r remark, prefix model.Path) (names []string) {
	for _, name := range filter(r.names, r.marks) {
		if key := prefix.Join(model.Keys(strings.Split(name, ".")...)...); has(g.old.chart.Defaults(), key) && !has(g.next.chart.Defaults(), key) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

var namesSuccessorFirst = regexp.MustCompile(`(?i)instead of|in place of|replaces|supersedes|formerly|previously|(?:renamed|moved) from`)

// successors returns the names that a remark gives for an old one: those after it, unless its words put them first.
func (r remark) successors(old string) []string {
	i := slices.Index(r.names, old)
	if namesSuccessorFirst.MatchString(r.text) { // a comment that does not name its key then speaks of a predecessor
		return r.names[:max(i, 0)]
	}
	return r.names[i+1:]
}

func namesOf(key model.Path) (names []string) {
	for _, step := range key {
		names = append(names, step.String())
	}
	return names
}

func dotted(key model.Path) string { return strings.Join(namesOf(key), ".") }
