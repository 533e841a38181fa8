package workspace

import (
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
)

// NameReader returns the reader of a name that is typed for a key below parent.
// That gives the keys which it can mean, the likeliest first: a dot is a step
// where the chart shows that it is one, and else part of the key.
func NameReader(s *Snapshot, parent model.Path) func(text string) []model.Path {
	k := knownKeys{s, s.Shown(), sync.OnceValue(func() []model.Path { return s.Chart.Reach(s.User).Mentioned() })}
	return func(text string) []model.Path {
		words := strings.Split(text, ".")
		if len(words) == 1 || slices.Contains(words, "") {
			return []model.Path{parent.Child(text)}
		}
		below, fromTop := k.read(parent, words), k.read(nil, words)
		readings := []model.Path{below, parent.Child(text), parent.Join(model.Keys(words...)...)}
		switch {
		case len(fromTop) == 1 || len(below) > len(parent)+1 || k.has(below):
		case len(fromTop) > len(parent) && fromTop.HasPrefix(parent), k.has(fromTop) && k.hasFields(parent):
			readings = slices.Insert(readings, 0, fromTop)
		default:
			readings = append(readings, fromTop)
		}
		var distinct []model.Path
		for _, p := range readings {
			if !slices.ContainsFunc(distinct, p.Equal) {
				distinct = append(distinct, p)
			}
		}
		return distinct
	}
}

// knownKeys answers from the values, the schema and the templates.
type knownKeys struct {
	snapshot  *Snapshot
	shown     model.Values
	mentioned func() []model.Path
}

// read follows the words down from p for as long as they name maps.
func (k knownKeys) read(p model.Path, words []string) model.Path {
	whole := p.Child(strings.Join(words, "."))
	if k.has(whole) && !k.isMisread(whole) {
		return whole
	}
	for n := len(words) - 1; n > 0; n-- {
		if step := p.Child(strings.Join(words[:n], ".")); k.isMap(step) {
			return k.read(step, words[n:])
		}
	}
	return whole
}

// isMisread reports whether only the user has a key, and the chart has it as a path.
func (k knownKeys) isMisread(p model.Path) bool {
	_, isDefault := model.Lookup(k.snapshot.Defaults(), p)
	_, asPath := model.Lookup(k.snapshot.Defaults(), p.Parent().Join(model.Keys(strings.Split(p.Last().Key(), ".")...)...))
	return !isDefault && asPath
}

func (k knownKeys) has(p model.Path) bool {
	_, set := model.Lookup(k.shown, p)
	return set || slices.Contains(k.snapshot.Chart.Schema(p.Parent()).Keys, p.Last().Key()) ||
		slices.ContainsFunc(k.mentioned(), func(m model.Path) bool { return m.HasPrefix(p) })
}

func (k knownKeys) isMap(p model.Path) bool {
	v, _ := model.Lookup(k.shown, p)
	return model.TypeOf(v) == model.TypeMap || v == nil && (k.hasFields(p) ||
		k.has(p) && slices.Contains(k.snapshot.Chart.Schema(p).Types, "object"))
}

// hasFields reports whether the chart names keys below p, as it does not in a
// map of the user's own keys.
func (k knownKeys) hasFields(p model.Path) bool {
	declared := k.has(p) && len(k.snapshot.Chart.Schema(p).Keys) > 0
	return declared || slices.ContainsFunc(k.mentioned(), func(m model.Path) bool { return len(m) > len(p) && m.HasPrefix(p) })
}
