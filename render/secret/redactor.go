package secret

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/internal/kube"
)

// shortest is the length below which a secret is only hidden in its own place:
// hiding every "a" or "1" would garble the rest.
const shortest = 4

// Values are a release's values, as far as they are known.
type Values struct {
	Merged model.Values // the user's, or the effective ones
	// Layers hold what a stronger layer overrides, which reports show too.
	Layers model.Layers
	// Defaults are hidden only in their own place. They are public, and often a common word.
	Defaults model.Values
}

// A Redactor hides the secrets of a release. It is safe for concurrent use.
type Redactor struct {
	values   tree
	data     []string // of the rendered Secrets, decoded
	known    []string // the spellings to hide in any text, longest first
	short    []string // those to hide only as whole words of a message
	outlines *sync.Map
}

// NewRedactor finds the secrets in a release's manifests and values. A comparison
// gives it those of both sides; keys are looked up in the first values.
func NewRedactor(manifests []*render.Manifest, values ...Values) *Redactor {
	v := &Redactor{values: treeOf(nil), outlines: new(sync.Map)}
	var public strings.Builder // every report names objects
	for _, m := range manifests {
		public.WriteString(m.Name + "\n")
		if IsManifest(m) || strings.HasSuffix(m.Kind, "List") {
			v.readData(m)
		}
	}
	for _, release := range slices.Backward(values) {
		v.values = treeOf(release.Merged)
		v.search(release.Merged, release.Defaults, public.String())
		for _, layer := range release.Layers {
			if layer.IsDefaults() {
				v.search(layer.Values(), nil, public.String())
			} else if len(release.Layers) > 1 {
				v.search(layer.Values(), release.Defaults, public.String())
			}
		}
	}
	v.sort()
	return v
}

func (v *Redactor) outline(m *render.Manifest) *fields.Outline {
	outline, ok := v.outlines.Load(m)
	if !ok {
		outline, _ = v.outlines.LoadOrStore(m, fields.Parse(m.Text))
	}
	return outline.(*fields.Outline)
}

func (v *Redactor) readData(m *render.Manifest) {
	outline := v.outline(m)
	if outline.Guessed() {
		v.data = append(v.data, m.Text)
	}
	for s := range outline.All() {
		if !tree(outline.Value).inData(s.Path) {
			continue
		}
		v.data = append(v.data, s.Text)
		if decoded, err := base64.StdEncoding.DecodeString(s.Text); err == nil && s.Path.Parent().Last().Key() == "data" {
			v.data = append(v.data, string(decoded))
		}
	}
}

// search learns the secrets in a tree.
func (v *Redactor) search(values, defaults model.Values, public string) {
	t := treeOf(values)
	for key, value := range model.Walk(values) {
		text := textOf(value)
		if len(text) < shortest || value == treeOf(defaults)(key) {
			continue
		}
		// What a stronger layer overrides would have gone to the same place. A Secret
		// often holds a user's or a database's name too, which the objects' names give away.
		held := v.inData(text, 2*shortest) || key.UpToList().Equal(key) && v.inData(textOf(v.values(key)), 2*shortest)
		if t.marks(key) || t.inSection(key, 1) || held && !strings.Contains(public, text) {
			v.learn(value)
		}
	}
}

// textOf returns a string or a number as a template prints it, and "" for anything else.
func textOf(value any) string {
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v)
	case float64, int64:
		return fmt.Sprint(v)
	}
	return ""
}

// learn adds the ways in which files, manifests and messages spell a secret.
func (v *Redactor) learn(value any) {
	text := textOf(value)
	if len(text) < shortest {
		v.short = append(v.short, text, kube.Show(value))
		return
	}
	escaped := strconv.Quote(text)
	v.known = append(v.known, text, escaped[1:len(escaped)-1], strings.ReplaceAll(text, "'", "''"), kube.Show(value), base64.StdEncoding.EncodeToString([]byte(text)))
}

func (v *Redactor) sort() {
	slices.Sort(v.known)
	v.known = slices.Compact(v.known)
	slices.SortStableFunc(v.known, func(a, b string) int { return len(b) - len(a) })
}

