package model

import (
	"regexp"
	"slices"
	"strings"
)

// Comment returns what the file's comments say about the key at p, as one
// paragraph. It understands the markers of helm-docs ("# --"), of Bitnami's
// generator ("## @param") and of helm-schema ("# @schema").
func (d *Document) Comment(p Path) string {
	if text, ok := d.params()[p.String()]; ok {
		return text
	}
	tree, e := d.entry(p)
	if e == nil {
		return ""
	}
	above, beside := tree.Comments(e)
	var words []string
	inSchema := false
	for _, line := range slices.Concat(above, []string{beside}) {
		line = strings.TrimSpace(strings.TrimLeft(line, "#"))
		switch {
		case line == "@schema":
			inSchema = !inSchema
		case inSchema || strings.HasPrefix(line, "@") || strings.Trim(line, "-=") == "":
		case strings.HasPrefix(line, "-- "):
			words = strings.Fields(line)[1:]
		default:
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " ")
}

var paramLine = regexp.MustCompile(`^#+ *@param +(\S+) +(?:\[[^\]]*\] +)?(.*)`)

func paramComments(text string) map[string]string {
	params := map[string]string{}
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "@param") {
			continue
		}
		if m := paramLine.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			params[m[1]] = m[2]
		}
	}
	return params
}
