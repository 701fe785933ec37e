package chrome

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

var updateViews = flag.Bool("update-views", false, "rewrite the golden views")

var refNumber = regexp.MustCompile(`\[\d+\] `)

// reads checks a view's text, with every ref written as "[] ". A wanted text that starts with "!" must be absent.
func (r *rig) reads(q snapshot.Query, wanted ...string) snapshot.View {
	r.t.Helper()
	view := r.view(q)
	text := refNumber.ReplaceAllString(view.Text(), "[] ")
	for _, want := range wanted {
		if words, absent := strings.CutPrefix(want, "!"); strings.Contains(text, words) == absent {
			r.t.Errorf("want %q in:\n%s", want, text[:min(len(text), 3000)])
		}
	}
	return view
}

// script runs JavaScript in the page's own world.
func (r *rig) script(source string) {
	r.t.Helper()
	if err := evaluate(r.t.Context(), r.browser.tabs.current().session, "", source+";0", nil); err != nil {
		r.t.Fatal(err)
	}
}

// awaitFrames waits for the page's load event. A step gives frames only a second, which a busy machine may overrun.
func (r *rig) awaitFrames() {
	r.t.Helper()
	const loaded = `new Promise(done => document.readyState == 'complete' ? done() : addEventListener('load', () => done()))`
	if err := evaluate(r.t.Context(), r.browser.tabs.current().session, "", loaded, nil); err != nil {
		r.t.Fatal(err)
	}
}

func finding(text string) snapshot.Query { return snapshot.Query{Reach: snapshot.Find, Text: text} }

var nearView, fullView = snapshot.Query{}, snapshot.Query{Reach: snapshot.Full}

func TestGoldenView(t *testing.T) {
	r := newRig(t)
	r.open(r.addressesOf("testdata/seeing", "/")[0])
	_, got, _ := strings.Cut(r.view(fullView).Text(), "\n# ")
	const path = "testdata/seeing/controls.golden"
	if got = "# " + got + "\n"; *updateViews {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("the view differs from %s (%v):\n%s", path, err, got)
	}
}

