package model

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model/helm"
)

// FlagKind is one of Helm's --set flags, by its name.
type FlagKind string

// The kinds of flag, in the order that Helm applies them.
const (
	FlagJSON    FlagKind = "set-json"
	FlagSet     FlagKind = "set"
	FlagString  FlagKind = "set-string"
	FlagFile    FlagKind = "set-file"
	FlagLiteral FlagKind = "set-literal"
)

// A Flag is one argument of the --set family, with Helm's exact meaning.
type Flag struct {
	Kind FlagKind
	Arg  string
	// Files holds the contents of the files that a FlagFile names.
	Files map[string]string
	// Released lists keys that the flag no longer sets, because an edit has
	// taken them over.
	Released []Path
	// Helm is the version that reads the flag.
	Helm Helm
	// Edit, if set, takes the place of Arg. It is the OpSet or OpDelete that a
	// patch, a variable or a template makes to the layers below.
	Edit *Edit
}

// NewFlagWithHelm checks a flag as a version of Helm reads it, and reads the files that a FlagFile names with read.
func NewFlagWithHelm(v Helm, kind FlagKind, arg string, read func(name string) ([]byte, error)) (*Flag, error) {
	f := &Flag{Kind: kind, Arg: arg, Helm: v}
	if kind == FlagFile {
		f.Files = map[string]string{}
		err := helm.For(v).SetFlag(string(kind), arg, Values{}, func(name []rune) (any, error) {
			data, err := read(string(name))
			f.Files[string(name)] = string(data)
			return "", err
		})
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", kind, err)
		}
	}
	return f, f.parseInto(Values{})
}

func (f *Flag) parseInto(tree Values) error {
	parse := func(v Helm, tree Values) error {
		return helm.For(v).SetFlag(string(f.Kind), f.Arg, tree, func(name []rune) (any, error) { return f.Files[string(name)], nil })
	}
	err := parse(f.Helm, tree)
	switch other := f.Helm.Other(); {
	case err == nil:
		return nil
	case parse(f.Helm, Values{}) != nil && parse(other, Values{}) == nil:
		return fmt.Errorf("--%s: %w; only %s takes this argument (--helm %d)", f.Kind, err, other, other.Major())
	case f.Kind != FlagJSON && strings.Contains(err.Error(), "has no value") && hasCommaInValue(f.Arg):
		return fmt.Errorf(`--%s: %w; a comma starts the next key, so write \, for one in a value (in single quotes, for the shell), or {a,b} for a list`, f.Kind, err)
	}
	return fmt.Errorf("--%s: %w", f.Kind, err)
}

func hasCommaInValue(arg string) bool {
	_, value, _ := strings.Cut(arg, "=")
	return strings.Contains(value, ",")
}

// over applies the flag to a tree that the caller owns.
func (f *Flag) over(tree Values) (Values, error) {
	switch {
	case f.Edit != nil && f.Edit.Op == OpDelete:
		return Without(tree, f.Edit.Path), nil
	case f.Edit != nil:
		return With(tree, f.Edit.Path, clone(f.Edit.Value)), nil
	case len(f.Released) == 0:
		return tree, f.parseInto(tree)
	}
	// What an edit put at a released key must not stand in the flag's way.
	after := tree
	for _, p := range f.Released {
		after = Without(after, p)
	}
	after = Clone(after)
	if err := f.parseInto(after); err != nil {
		return nil, err
	}
	for _, p := range f.Released {
		if old, ok := Lookup(tree, p); ok {
			after = With(after, p, old)
			continue
		}
		after = Without(after, p)
		for p = p.Parent(); len(p) > 0; p = p.Parent() {
			_, existed := Lookup(tree, p)
			if v, _ := Lookup(after, p); !existed && TypeOf(v) == TypeMap && IsLeaf(v) {
				after = Without(after, p)
			}
		}
	}
	return after, nil
}

