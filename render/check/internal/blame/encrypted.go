package blame

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// FollowsEncrypted reports whether a problem comes and goes with the encrypted
// values, so that it says nothing about the release once they are decrypted.
func FollowsEncrypted(trials *probe.Trials, pr *probe.Problem) bool {
	if !trials.HasEncrypted() {
		return false
	}
	q := query{trials, pr}
	likely, odd := trials.StandIns()
	return slices.ContainsFunc([][]model.Edit{likely, odd}, func(standIns []model.Edit) bool {
		outcome := q.outcome(standIns...)
		return outcome == probe.Resolved || outcome == probe.Changed && !inStructure(pr)
	})
}

// IsEncrypted reports whether the fault would be in an encrypted value. No
// stand-in can show that where a field takes only a few values.
func (c Cause) IsEncrypted(pr *probe.Problem) bool {
	return model.IsEncrypted(c.Value) && !inStructure(pr)
}

// inStructure reports whether a problem is about keys, maps and lists, which SOPS leaves in clear.
func inStructure(pr *probe.Problem) bool {
	return pr.Fault == kube.Unknown || pr.Fault == kube.BadKey || pr.Fault == kube.WrongType && !model.IsLeaf(pr.Value)
}
