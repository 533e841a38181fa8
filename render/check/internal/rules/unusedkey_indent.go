package rules

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
)

// underEmptyKey returns where a key would stand if it were indented under the nearest
// key above it that has nothing, or nil. No key that the chart declares may stand between the two.
func underEmptyKey(in *probe.Inputs, key model.Path) model.Path {
	layer, _ := in.Setter(key)
	if layer.Document == nil {
		return nil
	}
	names := layer.Document.Keys(key.Parent())
	for _, name := range slices.Backward(names[:max(slices.Index(names, key.Last().Key()), 0)]) {
		above := key.Parent().Child(name)
		if spelt, _ := layer.Document.Scalar(above); probe.ValueAt(layer.Values(), above) == nil && spelt.Text == "" {
			if fallback := in.Default(above); fallback != nil && model.TypeOf(fallback) != model.TypeMap {
				return nil
			}
			return above.Join(key.Last())
		}
		if in.HasDefault(above) {
			break
		}
	}
	return nil
}
