// Package helmlog keeps Helm's warnings off the terminal. Helm writes them to
// the standard logger, and some of them quote values.
package helmlog

import (
	"io"
	"log"
	"regexp"
	"strings"
	"sync"
)

var state struct {
	sync.Mutex
	depth    int
	previous io.Writer
	flags    int
	notes    []string
}

// known matches the start of each warning that is safe to show, up to where a
// value would follow. Anything else is dropped.
var known = regexp.MustCompile(`^(?:[Ww]arning: |info: |WARN )(` +
	`skipped value for \S+ Not a table` +
	`|cannot overwrite table with non table for \S+` +
	`|destination for \S+ is a table\. Ignoring non-table value` +
	`|skipping globals because \w+ global is not a table` +
	`|(?:Condition path|Tag) '[^']*' for chart \S+ returned non-bool value` +
	`|returned non-bool value (?:path|tag)=\S+ chart=\S+` +
	`|ImportValues missing table(?: from chart (?:chart=\S+|[^:]+))?` +
	`|skipping unknown hook)`)

type recorder struct{}

func (recorder) Write(line []byte) (int, error) {
	state.Lock()
	defer state.Unlock()
	if m := known.FindSubmatch(line); m != nil {
		state.notes = append(state.notes, "Helm warns: "+strings.TrimSpace(string(m[1])))
	}
	return len(line), nil
}

// redirect orders changes of the logger's output. It is apart from state's
// lock, which the logger takes while holding its own.
var redirect sync.Mutex

// Capture diverts the standard logger until the returned function is called,
// which gives the warnings written meanwhile. Captures may overlap, and then
// see each other's warnings.
func Capture() (stop func() []string) {
	redirect.Lock()
	defer redirect.Unlock()
	state.depth++
	if state.depth == 1 {
		state.previous, state.flags = log.Writer(), log.Flags()
		log.SetOutput(recorder{})
		log.SetFlags(0)
	}
	state.Lock()
	defer state.Unlock()
	from := len(state.notes)
	return func() []string {
		redirect.Lock()
		defer redirect.Unlock()
		state.depth--
		if state.depth == 0 {
			log.SetOutput(state.previous)
			log.SetFlags(state.flags)
		}
		state.Lock()
		defer state.Unlock()
		notes := append([]string(nil), state.notes[from:]...)
		if state.depth == 0 {
			state.notes = nil
		}
		return notes
	}
}

// Silence is Capture for callers with no use for the warnings.
func Silence() (stop func()) {
	end := Capture()
	return func() { end() }
}
