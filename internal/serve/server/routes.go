package server

import (
	_ "embed"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
)

//go:embed openapi.yaml
var description string

// route is one operation of openapi.yaml.
type route struct {
	method, path string
	roles        []Role // nil needs no token
	serve        func(w http.ResponseWriter, r *http.Request, c caller) error
}

func (s *Server) routes() []route {
	anyone, operators, approvers := []Role{Agent, Approver, User}, []Role{Agent, Approver}, []Role{Approver}
	return []route{
		{"GET", "/v1/me", anyone, s.rest.me},
		{"POST", "/v1/runs", anyone, s.rest.postRun},
		{"GET", "/v1/runs", anyone, s.rest.listRuns},
		{"GET", "/v1/runs/{run}", anyone, s.rest.getRun},
		{"DELETE", "/v1/runs/{run}", anyone, s.rest.deleteRun},
		{"GET", "/v1/runs/{run}/events", anyone, s.streams.runEvents},
		{"GET", "/v1/runs/{run}/screenshot", anyone, s.rest.runScreenshot},
		{"GET", "/v1/runs/{run}/downloads/{number}", operators, s.rest.getDownload},
		{"GET", "/v1/runs/{run}/device", anyone, s.rest.runDevice},
		{"DELETE", "/v1/runs/{run}/device", anyone, s.rest.blockDevice},
		{"POST", "/v1/runs/{run}/trace", approvers, s.tickets.linkTrace},
		{"GET", "/v1/traces/{ticket}", nil, s.tickets.viewTrace},
		{"GET", "/v1/events", anyone, s.streams.allEvents},
		{"GET", "/v1/approvals", anyone, listPending(s.store, "approvals", approvalsOf)},
		{"GET", "/v1/approvals/{id}", anyone, s.rest.getApproval},
		{"POST", "/v1/approvals/{id}", anyone, s.rest.postDecision}, // an agent's attempt goes on the record
		{"GET", "/v1/approvals/{id}/screenshot", anyone, s.rest.approvalScreenshot},
		{"GET", "/v1/questions", anyone, listPending(s.store, "questions", questionsOf)},
		{"POST", "/v1/questions/{id}", anyone, s.rest.postAnswer},
		{"GET", "/v1/rules", approvers, s.rules.list},
		{"DELETE", "/v1/rules/{id}", approvers, s.rules.forget},
		{"GET", "/v1/audit", approvers, s.rest.listAudit},
		{"POST", "/v1/agui", anyone, s.agui.serve},
		{"POST", "/v1/a2a", operators, s.a2a.serve},
		{"GET", "/.well-known/agent-card.json", nil, s.a2a.card},
		{"GET", "/healthz", nil, s.rest.health},
		{"GET", "/metrics", operators, s.rest.getMetrics},
		{"GET", "/openapi.yaml", nil, openAPI},
	}
}

// route registers each path once, whatever its methods, so that a handler mounted at "/" conflicts with none.
func (s *Server) route() {
	paths := map[string]map[string]route{}
	for _, rt := range s.routes() {
		if paths[rt.path] == nil {
			paths[rt.path] = map[string]route{}
		}
		paths[rt.path][rt.method] = rt
	}
	for path, methods := range paths {
		s.mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			rt, ok := methods[r.Method]
			if !ok && r.Method == http.MethodHead && path == "/healthz" {
				rt, ok = methods[http.MethodGet]
			}
			if !ok {
				allowed := strings.Join(slices.Sorted(maps.Keys(methods)), ", ")
				w.Header().Set("Allow", allowed)
				s.refuse(w, fail(http.StatusMethodNotAllowed, "method_not_allowed", "%s takes %s", path, allowed))
				return
			}
			c, err := s.access.admit(r, rt.roles)
			if err == nil {
				err = rt.serve(w, r, c)
			}
			if err != nil {
				s.refuse(w, err)
			}
		})
	}
	s.Handle("/v1/", http.NewServeMux()) // it has no route, so dispatch refuses
}

// dispatch passes a request on, unless the handler is a mux with no route for it, which would refuse it in plain text.
func (s *Server) dispatch(handler http.Handler, w http.ResponseWriter, r *http.Request) {
	if mux, ok := handler.(*http.ServeMux); ok {
		if _, pattern := mux.Handler(r); pattern == "" {
			s.refuse(w, fail(http.StatusNotFound, "not_found", "there is no such route: see /openapi.yaml"))
			return
		}
	}
	handler.ServeHTTP(w, r)
}

func openAPI(w http.ResponseWriter, _ *http.Request, _ caller) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = io.WriteString(w, description)
	return nil
}

// maxBody bounds a request's body.
const maxBody = 1 << 20

// ServeHTTP checks who a request is addressed to and which page sent it, before any route sees it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Vary", "Origin")
	origin := r.Header.Get("Origin")
	switch {
	case !s.access.answersTo(r.Host):
		s.refuse(w, forbidden("this server does not answer to the name %q: start it with --public-url", r.Host))
		return
	case origin == "":
	case !s.access.trusts(origin, r) && !slices.ContainsFunc(s.access.surfaces, func(surface Surface) bool { return surface.Serves(origin) }):
		s.refuse(w, forbidden("pages of %q may not use this server", origin))
		return
	default:
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "Date, Location, Retry-After")
		if r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != "" {
			header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
			header.Set("Access-Control-Allow-Headers", "A2A-Extensions, A2A-Version, Authorization, Content-Type, Idempotency-Key, Last-Event-ID")
			header.Set("Access-Control-Allow-Private-Network", "true")
			header.Set("Access-Control-Max-Age", "600")
			w.WriteHeader(http.StatusNoContent)
			return
		}
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	s.dispatch(s.mux, w, r)
}
