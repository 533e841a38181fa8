package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
)

// This file has the secrets that come from a cluster.

// learnLookups learns what templates have read from the cluster's Secrets, and what they read there earlier.
func (r *Redactor) learnLookups(facts *render.Facts, manifests []*render.Manifest, public string) {
	found := &Redactor{values: treeOf(nil)}
	learn := func(into *Redactor, text string) {
		if !strings.Contains(public, text) {
			into.learnAny(text)
		}
	}
	for _, text := range facts.Secrets {
		learn(found, text)
		// A template may take a file apart.
		if strings.Contains(text, ":") {
			outline := fields.Parse(text)
			for s := range outline.All() {
				if tree(outline.Value).marks(s.Path) || s.Path.Last().Key() == "auth" {
					learn(found, s.Text)
				}
			}
		}
	}
	if found.sort(); len(found.known) == 0 {
		return
	}
	r.known, r.words = append(r.known, found.known...), append(r.words, found.words...)
	all := slices.Concat(facts.Deployed, manifests)
	// An object may have been renamed, which leaves only its template to go by.
	isRenamed := func(old *render.Manifest) bool {
		return slices.Contains(facts.Deployed, old) && !slices.ContainsFunc(manifests, func(m *render.Manifest) bool {
			return m.Kind == old.Kind && m.Name == old.Name && !slices.Contains(facts.Deployed, m)
		})
	}
	for i, m := range all {
		holdsSecret := sync.OnceValue(func() bool { return found.Knows(m.Text) })
		for _, old := range all[:i] {
			if old.Kind == m.Kind && old.Text != m.Text && (old.Name == m.Name || old.Template == m.Template && (old.Name == "" || isRenamed(old))) && holdsSecret() {
				for _, text := range found.replaced(scalarsByField(old), scalarsByField(m)) {
					learn(r, text)
				}
			}
		}
	}
}

// scalarsByField returns the texts of a manifest's scalars. The items of a list, whose indexes shift, go by their names or share a field.
func scalarsByField(m *render.Manifest) map[string][]string {
	outline, scalars := fields.Parse(m.Text), map[string][]string{}
	for s := range outline.All() {
		field := ""
		for i, step := range s.Path {
			if field += "\x00" + step.Key(); step.IsIndex() {
				field += tree(outline.Value).text(s.Path[:i+1].Child("name"))
			}
		}
		scalars[field] = append(scalars[field], s.Text)
	}
	return scalars
}

// replaced returns what an earlier version of an object has where a later one has a known secret.
// A Secret that has changed since leaves no other trace of what it held.
func (r *Redactor) replaced(earlier, later map[string][]string) (texts []string) {
	split := func(scalars []string) []string { return strings.Split(strings.Join(scalars, "\n"), "\n") }
	for field, scalars := range later {
		if slices.Equal(earlier[field], scalars) {
			continue
		}
		was, is := split(earlier[field]), split(scalars)
		gone := slices.DeleteFunc(slices.Clone(was), func(line string) bool { return slices.Contains(is, line) || harmless().MatchString(line) })
		for i, masked := range split([]string{r.replace(strings.Join(scalars, "\n"))}) {
			if i < len(is) && masked != is[i] && !slices.Contains(was, is[i]) {
				texts = append(texts, inPlaceOfMasks(masked, gone)...)
			}
		}
	}
	return texts
}

// inPlaceOfMasks returns what the lines that read like a masked one have for its masks. If none does, any of them may hold the secret.
func inPlaceOfMasks(masked string, lines []string) (texts []string) {
	pattern, err := regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(masked), regexp.QuoteMeta(Mask), "(.*)") + "$")
	if err != nil { // it is not text
		return lines
	}
	for _, line := range lines {
		if parts := pattern.FindStringSubmatch(line); parts != nil {
			texts = append(texts, parts[1:]...)
		}
	}
	if texts == nil {
		return lines
	}
	return texts
}

// bareName matches what a server quotes to name a policy, a field or a type.
var bareName = regexp.MustCompile(`^[\w./-]*$`)

// Refusal returns a server's words on some versions of a Secret without their data.
func Refusal(message string, versions ...model.Values) string {
	var data []string
	for _, object := range versions {
		for field, value := range model.Walk(object) {
			if text := textOf(value); text != "" && IsData("Secret", field) {
				if data = append(data, text); field[0].Key() == "data" {
					data = append(data, strings.TrimSpace(decoded(text)))
				}
			}
		}
	}
	message = quoted().ReplaceAllStringFunc(message, func(quotation string) string {
		inner := unwrapped(quotation)
		isPart := func(text string) bool {
			return text == inner || len(inner) >= shortest && strings.Contains(text, inner)
		}
		if bareName.MatchString(inner) && !slices.ContainsFunc(data, isPart) {
			return quotation
		}
		return Mask
	})
	r := NewRedactor(nil)
	for _, text := range data {
		r.learnAny(text)
	}
	r.sort()
	message, _, _ = strings.Cut(r.Message(message), "{") // an object follows
	return message
}
