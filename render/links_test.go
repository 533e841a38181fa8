package render

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLinksStayWithinTheCheckout(t *testing.T) {
	const metadata = "apiVersion: v2\nversion: 1.0.0\nname: "
	for _, c := range []struct{ link, target, open, refused string }{
		{"repo/web/x.txt", "private/file", "repo/web", "repo/web/x.txt"},
		{"repo/web/files", "private", "repo/web", "repo/web/files"},
		{"repo/web/charts/sub", "private/sub", "repo/web", "repo/web/charts/sub"},
		{"repo/lib/x.txt", "private/file", "repo/web", "repo/lib/x.txt"},
		{"repo/lib/.helmignore", "private/file", "repo/web", "repo/lib/.helmignore"},
		{"repo/shared/x.txt", "private/file", "repo/web", "repo/web/common/x.txt"},
		{"repo/away", "private", "repo/away/sub", "repo/away"},
		{"repo/web/x.txt", "repo/shared/file", "repo/web", ""},
		{"repo/web/ignored.txt", "private/file", "repo/web", ""},
		{"repo/web/notes", "private", "repo/web", ""},
		{"private/sub/copy.txt", "private/sub/Chart.yaml", "private/sub", ""},
	} {
		t.Run(c.link, func(t *testing.T) {
			dir := t.TempDir()
			at := func(name string) string {
				name = filepath.Join(dir, name)
				must(0, os.MkdirAll(filepath.Dir(name), 0o700))
				return name
			}
			for name, text := range (files{
				"repo/web/Chart.yaml":  metadata + "web\ndependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]",
				"repo/web/.helmignore": "ignored.txt\nnotes/", "repo/lib/Chart.yaml": metadata + "lib", "repo/shared/file": "a",
				"private/file": "b", "private/sub/Chart.yaml": metadata + "sub",
			}) {
				must(0, os.WriteFile(at(name), []byte(text), 0o600))
			}
			must(0, errors.Join(os.Symlink("../shared", at("repo/web/common")), os.Symlink(at(c.target), at(c.link))))
			options := LoadOptions{}
			if _, err := options.Load(at(c.open)); err != nil {
				t.Fatalf("without Within: %v", err)
			}
			options.Within = at("repo")
			_, err := options.Load(at(c.open))
			fault, _ := errors.AsType[*ChartError](err)
			if c.refused == "" && err != nil || c.refused != "" && (fault == nil || fault.File != at(c.refused) || !strings.Contains(fault.Message, "out of the checkout")) {
				t.Errorf("got %v, want a refusal of %q", err, c.refused)
			}
		})
	}
}
