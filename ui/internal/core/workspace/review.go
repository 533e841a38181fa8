package workspace

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/files"
)

// Review returns the unsaved edits of some files as a unified diff. With
// masked, it hides the group's secrets.
func (g Group) Review(f *files.State, masked bool) string {
	var redactors []*secret.Redactor
	for _, s := range g {
		if masked {
			redactors = append(redactors, secret.NewRedactor(nil, s.Secrets()))
		}
	}
	var b strings.Builder
	for _, name := range f.Unsaved() {
		was, _ := f.Saved().Read(name) // a new file is empty
		now, _ := f.Read(name)
		for line := range strings.Lines(udiff.Unified("a/"+name, "b/"+name, string(was), string(now))) {
			text := strings.TrimSuffix(line[1:], "\n")
			for _, redactor := range redactors {
				text = redactor.Text(text)
			}
			b.WriteString(line[:1] + text + "\n")
		}
	}
	return b.String()
}