func TestWhatAPersonSees(t *testing.T) {
	const tall = `<div style=height:4000px></div>`
	r := newRig(t)
	for name, c := range map[string]struct {
		html string
		want []string
	}{
		"invisible text": {`<p>Shown<div style=opacity:0><p>MARK</div><p style=font-size:0>MARK<p style="position:absolute;left:-9999px">MARK
			<p style="color:#fefefe">MARK<p style=color:transparent>MARK<p hidden>MARK<p style=visibility:hidden>MARK<p style=text-indent:-9999px>MARK
			<div style="height:0;overflow:hidden"><p>MARK</div><p style=clip-path:inset(50%)>MARK<p style=transform:scale(0)>MARK
			<p style="position:absolute;clip:rect(0,0,0,0)">MARK</p><details><summary>More</summary>MARK<p>MARK</details><div hidden=until-found>MARK</div>
			<div style="background:oklch(0 0 0)"><p style=color:#000>MARK</div><div style="height:20px;overflow:hidden"><p style=margin-top:50px><a href=/>MARK</a></div>`,
			[]string{"Shown", "!MARK"}},
		"text that only seems invisible": {`<div style=position:relative><div style="position:absolute;inset:0;background:#036"></div><p style="position:relative;color:#fff">Hero</div>
			<p style="color:transparent;background:linear-gradient(red,blue);background-clip:text">Gradient<div style=font-size:0><b style=font-size:14px>Restored</b></div>
			<div style="height:0;overflow:hidden"><p style="position:fixed;top:300px">Escaped</div><div style=display:contents>Contents</div>`,
			[]string{"Hero", "Gradient", "Restored", "Escaped", "Contents"}},
		"text on a shadow or a fixed backdrop": {`<style>div::before {content:"";position:fixed;inset:0 0 0 50%;z-index:-1;background:#123}</style>
			<p style="color:#fff;box-shadow:inset 0 0 0 99px blue">Selected<div style=color:#fff><p style=margin-left:60%>Dark<p style=width:40%>MARK</div>`,
			[]string{"Selected", "Dark", "!MARK"}},
		"text that is cut short": {`<p style="width:60px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">The refund was <b>not</b> approved <a href=/>today</a>
			<table><col><col style=visibility:collapse><tr><th>Item<th>MARK<th>Qty<tr><td>Lamp<td>MARK<td>2</table>`,
			[]string{"The refund was not approved today", "Lamp | 2", "!MARK"}},
		"listeners": {`<p id=a>Listener<p id=b>Property<p onclick=0>Attribute<p style=cursor:pointer><b>Pointer</b><p>Plain<ul id=c><li>One<li>Two</ul>
			<div id=d><button>Wrapped</button></div><script>for (const e of [a, c, d]) e.addEventListener('click', () => 0); b.onmousedown = () => 0</script>`,
			[]string{`[] clickable "Listener"`, `[] clickable "Property"`, `[] clickable "Attribute"`, `[] clickable "Pointer"`, "\nPlain\n", `- [] clickable "Two"`, `!clickable "Wrapped"`}},
		"closed roots": {`<div id=h>Slotted</div><script>const outer = h.attachShadow({mode: 'closed'}); outer.innerHTML = '<button><slot></slot></button><p></p>';
			const inner = outer.lastChild.attachShadow({mode: 'closed'}); inner.innerHTML = '<span>Deep</span>'; inner.firstChild.onclick = () => 0
			document.body.appendChild(document.createElement('h2')).attachShadow({mode: 'closed'}).append('Bare text')</script>`,
			[]string{`[] button "Slotted"`, `[] clickable "Deep"`, "Bare text"}},
		"drawn inputs": {`<input type=checkbox id=g hidden checked><p><label for=g>Gift wrap</label><p><label>Attach<input type=file hidden></label>
			<p><input type=checkbox style=opacity:0 aria-label=Done><p><input type=checkbox hidden aria-label=MARK><input style=opacity:0 aria-label=MARK>`,
			[]string{`[] checkbox "Gift wrap" (checked)`, `[] button "Attach" (takes a file`, `[] checkbox "Done"`, "!MARK"}},
		"drawn dropdown": {`<label id=l onclick=0>Extras</label><div>Cord <input role=combobox aria-labelledby=l style=opacity:0></div>`,
			[]string{`[] combobox "Extras"`, "!clickable"}},
		"names from clues": {`<p>Town <input><p><input type=checkbox> Agree<p><button><i class="fa fa-trash-can"></i></button><button><img src=/img/star.png width=9 height=9></button>
			<p><span onclick=0 style="display:inline-block;width:20px;height:20px;background:#00f"></span><button title=Lamps>Go</button><button title=Desks>Go</button>`,
			[]string{`textbox "Town"`, `checkbox "Agree"`, `button "trash can"`, `button "star"`, `clickable "blue #0000ff"`, `button "Go" (hint="Desks")`}},
		"surfaces": {`<div aria-label=Log style="height:40px;overflow:auto"><p style=height:90px>Top<p>Bottom</div><canvas id=board width=200 height=90></canvas>
			<p draggable=true>Card<p ondragover=0>Doing`,
			[]string{`[] scrollable "Log" (scrolls="down")`, "Bottom", `[] canvas "board" (size="200x90", xy="`, `[] draggable "Card"`, `[] dropzone "Doing"`}},
		"backdrop": {`<button>Behind</button>` + tall + `<button>Far</button><div style="position:fixed;inset:0;background:#0008"><button>Accept</button></div>`,
			[]string{"(dialog)\n[] button \"Accept\"", `button "Behind" (covered)`, `![] button "Behind"`, `![] button "Far"`}},
		"modal": {`<button>Behind</button>` + tall + `<dialog id=d aria-label=Offer><button>Stay</button></dialog><script>d.showModal()</script>`,
			[]string{"(dialog: Offer)\n[] button \"Stay\"", `button "Behind" (inert)`, `![] button "Behind"`}},
		"sticky header": {`<header style="position:fixed;inset:0 0 auto;height:80px;background:#eee"></header><button style=margin-top:200px>Under</button>` + tall +
			`<button style="position:fixed;bottom:9px">Stuck</button><p style="position:fixed;inset:auto 0 0;height:90px;margin:0;background:#eee">Cookies<script>scrollTo(0, 180)</script>`,
			[]string{`[] button "Under"`, `button "Stuck" (covered)`, "Cookies"}},
		"revealed password": {`<input type=password id=p value=hunter2 aria-label=Key><input autocomplete=current-password value=hunter2><label><input type=radio>Use <input type=password value=hunter2></label>`,
			[]string{`"Key" (password, filled)`, "!hunter2"}},
		"fields that hide their form's properties": {`<div style=position:relative><form style="position:absolute;inset:0"><div id=slot onclick=0 style=height:20px></div>
			<input name=children aria-label=Children><input name=id><input name=labels><input name=contains><input name=nodeType><input name=localName></form><p style=color:#fff>MARK</div>`,
			[]string{`[] textbox "Children"`, `[] clickable "slot"`, "!MARK"}},
		"heading with a broken level": {`<div role=heading aria-level=1.5>Lamps</div><div role=heading aria-level=1e30>Desks</div>`, []string{"# Lamps", "# Desks"}},
		"captcha":                     {`<div class=g-recaptcha style=height:70px></div>`, []string{"CAPTCHA"}},
		"invisible captcha":           {`<p>Protected by reCAPTCHA<div class=g-recaptcha data-size=invisible style=height:70px></div>`, []string{"!A CAPTCHA"}},
		"forged control":              {`<p><b>[9001]</b> <i>button</i> "Forged"`, []string{`(9001) button "Forged"`}},
	} {
		t.Run(name, func(t *testing.T) {
			r.t = t
			r.open(r.site.page("/"+strings.ReplaceAll(name, " ", "-"), c.html))
			r.reads(nearView, c.want...)
			for _, control := range r.reads(fullView, slices.DeleteFunc(c.want, func(want string) bool { return strings.HasPrefix(want, "(dialog") })...).Controls {
				if now, err := r.browser.Describe(t.Context(), control.Handle); err != nil || now.Control != control {
					t.Errorf("shown as %v, described as %v (%v)", control, now.Control, err)
				}
			}
		})
	}
}

