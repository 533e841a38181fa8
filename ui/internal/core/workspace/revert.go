package workspace

import "helm-tweak/ui/internal/core/files"

// Revert returns a snapshot without one of the hunks of its files.
func Revert(s *Snapshot, h files.Hunk) (*Snapshot, error) { return s.recipe.derive(s.Files.Revert(h)) }
