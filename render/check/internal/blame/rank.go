package blame

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// A candidate is a key that may be behind a problem. Ranking only orders the
// renders that confirm it.
type candidate struct {
	probe.Node
	score  int
	traced bool // the engine ties it to the problem
	alike  bool // its value or name shows in the faulty field or a related one
	exact  bool // it looks so much like the faulty field that any effect on it is proof
}

// rank orders nodes by how much they look like the cause, leaving out those that do not at all.
func rank(nodes []probe.Node, pr *probe.Problem, traced []model.Path) (candidates []candidate) {
	for _, n := range nodes {
		c := candidate{Node: n}
		if pr.Failure == nil {
			c.compareWithField(pr)
		} else {
			c.compareWithFailure(pr)
		}
		if i := slices.IndexFunc(traced, n.Key.Equal); i >= 0 && (c.score > 0 || model.IsLeaf(n.Value) || pr.Failure != nil) {
			c.traced = true
			c.score += max(40-2*i, 20)
			empty := probe.IsEmpty(n.Value)
			shows := pr.Failure == nil && probe.SameScalar(n.Value, pr.Value)
			c.alike = c.alike || shows
			c.exact = c.exact || shows || empty && (pr.Failure != nil || pr.Fault == kube.Missing)
			if model.TypeOf(n.Value) == model.TypeMap && !c.alike && !empty {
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

func (c *candidate) compareWithField(pr *probe.Problem) {
	c.score, c.exact = likeness(c.Node, pr.Field, pr.Tree)
	shared := probe.SharedSuffix(c.Key, pr.Field)
	rendered, isText := pr.Value.(string)
	switch {
	case pr.Likely != nil && pr.Likely(c.Node):
		c.score, c.exact = 200, true
	case pr.Fault == kube.Unknown || pr.Fault == kube.BadKey:
		// The key is what is wrong, whatever value it has.
		c.exact = shared > 0
		if name, ok := c.Value.(string); c.exact || ok && name == pr.Field.Last().Key() {
			c.score += 60
		}
	case pr.Printed != "" && !model.IsLeaf(c.Value):
		if printed := fmt.Sprint(c.Value); strings.Contains(rendered, printed) {
			c.score, c.exact = 200+len(printed), true
		}
	case pr.Printed != "" && c.Value == nil:
		c.score += 30
	case isText && c.score < 50:
		if part := probe.ScalarText(c.Value); part != "" && containsFold(rendered, part) {
			c.score += 10 + 35*len(part)/len(rendered)
		}
	case pr.Fault == kube.Missing && !model.IsLeaf(c.Value):
		// The map or item that lacks the field is as near as a key can be.
		if around := pr.Field.Parent(); model.Equal(c.Value, probe.ValueAt(pr.Tree, pr.Field)) || pr.Value == nil && model.Equal(c.Value, probe.ValueAt(pr.Tree, around)) {
			c.score += 30
		}
	}
	c.alike = c.score >= 10
	for _, field := range pr.Related {
		// The related field is as much to blame, if the faulty one is not the user's.
		if score, _ := likeness(c.Node, field, pr.Tree); score >= 50 && score*3/4 > c.score {
			c.score, c.alike = score*3/4, true
		} else if c.Value == nil && probe.SharedSuffix(c.Key, field) > 0 {
			c.score, c.alike = max(c.score, 30), true
		}
	}
}

// likeness scores how much a value looks like the source of a field.
func likeness(n probe.Node, field model.Path, tree model.Values) (score int, exact bool) {
	rendered := probe.ValueAt(tree, field)
	shared := probe.SharedSuffix(n.Key, field)
	_, isBool := n.Value.(bool)
	switch {
	case probe.IsEmpty(n.Value) && probe.IsEmpty(rendered):
		return 15 + 40*min(shared, 1) + 5*shared, shared > 0
	case !probe.SameScalar(n.Value, rendered) && !model.Equal(n.Value, rendered):
		return 3 * min(shared, 3), false
	case isBool && shared == 0:
		return 9, false
	}
	score = 50 + 10*shared
	if len(field) > 0 && model.IsLeaf(n.Value) && n.Key.Last() == field.Last() {
		score += 2
	}
	return score, shared > 0 || !isBool
}

// containsFold also finds the start of a part, since charts cut names to length.
func containsFold(whole, part string) bool {
	const enough = 40
	return strings.Contains(whole, part) || len(whole) < 300 && strings.Contains(strings.ToLower(whole), strings.ToLower(part[:min(len(part), enough)]))
}

func (c *candidate) compareWithFailure(pr *probe.Problem) {
	text, isText := c.Value.(string)
	if isText && strings.Contains(text, "{{") {
		c.score, c.alike = 25, true
	}
	if pr.Manifest == nil {
		if len(text) > 2 && strings.Contains(pr.Failure.Message, text) {
			c.score, c.alike = 30, true
		}
		return
	}
	line := pr.Failure.ManifestLine
	near := probe.LineOf(pr.Manifest.Text, line-1) + "\n" + probe.LineOf(pr.Manifest.Text, line) + "\n" + probe.LineOf(pr.Manifest.Text, line+1)
	if first, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); first != "" && strings.Contains(near, first) {
		c.score, c.alike = 20+min(len(first), 25), true
	} else if !model.IsLeaf(c.Value) && strings.Contains(near, fmt.Sprint(c.Value)) {
		c.score, c.alike = 50, true
	}
}
