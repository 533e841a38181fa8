package session

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"helm-tweak/render/internal/manifest"
	"helm-tweak/render/internal/protocol"
)

// byTemplate sorts the outputs that have documents.
func byTemplate(outputs []*output) []*output {
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(o *output) bool { return len(o.documents) == 0 })
	slices.Reverse(outputs) // the tracer's run backwards within each folder, and so are nearly sorted now
	slices.SortStableFunc(outputs, func(a, b *output) int { return strings.Compare(a.template, b.template) })
	return outputs
}

// An entry is a document at its place in a template's output.
type entry struct {
	*document
	place protocol.Place
}

// inOrder lists the documents that are kept, in Helm's order. There are far fewer
// kinds than documents, so only those are sorted.
func (r *render) inOrder(outputs []*output) []entry {
	type kind struct {
		name string
		hook bool
	}
	groups := map[kind][]entry{}
	for _, o := range byTemplate(outputs) {
		for i, d := range o.documents {
			e, k := entry{document: d}, kind{d.head.Kind, d.head.Hook}
			if o.run != nil {
				e.place = protocol.Place{Run: o.run.ID, Line: o.starts[i]}
			}
			switch h := &d.head; {
			case h.Dropped && r.request.Mode != protocol.Lenient:
				r.response.Notes = append(r.response.Notes, "Helm skips a hook of an unknown event in "+o.template)
			case h.Hook && r.options.NoHooks, h.Test && r.options.SkipTests:
			default:
				groups[k] = append(groups[k], e)
			}
		}
	}
	return slices.Concat(slices.SortedFunc(maps.Values(groups), func(a, b []entry) int { return manifest.Compare(r.sdk, &a[0].head, &b[0].head) })...)
}

// assemble lists the documents as helm template prints them.
func (r *render) assemble(outputs []*output) {
	entries := r.inOrder(outputs)
	// Helm trims what precedes the hooks.
	for i, e := range slices.Backward(entries) {
		if !e.head.Hook {
			entries[i].document = r.documentCache.trimmed(e.document)
			break
		}
	}
	if r.options.IncludeCRDs {
		crds := r.merged.Chart.CRDObjects()
		for i, crd := range crds {
			text := string(crd.File.Data)
			if i == len(crds)-1 && (len(entries) == i || entries[i].head.Hook) {
				text = strings.TrimRightFunc(text, unicode.IsSpace)
			}
			d := r.documentCache.intern(documentKey{template: crd.Filename, text: text, crd: true}, nil)
			entries = slices.Insert(entries, i, entry{document: d})
		}
		r.documentCache.parse()
	}
	for _, e := range entries {
		r.response.Order = append(r.response.Order, e.id)
		if r.request.Mode.Traces() {
			r.response.Places = append(r.response.Places, e.place)
		}
		if !e.sent {
			e.sent = true
			r.response.New = append(r.response.New, protocol.Document{
				ID: e.id, Template: e.template, Text: e.text, Tail: e.tail, Generated: e.generated,
				APIVersion: e.head.APIVersion, Kind: e.head.Kind, Name: e.head.Name, Namespace: e.head.Namespace,
				Hook: e.head.Hook, CRD: e.crd, Broken: e.cut || e.err != nil,
			})
		}
	}
}
