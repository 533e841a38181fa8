//go:build unix

package ui

import (
	"encoding/xml"
	"fmt"
	"html"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/ui/internal/tui/uitest"

	uv "github.com/charmbracelet/ultraviolet"
)

// TestPicture draws the README's picture, and with -update writes it.
func TestPicture(t *testing.T) {
	config := uitest.Write(t, filepath.Join(t.TempDir(), "config.yaml"), "theme: dark\n")
	term := launch(t, 120, 28, []string{"HELM_TWEAK_CONFIG=" + config}, binary(t), "demo").Await("✖ 2  ▲ 2")
	picture := term.Type("/resources.requests.memory" + enter).Await("▌✖").Await("the scheduler reserves").svg()
	var drawn struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(picture), &drawn); err != nil || !strings.Contains(strings.Join(drawn.Texts, ""), "512Mi") {
		t.Fatalf("the picture lacks the fix: %v\n%s", err, picture)
	}
	if *update {
		uitest.Write(t, "../docs/editor.svg", picture)
	}
}

// svg draws the screen, with each run of one style placed on the grid of cells.
func (t *terminal) svg() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	const cellWidth, cellHeight, margin, paper, ink = 9, 18, 12, "#1c1c22", "#d8d8dc"
	columns, rows := t.screen.Width(), t.screen.Height()
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15">`+"\n",
		columns*cellWidth+2*margin, rows*cellHeight+2*margin)
	fmt.Fprintf(&b, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", paper)
	for y := range rows {
		for x := 0; x < columns; {
			first, style, text := x, t.screen.CellAt(x, y).Style, ""
			// Viewers collapse spaces, so a space ends a run.
			for ; x < columns && t.screen.CellAt(x, y).Style.Equal(&style) && !strings.HasSuffix(text, " "); x++ {
				text += t.screen.CellAt(x, y).Content
			}
			left, top, width := margin+first*cellWidth, margin+y*cellHeight, (x-first)*cellWidth
			fill, weight := ink, ""
			if style.Fg != nil {
				r, g, b, _ := style.Fg.RGBA()
				fill = fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
			}
			if style.Attrs&uv.AttrBold != 0 {
				weight = ` font-weight="bold"`
			}
			if style.Attrs&uv.AttrReverse != 0 {
				fmt.Fprintf(&b, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, left, top, width, cellHeight, fill)
				fill = paper
			}
			if word, spaced := strings.CutSuffix(text, " "); word != "" {
				if spaced {
					width -= cellWidth
				}
				fmt.Fprintf(&b, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`,
					left, top+cellHeight-4, width, fill, weight, html.EscapeString(word))
			}
		}
		b.WriteString("\n")
	}
	return b.String() + "</svg>\n"
}
