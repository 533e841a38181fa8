package core

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/files"
)

// baselineName is that of the file unless the settings name another.
const baselineName = ".helm-tweak-baseline.json"

// baselineVersion changes with the file's form, and with how a finding's ID is made.
const baselineVersion = 1

// A baseline is the findings that a team has accepted.
type baseline struct {
	name    string // absolute
	entries []baselineEntry
	muted   []string // the rules that a flag leaves out of this run, whose entries stay
}

// A baselineEntry accepts one mistake. It has no line and no message, which move and hold values.
type baselineEntry struct {
	// File is from the baseline's folder. It has the mistake or else, with Release, declares the release that has it.
	File     string         `json:"file"`
	Release  string         `json:"release,omitempty"`
	Rule     string         `json:"rule"`
	Severity check.Severity `json:"severity"`
	Key      string         `json:"key,omitempty"`
	ID       string         `json:"id"`
}

// openBaseline reads the baseline that applies to the target. A missing one is empty.
func (q *request) openBaseline() (*baseline, error) {
	start := q.settingsStart()
	config, err := q.config(start)
	if err != nil {
		return nil, err
	}
	b := &baseline{name: config.Baseline, muted: q.Checks.Ignored}
	for dir := files.RealPath(start); b.name == "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, baselineName)); err == nil {
			b.name = filepath.Join(dir, baselineName)
		}
	}
	if b.name == "" {
		folder := filepath.Dir(config.Settings)
		if config.Settings == "" {
			folder = q.repository(start).Root()
		}
		b.name = filepath.Join(folder, baselineName)
	}
	b.name = filepath.Join(files.RealPath(filepath.Dir(b.name)), filepath.Base(b.name))
	return b, b.read()
}

func (b *baseline) read() error {
	data, err := files.Read(b.name)
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	var stored struct {
		Version  int
		Findings []baselineEntry
	}
	err = json.Unmarshal(data, &stored)
	if stored.Version > baselineVersion {
		return fmt.Errorf("%s is a baseline of version %d, which needs a newer helm-tweak", b.name, stored.Version)
	}
	place := b.name
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		place = fmt.Sprint(place, ":", 1+bytes.Count(data[:broken.Offset], []byte("\n")))
	} else if err != nil || stored.Version != baselineVersion {
		err = errors.New("it must have a version and a list of findings")
	}
	if b.entries = stored.Findings; err != nil {
		return fmt.Errorf("%s: this is no baseline: %w; after a merge, keep the entries of both sides", place, err)
	}
	return nil
}

// write puts each entry on a line of its own, in a fixed order, so that git merges two changes.
func (b *baseline) write() error {
	lines := make([][]byte, len(b.entries))
	for i, e := range b.entries {
		line, _ := json.Marshal(e) // it holds only strings
		lines[i] = append([]byte("\n    "), line...)
	}
	slices.SortFunc(lines, bytes.Compare)
	return os.WriteFile(b.name, fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"findings\": [%s\n  ]\n}\n", baselineVersion, bytes.Join(lines, []byte(","))), 0o644)
}

func (b *baseline) entryFor(f check.Finding) baselineEntry {
	e, file := baselineEntry{Rule: f.Rule, Severity: f.Usual, Key: f.Key.String(), ID: f.ID}, f.File
	if !f.Own {
		file, e.Release = f.Home.File, f.Release
	}
	if rel, err := filepath.Rel(filepath.Dir(b.name), files.RealPath(file)); err == nil && file != "" && (f.Own || filepath.IsLocal(rel)) {
		e.File = filepath.ToSlash(rel)
	}
	return e
}

func (b *baseline) fileOf(e baselineEntry) string {
	return filepath.Join(filepath.Dir(b.name), filepath.FromSlash(e.File))
}

// A mistake is one cause of findings, in however many releases they show.
type mistake struct {
	entry baselineEntry
	at    check.Place
	nth   int // among those of one release that are otherwise alike
}

// mistakesOf returns that of each of the findings of one release or skip.
func (b *baseline) mistakesOf(findings []check.Finding) (all []mistake) {
	seen := map[mistake]int{}
	for _, f := range findings {
		m := mistake{entry: b.entryFor(f), at: check.Place{File: f.File, Line: f.Line}}
		seen[m]++
		m.nth = seen[m]
		all = append(all, m)
	}
	return all
}

