package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/render/internal/spelling"
)

// A credential is a kind of text that is secret wherever it stands.
type credential struct {
	// hints are in lower case, and every match holds one. Patterns are slow on a long text.
	hints []string
	// pattern has one group, which is the part to hide.
	pattern func() *regexp.Regexp
	// confirm, if set, is given a match and that part.
	confirm func(match, part string) bool
}

var credentials = []credential{
	// A URL's password. A message may have cut the URL short.
	{hints: []string{"://"}, pattern: spelling.Pattern(`://[^\s/:@]*:([^\s/]+)(?:@|…)`)},
	// One with a slash in it reads much like a port and a path.
	{[]string{"://"}, spelling.Pattern(`[\w+]+://[^\s/:@\[]*:([^\s@"',]*/[^\s@"',]*)@`), func(match, part string) bool {
		return !portAndPath().MatchString(part) || database().MatchString(match)
	}},
	// The data sources of Go's MySQL driver and of Oracle's.
	{hints: []string{"@tcp", "@unix("}, pattern: spelling.Pattern(`\w:(\S+)@(?:tcp6?|unix)\(`)},
	{hints: []string{"jdbc:oracle:"}, pattern: spelling.Pattern(`jdbc:oracle:\w+:[^\s/@]+/([^\s@]+)@`)},
	// A token as a URL's user, and in its query.
	{[]string{"://"}, spelling.Pattern(`https?://([\w.~%+=-]{16,})(?::[^\s/@]*)?@`), func(_, part string) bool { return hasDigit(part) }},
	{[]string{"://"}, spelling.Pattern(`[?&][\w.-]+=([^\s&#"'<>]+)`), func(match, part string) bool {
		name, _, _ := strings.Cut(match[1:], "=")
		return IsName(name) && part != "true" && part != "false" || len(part) >= 16 && signature().MatchString(name) ||
			len(part) >= 16 && (name == "key" || name == "code" || name == "auth") && !strings.Contains(part, "/")
	}},
	// Whoever knows the address of a webhook may post to it.
	{hints: []string{"hook", "pagerduty.com/", "telegram.org/", "hc-ping.com/", "nosnch.in/"}, pattern: spelling.Pattern(
		`(?:hooks\.slack(?:-gov)?\.com/\w+/|discord(?:app)?\.com/api/(?:v\d+/)?webhooks/|\.office(?:365)?\.com/webhook\w*/|` +
			`events\.(?:eu\.)?pagerduty\.com/(?:integration|x-ere)/|api\.telegram\.org/bot|hooks\.zapier\.com/hooks/|/open-apis/bot/v2/hook/|` +
			`hc-ping\.com/|nosnch\.in/)([\w/@:%.=-]{6,})`)},
	{hints: []string{"/hooks/"}, pattern: spelling.Pattern(`://[^\s/]+/hooks/([a-z0-9]{26}\b|\w{17}/\w{40,})`)}, // Mattermost, Rocket.Chat
	// Tokens that their issuers give a prefix, so that they can be found.
	{hints: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "npm_", "hf_", "dop_v1_", "k_live_", "k_test_", "whsec_", "glsa_", "glc_"}, pattern: spelling.Pattern(
		`\b((?:gh[pousr]|npm|hf|dop_v1|[sr]k_live|[sr]k_test|whsec)_[A-Za-z0-9]{20,}|(?:github_pat|dckr_pat|glsa|glc)_[\w=-]{20,})`)},
	{hints: []string{"glpat-", "gldt-", "glrt-", "glptt-", "xox", "xapp-", "sk-ant-", "sk-proj-", "pypi-age", "age-secret-key-"}, pattern: spelling.Pattern(
		`\b((?:gl(?:pat|dt|rt|ptt)-|xox[a-z]-|xapp-\d-|sk-ant-|sk-proj-|pypi-AgE|AGE-SECRET-KEY-)[\w.-]{10,})`)},
	{hints: []string{"akia", "asia", "aiza", "sg.", "hvs."}, pattern: spelling.Pattern(
		`\b(A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}|SG\.[\w-]{16,}\.[\w-]{16,}|hvs\.[\w-]{20,})`)},
	{hints: []string{".eyj"}, pattern: spelling.Pattern(`\b(eyJ[\w-]{6,}\.eyJ[\w-]{6,}\.[\w-]*)`)}, // a JWT
	// HTTP's schemes. Without the header's name, the next word may be prose.
	{hints: []string{"authorization"}, pattern: spelling.Pattern(`(?i)authorization\\?["']?[\s:=]+\\?["']?(?:bearer|basic|token|apikey)[ \t]+([\w.~+/=-]{4,})`)},
	{[]string{"bearer "}, spelling.Pattern(`(?i)\bbearer +([\w.~+/=-]{8,})`), func(_, part string) bool { return hasDigit(part) || len(part) >= 20 }},
	{[]string{"basic "}, spelling.Pattern(`\bBasic +([A-Za-z0-9+/]{6,}=*)`), func(_, part string) bool { return userAndPassword().MatchString(decoded(part)) }},
	// A flag and its value in one text, as in a script. The next word may be prose.
	{[]string{"--"}, spelling.Pattern(`--[A-Za-z][\w.-]* +([^\s"'$<-][^\s"']*)`), func(match, part string) bool {
		return IsName(strings.Fields(match)[0]) && hasDigit(part) && part[0] != '/'
	}},
	// OpenTelemetry's headers, which are how its exporters log in.
	{hints: []string{"otel_exporter"}, pattern: spelling.Pattern(`OTEL_EXPORTER_OTLP\w*_HEADERS["']?[=:] *["']?[\w-]+=([^\s"'$][^\n"']*)`)},
	// PEM in base64, as kubeconfig files and many charts want it.
	{[]string{"ls0tls1crudjti"}, spelling.Pattern(`(LS0tLS1CRUdJTi[A-Za-z0-9+/]+=*)`), func(_, part string) bool { return strings.Contains(decoded(part), privateKeyHint) }},
}

