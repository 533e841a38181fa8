// Package merge lays a user's values over a chart's defaults with Helm's own
// functions.
//
// Helm copies every default several times for each merge, which takes longer
// than a keystroke on a large chart. But it merges each key without regard to
// its siblings, globals aside. So a Merger gives Helm only the keys that an
// edit touched, and grafts the answer onto the last result.
package merge

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/helmlog"
)

const keptStates = 4

// Merged is a chart made ready to render.
type Merged struct {
	Chart  *chart.Chart // aliases applied, subcharts that are off removed
	Values model.Values
	Notes  []string
}

// Whole merges from scratch, as the helm command does.
func Whole(sdk helm.SDK, c *chart.Chart, user model.Values) (Merged, error) {
	merged, err := prepare(sdk, c, user)
	if err != nil {
		return Merged{}, err
	}
	values, notes, err := coalesce(sdk, merged.Chart, user)
	return Merged{merged.Chart, values, append(merged.Notes, notes...)}, err
}

func prepare(sdk helm.SDK, c *chart.Chart, user model.Values) (merged Merged, err error) {
	stop := helmlog.Capture()
	merged.Chart, err = sdk.Prepare(Copy(c), user)
	// Warnings of the merges on the way recur in the final one, if they matter.
	merged.Notes = slices.DeleteFunc(stop(), func(note string) bool {
		return !strings.Contains(note, "non-bool") && !strings.Contains(note, "ImportValues")
	})
	return merged, explain(c, user, err)
}

func coalesce(sdk helm.SDK, c *chart.Chart, user model.Values) (model.Values, []string, error) {
	stop := helmlog.Capture()
	values, err := sdk.Coalesce(c, user)
	return values, stop(), explain(c, user, err)
}

// A SubchartError is a subchart's key that holds something other than a map.
type SubchartError struct{ Key model.Path }

func (e *SubchartError) Error() string {
	return fmt.Sprintf("type mismatch on %s: it holds a subchart's values, so it must be a map", e.Key)
}

// explain replaces Helm's error, which quotes the value and omits the path.
func explain(c *chart.Chart, user model.Values, err error) error {
	if err == nil {
		return nil
	}
	for _, m := range Members(c)[1:] {
		if strings.HasPrefix(err.Error(), "type mismatch on "+m.Prefix.Last().Key()+":") {
			for i := range m.Prefix {
				if v, present := model.Lookup(user, m.Prefix[i:]); present && !isMap(v) {
					return &SubchartError{m.Prefix[i:]}
				}
			}
		}
	}
	return err
}

// A Merger merges one set of values after another, at a cost that follows the
// change between them. It is not safe for concurrent use.
type Merger struct {
	sdk      helm.SDK
	chart    *chart.Chart
	prefixes []model.Path // of every member
	switches []model.Path // all that can decide which subcharts are on
	states   []*state     // most recent first
}

// A state is the last merge with one setting of the switches.
type state struct {
	switches string
	Merged   // Notes holds only those that the user's values have no part in
	user     model.Values
	warned   []model.Path // to merge again each time, for their warnings
}

// New returns a Merger for a loaded chart.
func New(sdk helm.SDK, c *chart.Chart) *Merger {
	m := &Merger{sdk: sdk, chart: c}
	members := Members(c)
	for _, member := range members {
		m.prefixes = append(m.prefixes, member.Prefix)
		// Helm tries each nested subchart against the top level too, and fails
		// if a key of its name is not a map there.
		for i := 1; i < len(member.Prefix); i++ {
			m.switches = append(m.switches, member.Prefix[i:])
		}
		for _, tag := range member.Tags {
			m.switches = append(m.switches, model.Keys("tags", tag))
		}
		for _, condition := range member.Conditions {
			m.switches = append(m.switches, Aliases(members, condition)...)
		}
	}
	return m
}

// Merge returns what Helm would render with. The values share their unchanged
// subtrees with earlier results, and nothing with the chart or the user's.
func (m *Merger) Merge(user model.Values) (Merged, error) {
	s, err := m.state(user)
	if err != nil {
		return Whole(m.sdk, m.chart, user) // the user's values may fix the defaults
	}
	changed := appendChanges(slices.Clone(s.warned), nil, s.user, user)
	if len(changed) == 0 {
		return s.Merged, nil
	}
	part := m.selection(s, changed, user)
	values, notes, err := coalesce(m.sdk, part.ofChart(s.Chart), part.of(user))
	if err != nil {
		return Merged{}, err
	}
	s.Values, s.user, s.warned = part.graft(s.Values, values), user, nil
	if len(notes) > 0 {
		s.warned = part.leaves(nil, nil)
	}
	return Merged{s.Chart, s.Values, slices.Concat(s.Notes, notes)}, nil
}

func (m *Merger) state(user model.Values) (*state, error) {
	var setting strings.Builder
	for i, p := range slices.Concat(m.prefixes, m.switches) {
		var v any = user
		depth, present := 0, true
		for ; present && depth < len(p) && isMap(v); depth++ {
			v, present = model.Lookup(v, p[depth:depth+1])
		}
		if present && !isMap(v) {
			fmt.Fprintf(&setting, "%d %d %T %t\n", i, depth, v, v == true)
		} else if present && i >= len(m.prefixes) {
			fmt.Fprintf(&setting, "%d map\n", i)
		}
	}
	s := &state{switches: setting.String()}
	if i := slices.IndexFunc(m.states, func(old *state) bool { return old.switches == s.switches }); i >= 0 {
		s = m.states[i]
		m.states = slices.Delete(m.states, i, i+1)
	} else {
		var err error
		var notes []string
		s.Merged, err = prepare(m.sdk, m.chart, user)
		if err != nil {
			return nil, err
		}
		s.Values, notes, err = coalesce(m.sdk, s.Chart, nil)
		if err != nil {
			return nil, err
		}
		s.Notes = append(s.Notes, notes...)
	}
	m.states = slices.Insert(m.states[:min(len(m.states), keptStates-1)], 0, s)
	return s, nil
}

func (m *Merger) selection(s *state, changed []model.Path, user model.Values) *selection {
	part := new(selection)
	for _, p := range changed {
		part.add(p)
	}
	for _, prefix := range m.prefixes {
		_, had := model.Lookup(s.user, prefix)
		if _, has := model.Lookup(user, prefix); has != had && m.sdk.DropsNullDefaults() {
			part.add(prefix)
		}
	}
	widen := func() {
		part.widen(user)
		part.widen(s.user)
		part.widenForChart(s.Chart)
	}
	widen()
	needsGlobals := slices.ContainsFunc(m.prefixes, func(prefix model.Path) bool {
		return part.touches(prefix.Child(chartutil.GlobalKey))
	})
	if needsGlobals {
		for _, prefix := range m.prefixes {
			part.add(prefix.Child(chartutil.GlobalKey))
		}
		widen()
	}
	return part
}

func isMap(v any) bool {
	_, ok := v.(model.Values)
	return ok
}
