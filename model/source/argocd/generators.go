package argocd

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/gotemplate"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// inCluster is Argo CD's name for the cluster that it runs in.
const inCluster = "in-cluster"

var errTooMany = fmt.Errorf("its generators give more than %d Applications, which is the limit", release.MaxGenerated)

// generate returns a generator's parameters. A Skip is an error that Argo CD would not have.
func (s *applicationSet) generate(generator manifest.Node, depth int) (sets []paramSet, err error) {
	if !slices.ContainsFunc(s.used, func(other manifest.Node) bool { return other.Written().Key() == generator.Written().Key() }) {
		s.used = append(s.used, generator)
	}
	name := ""
	for _, key := range slices.Sorted(maps.Keys(generator.Values())) {
		if key != "selector" {
			name = key
		}
	}
	switch g := generator.At(name); {
	case name == "list":
		sets, err = s.list(g)
	case name == "git":
		sets, err = s.git(g)
	case name == "clusters":
		sets, err = s.clusters(g)
	case (name == "matrix" || name == "merge") && depth > 1:
		err = errors.New("matrix and merge generators nest only once")
	case name == "matrix":
		sets, err = s.matrix(g, depth)
	case name == "merge":
		sets, err = s.merge(g, depth)
	default:
		kind := strings.ToLower(regexp.MustCompile(`[A-Z]`).ReplaceAllString(name, " $0"))
		err = release.SkipAt(generator, "the %s generator needs the network", kind)
	}
	if len(sets) > release.MaxGenerated {
		err = errTooMany
	}
	if err != nil {
		return nil, err
	}
	selector, err := selectorAt(generator.At("selector"))
	return slices.DeleteFunc(sets, func(set paramSet) bool { return err != nil || !selector.Matches(labelsOf(flattened(set.values))) }), err
}

func selectorAt(n manifest.Node) (labels.Selector, error) {
	var selector metav1.LabelSelector
	if err := json.Unmarshal([]byte(model.FormatJSON(n.Value(), "")), &selector); err != nil {
		return nil, errors.New("a selector's labels and values must be strings")
	}
	// Parameters need not be valid labels, so the requirements are built unchecked.
	all := labels.SelectorFromValidatedSet(selector.MatchLabels)
	for _, e := range selector.MatchExpressions {
		operator, ok := map[metav1.LabelSelectorOperator]selection.Operator{
			metav1.LabelSelectorOpIn: selection.In, metav1.LabelSelectorOpNotIn: selection.NotIn,
			metav1.LabelSelectorOpExists: selection.Exists, metav1.LabelSelectorOpDoesNotExist: selection.DoesNotExist,
		}[e.Operator]
		if !ok {
			return nil, fmt.Errorf("%s is no operator of a selector", e.Operator)
		}
		requirement, _ := labels.NewRequirement(e.Key, operator, e.Values)
		all = all.Add(*requirement)
	}
	return all, nil
}

func labelsOf(values model.Values) labels.Set {
	set := labels.Set{}
	for key, v := range values {
		set[key] = fmt.Sprint(v)
	}
	return set
}

func (s *applicationSet) list(g manifest.Node) (sets []paramSet, err error) {
	for _, element := range g.At("elements").Items() {
		sets = append(sets, paramSet{values: element.Values(), from: []manifest.Node{element}})
	}
	more, err := gotemplate.FromYAML[[]model.Values](g.At("elementsYaml").Text())
	if err != nil {
		return nil, errors.New("elementsYaml is no list of maps")
	}
	for _, values := range more {
		sets = append(sets, paramSet{values: values})
	}
	for i := 0; i < len(sets) && !s.goTemplate; i++ {
		for key, v := range sets[i].values {
			if model.TypeOf(v) != model.TypeString && key != "values" {
				return nil, fmt.Errorf("%s in a list element must be a string, unless goTemplate is set", key)
			}
		}
		sets[i].values = flattened(sets[i].values)
	}
	return sets, nil
}

// finish adds a generator's own values, and flattens what fasttemplate gets.
func (s *applicationSet) finish(g manifest.Node, values model.Values) (model.Values, error) {
	form := func(values model.Values) model.Values {
		if s.goTemplate {
			return values
		}
		return flattened(values)
	}
	values = form(values)
	if !g.At("values").IsSet() {
		return values, nil
	}
	own, err := gotemplate.FillTree(g.At("values").Value(), s.filler(values))
	return model.Merge(values, form(model.Values{"values": own})), err
}

// pathParams describes a folder, and a file in it unless that is empty.
func (s *applicationSet) pathParams(g manifest.Node, dir, file string) model.Values {
	about := model.Values{"basename": path.Base(dir), "basenameNormalized": gotemplate.Normalize(path.Base(dir))}
	if file != "" {
		about["filename"], about["filenameNormalized"] = file, gotemplate.Normalize(file)
	}
	var segments []any
	params := model.Values{"path": dir}
	for i, segment := range strings.Split(dir, "/") {
		segments, params[fmt.Sprintf("path[%d]", i)] = append(segments, segment), segment
	}
	for key, v := range about {
		params["path."+key] = v
	}
	if s.goTemplate {
		params = model.Values{"path": model.Merge(about, model.Values{"path": dir, "segments": segments})}
	}
	if prefix := g.At("pathParamPrefix").Text(); prefix != "" {
		return model.Values{prefix: params}
	}
	return params
}

