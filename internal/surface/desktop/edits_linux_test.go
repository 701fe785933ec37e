package desktop_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/loop"
)

func (r *rig) write(text string) {
	r.Helper()
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", ""), Text: text})
}

func TestDoneWaitsUntilMarkedChangesAreSavedOrDiscarded(t *testing.T) {
	t.Parallel()
	r := start(t, "kept\n", editor...)
	r.write("unsaved")
	r.refused(succeed, "title shows unsaved changes")
	r.refused(succeed, "title shows unsaved changes")
	r.press("Control+Q")
	r.click("button", "Don't Save")
	r.ends(loop.Done, "were discarded")
	r.wantFile("notes.txt", "kept\n")
}

func TestChangesThatWentWithTheProgramAreNotDone(t *testing.T) {
	t.Parallel()
	r := start(t, "kept\n", editor...)
	r.write("unsaved")
	r.press("Control+Q")
	r.click("button", "Don't Save")
	r.ends(loop.Failed, "never saved")
}

func TestChangesInAnotherTabCountAndSoDoesASaveOnExit(t *testing.T) {
	t.Parallel()
	r := start(t, "old\n", editor...)
	r.write("new")
	r.press("Control+N")
	r.refused(succeed, `notes.txt - Mousepad" were never saved`)
	r.press("Control+Q")
	r.click("button", "Save")
	r.ends(loop.Done, "has exited")
	r.wantFile("notes.txt", "new")
}

func TestChangesThatAnInterruptionLostMustBeMadeAgain(t *testing.T) {
	t.Parallel()
	r := start(t, "old\n", editor...)
	r.write("new")
	r.session.Close()
	r.open(true, editor)
	r.refused(succeed, "never saved")
	r.write("new")
	r.press("Control+S")
	r.press("Control+F")
	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("screen", ""), Text: "a search is no edit"})
	r.endsQuietly()
	r.wantFile("notes.txt", "new")
}

func TestAnyWayOfEditingAFormCountsUntilItIsUndone(t *testing.T) {
	t.Parallel()
	r := form(t)
	pressIn := func(role, name, key string) {
		r.do(actions.Action{Kind: actions.Press, Ref: r.ref(role, name), Key: key})
	}
	choose := func(option string) {
		r.click("combobox", "Currency")
		r.click("menuitem", option)
	}
	pressIn("textbox", "Town", "Backspace")
	pressIn("spinbutton", "Quantity", "ArrowUp")
	pressIn("checkbox", "Urgent", "Space")
	choose("Yen")
	r.refused(succeed, `"Town", "Quantity", "Urgent", "Currency" changed`)

	r.do(actions.Action{Kind: actions.Type, Ref: r.ref("textbox", "Town"), Text: "Galway"})
	pressIn("spinbutton", "Quantity", "ArrowDown")
	pressIn("checkbox", "Urgent", "Space")
	choose("Euro")
	r.endsQuietly()
}

func TestPixelsCountWhereThereIsNoTreeAndAnExportIsNoSave(t *testing.T) {
	t.Parallel()
	const tick = `<interface><object class="GtkCheckButton" id="tick"><property name="visible">1</property></object></interface>`
	// The viewer writes no file, so a shell beside it exports one when the test opens a pipe in the sandbox's /tmp.
	r := start(t, tick, "sh", "-c", `mkfifo /tmp/.export; cat /tmp/.export >/tmp/.report && cp /tmp/.report report.txt &
		NO_AT_BRIDGE=1 GTK_MODULES= gtk-builder-tool preview notes.txt`)
	click := actions.Action{Kind: actions.Click, Ref: r.ref("screen", ""), At: &actions.Point{X: 600, Y: 400}}
	r.do(click)
	r.refused(succeed, "what is drawn in")
	r.must(os.WriteFile(filepath.Join(r.trace, "desktop", "tmp", ".export"), []byte("total\n"), 0o600))
	r.refused(succeed, `written only "report.txt"`)
	r.do(click)
	r.endsQuietly()
	r.wantFile("report.txt", "total\n")
}

func TestAChangedTextFailsWithNoMarkUntilAFollowUp(t *testing.T) {
	t.Parallel()
	const text = `<interface><object class="GtkTextView" id="text"><property name="visible">1</property></object></interface>`
	r := start(t, text, viewer...)
	r.write("new")
	r.refused(succeed, "never saved")
	r.ends(loop.Failed, "never saved")

	r.open(true, viewer)
	r.refused(succeed, "never saved")
	r.ends(loop.Failed, "never saved")

	r.then = "Only look"
	r.open(true, viewer)
	r.endsQuietly()
	r.wantFile("notes.txt", text)
}
