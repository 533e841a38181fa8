package cluster

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/pager"
)

// MaxRecord is the size past which a stored release is refused, once it is unpacked.
const MaxRecord = 64 << 20

// A Revision is one stored version of a release, as its labels describe it.
type Revision struct {
	// Namespace holds the record. Flux may put the objects in another.
	Name, Namespace string
	Number          int
	Status          common.Status
	Created         time.Time

	packed []byte
}

// A Denied is the error of something that RBAC forbids.
type Denied struct{ Right string }

func (e *Denied) Error() string { return "you may not " + e.Right }

// storage returns the kind of object in which Helm keeps its records.
func storage() (metav1.APIResource, error) {
	switch name := os.Getenv("HELM_DRIVER"); name {
	case "", "secret", "secrets":
		return metav1.APIResource{Name: "secrets", Namespaced: true}, nil
	case "configmap", "configmaps":
		return metav1.APIResource{Name: "configmaps", Namespaced: true}, nil
	default: // Helm's SQL driver writes to the database as it connects
		return metav1.APIResource{}, fmt.Errorf("HELM_DRIVER is %s, and only releases in Secrets or ConfigMaps can be read", name)
	}
}

// DriverSetting returns what Helm's environment needs to find the same records, or "".
func DriverSetting() string {
	if kind, _ := storage(); kind.Name == "configmaps" {
		return "HELM_DRIVER=configmap"
	}
	return ""
}

// eachRevision lists records page by page. An empty namespace means all.
func (c *Client) eachRevision(ctx context.Context, namespace string, match labels.Set, take func(Revision)) error {
	kind, err := storage()
	if err != nil {
		return err
	}
	pages := pager.New(func(ctx context.Context, o metav1.ListOptions) (k8sruntime.Object, error) {
		if kind.Name == "configmaps" {
			return c.core.ConfigMaps(namespace).List(ctx, o)
		}
		return c.core.Secrets(namespace).List(ctx, o)
	})
	pages.PageSize, pages.PageBufferSize = 100, 1
	err = pages.EachListItem(ctx, metav1.ListOptions{LabelSelector: labels.Merge(match, labels.Set{"owner": "helm"}).String()}, func(item k8sruntime.Object) error {
		meta := item.(metav1.Object)
		r := Revision{Name: meta.GetLabels()["name"], Namespace: meta.GetNamespace(), Status: common.Status(meta.GetLabels()["status"]), Created: meta.GetCreationTimestamp().Time}
		r.Number, _ = strconv.Atoi(meta.GetLabels()["version"]) // one that Helm did not write comes first, and fails to unpack
		switch stored := item.(type) {
		case *corev1.Secret:
			r.packed = stored.Data["release"]
		case *corev1.ConfigMap:
			r.packed = []byte(stored.Data["release"])
		}
		take(r)
		return nil
	})
	if apierrors.IsForbidden(err) {
		return &Denied{right("list", kind, cmp.Or(namespace, "every namespace"))}
	}
	return cmp.Or(c.lost(ctx, err), err)
}

// History returns the revisions of a release, oldest first.
func (c *Client) History(ctx context.Context, name, namespace string) (history []Revision, err error) {
	err = c.eachRevision(ctx, namespace, labels.Set{"name": name}, func(r Revision) { history = append(history, r) })
	slices.SortFunc(history, func(a, b Revision) int { return a.Number - b.Number })
	return history, err
}

// StoredElsewhere returns the namespace that has the record of a release whose objects are in another, or "".
func (c *Client) StoredElsewhere(ctx context.Context, name, home string) (string, error) {
	found, err := c.installed(ctx, "", labels.Set{"name": name})
	if _, denied := errors.AsType[*Denied](err); denied {
		return "", nil
	}
	for _, r := range found {
		if r.Home == home {
			return r.Namespace, nil
		}
	}
	return "", err
}

// An Installed is the last revision of a release, for a list.
type Installed struct {
	Revision
	Chart, Version, AppVersion string
	// Home is the namespace of its objects, and Flux the HelmRelease that owns it, if any.
	Home, Flux string
	// Err says why its record cannot be read, if so.
	Err error
}

// Remark says who owns the release and where its record is, if those are not what helm would leave.
func (r Installed) Remark() string {
	var parts []string
	if r.Flux != "" {
		parts = append(parts, "Flux owns it, as the HelmRelease "+r.Flux)
	}
	if r.Home != r.Namespace {
		parts = append(parts, "its record is in "+r.Namespace)
	}
	return strings.Join(parts, "; ")
}

// List returns the releases of a namespace or, if that is empty, of all. It leaves out those that are uninstalled.
func (c *Client) List(ctx context.Context, namespace string) ([]Installed, error) {
	return c.installed(ctx, namespace, nil)
}

func (c *Client) installed(ctx context.Context, namespace string, match labels.Set) ([]Installed, error) {
	last := map[[2]string]Revision{}
	err := c.eachRevision(ctx, namespace, match, func(r Revision) {
		if id := [2]string{r.Namespace, r.Name}; r.Number >= last[id].Number {
			last[id] = r
		}
	})
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(last, func(_ [2]string, r Revision) bool { return r.Status == common.StatusUninstalled })
	list := make([]Installed, len(last))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, id := range slices.SortedFunc(maps.Keys(last), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		group.Go(func() error {
			list[i] = last[id].summary()
			return ctx.Err()
		})
	}
	err = group.Wait()
	slices.SortStableFunc(list, func(a, b Installed) int { return cmp.Or(cmp.Compare(a.Home, b.Home), cmp.Compare(a.Name, b.Name)) })
	return list, err
}

func (r Revision) summary() Installed {
	record, err := r.unpack()
	if r.packed = nil; err != nil {
		return Installed{Revision: r, Home: r.Namespace, Err: err}
	}
	m := record.Chart.Metadata
	return Installed{Revision: r, Chart: m.Name, Version: m.Version, AppVersion: m.AppVersion, Home: cmp.Or(record.Namespace, r.Namespace), Flux: fluxOwner(record.Manifest)}
}

// oneRecord hands Helm's storage driver a record that has been listed already.
type oneRecord struct {
	corev1client.SecretInterface
	packed []byte
}

func (o oneRecord) Get(context.Context, string, metav1.GetOptions) (*corev1.Secret, error) {
	return &corev1.Secret{Data: map[string][]byte{"release": o.packed}}, nil
}

func (r Revision) unpack() (*releasev1.Release, error) {
	// Helm would unpack any size. An old record is not compressed, and so no larger than a Secret.
	if text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(r.packed))); err == nil {
		if size, _ := io.CopyN(io.Discard, text, MaxRecord+1); size > MaxRecord {
			return nil, fmt.Errorf("revision %d of %s unpacks to more than %d MiB, which is the limit", r.Number, r.Name, MaxRecord>>20)
		}
	}
	stored, err := driver.NewSecrets(oneRecord{packed: r.packed}).Get(r.Name)
	record, _ := stored.(*releasev1.Release)
	if err != nil || record == nil || record.Chart == nil || record.Chart.Metadata == nil { // the error may quote the record
		return nil, fmt.Errorf("revision %d of %s is damaged, or no record of Helm's", r.Number, r.Name)
	}
	return record, nil
}
