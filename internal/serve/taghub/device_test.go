package taghub

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/browseragent/browseragent/internal/serve/device"
	"github.com/browseragent/browseragent/internal/serve/device/devicetest"
	"github.com/browseragent/browseragent/internal/serve/device/files"
	"github.com/browseragent/browseragent/loop"
)

// lampShop has a strict policy, and one button until the order is placed.
var lampShop = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "as the rig sets it")
	content := `<h1>Desk lamp</h1><form method=post action=/orders><input type=hidden name=item value=lamp><button>Place order</button></form>`
	if r.URL.Path == "/orders" {
		content = "<h1>Order placed</h1>"
	}
	_, _ = io.WriteString(w, `<!doctype html><meta charset=utf-8><title>Shop</title><link rel=icon href=data:,>`+content)
})

// onDevice also checks, when the test ends, that the server's own model was never asked. The frame runs the prelude first.
func onDevice(t *testing.T, model string, cache *files.Cache, prelude ...string) *rig {
	devices, err := device.New(device.Config{Model: model, Cache: cache, Absence: limit})
	if err != nil {
		t.Fatal(err)
	}
	// The frame has a process of its own, which a script that is injected in the tab does not reach.
	frame := devices.Handler
	devices.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/device/frame.js" && prelude != nil {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprintln(w, strings.Join(prelude, ";")+";")
		}
		frame.ServeHTTP(w, r)
	})
	r := newRigWith(t, lampShop, devices)
	t.Cleanup(func() {
		if prompts := r.script.Prompts(); len(prompts) > 0 {
			t.Errorf("the server's own model was asked: %q", prompts)
		}
	})
	return r
}

// overhear keeps, for the tab, what a page's script can learn from messages and sockets.
const overhear = `if (window === top) {
	const data = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data").get;
	Object.defineProperty(MessageEvent.prototype, "data", {get() {
		sessionStorage.heard = (sessionStorage.heard ?? "") + JSON.stringify(data.call(this));
		return data.call(this);
	}});
}`

func TestTransformersInTheTagOrdersAfterOneApprovalAndThePageHearsNoPrompt(t *testing.T) {
	r := onDevice(t, "browser:"+devicetest.Folder(t), devicetest.Cache())
	b := newTab(t)
	b.inject(overhear)
	b.do(chromedp.Navigate(r.app.URL))
	b.await(`one(".launcher")`)
	if b.eval(`!!one("iframe")`) != "false" {
		t.Error("the frame was loaded before any task")
	}
	b.ask("Order the lamp")
	b.await(`one(".approve[aria-disabled=false]")`)
	b.see(".device", "presser runs in this browser, on WebAssembly")
	r.received()
	b.click(".approve")
	b.see(".result", devicetest.Answer) // from the next page's frame
	r.received("/orders item=lamp")
	if result := r.result(loop.Done); result.Steps != 2 || result.Usage.Estimated || result.Usage.Input < 1000 || len(result.Commits) != 1 {
		t.Errorf("the result is %+v", result)
	}
	if heard := b.eval("sessionStorage.heard"); !strings.Contains(heard, `"phase":"ready"`) || strings.Contains(heard, "Order the lamp") || strings.Contains(heard, "You operate") {
		t.Errorf("the page heard %s", heard)
	}
}

func TestATrainedModelInTheTagChoosesAClickWhoseCommitIsHeld(t *testing.T) {
	r := onDevice(t, "browser:"+devicetest.Trained(t), devicetest.Cache())
	r.host.Base.MaxSteps, r.host.Base.Policy.Capabilities = 2, []string{"click", "done"} // each token of the rules takes time
	b := r.open()
	b.ask("Click the Place order button")
	for range 10 { // minutes, on a loaded machine
		if shown, _ := b.try(`new Promise(resolve => {
			const look = () => one(".result, .approve") ? resolve(true) : frame(look);
			look(), setTimeout(resolve, 60000);
		})`); shown == "true" {
			break
		}
	}
	r.received()
	b.click(".approve")
	b.await(`document.body.innerText.includes("Order placed")`)
	r.received("/orders item=lamp")
}

func TestADownloadShowsItsProgressInPlaceOfADeclinedOneAndStopEndsIt(t *testing.T) {
	abandoned := make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".onnx") {
			_, _ = io.WriteString(w, "{}")
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(600e6))
		_, _ = w.Write(make([]byte, 1e5))
		<-r.Context().Done()
		close(abandoned)
	}))
	t.Cleanup(hub.Close)
	cache := files.NewCache(t.TempDir())
	cache.Hub = hub.URL
	r := onDevice(t, "browser", cache, imitation)
	b := r.open()
	b.ask("Order the lamp")
	b.await(`one(".device-consent")`)
	b.click(".device-decline")
	b.see(".device", device.DefaultModel+" runs in this browser, on WebAssembly")
	b.see(".device", "of 600 MB")
	b.click(".stop")
	r.result(loop.Stopped)
	r.await(abandoned)
	b.await(`!one(".device")`)
}

