package manifest

import (
	"fmt"
	"hash/maphash"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/yaml"

	"helm-tweak/model/yamltree"
)

// Releases of one chart differ in names and labels, and share most of their
// bytes: a CRD's versions, a ConfigMap's files. Those are parsed once.

// A Block is a long entry of a document's spec or data that has been seen before.
type Block struct {
	// Text is a document of its own: the entry, below its parent's key.
	Text        string
	parent, key string
	derived     sync.Map // by type
}

// Derive returns what compute makes of a block, which it is asked once for each type.
func Derive[T any](b *Block, compute func() T) T {
	once, _ := b.derived.LoadOrStore(reflect.TypeFor[T](), sync.OnceValue(compute))
	return once.(func() T)()
}

type blockValue struct {
	value any
	valid bool
}

func (b *Block) value() blockValue {
	return Derive(b, func() blockValue {
		value, valid := b.ValueIn(b.Text)
		return blockValue{value, valid && !hasOddBreaks(b.Text)}
	})
}

// Value returns the value of a block of a Cut, which must not be changed.
func (b *Block) Value() any { return b.value().value }

// ValueIn returns what another document has in the block's place.
func (b *Block) ValueIn(text string) (any, bool) {
	tree, ok := readStrictly(text)
	parent, _ := tree[b.parent].(map[string]any)
	value, has := parent[b.key]
	return value, ok && has
}

// Replace puts a value in a tree, and reports false unless that has StandIn(i) in the block's place.
func (b *Block) Replace(tree map[string]any, i int, value any) bool {
	parent, _ := tree[b.parent].(map[string]any)
	if parent[b.key] != StandIn(i) {
		return false
	}
	parent[b.key] = value
	return true
}

// hasOddBreaks is for what lines alone do not show. YAML has more line breaks than one.
func hasOddBreaks(text string) bool {
	return slices.ContainsFunc([]string{"\r", "\u0085", "\u2028", "\u2029", "%TAG"}, func(s string) bool { return strings.Contains(text, s) })
}

// WithoutBlocks returns a text without what seem to be blocks of some length, and hands those to a function. It parses nothing.
func WithoutBlocks(text string, least int, cut func(*Block)) string {
	if len(text) < least {
		return text
	}
	rest, done := "", 0
	eachBlock(text, func(b *Block, _ string, start, end int) {
		if end-start >= least {
			cut(b)
			rest, done = rest+text[done:start], end
		}
	})
	return rest + text[done:]
}

func eachBlock(text string, found func(b *Block, head string, start, end int)) {
	if len(text) < shortestBlock {
		return
	}
	longEntries(text, func(parent string, start, end int) {
		if m := blockKey.FindStringSubmatch(text[start:min(end, start+shortestBlock)]); m != nil {
			if b := blocks.find(parent, m[1], text[start:end]); b != nil {
				found(b, m[0][:len(m[0])-1], start, end)
			}
		}
	})
}

// Tree returns a document as the API server receives it, which must not be changed.
// It reports false for one that is faulty, has a key twice, or is too unusual for one pass.
func Tree(text string) (any, bool) {
	if c := CutBlocks(text); c != nil {
		return c.Tree, true
	}
	return yamltree.AsKubernetes(text)
}

func readStrictly(text string) (tree map[string]any, ok bool) {
	if value, ok := yamltree.AsKubernetes(text); ok {
		tree, ok = value.(map[string]any)
		return tree, ok
	}
	return tree, yaml.UnmarshalStrict([]byte(text), &tree) == nil
}

// A Cut is a valid document without duplicate keys, in parts.
type Cut struct {
	// Rest has StandIn(i) in place of the value of Blocks[i].
	Rest   string
	Blocks []*Block
	// Tree is the whole document. It shares the blocks' values, and must not be changed.
	Tree map[string]any
}

// StandIn is the word that stands for a block.
func StandIn(i int) string { return fmt.Sprint("helm-tweak-block-", i, "-here") }

