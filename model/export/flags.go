package export

import (
	"math"
	"strings"
	"unicode"

	"helm-tweak/model"
)

// An assignment is one flag's argument, escaped for Helm but for no shell.
type assignment struct {
	kind        model.FlagKind
	path        model.Path
	name, value string
}

func (a assignment) arg() string { return a.name + "=" + a.value }

// applyFlags gives the flags to Helm's parser in the order that Helm applies them.
func applyFlags(v model.Helm, flags []model.Flag) (model.Values, error) {
	var layers model.Layers
	for _, kind := range []model.FlagKind{model.FlagJSON, model.FlagSet, model.FlagString} {
		for _, flag := range flags {
			if flag.Kind == kind {
				flag.Helm = v
				layers = append(layers, model.Layer{Flag: &flag})
			}
		}
	}
	return layers.Merge()
}

// gives reports whether the assignments, alone, put v at p.
func (pl planner) gives(some []assignment, p model.Path, v any) bool {
	flags := make([]model.Flag, len(some))
	for i, a := range some {
		flags[i] = model.Flag{Kind: a.kind, Arg: a.arg()}
	}
	tree, err := applyFlags(pl.helm, flags)
	return err == nil && model.Equal(tree, model.With(nil, p, v))
}

// A carrier is what takes the flags to Helm: a shell, or Argo CD.
type carrier struct {
	fits func(arg string) bool // whether the argument arrives unchanged
	// plainOnly rules out --set-json. Control characters, which are otherwise
	// left to JSON to be visible, then go into the other flags.
	plainOnly bool
}

// A planner chooses the plainest flag for each value.
type planner struct {
	carrier
	helm   model.Helm
	layout model.Layout
	// keepFloat holds the whole numbers that must stay floats, by path.
	keepFloat map[string]bool
}

// assignments returns flags that give Helm the values.
func assignments(values model.Values, o Options, c carrier) ([]assignment, error) {
	flags, refusal := planner{c, o.Helm, o.layout, floatsThatMatter(values, o)}.planParts(nil, values)
	if refusal != nil {
		return nil, refusal
	}
	return flags, nil
}

// floatsThatMatter finds the whole numbers that the chart would render
// differently as the integers that --set makes of them.
func floatsThatMatter(values model.Values, o Options) map[string]bool {
	var whole []model.Path
	for p, v := range model.Walk(values) {
		if f, ok := v.(float64); ok && f == math.Trunc(f) && math.Abs(f) < 1<<63 {
			whole = append(whole, p)
		}
	}
	matter := map[string]bool{}
	// Whole groups are tried at once, on top of those already accepted.
	var try func(paths []model.Path)
	try = func(paths []model.Path) {
		trial, large := values, false
		for _, p := range paths {
			v, _ := model.Lookup(values, p)
			f, _ := v.(float64)
			trial, large = model.With(trial, p, int64(f)), large || math.Abs(f) >= printedWithExponent
		}
		switch {
		case o.SameManifests == nil && !large, o.SameManifests != nil && o.SameManifests(trial):
			values = trial
		case len(paths) == 1:
			matter[paths[0].String()] = true
		default:
			try(paths[:len(paths)/2])
			try(paths[len(paths)/2:])
		}
	}
	if len(whole) > 0 {
		try(whole)
	}
	return matter
}

