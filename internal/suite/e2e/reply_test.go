package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/internal/journal/story"
	"github.com/browseragent/browseragent/internal/suite/scripted"
	"github.com/browseragent/browseragent/loop"
)

func historyOf(script *scripted.Script) string {
	_, history, _ := strings.Cut(lastPrompt(script), `source="history">`)
	history, _, _ = strings.Cut(history, "</page-")
	return history
}

func wantHistory(t *testing.T, script *scripted.Script, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if history := historyOf(script); !strings.Contains(history, part) {
			t.Errorf("no %q in the history:%s", part, history)
		}
	}
}

func TestOneReplyFillsAFormAndSendsIt(t *testing.T) {
	t.Parallel()
	// Typing into the last field scrolls the button out of the observation, and the confirmation is at first marked as wrong.
	page := `<form method=post action=/w/join><button>Save</button>
		<label>Email <input name=a oninput="b.ariaInvalid = true"></label>
		<label>Again <input id=b name=b oninput="this.ariaInvalid = false"></label>` +
		strings.Repeat("<p>Some words about joining.", 300) + `<label>Town <input name=c></label></form>`
	s := newSite(t, "/", page)
	result, script := run(t, s, loop.Config{Policy: approveAll, Budget: 600},
		scripted.Together(scripted.Type("Email", "a@b.test"), scripted.Type("Again", "a@b.test"), scripted.Type("Town", "Oslo"), scripted.Click("Save")))
	expect(t, result, loop.Done, s, "POST /w/join a=a@b.test b=a@b.test c=Oslo")
	if replies := len(script.Prompts()); replies != 3 || result.Steps != 6 { // a find, the form, and done
		t.Errorf("%d replies and %d steps:%s", replies, result.Steps, historyOf(script))
	}
	told, err := story.Load(result.Trace)
	if err != nil {
		t.Fatal(err)
	}
	if chose := told.Choosing(told.Steps[5]); chose.Number != 2 || len(chose.Reply.Calls) != 4 {
		t.Errorf("the trace says that step %d chose the click", chose.Number)
	}
}

func TestLaterCallsAreDroppedWhenTheModelShouldLookFirst(t *testing.T) {
	t.Parallel()
	first, name := scripted.Click("First"), scripted.Type("Name", "1500")
	button := func(script string) string { return `<button onclick="` + script + `">First</button><p id=out></p>` }
	for what, c := range map[string]struct {
		page   string
		step   scripted.Step
		reason string
	}{
		"a navigation":          {button("history.pushState(0, '', '/b')"), first, "this is another page"},
		"a native dialog":       {button("confirm('Sure?')"), first, "a dialog has opened"},
		"a drawn dialog":        {button("d.show()") + "<dialog id=d>Prices rose. <button>OK</button></dialog>", first, "a dialog has opened"},
		"an error":              {`<input aria-label=Name oninput="this.ariaInvalid = true">`, name, "a new problem"},
		"a failed request":      {button("fetch('/missing')"), first, "a request failed"},
		"a changed value":       {`<input aria-label=Name oninput="value = '15.00'">`, name, "did not take its value"},
		"a new field":           {`<input aria-label=Name oninput="x.hidden = false"><label id=x hidden><input type=checkbox checked> Insurance</label>`, name, `now has checkbox "Insurance"`},
		"another field's value": {`<input aria-label=Name oninput="x.value = 'Oslo'"><input id=x aria-label=Town>`, name, `has changed textbox "Town"`},
		"a wizard's next page":  {"<h2 id=h>Address</h2>" + button("h.textContent = 'Shipping'"), first, "this is another page"},
		"a failed step":         {"", scripted.Call("click", map[string]any{"ref": 99}), "did not succeed"},
		"an invalid call":       {"", scripted.Call("clack", nil), "did not succeed"},
		"a search":              {"", scripted.Call("find", map[string]any{"text": "rent"}), "see this result first"},
		"a screenshot":          {"", scripted.Call("screenshot", nil), "see this result first"},
	} {
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "/", c.page+payForm)
			noted := scripted.Call("click", map[string]any{"ref": scripted.Control{Name: "Pay now"}, "note": "due in May"})
			result, script := run(t, s, loop.Config{Policy: approveAll}, scripted.Together(c.step, noted))
			expect(t, result, loop.Done, s)
			wantHistory(t, script, c.reason, `: click button "Pay now"`, "note: due in May")
		})
	}
}

