package chrome

import (
	"testing"

	"github.com/browseragent/browseragent/actions"
)

func TestClickReachesItsTarget(t *testing.T) {
	const button = `<button onclick="note(event.isTrusted && 'hit')">Go</button>`
	const gap = `<div style="height:2000px"></div>`
	hit := func(name, html string) inputCase { return inputCase{name, html, moves{clickOn("Go")}, "hit"} }
	runInputCases(t, []inputCase{
		hit("plain", button),
		hit("far down a smoothly scrolling page", `<style>html{scroll-behavior:smooth}</style>`+gap+button+gap),
		hit("in nested scrollers", gap+`<div style="height:200px;overflow:auto">`+gap+
			`<div style="width:200px;overflow:auto"><div style="margin-left:900px">`+button+`</div></div></div>`),
		hit("under a tall sticky header", `<div style="position:sticky;top:0;height:65vh;background:#eee" onclick="note('header')">Menu</div>`+gap+button+gap),
		hit("under a footer", `<div style="height:calc(100vh - 40px)"></div>`+button+gap+
			`<div style="position:fixed;inset:auto 0 0;height:90px;background:#eee" onclick="note('footer')">Offers</div>`),
		hit("mostly covered", `<button style="width:200px" onclick="note('hit')">Go</button>
			<div style="position:fixed;inset:0 auto 0 0;width:190px" onclick="note('cover')"></div>`),
		hit("with no box of its own", `<a href="#" style="display:contents" onclick="note('hit')"><b>Go</b></a>`),
		hit("sliding in", `<style>@keyframes in{from{translate:900px}} button{animation:in .4s}</style>`+button),
		hit("never still", `<style>@keyframes pulse{to{translate:9px}} button{animation:pulse .3s infinite alternate}</style>`+button),
		hit("around another control", `<div role=button aria-label=Go style="width:300px;padding:20px;text-align:center" onclick="note('hit')">
			A lamp<br><button onclick="event.stopPropagation();note('deleted')">Delete</button><br>In stock</div>`),
		hit("slotted into a closed root", `<x-button id=h>Go</x-button><script>const r = h.attachShadow({mode:'closed'});
			r.innerHTML = '<button><slot></slot></button>'; r.firstChild.onclick = () => note('hit')</script>`),
		hit("stepping aside once", `<button onpointerover="this.onpointerover=null;style.marginLeft='300px'" onclick="note('hit')">Go</button>
			<script>document.documentElement.onmousedown = e => e.target.localName == 'button' || note('missed')</script>`),
		hit("an area of a picture", `<img usemap=#m width=300 height=200 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
			<map name=m><area shape=circle coords=250,40,20 href=# alt=Go onclick="note('hit')"></map>`),
		{"covered, in a form whose fields hide its properties", `<form style=display:contents onsubmit="return false"><input name=children><input name=contains>` + button + `</form>`,
			moves{clickOn("Go"), clickOn("Go").after(`document.forms[0].insertAdjacentHTML('beforeend', '<p style=position:fixed;inset:0;margin:0>Wait')`).refused(`"Wait"`)}, "hit"},
		hit("a ring", `<svg height=200><circle cx=90 cy=90 r=80 fill=none stroke=red role=button aria-label=Go onclick="note('hit')"/></svg>`),
		{"wrapped over two lines", `<p style="width:20ch;font:16px/60px monospace" onclick="event.target == this && note('text')">aaaaaaaaaaaaaaa <a href="#" onclick="note('hit')">two lines</a> bbbbbbbbbbbb`,
			moves{clickOn("two lines")}, "hit"},
		{"shown only under the pointer", `<style>nav a{display:none} nav:hover a{display:inline}</style>
			<nav><button>Products</button><a href="#" onclick="note('hit')">Lamps</a></nav><p><button>Away</button>`,
			moves{moveOn(actions.Hover, "Products"), clickOn("Lamps").seenBefore(moveOn(actions.Hover, "Away"))}, "hit"},
	})
}

func TestClickThroughFrames(t *testing.T) {
	const inner = `<div style="height:700px"></div><button onclick="note('hit')">Go</button><input aria-label=Card oninput="value == '42' && note(value)"><div style="height:700px"></div>`
	steps := moves{clickOn("Go"), typeIn("Card", "42")}
	runInputCases(t, []inputCase{
		{"same site", embedded("", "border:25px solid;padding:15px", inner), steps, "hit 42"},
		{"cross-site and far down", `<div style="height:1800px"></div>` + embedded(otherSite, "margin-left:300px;border:25px solid", inner), steps, "hit 42"},
		{"scaled and turned", `<div style="transform:scale(.6);margin:80px">` + embedded(otherSite, "rotate:30deg", inner) + `</div>`, steps, "hit 42"},
		{"there and back", `<div style="height:900px"></div>` +
			embedded(otherSite, "width:500px;height:300px", `<div style="height:500px"></div>`+embedded(thisSite, "", inner)), steps, "hit 42"},
		{"covered in the parent", embedded(otherSite, "", `<button onclick="note('hit')">Go</button>`),
			moves{clickOn("Go").after(coverAll).refused(`covered by an element that reads "Subscribe"`)}, ""},
	})
}

