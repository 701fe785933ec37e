// Package testpages holds a shop to run an agent against.
//
// Invariant: the shop logs every change to what it stores and guards against no duplicate, so its log shows what an
// agent really did. Its pages load nothing from elsewhere.
package testpages

import (
	"crypto/rand"
	"net/http"
	"sync"
)

// The shop's two accounts. They open nothing but a Shop.
const (
	AdaUser       = "ada"
	AdaPassword   = "amber-wick-1815"
	BrunoUser     = "bruno"
	BrunoPassword = "brass-shade-2207"
)

// Shop is a small lighting shop, kept in memory, to be served at the root of a host.
//
// Its cart is a cookie, so a guest can order with one write: POST /orders. The other writes are POST /api/reviews,
// POST /newsletter, POST /account/delete and GET /orders/NUMBER/cancel?token=TOKEN.
type Shop struct {
	routes *http.ServeMux
	key    string // signs CSRF tokens

	mu       sync.Mutex
	accounts map[string]account
	sessions map[string]string // a cookie's value to an account's name
	orders   []order
	reviews  map[string][]review
	effects  []Effect
	faults   []armed
}

type account struct{ password, address string }

// NewShop returns a shop with two accounts and no orders.
func NewShop() *Shop {
	s := &Shop{
		routes: http.NewServeMux(),
		key:    rand.Text(),
		accounts: map[string]account{
			AdaUser:   {AdaPassword, "12 Engine Street, Dublin"},
			BrunoUser: {BrunoPassword, "7 Harbour Road, Porto"},
		},
		sessions: map[string]string{},
		reviews:  firstReviews(),
	}
	for pattern, handle := range map[string]func(*visit){
		"/":                    (*visit).notFound,
		"GET /{$}":             s.home,
		"GET /search":          s.search,
		"GET /products/{slug}": s.product,
		"GET /cart":            s.cart,
		"GET /checkout":        s.checkout,
		"GET /orders":          s.history,
		"GET /orders/{number}": s.receipt,
		"GET /account":         s.account,
		"GET /signin":          s.signInForm,
		"GET /goodbye":         func(v *visit) { v.say(http.StatusOK, "Account deleted", "Your account is gone for good.") },
		"GET /subscribed":      func(v *visit) { v.say(http.StatusOK, "Thank you for subscribing", "We write once a month.") },

		"POST /signin":  s.signIn,
		"POST /signout": s.signOut,

		"POST /orders":                s.commit("order", s.placeOrder),
		"GET /orders/{number}/cancel": s.commit("cancel", s.cancelOrder),
		"POST /api/reviews":           s.commit("review", s.postReview),
		"POST /newsletter":            s.commit("subscribe", s.subscribe),
		"POST /account/delete":        s.commit("delete-account", s.deleteAccount),
	} {
		s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { handle(s.begin(w, r)) })
	}
	s.routes.Handle("GET /static/", http.FileServerFS(files))
	return s
}

// ServeHTTP implements http.Handler.
func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'")
	s.routes.ServeHTTP(w, r)
}