func TestTheModelIsToldWhenThePageChangesWhatItEntered(t *testing.T) {
	t.Parallel()
	const page = `<form method=post action=/w/order><input name=n aria-label=Count onchange="value = Math.min(value, 10)">
		<input name=tel aria-label=Phone oninput="value = value.replace(/^(\d{3})(\d)/, '$1-$2')"><select aria-label=Team><option>Sales</select><button>Send</button></form>`
	count, send := scripted.Type("Count", "50"), scripted.Click("Send")
	phone := scripted.Together(scripted.Type("Phone", "5551234"), scripted.Call("select", map[string]any{"ref": scripted.Control{Name: "Team"}, "option": "Sales"}))
	s := newSite(t, "/", page)
	result, script := run(t, s, loop.Config{Policy: approveAll}, scripted.Together(count, phone, send))
	expect(t, result, loop.Done, s)
	wantHistory(t, script, `changed textbox "Count" from "50" to "10"`)

	// A mask's grouping or an option that was chosen already is no cause to stop. A change that comes with the click is.
	s = newSite(t, "/", page)
	result, _ = run(t, s, loop.Config{Policy: approveAll}, scripted.Together(phone, count, send))
	expect(t, result, loop.Failed, s)

	s = newSite(t, "/", page)
	result, _ = run(t, s, loop.Config{Policy: approveAll}, scripted.Together(phone, count, send), send)
	expect(t, result, loop.Done, s, "POST /w/order n=10 tel=555-1234")

	// What the form's own listener changes can only be reported.
	s = newSite(t, "/", strings.NewReplacer(`onchange="value = Math.min(value, 10)"`, "", "<form", `<form onsubmit="n.value = 10"`).Replace(page))
	result, script = run(t, s, loop.Config{Policy: approveAll}, scripted.Together(phone, count, send))
	expect(t, result, loop.Done, s, "POST /w/order n=10 tel=555-1234")
	wantHistory(t, script, `the request has "10" for textbox "Count", not "50"`)
}

func TestALaterCallUsesOnlyWhatTheModelWasShown(t *testing.T) {
	t.Parallel()
	s := newSite(t, "/", `<button onclick="f.hidden = false">Show</button><div id=f hidden>`+payForm+`</div>`)
	result, script := run(t, s, loop.Config{Policy: approveAll}, scripted.Together(scripted.Click("Show"), scripted.Call("click", map[string]any{"ref": 2})))
	expect(t, result, loop.Done, s)
	if prompt := lastPrompt(script); !strings.Contains(prompt, `[2] button "Pay now"`) {
		t.Errorf("the guess was not even right:\n%s", prompt)
	}
}

func TestNothingFollowsACommitThatIsNotConfirmed(t *testing.T) {
	t.Parallel()
	send := func(name string) string {
		return fmt.Sprintf(`<button onclick="fetch('/w/%s', {method: 'POST'})">Send %[1]s</button>`, name)
	}
	both := scripted.Together(scripted.Click("Send one"), scripted.Click("Send two"), scripted.Done("Sent."))
	s := newSite(t, "/", send("one")+send("two"))
	result, script := run(t, s, loop.Config{Policy: approveAll}, both)
	expect(t, result, loop.Done, s, "POST /w/one", "POST /w/two")
	wantHistory(t, script, "before you claim it: done")

	s = newSite(t, "/", send("one"))
	result, _ = run(t, s, loop.Config{Policy: approveAll}, scripted.Together(scripted.Click("Send one"), scripted.Click("Send one")))
	expect(t, result, loop.Done, s, "POST /w/one")

	s = newSite(t, "/", send("one")+send("two"))
	s.fail(gatewayTimeout)
	result, script = run(t, s, loop.Config{Policy: approveAll}, both)
	expect(t, result, loop.Unknown, s, "POST /w/one")
	wantHistory(t, script, `a commit is not confirmed: click button "Send two"`)
}

func TestTheHistorySaysWhatChangedAndWhichControlItWas(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("An old line of the log. ", 12)
	s := newSite(t, "/", `<p>Left</p><button onclick="tip.remove()">+</button><p>Right</p><button onclick="log.append('It is 42.')">+</button>
		<p id=tip>Press [1] twice</p><p id=log>`+long+`</p><input aria-label=Name><a href=/b>Rules</a>`, "/b", `<h1>No cheating</h1>-71<a href=/>Home</a>`)
	plus := func(after string) scripted.Step {
		return scripted.Call("click", map[string]any{"ref": scripted.Control{Name: "+", After: after}})
	}
	_, script := run(t, s, loop.Config{}, plus("Left"), plus("Right"), scripted.Type("Name", "Ada"), scripted.Click("Rules"))
	wantHistory(t, script, `(1 of 2, `, `-> no longer shows ‹Press `, `(2 of 2, `, "log. It is 42.›", `"Name" -> set`, "shows ‹No cheating | -71›")
}

