package rules

import (
	"fmt"
	"strings"

	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

// foldedBlock matches a block of PEM whose line breaks have become spaces.
var foldedBlock = spelling.Pattern(`(-----BEGIN [A-Z0-9 ]+-----) +([A-Za-z0-9+/]{16}[A-Za-z0-9+/= ]*?) +(-----END [A-Z0-9 ]+-----) *`)

// foldedPEM finds a certificate or key on one line, as YAML makes of one without a | before it.
func foldedPEM(_ *kube.Object, t probe.Text) *probe.ObjectProblem {
	if !strings.Contains(t.Value, "-----BEGIN ") || !foldedBlock().MatchString(t.Value) {
		return nil
	}
	return &probe.ObjectProblem{
		Own: true, Secret: true, Evidence: string(languagePEM),
		Likely: func(n probe.Node) bool { return foldedBlock().MatchString(probe.ScalarText(n.Value)) },
		Problem: kube.Problem{Message: fmt.Sprintf(
			"the PEM in %s has spaces in place of its line breaks, so it cannot be read; YAML keeps them only after a |", kube.FieldName(t.Field))},
	}
}

// pemRepairs gives each block its lines back.
func pemRepairs(text string) (repairs []repair) {
	for _, at := range foldedBlock().FindAllStringSubmatchIndex(text, -1) {
		lines := append([]string{text[at[2]:at[3]]}, strings.Fields(text[at[4]:at[5]])...)
		block := strings.Join(append(lines, text[at[6]:at[7]]), "\n")
		if !strings.HasPrefix(text[at[1]:], "\n") {
			block += "\n"
		}
		repairs = append(repairs, repair{"Restore the line breaks", at[0], at[1], block})
	}
	return repairs
}
