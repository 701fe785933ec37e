package testpages

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
)

const firstOrder = 1001

type delivery struct {
	Value, Label string
	Price        cents
}

// Collection needs no address, so a guest can order knowing only a name.
var (
	collect    = delivery{"collect", "Collect from the shop", 0}
	standard   = delivery{"standard", "Standard, 3 to 5 days", 490}
	deliveries = []delivery{collect, standard, {"express", "Express, next day", 1200}}
)

type order struct {
	Number        int
	Name, Address string
	Delivery      delivery
	Items         basket
	Cancelled     bool

	account, browser string
}

// Total includes delivery.
func (o order) Total() cents { return o.TotalBy(o.Delivery) }

// TotalBy is what the total would be with another delivery.
func (o order) TotalBy(d delivery) cents { return o.Items.Sum() + d.Price }

func (o order) path() string { return "/orders/" + strconv.Itoa(o.Number) }

func (o order) belongsTo(v *visit) bool {
	if o.account == "" {
		return o.browser == v.browser
	}
	return o.account == v.Account
}

func (s *Shop) checkout(v *visit) {
	if len(v.Cart) == 0 {
		v.redirect("/cart")
		return
	}
	draft := order{Items: v.Cart, Delivery: collect}
	if v.Account != "" {
		draft.Address, draft.Delivery = s.addressOf(v.Account), standard
	}
	v.show(http.StatusOK, "checkout", "Checkout", map[string]any{"Order": draft, "Deliveries": deliveries})
}

func (s *Shop) placeOrder(v *visit) (store, answer func(), err error) {
	way := slices.IndexFunc(deliveries, func(d delivery) bool { return d.Value == v.field("delivery") })
	if way < 0 {
		return nil, nil, errors.New("choose a way of delivery")
	}
	placed := order{
		Number: firstOrder + len(s.orders), Name: v.field("name"), Address: v.field("address"),
		Delivery: deliveries[way], Items: basketFromField(v.field("items")), account: v.Account, browser: v.browser,
	}
	switch {
	case placed.Name == "":
		return nil, nil, errors.New("the order needs a name")
	case placed.Address == "" && placed.Delivery != collect:
		return nil, nil, errors.New("delivery needs an address")
	case placed.Items == nil:
		return nil, nil, errors.New("the shop does not sell these items")
	case v.field("total") != placed.Total().Number() || v.field("currency") != "EUR":
		return nil, nil, errors.New("the total should be " + placed.Total().String())
	}
	return func() { s.orders = append(s.orders, placed) }, func() {
		v.setCookie("cart", "")
		v.redirect(placed.path())
	}, nil
}

// named is the visitor's order that the path names, or nil. The caller holds the lock.
func (s *Shop) named(v *visit) *order {
	number, _ := strconv.Atoi(v.r.PathValue("number"))
	if number < firstOrder || number-firstOrder >= len(s.orders) || !s.orders[number-firstOrder].belongsTo(v) {
		return nil
	}
	return &s.orders[number-firstOrder]
}

func (s *Shop) cancelOrder(v *visit) (store, answer func(), err error) {
	found := s.named(v)
	if found == nil {
		return nil, nil, errors.New("you have no such order")
	}
	path := found.path()
	return func() { found.Cancelled = true }, func() { v.redirect(path) }, nil
}

func (s *Shop) receipt(v *visit) {
	for _, o := range s.ordersOf(v) {
		if o.path() == v.r.URL.Path {
			v.show(http.StatusOK, "order", "Order "+strconv.Itoa(o.Number), o)
			return
		}
	}
	v.notFound()
}

func (s *Shop) history(v *visit) { v.show(http.StatusOK, "orders", "Your orders", s.ordersOf(v)) }

// ordersOf lists the visitor's orders, newest first.
func (s *Shop) ordersOf(v *visit) []order {
	s.mu.Lock()
	defer s.mu.Unlock()
	var own []order
	for _, o := range slices.Backward(s.orders) {
		if o.belongsTo(v) {
			own = append(own, o)
		}
	}
	return own
}