var (
	portAndPath     = spelling.Pattern(`^(\d+|\$[{(]?\w+[})]?)/`)
	database        = spelling.Pattern(`^(postgres|mysql|mariadb|mongodb|redis|amqp|sqlserver|clickhouse)`)
	signature       = spelling.Pattern(`(?i)^(sig|(.*-)?signature)$`)
	userAndPassword = spelling.Pattern(`^[ -~]+:[ -~]*\n?$`)
	// A key that is cut short goes on to the end of the text.
	privateKey = spelling.Pattern(`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END |$)`)
)

const privateKeyHint = "PRIVATE KEY"

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// decoded returns as much of a text as is base64.
func decoded(text string) string {
	data, _ := base64.StdEncoding.DecodeString(text)
	return string(data)
}

// hideCredentials hides what looks like a credential, and keeps every line break.
func hideCredentials(text string) string {
	if strings.Contains(text, privateKeyHint) {
		text = replaceGroup(privateKey(), text, func(_, body string) string { return maskLines(body) })
	}
	lower := strings.ToLower(text)
	for _, c := range credentials {
		if !slices.ContainsFunc(c.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		text = replaceGroup(c.pattern(), text, func(match, part string) string {
			if c.confirm != nil && !c.confirm(match, part) {
				return part
			}
			return Mask
		})
	}
	return text
}

// privateKeyLines returns the lines of the private keys in a text, which say nothing by themselves.
func privateKeyLines(text string) (lines []string) {
	if !strings.Contains(text, privateKeyHint) {
		return nil
	}
	for _, match := range privateKey().FindAllStringSubmatch(text, -1) {
		lines = append(lines, strings.Fields(match[1])...)
	}
	return lines
}

// replaceGroup replaces the first group of each match.
func replaceGroup(pattern *regexp.Regexp, text string, with func(match, part string) string) string {
	var b strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		b.WriteString(text[done:at[2]] + with(text[at[0]:at[1]], text[at[2]:at[3]]))
		done = at[3]
	}
	if done == 0 {
		return text
	}
	return b.String() + text[done:]
}

// maskLines puts a Mask in place of each line's text, after its indentation.
func maskLines(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if word := strings.TrimSpace(line); word != "" {
			line = strings.Replace(line, word, Mask, 1)
		}
		b.WriteString(line)
	}
	return b.String()
}
