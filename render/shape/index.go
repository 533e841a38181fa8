package shape

import (
	"slices"
	"strings"

	"helm-tweak/model"
)

// An Entry is a key with all the text that a search may find it by.
type Entry struct {
	Key model.Path
	Doc string
	// Text has the documentation, the examples, the choices and the fields where the key lands.
	Text string
}

// Index lists the keys that the values have, that the chart declares or reads,
// or that its examples show. It takes a while, so it calls wait now and then.
func (ix *KeyIndex) Index(effective model.Values, wait func()) []Entry {
	const most, unsetLevels, betweenWaits = 20_000, 6, 500
	type visit struct {
		Shape
		unset int
	}
	var entries []Entry
	for queue := []visit{{Shape: ix.At(effective, nil)}}; len(queue) > 0 && len(entries) < most; queue = queue[1:] {
		parent := queue[0]
		queue[0] = visit{} // or the queue would keep every shape alive
		for _, name := range distinct(append(parent.ChartFields(), parent.exampleKeys()...)) {
			next := visit{parent.Below(model.Key(name)), parent.unset}
			entries = append(entries, Entry{next.Key, next.Doc(), textOf(next.Shape)})
			if len(entries)%betweenWaits == 0 {
				wait()
			}
			if !next.Set {
				next.unset++
			}
			// The entries of an example stand for the user's own, and are no keys to go to.
			isSample := next.unset > 0 && next.Named() && next.Below(model.Key(anyName)).Type() == "object"
			if next.unset < unsetLevels && !isSample {
				queue = append(queue, next)
			}
		}
	}
	return entries
}

func (s Shape) exampleKeys() []string {
	var names []string
	for _, n := range s.notes {
		if n.example && s.fits(n.value()) {
			names = append(names, n.doc.Keys(n.at)...)
		}
	}
	return names
}

func textOf(s Shape) string {
	const mostLandings = 8
	var texts []string
	for _, doc := range s.Docs() {
		texts = append(texts, doc.Text)
	}
	for _, l := range s.lands[:min(len(s.lands), mostLandings)] {
		if texts = append(texts, l.Kind, l.Field.String()); s.isAbout(l) {
			texts = append(texts, l.fieldType.Doc)
		}
	}
	for _, l := range s.Record().typed() {
		texts = append(texts, l.fieldType.Fields()...)
	}
	if len(s.exampleKeys()) == 0 { // else they are entries of their own
		texts = slices.Concat(texts, s.Examples())
	}
	return strings.Join(distinct(texts), "\n")
}
