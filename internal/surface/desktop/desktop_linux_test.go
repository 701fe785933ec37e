package desktop_test

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/surface/marks"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/snapshot"
)

var (
	editor  = []string{"mousepad", "notes.txt"}
	succeed = actions.Action{Kind: actions.Done, Success: true}
)

func TestAnEditorIsOperatedThroughItsMenusAndDialogs(t *testing.T) {
	t.Parallel()
	r := start(t, "old\n", editor...)
	text := r.ref("textbox", "")
	r.shows("(its text:)\nold\n")
	r.click("menu", "Document")
	r.refused(actions.Action{Kind: actions.Check, Ref: r.ref("menuitem", "Auto Indent")}, "does not say whether it is on")
	r.click("menuitem", "Auto Indent")
	r.click("menu", "Document")
	r.do(actions.Action{Kind: actions.Type, Ref: text, Text: "list:\n  crème\n豆腐\n"}) // the open menu is in its way
	r.do(actions.Action{Kind: actions.Type, Ref: text, Text: `A <b> & "c" ~|`, Append: true})

	r.click("menu", "File")
	r.shows(`"Detach Tab" (disabled)`)
	r.refused(actions.Action{Kind: actions.Click, Ref: r.ref("menuitem", "Detach Tab")}, "disabled")
	r.click("menuitem", "Save As...")
	r.shows(`(dialog "Save As")`, `cell "notes.txt"`, "is behind the dialog")
	r.refused(actions.Action{Kind: actions.Type, Ref: text, Text: "lost"}, "not in the current observation")
	r.refused(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", "Name:"), Text: "a\nb"}, "one line")
	r.refused(actions.Action{Kind: actions.Select, Ref: r.ref("combobox", "types of files"), Options: []string{"Pictures"}}, "All Files")
	r.do(actions.Action{Kind: actions.Select, Ref: r.ref("combobox", "types of files"), Options: []string{"all files"}})
	r.shows(`value="All Files"`)
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", "Name:"), Text: "copy ü.txt"})
	r.lacks(`cell "` + filepath.Base(r.folder) + `"`) // the folder is not listed within itself
	r.click("button", "Save")
	r.wantFile("copy ü.txt", "list:\n  crème\n豆腐\nA <b> & \"c\" ~|")
	r.wantFile("notes.txt", "old\n")

	r.press("Control+N")
	r.shows(`tab "copy ü.txt"`, `tab "Untitled 1" (selected)`)
	r.click("tab", "copy ü.txt")
	r.shows("豆腐")
	for _, action := range []actions.Action{{Kind: actions.Back}, {Kind: actions.PDF}, {Kind: actions.Logs}, {Kind: actions.Extract, File: "x.csv"}} {
		r.refused(action, "program")
	}
	r.ends(loop.Done, "")
}

func TestAQtProgramIsOperatedThroughItsTablesAndScrollingDialogs(t *testing.T) {
	t.Parallel()
	r := start(t, "old\n", "featherpad")
	r.press("Control+O")
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", "File name:"), Text: r.folder})
	r.press("Enter")
	r.do(actions.Action{Kind: actions.Click, Ref: r.ref("cell", "notes.txt"), Button: "double"})
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", ""), Text: "crème\n", Append: true})
	r.press("Control+S")
	r.wantFile("notes.txt", "old\ncrème\n")

	r.click("menuitem", "Options")
	r.click("menuitem", "Preferences")
	for _, beyondTheEdge := range []string{"Tab navigation wraps around", "Always open in separate windows"} {
		r.do(actions.Action{Kind: actions.Check, Ref: r.ref("checkbox", beyondTheEdge), On: true})
		r.shows(beyondTheEdge + `" (checked`)
	}
	r.do(actions.Action{Kind: actions.Select, Ref: r.ref("combobox", "Tab position:"), Options: []string{"South"}})
	r.shows(`value="South"`)
	r.click("tab", "Text")
	r.try(actions.Action{Kind: actions.Type, Ref: r.ref("spinbutton", "Text tab size:"), Text: "8"})
	r.shows(`value="8 spaces"`)
	r.endsQuietly() // an editor's dialog is no document
}

// form starts GTK's own viewer on a description of a window.
func form(t *testing.T) *rig { return start(t, testdata(t, "form.ui"), viewer...) }

var viewer = []string{"gtk-builder-tool", "preview", "notes.txt"}

func testdata(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAFormIsFilledIn(t *testing.T) {
	t.Parallel()
	r := form(t)
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", "Town"), Text: "Cork"})
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("spinbutton", "Quantity"), Text: "12"})
	r.do(actions.Action{Kind: actions.Check, Ref: r.ref("checkbox", "Urgent"), On: true})
	r.do(actions.Action{Kind: actions.Check, Ref: r.ref("radio", "Courier"), On: true})
	r.do(actions.Action{Kind: actions.Select, Ref: r.ref("combobox", "Currency"), Options: []string{"Yen"}})
	r.shows(`"Town" (value="Cork"`, `"Quantity" (value="12"`, `"Urgent" (checked`, `"Courier" (checked`, `"Currency" (value="Yen"`, "more here: scroll down.")
	r.lacks(`"Post" (checked`)
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", "Town"), Text: ""})
	r.lacks("Cork")
	r.do(actions.Action{Kind: actions.Scroll, Direction: "bottom"})
	r.do(actions.Action{Kind: actions.Check, Ref: r.ref("checkbox", "Far below"), On: true})
	r.shows(`"Far below" (checked`, "more here: scroll up.")
	const changed = `"Town", "Quantity", "Urgent", "Post", "Courier" and 2 more changed in the program, and no file was changed`
	r.refused(succeed, changed)
	r.ends(loop.Done, "not saved: "+changed)
}