// plan returns the flags for the value at p.
func (pl planner) plan(p model.Path, v any) ([]assignment, *Refusal) {
	name, ok := pl.flagName(p)
	first := func(kinds []model.FlagKind, texts ...string) []assignment {
		for _, text := range texts {
			for _, kind := range kinds {
				if flags := []assignment{{kind, p, name, text}}; pl.gives(flags, p, v) && pl.fits(flags[0].arg()) {
					return flags
				}
			}
		}
		return nil
	}
	if !ok || !pl.fits(name+"=") {
		return nil, &Refusal{Key: p, Reason: "no flag can spell this key here"}
	}
	if text, ok := pl.plainValue(p, v); ok {
		texts := []string{text}
		if text == "" && pl.plainOnly {
			texts = append(texts, `\`) // Helm drops a list's new item if nothing follows the =
		}
		if flags := first([]model.FlagKind{model.FlagSet, model.FlagString}, texts...); flags != nil {
			return flags, nil
		}
	}
	flags, refusal := pl.planParts(p, v)
	// Flags for the keys of a map cannot disturb each other; those of a list can.
	if flags != nil && (model.TypeOf(v) == model.TypeMap || pl.gives(flags, p, v)) {
		return flags, nil
	}
	if !pl.plainOnly {
		// A space before any quote makes every PowerShell pass the argument whole.
		text := pl.layout.At(p).JSON(v, "")
		if flags := first([]model.FlagKind{model.FlagJSON}, text, " "+text, hideFromCmd.Replace(text)); flags != nil {
			return flags, nil
		}
	}
	if refusal == nil {
		refusal = &Refusal{Key: p, Reason: pl.obstacle(p, v)}
	}
	return nil, refusal
}

var hideFromCmd = strings.NewReplacer("%", `\u0025`, "!", `\u0021`)

// obstacle says why no flag gives a value.
func (pl planner) obstacle(p model.Path, v any) string {
	switch t := model.TypeOf(v); {
	case t == model.TypeString && len(model.FormatJSON(v, ""))+len(p.FlagName()) >= maxArgument-len("="):
		return "it is longer than the 128 KiB that one argument can hold"
	case !pl.plainOnly:
	case pl.keepFloat[p.String()]:
		return "a parameter would make its float an integer (1e+06 prints as 1000000), which can change the manifests"
	case t == model.TypeNumber:
		return "a parameter's number must be a 64-bit integer"
	case model.IsLeaf(v) && (t == model.TypeMap || t == model.TypeList):
		return "a parameter cannot be an empty " + string(t)
	}
	return "no flag can spell this value"
}

func (pl planner) planParts(p model.Path, v any) ([]assignment, *Refusal) {
	var flags []assignment
	for _, s := range steps(v, pl.layout.At(p)) {
		child, _ := model.Lookup(v, model.Path{s})
		some, refusal := pl.plan(p.Join(s), child)
		if refusal != nil {
			return nil, refusal
		}
		flags = append(flags, some...)
	}
	return flags, nil
}

var valueEscapes = strings.NewReplacer(`\`, `\\`, `,`, `\,`)

// flagName spells a path as a --set key. A key with control characters is left
// to its parent's JSON, where they are visible, unless it has no parent.
func (pl planner) flagName(p model.Path) (string, bool) {
	for i, s := range p {
		key := s.Key()
		if i == 0 {
			key = strings.NewReplacer("\n", "", "\t", "").Replace(key)
		}
		if !s.IsIndex() && (s.Key() == "" || !pl.shows(key)) {
			return "", false
		}
	}
	name := p.FlagName()
	// Helm 4 takes a --set-json that starts with a brace for an object. Both read the escape.
	if strings.HasPrefix(strings.TrimSpace(name), "{") && !pl.plainOnly {
		name = `\` + name
	}
	return name, true
}

func (c carrier) shows(s string) bool {
	return c.plainOnly || !strings.ContainsFunc(s, unicode.IsControl)
}

// plainValue spells a scalar, or a list of them, for --set or --set-string.
func (pl planner) plainValue(p model.Path, v any) (string, bool) {
	switch node := v.(type) {
	case model.Values:
		return "", false
	case []any:
		items := make([]string, len(node))
		for i, item := range node {
			text, ok := pl.plainValue(p.Item(i), item)
			if !ok || model.TypeOf(item) == model.TypeList {
				return "", false
			}
			items[i] = strings.ReplaceAll(text, "}", `\}`)
		}
		return "{" + strings.Join(items, ",") + "}", len(node) > 0
	case string:
		text := valueEscapes.Replace(node)
		if strings.HasPrefix(text, "{") {
			text = `\` + text
		}
		return text, pl.shows(node)
	}
	return model.FormatInline(v), !pl.keepFloat[p.String()]
}
