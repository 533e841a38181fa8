package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"helm-tweak/model"
	"helm-tweak/render/upgrade"
)

// answers holds what a cluster has said to each request, so that none is sent twice.
type answers struct {
	known   sync.Map
	objects sync.Map // by the text of their manifest
}

type answer struct {
	tree model.Values
	err  error
}

// errNotAsked is the error of a request that is held back.
var errNotAsked = errors.New("the cluster has not been asked")

// An asker sends the requests of one look at a release. Once the cluster is lost, it sends no more.
type asker struct {
	*Release
	ctx context.Context
	// quiet has it give only the answers that it has already.
	quiet bool

	mu   sync.Mutex
	lost error
}

func (a *asker) ask(question string, send func() (*unstructured.Unstructured, error)) (model.Values, error) {
	key := sha256.Sum256([]byte(question))
	if known, ok := a.answers.known.Load(key); ok {
		return known.(answer).tree, known.(answer).err
	}
	if a.quiet || a.whyLost() != nil {
		return nil, errNotAsked
	}
	object, err := send()
	if _, isStatus := errors.AsType[*apierrors.StatusError](err); isStatus && !isVerdict(err) || isTransport(err) || a.ctx.Err() != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.lost = a.Client.lost(a.ctx, errors.Join(err, a.ctx.Err()))
		return nil, errNotAsked
	}
	got := answer{err: err}
	if err == nil {
		got.tree = object.Object
	}
	a.answers.known.Store(key, got)
	return got.tree, got.err
}

func (a *asker) whyLost() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.lost
}

func isTransport(err error) bool {
	_, is := errors.AsType[*url.Error](err)
	return is || errors.Is(err, context.DeadlineExceeded)
}

// get returns an object, or nil if it is not there. Its error is a *Denied, errNotAsked or the server's.
func (a *asker) get(resource metav1.APIResource, namespace, name string) (model.Values, error) {
	tree, err := a.ask(fmt.Sprintln("get", resource.Group, resource.Version, resource.Name, namespace, name), func() (*unstructured.Unstructured, error) {
		return a.Client.in(resource, namespace).Get(a.ctx, name, metav1.GetOptions{})
	})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case apierrors.IsForbidden(err):
		return nil, &Denied{right("get", resource, namespace)}
	}
	return tree, err
}

// list returns the objects of a kind that have some labels. Its errors are those of get.
func (a *asker) list(apiVersion, kind, namespace, selector string) (objects []model.Values, err error) {
	resource, served := a.server.resource(apiVersion, kind)
	if !served {
		return nil, nil
	}
	tree, err := a.ask(fmt.Sprintln("list", kind, namespace, selector), func() (*unstructured.Unstructured, error) {
		list, err := a.Client.list(a.ctx, resource, namespace, selector)
		if err != nil {
			return nil, err
		}
		return &unstructured.Unstructured{Object: list.UnstructuredContent()}, nil
	})
	if apierrors.IsForbidden(err) {
		return nil, &Denied{right("list", resource, namespace)}
	}
	return itemsAt(tree, "items"), err
}

// itemsAt returns the maps in the list at some keys of a tree.
func itemsAt(tree any, keys ...string) (items []model.Values) {
	list, _ := upgrade.At(tree, keys...).([]any)
	for _, item := range list {
		if entries, isMap := item.(model.Values); isMap {
			items = append(items, entries)
		}
	}
	return items
}

// list reads every page.
func (c *Client) list(ctx context.Context, resource metav1.APIResource, namespace, selector string) (*unstructured.UnstructuredList, error) {
	options := metav1.ListOptions{LabelSelector: selector, Limit: 250}
	var items []unstructured.Unstructured
	for {
		page, err := c.in(resource, namespace).List(ctx, options)
		if err != nil {
			return nil, err
		}
		items, options.Continue = append(items, page.Items...), page.GetContinue()
		if options.Continue == "" {
			page.Items = items
			return page, nil
		}
	}
}

// may asks whether RBAC allows a verb. It tells that apart from the other reasons for a 403.
func (a *asker) may(verb string, resource metav1.APIResource, namespace, name string) (bool, error) {
	tree, err := a.ask(fmt.Sprintln("may", verb, resource.Group, resource.Name, namespace, name), func() (*unstructured.Unstructured, error) {
		review, err := a.Client.reviews.SelfSubjectAccessReviews().Create(a.ctx, &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: verb, Group: resource.Group, Resource: resource.Name, Namespace: namespace, Name: name,
			}},
		}, metav1.CreateOptions{})
		return &unstructured.Unstructured{Object: model.Values{"allowed": err == nil && review.Status.Allowed}}, err
	})
	return tree["allowed"] == true, err
}

// A request is one that would create or update an object.
type request struct {
	resource        metav1.APIResource
	namespace, name string
	verb            string // create, update or patch
	patch           types.PatchType
	body            []byte
	manager         string
	force           bool
	validation      string
}

// dryRun returns the object as the server would store it.
func (a *asker) dryRun(r request) (model.Values, error) {
	question := fmt.Sprintln(r.verb, r.resource.Group, r.resource.Version, r.resource.Name, r.namespace, r.name, r.patch, r.force, string(r.body))
	return a.ask(question, func() (*unstructured.Unstructured, error) {
		client, dry := a.Client.in(r.resource, r.namespace), []string{metav1.DryRunAll}
		if r.verb == "patch" {
			options := metav1.PatchOptions{DryRun: dry, FieldManager: r.manager, FieldValidation: r.validation}
			if r.patch == types.ApplyPatchType {
				options.Force = &r.force
			}
			return client.Patch(a.ctx, r.name, r.patch, r.body, options)
		}
		object := new(unstructured.Unstructured)
		if err := runtime.DecodeInto(unstructured.UnstructuredJSONScheme, r.body, object); err != nil {
			return nil, err
		}
		if r.verb == "update" {
			return client.Update(a.ctx, object, metav1.UpdateOptions{DryRun: dry, FieldManager: r.manager, FieldValidation: r.validation})
		}
		return client.Create(a.ctx, object, metav1.CreateOptions{DryRun: dry, FieldManager: r.manager, FieldValidation: r.validation})
	})
}
