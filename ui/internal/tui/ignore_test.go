package tui

import (
	"strings"
	"testing"
)

func TestOneKeyIgnoresAFinding(t *testing.T) {
	for before, after := range map[string]string{
		"replicaCont: 2\n":                               "replicaCont: 2 # helm-tweak: ignore unused-key\n",
		"\ufeffreplicaCont: 2 # ours\r\n":                "\ufeffreplicaCont: 2 # ours # helm-tweak: ignore unused-key\r\n",
		"replicaCont: 2 # helm-tweak: ignore type since": "replicaCont: 2 # helm-tweak: ignore type, unused-key since",
		"image:\n  note: 'one\n    two'\n":               "image:\n  # helm-tweak: ignore unused-key\n  note: 'one\n    two'\n",
	} {
		start(t, before).Press("]").Shows("never reads").Press("H").Shows("ignored unused-key").Saves(after).Press("]").Shows("no findings")
	}
}

func TestAnIgnoreCanBeUndone(t *testing.T) {
	start(t, "replicaCont: 2\n").Press("]", "H", "u", "]").Shows("never reads")
}

func TestJSONTakesNoIgnoreComment(t *testing.T) {
	start(t, `{"replicaCont": 2}`).Press("]", "H").Shows("no line that can take a comment")
}

func TestAFindingWithoutALineIsIgnoredForItsRelease(t *testing.T) {
	const helmfile = "releases:\n  - name: a\n    chart: ./chart\n"
	d := helmfileWith(t, map[string]string{"helmfile.yaml": helmfile, "chart/templates/bad.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: Bad_Name}\n"})
	d.file = "helmfile.yaml"
	d.Press("]", "H").Shows("release's chart").Saves(strings.Replace(helmfile, "name: a", "name: a # helm-tweak: ignore name", 1))
}
