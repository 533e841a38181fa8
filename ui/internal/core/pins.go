package core

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/git"
	"helm-tweak/ui/internal/core/workspace"
)

// A pin is what the checkout has of the revision that a git source asks for.
// The working tree stands for a branch, since that is what a change to it proposes.
type pin struct {
	// Revision is nil unless the source names a tag or a commit that is in the history.
	*workspace.Revision
	// absent says that the checkout knows nothing of that name.
	absent bool
}

type pinKey struct{ root, revision, semver string }

func nameOf(ref source.GitRef) string { return cmp.Or(ref.Revision, ref.Semver, "HEAD") }

func isMainBranch(ref source.GitRef) bool {
	return slices.Contains([]string{"HEAD", "main", "master"}, strings.TrimPrefix(nameOf(ref), "refs/heads/"))
}

func (q *request) pinOf(r *source.Release, ref source.GitRef) pin {
	if isMainBranch(ref) || r.Repository().IsForeign(ref.URL, "") {
		return pin{}
	}
	found, _ := q.caches.pins.get(context.Background(), pinKey{r.Root(), ref.Revision, ref.Semver}, func(context.Context) (pin, error) {
		root, inCheckout := git.Root(r.Root())
		if !inCheckout {
			return pin{absent: true}, nil
		}
		refs, _ := git.RefsOf(root) // then it has none to read
		name := cmp.Or(refs.Fixed(ref.Revision), refs.Highest(ref.Semver))
		if name == "" {
			return pin{absent: !refs.HasBranch(ref.Revision)}, nil
		}
		rev, err := q.session.revisions.Open(root, name)
		return pin{rev, err != nil}, nil
	})
	return found
}

// gitSources returns the sources that a release reads from this checkout, each with its values files.
func (q *request) gitSources(r *source.Release) map[source.GitRef][]string {
	sources, chart := map[source.GitRef][]string{}, q.chartFor(r.Chart)
	if chart.Path != "" && !isMainBranch(chart.Git) {
		sources[chart.Git] = nil
	}
	for _, ref := range r.ValuesGit {
		if !isMainBranch(ref) {
			sources[ref] = nil
		}
	}
	if len(sources) == 0 {
		return nil
	}
	declaring := slices.Concat(r.Manifests(), r.Decl.Via)
	for _, file := range slices.DeleteFunc(r.Files(), func(file string) bool { return slices.Contains(declaring, file) }) {
		var from source.GitRef
		switch {
		case chart.Path != "" && (r.Repository().Holds(chart.Path, file) || r.Tool == source.ArgoCD && len(r.ValuesGit) == 0):
			from = chart.Git
		case len(r.ValuesGit) == 1:
			from = r.ValuesGit[0]
		}
		if known, pinned := sources[from]; pinned && !slices.Contains(known, file) {
			sources[from] = append(known, file)
		}
	}
	return sources
}

// withPinnedValues returns the files with a release's values files as its sources pin them.
func (q *request) withPinnedValues(r *source.Release, f *files.State) *files.State {
	pinned := map[string]*workspace.Revision{}
	for ref, names := range q.gitSources(r) {
		for _, name := range names {
			if rev := q.pinOf(r, ref).Revision; rev != nil {
				pinned[name] = rev
			}
		}
	}
	if len(pinned) == 0 {
		return f
	}
	return files.Open(func(name string) ([]byte, error) {
		if rev := pinned[name]; rev != nil {
			return rev.ReadFile(name)
		}
		return f.Read(name)
	})
}

// fixedLooking matches the names that are hardly a branch's. A checkout in CI often has no branches.
var fixedLooking = regexp.MustCompile(`^[0-9a-f]{7,64}$|^refs/tags/|^v?\d|\d\.\d`)

// pinNotes says where what is read departs from the working tree, or from what a source asks for.
func (q *request) pinNotes(r *source.Release, withPinnedValues bool) (notes []check.Finding) {
	note := func(severity check.Severity, format string, args ...any) {
		notes = append(notes, check.Finding{Rule: check.RuleRelease, Severity: severity, File: r.File, Line: r.Line, Message: fmt.Sprintf(format, args...)})
	}
	for ref, names := range q.gitSources(r) {
		switch p := q.pinOf(r, ref); {
		case p.absent:
			severity := check.Info
			if ref.Semver != "" || fixedLooking.MatchString(ref.Revision) {
				severity = check.Warning
			}
			note(severity, "its source asks for the revision %s, which this checkout lacks, so the working tree is read in its place; git fetch --tags may bring it", nameOf(ref))
		case p.Revision != nil && ref == q.chartFor(r.Chart).Git:
			note(check.Info, "its chart is read from the revision %s, and not from the working tree", nameOf(ref))
			fallthrough
		case p.Revision != nil:
			for _, name := range names {
				now, _ := files.Read(name) // one that is missing is as good as empty
				if then, _ := p.ReadFile(name); !withPinnedValues && !bytes.Equal(then, now) {
					note(check.Info, "%s is read from the working tree, and differs at the revision %s, which is deployed", name, nameOf(ref))
				}
			}
		}
	}
	slices.SortFunc(notes, func(a, b check.Finding) int { return strings.Compare(a.Message, b.Message) })
	return notes
}

// movedPins describes the moves of a release's git sources between revisions that cannot both be read.
func (q *request) movedPins(before, now *source.Release) (moves []string) {
	refs := func(r *source.Release) []source.GitRef { return append([]source.GitRef{r.Chart.Git}, r.ValuesGit...) }
	old, next := refs(before), refs(now)
	for i := range min(len(old), len(next)) {
		from, to := old[i], next[i]
		if from == to || from.URL == "" || to.URL == "" || i == 0 && now.Chart.Path == "" {
			continue
		}
		a, b := q.pinOf(before, from).Revision != nil, q.pinOf(now, to).Revision != nil
		switch {
		case from.URL != to.URL:
			moves = append(moves, "its git source has another address")
		case a && b, a && isMainBranch(to), b && isMainBranch(from):
		default:
			moves = append(moves, fmt.Sprintf("its git source moves from %s to %s, which are not both tags or commits of this checkout", nameOf(from), nameOf(to)))
		}
	}
	return moves
}
