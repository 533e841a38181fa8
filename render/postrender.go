package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/kustomize"
	"helm-tweak/render/internal/manifest"
)

// Kustomize is what Flux does to the manifests after Helm.
type Kustomize struct {
	// Kustomizations hold the patches and images of each of postRenderers.
	Kustomizations      []model.Values
	Labels, Annotations map[string]string
	SkipHooks           bool
}

// A postRenderer rewrites results. It remembers its last work, so that a
// document that an edit leaves alone stays the same Manifest.
type postRenderer struct {
	mu       sync.Mutex
	options  *Options
	from, to *Result
	made     map[rewriting][]*Manifest
}

// A rewriting is a document as a post-renderer's last stage receives it.
type rewriting struct {
	original         *Manifest
	head, text, tail string
	hook             bool
}

// finish post-renders a result if its options ask for that.
func (p *postRenderer) finish(ctx context.Context, from *Result, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	o := from.input.options
	if o.Kustomize == nil && len(o.PostRenderer) == 0 || from.Failure != nil {
		return from, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.from == from {
		return p.to, nil
	}
	if p.options != o && (p.options == nil || !reflect.DeepEqual(p.options.Kustomize, o.Kustomize)) {
		p.made = nil
	}
	p.options = o
	to := &Result{Notes: from.Notes, NotesText: from.NotesText, Skipped: from.Skipped, Missed: from.Missed, input: from.input, original: from, session: from.session}
	sdk := from.input.chart.sdk()
	if sdk.PostRenderer() != nil && o.Kustomize == nil {
		to.all, err = p.rewriteInEnvelope(ctx, sdk, from.all, o)
	} else {
		to.all, err = p.rewrite(ctx, from.all, o)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		to.Manifests, to.all, to.lead = from.Manifests, from.all, from.lead
		first, _, _ := strings.Cut(err.Error(), "\n")
		to.Failure = &Failure{Kind: FailurePostRender, Message: "post-rendering fails: " + first, Detail: err.Error()}
	case len(o.ShowOnly) > 0:
		to.Manifests, to.Failure = showOnly(sdk, to.all, o.ShowOnly)
	default:
		to.Manifests, to.lead = to.all, from.lead
	}
	p.from, p.to = from, to
	return to, nil
}

func (p *postRenderer) rewrite(ctx context.Context, all []*Manifest, o *Options) ([]*Manifest, error) {
	k := o.Kustomize
	var before, after []*Manifest
	var documents []rewriting
	for _, m := range all {
		switch {
		case m.CRD && k != nil:
			before = append(before, m)
		case m.Hook && (k == nil || k.SkipHooks):
			after = append(after, m)
		default:
			documents = append(documents, rewriting{original: m, head: m.header(), text: m.Text})
		}
	}
	var stages []func(string) (string, error)
	if len(o.PostRenderer) > 0 {
		stages = append(stages, func(text string) (string, error) { return runProgram(ctx, o.PostRenderer, text, o.Timeout) })
	}
	for i := 0; k != nil && i < len(k.Kustomizations); i++ {
		stages = append(stages, func(text string) (string, error) { return kustomize.Build(text, k.Kustomizations[i]) })
	}
	for _, stage := range stages {
		var text strings.Builder
		for _, d := range documents {
			text.WriteString(d.head + d.text + "\n")
		}
		out, err := stage(text.String())
		if err != nil {
			return nil, err
		}
		documents = match(documents, strings.TrimSpace(out))
	}
	rewritten, err := p.manifests(documents, k)
	return slices.Concat(before, rewritten, after), err
}

// rewriteInEnvelope runs the program on documents in the SDK's envelope, and
// orders what comes back as Helm orders the output of templates.
func (p *postRenderer) rewriteInEnvelope(ctx context.Context, sdk helm.SDK, all []*Manifest, o *Options) ([]*Manifest, error) {
	crds := slices.DeleteFunc(slices.Clone(all), func(m *Manifest) bool { return !m.CRD })
	rest := slices.Clone(all[len(crds):])
	slices.SortStableFunc(rest, func(a, b *Manifest) int { return strings.Compare(a.Template, b.Template) })
	var documents []helm.Document
	for _, m := range rest {
		documents = append(documents, helm.Document{Template: m.Template, Text: m.Text + cmp.Or(m.tail, "\n")})
	}
	text, err := sdk.PostRenderer().Seal(documents)
	if err == nil {
		text, err = runProgram(ctx, o.PostRenderer, text, o.Timeout)
	}
	if err == nil {
		documents, err = sdk.PostRenderer().Open(text)
	}
	if err != nil {
		return nil, err
	}
	heads := map[helm.Document]*manifest.Head{}
	for _, d := range documents {
		head, _ := manifest.Parse(d.Text) // manifests reports what does not parse
		heads[d] = &head
	}
	slices.SortStableFunc(documents, func(a, b helm.Document) int {
		return cmp.Or(manifest.Compare(sdk, heads[a], heads[b]), strings.Compare(a.Template, b.Template))
	})
	rewritings, names := make([]rewriting, len(documents)), make([]manifest.Head, len(documents))
	for i, d := range documents {
		r := rewriting{head: "---\n# Source: " + d.Template + "\n", text: strings.TrimSpace(d.Text), hook: heads[d].Hook}
		if r.hook || i+1 < len(documents) && !heads[documents[i+1]].Hook { // Helm trims what precedes the hooks
			r.tail = "\n"
		}
		rewritings[i], names[i] = r, *heads[d]
	}
	findOriginals(rewritings, names, rest)
	rewritten, err := p.manifests(rewritings, nil)
	return append(crds, rewritten...), err
}

// manifests returns what the documents end as.
func (p *postRenderer) manifests(documents []rewriting, k *Kustomize) (all []*Manifest, err error) {
	made := make(map[rewriting][]*Manifest, len(documents))
	for _, d := range documents {
		manifests, known := p.made[d]
		if !known {
			manifests, err = d.manifests(k)
			if err != nil {
				return nil, err
			}
		}
		made[d], all = manifests, append(all, manifests...)
	}
	p.made = made
	return all, nil
}

func runProgram(ctx context.Context, command []string, input string, limit time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &stderr, time.Second
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s takes more than %s; --render-timeout raises the limit", command[0], limit)
	case err != nil:
		return "", fmt.Errorf("%s: %w: %s", command[0], err, strings.TrimSpace(stderr.String()))
	case len(bytes.TrimSpace(out)) == 0:
		return "", errors.New(command[0] + " prints nothing")
	}
	return string(out), nil
}

