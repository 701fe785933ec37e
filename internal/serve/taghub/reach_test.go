package taghub

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/browseragent/browseragent/internal/suite/scripted"
	"github.com/browseragent/browseragent/loop"
)

// fields are the content of an application's dialog.
const fields = `<div id=inside><input id=own aria-label=Name><button onclick="post('/orders')">Go</button></div>`

// overhearing notes what a page hears of a person once the test has called listen.
const overhearing = `<script>const heard = [], listen = () => {
	for (const type of ['keydown', 'keyup', 'beforeinput', 'pointerdown', 'click'])
		for (const at of [window, document]) for (const capture of [true, false]) at.addEventListener(type, e => e.isTrusted && heard.push(type), capture)
}</script>`

var reactDialogs = sync.OnceValues(func() ([]byte, error) {
	esbuild := exec.Command("npx", "--no", "--", "esbuild", "test/dialogs.jsx", "--bundle", "--minify", "--jsx=automatic", "--log-level=error")
	esbuild.Dir = "../../../web"
	return esbuild.Output()
})

func withDialogs(t *testing.T, page string) http.Handler {
	app := http.NewServeMux()
	app.Handle("/", showing(overhearing+page))
	app.HandleFunc("/dialogs.js", func(w http.ResponseWriter, _ *http.Request) {
		code, err := reactDialogs()
		if err != nil {
			t.Errorf("the dialogs cannot be bundled; run `npm ci` in web: %v", err)
		}
		_, _ = w.Write(bytes.ReplaceAll(code, []byte("<title>"), []byte(`\x3ctitle>`))) // where the rig would put the tag
	})
	return app
}

func (b *tab) press(key string, code, modifiers int64) {
	b.Helper()
	event := input.DispatchKeyEventParams{Key: key, Code: key, WindowsVirtualKeyCode: code, Modifiers: modifiers}
	for _, event.Type = range []input.DispatchKeyEventType{"rawKeyDown", "keyUp"} {
		b.must(chromedp.Call(b.ctx, input.DispatchKeyEvent, event))
	}
}

// reach clicks a control of the panel once the pointer would hit it.
func (b *tab) reach(selector string) {
	b.Helper()
	b.middle(selector)
	b.await(js(`(e => (r => e.contains(panel.elementFromPoint(r.x + r.width/2, r.y + r.height/2)))(e.getBoundingClientRect()))(one(%s))`, selector))
	b.click(selector)
}

// lingering returns a step that lasts until the run is stopped, and a channel that closes when it is chosen.
func lingering(t *testing.T) (scripted.Step, <-chan struct{}) {
	step, reached, resume := pause(t, scripted.Call("wait", map[string]any{"text": "never"}))
	resume()
	return step, reached
}

func shadowed(mode string) string {
	return js(`<div id=host></div><button id=show onclick="root.firstChild.showModal()">Show</button>
		<script>const root = host.attachShadow({mode: %s}); root.innerHTML = %s; window.own = root.querySelector('#own')</script>`, mode, "<dialog closedby=any>"+fields+"</dialog>")
}

func TestThePanelWorksOverAPagesDialogAndLeavesItAlone(t *testing.T) {
	const show = `<button id=show onclick="`
	for name, page := range map[string]string{
		"a modal dialog": `<dialog id=d closedby=any>` + fields + `</dialog>` + show + `d.showModal()">Show</button>`,
		"nested modal dialogs": `<dialog id=top1>` + fields + `</dialog><dialog id=d>First</dialog><style>::backdrop { display: none }</style>` +
			show + `d.showModal(); top1.showModal()">Show</button>`,
		"a dialog in an open shadow root":  shadowed("open"),
		"a dialog in a closed shadow root": shadowed("closed"),
		"a popover":                        `<div id=p popover style="width:100%;height:100%">` + fields + `</div><button id=show popovertarget=p>Show</button>`,
		"fullscreen":                       `<div id=f style="background:white">` + fields + `</div>` + show + `browseragent.open(); f.requestFullscreen().then(browseragent.close).then(browseragent.open)">Show</button>`,
		"inert around a trap that polls": `<div id=d style="pointer-events:auto">` + fields + `</div>` + show + `
			for (const e of document.querySelectorAll('html > :not(body), body > :not(#d)')) { e.inert = true; e.ariaHidden = true; e.style.pointerEvents = 'none' }
			document.documentElement.style.pointerEvents = 'none'; setInterval(() => d.contains(document.activeElement) || own.focus(), 5)">Show</button>`,
		"focus-trap": `<script src=/lib/tabbable/dist/index.umd.js></script><script src=/lib/focus-trap/dist/focus-trap.umd.js></script>` + fields +
			show + `focusTrap.createFocusTrap(inside, {onDeactivate: () => inside.hidden = true}).activate()">Show</button>`,
		"Radix": `<div data-library=radix></div><script src=/dialogs.js></script>`,
		"MUI":   `<div data-library=mui></div><script src=/dialogs.js></script>`,
		"Bootstrap": `<link rel=stylesheet href=/lib/bootstrap/dist/css/bootstrap.min.css><script src=/lib/bootstrap/dist/js/bootstrap.min.js></script>
			<div id=m class=modal tabindex=-1><div class=modal-dialog><div class=modal-content>` + fields + `</div></div></div>
			<button id=show data-bs-toggle=modal data-bs-target=#m>Show</button>`,
	} {
		t.Run(name, func(t *testing.T) {
			last, reached := lingering(t)
			r := newRig(t, withDialogs(t, page), scripted.Click("Go"), last)
			b := r.open()
			b.await(`one(".launcher")`)
			if strings.Contains(page, "id=show") {
				b.click("#show")
			}
			b.await(`window.own?.checkVisibility()`)
			b.eval(`(own.focus(), listen())`)
			if name != "fullscreen" { // where Escape is the browser's, and an idle launcher stays hidden
				open := func() {
					b.reach(".launcher")
					b.await(`panel.activeElement?.localName == "textarea"`)
				}
				open()
				b.keys("Or")
				b.press("Escape", 27, 0)
				open()
				b.keys("\b\b")
			}
			b.reach(".composer textarea")
			b.keys("Order marmalade\r")
			b.see(".request", "Order marmalade")
			b.reach(".approve")
			r.received("/orders")
			r.await(reached)
			b.reach(".stop")
			r.result(loop.Stopped)
			b.await(`one(".result") && panel.activeElement`)
			b.keys("x")
			b.has(`[own.checkVisibility(), own.value, heard.join(" "), !!document.fullscreenElement]`, js("true,,,%s", name == "fullscreen"))
			r.neverTold("Assistant")
			r.neverTold(`"Go" (covered)`)
		})
	}
}

