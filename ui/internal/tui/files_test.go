package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/uitest"

	tea "github.com/charmbracelet/bubbletea"
)

func TestQuitAsksOnlyAboutUnsavedEdits(t *testing.T) {
	d := start(t, "")
	d.Set("replicaCount", "2").Press("esc", "q").Shows("Save before quitting?").Press("esc").FileIs("")
	d.Press("q", "y").Until("the end", func() bool { return d.hasQuit }).FileIs("replicaCount: 2\n")
}

func TestTheFirstSaveAsksForAName(t *testing.T) {
	dir := t.TempDir()
	taken := uitest.Write(t, filepath.Join(dir, "taken.yaml"), "a: 1\n")
	d := open(t, uitest.Shop()).Shows("new file")
	d.file = filepath.Join(dir, "mine.json")
	d.Set("replicaCount", "2").Press("ctrl+s", taken, "enter").Shows("exists")
	d.Press("ctrl+u", d.file, "enter").FileIs("{\n  \"replicaCount\": 2\n}\n").Press("u").Saves("")
}

func TestAChangeOnDiskIsMergedWithUnsavedEdits(t *testing.T) {
	d := start(t, "replicaCount: 1\n")
	d.Set("service.port", "81")
	uitest.Write(t, d.file+".new", "# theirs\nreplicaCount: 4\nservice:\n  type: NodePort\n")
	if err := os.Rename(d.file+".new", d.file); err != nil {
		t.Fatal(err)
	}
	d.Await("replicaCount  4").Shows("your edits are kept")
	d.Saves("# theirs\nreplicaCount: 4\nservice:\n  type: NodePort\n  port: 81\n")
	d.Press("u").Saves("# theirs\nreplicaCount: 4\nservice:\n  type: NodePort\n")
}

func TestTwoEditorsOnOneKeyAsk(t *testing.T) {
	for answer, want := range map[string]string{"m": "replicaCount: 2\n", "r": "replicaCount: 3\n"} {
		first := start(t, "replicaCount: 1\n")
		first.Set("replicaCount", "2")
		second := open(t, uitest.Shop(), "-f", first.file)
		second.file = first.file
		second.Press("esc").Set("replicaCount", "3").Saves("replicaCount: 3\n")
		first.Await("also changed on disk").Saves("replicaCount: 3\n").Shows("both changed replicaCount")
		first.Press(answer).FileIs(want).Shows("replicaCount  " + want[len(want)-2:len(want)-1])
	}
}

func TestEditorsThatSaveAtOnceKeepEveryEdit(t *testing.T) {
	first := start(t, "settings: {}\n")
	editors := []*driver{first}
	for range 3 {
		editors = append(editors, open(t, uitest.Shop(), "-f", first.file))
	}
	for i, d := range editors {
		d.Press("esc").Select("settings").Press("a", fmt.Sprint("k", i), "enter", "v", "enter")
	}
	var group sync.WaitGroup
	for _, d := range editors {
		group.Go(func() { d.Press("ctrl+s") })
	}
	group.Wait()
	if got := uitest.Read(t, first.file); strings.Count(got, ": v") != len(editors) {
		t.Errorf("the file holds\n%s", got)
	}
}

func TestADeletedFileIsSaidToBeGone(t *testing.T) {
	d := start(t, "replicaCount: 1\n").Set("replicaCount", "2")
	if err := os.Remove(d.file); err != nil {
		t.Fatal(err)
	}
	d.Press("ctrl+s").Shows("Gone from the disk", "write it again").Press("o").FileIs("replicaCount: 2\n")
}

func TestASaveThatBreaksAHardLinkSaysSo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("hard links are not counted there")
	}
	d := start(t, "replicaCount: 1\n").Resize(300, 40)
	if err := os.Link(d.file, d.file+".link"); err != nil {
		t.Fatal(err)
	}
	d.Set("replicaCount", "2").Saves("replicaCount: 2\n").Shows("1 other hard link")
}

func TestABrokenFileOnDiskLosesNothing(t *testing.T) {
	d := start(t, "replicaCount: 1\n")
	d.Set("replicaCount", "2")
	uitest.Write(t, d.file, "a: [\n")
	d.Await("not reloaded").Saves("a: [\n").Shows("Changed on disk").Press("m").FileIs("a: [\n")
	d.Press("ctrl+s", "o").FileIs("replicaCount: 2\n")
}

func TestAFailedSaveLosesNothing(t *testing.T) {
	d := start(t, "replicaCount: 1\n")
	if err := os.Chmod(d.file, 0o444); err != nil {
		t.Fatal(err)
	}
	d.Set("replicaCount", "2").Saves("replicaCount: 1\n").Shows("read-only", "prod.yaml ●")
	d.Press("q", "y")
	if d.hasQuit {
		t.Fatal("it quit without saving")
	}
	if err := os.Chmod(d.file, 0o644); err != nil {
		t.Fatal(err)
	}
	d.Saves("replicaCount: 2\n")
}

func TestTheChartReloads(t *testing.T) {
	chart := uitest.ShopCopy(t)
	d := open(t, chart).Set("service.port", "81")
	template := filepath.Join(chart, "templates", "service.yaml")
	uitest.Write(t, template, strings.Replace(uitest.Read(t, template), "name: web", "name: edge", 1))
	d.Await("name: edge").Shows("port: 81")
}

func TestUnsavedEditsSurviveAPanic(t *testing.T) {
	first := start(t, "replicaCount: 1\n")
	first.Set("replicaCount", "2")
	_, cmd := first.Update(mode.Then(func() mode.Effect { panic("a bug") }))
	if _, quits := cmd().(tea.QuitMsg); !quits || !first.KeepDraft() {
		t.Fatal("the editor must leave, and say that the edits are kept")
	}
	second := open(t, uitest.Shop(), "-f", first.file)
	second.file = first.file
	second.Shows("Unsaved edits found").Press("y").Saves("replicaCount: 2\n")
}