// take marks as accepted those of some mistakes that have an entry, and uses that entry up. An entry goes to a
// mistake on its very key first, then to one that has moved in its list, and if its file is gone, to one in another file.
func (b *baseline) take(mistakes []mistake, accepted map[mistake]bool) {
	free := map[string][]baselineEntry{}
	for _, e := range b.entries {
		free[e.ID] = append(free[e.ID], e)
	}
	for _, fits := range []func(e, found baselineEntry) bool{
		func(e, found baselineEntry) bool { return e.File == found.File && e.Key == found.Key },
		func(e, found baselineEntry) bool { return e.File == found.File },
		func(e, found baselineEntry) bool {
			_, err := os.Stat(b.fileOf(e))
			return e.Key == found.Key && errors.Is(err, fs.ErrNotExist)
		},
	} {
		for _, m := range mistakes {
			found := m.entry
			i := slices.IndexFunc(free[found.ID], func(e baselineEntry) bool {
				return !accepted[m] && e.Release == found.Release && !found.Severity.Above(e.Severity) && fits(e, found)
			})
			if i >= 0 {
				accepted[m], free[found.ID] = true, slices.Delete(free[found.ID], i, i+1)
			}
		}
	}
	b.entries = slices.Concat(slices.Collect(maps.Values(free))...)
}

// rivals returns the mistakes of releases outside a check, in the files where one inside it is about to take an entry that may be theirs.
func (b *baseline) rivals(verdicts []Verdict, covered coverage) (mistakes []mistake) {
	asked := map[string]bool{}
	for _, v := range verdicts {
		for _, f := range v.Findings {
			own := b.entryFor(f)
			if covered.unchanged == nil || !f.Own || f.Unchecked || asked[f.File] ||
				!slices.ContainsFunc(b.entries, func(e baselineEntry) bool { return e.ID == own.ID && e.File == own.File }) {
				continue
			}
			asked[f.File] = true
			for _, other := range covered.unchanged(f.File) {
				mistakes = append(mistakes, b.mistakesOf(other.Findings)...)
			}
		}
	}
	return mistakes
}

// BaselineUse says what a check made of the baseline.
type BaselineUse struct {
	File string
	// Accepted counts the mistakes that it silenced, and Stale its entries whose mistakes are gone.
	Accepted, Stale int
	// Written says that it now has all that was found, and no stale entry.
	Written bool
}

// apply takes the accepted findings out of some verdicts. With write it first accepts them all.
func (b *baseline) apply(verdicts []Verdict, covered coverage, write bool) (BaselineUse, error) {
	use := BaselineUse{File: b.name, Written: write}
	if dir, err := os.Getwd(); err == nil {
		rel, _ := filepath.Rel(files.RealPath(dir), b.name)
		use.File = cmp.Or(rel, b.name)
	}
	if len(b.entries) == 0 && !write {
		return use, nil
	}
	// What a revision has too comes first, so that its entries are not left over for new mistakes.
	accepted, found := map[mistake]bool{}, make([][]mistake, len(verdicts))
	var earlier []mistake
	for i, v := range verdicts {
		earlier, found[i] = append(earlier, b.mistakesOf(slices.Concat(v.existing, v.edited))...), b.mistakesOf(slices.Concat(v.Findings, v.quiet))
	}
	b.take(append(earlier, b.rivals(verdicts, covered)...), accepted)
	for _, v := range verdicts {
		for _, m := range b.mistakesOf(v.edited) {
			delete(accepted, m)
		}
	}
	b.take(slices.Concat(found...), accepted)
	left := len(b.entries)
	b.entries = slices.DeleteFunc(b.entries, func(e baselineEntry) bool {
		return e.File != "" && !slices.Contains(b.muted, e.Rule) && covered.file(b.fileOf(e))
	})
	use.Stale = left - len(b.entries)
	counted := map[mistake]bool{}
	for i := range verdicts {
		verdicts[i].drop(func(n int) bool {
			m := found[i][n]
			if (write || accepted[m]) && !counted[m] {
				counted[m], b.entries = true, append(b.entries, m.entry)
			}
			return counted[m]
		})
	}
	if use.Accepted = len(counted); write {
		return use, b.write()
	}
	return use, nil
}
