// Package cluster reads a cluster, and asks it by dry runs what an upgrade
// would do. It never changes one, and keeps nothing on disk.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"helm.sh/helm/v3/pkg/cli"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the kubeconfigs that Helm takes
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/klog/v2"

	"helm-tweak/model/helm"
)

const (
	// RequestTimeout is how long a cluster may take over one request.
	RequestTimeout = 15 * time.Second
	// sideBySide is how many requests of one check are under way at once.
	sideBySide = 8
)

// Settings choose a cluster as Helm's flags do. What is empty comes from Helm's environment variables.
type Settings struct{ Kubeconfig, Context string }

// NamesContext reports whether a flag or Helm's environment names a context.
func (s Settings) NamesContext() bool { return s.Context+os.Getenv("HELM_KUBECONTEXT") != "" }

// A Client reads one cluster. It is safe for concurrent use.
type Client struct {
	// Context names the cluster, and Namespace is the one that Helm would use there.
	Context, Namespace string
	flags              []string

	// The whole clientset would link a client for every kind.
	core      corev1client.CoreV1Interface
	reviews   authorizationclient.SelfSubjectAccessReviewsGetter
	discovery *discovery.DiscoveryClient
	dynamic   dynamic.Interface

	isLost atomic.Bool

	mu     sync.Mutex
	served *discovered // as it was last read
}

var quietLogs = sync.OnceFunc(func() { klog.SetLogger(logr.Discard()) })

// Connect reads the kubeconfig. It sends nothing.
func Connect(s Settings) (*Client, error) {
	quietLogs()
	env := cli.New()
	env.KubeConfig, env.KubeContext = s.Kubeconfig, cmp.Or(s.Context, env.KubeContext)
	loader := env.RESTClientGetter().ToRawKubeConfigLoader()
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	c := &Client{Context: cmp.Or(env.KubeContext, raw.CurrentContext), Namespace: env.Namespace()}
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	// Told of no server, client-go takes an address of its own.
	named := raw.Contexts[c.Context]
	if isNamed := named != nil && raw.Clusters[named.Cluster] != nil && raw.Clusters[named.Cluster].Server != "" || env.KubeAPIServer != ""; !isNamed && config.Host == clientcmd.ClusterDefaults.Server {
		return nil, errors.New("no cluster is chosen; --kubeconfig and --kube-context name one")
	}
	for _, flag := range [][2]string{{"--kubeconfig", s.Kubeconfig}, {"--kube-context", c.Context}, {"--kube-apiserver", env.KubeAPIServer}} {
		if flag[1] != "" {
			c.flags = append(c.flags, flag[:]...)
		}
	}
	c.Context = cmp.Or(env.KubeAPIServer, c.Context, "this pod's cluster")
	if config.ExecProvider != nil {
		config.ExecProvider.StdinUnavailable, config.ExecProvider.StdinUnavailableMessage = true, "log in with kubectl first"
	}
	config.QPS, config.Burst, config.Timeout = 200, 400, RequestTimeout
	config.UserAgent, config.WarningHandler = "helm-tweak", rest.NoWarnings{}
	pace := flowcontrol.NewTokenBucketRateLimiter(dryRunRate, dryRunBurst)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return guard{listener{next, &c.isLost}, pace} })
	shared, err := rest.HTTPClientFor(config)
	if err == nil {
		c.core, err = corev1client.NewForConfigAndClient(config, shared)
	}
	if err == nil {
		c.reviews, err = authorizationclient.NewForConfigAndClient(config, shared)
	}
	if err == nil {
		c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, shared)
	}
	if err == nil {
		c.dynamic, err = dynamic.NewForConfigAndClient(config, shared)
	}
	return c, err
}

// Flags returns those that take Helm to the same cluster.
func (c *Client) Flags() []string { return c.flags }

// An Unreachable is the error of a cluster that gives no answer, or none to this user at all.
type Unreachable struct {
	Context string
	Err     error
}

