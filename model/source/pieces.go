package source

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
)

// Kustomize takes time with the square of a build's objects. Where what it does
// to one object depends on no other, it is shown a few at a time, and an edit
// then builds one piece again.

// A piece holds the kustomizations that list fewer resources than they did, by file.
type piece map[string]*types.Kustomization

const resourcesInAPiece = 12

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

// A splitter deals a plan's resources out to pieces, in their order.
type splitter struct {
	*plan
	pieces []piece
	dealt  int
	failed bool
}

// holdings say which pieces have the objects below a kustomization.
type holdings struct {
	byName  map[string][]holding
	unknown []int // pieces with objects whose names only kustomize knows
}

type holding struct {
	kind  string
	piece int
}

// split returns nil if the plan is small, or must be built whole. With sure,
// a piece that fails shows that the whole would.
//
//nolint:staticcheck // repositories still use the deprecated fields
func (p *plan) split() (pieces []piece, sure bool) {
	resources := 0
	for _, k := range p.kustomizations {
		// These reach objects outside the kustomization that has them.
		if len(k.Configurations)+len(k.Crds)+len(k.OpenAPI)+len(k.Vars) > 0 {
			return nil, false
		}
		resources += len(k.Resources)
	}
	s, top := &splitter{plan: p}, p.kustomizations[p.dir]
	if resources <= 2*resourcesInAPiece || !isLocal(top.Kustomization) {
		return nil, false
	}
	held := s.deal(top)
	if s.failed || len(s.pieces) < 2 {
		return nil, false
	}
	return s.pieces, held.unknown == nil
}

func (s *splitter) deal(k *planned) holdings {
	held := holdings{byName: map[string][]holding{}}
	own := func(i int) *types.Kustomization {
		if s.pieces[i][k.file] == nil {
			part := k.Kustomization
			part.Resources, part.Patches = nil, nil
			s.pieces[i][k.file] = &part
		}
		return s.pieces[i][k.file]
	}
	start := s.dealt / resourcesInAPiece
	for _, name := range k.Resources {
		first, target := s.dealt/resourcesInAPiece, s.beside(k.file, name)
		if below := s.kustomizations[target]; below != nil && below.visits == 1 && isLocal(below.Kustomization) {
			inner := s.deal(below)
			held.unknown = append(held.unknown, inner.unknown...)
			for name, more := range inner.byName {
				held.byName[name] = append(held.byName[name], more...)
			}
		} else {
			if s.dealt++; first == len(s.pieces) {
				s.pieces = append(s.pieces, piece{})
			}
			s.note(&held, target, first)
		}
		for i := first; i < len(s.pieces); i++ {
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

// note adds the objects of a file or folder that goes into one piece.
func (s *splitter) note(held *holdings, target string, piece int) {
	var known bool
	if k := s.kustomizations[target]; k != nil {
		known = isLocal(k.Kustomization)
		for _, name := range k.Resources {
			s.note(held, s.beside(k.file, name), piece)
		}
	} else {
		data, _ := s.read(target) // the plan has read it
		objects, err := s.objects(target, data)
		known = err == nil
		for _, o := range objects {
			held.byName[o.name()] = append(held.byName[o.name()], holding{o.kind(), piece})
			known = known && o.kind() != "Namespace" && !o.at("items").isSet() // `namespace:` renames the first
		}
	}
	if !known && !slices.Contains(held.unknown[max(len(held.unknown)-1, 0):], piece) {
		held.unknown = append(held.unknown, piece)
	}
}

// reached returns the pieces in which a patch could apply, of those from first on.
func (s *splitter) reached(name string, patch types.Patch, held holdings, first int) (pieces []int) {
	switch target := patch.Target; {
	case target == nil: // it must find its objects, so they must be in one piece
		objects, err := s.objects(name, []byte(patch.Patch))
		s.failed = s.failed || err != nil
		for _, o := range objects {
			for _, h := range held.byName[o.name()] {
				if h.kind == o.kind() {
					pieces = append(pieces, h.piece)
				}
			}
		}
		if len(pieces) == 0 {
			pieces = []int{first} // where it fails as it would in the whole
		}
		s.failed = s.failed || len(slices.Compact(slices.Clone(pieces))) != 1
	case target.Name != "" && regexp.QuoteMeta(target.Name) == target.Name:
		pieces = slices.Clone(held.unknown)
		for _, h := range held.byName[target.Name] {
			pieces = append(pieces, h.piece)
		}
		if len(pieces) == 0 { // so that a faulty patch is still refused
			pieces = []int{first}
		}
	default:
		for i := first; i < len(s.pieces); i++ {
			pieces = append(pieces, i)
		}
	}
	slices.Sort(pieces)
	return slices.Compact(pieces)
}
