package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/migrate"
	"helm-tweak/ui/internal/core/files"
)

// This file writes an upgrade's changes into the layers of its members, and leaves every other release as it is.

// A way is how a key is taken out of a layer that releases outside the upgrade have too.
type way int

// The ways, in the order in which they are tried.
const (
	// masking copies it into the member's own layer, moves it there, and hides the shared one with a null.
	masking way = iota
	// maskingPatches does that to the values of JSON patches too.
	maskingPatches
	// handingDownSome is masking, but hands down the keys that no patch can hide: those of another type, and those that masking missed.
	handingDownSome
	// handingDown gives each environment a copy, and takes it out of the shared layer.
	handingDown
	// replacing is maskingPatches, and has a key of another type replaced after every layer, where other environments cannot do without the shared one.
	replacing
	// inPlace changes the shared layer, for the gate to judge.
	inPlace
)

// A carrying is one try at writing some changes.
type carrying struct {
	*Upgrade
	way      way
	changes  [][]migrate.Change // by member
	files    *files.State
	unhidden []model.Path // the keys that masking missed
}

// carry returns the files with each member's changes made, in the first way that gives every member its values.
func (u *Upgrade) carry(f *files.State, changes [][]migrate.Change) (*files.State, error) {
	var first error
	var unhidden []model.Path
	for way := masking; way <= inPlace; way++ {
		c := &carrying{u, way, changes, f, unhidden}
		if !c.isWorthTrying() {
			continue
		}
		err := c.run()
		if err == nil {
			return c.files, nil
		}
		if missed, ok := errors.AsType[missedError](err); ok && way < handingDownSome {
			unhidden = missed.keys
		}
		if first == nil || way == maskingPatches || way == replacing { // they get further than masking does
			first = err
		}
	}
	return nil, first
}

func (c *carrying) isWorthTrying() bool {
	if c.way != handingDownSome && c.way != handingDown && c.way != inPlace && c.clashes() {
		return false
	}
	if c.way == masking || c.way == replacing {
		return c.way == masking || len(c.others) > 0 && slices.ContainsFunc(slices.Concat(c.changes...), retypes)
	}
	for n, m := range c.Members {
		for i, l := range m.Before.Layers {
			isMasked := c.isShared(m.Before, i) && c.way != maskingPatches || isPatchValue(l) && c.way == maskingPatches
			if isMasked && slices.ContainsFunc(c.changes[n], func(change migrate.Change) bool { return change.Takes(l.Values()) }) {
				return true
			}
		}
	}
	return false
}

// clashes reports whether a key would have two types in the layers of a chart that Kustomize inflates, which it refuses to merge.
func (c *carrying) clashes() bool {
	for n, m := range c.Members {
		for i, l := range m.Before.Layers {
			if m.Before.Declared != nil && m.Before.Declared.Tool == source.Kustomize && c.isShared(m.Before, i) &&
				slices.ContainsFunc(c.changes[n], func(change migrate.Change) bool { return retypes(change) && change.Takes(l.Values()) }) {
				return true
			}
		}
	}
	return false
}

// isShared reports whether a layer is also that of a release which is not upgraded.
func (c *carrying) isShared(s *Snapshot, i int) bool {
	return slices.ContainsFunc(s.Reach(i), func(id string) bool {
		return !slices.ContainsFunc(c.Members, func(m Upgraded) bool { return m.Before.Declared.FullID == id })
	})
}

// isPatchValue reports whether a layer is a value that a JSON patch spells as it is.
func isPatchValue(l model.Layer) bool {
	if l.Kind != model.Computed || l.Flag.Edit.Op != model.OpSet || l.Entry == nil || !l.Entry.Path.InList() {
		return false
	}
	written, operation := l.Entry.Document.Values(), l.Entry.Path[:len(l.Entry.Path.UpToList())+1]
	return valueOf(written, operation.Child("op")) != nil && model.Equal(valueOf(written, l.Entry.Path), l.Flag.Edit.Value)
}

func retypes(change migrate.Change) bool {
	return slices.ContainsFunc(change.Destinations(), change.Key.Overlaps)
}

