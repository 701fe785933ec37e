package desktop_test

import (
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
	r.ends(loop.Done, "")
	r.wantFile("notes.txt", "new")
}

func TestAChoiceInAFormIsAnEditUnlessItChangesNothing(t *testing.T) {
	t.Parallel()
	r := form(t)
	r.do(actions.Action{Kind: actions.Check, Ref: r.ref("checkbox", "Urgent"), On: false})
	r.ends(loop.Done, "")

	r = form(t)
	r.click("checkbox", "Urgent")
	r.refused(succeed, "never saved")
	r.ends(loop.Failed, "never saved")
}
