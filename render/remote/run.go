package remote

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/repo"
	"oras.land/oras-go/v2/registry/remote/retry"
)

// A Run is what the fetches of one piece of work have learnt: each repository's
// index, and which hosts do not answer. It keeps failures too, so it should not
// outlive that work. The zero value is ready to use, by many at once.
type Run struct {
	answers sync.Map // by question, to a function that asks it once
	dead    sync.Map // by host, to its error
}

func once[K comparable, V any](run *Run, question K, ask func() (V, error)) (V, error) {
	answer, _ := run.answers.LoadOrStore(question, sync.OnceValues(ask))
	return answer.(func() (V, error))()
}

func (run *Run) giveUp(host string, err error) { run.dead.LoadOrStore(host, err) }

func (run *Run) outage(host string) error {
	if err, dead := run.dead.Load(host); dead {
		return err.(error)
	}
	return nil
}

// patience is for a server that is busy or briefly down. It follows Retry-After up to MaxWait.
var patience = &retry.GenericPolicy{
	Retryable: func(response *http.Response, err error) (bool, error) {
		return err == nil && (response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError), nil
	},
	Backoff: retry.DefaultBackoff, MinWait: 200 * time.Millisecond, MaxWait: 10 * time.Second, MaxRetry: 3,
}

// A watchful transport does not ask a host again that it could not reach.
type watchful struct {
	run  *Run
	next http.RoundTripper
}

func (w watchful) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := w.run.outage(request.URL.Host); err != nil {
		return nil, err
	}
	response, err := w.next.RoundTrip(request)
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		w.run.giveUp(request.URL.Host, err)
	}
	return response, err
}

func (f Fetcher) transport(access repo.Entry) (http.RoundTripper, error) {
	config := &tls.Config{InsecureSkipVerify: access.InsecureSkipTLSverify}
	if access.CAFile != "" {
		data, err := os.ReadFile(access.CAFile)
		config.RootCAs = x509.NewCertPool()
		if err != nil || !config.RootCAs.AppendCertsFromPEM(data) {
			return nil, fmt.Errorf("--ca-file %s is no file of PEM certificates", access.CAFile)
		}
	}
	if access.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(access.CertFile, access.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("--cert-file and --key-file: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.TLSClientConfig, base.DisableCompression = config, true // some servers call an archive's own gzip an encoding
	return watchful{f.Run, &retry.Transport{Base: base, Policy: func() retry.Policy { return patience }}}, nil
}

// getters are Helm's, with its plugins.
func (f Fetcher) getters(access repo.Entry) (getter.Providers, error) {
	transport, err := f.transport(access)
	if err != nil {
		return nil, err
	}
	// Helm takes only an *http.Transport, so this one hands every request on.
	outer := &http.Transport{TLSNextProto: map[string]func(string, *tls.Conn) http.RoundTripper{}}
	outer.RegisterProtocol("http", transport)
	outer.RegisterProtocol("https", transport)
	return getter.All(cli.New(), getter.WithTransport(outer), getter.WithTimeout(f.timeout()+time.Second)), nil
}