// replace makes the other changes in the layers, and then sets each retyped key as a whole.
func (c *carrying) replace() error {
	rest := &carrying{Upgrade: c.Upgrade, way: maskingPatches, files: c.files}
	for _, changes := range c.changes {
		rest.changes = append(rest.changes, slices.DeleteFunc(slices.Clone(changes), retypes))
	}
	if err := rest.run(); err != nil {
		return err
	}
	c.files = rest.files
	for n, m := range c.Members {
		var edits []model.Edit
		for _, change := range c.changes[n] {
			if !retypes(change) || !change.Takes(m.Before.User) {
				continue
			}
			if slices.ContainsFunc(m.Before.Layers, func(l model.Layer) bool {
				return l.Sets(change.Key) && (l.Encrypted || l.Feeds || l.Kind == model.Computed && !isPatchValue(l))
			}) {
				return fmt.Errorf("%s is encrypted or has a variable, and cannot be copied", change.Key)
			}
			for _, key := range change.Destinations() {
				edits = append(edits, model.Set(key, valueOf(c.wanted(n), key)))
			}
		}
		s, err := m.after.On(c.files)
		if err == nil {
			s, err = s.Apply(edits...)
		}
		if err != nil {
			return err
		}
		c.files = s.Files
	}
	return c.verifyAll()
}

func (c *carrying) run() error {
	if c.way == replacing {
		return c.replace()
	}
	err := c.separate()
	if err != nil {
		return err
	}
	start, err := c.group().On(c.files)
	if err != nil {
		return err
	}
	for n := 0; n < len(start) && c.way != maskingPatches; n++ {
		c.repoint(start[n], c.changes[n])
	}
	done := map[model.LayerID]bool{}
	for n, s := range start {
		if err := c.rewrite(s, c.changes[n], done); err != nil {
			return err
		}
	}
	for n := range c.Members {
		if err := c.mask(n); err != nil {
			return err
		}
	}
	return c.verifyAll()
}

// verifyAll holds the members to their values, and the other environments to theirs.
func (c *carrying) verifyAll() error {
	for n := range c.Members {
		if err := c.verify(n); err != nil {
			return err
		}
	}
	for _, other := range c.others {
		if now, err := other.On(c.files); err != nil {
			return fmt.Errorf("%s could no longer be read: %w", other.Environment(), err)
		} else if !model.Equal(other.User, now.User) && !SameValues(other, now) {
			return fmt.Errorf("that would change %s too", other.Declared.FullID)
		}
	}
	return nil
}

// write takes a new version of one of a release's layers.
func (c *carrying) write(s *Snapshot, doc *model.Document) error {
	next, err := s.After(model.Stack{Written: []*model.Document{doc}}, nil)
	if err == nil {
		c.files = next.Files
	}
	return err
}

