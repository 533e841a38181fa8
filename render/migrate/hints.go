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
	speaksOfChange = regexp.MustCompile(`(?i)deprecat|moved|renamed|replaced|instead|no longer|in favou?r|removed|migrat|is now|are now|->|→`)
	dottedName     = regexp.MustCompile(`[A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)*`)
)

func remarkOf(line string) remark {
	r := remark{text: strings.Trim(strings.TrimSpace(line), "#-*|> \t")}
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
				if len(line) < longestLine && mayRemark(line) && speaksOfChange.MatchString(line) {
					remarks = append(remarks, remarkOf(line))
				}
			}
		}
	}
	return remarks
}

// mayRemark spares most lines the pattern: a sentence has spaces.
func mayRemark(line string) bool { return strings.Count(strings.TrimSpace(line), " ") >= 2 }

// A hint is a key that the chart's authors name as the successor of an old one.
type hint struct {
	to     model.Path // for the override itself, if the remark is about a map around it
	remark string
}

// remarksOn returns the remarks that name a key, with the comment on it in the old chart.
func (g *candidateFinder) remarksOn(key model.Path) []remark {
	name := dotted(key)
	found := filter(g.remarks(), func(r remark) bool {
		// A lone word is a key only where it is marked as one.
		return slices.Contains(r.names, name) && (len(key) > 1 || name != strings.ToLower(name) || strings.Contains(r.text, "`"+name+"`"))
	})
	for doc, rest := range g.old.chart.Documents(key) {
		if comment := doc.Comment(rest); speaksOfChange.MatchString(comment) {
			found = append(found, remarkOf(comment))
		}
	}
	return found
}

// hintsFor returns the hints on an override, those on the key itself first.
func (g *candidateFinder) hintsFor(o *override) []hint {
	var hints []hint
	root := g.next.index().At(g.next.chart.Defaults(), nil)
	for n := len(o.key); n > 0; n-- {
		remarks := g.remarksOn(o.key[:n])
		if n == len(o.key) && o.refusal != "" {
			remarks = append(remarks, remarkOf(o.refusal))
		}
		for _, r := range remarks {
			for _, name := range r.names {
				reading := root.Read(name)
				to := reading.Key()
				isKey := len(reading.Parent.Key) > 0 || g.next.knows(to) && (name != strings.ToLower(name) || strings.Contains(r.text, "`"+name+"`"))
				if !isKey || o.key.HasPrefix(to) || !g.next.reach.CanRead(to) {
					continue
				}
				if h := (hint{to.Join(o.key[n:]...), r.text}); !slices.ContainsFunc(hints, func(other hint) bool { return other.to.Equal(h.to) }) {
					hints = append(hints, h)
				}
			}
		}
	}
	return hints
}

func dotted(key model.Path) string {
	var names []string
	for _, step := range key {
		names = append(names, step.String())
	}
	return strings.Join(names, ".")
}
