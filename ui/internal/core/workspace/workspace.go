package workspace

import (
	"errors"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/files"
)

// A Workspace is the store of files and the release that is open on it. It
// takes no state of the files from which that release cannot be derived. It
// belongs to one goroutine.
type Workspace struct {
	store files.Store
	now   *Snapshot
	// upgrades holds the recipes before and after each step that changed the chart, by the step's key.
	upgrades map[model.Step][2]recipe
}

// New returns a workspace that starts at s.
func New(s *Snapshot) *Workspace { return &Workspace{store: files.NewStore(s.Files), now: s} }

// Now returns the present snapshot.
func (w *Workspace) Now() *Snapshot { return w.now }

func (w *Workspace) adopt(r recipe, store files.Store) error {
	next, err := r.derive(store.Now())
	if err == nil {
		w.store, w.now = store, next
	}
	return err
}

// Commit makes a snapshot that was derived from Now the present one, as one
// step of undo that changed key. It reports false if nothing changed.
func (w *Workspace) Commit(next *Snapshot, key model.Path) bool {
	store, changed := w.store.Commit(next.Files, key)
	if changed {
		w.store, w.now = store, next
	}
	return changed
}

// CommitChart is Commit for a snapshot with another chart. Undoing the step brings the old one back.
func (w *Workspace) CommitChart(next *Snapshot) {
	if w.upgrades == nil {
		w.upgrades = map[model.Step][2]recipe{}
	}
	mark := model.Index(len(w.upgrades)) // no path to a value starts so
	w.upgrades[mark] = [2]recipe{w.now.recipe, next.recipe}
	w.store, w.now = w.store.Mark(next.Files, model.Path{mark}), next
}

// Retract takes back the last step for good, as if it had never been taken.
func (w *Workspace) Retract() error {
	if _, _, err := w.Undo(); err != nil {
		return err
	}
	w.store = w.store.WithoutRedo()
	return nil
}

// Switch opens another release on the same files, with their edits and history.
func (w *Workspace) Switch(to *Snapshot) error { return w.adopt(to.recipe, w.store) }

// Undo goes back one step and returns the key that it changed.
func (w *Workspace) Undo() (key model.Path, ok bool, err error) {
	return w.travel(w.store.CanUndo(), w.store.Undo, 0)
}

// Redo repeats the step that Undo took back.
func (w *Workspace) Redo() (key model.Path, ok bool, err error) {
	return w.travel(w.store.CanRedo(), w.store.Redo, 1)
}

func (w *Workspace) travel(possible bool, step func() (files.Store, model.Path, error), side int) (model.Path, bool, error) {
	if !possible {
		return nil, false, nil
	}
	store, key, err := step()
	r := w.now.recipe
	if recipes, isUpgrade := w.upgrades[key.Last()]; isUpgrade && len(key) == 1 {
		if key = nil; recipes[1-side].chart == r.chart { // another release may be open by now
			r = recipes[side]
		}
	}
	if err == nil {
		err = w.adopt(r, store)
	}
	return key, err == nil, err
}

// Choose sends every later edit to one of the layers, which must be writable.
// With -1, each goes to the layer where it takes effect again.
func (w *Workspace) Choose(layers model.Layers, i int) error {
	r := w.now.recipe
	r.chosen = model.LayerID{}
	if i >= 0 {
		r.chosen = layers[i].ID()
	}
	return w.adopt(r, w.store)
}

// Name gives the unnamed file a name, in the present and in the history.
func (w *Workspace) Name(name string) error {
	store, err := w.store.Name(name)
	if err != nil {
		return err
	}
	r := w.now.recipe
	if named, err := store.Now().Document(name); err == nil && w.now.Chosen && w.now.File() == files.Unnamed {
		r.chosen = model.Layer{Name: name, Document: named}.ID()
	}
	return w.adopt(r, store)
}

// Restore makes a draft's edits on the files as they are now, as one step of undo.
func (w *Workspace) Restore(d *files.Draft) error {
	store, err := w.store.Restore(d)
	if err != nil {
		return err
	}
	return w.adopt(w.now.recipe, store)
}

// SetChart takes in a chart that was loaded again, and reports whether it differs.
func (w *Workspace) SetChart(chart *render.Chart) (bool, error) {
	r := w.now.recipe
	if chart == r.chart.Chart {
		return false, nil
	}
	r.chart = newLoadedChart(chart, chart.Path())
	next, err := r.derive(w.store.Now())
	if err != nil || SameChart(next.Chart, w.now.Chart) {
		return false, err
	}
	w.now = next
	return true, nil
}

// A Reloaded says what Reload found.
type Reloaded struct {
	Files     []string     // that had changed on disk
	Contested []model.Path // keys changed both there and here; the user's value stays
}

// Reload takes in what changed on disk and keeps the unsaved edits on top. A
// file that is gone or does not parse is left as it was, and saving it asks.
func (w *Workspace) Reload() (Reloaded, error) {
	var done Reloaded
	var errs []error
	for _, name := range w.now.Files.Names() {
		store, changed, contested, err := w.store.Reload(name)
		if changed {
			err = w.adopt(w.now.recipe, store)
		}
		if changed && err == nil {
			done.Files, done.Contested = append(done.Files, name), append(done.Contested, contested...)
		}
		errs = append(errs, err)
	}
	return done, errors.Join(errs...)
}

// Discard drops the unsaved edits to a file and takes what is on disk, as a
// step that can be undone.
func (w *Workspace) Discard(name string) error {
	if _, err := w.Reload(); err != nil {
		return err
	}
	return w.adopt(w.now.recipe, w.store.Discard(name))
}

// ToSave lists the files that Save would write.
func (w *Workspace) ToSave() []string {
	names := w.now.Files.Unsaved()
	if w.now.IsNew() && len(names) == 0 {
		return []string{w.now.File()}
	}
	return names
}

// ErrStale says that a file has changed on disk since the edits were judged.
var ErrStale = errors.New("the files have changed on disk meanwhile")

// Save writes all the unsaved files, none of which may be unnamed, or none of
// them. If another program has changed a file, it takes that in and returns
// ErrStale. If saving would undo such work in a file that overwrite does not
// name, it returns a *files.ChangedError. Whatever fails, the edits stay.
func (w *Workspace) Save(with files.Writer, overwrite ...string) (files.Saved, error) {
	unlock, err := files.Lock(w.ToSave()...)
	if err != nil {
		return files.Saved{}, err
	}
	defer unlock()
	if done, _ := w.Reload(); len(done.Files) > 0 { // what cannot be taken in is a ChangedError
		return files.Saved{}, ErrStale
	}
	store, saved, err := w.store.Save(with, w.ToSave(), overwrite...)
	if err != nil {
		return saved, err
	}
	return saved, w.adopt(w.now.recipe, store)
}
