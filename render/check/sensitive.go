package check

import (
	"encoding/base64"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A Veil hides a release's secrets on a screen, by the same signs that mask
// them in findings: a password-like name, or a place in a Secret.
type Veil struct {
	values  model.Values
	secrets secrets
	texts   *strings.Replacer
}

// NewVeil finds the secrets among effective values and their manifests.
func NewVeil(values model.Values, manifests []*render.Manifest) *Veil {
	v := &Veil{values: values}
	for _, m := range manifests {
		if m.Kind != "Secret" {
			continue
		}
		doc, err := model.ParseDocument("", []byte(m.Text))
		if err != nil {
			continue
		}
		for field, value := range model.Walk(doc.Values()) {
			text, _ := value.(string)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && field[0].Key() == "data" {
				text = string(decoded)
			}
			if field[0].Key() == "data" || field[0].Key() == "stringData" {
				v.secrets.data = append(v.secrets.data, text)
			}
		}
	}
	var found []string
	for key, value := range model.Walk(values) {
		if model.IsLeaf(value) && v.Hides(key) {
			text := scalarText(value)
			found = append(found, base64.StdEncoding.EncodeToString([]byte(text)))
			for line := range strings.Lines(text) {
				found = append(found, strings.TrimSpace(line))
			}
		}
	}
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, text := range found {
		if len(text) > shortestSecret {
			pairs = append(pairs, text, Mask)
		}
	}
	v.texts = strings.NewReplacer(pairs...)
	return v
}

// Hides reports whether the value at a key is a secret, or would be once set.
func (v *Veil) Hides(key model.Path) bool {
	value, _ := model.Lookup(v.values, key)
	if model.TypeOf(value) == model.TypeBoolean {
		return false
	}
	text := ""
	if value != nil && model.IsLeaf(value) {
		text = scalarText(value)
	}
	return v.secrets.holds(v.values, key, text, 2*shortestSecret) || maskUnparsed(text) != text
}

// Text returns one line of any text without the secrets in it.
func (v *Veil) Text(line string) string { return maskUnparsed(v.texts.Replace(line)) }

// DiffLine is Text for line n, from 1, of a unified diff's hunks. It also hides
// the value of a variable with a password-like name.
func (v *Veil) DiffLine(lines []string, n int) string {
	const marks = "+- "
	line := lines[n-1]
	body := strings.TrimLeft(line, marks)
	for i := n - 2; i >= 0 && strings.HasPrefix(body, "value: "); i-- {
		above := strings.TrimLeft(lines[i], marks)
		if isSecretVariable(above) {
			return line[:len(line)-len(body)] + "value: " + Mask
		}
		// The old and the new line of a name or value stand together.
		if !strings.HasPrefix(above, "value: ") && (lines[i] == "" || lines[i][0] == ' ' || lines[i][0] == line[0]) {
			break
		}
	}
	return v.Text(line)
}

func isSecretVariable(line string) bool {
	name, isVariable := strings.CutPrefix(strings.TrimLeft(line, " -"), "name: ")
	return isVariable && secretName(strings.Trim(name, `"' `))
}

// Line is Text for line n, from 1, of a manifest's lines. It also hides all of
// a Secret's data, and the value of a variable with a password-like name.
func (v *Veil) Line(m *render.Manifest, lines []string, n int) string {
	line := lines[n-1]
	body := strings.TrimLeft(line, " ")
	indent := line[:len(line)-len(body)]
	if strings.HasPrefix(body, "value: ") && isSecretVariable(lines[max(n-2, 0)]) {
		return indent + "value: " + Mask
	}
	if m.Kind != "Secret" || body == "" {
		return v.Text(line)
	}
	// The data is whatever stands under a top-level data or stringData.
	margin := len(indent)
	for i := n - 1; i >= 0; i-- {
		above := strings.TrimLeft(lines[i], " ")
		width := len(lines[i]) - len(above)
		switch key, value, _ := strings.Cut(above, ":"); {
		case above == "" || above[0] == '#' && i < n-1:
		case width > 0:
			margin = min(margin, width)
		case key != "data" && key != "stringData":
			return v.Text(line)
		case i == n-1 && strings.TrimSpace(value) == "":
			return line
		default:
			if name, _, isPair := strings.Cut(body, ":"); isPair && len(indent) == margin {
				return indent + name + ": " + Mask
			}
			return indent + Mask
		}
	}
	return v.Text(line)
}
