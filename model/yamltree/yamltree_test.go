package yamltree

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	yamlv3 "go.yaml.in/yaml/v3"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/yaml"
)

var (
	usualScalars = []string{"a", "b c", "1", "-5", "true", "null", `"yes"`, `'1'`, `""`, "v1.2", "a/b", "500m", "é", "😀", strings.Repeat("long words ", 12) + "end", "[]", "{}"}
	oddScalars   = []string{
		"", "~", "yes", "On", "n", "True", "NULL", "1.0", "1.5", "1e3", "1e21", "-0", "-0.0", "010", "0o17", "0x1f", "0b1", "1_000", "+1", "1:20", "9007199254740993", "18446744073709551615",
		".inf", ".nan", "2001-01-01", "2001-01-01T10:00:00Z", `"2001-01-01"`, "=", "<<", `"<<"`, "&x a", "*x", "!!str 1", "!!binary /w==", "!!float 1", "!x a", "! 1", "a # note", "# note",
		`"a\tb"`, `"\u0085"`, `"\u2028"`, `"\x7f"`, `"\u00a0"`, `"\ufeff"`, `"a\n"`, `"\na"`, `" a\nb"`, `"a \nb"`, `"a\n\n"`, `"a\r\n"`, `"a\n b"`, `" a "`, `"<&>"`, `'it''s'`, `"- a"`, `"a: b"`, `"#"`, `"~"`, `"1e3"`, `"0o7"`, `"1:20"`, `"---"`,
		"|\n\ta\n\tb", "|-\n\ta\n\n\t b", "|+\n\ta\n", "|\n\n\ta", "|2\n\t a", "|-", "|\n\ta ", "| # note\n\ta", ">\n\ta\n\tb", ">-\n\ta\n\t b\n\tc", ">\n\ta\n\n\tb", ">-\n\tyes", "|-\n\t1", "a\n\tb", "a\n\n\tb", "'a\n\n\tb'", "'a\n\n\t'",
		"{a: }", "{a: null}", "{a: 1, a: 2}", "{<<: {a: 1}}", "[a, null]", "[a: b]", "{a: 'b:c', d: e:f}", `["a\nb"]`, "[1, # note\n\t2]", strings.Repeat("k", 130), strings.Repeat("k", 1030),
	}
)

func randomYAML(r *rand.Rand, indent string, depth int) string {
	scalar := func(odds int) string {
		from := usualScalars
		if r.IntN(odds) == 0 {
			from = oddScalars
		}
		return strings.ReplaceAll(from[r.IntN(len(from))], "\t", indent+"  ")
	}
	var text strings.Builder
	isList := depth > 0 && r.IntN(3) == 0
	for i := range 1 + r.IntN(3) {
		switch {
		case isList:
			text.WriteString(indent + "-")
		case r.IntN(8) == 0:
			text.WriteString(indent + scalar(2) + ":")
		default:
			text.WriteString(indent + []string{"k", "K_", "k1", "k10"}[r.IntN(4)] + string(rune('a'+i)) + ":")
		}
		if depth < 2 && r.IntN(3) == 0 {
			text.WriteString([]string{"\n", "\n", " # note\n", "\n\n# note\n"}[r.IntN(4)] + randomYAML(r, indent+"  ", depth+1))
		} else {
			text.WriteString(" " + scalar(3) + "\n")
		}
	}
	return text.String()
}

func TestOnePassGivesWhatTheLibrariesDo(t *testing.T) {
	r, taken := rand.New(rand.NewPCG(7, 1)), map[string]int{}
	factory := provider.NewDefaultDepProvider().GetResourceFactory()
	const rounds = 8000
	for range rounds {
		text := "kind: Thing\nmetadata: {name: a}\n" + randomYAML(r, "", 0)
		if got, ok := AsHelm(text); ok {
			var want any
			if taken["Helm"]++; yaml.Unmarshal([]byte(text), &want) != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("Helm reads %q as %#v, not %#v", text, want, got)
			}
		}
		if got, ok := AsKubernetes(text); ok {
			var want any
			if taken["Kubernetes"]++; kubeyaml.UnmarshalStrict([]byte(text), &want) != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("Kubernetes reads %q as %#v, not %#v", text, want, got)
			}
		}
		var top yamlv3.Node
		if yamlv3.Unmarshal([]byte(text), &top) != nil {
			continue
		}
		got, ok := AsKustomize(top.Content[0])
		if !ok {
			continue
		}
		taken["kustomize"]++
		object, err := factory.FromBytes([]byte(text))
		if err != nil {
			t.Fatalf("kustomize refuses %q: %v", text, err)
		}
		want, err := object.AsYAML()
		if err != nil || Format(got) != string(want) {
			t.Fatalf("kustomize writes %q as %q (%v), not %q", text, want, err, Format(got))
		}
		var again any
		if err := kubeyaml.UnmarshalStrict(want, &again); err != nil || !reflect.DeepEqual(got, again) {
			t.Fatalf("%q is %#v, and once written %#v (%v)", text, got, again, err)
		}
	}
	for _, reader := range []string{"Helm", "Kubernetes", "kustomize"} {
		if taken[reader] < rounds/5 {
			t.Errorf("only %d texts were read as %s does", taken[reader], reader)
		}
	}
}
