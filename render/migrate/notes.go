package migrate

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A Note is something that the chart's authors say about upgrading.
type Note struct {
	Source string `json:"source"`
	Text   string `json:"text"`
}

const renderedNotes = "NOTES.txt of "

func notes(from, to *render.Chart, before, after *render.Result) []Note {
	var found []Note
	add := func(source, text string) {
		if text = strings.TrimSpace(text); text != "" {
			found = append(found, Note{source, text})
		}
	}
	add(renderedNotes+from.Version(), warningsIn(before.NotesText))
	add(renderedNotes+to.Version(), warningsIn(after.NotesText))
	for _, f := range to.Files() {
		_, name, _ := strings.Cut(f.Name, "/")
		switch lower := strings.ToLower(name); {
		case name == "Chart.yaml":
			add(changesKey, listedChanges(f.Data))
		case lower == "readme.md":
			add(name, upgradeSections(string(f.Data), from.Version(), to.Version(), false))
		case path.Ext(lower) == ".md" && strings.HasPrefix(lower, "upgrad"):
			add(name, upgradeSections(string(f.Data), from.Version(), to.Version(), true))
		}
	}
	return found
}

var deprecation = regexp.MustCompile(`(?i)deprecat|no longer|been (removed|renamed|moved)`)

func warningsIn(text string) string {
	return strings.Join(filter(strings.Split(text, "\n"), deprecation.MatchString), "\n")
}

const changesKey = "artifacthub.io/changes"

// listedChanges reads Artifact Hub's annotation, whose items are texts or have a kind and a description.
func listedChanges(metadata []byte) string {
	doc, err := model.ParseDocument("Chart.yaml", metadata)
	if err != nil {
		return ""
	}
	v, _ := model.Lookup(doc.Values(), model.Keys("annotations", changesKey))
	text, _ := v.(string)
	tree, _ := structureIn(text)
	items, isList := tree.([]any)
	if !isList {
		return text
	}
	var lines []string
	for _, item := range items {
		if entry, ok := item.(model.Values); ok && entry["description"] != nil {
			item = fmt.Sprint(cmp.Or(entry["kind"], "changed"), ": ", entry["description"])
		}
		lines = append(lines, fmt.Sprint("- ", item))
	}
	return strings.Join(lines, "\n")
}

var (
	heading      = regexp.MustCompile(`^(#{1,6}) +(.*)`)
	aboutUpgrade = regexp.MustCompile(`(?i)upgrad|migrat|breaking|changelog`)
	versionIn    = regexp.MustCompile(`\d+(?:\.\d+){1,2}|\b\d+(?:\.x)|\bv\d+`)
)

// upgradeSections returns the parts of a Markdown file about upgrading, without
// those whose heading names a version outside the upgrade.
func upgradeSections(text, from, to string, whole bool) string {
	var kept strings.Builder
	within, skipping, fenced := 0, 0, false // the levels of the headings in force
	for line := range strings.Lines(text) {
		fenced = fenced != strings.HasPrefix(strings.TrimSpace(line), "```")
		if m := heading.FindStringSubmatch(line); m != nil && !fenced {
			level := len(m[1])
			if level <= within {
				within = 0
			}
			if level <= skipping {
				skipping = 0
			}
			if within == 0 && aboutUpgrade.MatchString(m[2]) {
				within = level
			}
			if skipping == 0 && (within > 0 || whole) && !concerns(m[2], from, to) {
				skipping = level
			}
		}
		if (within > 0 || whole) && skipping == 0 {
			kept.WriteString(strings.TrimRight(line, "\r\n") + "\n")
		}
	}
	return kept.String()
}

// concerns reports whether the last version that a heading names, if any, lies on the way.
func concerns(title, from, to string) bool {
	named := versionIn.FindAllString(title, -1)
	if len(named) == 0 {
		return true
	}
	v, err := semver.NewVersion(strings.TrimSuffix(named[len(named)-1], ".x"))
	low, errLow := semver.NewVersion(from)
	high, errHigh := semver.NewVersion(to)
	return cmp.Or(err, errLow, errHigh) != nil || v.GreaterThan(low) && !v.GreaterThan(high)
}
