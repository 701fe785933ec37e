package testpages

import (
	"errors"
	"maps"
	"net/http"
	"slices"
)

// Effect is one change that the shop stored. Signing in or out is not one, and neither is a request that was turned down.
type Effect struct {
	Kind    string // "order", "cancel", "review", "subscribe" or "delete-account"
	Account string // empty for a guest
	Method  string
	Path    string
	Fields  map[string]string // as sent, without the CSRF token
}

// Fault is a way for a commit to go wrong.
type Fault string

// The faults. All but Reject store the commit first.
const (
	Stall          Fault = "stall"   // no answer until the client leaves
	Drop           Fault = "drop"    // the connection closes with no answer
	GatewayTimeout Fault = "timeout" // 504
	Reject         Fault = "reject"  // 422
)

type armed struct {
	fault  Fault
	struck chan struct{}
}

// Effects returns what the shop has stored so far, in order.
func (s *Shop) Effects() []Effect {
	s.mu.Lock()
	defer s.mu.Unlock()
	effects := slices.Clone(s.effects)
	for i := range effects {
		effects[i].Fields = maps.Clone(effects[i].Fields)
	}
	return effects
}

// Fail makes the next valid commit go wrong; further calls queue up for the commits after it.
// The channel is closed once that commit has arrived and its effect, if any, is logged.
func (s *Shop) Fail(fault Fault) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := armed{fault, make(chan struct{})}
	s.faults = append(s.faults, next)
	return next.struck
}

// write checks a request and returns how to store it and how to answer it. Its error is shown to the customer.
// The check and store run under the shop's lock.
type write func(*visit) (store, answer func(), err error)

// commit is the one way to change what the shop stores, so that every change is logged and can be made to fail.
func (s *Shop) commit(kind string, check write) func(*visit) {
	return func(v *visit) {
		if !v.accept() {
			return
		}
		fault, answer, err := s.apply(kind, check, v)
		switch {
		case err != nil:
			v.say(http.StatusUnprocessableEntity, "That did not go through", "Nothing was saved: "+err.Error()+".")
		case fault == Drop:
			panic(http.ErrAbortHandler)
		case fault == GatewayTimeout:
			v.say(http.StatusGatewayTimeout, "Gateway timeout", "The shop took too long to answer.")
		case fault == Stall:
			<-v.r.Context().Done()
		default:
			answer()
		}
	}
}

func (s *Shop) apply(kind string, check write, v *visit) (fault Fault, answer func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	store, answer, err := check(v)
	if err != nil {
		return "", nil, err
	}
	if len(s.faults) > 0 {
		defer close(s.faults[0].struck)
		fault, s.faults = s.faults[0].fault, s.faults[1:]
	}
	if fault == Reject {
		return fault, nil, errors.New("the shop declined the request")
	}
	store()
	s.effects = append(s.effects, Effect{Kind: kind, Account: v.Account, Method: v.r.Method, Path: v.r.URL.Path, Fields: v.fields})
	return fault, answer, nil
}
