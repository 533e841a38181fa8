package migrate

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/shape"
)

// A side is one of the two charts, with the values that it is known to take.
type side struct {
	ctx      context.Context
	chart    *render.Chart
	options  render.Options
	renderer *render.Renderer // without the schema, which made-up values would not fit
	reach    *render.Reach
	index    func() *shape.KeyIndex
	opened   *shape.KeyIndex

	values  model.Values    // the overrides that it takes
	assumed []shape.Setting // made up, because templates fail without them
	failing map[string]bool // the templates that fail even so

	objects   map[*render.Manifest][]*object
	flaws     map[string][]flaw // by the text of a manifest
	recent    []*output         // the last that were asked for
	sinks     []sink
	nameWords []string        // of the release and the chart
	words     map[string]bool // whether its files have them
	// otherTemplates are those of the other version, as objects name them.
	otherTemplates map[string]bool
	// hasSchema says that the release applies a schema, and that the chart has one.
	hasSchema bool
	// err is the first error of a render. After it, every render is empty.
	err error
}

func newSide(ctx context.Context, chart, other *render.Chart, options render.Options, user model.Values) (*side, error) {
	options.ShowOnly, options.PostRenderer, options.Kustomize, options.IncludeCRDs = nil, nil, nil, false
	s := &side{ctx: ctx, chart: chart, options: options, reach: chart.Reach(user), objects: map[*render.Manifest][]*object{}, flaws: map[string][]flaw{}}
	s.hasSchema = !options.SkipSchemaValidation && slices.ContainsFunc(chart.Files(), func(f render.File) bool { return path.Base(f.Name) == "values.schema.json" })
	s.otherTemplates, s.words = map[string]bool{}, map[string]bool{}
	names := textsIn([]any{cmp.Or(options.ReleaseName, render.DefaultReleaseName), chart.Name(), user["fullnameOverride"], user["nameOverride"]})
	s.nameWords = wordsOf(strings.Join(names, " "))
	for _, f := range other.Files() {
		s.otherTemplates[withinChart(f.Name)] = true
	}
	s.index = sync.OnceValue(func() *shape.KeyIndex {
		s.opened = shape.New(chart, options, user, nil)
		return s.opened
	})
	var err error
	s.renderer, err = render.NewRenderer(chart, s.lenient())
	return s, err
}

func (s *side) lenient() render.Options {
	options := s.options
	options.SkipSchemaValidation = true
	return options
}

func (s *side) close() {
	s.renderer.Close()
	if s.opened != nil {
		s.opened.Close()
	}
}

func (s *side) note(err error) {
	if s.err == nil {
		s.err = err
	}
}

// plain renders the values and nothing else.
func (s *side) plain(values model.Values) *render.Result {
	if s.err == nil {
		result, err := s.renderer.Render(s.ctx, values)
		if s.err = err; err == nil {
			return result
		}
	}
	return &render.Result{}
}

// strict is plain with the schema applied, if the release applies it.
func (s *side) strict(values model.Values) *render.Result {
	s.note(s.renderer.Switch(s.chart, s.options))
	defer func() { s.note(s.renderer.Switch(s.chart, s.lenient())) }()
	return s.plain(values)
}

// over returns the values with the settings of keys that they do not have yet.
func (s *side) over(values model.Values, settings []shape.Setting) model.Values {
	for _, setting := range settings {
		if v, _ := model.Lookup(values, setting.Key); isBlank(v) {
			values = s.index().With(values, setting)
		}
	}
	return values
}

// render renders the values with those that are assumed.
func (s *side) render(values model.Values) *output {
	const mostKept, mostRecent = 3000, 24
	if len(s.objects) > mostKept {
		clear(s.objects)
		clear(s.flaws)
	}
	values = s.over(values, s.assumed)
	if i := slices.IndexFunc(s.recent, func(out *output) bool { return model.Equal(out.values, values) }); i >= 0 {
		out := s.recent[i]
		s.recent = append(slices.Delete(s.recent, i, i+1), out)
		return out
	}
	out := &output{values: values, result: s.plain(values), byID: map[string]*object{}}
	s.recent = append(s.recent[max(len(s.recent)-mostRecent, 0):], out)
	for _, m := range out.result.Manifests {
		if m.Broken || m.Kind == "" || m.Kind == "CustomResourceDefinition" && len(m.Text) > largestRead {
			continue
		}
		if s.objects[m] == nil {
			s.objects[m] = s.objectsOf(m)
		}
		for _, o := range s.objects[m] {
			if out.byID[o.id()] == nil {
				out.objects, out.byID[o.id()] = append(out.objects, o), o
			}
		}
	}
	for i, o := range out.objects {
		if len(o.references) > 0 {
			out.objects[i] = o.resolved(out)
			out.byID[o.id()] = out.objects[i]
		}
	}
	return out
}

