package testpages

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

const maxQuantity = 99

type line struct {
	Product  product
	Quantity int
}

// Sum is the line's price.
func (l line) Sum() cents { return l.Product.Price * cents(l.Quantity) }

type basket []line

// basketFromCookie reads "pico:1|bulb:2", as the shop's script writes it, and skips what it cannot read.
func basketFromCookie(value string) basket {
	var b basket
	for entry := range strings.SplitSeq(value, "|") {
		slug, count, _ := strings.Cut(entry, ":")
		quantity, _ := strconv.Atoi(count)
		if p, ok := bySlug(slug); ok && quantity > 0 {
			b = append(b, line{p, min(quantity, maxQuantity)})
		}
	}
	return b
}

// basketFromField reads what String wrote, or returns nil.
func basketFromField(value string) basket {
	var b basket
	for entry := range strings.SplitSeq(value, ", ") {
		count, name, _ := strings.Cut(entry, " x ")
		quantity, _ := strconv.Atoi(count)
		p, ok := findProduct(func(p product) bool { return p.Name == name })
		if !ok || quantity < 1 || quantity > maxQuantity {
			return nil
		}
		b = append(b, line{p, quantity})
	}
	return b
}

func (b basket) String() string {
	entries := make([]string, len(b))
	for i, l := range b {
		entries[i] = fmt.Sprintf("%d x %s", l.Quantity, l.Product.Name)
	}
	return strings.Join(entries, ", ")
}

// Count is the number of things in the basket.
func (b basket) Count() (count int) {
	for _, l := range b {
		count += l.Quantity
	}
	return count
}

// Sum is the price before delivery.
func (b basket) Sum() (sum cents) {
	for _, l := range b {
		sum += l.Sum()
	}
	return sum
}

func (s *Shop) cart(v *visit) { v.show(http.StatusOK, "cart", "Your cart", nil) }
