package tui

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/preview"
)

// This file has what the preview's pane can show that needs no render.

func textSection(title, note, text string, width int) preview.Section {
	wrapped := ansi.Wrap(strings.NewReplacer("\r", "", "\t", "    ").Replace(strings.TrimRight(text, "\r\n")), width, "")
	return preview.Section{Title: title, Note: note, Lines: strings.Split(wrapped, "\n"), Plain: true}
}

// documentation returns all that is known of the key that the user is looking at.
func documentation(s *screen, width int) []preview.Section {
	key := s.subject()
	if len(key) == 0 {
		return nil
	}
	shape := s.keyIndex.At(s.Now().Effective(), key)
	var facts []string
	if value, ok := shape.Default(); ok && model.IsLeaf(value) {
		facts = append(facts, "default: "+model.FormatInline(value))
	}
	const mostLandings = 5
	for i, l := range shape.Lands() {
		if i == mostLandings {
			facts = append(facts, fmt.Sprintf("and in %d more", len(shape.Lands())-i))
			break
		}
		facts = append(facts, fmt.Sprint("lands in ", l.Kind, " ", l.Field))
	}
	sections := []preview.Section{{Title: key.Last().String(), Note: shape.Summary(), Plain: true, Lines: facts}}
	for _, doc := range shape.Docs() {
		sections = append(sections, textSection(doc.Source, "", doc.Text, width))
	}
	for _, example := range shape.Examples() {
		sections = append(sections, textSection("Example", s.keys.Key(keymap.Example)+" inserts it", example, math.MaxInt))
	}
	var rows []string
	for _, name := range shape.Record().Fields() {
		field := shape.Record().Below(model.Key(name))
		rows = append(rows, ansi.Truncate(strings.TrimSpace(fmt.Sprintf("%-20s %s  %s", name, field.Summary(), field.Doc())), width, "…"))
	}
	if len(rows) > 0 {
		sections = append(sections, textSection("Fields", s.keys.Key(keymap.Add)+" adds one", strings.Join(rows, "\n"), math.MaxInt))
	}
	return sections
}

// readmes returns the README of the chart and then those of its subcharts.
func readmes(s *screen, width int) []preview.Section {
	var sections []preview.Section
	for _, f := range s.Now().Chart.Files() {
		folder, name, _ := strings.Cut(f.Name[strings.LastIndex(f.Name, "/charts/")+1:], "/")
		if folder == "charts" {
			_, name, _ = strings.Cut(name, "/")
		}
		if strings.EqualFold(name, "README.md") {
			sections = append(sections, textSection(f.Name, "", string(f.Data), width))
		}
	}
	return sections
}

// fileChanges returns a section for each of the hunks of the files.
func fileChanges(s *screen) []preview.Section {
	var sections []preview.Section
	for _, h := range s.Now().Files.Hunks() {
		var lines []string
		for _, side := range [][2]string{{" ", h.Above}, {"-", h.Old}, {"+", h.New}} {
			for line := range strings.Lines(side[1]) {
				lines = append(lines, side[0]+strings.TrimRight(line, "\r\n"))
			}
		}
		if s.masked { // a piece of a file does not show which of its values are secret
			lines = []string{" hidden while secrets are"}
		}
		title := fmt.Sprint(cmp.Or(pane.ShortName(h.File), "new file"), ":", h.Line)
		sections = append(sections, preview.Section{Title: title, Lines: lines})
	}
	return sections
}

func revertHunk(s *screen) mode.Effect {
	hunks, i := s.Now().Files.Hunks(), s.preview.Section()
	if i < 0 || i >= len(hunks) {
		return mode.Say("there is no change to revert")
	}
	next, err := s.Now().WithFiles(s.Now().Files.Revert(hunks[i]))
	if err != nil {
		return mode.Complain("this change cannot be reverted by itself: %s", secret.Error(err))
	}
	return mode.Commit{Next: next, Undoes: true, Done: fmt.Sprintf("reverted the change at line %d; %s brings it back", hunks[i].Line, s.keys.Key(keymap.Undo))}
}
