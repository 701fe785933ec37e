package chrome

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/confirm"
)

// office is a user's proxy that maps invented names to servers on loopback.
type office struct {
	routes map[string]string
	asked  inbox
}

func (o *office) splice(client net.Conn, destination string, accepted string) {
	defer client.Close()
	o.asked.add(destination)
	if o.routes[destination] == "" {
		return
	}
	server, err := net.Dial("tcp", o.routes[destination])
	if err != nil {
		return
	}
	defer server.Close()
	_, _ = io.WriteString(client, accepted)
	go func() { _, _ = io.Copy(server, client); server.Close() }()
	_, _ = io.Copy(client, server)
}

// ServeHTTP forwards plain requests and, like most proxies, takes WebSockets only through CONNECT.
func (o *office) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ada:p@ss")):
		w.WriteHeader(http.StatusProxyAuthRequired)
	case r.Method == http.MethodConnect:
		if client, _, err := http.NewResponseController(w).Hijack(); err == nil {
			o.splice(client, r.Host, "HTTP/1.1 200 OK\r\n\r\n")
		}
	case o.routes[r.URL.Host+":80"] == "" || r.Header.Get("Upgrade") != "":
		o.asked.add(r.URL.Host)
		w.WriteHeader(http.StatusBadGateway)
	default:
		forward := httputil.ReverseProxy{Transport: &http.Transport{DisableKeepAlives: true},
			Rewrite: func(p *httputil.ProxyRequest) { p.Out.URL.Host = o.routes[r.URL.Host+":80"] }}
		forward.ServeHTTP(w, r)
	}
}

func (o *office) serveSOCKS(client net.Conn) {
	read := func(n byte) []byte {
		data := make([]byte, n)
		_, _ = io.ReadFull(client, data)
		return data
	}
	read(read(2)[1])
	_, _ = client.Write([]byte{5, 2})
	if string(read(read(2)[1])) != "ada" || string(read(read(1)[0])) != "p@ss" {
		client.Close()
		return
	}
	_, _ = client.Write([]byte{1, 0})
	name, port := read(read(5)[4]), read(2)
	o.splice(client, fmt.Sprintf("%s:%d", name, int(port[0])<<8+int(port[1])), "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
}

func (o *office) listen(t *testing.T, scheme string) string {
	server := httptest.NewUnstartedServer(o)
	t.Cleanup(server.Close)
	if scheme == "http" {
		server.Start()
	} else {
		go func() {
			for client, err := server.Listener.Accept(); err == nil; client, err = server.Listener.Accept() {
				go o.serveSOCKS(client)
			}
		}()
	}
	return server.Listener.Addr().String()
}

func TestTrafficGoesThroughTheUsersProxy(t *testing.T) {
	// No name may be looked up anywhere but in the mock.
	resolver := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = resolver })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("looked up directly")
	}}
	p, authority := trusting(t)
	for _, scheme := range []string{"http", "socks5"} {
		t.Run(scheme, func(t *testing.T) {
			shop := newSite(t, "127.0.0.1")
			writes := shop.takeWrites(nil)
			shop.echo("/socket")
			shop.page("/", `<button onclick="fetch('/write?' + location.protocol, {method: 'POST', body: 'x'})">Send</button><script>
				const ws = new WebSocket('/socket'); ws.onopen = () => ws.send(location.protocol); ws.onmessage = e => seen(e.data)</script>`)
			o := &office{routes: map[string]string{
				"shop.test:80":  strings.TrimPrefix(shop.URL, "http://"),
				"shop.test:443": strings.TrimPrefix(shop.mirror(t, presenting(certify(t, authority, "shop.test"))), "https://"),
			}}
			address := o.listen(t, scheme)
			through := func(password string) (*rig, <-chan write) {
				t.Setenv("HTTP_PROXY", scheme+"://ada:"+password+"@"+address)
				t.Setenv("HTTPS_PROXY", scheme+"://ada:"+password+"@"+address)
				t.Setenv("NO_PROXY", ".inside.test")
				gate, held := holdingGate()
				return rigFor(t, p.NewBrowser(Settings{}), openGate{decide: func(r *confirm.Request, answer func(confirm.Decision)) {
					if r.URL.Path != "/write" && strings.HasSuffix(r.URL.Hostname(), ".test") {
						answer(confirm.Decision{Send: true})
					} else {
						gate.Decide(r, answer)
					}
				}}), held
			}
			r, held := through("p%40ss")
			for _, protocol := range []string{"http:", "https:"} {
				r.open(protocol + "//shop.test/")
				shop.saw(t, protocol)
				step := r.beginClick("Send")
				if answer := arrival(t, "the report", arrival(t, "the write", held).release(giveUp)); answer.Status != http.StatusOK {
					t.Errorf("the report is %+v", answer)
				}
				r.await(step)
			}
			writes.holds(t, "http:", "https:")

			if outcome := r.open("http://wiki.inside.test/"); !strings.Contains(fmt.Sprint(outcome), "looked up directly") {
				t.Errorf("for a host in NO_PROXY the outcome is %+v", outcome)
			}
			r.open(strings.Replace(r.site.page("/", `<script>seen('local')</script>`), "127.0.0.1", "app.localhost", 1))
			r.site.saw(t, "local")
			if asked := o.asked.all(); slices.ContainsFunc(asked, func(host string) bool { return !strings.HasPrefix(host, "shop.test") }) {
				t.Errorf("the proxy was asked for %q", asked)
			}

			r, _ = through("mistaken")
			if outcome := fmt.Sprint(r.open("https://shop.test/")); !strings.Contains(outcome, "HTTPS_PROXY") || strings.Contains(outcome, "mistaken") {
				t.Errorf("with a wrong password the outcome is %s", outcome)
			}
		})
	}
}
