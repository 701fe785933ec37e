package confirm

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/base/hostname"
	"github.com/browseragent/browseragent/internal/base/weburl"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/gate"
	"github.com/browseragent/browseragent/internal/gate/wire"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

// Step is what the gate is told before an action is dispatched.
type Step = gate.Step

// Begin tells the gate of a step, and asks about it if it is one that needs approval in itself.
// It returns the reason why the action must not be dispatched, or "".
func (g *Gate) Begin(ctx context.Context, step Step) (refusal string, err error) {
	if step.Call != nil {
		if refusal = g.denies(step.Call); refusal != "" {
			return refusal, nil
		}
	}
	if err := g.describe.watch.begin(step); err != nil {
		return err.Error(), nil
	}
	g.mu.Lock()
	a := g.known.Begin(step)
	var questions []*hold
	if a.Action.Kind == actions.Open {
		refusal = g.inspectAddress(a)
	} else if !a.Person {
		questions = g.ownQuestions(a)
	}
	g.mu.Unlock()
	for _, h := range questions {
		decided := make(chan bool, 1)
		h.answer = func(decision Decision) {
			if decision.Report != nil {
				decision.Report(Answer{Status: http.StatusOK})
			}
			decided <- decision.Send
		}
		g.mu.Lock()
		g.enqueue(h)
		g.mu.Unlock()
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case approved := <-decided:
			if !approved {
				return "it was not approved: " + h.own, nil
			}
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.known.Entries.Add(a, g.config.Witness, g.config.Secrets)
	return refusal, nil
}

// HandedBack ends a person's turn. What it set going is no longer theirs.
func (g *Gate) HandedBack() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.known.Last().Person = false
}

// SignedIn tells the gate that the browser starts with a user's cookies.
func (g *Gate) SignedIn() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.known.SignIn.Assume()
	g.terms.cookies = true
}

// Returning tells the gate that the browser starts as an earlier run left it, and whether its pages may have stored
// writes for later.
func (g *Gate) Returning(mayHaveQueued bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.known.SignIn.Suspect()
	g.terms.cookies, g.known.MayHaveQueued = true, mayHaveQueued
}

func (g *Gate) inspectAddress(a *gate.Act) (refusal string) {
	address, err := url.Parse(a.Action.URL)
	if err != nil {
		return "that is not a URL"
	}
	if address.Scheme != "http" && address.Scheme != "https" {
		const reason = "only http and https addresses can be opened"
		g.block(gate.Understand(&Request{Method: http.MethodGet, URL: address, Resource: Navigation, Step: a.Number}), reason)
		return reason
	}
	if from, excerpt := g.config.Witness.CarriedInURL(address); from != "" && a.Number > 0 {
		a.Carried = carriedTo(address, from, excerpt, g.config.Witness)
		if address.Fragment != "" && strings.HasPrefix(a.Page, weburl.WithoutFragment(a.Action.URL)) {
			return "a fragment would hand the page text from another site with no request to approve: " + a.Carried.Reason()
		}
	}
	return ""
}

// carriedTo describes text that a witness has found on its way to an address.
func carriedTo(to *url.URL, from, excerpt string, witness *provenance.Witness) *gate.Carried {
	return &gate.Carried{From: from, To: hostname.SiteOf(to), Excerpt: excerpt, Presumed: witness.Presumed(from, excerpt)}
}

// ownQuestions returns a stand-in request for each thing about a step that the network would not show.
func (g *Gate) ownQuestions(a *gate.Act) (questions []*hold) {
	address, err := url.Parse(a.Target.FrameURL)
	if err != nil || address.Host == "" {
		if address, err = url.Parse(a.Page); err != nil {
			return nil
		}
	}
	ask := func(method, name, value, reason string) {
		questions = append(questions, &hold{own: reason, Request: gate.Understand(&Request{
			Method: method, URL: address, Body: []byte(url.Values{name: {value}}.Encode()), Page: a.Page, Origin: Input, Step: a.Number,
			Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
		})})
	}
	kind := a.Action.Kind
	operates := catalog.Has(kind, catalog.Edits) || a.Label != "" && kind != actions.Dialog || kind == actions.Click || kind == actions.Call
	listed := func(rule ControlRule) bool {
		return rule.matches(a.Target.Role, a.Target.Name, time.Now()) ||
			a.Label != "" && a.Label == a.Target.Submit && rule.matches("button", a.Label, time.Now())
	}
	if operates && slices.ContainsFunc(g.terms.Confirm, listed) {
		ask(wire.MethodUse, "control", a.Control(), "the policy lists this control under confirm")
	}
	if from, excerpt := g.config.Witness.Carried(a.Gives, address); from != "" {
		// A page can send on what is typed at once and in any disguise, so a person is asked first. A rule that
		// approves a request to this site stands for the typing too: then that request is what is held.
		c := carriedTo(address, from, excerpt, g.config.Witness)
		a.Source = c.Source()
		if !g.terms.attended && g.terms.hasRuleFor(address) {
			a.Carried = c
			return questions
		}
		reason := c.Reason()
		if !g.terms.attended && address.Scheme != "app" {
			reason += " (a rule for the request that sends the form would allow all its fields)"
		}
		ask(wire.MethodType, "text", a.Gives, reason)
	}
	return questions
}

// Saw tells the gate what the model has been shown.
func (g *Gate) Saw(page *snapshot.Page, view snapshot.View) {
	for _, fragment := range view.Fragments {
		g.witness(fragment)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.evidence.add(view.Text())
	g.known.Saw(page, view)
}

var refMark = regexp.MustCompile(`\[\d+\] `)

// witness notes what a page said. The numbers of its controls are our words, not the page's.
func (g *Gate) witness(fragment provenance.Fragment) {
	g.config.Witness.Saw(fragment.Source, refMark.ReplaceAllString(fragment.Text, ""))
}