// match cuts a stage's output into documents, keeping every byte, and finds for
// each the object of the same kind and name that went in.
func match(in []rewriting, out string) (documents []rewriting) {
	var heads []manifest.Head
	rest := out
	for _, part := range helm.For(helm.Three).Split(out) {
		start := strings.Index(rest, part.Text)
		if end := strings.IndexByte(rest[start+len(part.Text):], '\n'); end >= 0 {
			part.Text = rest[start : start+len(part.Text)+end]
		}
		d := rewriting{head: rest[:start], text: part.Text}
		rest = strings.TrimPrefix(rest[start+len(part.Text):], "\n")
		if line, body, ok := strings.Cut(d.text, "\n"); ok && strings.HasPrefix(line, "# Source: ") {
			d.head, d.text = d.head+line+"\n", body
		}
		documents, heads = append(documents, d), append(heads, manifest.Guess(d.text))
	}
	var originals []*Manifest
	for _, d := range in {
		if d.original != nil {
			originals = append(originals, d.original)
		}
	}
	findOriginals(documents, heads, originals)
	if n := len(documents); n > 0 && rest != "" {
		documents[n-1].text += "\n" + rest
	}
	return documents
}

// findOriginals gives each document the original of the kind and name in its head.
func findOriginals(documents []rewriting, heads []manifest.Head, originals []*Manifest) {
	before := make([]manifest.Head, len(originals))
	for i, m := range originals {
		before[i] = manifest.Head{Kind: m.Kind, Name: m.Name}
	}
	for i, j := range manifest.Pair(heads, before, manifest.Criterion[manifest.Head]{Key: func(h manifest.Head) string { return h.Kind + "/" + h.Name }}) {
		if j >= 0 {
			documents[i].original = originals[j]
		}
	}
}

// manifests returns what a document ends as.
func (d rewriting) manifests(k *Kustomize) (manifests []*Manifest, err error) {
	objects, template := []kustomize.Object{{Text: d.text}}, "(post-renderer)"
	if d.original != nil {
		template = d.original.Template
	}
	if k != nil {
		objects, err = kustomize.Label(d.text, k.Labels, k.Annotations)
		if err != nil {
			return nil, fmt.Errorf("Kustomize cannot read the output of %s: %w", template, err)
		}
	}
	for _, object := range objects {
		text := object.Text
		head := manifest.Guess(text)
		m := &Manifest{Template: template, APIVersion: head.APIVersion, Kind: head.Kind, Name: head.Name, Namespace: head.Namespace, Text: text, tail: d.tail, Hook: d.hook, tree: object.Tree}
		if k == nil {
			if _, err := manifest.Parse(text); err != nil {
				return nil, fmt.Errorf("what it makes of %s is not YAML", template)
			}
			m.head = &d.head
		}
		if original := d.original; original != nil {
			m.Hook, m.original, m.keepsTypes = original.Hook, original, m.tree != nil && d.text == original.Text
			m.alignment = sync.OnceValue(func() manifest.Alignment { return manifest.Align(original.Text, text) })
			for line := 1; len(original.generated) > 0 && line < len(m.alignment().Lines); line++ {
				if original.Generated(m.alignment().Lines[line]) {
					m.generated = append(m.generated, line)
				}
			}
		}
		manifests = append(manifests, m)
	}
	return manifests, nil
}

// Original returns the document as Helm rendered it, or nil if no post-renderer
// made this one from it.
func (m *Manifest) Original() *Manifest { return m.original }

// Tree returns what the API server receives of a post-rendered manifest, if that is
// known without parsing it, and else nil. It must not be changed.
func (m *Manifest) Tree() map[string]any {
	if m.Hook || m.tail != "" { // see Sent
		return nil
	}
	return m.tree
}

// A Retyped is a scalar whose meaning post-rendering changed though no patch
// asked for it, as when a bare yes becomes a string.
type Retyped struct {
	Field         model.Path
	Line          int    // of the manifest's Text
	Spelling      string // in Helm's output
	Before, After any
}

// Retyped lists such scalars.
func (m *Manifest) Retyped() (scalars []Retyped) {
	if m.original != nil && !m.keepsTypes && manifest.MayBeRetyped(m.original.Text) {
		for _, s := range m.alignment().Retyped {
			scalars = append(scalars, Retyped(s))
		}
	}
	return scalars
}
