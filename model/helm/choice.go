package helm

import (
	"math"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// A Choice is the version that a release is rendered by, and how it is installed.
type Choice struct {
	Version Version
	// Guess says that nothing shows the version, so it may be the other one.
	Guess bool
	// Why completes "Helm 4, ...".
	Why   string
	Apply Apply
}

// String is the choice in few words: "Helm 4", or "Helm 4?" for a guess.
func (c Choice) String() string {
	if c.Guess {
		return c.Version.String() + "?"
	}
	return c.Version.String()
}

// Over returns the stronger choice if it names a version, and else the weaker.
// The way of installing is always the weaker's, which is the release's own.
func (c Choice) Over(weaker Choice) Choice {
	if c.Version == 0 {
		return weaker
	}
	c.Apply = weaker.Apply
	return c
}

// Instead returns the other guess, for a release that this one cannot read.
func (c Choice) Instead() Choice {
	c.Version, c.Why = c.Version.Other(), "since "+c.Version.String()+" cannot read the release"
	return c
}

// Default is the choice where nothing says anything.
func Default() Choice {
	return Choice{Version: Three, Guess: true, Why: "since nothing names a version"}
}

// An Apply is the way in which a release's objects reach the server.
type Apply int

// The ways.
const (
	ByHelm     Apply = iota // as helm install does by default
	ClientSide              // never by server-side apply
	// Argo CD applies what helm template prints, and an object can ask for the other way.
	ArgoCDClientSide
	ArgoCDServerSide
)

// NeedsNames reports whether an install refuses an object that has only a
// generateName and is no hook. Helm 3 looks each object up by name first, and
// server-side apply addresses it by name.
func (c Choice) NeedsNames() bool {
	return c.Apply == ByHelm || c.Apply == ClientSide && c.Version.Is(Three)
}

// ServerSide reports whether server-side apply installs the objects that do not
// ask otherwise. While that hangs on a guess, it names the version that would.
func (c Choice) ServerSide() (is bool, onlyUnder Version) {
	if c.Apply != ByHelm {
		return c.Apply == ArgoCDServerSide, 0
	}
	for _, v := range Versions {
		if c.Guess && For(v).AppliesServerSide() {
			return true, v
		}
	}
	return For(c.Version).AppliesServerSide(), 0
}

// MaySkipUnknownNulls reports whether a field that its kind lacks could pass if
// it is null. Helm 3 validates objects itself, and passes over nulls.
func (c Choice) MaySkipUnknownNulls() bool { return c.Guess || c.Version.Is(Three) }

// A Controller is a program that has Helm built in, or a distribution of one.
type Controller struct {
	Name string
	// Its releases are on Helm 3 up to until, and on Helm 4 from since.
	until, since string
}

// The controllers.
var (
	ArgoCD         = Controller{"Argo CD", "3.4", "3.5"}
	HelmController = Controller{"helm-controller", "1.4", "1.5"}
	Flux           = Controller{"Flux", "2.7", "2.8"}
	KlipperHelm    = Controller{"klipper-helm", "0.10", "0.11"}
	Fleet          = Controller{"Fleet", "0.14", "0.15"}
	ArgoCDChart    = Controller{"the argo-cd chart", "10.1", "10.11"}
)

// Retired is the choice for something that ended before Helm 4.
func Retired(what string) Choice {
	return Choice{Version: Three, Why: "as " + what + " never had Helm 4"}
}

// Current guesses that the controller is up to date.
func (c Controller) Current() Choice {
	return Choice{Version: Newest, Guess: true, Why: "as " + c.Name + " has it since " + c.since}
}

// At returns the Helm in a release of the controller, or in all of a range such
// as 2.7.x. It reports false if the text does not settle that.
func (c Controller) At(release string) (Choice, bool) {
	fixed, isRange := strings.CutSuffix(strings.ReplaceAll(release, "*", "x"), ".x")
	v, err := semver.NewVersion(fixed)
	if err != nil {
		return Choice{}, false
	}
	lowest, highest := semver.New(v.Major(), v.Minor(), 0, "", ""), semver.New(v.Major(), v.Minor(), 0, "", "")
	if isRange && !strings.Contains(fixed, ".") {
		highest = semver.New(v.Major(), math.MaxUint64, 0, "", "")
	}
	why := "as " + c.Name + " " + release + " has it"
	switch {
	case lowest.GreaterThanEqual(semver.MustParse(c.since)):
		return Choice{Version: Four, Why: why}, true
	case highest.LessThanEqual(semver.MustParse(c.until)):
		return Choice{Version: Three, Why: why}, true
	}
	return Choice{}, false
}
