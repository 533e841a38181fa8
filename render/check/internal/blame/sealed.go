package blame

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// FollowsCipher reports whether a symptom comes and goes with the encrypted
// values, so that it says nothing about the release once they are decrypted.
func FollowsCipher(lab *probe.Lab, s *probe.Symptom) bool {
	if !lab.Sealed() {
		return false
	}
	q := inquiry{lab, s}
	likely, odd := lab.StandIns()
	return slices.ContainsFunc([][]model.Edit{likely, odd}, func(standIns []model.Edit) bool {
		outcome := q.outcome(standIns...)
		return outcome == probe.Cured || outcome == probe.Changed && !inStructure(s)
	})
}

// IsCipher reports whether the fault would be in an encrypted value. No
// stand-in can show that where a field takes only a few values.
func (c Cause) IsCipher(s *probe.Symptom) bool { return model.IsEncrypted(c.Value) && !inStructure(s) }

// inStructure reports whether a symptom is about keys, maps and lists, which SOPS leaves in clear.
func inStructure(s *probe.Symptom) bool {
	return s.Fault == kube.Unknown || s.Fault == kube.BadKey || s.Fault == kube.WrongType && !model.IsLeaf(s.Value)
}
