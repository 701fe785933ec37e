package router

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/browseragent/browseragent/internal/hostname"
	"github.com/browseragent/browseragent/internal/strictyaml"
	"github.com/browseragent/browseragent/internal/version"
)

const (
	maxAnswer      = 8 << 20
	connectTimeout = 5 * time.Second
)

// network follows no redirect by itself.
type network struct {
	pooled *http.Transport
	fresh  *http.Transport // for writes: net/http sends a request again only if its connection had been used before
}

func newNetwork(extra []*x509.Certificate) *network {
	pooled := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: dial, ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{},
		TLSHandshakeTimeout: 2 * connectTimeout, IdleConnTimeout: time.Minute,
	}
	if len(extra) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		for _, certificate := range extra {
			roots.AddCert(certificate)
		}
		pooled.TLSClientConfig.RootCAs = roots
	}
	fresh := pooled.Clone()
	fresh.DisableKeepAlives = true
	return &network{pooled, fresh}
}

// dial takes every name under localhost for loopback, as browsers do.
func dial(ctx context.Context, kind, address string) (net.Conn, error) {
	if host, port, _ := net.SplitHostPort(address); strings.HasSuffix(host, ".localhost") {
		address = net.JoinHostPort("localhost", port)
	}
	return (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, kind, address)
}

// knock checks that a host takes connections, without a request. Behind a proxy only a request could tell.
func knock(ctx context.Context, address *url.URL) error {
	if proxy, err := http.ProxyFromEnvironment(&http.Request{URL: address}); proxy != nil || err != nil {
		return err
	}
	host, port := hostname.Of(address)
	connection, err := dial(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return err
	}
	return connection.Close()
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && hostname.Exactly(a) == hostname.Exactly(b)
}

// answer is what came of one HTTP request.
type answer struct {
	status int
	header http.Header
	body   []byte
	cut    bool  // there was more body than was read
	err    error // why there is no status
	unsent bool  // no connection was made
}

func exchange(transport http.RoundTripper, request *http.Request, limit int64) answer {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	response, err := transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err != nil {
		if errors.Is(err, io.EOF) {
			err = errors.New("the connection closed with no answer")
		}
		return answer{err: cmp.Or(context.Cause(request.Context()), err), unsent: !connected.Load()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	return answer{status: response.StatusCode, header: response.Header, body: body[:min(int64(len(body)), limit)], cut: err != nil || int64(len(body)) > limit}
}

func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %s", limit))
}

// access is how requests to one origin identify themselves.
type access struct {
	headers                       map[string]string
	secret, header, scheme, query string
}

func (s *access) keys(c *capability, keys strictyaml.Keys) strictyaml.Keys {
	keys["headers"] = pairsOf(&s.headers, func(name, value string) error {
		if strings.EqualFold(name, "Authorization") {
			return errors.New("a credential does not belong in this file; put it in a variable, and name that under auth")
		}
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("%q is not a valid header", name)
		}
		return nil
	})
	keys["auth"] = func(n strictyaml.Node) error {
		err := n.Mapping(strictyaml.Keys{
			"secret": c.readSecret, "header": headerName(&s.header), "scheme": strictyaml.Text(&s.scheme), "query": strictyaml.Text(&s.query),
		}, "secret")
		if err != nil {
			return err
		}
		if s.query != "" && s.header+s.scheme != "" {
			return n.Errorf("a credential goes either in the query or in a header; keep one")
		}
		if s.secret = c.secrets[len(c.secrets)-1]; s.header == "" && s.query == "" {
			s.header, s.scheme = "Authorization", cmp.Or(s.scheme, "Bearer")
		}
		return nil
	}
	return keys
}

func headerName(into *string) strictyaml.Reader {
	return func(n strictyaml.Node) (err error) {
		if *into, err = n.Text(); err == nil && *into != "" && !httpguts.ValidHeaderFieldName(*into) {
			return n.Errorf("%q is not the name of a header", *into)
		}
		return err
	}
}

// sign adds the file's headers and the credential to a request, if it goes to their origin.
func (s *access) sign(request *http.Request, origin *url.URL, getenv func(string) string) {
	request.Header.Set("User-Agent", version.Agent())
	if !sameOrigin(request.URL, origin) {
		return
	}
	for name, value := range s.headers {
		request.Header.Set(name, value)
	}
	switch value := strings.TrimSpace(getenv(s.secret)); {
	case s.secret == "" || value == "":
	case s.query != "":
		address := *request.URL
		query := address.Query()
		query.Set(s.query, value)
		address.RawQuery, request.URL = query.Encode(), &address
	case strings.EqualFold(s.scheme, "Basic") && strings.Contains(value, ":"):
		request.Header.Set(s.header, "Basic "+base64.StdEncoding.EncodeToString([]byte(value)))
	default:
		request.Header.Set(s.header, strings.TrimSpace(s.scheme+" "+value))
	}
}

// spellings are the forms of a credential that a service could echo, besides the encodings that Secrets knows.
func spellings(value string) []string {
	const shortest = 6 // a password such as "a" would be found everywhere
	value = strings.TrimSpace(value)
	if _, password, _ := strings.Cut(value, ":"); len(password) >= shortest {
		return []string{value, password}
	}
	return []string{value}
}
