// Package office holds the two sites of the purchase example.
//
// Invariant: the application guards against no duplicate and knows nothing of the agent, so what it stores shows what a
// run really did.
package office

import (
	"bytes"
	"embed"
	"encoding/json"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Office is a company's supplier directory and its purchasing application, kept in memory. Each is served at the root
// of a host, and has its pages as JSON under /api.
//
// The only writes are the application's POST /requests, a multipart form, and POST /requests/NUMBER/route.
type Office struct {
	Directory, Purchasing http.Handler

	// WebMCP makes the pages register tools: find_supplier in the directory, and create_request, route_request and
	// list_requests in the application. Set it before serving them.
	WebMCP bool

	mu       sync.Mutex
	requests []Request
}

// Request is what the purchasing application stores.
type Request struct {
	Number      string   `json:"number"`
	Supplier    string   `json:"supplier"`  // its number in the directory
	Reference   string   `json:"reference"` // the quotation's number
	Description string   `json:"description"`
	Total       string   `json:"total"` // in euros, with two decimals
	CostCentre  string   `json:"cost_centre"`
	FileName    string   `json:"quotation"`
	File        []byte   `json:"-"`
	RoutedTo    []string `json:"routed_to"` // an approver for each time that it was routed
}

// New returns an office with some suppliers and no requests.
func New() *Office {
	o := new(Office)
	o.Directory = o.site("directory", map[string]route{
		"/{$}":                searchSuppliers,
		"/suppliers":          searchSuppliers,
		"/suppliers/{number}": showSupplier,
	})
	o.Purchasing = o.site("purchasing", map[string]route{
		"/{$}":                          o.listRequests,
		"/requests":                     o.listRequests,
		"/requests/{number}":            o.showRequest,
		"/requests/{number}/quotation":  o.showQuotation,
		"POST /requests":                o.createRequest,
		"POST /requests/{number}/route": o.routeRequest,
	})
	return o
}

// Requests returns what the purchasing application has stored so far, in order.
func (o *Office) Requests() []Request {
	o.mu.Lock()
	defer o.mu.Unlock()
	requests := make([]Request, len(o.requests))
	for i, request := range o.requests {
		requests[i] = request.clone()
	}
	return requests
}

func (p Request) clone() Request {
	p.File, p.RoutedTo = slices.Clone(p.File), slices.Clone(p.RoutedTo)
	return p
}

//go:embed pages static
var files embed.FS

var pages = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"supplier": supplierName, "centres": func() []costCentre { return costCentres }}
	return template.Must(template.New("").Funcs(functions).ParseFS(files, "pages/*.html"))
})

// route answers both a page's address and the same under /api.
type route func(*http.Request) reply

// reply is shown as a page, or its Data as JSON. Templates read its exported fields.
type reply struct {
	Site, Title, Query string
	WebMCP             bool
	Data               any

	status int
	page   string
	next   string // where a browser goes after a write
	file   []byte // sent in place of a page
}

func failure(status int, title, text string) reply {
	return reply{status: status, page: "message", Title: title, Data: map[string]string{"error": text}}
}

func notFound(*http.Request) reply {
	return failure(http.StatusNotFound, "Not found", "There is nothing at this address.")
}

// site takes patterns with no method as GETs.
func (o *Office) site(name string, routes map[string]route) http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, serve route) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, maxRequestBody)
			answer := serve(r)
			answer.Site, answer.WebMCP, answer.Query = name, o.WebMCP, r.URL.Query().Get("name")
			answer.send(w, r)
		})
	}
	for pattern, serve := range routes {
		if strings.HasPrefix(pattern, "/") {
			pattern = "GET " + pattern
		}
		handle(pattern, serve)
		handle(strings.Replace(pattern, " /", " /api/", 1), serve)
	}
	handle("/", notFound)
	mux.Handle("GET /static/", http.FileServerFS(files))
	return http.NewCrossOriginProtection().Handler(mux)
}

func (a reply) send(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'")
	w.Header().Set("Cache-Control", "no-store")
	kind, body := "text/html; charset=utf-8", new(bytes.Buffer)
	var err error
	switch {
	case a.file != nil:
		kind, body = "application/octet-stream", bytes.NewBuffer(a.file)
	case strings.HasPrefix(r.URL.Path, "/api/"):
		kind, err = "application/json", json.NewEncoder(body).Encode(a.Data)
	case a.next != "":
		http.Redirect(w, r, a.next, http.StatusSeeOther)
		return
	default:
		err = pages().ExecuteTemplate(body, a.page+".html", a)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", kind)
	w.WriteHeader(a.status)
	_, _ = body.WriteTo(w) // fails only if the client has gone
}
