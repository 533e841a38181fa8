package cluster

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/upgrade"
)

// Learn returns the release with the lookups that a result missed, and with the
// definitions of its custom resources. It returns the same one if it has them all.
func (r *Release) Learn(ctx context.Context, result *render.Result) (*Release, error) {
	var kinds []string
	for _, m := range result.Manifests {
		resource, served := r.server.resource(m.APIVersion, m.Kind)
		name := resource.Name + "." + resource.Group
		if served && resource.Group != "" && !kube.IsBuiltInGroup(resource.Group) && !slices.Contains(r.defined, name) && !slices.Contains(kinds, name) {
			kinds = append(kinds, name)
		}
	}
	apis := r.newAPIs(result)
	if len(kinds)+len(apis)+len(result.Missed) == 0 {
		return r, nil
	}
	next := *r
	if len(apis) > 0 {
		next.Facts = new(*r.Facts)
		next.Facts.APIs = slices.Concat(r.Facts.APIs, apis)
	}
	if err := next.lookUp(ctx, result.Missed); err != nil {
		return nil, err
	}
	return &next, next.define(ctx, kinds)
}

// LearnSecrets returns the release with the data of the Secrets that a result missed. It is
// for a render that is not judged, so one that may not be read is no gap. Without any, it returns the same release.
func (r *Release) LearnSecrets(ctx context.Context, result *render.Result) (*Release, error) {
	queries := slices.DeleteFunc(slices.Clone(result.Missed), func(q helm.Query) bool { return !isForSecrets(q) })
	if len(queries) == 0 {
		return r, nil
	}
	asked, next := *r, *r
	err := asked.lookUp(ctx, queries)
	next.Facts = new(*r.Facts)
	next.Facts.Secrets = asked.Facts.Secrets
	return &next, err
}

func isForSecrets(q helm.Query) bool { return q.APIVersion == "v1" && q.Kind == "Secret" }

// InstallsCRDs reports whether the crds folder is applied before the chart is rendered.
func (r *Release) InstallsCRDs() bool {
	return r.Sync == nil && (r.UpgradeCRDs && r.Facts.IsUpgrade || !r.SkipCRDs && !r.Facts.IsUpgrade)
}

// newAPIs lists what the cluster would serve by then, and does not yet.
func (r *Release) newAPIs(result *render.Result) (apis []string) {
	for _, crd := range r.objects(slices.DeleteFunc(slices.Clone(result.Manifests), func(m *render.Manifest) bool { return !m.CRD || !r.InstallsCRDs() })) {
		for _, version := range itemsAt(crd.Tree, "spec", "versions") {
			api := upgrade.Text(crd.Tree, "spec", "group") + "/" + upgrade.Text(version, "name")
			if kind := api + "/" + upgrade.Text(crd.Tree, "spec", "names", "kind"); version["served"] == true && !slices.Contains(r.Facts.APIs, kind) {
				apis = append(apis, api, kind)
			}
		}
	}
	return apis
}

// inTurn calls work for each number below n, several at a time, until one fails.
func inTurn(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(sideBySide)
	for i := range n {
		group.Go(func() error { return work(ctx, i) })
	}
	return group.Wait()
}

// define fetches CustomResourceDefinitions. Without the right to, a dry run still checks their objects.
func (r *Release) define(ctx context.Context, names []string) error {
	if r.UpgradeCRDs || r.Sync != nil { // the chart's own would replace them first
		r.defined = slices.Concat(r.defined, names)
		return nil
	}
	resource, _ := r.server.resource("apiextensions.k8s.io/v1", "CustomResourceDefinition")
	files := make([]render.File, len(names))
	err := inTurn(ctx, len(names), func(ctx context.Context, i int) error {
		crd, err := r.Client.in(resource, "").Get(ctx, names[i], metav1.GetOptions{})
		if err == nil {
			crd.SetManagedFields(nil)
			crd.SetAnnotations(nil)
			files[i].Name = names[i]
			files[i].Data, err = crd.MarshalJSON()
		}
		return r.Client.lost(ctx, err)
	})
	r.defined, r.CRDs = slices.Concat(r.defined, names), slices.Concat(r.CRDs, files)
	return err
}

// lookUp gives the release new facts, which answer some queries too.
func (r *Release) lookUp(ctx context.Context, queries []helm.Query) error {
	if len(queries) == 0 {
		return nil
	}
	found, errs := make([]model.Values, len(queries)), make([]error, len(queries))
	err := inTurn(ctx, len(queries), func(ctx context.Context, i int) error {
		resource, served := r.server.resource(queries[i].APIVersion, queries[i].Kind)
		if served {
			found[i], errs[i] = r.find(ctx, resource, queries[i])
		}
		if _, isStatus := errors.AsType[*apierrors.StatusError](errs[i]); isStatus || ctx.Err() != nil || isTransport(errs[i]) {
			return r.Client.lost(ctx, errs[i])
		}
		return nil // client-go refuses a malformed name, as it does for Helm
	})
	facts := *r.Facts
	facts.Lookups = make(map[helm.Query]render.Answer, len(facts.Lookups)+len(queries))
	maps.Copy(facts.Lookups, r.Facts.Lookups)
	for i, q := range queries {
		facts.Lookups[q] = r.answer(q, found[i], errs[i])
		if isForSecrets(q) {
			facts.Secrets = slices.Concat(facts.Secrets, secretsIn(found[i]))
		}
	}
	r.Facts = &facts
	return err
}

func (r *Release) find(ctx context.Context, resource metav1.APIResource, q helm.Query) (model.Values, error) {
	if q.Name == "" {
		list, err := r.Client.list(ctx, resource, q.Namespace, "")
		if err != nil {
			return nil, err
		}
		return list.UnstructuredContent(), nil
	}
	object, err := r.Client.in(resource, q.Namespace).Get(ctx, q.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return object.Object, nil
}

func (r *Release) answer(q helm.Query, found model.Values, err error) (a render.Answer) {
	resource, _ := r.server.resource(q.APIVersion, q.Kind)
	switch {
	case !slices.Contains(r.Facts.APIs, q.APIVersion):
		kind := schema.FromAPIVersionAndKind(q.APIVersion, q.Kind)
		a.Error = fmt.Sprintf("unable to get apiresource from unstructured: %s: the server could not find the requested resource", kind)
	case apierrors.IsForbidden(err): // whoever deploys it may have the right
		verb := map[bool]string{true: "list", false: "get"}[q.Name == ""]
		a.Unknown, r.denied = true, append(slices.Clip(r.denied), right(verb, resource, q.Namespace))
	case apierrors.IsNotFound(err):
	case err != nil:
		a.Error = err.Error()
	case found != nil:
		a.JSON, _ = json.Marshal(found) // it was decoded from JSON
	}
	return a
}

// secretsIn returns the data of a Secret, or of a list of them, as text.
func secretsIn(object model.Values) (texts []string) {
	items, _ := object["items"].([]any)
	for _, secret := range append(items, object) {
		data, _ := upgrade.At(secret, "data").(model.Values)
		for name := range data {
			if text, err := base64.StdEncoding.DecodeString(upgrade.Text(data, name)); err == nil {
				texts = append(texts, string(text))
			}
		}
	}
	return texts
}
