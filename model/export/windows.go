package export

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
)

var (
	bareOnWindows = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_=:./-]*$`)

	// PowerShell takes curly single quotes for straight ones.
	singleQuote    = regexp.MustCompile(`['‘’‚‛]`)
	doubledQuote   = regexp.MustCompile(`['‘’‚‛](['‘’‚‛])`)
	powerShellWord = regexp.MustCompile(`^(?:'((?:[^'‘’‚‛]|['‘’‚‛]{2})*)'|([\w=:./-]+))(?: |$)`)

	doubleQuote      = regexp.MustCompile(`(\\*)"`)
	finalBackslashes = regexp.MustCompile(`\\+$`)
	specialInCmd     = regexp.MustCompile(`["&|<>()^]`)
)

func quotePowerShell(arg string) string {
	if bareOnWindows.MatchString(arg) {
		return arg
	}
	return "'" + singleQuote.ReplaceAllString(arg, "$0$0") + "'"
}

func splitPowerShell(line string) ([]string, error) {
	var args []string
	for line != "" {
		m := powerShellWord.FindStringSubmatch(line)
		if m == nil {
			return nil, errors.New("a word is neither plain nor in single quotes")
		}
		args, line = append(args, doubledQuote.ReplaceAllString(m[1], "$1")+m[2]), line[len(m[0]):]
	}
	return args, nil
}

// escapeQuotes protects double quotes from the program, which on Windows splits
// its own command line.
func escapeQuotes(arg string) string { return doubleQuote.ReplaceAllString(arg, `$1$1\"`) }

func quoteLegacy(arg string) string { return quotePowerShell(escapeQuotes(arg)) }

// splitLegacy joins the words into a command line, with double quotes around
// those that hold white space. Versions differ on a space that follows a quote,
// and on a backslash before the closing quote.
func splitLegacy(line string) ([]string, error) {
	words, err := splitPowerShell(line)
	for i, word := range words {
		if space := strings.IndexFunc(word, unicode.IsSpace); space >= 0 {
			if strings.Contains(word[:space], `"`) || strings.HasSuffix(word, `\`) {
				return nil, errors.New("versions of PowerShell pass this word differently")
			}
			words[i] = `"` + word + `"`
		}
	}
	return splitCommandLine(strings.Join(words, " ")), err
}

// quoteCmd hides all quotes from cmd if the argument has its own, since cmd
// knows no \" and would take what follows one for unquoted.
func quoteCmd(arg string) string {
	if bareOnWindows.MatchString(arg) {
		return arg
	}
	quoted := `"` + finalBackslashes.ReplaceAllString(escapeQuotes(arg), "$0$0") + `"`
	if strings.Contains(arg, `"`) {
		return specialInCmd.ReplaceAllString(quoted, "^$0")
	}
	return quoted
}

// splitCmd fails on % and !, which no one spelling protects at the prompt, in
// a batch file and under delayed expansion.
func splitCmd(line string) ([]string, error) {
	var b strings.Builder
	var quoted, escaped bool
	for _, r := range line {
		switch {
		case r == '%' || r == '!' || r != '\t' && unicode.IsControl(r), !quoted && !escaped && strings.ContainsRune("&|<>()", r):
			return nil, errors.New("cmd would act on a character")
		case escaped:
			escaped = false
		case r == '"':
			quoted = !quoted
		case r == '^' && !quoted:
			escaped = true
			continue
		}
		b.WriteRune(r)
	}
	return splitCommandLine(b.String()), nil
}

// splitCommandLine makes arguments of a line as a program on Windows does. It
// leaves out the rule for "", which is never written, and empty arguments.
func splitCommandLine(line string) []string {
	var args []string
	var arg []byte
	quoted, backslashes := false, 0
	for _, c := range []byte(line + " ") {
		switch {
		case c == '"':
			arg = arg[:len(arg)-(backslashes+1)/2]
			if backslashes%2 == 1 {
				arg = append(arg, c)
			} else {
				quoted = !quoted
			}
		case quoted || c != ' ' && c != '\t':
			arg = append(arg, c)
		case len(arg) > 0:
			args, arg = append(args, string(arg)), nil
		}
		backslashes++
		if c != '\\' {
			backslashes = 0
		}
	}
	return args
}
