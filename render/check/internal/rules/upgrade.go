package rules

import "helm-tweak/render/upgrade"

// These take an earlier render or a cluster, so their findings come from Checker.Foresee.
var (
	upgradeRule = Rule{
		ID:  upgrade.RuleUpgrade,
		Doc: "An update in place would be refused: an immutable field, another owner, a conflict, or a pending or outdated record.",
	}
	admissionRule = Rule{
		ID:  upgrade.RuleAdmission,
		Doc: "With `--live`: this cluster refuses an object or its pods, for a quota, a limit, a policy, or something missing or taken.",
	}
	dataLossRule = Rule{
		ID:  upgrade.RuleDataLoss,
		Doc: "An upgrade would delete a claim, volume, namespace or CRD, drop stored values, or make a password anew.",
	}
	driftRule = Rule{
		ID:  upgrade.RuleDrift,
		Doc: "With `--live`: a field in the cluster is not as it was deployed.",
	}
)
