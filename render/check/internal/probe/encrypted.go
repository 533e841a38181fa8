package probe

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/trial"
)

// HasEncrypted reports whether SOPS has encrypted one of the layers.
func (in *Inputs) HasEncrypted() bool {
	return slices.ContainsFunc(in.Layers, func(l model.Layer) bool { return l.Encrypted })
}

// HoldsEncrypted reports whether a value is encrypted, or has an encrypted one in it.
func HoldsEncrypted(value any) bool {
	for _, inner := range model.Walk(value) {
		if model.IsEncrypted(inner) {
			return true
		}
	}
	return model.IsEncrypted(value)
}

// IsEncrypted reports whether a value is an encrypted value. SOPS also makes an
// encrypted item of each comment in a list, which is none.
func IsEncrypted(value any) bool {
	return model.IsEncrypted(value) && encryptedType(value) != "comment"
}

// encryptedType returns the type that SOPS notes in clear at the end of a value.
func encryptedType(value any) string {
	text, _ := value.(string)
	_, name, _ := strings.Cut(text, ",type:")
	return strings.TrimSuffix(name, "]")
}

// StandIns returns two ways to give every encrypted value one of its type. The
// likely one takes the chart's defaults where it can, and the odd one never does.
func (in *Inputs) StandIns() (likely, odd []model.Edit) {
	for _, n := range in.Nodes() {
		if n.IsUnit() && HoldsEncrypted(n.Value) {
			likely = append(likely, model.Set(n.Key, standIn(n.Value, in.Default(n.Key), false)))
			odd = append(odd, model.Set(n.Key, standIn(n.Value, in.Default(n.Key), true)))
		}
	}
	return likely, odd
}

func standIn(value, fallback any, odd bool) any {
	switch node := value.(type) {
	case model.Values:
		entries := make(model.Values, len(node))
		for name, inner := range node {
			entries[name] = standIn(inner, ValueAt(fallback, model.Keys(name)), odd)
		}
		return entries
	case []any:
		items := []any{}
		for _, item := range node {
			if IsEncrypted(item) || !model.IsEncrypted(item) {
				items = append(items, standIn(item, ValueAt(fallback, model.Path{model.Index(len(items))}), odd))
			}
		}
		return items
	}
	if !model.IsEncrypted(value) {
		return value
	}
	var guess any = "x2"
	switch encryptedType(value) {
	case "bool":
		return odd // so that a switch is seen both ways
	case "int", "float":
		guess = 1.0
	}
	if odd {
		return trial.Another(guess)
	}
	if !IsEmpty(fallback) && SameType(guess, fallback) {
		return fallback
	}
	return guess
}