// separate copies the old keys from the shared layers into the members' own, and hands down those that it is to.
func (c *carrying) separate() error {
	if c.way == inPlace {
		return nil
	}
	var handed []model.Path
	emptied := map[model.LayerID]bool{}
	for n, m := range c.Members {
		var keys []model.Path
		for _, change := range c.changes[n] {
			keys = append(keys, change.Sources()...)
			if c.way == handingDown || c.way == handingDownSome && (retypes(change) || slices.ContainsFunc(c.unhidden, change.Key.Overlaps)) {
				handed = append(handed, change.Sources()...)
			}
		}
		err := c.copyIntoOwn(m.after, keys, func(s *Snapshot, i int) bool {
			emptied[s.Layers[i].ID()] = c.isShared(s, i)
			return c.isShared(s, i) || c.way == maskingPatches && isPatchValue(s.Layers[i])
		})
		if err != nil {
			return err
		}
	}
	for i := 0; i < len(c.others) && len(handed) > 0; i++ {
		if err := c.copyIntoOwn(c.others[i], handed, func(s *Snapshot, i int) bool { return emptied[s.Layers[i].ID()] }); err != nil {
			return err
		}
	}
	for _, m := range c.Members {
		for _, l := range m.after.Layers {
			if emptied[l.ID()] && len(handed) > 0 {
				if err := c.takeOut(m.after, l.ID(), handed); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// copyIntoOwn gives a release's own layer what some other layers give it at some keys, as that is written.
func (c *carrying) copyIntoOwn(s *Snapshot, keys []model.Path, isSource func(s *Snapshot, layer int) bool) error {
	s, err := s.On(c.files)
	if err != nil {
		return err
	}
	var edits []model.Edit
	var stronger model.Layers
	for i, l := range slices.Backward(s.Layers) {
		isCopied := isSource(s, i) && !l.IsDefaults() && (l.Kind != model.Computed || isPatchValue(l))
		for n := 0; n < len(keys) && isCopied; n++ {
			if key := keys[n]; l.Sets(key) && (l.Encrypted || l.Computes(key) || l.Document == nil && !isPatchValue(l)) {
				return fmt.Errorf("%s is shared, and gives %s in a way that cannot be copied", l, key)
			} else if l.Sets(key) {
				edits = append(edits, visibleIn(l, key, stronger)...)
			}
		}
		if l.Document != nil || isPatchValue(l) {
			stronger = append(stronger, l)
		}
	}
	return c.editOwn(s, edits)
}

// visibleIn returns the edits that repeat what a layer has at a key, as far as no stronger layer replaces it.
func visibleIn(l model.Layer, key model.Path, stronger model.Layers) (edits []model.Edit) {
	value := valueOf(l.Values(), key)
	if _, hidden := stronger.Hider(-1, key); !hidden && l.Document != nil {
		return []model.Edit{model.Set(key, value).Verbatim(l.Document, key)}
	} else if !hidden && model.TypeOf(value) != model.TypeMap {
		return []model.Edit{model.Set(key, value)}
	}
	inner, _ := value.(model.Values)
	for _, name := range slices.Sorted(maps.Keys(inner)) {
		edits = append(edits, visibleIn(l, key.Child(name), stronger)...)
	}
	return edits
}

func (c *carrying) ownLayer(s *Snapshot) (*model.Document, error) {
	if s.Target < 0 || !s.Layers[s.Target].Writable() || c.isShared(s, s.Target) {
		return nil, fmt.Errorf("%s has no layer of its own", cmp.Or(s.Environment(), s.Options.ReleaseName))
	}
	return s.Layers[s.Target].Document, nil
}

func (c *carrying) takeOut(s *Snapshot, layer model.LayerID, keys []model.Path) error {
	s, err := s.On(c.files)
	if err != nil {
		return err
	}
	doc := s.documentOf(layer)
	if doc == nil {
		return nil
	}
	if doc, err = withoutKeys(doc, keys, s.Layers); err != nil {
		return err
	}
	return c.write(s, doc)
}

// documentOf returns one of the release's layers, if that can be written.
func (r *Release) documentOf(layer model.LayerID) *model.Document {
	if i := slices.IndexFunc(r.Layers, func(l model.Layer) bool { return l.ID() == layer && l.Writable() }); i >= 0 {
		return r.Layers[i].Document
	}
	return nil
}

// withoutKeys returns a document without some keys, nor the maps that this leaves empty.
func withoutKeys(doc *model.Document, keys []model.Path, layers model.Layers) (*model.Document, error) {
	var edits []model.Edit
	for _, key := range highest(doc.Values(), keys) {
		edits = append(edits, removal(doc, key, layers))
	}
	return doc.Apply(edits...)
}

// repoint gives the operations of a member's JSON patches the new names of their keys. Until the layers follow, the patches may not apply.
func (c *carrying) repoint(s *Snapshot, changes []migrate.Change) {
	edits := map[*model.Document][]model.Edit{}
	for i, l := range s.Layers {
		if l.Kind != model.Computed || l.Entry == nil || !l.Entry.Path.InList() || c.isShared(s, i) {
			continue
		}
		doc, operation := l.Entry.Document, l.Entry.Path[:len(l.Entry.Path.UpToList())+1]
		pointer, _ := valueOf(doc.Values(), operation.Child("path")).(string)
		for _, change := range changes {
			at := strings.LastIndex(pointer+"/", source.PointerTo(change.Key)+"/")
			if at < 0 || !change.IsRename() || !l.Flag.Edit.Path.HasPrefix(change.Key) {
				continue
			}
			moved := pointer[:at] + strings.Replace(pointer[at:], source.PointerTo(change.Key), source.PointerTo(change.To), 1)
			edits[doc] = append(edits[doc], model.Set(operation.Child("path"), moved))
			if len(c.others) > 0 && valueOf(doc.Values(), operation.Child("op")) == "replace" { // the base keeps the old key
				edits[doc] = append(edits[doc], model.Set(operation.Child("op"), "add"))
			}
		}
	}
	for _, l := range s.Layers {
		// What cannot be written here shows when the values are verified.
		if l.Entry != nil && edits[l.Entry.Document] != nil && !slices.Contains(c.files.Differing(s.Files), l.Entry.Document.Name()) {
			if doc, err := l.Entry.Document.Apply(edits[l.Entry.Document]...); err == nil {
				c.files, _ = c.files.WithText(doc.Name(), doc.Bytes()) // it is open
			}
		}
	}
}

// rewrite makes the changes in each of a member's layers that no other release has, and that has not been done for another member.
func (c *carrying) rewrite(start *Snapshot, changes []migrate.Change, done map[model.LayerID]bool) error {
	s := start
	for i, l := range start.Layers {
		at := slices.IndexFunc(changes, func(change migrate.Change) bool { return change.Takes(l.Values()) })
		if at < 0 || l.IsDefaults() || l.Kind == model.Computed || c.way != inPlace && c.isShared(start, i) || l.Document != nil && done[l.ID()] {
			continue
		}
		var err error
		if l.Document == nil || slices.Contains(c.files.Differing(s.Files), l.File()) {
			if s, err = s.On(c.files); err != nil {
				return err
			}
		}
		switch doc := s.documentOf(l.ID()); {
		case l.Entry != nil && l.Flag != nil && !l.IsStandIn():
			err = c.rewriteParameter(s, l, changes, start.User)
		case !l.Writable():
			err = fmt.Errorf("%s sets %s, and cannot be changed from here", l, changes[at].Key)
		case doc != nil:
			below, _ := start.Layers[:i].Merge() // parts of a merge that succeeded
			above, _ := start.Layers[i+1:].Merge()
			if doc, err = migrate.Rewrite(doc, changes, below, above); err == nil {
				c.files, err = c.files.With([]*model.Document{doc}, nil)
			}
			done[l.ID()] = true
		}
		if err != nil {
			return err
		}
	}
	next, err := s.On(c.files)
	if err == nil {
		c.files = pruned(start, next)
	}
	return err
}

// wanted returns the values that a member is to have.
func (c *carrying) wanted(member int) model.Values {
	user := c.Members[member].Before.User
	for _, change := range c.changes[member] {
		if change.To != nil && isNull(user, change.Key) && valueOf(user, change.To) != nil { // it has made the move, and masks the old key
			user = model.Without(user, model.SoleHolder(user, change.Key))
		}
	}
	return migrate.Carry(user, c.changes[member])
}

// mask writes a null over each old key that a member still gets from a shared layer.
func (c *carrying) mask(member int) error {
	s, err := c.Members[member].after.On(c.files)
	if err != nil || c.way == inPlace {
		return err
	}
	var edits []model.Edit
	want := c.wanted(member)
	for _, key := range units(s.User, nil) {
		i, _ := s.Layers.Setter(key)
		if _, wanted := model.Lookup(want, key); wanted || valueOf(s.User, key) == nil || !c.isShared(s, i) && s.Layers[i].Kind != model.Computed {
			continue
		}
		if at := migrate.Mask(key, want, s.Defaults()); len(edits) == 0 || !edits[len(edits)-1].Path.Equal(at) {
			edits = append(edits, model.Set(at, nil))
		}
	}
	return c.editOwn(s, edits)
}

// verify holds a member to the values that were proven for it.
func (c *carrying) verify(member int) error {
	m := c.Members[member]
	s, err := m.after.On(c.files)
	if err != nil {
		return err
	}
	for _, change := range c.changes[member] {
		if m.Before.computes(change.Key) && (change.Kind == migrate.Redundant || change.To != nil && !s.computes(change.To)) {
			return fmt.Errorf("a variable or an expression gives %s, and would be lost; change that by hand", change.Key)
		}
	}
	var missed []model.Path
	want := c.wanted(member)
	for _, at := range model.Differences(want, s.User) {
		wanted, isWanted := model.Lookup(want, at)
		got, _ := model.Lookup(s.User, at)
		for _, key := range Units(at, got) {
			value, has := model.Lookup(s.User, key)
			isMask := has && value == nil && (!m.Plan.SeesNulls || isNull(m.Before.User, key))
			if isWanted && !model.Equal(wanted, model.Values{}) || has && !isMask && !model.Equal(value, model.Values{}) {
				missed = append(missed, key)
			}
		}
	}
	if len(missed) > 0 {
		return missedError{s, missed}
	}
	return nil
}

func isNull(values model.Values, key model.Path) bool {
	value, has := model.Lookup(values, key)
	return has && value == nil
}

// A missedError lists the keys at which a release's values are not those that were proven.
type missedError struct {
	release *Snapshot
	keys    []model.Path
}

func (e missedError) Error() string {
	s, key := e.release, e.keys[0]
	if i, set := s.Layers.Setter(key); set && s.Layers[i].Kind == model.Computed {
		return fmt.Sprintf("%s sets %s, and cannot be changed from here", s.Layers[i], key)
	}
	return fmt.Sprintf("%s would not be as it was proven in %s", key, cmp.Or(s.Environment(), "the values"))
}

func (r *Release) computes(key model.Path) bool {
	return slices.ContainsFunc(r.Layers, func(l model.Layer) bool { return l.Computes(key) })
}

// editOwn writes some edits, if there are any, to a release's own layer.
func (c *carrying) editOwn(s *Snapshot, edits []model.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	doc, err := c.ownLayer(s)
	if err == nil {
		doc, err = doc.Apply(edits...)
	}
	if err != nil {
		return err
	}
	return c.write(s, doc)
}
