package render

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"helm-tweak/model/helm"
)

var sourceLine = regexp.MustCompile(`# Source: [^/]+/(.+)`)

// showOnly picks manifests as --show-only does. Helm splits its printed output
// again for this, so of a file in crds/ it shows only the first document.
func showOnly(sdk helm.SDK, all []*Manifest, patterns []string) (shown []*Manifest, missing *Failure) {
	var candidates []*Manifest
	var names []string
	for _, m := range all {
		header := strings.TrimPrefix(m.header(), "---\n")
		for _, part := range sdk.Split(header + m.Text + m.tail + "\n") {
			match := sourceLine.FindStringSubmatch(part.Text)
			if match == nil {
				continue
			}
			candidate := m
			if text, headed := strings.CutPrefix(part.Text, header); !headed || text != m.Text {
				candidate = new(*m)
				candidate.Text, candidate.bare, candidate.generated, candidate.original = text, !headed, nil, nil
			}
			if part.Tail != candidate.tail {
				candidate = new(*candidate)
				candidate.tail = part.Tail
			}
			candidates, names = append(candidates, candidate), append(names, match[1])
		}
	}
	for _, pattern := range patterns {
		before := len(shown)
		for i, name := range names {
			if matched, _ := filepath.Match(filepath.ToSlash(pattern), name); matched {
				shown = append(shown, candidates[i])
			}
		}
		if len(shown) == before && missing == nil {
			detail := fmt.Sprintf("could not find template %s in chart", pattern)
			missing = &Failure{Kind: FailureOptions, Message: detail + "; --show-only takes a path such as templates/service.yaml that renders something", Detail: detail}
		}
	}
	return shown, missing
}