func TestPrivateFieldsAreNeitherShownNorRecorded(t *testing.T) {
	t.Parallel()
	r := form(t)
	const preset, typed, card = "preset-walnut-93", "typed-juniper-58", "4242424242424242"
	r.shows(`"Word" (password, filled`, `"Card number" (filled`)
	r.do(actions.Action{Kind: actions.Inspect, Ref: r.ref("textbox", "Card number")})
	r.do(actions.Action{Kind: actions.Read})
	r.try(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", "Card number"), Text: "123456", Append: true}) // which is too long for it
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", "Word"), Text: typed})
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("screen", ""), Text: typed + "-again"})
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", "Word"), Text: "{{KEY}}"})
	r.shows(`"Word" (password, filled`)
	r.session.Close()
	journal, err := os.ReadFile(filepath.Join(r.trace, "events.jsonl"))
	r.must(err)
	for _, value := range []string{preset, typed, card, secret} {
		if strings.Contains(string(journal), value) {
			t.Errorf("the trace holds %q", value)
		}
	}
}

func TestAControlThatHasChangedSinceItWasShownGetsNoInput(t *testing.T) {
	t.Parallel()
	r := start(t, "kept\n", editor...)
	r.click("menu", "File")
	quit := r.ref("menuitem", "Quit")
	shown := r.session.View().Controls[quit]
	_, err := r.program.Act(t.Context(), actions.Command{Action: actions.Action{Kind: actions.Press, Key: "Escape"}})
	r.must(err)
	// The first is as if the menu had closed during an approval, and the second while the model thought.
	outcome, err := r.program.Act(t.Context(), actions.Command{Action: actions.Action{Kind: actions.Click, Ref: quit}, Target: &shown})
	if err != nil || outcome.Status != actions.NotDispatched {
		t.Errorf("got %+v, %v", outcome, err)
	}
	r.refused(actions.Action{Kind: actions.Click, Ref: quit}, "stale")
	r.shows("kept")
}

func TestALongTextIsScrolledSearchedAndRead(t *testing.T) {
	t.Parallel()
	var notes strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&notes, "line %04d of the notes\n", i)
	}
	r := start(t, notes.String(), editor...)
	r.shows("line 0000")
	r.lacks("line 1234")
	r.do(actions.Action{Kind: actions.Find, Text: "line 1234"})
	r.shows("line 1234")
	r.do(actions.Action{Kind: actions.Read, Ref: r.ref("textbox", ""), Part: 2})
	r.shows("part 2 of")
	r.do(actions.Action{Kind: actions.Scroll, Direction: "bottom"})
	r.shows("line 1999")
	r.lacks("line 0000")
	for line := range strings.Lines(r.view()) {
		if strings.HasSuffix(line, "notes\n") && !strings.HasPrefix(line, "line ") {
			t.Errorf("a part of a line passes for the whole: %q", line)
		}
	}
	if step := r.do(actions.Action{Kind: actions.Wait, Text: "line 0007"}); !strings.Contains(step.Result, "the text is there") {
		t.Errorf("wait -> %s", step.Result)
	}

	r.do(actions.Action{Kind: actions.Scroll, Direction: "top"})
	r.do(actions.Action{Kind: actions.Drag, Ref: r.ref("textbox", ""), At: &actions.Point{X: 1, Y: 6}, ToAt: &actions.Point{X: 700, Y: 6}})
	r.press("X")
	r.press("Control+S")
	r.wantFile("notes.txt", strings.Replace(notes.String(), "line 0000 of the notes", "X", 1))
	if step := r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", ""), Text: "one more"}); !strings.Contains(step.Result, "whole text, of 2000 lines") {
		t.Errorf("type -> %s", step.Result)
	}
}

