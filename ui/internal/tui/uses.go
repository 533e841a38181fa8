package tui

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/preview"
)

// uses keeps the preview on what the chart does with the key at the cursor.
type uses struct {
	screen  *screen
	results *results

	key      model.Path
	known    bool
	use      render.Use
	spots    []preview.Spot
	prospect *prospect // if there are no spots
	at       int       // index of the spot on show
	jump     bool      // go there once it is known
	asked    int       // counts the questions, so that a late answer is dropped
	// opening says that the preview is still free to go where it should open.
	opening bool
}

// follow marks the lines that the key at the cursor feeds, and with jump goes there.
func (u *uses) follow(jump bool) mode.Effect {
	key := u.screen.focusKey()
	if !key.Equal(u.key) {
		u.key, u.known, u.spots, u.at, u.prospect = key, false, nil, 0, nil
	}
	u.asked++
	u.jump, u.opening = jump && !u.screen.inPreview, u.opening && !jump
	shown, asked := u.results.good, u.asked
	if shown.Trace == nil || len(key) == 0 {
		return nil
	}
	return mode.Work(func() mode.Then {
		use := shown.Trace.Use(key)
		fed, switched := spotsOf(shown.Result, use.Lines), spotsOf(shown.Result, use.Blocks)
		return func() mode.Effect {
			if asked != u.asked {
				return nil
			}
			jump := u.jump
			u.mark(use, fed, switched)
			return u.foresee(jump)
		}
	})
}

// foresee finds where a key that makes no line would land, and with jump goes there.
func (u *uses) foresee(jump bool) mode.Effect {
	if len(u.spots) > 0 || u.opening {
		u.prospect = nil
		return nil
	}
	asked, s := u.asked, u.screen
	return mode.Learn{Key: u.key, Landing: true, Then: func() mode.Effect {
		if asked != u.asked {
			return nil
		}
		u.prospect = prospectOf(s, u.key)
		if u.prospect == nil || u.prospect.manifest == nil || s.reading {
			return nil
		}
		spot := u.prospect.spot()
		s.preview.MarkUses(nil, []preview.Spot{spot})
		if jump && !s.inPreview {
			s.preview.Show(spot)
		}
		return nil
	}}
}

func (u *uses) mark(use render.Use, fed, switched []preview.Spot) {
	p := u.screen.preview
	if !u.screen.reading {
		p.MarkUses(fed, switched)
	}
	if len(fed) == 0 {
		fed = starts(switched)
	} else if v, _ := model.Lookup(u.screen.Now().Effective(), u.key); !model.IsLeaf(v) {
		fed = starts(fed)
	}
	u.known, u.use, u.spots = true, use, fed
	u.at = max(slices.Index(fed, p.Spot()), 0)
	if u.jump && len(fed) > 0 {
		u.at = max(p.Show(fed...), 0)
	}
	u.jump = false
}

func spotsOf(result *render.Result, lines []render.Line) []preview.Spot {
	spots := make([]preview.Spot, len(lines))
	for i, l := range lines {
		spots[i] = preview.Spot{Manifest: result.Manifests[l.Manifest], Line: l.Line}
	}
	return spots
}

// starts returns the first of each run of neighbouring lines.
func starts(spots []preview.Spot) []preview.Spot {
	var first []preview.Spot
	for i, s := range spots {
		if i == 0 || spots[i-1] != (preview.Spot{Manifest: s.Manifest, Line: s.Line - 1}) {
			first = append(first, s)
		}
	}
	return first
}

func (u *uses) step(by int) mode.Effect {
	if n := len(u.spots); n > 0 {
		u.at, u.opening = (u.at+by+n)%n, false
		u.screen.preview.Show(u.spots[u.at])
	} else if u.known {
		return mode.Say("%s: %s", u.key, workspace.WhyUnused(u.use))
	}
	return nil
}

// digest matches a hash, which changes with whatever it was taken of.
var digest = regexp.MustCompile(`[0-9a-f]{32}`)

// showFresh scrolls to what the last keystroke changed: to the line that names
// the key if there is one, and to a hash only if there is nothing else.
func (u *uses) showFresh(update live.Update) {
	p := u.screen.preview
	if u.opening && update.Fresh == nil {
		p.ShowSection(mainWorkload(p.Sections()))
	}
	if f := update.Result.Failure; f != nil && f.Manifest != nil {
		p.Show(preview.Spot{Manifest: f.Manifest, Line: f.ManifestLine})
	}
	var named, other, digests []preview.Spot
	name := u.screen.focusKey().Last().Key()
	for _, m := range update.Result.Manifests {
		if len(update.Fresh[m]) == 0 {
			continue
		}
		lines := strings.Split(m.Text, "\n")
		for _, n := range slices.Sorted(maps.Keys(update.Fresh[m])) {
			spot := preview.Spot{Manifest: m, Line: n}
			switch text := lines[max(min(n, len(lines))-1, 0)]; {
			case digest.MatchString(text):
				digests = append(digests, spot)
			case name != "" && strings.Contains(text, name):
				named = append(named, spot)
			default:
				other = append(other, spot)
			}
		}
	}
	for _, spots := range [][]preview.Spot{named, other, digests} {
		if len(spots) > 0 {
			p.Show(spots...)
			u.jump, u.opening = false, false
			return
		}
	}
}
