package workspace

import (
	"helm-tweak/model"
	"helm-tweak/render/secret"
)

// Redactors hide the secrets of several releases. What is a secret in one is
// hidden in all, since they have keys and files in common.
type Redactors []*secret.Redactor

// Value returns a value that stands at a key without the secrets in it.
func (all Redactors) Value(key model.Path, value any) any {
	for _, r := range all {
		value = r.Value(key, value)
	}
	return value
}

// File returns the text of a file without the secrets in it.
func (all Redactors) File(text string) string {
	for _, r := range all {
		text = r.File(text)
	}
	return text
}

// Redactors returns what hides the members' secrets, as far as those are known without a render.
func (g Group) Redactors() (all Redactors) {
	for _, s := range g {
		all = append(all, secret.NewRedactor(nil, s.Secrets()))
	}
	return all
}