const shortestBlock = 1024

var blockKey = regexp.MustCompile(`^ +([A-Za-z_][\w.-]{0,99}):[ \n]`)

// CutBlocks returns nil for a document that has no block, or that might not mean the same in parts.
func CutBlocks(text string) *Cut {
	c, done := &Cut{}, 0
	var rest strings.Builder
	eachBlock(text, func(b *Block, head string, start, end int) {
		if b.value().valid {
			fmt.Fprintf(&rest, "%s%s %s\n", text[done:start], head, StandIn(len(c.Blocks)))
			c.Blocks, done = append(c.Blocks, b), end
		}
	})
	if c.Blocks == nil {
		return nil
	}
	c.Rest = rest.String() + text[done:]
	// An alias could mean an anchor in a block.
	if hasOddBreaks(c.Rest) || strings.Contains(c.Rest, "*") && strings.Contains(c.Rest, "&") {
		return nil
	}
	var ok bool
	c.Tree, ok = readStrictly(c.Rest)
	for i, b := range c.Blocks {
		ok = ok && b.Replace(c.Tree, i, b.Value())
	}
	if !ok {
		return nil
	}
	return c
}

// longEntries goes by indentation alone, so its caller must parse what it finds.
func longEntries(text string, found func(parent string, start, end int)) {
	const spaces = "        "
	parent, depth, start, at := "", 0, -1, 0
	finish := func() {
		if start >= 0 && at-start >= shortestBlock {
			found(parent, start, at)
		}
		start = -1
	}
	for line := range strings.Lines(text) {
		if depth > 0 && len(line) > depth && depth < len(spaces) && line[:depth+1] == spaces[:depth+1] { // as nearly all are
			at += len(line)
			continue
		}
		body := strings.TrimLeft(line, " ")
		switch indent := len(line) - len(body); {
		case body == "" || body[0] == '\n' || body[0] == '#', depth > 0 && indent > depth:
		case body[0] == '\t':
			parent, start = "", -1
		case indent == 0:
			finish()
			parent, depth = "", 0
			if key := strings.TrimRight(line, " \n"); slices.Contains([]string{"spec:", "data:", "stringData:", "binaryData:"}, key) {
				parent = strings.TrimSuffix(key, ":")
			}
		case parent == "", indent == depth && (strings.HasPrefix(body, "- ") || body == "-\n"):
		case indent < depth, depth == 0 && !blockKey.MatchString(line):
			parent, start = "", -1
		default:
			finish()
			depth, start = indent, at
		}
		at += len(line)
	}
	finish()
}

// A blockCache keeps a text from the second time that it is seen, so that what is being
// typed never fills it, and forgets what has gone unused for a generation.
type blockCache struct {
	mu         sync.Mutex
	young, old map[uint64]*Block // nil while it has been seen once
	weight     int
}

var (
	blocks blockCache
	seed   = maphash.MakeSeed()
)

func (c *blockCache) find(parent, key, entry string) *Block {
	const generation, overhead = 4 << 20, 256
	hash := maphash.String(seed, entry)
	c.mu.Lock()
	defer c.mu.Unlock()
	b, seen := c.young[hash]
	if b == nil {
		if c.young == nil || c.weight > generation {
			c.young, c.old, c.weight = map[uint64]*Block{}, c.young, 0
		}
		earlier, seenEarlier := c.old[hash]
		if b = earlier; b == nil && (seen || seenEarlier) {
			b = &Block{Text: parent + ":\n" + entry, parent: parent, key: strings.Clone(key)}
			b.parent = b.Text[:len(parent)]
		}
		if c.young[hash], c.weight = b, c.weight+overhead; b != nil {
			c.weight += len(entry)
		}
	}
	if b == nil || b.parent != parent || b.Text[len(parent)+len(":\n"):] != entry {
		return nil
	}
	return b
}