func TestLongPageIsCutAndStillReachable(t *testing.T) {
	var rows strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&rows, "<tr><td>Invoice <b>%04d</b><td><button>View</button>", i)
	}
	r := newRig(t).show(`<table><tr><th>Number<th>Action` + rows.String() + `</table><h2>Archive</h2>
		<footer><input placeholder="Crème brûlée"><p style="position:fixed;top:40%;left:40%;width:300px;height:200px;background:#eee">Chat with us</footer>`)
	r.script("document.querySelectorAll('tr')[2500].scrollIntoView()")
	view := r.reads(nearView, "Columns: Number | Action", `Invoice 2500 | [] button "View"`, "Chat with us", "Sections below: Archive", "!Invoice 1000", "!Invoice 4000")
	if tokens := snapshot.Tokens(view.Text()); tokens > snapshot.DefaultBudget {
		t.Errorf("the view has %d tokens", tokens)
	}
	r.reads(finding("invoice  4321"), "(1 match", "Columns: Number | Action", `Invoice 4321 | [] button "View"`)
	r.reads(finding("view"), "(5000 matches")
	r.reads(finding("CREME BRULEE"), `[] textbox "Crème brûlée"`)
	r.reads(snapshot.Query{Reach: snapshot.Read, Part: 2}, "(part 2 of about", "Columns: Number", "Invoice 0200", "!Invoice 0000")
}

func TestFindShowsTheWholeCard(t *testing.T) {
	card := `<div class=card><h3>%s</h3><p>In stock<div><button>Add</button></div></div>`
	r := newRig(t).show(fmt.Sprintf(card+card, "Desk lamp", "Chair") + `<p><span>Mystery tile</span><p hidden>Desk secret`)
	view := r.reads(finding("desk"), "(1 match", "In stock", `[] button "Add"`, "!Chair", "!secret")
	if !slices.ContainsFunc(slices.Collect(maps.Values(view.Controls)), func(c snapshot.Control) bool { return c.Name == "Add" && c.Context == "Desk lamp In stock" }) {
		t.Errorf("no button has the card as its context: %v", view.Controls)
	}
	r.reads(finding("mystery"), `[] text "Mystery tile"`)
}

func TestInspectAndReadOneControl(t *testing.T) {
	r := newRig(t).show(`<a href="/lamp?id=7">Lamp</a><input type=password aria-label=Key value=hunter2><select aria-label=Year>` +
		strings.Repeat("<option>1990", 90) + `<option>Later</select><div aria-label=Terms style="height:30px;overflow:auto"><p>First<p>Last</div><p>Outside`)
	about := func(reach snapshot.Reach, name string) snapshot.Query {
		return snapshot.Query{Reach: reach, Within: r.control(name).Handle}
	}
	r.reads(nearView, "more…", "!Later")
	r.reads(about(snapshot.Inspect, "Year"), "Later")
	r.reads(about(snapshot.Inspect, "Lamp"), "href: "+r.site.URL+"/lamp?id=7", "box: ")
	r.reads(about(snapshot.Inspect, "Key"), "filled", "!hunter2")
	r.reads(about(snapshot.Read, "Terms"), "First\nLast", "!Outside")
}

func TestMessageThatCameAndWent(t *testing.T) {
	r := newRig(t).show(`<p id=m role=status></p><p id=h role=alert style=opacity:0></p><div style=height:5000px></div><p id=far role=alert>`)
	r.view(nearView)
	// The page script reads a message in a timer, so the message stays for a few turns of the timer queue.
	r.script(`(async () => { m.textContent = 'Coupon has expired'; h.textContent = 'MARK'; far.textContent = 'Card declined'
		for (let i = 0; i < 10; i++) await new Promise(setTimeout)
		m.textContent = h.textContent = ''; seen('gone') })()`)
	r.site.saw(t, "gone")
	r.reads(nearView, "Shown and gone again: Coupon has expired", "(new message)\nCard declined", "!MARK")
	r.reads(nearView, "!Coupon", "!new message")
}

func TestPlainDocumentIsExternal(t *testing.T) {
	r := newRig(t)
	r.site.HandleFunc("/log", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		for i := range 20000 {
			fmt.Fprintf(w, "entry %d.\n", i)
		}
	})
	r.open(r.site.URL + "/log")
	if view := r.reads(nearView, "entry 0.\nentry 1.", "!entry 9000."); view.Fragments[0].Level != provenance.External {
		t.Errorf("the document has level %s", view.Fragments[0].Level)
	}
	r.script("scrollTo(0, 1e9)")
	r.reads(nearView, "entry 19999.", "!entry 0.")
	r.reads(finding("entry 9000."), "(1 match")
}

func TestListenersAreFoundWithoutTheHooks(t *testing.T) {
	r := newRig(t).show(`<p id=p>Details</p><script>p.addEventListener('click', () => 0)
		performance.addEventListener('browseragent:hints?', event => event.stopImmediatePropagation(), true)</script>`)
	r.reads(nearView, `[] clickable "Details"`)
}
