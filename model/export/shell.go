package export

import (
	"fmt"
	"regexp"
	"strings"
)

// A Shell is a set of quoting rules.
type Shell string

// The shells.
const (
	Sh Shell = "sh"
)

// Shells lists the shells, the default first.
func Shells() []Shell { return []Shell{Sh} }

func (s Shell) commandLine(flags []assignment) (string, error) {
	if s != Sh {
		return "", fmt.Errorf("no shell is called %q", s)
	}
	var words []string
	for _, a := range flags {
		words = append(words, "--"+string(a.kind), quoteSh(a.arg()))
	}
	return strings.Join(words, " "), nil
}

var bareInSh = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_@%+=:,./-]*$`)

func quoteSh(arg string) string {
	if bareInSh.MatchString(arg) {
		return arg
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}
