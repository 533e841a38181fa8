package render

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/usage"
)

// A SourceLine is a line of one of a chart's files, which is named as in Files.
type SourceLine struct {
	File string
	Line int
}

// LinesReading returns the lines of the templates that can read a key, whatever is switched on.
func (c *Chart) LinesReading(user model.Values, key model.Path) (lines []SourceLine) {
	files := c.Files()
	for _, site := range c.templates().Sites(usage.Scripts(c.defaultScripts(), user), key) {
		if i := slices.IndexFunc(files, func(f File) bool { return f.Name == site.File }); i >= 0 {
			data := files[i].Data
			lines = append(lines, SourceLine{site.File, 1 + bytes.Count(data[:min(site.Offset, len(data))], []byte("\n"))})
		}
	}
	return slices.Compact(lines)
}

// Source returns the text of a file that is named as in Files, and its path on
// disk. That is "" for a file in an archive.
func (c *Chart) Source(name string) (data []byte, onDisk string) {
	folders := map[string]string{} // by those of the members, which may be aliases
	for _, m := range c.members() {
		if len(m.Prefix) > 0 {
			folders[m.Folder] = path.Join(folders[path.Dir(path.Dir(m.Folder))], "charts", m.Chart.Name())
		}
		inner, inside := strings.CutPrefix(name, m.Folder+"/")
		if !inside || strings.HasPrefix(inner, "charts/") {
			continue
		}
		for _, f := range m.Chart.Raw {
			if f.Name == inner {
				data, onDisk = f.Data, pathOnDisk(c.path, c.helm, path.Join(folders[m.Folder], inner))
			}
		}
	}
	if info, err := os.Stat(onDisk); err != nil || info.IsDir() {
		onDisk = ""
	}
	return data, onDisk
}
