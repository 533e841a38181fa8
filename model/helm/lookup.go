package helm

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// A Query is the arguments of a template's lookup.
type Query struct{ APIVersion, Kind, Namespace, Name string }

// A Lookup answers queries. What it does not find is empty.
type Lookup func(Query) (map[string]any, error)

// GetClientFor lets either version's engine ask the Lookup in place of a cluster.
func (l Lookup) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	return lookupClient{lookup: l, query: Query{APIVersion: apiVersion, Kind: kind}}, true, nil
}

// A lookupClient has the three methods that the engines call.
type lookupClient struct {
	dynamic.NamespaceableResourceInterface
	lookup Lookup
	query  Query
}

func (c lookupClient) Namespace(name string) dynamic.ResourceInterface {
	c.query.Namespace = name
	return c
}

func (c lookupClient) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	c.query.Name = name
	found, err := c.lookup(c.query)
	if err == nil && len(found) == 0 {
		err = apierrors.NewNotFound(schema.GroupResource{}, name)
	}
	return &unstructured.Unstructured{Object: found}, err
}

func (c lookupClient) List(ctx context.Context, _ metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	found, err := c.Get(ctx, "", metav1.GetOptions{})
	list := new(unstructured.UnstructuredList)
	list.SetUnstructuredContent(found.Object)
	return list, err
}
