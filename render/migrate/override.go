package migrate

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/shape"
)

// An override is a value that the user has set: a scalar, a list, or a map that is taken whole.
type override struct {
	key   model.Path
	value any

	was      effect          // in the old chart
	replaced []string        // the texts of the old defaults that it replaces
	isIdle   bool            // it is a switch in the position that the old chart gave it
	measured bool            // was is known, though it may be empty
	given    []shape.Setting // what the old chart needed for it
	refusal  string          // why the new chart does not take it, in the chart's words
	searched int             // how many moves there were when it was last looked for
	searches int
	idle     map[string]int // the keys at which it did nothing, with the number of moves by then
	tried    int            // how much had been learnt when it was last tried

	isWhole    bool // it is a map whose entries have found no home one by one
	state      state
	home       placement    // where it goes, or may go
	heir       model.Path   // a key of its name that the chart has where its neighbours go, so that another needs more proof
	claims     []model.Path // the keys at which it has its whole effect
	taken      model.Path   // a home that the user has given another value
	reason     string
	partOf     *override       // the map that moves with it inside, or the value that it is joined to
	carried    bool            // the new chart takes it, and puts it somewhere else
	needs      []shape.Setting // the switches that other moves have set, and that it cannot do without
	proof      attempt         // of its home
	isDeclared bool            // the new chart's defaults have its key, or a map that takes it
	isLive     bool            // the chart still has and reads its key, and has not given that another meaning
	stays      attempt         // that
	others     []attempt       // the homes to ask about, the best first
}

type state int

const (
	undecided state = iota
	kept
	placed  // its home is proven
	doubted // it has a home to ask about
)

// overridesOf splits the user's values. The entries of a wide map that the
// chart does not name all go one way, so that map is one override.
func overridesOf(user model.Values, old *side) []*override {
	const wide = 50
	var overrides []*override
	var visit func(at model.Path, entries model.Values)
	visit = func(at model.Path, entries model.Values) {
		for _, name := range sortedKeys(entries) {
			key := at.Child(name)
			inner, _ := entries[name].(model.Values)
			defaults, _ := model.Lookup(old.chart.Defaults(), key)
			named, _ := defaults.(model.Values)
			if len(inner) == 0 || len(inner) > wide+len(named) && len(old.reads(key).Names()) == 0 {
				overrides = append(overrides, &override{key: key, value: entries[name], idle: map[string]int{}})
			} else {
				visit(key, inner)
			}
		}
	}
	visit(nil, user)
	return overrides
}

func withAll(values model.Values, overrides []*override) model.Values {
	added := model.Values{}
	for _, o := range overrides {
		inner := added
		for _, step := range o.key.Parent() {
			if inner[step.Key()] == nil {
				inner[step.Key()] = model.Values{}
			}
			inner = inner[step.Key()].(model.Values)
		}
		inner[o.key.Last().Key()] = o.value
	}
	return model.Merge(values, added)
}

// without returns the values without a key, nor the maps that this leaves empty.
func without(values model.Values, key model.Path) model.Values {
	if _, ok := model.Lookup(values, key); !ok {
		return values
	}
	return model.Without(values, model.SoleHolder(values, key))
}

// byParent groups overrides by the map that they are in.
func byParent(overrides []*override) [][]*override {
	var groups [][]*override
	index := map[string]int{}
	for _, o := range overrides {
		parent := o.key.Parent().String()
		if _, ok := index[parent]; !ok {
			index[parent], groups = len(groups), append(groups, nil)
		}
		groups[index[parent]] = append(groups[index[parent]], o)
	}
	return groups
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
