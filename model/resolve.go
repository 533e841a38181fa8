package model

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Resolver turns a path typed as text into a Path.
type Resolver struct {
	// Values holds the keys that exist.
	Values Values
	// HoldsLabels, if set, reports whether the chart renders the map at a path
	// as annotations, labels or a selector, whatever it is called.
	HoldsLabels func(Path) bool
}

// An AmbiguousError lists the readings of a path.
type AmbiguousError struct {
	Text     string
	Readings []Path

	spellings []string // for each reading, a text that resolves to it
}

func (e *AmbiguousError) Error() string {
	return e.Text + " can be read in more than one way; write one of:\n  " + strings.Join(e.spellings, "\n  ")
}

// A segment is the text between two dots, or one explicit step.
type segment struct {
	Step
	explicit bool
}

// Resolve reads a path. Explicit spellings (a["x.y"], a."x.y", a.x\.y, a[0])
// are taken as meant. Otherwise the longest key that exists wins, and under
// annotations, labels or a selector the rest is one key. What could still be
// one dotted key or several levels is an *AmbiguousError.
func (r Resolver) Resolve(text string) (Path, error) {
	p, err := r.resolve(text)
	if ambiguous, ok := errors.AsType[*AmbiguousError](err); ok {
		for _, reading := range ambiguous.Readings {
			ambiguous.spellings = append(ambiguous.spellings, r.spell(reading))
		}
	}
	return p, err
}

// spell brackets as many of a path's last steps as it takes to resolve to it.
func (r Resolver) spell(p Path) string {
	brackets := ""
	for n := len(p); n > 0; n-- {
		text := p[:n].String() + brackets
		if got, err := r.resolve(text); err == nil && got.Equal(p) {
			return text
		}
		if s := p[n-1]; s.IsIndex() {
			brackets = s.String() + brackets
		} else {
			brackets = "[" + strconv.Quote(s.key) + "]" + brackets
		}
	}
	return brackets
}

func (r Resolver) resolve(text string) (Path, error) {
	segments, err := splitPath(text)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key %s: %w", text, err)
	}
	if len(segments) > maxDepth {
		return nil, fmt.Errorf(`the key %.40s… has more than %d parts, which is the limit; write a key with dots as ["a.b"]`, text, maxDepth)
	}
	var p Path
	for len(segments) > 0 {
		if segments[0].explicit {
			p, segments = append(p, segments[0].Step), segments[1:]
			continue
		}
		var words []string
		for _, s := range segments {
			if s.explicit {
				break
			}
			words = append(words, s.key)
		}
		toEnd := len(words) == len(segments)
		n, sure := r.nextKey(p, words, toEnd)
		if !sure {
			return nil, &AmbiguousError{Text: text, Readings: readings(p, words)}
		}
		key := strings.Join(words[:n], ".")
		if key == "" {
			return nil, fmt.Errorf(`cannot read the key %s: nothing stands between two dots; write a key with dots as ["a.b"]`, text)
		}
		p, segments = append(p, Key(key)), segments[n:]
	}
	return p, nil
}

// nextKey returns how many of the words make the next key below p.
func (r Resolver) nextKey(p Path, words []string, toEnd bool) (n int, sure bool) {
	node, _ := Lookup(r.Values, p)
	m, _ := node.(Values)
	for n := len(words); n > 0 && len(m) > 0; n-- {
		v, ok := m[strings.Join(words[:n], ".")]
		if ok && (n == len(words) || TypeOf(v) == TypeMap || isBlank(v) && !HoldsLabels(p)) {
			return n, true
		}
	}
	switch {
	case len(words) == 1 || !toEnd || isSelectorField(words[0]):
		return 1, true
	case HoldsLabels(p) || m != nil && HoldsLabels(p.Parent()) || len(p) > 0 && r.HoldsLabels != nil && r.HoldsLabels(p):
		return len(words), true
	case slices.ContainsFunc(words[:len(words)-1], isLabelsName):
		return 1, true // the dots are settled further down
	}
	return 1, !looksDotted(words) && !hasDottedSibling(m, words[0])
}

// looksDotted reports whether the words end like a qualified name or a file name.
func looksDotted(words []string) bool {
	qualified := slices.ContainsFunc(words[1:], func(w string) bool { return strings.Contains(w, "/") })
	return qualified || byName.fileSuffix.MatchString(words[len(words)-1])
}

func hasDottedSibling(m Values, word string) bool {
	for k := range m {
		if strings.HasPrefix(k, word+".") {
			return true
		}
	}
	return false
}

// readings returns the ways to end p with the words: levels, then one dotted key.
func readings(p Path, words []string) []Path {
	var paths []Path
	for i := range words {
		paths = append(paths, p.Join(Keys(words[:i]...)...).Child(strings.Join(words[i:], ".")))
	}
	return paths
}

var (
	indexStep  = regexp.MustCompile(`^\[(\d{1,9})\]`)
	quotedStep = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'[^']*')`)
	escaped    = regexp.MustCompile(`\\(.)`)
)

func splitPath(text string) ([]segment, error) {
	rest := strings.TrimPrefix(text, ".") // as yq and jq write it
	if rest == "" {
		return nil, fmt.Errorf("it is empty")
	}
	var segments []segment
	for {
		s, n, err := firstSegment(rest)
		if err != nil {
			return nil, err
		}
		segments, rest = append(segments, s), rest[n:]
		switch {
		case rest == "":
			return segments, nil
		case rest[0] == '.':
			rest = rest[1:]
		case rest[0] != '[':
			return nil, fmt.Errorf("a dot must come before %s", rest)
		}
	}
}

// firstSegment reads one segment and returns its length.
func firstSegment(text string) (segment, int, error) {
	if m := indexStep.FindStringSubmatch(text); m != nil {
		i, _ := strconv.Atoi(m[1])
		return segment{Index(i), true}, len(m[0]), nil
	}
	inner, bracketed := strings.CutPrefix(text, "[")
	quoted := quotedStep.FindString(inner)
	switch {
	case bracketed && (quoted == "" || !strings.HasPrefix(inner[len(quoted):], "]")):
		return segment{}, 0, fmt.Errorf(`brackets hold an index or a quoted key, as in [0] or ["a.b"]`)
	case bracketed:
		return segment{Key(unquoteKey(quoted)), true}, len(quoted) + len("[]"), nil
	case quoted != "":
		return segment{Key(unquoteKey(quoted)), true}, len(quoted), nil
	case strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'"):
		return segment{}, 0, fmt.Errorf("a quote is never closed")
	}
	n := 0
	for n < len(text) && text[n] != '.' && text[n] != '[' {
		if text[n] == '\\' && n+1 < len(text) {
			n++
		}
		n++
	}
	return segment{Key(escaped.ReplaceAllString(text[:n], "$1")), strings.Contains(text[:n], `\`)}, n, nil
}

func unquoteKey(quoted string) string {
	if quoted[0] == '"' {
		if key, err := strconv.Unquote(quoted); err == nil {
			return key
		}
	}
	return escaped.ReplaceAllString(quoted[1:len(quoted)-1], "$1")
}
