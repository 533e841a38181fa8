package unevaluated

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

var (
	shellVariable = regexp.MustCompile(`\$\{\{.*?\}\}|\$\(?[A-Za-z_]\w*\)?`)
	unknownPart   = regexp.MustCompile(`\{\{.*?\}\}|\$\{.*?\}`)
	pathWord      = regexp.MustCompile(`[\w./*-]+`)
)

// addNamed adds the values files and charts that a text could name, from the top or from its own folder.
func addNamed(set *release.FileSet, file, text string) {
	text = shellVariable.ReplaceAllLiteralString(text, "${x}")
	set.AddNamedInText("", text)
	for _, word := range pathWord.FindAllString(unknownPart.ReplaceAllString(text, "*"), -1) {
		// An unknown start is most often one of those two folders.
		if word = strings.TrimLeft(word, "*/"); strings.Trim(word, "*/-") != "" && (!tree.IsGlob(word) || strings.Contains(word, "/")) {
			for _, dir := range []string{set.View.Tree.Root, filepath.Dir(file)} {
				if tree.IsManifestName(word) {
					set.AddValues(dir, word)
				} else {
					set.AddChart(release.JoinUnknown(dir, word))
				}
			}
		}
	}
}

var (
	// takesIn matches the rest of a command that takes in files of any name, as code or as text.
	takesIn = regexp.MustCompile(`(?m)(?:(?:^|[\s;&(])(?:-?include|sinclude|import|source|\.|cat|<|dotenv:|--post-renderer)[ \t=]|--set-file[ =]\S*?=|\(<)([^\n;|&>]*)`)
	// jinjaName matches a template that Ansible fills in.
	jinjaName = regexp.MustCompile(`[\w.-]+\.j2\b`)
	isAnsible = regexp.MustCompile(`(?m)^[ -] (?:hosts|import_playbook):|^[ \t-]*ansible\.builtin\.`)

	variableFolders = []string{"group_vars", "host_vars", "defaults", "vars", "inventory", "inventories"}
	inventoryName   = regexp.MustCompile(`^(hosts|inventory)(\.(ini|ya?ml))?$`)
)

func textOf(v release.View, file string) string {
	data, _ := v.Read(file) // what cannot be read shows nothing
	text, _ := model.DecodeText(data)
	return text
}

// includedBy returns the paths that a script takes in, with a star for each unknown part but the first.
func includedBy(text string) (names []string) {
	text = unknownPart.ReplaceAllString(shellVariable.ReplaceAllLiteralString(text, "*"), "*")
	for _, m := range takesIn.FindAllStringSubmatch(text, -1) {
		for _, word := range pathWord.FindAllString(m[1], -1) {
			if strings.HasPrefix(word, "*/") {
				word = word[1:]
			}
			if word = strings.TrimLeft(word, "/"); strings.Trim(word, "*/.-") != "" {
				names = append(names, word)
			}
		}
	}
	return names
}

// addScript adds a file and what it names, and so on for the scripts that it takes in.
func addScript(set *release.FileSet, file string) {
	if !set.FirstVisit("script", file) {
		return
	}
	text := textOf(set.View, file)
	addNamed(set, file, text)
	for _, name := range jinjaName.FindAllString(text, -1) {
		set.AddValues(set.View.Tree.Root, "**/"+name)
	}
	for _, name := range includedBy(text) {
		for _, dir := range []string{set.View.Tree.Root, filepath.Dir(file)} {
			for _, included := range set.AddValues(dir, name) {
				if hasScriptName(included) && !set.View.Tree.LeadsOut(included) {
					addScript(set, included)
				}
			}
		}
	}
}

// addIncluders adds the scripts that take in a file, since they may set its variables.
func addIncluders(set *release.FileSet, file string) {
	set.AddIf(func(other string) bool {
		return hasScriptName(other) && !set.View.Tree.LeadsOut(other) && slices.ContainsFunc(includedBy(textOf(set.View, other)), func(name string) bool {
			matches, _ := path.Match(path.Base(name), filepath.Base(file)) // a bad pattern matches nothing
			return matches
		})
	})
}

// addAnsibleVariables adds the inventories, variables files and plays, any of which may set any task's variables.
func addAnsibleVariables(set *release.FileSet) {
	set.AddIf(func(file string) bool {
		folders := strings.Split(path.Dir(set.View.Tree.FromRoot(file)), "/")
		return slices.ContainsFunc(folders, func(name string) bool { return slices.Contains(variableFolders, name) }) ||
			inventoryName.MatchString(filepath.Base(file)) || tree.IsManifestName(file) && !set.View.Tree.LeadsOut(file) && isAnsible.MatchString(textOf(set.View, file))
	})
}
