package core

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"helm-tweak/model"
	"helm-tweak/model/settings"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/heap"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// A Buffer is one open file at one moment, with the others as they were then.
// Its positions are those of Text.
type Buffer struct {
	Path string
	Text []byte

	buffers *Buffers
	listing *listing
	request *request
}

// A listing is the releases that the files had at one moment. It serves for as
// long as edits change only values, since to find releases takes a while.
type listing struct {
	files    func() *files.State
	catalogs cache[string, *source.Catalog] // by root
	feeds    cache[string, *feed]           // by file
	members  sync.Map                       // by *source.Release
}

// A feed is what one file goes into.
type feed struct {
	// name is the file's, as its releases know it.
	name    string
	catalog *source.Catalog
	members []*member
	// broken are the skips that read it, and on which their own tool would fail.
	broken []source.Skip
	// holdsValues says that it has members, or looks as if it would have but for those skips.
	holdsValues bool
}

// A member is a release that an open file feeds.
type member struct {
	release *source.Release
	// first is the snapshot that later ones are derived from.
	first atomic.Pointer[workspace.Snapshot]
	// missing says why it was opened without its chart.
	missing atomic.Pointer[error]
	last    atomic.Pointer[workspace.Snapshot]
	checked atomic.Pointer[checked]
}

// newListing takes a text that is being typed without its broken lines, or its releases would vanish.
func newListing(f *files.State) *listing {
	return &listing{files: sync.OnceValue(func() *files.State {
		listed := f
		for _, name := range f.Names() {
			if data, _ := f.Read(name); source.IsManifestName(name) && slices.Contains(f.Unsaved(), name) {
				listed = withText(listed, name, mended(name, data))
			}
		}
		return listed
	})}
}

// mostBrokenLines is how many lines are left out to make a text readable.
const mostBrokenLines = 5

func mended(name string, data []byte) []byte {
	text := data
	for range mostBrokenLines {
		_, err := model.ParseDocuments(name, text)
		if err == nil {
			return text
		}
		text = withoutLine(text, err)
	}
	return data
}

// withoutLine empties the line that a syntax error is on.
func withoutLine(text []byte, err error) []byte {
	lines := model.Lines(string(text))
	if syntax, ok := errors.AsType[*model.SyntaxError](err); ok && syntax.Line >= 1 && syntax.Line <= len(lines) {
		line := lines[syntax.Line-1]
		lines[syntax.Line-1] = line[len(strings.TrimRight(line, "\r\n")):]
	}
	return []byte(strings.Join(lines, ""))
}

// opened returns the members that have been loaded.
func (l *listing) opened() (members []*member) {
	for _, m := range l.members.Range {
		if m := m.(*member); m.first.Load() != nil {
			members = append(members, m)
		}
	}
	return members
}

// Root returns the top folder of the file's repository.
func (b *Buffer) Root() string { return b.request.path() }

func (b *Buffer) feed(ctx context.Context) (*feed, error) {
	q := b.request
	return b.listing.feeds.get(ctx, b.Path, func(ctx context.Context) (*feed, error) {
		b.buffers.watch(q, b.Root())
		listed := q.with(q.Target)
		listed.files = b.listing.files()
		repository, _ := listed.underUnsaved(q.repository(b.Root()))
		catalog, err := b.listing.catalogs.get(ctx, b.Root(), func(ctx context.Context) (*source.Catalog, error) {
			defer heap.RelaxGC()()
			return q.catalog(ctx, repository)
		})
		if err != nil {
			return nil, err
		}
		f := &feed{name: repository.Name(b.Path), catalog: catalog}
		for _, r := range catalog.Readers(b.Path) {
			if name, feeds := nameIn(r, b.Path, listed.files); feeds && (len(f.members) == 0 || name == f.name) {
				m, _ := b.listing.members.LoadOrStore(r, &member{release: r})
				f.name, f.members = name, append(f.members, m.(*member))
			}
		}
		f.broken = slices.DeleteFunc(catalog.SkipsReading(b.Path), func(skip source.Skip) bool { return !skip.Broken })
		if f.holdsValues = len(f.members) > 0; !f.holdsValues && len(f.broken) > 0 {
			f.readAlone(repository, listed.files)
		}
		return f, nil
	})
}

