package check

import (
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/secret"
)

// Mask stands for a secret in messages and source lines.
const Mask = secret.Mask

// A Veil is a secret.Veil that also masks the hunks of a diff made with its
// secrets showing. Package diff masks its own.
type Veil struct{ veil *secret.Veil }

// NewVeil finds the secrets among effective values and their manifests.
func NewVeil(values model.Values, manifests []*render.Manifest) *Veil {
	return &Veil{secret.NewVeil(manifests, secret.Values{Merged: values})}
}

// Hides reports whether the value at a key is a secret, or would be once set.
func (v *Veil) Hides(key model.Path) bool { return v.veil.Hides(key) }

// Text returns one line of any text without the secrets in it.
func (v *Veil) Text(line string) string { return v.veil.Text(line) }

// Line is Text for line n, from 1, of a manifest's lines. It also hides all of
// a Secret's data, and the value of a variable with a password-like name.
func (v *Veil) Line(m *render.Manifest, lines []string, n int) string {
	if text := strings.Join(lines, "\n"); text != m.Text {
		m = &render.Manifest{Kind: m.Kind, Text: text}
	}
	return v.veil.Line(m, n)
}

// DiffLine is Line for a unified diff's hunks.
func (v *Veil) DiffLine(lines []string, n int) string {
	line := lines[n-1]
	if line == "" || !strings.Contains("+- ", line[:1]) {
		return v.Text(line)
	}
	// The lines of its own side are a piece of a manifest.
	var side []string
	for _, above := range lines[:n] {
		if above != "" && (above[0] == ' ' || above[0] == line[0] || line[0] == ' ' && above[0] == '+') {
			side = append(side, above[1:])
		}
	}
	return line[:1] + v.Text(secret.Line(fields.Guess(strings.Join(side, "\n")), len(side)))
}
