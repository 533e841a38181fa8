package shape

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A source is a values.yaml, and the key whose values it speaks of.
type source struct {
	prefix   model.Path
	doc      *model.Document
	borrowed bool      // it is a library's, whose templates read their user's values
	examples *sync.Map // by key, to its []note
}

func sourcesOf(chart *render.Chart) []source {
	var own, borrowed []source
	for _, f := range chart.ValuesFiles() {
		for doc, rest := range chart.Documents(f.Prefix) {
			if len(rest) > 0 {
				continue
			}
			own = append(own, source{f.Prefix, doc, false, new(sync.Map)})
			if slices.ContainsFunc(chart.Subcharts(), func(s render.Subchart) bool { return s.Library && s.Prefix.Equal(f.Prefix) }) {
				borrowed = append(borrowed, source{f.Prefix.Parent(), doc, true, new(sync.Map)})
			}
		}
	}
	return append(own, borrowed...)
}

// A note is a key's place in a values.yaml, or in an example from its comments.
type note struct {
	source
	at      model.Path
	example bool
}

func (ix *KeyIndex) notesAt(key model.Path) []note {
	var notes []note
	for _, s := range ix.sources {
		if s.prefix.Equal(key) {
			notes = append(notes, note{source: s})
		}
	}
	return notes
}

func (n note) value() any {
	v, _ := model.Lookup(n.doc.Values(), n.at)
	return v
}

// below returns the notes one step down. With named, an example's first entry
// stands for any.
func (n note) below(step model.Step, named bool) []note {
	value := n.value()
	if _, has := model.Lookup(value, model.Path{general(step)}); !has {
		if entries, _ := value.(model.Values); !named || !n.example || len(entries) == 0 {
			return nil
		}
		step = model.Key(n.doc.Keys(n.at)[0])
	}
	n.at = n.at.Join(general(step))
	if n.example || !model.IsLeaf(n.value()) {
		return []note{n}
	}
	found, known := n.examples.Load(n.at.String())
	if !known {
		found = n.findExamples()
		n.examples.Store(n.at.String(), found)
	}
	return append([]note{n}, found.([]note)...)
}

func (s Shape) comment() string {
	for _, n := range s.notes {
		if text := n.doc.Comment(n.at); text != "" {
			return text
		}
	}
	// A key that is commented out has no place in the file, but a comment may name it.
	for _, from := range s.index.sources {
		if len(s.notes) == 0 && s.Key.HasPrefix(from.prefix) {
			if text := from.doc.Comment(s.Key[len(from.prefix):]); text != "" {
				return text
			}
		}
	}
	return ""
}

var onlyLinks = regexp.MustCompile(`^(?i:(refs?|see( also)?|docs?|more info):? *|https?://\S+ *)*$`)

// Description chooses between the chart's comment on a key and its schema's
// description. A comment that is only a link describes nothing.
func Description(comment, described string) string {
	if described != "" && onlyLinks.MatchString(comment) {
		return strings.TrimSpace(described + " " + comment)
	}
	return comment
}

// wholeComment is the comment with its lines, and the parts that comment leaves out.
func (s Shape) wholeComment() string {
	for _, n := range s.notes {
		short := n.doc.Comment(n.at)
		if short == "" {
			continue
		}
		var lines []string
		for _, line := range n.commentsAround(-1) {
			if text := strings.TrimPrefix(uncomment(line), " "); !strings.HasPrefix(text, "@") {
				lines = append(lines, strings.TrimPrefix(strings.TrimPrefix(text, n.at.String()+" -- "), "-- "))
			}
		}
		whole := strings.Trim(strings.Join(lines, "\n"), "\n")
		if flat := strings.Join(strings.Fields(whole), " "); !strings.Contains(flat, short) {
			whole = strings.TrimSpace(strings.TrimSuffix(short, " "+flat) + "\n" + whole)
		}
		return whole
	}
	return s.comment()
}

// commentsAround returns the comment lines that touch the key's line from above
// (-1), or all up to the next key below it (1), in the file's order.
func (n note) commentsAround(direction int) []string {
	const mostBlank = 2
	at, ok := n.doc.Locate(n.at)
	var lines []string
	for i, blank := at.Line+direction, 0; ok && i > 0 && blank <= mostBlank; i += direction {
		line := n.doc.Line(i)
		switch text := strings.TrimSpace(line); {
		case strings.HasPrefix(text, "#"):
			lines, blank = append(lines, line), 0
		case text == "" && direction > 0:
			lines, blank = append(lines, ""), blank+1
		default:
			ok = false
		}
	}
	if direction < 0 {
		slices.Reverse(lines)
	}
	return lines
}

