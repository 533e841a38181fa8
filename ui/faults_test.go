//go:build unix

package ui

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"

	"github.com/fsnotify/fsnotify"
)

// A limit on the size of files fails a write halfway, as a full disk does.
func TestAFullDiskLosesNothing(t *testing.T) {
	before := strings.Repeat("# padding\n", 1000) + "replicaCount: 1\n"
	dir := t.TempDir()
	file := uitest.Write(t, filepath.Join(dir, "v.yaml"), before)
	term := launch(t, 200, 30, nil, "sh", "-c", `ulimit -f 2; exec "$@"`, "sh", binary(t), uitest.Shop(), "-f", file).Await("Values")
	term.Type("/replicaCount" + enter + "e2" + enter).Await("will not survive a crash")
	term.Type(ctrlS).Await("cannot save " + file).Await("v.yaml ●").Await("replicaCount  12")
	if left, _ := os.ReadDir(dir); uitest.Read(t, file) != before || len(left) != 1 {
		t.Errorf("the file changed, or the folder holds more: %v", left)
	}
}

func TestAKillInTheMiddleOfASaveLeavesTheOldFileOrTheNew(t *testing.T) {
	padding := strings.Repeat("# "+strings.Repeat("x", 200)+"\n", 10_000)
	interrupted := 0
	for try := 0; try < 50 && interrupted < 3; try++ {
		dir := t.TempDir()
		file := uitest.Write(t, filepath.Join(dir, "v.yaml"), padding+"a: 1\n")
		watcher, err := fsnotify.NewWatcher()
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(binary(t), "set", file, "a", "2")
		if err := cmp.Or(watcher.Add(dir), cmd.Start()); err != nil {
			t.Fatal(err)
		}
		go func() {
			<-watcher.Events // the first sign of the save
			_ = cmd.Process.Kill()
		}()
		status := exitStatus(cmd.Wait())
		watcher.Close()
		switch got := uitest.Read(t, file); {
		case got == padding+"a: 1\n" && status == -1:
			interrupted++
		case got != padding+"a: 2\n":
			t.Fatalf("exit status %d, and the file has %d of %d bytes", status, len(got), len(padding)+5)
		}
	}
	if interrupted == 0 {
		t.Skip("every save ended before its kill arrived")
	}
}
