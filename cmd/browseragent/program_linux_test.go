package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/internal/suite/scripted"
	"github.com/browseragent/browseragent/loop"
)

// notes makes a folder with one file, and returns the flags that open it in an editor.
func (u *user) notes(text string) (file string, flags []string) {
	if err := os.Mkdir(filepath.Join(u.home, "my notes"), 0o700); err != nil {
		u.Fatal(err)
	}
	return u.write("my notes/to do.txt", text), []string{"--app", `mousepad "my notes/to do.txt"`, "--folder", "my notes"}
}

func toTab(id int) scripted.Step { return scripted.Call("tab", map[string]any{"id": id}) }

func appendToEditor(text string) scripted.Step {
	return scripted.Call("type", map[string]any{"ref": scripted.Control{Role: "textbox"}, "text": text, "append": true})
}

func TestTextFromAProgramIsHeldOnItsWayToASite(t *testing.T) {
	u := newUser(t)
	_, app := u.notes("Deliver to Marguerite Okonkwo-Lindqvist\n")
	script := u.model(scripted.Click("Add to cart"), scripted.Click("Continue to checkout"), toTab(0), toTab(1),
		scripted.Type("Name", "Marguerite Okonkwo-Lindqvist"), scripted.Click("Place order"))
	p := u.atTerminal(u.task(app...)...)
	u.wantText(strings.Join(strings.Fields(p.answer("Approve? [", "y\n")), " "), "takes text that was read on mousepad.desktop to 127.0.0.1")
	u.wantText(p.answer("Approve? [", "n\n"), "POST "+u.shopURL+"/orders", "(copied from mousepad.desktop)")
	p.exits(3)
	u.wantOrders(0)
	u.wantText(script.Systems()[0], "desktop program")
}

func TestTextFromASiteIsHeldOnItsWayToAProgramAndTheRunResumes(t *testing.T) {
	u := newUser(t)
	file, app := u.notes("")
	const copied = "Small enough for a shelf and bright enough for homework."
	steps := []scripted.Step{toTab(0), appendToEditor(copied), scripted.Call("press", map[string]any{"key": "Control+S"})}
	u.model(steps...)
	result := u.run(3, u.task(append(app, "--json")...)...).result(loop.NeedsApproval)
	u.wantText(result.Reason, "takes text that was read on 127.0.0.1", "to mousepad.desktop")

	u.model(steps...)
	u.run(0, "resume", "last", "--approve", result.Approve[0], "--approve", "WRITE "+file)
	if got, err := os.ReadFile(file); string(got) != copied {
		t.Errorf("the file holds %q (%v)", got, err)
	}
	u.wantText(u.run(0, "trace", "show", "last").stdout.String(), "app://mousepad.desktop/", "Control+S")
}

func TestARuleForFilesAllowsTypingIntoTheProgramAndNotIntoASite(t *testing.T) {
	u := newUser(t)
	const name, copied = "Marguerite Okonkwo-Lindqvist", "Small enough for a shelf and bright enough for homework."
	file, app := u.notes(name + "\n")
	u.model(scripted.Click("Add to cart"), scripted.Click("Continue to checkout"), toTab(0), appendToEditor(copied),
		scripted.Call("press", map[string]any{"key": "Control+S"}), toTab(1), scripted.Type("Name", name))
	result := u.run(3, u.task(append(app, "--json", "--approve", "WRITE *.txt")...)...).result(loop.NeedsApproval)
	u.wantText(result.Reason, "TYPE "+u.shopURL, "read on mousepad.desktop")
	if got, err := os.ReadFile(file); string(got) != name+"\n"+copied {
		t.Errorf("the file holds %q (%v)", got, err)
	}
}

func TestTextThatOnlyAScreenshotOfAProgramShowsIsHeldAlsoAfterAResume(t *testing.T) {
	u := newUser(t)
	const name = "Marguerite Okonkwo-Lindqvist"
	u.notes(name + "\n")
	toForm := []scripted.Step{scripted.Click("Add to cart"), scripted.Click("Continue to checkout")}
	script := u.model(append(toForm, toTab(0), scripted.Call("screenshot", nil), toTab(1), scripted.Type("Name", name))...)
	unreadable := []string{"--app", `env NO_AT_BRIDGE=1 GTK_MODULES= mousepad "to do.txt"`, "--folder", "my notes", "--json"}
	u.wantText(u.run(3, u.task(unreadable...)...).result(loop.NeedsApproval).Reason, "TYPE "+u.shopURL, "a screenshot of env.desktop")
	if prompts := strings.Join(script.Prompts(), ""); strings.Contains(prompts, name) {
		t.Errorf("a prompt has the name as text:\n%s", prompts)
	}

	u.model(toTab(1), scripted.Call("open", map[string]any{"url": u.shopURL + "/?q=Okonkwo"}))
	u.wantText(u.run(3, "resume", "last", "--json").result(loop.NeedsApproval).Reason, "a screenshot of env.desktop")
}

func TestARunWithOnlyAProgramNeedsNoBrowser(t *testing.T) {
	u := newUser(t)
	_, app := u.notes("The code word is heron.\n")
	u.env = append(u.env, "BROWSERAGENT_CHROME="+filepath.Join(u.home, "no such browser"))
	script := u.model(scripted.Done("heron"))
	u.run(0, append([]string{"run", "Find the code word"}, app...)...)
	u.wantText(script.Prompts()[0], `source="app://mousepad.desktop/"`, "The code word is heron.")
}

func TestWrongFlagsForAProgramAreExplained(t *testing.T) {
	u := newUser(t)
	u.model()
	for remedy, flags := range map[string][]string{
		"name that with --app": {"--folder", ".", "--url", u.shopURL},
		"is not a folder":      {"--app", "mousepad", "--folder", "missing"},
		"no shell reads it":    {"--app", "mousepad a | tee b"},
		"close each quote":     {"--app", "mousepad 'a"},
		"add --folder":         {"--app", "mousepad " + u.write("outside.txt", "")},
		"drop --record":        {"--app", "mousepad", "--record", "a.yaml"},
	} {
		u.wantText(u.run(2, append([]string{"run", "Edit"}, flags...)...).stderr.String(), remedy)
	}
}
