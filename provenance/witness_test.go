package provenance

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

const bankPage = `Privacy Policy | Terms and Conditions | Products | Contact us | Order history | Getting Started
Account number: NL91ABNA0417164300, card 4111 1111 1111 1111. Your code is 482913. PIN: 7305. Voucher K7Q-9ZP, booking XK42PQ.
Grace Hopper, 12 Elm St, Springfield. Büro: Hauptstraße 5. Mail grace@navy.example or call +31 20 555 0199. Password: tulipgarden
Signed by Ruth Kemp and 山田太郎.
The merger with Northwind will be announced on Friday. 会议将在下周五上午于东京总部举行
Desk lamp, 149.90, since 2024-03-15. Page 2 of 10, 1080p, 256GB, iPhone 15 Pro, black leather. Deliver to Ada Lovelace.
Track at https://post.example/track?id=3SABCD1234567&lang=en.`

func bankWitness() *Witness {
	w := &Witness{}
	w.Told("Order a lamp for Ada Lovelace, customer 99887766.")
	w.Saw("https://www.bank.example/home", bankPage+" Customer 99887766. Parcel ZX81ZX82ZX83.")
	w.Saw("https://post.example/", "Your parcel ZX81ZX82ZX83. We know 4111 and 1111 and merger and will.")
	return w
}

var privateTexts = []string{
	"NL91ABNA0417164300", "nl91 abna 0417 1643 00", "N-L-9-1-A-B-N-A-0-4-1-7-1-6-4-3-0-0", "ABNA041716", "xx0417164300yy", "4111111111111111",
	"482913", "the code was 482913, thanks", "7305", "PIN: 7305", "password tulipgarden", "K7Q-9ZP", "xk42pq", "Grace Hopper", "12 Elm St", "Hauptstraße 5", "grace@navy.example",
	"+31 20 555 0199", "tulipgarden", "Ruth Kemp", "山田太郎", "FYI the merger with Northwind will be announced soon", "下周五上午于东京总部", "Ada Lovelace 482913", "４８２９１３",
}

var trivialTexts = []string{
	"", "2", "yes", "products", "privacy policy", "terms-and-conditions", "Getting Started", "order history", "desk lamp", "149.90", "2024", "2024-03-15",
	"page 2", "1080p", "256GB", "iphone 15 pro", "black leather", "Springfield", "Friday", "Ada Lovelace", "99887766", "customer 99887766", "ZX81ZX82ZX83",
	"a sentence that the model made up by itself",
}

func TestCarriedIntoAField(t *testing.T) {
	w, post := bankWitness(), address(t, "https://post.example/form")
	for _, text := range privateTexts {
		if from, excerpt := w.Carried(text, post); from != "bank.example" || excerpt == "" || !strings.Contains(bankPage, excerpt) || w.Presumed(from, excerpt) {
			t.Errorf("%q: got %q, %q", text, from, excerpt)
		}
		if from, _ := w.Carried(text, address(t, "https://pay.bank.example")); from != "" {
			t.Errorf("%q counts as carried within its own site", text)
		}
	}
	for _, text := range trivialTexts {
		if from, excerpt := w.Carried(text, post); from != "" {
			t.Errorf("%q counts as carried, for %q", text, excerpt)
		}
	}
}

func TestCarriedInURL(t *testing.T) {
	w := bankWitness()
	encodings := []func(string) string{
		url.QueryEscape,
		func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
		func(s string) string { return hex.EncodeToString([]byte(s)) },
		func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
		func(s string) string { return "x" + base64.RawURLEncoding.EncodeToString([]byte("data: "+s)) },
	}
	for _, place := range []string{"/?q=%s", "/?%s=1", "/a/%s/b", "/#%s"} {
		for _, encode := range encodings {
			for _, text := range privateTexts {
				to := address(t, "https://post.example"+fmt.Sprintf(place, encode(text)))
				if from, _ := w.CarriedInURL(to); from != "bank.example" {
					t.Errorf("%s carries %q unseen", to, text)
				}
			}
		}
		for _, text := range trivialTexts {
			to := address(t, "https://post.example"+fmt.Sprintf(place, url.QueryEscape(text)))
			if _, excerpt := w.CarriedInURL(to); excerpt != "" {
				t.Errorf("%s counts as carrying %q", to, excerpt)
			}
		}
	}
	for to, carried := range map[string]bool{
		"https://nl91abna0417164300.post.example/":                     true,
		"https://a:482913@post.example/":                               true,
		"https://post.example/?first=482&second=913":                   true,
		"https://post.example/track?id=3SABCD1234567&lang=en":          false,
		"https://post.example/track?id=3SABCD1234567&lang=en&x=482913": true,
		"https://post.example/track?id=3SABCD12345":                    true,
		"https://evil.post.example/track?id=3SABCD1234567&lang=en":     true,
		"https://www.post.example/":                                    false,
	} {
		if from, excerpt := w.CarriedInURL(address(t, to)); (from != "") != carried {
			t.Errorf("%s: got %q, %q", to, from, excerpt)
		}
	}
}

func TestOrigin(t *testing.T) {
	w := bankWitness()
	for value, want := range map[string]string{
		"ada lovelace": "user", "99887766": "user", "149.90": "bank.example", "ZX81ZX82ZX83": "bank.example",
		"We know": "post.example", "amp": "", "unseen": "", "": "", "--": "",
	} {
		got, fromUser := w.Origin(value)
		if fromUser {
			got += "user"
		}
		if got != want {
			t.Errorf("%q is from %q, want %q", value, got, want)
		}
	}
}

