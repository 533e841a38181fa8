package helm

// An Upgrade says how a tool takes a release to its cluster. The zero value is
// helm upgrade without flags.
type Upgrade struct {
	// Install lets a release that is not there be installed.
	Install         bool
	CreateNamespace bool
	Values          StoredValues
	// TakeOwnership adopts objects that are another's, and ForceConflicts fields.
	TakeOwnership, ForceConflicts bool
	// ServerSide, if set, overrules the method of the last revision.
	ServerSide *bool
	// Replace sends each object whole, in place of a patch.
	Replace bool
	// Manager is the name under which it owns fields, if that is not Helm's own.
	Manager string
	// StorageNamespace holds the records, if the release's own does not.
	StorageNamespace string
	// Cluster names where the tool sends it, if that is not the cluster in which the tool runs.
	Cluster string
	// ReinstallsOtherChart has the release uninstalled first when the name of its chart changes.
	ReinstallsOtherChart bool
	// Reconciles marks a controller: it unlocks a pending release, and works from the live objects.
	Reconciles bool
	// SkipCRDs leaves the crds folder out of an install, and UpgradeCRDs puts it into an upgrade.
	SkipCRDs, UpgradeCRDs bool
	// Sync is set if the tool applies what helm template prints, and stores no record.
	Sync *Sync
}

// StoredValues says what an upgrade does with the values of the installed revision.
type StoredValues int

// The ways, after Helm's flags.
const (
	KeepUnlessGiven StoredValues = iota // any value that is given drops them all
	ResetValues
	ReuseValues
	ResetThenReuseValues
)

// A Sync is how Argo CD, or whatever applies a kustomization, treats a release's objects.
type Sync struct {
	// Name and Namespace are those of the Application. Name is empty for another tool.
	Name, Namespace string
	// Options are those of the Application, such as Prune=false. An object's own overrule them.
	Options []string
	// Prunes says that objects are deleted without anyone asking for it.
	Prunes bool
	// Orphans says that they stay when the Application is deleted.
	Orphans bool
	Ignored []IgnoredDifference
}

// An IgnoredDifference is an entry of an Application's ignoreDifferences.
type IgnoredDifference struct {
	Group, Kind, Name, Namespace string
	JSONPointers                 []string
	// Other says that it also picks fields by a jq expression or by their manager.
	Other bool
}
