package git

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Refs are the full names of a repository's branches and tags.
type Refs []string

// RefsOf lists those of the repository at root.
func RefsOf(root string) (Refs, error) {
	out, err := run(root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes", "refs/tags")
	return strings.Fields(string(out)), err
}

const tagPrefix = "refs/tags/"

var commitID = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// Fixed returns the name for Commit of a revision that is a tag or a commit, or else "".
func (refs Refs) Fixed(revision string) string {
	if tag := tagPrefix + strings.TrimPrefix(revision, tagPrefix); slices.Contains(refs, tag) {
		return tag
	}
	if commitID.MatchString(revision) && !refs.HasBranch(revision) {
		return revision
	}
	return ""
}

// HasBranch reports whether the repository or one of its remotes has a branch.
func (refs Refs) HasBranch(name string) bool {
	name = strings.TrimPrefix(name, "refs/heads/")
	return slices.ContainsFunc(refs, func(ref string) bool {
		remote, isRemote := strings.CutPrefix(ref, "refs/remotes/")
		_, branch, _ := strings.Cut(remote, "/")
		return ref == "refs/heads/"+name || isRemote && branch == name
	})
}

// Highest returns the highest tag in a range of versions, or "".
func (refs Refs) Highest(versions string) (best string) {
	wanted, err := semver.NewConstraint(versions)
	if err != nil {
		return ""
	}
	var highest *semver.Version
	for _, ref := range refs {
		tag, isTag := strings.CutPrefix(ref, tagPrefix)
		if v, err := semver.NewVersion(tag); isTag && err == nil && wanted.Check(v) && (highest == nil || v.GreaterThan(highest)) {
			best, highest = ref, v
		}
	}
	return best
}
