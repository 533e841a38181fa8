package provenance

import (
	"strings"

	"helm-tweak/model"
)

// An Input is one argument of a function that returns text.
type Input struct {
	Text string // empty if it is not a string
	Tag  Tag
}

type reshaped struct {
	text     string
	inputs   []Input
	resolved []Line
}

// Reshaped tags text of several lines that a function made from its inputs, as
// indent, trim, replace, printf and join do. Its lines are matched with theirs.
func Reshaped(text string, inputs []Input) Tag { return &reshaped{text: text, inputs: inputs} }

func (r *reshaped) child(model.Step) Tag { return r }

func (r *reshaped) collect(s *set, rank Rank) {
	for _, in := range r.inputs {
		s.add(in.Tag, rank)
	}
}

func (r *reshaped) lines() []Line {
	if r.resolved == nil {
		r.resolved = r.inStep()
		if r.resolved == nil {
			r.resolved = r.byContent()
		}
	}
	return r.resolved
}

// inStep handles the last input coming through line for line, perhaps after a
// new first line.
func (r *reshaped) inStep() []Line {
	last := r.inputs[len(r.inputs)-1]
	added := strings.Count(r.text, "\n") - strings.Count(last.Text, "\n")
	if added != 0 && (added != 1 || r.text[0] != '\n') {
		return nil
	}
	lines := append(make([]Line, added), Lines(last.Tag, last.Text)...)
	for _, in := range r.inputs[:len(r.inputs)-1] {
		i := 0
		for text := range strings.SplitSeq(r.text, "\n") {
			if strings.Contains(text, in.Text) {
				lines[i] = lines[i].with(in.Tag, Whole)
			}
			i++
		}
	}
	return lines
}

func (r *reshaped) byContent() []Line {
	type edge struct {
		text string
		line Line
	}
	queues := map[string][]Line{}
	var edges []edge // lines that may have been glued to other text
	for _, in := range r.inputs {
		texts := strings.Split(in.Text, "\n")
		for i, line := range Lines(in.Tag, in.Text) {
			text := strings.TrimSpace(texts[i])
			queues[text] = append(queues[text], line)
			if i == 0 || i == len(texts)-1 && text != "" {
				edges = append(edges, edge{text, line})
			}
		}
	}
	var lines []Line
	var everything *Line
	for text := range strings.SplitSeq(r.text, "\n") {
		text = strings.TrimSpace(text)
		var line Line
		matched := text == ""
		if queue := queues[text]; len(queue) > 0 && !matched {
			line, matched = queue[0], true
			if len(queue) > 1 {
				queues[text] = queue[1:]
			}
		} else if !matched {
			for _, e := range edges {
				if strings.Contains(text, e.text) {
					line, matched = joined(line, e.line), true
				}
			}
		}
		if !matched {
			if everything == nil {
				everything = new(Line{}.with(r, Whole))
			}
			line = *everything
		}
		lines = append(lines, line)
	}
	return lines
}
