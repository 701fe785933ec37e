// Package device lets a model in a user's browser decide their runs. The panel of the script tag or the extension embeds
// a frame of the server's origin, which connects here, runs the model and returns its text.
//
// Invariant: a prompt goes only to a frame that holds its run's ticket, and never to another model. What the frame
// returns is no more than a reply, which the loop checks like any other.
package device

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/browseragent/browseragent/internal/base/bundle"
	"github.com/browseragent/browseragent/internal/serve/device/files"
	"github.com/browseragent/browseragent/loop"
)

// Route is where a Hub is mounted.
const Route = "/device/"

// DefaultModel runs where the browser has no model of its own. It is trained to call tools, has the Apache licence, and
// fits in WebAssembly's 4 GB, which its larger relatives are reported not to.
const DefaultModel = "onnx-community/Qwen3-0.6B-ONNX"

// Config describes a Hub.
type Config struct {
	Model   string // "browser", or "browser:" and a repository or a folder
	Origin  string // the server's own, in case a proxy changes the Host header
	Cache   *files.Cache
	Timeout time.Duration // for a reply, once the model is loaded; the default is ten minutes
	Absence time.Duration // how long a run waits for a frame; the default is 30 s
	Log     *slog.Logger  // nil logs nothing
}

// Hub joins runs to the frames that run their models. It implements server.Devices.
type Hub struct {
	http.Handler
	config  Config
	source  files.Source
	builtin bool     // the browser's own model comes first
	runs    sync.Map // by ID, the *model of each open run
}

// New checks the model's name, and fetches nothing.
func New(config Config) (*Hub, error) {
	config.Timeout, config.Absence = cmp.Or(config.Timeout, 10*time.Minute), cmp.Or(config.Absence, 30*time.Second)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	name, named := strings.CutPrefix(config.Model, "browser:")
	if !named {
		name = DefaultModel
	}
	source, err := files.ParseSource(name)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	h := &Hub{Handler: mux, config: config, source: source, builtin: !named}
	mux.HandleFunc("GET /device/{$}", own("text/html", page))
	mux.HandleFunc("GET /device/frame.js", own("text/javascript", bundle.Device))
	mux.HandleFunc("GET /device/generator.js", own("text/javascript", bundle.Generator))
	mux.HandleFunc("GET /device/library/{revision}/{file}", h.serveLibrary)
	mux.HandleFunc("GET /device/models/{revision}/{file...}", h.serveWeights)
	mux.HandleFunc("GET /device/link", h.connect)
	return h, nil
}

// String says what will run, for the operator.
func (h *Hub) String() string {
	if h.builtin {
		return "each user's browser runs its own, or else " + h.source.Name
	}
	return "each user's browser runs " + h.source.Name
}

// Open implements server.Devices.
func (h *Hub) Open(ctx context.Context, run, origin string) loop.Model {
	m := &model{hub: h, run: run, origin: origin, ticket: run + "." + rand.Text(), life: ctx}
	h.runs.Store(run, m)
	context.AfterFunc(ctx, func() { h.runs.Delete(run) })
	return m
}

// Ticket implements server.Devices.
func (h *Hub) Ticket(run string) string {
	if m, ok := h.runs.Load(run); ok {
		return m.(*model).ticket
	}
	return ""
}

// Block implements server.Devices.
func (h *Hub) Block(run string) {
	if m, ok := h.runs.Load(run); ok {
		m.(*model).frames.block()
	}
}

// holder returns nil unless a ticket is that of an open run.
func (h *Hub) holder(ticket string) *model {
	run, _, _ := strings.Cut(ticket, ".")
	if m, ok := h.runs.Load(run); ok && subtle.ConstantTimeCompare([]byte(m.(*model).ticket), []byte(ticket)) == 1 {
		return m.(*model)
	}
	return nil
}

const page = `<!doctype html><meta charset="utf-8"><title>browseragent</title><body><script src="frame.js"></script>`

// confine lets the frame and its workers reach this server alone. Isolation gives them a process of their own, and threads.
func confine(header http.Header) {
	header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; base-uri 'none'; form-action 'none'")
	header.Set("Document-Isolation-Policy", "isolate-and-require-corp")
	header.Set("Cross-Origin-Embedder-Policy", "require-corp")
	header.Set("Cross-Origin-Resource-Policy", "cross-origin")
}

func own(kind, content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		confine(w.Header())
		w.Header().Set("Content-Type", kind+"; charset=utf-8")
		w.Header().Set("Cache-Control", "no-cache")
		fmt.Fprint(w, content)
	}
}

// serveLibrary needs no ticket, since an import can send none and the packages are public.
func (h *Hub) serveLibrary(w http.ResponseWriter, r *http.Request) {
	library := h.config.Cache.LibrarySet()
	if r.PathValue("revision") != library.Revision {
		http.NotFound(w, r)
		return
	}
	confine(w.Header())
	w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	library.Serve(w, r, r.PathValue("file"))
}

func (h *Hub) serveWeights(w http.ResponseWriter, r *http.Request) {
	m := h.holder(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if m == nil {
		http.Error(w, "a model's files are for the frame of a run that has not ended", http.StatusForbidden)
		return
	}
	weights := m.weights.Load()
	if weights == nil || weights.Revision != r.PathValue("revision") {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-store") // the worker keeps its own copy
	weights.Serve(w, r, r.PathValue("file"))
}

// connect takes a frame's connection. The handshake refuses pages of other origins, and so the application's own scripts.
func (h *Hub) connect(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{OriginPatterns: []string{h.config.Origin}})
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(maxMessage)
	f := &frame{socket: socket, reports: make(chan report, 8)}
	greeting, cancel := context.WithTimeout(r.Context(), 20*time.Second)
	err = wsjson.Read(greeting, socket, &f.hello)
	cancel()
	if m := h.holder(f.Ticket); err == nil && m != nil && m.origin == f.Embedder {
		m.frames.serve(m.life, f)
	} else {
		_ = socket.Close(websocket.StatusNormalClosure, "no such run")
	}
}
