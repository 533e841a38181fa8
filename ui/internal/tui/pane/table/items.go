package table

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core/workspace"
)

// An item is a part of a list in which the environments differ.
type item struct {
	name  string
	cells []string // from Base on
}

// items returns what differs between the lists of a row. A secret that differs keeps its row while it is hidden.
func (p *Pane) items(row workspace.Row, masked bool) (differing []item) {
	plain := map[string][]string{}
	if masked {
		for _, it := range p.allItems(row, false) {
			plain[it.name] = it.cells
		}
	}
	for _, it := range p.allItems(row, masked) {
		environments := it.cells[1:]
		if cells, known := plain[it.name]; known {
			environments = cells[1:]
		}
		if slices.ContainsFunc(environments, func(text string) bool { return text != environments[0] }) {
			differing = append(differing, it)
		}
	}
	return differing
}

// allItems matches items by their names, and scalars by themselves.
func (p *Pane) allItems(row workspace.Row, masked bool) (all []item) {
	index := map[string]int{}
	for column := Base; column < len(p.group); column++ {
		put := func(name, text string) {
			if _, seen := index[name]; !seen {
				index[name], all = len(all), append(all, item{name, slices.Repeat([]string{"–"}, len(p.group)+1)})
			}
			all[index[name]].cells[column-Base] = text
		}
		_, cell, _ := p.value(row, column, masked)
		list, _ := cell.Value.([]any)
		seen := map[string]bool{}
		for i, v := range list {
			name, by := nameOf(v)
			if name == "" || seen[name] {
				name, by = model.Index(i).String(), ""
			}
			seen[name] = true
			if entries, _ := v.(model.Values); model.IsLeaf(v) && name != model.FormatInline(v) {
				put(name, model.FormatInline(v))
			} else if model.IsLeaf(v) || len(entries) == 1 && by != "" {
				put(name, "✓")
			}
			for rest, inner := range model.Walk(v) {
				if len(rest) > 0 && model.IsLeaf(inner) && !rest.Equal(model.Keys(by)) {
					put(name+" › "+rest.String(), model.FormatInline(inner))
				}
			}
		}
	}
	return all
}

// nameOf returns what people know an item by, and the key that holds it.
func nameOf(v any) (name, key string) {
	if model.IsLeaf(v) {
		return model.FormatInline(v), ""
	}
	for _, key := range []string{"name", "host", "key", "alert"} {
		if name, ok := model.Lookup(v, model.Keys(key)); ok && model.IsLeaf(name) {
			return model.FormatInline(name), key
		}
	}
	return "", ""
}
