package workspace

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
)

// This file is about charts that nothing in the repository deploys. Whatever does may give them more values.

const pipelineToken = "__pipeline__"

var pipelinePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pipelineToken) })

// IsUndeployed reports whether a pipeline that is not known here may add to the release's values.
func (r *Release) IsUndeployed() bool { return r.Declared != nil && r.Declared.Undeployed }

// Lacks reports whether nothing gives a key a value, and the user has not left it empty either.
func (r *Release) Lacks(key model.Path) bool {
	i, set := r.Layers.Setter(key)
	v, _ := model.Lookup(r.Defaults(), key)
	return len(key) > 0 && !key.InList() && (!set || r.Layers[i].IsDefaults()) && (v == nil || v == "" || model.IsLeaf(v) && (model.TypeOf(v) == model.TypeMap || model.TypeOf(v) == model.TypeList))
}

// leaveToPipeline puts a token at each of some keys that no file gives, and makes
// placeholders of them and of the errors that come from other such keys.
func (r *Release) leaveToPipeline(assumed []model.Path) {
	home, _ := model.ParseDocument(r.Declared.File, nil) // nothing is valid YAML
	var notes []check.Finding
	for _, key := range assumed {
		if !r.Lacks(key) {
			continue
		}
		flag := &model.Flag{Kind: model.FlagString, Arg: key.FlagName() + "=" + pipelineToken, Edit: new(model.Set(key, pipelineToken))}
		r.Layers = append(slices.Clip(r.Layers), model.Layer{Name: "a pipeline", Part: key.String(), Kind: model.StandIn, Flag: flag, Entry: &model.Entry{Document: home}, Token: pipelineToken})
		r.Tokens = append(slices.Clip(r.Tokens), pipelinePattern())
		notes = append(notes, check.Finding{Rule: check.RulePlaceholder, Severity: check.Warning, Key: key, File: r.Declared.File, Line: r.Declared.Line,
			Message: fmt.Sprintf("the chart requires %s and no file gives it, so it is left to a pipeline and not checked", key)})
	}
	own := *r
	r.Review = func(config check.Config, findings []check.Finding, result *render.Result) []check.Finding {
		findings = slices.DeleteFunc(own.Review(config, findings, result), func(f check.Finding) bool {
			return slices.ContainsFunc(notes, func(note check.Finding) bool { return note.Key.Equal(f.Key) })
		})
		for i, f := range findings {
			// A template that fails on a missing key may be blamed on another, for want of a better one.
			if f.Rule == check.RuleTemplate && result != nil && own.lacksMap(result.Failure) {
				f.Key = result.Failure.Keys[0]
			}
			if f.Severity == check.Error && own.Lacks(f.Key) {
				findings[i].Rule, findings[i].Severity = check.RulePlaceholder, check.Warning
				findings[i].Message = fmt.Sprintf("unless a pipeline gives %s: %s", f.Key, f.Message)
				if f.File == "" {
					findings[i].File, findings[i].Line = own.Declared.File, own.Declared.Line
				}
			}
		}
		return append(findings, notes...)
	}
}

func (r *Release) lacksMap(f *render.Failure) bool {
	_, isNil := f.NilField()
	return isNil && len(f.Keys) > 0 && r.Lacks(f.Keys[0])
}