// largestRead is the size past which a definition is left unread. Values seldom reach into one.
const largestRead = 20_000

// caused returns a failure that the side does not have without the values, or nil.
func (s *side) caused(result *render.Result) *render.Failure {
	for _, f := range result.Failures() {
		if !s.failing[f.Error()] {
			return f
		}
	}
	return nil
}

// learnDemands notes what the side's values demand, and what fails all the same.
func (s *side) learnDemands() {
	s.assumed, s.failing = nil, map[string]bool{}
	if s.plain(s.values).Failure == nil {
		return
	}
	var err error
	s.assumed, err = s.index().Demands(s.ctx, s.values)
	s.note(err)
	for _, f := range s.plain(s.over(s.values, s.assumed)).Failures() {
		s.failing[f.Error()] = true
	}
}

// admit adds the overrides that the templates take to the side's values, and
// returns the failure that each of the others causes.
func (s *side) admit(overrides []*override) map[*override]*render.Failure {
	refused := map[*override]*render.Failure{}
	// What was made up without them may exclude them.
	if all := withAll(s.values, overrides); len(s.assumed) > 0 && s.plain(all).Failure == nil {
		s.values, s.assumed, s.failing = all, nil, map[string]bool{}
		return refused
	}
	var try func(some []*override)
	try = func(some []*override) {
		values := withAll(s.values, some)
		f := s.caused(s.plain(s.over(values, s.assumed)))
		if f != nil && len(some) == 1 { // it may only switch on something that wants a value
			demands, err := s.index().Demands(s.ctx, values)
			s.note(err)
			own := slices.ContainsFunc(demands, func(d shape.Setting) bool { return d.Key.Overlaps(some[0].key) })
			if !own && s.caused(s.plain(s.over(values, demands))) == nil {
				s.assumed, f = demands, nil
			}
		}
		switch {
		case f == nil:
			s.values = values
			for _, o := range some {
				delete(refused, o)
			}
		case len(some) == 1:
			refused[some[0]] = f
		default:
			try(some[:len(some)/2])
			try(some[len(some)/2:])
		}
	}
	// One override may need another, which comes after it or only with it.
	for count := len(overrides) + 1; len(overrides) > 0 && len(overrides) < count; {
		count = len(overrides)
		try(overrides)
		for _, siblings := range byParent(overrides) {
			if siblings = slices.DeleteFunc(siblings, func(o *override) bool { return refused[o] == nil }); len(siblings) > 1 {
				try(siblings)
			}
		}
		overrides = slices.DeleteFunc(slices.Clone(overrides), func(o *override) bool { return refused[o] == nil })
	}
	return refused
}

// violations returns what the schema refuses of the values.
func (s *side) violations(values model.Values) []render.Violation {
	if !s.hasSchema {
		return nil
	}
	var all []render.Violation
	for _, f := range s.strict(values).Failures() {
		all = append(all, f.Violations...)
	}
	return all
}

// knows reports whether the chart has a default for the key or names it, and
// does not merely pass on whatever stands there.
func (s *side) knows(key model.Path) bool {
	if _, ok := model.Lookup(s.chart.Defaults(), key); ok {
		return true
	}
	return s.names(key)
}

// passesOn reports whether the chart takes entries or items that it does not name below a key.
func (s *side) passesOn(key model.Path) bool {
	reads := s.reads(key)
	return reads.Copied || reads.Ranged()
}

// isBelowPlain reports whether a key lies below one whose default is neither a map nor blank.
func (s *side) isBelowPlain(key model.Path) bool {
	for n := 1; n < len(key); n++ {
		if v, _ := model.Lookup(s.chart.Defaults(), key[:n]); model.TypeOf(v) != model.TypeMap && !isBlank(v) && !key[n].IsIndex() {
			return true
		}
	}
	return false
}

