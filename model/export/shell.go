package export

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	posix "mvdan.cc/sh/v3/shell"

	"helm-tweak/model"
)

// A Shell is a set of quoting rules.
type Shell string

// The shells.
const (
	Sh               Shell = "sh"
	PowerShell       Shell = "powershell"        // 7.3 and later
	PowerShellLegacy Shell = "powershell-legacy" // 5.1 to 7.2, and later ones in Legacy mode
	Cmd              Shell = "cmd"
)

type shell struct {
	name  Shell
	quote func(arg string) string
	// split returns the arguments that a program gets from a line. It fails on
	// a line whose meaning depends on the shell's version or settings.
	split func(line string) ([]string, error)
}

var shells = []shell{
	{Sh, quoteSh, splitSh},
	{PowerShell, quotePowerShell, splitPowerShell},
	{PowerShellLegacy, quoteLegacy, splitLegacy},
	{Cmd, quoteCmd, splitCmd},
}

// Shells lists the shells, the default first.
func Shells() []Shell {
	names := make([]Shell, len(shells))
	for i, s := range shells {
		names[i] = s.name
	}
	return names
}

// Line returns a command's arguments as the shell takes them.
func (s Shell) Line(args ...string) (string, error) {
	quoted := make([]string, len(args))
	for i, arg := range args {
		if quoted[i] = s.lookup().quote(arg); bareFlag.MatchString(arg) {
			quoted[i] = arg
		} else if !s.lookup().passes(arg) {
			return "", fmt.Errorf("argument %d of the command cannot be quoted for %s", i+1, s)
		}
	}
	return strings.Join(quoted, " "), nil
}

var bareFlag = regexp.MustCompile(`^--[a-z-]+$`)

func (s Shell) lookup() shell { return shells[slices.Index(Shells(), s)] }

// passes reports whether an argument reaches a program unchanged.
func (s shell) passes(arg string) bool {
	got, err := s.split(s.quote(arg))
	return err == nil && slices.Equal(got, []string{arg}) && fitsArgument(arg)
}

// fitsArgument reports whether Linux lets a program have the argument.
func fitsArgument(arg string) bool { return len(arg) < maxArgument && !strings.Contains(arg, "\x00") }

const (
	maxArgument = 128 << 10
	// The longest lines, in UTF-16 units, and the part of them that is left for
	// "helm upgrade NAME CHART".
	cmdLine, windowsLine, commandRoom = 8191, 32767, 191
)

func writeFlags(values model.Values, o Options) (Output, error) {
	s := o.Shell.lookup()
	flags, err := assignments(values, o, carrier{fits: s.passes})
	if err != nil {
		return Output{}, err
	}
	var words []string
	for _, a := range flags {
		words = append(words, "--"+string(a.kind), s.quote(a.arg()))
	}
	out := Output{Text: strings.Join(words, " ") + "\n"}
	switch length := len(utf16.Encode([]rune(out.Text))) - len("\n"); {
	case s.name == Cmd && length > cmdLine-commandRoom:
		longest := slices.MaxFunc(flags, func(a, b assignment) int { return len(a.arg()) - len(b.arg()) })
		return Output{}, &Refusal{Key: longest.path, Reason: fmt.Sprintf(
			"the flags take %d characters, this one the most, and a line of cmd holds %d with the command", length, cmdLine)}
	case s.name != Sh && length > windowsLine-commandRoom:
		out.Notes = []string{fmt.Sprintf("the flags take %d characters, and on Windows a command holds %d; use the form %q there", length, windowsLine, Values)}
	}
	return out, nil
}

func readFlags(text string, o Options) (model.Values, error) {
	args, err := o.Shell.lookup().split(strings.TrimSuffix(text, "\n"))
	if err != nil {
		return nil, err
	}
	if len(args)%2 != 0 {
		return nil, errors.New("a flag has no argument")
	}
	var flags []model.Flag
	for pair := range slices.Chunk(args, 2) {
		flags = append(flags, model.Flag{Kind: model.FlagKind(strings.TrimPrefix(pair[0], "--")), Arg: pair[1]})
	}
	return applyFlags(o.Helm, flags)
}

var bareInSh = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_@%+=:,./-]*$`)

func quoteSh(arg string) string {
	if bareInSh.MatchString(arg) {
		return arg
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}

func splitSh(line string) ([]string, error) {
	return posix.Fields(line, func(string) string { return "" })
}