// readAlone takes the releases of a file whose builds all fail from its own text, as a check of that file does.
func (f *feed) readAlone(repository *source.Repository, state *files.State) {
	releases, _ := repository.Releases(f.name, state.Read) // the catalog tells of a syntax error
	for _, r := range releases {
		if r.Chart.Name+r.Chart.Path != "" { // else it is a patch
			f.members = append(f.members, &member{release: r})
		}
	}
	text, _ := state.Read(f.name) // it is open
	f.holdsValues = len(releases) > 0 || !objectKind.Match(text) && !isToolFile(f.name) && !model.IsHCL(f.name)
}

// objectKind matches in a Kubernetes object, whether or not it parses.
var objectKind = regexp.MustCompile(`(?m)^kind:`)

// nameIn returns the name under which a file holds values of a release, or a part of its declaration.
func nameIn(r *source.Release, path string, f *files.State) (string, bool) {
	resolved := files.RealPath(path)
	among := func(names []string) (string, bool) {
		i := slices.IndexFunc(names, func(name string) bool { return name == path || name != "" && files.RealPath(name) == resolved })
		if i < 0 {
			return "", false
		}
		return names[i], true
	}
	names := slices.Concat(r.Manifests(), r.ValuesFiles())
	for _, place := range r.Places() {
		names = append(names, place.File)
	}
	if r.Chart.Path != "" {
		names = append(names, filepath.Join(r.Chart.Path, "values.yaml"))
	}
	if filepath.Base(path) == "values.yaml" && r.InChart(path) && isChart(filepath.Dir(path)) { // a dependency's defaults
		names = append(names, path)
	}
	if name, found := among(names); found {
		return name, true
	}
	names = nil
	for _, l := range givenIn(f, r).layers { // such as the file of a variable
		if len(l.Values()) > 0 { // else it is only a place for a first edit
			names = append(names, l.File())
		}
	}
	return among(names)
}

// filesWith returns the open files with a text in this one.
func (b *Buffer) filesWith(f *feed, text []byte) *files.State {
	state := b.request.files
	if known, _ := state.Read(f.name); bytes.Equal(known, text) {
		return state
	}
	return withText(state, f.name, text)
}

// errOtherChart says that the text asks for another chart than the release was listed with.
var errOtherChart = errors.New("the chart has changed")

// open returns a release as some files give it. A chart that cannot be had is taken to be empty.
func (b *Buffer) open(ctx context.Context, m *member, f *files.State) (s *workspace.Snapshot, err error) {
	if last := m.last.Load(); last != nil && last.Files == f {
		return last, nil
	}
	if first := m.first.Load(); first != nil {
		s, err = first.On(f)
	} else {
		s, err = b.load(ctx, m, f)
	}
	if err != nil {
		return nil, err
	}
	if s, err = withChartEdits(s); err != nil {
		return nil, err
	}
	if f == b.request.files {
		m.last.Store(s)
	}
	return s, nil
}

// withChartEdits is withUnsavedChart, but loads the chart again only if more than its values.yaml has changed.
func withChartEdits(s *workspace.Snapshot) (*workspace.Snapshot, error) {
	edited := slices.DeleteFunc(s.Files.Unsaved(), func(name string) bool { return !s.Declared.InChart(name) || s.Follows(name) })
	switch {
	case len(edited) == 0 || !s.HasChart():
		return s, nil
	case len(edited) > 1 || edited[0] != filepath.Join(s.Declared.Chart.Path, "values.yaml"):
		return withUnsavedChart(s)
	}
	defaults, err := s.Files.Document(edited[0])
	if err != nil {
		return nil, err
	}
	chart, err := s.Loaded().WithDefaults(defaults.Bytes())
	if err != nil {
		return nil, err
	}
	return s.WithChart(chart)
}

func (b *Buffer) load(ctx context.Context, m *member, f *files.State) (*workspace.Snapshot, error) {
	q := b.request
	defer q.progress("")
	if dir := m.release.Chart.Path; dir != "" {
		b.buffers.watch(q, dir)
	}
	// A chart is not fetched for each letter of its name.
	if now, err := m.release.Reread(f.Read); err == nil && now.Chart != m.release.Chart {
		return nil, errOtherChart
	}
	var why *error
	s, err := q.loadRelease(ctx, m.release, opening{files: f, chartOptional: true, onMissing: func(err error) { why = &err }})
	if err == nil {
		m.missing.Store(why)
		m.first.Store(s)
	}
	return s, err
}

// A reading is a release with one of its parts in the file.
type reading struct {
	*workspace.Snapshot
	workspace.Part
	member *member
}

// loaded returns the member's chart as it was loaded, which unsaved edits leave the same.
func (m *member) loaded() *render.Chart {
	if first := m.first.Load(); first != nil {
		return first.Loaded()
	}
	return nil
}