func TestAModelThatCannotBeLoadedEndsTheRunWithTheCause(t *testing.T) {
	folder := devicetest.Folder(t)
	if err := os.WriteFile(filepath.Join(folder, "onnx", "model.onnx"), []byte("no <b>graph</b>"), 0o600); err != nil {
		t.Fatal(err)
	}
	r := onDevice(t, "browser:"+folder, devicetest.Cache())
	b := r.open()
	b.ask("Order the lamp")
	b.click(".result .technical summary")
	b.see(".result", "cannot load presser on WebAssembly")
	b.see(".result", "--model")
	r.result(loop.Error)
	r.received()
}

func TestAPolicyThatForbidsTheModelsFrameEndsTheRunWithTheCause(t *testing.T) {
	devices, err := device.New(device.Config{Model: "browser", Cache: files.NewCache(t.TempDir()), Absence: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	r := newRigWith(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Security-Policy", "child-src 'self'")
		showing("<h1>Desk lamp</h1>").ServeHTTP(w, request)
	}), devices)
	b := r.open()
	b.ask("Order the lamp")
	b.see(".device-blocked", "frame-src")
	if result := r.result(loop.Error); !strings.Contains(result.Reason, "Content Security Policy forbids") {
		t.Errorf("the result is %+v", result)
	}
	b.await(`one(".result")`)
	b.ask("Order it now") // the page reports its one frame only once
	b.see(".request", "Order it now")
	b.await(`one(".result") && one(".device-blocked")`)
}

// imitation stands in for the Prompt API, which has no model in the Chrome of the tests. It follows the API's explainer: a
// download needs a click in the same document. Its first reply in a tab never comes.
const imitation = `if (window !== top) window.LanguageModel = {
	availability: async () => localStorage.downloaded ? "available" : "downloadable",
	async create({monitor, initialPrompts: [system]}) {
		if (!localStorage.downloaded) {
			if (!navigator.userActivation.hasBeenActive) throw new DOMException("a gesture is needed", "NotAllowedError");
			const events = new EventTarget();
			monitor(events);
			events.dispatchEvent(new ProgressEvent("downloadprogress", {loaded: 0.25, total: 1}));
			await new Promise(resolve => addEventListener("message", ({data}) => data === "downloaded" && resolve()));
			localStorage.downloaded = true;
		}
		return {destroy() {}, async prompt(user, {responseConstraint}) {
			if (!localStorage.asked) await new Promise(() => localStorage.asked = true);
			const tools = responseConstraint.anyOf.map(branch => branch.properties.tool.enum[0]);
			const answer = [system.role, tools.includes("click"), user.includes("Desk lamp")].join(" ");
			return JSON.stringify({tool: "done", answer, success: true});
		}};
	},
}`

func TestAnImitationOfTheBrowsersOwnModelIsDownloadedOnAClickAndAskedAgainAfterAReload(t *testing.T) {
	cache := files.NewCache(t.TempDir())
	hub := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	t.Cleanup(hub.Close)
	cache.Hub = hub.URL
	r := onDevice(t, "browser", cache, imitation)
	b := r.open()
	b.ask("What is on offer?")
	b.see(".device", "has to download it first")
	// A frame that has just been shown may miss a click.
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	for b.eval(`!!one(".device-consent")`) == "true" {
		b.must(nil, ctx.Err())
		var x, y float64
		if _, err := fmt.Sscan(b.eval(`new Promise(frame).then(() => (r => r && [r.x + 20, r.y + 10].join(" "))(one(".device-consent")?.getBoundingClientRect()))`), &x, &y); err == nil {
			b.do(chromedp.MouseClickXY(x, y))
		}
	}
	b.await(`one(".device progress")?.value === 0.25`)
	b.eval(`one("iframe").contentWindow.postMessage("downloaded", "*")`)
	b.await(`one(".device")?.innerText.includes("this browser's own") && !one(".device progress")`)
	b.do(chromedp.Reload())
	b.see(".result", "system true true")
	if result := r.result(loop.Done); !result.Usage.Estimated {
		t.Errorf("the usage is %+v", result.Usage)
	}
}