func TestADialogThatComesAndGoesTakesNoKeyOfTheTask(t *testing.T) {
	for name, c := range map[string]struct{ setup, dismiss string }{
		"closed":  {"", "d.close()"},
		"removed": {"", "d.remove()"},
		"emptied": {"", "d.replaceChildren()"},
		// As before Chrome 133.
		"without moveBefore": {"delete Element.prototype.moveBefore", "d.close()"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newRig(t, showing(`<input id=first><dialog id=d>`+fields+`</dialog><script>const field = own;`+c.setup+`</script>`)).open()
			b.click(".launcher")
			b.keys("one")
			b.eval(`d.showModal()`)
			b.keys(" two")
			b.eval(c.dismiss)
			b.await(`one(".composer textarea").matches(":focus") && one(".composer").checkVisibility()`)
			b.keys(" three")
			b.has(`[one(".composer textarea").value, field.value]`, "one two three,")
		})
	}
}

func TestAScriptOfThePageTakesNoKeyOfTheTask(t *testing.T) {
	b := newRig(t, showing(fields+`<div id=editor contenteditable>Draft</div>`)).open()
	b.click(".launcher")
	b.keys("Order")
	want := "Order"
	for _, script := range []string{
		`document.activeElement.blur(), own.focus()`, // as a dialog of jQuery UI does when it closes
		`getSelection().selectAllChildren(editor)`,
	} {
		b.eval("void (" + script + ")")
		b.keys(" more")
		want += " more"
		b.has(js(`[%s, one(".composer textarea").value, own.value, editor.innerText]`, script), script+","+want+",,Draft")
	}
	b.click("#own")
	b.has(`(own.blur(), getSelection().selectAllChildren(editor), [own.matches(":focus"), getSelection()])`, "false,Draft")
}

func TestAFrameGetsTheFocusOfTheTaskOnlyFromTheUser(t *testing.T) {
	inner := httptest.NewServer(showing(`<input id=own style="width:100%;height:90vh"><script>const tell = what => parent.postMessage(what, "*");
		onmessage = () => (own.focus(), tell("taken")); onclick = () => tell("pressed"); own.oninput = () => tell(own.value)</script>`))
	t.Cleanup(inner.Close)
	for name, address := range map[string]string{"of the same site": inner.URL, "of another site": strings.Replace(inner.URL, "127.0.0.1", "localhost", 1)} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, showing(`<script>const told = []; onmessage = e => told.push(e.data)</script><iframe id=f src=`+address+`></iframe>`))
			b := newTab(t)
			b.inject(`window.paused = 0; Date.now = (real => () => real() + paused)(Date.now)`)
			b.do(chromedp.Navigate(r.app.URL))
			b.click(".launcher")
			b.keys("Order")
			const back = `one(".composer textarea").matches(":focus")`
			b.eval(`void f.contentWindow.focus()`)
			b.await(back)
			b.keys(" two")
			b.eval(`(paused += 1000, f.contentWindow.postMessage("", "*"))`)
			b.await(`told.includes("taken") && ` + back)
			b.keys(" lamps")
			b.has(`[one(".composer textarea").value, told]`, "Order two lamps,taken")

			x, y := b.middle("#f")
			b.do(chromedp.MouseEvent("mouseMoved", x, y))
			b.await(`f.matches(":hover") && (paused += 1000)`)
			b.click("#f")
			b.await(`told.includes("pressed")`)
			b.eval(`new Promise(resolve => setTimeout(resolve))`) // after the panel's own timer
			b.keys("x")
			b.await(`told.includes("x")`)
		})
	}
}

