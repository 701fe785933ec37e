package gate

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/base/weburl"
	"github.com/browseragent/browseragent/internal/gate/ledger"
	"github.com/browseragent/browseragent/internal/gate/wire"
	"github.com/browseragent/browseragent/internal/gate/words"
	"github.com/browseragent/browseragent/snapshot"
)

// Known is what a run has shown so far: what the agent did, what the pages do by themselves, and what was committed.
// Classify only reads it. It is for one goroutine at a time, and its zero value is ready.
type Known struct {
	Ledger  ledger.Ledger
	Entries Entries
	SignIn  SignIn

	MayHaveQueued bool // the pages' storage is an earlier run's, and may hold writes that nobody approved

	acts     map[int]*Act
	last     *Act
	input    *Act                       // the last one that gave input
	title    string                     // of the page last observed
	headings map[snapshot.Handle]string // that each control of that page stands under
	dialog   bool                       // that page shows one of its own
	links    map[string][]string        // the labels of the links that the model has seen, by address
	habits   habits
}

// maxLabels bounds the labels that are kept for one address.
const maxLabels = 20

// Last is the latest act.
func (k *Known) Last() *Act {
	if k.last == nil {
		return &Act{}
	}
	return k.last
}

// LastInput is the number of the latest step that could have changed what a page holds, or 0.
func (k *Known) LastInput() int {
	if k.input == nil {
		return 0
	}
	return k.input.Number
}

// ActOf is the act that a request's cause lies in. For one that no step caused, it is the latest input or, failing that, the latest act.
func (k *Known) ActOf(r *Request) *Act {
	if a := k.acts[r.Step]; a != nil && r.Origin != wire.Idle {
		return a
	}
	if last := k.Last(); k.input == nil || last.Person || last.Action.Kind == actions.Open {
		return last
	}
	return k.input
}

// Attribute gives a request that restates every control the one that was used, for rules to tell such requests apart.
func (k *Known) Attribute(r *Request) {
	if r.restates() && r.Name() != "" {
		r.Decoded = append(r.Decoded, wire.Field{Name: wire.ControlField, Value: k.ActOf(r).Control()})
	}
}

// Latest reports whether the browser has been told to do nothing since an act, but to answer its dialog.
func (k *Known) Latest(a *Act) bool {
	last := k.Last()
	return last == a || last.Action.Kind == actions.Dialog && last.Previous == a.Number
}

// Begin notes a step.
func (k *Known) Begin(step Step) *Act {
	a, last := &Act{Step: step, Previous: k.LastInput()}, k.Last()
	a.Label = a.label(k.links[weburl.WithoutFragment(a.Action.URL)])
	a.Gives = a.gives(k.input)
	a.Sign, a.heading = words.Label(a.Label), k.headings[a.Target.Handle]
	switch {
	case a.Person:
		a.Account, a.Target.Account, k.SignIn.done = last.Account, last.Target.Account, true
	case a.Action.Kind == actions.Dialog:
		a.follow(last)
	case k.input != nil && a.Inputs():
		a.follow(k.input)
	}
	if k.acts == nil {
		k.acts = map[int]*Act{}
	}
	if k.acts[a.Number], k.last = a, a; a.Inputs() {
		k.input = a
	}
	return a
}

// Saw notes an observation, and the links in it.
func (k *Known) Saw(page *snapshot.Page, view snapshot.View) {
	k.Last().Observed = true
	if k.links == nil {
		k.links = map[string][]string{}
	}
	for _, control := range view.Controls {
		address := weburl.WithoutFragment(control.Destination)
		if labels := k.links[address]; control.Role == "link" && address != weburl.WithoutFragment(page.URL) && !slices.Contains(labels, control.Name) {
			k.links[address] = append(labels[max(0, len(labels)-maxLabels):], control.Name)
		}
	}
}

// Reached notes where a step has left the browser. A sign-in has succeeded once its form has gone.
func (k *Known) Reached(page *snapshot.Page) {
	k.Last().Observed, k.title, k.headings = true, page.Title, headingsOf(page)
	k.dialog = page.DrawnDialog() != ""
	if k.SignIn.accepted && !page.Password && page.Dialog == nil {
		k.SignIn.done = true
	}
}

// Unanswered says that the last input was to save some typed text, and led only to a dialog. It is "" if not.
func (k *Known) Unanswered() string {
	unsent := func(e *Entry) bool { return !e.Sent && !e.search }
	a := cmp.Or(k.input, new(Act))
	saves := a.Sign == words.Commits || slices.Contains([]string{"control+s", "meta+s"}, strings.ToLower(a.Action.Key))
	if saves && k.dialog && !a.Released && !a.Target.InDialog && slices.ContainsFunc(k.Entries.Typed, unsent) {
		return "the last action sent nothing, and the dialog that it opened was not answered"
	}
	return ""
}

func headingsOf(page *snapshot.Page) map[snapshot.Handle]string {
	headings, latest := map[snapshot.Handle]string{}, ""
	for _, line := range page.Nodes {
		if line.Kind == snapshot.Heading {
			latest = (&snapshot.Page{Nodes: []snapshot.Node{line}}).Text()
		}
		for _, n := range controlsIn(line) {
			headings[n.Control.Handle] = latest
		}
	}
	return headings
}

// Ruled notes how a request was classed.
func (k *Known) Ruled(r *Request, ruling Ruling) {
	a := k.ActOf(r)
	unprompted := r.Origin == wire.Idle || r.Origin == wire.Load || a.Number == 0
	if ruling.Class == Read {
		k.habits.addQuery(r)
		a.reading = a.reading || !r.Sends() && r.Origin != wire.Idle
	}
	switch {
	case r.Protocol.Stream:
		if ruling.Reason == beforeInput || ruling.Class == Start {
			k.habits.addFrame(r)
		} else if ruling.Class.Holds() {
			shape, _, _ := shapeOf(r)
			k.habits.prepare()
			k.habits.held[shape] = true
		}
	case ruling.Class.Holds():
	case r.Sends():
		k.habits.addWrite(r, k.LastInput(), unprompted && !ruling.Point)
	case ruling.Class == Pass || ruling.Class == Start:
		if !r.asset() {
			k.habits.addRead(r, unprompted && r.Resource != wire.Navigation)
		}
	}
	if r.Resource == wire.Navigation && ruling.Class.Passes() {
		if a.left = true; r.Method == http.MethodGet {
			k.Entries.deliver(r)
		}
	}
	if ruling.Class == Read && r.Sends() { // what a search or a preview has had is still to be saved, unless it is a search's
		for _, e := range k.Entries.CarriedBy(r) {
			e.Sent = e.Sent || e.search || ruling.Reason == isSearch || r.restates()
		}
	}
}

// Released notes that a commit or a sign-in has gone out.
func (k *Known) Released(r *Request) {
	a := k.ActOf(r)
	k.Entries.deliver(r)
	if r.Effective == wire.MethodType || r.Effective == wire.MethodUse {
		return // a step's own approval says nothing of the requests that it goes on to cause
	}
	if !r.Sends() {
		a.kinds = append(a.kinds, r.Kind())
	} else if !r.Protocol.Stream {
		k.habits.addWrite(r, k.LastInput(), false)
	}
	if e := k.Entries.In(a.Target.Handle); e != nil && r.Protocol.Stream && e.Step == a.Number {
		e.Sent = true // key by key
	}
	a.left = a.left || r.Resource == wire.Navigation
	for ; a != nil; a = a.Opener {
		a.Released = true
	}
}
