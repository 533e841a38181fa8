package model

// A wrapper chart's values.yaml is the user's, but reaches Helm as the chart's
// defaults. It can be given as overrides of a chart without defaults, except for
// nulls, whose meaning depends on the side that they stand on.

// IsWrapper reports whether the layer is the values.yaml of a wrapper chart.
func (l Layer) IsWrapper() bool { return l.Kind == Wrapper }

// withoutNulls returns a tree less the keys that are null.
func withoutNulls(tree Values) Values {
	for _, p := range nullKeys(tree) {
		tree = Without(tree, p)
	}
	return tree
}

func nullKeys(tree Values) (keys []Path) {
	for name, v := range tree {
		if v == nil {
			keys = append(keys, Keys(name))
		}
		inner, _ := v.(Values)
		for _, p := range nullKeys(inner) {
			keys = append(keys, Keys(name).Join(p...))
		}
	}
	return keys
}

// WrapperDefaults returns what must stay a default of a wrapper chart, given its
// values.yaml and the layers merged: its nulls, and what the user's nulls remove.
func WrapperDefaults(own, user Values) Values {
	kept := Values{}
	for _, p := range append(nullKeys(own), nullKeys(user)...) {
		if v, ok := Lookup(own, p); ok {
			kept = With(kept, p, v)
		}
	}
	return kept
}