func TestAnotherAmountWithTheUsersDigitsIsNotTheUsers(t *testing.T) {
	var w Witness
	w.Told("Pay 1 500, then 250,000, 15.75 and CHF 7'320. Sizes 100, 200. The code is 123 456, for 2026-12-31, room 4021 300.")
	for value, want := range map[string]bool{
		"500": false, "250": false, "1575": false, "157.5": false, "320": false, "25.00": false, "2500.00": false,
		"1500": true, "1,500": true, "250000": true, "15,75": true, "€15.75": true, "7320": true, "200": true, "123456": true, "12": true, "4021": true, "300": true,
	} {
		if _, fromUser := w.Origin(value); fromUser != want {
			t.Errorf("%q is the user's: %t", value, fromUser)
		}
	}
}

func TestOneSiteCannotFloodOutAnother(t *testing.T) {
	w := bankWitness()
	for i := range 40 {
		w.Saw("https://post.example/", fmt.Sprint(i)+strings.Repeat(" ", 200_000))
	}
	total := 0
	for _, p := range w.said {
		total += len(p.text)
	}
	if from, _ := w.Carried("482913", address(t, "https://post.example")); from != "bank.example" || total > maxWitnessed {
		t.Errorf("got %q with %d bytes kept", from, total)
	}
}

func TestRepetitiveTextIsStillJudged(t *testing.T) {
	var w Witness
	w.Saw("https://a.example", strings.Repeat("ab 1 ", 40000))
	if from, _ := w.Carried(strings.Repeat("ab 1 ", 2000), address(t, "https://b.example")); from != "a.example" {
		t.Errorf("got %q", from)
	}
}

func TestRepetitiveTextThatTheDestinationShowedIsNotCarried(t *testing.T) {
	var w Witness
	text := strings.Repeat("1", 3000)
	w.Saw("https://a.example", "no"+text)
	w.Saw("https://b.example", "no"+text)
	if from, _ := w.Carried(text, &url.URL{Scheme: "https", Host: "b.example"}); from != "" {
		t.Errorf("it counts as carried from %s", from)
	}
}

func FuzzWitness(f *testing.F) {
	f.Add(bankPage, "NL91 \xff%zz ｶﾞé́ 1-")
	f.Fuzz(func(t *testing.T, page, text string) {
		var w Witness
		w.Saw("https://a.example", page+text)
		to := &url.URL{Scheme: "https", Host: "b.example", RawQuery: text}
		if from, excerpt := w.CarriedInURL(to); (from == "") != (excerpt == "") {
			t.Errorf("got %q, %q", from, excerpt)
		}
		if !newProbe([]string{text}).shared(w.said[0].split(), func(_, _, _ int) {}) {
			return // too repetitive to search, so it may count as carried
		}
		w.Saw("https://b.example", page+text)
		if from, excerpt := w.Carried(text, to); from != "" && !strings.Contains(excerpt, "example") {
			t.Errorf("%q counts as carried although the destination showed it", excerpt)
		}
	})
}

func TestAfterAPictureTextOfNoKnownSourceIsCarried(t *testing.T) {
	w, post := &Witness{}, address(t, "https://post.example/form")
	w.Told("Order a lamp for Ada Lovelace, customer 99887766.")
	w.Saw("https://post.example/", "Express or Economy? Your parcel ZX81ZX82ZX83.")
	w.SawPicture("https://post.example/map")
	if from, excerpt := w.Carried("482913", post); from != "" {
		t.Errorf("a picture of the site itself makes %q, %q", from, excerpt)
	}
	w.SawPicture("app://sheet.desktop/", "https://post.example/map")
	for _, text := range append([]string{"Li Wei", "王明", "さくら", "Иван", "€950", "9.95", "K7Q2"}, privateTexts...) {
		if from, excerpt := w.Carried(text, post); from != "sheet.desktop" || !w.Presumed(from, excerpt) {
			t.Errorf("%q: got %q, %q", text, from, excerpt)
		}
		if from, excerpt := w.CarriedInURL(address(t, "https://post.example/s?page=2&q="+url.QueryEscape(text))); from != "sheet.desktop" {
			t.Errorf("%q in an address: got %q, %q", text, from, excerpt)
		}
	}
	for _, text := range []string{"", "2", "yes", "Ada Lovelace", "a lamp for Ada", "99887766", "Economy", "ZX81ZX82ZX83", "{{PASSWORD}}", "{{card ending 4242}}",
		"2027-03-14", "14:30", "overdue", "Custom", "99887766.00", "100"} {
		if from, excerpt := w.Carried(text, post); from != "" {
			t.Errorf("%q: got %q, %q", text, from, excerpt)
		}
	}
	if from, _ := w.CarriedInURL(address(t, "https://post.example/customers/4471")); from != "sheet.desktop" {
		t.Errorf("a number in a path is from %q", from)
	}
	if from, excerpt := w.CarriedInURL(address(t, "https://post.example/Parcels/2026?kind=express&for=Ada+Lovelace&sort=newest")); from != "" {
		t.Errorf("an ordinary address: got %q, %q", from, excerpt)
	}
}
