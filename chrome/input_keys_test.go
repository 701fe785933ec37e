package chrome

import "testing"

func TestPress(t *testing.T) {
	const html = `<input id=f aria-label=Text><button onclick="note('hit')">Go</button><span onclick="note('span')">More</span>`
	text, erase := typeIn("Text", "one two"), pressIn("", "Backspace")
	runInputCases(t, []inputCase{
		{"select all", html, moves{text, pressIn("Text", "Ctrl+A"), erase.leaves(`f.value == ''`)}, ""},
		{"select all as on a Mac", html, moves{text, pressIn("", "Cmd+A"), erase.leaves(`f.value == ''`)}, ""},
		{"select a word", html, moves{text, pressIn("", "Control+Shift+ArrowLeft"), pressIn("", "Shift+x").leaves(`f.value == 'one X'`)}, ""},
		{"tab and space", html, moves{pressIn("Text", "Tab"), pressIn("", "Space")}, "hit"},
		{"on what takes no focus", html, moves{pressIn("Go", "Shift"), pressIn("More", "Enter").refused("cannot take the focus")}, ""},
		{"not a key", html, moves{pressIn("Text", "hello").refused("use type")}, ""},
	})
}