// inData reports whether a rendered Secret holds the text. To count as a part
// of a value there, it needs the given length and, in a whole configuration
// file, which is full of plain words, a digit.
func (v *Redactor) inData(text string, length int) bool {
	return text != "" && slices.ContainsFunc(v.data, func(data string) bool {
		return strings.TrimSpace(data) == text || len(text) >= length && strings.Contains(data, text) && (len(data) < 200 || strings.ContainsAny(text, "0123456789"))
	})
}

// With returns a redactor that also hides these values, however short, for a report that is about them.
func (v *Redactor) With(values ...any) *Redactor {
	wider := *v
	wider.known, wider.short = slices.Clone(v.known), slices.Clone(v.short)
	for _, value := range values {
		if textOf(value) != "" {
			wider.learn(value)
		}
	}
	wider.sort()
	return &wider
}

// Covers reports whether the whole of a value that stands at a values key is a secret.
func (v *Redactor) Covers(key model.Path, value any) bool { return v.covers(v.over(key, value), key) }

// over returns the release's values with another one at a key.
func (v *Redactor) over(key model.Path, value any) tree {
	return func(p model.Path) any {
		if p.HasPrefix(key) {
			return treeOf(value)(p[len(key):])
		}
		return v.values(p)
	}
}

func (v *Redactor) covers(t tree, key model.Path) bool {
	return t.marks(key) || t.inSection(key, len(key)) || v.inData(textOf(t(key)), 2*shortest)
}

// Hides reports whether the value at a key is or holds a secret, or would once set.
func (v *Redactor) Hides(key model.Path) bool {
	text := textOf(v.values(key))
	return v.covers(v.values, key) || v.Text(text) != text
}

// Knows reports whether a text holds one of the release's secrets.
func (v *Redactor) Knows(text string) bool { return v.replace(text) != text }

func (v *Redactor) replace(text string) string {
	for _, spelling := range v.known {
		text = strings.ReplaceAll(text, spelling, Mask)
	}
	return text
}

// Text returns any text from a file or a manifest without the secrets in it.
func (v *Redactor) Text(text string) string { return Text(v.replace(text)) }

// Message is Text for a sentence, in which a colon after "password" assigns nothing.
func (v *Redactor) Message(message string) string {
	message = " " + v.replace(message) + " "
	for _, word := range v.short {
		message = strings.ReplaceAll(message, " "+word+" ", " "+Mask+" ")
	}
	return inURLs(message[1 : len(message)-1])
}

// Value returns a value that stands at a values key without the secrets in it.
func (v *Redactor) Value(key model.Path, value any) any {
	t := v.over(key, value)
	return v.hide(key, value, func(p model.Path) bool { return v.covers(t, p) })
}

// Object returns a rendered object without the secrets in it.
func (v *Redactor) Object(object model.Values) model.Values {
	return v.hide(nil, object, treeOf(object).marks).(model.Values)
}

// hide copies a tree, with a Mask for each secret scalar that is not empty.
func (v *Redactor) hide(p model.Path, value any, secret func(model.Path) bool) any {
	switch node := value.(type) {
	case model.Values:
		hidden := make(model.Values, len(node))
		for name, inner := range node {
			hidden[name] = v.hide(p.Child(name), inner, secret)
		}
		return hidden
	case []any:
		hidden := make([]any, len(node))
		for i, inner := range node {
			hidden[i] = v.hide(p.Item(i), inner, secret)
		}
		return hidden
	}
	if value != nil && value != "" && secret(p) {
		return Mask
	} else if text, ok := value.(string); ok {
		return v.Text(text)
	}
	return value
}

// Line returns line n, from 1, of a manifest's Text without the secrets in it.
func (v *Redactor) Line(m *render.Manifest, n int) string {
	outline := v.outline(m)
	line := outline.Line(n)
	return v.Text(hideScalars(outline, n, func(s fields.Scalar) bool {
		// No one line spells a secret that has several, or that YAML has folded.
		return tree(outline.Value).marks(s.Path) || slices.ContainsFunc(v.known, func(spelling string) bool {
			return strings.ContainsAny(spelling, " \n") && strings.Contains(s.Text, spelling) && overlaps(line, spelling)
		})
	}))
}

// overlaps reports whether a line holds a part of a secret, but not all of it.
func overlaps(line, secret string) bool {
	words := strings.Fields(secret)
	return !strings.Contains(line, secret) && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) })
}
