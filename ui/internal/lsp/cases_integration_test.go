//go:build integration

package lsp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/uri"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/tui/uitest"
)

// TestTheCasesGiveWhatCheckAndTheEditorGive declares each case that has only a values file as a release of one repository.
func TestTheCasesGiveWhatCheckAndTheEditorGive(t *testing.T) {
	root := t.TempDir()
	must(t, os.CopyFS(root, os.DirFS(uitest.Path("testdata/cases"))))
	specs, _ := filepath.Glob(root + "/*/case.json")
	const token = "^SET_BY_PIPELINE$"
	settings, charts := "releases:\n", map[string]string{}
	var names []string
	for _, file := range specs {
		var spec struct{ Args []string }
		must(t, json.Unmarshal([]byte(uitest.Read(t, file)), &spec))
		if args := strings.TrimSuffix(strings.Join(spec.Args, " "), " --placeholder "+token); args != "-f values.yaml" {
			continue
		}
		name := filepath.Base(filepath.Dir(file))
		names, charts[name] = append(names, name), name+"/chart"
		if _, err := os.Stat(filepath.Join(root, charts[name])); err != nil {
			charts[name] = "chart"
		}
		settings += fmt.Sprintf("- {name: release-name, environment: %s, chart: %s, values: [%[1]s/values.yaml]}\n", name, charts[name])
	}
	uitest.Write(t, root+"/.helm-tweak.yaml", settings)
	e, session := start(t, root, "--placeholder", token), &core.Session{}
	defer session.Close()
	var findings, fixes int
	for _, name := range names {
		file := name + "/values.yaml"
		e.edit(file, "", "")
		target := core.Target{Values: []string{e.path(file)}, Checks: core.Checks{Placeholders: []string{token}}}.WithInput(e.path(charts[name]))
		verdict, err := session.Check(t.Context(), target, core.CheckOptions{})
		must(t, err)
		own, diagnostics := e.agrees(verdict, root, file)
		for i, f := range own {
			findings++
			if len(f.Fixes) == 0 {
				continue
			}
			editing, err := session.Edit(t.Context(), target)
			must(t, err)
			editing.Engine.Close()
			actions := e.actions(file, diagnostics[i].Range)
			for _, fix := range f.Fixes {
				fixes++
				fixed, err := editing.Snapshot.ApplyFix(fix)
				must(t, err)
				want, _ := fixed.Files.Read(e.path(file))
				at := slices.IndexFunc(actions, func(a action) bool { return a.Title == fix.Title && len(a.Edit.DocumentChanges) == 1 })
				if at < 0 {
					t.Errorf("%s: %q is not among %+v", name, fix.Title, actions)
				} else if diff := cmp.Diff(string(want), apply(e.texts[file], actions[at].Edit.DocumentChanges[0].Edits...)); diff != "" {
					t.Errorf("%s: %s (-editor +server):\n%s", name, fix.Title, diff)
				}
			}
		}
		e.notify("textDocument/didClose", object{"textDocument": e.document(file)})
	}
	if t.Logf("%d cases, %d findings, %d fixes", len(names), findings, fixes); findings == 0 || fixes == 0 {
		t.Error("nothing was compared")
	}
}

// TestRepositoriesGiveWhatCheckGives takes the cases that are repositories, and the sample ones.
func TestRepositoriesGiveWhatCheckGives(t *testing.T) {
	root := t.TempDir()
	sources := map[string]string{}
	for _, name := range uitest.Repositories(t) {
		sources[name] = uitest.Path("testdata/repos/" + name)
	}
	specs, _ := filepath.Glob(uitest.Path("testdata/cases/*/case.json"))
	for _, file := range specs {
		if strings.Contains(uitest.Read(t, file), `"--chart"`) {
			sources[filepath.Base(filepath.Dir(file))] = filepath.Join(filepath.Dir(file), "chart")
		}
	}
	e, session := start(t, root, "--offline"), &core.Session{}
	defer session.Close()
	var files, findings int
	for name, from := range sources {
		dir := e.path(name)
		must(t, os.CopyFS(dir, os.DirFS(from)))
		e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": []object{{"uri": uri.File(dir), "name": name}}, "removed": []object{}}})
		target := core.Target{Kind: core.ManifestInput, Paths: []string{dir}, Fetcher: remote.Fetcher{Offline: true}}
		verdict, err := session.Check(t.Context(), target, core.CheckOptions{})
		must(t, err)
		listing, err := session.List(t.Context(), target)
		must(t, err)
		var paths []string
		for _, r := range listing.Releases {
			for _, place := range r.Places() {
				paths = append(paths, place.File)
			}
		}
		for _, f := range verdict.Findings {
			if f.Own {
				paths = append(paths, f.File)
			}
		}
		slices.Sort(paths)
		for _, path := range slices.DeleteFunc(slices.Compact(paths), source.IsTemplate) {
			file := strings.TrimPrefix(path, root+"/")
			e.edit(file, "", "")
			own, _ := e.agrees(verdict, dir, file)
			files, findings = files+1, findings+len(own)
			e.notify("textDocument/didClose", object{"textDocument": e.document(file)})
		}
	}
	if t.Logf("%d repositories, %d files, %d findings", len(sources), files, findings); findings == 0 {
		t.Error("nothing was compared")
	}
}

var onlyIn = regexp.MustCompile(` \(only in [^()]*\)$`)

// agrees compares a verdict's findings in an open file with its diagnostics, and returns both if they are the same.
func (e *editor) agrees(verdict core.Verdict, root, file string) ([]check.Finding, []diagnostic) {
	e.Helper()
	var want, got []string
	own := slices.DeleteFunc(slices.Clone(verdict.Findings), func(f check.Finding) bool { return f.File != e.path(file) })
	for _, f := range own {
		severity := slices.Index([]check.Severity{"", check.Error, check.Warning, check.Info}, f.Severity)
		column := model.LineRange(model.Lines(e.texts[file])[max(f.Line-1, 0)], model.Position{Column: f.Column}).Start.Column
		want = append(want, fmt.Sprintln(max(f.Line, 1), column, severity, f.Rule, strings.ReplaceAll(f.Message, root+"/", "")))
	}
	diagnostics := slices.DeleteFunc(e.diagnostics(file), func(d diagnostic) bool {
		return d.RelatedInformation != nil || slices.ContainsFunc(verdict.Untold, func(skip source.Skip) bool {
			return d.Message == "not checked: "+strings.ReplaceAll(skip.Reason, root+"/", "")
		})
	})
	for _, d := range diagnostics {
		got = append(got, fmt.Sprintln(d.Range.Start.Line+1, d.Range.Start.Character+1, d.Severity, d.Code, onlyIn.ReplaceAllString(d.Message, "")))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		e.Errorf("%s (-check +server):\n%s", file, diff)
		return nil, nil
	}
	return own, diagnostics
}
