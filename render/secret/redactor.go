package secret

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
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
	// Facts are those of the cluster that the release is rendered for, if any.
	Facts *render.Facts
}

// A Redactor hides the secrets of a release. It is safe for concurrent use.
type Redactor struct {
	values  tree
	origins []model.Values // of the layers that are secret
	data    []string       // of the rendered Secrets, decoded
	named   []string       // the values that stand under a name for a secret
	known   []string       // the spellings to hide in any text, longest first
	words   []string       // those to hide only as whole words
	short   []string       // those to hide only as whole words of a message
	lines   *sync.Map      // of each manifest, with the secrets hidden
}

// NewRedactor finds the secrets in a release's manifests and values. A comparison
// gives it those of both sides; keys are looked up in the first values.
func NewRedactor(manifests []*render.Manifest, values ...Values) *Redactor {
	r := &Redactor{values: treeOf(nil), lines: new(sync.Map)}
	var public strings.Builder // every report names objects
	for _, m := range manifests {
		public.WriteString(m.Name + "\n")
		if IsManifest(m) || strings.HasSuffix(m.Kind, "List") {
			r.readData(m)
		}
		r.learnPrivateKeys(m.Text)
	}
	for _, release := range slices.Backward(values) {
		r.values = treeOf(release.Merged)
		r.search(release.Merged, release.Defaults, public.String())
		if facts := release.Facts; facts != nil {
			r.learnLookups(facts, manifests, public.String())
			r.search(facts.Stored, nil, public.String()) // --reuse-values makes defaults of these
		}
		for _, layer := range release.Layers {
			if layer.IsSecret() && !layer.IsStandIn() { // a stand-in holds only tokens
				r.learnAll(layer.Values(), release.Defaults)
			}
			if layer.IsDefaults() {
				r.search(layer.Values(), nil, public.String())
			} else if len(release.Layers) > 1 {
				r.search(layer.Values(), release.Defaults, public.String())
			}
		}
	}
	r.sort()
	return r
}

func (r *Redactor) readData(m *render.Manifest) {
	outline := fields.Parse(m.Text)
	if outline.Guessed() {
		r.data = append(r.data, m.Text)
	}
	for s := range outline.All() {
		if !tree(outline.Value).inData(s.Path) {
			continue
		}
		r.data = append(r.data, s.Text)
		if decoded, err := base64.StdEncoding.DecodeString(s.Text); err == nil && s.Path.Parent().Last().Key() == "data" {
			r.data = append(r.data, string(decoded))
		}
	}
}

// search learns the secrets in a tree.
func (r *Redactor) search(values, defaults model.Values, public string) {
	t := treeOf(values)
	for key, value := range model.Walk(values) {
		text := textOf(value)
		r.learnPrivateKeys(text)
		if len(text) < shortest || value == treeOf(defaults)(key) {
			continue
		}
		// What a stronger layer overrides would have gone to the same place. A Secret
		// often holds a user's or a database's name too, which the objects' names give away.
		held := r.inData(text, 2*shortest) || key.UpToList().Equal(key) && r.inData(textOf(r.values(key)), 2*shortest)
		named := t.marks(key) || t.inSection(key, 1)
		if named || held && !strings.Contains(public, text) {
			r.learn(value)
		}
		if named && !strings.Contains(text, "\n") {
			r.named = append(r.named, text)
		}
	}
}

// learnAll learns every value of a layer that is secret. Such a layer holds
// plain words and ports too, which are not looked for inside longer words.
func (r *Redactor) learnAll(values, defaults model.Values) {
	r.origins = append(r.origins, values)
	for key, value := range model.Walk(values) {
		if textOf(value) != "" && value != treeOf(defaults)(key) {
			r.learnAny(value)
		}
	}
}

