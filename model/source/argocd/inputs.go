package argocd

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/kustomize"
)

func addApplicationSet(s *release.FileSet, object manifest.Node) {
	spec, file := object.At("spec"), object.File()
	templates := []manifest.Node{spec.At("template")}
	for key, v := range model.Walk(spec.At("generators").Value()) {
		at := spec.At("generators").Below(key)
		switch {
		case model.TypeOf(v) != model.TypeMap:
		case at.Field() == "template":
			templates = append(templates, at)
		case at.Field() == "git" && !isOthers(s, at):
			for _, rule := range at.At("files").Items() {
				s.AddValues(s.TopFor(file, rule.At("path").Text()), rule.At("path").Text())
			}
		}
	}
	addApplication(s, templates[0], file)
	for _, own := range templates[1:] {
		merged := model.Merge(templates[0].Values(), withoutBlanks(own.Values(), true))
		if application, err := manifest.FromValues(merged, &manifest.Origin{Parts: []manifest.Part{manifest.PartAt(own.Written(), "")}}); err == nil {
			addApplication(s, application, file)
		}
	}
	s.AddNamedInText("", spec.At("templatePatch").Text())
}

// isOthers reports whether a source is known to be another repository.
func isOthers(s *release.FileSet, source manifest.Node) bool {
	url := source.At("repoURL").Text()
	return !strings.Contains(url, "{{") && s.View.Repo.IsForeign(url, "")
}

func addApplication(s *release.FileSet, application manifest.Node, file string) {
	sources := sourcesOf(application)
	for _, source := range sources {
		dir := ""
		if name := source.At("path").Text(); name != "" && !isOthers(s, source) {
			dir = s.AddGitChart(file, name)
			s.AddValues(dir, OverridePrefix+".yaml")
			s.AddValues(dir, OverridePrefix+"-"+application.Name()+".yaml")
		}
		if plugin := source.At("plugin"); plugin.IsSet() && dir != "" {
			s.AddNamedInText(dir, manifest.YAMLOf(plugin))
			if s.View.Tree.FromRoot(dir) != "." {
				s.AddValues(dir, "*")
			}
			if _, ok := s.View.Tree.KustomizationIn(dir); ok {
				kustomize.AddInputs(s, s.View.Tree.Name(dir), manifest.Node{})
			}
		}
		names := source.At("helm", "valueFiles").Texts()
		for _, p := range source.At("helm", "fileParameters").Items() {
			names = append(names, p.At("path").Text())
		}
		for _, name := range names {
			word, rest, _ := strings.Cut(name, "/")
			ref := slices.IndexFunc(sources, func(other manifest.Node) bool { return other.At("ref").IsSet() && "$"+other.At("ref").Text() == word })
			switch {
			case strings.Contains(name, "://"), ref >= 0 && isOthers(s, sources[ref]):
			case ref >= 0, word == "" && dir != "":
				s.AddValues(s.TopFor(file, rest), rest)
			case dir != "":
				s.AddValues(dir, name)
			case strings.HasPrefix(name, "{{") && len(sources) > 1: // it may begin with a ref
				s.AddValues(s.View.Tree.Root, name)
			}
		}
	}
}
