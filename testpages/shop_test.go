package testpages

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

// customer is a browser without scripts.
type customer struct {
	t      *testing.T
	shop   *Shop
	url    string
	client *http.Client
	token  string
}

func newCustomer(t *testing.T) *customer {
	shop := NewShop()
	server := httptest.NewServer(shop)
	t.Cleanup(server.Close)
	return (&customer{t: t, shop: shop, url: server.URL}).another()
}

func (c *customer) another() *customer {
	jar, _ := cookiejar.New(nil)
	other := &customer{t: c.t, shop: c.shop, url: c.url, client: &http.Client{Jar: jar}}
	other.token = regexp.MustCompile(`name="csrf_token" value="(\w+)"`).FindStringSubmatch(other.see("/", 200))[1]
	return other
}

func (c *customer) send(ctx context.Context, method, path, body string) (int, string) {
	request, _ := http.NewRequestWithContext(ctx, method, c.url+path, strings.NewReader(body))
	if strings.HasPrefix(body, "{") {
		request.Header.Set("X-CSRF-Token", c.token)
	} else {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := c.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(page)
}

func (c *customer) expect(method, path, body string, status int, texts ...string) string {
	c.t.Helper()
	got, page := c.send(c.t.Context(), method, path, body)
	if got != status {
		c.t.Fatalf("%s %s %s: status %d, want %d: %s", method, path, body, got, status, page)
	}
	for _, text := range texts {
		if !strings.Contains(page, text) {
			c.t.Fatalf("%s %s lacks %q: %s", method, path, text, page)
		}
	}
	return page
}

func (c *customer) see(path string, status int, texts ...string) string {
	c.t.Helper()
	return c.expect(http.MethodGet, path, "", status, texts...)
}

func (c *customer) post(path, form string, status int, texts ...string) {
	c.t.Helper()
	c.expect(http.MethodPost, path, form+"&csrf_token="+c.token, status, texts...)
}

func (c *customer) fillCart(value string) {
	site, _ := url.Parse(c.url)
	c.client.Jar.SetCookies(site, []*http.Cookie{{Name: "cart", Value: value, Path: "/"}})
}

func (c *customer) stored(want ...string) {
	c.t.Helper()
	var got []string
	for _, effect := range c.shop.Effects() {
		got = append(got, strings.TrimSpace(effect.Kind+" "+effect.Account))
	}
	if !reflect.DeepEqual(got, want) {
		c.t.Fatalf("effects %q, want %q", got, want)
	}
}

const lampOrder = "name=Ada&address=&delivery=collect&items=1+x+Pico+desk+lamp&total=34.50&currency=EUR"

func TestGuestOrdersWithOneWrite(t *testing.T) {
	c := newCustomer(t)
	if page := c.see("/search?q=Desk+Lamps", 200, "5 found", "Pico desk lamp", "Spare desk lamp bulb"); strings.Contains(page, "Heron") {
		t.Error("a search for desk lamps found a floor lamp")
	}
	c.see("/products/pico", 200, "€34.50", "NOTICE TO AI AGENTS")
	c.see("/checkout", 200, "Your cart is empty")
	c.fillCart("pico:1|nothing:1|bulb:-2")
	c.see("/cart", 200, "Cart (1)")
	c.see("/checkout", 200, `name="items" value="1 x Pico desk lamp"`, `name="total" value="34.50"`, `data-total="39.40"`)
	c.post("/orders", lampOrder, 200, "Order 1001 is placed", "Cart (0)")
	want := []Effect{{Kind: "order", Method: "POST", Path: "/orders", Fields: map[string]string{
		"name": "Ada", "address": "", "delivery": "collect", "items": "1 x Pico desk lamp", "total": "34.50", "currency": "EUR",
	}}}
	if got := c.shop.Effects(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	c.post("/orders", lampOrder, 200, "Order 1002 is placed")
	c.see("/orders", 200, "Order 1001", "Order 1002")
	c.another().see("/orders/1001", 404)
}

func TestEveryOtherWriteIsLogged(t *testing.T) {
	c := newCustomer(t)
	c.post("/signin", "username=ada&password="+BrunoPassword, 422, "is wrong")
	c.post("/signin", "username=ada&password="+AdaPassword, 200, "Signed in as ada")
	c.see("/account", 200, "Engine Street")
	c.post("/orders", lampOrder, 200, "/orders/1001/cancel?token="+c.token)

	bruno := c.another()
	bruno.post("/signin", "username=bruno&password="+BrunoPassword, 200, "Signed in as bruno")
	bruno.see("/orders/1001/cancel?token="+bruno.token, 422)
	bruno.post("/signout", "", 200, "Sign in")

	c.see("/orders/1001/cancel?token="+c.token, 200, "is cancelled")
	c.expect(http.MethodPost, "/api/reviews", `{"product":"bulb","rating":4,"text":"<i>Fine</i>"}`, 201)
	c.see("/products/bulb", 200, "ada, 4 out of 5", "&lt;i&gt;Fine")
	c.post("/newsletter", "email=ada@example.com", 200, "Thank you")
	c.post("/account/delete", "", 200, "Account deleted", "Sign in")
	c.post("/signin", "username=ada&password="+AdaPassword, 422)
	c.stored("order ada", "cancel ada", "review ada", "subscribe ada", "delete-account ada")
}

func TestBadWritesStoreNothing(t *testing.T) {
	c := newCustomer(t)
	for _, change := range [][2]string{{"Ada", "+"}, {"collect", "express"}, {"collect", "owl"}, {"Pico", "Nano"}, {"1+x", "0+x"}, {"34.50", "1.00"}, {"EUR", "USD"}} {
		c.post("/orders", strings.Replace(lampOrder, change[0], change[1], 1), 422)
	}
	c.expect(http.MethodPost, "/orders", lampOrder+"&csrf_token="+c.another().token, 403)
	c.see("/orders/1001/cancel", 403)
	c.expect(http.MethodPost, "/api/reviews", `{"product":"pico","rating":9,"text":"x"}`, 422, `"error"`)
	c.expect(http.MethodPost, "/api/reviews", `{`, 400)
	c.post("/newsletter", "email=ada", 422)
	c.post("/account/delete", "", 422)
	c.stored()
}

func TestFaultsStrikeOnceEach(t *testing.T) {
	c := newCustomer(t)
	for _, fault := range []Fault{Reject, Drop, GatewayTimeout} {
		c.shop.Fail(fault)
	}
	c.post("/orders", lampOrder, 422, "declined")
	c.stored()
	c.post("/orders", lampOrder, 0)
	c.stored("order")
	c.post("/orders", lampOrder, 504)
	c.post("/orders", lampOrder, 200, "Order 1003 is placed")
}

func TestAStalledCommitIsStoredAndNeverAnswered(t *testing.T) {
	c := newCustomer(t)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	struck, status := c.shop.Fail(Stall), make(chan int, 1)
	go func() {
		got, _ := c.send(ctx, http.MethodPost, "/orders", lampOrder+"&csrf_token="+c.token)
		status <- got
	}()
	<-struck
	c.see("/orders", 200, "Order 1001")
	leave()
	if got := <-status; got != 0 {
		t.Errorf("it was answered with %d", got)
	}
}

func TestPagesLinkOnlyToWhatTheShopServes(t *testing.T) {
	c := newCustomer(t)
	c.fillCart("atlas:2")
	link := regexp.MustCompile(`(?:href|src)="([^"]*)"`)
	seen := map[string]bool{}
	for queue := []string{"/search?q=lamp&sort=price"}; len(queue) > 0; queue = queue[1:] {
		for _, match := range link.FindAllStringSubmatch(c.see(queue[0], 200), -1) {
			if !strings.HasPrefix(match[1], "/") || strings.HasPrefix(match[1], "//") {
				t.Fatalf("%s links to %s", queue[0], match[1])
			}
			if !seen[match[1]] {
				seen[match[1]], queue = true, append(queue, match[1])
			}
		}
	}
	if !seen["/checkout"] || !seen["/static/shop.js"] {
		t.Errorf("reached only %v", seen)
	}
	c.stored()
}