func uncomment(line string) string { return strings.TrimLeft(strings.TrimSpace(line), "#") }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

var (
	yamlLine = regexp.MustCompile(`^ *(- +\S|-$|["']?[\w./-]+["']?:( |$))`)
	// prose matches what looks like a key and is a label: "Example:", "ref: https://…".
	prose = regexp.MustCompile(`^ *((?i:e\.?g\.?|examples?|ref|refs|see|note|defaults?|warning|important|todo):|[A-Z][a-z]+: +\S+ +\S|https?:)`)
)

// A run is neighbouring comment lines that read as YAML.
type run struct {
	first  int // index of its first line
	column int // where it would stand without its comment marks
	text   string
}

func runsIn(lines []string) []run {
	var runs []run
	for i := 0; i < len(lines); i++ {
		start := uncomment(lines[i])
		if !yamlLine.MatchString(start) || prose.MatchString(start) {
			continue
		}
		r, indent := run{first: i, column: indentOf(lines[i]) + indentOf(start) - 1}, indentOf(start)
		isList := strings.HasPrefix(start[indent:], "-")
		for ; i < len(lines); i++ {
			line := strings.TrimRight(uncomment(lines[i]), " ")
			sibling := indentOf(line) == indent && yamlLine.MatchString(line) && !prose.MatchString(line) && (!isList || line[indent] == '-')
			if line != "" && indentOf(line) <= indent && !sibling {
				break
			}
			r.text += line[min(indent, len(line)):] + "\n"
		}
		runs, i = append(runs, r), i-1
	}
	return runs
}

// findExamples reads the commented-out YAML around a key without a value of its own.
func (n note) findExamples() []note {
	at, _ := n.doc.Locate(n.at)
	var found []note
	for _, direction := range []int{-1, 1} {
		lines := n.commentsAround(direction)
		gap := slices.Index(lines, "")
		for _, r := range runsIn(lines) {
			// Below the key, what follows a gap is the next key's unless it is indented
			// under this one. Above it, what starts the block is the last key's.
			near := r.first > 0
			if direction > 0 {
				near = gap < 0 || r.first < gap || r.column >= at.Column
			}
			if example, ok := n.read(r.text, near, direction > 0); ok {
				found = append(found, example)
			}
		}
	}
	return found
}

const exampleKey = "example"

// parseExample returns a document with the text under exampleKey, or nil. Nobody
// runs an example, so its end may be faulty, or be prose; that part is left out.
func parseExample(text string) *model.Document {
	const fewestKept, mostDropped = 2, 8
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for n := len(lines); n == len(lines) || n >= max(fewestKept, len(lines)-mostDropped); n-- {
		if doc, err := model.ParseDocument("", []byte(exampleKey+":\n  "+strings.Join(lines[:n], "\n  ")+"\n")); err == nil {
			return doc
		}
	}
	return nil
}

// read takes YAML for an example if it repeats the key, or is near it and of its type.
func (n note) read(text string, near, below bool) (note, bool) {
	doc := parseExample(text)
	if doc == nil {
		return note{}, false
	}
	example := note{source: source{doc: doc}, at: model.Keys(exampleKey), example: true}
	for i := range n.at {
		if _, repeats := model.Lookup(example.value(), n.at[i:]); repeats {
			example.at = example.at.Join(n.at[i:]...)
			return example, true
		}
	}
	own, other := model.TypeOf(n.value()), model.TypeOf(example.value())
	sameType := own == other || own == model.TypeNull && other == model.TypeList
	return example, near && sameType && (below || other == model.TypeList)
}

var (
	listOfChoices = regexp.MustCompile("(?i)(?:one of|(?:valid|allowed|possible|supported|available) (?:values|options)|options|can be)(?: are| either| set to)?:? *[(\\[]?" +
		"((?:[`\"']?[\\w./-]*\\w[`\"']?(?: \\(default\\))?(?:,? or |,? and |, ?| ?\\| ?))+[`\"']?[\\w./-]*\\w[`\"']?)")
	betweenChoices = regexp.MustCompile(`(?: \(default\))?(?:,? or |,? and |, ?| ?\| ?)`)
)

// listedIn returns the values that a comment lists. Words in a row may be prose,
// so they count only if they are quoted or include the default.
func listedIn(comment, initial string) []string {
	m := listOfChoices.FindStringSubmatch(comment)
	if m == nil {
		return nil
	}
	words, quoted := betweenChoices.Split(m[1], -1), true
	for i, word := range words {
		words[i] = strings.Trim(word, "`\"'")
		quoted = quoted && words[i] != word
	}
	if quoted || slices.Contains(words, initial) {
		return words
	}
	return nil
}
