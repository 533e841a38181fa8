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

// Parse reads a document's head. It fails where Helm does, with Helm's error.
func Parse(text string) (Head, error) {
	var document struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   *struct {
			Name        string            `json:"name"`
			Namespace   any               `json:"namespace"`
			Annotations map[string]string `json:"annotations"`
		} `json:"metadata"`
	}
	if c := CutBlocks(text); c != nil {
		text = c.Rest
	}
	err := yaml.Unmarshal([]byte(text), &document)
	if err != nil {
		err = cmp.Or(yaml.Unmarshal([]byte(text), new(releaseutil.SimpleHead)), err)
	}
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
