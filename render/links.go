package render

import (
	"os"
	"path/filepath"
	"slices"

	"helm.sh/helm/v3/pkg/ignore"
)

// checkLinks refuses the chart at from if Helm's loader would follow a symbolic
// link out of the folder within. Messages call the chart path. Faults of other
// kinds, such as a link that leads nowhere, are left for the loader to report.
func checkLinks(within, path, from string) error {
	if within == "" {
		return nil
	}
	within, err := filepath.Abs(within)
	if err != nil {
		return err
	}
	root, err := filepath.EvalSymlinks(within)
	if err != nil {
		return err
	}
	from, err = filepath.Abs(from)
	if err != nil {
		return err
	}
	// The link may be the chart itself, or a folder above it.
	link := ""
	for at := from; at != within && at != root && (isInside(within, at) || isInside(root, at)); at = filepath.Dir(at) {
		if target, err := filepath.EvalSymlinks(at); err != nil || isInside(root, target) {
			break
		}
		link = at
	}
	if link != "" {
		up, _ := filepath.Rel(from, link) // both are absolute
		return leadsOut(filepath.Join(path, up))
	}
	own, err := filepath.EvalSymlinks(from)
	if err != nil {
		return nil
	}
	// A chart from elsewhere, such as a cache, may still link to its own files.
	w := linkWalk{path: path, from: from, allowed: []string{root, own}, rules: ignore.Empty()}
	if err := w.visit(ignore.HelmIgnore, nil); err != nil {
		return err
	}
	if rules, err := ignore.ParseFile(filepath.Join(from, ignore.HelmIgnore)); err == nil {
		w.rules = rules
	}
	w.rules.AddDefaults()
	return w.folder("", []string{own})
}

func isInside(folder, name string) bool {
	rel, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(rel)
}

func leadsOut(link string) *ChartError {
	return &ChartError{File: link, Message: "this symbolic link leads out of the checkout, so it is not read; Argo CD and Flux do not follow it either"}
}

// A linkWalk goes through a chart's folder as Helm's loader does, and reads no file.
type linkWalk struct {
	path, from string
	allowed    []string
	rules      *ignore.Rules
}

// folder visits the entries of a folder. Above holds the real names of that and of those around it.
func (w linkWalk) folder(name string, above []string) error {
	entries, _ := os.ReadDir(filepath.Join(w.from, name))
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			continue
		}
		if err := w.visit(filepath.Join(name, entry.Name()), above); err != nil {
			return err
		}
	}
	return nil
}

func (w linkWalk) visit(name string, above []string) error {
	target, err := filepath.EvalSymlinks(filepath.Join(w.from, name))
	if err != nil {
		return nil
	}
	info, err := os.Stat(target)
	switch {
	case err != nil || w.rules.Ignore(filepath.ToSlash(name), info):
		return nil
	case !slices.ContainsFunc(w.allowed, func(folder string) bool { return isInside(folder, target) }):
		return leadsOut(filepath.Join(w.path, name))
	case info.IsDir() && !slices.Contains(above, target):
		return w.folder(name, append(above, target))
	}
	return nil
}
