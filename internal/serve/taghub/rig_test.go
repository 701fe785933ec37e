package taghub

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/browseragent/browseragent/internal/base/cond"
	"github.com/browseragent/browseragent/internal/runs"
	"github.com/browseragent/browseragent/internal/serve/device"
	"github.com/browseragent/browseragent/internal/serve/server"
	"github.com/browseragent/browseragent/internal/suite/scripted"
	"github.com/browseragent/browseragent/loop"
)

const secret = "the secret that the tests sign their tokens with"

// rig is a real server with a script in the model's place, and an application that includes the script tag.
type rig struct {
	*testing.T
	script *scripted.Script
	host   *runs.Host
	hub    *Hub
	agent  *httptest.Server
	app    *httptest.Server

	attributes string       // of the script tag
	outdated   atomic.Bool  // the server gives out the script of an earlier version
	user       atomic.Value // who is signed in to the application, or ""

	mu      sync.Mutex
	changed cond.Cond
	writes  []string   // "PATH BODY" of each that the application received
	sockets []net.Conn // the pages' connections to the server
}

// newRig serves an application. The tag is put first in each of its pages.
func newRig(t *testing.T, app http.Handler, steps ...scripted.Step) *rig {
	return newRigWith(t, app, nil, steps...)
}

// newRigWith is newRig, with a model in the user's browser if there are devices.
func newRigWith(t *testing.T, app http.Handler, devices *device.Hub, steps ...scripted.Step) *rig {
	t.Parallel()
	r := &rig{T: t, script: scripted.New(steps...), attributes: "data-token-url=/token"}
	r.user.Store("ada")
	r.app = httptest.NewServer(r.tagged(app))
	t.Cleanup(r.app.Close)
	r.host = &runs.Host{Traces: t.TempDir(), Base: loop.Config{Model: r.script, ActionTimeout: limit}}
	config := server.Config{
		Runner: r.host, Local: r.host, Rate: 1000,
		Tokens: []server.Token{{Name: "approver", Role: server.Approver, Secret: "approver"}},
	}
	if devices != nil {
		config.Devices = devices
	}
	routes, err := server.New(config)
	if err == nil {
		r.hub, err = New(secret, []string{r.app.URL})
	}
	if err != nil {
		t.Fatal(err)
	}
	if r.hub.Mount(routes); devices != nil {
		routes.Handle(device.Route, devices)
	}
	r.agent = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !r.outdated.Load() || request.URL.Path != "/tag.js" {
			routes.ServeHTTP(w, request)
			return
		}
		current := httptest.NewRecorder()
		serveScript(current, request)
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		w.Header().Set("Cache-Control", current.Header().Get("Cache-Control"))
		_, _ = io.WriteString(w, strings.Replace(current.Body.String(), build(), "earlier", 1))
	}))
	r.agent.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateHijacked {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.sockets = append(r.sockets, conn)
		}
	}
	r.agent.Start()
	t.Cleanup(func() {
		routes.Close()
		r.agent.CloseClientConnections()
		r.agent.Close()
	})
	return r
}

func (r *rig) token(name string) string {
	return mint(secret, name, r.app.URL, time.Now().Add(10*time.Minute))
}

func (r *rig) tagged(app http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/token" {
			if name, _ := r.user.Load().(string); name != "" {
				_, _ = io.WriteString(w, r.token(name))
			} else {
				w.WriteHeader(http.StatusUnauthorized)
			}
			return
		}
		if request.Method != http.MethodGet {
			body, _ := io.ReadAll(request.Body)
			request.Body = io.NopCloser(strings.NewReader(string(body)))
			r.mu.Lock()
			r.writes = append(r.writes, strings.TrimSpace(request.URL.Path+" "+string(body)))
			r.changed.Broadcast()
			r.mu.Unlock()
		}
		answer := httptest.NewRecorder()
		app.ServeHTTP(answer, request)
		maps.Copy(w.Header(), answer.Header())
		w.Header().Del("Content-Length")
		if policy := w.Header().Get("Content-Security-Policy"); strings.Contains(policy, "default-src") {
			w.Header().Set("Content-Security-Policy", fmt.Sprintf("default-src 'self' data:; script-src 'self' %s; frame-src 'self' %[1]s; connect-src 'self' %[1]s ws%s", r.agent.URL, r.agent.URL[4:]))
		}
		w.WriteHeader(answer.Code)
		line := fmt.Sprintf(`<script src="%s/tag.js" %s></script><title>`, r.agent.URL, r.attributes)
		_, _ = io.WriteString(w, strings.Replace(answer.Body.String(), "<title>", line, 1))
	})
}

