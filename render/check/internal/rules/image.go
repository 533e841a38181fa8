package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

var imageRule = Rule{
	ID:         finding.RuleImage,
	Doc:        "An image's registry or tag is given twice.",
	Reclassify: reclassifyImage,
	Try:        doubledImages,
}

// registryOf splits an image into its registry, which may be "", and the rest.
func registryOf(image string) (registry, rest string) {
	first, rest, found := strings.Cut(image, "/")
	if !found || !strings.ContainsAny(first, ".:") && first != "localhost" {
		return "", image
	}
	return first, rest
}

// doubledIn returns what the chart's way of putting an image together repeats of
// a value of the user's, or nil. It proposes to move that part to the key that the chart has for it.
func doubledIn(in *probe.Inputs, key model.Path, text, image string) *finding.Raw {
	before, after, found := strings.Cut(image, text)
	if strings.HasSuffix(text, "/") || !found {
		return nil
	}
	// sibling returns the key beside the user's that gives a part of the image.
	sibling := func(part string, names ...string) model.Path {
		entries, _ := in.Default(key.Parent()).(model.Values)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if other := key.Parent().Child(name); !other.Equal(key) && (probe.ScalarText(in.Value(other)) == part || slices.Contains(names, name)) {
				return other
			}
		}
		return nil
	}
	own, path := registryOf(text)
	if front, ok := strings.CutSuffix(before, "/"); ok && own != "" && !strings.Contains(front, "/") && !isMirror(in, front, own) {
		f := warning(key, fmt.Sprintf("this names the registry %s, and the chart puts %s in front of it, which makes the image %s", own, front, kube.Show(image)))
		if own == front {
			f.Proposals = []finding.Proposal{finding.Propose("Remove the registry", true, model.Set(key, path))}
		} else if other := sibling(front); other != nil {
			f.Proposals = []finding.Proposal{finding.Propose(fmt.Sprintf("Move the registry to %s", other), !in.Sets(other), model.Set(other, own), model.Set(key, path))}
		}
		return f
	}
	name, tag, tagged := strings.Cut(path, ":")
	if added, ok := strings.CutPrefix(after, ":"); ok && tagged && added != "" && !strings.Contains(name, "@") {
		f := warning(key, fmt.Sprintf("this has a tag, and the chart adds another, so %s cannot be pulled", kube.Show(image)))
		if other := sibling(added, versionWords...); other != nil {
			f.Proposals = []finding.Proposal{finding.Propose(fmt.Sprintf("Move the tag to %s", other), !in.Sets(other) || tag == added,
				model.Set(other, tag), model.Set(key, strings.TrimSuffix(text, ":"+tag)))}
		}
		return f
	}
	return nil
}

// isMirror reports whether the user may mean one registry in front of another: a
// mirror that they chose themselves, with a folder for each registry.
func isMirror(in *probe.Inputs, front, behind string) bool {
	if registry, _ := registryOf(front + "/x"); registry == "" {
		return true
	}
	return front != behind && !slices.Contains(publicRegistries, front) && slices.ContainsFunc(in.Nodes(), func(n probe.Node) bool {
		text, _ := n.Value.(string)
		return strings.TrimSuffix(text, "/") == front && in.Default(n.Key) != n.Value
	})
}

// reclassifyImage explains an invalid reference by the part that it has twice. The finding keeps its rule.
func reclassifyImage(in *probe.Inputs, pr *probe.Problem, c blame.Cause, f *finding.Raw) bool {
	image, _ := pr.Value.(string)
	text, _ := c.Value.(string)
	if pr.Failure != nil || pr.Rule != finding.RuleField || pr.Field.Last().Key() != "image" || text == "" {
		return false
	}
	twice := doubledIn(in, c.Key, text, image)
	if twice != nil {
		f.Message, f.Proposals = twice.Message, twice.Proposals
	}
	return twice != nil
}

// doubledImages looks at the images of pods and of custom resources.
func doubledImages(p *Pass) {
	var images []probe.Match
	for _, o := range p.Base.Objects {
		for _, t := range o.Texts() {
			if t.Field.Last().Key() != "image" || o.Typed != nil && o.Pod == nil {
				continue
			}
			_, rest := registryOf(t.Value)
			name, _, _ := strings.Cut(rest, "@")
			if second, _ := registryOf(rest); second != "" || strings.Count(name, ":") > 1 {
				images = append(images, probe.Match{Rendered: o, Text: t})
			}
		}
	}
	for _, image := range images {
		for key, text := range p.changedTexts() {
			if f := doubledIn(p.Inputs, key, text, image.Value); f != nil && !p.warned(key) && p.feeds(key, image) {
				p.report(p.withTargets(f, slices.DeleteFunc(slices.Clone(images), func(other probe.Match) bool { return other.Value != image.Value })))
			}
		}
	}
}
