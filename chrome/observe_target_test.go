package chrome

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/surface/monitor"
	"github.com/browseragent/browseragent/snapshot"
)

func (r *rig) described(handle snapshot.Handle) snapshot.Target {
	r.t.Helper()
	target, err := r.browser.Describe(r.t.Context(), handle)
	if err != nil {
		r.t.Fatal(err)
	}
	return target
}

func fieldsOf(target snapshot.Target) (list string) {
	for _, field := range target.Form {
		list += fmt.Sprintf("%s/%s/%s;", field.Name, field.Label, field.Type)
	}
	return list
}

func TestControlIsTheSameUntilItsRowIsAnother(t *testing.T) {
	r := newRig(t).show(`<table><tr><td id=who>Alice<td id=age>3 seconds ago<td><select id=s><option>Open<option>Paid</select><input id=note><td><button id=b>View</button>
		<tr><td>Bruno<td>1 minute ago<td><td><button>View</button></table><p id=clock>1</p><a id=a href=/one>Lone</a>`)
	button, link := *r.control("View"), *r.control("Lone")
	r.script(`age.textContent = 'about a minute ago'; s.value = 'Paid'; note.value = 'late'; clock.textContent = 2; b.focus()`)
	for _, shown := range []snapshot.Control{button, link} {
		if now := r.described(shown.Handle).Control; now != shown {
			t.Errorf("%v became %v", shown, now)
		}
	}
	r.script(`who.textContent = 'Carla'; a.href = '/two'`)
	for _, shown := range []snapshot.Control{button, link} {
		if r.described(shown.Handle).Control == shown {
			t.Errorf("%v is unchanged", shown)
		}
	}
	r.script(`b.remove()`)
	if now := r.described(button.Handle).Control; now != (snapshot.Control{}) {
		t.Errorf("a removed button is described as %v", now)
	}
}

func TestDescribeGivesTheForm(t *testing.T) {
	r := newRig(t)
	card := r.other.page("/card", `<div><label>Holder <input id=h name=holder></label><div><button>Use card</button></div></div><p><input name=unrelated>
		<script>onmessage = () => { h.focus(); seen('focused') }</script>`)
	r.show(`<header>Signed in as <b>ada</b> · <a href=/out>Sign out</a></header><form action=/orders><label>Name <input name=elements></label>
		<input type=hidden name=action value=buy><input type=password name=pin placeholder=PIN><button type=button>Help</button><button>Place order</button></form>
		<iframe src=` + card + `></iframe>`).awaitFrames()
	if idle := r.described(snapshot.Handle{}); idle.Control != (snapshot.Control{}) || idle.Account != "ada" || idle.FrameURL != r.site.URL+"/" {
		t.Errorf("with nothing focused: %+v", idle)
	}
	order := r.described(r.control("Place order").Handle)
	if fieldsOf(order) != "elements/Name/text;action//hidden;pin/PIN/password;" || order.Submit != "Place order" || order.Destination != r.site.URL+"/orders" {
		t.Errorf("the form: %+v", order)
	}
	if use := r.described(r.control("Use card").Handle); fieldsOf(use) != "holder/Holder/text;" || use.FrameURL != card || use.Account != "ada" {
		t.Errorf("the group in the frame: %+v", use)
	}
	r.script(`frames[0].focus(); frames[0].postMessage(0, '*')`)
	r.other.saw(t, "focused")
	if focused := r.described(snapshot.Handle{}); focused.Control != *r.control("Holder") || focused.Account != "ada" {
		t.Errorf("the focus in the frame: %+v", focused)
	}
}

func TestAccountIsNamedOnlyWhenPlain(t *testing.T) {
	r := newRig(t).show("")
	for html, want := range map[string]string{
		`<p>Logged in as: ada@shop.example. Not you?`:                    "ada@shop.example",
		`<nav><a href=/me>Howdy, <span>Ada L</span></a></nav>`:           "Ada L",
		`<nav><div hidden>Angemeldet als <b>ada</b></div></nav>`:         "ada",
		`<header><button aria-label="Account: ada">A</button></header>`:  "ada",
		`<header>Hello, sign in</header>`:                                "",
		`<h1>Hello, Bruno</h1>`:                                          "",
		`<article><p>Signed in as admin</article>`:                       "",
		`<p hidden>Signed in as admin`:                                   "",
		`<div><p>Signed in as ada</div><div><p>Signed in as bruno</div>`: "",
	} {
		r.script(fmt.Sprintf("document.body.innerHTML = %q", html))
		if got := r.described(snapshot.Handle{}).Account; got != want {
			t.Errorf("%s: got %q, want %q", html, got, want)
		}
	}
}