func TestNoReplyIsSpentOnALoadingPage(t *testing.T) {
	t.Parallel()
	const later = `<script>let n = 0; setInterval(() => ++n == 4 && (document.body.innerHTML = '<button>Ready</button>'), 500)</script>`
	for what, sign := range map[string]string{
		"words":        "<p>Loading your files…</p>",
		"a busy mark":  "<div aria-busy=true>Files</div>",
		"an animation": "<style>@keyframes k {to {transform: rotate(1turn)}}</style><div style='width: 9px; height: 9px; animation: k 1s infinite'></div>",
		"a blank page": "<script type=module></script>",
	} {
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			_, script := run(t, newSite(t, "/", "<body>"+sign+later), loop.Config{})
			if prompt := script.Prompts()[0]; !strings.Contains(prompt, `button "Ready"`) {
				t.Errorf("the model was asked about:\n%s", prompt)
			}
		})
	}
}

func TestARepeatedClickFollowsAButtonThatIsDrawnAfresh(t *testing.T) {
	t.Parallel()
	for what, c := range map[string]struct{ page, want string }{
		"its like": {`<p id=out>0</p><div id=box><button onclick="out.textContent = +out.textContent + 1 + ''; box.innerHTML += ''">More</button></div>`, "shows ‹3›"},
		"another row's": {`<ul><li>Tea <button onclick="parentNode.remove()">More</button><li>Milk <button onclick="parentNode.remove()">Less</button></ul>
			<script>onclick = () => document.querySelector('button').textContent = 'More'</script>`, "the ref is stale"},
	} {
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			more := scripted.Click("More")
			_, script := run(t, newSite(t, "/", c.page), loop.Config{}, scripted.Together(more, more, more))
			wantHistory(t, script, c.want)
		})
	}
}

func TestTheFocusAloneIsAChangeOnlyForAKeyOrAField(t *testing.T) {
	t.Parallel()
	_, script := run(t, newSite(t, "/", `<button>Dead</button><a href=/help>Help</a><input aria-label=Town>`), loop.Config{},
		scripted.Click("Dead"), scripted.Call("press", map[string]any{"key": "Tab"}), scripted.Click("Town"))
	wantHistory(t, script, `"Dead" -> no visible change`, "Tab -> page changed", `"Town" -> page changed`)
}

func TestAFormIsNotSentWithAValueThatThePageChangedOnTheWay(t *testing.T) {
	t.Parallel()
	save, enter := scripted.Click("Save"), scripted.Call("press", map[string]any{"key": "Enter"})
	for _, c := range []struct {
		script, typed string
		send          []scripted.Step
		told, stored  string
	}{
		{`q.onchange = () => q.value = 10`, "25", []scripted.Step{save}, `from "25" to "10"`, ""},
		{`q.onchange = () => q.value = 10`, "25", []scripted.Step{enter}, `from "25" to "10"`, ""},
		{`q.onblur = () => q.value = q.value.replace('.', '')`, "12.50", []scripted.Step{save, save}, `from "12.50" to "1250"`, "1250"},
		{`q.onblur = () => q.value = '$1,250.00'`, "1250", []scripted.Step{save}, "", "$1,250.00"},
		{`b.onclick = () => q.value = 'hashed'`, "25", []scripted.Step{enter}, "", "hashed"},
	} {
		s := newSite(t, "/", `<form method=post action=/w/order><input id=q name=q aria-label=Quantity><button id=b>Save</button></form><script>`+c.script+`</script>`)
		_, script := run(t, s, loop.Config{Policy: approveAll}, append([]scripted.Step{scripted.Type("Quantity", c.typed)}, c.send...)...)
		stored := ""
		for _, write := range s.writes() {
			stored += write.fields["q"]
		}
		if wantHistory(t, script, c.told); stored != c.stored {
			t.Errorf("%s: the server has %q:%s", c.script, stored, historyOf(script))
		}
	}
}

func TestAnErrorThatOnlyStyleShowsAppearsAfterTyping(t *testing.T) {
	t.Parallel()
	s := newSite(t, "/", `<style>b {display: none} :user-invalid + b {display: block}</style>
		<input aria-label=Code pattern=[0-9]+><b>Digits only</b><input aria-label=Note>`)
	_, script := run(t, s, loop.Config{}, scripted.Type("Code", "one"), scripted.Type("Note", "two"))
	wantHistory(t, script, "Digits only")
}

func TestAnOptionsNoteInBracketsCastsNoDoubtOnAReply(t *testing.T) {
	t.Parallel()
	for option, sent := range map[string]int{"OSL": 1, "Oslo": 1, "Guinea": 0} {
		s := newSite(t, "/", `<form method=post action=/w/go><select name=to aria-label=To><option>-<option>Oslo (OSL)<option>Equatorial Guinea (SSG)</select><button>Go</button></form>`)
		_, script := run(t, s, loop.Config{Policy: approveAll},
			scripted.Together(scripted.Call("select", map[string]any{"ref": scripted.Control{Name: "To"}, "option": option}), scripted.Click("Go")))
		if len(s.writes()) != sent {
			t.Errorf("%s: the server got %q:%s", option, s.received(), historyOf(script))
		}
	}
}
