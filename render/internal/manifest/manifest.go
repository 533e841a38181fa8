// Package manifest reads rendered documents and orders them as
// helm template does. Helm's releaseutil does this for a whole release at once
// and forgets positions; here each document is handled alone, so that only
// changed ones are parsed. Tests hold the two to the same answers.
package manifest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"

	"helm-tweak/model/helm"
)

// A Head is what Helm reads from a document, and its namespace.
type Head struct {
	APIVersion, Kind, Name, Namespace string
	Hook                              bool
	Test                              bool // a hook that helm test runs
	Dropped                           bool // a hook of an event that Helm does not know
}

var events = []release.HookEvent{
	release.HookPreInstall, release.HookPostInstall, release.HookPreUpgrade, release.HookPostUpgrade,
	release.HookPreDelete, release.HookPostDelete, release.HookPreRollback, release.HookPostRollback,
}

type headFields struct {
	APIVersion string        `json:"apiVersion"`
	Kind       string        `json:"kind"`
	Metadata   *headMetadata `json:"metadata"`
}

type headMetadata struct {
	Name        string            `json:"name"`
	Namespace   any               `json:"namespace"`
	Annotations map[string]string `json:"annotations"`
}

func readHead(text string) (document headFields, err error) {
	if tree, ok := Tree(text); ok {
		if document, ok := headIn(tree); ok {
			return document, nil
		}
	}
	if err = yaml.Unmarshal([]byte(text), &document); err != nil {
		err = cmp.Or(yaml.Unmarshal([]byte(text), new(releaseutil.SimpleHead)), err)
	}
	return document, err
}

// headIn reports false unless each field has its own type and spelling. Helm's decoder converts some others.
func headIn(tree any) (document headFields, ok bool) {
	top, ok := tree.(map[string]any)
	metadata, isMap := top["metadata"].(map[string]any)
	ok = ok && isMap && speltExactly(top, "apiVersion", "kind", "metadata") && speltExactly(metadata, "name", "namespace", "annotations")
	text := func(value any) string {
		text, isText := value.(string)
		ok = ok && isText
		return text
	}
	document = headFields{text(top["apiVersion"]), text(top["kind"]), &headMetadata{text(metadata["name"]), metadata["namespace"], map[string]string{}}}
	annotations, isMap := metadata["annotations"].(map[string]any)
	for key, value := range annotations {
		document.Metadata.Annotations[key] = text(value)
	}
	return document, ok && (isMap || metadata["annotations"] == nil)
}

func speltExactly(entries map[string]any, names ...string) bool {
	for key := range entries {
		if slices.ContainsFunc(names, func(name string) bool { return key != name && strings.EqualFold(key, name) }) {
			return false
		}
	}
	return true
}

// Parse reads a document's head. It fails where Helm does, with Helm's error.
func Parse(text string) (Head, error) {
	document, err := readHead(text)
	head := Head{APIVersion: document.APIVersion, Kind: document.Kind}
	if document.Metadata == nil {
		return head, err
	}
	head.Name = document.Metadata.Name
	head.Namespace, _ = document.Metadata.Namespace.(string)
	var named string
	named, head.Hook = document.Metadata.Annotations[release.HookAnnotation]
	if head.Hook && err == nil {
		for name := range strings.SplitSeq(named, ",") {
			event := release.HookEvent(strings.ToLower(strings.TrimSpace(name)))
			isTest := event == release.HookTest || event == "test-success"
			head.Test = head.Test || isTest
			head.Dropped = head.Dropped || !isTest && !slices.Contains(events, event)
		}
	}
	return head, err
}

// Guess reads what it can from a document that does not parse, so that a
// broken manifest keeps its title and its place.
func Guess(text string) Head {
	var head Head
	inMetadata := false
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, ":")
		value = strings.Trim(value, " \t\r\n\"'")
		switch {
		case key == "apiVersion":
			head.APIVersion = value
		case key == "kind":
			head.Kind = value
		case inMetadata && key == "  name":
			head.Name = value
		case inMetadata && key == "  namespace":
			head.Namespace = value
		}
		if unicode.IsLetter(rune(line[0])) {
			inMetadata = key == "metadata"
		}
	}
	return head
}

// Compare orders documents: hooks last, and each group by kind.
func Compare(sdk helm.SDK, a, b *Head) int {
	switch {
	case a.Hook && !b.Hook:
		return 1
	case b.Hook && !a.Hook:
		return -1
	case a.Kind == b.Kind:
		return 0
	}
	return cmp.Or(sdk.InstallRank(a.Kind)-sdk.InstallRank(b.Kind), strings.Compare(a.Kind, b.Kind))
}
