package manifest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/releaseutil"

	"helm-tweak/model/helm"
)

func jumble(r *rand.Rand, pieces []string, most int) string {
	var b strings.Builder
	for range r.IntN(most + 1) {
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	return b.String()
}

func TestOrderMatchesHelm(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	kinds := []string{"Service", "Namespace", "Deployment", "Zebra", "Aardvark", "APIService", `""`}
	hooks := []string{"", "", "helm.sh/hook: pre-install", "helm.sh/hook: ' Test, post-delete'", "helm.sh/hook: test-success", "helm.sh/hook: crd-install", "helm.sh/hook: ''"}
	var texts []string
	for i := range 200 {
		texts = append(texts, fmt.Sprintf("kind: %s\nmetadata:\n  annotations: {%s}\n  name: n%d", kinds[r.IntN(len(kinds))], hooks[r.IntN(len(hooks))], i))
	}
	hooked, plain, err := releaseutil.SortManifests(map[string]string{"a": strings.Join(texts, "\n---\n")}, nil, releaseutil.InstallOrder)
	if err != nil {
		t.Fatal(err)
	}
	var want, got []string
	for _, m := range plain {
		want = append(want, m.Head.Metadata.Name)
	}
	for _, h := range hooked {
		want = append(want, h.Name)
	}
	var heads []*Head
	for _, text := range texts {
		if head, _ := Parse(text); !head.Dropped {
			heads = append(heads, &head)
		}
	}
	slices.SortStableFunc(heads, func(a, b *Head) int { return Compare(helm.For(helm.Three), a, b) })
	for _, h := range heads {
		got = append(got, h.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestReparseMatchesParse(t *testing.T) {
	valid := `apiVersion: v1
kind: ConfigMap
shared: &shared
  team: web
metadata:
  name: app-1
  namespace: "prod"
  annotations:
    helm.sh/hook: test
spec:
  empty: ""
  count: 10
  other: *shared
  flow: {a: b, c: [d, e]}
  image: repo.io/app:1.2@sha256
  escaped: "a \x41 b: c"
  single: 'it''s
    two: lines'
  block: |2
    key: value
    - item
  list:
  - --flag=on
  - name: x
    value: y # note: z
`
	pieces := []string{"a", "null", "1", "e9", ".inf", ".nan", "-", ".", "/", ":", " ", ": ", "\"", "'", "\\", "#", "*", "&", "!", "{", "[", "\n", "\t", "18446744073709551615"}
	padding := "# " + strings.Repeat("-", worthComparing)
	r, shortcuts := rand.New(rand.NewPCG(3, 1)), 0
	for _, valid := range []string{valid, strings.Replace(valid, "metadata:\n", "metadata:\n  labels: *shared\n", 1)} {
		before, err := Parse(valid + padding)
		if err != nil {
			t.Fatal(err)
		}
		for range 20000 {
			at := r.IntN(len(valid) - 4)
			text := valid[:at] + jumble(r, pieces, 2) + valid[at+r.IntN(4):] + padding
			if text == valid+padding || !retyped(valid+padding, text) {
				continue
			}
			shortcuts++
			want, wantErr := Parse(text)
			if got, err := Reparse(text, valid+padding, before); got != want || (err == nil) != (wantErr == nil) {
				t.Fatalf("%s\ngot %+v, %v; want %+v, %v", strings.TrimSuffix(text, padding), got, err, want, wantErr)
			}
		}
	}
	if shortcuts < 500 {
		t.Errorf("only %d texts took the shortcut", shortcuts)
	}
}
