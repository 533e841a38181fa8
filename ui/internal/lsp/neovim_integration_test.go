//go:build integration

package lsp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"
)

// TestNeovim sets the server up as the manual says, and uses each feature through Neovim's own client.
func TestNeovim(t *testing.T) {
	setup := regexp.MustCompile("(?s)```lua\n(.*?)```").FindStringSubmatch(uitest.Read(t, uitest.Path("docs/editors.md")))[1]
	self, err := os.Executable()
	must(t, err)
	script, err := filepath.Abs("testdata/neovim.lua")
	must(t, err)
	bin := t.TempDir()
	must(t, os.Symlink(self, filepath.Join(bin, "helm-tweak")))
	root := repository(t)
	for name, place := range map[string][]string{
		"values file":   {"values/prod.yaml", "replicas: 5"},
		"inline values": {"flux/base/release.yaml", "replicas: 2"},
		"block string":  {"argo/blog.yaml", "replicas: 3"},
	} {
		for format, lineBreak := range map[string]string{"unix": "\n", "dos": "\r\n"} {
			t.Run(name+"/"+format, func(t *testing.T) {
				file := filepath.Join(root, place[0])
				text := strings.ReplaceAll(uitest.Read(t, filepath.Join("testdata/repo", place[0])), "\n", lineBreak)
				uitest.Write(t, file, text)
				cmd := exec.CommandContext(t.Context(), "nvim", "--clean", "-n", "--headless", "-l", script, uitest.Write(t, bin+"/setup.lua", setup), file, place[1], format)
				cmd.Env = append(os.Environ(), asServer+"=1", "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
				if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "all done") {
					t.Fatalf("%v\n%s", err, out)
				}
				if uitest.Read(t, file) != text {
					t.Error("the file has changed on disk")
				}
			})
		}
	}
}