func (s *applicationSet) git(g manifest.Node) (sets []paramSet, err error) {
	if s.view.Repo.IsForeign(g.At("repoURL").Text(), "") {
		return nil, release.SkipAt(g, "the git generator reads another repository")
	}
	field, names := "directories", s.view.Tree.Listing().Folders
	if !g.At("directories").IsSet() {
		field, names = "files", slices.Concat(s.view.Tree.HiddenFiles(), s.view.Tree.Listing().Files)
	}
	// Without a checkout, the repository starts where the patterns do.
	top := s.view.Tree.Absolute(s.view.Tree.Root)
	for _, rule := range g.At(field).Items() {
		pattern := path.Clean(rule.At("path").Text())
		if !filepath.IsLocal(pattern) {
			return nil, fmt.Errorf("the path %s lies outside the repository", pattern)
		}
		if fixed, _ := doublestar.SplitPattern(pattern); fixed != "." {
			if dir, found := s.view.Locate(fixed); found {
				top = strings.TrimSuffix(s.view.Tree.Absolute(dir), filepath.FromSlash("/"+fixed))
			}
		}
	}
	chosen := matcher(g.At(field).Items(), field == "files")
	match := func(name string) (string, bool) {
		rel, _ := filepath.Rel(top, s.view.Tree.Absolute(name))
		return filepath.ToSlash(rel), filepath.IsLocal(rel) && chosen(filepath.ToSlash(rel))
	}
	s.wouldMatch = append(s.wouldMatch, func(name string) bool {
		if field == "files" {
			_, ok := match(name)
			return ok
		}
		for dir := filepath.Dir(s.view.Tree.Absolute(name)); len(dir) > len(top) && !s.view.Tree.IsFolder(dir); dir = filepath.Dir(dir) {
			if _, ok := match(dir); ok {
				return true
			}
		}
		return false
	})
	for _, name := range names {
		rel, ok := match(name)
		if !ok {
			continue
		}
		found := []paramSet{{values: s.pathParams(g, rel, "")}}
		if field == "files" {
			found, err = s.gitFile(name, s.pathParams(g, path.Dir(rel), path.Base(rel)))
		}
		for i := 0; i < len(found) && err == nil; i++ {
			found[i].values, err = s.finish(g, found[i].values)
		}
		if err != nil {
			return nil, err
		}
		sets = append(sets, found...)
	}
	if len(sets) == 0 && len(s.view.Repo.Remotes()) == 0 {
		return nil, release.SkipAt(g, "the git generator matches nothing here, and may read another repository")
	}
	return sets, nil
}

// matcher tells the paths that rules include and do not exclude. Files are
// matched as git does, where * crosses folders.
func matcher(rules []manifest.Node, asGit bool) func(string) bool {
	wild := strings.NewReplacer(`\*`, ".*", `\?`, ".", `\[`, "[", `\]`, "]")
	tests := make([]func(string) bool, len(rules))
	for i, rule := range rules {
		pattern := path.Clean(rule.At("path").Text())
		tests[i] = func(name string) bool {
			ok, _ := path.Match(pattern, name)
			return ok
		}
		if spec, err := regexp.Compile("^" + wild.Replace(regexp.QuoteMeta(pattern)) + "$"); asGit && err == nil {
			tests[i] = spec.MatchString
		}
	}
	return func(name string) (included bool) {
		for i, matches := range tests {
			if matches(name) && rules[i].At("exclude").IsTrue() {
				return false
			}
			included = included || matches(name)
		}
		return included
	}
}

// gitFile returns the object in a file, or each of those in its list.
func (s *applicationSet) gitFile(name string, place model.Values) (sets []paramSet, err error) {
	data, err := s.view.Read(name)
	if err != nil {
		return nil, err
	}
	doc, err := s.view.Repo.Parser.Parse(name, data).Values()
	objects := []manifest.Node{{Doc: doc, Home: name}}
	if err != nil {
		doc, err = model.ParseList(name, data)
		objects = manifest.Node{Doc: doc, Home: name}.At(model.ListKey).Items()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is no YAML or JSON object, or list of them", name)
	}
	for _, object := range objects {
		sets = append(sets, paramSet{values: model.Merge(object.Values(), place), from: []manifest.Node{object}})
	}
	return sets, nil
}

