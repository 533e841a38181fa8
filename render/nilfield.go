package render

import "strings"

// NilField returns the field that a template has asked of a map which is not there, if that is the failure.
func (f *Failure) NilField() (name string, ok bool) {
	if f == nil {
		return "", false
	}
	// Go's templates say so in no other way.
	return strings.CutPrefix(f.Message, "nil pointer evaluating interface {}.")
}
