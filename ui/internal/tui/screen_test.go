package tui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/pane/dialog"
)

func TestThePreviewOpensWhereTheValuesLand(t *testing.T) {
	for values, want := range map[string]string{
		"":                           "Deployment/release-name-shop",
		"unused: 1\n":                "Deployment/release-name-shop",
		"persistence: {size: 7Gi}\n": "PersistentVolumeClaim/release-name-shop-photos",
		"ingress: {enabled: true}\n": "Ingress/release-name-shop",
	} {
		p := start(t, values).screen.preview
		if got := p.Sections()[p.Section()].Title; got != want {
			t.Errorf("with %q it opens on %s; want %s", values, got, want)
		}
	}
}

func TestAFieldOfSeveralLinesIsNotCutShort(t *testing.T) {
	d := start(t, "")
	for _, size := range [][2]int{{80, 24}, {200, 50}} {
		d.Resize(size[0], size[1]).Press("p", "a: 1")
		for _, line := range strings.Split(d.Screen(), "\n")[2:10] {
			if field := ansi.Truncate(line, d.screen.layout().tree.width, ""); strings.Contains(field, "…") {
				t.Fatalf("a line ends in an ellipsis:\n%s", d.Screen())
			}
		}
		d.Press("esc", "d")
	}
}

func TestADialogsEdgeMayLieOverAWideCharacter(t *testing.T) {
	for _, under := range []string{strings.Repeat("語", 9) + " │", " " + strings.Repeat("語", 9) + "│"} {
		for width := range 6 {
			window := "[" + strings.Repeat("x", width) + "]"
			screen := []string{under}
			dialog.Overlay(screen, []string{window}, 20)
			if got := ansi.Strip(screen[0]); ansi.StringWidth(got) != 20 || !strings.HasSuffix(got, "│") || !strings.Contains(got, window) {
				t.Errorf("%s over %s gives %s", window, under, got)
			}
		}
	}
}

func TestNoTickStandsForACheckThatIsLate(t *testing.T) {
	d := start(t, "").Shows("✓")
	late := d.results.latest
	late.Stage, late.Awaited = live.Rendered, true
	d.results.latest = late
	d.Shows("checking…").Hides("✓")
	d.Set("replicaCount", "2").Shows("✓").Hides("checking…")
}