func (s *applicationSet) clusters(g manifest.Node) (sets []paramSet, err error) {
	const label, ownServer = "argocd.argoproj.io/secret-type", "https://kubernetes.default.svc"
	selector, err := selectorAt(g.At("selector"))
	if err != nil {
		return nil, err
	}
	var all []paramSet
	hasOwn := false
	for _, file := range s.view.Repo.Index.FilesWith("Secret", label) {
		for _, secret := range s.view.ObjectsIn(file) {
			if !secret.Is("v1", "Secret") || secret.At("metadata", "labels", label).Text() != "cluster" {
				continue
			}
			datum := func(key string) string {
				plain, _ := base64.StdEncoding.DecodeString(secret.At("data", key).Text())
				return cmp.Or(secret.At("stringData", key).Text(), string(plain), secret.At("data", key).Text())
			}
			if release.IsEncrypted(datum("name") + datum("server")) {
				return nil, release.SkipAt(g, "the clusters generator needs the Secret in %s, which is encrypted", file)
			}
			about := model.Values{"labels": secret.At("metadata", "labels").Values(), "annotations": model.Merge(nil, secret.At("metadata", "annotations").Values())}
			hasOwn = hasOwn || datum("server") == ownServer
			all = append(all, paramSet{from: []manifest.Node{secret.At("metadata")}, values: model.Values{
				"name": datum("name"), "server": datum("server"), "project": datum("project"), "metadata": about}})
		}
	}
	if len(all) == 0 || g.At("flatList").IsTrue() {
		return nil, release.SkipAt(g, "the clusters generator needs the clusters' Secrets, which are not in this repository")
	}
	if selector.Empty() && !hasOwn {
		all = append(all, paramSet{values: model.Values{"name": inCluster, "server": ownServer, "project": ""}})
	}
	for _, set := range all {
		own, _ := manifest.ValueAt(set.values, model.Keys("metadata", "labels")).(model.Values)
		if !selector.Matches(labelsOf(own)) {
			continue
		}
		set.environment, _ = set.values["name"].(string)
		set.values["nameNormalized"] = gotemplate.Normalize(set.environment)
		set.values, err = s.finish(g, set.values)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func (s *applicationSet) matrix(g manifest.Node, depth int) (sets []paramSet, err error) {
	both := g.At("generators").Items()
	if len(both) != 2 {
		return nil, errors.New("a matrix takes exactly two generators")
	}
	firsts, err := s.generate(both[0], depth+1)
	if err != nil {
		return nil, err
	}
	var seconds []paramSet
	depends := strings.Contains(model.FormatJSON(both[1].Value(), ""), "{{")
	for i, first := range firsts {
		if i == 0 || depends {
			seconds, err = s.after(first, both[1], depth)
		}
		if err != nil {
			return nil, err
		}
		if len(sets)+len(seconds) > release.MaxGenerated {
			return nil, errTooMany
		}
		for _, second := range seconds {
			for key, v := range second.values {
				if own, clash := first.values[key]; clash && !s.goTemplate && own != v {
					return nil, fmt.Errorf("both generators of the matrix give %s", key)
				}
			}
			sets = append(sets, over(second, first))
		}
	}
	return sets, nil
}

// after evaluates a generator whose fields may use another's parameters.
func (s *applicationSet) after(first paramSet, generator manifest.Node, depth int) ([]paramSet, error) {
	tree := generator.Values()
	// Its own values are filled in later, when its own parameters are there too.
	own := map[string]any{}
	for name := range tree {
		if values := generator.At(name, "values"); values.IsSet() && name != "list" {
			own[name], tree = values.Value(), model.Without(tree, model.Keys(name, "values"))
		}
	}
	filled, err := gotemplate.FillTree(tree, s.filler(first.values))
	if err != nil {
		return nil, err
	}
	if model.Equal(filled, tree) && len(own) == 0 {
		return s.generate(generator, depth+1)
	}
	generator, err = manifest.FromValues(filled, &manifest.Origin{Parts: []manifest.Part{manifest.PartAt(generator.Written(), "")}})
	if err != nil {
		return nil, err
	}
	sets, err := s.generate(generator, depth+1)
	for name, values := range own {
		g, _ := manifest.FromValues(model.Values{"values": values}, generator.At(name).Origin) // it was read from YAML
		for i := 0; i < len(sets) && err == nil; i++ {
			sets[i].values, err = s.finish(g, model.Merge(sets[i].values, first.values))
		}
	}
	return sets, err
}

func over(weak, strong paramSet) paramSet {
	return paramSet{model.Merge(weak.values, strong.values), slices.Concat(weak.from, strong.from), cmp.Or(strong.environment, weak.environment)}
}

func (s *applicationSet) merge(g manifest.Node, depth int) (sets []paramSet, err error) {
	keyOf := func(set paramSet) (key string) {
		for _, name := range g.At("mergeKeys").Texts() { // under goTemplate, a dot leads into no map
			key += model.FormatJSON(set.values[name], "") + "\x00"
		}
		return key
	}
	index := map[string]int{}
	for n, generator := range g.At("generators").Items() {
		more, err := s.generate(generator, depth+1)
		if err != nil {
			return nil, err
		}
		for _, set := range more {
			switch i, known := index[keyOf(set)]; {
			case n == 0 && known:
				return nil, errors.New("two sets of parameters have the same mergeKeys")
			case n == 0:
				index[keyOf(set)], sets = len(sets), append(sets, set)
			case known:
				sets[i] = over(sets[i], set)
			}
		}
	}
	return sets, nil
}