// learnAny learns a value that may be a plain word or a port.
func (r *Redactor) learnAny(value any) {
	switch text := textOf(value); {
	case len(text) < shortest:
	case len(text) < 2*shortest:
		r.words = append(r.words, spellings(text)...)
		r.known = append(r.known, base64.StdEncoding.EncodeToString([]byte(text)))
	default:
		r.learn(value)
	}
}

// learnPrivateKeys adds their lines, for reports that show one line at a time.
func (r *Redactor) learnPrivateKeys(text string) {
	for _, line := range privateKeyLines(text) {
		if len(line) >= 2*shortest {
			r.known = append(r.known, line)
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
func (r *Redactor) learn(value any) {
	text := textOf(value)
	if len(text) < shortest {
		r.short = append(r.short, text, kube.Show(value))
		return
	}
	r.known = append(append(r.known, spellings(text)...), kube.Show(value), base64.StdEncoding.EncodeToString([]byte(text)))
	// Of a secret with several lines, one that is a single long word gives it away.
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= 4*shortest && !strings.ContainsAny(line, " :") {
			r.known = append(r.known, line)
		}
	}
}

func (r *Redactor) sort() {
	slices.Sort(r.known)
	r.known = slices.Compact(r.known)
	slices.SortStableFunc(r.known, func(a, b string) int { return len(b) - len(a) })
}

// inData reports whether a rendered Secret holds the text. To count as a part
// of a value there, it needs the given length and, in a whole configuration
// file, which is full of plain words, a digit.
func (r *Redactor) inData(text string, length int) bool {
	return text != "" && slices.ContainsFunc(r.data, func(data string) bool {
		return strings.TrimSpace(data) == text || len(text) >= length && strings.Contains(data, text) && (len(data) < 200 || strings.ContainsAny(text, "0123456789"))
	})
}

// With returns a redactor that also hides these values, however short, for a report that is about them.
func (r *Redactor) With(values ...any) *Redactor {
	wider := *r
	wider.known, wider.short, wider.lines = slices.Clone(r.known), slices.Clone(r.short), new(sync.Map)
	for _, value := range values {
		if textOf(value) != "" {
			wider.learn(value)
		}
	}
	wider.sort()
	return &wider
}

// Covers reports whether the whole of a value that stands at a values key is a secret.
func (r *Redactor) Covers(key model.Path, value any) bool { return r.covers(r.over(key, value), key) }

// over returns the release's values with another one at a key.
func (r *Redactor) over(key model.Path, value any) tree {
	return func(p model.Path) any {
		if p.HasPrefix(key) {
			return treeOf(value)(p[len(key):])
		}
		return r.values(p)
	}
}

func (r *Redactor) covers(t tree, key model.Path) bool {
	return t.marks(key) || t.inSection(key, len(key)) || r.inData(textOf(t(key)), 2*shortest) || r.fromSecretLayer(key, t(key))
}

func (r *Redactor) fromSecretLayer(key model.Path, value any) bool {
	return value != nil && len(key) > 0 && slices.ContainsFunc(r.origins, func(origin model.Values) bool { return model.Equal(treeOf(origin)(key), value) })
}

// reference matches what stands for a variable's value until a tool or the kubelet puts that in.
var reference = spelling.Pattern(`\$\{\w+\}|\$\(\w+\)`)

// IsSecret reports whether a value that stands at a values key is or holds a
// secret, for any reason. An empty value holds none, and nor does a reference
// such as ${PASSWORD}.
func (r *Redactor) IsSecret(key model.Path, value any) bool {
	t := r.over(key, value)
	isSecret := func(p model.Path, scalar any) bool {
		if kind := model.TypeOf(scalar); scalar == nil || scalar == "" || kind == model.TypeMap || kind == model.TypeList {
			return false
		}
		text := reference().ReplaceAllLiteralString(textOf(scalar), Mask)
		return text != Mask && (r.covers(t, p) || r.Text(text) != text)
	}
	for below, inner := range model.Walk(value) {
		if isSecret(key.Join(below...), inner) {
			return true
		}
	}
	return isSecret(key, value)
}

// Hides reports whether the value at a key is or holds a secret, or would once set.
func (r *Redactor) Hides(key model.Path) bool {
	text := textOf(r.values(key))
	return r.covers(r.values, key) || r.Text(text) != text
}

// IsCredential reports whether a text is a secret in its own right: by its
// content, by the name that it has among the values, or as all that an entry of a
// Secret holds. A word that only comes from a secret layer, or stands somewhere
// in a file that a Secret holds, is none.
func (r *Redactor) IsCredential(text string) bool {
	return Text(text) != text || slices.ContainsFunc(r.named, func(named string) bool { return strings.Contains(text, named) }) ||
		slices.ContainsFunc(r.data, func(data string) bool { return strings.TrimSpace(data) == text })
}

// Knows reports whether a text holds one of the release's secrets.
func (r *Redactor) Knows(text string) bool { return r.replace(text) != text }

func (r *Redactor) replace(text string) string {
	if len(r.known) > 0 {
		text = hideEncoded(text, r.Knows)
	}
	for _, spelling := range r.known {
		if strings.Contains(text, spelling) {
			text = strings.ReplaceAll(text, spelling, maskLines(spelling))
		}
	}
	for _, word := range r.words {
		text = hideWord(text, word)
	}
	return text
}

// hideWord hides a word wherever it is no part of a longer one.
func hideWord(text, word string) string {
	joins := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	for from := 0; ; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return text
		}
		if from += i; !joins(from-1) && !joins(from+len(word)) {
			text = text[:from] + maskLines(word) + text[from+len(word):]
		}
	}
}