// isContext reports whether a key is at or below one that only seems to be a value: a
// helper is handed a map of values with the whole context merged in under that name.
func (s *side) isContext(key model.Path) bool {
	node, defaults := s.reach.Root(), s.chart.Defaults()
	for n, step := range key {
		if node = node.Below(step); n > 0 && !has(defaults, key[:n+1]) {
			return node.Below(model.Key("Values")).Spelt() || len(filter(node.Names(), func(name string) bool { return defaults[name] != nil })) > len(defaults)/2+1
		}
	}
	return false
}

// findSinks renders a key that no chart has, and takes wherever that lands for a sink.
func (s *side) findSinks() {
	const invented = "xqinventedz"
	if !s.reach.CanRead(model.Keys(invented)) {
		return
	}
	for _, f := range s.render(model.With(s.values, model.Keys(invented), invented)).beyond(s.render(s.values)) {
		if at := slices.Index(f.path, model.Key(invented)); at > 0 {
			s.sinks = append(s.sinks, sink{f.object.template, f.path[:at]})
		} else if strings.Contains(f.value, invented) {
			s.sinks = append(s.sinks, sink{f.object.template, f.path})
		}
	}
	clear(s.objects)
	s.recent = nil
}

// mentions reports whether the chart's files have a word anywhere.
func (s *side) mentions(word string) bool {
	if _, known := s.words[word]; !known {
		s.words[word] = slices.ContainsFunc(s.chart.Files(), func(f render.File) bool { return bytes.Contains(f.Data, []byte(word)) })
	}
	return s.words[word]
}

func (s *side) names(key model.Path) bool {
	return slices.Contains(s.reads(key.Parent()).Names(), key.Last().Key())
}

func (s *side) reads(key model.Path) render.ReadNode {
	node := s.reach.Root()
	for _, step := range key {
		node = node.Below(step)
	}
	return node
}

// measure returns the effect of giving a value to the keys of a placement, over the values.
// The failure is the one that the value causes.
func (s *side) measure(values model.Values, p placement, value any) (effect, *render.Failure) {
	given, _ := p.onto(values, value)
	with := s.render(given)
	if f := s.caused(with.result); f != nil && len(s.failing) > 0 {
		// A chart that fails anyway may only have got further. What renders either way still shows the effect.
		base := s.render(p.out(values))
		return effectOf(value, with.among(base), base.among(with)), f
	} else if f != nil {
		return effect{with: with, without: with}, f
	}
	// A text that is not there already shows against the values as they are, which saves a render.
	if settings, _ := p.settings(value); len(settings) == 1 && model.IsLeaf(value) && len(textsIn(value)) > 0 && !has(values, p[0].key) {
		initial, _ := model.Lookup(s.chart.Defaults(), p[0].key)
		if base := s.render(values); !model.Equal(initial, settings[0].Value) && s.caused(base.result) == nil {
			if e := effectOf(value, with, base); e.carried || e.isEmpty() && (!isBlank(initial) || !base.shows(e)) {
				return e, nil
			}
		}
	}
	return s.against(with, values, p, value), nil
}

// against is measure for a value whose output is at hand.
func (s *side) against(with *output, values model.Values, p placement, value any) effect {
	absent := p.out(values)
	others := []model.Values{absent}
	if other, ok := alternative(value); ok {
		if changed, ok := p.onto(absent, other); ok {
			others = []model.Values{changed, absent}
		}
	} else if !model.IsLeaf(value) && len(p) == 1 { // it may be the default
		others = append(others, model.With(absent, p[0].key, nil))
		if model.TypeOf(value) == model.TypeList { // it replaces the default, whose items are not its doing
			slices.Reverse(others)
		}
	}
	e := effect{with: with, without: with}
	for _, other := range others {
		without := s.render(other)
		if s.caused(without.result) != nil {
			// What a chart cannot do without shows in the objects that are left out.
			if len(textsIn(value)) > 0 && e.isEmpty() {
				e = effectOf(value, with, without)
			}
			if !e.carried {
				e = effect{with: with, without: with}
			}
			continue
		}
		if found := effectOf(value, with, without); !found.isEmpty() {
			return found
		}
	}
	return e
}

// isBlank reports whether a template takes a value for false.
func isBlank(v any) bool {
	t := model.TypeOf(v)
	return model.IsLeaf(v) && (v == nil || v == "" || v == false || t == model.TypeMap || t == model.TypeList || model.Equal(v, 0.0))
}