// A Layer is one source of values: a document or a flag.
type Layer struct {
	// Name and Part are for people, and decide nothing. Name is a file's name or
	// "--set". Part is a part of a GitOps manifest, as in "valuesObject".
	Name, Part string

	Kind        LayerKind
	Sensitivity Sensitivity

	Document *Document // nil for a flag
	Flag     *Flag
	// Entry is where a manifest writes a flag, or asks for a stand-in's values.
	Entry *Entry
	// ReadOnly marks a document that cannot be saved, such as one from a pipe.
	ReadOnly bool
	// Encrypted marks a document that SOPS has sealed. The block in which SOPS
	// keeps its keys is then no part of the values, as it is none once decrypted.
	Encrypted bool
	// Ignored marks a file that git keeps out of its repository, as people do with secrets.
	Ignored bool
	// Feeds marks a definition, such as a variable, that spells some values of the layer beneath it. That one spells their keys.
	Feeds bool
	// Token is the text that stands for any value of a stand-in.
	Token string

	repeat int // how many weaker layers come from the same place
}

// A LayerKind says how a layer's values come about.
type LayerKind int

// The kinds of layer.
const (
	// Written is a file, a part of a manifest or a flag, as someone wrote it.
	Written LayerKind = iota
	// ChartDefaults is the chart's own values.yaml. Merge leaves it out, since the
	// chart carries it.
	ChartDefaults
	// Computed is what a patch, a variable or a template makes of the layers below.
	Computed
	// StandIn takes the place of values that cannot be read here.
	StandIn
	// Wrapper is the values.yaml of a chart that is there to configure its
	// dependencies. It is the first layer, and the chart has WrapperDefaults in its place.
	Wrapper
)

// Sensitivity says whether a layer's values are secret by where they come from.
type Sensitivity int

// The sensitivities.
const (
	Plain Sensitivity = iota
	// Secret values come out of a Secret or its like, directly or through a variable.
	Secret
)

// IsDefaults reports whether the layer is the chart's own values.yaml.
func (l Layer) IsDefaults() bool { return l.Kind == ChartDefaults }

// IsStandIn reports whether the layer takes the place of values that cannot be read here.
func (l Layer) IsStandIn() bool { return l.Kind == StandIn }

// IsSecret reports whether the layer's values come from a secret place.
func (l Layer) IsSecret() bool { return l.Sensitivity == Secret || l.Encrypted || l.Ignored }

// An Entry is a field of a manifest.
type Entry struct {
	Document *Document
	Path     Path
}

// Position returns where the entry, or else the nearest field around it, is written.
func (e Entry) Position() Position {
	for p := e.Path; len(p) > 0; p = p.Parent() {
		if at, ok := e.Document.Locate(p); ok {
			return at
		}
	}
	if e.Document.isHosted() {
		at, _ := e.Document.Locate(nil)
		return at
	}
	return Position{}
}

// String names the layer and its part.
func (l Layer) String() string {
	if l.Part == "" {
		return l.Name
	}
	return l.Name + " (" + l.Part + ")"
}

// Values returns what the layer sets when it stands alone.
func (l Layer) Values() Values {
	switch {
	case l.Encrypted && l.Document.Outer() == nil:
		return Without(l.Document.Values(), Keys(sopsKey))
	case l.IsWrapper():
		return l.Document.nonNull()
	case l.Document != nil:
		return l.Document.Values()
	}
	tree, _ := l.Flag.over(Values{}) // Merge reports a bad flag
	return tree
}

// Sets reports whether the layer gives a value to p or to something below it.
func (l Layer) Sets(p Path) bool {
	v, ok := Lookup(l.Values(), p)
	// --set pads the list items before the one that it names with nil.
	return ok && (l.Document != nil || v != nil || !p.Last().IsIndex())
}

// Removes reports whether the layer is a patch or template that takes p out of the weaker ones.
func (l Layer) Removes(p Path) bool {
	return l.Flag != nil && l.Flag.Edit != nil && l.Flag.Edit.Op == OpDelete && p.HasPrefix(l.Flag.Edit.Path)
}

