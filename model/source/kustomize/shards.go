package kustomize

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
)

// Kustomize takes time with the square of a build's objects. Where what it does
// to one object depends on no other, it is shown a few at a time, and an edit
// then builds one shard again.

// A shard holds the kustomizations that list fewer resources than they did, by file.
type shard map[string]*types.Kustomization

const resourcesPerShard = 12

// A planned is a kustomization as kustomize is shown it.
type planned struct {
	types.Kustomization
	file   string
	visits int
}

// onlyLists reports whether a kustomization does nothing to its resources.
func onlyLists(k types.Kustomization) bool {
	kind := k.Kind
	k.TypeMeta, k.MetaData, k.Resources = types.TypeMeta{}, nil, nil
	text, _ := json.Marshal(k) // it was read from JSON
	return kind == types.KustomizationKind && string(text) == "{}"
}

var renaming = regexp.MustCompile(`/metadata(/name\b|[^/])`)

// isLocal reports whether a kustomization treats each object by itself, and leaves its name.
//
//nolint:staticcheck // repositories still use the deprecated fields
func isLocal(k types.Kustomization) bool {
	if slices.ContainsFunc(k.Patches, func(p types.Patch) bool { return p.Options != nil || renaming.MatchString(p.Patch) }) {
		return false
	}
	k.Patches, k.Namespace, k.Labels, k.CommonLabels, k.CommonAnnotations, k.Images = nil, "", nil, nil, nil, nil
	return onlyLists(k)
}

// A splitter assigns a plan's resources to shards, in their order.
type splitter struct {
	plan     *buildPlan
	shards   []shard
	assigned int
	failed   bool
}

// shardContents say which shards have the objects below a kustomization.
type shardContents struct {
	byName  map[string][]shardObject
	unknown []int // shards with objects whose names only kustomize knows
}

type shardObject struct {
	kind  string
	shard int
}

// split returns nil if the plan is small, or must be built whole. With sure,
// a shard that fails shows that the whole would.
func (p *buildPlan) split() (shards []shard, sure bool) {
	resources := 0
	for _, k := range p.kustomizations {
		resources += len(k.Resources)
	}
	s, top := &splitter{plan: p}, p.kustomizations[p.dir]
	if resources <= 2*resourcesPerShard || p.isConfigured || !isLocal(top.Kustomization) {
		return nil, false
	}
	held := s.assign(top)
	if s.failed || len(s.shards) < 2 {
		return nil, false
	}
	return s.shards, held.unknown == nil
}

func (s *splitter) assign(k *planned) shardContents {
	held := shardContents{byName: map[string][]shardObject{}}
	own := func(i int) *types.Kustomization {
		if s.shards[i][k.file] == nil {
			part := k.Kustomization
			part.Resources, part.Patches = nil, nil
			s.shards[i][k.file] = &part
		}
		return s.shards[i][k.file]
	}
	start := s.assigned / resourcesPerShard
	for _, name := range k.Resources {
		first, target := s.assigned/resourcesPerShard, s.plan.view.Tree.Beside(k.file, name)
		if below := s.plan.kustomizations[target]; below != nil && below.visits == 1 && isLocal(below.Kustomization) {
			inner := s.assign(below)
			held.unknown = append(held.unknown, inner.unknown...)
			for name, more := range inner.byName {
				held.byName[name] = append(held.byName[name], more...)
			}
		} else {
			if s.assigned++; first == len(s.shards) {
				s.shards = append(s.shards, shard{})
			}
			s.note(&held, target, first)
		}
		for i := first; i < len(s.shards); i++ {
			own(i).Resources = append(own(i).Resources, name)
		}
	}
	for n, patch := range k.Patches {
		for _, i := range s.reached(fmt.Sprint(k.file, "\x00patch ", n), patch, held, start) {
			own(i).Patches = append(own(i).Patches, patch)
		}
	}
	return held
}

// note adds the objects of a file or folder that goes into one shard.
func (s *splitter) note(held *shardContents, target string, shard int) {
	var known bool
	if k := s.plan.kustomizations[target]; k != nil {
		known = isLocal(k.Kustomization)
		for _, name := range k.Resources {
			s.note(held, s.plan.view.Tree.Beside(k.file, name), shard)
		}
	} else {
		data, _ := s.plan.view.Read(target) // the plan has read it
		objects, err := s.plan.view.Repo.Parser.Objects(target, data)
		known = err == nil
		for _, o := range objects {
			held.byName[o.Name()] = append(held.byName[o.Name()], shardObject{o.Kind(), shard})
			known = known && o.Kind() != "Namespace" && !o.At("items").IsSet() // `namespace:` renames the first
		}
	}
	if !known && !slices.Contains(held.unknown[max(len(held.unknown)-1, 0):], shard) {
		held.unknown = append(held.unknown, shard)
	}
}

// reached returns the shards in which a patch could apply, of those from first on.
func (s *splitter) reached(name string, patch types.Patch, held shardContents, first int) (shards []int) {
	switch target := patch.Target; {
	case target == nil: // it must find its objects, so they must be in one shard
		objects, err := s.plan.view.Repo.Parser.Objects(name, []byte(patch.Patch))
		s.failed = s.failed || err != nil
		for _, o := range objects {
			for _, h := range held.byName[o.Name()] {
				if h.kind == o.Kind() {
					shards = append(shards, h.shard)
				}
			}
		}
		if len(shards) == 0 {
			shards = []int{first} // where it fails as it would in the whole
		}
		s.failed = s.failed || len(slices.Compact(slices.Clone(shards))) != 1
	case target.Name != "" && regexp.QuoteMeta(target.Name) == target.Name:
		shards = slices.Clone(held.unknown)
		for _, h := range held.byName[target.Name] {
			shards = append(shards, h.shard)
		}
		if len(shards) == 0 { // so that a faulty patch is still refused
			shards = []int{first}
		}
	default:
		for i := first; i < len(s.shards); i++ {
			shards = append(shards, i)
		}
	}
	slices.Sort(shards)
	return slices.Compact(shards)
}
