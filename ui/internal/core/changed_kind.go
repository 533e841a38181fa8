package core

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/render/upgrade"
)

// slipIn returns the error of a release that is gone only because its manifest's kind or API group now has a slip in it.
func (q *request) slipIn(gone *source.Release) (check.Finding, bool) {
	typeOf := func(object model.Values) [2]string {
		group, _, _ := strings.Cut(upgrade.Text(object, "apiVersion"), "/")
		return [2]string{upgrade.Text(object, "kind"), group}
	}
	was := typeOf(gone.Decl.Object.Values())
	data, _ := q.files.Read(gone.File) // then the release is gone with its file
	documents, _ := model.ParseDocuments(gone.File, data)
	for _, d := range documents {
		is := typeOf(d.Values())
		if was[0] == "" || upgrade.Text(d.Values(), "metadata", "name") != gone.Decl.Object.Name() || is[0] != was[0] && is[1] != was[1] {
			continue
		}
		for i, field := range []string{"kind", "apiVersion"} {
			if distance := levenshtein.ComputeDistance(was[i], is[i]); distance == 1 || distance == 2 {
				at, _ := d.Locate(model.Keys(field))
				return check.Finding{Rule: check.RuleRelease, Severity: check.Error, File: gone.File, Line: at.Line, Column: at.Column, Source: d.Line(at.Line),
					Message: fmt.Sprintf("%s has become %s, which declares no release", was[i], is[i])}, true
			}
		}
	}
	return check.Finding{}, false
}
