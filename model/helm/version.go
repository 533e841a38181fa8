// Package helm holds all that differs between Helm 3 and Helm 4. Other packages
// carry a Version and ask its SDK; they never test which one it is.
package helm

import (
	"fmt"
	"strconv"
	"strings"
)

// A Version is a major version of Helm. Zero means that none was chosen, and
// behaves as Three.
type Version int

// The versions.
const (
	Three Version = 3
	Four  Version = 4
	// Newest has every template function of the others.
	Newest = Four
)

// Versions lists the versions, oldest first.
var Versions = []Version{Three, Four}

// Parse reads "3" or "4".
func Parse(text string) (Version, error) {
	for _, v := range Versions {
		if strings.TrimSpace(text) == strconv.Itoa(int(v)) {
			return v, nil
		}
	}
	return 0, fmt.Errorf("the version of Helm must be 3 or 4, not %q", text)
}

// Major returns 3 or 4.
func (v Version) Major() int { return int(max(v, Three)) }

// String names the version as a sentence does: "Helm 4".
func (v Version) String() string { return "Helm " + strconv.Itoa(v.Major()) }

// Other returns the version that v is not.
func (v Version) Other() Version {
	if v == Four {
		return Three
	}
	return Four
}

// Is reports whether two versions behave alike.
func (v Version) Is(other Version) bool { return v.Major() == other.Major() }
