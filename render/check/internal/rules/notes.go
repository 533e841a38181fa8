package rules

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/internal/spelling"
)

var notesRule = Rule{
	ID:  finding.RuleNotes,
	Doc: "The chart's NOTES.txt prints an ERROR or a WARNING with these values.",
	Try: func(p *Pass) {
		if p.Base.Result.Failure != nil || !alertLine().MatchString(p.Base.Result.NotesText) {
			return
		}
		trace := p.Trace()
		if trace == nil {
			return
		}
		lines := strings.Split(p.Base.Result.NotesText, "\n")
		for i, line := range lines {
			if alertLine().MatchString(line) {
				p.report(alertAt(p, trace, lines, i))
			}
		}
	},
}

var alertLine = spelling.Pattern(`(?m)^[^\pL\pN\n]*(?:(ERROR\b|Error:)|WARNING\b|Warning:)`)

// frame holds the characters that banners are drawn with.
const frame = "#*=-!|~+ \t\r"

// alertAt returns the finding for the alert that starts at a line of the notes.
// An alert that no value decides is only worth knowing. So is a WARNING that the
// defaults print too, since the chart's author chose those.
func alertAt(p *Pass, trace *render.Trace, lines []string, first int) *finding.Raw {
	origin := trace.NotesOrigin(first + 1)
	text := alertText(lines[first:], func(i int) bool {
		return slices.EqualFunc(trace.NotesOrigin(first+i+1).Switches, origin.Switches, model.Path.Equal)
	})
	f := note(alertKey(p, text, origin.Switches), "the chart's notes say: "+text)
	if len(f.Key) == 0 {
		if f.File = p.Chart.OnDisk(origin.Template); f.File != "" {
			f.Line = origin.Line
		}
		return f
	}
	if p.findings.Covers(f.Key, finding.Error) {
		return nil
	}
	isError := alertLine().FindStringSubmatch(lines[first])[1] != ""
	unknowable := slices.ContainsFunc(origin.Switches, func(key model.Path) bool { return model.IsEncrypted(p.Value(key)) })
	if !unknowable && (isError || p.changesAny(origin.Switches) && !printedByDefault(p, lines[first])) {
		f.Severity = finding.Warning
	}
	p.Locate(&f.Finding) // so that two alerts on one key both show
	return f
}

func printedByDefault(p *Pass, line string) bool {
	return p.cache.alerts.Once(p.Trials, line, func() bool { return strings.Contains(p.DefaultsOnly().Result.NotesText, line) })
}

func (p *Pass) changes(key model.Path) bool { return !model.Equal(p.Value(key), p.Default(key)) }

func (p *Pass) changesAny(keys []model.Path) bool { return slices.ContainsFunc(keys, p.changes) }

// alertKey chooses among the keys of the conditions around an alert, innermost
// first: one that the text names, else one that the user changed, else any.
func alertKey(p *Pass, text string, keys []model.Path) model.Path {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" `'\",:;=()", r) })
	named := func(key model.Path) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.TrimRight(word, ".") == key.String() })
	}
	for _, fits := range []func(model.Path) bool{
		func(key model.Path) bool { return named(key) && p.changes(key) }, named, p.changes, p.HasDefault,
		func(model.Path) bool { return true },
	} {
		if i := slices.IndexFunc(keys, fits); i >= 0 {
			return keys[i]
		}
	}
	return nil
}

// alertText returns the paragraph that starts the lines, without its frame. A
// framed one may be a mere title, so the paragraph below it is added. belongs
// says whether a line is printed under the same conditions.
func alertText(lines []string, belongs func(i int) bool) string {
	const longest = 300
	var words []string
	framed, between := false, false
	for i, line := range lines {
		inner := strings.Fields(strings.Trim(line, frame))
		if i > 0 && len(inner) > 0 && (alertLine().MatchString(line) || !belongs(i)) {
			break
		}
		if len(inner) > 0 {
			if last := len(words) - 1; between && !strings.ContainsAny(words[last][len(words[last])-1:], ".!:") {
				words[last] += "."
			}
			words, framed, between = append(words, inner...), i == 0 && strings.ContainsAny(line[:1], "#*") || framed && !between, false
			continue
		}
		if !framed {
			break
		}
		between = true
	}
	text := []rune(strings.Join(words, " "))
	if len(text) > longest {
		// A secret that is cut in two would not be masked.
		whole, _, _ := strings.Cut(string(text[longest:]), " ")
		if cut := string(text[:longest]) + whole; cut != string(text) {
			return cut + " …"
		}
	}
	return string(text)
}
