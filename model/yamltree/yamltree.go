// Package yamltree gets from YAML to a tree of maps and lists in one pass of the
// parser. Helm, Kubernetes and kustomize all go there through JSON text, some of
// them twice. Each function here reports false for whatever that way might
// change or refuse, and its caller then takes it.
package yamltree

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"
)

// mostDepth is far below the limits of the libraries.
const mostDepth = 100

// AsHelm returns what sigs.k8s.io/yaml reads into an interface: every number is a float64.
func AsHelm(text string) (tree any, ok bool) {
	if yamlv2.Unmarshal([]byte(text), &tree) != nil {
		return nil, false
	}
	return convert(tree, false, mostDepth)
}

// AsKubernetes returns what apimachinery's UnmarshalStrict reads: whole numbers are int64, and no map has a key twice.
func AsKubernetes(text string) (tree any, ok bool) {
	if yamlv2.UnmarshalStrict([]byte(text), &tree) != nil {
		return nil, false
	}
	return convert(tree, true, mostDepth)
}

func convert(value any, integers bool, depth int) (_ any, ok bool) {
	switch v := value.(type) {
	case nil, bool:
		return value, true
	case string:
		return value, utf8.ValidString(v)
	case int:
		if integers {
			return int64(v), true
		}
		return float64(v), true
	case float64:
		return value, !math.IsNaN(v) && !math.IsInf(v, 0) && (!integers || v != math.Trunc(v))
	case []any:
		for i := range v {
			if v[i], ok = convert(v[i], integers, depth-1); !ok {
				return nil, false
			}
		}
		return value, depth > 0
	case map[any]any:
		entries := make(map[string]any, len(v))
		for key, inner := range v {
			name, isText := key.(string)
			if entries[name], ok = convert(inner, integers, depth-1); !ok || !isText || !utf8.ValidString(name) {
				return nil, false
			}
		}
		return entries, depth > 0
	}
	return nil, false
}

// AsKustomize returns the tree that kustomize makes of a node when it writes it
// out, with whole numbers as int64. It takes only what YAML 1.1 and 1.2 read alike.
func AsKustomize(n *yamlv3.Node) (tree any, ok bool) { return fromNode(n, false, mostDepth) }

// Format returns a tree of AsKustomize as kustomize writes it.
func Format(tree any) string {
	text, _ := yamlv2.Marshal(tree) // it has no type that could be refused
	return string(text)
}

func fromNode(n *yamlv3.Node, inFlow bool, depth int) (_ any, ok bool) {
	if n.Anchor != "" || n.Style&yamlv3.TaggedStyle != 0 || depth == 0 {
		return nil, false
	}
	inFlow = inFlow || n.Style&yamlv3.FlowStyle != 0
	switch tag := n.ShortTag(); {
	case n.Kind == yamlv3.ScalarNode:
		return fromScalar(n, tag, inFlow)
	case n.Kind == yamlv3.SequenceNode && tag == "!!seq":
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			if items[i], ok = fromNode(item, inFlow, depth-1); !ok || items[i] == nil { // kustomize refuses an empty item
				return nil, false
			}
		}
		return items, true
	case n.Kind == yamlv3.MappingNode && tag == "!!map":
		entries := make(map[string]any, len(n.Content)/2)
		for i := 0; i+1 < len(n.Content); i += 2 {
			const longestKey = 128 // a longer one is written in another form
			key, isSure := fromNode(n.Content[i], inFlow, depth-1)
			name, isText := key.(string)
			if entries[name], ok = fromNode(n.Content[i+1], inFlow, depth-1); !ok || !isSure || !isText || len(name) > longestKey {
				return nil, false
			}
		}
		return entries, 2*len(entries) == len(n.Content)
	}
	return nil, false
}

func fromScalar(n *yamlv3.Node, tag string, inFlow bool) (any, bool) {
	switch {
	case tag == "!!str":
		return n.Value, survives(n)
	case n.Style != 0:
	case tag == "!!int":
		number, err := strconv.ParseInt(n.Value, 10, 64)
		return number, err == nil && strconv.FormatInt(number, 10) == n.Value
	case tag == "!!bool":
		return n.Value == "true", n.Value == "true" || n.Value == "false"
	case tag == "!!null": // an empty one in braces is written as an empty string
		return nil, n.Value == "null" || n.Value == "" && !inFlow
	}
	return nil, false
}

// survives reports whether a string is sure to be the same once it is written and read again.
func survives(n *yamlv3.Node) bool {
	text := n.Value
	isOdd := func(r rune) bool {
		return (r < ' ' || r > '~') && r != '\n' && (r == utf8.RuneError || !unicode.IsGraphic(r))
	}
	switch {
	case strings.ContainsFunc(text, isOdd), text == "<<":
		return false
	case strings.Contains(text, "\n"):
		isKept := n.Style == yamlv3.LiteralStyle || n.Style == yamlv3.DoubleQuotedStyle || !strings.Contains(text[:len(text)-1], "\n")
		return isKept && text[0] != ' ' && text[0] != '\n' && !strings.HasSuffix(text, "\n\n")
	case n.Style == yamlv3.FoldedStyle || n.Style == yamlv3.LiteralStyle:
		return text != "" && text[0] != ' '
	}
	return n.Style != 0 || !isAmbiguous(text)
}

// isAmbiguous reports whether a plain scalar that YAML 1.2 takes for a string may be a boolean in YAML 1.1.
func isAmbiguous(plain string) bool {
	if len(plain) > len("yes") {
		return false
	}
	switch strings.ToLower(plain) {
	case "y", "n", "yes", "no", "on", "off":
		return true
	}
	return false
}