// read returns a release with a text in this file, less the lines that do not parse.
func (b *Buffer) read(ctx context.Context, f *feed, m *member, text []byte) (readings []reading) {
	for range mostBrokenLines {
		s, err := b.open(ctx, m, b.filesWith(f, text))
		if err == nil {
			for _, p := range s.PartsIn(f.name) {
				readings = append(readings, reading{s, p, m})
			}
			break
		}
		if syntax, ok := errors.AsType[*model.SyntaxError](err); !ok || syntax.File != f.name {
			err = b.syntaxError(text)
		}
		next := withoutLine(text, err)
		if bytes.Equal(next, text) {
			break
		}
		text = next
	}
	return readings
}

// syntaxError returns why a text of this file is no YAML, if it should be.
func (b *Buffer) syntaxError(text []byte) (err error) {
	if source.IsManifestName(b.Path) {
		_, err = model.ParseDocuments(b.Path, text)
	}
	return err
}

// Reads reports whether an edit to another file may change the answers on this one.
func (b *Buffer) Reads(ctx context.Context, other string) bool {
	f, err := b.feed(ctx)
	if err != nil || len(f.members) == 0 {
		return false
	}
	readers := f.catalog.Readers(other)
	return slices.ContainsFunc(f.members, func(m *member) bool { return slices.Contains(readers, m.release) })
}

// Settle finds the releases anew if edits to the file may have changed more than
// values, and then reports true. It is for a pause in typing.
func (b *Buffer) Settle(ctx context.Context) bool {
	f, err := b.feed(ctx)
	listed, _ := b.listing.files().Read(b.Path)
	if err != nil || bytes.Equal(listed, b.Text) || !b.mayDeclareOthers(ctx, f, listed) || ctx.Err() != nil {
		return false
	}
	all := b.buffers
	all.mu.Lock()
	defer all.mu.Unlock()
	all.relist()
	return true
}

func (b *Buffer) mayDeclareOthers(ctx context.Context, f *feed, listed []byte) bool {
	if len(f.broken) > 0 { // any edit may have mended it
		return b.syntaxError(b.Text) == nil
	}
	if len(f.members) == 0 {
		declared, _ := b.request.repository(b.Root()).Releases(b.Path, b.request.files.Read)
		return len(declared) > 0 || isToolFile(b.Path) || model.IsHCL(b.Path) || filepath.Base(b.Path) == settings.Name ||
			len(f.catalog.SkipsReading(b.Path)) > 0
	}
	var parts []workspace.Part
	for _, m := range f.members {
		s, err := b.open(ctx, m, b.filesWith(f, b.Text))
		if _, isSyntax := errors.AsType[*model.SyntaxError](err); err != nil {
			return !isSyntax && b.syntaxError(b.Text) == nil
		}
		parts = append(parts, s.PartsIn(f.name)...)
	}
	before, readable := b.outline(listed, parts)
	after, _ := b.outline(b.Text, parts)
	return !readable || !reflect.DeepEqual(before, after)
}

// outline returns the documents of a text without the values in them.
func (b *Buffer) outline(text []byte, parts []workspace.Part) (outline []model.Values, readable bool) {
	docs, err := model.ParseDocuments(b.Path, text)
	for _, doc := range docs {
		outline = append(outline, doc.Values())
	}
	for _, p := range parts {
		if p.Document == nil {
			continue
		}
		switch i, field := p.Document.Holder(); {
		case len(field) == 0:
			return nil, true
		case i < len(outline):
			outline[i] = model.Without(outline[i], field)
		}
	}
	return outline, err == nil && !model.IsHCL(b.Path)
}

// TextOf returns any file's text, with its unsaved edits.
func (b *Buffer) TextOf(path string) []byte {
	data, _ := b.request.files.Read(path) // what cannot be read has no lines
	return data
}

// lineOf returns a line of a text, without its break and the byte order mark.
func lineOf(lines []string, n int) string {
	if n < 1 || n > len(lines) {
		return ""
	}
	return strings.TrimRight(strings.TrimPrefix(lines[n-1], "\ufeff"), "\r\n")
}

// namesOf names some releases by their environments, where those tell them from the others.
func namesOf(some, all []*member) (names []string) {
	for _, m := range some {
		r := m.release
		isTaken := slices.ContainsFunc(all, func(other *member) bool {
			return other.release.Environment == r.Environment && !slices.Contains(some, other)
		})
		name := r.Environment
		if name == "" || isTaken {
			name = r.FullID
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
