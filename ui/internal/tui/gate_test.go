package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/tui/uitest"
)

// helmfileWith opens the release a of a helmfile, beside the shop chart and some files.
func helmfileWith(t *testing.T, files map[string]string) *driver {
	dir := filepath.Dir(uitest.ShopCopy(t))
	for name, text := range files {
		uitest.Write(t, filepath.Join(dir, name), text)
	}
	uitest.Commit(t, dir)
	t.Chdir(dir)
	return open(t, ".", "--release", "a", "--offline")
}

const twoReleases = "releases:\n  - name: a\n    chart: ./chart\n    values: [common.yaml]\n  - name: b\n    chart: ./chart\n    values: [common.yaml]\n"

func TestARefusalIsAQuestion(t *testing.T) {
	const mistake = "podAnnotations:\n  scrape: true\n"
	for answer, changed := range map[string]string{"esc": "", "o": "helmfile.yaml", "y": "common.yaml"} {
		t.Run(answer, func(t *testing.T) {
			d := helmfileWith(t, map[string]string{"helmfile.yaml": twoReleases, "common.yaml": mistake})
			// The y was typed before the question came, and does not answer it.
			d.Press("]").Press("f", "y").Shows("would change b too, through common.yaml", "make it in helmfile.yaml instead").Press(answer)
			if got := strings.Join(d.screen.Now().Files.Unsaved(), " "); got != changed {
				t.Fatalf("unsaved: %q\n%s", got, d.Screen())
			}
			d.Save().Shows(map[bool]string{true: "nothing to save", false: "saved " + changed}[changed == ""])
		})
	}
}

func TestASaveAsksAboutAReleaseThatAPullHasAdded(t *testing.T) {
	d := helmfileWith(t, map[string]string{"helmfile.yaml": twoReleases[:strings.Index(twoReleases, "  - name: b")], "common.yaml": "replicaCount: 2\n"})
	d.file = "common.yaml"
	d.Set("replicaCount", "3")
	uitest.Write(t, "other/helmfile.yaml", "releases:\n  - {name: c, chart: ../chart, values: [../common.yaml]}\n")
	d.Saves("replicaCount: 2\n").Shows("would change", "too, through common.yaml").Press("y").Shows("changing 2 releases").Press("enter").FileIs("replicaCount: 3\n")
}

func TestASaveKeepsTheReleaseThatAPullAddedToTheSameList(t *testing.T) {
	const own, pulled = "releases:\n  - name: a\n    chart: ./chart\n    values:\n      - replicaCount: 2\n", "  - name: new\n    chart: ./chart\n"
	d := helmfileWith(t, map[string]string{"helmfile.yaml": own}).Set("replicaCount", "7")
	d.file = uitest.Write(t, "helmfile.yaml", own+pulled)
	d.Saves(strings.Replace(own, "2", "7", 1) + pulled)
}

func TestASecretCannotBeMovedOutOfAnIgnoredFile(t *testing.T) {
	d := helmfileWith(t, map[string]string{
		".gitignore": "local.yaml\n", "local.yaml": "settings:\n  password: hunter-two\n", "common.yaml": "replicaCount: 2\n",
		"helmfile.yaml": "releases:\n  - name: a\n    chart: ./chart\n    values: [local.yaml, common.yaml]\n",
	})
	d.Select("settings.password").Press(d.screen.keys.Key(keymap.MoveToLayer), "enter").Shows("which git ignores").Hides("go on all the same", "yaml ●")
}

func TestASaveThatFailsChangesNoFile(t *testing.T) {
	dir := t.TempDir()
	first, second := uitest.Write(t, filepath.Join(dir, "a.yaml"), "replicaCount: 2\n"), uitest.Write(t, filepath.Join(dir, "z.yaml"), "banner: hi\n")
	d := open(t, uitest.Shop(), "-f", first, "-f", second)
	d.file = first
	d.Select("replicaCount").Press(d.screen.keys.Key(keymap.MoveToLayer), "enter")
	if err := os.Chmod(second, 0o444); err != nil {
		t.Fatal(err)
	}
	d.Saves("replicaCount: 2\n").Shows("read-only", "no file was changed")
}