// Text returns any text from a file or a manifest without the secrets in it.
func (r *Redactor) Text(text string) string { return Text(r.replace(text)) }

// Message is Text for a sentence, in which a colon after "password" assigns nothing.
func (r *Redactor) Message(message string) string {
	message = " " + hideCutShort(r.replace(message), r.known) + " "
	for _, word := range r.short {
		message = strings.ReplaceAll(message, " "+word+" ", " "+Mask+" ")
	}
	return hideCredentials(message[1 : len(message)-1])
}

// Value returns a value that stands at a values key without the secrets in it.
func (r *Redactor) Value(key model.Path, value any) any {
	t := r.over(key, value)
	return r.hide(key, value, func(p model.Path) bool { return r.covers(t, p) })
}

// Object returns a rendered object without the secrets in it.
func (r *Redactor) Object(object model.Values) model.Values {
	return r.hide(nil, object, treeOf(object).marks).(model.Values)
}

// hide copies a tree, with a Mask for each secret scalar that is not empty.
func (r *Redactor) hide(p model.Path, value any, secret func(model.Path) bool) any {
	switch node := value.(type) {
	case model.Values:
		hidden := make(model.Values, len(node))
		for name, inner := range node {
			hidden[name] = r.hide(p.Child(name), inner, secret)
		}
		return hidden
	case []any:
		hidden := make([]any, len(node))
		for i, inner := range node {
			hidden[i] = r.hide(p.Item(i), inner, secret)
		}
		return hidden
	}
	if value != nil && value != "" && secret(p) {
		return Mask
	} else if text, ok := value.(string); ok {
		return r.Text(text)
	} else if text := textOf(value); slices.Contains(r.words, text) || slices.Contains(r.known, text) {
		return Mask
	}
	return value
}

// Line returns line n, from 1, of a manifest's Text without the secrets in it.
func (r *Redactor) Line(m *render.Manifest, n int) string {
	lines, ok := r.lines.Load(m)
	if !ok {
		outline := fields.Parse(m.Text)
		lines = r.hideDocument(outline, 1+strings.Count(m.Text, "\n"), func(s fields.Scalar) bool { return tree(outline.Value).marks(s.Path) })
		r.lines.Store(m, lines)
	}
	return lines.([]string)[n-1]
}
