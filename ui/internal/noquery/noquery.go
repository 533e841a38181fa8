// Package noquery keeps Bubble Tea from asking the terminal for its background
// colour while the program is initialised. A terminal that does not answer
// would stall every command for five seconds.
//
// The query is skipped on a dumb terminal, so this package pretends to be on
// one until Restore. It is initialised in time because Go takes ready packages
// in the order of their import paths: this one needs only os, while the
// querying code also waits for text/template. Import nothing else here.
package noquery

import "os"

var term, hadTerm = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") }

// Restore puts the real TERM back. Call it first thing in main.
func Restore() {
	if hadTerm {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
