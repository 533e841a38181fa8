package rules

import (
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/spelling"
)

const unescapedMessage = "it has a character that a URL does not allow there, such as / ? # @ or %"

// breaksURL reports whether a password cannot stand in a URL as it is. Go
// takes the last @ for its end, but libpq and others take the first.
func breaksURL(password string) bool {
	if strings.Contains(password, "{{") || strings.Contains(password, "${") || strings.Contains(password, "$(") || strings.Contains(password, "\n") || model.IsEncrypted(password) ||
		strings.HasPrefix(password, "<") && strings.HasSuffix(password, ">") {
		return false // a later step replaces it
	}
	parsed, err := url.Parse("scheme://user:" + password + "@host/")
	return err != nil || parsed.Host != "host" || strings.Contains(password, "@")
}

// passwordsIn returns all that may be the password of a URL in a text. Any @ of its line may be the one that ends it.
func passwordsIn(text string) (passwords []string) {
	const longest = 512
	for {
		_, rest, found := strings.Cut(text, "://")
		if !found {
			return passwords
		}
		text = rest
		line, _, _ := strings.Cut(rest[:min(len(rest), longest)], "\n")
		user, after, _ := strings.Cut(line, ":")
		for i := range len(after) {
			if after[i] == '@' && !strings.ContainsAny(user, "/ \t") {
				passwords = append(passwords, after[:i])
			}
		}
	}
}

// passwordsInURLs finds a value that the chart puts into a URL as its password, unescaped.
func passwordsInURLs(p *Pass) {
	urls := map[string][]probe.Match{} // by password
	for _, match := range p.Base.Texts(func(text string) bool { return strings.Contains(text, "@") }) {
		for _, password := range passwordsIn(match.Value) {
			urls[password] = append(urls[password], match)
		}
	}
	for key, text := range p.changedTexts() {
		if urls[text] == nil || !breaksURL(text) {
			continue
		}
		matches := slices.DeleteFunc(slices.Clone(urls[text]), func(match probe.Match) bool { return !p.feeds(key, match) })
		matches = slices.CompactFunc(matches, func(a, b probe.Match) bool { return a.Object == b.Object && a.Field.Equal(b.Field) })
		f := warning(key, "the chart puts this password into a URL unescaped, and "+unescapedMessage)
		f.Secret = true
		// Escaped, it would be wrong wherever else it goes.
		if !slices.ContainsFunc(p.Base.Matches(text), func(match probe.Match) bool {
			return strings.Count(match.Value, text) > strings.Count(match.Value, ":"+text+"@")
		}) {
			escaped := strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
			f.Proposals = []finding.Proposal{finding.Propose("Escape it for a URL", false, model.Set(key, escaped))}
		}
		p.report(p.withTargets(f, matches))
	}
}

// wholeURL matches a URL with a user and a password. A port and a path before an @ are none.
var wholeURL = spelling.Pattern(`^[a-z][a-z0-9+:]*://[\w.-]*:(\S+)@[\w.-]+(:\d+)?([/?,][^\s@]*)?$`)

var portAndPath = spelling.Pattern(`^\d*[/?#,]`)

// writtenURLs finds a URL that the user wrote whole, and whose password breaks it.
func writtenURLs(p *Pass) {
	for key, text := range p.changedTexts() {
		if !strings.Contains(text, "@") {
			continue
		}
		parts := wholeURL().FindStringSubmatch(text)
		// Whoever wrote the URL knows whether its reader takes a second @.
		if parts == nil || portAndPath().MatchString(parts[1]) || !breaksURL(strings.ReplaceAll(parts[1], "@", "")) {
			continue
		}
		f := warning(key, "the password in this URL is not escaped, and "+unescapedMessage,
			finding.Propose("Escape the password", false, model.Set(key, strings.Replace(text, ":"+parts[1]+"@", ":"+url.QueryEscape(parts[1])+"@", 1))))
		f.Secret = true
		p.report(p.withTargets(f, p.Base.Matches(text)))
	}
}

var variableAsPassword = spelling.Pattern(`://[^\s/:]*:\$\(([^()]+)\)@`)

// expandedPasswords finds a password that the kubelet puts into a URL, through $(NAME).
func expandedPasswords(objects []probe.Rendered) (problems []*probe.Problem) {
	for _, o := range objects {
		for field, c := range o.Containers() {
			texts := slices.Concat(c.Command, c.Args)
			for _, v := range c.Env {
				texts = append(texts, v.Value)
			}
			for _, text := range texts {
				if !strings.Contains(text, ")@") {
					continue
				}
				for _, parts := range variableAsPassword().FindAllStringSubmatch(text, -1) {
					if from, ok := sourceOf(o, field, c, parts[1], objects); ok && breaksURL(from.Value) {
						pr := suspect(from.Object, from.Field, "the container %s puts this password into a URL through $(%s), and %s", c.Name, parts[1], unescapedMessage)
						pr.Own, pr.Value = true, from.Value
						problems = append(problems, &probe.Problem{Rendered: from.Rendered, ObjectProblem: pr})
					}
				}
			}
		}
	}
	return problems
}

// sourceOf returns the string of the release that gives a container's variable its value.
func sourceOf(o probe.Rendered, field model.Path, c *corev1.Container, name string, objects []probe.Rendered) (probe.Match, bool) {
	for i, v := range slices.Backward(c.Env) {
		switch {
		case v.Name != name:
		case v.ValueFrom == nil:
			return probe.Match{Rendered: o, Text: probe.Text{Field: field.Child("env").Item(i).Child("value"), Value: v.Value}}, true
		case v.ValueFrom.SecretKeyRef != nil:
			return entryOf(o, objects, v.ValueFrom.SecretKeyRef.Name, v.ValueFrom.SecretKeyRef.Key)
		default:
			return probe.Match{}, false
		}
	}
	for _, from := range slices.Backward(envSources(c)) {
		if key, fits := strings.CutPrefix(name, from.prefix); fits && from.kind == "Secret" {
			if entry, ok := entryOf(o, objects, from.name, key); ok {
				return entry, true
			}
		}
	}
	return probe.Match{}, false
}
