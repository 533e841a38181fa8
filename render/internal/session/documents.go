package session

import (
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"helm-tweak/model/helm"
	"helm-tweak/render/internal/manifest"
	"helm-tweak/render/internal/tracer"
)

// keptRenders is how many renders an unused document outlives.
const keptRenders = 32

// agingBytes of new documents count as one more render, so that fewer of the largest renders are kept.
const agingBytes = 128 << 10

// A documentCache holds recent documents, so that each is parsed and sent once.
type documentCache struct {
	documents    map[documentKey]*document
	outputs      map[*tracer.Run]*output
	latest       map[string]*output // of each template, from the tracer
	unparsed     []*document
	lastID       uint64
	renders      int
	fresh, swept int // bytes of the documents of this render that are new; renders at the last sweep
}

type documentKey struct {
	template, text, tail, generated string
	crd, cut                        bool
}

type document struct {
	documentKey
	id        uint64
	head      manifest.Head
	err       error
	generated []int
	previous  *document // a valid one that it may differ little from, until it is parsed
	sent      bool
	used      int
}

// An output is what one template printed.
type output struct {
	text      string
	template  string
	run       *tracer.Run // nil for Helm's engine
	documents []*document
	starts    []int // the lines before each document
	used      int
}

func (l *documentCache) intern(key documentKey, generated []int) *document {
	if len(generated) > 0 {
		key.generated = fmt.Sprint(generated)
	}
	d := l.documents[key]
	if d == nil {
		if l.documents == nil {
			l.documents = map[documentKey]*document{}
		}
		l.lastID, l.fresh = l.lastID+1, l.fresh+len(key.text)
		key.text, key.tail = strings.Clone(key.text), strings.Clone(key.tail) // or they would keep their whole template alive
		d = &document{documentKey: key, id: l.lastID, generated: generated}
		l.documents[key] = d
		l.unparsed = append(l.unparsed, d)
	}
	d.used = l.renders
	return d
}

// trimmed returns a parsed document without the blank space after it.
func (l *documentCache) trimmed(d *document) *document {
	if d.tail == "" || d.err != nil {
		return d
	}
	key, unparsed := d.documentKey, l.unparsed
	key.tail = ""
	t := l.intern(key, d.generated)
	t.head, l.unparsed = d.head, unparsed
	return t
}

func parts(sdk helm.SDK, template, text string) []helm.Part {
	if strings.HasSuffix(template, "NOTES.txt") {
		return nil
	}
	return sdk.Split(text)
}

func (l *documentCache) ofText(sdk helm.SDK, template, text string) *output {
	o := &output{template: template, text: text}
	for _, part := range parts(sdk, template, text) {
		o.documents = append(o.documents, l.intern(documentKey{template: template, text: part.Text, tail: part.Tail}, nil))
		o.starts = append(o.starts, part.Line)
	}
	return o
}

func (l *documentCache) ofRun(sdk helm.SDK, run *tracer.Run) *output {
	o := l.outputs[run]
	if o == nil {
		if l.outputs == nil {
			l.outputs, l.latest = map[*tracer.Run]*output{}, map[string]*output{}
		}
		o = &output{template: run.Template, text: run.Output, run: run}
		l.outputs[run] = o
		all := parts(sdk, run.Template, run.Output)
		for i, part := range all {
			cut := run.Fault != nil && i == len(all)-1 && !strings.HasSuffix(strings.TrimSpace(run.Output), "\n---")
			key := documentKey{template: run.Template, text: part.Text, tail: part.Tail, cut: cut}
			fresh := len(l.unparsed)
			o.documents, o.starts = append(o.documents, l.intern(key, generatedLines(run, part))), append(o.starts, part.Line)
			if last := l.latest[run.Template]; fresh < len(l.unparsed) && last != nil && i < len(last.documents) {
				l.unparsed[fresh].previous = last.documents[i]
			}
		}
	}
	if len(o.documents) > 0 {
		l.latest[run.Template] = o
	}
	o.used = l.renders
	for _, d := range o.documents {
		d.used = l.renders
	}
	return o
}

func generatedLines(run *tracer.Run, part helm.Part) []int {
	if !run.Generates() {
		return nil
	}
	var lines []int
	for i, line := range run.Lines()[part.Line:][:1+strings.Count(part.Text, "\n")] {
		if line.Generated {
			lines = append(lines, i+1)
		}
	}
	return lines
}

// parse reads the heads of the new documents.
func (l *documentCache) parse() {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range l.unparsed {
		if i == len(l.unparsed)-1 {
			d.parse() // usually the only one, and not worth a goroutine
			break
		}
		group.Go(func() error {
			d.parse()
			return nil
		})
	}
	_ = group.Wait() // each document keeps its own error
	l.unparsed = nil
}

func (d *document) parse() {
	// Helm does not parse crds/, and a document that a fault cut short is no new fault.
	switch p := d.previous; {
	case d.crd || d.cut:
	case strings.Trim(d.tail, " \n") != "": // a tab there can break the document
		d.head, d.err = manifest.Parse(d.text + d.tail)
	case p != nil && !p.cut && p.err == nil:
		d.head, d.err = manifest.Reparse(d.text, p.text, p.head)
	default:
		d.head, d.err = manifest.Parse(d.text)
	}
	d.previous = nil
	if d.crd || d.cut || d.err != nil {
		d.head = manifest.Guess(d.text)
	}
}

// sweep ends a render, and returns the documents that the renderer can forget.
func (l *documentCache) sweep() (dropped []uint64) {
	l.renders, l.fresh = l.renders+min(1+l.fresh/agingBytes, keptRenders/2), 0
	if l.renders < l.swept+keptRenders/4 {
		return nil
	}
	l.swept = l.renders
	for run, o := range l.outputs {
		if o.used < l.renders-keptRenders {
			delete(l.outputs, run)
			if l.latest[o.template] == o {
				delete(l.latest, o.template)
			}
		}
	}
	for key, d := range l.documents {
		if d.used < l.renders-keptRenders {
			delete(l.documents, key)
			dropped = append(dropped, d.id)
		}
	}
	return dropped
}
