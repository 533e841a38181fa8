package check

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// Mask stands for a secret in messages and source lines.
const Mask = "***"

// shortestSecret is the length below which a secret is only masked in its own
// finding: masking every "a" or "1" would garble the others.
const shortestSecret = 4

const secretWords = `passw(or)?d|passphrase|pwd|secret|token|credentials?|(api|access|private|secret|signing|encryption|license|master|client|tls|ssh)[-_.]?key|dsn|connection[-_]?string`

var (
	// secretKey matches names that end in a word for a secret, unlike secretName or tokenTTL.
	secretKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(` + secretWords + `|(^|[-_.])pass)(s|[-_]?(data|value|hash|base64|b64))?$`)
	})
	// namesSecret matches keys such as existingSecret, whose value is only a Secret's name.
	namesSecret = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)existing|pullsecret|tlssecret|automount`) })
	// assignedSecret matches a secret by what stands before it, in text that could not be parsed.
	assignedSecret = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)((?:` + secretWords + `)\\?["']?\s*[:=]\s*)(\*\*\*|"[^"]*"|'[^']*'|[^\s{\[|>].*)`)
	})
	quotedText  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("'[^']{2,}'|\"[^\"]{2,}\"|`[^`]{2,}`") })
	urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^\s/:@]*:)[^\s/@]+(@|…)`) })
)

func secretName(name string) bool {
	return secretKey().MatchString(name) && !namesSecret().MatchString(name)
}

func isSecretField(o *kube.Object, field model.Path) bool {
	return o.Kind == "Secret" && len(field) > 0 && (field[0].Key() == "data" || field[0].Key() == "stringData")
}

// isSecret also knows a Secret that does not parse.
func isSecret(m *render.Manifest) bool {
	return m.Kind == "Secret" || m.Kind == "" && strings.Contains(m.Text, "kind: Secret")
}

// secrets knows the secret values of one release.
type secrets struct {
	pass *pass
	data []string // of its Secrets, decoded
	all  []string // every secret text that is long enough to search for, longest first
}

func (p *pass) secrets() *secrets {
	s := &secrets{pass: p}
	for _, object := range p.base.objects {
		for _, t := range object.texts {
			if t.secret {
				s.data = append(s.data, t.value)
			}
		}
	}
	for _, m := range p.base.result.Manifests {
		if m.Broken && isSecret(m) {
			s.data = append(s.data, m.Text)
		}
	}
	// A layer's value is on its source line even if a later layer overrides it.
	for _, layer := range p.layers {
		tree := layer.Values()
		for key, value := range model.Walk(tree) {
			text := scalarText(value)
			if len(text) < shortestSecret || model.TypeOf(value) == model.TypeBoolean || !layer.Defaults && value == valueAt(p.chart.defaults(), key) {
				continue // a chart's default is no secret, and is often a common word
			}
			if s.holds(tree, key, text, 2*shortestSecret) {
				s.all = append(s.all, text, kube.Show(value))
			}
		}
	}
	slices.SortFunc(s.all, func(a, b string) int { return len(b) - len(a) })
	return s
}

// holds reports whether the text at a key is a secret: by the key's name, by
// the name beside it as in env, or because a Secret holds it. To count as part
// of a Secret's value it needs the given length and, in a whole configuration
// file, which is full of plain words, a digit.
func (s *secrets) holds(tree model.Values, key model.Path, text string, length int) bool {
	name, _, _ := strings.Cut(kube.FieldName(key), "[")
	if sibling, ok := valueAt(tree, key.Parent().Child("name")).(string); ok && name == "value" {
		name = sibling
	}
	parent := kube.FieldName(key.Parent())
	if secretName(name) || parent == "stringData" || strings.EqualFold(parent, "passwords") ||
		parent == "data" && valueAt(tree, key.Parent().Parent().Child("kind")) == "Secret" {
		return true
	}
	return text != "" && slices.ContainsFunc(s.data, func(data string) bool {
		return strings.TrimSpace(data) == text || len(text) >= length && strings.Contains(data, text) && (len(data) < 200 || strings.ContainsAny(text, "0123456789"))
	})
}

// inSecretSection reports whether a key stands in a map such as secrets or
// credentials, whose entries may be called anything. Their labels are not secret.
func inSecretSection(key model.Path) bool {
	return !model.HoldsLabels(key.Parent()) && slices.ContainsFunc(key.UpToList(), func(step model.Step) bool { return secretName(step.Key()) })
}

// mask returns the finding with every secret hidden.
func (s *secrets) mask(d *draft) Finding {
	f := d.Finding
	var own []string // spellings of the finding's own value, if that is a secret
	if value := s.pass.value(f.Key); len(f.Key) > 0 && !isEmpty(value) && model.TypeOf(value) != model.TypeBoolean {
		text := scalarText(value)
		if d.secret || d.inSecretTemplate || inSecretSection(f.Key) || text != "" && s.holds(s.pass.user, f.Key, text, shortestSecret) {
			f.Source = maskAfterKey(f)
			if text != "" {
				own = append(own, kube.Show(value), text, s.pass.spelling(f.Key))
			}
		}
	}
	for _, value := range d.shown {
		text := scalarText(value)
		if text != "" && (d.secret || own != nil || slices.ContainsFunc(s.all, func(secret string) bool { return strings.Contains(text, secret) })) {
			own = append(own, kube.Show(value), text)
		}
	}
	slices.SortFunc(own, func(a, b string) int { return len(b) - len(a) })
	hide := func(text string, short bool) string {
		for _, secret := range slices.Concat(own, s.all) {
			if len(secret) >= shortestSecret {
				escaped := strconv.Quote(secret)
				text = strings.NewReplacer(secret, Mask, escaped[1:len(escaped)-1], Mask, strings.ReplaceAll(secret, "'", "''"), Mask).Replace(text)
			} else if short {
				text = strings.ReplaceAll(" "+text+" ", " "+secret+" ", " "+Mask+" ")
				text = text[1 : len(text)-1]
			}
		}
		return urlPassword().ReplaceAllString(text, "${1}"+Mask+"${2}")
	}
	f.Message = hide(f.Message, true)
	for _, value := range d.shown {
		if text, ok := value.(string); ok && maskAssigned(text) != text {
			f.Message = strings.ReplaceAll(f.Message, kube.Show(text), kube.Show(maskAssigned(text)))
		}
	}
	// Masking what precedes the key moves it, so that part is fitted to its old width.
	source := []rune(f.Source)
	head := string(source[:min(max(f.Column-1, 0), len(source))])
	tail := maskAssigned(hide(f.Source[len(head):], false))
	if masked := maskAssigned(hide(head, false)); masked != head {
		fitted := []rune(fmt.Sprintf("%-*s", f.Column-1, masked))
		head = string(fitted[len(fitted)-(f.Column-1):])
	}
	f.Source = head + tail
	f.Fixes = slices.Clone(f.Fixes)
	for i, fix := range f.Fixes {
		if own != nil && strings.HasPrefix(fix.Title, "Use ") {
			f.Fixes[i].Title = "Correct the value"
		} else {
			f.Fixes[i].Title = hide(fix.Title, false)
		}
	}
	return f
}

// maskAfterKey hides all that follows the key on its line or in its flag.
func maskAfterKey(f Finding) string {
	source := []rune(f.Source)
	if f.Column == 0 {
		if flag, _, ok := strings.Cut(f.Source, "="); ok {
			return flag + "=" + Mask
		}
		return f.Source
	}
	head := string(source[:min(f.Column-1, len(source))])
	if key, value, ok := strings.Cut(f.Source[len(head):], ":"); ok && !f.Key.Last().IsIndex() {
		if strings.Trim(value, " |>-+") == "" {
			return f.Source
		}
		return fmt.Sprintf("%s%s: %s", head, key, Mask)
	}
	return head + Mask
}

func maskAssigned(text string) string {
	return assignedSecret().ReplaceAllStringFunc(text, func(match string) string {
		parts := assignedSecret().FindStringSubmatch(match)
		if value := parts[len(parts)-1]; (value == `""` || value == "''") && strings.HasSuffix(text, match) {
			return match // that a secret is empty may be the very finding
		}
		return parts[1] + Mask
	})
}

// maskUnparsed hides what looks like a secret on a line of a file that did not parse.
func maskUnparsed(line string) string {
	return urlPassword().ReplaceAllString(maskAssigned(line), "${1}"+Mask+"${2}")
}
