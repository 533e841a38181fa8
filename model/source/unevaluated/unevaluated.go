// Package unevaluated recognises the programs that install charts and are not
// evaluated here, so that their releases are said to be missing.
package unevaluated

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/parallel"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// Driver finds only skips, one for each file.
var Driver = release.Driver{Tool: "unevaluated", Indexes: mayInstall, Find: find}

// A sign is the text by which a tool's file shows that it installs a chart.
type sign struct {
	who  string
	word string // that the file must have
	line *regexp.Regexp
}

const releaseKinds = `(Application|ApplicationSet|HelmRelease|HelmChart)\b`

var (
	manifestSigns = []sign{
		{"Ansible", "chart_ref", regexp.MustCompile(`(?m)^[^#\n]*\bchart_ref[:=]`)},
		{"Skaffold", "skaffold/v", regexp.MustCompile(`(?m)^[ \t-]*helm:`)},
		{"Pulumi", "kubernetes:helm.sh/", regexp.MustCompile(`type: *["']?kubernetes:helm\.sh/v\d:`)},
		{"Fleet", "fleet.cattle.io/", regexp.MustCompile(`(?m)^kind: *Helm(Op|App)\b`)},
		{"Crossplane", "helm.crossplane.io/", regexp.MustCompile(`(?m)^[ \t-]*kind: *Release\b`)},
		{"Cluster API", "addons.cluster.x-k8s.io/", regexp.MustCompile(`(?m)^kind: *HelmChartProxy\b`)},
		{"Ansible", ".k8s:", regexp.MustCompile(`(?m)^[ \t-]+kind: *` + releaseKinds)},
		{"a step of the pipeline", "HelmDeploy@", regexp.MustCompile(`(?m)^[ \t-]*command: *["']?(install|upgrade)\b`)},
		{"a step of the pipeline", "-helm-chart", regexp.MustCompile(`(?m)^[ \t-]*helm/(install|upgrade)-helm-chart\b`)},
		{"a step of the pipeline", "drone-helm", regexp.MustCompile(`(?m)^[ \t-]*image:.*/drone-helm`)},
		{"a step of the pipeline", "k8s-bake", regexp.MustCompile(`(?m)^[ \t]*helmChart:`)},
	}
	// template is a manifest in a file that something else fills in, or in a script's text.
	template = sign{"a template", "apiVersion", regexp.MustCompile(`(?m)^kind: *["']?` + releaseKinds)}
	jsonnet  = sign{"Jsonnet", "apiVersion", regexp.MustCompile(`\bkind["']?: *["']` + releaseKinds)}
	tanka    = sign{"Tanka", "helm", regexp.MustCompile(`\bhelm\.template\(`)}
	pulumi   = sign{"Pulumi", "ulumi", regexp.MustCompile(`(?i)\bhelm[./]?v[34](\.(New)?(Release|Chart)\b| import\b|["';])`)}

	pulumiLanguages = []string{".ts", ".js", ".py", ".go", ".cs", ".fs", ".java"}
	templateEndings = []string{".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl", ".template", ".envsubst", ".erb", ".mustache", ".hbs", ".in"}
)

// offset returns where a text has the sign, or -1.
func (s sign) offset(text string) int {
	if strings.Contains(text, s.word) {
		if at := s.line.FindStringIndex(text); at != nil {
			return at[0]
		}
	}
	return -1
}

func mayInstall(text string) bool {
	return slices.ContainsFunc(manifestSigns, func(s sign) bool { return s.offset(text) >= 0 }) || helmCommand(text) >= 0 || helmAction(text) >= 0
}

func find(d *release.Discovery) {
	t := d.View.Tree
	files := slices.Concat(t.Listing().Files, t.HiddenFiles())
	projects, skips := t.FilesCalled("Pulumi.yaml", "Pulumi.yml"), make([]*release.Skip, len(files))
	parallel.For(len(files), func(i int) {
		file, ext := files[i], filepath.Ext(files[i])
		_, indexed := d.View.Repo.Index.Texts()[file]
		var signs []sign
		switch {
		case ext == ".yaml" || ext == ".yml":
			if !indexed && i < len(t.Listing().Files) {
				return
			}
			signs = manifestSigns
		case ext == ".jsonnet" || ext == ".libsonnet":
			signs = []sign{tanka, jsonnet}
		case slices.Contains(templateEndings, ext) && !tree.IsTemplate(t.Absolute(file)):
			signs = append([]sign{template}, manifestSigns...)
		case slices.Contains(pulumiLanguages, ext) && slices.ContainsFunc(projects, func(p string) bool { return t.Holds(filepath.Dir(p), file) }):
			signs = []sign{pulumi}
		case hasScriptName(file):
			signs = []sign{template}
		case !mayBeScript(file):
			return
		}
		if !slices.Contains(strings.Split(path.Dir(t.FromRoot(file)), "/"), "vendor") {
			skips[i] = skipOf(d.View, file, signs)
		}
	})
	for _, skip := range skips {
		if skip != nil {
			d.Found.Skips = append(d.Found.Skips, *skip)
		}
	}
}

// skipOf looks for some signs in a file, and then for a helm command.
func skipOf(v release.View, file string, signs []sign) *release.Skip {
	text := textOf(v, file)
	who, at := "", -1
	for _, s := range signs {
		if at < 0 {
			who, at = s.who, s.offset(text)
		}
	}
	if at < 0 && runsCommands(file, text) {
		who, at = "a helm command", helmCommand(text)
		if at < 0 {
			who, at = "a Helm action", helmAction(text)
		}
	}
	if at < 0 {
		return nil
	}
	skip := release.Skip{File: file, Line: 1 + strings.Count(text[:at], "\n"),
		Reason: fmt.Sprintf("%s installs a chart here, and is not evaluated; declare the release under `releases:` in .helm-tweak.yaml", who)}
	return new(skip.Reading(func(set *release.FileSet) {
		addScript(set, file)
		addIncluders(set, file)
		if who == "Ansible" || filepath.Ext(file) == ".j2" || isAnsible.MatchString(text) {
			addAnsibleVariables(set)
		}
	}))
}
