package source

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
)

// PassesFiles reports whether the tool gives Helm its values as files and flags.
// The others read them with code of their own, which is the same for each Helm.
func (t Tool) PassesFiles() bool {
	return slices.Contains([]Tool{ArgoCD, K3s, Helmfile, Kustomize, Helm}, t)
}

// Helm returns the version of Helm in the release's tool, and how that installs it.
func (r *Release) Helm() model.HelmChoice {
	spec, choice := r.object.at("spec"), helm.Default()
	switch r.Tool {
	case Flux:
		return fluxHelm(r)
	case ArgoCD:
		choice, _ = nearestInstallation(r, helm.ArgoCD.Current())
		choice.Apply = helm.ArgoCDClientSide
		if options := spec.at("syncPolicy", "syncOptions").texts(); slices.Contains(options, "ServerSideApply=true") && !slices.Contains(options, "Replace=true") {
			choice.Apply = helm.ArgoCDServerSide
		}
	case K3s:
		choice = helm.KlipperHelm.Current()
		if _, tag, _ := strings.Cut(spec.at("jobImage").text(), "klipper-helm:"); tag != "" {
			tag, _, _ = strings.Cut(tag, "@")
			shown, _ := helm.KlipperHelm.At(tag)
			choice = shown.Over(choice)
		}
	case Fleet:
		choice = helm.Fleet.Current()
		if r.object.at("helm", "takeOwnership").isTrue() {
			choice.Apply = helm.ClientSide
		}
	case HelmOperator, Kubeapps:
		choice = helm.Retired(string(r.Tool))
	case Kustomize: // it only runs helm template
		choice.Apply = helm.ClientSide
	case Helmfile, Helm:
	}
	return choice
}

func fluxHelm(r *Release) model.HelmChoice {
	choice, oldDefaults := nearestInstallation(r, helm.HelmController.Current())
	if choice.Guess && r.object.at("apiVersion").text() == fluxGroup+"/v2beta1" {
		choice = helm.Retired("the API v2beta1")
	}
	install, upgrade := r.object.at("spec", "install", "serverSideApply"), r.object.at("spec", "upgrade", "serverSideApply")
	if (install.value() == false || oldDefaults && !install.isTrue()) && upgrade.text() != "enabled" {
		choice.Apply = helm.ClientSide
	}
	return choice
}

// An installation is a file that shows which release of a controller runs.
type installation struct {
	tool   Tool
	file   string
	choice model.HelmChoice // without a version if the release is left open
	// oldDefaults is Flux's feature gate that keeps Helm 4 from server-side apply.
	oldDefaults bool
}

// nearestInstallation returns what the installations that share the most folders
// with the release, or its cluster, agree on. Otherwise the guess stands.
func nearestInstallation(r *Release, guess model.HelmChoice) (choice model.HelmChoice, oldDefaults bool) {
	from := r.File
	if c := r.view.scope; c != nil && c.whole {
		from = c.dir
	}
	folders := func(name string) []string { return strings.Split(r.view.absolute(name), string(filepath.Separator)) }
	own, most, agreed := folders(from), -1, true
	for _, i := range r.view.installed() {
		theirs, shared := folders(i.file), 0
		for shared < min(len(own), len(theirs)) && own[shared] == theirs[shared] {
			shared++
		}
		if i.tool != r.Tool || shared < most {
			continue
		}
		if i.oldDefaults {
			oldDefaults = true
		} else if shared > most {
			choice, most, agreed = i.choice, shared, true
		} else {
			agreed = agreed && i.choice.Version == choice.Version
		}
	}
	if !agreed {
		return guess, oldDefaults
	}
	return choice.Over(guess), oldDefaults
}

// signs are the images and addresses that hold a controller's release.
var signs = []struct {
	pattern
	tool       Tool
	controller helm.Controller
}{
	{signPattern("fluxcd/helm-controller", `:`), Flux, helm.HelmController},
	{signPattern("fluxcd/flux2", `(?:/releases/download/|/\S*\?ref=)`), Flux, helm.Flux},
	{signPattern("argoproj/argocd", `:`), ArgoCD, helm.ArgoCD},
	{signPattern("argoproj/argo-cd", `(?:/|/refs/tags/|\S*\?ref=)`), ArgoCD, helm.ArgoCD},
}

func signPattern(word, before string) pattern {
	return pattern{word, regexp.MustCompile(`^[^#]*` + word + before + `(v\d+\.\d+\.\d+)`)}
}

var (
	namesOldDefaults = pattern{"UseHelm3Defaults", regexp.MustCompile(`^[^#]*UseHelm3Defaults=true`)}
	namesInstaller   = regexp.MustCompile(`(?m)^[^#\n]*\b(kind|chart|name|url|repoURL)["']?: *["']?(FluxInstance|(\S*/)?(argo-cd|flux-instance))["']?,?\s*(#.*)?$`)
)

var installerWords = []string{"FluxInstance", "flux-instance", "argo-cd"}

func holdsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// mayInstall reports whether findInstallations could find anything in a text.
func mayInstall(text string) bool {
	for _, s := range signs {
		if strings.Contains(text, s.word) {
			return true
		}
	}
	return strings.Contains(text, namesOldDefaults.word) || holdsAny(text, installerWords)
}

func findInstallations(r *Repository) (found []installation) {
	for _, file := range sortedKeys(r.referable()) {
		data := r.referable()[file]
		text, _ := model.DecodeText(data)
		add := func(tool Tool, c helm.Controller, release string) {
			choice, _ := c.At(release)
			choice.Why += " (" + r.fromRoot(file) + ")"
			found = append(found, installation{tool: tool, file: file, choice: choice})
		}
		for _, s := range signs {
			if !strings.Contains(text, s.word) {
				continue
			}
			for line := range strings.Lines(text) {
				if strings.Contains(line, s.word) {
					if m := s.line.FindStringSubmatch(line); m != nil {
						add(s.tool, s.controller, m[1])
					}
				}
			}
		}
		if strings.Contains(text, namesOldDefaults.word) && mentions(namesOldDefaults, data) {
			found = append(found, installation{tool: Flux, file: file, oldDefaults: true})
		}
		if holdsAny(text, installerWords) && namesInstaller.MatchString(text) {
			objects, _ := r.objects(file, data) // the check of that file reports its faults
			for _, object := range objects {
				installers(object, add)
			}
		}
	}
	return found
}

// installers reports the releases that an object asks of the Flux operator or of Argo CD's chart.
func installers(object node, add func(Tool, helm.Controller, string)) {
	for _, instance := range []node{object.at("spec"), object.at("spec", "values", "instance"), object.at("instance")} {
		if version := instance.at("distribution", "version").text(); version != "" {
			add(Flux, helm.Flux, version)
		}
	}
	// Each tool names a chart beside its version.
	uses := slices.Concat(sourcesOf(object), object.at("dependencies").items(), object.at("helmCharts").items(),
		object.at("releases").items(), []node{object.at("spec"), object.at("spec", "chart", "spec")})
	for _, use := range uses {
		version := use.at("version").text() + use.at("targetRevision").text() + use.at("ref", "tag").text()
		if name := cmp.Or(use.at("chart").text(), use.at("url").text(), use.at("name").text()); path.Base(name) == "argo-cd" && version != "" && !use.at("path").isSet() {
			add(ArgoCD, helm.ArgoCDChart, version)
		}
	}
}
