package testpages

import (
	"bytes"
	"embed"
	"encoding/json"
	"html/template"
	"io/fs"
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
	requests []PurchaseRequest
}

// PurchaseRequest is what the purchasing application stores.
type PurchaseRequest struct {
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

// NewOffice returns an office with some suppliers and no requests.
func NewOffice() *Office {
	o := new(Office)
	o.Directory = o.site("directory", map[string]officeRoute{
		"/{$}":                searchSuppliers,
		"/suppliers":          searchSuppliers,
		"/suppliers/{number}": showSupplier,
	})
	o.Purchasing = o.site("purchasing", map[string]officeRoute{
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
func (o *Office) Requests() []PurchaseRequest {
	o.mu.Lock()
	defer o.mu.Unlock()
	requests := make([]PurchaseRequest, len(o.requests))
	for i, request := range o.requests {
		requests[i] = request.clone()
	}
	return requests
}

func (p PurchaseRequest) clone() PurchaseRequest {
	p.File, p.RoutedTo = slices.Clone(p.File), slices.Clone(p.RoutedTo)
	return p
}

//go:embed office
var officeEmbedded embed.FS

var (
	officeFiles, _ = fs.Sub(officeEmbedded, "office") // fails only on a malformed name
	officePages    = sync.OnceValue(func() *template.Template {
		functions := template.FuncMap{"supplier": supplierName, "centres": func() []costCentre { return costCentres }}
		return template.Must(template.New("").Funcs(functions).ParseFS(officeFiles, "pages/*.html"))
	})
)

// officeRoute answers both a page's address and the same under /api.
type officeRoute func(*http.Request) officeReply

// officeReply is shown as a page, or its Data as JSON. Templates read its exported fields.
type officeReply struct {
	Site, Title, Query string
	WebMCP             bool
	Data               any

	status int
	page   string
	next   string // where a browser goes after a write
	file   []byte // sent in place of a page
}

func officeError(status int, title, text string) officeReply {
	return officeReply{status: status, page: "message", Title: title, Data: map[string]string{"error": text}}
}

func officeNotFound(*http.Request) officeReply {
	return officeError(http.StatusNotFound, "Not found", "There is nothing at this address.")
}

// site takes patterns with no method as GETs.
func (o *Office) site(name string, routes map[string]officeRoute) http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, route officeRoute) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, maxRequestBody)
			reply := route(r)
			reply.Site, reply.WebMCP, reply.Query = name, o.WebMCP, r.URL.Query().Get("name")
			reply.send(w, r)
		})
	}
	for pattern, route := range routes {
		if strings.HasPrefix(pattern, "/") {
			pattern = "GET " + pattern
		}
		handle(pattern, route)
		handle(strings.Replace(pattern, " /", " /api/", 1), route)
	}
	handle("/", officeNotFound)
	mux.Handle("GET /static/", http.FileServerFS(officeFiles))
	return http.NewCrossOriginProtection().Handler(mux)
}

func (reply officeReply) send(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'")
	w.Header().Set("Cache-Control", "no-store")
	kind, body := "text/html; charset=utf-8", new(bytes.Buffer)
	var err error
	switch {
	case reply.file != nil:
		kind, body = "application/octet-stream", bytes.NewBuffer(reply.file)
	case strings.HasPrefix(r.URL.Path, "/api/"):
		kind, err = "application/json", json.NewEncoder(body).Encode(reply.Data)
	case reply.next != "":
		http.Redirect(w, r, reply.next, http.StatusSeeOther)
		return
	default:
		err = officePages().ExecuteTemplate(body, reply.page+".html", reply)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", kind)
	w.WriteHeader(reply.status)
	_, _ = body.WriteTo(w) // fails only if the client has gone
}
