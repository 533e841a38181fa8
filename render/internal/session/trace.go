package session

import (
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/provenance"
	"helm-tweak/render/internal/tracer"
)

func (r *render) addTraces(outputs []*output) {
	known := map[uint64]bool{}
	for _, id := range r.request.Known {
		known[id] = true
	}
	for _, o := range outputs {
		r.response.Runs = append(r.response.Runs, o.run.ID)
		if !known[o.run.ID] {
			r.response.Traces = append(r.response.Traces, export(o.run))
		}
	}
	enabled := map[string]bool{}
	var note func(*chart.Chart)
	note = func(c *chart.Chart) {
		enabled[c.ChartFullPath()] = true
		for _, d := range c.Dependencies() {
			note(d)
		}
	}
	note(r.merged.Chart)
	for _, m := range merge.Members(r.chart) {
		if !enabled[m.Folder] {
			r.response.Disabled = append(r.response.Disabled, m.Folder)
		}
	}
}

// An exporter numbers the keys, files and guards of one run.
type exporter struct {
	trace  protocol.Trace
	keys   map[*provenance.Key]int32
	guards map[*provenance.Guard]int32
}

func export(run *tracer.Run) protocol.Trace {
	x := exporter{trace: protocol.Trace{Run: run.ID, Template: run.Template}, keys: map[*provenance.Key]int32{}, guards: map[*provenance.Guard]int32{}}
	lines := run.Lines()
	x.trace.Lines = make([]protocol.Line, len(lines))
	for i, line := range lines {
		name, number := line.Place.File()
		file := slices.Index(x.trace.Files, name)
		if file < 0 {
			file, x.trace.Files = len(x.trace.Files), append(x.trace.Files, name)
		}
		out := protocol.Line{File: int32(file), Line: int32(number), Sources: x.sources(line.Sources)}
		for _, g := range line.Guards {
			out.Guards = append(out.Guards, x.guard(g))
		}
		x.trace.Lines[i] = out
	}
	x.trace.Reads = x.sources(run.Reads())
	for _, s := range run.Skips() {
		keys := x.keysOf(provenance.Sources(s.Condition, provenance.Whole))
		x.trace.Skips = append(x.trace.Skips, protocol.Skip{File: s.Place.Unit.Name, Offset: s.Place.Offset, Keys: keys})
	}
	for key := range run.Defaulted {
		x.trace.Defaulted = append(x.trace.Defaulted, x.key(key))
	}
	for key := range run.Tested {
		x.trace.Tested = append(x.trace.Tested, x.key(key))
	}
	return x.trace
}

func (x *exporter) key(k *provenance.Key) int32 {
	id, ok := x.keys[k]
	if !ok {
		id = int32(len(x.trace.Keys))
		x.keys[k], x.trace.Keys = id, append(x.trace.Keys, protocol.PathOf(k.Path()))
	}
	return id
}

func (x *exporter) sources(sources []provenance.Source) []protocol.Source {
	var out []protocol.Source
	for _, s := range sources {
		out = append(out, protocol.Source{Key: x.key(s.Key), Rank: uint8(s.Rank)})
	}
	return out
}

func (x *exporter) keysOf(sources []provenance.Source) []int32 {
	var out []int32
	for _, s := range sources {
		out = append(out, x.key(s.Key))
	}
	return out
}

func (x *exporter) guard(g *provenance.Guard) int32 {
	if g == nil {
		return -1
	}
	id, ok := x.guards[g]
	if !ok {
		guard := protocol.Guard{Parent: x.guard(g.Parent), Keys: x.keysOf(g.Sources())}
		id = int32(len(x.trace.Guards))
		x.guards[g], x.trace.Guards = id, append(x.trace.Guards, guard)
	}
	return id
}
