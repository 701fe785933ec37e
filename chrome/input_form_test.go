package chrome

import (
	"testing"

	"github.com/browseragent/browseragent/actions"
)

func TestSelectNative(t *testing.T) {
	const html = `<select aria-label=Country onchange="note(value)"><option value="">Choose<option value=no>Norway
		<option value=ci>Côte d’Ivoire<option value=kp>North Korea<option value=kr>South Korea<option disabled>Atlantis</select>
		<select multiple aria-label=Sizes onchange="note([...selectedOptions].map(o => o.text))"><option selected>S<option>M<option>L</select>`
	runInputCases(t, []inputCase{
		{"by label", html, moves{selectIn("Country", "Norway"), selectIn("Country", "Norway").says("already")}, "no"},
		{"after its popup was opened", html + `<button onclick="note('hit')">Go</button>`,
			moves{clickOn("Country"), selectIn("Country", "Norway"), clickOn("Go")}, "no hit"},
		{"by value", html, moves{selectIn("Country", "kr").says("South Korea")}, "kr"},
		{"spelt plainly", html, moves{selectIn("Country", " cote d'ivoire")}, "ci"},
		{"by a word", html, moves{selectIn("Country", "south").says("South Korea")}, "kr"},
		{"two fit", html, moves{selectIn("Country", "Korea").refused(`"North Korea", "South Korea"`)}, ""},
		{"none fits", html, moves{selectIn("Country", "Nor").refused(`the options are "Choose", "Norway"`)}, ""},
		{"disabled", html, moves{selectIn("Country", "Atlantis").refused("disabled")}, ""},
		{"several", html, moves{selectIn("Sizes", "M", "L"), selectIn("Country", "no", "kr").refused("one option")}, "M,L"},
	})
}

func TestSelectInDrawnLists(t *testing.T) {
	const plain = `<button onclick="setTimeout(() => m.hidden = false, 60)">Colour</button><p onclick="note('wrong')">Blue</p>
		<ul id=m hidden onclick="note(event.target.textContent); hidden = true"><li>Red<li>Blue</ul>`
	runInputCases(t, []inputCase{
		{"with no roles", plain, moves{selectIn("Colour", "Blue")}, "Blue"},
		{"no such option", plain, moves{selectIn("Colour", "Teal").says(`it was clicked, but there is no option "Teal"; the options are "Red", "Blue"`)}, ""},
		{"several in a listbox", `<div id=l role=listbox aria-label=Tags tabindex=0 aria-multiselectable=true
			onclick="event.target.ariaSelected = event.target.ariaSelected != 'true'"><div role=option aria-selected=true>A</div>
			<div role=option aria-selected=true>B</div><div role=option>C</div></div>`,
			moves{selectIn("option A", "C", "B").says("already").leaves(`[...l.children].map(o => o.ariaSelected) == 'false,true,true'`)}, ""},
		{"results that come after typing", `<input role=combobox aria-label=City aria-controls=l
			oninput="clearTimeout(window.t); t = setTimeout(() => l.innerHTML = '<div role=option>' + value + ', Norway</div>', 150)">
			<div id=l role=listbox onmousedown="note(textContent)"></div>`, moves{selectIn("City", "Oslo").says("Oslo, Norway")}, "Oslo, Norway"},
		{"recycled options", `<div id=v role=listbox aria-label=Room tabindex=0 style="height:200px;overflow:auto" onclick="note(event.target.textContent)">
			<div id=s style="height:2000px;position:relative"></div></div><script>(v.onscroll = () => s.innerHTML = [...Array(11).keys()]
			.map(i => i + (v.scrollTop / 20 | 0)).filter(n => n < 100).map(n => '<div role=option style="position:absolute;top:' + n * 20 + 'px">Room ' + n + '</div>').join(''))()</script>`,
			moves{selectIn("Room", "Room 57")}, "Room 57"},
	})
}

func TestCheck(t *testing.T) {
	const changed = `onchange="note(checked)"`
	toggles := moves{checkBox("Wrap", true), checkBox("Wrap", true).says("already checked"), checkBox("Wrap", false)}
	runInputCases(t, []inputCase{
		{"native", `<label><input type=checkbox ` + changed + `>Wrap</label>`, toggles, "true false"},
		{"drawn by a label with a link in it", `<input id=c type=checkbox aria-label=Wrap hidden ` + changed + `>
			<label for=c>See <a href="#" onclick="note('link')">the long terms of wrapping</a> too</label>`, toggles, "true false"},
		{"clipped to a pixel", `<label style="padding:9px"><input type=checkbox style="position:absolute;width:1px;height:1px;clip:rect(0 0 0 0)" ` + changed + `>Wrap</label>`, toggles, "true false"},
		{"a switch that answers late", `<button role=switch aria-checked=false
			onclick="setTimeout(() => note(this.ariaChecked = this.ariaChecked != 'true'), 30)">Wrap</button>`, toggles, "true false"},
		{"partly checked", `<input id=c type=checkbox aria-label=Wrap ` + changed + `><script>c.indeterminate = true</script>`, moves{checkBox("Wrap", false)}, "true false"},
		{"one that will not change", `<input type=checkbox aria-label=Wrap onclick="note('once');return false">`, moves{checkBox("Wrap", true).says("still unchecked")}, "once"},
		{"radio", `<input type=radio aria-label=Post ` + changed + `>`, moves{checkBox("Post", true), checkBox("Post", false).refused("check another")}, "true"},
		{"a button", `<button onclick="note('hit')">Wrap</button>`, moves{checkBox("Wrap", true).refused("use click")}, ""},
	})
}

func TestSubmit(t *testing.T) {
	form := func(rest string) string {
		return `<form onsubmit="note('sent ' + (event.submitter?.value ?? 'alone'));return false"><input aria-label=Name required>` + rest + `</form>`
	}
	buttons := form(`<button type=button onclick="note('help')">Help</button><button value=save>Save</button><button value=delete>Delete</button>`)
	name, submit := typeIn("Name", "Ada"), moveOn(actions.Submit, "Name")
	const invalid = `did not submit the form, because of the textbox named "Name"`
	runInputCases(t, []inputCase{
		{"from a field", buttons, moves{name, submit}, "sent save"},
		{"by another button", buttons, moves{name, moveOn(actions.Submit, "Delete")}, "sent delete"},
		{"with no button", form(""), moves{name, submit}, "sent alone"},
		{"with no form", `<input aria-label=Name onkeydown="note(event.key)">`, moves{submit}, "Enter"},
		{"invalid", buttons, moves{submit.says(invalid), clickOn("Save").says(invalid), pressIn("Name", "Enter").says(invalid)}, ""},
		{"a disabled button", form(`<button disabled>Save</button>`), moves{name, submit.refused("disabled")}, ""},
	})
}
