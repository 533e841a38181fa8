package preview

import (
	"regexp"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"

	"helm-tweak/ui/internal/tui/theme"
)

type token = chroma.Token

// lexer reads one line of YAML. Chroma's own YAML lexer needs the whole
// document, and its registry of all languages costs every start of the program
// and its workers several milliseconds.
var lexer = sync.OnceValue(func() chroma.Lexer {
	const quoted = `"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`
	const ends = `(?=\s*$|\s+#)`
	return chroma.MustNewLexer(&chroma.Config{Name: "YAML line"}, func() chroma.Rules {
		return chroma.Rules{
			"root": {
				{Pattern: `\s+|-(?=\s|$)`, Type: chroma.Punctuation},
				{Pattern: `#.*`, Type: chroma.Comment},
				{Pattern: `(` + quoted + `|[^\s"'\[{].*?)(:)(?=\s|$)`, Type: chroma.ByGroups(chroma.NameTag, chroma.Punctuation), Mutator: chroma.Push("value")},
				chroma.Default(chroma.Push("value")),
			},
			"value": {
				{Pattern: `\s+#.*`, Type: chroma.Comment},
				{Pattern: `\s+|(?:[|>][-+\d]*|\{\}|\[\])` + ends, Type: chroma.Punctuation},
				{Pattern: `(?:true|false|null|~)` + ends, Type: chroma.Keyword},
				{Pattern: `[-+]?\d[\d.]*(?:e[-+]?\d+)?` + ends, Type: chroma.Number},
				{Pattern: quoted + `|.+?` + ends, Type: chroma.String},
			},
		}
	})
})

func (p *Pane) highlight(th *theme.Theme, line string) string {
	const remembered, longest = 5000, 500
	body := strings.TrimLeft(line, " ")
	tokens, ok := p.lexed[body]
	if !ok {
		if len(p.lexed) > remembered || p.lexed == nil {
			p.lexed = map[string][]token{}
		}
		tokens = []token{{Type: chroma.Text, Value: body}}
		if len(body) <= longest {
			if lexed, err := chroma.Tokenise(lexer(), nil, body); err == nil {
				tokens = lexed
			}
		}
		p.lexed[body] = tokens
	}
	var b strings.Builder
	b.WriteString(line[:len(line)-len(body)])
	for _, t := range tokens {
		paint := th.Plain
		switch t.Type {
		case chroma.NameTag:
			paint = th.Key
		case chroma.String:
			paint = th.String
		case chroma.Number:
			paint = th.Number
		case chroma.Keyword:
			paint = th.Keyword
		case chroma.Comment:
			paint = th.Dim
		}
		b.WriteString(paint.Apply(t.Value))
	}
	return b.String()
}

var opensBlock = regexp.MustCompile(`[:-] +[|>][-+\d]*\s*$`)

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// insideBlock reports whether a line is text in a block scalar, by climbing the
// lines that it is indented under.
func insideBlock(lines []string, i int) bool {
	const farthest = 2000
	indent := indentOf(lines[i])
	for j := i - 1; j >= max(i-farthest, 0) && indent > 0; j-- {
		if n := indentOf(lines[j]); n < indent && n < len(lines[j]) {
			if opensBlock.MatchString(lines[j]) {
				// In "- key: |", the key's siblings are indented under the dash too.
				body := lines[j][n:]
				return !strings.HasPrefix(body, "- ") || !strings.Contains(body, ":") || indent > n+len("- ")
			}
			indent = n
		}
	}
	return false
}
