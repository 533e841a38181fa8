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
		var tree map[string]any
		err := yaml.UnmarshalStrict([]byte(b.Text), &tree)
		parent, _ := tree[b.parent].(map[string]any)
		value, has := parent[b.key]
		return blockValue{value, err == nil && has}
	})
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
	if len(text) < shortestBlock {
		return nil
	}
	c, done := &Cut{}, 0
	var rest strings.Builder
	longEntries(text, func(parent string, start, end int) {
		m := blockKey.FindStringSubmatch(text[start:min(end, start+shortestBlock)])
		if m == nil {
			return
		}
		if b := blocks.find(parent, m[1], text[start:end]); b != nil && b.value().valid {
			fmt.Fprintf(&rest, "%s%s %s\n", text[done:start], m[0][:len(m[0])-1], StandIn(len(c.Blocks)))
			c.Blocks, done = append(c.Blocks, b), end
		}
	})
	if c.Blocks == nil {
		return nil
	}
	c.Rest = rest.String() + text[done:]
	// YAML has more line breaks than one, and an alias could mean an anchor in a block.
	if slices.ContainsFunc([]string{"\r", "\u0085", "\u2028", "\u2029", "%TAG"}, func(s string) bool { return strings.Contains(text, s) }) ||
		strings.Contains(c.Rest, "*") && strings.Contains(c.Rest, "&") || yaml.UnmarshalStrict([]byte(c.Rest), &c.Tree) != nil {
		return nil
	}
	for i, b := range c.Blocks {
		parent, _ := c.Tree[b.parent].(map[string]any)
		if parent[b.key] != StandIn(i) {
			return nil
		}
		parent[b.key] = b.value().value
	}
	return c
}

// longEntries goes by indentation alone, so its caller must parse what it finds.
func longEntries(text string, found func(parent string, start, end int)) {
	parent, depth, start, at := "", 0, -1, 0
	finish := func() {
		if start >= 0 && at-start >= shortestBlock {
			found(parent, start, at)
		}
		start = -1
	}
	for line := range strings.Lines(text) {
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
