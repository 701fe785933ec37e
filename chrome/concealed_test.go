package chrome

import (
	"strings"
	"testing"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/snapshot"
)

func TestAFieldThatReshapesASecretIsNotRead(t *testing.T) {
	r := newRig(t).show(`<input aria-label=Card maxlength=7 oninput="value = value.replace(/^(\d{4})(\d)/, '$1/$2'); seen(value)">
		<p><input aria-label="Digit 1" maxlength=1><input aria-label="Digit 2" maxlength=1><input aria-label="Digit 3" maxlength=1>`)
	shown := ""
	for name, secret := range map[string]string{"Card": "7797989996", "Digit 1": "779"} {
		command := actions.Command{Action: actions.Action{Kind: actions.Type, Text: secret}, Target: r.control(name), Secret: true}
		shown += r.act(command).Detail
	}
	r.site.saw(t, "7797/98")
	shown += r.view(snapshot.Query{}).Text() + r.view(snapshot.Query{Reach: snapshot.Inspect, Within: r.control("Card").Handle}).Text()
	if strings.Contains(shown, "7797/") || strings.Contains(shown, "value") || strings.Count(shown, "filled, and not shown") < 4 {
		t.Errorf("got:\n%s", shown)
	}
	if found := r.view(snapshot.Query{Reach: snapshot.Find, Text: "7797"}); len(found.Controls) > 0 {
		t.Errorf("find can probe the secret:\n%s", found.Text())
	}
}

func TestAnEditorBuiltOnEditContextTakesText(t *testing.T) {
	r := newRig(t).show(`<div style="position:relative;height:200px;isolation:isolate">
		<div id=sink role=textbox aria-label=Source tabindex=0 style="position:absolute;z-index:-10;width:0;height:18px"></div>
		<pre id=lines style="height:100%;margin:0">old text</pre></div><script>
		let all = false; const set = text => seen(lines.textContent = text);
		sink.editContext = new EditContext();
		sink.onkeydown = e => { if (e.key == 'Backspace' && all) set(''); all = e.key == 'a' || all && e.key == 'Control' };
		sink.onpaste = e => { e.preventDefault(); set(lines.textContent + e.clipboardData.getData('text')) };
		</script>`)
	if outcome := r.do("Source", actions.Action{Kind: actions.Type, Text: "one\ntwo"}); outcome.Detail != "" {
		t.Error(outcome.Detail)
	}
	r.site.saw(t, "one\ntwo")
}

func TestControlsWithNoBoxOfTheirOwnAreOffered(t *testing.T) {
	r := newRig(t).show(`<div id=h>Slotted</div><svg><line x1=0 y1=9 x2=90 y2=9 stroke=red stroke-width=9 role=button aria-label=Rule onclick="seen('line')"/></svg>
		<script>h.attachShadow({mode: 'closed'}).innerHTML = '<button onclick=seen(1)><slot></slot></button>'</script>`)
	r.click("Slotted")
	r.site.saw(t, "1")
	if outcome := r.click("Rule"); outcome.Status == actions.NotDispatched {
		t.Fatal(outcome.Detail)
	}
	r.site.saw(t, "line")
}

func TestAStepWaitsForAnAnimationInAShadowTree(t *testing.T) {
	r := newRig(t).show(showScript + `<div id=h></div><button onclick="p.animate({opacity: [1, 0.5]}, 500).onfinish = show">Go</button>
		<script>const p = h.attachShadow({mode: 'open'}).appendChild(document.createElement('p'))</script>`)
	r.click("Go")
	if text := r.view(snapshot.Query{}).Text(); !strings.Contains(text, "It happened") {
		t.Errorf("the observation came too early:\n%s", text)
	}
}

// An editor made of blocks widens select-all to every block when the field is empty or already selected.
func TestTypingIntoOneBlockLeavesTheOthers(t *testing.T) {
	r := newRig(t).show(`<div id=page tabindex=-1><p contenteditable aria-label=One>First</p><p contenteditable aria-label=Two>Second</p>
		<p contenteditable aria-label=Three>&#xfeff;</p></div><button onclick="seen(page.innerText.replace(/[\s\ufeff]+/g, ' ').trim())">Show</button><script>
		page.onkeydown = e => {
			const text = e.target.textContent.replace('\ufeff', '');
			if (e.ctrlKey && e.key == 'a' && String(getSelection()).replace('\ufeff', '') == text) { e.preventDefault(); page.focus() }
			if (e.key == 'Backspace' && e.target == page) page.replaceChildren();
		}</script>`)
	r.do("Two", actions.Action{Kind: actions.Type, Text: "Changed"})
	r.do("Three", actions.Action{Kind: actions.Type, Text: "Added"})
	r.click("Show")
	r.site.saw(t, "First Changed Added")
}

func TestAKeyCanBePressedSeveralTimes(t *testing.T) {
	r := newRig(t).show(`<input type=range aria-label=Level value=10 onchange="value == 17 && seen(value)">`)
	r.do("Level", actions.Action{Kind: actions.Press, Key: "ArrowRight", Times: 7})
	r.site.saw(t, "17")
}

func TestAFormsObjectionDoesNotQuoteAPartOfASecret(t *testing.T) {
	r := newRig(t).show(`<form><input type=email aria-label=Address maxlength=7><button>Send</button></form>`)
	r.act(actions.Command{Action: actions.Action{Kind: actions.Type, Text: "swordfish"}, Target: r.control("Address"), Secret: true})
	if detail := r.click("Send").Detail; !strings.Contains(detail, "did not submit") || strings.Contains(detail, "sword") {
		t.Errorf("the detail is %q", detail)
	}
}