// Writable reports whether the layer is a document that edits can be saved in.
func (l Layer) Writable() bool {
	return l.Document != nil && !l.ReadOnly && !l.Encrypted && !l.IsStandIn()
}

// touches reports whether the layer sets p, or replaces a map on the way to it.
func (l Layer) touches(p Path) bool {
	values := l.Values()
	for n := len(p); n > 0; n-- {
		if v, ok := Lookup(values, p[:n]); ok {
			return n == len(p) || TypeOf(v) != TypeMap
		}
	}
	return false
}

// Layers are a release's sources of values, weakest first.
type Layers []Layer

// Merge returns the user's values as Helm merges -f files and --set flags.
func (ls Layers) Merge() (Values, error) {
	if len(ls) > 0 && ls[0].IsWrapper() { // flags do not see it
		rest, err := ls[1:].Merge()
		return Merge(ls[0].Values(), rest), err
	}
	merged := Values{}
	owned := true // flags change the tree in place, which documents must not see
	for _, l := range ls {
		switch {
		case l.IsDefaults():
		case l.Document != nil:
			merged, owned = Merge(merged, l.Values()), false
		default:
			if !owned {
				merged, owned = Clone(merged), true
			}
			next, err := l.Flag.over(merged)
			if err != nil {
				return nil, l.explainConflict(merged, err)
			}
			merged = next
		}
	}
	return merged, nil
}

// explainConflict names the key behind Helm's "interface conversion" error.
func (l Layer) explainConflict(below Values, err error) error {
	for p, v := range Walk(l.Values()) {
		if old, ok := Lookup(below, p); ok && !IsLeaf(v) && TypeOf(old) != TypeOf(v) {
			return fmt.Errorf("--%s treats %s as %s, but an earlier layer made it %s, so Helm refuses the flag",
				l.Flag.Kind, p, TypeOf(v).withArticle(), TypeOf(old).withArticle())
		}
	}
	return err
}

// Setter returns the index of the strongest layer that sets p.
func (ls Layers) Setter(p Path) (int, bool) {
	for i, l := range slices.Backward(ls) {
		if l.Sets(p) {
			return i, true
		}
		if l.Document != nil && replaces(l.Document.Values(), p) || l.Flag != nil && l.Flag.Edit != nil && p.HasPrefix(l.Flag.Edit.Path) {
			break
		}
	}
	return 0, false
}

// Hider returns the strongest layer above layer i that hides what i has at p.
func (ls Layers) Hider(i int, p Path) (int, bool) {
	for j := len(ls) - 1; j > i; j-- {
		if ls[j].touches(p.UpToList()) {
			return j, true
		}
	}
	return 0, false
}

// Release returns the layers with p taken from the command line's flags, and
// whether any of them set it.
func (ls Layers) Release(p Path) (Layers, bool) {
	next, released := slices.Clone(ls), false
	for i, l := range ls {
		if l.Flag == nil || l.Entry != nil || !l.touches(p) {
			continue
		}
		set := p
		for !l.Sets(set) && len(set) > 1 {
			set = set.Parent()
		}
		flag := *l.Flag
		flag.Released = append(slices.Clip(flag.Released), set)
		next[i].Flag, released = &flag, true
	}
	return next, released
}

// lastFile returns the strongest layer that is a document in clear, or -1.
func (ls Layers) lastFile() int {
	for i, l := range slices.Backward(ls) {
		if l.Document != nil && !l.Encrypted {
			return i
		}
	}
	return -1
}

// replaces reports whether a tree holds something other than a map on the way
// to p, which hides what weaker layers have there.
func replaces(tree Values, p Path) bool {
	for i := 1; i < len(p); i++ {
		if v, ok := Lookup(tree, p[:i]); ok && TypeOf(v) != TypeMap {
			return true
		}
	}
	return false
}
