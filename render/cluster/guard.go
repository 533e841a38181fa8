package cluster

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/flowcontrol"
)

// Dry runs pass through admission webhooks, so they are sent at this pace a second, after a first burst.
const dryRunRate, dryRunBurst = 20, 50

// A guard is the one way to a cluster. It lets nothing through that could change it.
type guard struct {
	next http.RoundTripper
	pace flowcontrol.RateLimiter
}

func (g guard) RoundTrip(r *http.Request) (*http.Response, error) {
	// A DELETE is never sent: with a body, it ignores dryRun in the query.
	isDryRun := slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, r.Method) && slices.Equal(r.URL.Query()["dryRun"], []string{metav1.DryRunAll})
	switch {
	case r.Header.Get("Upgrade") != "": // exec and its like begin as a GET
	case r.Method == http.MethodGet:
		return g.next.RoundTrip(r)
	case r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"):
		return g.next.RoundTrip(r)
	case isDryRun:
		if err := g.pace.Wait(r.Context()); err != nil {
			return nil, err
		}
		return g.next.RoundTrip(r)
	}
	return nil, fmt.Errorf("internal error: %s %s could change the cluster, and was not sent", r.Method, r.URL.Path)
}
