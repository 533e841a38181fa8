package release

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/parallel"
	"helm-tweak/model/source/tree"
)

// Programs are what a repository cannot do by itself. What needs one that is
// nil is skipped.
type Programs struct {
	// Render returns the manifests of a release whose chart is in the repository.
	Render func(r *Release, values model.Values) ([]Rendered, error)
	// Helmfile returns what `helmfile build` prints, with or without --embed-values.
	Helmfile func(file, environment string, embed bool) ([]byte, error)
}

// Rendered is one manifest, and the template that gave it, from the chart's folder.
type Rendered struct{ Template, Text string }

// A Catalog is every release of a repository. Making it loads no chart but
// those that render Applications, and no values file but theirs.
type Catalog struct {
	Releases []*Release // by FullID
	Skipped  []Skip
	// Unreadable holds the errors of files that name a release kind, by file.
	Unreadable map[string]error

	users func() map[string][]string   // the releases that claim each key
	apps  func() map[string][]*Release // those that have an environment
	order func() []string              // of the environments that the settings list

	repository *Repository
	inputs     func() [][]*FileSet // of each release
	skipInputs func() []*FileSet   // of each skip
	digests    map[Skip][]func(tree.ReadFunc) string
}

// Catalog finds the repository's releases, as their tools would.
func (r *Repository) Catalog() *Catalog { return r.catalog() }

func newCatalog(repository *Repository, e Result, unreadable map[string]error) *Catalog {
	c, listed := &Catalog{Unreadable: unreadable, repository: repository, digests: map[Skip][]func(tree.ReadFunc) string{}}, map[*Release]*Release{}
	for _, r := range e.Releases {
		own := *r
		own.catalog, own.Decl.Parent, listed[r], c.Releases = c, listed[r.Decl.Parent], &own, append(c.Releases, &own)
		own.outlined = sync.OnceValue(func() *Builder { return own.build(ChartFiles{Dir: own.Chart.Path}, true) })
	}
	nameEnvironments(c.Releases)
	identify(c.Releases)
	for _, r := range c.Releases {
		r.takeEnvironment()
	}
	slices.SortStableFunc(c.Releases, func(a, b *Release) int { return strings.Compare(a.FullID, b.FullID) })
	inputs := map[Skip][]func(*FileSet){}
	for _, skip := range e.Skips {
		add, digest := skip.inputs, skip.digest
		if skip.inputs, skip.digest, skip.mayPass = nil, nil, false; add != nil {
			inputs[skip] = append(inputs[skip], *add)
		}
		if digest != nil {
			c.digests[skip] = append(c.digests[skip], *digest)
		}
		c.Skipped = append(c.Skipped, skip)
	}
	c.inputs, c.skipInputs = sync.OnceValue(c.findInputs), sync.OnceValue(func() []*FileSet { return c.findSkipInputs(inputs) })
	c.Skipped = slices.Compact(slices.SortedFunc(slices.Values(c.Skipped), func(a, b Skip) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Reason, b.Reason))
	}))
	c.order = sync.OnceValue(c.environmentOrder)
	c.apps = sync.OnceValue(func() map[string][]*Release {
		return GroupBy(slices.DeleteFunc(slices.Clone(c.Releases), func(r *Release) bool { return r.Environment == "" }), (*Release).app)
	})
	c.users = sync.OnceValue(func() map[string][]string {
		users, claims := map[string][]string{}, make([][]string, len(c.Releases))
		parallel.For(len(claims), func(i int) { claims[i] = c.Releases[i].claims() })
		for i, r := range c.Releases {
			for _, key := range claims[i] {
				if ids := users[key]; len(ids) == 0 || ids[len(ids)-1] != r.FullID {
					users[key] = append(ids, r.FullID)
				}
			}
		}
		return users
	})
	return c
}

// Catalog returns the catalog that the release is of, or else its repository's.
func (r *Release) Catalog() *Catalog {
	if r.catalog != nil {
		return r.catalog
	}
	return r.Decl.View.Repo.catalog()
}

// Listed returns the release as its catalog has it, which knows its environment
// and what it shares. One that the catalog lacks is returned as it is.
func (r *Release) Listed() *Release {
	if r.catalog != nil {
		return r
	}
	for _, other := range r.Catalog().Releases {
		if other.File == r.File && other.Kind == r.Kind && other.ID == r.ID {
			return other
		}
	}
	return r
}

// Root returns the top folder of the release's repository.
func (r *Release) Root() string { return r.Decl.View.Tree.Root }

// Repository returns the repository that declares the release.
func (r *Release) Repository() *Repository { return r.Decl.View.Repo }

// Parent returns the FullID of the release whose chart renders this one's Application, or "".
func (r *Release) Parent() string {
	if r.Decl.Parent == nil {
		return ""
	}
	return r.Decl.Parent.FullID
}
