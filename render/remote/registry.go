package remote

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/registry"
	oras "oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

const ociPrefix = registry.OCIScheme + "://"

func (f Fetcher) registryHTTP() (*http.Client, error) {
	transport, err := f.transport(f.access(Ref{}))
	return &http.Client{Transport: transport, Timeout: f.timeout() + time.Second}, err
}

func (f Fetcher) registry() (*registry.Client, error) {
	client, err := f.registryHTTP()
	if err != nil {
		return nil, err
	}
	options := []registry.ClientOption{
		registry.ClientOptCredentialsFile(cli.New().RegistryConfig), registry.ClientOptWriter(io.Discard),
		registry.ClientOptBasicAuth(f.Username, f.Password), registry.ClientOptHTTPClient(client),
	}
	if f.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	return registry.NewClient(options...)
}

// pull downloads a chart from a registry.
func (f Fetcher) pull(r Ref) ([]byte, error) {
	client, err := f.registry()
	if err != nil {
		return nil, err
	}
	artifact, err := f.artifact(client, r)
	if err != nil {
		return nil, err
	}
	pulled, err := client.Pull(strings.TrimPrefix(artifact, ociPrefix))
	if err != nil {
		return nil, err
	}
	return pulled.Chart.Data, nil
}

// artifact returns the address, with a tag or digest, that a reference stands for.
func (f Fetcher) artifact(client *registry.Client, r Ref) (string, error) {
	switch {
	case r.Tag != "":
		return r.Unversioned().Name + ":" + r.Tag, nil
	case r.AnyTag:
		versions, err := f.versionTags(r)
		if err != nil {
			return "", err
		}
		version, err := registry.GetTagMatchingVersionOrConstraint(versions, r.Version)
		if err != nil {
			return "", notFound{err}
		}
		return r.Name + ":" + version, nil
	}
	u, err := url.Parse(r.Name)
	if err == nil {
		u, err = client.ValidateReference(r.Name, r.Version, u)
	}
	if err != nil {
		return "", err
	}
	return u.Host + "/" + strings.TrimPrefix(u.Path, "/"), nil
}

// versionTags lists the tags that are versions, the newest first and with + for _.
func (f Fetcher) versionTags(r Ref) ([]string, error) {
	filter, err := regexp.Compile(r.TagFilter)
	if err != nil {
		return nil, fmt.Errorf("the filter of its tags: %w", err)
	}
	tags, err := once(f.Run, Ref{Name: r.Name}, func() ([]string, error) { return f.tags(r.Name) })
	var versions []*semver.Version
	for _, tag := range tags {
		text := strings.ReplaceAll(tag, "_", "+")
		strict := text
		if r.AnyTag {
			strict = strings.TrimPrefix(text, "v")
		}
		if _, err := semver.StrictNewVersion(strict); err == nil && filter.MatchString(tag) {
			versions = append(versions, semver.MustParse(text))
		}
	}
	slices.SortStableFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	names := make([]string, len(versions))
	for i, v := range versions {
		names[i] = v.Original()
	}
	return names, err
}

// tags asks the registry itself, because Helm's client drops the tags that start with a v.
func (f Fetcher) tags(name string) ([]string, error) {
	repository, err := remote.NewRepository(strings.TrimPrefix(name, ociPrefix))
	if err != nil {
		return nil, err
	}
	client, err := f.registryHTTP()
	if err != nil {
		return nil, err
	}
	repository.PlainHTTP = f.PlainHTTP
	repository.Client = &auth.Client{Client: client, Cache: auth.NewCache(), Credential: f.credential(repository.Reference.Registry)}
	return oras.Tags(context.Background(), repository)
}

// credential looks where Helm does: at the flags, its own logins, and Docker's.
func (f Fetcher) credential(host string) auth.CredentialFunc {
	if f.Username != "" {
		return auth.StaticCredential(host, auth.Credential{Username: f.Username, Password: f.Password})
	}
	options, stores := credentials.StoreOptions{DetectDefaultNativeStore: true}, []credentials.Store{}
	if store, err := credentials.NewStore(cli.New().RegistryConfig, options); err == nil {
		stores = append(stores, store)
	}
	if store, err := credentials.NewStoreFromDocker(options); err == nil {
		stores = append(stores, store)
	}
	return credentials.Credential(credentials.NewStoreWithFallbacks(credentials.NewMemoryStore(), stores...))
}