// showing is an application that has one page at every address.
func showing(content string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if file, ok := strings.CutPrefix(request.URL.Path, "/lib/"); ok {
			http.ServeFile(w, request, "../../../web/node_modules/"+file)
			return
		}
		_, _ = io.WriteString(w, `<!doctype html><meta charset=utf-8><title>App</title><link rel=icon href=data:,>
			<script>const post = (path, body) => fetch(path, {method: 'POST', body})</script>`+content)
	})
}

func (r *rig) open() *tab {
	r.Helper()
	b := newTab(r.T)
	b.do(chromedp.Navigate(r.app.URL))
	return b
}

// received waits for as many writes as are wanted, and checks that the application has had those and no others.
func (r *rig) received(want ...string) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), limit)
	defer cancel()
	var got []string
	_ = r.changed.Wait(ctx, &r.mu, func() bool { // too few is reported below
		got = slices.Clone(r.writes)
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		r.Fatalf("the application received %q, want %q", got, want)
	}
}

// cut breaks the pages' connections, as a network would.
func (r *rig) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.sockets {
		_ = conn.Close()
	}
}

// api calls the server with a token, and returns the status.
func (r *rig) api(token, method, path, body string, answer any) int {
	r.Helper()
	request, _ := http.NewRequestWithContext(r.Context(), method, r.agent.URL+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := r.agent.Client().Do(request)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	if answer != nil {
		if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
			r.Fatal(err)
		}
	}
	return response.StatusCode
}

// result waits for the only run to end, and checks its status.
func (r *rig) result(status loop.Status) loop.Result {
	r.Helper()
	result := r.ended()
	if result.Status != status {
		r.Fatalf("the run is %s (%s), want %s; its commits are %+v", result.Status, result.Reason, status, result.Commits)
	}
	return result
}

func (r *rig) ended() loop.Result {
	r.Helper()
	var list struct{ Runs []struct{ Run string } }
	if r.api("approver", "GET", "/v1/runs", "", &list); len(list.Runs) != 1 {
		r.Fatalf("the runs are %+v", list.Runs)
	}
	path := "/v1/runs/" + list.Runs[0].Run
	request, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, r.agent.URL+path+"/events", nil)
	request.Header.Set("Authorization", "Bearer approver")
	events, err := (&http.Client{Timeout: limit}).Do(request)
	if err == nil {
		defer events.Body.Close()
		_, err = io.Copy(io.Discard, events.Body) // the stream ends with the run
	}
	var result loop.Result
	if r.api("approver", "GET", path, "", &result); err != nil {
		r.Fatalf("the run is still %s (%v); its commits are %+v", result.Status, err, result.Commits)
	}
	return result
}

// pause returns a step that keeps the run waiting for its model, a channel that closes when it does, and the
// function that lets it go on.
func pause(t *testing.T, next scripted.Step) (step scripted.Step, reached <-chan struct{}, resume func()) {
	here, on := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(here) })
	return func(prompt string) (string, map[string]any, error) {
		arrive()
		select {
		case <-on:
		case <-t.Context().Done():
		}
		return next(prompt)
	}, here, func() { close(on) }
}

func (r *rig) await(reached <-chan struct{}) {
	r.Helper()
	select {
	case <-reached:
	case <-time.After(limit):
		r.Fatalf("the run never got there; it has had %d prompts", len(r.script.Prompts()))
	}
}
