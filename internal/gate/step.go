package gate

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/gate/wire"
	"github.com/browseragent/browseragent/internal/gate/words"
	"github.com/browseragent/browseragent/snapshot"
)

// Step is what the gate is told before an action is dispatched. It is gathered beforehand because a page cannot be
// read while its form is held.
type Step struct {
	Number  int // from 1; an Open numbered 0 loads the start page, whose own writes pass until it is observed
	Action  actions.Action
	Call    *wire.Call      // for a call: the tool as deny rules name it
	Target  snapshot.Target // of the ref, or else of the focused element
	Page    string
	Typed   string             // the action's text with its secrets filled in
	Values  []string           // of a call's input, likewise
	Secrets []string           // their names
	Size    int64              // of the files to upload, together
	Sizes   []int64            // of each of them; it may be left out for one
	Path    string             // of the same, one on each line
	Private []snapshot.Private // the password, card and code fields met since the last step, and what it types into one
	Confirm bool               // the action accepts a confirm() or prompt() dialog
	Account bool               // the page shows the text of the policy's account
	Person  bool               // a person operates the page, until the next step
}

// Act is a Step with what it means, and what has come of it.
type Act struct {
	Step
	Label    string     // the words on what was operated
	Sign     words.Sign // what they say, or what those said that opened the dialog which it answers
	Carried  *Carried   // its text is from another site, and no person has been asked
	Source   string     // where such text is from, asked about or not
	Gives    string     // its text or choice, with what the keys and appends before it gave the same control
	Opener   *Act       // the act whose dialog it works in
	Previous int        // the step of the input before it

	Observed bool // the page has been observed since
	Released bool // a commit or a sign-in of its own has gone out, or of its dialog's

	onward  string   // where the answer to its commit said to go
	heading string   // the one that its control stands under
	reading bool     // its first GET is known to be a read, so the fetches that go with it are not asked about
	left    bool     // it loaded another page
	kinds   []string // of the GETs that it sent as commits
}

// Carried is text that the model took from one site to another.
type Carried struct {
	From, To, Excerpt string
	Presumed          bool // the model saw a picture of From, and no source of the text is known
}

// Source words where it is from, for a field's label.
func (c *Carried) Source() string {
	if c.Presumed {
		return "a screenshot of " + c.From + ", it seems"
	}
	return c.From
}

// Reason words it for a question.
func (c *Carried) Reason() string {
	sentence := "it takes text that was read on %s to %s: %q"
	if c.Presumed {
		sentence = "it takes text that may have been read in a screenshot of %s to %s: %q"
	}
	return fmt.Sprintf(sentence, c.From, c.To, safetext.Line(c.Excerpt, 80))
}

// Control names what was operated, as a snapshot does.
func (a *Act) Control() string {
	switch {
	case a.Action.Kind == actions.Open || a.Person:
		return ""
	case a.Target.Role == "":
		return strings.TrimSpace(string(a.Action.Kind) + " " + a.Action.Key)
	}
	return fmt.Sprintf("%s %q", a.Target.Role, safetext.Line(a.Target.Name, 80))
}

// gives is the text that it hands a page. before is the input that preceded it.
func (a *Act) gives(before *Act) string {
	action, earlier := a.Action, ""
	if before != nil && before.Target.Handle == a.Target.Handle && before.Page == a.Page {
		earlier = before.Gives
	}
	isList := func(f snapshot.FormField) bool { return f.Handle == a.Target.Handle && f.Type == "select" }
	switch {
	case action.Kind == actions.Select && !slices.ContainsFunc(a.Target.Form, isList): // it may type into a search box
		return strings.Join(action.Options, "\n")
	case action.Kind == actions.Press && utf8.RuneCountInString(action.Key) == 1:
		return earlier + strings.Repeat(action.Key, max(action.Times, 1))
	case action.Kind == actions.Press && strings.EqualFold(action.Key, "Space"):
		return earlier + " "
	case action.Append:
		return earlier + action.Text
	}
	return action.Text
}

// Inputs reports whether it could have changed what a page holds.
func (a *Act) Inputs() bool {
	return catalog.Has(a.Action.Kind, catalog.GivesInput)
}

// Strokes is how many keys it presses for one intention, or 0 if that is not several.
func (a *Act) Strokes() int {
	switch a.Action.Kind {
	case actions.Type:
		return utf8.RuneCountInString(a.Typed)
	case actions.Press:
		if a.Action.Times > 1 {
			return a.Action.Times
		}
	}
	return 0
}

// Owes reports whether its label is an order to commit that nothing has answered yet.
func (a *Act) Owes() bool { return a.Sign != words.Neutral && !a.Released && !a.reading }

func (a *Act) onButton() bool {
	return slices.Contains([]string{"button", "checkbox", "switch"}, a.Target.Role)
}

func (a *Act) formHas(field snapshot.Handle) bool {
	return slices.ContainsFunc(a.Target.Form, func(f snapshot.FormField) bool { return f.Handle == field })
}

func (a *Act) inField() bool {
	return a.formHas(a.Target.Handle) || a.Target.Role == "textbox" || a.Target.Role == "searchbox"
}

// label works out which words a step acts on. links are the labels of the links to an address that it opens.
func (a *Act) label(links []string) string {
	switch action := a.Action; action.Kind {
	case actions.Submit, actions.Press:
		key := strings.ToLower(action.Key)
		activates := action.Kind == actions.Submit || strings.HasSuffix(key, "enter") || strings.HasSuffix(key, "return")
		if a.inField() && activates || action.Kind == actions.Submit && a.Target.Role != "button" {
			return a.Target.Submit
		} else if !a.inField() && (activates || key == " " || strings.HasPrefix(key, "space")) {
			return a.Target.Name
		}
	case actions.Select:
		return strings.Join(action.Options, " ")
	case actions.Call:
		if a.Page != "" && words.NamesCommit(action.Tool) {
			return strings.Join(words.Split(action.Tool), " ")
		}
	case actions.Open:
		if i := slices.IndexFunc(links, func(label string) bool { return words.Label(label) != words.Neutral }); i >= 0 {
			return links[i]
		}
	default:
		if catalog.Has(action.Kind, catalog.Activates) && !a.inField() {
			return a.Target.Name
		}
	}
	return ""
}

// follow ties a step to the input before it, if it works in a dialog that this opened. Its yes is then that order's.
func (a *Act) follow(before *Act) {
	native := a.Action.Kind == actions.Dialog
	if native { // it interrupts the step that opened it, and accepting it lets that step go on
		a.Target, a.Account, a.Page = before.Target, before.Account, before.Page
		if a.Action.Accept && !before.Released {
			a.Label, a.Sign = before.Label, before.Sign
		}
	}
	if a.Confirm {
		a.Sign = max(a.Sign, words.Commits)
	}
	agrees := words.Agrees(a.Label) || a.Target.InDialog && a.Target.Role == "button" && !words.Declines(a.Label)
	if before.Released || !native && !agrees && !a.Target.InDialog && (a.Sign == words.Neutral || before.Sign == words.Neutral) {
		return
	}
	if a.Opener = before; before.Opener != nil && before.Sign == words.Neutral {
		a.Opener = before.Opener
	}
	if agrees && !native {
		a.Sign = max(a.Sign, a.Opener.Sign)
	}
}
