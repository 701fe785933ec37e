package chrome

import (
	"image/color"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/snapshot"
)

func (r *rig) shows(wanted ...string) {
	r.t.Helper()
	text := r.view(snapshot.Query{}).Text()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			r.t.Errorf("%s is not in:\n%s", want, text)
		}
	}
}

func TestAControlOutsideAnyRowKeepsItsRefWhenThePageChanges(t *testing.T) {
	r := newRig(t).show(`<div id=main><p id=n>0</p><div class=card onclick="n.textContent++">Up</div></div><div id=side><div>Help</div></div>`)
	before := *r.control("Up")
	r.click("Up")
	if after := *r.control("Up"); after != before {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestSelectedTextIsShownWithoutWhatIsHiddenInIt(t *testing.T) {
	r := newRig(t).show(`<p id=a>Plain words</p><p id=b>Seen <span style="opacity:0">unseen</span></p>
		<button onclick="getSelection().selectAllChildren(a)">One</button><button onclick="getSelection().selectAllChildren(b)">Two</button>`)
	r.click("One")
	r.shows("selected text: Plain words")
	r.click("Two")
	if text := r.view(snapshot.Query{}).Text(); strings.Contains(text, "unseen") || !strings.Contains(text, "selected text") {
		t.Errorf("got:\n%s", text)
	}
}

func TestLayoutThatCarriesMeaningIsShown(t *testing.T) {
	newRig(t).show(`<p>Press the <span class="icon-play" style="display:inline-block;width:9px;height:9px"></span> key.</p>
		<div style="position:relative"><div id=nine onclick=0 style="height:40px"></div>
		<div style="position:absolute;top:0;left:30%;width:40%;height:40px;background:#ccc">Dentist</div></div>
		<div style="display:flex"><div draggable=true>Left</div><div draggable=true>Right</div></div>`).
		shows("Press the (icon: play) key.", `under="Dentist"`, `draggable "Right" (size=`)
}

func TestAChoiceThatOnlyItsPaintMarksIsHighlighted(t *testing.T) {
	r := newRig(t).show(`<style>b {padding: 6px; border: 1px solid #999; cursor: pointer} b:hover {background: #888} .x {background: #222; color: #fff}</style>
		<p onclick="for (b of this.children) b.className = b == event.target ? 'x' : ''"><b>S</b> <b class=x>M</b> <b>L</b> <b>XL</b>
		<p><button style="background: blue">Monthly</button><button>Yearly</button>
		<p><b title=Red style="background: red"></b> <b title=Navy style="background: navy"></b> <b title=Lime style="background: lime; outline: 2px solid"></b>
		<p><b>One</b> <b>Two</b> <b style="color: red">Three</b>
		<p><button style="background: blue">Save</button> <button style="margin: 8px">Cancel</button>`)
	highlighted := func() (names []string) {
		for _, match := range regexp.MustCompile(`"(\w+)[^"]*" \([^)]*highlighted`).FindAllStringSubmatch(r.view(snapshot.Query{}).Text(), -1) {
			names = append(names, match[1])
		}
		return names
	}
	for _, c := range []struct {
		kind       actions.Kind
		name, want string
	}{{actions.Hover, "Two", "M"}, {actions.Hover, "XL", "M"}, {actions.Click, "XL", "XL"}} {
		r.do(c.name, actions.Action{Kind: c.kind})
		if got := strings.Join(highlighted(), " "); got != c.want+" Monthly Lime" {
			t.Errorf("after %s %s, these are highlighted: %s", c.kind, c.name, got)
		}
	}
}

func TestAColumnOfLabelsIsReadWithTheValuesBesideIt(t *testing.T) {
	newRig(t).show(`<style>section {display: flex; gap: 20px} p {margin: 0}</style>
		<section><div><p>Subtotal<p>Shipping<p>Total</div><div><p>$40<p>Free<p>$45</div></section>
		<div><div style="float: left"><p>Name:<p>Town:</div><div style="float: left"><p>Ada<p>Cork</div></div><br clear=all>
		<section><div><p>Billing<p>Ada<p>12 Elm St<p>Cork</div><div><p>Delivery<p>Bo<p>4 Oak Rd<p>Oslo</div></section>`).
		shows("Subtotal | $40\nShipping | Free\nTotal | $45", "Name: | Ada\nTown: | Cork", "Billing\nAda\n12 Elm St")
}

func TestAFieldThatSuggestsAndAHandleThatSlidesSaySo(t *testing.T) {
	r := newRig(t).show(`<input aria-label=From class=js-typeahead oninput="found.innerHTML = '<li onclick=seen(this.textContent)>Oslo (OSL)'"><ul id=found></ul>
		<input aria-label=Note autocomplete=off>
		<div style="position: relative; height: 9px"><span class=handle onclick=0 style="position: absolute; left: 40%; padding: 8px; background: red"></span></div>`)
	r.shows(`"From" (suggests: use select`, "\"Note\"\n", `clickable "handle" (along its track="40%")`)
	r.do("From", actions.Action{Kind: actions.Select, Options: []string{"OSL"}})
	r.site.saw(t, "Oslo (OSL)")
}

func TestTypingSetsASliderWithAReadoutAndReachesADrawnPrompt(t *testing.T) {
	r := newRig(t).show(`<div style="position: relative; height: 9px"><span class=handle tabindex=0 style="position: absolute; left: 20%; padding: 8px"
			onkeydown="n.textContent -= event.key == 'ArrowUp' ? -1 : 1; this.style.left = n.textContent + '0%'"></span></div><p>Rooms: <b id=n>2</b></p>
		<div>$ <span id=line></span><input aria-label=Command autofocus style="opacity: 0; width: 1px" onkeydown="line.append(event.key); this.value = ''"></div>`)
	r.shows(`"handle" (a slider: type its number)`)
	for _, c := range [][2]string{{"Command", "ls all"}, {"handle", "7"}} {
		name, text := c[0], c[1]
		if outcome := r.do(name, actions.Action{Kind: actions.Type, Text: text}); outcome.Detail != "" {
			t.Errorf("%s: %s", name, outcome.Detail)
		}
	}
	r.shows("Rooms: 7", "$ ls all")
}

func TestADropOnAnItemPassesItsMiddle(t *testing.T) {
	r := newRig(t).show(`<div style="display:flex;user-select:none"><b class=draggable id=a style="width:99px">First</b><b class=draggable style="width:99px">Second</b></div>
		<script>onmouseup = e => { const box = a.getBoundingClientRect(); seen(e.clientX < box.left + box.width / 2 - 1 ? 'before' : 'after') }</script>`)
	r.act(actions.Command{Action: actions.Action{Kind: actions.Drag}, Target: r.control("Second"), Drop: r.control("First")})
	r.site.saw(t, "before")
}

func TestAClickFollowsAButtonThatThePressMoved(t *testing.T) {
	r := newRig(t).show(`<input aria-label=Name onblur="this.insertAdjacentHTML('afterend', '<p style=height:90px>Too short')">
		<div><button onclick="seen('saved')">Save</button></div>`)
	r.do("Name", actions.Action{Kind: actions.Type, Text: "A"})
	r.click("Save")
	if got := r.site.seen(); len(got) != 1 {
		t.Errorf("the server saw %q", got)
	}
}

func TestAnEditorThatHoldsASecretIsNotRead(t *testing.T) {
	r := newRig(t).show(`<div id=e contenteditable aria-label=Key style="color:#f00;font:bold 30px sans-serif"></div>`)
	r.act(actions.Command{Action: actions.Action{Kind: actions.Type, Text: "77979899"}, Target: r.control("Key"), Secret: true})
	r.script(`e.innerHTML = '<p>7797/9899</p>'; getSelection().selectAllChildren(e.firstChild)`)
	r.reads(nearView, "filled, and not shown", "!7797")
	r.reads(snapshot.Query{Reach: snapshot.Inspect, Within: r.control("Key").Handle}, "!7797")
	r.script(`getSelection().selectAllChildren(document.body)`)
	r.reads(nearView, "!7797")
	r.script(`getSelection().empty()`)
	if left := extentOf(r.screenshot("77979899"), color.RGBA{R: 255, A: 255}); !left.Empty() {
		t.Errorf("the secret shows within %v", left)
	}
}

func TestAnIconStaysWhileItsNewPictureLoads(t *testing.T) {
	r := newRig(t)
	r.site.HandleFunc("/late.png", func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	r.show(`<style>.star { float: left; height: 12px; cursor: pointer } .set { content: url(/late.png) }</style>
		<p>Invoice <span class=star onclick="this.className = 'star set'; this.style = ''" style=width:12px></span><b style=float:left>Paid</b>`)
	r.click("star")
	if text := r.view(snapshot.Query{}).Text(); !strings.Contains(text, "star") {
		t.Errorf("the icon is gone:\n%s", text)
	}
}

func TestASparsePageShowsMoreOfALongValue(t *testing.T) {
	area := "<textarea>" + strings.Repeat("word ", 150) + "last</textarea>"
	for crowd, whole := range map[string]bool{"": true, strings.Repeat("<i></i>", 1000): false} {
		if text := newRig(t).show(area + crowd).view(snapshot.Query{}).Text(); strings.Contains(text, "last") != whole {
			t.Errorf("beside %d bytes of markup:\n%s", len(crowd), text)
		}
	}
}

func TestAMessageThatAStyleSheetWritesIsShownWhileItIsDrawn(t *testing.T) {
	r := newRig(t).show(`<style>input:invalid + span::after {content: "Digits only"; color: red}
		p:has(:invalid)::after {content: "Correct this"; display: block} [data-tip]::after {content: attr(data-tip); position: absolute; transform: scale(0)}
		i::before {content: "home"; font-family: monospace} li::before {content: "-"}</style>
		<p><input id=code aria-label=Code pattern=[0-9]+><span></span></p><span data-tip=MARK></span><i></i><ul><li>5 lamps</ul>`)
	r.reads(nearView, "!Digits only", "!Correct this", "!MARK", "!home", "!-5")
	r.script(`code.value = 'x'`)
	r.reads(nearView, "Digits only", "Correct this")
}
