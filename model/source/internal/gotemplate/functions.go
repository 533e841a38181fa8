package gotemplate

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

// allFunctions are sprig's, without those that read the machine or the network.
var allFunctions = sync.OnceValue(func() template.FuncMap {
	f := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(f, name)
	}
	// The built-in functions that make text are listed, so that they are limited too.
	f["print"], f["printf"], f["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	f["html"], f["js"], f["urlquery"] = template.HTMLEscaper, template.JSEscaper, template.URLQueryEscaper
	f["normalize"], f["slugify"] = Normalize, slugified
	f["toYaml"] = func(v any) (string, error) {
		data, err := yaml.Marshal(v)
		return strings.TrimSuffix(string(data), "\n"), err
	}
	f["fromYaml"], f["fromYamlArray"] = FromYAML[model.Values], FromYAML[[]any]
	return f
})

var (
	notInName = regexp.MustCompile(`[^-a-z0-9.]`)
	notInSlug = regexp.MustCompile(`[^a-z0-9_]+`)
)

// Normalize makes a DNS name of a text, as Argo CD does.
func Normalize(text string) string {
	const longest = 253
	text = notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(text[:min(len(text), longest)], "-.")
}

// slugified takes a length, whether to cut between words, and last the text.
func slugified(args ...any) string {
	longest, betweenWords, text := 50, true, ""
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			longest = max(arg, 0)
		case bool:
			betweenWords = arg
		case string:
			text = strings.Trim(notInSlug.ReplaceAllString(Normalize(arg), "-"), "-")
		}
	}
	if len(text) <= longest {
		return text
	}
	if i := strings.LastIndex(text[:longest+1], "-"); betweenWords && i > 0 {
		return text[:i]
	}
	return strings.Trim(text[:longest], "-")
}

// FromYAML is the templates' fromYaml, for any type.
func FromYAML[T any](text string) (T, error) {
	var v T
	err := yaml.Unmarshal([]byte(text), &v)
	return v, err
}
