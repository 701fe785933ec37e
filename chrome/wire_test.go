package chrome

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/loop"
)

// giveUp is how long a test waits for something that must happen.
const giveUp = 30 * time.Second

func arrival[T any](t testing.TB, what string, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(giveUp):
		t.Fatalf("%s never came", what)
		panic("unreachable")
	}
}

// eventually waits for something that gives no signal.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for tick, deadline := time.Tick(10*time.Millisecond), time.Now().Add(giveUp); !holds(); <-tick {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

// write is a request that a test's gate holds.
type write struct {
	*confirm.Request
	answer func(confirm.Decision)
}

func (w write) refuse() { w.answer(confirm.Decision{}) }

// release sends it as a commit, and returns the reports on it.
func (w write) release(timeout time.Duration) <-chan confirm.Answer {
	reports := make(chan confirm.Answer, 4)
	w.answer(confirm.Decision{Send: true, Timeout: timeout, Report: func(a confirm.Answer) { reports <- a }})
	return reports
}

// holdingGate returns a gate that holds WebSocket frames and whatever is for /write, and passes the rest on loopback.
func holdingGate() (openGate, <-chan write) {
	held := make(chan write, 16)
	return openGate{decide: func(r *confirm.Request, answer func(confirm.Decision)) {
		if r.URL.Path == "/write" && r.Method != http.MethodOptions {
			held <- write{r, answer}
			return
		}
		openGate{}.Decide(r, answer)
	}}, held
}

// inbox lists what a server received.
type inbox struct {
	mu    sync.Mutex
	items []string
}

func (i *inbox) add(item string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.items = append(i.items, item)
}

func (i *inbox) all() []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.items)
}

func (i *inbox) holds(t testing.TB, want ...string) {
	t.Helper()
	if got := i.all(); !slices.Equal(got, want) {
		t.Errorf("the server received %q, want %q", got, want)
	}
}

// takeWrites records the query of each request for /write, and then lets answer reply to it, if it is set.
func (s *site) takeWrites(answer http.HandlerFunc) *inbox {
	writes := new(inbox)
	s.HandleFunc("/write", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Methods", "*")
		if r.Method == http.MethodOptions {
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		writes.add(r.URL.RawQuery)
		if answer != nil {
			answer(w, r)
		}
	})
	return writes
}

func (s *site) serve(path, kind, content string) {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", kind)
		_, _ = io.WriteString(w, content)
	})
}

// mirror serves a site at a second address, from a server that the test sets up.
func (s *site) mirror(t testing.TB, setUp func(*httptest.Server)) string {
	server := httptest.NewUnstartedServer(s)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if setUp(server); server.TLS != nil {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.URL
}

// rigFor starts a Browser that the test has made.
func rigFor(t testing.TB, b *Browser, gate loop.Gate) *rig {
	t.Helper()
	r := &rig{t: t, site: newSite(t, "127.0.0.1"), other: newSite(t, "localhost"), browser: b}
	t.Cleanup(func() { b.Close() })
	if _, err := b.Start(t.Context(), gate); err != nil {
		t.Fatal(err)
	}
	return r
}

func launch(t testing.TB, options Options) *Process {
	t.Helper()
	p, err := Launch(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return p
}

// begin starts an action that cannot end until the test has decided on a request, and returns its error.
func (r *rig) begin(cmd actions.Command) <-chan error {
	cmd.Step, cmd.Timeout = r.steps, 20*time.Second
	r.steps++
	ended := make(chan error, 1)
	go func() {
		_, err := r.browser.Act(r.t.Context(), cmd)
		ended <- err
	}()
	return ended
}

func (r *rig) beginClick(name string) <-chan error {
	r.t.Helper()
	return r.begin(actions.Command{Action: actions.Action{Kind: actions.Click}, Target: r.control(name)})
}

func (r *rig) await(step <-chan error) {
	r.t.Helper()
	if err := arrival(r.t, "the end of the step", step); err != nil {
		r.t.Fatal(err)
	}
}

// certify makes a certificate for a host or, without an issuer, an authority.
func certify(t testing.TB, issuer *tls.Certificate, host string) tls.Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: rand.Text()}, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	if issuer == nil {
		template.IsCA, template.KeyUsage = true, x509.KeyUsageCertSign
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	} else if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

func presenting(certificate tls.Certificate) func(*httptest.Server) {
	return func(s *httptest.Server) { s.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}} }
}

// full is a full Chrome that trusts an authority of the tests' own. It is started on first use.
var full struct {
	process   *Process
	authority tls.Certificate
}

func trusting(t testing.TB) (*Process, *tls.Certificate) {
	if full.process == nil {
		full.authority = certify(t, nil, "")
		p, err := Launch(t.Context(), Options{RootCAs: []*x509.Certificate{full.authority.Leaf}})
		if err != nil {
			t.Fatal(err)
		}
		full.process = p
	}
	return full.process, &full.authority
}
