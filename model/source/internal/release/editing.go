package release

import "helm-tweak/model"

// PinTarget says that the tool's reader has chosen the target, and that it cannot
// tell from the layers alone whether an edit takes effect.
func (b *Builder) PinTarget(i int) { b.Values.Target, b.Values.pinned = i, true }

// TakeEditsWith gives the edits that no entry is concerned with to a function,
// which returns the file that makes one, or nil.
func (b *Builder) TakeEditsWith(take func(model.Edit) (*model.Document, error)) { b.Values.take = take }
