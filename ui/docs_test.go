//go:build unix

package ui

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"helm-tweak/keymap"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/tui/uitest"
)

// upToDate compares a file with what it should hold, or with -update writes it.
func upToDate(t *testing.T, file, want string) {
	t.Helper()
	if *update {
		uitest.Write(t, file, want)
	} else if got := uitest.Read(t, file); got != want {
		t.Errorf("%s is out of date; -update rewrites it:\n%s", file, udiff.Unified("file", "program", got, want))
	}
}

func pages(t *testing.T) []string {
	t.Helper()
	docs, _ := filepath.Glob("../docs/*.md")
	if len(docs) == 0 {
		t.Fatal("no docs")
	}
	return append(docs, "../README.md", "../CONTRIBUTING.md")
}

// demoCheckout returns a git checkout of the demo's files.
func demoCheckout(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("internal/cli/demo")); err != nil {
		t.Fatal(err)
	}
	uitest.Commit(t, dir)
	return dir
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)(?: file=(\\S+))?\n(.*?)^```$")

// Each page starts in a checkout of the demo. A block with file=NAME is written
// there, and the lines of a console block that begin with $ are run.
func TestDocsExamples(t *testing.T) {
	path := "PATH=" + filepath.Dir(binary(t)) + ":" + os.Getenv("PATH")
	for _, page := range pages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			dir := demoCheckout(t)
			upToDate(t, page, fenced.ReplaceAllStringFunc(uitest.Read(t, page), func(block string) string {
				m := fenced.FindStringSubmatch(block)
				language, file, text := m[1], m[2], m[3]
				if file != "" {
					uitest.Write(t, filepath.Join(dir, file), text)
				}
				if language != "console" {
					return block
				}
				var session strings.Builder
				for line := range strings.Lines(text) {
					if command, ok := strings.CutPrefix(line, "$ "); ok {
						cmd := exec.Command("sh", "-c", command)
						cmd.Dir, cmd.Env = dir, append(os.Environ(), path, "GIT_CONFIG_GLOBAL="+os.DevNull)
						out, _ := cmd.CombinedOutput() // examples show failures too
						session.WriteString(line + string(out))
					}
				}
				return "```console\n" + session.String() + "```"
			}))
		})
	}
}

func TestDocsKeys(t *testing.T) {
	const page, endOfMark = "../docs/keys.md", "-->\n"
	prose, _, _ := strings.Cut(uitest.Read(t, page), endOfMark)
	var tables strings.Builder
	var scope keymap.Scope
	for _, b := range keymap.Default().Bindings() {
		if b.Scope != scope {
			scope = b.Scope
			fmt.Fprintf(&tables, "\n## %s\n\n| Keys | Action | Does |\n|---|---|---|\n", scope)
		}
		fmt.Fprintf(&tables, "| `%s` | %s | %s |\n", strings.Join(b.Keys, "` `"), b.Action, b.Help)
	}
	upToDate(t, page, prose+endOfMark+tables.String())
}

func TestDocsCoverEveryRule(t *testing.T) {
	page := uitest.Read(t, "../docs/rules.md")
	for _, rule := range check.Rules() {
		if !strings.Contains(page, "\n### `"+rule.ID+"`\n") {
			t.Errorf("docs/rules.md has no section on %s", rule.ID)
		}
	}
}

func TestDocsLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([\w-]+))?\)`)
	heading := strings.NewReplacer("`", "", "-", " ")
	for _, page := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(uitest.Read(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			text, err := os.ReadFile(target)
			if err != nil || m[2] != "" && !strings.Contains(heading.Replace(strings.ToLower(string(text))), "# "+heading.Replace(m[2])+"\n") {
				t.Errorf("%s: %s leads nowhere", page, m[0])
			}
		}
	}
}