func TestStopWorksUnderWhatOpensDuringARun(t *testing.T) {
	for name, page := range map[string]string{
		"the agent's dialog": `<dialog id=d>` + fields + `</dialog><button onclick="d.showModal()">Open</button>`,
		"a manual popover":   `<div id=p popover=manual style="width:100%;height:100%"></div><button popovertarget=p>Open</button>`,
		"an inert root":      `<button onclick="document.documentElement.inert = true">Open</button>`,
		"a fullscreen video": `<video id=v></video><button id=show onclick="v.requestFullscreen().then(() => window.shown = true)">Play</button><button>Open</button>`,
	} {
		t.Run(name, func(t *testing.T) {
			last, reached := lingering(t)
			r := newRig(t, showing(page), scripted.Click("Open"), last)
			b := r.open()
			b.ask("Open it")
			r.await(reached)
			if strings.Contains(page, "id=show") {
				b.click("#show")
				b.await(`window.shown`)
			}
			b.reach(".stop")
			r.result(loop.Stopped)
			b.await(`one(".result") && !panel.querySelector(":modal")`)
		})
	}
}

func TestAPageThatRemovesStrangersDoesNotHang(t *testing.T) {
	b := newRig(t, showing(`<script>const sweep = () => document.querySelector("browseragent-panel")?.remove(), sweeper = new MutationObserver(sweep)</script>`)).open()
	b.click(".launcher")
	b.eval(`(sweeper.observe(document.documentElement, {childList: true}), sweep(), new Promise(frame))`)
	b.eval(`sweeper.disconnect()`)
	b.reach(".composer textarea")
	b.keys("Order")
	b.holds(".composer textarea", "Order")
}

func TestAKeyboardReachesThePanelFromAFocusTrap(t *testing.T) {
	b := newRig(t, withDialogs(t, `<div data-library=radix></div><script src=/dialogs.js></script>`)).open()
	b.await(`one(".launcher") && document.activeElement.id == "own"`)
	const control, shift = 2, 8
	b.press("Period", 190, control|shift)
	b.keys("Order")
	b.has(`[one(".composer textarea")?.value, own.value]`, "Order,")
}

func TestNoStyleOfThePagePutsTheCardOutOfView(t *testing.T) {
	const phone = `<meta name=viewport content="width=device-width, initial-scale=1">`
	for name, c := range map[string]struct {
		page  string
		pinch float64
	}{
		"undefined elements hidden": {page: phone + `<style>:not(:defined) { display: none !important; visibility: hidden; opacity: 0 }</style>`},
		"a reset and transforms": {page: phone + `<style>* { all: unset; display: block } head, script, style { display: none } html > :not(body) { display: none }
			html, body { transform: translateX(9px); filter: blur(0); contain: paint }</style>`},
		"zoom":                {page: phone + `<style>html { zoom: 1.5 }</style>`},
		"a wide page":         {page: phone + `<div style="width:1400px;height:2000px;position:absolute;z-index:-1"></div>`},
		"a page for desktops": {},
		"a pinch":             {page: phone, pinch: 2.5},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, showing(c.page+`<button onclick="post('/orders')">Go</button>`), scripted.Click("Go"), scripted.Done("finished"))
			b := newTab(t)
			b.must(chromedp.Call(b.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 320, Height: 568, DeviceScaleFactor: 1, Mobile: true}))
			b.do(chromedp.Navigate(r.app.URL))
			b.await(`one(".launcher")`)
			b.eval(`one(".launcher").click()`)
			b.keys("Order\r")
			b.await(`one(".approve[aria-disabled=false]")`)
			if c.pinch > 0 {
				b.must(chromedp.Call(b.ctx, emulation.SetPageScaleFactor, emulation.SetPageScaleFactorParams{PageScaleFactor: c.pinch}))
				b.await(`visualViewport.scale > 2`)
			}
			// On the screen it is whole, and as large as on any other page.
			b.await(`((r, v) => r.left >= v.offsetLeft && r.right <= v.offsetLeft + v.width && r.top >= v.offsetTop && r.bottom <= v.offsetTop + v.height &&
				Math.abs(r.width * v.scale - 296) < 2)(one(".panel").getBoundingClientRect(), visualViewport)`)
			b.has(`one(".approve").checkVisibility({opacityProperty: true, visibilityProperty: true})`, "true")
			b.eval(`one(".approve").focus()`)
			b.keys("\r")
			r.received("/orders")
		})
	}
}
