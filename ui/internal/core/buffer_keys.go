package core

import (
	"cmp"
	"context"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/remote"
	"helm-tweak/render/secret"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// A keyInFile is a key that the file spells, in each release that has that text.
type keyInFile struct {
	path     model.Path
	extent   model.Extent
	readings []reading
	feed     *feed
}

// keyAt returns nil unless a position is on a key of some release's values.
func (b *Buffer) keyAt(ctx context.Context, at model.Position) (*keyInFile, error) {
	f, err := b.feed(ctx)
	if err != nil {
		return nil, err
	}
	var k *keyInFile
	for _, m := range f.members {
		readings := b.read(ctx, f, m, b.Text)
		// What is written comes before what is computed from it.
		slices.SortStableFunc(readings, func(a, b reading) int { return cmp.Compare(a.Kind, b.Kind) })
		for _, r := range readings {
			path, extent, found := r.KeyAt(at)
			if found && k == nil {
				k = &keyInFile{path: path, extent: extent, feed: f}
			}
			if found && k.path.Equal(path) {
				k.readings = append(k.readings, r)
				break
			}
		}
	}
	return k, ctx.Err()
}

// A Description is what a key takes, and the values that it has. Those hold no secret.
type Description struct {
	Key   model.Path
	Range model.Range
	// Summary is its type or its choices.
	Summary string
	Docs    []shape.Text
	Layers  []workspace.Setting
	// Environments is empty for a release that has no others.
	Environments []EnvironmentValue
	Lands        []Landing
	// Unmet are the switches that keep it from landing.
	Unmet []shape.Setting
	// Unread says that no values could make the chart read it.
	Unread bool
}

// An EnvironmentValue is what a key comes to in one environment, and the layer that says so.
type EnvironmentValue struct {
	Name string
	Set  bool
	workspace.Setting
}

// Describe returns nil unless a position is on a key.
func (b *Buffer) Describe(ctx context.Context, at model.Position) (*Description, error) {
	k, err := b.keyAt(ctx, at)
	if k == nil || err != nil {
		return nil, err
	}
	r := k.readings[0]
	s := b.buffers.shapeOf(ctx, r, r.Effective(), k.path, true)
	d := &Description{Key: k.path, Range: k.extent.Name, Summary: s.Summary(), Docs: s.Docs(), Layers: r.Sources(k.path), Lands: landingsOf(s)}
	if r.HasChart() {
		d.Unread = !r.Chart.Reach(r.User).CanRead(k.path)
	}
	unmet, _, _ := s.Unmet(r.Effective())
	d.Unmet = slices.DeleteFunc(unmet, func(s shape.Setting) bool { return !s.IsSwitch() || s.Key.Equal(k.path) })
	if slices.ContainsFunc(d.Docs, func(t shape.Text) bool { return t.Source == "Comment" }) && r.IsDefaults() {
		d.Docs = d.Docs[1:] // it stands just above
	}
	members, group := b.environmentsOf(ctx, k)
	for i, other := range group {
		e := EnvironmentValue{Name: namesOf(members[i:i+1], members)[0]}
		if settings := other.Settings(k.path); len(settings) > 0 {
			e.Setting = settings[0]
		}
		if e.Value, e.Set = model.Lookup(other.Effective(), k.path); len(group) > 1 {
			d.Environments = append(d.Environments, e)
		}
	}
	redactors, fails, err := b.redactors(ctx, members, group, r.Snapshot, k.path)
	if err != nil {
		return nil, err
	}
	// A switch that is off keeps a Secret from being rendered. So may a failure, and then only a landing tells.
	mayBeSecret := fails && len(s.Lands()) == 0 || slices.ContainsFunc(s.Lands(), func(l shape.Landing) bool { return secret.IsData(l.Kind, l.Field) })
	hide := func(v any) any {
		if t := model.TypeOf(v); mayBeSecret && (t == model.TypeString && v != "" || t == model.TypeNumber || t == model.TypeList && !model.IsLeaf(v)) {
			return secret.Mask
		}
		return redactors.Value(k.path, v)
	}
	for i := range d.Layers {
		d.Layers[i].Value = hide(d.Layers[i].Value)
	}
	for i := range d.Environments {
		d.Environments[i].Value = hide(d.Environments[i].Value)
	}
	return d, ctx.Err()
}

// landingsOf leaves out the index of an item of the user's list, since the chart may put its own before it.
func landingsOf(s shape.Shape) (lands []Landing) {
	for _, l := range s.Lands() {
		field := l.Field.String()
		if inner := len(s.Key) - len(s.Key.UpToList()); inner > 0 && inner <= len(l.Field) && l.Field[len(l.Field)-inner].IsIndex() {
			list := l.Field[:len(l.Field)-inner]
			field = list.String() + "[]" + field[len(l.Field[:len(list)+1].String()):]
		}
		if place := (Landing{l.Kind, field}); !slices.Contains(lands, place) {
			lands = append(lands, place)
		}
	}
	return lands
}

// environmentsOf opens the releases that have a key's text, and the other environments of the first.
func (b *Buffer) environmentsOf(ctx context.Context, k *keyInFile) (members []*member, group workspace.Group) {
	own := k.readings[0]
	releases := own.member.release.Siblings()
	for _, r := range k.readings {
		if !slices.ContainsFunc(releases, func(other *source.Release) bool { return other == r.member.release }) {
			releases = append(releases, r.member.release)
		}
	}
	for _, r := range releases {
		m, _ := b.listing.members.LoadOrStore(r, &member{release: r})
		if s, err := b.open(ctx, m.(*member), own.Files); err == nil { // its own files tell of a fault
			members, group = append(members, m.(*member)), append(group, s)
		}
	}
	return members, group
}

// redactors hide the secrets of a group, and fails says that one of it does not render. Which values
// go into a Secret takes a render, which is spared a release that has the same value for the key as own.
func (b *Buffer) redactors(ctx context.Context, members []*member, group workspace.Group, own *workspace.Snapshot, key model.Path) (all workspace.Redactors, fails bool, err error) {
	ours, _ := model.Lookup(own.Effective(), key)
	for i, s := range group {
		result := &render.Result{}
		theirs, _ := model.Lookup(s.Effective(), key)
		if known := members[i].checked.Load(); known != nil && known.files == s.Files && known.result != nil {
			result = known.result
		} else if s.HasChart() && (s.Subject() == own.Subject() || !model.Equal(ours, theirs)) {
			err = b.request.session.engines.use(func(e *engine.Engine) error {
				s, err := e.Assume(ctx, s)
				if err == nil {
					result, err = e.Render(ctx, s)
				}
				return err
			})
		}
		if err != nil {
			return nil, false, err
		}
		all, fails = append(all, secret.NewRedactor(result.Manifests, s.Secrets())), fails || result.Failure != nil
	}
	return all, fails, nil
}

// A Location is a place in a file. A Column of zero stands for the whole line.
type Location struct {
	Path string
	model.Position
}

// Definitions returns where the key at a position is set beneath this file: in weaker layers, and then by the chart.
func (b *Buffer) Definitions(ctx context.Context, at model.Position) (locations []Location, err error) {
	k, err := b.keyAt(ctx, at)
	if k == nil || err != nil {
		return nil, err
	}
	for _, r := range k.readings {
		// A key that nothing beneath has is an entry of the nearest one that something has.
		var under []workspace.Setting
		for key := k.path; len(under) == 0 && len(key) > 0; key = key.Parent() {
			under = slices.DeleteFunc(r.Under(r.Part, key), func(s workspace.Setting) bool { return s.Line == 0 })
		}
		for _, setting := range under {
			l := Location{setting.File, model.Position{Line: setting.Line}}
			if setting.IsDefault() {
				if l.Path, err = readablePath(r.Chart, setting.File); err != nil {
					return nil, err
				}
			}
			if !slices.Contains(locations, l) {
				locations = append(locations, l)
			}
		}
	}
	return locations, nil
}

// References returns the lines of the templates that read the key at a position.
func (b *Buffer) References(ctx context.Context, at model.Position) (locations []Location, err error) {
	k, err := b.keyAt(ctx, at)
	if k == nil || err != nil {
		return nil, err
	}
	seen := map[*render.Chart]bool{}
	for _, r := range k.readings {
		if seen[r.Loaded()] || ctx.Err() != nil {
			continue
		}
		seen[r.Loaded()] = true
		for _, line := range r.Chart.LinesReading(r.User, k.path) {
			l := Location{Position: model.Position{Line: line.Line}}
			if l.Path, err = readablePath(r.Chart, line.File); err != nil {
				return nil, err
			}
			if !slices.Contains(locations, l) {
				locations = append(locations, l)
			}
		}
	}
	return locations, ctx.Err()
}

// readablePath returns where an editor can open a chart's file.
func readablePath(chart *render.Chart, name string) (string, error) {
	data, onDisk := chart.Source(name)
	if onDisk != "" {
		return onDisk, nil
	}
	return remote.Unpack(name, data)
}

// A Hint marks a value that has no effect.
type Hint struct {
	// At is the end of the value, or of the name of one that takes several lines.
	At model.Position
	// Overridden says that a stronger layer hides it. Otherwise it repeats a weaker one in every release.
	Overridden bool
	// By are those layers. They hold no values.
	By []workspace.Setting
	// Only names the environments in which it is overridden, unless that is all of them.
	Only []string
}

// Hints returns the values of the file that are overridden, or only repeat what lies beneath them.
func (b *Buffer) Hints(ctx context.Context) (hints []Hint, err error) {
	f, err := b.feed(ctx)
	if err != nil {
		return nil, err
	}
	type standing struct {
		all, overridden, repeating []*member
		over, under                []workspace.Setting
	}
	add := func(settings []workspace.Setting, s workspace.Setting) []workspace.Setting {
		if s.Value = nil; slices.Contains(settings, s) {
			return settings
		}
		return append(settings, s)
	}
	values := map[model.Position]*standing{}
	lines := model.Lines(string(b.Text))
	for _, m := range f.members {
		for _, r := range b.read(ctx, f, m, b.Text) {
			if r.Entry != nil || len(r.Values()) == 0 || ctx.Err() != nil {
				continue
			}
			for _, key := range workspace.Units(nil, r.Values()) {
				x, found := r.Document.Extent(key)
				if !found || x.Borrowed {
					continue
				}
				if x.End.Line > x.Name.End.Line {
					x.End = model.LineRange(lineOf(lines, x.Name.End.Line), x.Name.End).End
				}
				v := cmp.Or(values[x.End], &standing{})
				if slices.Contains(v.all, m) { // a definition spells it too, or the file is given twice
					continue
				}
				values[x.End], v.all = v, append(v.all, m)
				if by, is := r.Overrider(r.Part, key); is {
					v.overridden, v.over = append(v.overridden, m), add(v.over, by)
				} else if of, is := r.Repeated(r.Part, key); is {
					v.repeating, v.under = append(v.repeating, m), add(v.under, of)
				}
			}
		}
	}
	for at, v := range values {
		switch {
		case len(v.overridden) == len(v.all):
			hints = append(hints, Hint{At: at, Overridden: true, By: v.over})
		case len(v.overridden) > 0:
			hints = append(hints, Hint{At: at, Overridden: true, By: v.over, Only: namesOf(v.overridden, v.all)})
		case len(v.repeating) == len(v.all):
			hints = append(hints, Hint{At: at, By: v.under})
		}
	}
	slices.SortFunc(hints, func(a, b Hint) int { return a.At.Compare(b.At) })
	return hints, ctx.Err()
}
