package server

import (
	"crypto/rand"
	"maps"
	"net/http"
	"sync"
	"time"
)

// ticketLife is how long a link to a trace works.
const ticketLife = 5 * time.Minute

// tickets stand in for a token where a browser navigates, and so can send no header. Each opens one run's trace.
type tickets struct {
	mu   sync.Mutex
	open map[string]ticket
}

type ticket struct {
	run     string
	expires time.Time
}

func (t *tickets) issue(run string) (id string, expires time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[string]ticket{}
	}
	maps.DeleteFunc(t.open, func(_ string, old ticket) bool { return time.Now().After(old.expires) })
	id, expires = rand.Text(), now().Add(ticketLife)
	t.open[id] = ticket{run, expires}
	return id, expires
}

func (t *tickets) redeem(id string) (run string, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.open[id].run, time.Now().Before(t.open[id].expires)
}

func (s *Server) linkTrace(w http.ResponseWriter, r *http.Request, c caller) error {
	found, err := s.store.runFor(c.Identity, r.PathValue("run"))
	if err != nil {
		return err
	}
	err = s.store.update(func(tx *change) error {
		tx.audit(c, entry{Action: "trace", Run: found.Run})
		return nil
	})
	if err != nil {
		return err
	}
	id, expires := s.tickets.issue(found.Run)
	return reply(w, http.StatusOK, map[string]any{"url": "/v1/traces/" + id, "expires": expires})
}

func (s *Server) viewTrace(_ http.ResponseWriter, r *http.Request, _ caller) error {
	if _, ok := s.tickets.redeem(r.PathValue("ticket")); !ok {
		return fail(http.StatusNotFound, "not_found", "the link is wrong or has expired: open the trace from the console again")
	}
	return notFound("trace")
}