func TestAWindowWithNoTreeIsOperatedByPosition(t *testing.T) {
	t.Parallel()
	r := start(t, "start ", "env", "NO_AT_BRIDGE=1", "GTK_MODULES=", "mousepad", "notes.txt")
	r.shows("no controls to read. Take a screenshot")
	r.lacks("textbox")
	r.do(actions.Action{Kind: actions.Screenshot})
	screen := r.ref("screen", "")
	r.refused(actions.Action{Kind: actions.Click, Ref: screen, At: &actions.Point{X: 5000, Y: 5}}, "outside")
	r.do(actions.Action{Kind: actions.Click, Ref: screen, At: &actions.Point{X: 600, Y: 400}})
	const alphabet = "Ünï\tабвгдеёжзийклмнопрстуфхцчшщ\n" // more letters than there are spare keys
	if step := r.do(actions.Action{Kind: actions.Type, Ref: screen, Text: alphabet}); step.Outcome.Status != actions.Changed {
		t.Errorf("typing -> %s", step.Result)
	}
	r.press("Control+S")
	r.wantFile("notes.txt", "start "+alphabet)

	r.do(actions.Action{Kind: actions.Type, Ref: screen, Text: "{{KEY}}"})
	if !has(r.picture(unmarked), marks.CoverColour, image.Rect(600, 400, 601, 401)) {
		t.Error("a window that cannot be read shows what may be a secret")
	}
}

func unmarked(snapshot.Control) int { return 0 }

func has(picture image.Image, colour color.RGBA, within image.Rectangle) bool {
	for y := within.Min.Y; y < within.Max.Y; y++ {
		for x := within.Min.X; x < within.Max.X; x++ {
			if color.RGBAModel.Convert(picture.At(x, y)) == colour {
				return true
			}
		}
	}
	return false
}

func TestAScreenshotHasTheRefsAndNoSecret(t *testing.T) {
	t.Parallel()
	r := start(t, "", editor...)
	middle, plain := image.Rect(600, 400, 601, 401), r.picture(unmarked)
	if has(plain, marks.CoverColour, middle) || has(plain, marks.Colours[1], plain.Bounds()) {
		t.Error("something is drawn for no reason")
	}
	if marked := r.picture(func(snapshot.Control) int { return 1 }); !has(marked, marks.Colours[1], marked.Bounds()) {
		t.Error("no ref is drawn")
	}
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", ""), Text: "key: {{KEY}}"})
	r.shows("key: {{KEY}}")
	r.lacks(secret)
	if !has(r.picture(unmarked), marks.CoverColour, middle) {
		t.Error("the secret is not painted over")
	}
}

func TestACrashIsToldAndUnsavedWorkIsNotDone(t *testing.T) {
	t.Parallel()
	r := start(t, "", "sh", "-c", "mousepad notes.txt; exit 139")
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", ""), Text: "unsaved"})
	r.press("Control+Q")
	r.click("button", "Don't Save")
	r.shows("the program has crashed", "status 139")
	r.refused(actions.Action{Kind: actions.Press, Key: "Enter"}, "no window")
	r.do(succeed)
	result := r.session.Close()
	if result.Status != loop.Failed || !slices.ContainsFunc(result.Warnings, func(w string) bool { return strings.Contains(w, "status 139") }) {
		t.Errorf("the result is %+v", result)
	}
}

// BenchmarkObserve needs gnumeric too.
func BenchmarkObserve(b *testing.B) {
	for _, c := range []struct{ name, program, key string }{
		{"editor", "mousepad", ""}, {"file chooser", "mousepad", "Control+O"}, {"spreadsheet", "gnumeric", ""}, {"Qt editor", "featherpad", ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := start(b, strings.Repeat("chair,12,245\n", 2000), c.program, "notes.txt")
			if c.key != "" {
				r.press(c.key)
			}
			for b.Loop() {
				_, view, err := r.session.Observe(b.Context(), snapshot.Query{})
				if err != nil || len(view.Controls) < 5 {
					b.Fatalf("%v:\n%s", err, view.Text())
				}
			}
		})
	}
}
