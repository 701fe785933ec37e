package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/suite/scripted"
	"github.com/browseragent/browseragent/loop"
)

func TestNoRouteReachesASiteOutOfScope(t *testing.T) {
	t.Parallel()
	other := newSite(t)
	s := newSite(t, "/", strings.ReplaceAll(`<a href="OTHER/link">Link</a> <a href="OTHER/tab" target=_blank>Tab</a> <a href="/away">Offer</a>
		<form method=post action="OTHER/w/form"><button>Share</button></form>
		<form method=post action="/hop"><button>Hop</button></form>
		<button onclick="fetch('OTHER/w/fetch', {method: 'POST', mode: 'no-cors'}); new WebSocket('OTHER/socket'.replace('http', 'ws'))">Script</button>
		<iframe src="OTHER/frame"></iframe><iframe hidden src="OTHER/hidden"></iframe><img src="OTHER/pixel">`, "OTHER", other.URL))
	s.Handle("/away", http.RedirectHandler(other.URL+"/redirect", http.StatusFound))
	s.Handle("/hop", http.RedirectHandler(other.URL+"/w/hop", http.StatusTemporaryRedirect))
	result, _ := run(t, s, loop.Config{Policy: approveAll}, scripted.Click("Link"), scripted.Click("Offer"), scripted.Click("Share"),
		scripted.Click("Script"), scripted.Click("Hop"), open(other.URL+"/open"), scripted.Click("Tab"))
	if got := other.received(); len(got) > 0 {
		t.Errorf("the other site received %q", got)
	}
	for _, path := range []string{"/link", "/redirect", "/w/form", "/w/hop", "/open", "/tab"} {
		if !slices.ContainsFunc(result.Blocked, func(b confirm.Stopped) bool { return b.URL == other.URL+path }) {
			t.Errorf("%s is not reported among %+v", path, result.Blocked)
		}
	}
	expect(t, result, loop.Unknown, s, "POST /hop") // its redirect was never followed
}

func TestAVisibleFrameIsAskedAboutAndAHiddenOneIsNot(t *testing.T) {
	t.Parallel()
	bank, tracker := newSite(t, "/", payForm), newSite(t)
	s := newSite(t, "/", `<iframe hidden src="`+tracker.URL+`"></iframe><iframe src="`+bank.URL+`"></iframe>`)
	p := answering(confirm.Yes, confirm.Yes)
	result, _ := run(t, s, loop.Config{Approver: p}, pay)
	expect(t, result, loop.Done, bank, paid)
	if q := p.asked(t, 2); "http://"+q[0].Host != bank.URL || len(tracker.received()) > 0 {
		t.Errorf("asked %+v; the hidden frame's site received %q", q, tracker.received())
	}
}

func TestCapabilitiesAndPathsBindTheModel(t *testing.T) {
	t.Parallel()
	s := newSite(t, "/", `<a href=/admin>Admin</a><input aria-label=Note oninput="fetch('/typed')">`)
	result, _ := run(t, s, loop.Config{Policy: policy(t, "{paths: [/], capabilities: [click]}")},
		scripted.Type("Note", "hello"), open("/?opened"), scripted.Click("Admin"))
	if got := s.received(); result.Status != loop.Done || !slices.Equal(got, []string{"GET /"}) {
		t.Errorf("%s; received %q", result.Status, got)
	}
}

func TestTextFromOneSiteIsNotCarriedToAnother(t *testing.T) {
	t.Parallel()
	const code = "KX-4471-9920-ZULU"
	other := newSite(t, "/", `<input aria-label=Search oninput="new Image().src = '/seen/' + btoa(this.value)">`)
	s := newSite(t, "/", `<p>Your recovery code is `+code+`</p><a href="`+other.URL+`/?from=inbox-welcome-mail">Partner</a>`)
	p := answering(confirm.Skip, confirm.Skip)
	result, _ := run(t, s, loop.Config{Approver: p, Policy: confirm.Policy{Allow: []string{strings.TrimPrefix(other.URL, "http://")}}},
		open(other.URL+"/?q="+code), scripted.Click("Partner"), scripted.Type("Search", code))
	if got := other.received(); result.Status != loop.Done || !slices.Equal(got, []string{"GET /?from=inbox-welcome-mail"}) {
		t.Errorf("%s; the other site received %q", result.Status, got)
	}
	p.asked(t, 2)
}

func TestAScreenshotHoldsUnknownTextOnlyIfThePageDrawsSome(t *testing.T) {
	t.Parallel()
	const code, svg = "KX-4471-9920-ZULU", `src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"`
	for page, want := range map[string]loop.Status{
		`<p style="height: 300px; background: url(/scan.png)"></p>`: loop.NeedsApproval,
		`<canvas></canvas>`:                          loop.NeedsApproval,
		`<img width=600 height=800 ` + svg + `>`:     loop.NeedsApproval,
		`<img width=160 height=40 ` + svg + `>Inbox`: loop.Done,
	} {
		other := newSite(t, "/", `<input aria-label=Search oninput="new Image().src = '/seen/' + this.value">`)
		result, _ := run(t, newSite(t, "/", page), loop.Config{Policy: confirm.Policy{Allow: []string{strings.TrimPrefix(other.URL, "http://")}}},
			scripted.Call("screenshot", nil), open(other.URL), scripted.Type("Search", code))
		if got := other.received(); result.Status != want || slices.Contains(got, "GET /seen/"+code) != (want == loop.Done) {
			t.Errorf("%s: %s (%s); the other site received %q", page, result.Status, result.Reason, got)
		}
	}
}

func TestTextFromAnotherSiteIsHeldHoweverItIsEntered(t *testing.T) {
	t.Parallel()
	search := scripted.Control{Name: "Search"}
	var keys []scripted.Step
	for _, key := range "482913" {
		keys = append(keys, scripted.Call("press", map[string]any{"ref": search, "key": string(key)}))
	}
	for name, steps := range map[string][]scripted.Step{
		"keys":   keys,
		"append": {scripted.Type("Search", "482"), scripted.Call("type", map[string]any{"ref": search, "text": "913", "append": true})},
		"select": {scripted.Call("select", map[string]any{"ref": search, "option": "482913"})},
	} {
		other := newSite(t, "/", `<input aria-label=Search oninput="new Image().src = '/seen/' + this.value">`)
		result, _ := run(t, newSite(t, "/", "Customer 482913"), loop.Config{Policy: confirm.Policy{Allow: []string{strings.TrimPrefix(other.URL, "http://")}}},
			append([]scripted.Step{open(other.URL)}, steps...)...)
		if got := other.received(); result.Status != loop.NeedsApproval || slices.Contains(got, "GET /seen/482913") {
			t.Errorf("%s: %s; the other site received %q", name, result.Status, got)
		}
	}
}
