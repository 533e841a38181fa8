package check

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/internal/spelling"
	"helm-tweak/render/upgrade"
)

// RuleIgnore is that of an ignore which matches nothing.
const RuleIgnore = finding.RuleIgnore

const commentWord = "helm-tweak:"

// ignoreComment matches in a comment of YAML, HCL or a template. What follows the list of rules is for people.
var ignoreComment = spelling.Pattern(`(?:#|//|/\*)[ \t]*` + commentWord + `[ \t]*ignore\b[ \t]*([\w-]*(?:,[ \t]*[\w-]+)*)`)

// commentLine matches a line that holds nothing else.
var commentLine = spelling.Pattern(`^[\s\x{feff}]*(#|//|(\{\{-?\s*)?/\*)`)

// IgnoreComment returns what to insert into a line so that it ignores a rule, and at which byte.
func IgnoreComment(line, rule string) (text string, at int) {
	start := commentOf(line)
	if found := ignoreComment().FindStringSubmatchIndex(line[start:]); found != nil && found[3] > found[2] {
		return ", " + rule, start + found[3]
	}
	if line = strings.TrimRight(line, " \t"); line == "" {
		return "# " + commentWord + " ignore " + rule, 0
	}
	return " # " + commentWord + " ignore " + rule, len(line)
}

// quotedOrComment matches a scalar in quotes, or all from where a comment begins.
var quotedOrComment = spelling.Pattern(`(?:^|[:=,\[{(-])\s*(?:"(?:\\.|[^"\\])*"?|'(?:''|[^'])*'?)|((?:^\x{feff}?|\s)(?:#|//).*|/\*.*)`)

// commentOf returns the byte at which a line's comment begins, or its length.
func commentOf(line string) int {
	for _, found := range quotedOrComment().FindAllStringSubmatchIndex(line, -1) {
		if found[2] >= 0 {
			return found[2]
		}
	}
	return len(line)
}

func ignoresOn(line string, at Place) (found []Ignore) {
	if !strings.Contains(line, commentWord) {
		return nil
	}
	for _, parts := range ignoreComment().FindAllStringSubmatch(line[commentOf(line):], -1) {
		for rule := range strings.SplitSeq(parts[1], ",") {
			found = append(found, Ignore{Rule: strings.TrimSpace(rule), At: at, InComment: true})
		}
	}
	return found
}

// IgnoresIn lists those in the comments of a file.
func IgnoresIn(file string, text []byte) (found []Ignore) {
	for i, line := range strings.Split(string(text), "\n") {
		found = append(found, ignoresOn(line, Place{File: file, Line: i + 1})...)
	}
	return found
}

// A commentReader reads each file once.
type commentReader struct {
	subject Subject
	lines   map[string][]string
}

func (r *commentReader) line(file string, n int) string {
	if d := r.subject.document(file); d != nil && len(d.Bytes()) > 0 {
		return d.Line(n)
	}
	lines, known := r.lines[file]
	if !known && r.subject.Read != nil {
		if r.lines == nil {
			r.lines = map[string][]string{}
		}
		text, _ := r.subject.Read(file) // then it has no comments
		lines = strings.Split(string(text), "\n")
		r.lines[file] = lines
	}
	if n < 1 || n > len(lines) {
		return ""
	}
	return lines[n-1]
}

// at returns the ignores on a line, and in the comments right above it.
func (r *commentReader) at(p Place) (found []Ignore) {
	if p.File == "" || p.Line == 0 {
		return nil
	}
	own := r.line(p.File, p.Line)
	found = ignoresOn(own, p)
	margin := func(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }
	for p.Line--; p.Line > 0; p.Line-- {
		line := r.line(p.File, p.Line)
		// One that stands further in may be the end of a block of text.
		if !commentLine().MatchString(line) || margin(line) > margin(own) {
			break
		}
		found = append(found, ignoresOn(line, p)...)
	}
	return slices.DeleteFunc(found, func(i Ignore) bool { return i.Rule == "" })
}

// occasional are the rules that only some checks run, so that an ignore of one may be for another run.
var occasional = []string{
	finding.RuleStranded, finding.RulePodSecurity, upgrade.RuleUpgrade, upgrade.RuleAdmission, upgrade.RuleDataLoss, upgrade.RuleDrift, RuleIgnore,
}

// Idle returns the finding on an ignore that has matched nothing. covered says
// that all it could match was checked. It reports false if there is nothing to say.
func (i Ignore) Idle(covered bool) (Finding, bool) {
	f := Finding{Rule: RuleIgnore, Severity: Warning, File: i.At.File, Line: i.At.Line}
	switch err := knownRule(i.Rule); {
	case i.InComment && i.Rule == "":
		f.Message = "this comment names no rule, so it ignores nothing; write `# " + commentWord + " ignore RULE`"
	case i.InComment && err != nil:
		f.Message = "this comment ignores nothing: " + err.Error()
	case !covered || i.At.File == "" || slices.Contains(occasional, i.Rule):
		return f, false
	case i.InComment: // only a note, or the change that mends a mistake would fail the next whole check
		f.Severity, f.Message = Info, fmt.Sprintf("this comment ignores nothing: its line has no finding of the rule %s", i.Rule)
	case i.Key+i.File+i.Release == "":
		f.Severity, f.Message = Info, fmt.Sprintf("this entry ignores nothing: there is no finding of the rule %s", i.Rule)
	default:
		f.Severity, f.Message = Info, "this entry ignores nothing: no finding meets all its conditions"
	}
	return f, true
}
