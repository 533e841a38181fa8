package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"helm-tweak/ui/internal/display"
)

// MostMarkdown is the length of a comment on GitHub, in characters. Bytes are counted here, which are never fewer.
const MostMarkdown = 65536

// A matter is a kind of content. The later ones are left out first.
type matter int

const (
	essential matter = iota
	errorLine
	tableRow
	warningLine
	entryLine
	valueRow
	noteLine
	changedManifest
	defaultRow
	wholeManifest
)

// nouns name the matters in the line that says what was left out.
var nouns = map[matter]string{
	errorLine: "error", tableRow: "table row", warningLine: "warning", entryLine: "summary line", valueRow: "changed value", noteLine: "note",
	changedManifest: "manifest change", defaultRow: "changed default", wholeManifest: "whole manifest",
}

// A block is a piece of Markdown. One that has others inside is only their frame, and shows if any of them does.
type block struct {
	text, end string
	matter    matter
	inside    []*block
	isFrame   bool

	around *block
	shown  bool
}

func (b *block) add(m matter, text string) {
	b.inside = append(b.inside, &block{text: text, matter: m, around: b})
}

func (b *block) frame(text, end string) *block {
	inner := &block{text: text, end: end, isFrame: true, around: b}
	b.inside = append(b.inside, inner)
	return inner
}

func (b *block) leaves() (all []*block) {
	for _, inner := range b.inside {
		if inner.isFrame {
			all = append(all, inner.leaves()...)
		} else {
			all = append(all, inner)
		}
	}
	return all
}

// fit writes as much as there is room for, the most important first, and
// says in the frame notice what it has left out. rest tells where that is to be had.
func (b *block) fit(notice *block, rest string) string {
	const forNotice = 600
	room, dropped := MostMarkdown-forNotice, map[matter]int{}
	leaves := b.leaves()
	slices.SortStableFunc(leaves, func(x, y *block) int {
		if x.matter == y.matter && (x.matter == changedManifest || x.matter == wholeManifest) {
			return len(x.text) - len(y.text) // so that one large diff does not crowd out many
		}
		return cmp.Compare(x.matter, y.matter)
	})
	for _, leaf := range leaves {
		size := 0
		for at := leaf; at != nil && !at.shown; at = at.around {
			size += len(at.text) + len(at.end)
		}
		if size > room {
			dropped[leaf.matter]++
			continue
		}
		room -= size
		leaf.show()
	}
	if len(dropped) > 0 {
		var counts []string
		for _, m := range slices.Sorted(maps.Keys(dropped)) {
			counts = append(counts, display.Count(dropped[m], nouns[m]))
		}
		notice.add(essential, "\n> **Left out to fit a comment:** "+strings.Join(counts, ", ")+". "+rest+"\n")
		notice.inside[len(notice.inside)-1].show()
	}
	var out strings.Builder
	b.write(&out)
	return out.String()
}

func (b *block) show() {
	for ; b != nil; b = b.around {
		b.shown = true
	}
}

func (b *block) write(out *strings.Builder) {
	if !b.shown {
		return
	}
	out.WriteString(b.text)
	for _, inner := range b.inside {
		inner.write(out)
	}
	out.WriteString(b.end)
}
