//go:build integration && unix

package ui

import (
	"testing"

	"helm-tweak/testdata/testchart"
)

func init() { keyPressOnCluster = (*table).liveKeyPress }

// liveKeyPress types into the large chart while the cluster, which has it installed, judges each edit.
func (t *table) liveKeyPress(b *testing.B) {
	s, dir := newSite(b, 3), testchart.Real(b, testchart.Large)
	s.must(s.helm("install", s.namespace, dir, "--no-hooks"))
	t.typing(b, "Key press to the changed line with `--live`", s.namespace, dir, "-f", noValues(b), "--live", "--no-hooks", "-n", s.namespace)
}
