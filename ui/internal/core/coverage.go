package core

import (
	"os"
	"path/filepath"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// A coverage says where a check has seen all there is to find, so that an ignore
// or an entry of the baseline which has matched nothing is known to be idle.
type coverage struct {
	request *request // nil where it covers nothing
	// whole are the releases that were checked and render, and partial the others that were tried.
	whole   map[string]bool
	partial []*source.Release
	// unchanged, if set, checks the releases that read a file and that a change has left out of the check.
	unchanged func(file string) []Verdict
}

func (q *request) coverageOf(releases []*source.Release, verdicts []Verdict) coverage {
	c := coverage{request: q, whole: map[string]bool{}}
	for i, r := range releases {
		if verdicts[i].objects != nil {
			c.whole[r.File+r.FullID] = true
		} else {
			c.partial = append(c.partial, r)
		}
	}
	return c
}

// within returns the repository of the target's path that holds a file or folder, or nil.
func (c coverage) within(name string) *source.Repository {
	if c.request == nil || c.request.picks() || c.request.Kind != ManifestInput {
		return nil
	}
	for _, path := range c.request.Paths {
		if rel, err := filepath.Rel(files.RealPath(path), files.RealPath(name)); err == nil && filepath.IsLocal(rel) {
			repository, _ := c.request.underUnsaved(c.request.repository(path))
			return repository
		}
	}
	return nil
}

// file reports whether every release that reads a file was checked.
func (c coverage) file(name string) bool {
	repository := c.within(name)
	if repository == nil {
		return false
	}
	if _, err := os.Stat(name); err != nil {
		return true
	}
	catalog, name := repository.Catalog(), repository.Name(name)
	_, isBroken := catalog.Unreadable[name]
	return !isBroken && len(catalog.SkipsReading(name)) == 0 &&
		!slices.ContainsFunc(catalog.Readers(name), func(r *source.Release) bool { return !c.whole[r.File+r.FullID] })
}

// ignore reports whether all that an ignore could match was checked.
func (c coverage) ignore(i check.Ignore) bool {
	if i.InComment {
		return c.file(i.At.File)
	}
	return i.At.File != "" && c.within(filepath.Dir(i.At.File)) != nil && !slices.ContainsFunc(c.partial, i.MayMatch)
}

// ignoresOf lists those in the settings and the files of some releases, each once.
func (q *request) ignoresOf(releases []*source.Release, isWanted func(file string) bool) (all []check.Ignore) {
	config, _ := q.config(q.settingsStart()) // the check has read them
	all, seen := slices.Clone(config.Ignore), map[string]bool{config.Settings: true}
	for _, r := range releases {
		if config, _ := q.configOf(r); !seen[config.Settings] {
			seen[config.Settings], all = true, append(all, config.Ignore...)
		}
		for _, name := range slices.Concat(r.Manifests(), r.Files()) {
			if !seen[name] && isWanted(name) {
				text, _ := q.files.Read(name) // then it has no comments
				seen[name], all = true, append(all, check.IgnoresIn(name, text)...)
			}
		}
	}
	return all
}

// idleIgnores is the verdict on those of some ignores that have silenced nothing.
func (q *request) idleIgnores(ignores []check.Ignore, verdicts []Verdict, isCovered func(check.Ignore) bool) (idle Verdict) {
	used := map[check.Ignore]bool{}
	for _, v := range verdicts {
		for _, s := range v.silenced {
			for _, by := range s.By {
				used[by] = true
			}
		}
	}
	var findings []check.Finding
	for _, i := range ignores {
		if used[i] {
			continue
		}
		if f, told := i.Idle(isCovered(i)); told {
			if !i.InComment {
				f.File = q.repository(q.settingsStart()).Name(f.File)
			}
			findings = append(findings, f)
		}
	}
	config, _ := q.config(q.settingsStart()) // the check has read it
	idle.add(config, nil, findings...)
	return idle
}

// idleInLayers is idleIgnores for the values files of a chart.
func (q *request) idleInLayers(s *workspace.Snapshot, v Verdict) Verdict {
	var ignores []check.Ignore
	for _, l := range s.Layers {
		if l.Document != nil {
			ignores = append(ignores, check.IgnoresIn(l.Document.Name(), l.Document.Bytes())...)
		}
	}
	return q.idleIgnores(ignores, []Verdict{v}, func(check.Ignore) bool { return v.objects != nil })
}
