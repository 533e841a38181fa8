package release

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// GroupBy returns the releases that have each key.
func GroupBy(releases []*Release, key func(*Release) string) map[string][]*Release {
	groups := map[string][]*Release{}
	for _, r := range releases {
		groups[key(r)] = append(groups[key(r)], r)
	}
	return groups
}

// app is what a release has in common with its other environments, whichever version of its chart each has.
func (r *Release) app() string {
	chart, _ := r.ChartName()
	names := []string{string(r.Tool), cmp.Or(r.Decl.AppName, r.Name), archiveVersion.ReplaceAllString(cmp.Or(chart, r.Chart.Label()), "")}
	for i := 1; i < len(names) && r.Environment != ""; i++ {
		names[i] = strings.Trim(strings.ReplaceAll("-"+names[i]+"-", "-"+r.Environment+"-", "-"), "-")
	}
	return strings.Join(names, "\x00")
}

var archiveVersion = regexp.MustCompile(`-v?\d+\.\d+\.\d+.*\.tgz$`)

// nameEnvironments names those that no tool does, by what tells the releases of one app apart.
func nameEnvironments(releases []*Release) {
	unnamed := slices.DeleteFunc(slices.Clone(releases), func(r *Release) bool { return r.Environment != "" })
	for _, group := range GroupBy(unnamed, (*Release).app) {
		for _, trait := range []func(*Release) string{
			func(r *Release) string {
				return path.Dir(r.Decl.View.Tree.FromRoot(cmp.Or(append(slices.Clone(r.Decl.Via), r.File)...)))
			},
			func(r *Release) string { return r.ID },
			func(r *Release) string { return r.Namespace },
			func(r *Release) string {
				return strings.TrimSuffix(r.Decl.View.Tree.FromRoot(r.File), filepath.Ext(r.File))
			},
		} {
			if len(group) > 1 && len(GroupBy(group, trait)) == len(group) {
				nameBy(group, trait)
				break
			}
		}
	}
}

var wordBreak = regexp.MustCompile(`[-/\\]`)

// nameBy takes the words of a trait that the releases do not all have at its start or end.
func nameBy(group []*Release, trait func(*Release) string) {
	words := make([][]string, len(group))
	for i, r := range group {
		words[i] = wordBreak.Split(trait(r), -1)
	}
	for _, end := range []func([]string) int{func([]string) int { return 0 }, func(w []string) int { return len(w) - 1 }} {
		for !slices.ContainsFunc(words, func(w []string) bool { return len(w) < 2 || w[end(w)] != words[0][end(words[0])] }) {
			for i, w := range words {
				words[i] = slices.Delete(w, end(w), end(w)+1)
			}
		}
	}
	for i, r := range group {
		r.Environment = strings.Join(words[i], "-")
	}
}

// identify gives each release a FullID, with its file and line only where it takes those.
func identify(releases []*Release) {
	for _, r := range releases {
		r.FullID = strings.TrimPrefix(r.Environment+"/"+r.ID, "/")
	}
	for _, same := range GroupBy(releases, func(r *Release) string { return r.FullID + "\x00" + r.File }) {
		if len(same) > 1 && len(GroupBy(same, func(r *Release) string { return r.Decl.Label })) == len(same) {
			for _, r := range same {
				r.FullID = strings.TrimSuffix(r.FullID+"#"+r.Decl.Label, "#")
			}
		}
	}
	for _, suffix := range []func(*Release, int) string{
		func(r *Release, _ int) string { // a chart that comes to light must not take a release's id from it
			if r.Undeployed {
				return "@" + r.Decl.View.Tree.FromRoot(r.File)
			}
			return ""
		},
		func(r *Release, _ int) string { return "@" + r.Decl.View.Tree.FromRoot(r.File) },
		func(_ *Release, i int) string { return fmt.Sprint("#", i+1) },
	} {
		for _, same := range GroupBy(releases, func(r *Release) string { return r.FullID }) {
			for i := 0; i < len(same) && len(same) > 1; i++ {
				same[i].FullID += suffix(same[i], i)
			}
		}
	}
}

// Siblings returns the release in each of its environments, itself included, in the order of promotion.
func (r *Release) Siblings() []*Release {
	if r.catalog == nil || r.Environment == "" {
		return []*Release{r}
	}
	group := slices.Clone(r.catalog.apps()[r.app()])
	// Where an environment has the app twice, those belong together that have more in common.
	for _, trait := range []func(*Release) string{
		func(r *Release) string { return r.File },
		func(r *Release) string { return strings.ReplaceAll(r.Namespace, r.Environment, "") },
		func(r *Release) string { return r.FullID },
	} {
		if len(GroupBy(group, func(r *Release) string { return r.Environment })) < len(group) {
			group = GroupBy(group, trait)[trait(r)]
		}
	}
	slices.SortFunc(group, byPromotion(r.catalog.order()))
	return group
}

// stages are the usual names of environments, in the order of promotion.
var stages = [][]string{
	{"local", "minikube", "kind", "sandbox", "sbox"}, {"dev", "devel", "develop", "development"}, {"int", "integration", "test", "testing", "qa"},
	{"uat", "acc", "acceptance", "demo", "perf"}, {"stg", "stage", "staging"}, {"preprod", "canary"}, {"prd", "prod", "production", "live"},
}

// stageOf returns an environment's place among the stages. One of another name comes just before production.
func stageOf(environment string) int {
	words := strings.FieldsFunc(strings.ToLower(environment), func(r rune) bool { return !unicode.IsLetter(r) })
	for i, names := range stages {
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) }) && !slices.Contains(words, "pre") && !slices.Contains(words, "non") {
			return i
		}
	}
	return len(stages) - 2
}

// byPromotion orders releases by their environments: those that the settings list, and then the rest from development to production.
func byPromotion(listed []string) func(a, b *Release) int {
	place := func(r *Release) int {
		if i := slices.Index(listed, r.Environment); i >= 0 {
			return i
		}
		return len(listed) + stageOf(r.Environment)
	}
	return func(a, b *Release) int {
		return cmp.Or(place(a)-place(b), strings.Compare(a.Environment, b.Environment))
	}
}