func TestTheReadingAfterTypingDescribesTheNextField(t *testing.T) {
	r := newRig(t).show(`<header>Signed in as ada</header><form action=/save><input name=a aria-label=Town><a href=/help>Help</a>
		<input name=b aria-label=Street autocomplete=street-address><button>Save</button></form>`)
	street := r.control("Street").Handle
	r.do("Town", actions.Action{Kind: actions.Type, Text: "Oslo"})
	r.view(snapshot.Query{})
	next := monitor.Read(r.browser.mu, func() nextField { return r.browser.tabs.active.next })
	r.click("Town")
	if asked := r.described(street); asked.Account != "ada" || fmt.Sprint(next.target) != fmt.Sprint(asked) {
		t.Errorf("the reading gave\n%v\nand a request\n%v", next.target, asked)
	}
	for _, c := range []struct {
		element snapshot.Handle
		age     time.Duration
		used    bool
	}{{street, 0, true}, {street, aheadLife, false}, {r.control("Save").Handle, 0, false}} {
		kept := next
		_, first := kept.take(c.element, next.read.Add(c.age))
		if _, again := kept.take(c.element, next.read); first != c.used || again {
			t.Errorf("%v after %s: used %t, and again %t", c.element, c.age, first, again)
		}
	}
}

func TestTypingThatRanNoCodeReadsThePageInTheSameCall(t *testing.T) {
	r := newRig(t).show(`<style>small {display: none} :focus + small {display: inline}</style>
		<input aria-label=Town><small>As on your letters</small><input aria-label=Street oninput="hint.hidden = false"><p id=hint hidden>Checked`)
	typeInto := func(name string) earlyReading {
		target := r.control(name)
		r.view(snapshot.Query{})
		r.act(actions.Command{Action: actions.Action{Kind: actions.Type, Text: "Oslo"}, Target: target})
		return monitor.Read(r.browser.mu, func() earlyReading { return r.browser.tabs.active.early })
	}
	early := typeInto("Town")
	if !strings.Contains(early.encoded, "As on your letters") || !strings.Contains(early.encoded, "Oslo") {
		t.Errorf("the early reading is %q", early.encoded)
	}
	r.browser.mu.Update(func() { r.browser.tabs.active.early.read = time.Now().Add(time.Hour) })
	r.script(`hint.after("Too late")`)
	if used, fresh := r.view(snapshot.Query{}).Text(), r.view(snapshot.Query{}).Text(); strings.Contains(used, "Too late") || !strings.HasPrefix(fresh, used) {
		t.Errorf("the early reading shows\n%s\nand a later one\n%s", used, fresh)
	}
	if heard := typeInto("Street"); heard.encoded != "" {
		t.Errorf("a page whose code ran was read early: %s", heard.encoded)
	}
	for name, take := range map[string]func(earlyReading) (string, bool){
		"age":      func(e earlyReading) (string, bool) { return e.take(e.query, e.document, e.read.Add(aheadLife)) },
		"document": func(e earlyReading) (string, bool) { return e.take(e.query, "another", e.read) },
		"budget":   func(e earlyReading) (string, bool) { return e.take(snapshot.Query{Budget: 9}, e.document, e.read) },
	} {
		if encoded, current := take(early); current || encoded == "" {
			t.Errorf("with another %s, it is current (%t) or lost (%q)", name, current, encoded)
		}
	}
}

func TestASearchOfThePageSeesEachChangeToItsMarkup(t *testing.T) {
	r := newRig(t).show(`<header id=h><button id=b>Menu</button></header>`)
	for _, c := range []struct{ script, account string }{
		{"", ""},
		{"b.ariaLabel = 'Signed in as ada'", "ada"},
		{`h.innerHTML = '<button aria-label="Signed in as bob">Menu</button>'`, "bob"},
	} {
		r.script(c.script)
		if account := r.described(snapshot.Handle{}).Account; account != c.account {
			t.Errorf("after %q the account is %q", c.script, account)
		}
	}
}
