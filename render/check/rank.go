package check

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// A node is one value of a tree, at any level.
type node struct {
	key   model.Path
	value any
}

func nodesOf(tree model.Values) (nodes []node) {
	for key, value := range model.Walk(tree) {
		nodes = append(nodes, node{key, value})
	}
	return nodes
}

// A candidate is a key that may be behind a symptom. Ranking only orders the
// renders that confirm it.
type candidate struct {
	node
	score  int
	traced bool // the engine ties it to the symptom
	alike  bool // its value or name shows in the faulty field or a related one
	exact  bool // it looks so much like the faulty field that any effect on it is proof
}

// mostTracedLines bounds the lines of one field whose origins are asked for.
const mostTracedLines = 200

var dottedWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z][\w-]*(\.[A-Za-z][\w-]*)*`) })

// tracedKeys returns the keys that the engine ties to a symptom, likeliest
// first, and those that a chart's own error message names.
func (p *pass) tracedKeys(o *observation, s *symptom) (keys []model.Path) {
	add := func(more ...model.Path) {
		for _, key := range more {
			if len(key) > 0 && !slices.ContainsFunc(keys, key.Equal) {
				keys = append(keys, key)
			}
		}
	}
	if s.failure != nil {
		add(s.failure.Keys...)
		var scope model.Path // a subchart names keys from its own root
		for _, part := range strings.Split(s.failure.Template, "/charts/")[1:] {
			name, _, _ := strings.Cut(part, "/")
			scope = scope.Child(name)
		}
		for _, word := range dottedWord().FindAllString(s.failure.Message, 100) {
			key := scope.Join(model.Keys(strings.Split(strings.TrimPrefix(word, "Values."), ".")...)...)
			if has(o.user, key) || has(p.chart.defaults(), key) || len(key) > len(scope)+1 && has(p.chart.defaults(), key.Parent()) {
				add(key)
			}
		}
	}
	if s.manifest == nil || o != p.base || p.trace() == nil {
		return keys
	}
	span := func(first, last int) {
		for line := max(first, 1); line <= min(last, first+mostTracedLines); line++ {
			add(p.trace().Origin(render.Line{Manifest: s.index, Line: line}).Keys...)
		}
	}
	first, last := s.lines()
	span(first, last)
	if s.part == nil {
		span(first-1, first+1) // a parser often stops one line off
	}
	for _, field := range s.Related {
		if has(s.Tree, field) {
			span(s.document.outline().Lines(s.Root.Join(field...)))
		}
	}
	return keys
}

// rank orders nodes by how much they look like the cause, leaving out those that do not at all.
func rank(nodes []node, s *symptom, traced []model.Path) (candidates []candidate) {
	for _, n := range nodes {
		c := candidate{node: n}
		if s.part != nil {
			c.compareWithField(s)
		} else {
			c.compareWithFailure(s)
		}
		if i := slices.IndexFunc(traced, n.key.Equal); i >= 0 && (c.score > 0 || model.IsLeaf(n.value) || s.part == nil) {
			c.traced = true
			c.score += max(40-2*i, 20)
			empty := isEmpty(n.value)
			shows := s.part != nil && sameScalar(n.value, s.Value)
			c.alike = c.alike || shows
			c.exact = c.exact || shows || empty && (s.failure != nil || s.Fault == kube.Missing)
			if model.TypeOf(n.value) == model.TypeMap && !c.alike && !empty {
				c.score = 0 // bisection finds the leaf in it
			}
		}
		if c.score > 0 {
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.score - a.score })
	return candidates
}

func (c *candidate) compareWithField(s *symptom) {
	c.score, c.exact = likeness(c.node, s.Field, s.Tree)
	shared := sharedSuffix(c.key, s.Field)
	rendered, isText := s.Value.(string)
	switch {
	case s.Fault == kube.Unknown || s.Fault == kube.BadKey:
		// The key is what is wrong, whatever value it has.
		c.exact = shared > 0
		if name, ok := c.value.(string); c.exact || ok && name == s.Field.Last().Key() {
			c.score += 60
		}
	case s.printed != "" && !model.IsLeaf(c.value):
		if printed := fmt.Sprint(c.value); strings.Contains(rendered, printed) {
			c.score, c.exact = 200+len(printed), true
		}
	case s.printed != "" && c.value == nil:
		c.score += 30
	case isText && c.score < 50:
		if part := scalarText(c.value); part != "" && containsFold(rendered, part) {
			c.score += 10 + 35*len(part)/len(rendered)
		}
	case s.Fault == kube.Missing && !model.IsLeaf(c.value):
		// The map or item that lacks the field is as near as a key can be.
		if around := s.Field.Parent(); model.Equal(c.value, valueAt(s.Tree, s.Field)) || s.Value == nil && model.Equal(c.value, valueAt(s.Tree, around)) {
			c.score += 30
		}
	}
	c.alike = c.score >= 10
	for _, field := range s.Related {
		// The related field is as much to blame, if the faulty one is not the user's.
		if score, _ := likeness(c.node, field, s.Tree); score >= 50 && score*3/4 > c.score {
			c.score, c.alike = score*3/4, true
		} else if c.value == nil && sharedSuffix(c.key, field) > 0 {
			c.score, c.alike = max(c.score, 30), true
		}
	}
}

// likeness scores how much a value looks like the source of a field.
func likeness(n node, field model.Path, tree model.Values) (score int, exact bool) {
	rendered := valueAt(tree, field)
	shared := sharedSuffix(n.key, field)
	_, isBool := n.value.(bool)
	switch {
	case isEmpty(n.value) && isEmpty(rendered):
		return 15 + 40*min(shared, 1) + 5*shared, shared > 0
	case !sameScalar(n.value, rendered) && !model.Equal(n.value, rendered):
		return 3 * min(shared, 3), false
	case isBool && shared == 0:
		return 9, false
	}
	score = 50 + 10*shared
	if len(field) > 0 && model.IsLeaf(n.value) && n.key.Last() == field.Last() {
		score += 2
	}
	return score, shared > 0 || !isBool
}

func isEmpty(value any) bool {
	switch value.(type) {
	case model.Values, []any:
		return model.IsLeaf(value)
	}
	return value == nil || value == ""
}

// sharedSuffix counts the keys in which two paths end alike. Indexes match each other, but do not count.
func sharedSuffix(a, b model.Path) (keys int) {
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0 && a[i].IsIndex() == b[j].IsIndex() && a[i].Key() == b[j].Key(); i, j = i-1, j-1 {
		if !a[i].IsIndex() {
			keys++
		}
	}
	return keys
}

// scalarText returns a scalar as a template prints it, and "" for anything else.
func scalarText(value any) string {
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v)
	case float64, int64, bool:
		return fmt.Sprint(v)
	}
	return ""
}

// sameScalar allows for what quoting, or the lack of it, does on the way to a manifest.
func sameScalar(a, b any) bool {
	x, y := scalarText(a), scalarText(b)
	if x == "" || y == "" || x == y {
		return x == y && x != ""
	}
	m, errM := strconv.ParseFloat(x, 64)
	n, errN := strconv.ParseFloat(y, 64)
	return errM == nil && errN == nil && m == n
}

// containsFold also finds the start of a part, since charts cut names to length.
func containsFold(whole, part string) bool {
	const enough = 40
	return strings.Contains(whole, part) || len(whole) < 300 && strings.Contains(strings.ToLower(whole), strings.ToLower(part[:min(len(part), enough)]))
}

func (c *candidate) compareWithFailure(s *symptom) {
	text, isText := c.value.(string)
	if isText && strings.Contains(text, "{{") {
		c.score, c.alike = 25, true
	}
	if s.manifest == nil {
		if len(text) > 2 && strings.Contains(s.failure.Message, text) {
			c.score, c.alike = 30, true
		}
		return
	}
	line := s.failure.ManifestLine
	near := lineOf(s.manifest.Text, line-1) + "\n" + lineOf(s.manifest.Text, line) + "\n" + lineOf(s.manifest.Text, line+1)
	if first, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); first != "" && strings.Contains(near, first) {
		c.score, c.alike = 20+min(len(first), 25), true
	} else if !model.IsLeaf(c.value) && strings.Contains(near, fmt.Sprint(c.value)) {
		c.score, c.alike = 50, true
	}
}
