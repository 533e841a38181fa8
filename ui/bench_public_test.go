//go:build unix

package ui

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// repositoriesVariable names the environment variable that holds a folder of public checkouts.
const repositoriesVariable = "HELM_TWEAK_REPOSITORIES"

var publicRepositories = []string{"phalanx", "sds-flux-config"}

// checkPublic adds the time and the peak memory of a check of a whole public repository.
func (t *table) checkPublic(b *testing.B, name string) {
	dir := filepath.Join(os.Getenv(repositoriesVariable), name)
	if _, err := os.Stat(dir); err != nil {
		b.Skip(repositoriesVariable + " does not hold " + name)
	}
	program := binary(b)
	for b.Loop() {
		cmd, done, peak := exec.Command(program, "check", "--offline", dir), make(chan error, 1), 0.0
		var report strings.Builder
		cmd.Stdout = &report
		took := milliseconds(func() {
			if err := cmd.Start(); err != nil {
				b.Fatal(err)
			}
			go func() { done <- cmd.Wait() }()
			for ; len(done) == 0; time.Sleep(250 * time.Millisecond) {
				peak = max(peak, megabytesWhileAlive(strconv.Itoa(cmd.Process.Pid)))
			}
		})
		// Findings, and charts that cannot be fetched, give a status.
		err := <-done
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || !strings.Contains(report.String(), "\nchecked ") {
			b.Fatalf("%v: %s", err, &report)
		}
		t.add("`check --offline`", name, fmt.Sprintf("%.1f s", took/1000), "", "")
		t.add("`check --offline`, peak memory", name, amount(peak, "MB"), "", "")
	}
}

// megabytesWhileAlive is the proportional set size of a process and its children, any of which may have ended.
func megabytesWhileAlive(pid string) (total float64) {
	rollup, _ := os.ReadFile(filepath.Join("/proc", pid, "smaps_rollup"))
	if found := pssLine.FindSubmatch(rollup); found != nil {
		kB, _ := strconv.ParseFloat(string(found[1]), 64)
		total = kB * 1024 / 1e6
	}
	lists, _ := filepath.Glob(filepath.Join("/proc", pid, "task", "*", "children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += megabytesWhileAlive(child)
		}
	}
	return total
}
