package model

import (
	"regexp"
	"slices"
	"strings"
)

// Comment returns what the file's comments say about the key at p, as one
// paragraph. It understands the markers of helm-docs ("# --"), of Bitnami's
// generator ("## @param") and of helm-schema ("# @schema").
// helm-docs also takes "# path.to.key --", which may stand anywhere.
func (d *Document) Comment(p Path) string {
	name := p.String()
	if text, ok := d.params()[name]; ok {
		return text
	}
	described := d.params()[name+pathMarker]
	tree, e := d.entry(p)
	if e == nil {
		return described
	}
	above, beside := tree.Comments(e)
	words := strings.Fields(described)
	inSchema := false
	for _, line := range slices.Concat(above, []string{beside}) {
		line = strings.TrimSpace(strings.TrimLeft(line, "#"))
		switch {
		case line == "@schema":
			inSchema = !inSchema
		case inSchema || strings.HasPrefix(line, "@") || strings.Trim(line, "-=") == "":
		case strings.HasPrefix(line, "-- "):
			words = strings.Fields(line)[1:]
		case strings.HasPrefix(line, name+pathMarker):
			words = strings.Fields(line[len(name+pathMarker):])
		default:
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " ")
}

// NamedInComments lists the paths that comments name, as they are spelt there, in no order.
func (d *Document) NamedInComments() (names []string) {
	for name := range d.params() {
		names = append(names, strings.TrimSuffix(name, pathMarker))
	}
	return names
}

const pathMarker = " --"

var (
	paramLine = regexp.MustCompile(`^#+ *@param +(\S+) +(?:\[[^\]]*\] +)?(.*)`)
	pathLine  = regexp.MustCompile(`^#+ *(\w\S* --) +(.*)`)
	// continuation is a line of prose, and not a marker or a key that is commented out.
	continuation = regexp.MustCompile(`^# +([^\s@#-][^\s:]*(?: .*)?)$`)
)

// paramComments returns the comments that name their key: Bitnami's by its path,
// and those of helm-docs by its path and pathMarker.
func paramComments(text string) map[string]string {
	params := map[string]string{}
	open := "" // the description that the next line may continue
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		last := open
		open = ""
		switch {
		case strings.Contains(line, "@param"):
			if m := paramLine.FindStringSubmatch(line); m != nil {
				params[m[1]] = m[2]
			}
		case strings.Contains(line, pathMarker+" ") && pathLine.MatchString(line):
			m := pathLine.FindStringSubmatch(line)
			params[m[1]], open = m[2], m[1]
		case last != "":
			if m := continuation.FindStringSubmatch(line); m != nil {
				params[last], open = params[last]+" "+m[1], last
			}
		}
	}
	return params
}