func (e *Unreachable) Error() string { return fmt.Sprintf("%s does not answer: %v", e.Context, e.Err) }
func (e *Unreachable) Unwrap() error { return e.Err }

// isVerdict reports whether an error is the server's word on a request, which asking again would not change.
func isVerdict(err error) bool {
	_, isStatus := errors.AsType[*apierrors.StatusError](err)
	return isStatus && !apierrors.IsUnauthorized(err) && !apierrors.IsTooManyRequests(err) && !apierrors.IsTimeout(err) && !apierrors.IsServerTimeout(err)
}

// lost returns nil unless an error says that there is no use in asking further.
func (c *Client) lost(ctx context.Context, err error) error {
	if err == nil || isVerdict(err) {
		return nil
	}
	return c.unreachable(ctx, err)
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	c.isLost.Store(true)
	return &Unreachable{c.Context, err}
}

// IsLost reports whether the cluster has been unreachable, and has not answered since.
func (c *Client) IsLost() bool { return c.isLost.Load() }

// A listener notes that a cluster answers.
type listener struct {
	next   http.RoundTripper
	isLost *atomic.Bool
}

func (l listener) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.next.RoundTrip(request)
	if err == nil {
		l.isLost.Store(false)
	}
	return response, err
}

// A discovered is what a cluster serves.
type discovered struct {
	read      time.Time
	version   helm.ServerVersion
	apis      []string // as Helm's capabilities list them
	resources map[schema.GroupVersionKind]metav1.APIResource
	// failed are the versions whose own server did not answer.
	failed map[schema.GroupVersion]error
}

// discover lets the releases that are read within a few seconds share one answer.
func (c *Client) discover(ctx context.Context) (_ *discovered, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.served == nil || time.Since(c.served.read) > 5*time.Second {
		c.served, err = c.readServed(ctx)
	}
	return c.served, err
}

func (c *Client) readServed(ctx context.Context) (*discovered, error) {
	client := discovery.ToDiscoveryInterfaceWithContext(c.discovery)
	version, err := client.ServerVersionWithContext(ctx)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	d := &discovered{read: time.Now(), version: helm.ServerVersion{Version: version.GitVersion, Major: version.Major, Minor: version.Minor}, resources: map[schema.GroupVersionKind]metav1.APIResource{}}
	groups, lists, err := client.ServerGroupsAndResourcesWithContext(ctx)
	if failed, inPart := discovery.GroupDiscoveryFailedErrorGroups(err); inPart {
		d.failed = failed
	} else if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	for _, group := range groups {
		for _, version := range group.Versions {
			d.apis = append(d.apis, version.GroupVersion)
		}
	}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			d.apis = append(d.apis, path.Join(list.GroupVersion, resource.Kind))
			if kind := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind); !strings.Contains(resource.Name, "/") {
				resource.Group, resource.Version = kind.Group, kind.Version
				d.resources[kind] = resource
			}
		}
	}
	slices.Sort(d.apis)
	d.apis = slices.Compact(d.apis)
	return d, nil
}

func (d *discovered) resource(apiVersion, kind string) (metav1.APIResource, bool) {
	resource, served := d.resources[schema.FromAPIVersionAndKind(apiVersion, kind)]
	return resource, served
}

// hasFailed reports whether it is not known what a version serves.
func (d *discovered) hasFailed(apiVersion string) bool {
	return d.failed[schema.FromAPIVersionAndKind(apiVersion, "").GroupVersion()] != nil
}

func (c *Client) in(resource metav1.APIResource, namespace string) dynamic.ResourceInterface {
	all := c.dynamic.Resource(schema.GroupVersionResource{Group: resource.Group, Version: resource.Version, Resource: resource.Name})
	if !resource.Namespaced {
		return all
	}
	return all.Namespace(namespace)
}

// right spells a permission as a message names it.
func right(verb string, resource metav1.APIResource, namespace string) string {
	text := verb + " " + schema.GroupResource{Group: resource.Group, Resource: resource.Name}.String()
	if resource.Namespaced && namespace != "" {
		text += " in " + namespace
	}
	return text
}