const coverAll = `document.body.insertAdjacentHTML('beforeend', '<div style="position:fixed;inset:0" onclick="note(1)">Subscribe</div>')`

func TestClickIsRefused(t *testing.T) {
	const html = `<ul><li><span id=who>Alice</span> <button id=b onclick="note('hit')">Open</button><li>Bruno <button>Edit</button></ul>`
	refused := func(name, script, why string) inputCase {
		return inputCase{name, html, moves{clickOn("Open").after(script).refused(why)}, ""}
	}
	runInputCases(t, []inputCase{
		refused("gone", `b.remove()`, "gone"),
		refused("renamed", `b.textContent = 'Delete'`, "stale"),
		refused("another row", `who.textContent = 'Carla'`, "stale"),
		refused("another row once scrolled to", `document.body.style.paddingTop = '3000px'; onscroll = () => who.textContent = 'Carla'`, "stale"),
		refused("disabled", `b.disabled = true`, "disabled"),
		refused("said to be disabled", `b.ariaDisabled = true`, "disabled"),
		refused("covered", coverAll, `covered by an element that reads "Subscribe"`),
		refused("behind a dialog", `document.body.insertAdjacentHTML('beforeend', '<dialog id=d>Stay?</dialog>'); d.showModal()`, `a dialog that reads "Stay?"`),
		refused("covered as the pointer arrives", `b.onpointerover = () => `+coverAll, `"Subscribe"`),
	})
}

func TestClickThatGoesAstraySaysSo(t *testing.T) {
	runInputCases(t, []inputCase{{"into a frame", `<button onpointerover="f.style.top = 0" onclick="note('hit')">Go</button>
		<iframe id=f style="position:fixed;left:0;top:200px"></iframe>`, moves{clickOn("Go").says("may have gone to a frame")}, ""}})
}

func TestKindsOfClick(t *testing.T) {
	const html = `<button ondblclick="note('double')" oncontextmenu="note('menu');return false"
		onclick="event.shiftKey && event.ctrlKey && note('held')">Go</button><br>
		<canvas role=img aria-label=Map tabindex=0 width=200 height=1500 onclick="note(event.offsetX + ',' + event.offsetY)"
		onmousemove="event.offsetX == 7 && note('over')"></canvas>`
	click := func(name string, a actions.Action) move { a.Kind = actions.Click; return move{name: name, Action: a} }
	runInputCases(t, []inputCase{
		{"double", html, moves{click("Go", actions.Action{Button: "double"})}, "double"},
		{"right", html, moves{click("Go", actions.Action{Button: "right"})}, "menu"},
		{"with keys held", html, moves{click("Go", actions.Action{Hold: "ctrl+Shift"})}, "held"},
		{"with a key that cannot be held", html, moves{click("Go", actions.Action{Hold: "Q"}).refused("cannot be held")}, ""},
		{"at a point out of view", html, moves{click("Map", actions.Action{At: &actions.Point{X: 30, Y: 1400}})}, "30,1400"},
		{"outside the element", html, moves{click("Map", actions.Action{At: &actions.Point{X: 300, Y: 5}}).refused("200 by 1500")}, ""},
		{"hover at a point", html, moves{{name: "Map", Action: actions.Action{Kind: actions.Hover, At: &actions.Point{X: 7, Y: 9}}}}, "over"},
	})
}

func TestScroll(t *testing.T) {
	const tall = `<div style="height:3000px;width:3000px">Text</div>`
	const box = `<div id=box role=region aria-label=Box style="height:200px;width:300px;overflow:auto"><button>Inside</button>` + tall + `</div>`
	runInputCases(t, []inputCase{
		{"the page", tall, moves{
			scrollIn("", "up").says("already at its top"),
			scrollIn("", "down").leaves(`scrollY > innerHeight / 2 && scrollY < innerHeight`),
			scrollIn("", "bottom"), scrollIn("", "down").says("already at its bottom"),
			scrollIn("", "top").leaves(`scrollY == 0`), scrollIn("", "right").leaves(`scrollX > 0`),
		}, ""},
		{"clear of a pinned header", `<div style="position:fixed;inset:0 0 auto;height:50vh">Menu</div>` + tall,
			moves{scrollIn("", "down").leaves(`scrollY > 0 && scrollY < innerHeight / 2`)}, ""},
		{"the box that a ref names or lies in", box + tall, moves{
			scrollIn("Box", "down").leaves(`box.scrollTop > 100 && box.scrollTop < 200 && scrollY == 0`),
			scrollIn("Box", "top"), scrollIn("Inside", "right").leaves(`box.scrollLeft > 0 && scrollX == 0`),
		}, ""},
		{"the main box of a page that is still", `<div style="height:50px;width:50px;overflow:auto">` + tall + `</div>` + box,
			moves{scrollIn("", "down").leaves(`box.scrollTop > 0`)}, ""},
		{"an open dialog", tall + `<dialog id=d>` + box + `</dialog><script>d.showModal()</script>`,
			moves{scrollIn("", "down").leaves(`box.scrollTop > 0 && scrollY == 0`)}, ""},
		{"what answers only the wheel", `<div role=button style="height:200px" onwheel="note(event.deltaY > 0)">Map</div>`,
			moves{scrollIn("Map", "down").says("wheel")}, "true"},
	})
}
