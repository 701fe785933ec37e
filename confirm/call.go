package confirm

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/gate"
	"github.com/browseragent/browseragent/internal/gate/dialect"
	"github.com/browseragent/browseragent/internal/gate/ledger"

	"github.com/browseragent/browseragent/internal/gate/wire"
	"github.com/browseragent/browseragent/internal/gate/words"

	"github.com/browseragent/browseragent/provenance"
)

func parseCall(c *Call) *wire.Parsed { return wire.Parse(c.Request("tool")) }

// meaning is equal for one action with one input, whichever interface carries it.
func (d describer) meaning(c *Call) string {
	var pairs []string
	for _, f := range parseCall(c).Fields {
		pairs = append(pairs, f.Name+"="+d.redact(f.Value))
	}
	slices.Sort(pairs)
	return ledger.Digest(append(pairs, c.Tool)...)
}

// seenBy is the form of a request that a rule with the given method is about.
func seenBy(m *wire.Parsed, method string) *wire.Parsed {
	if method == wire.MethodCall && m.Call != nil && m.Effective != wire.MethodCall {
		return parseCall(m.Call)
	}
	return m
}

func callRule(m *wire.Parsed) string {
	return wire.MethodCall + " " + m.URL.Host + wire.PatternOf(m.URL, "")
}

// classifyCall is gate.Classify for a tool's request. Only the user can say that one which is not a GET reads.
func (t *terms) classifyCall(r *gate.Request, known *gate.Known, witness *provenance.Witness) gate.Ruling {
	a := known.ActOf(r)
	rule := func(class gate.Class, reason string) gate.Ruling { return gate.Ruling{Class: class, Reason: reason} }
	write := r.Call.Writes || r.Writes() && !r.Call.Reads
	if write && r.Effective != wire.MethodCall && !t.scope.allowsPath(r.URL) {
		return rule(gate.Block, outsidePaths)
	}
	if reason := t.Forbids(r); reason != "" {
		return rule(gate.Block, reason)
	}
	if known.Ledger.Redirecting(r.Parsed) != nil {
		return rule(gate.Continues, "it continues an approved commit")
	}
	if r.Redirected != nil && !r.Writes() {
		return rule(gate.Read, "it follows a redirect")
	}
	if from, excerpt := witness.Carried(strings.Join(a.Values, "\n"), r.URL); from != "" && !a.Released {
		carried := carriedTo(r.URL, from, excerpt, witness)
		if r.Effective == wire.MethodCall {
			carried.To = r.Call.Tool
		}
		return rule(gate.Commit, carried.Reason())
	}
	_, action, _ := strings.Cut(r.Call.Tool, "/")
	reason := "the action may change something"
	switch {
	case write && r.Writes() && !r.Does(dialect.Write) && !r.Does(dialect.SignOn):
		return rule(gate.Read, "it changes nothing in its protocol, "+r.Protocol.Dialect)
	case write:
	case !r.Call.Reads && words.NamesCommit(action):
		reason = "the action's name is an order to commit"
	default:
		return rule(gate.Read, "the action only reads")
	}
	if why := t.Reads(r, func() bool { return known.Doubted(r) }); why != "" {
		return rule(gate.Read, why)
	}
	if t.Skips(r) {
		return gate.Ruling{Class: gate.Withhold, Reason: gate.Skipped, Point: true}
	}
	return gate.Ruling{Class: gate.Commit, Reason: reason, Point: true}
}

// denies says why the policy forbids a call by any interface, or returns "". The call is listed as blocked.
func (g *Gate) denies(call *Call) string {
	m := gate.Understand(call.Request("tool"))
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, rule := range g.terms.Deny {
		if method, _, _ := splitRule(rule.Request); method == wire.MethodCall && rule.denies(m.Parsed, time.Now()) {
			reason := "the policy denies " + rule.String()
			g.block(m, reason)
			return reason
		}
	}
	return ""
}

// markCall ties a commit to the action that it carries out, so that no other interface repeats it.
func (d describer) markCall(r *ledger.Record, m *gate.Request, delegated *Delegation) {
	switch {
	case m.Call != nil:
		r.Tool, r.Meaning = m.Call.Tool, d.meaning(m.Call)
	case delegated != nil:
		r.Tool, r.Delegated = delegated.Call.Tool, d.meaning(delegated.Call)
	}
}

// callDetail words the answer to a call that has no HTTP status.
func callDetail(r *gate.Request, outcome Outcome, answer Answer) string {
	switch outcome {
	case Confirmed:
		return "the tool reported success"
	case Rejected:
		answer.Status = http.StatusOK
		return "the tool reported an error: " + safetext.Line(cmp.Or(answer.Error, r.Protocol.Answered(answer).Message), 200)
	}
	return cmp.Or(answer.Error, "no answer")
}

// Delegation confines the browser while it carries out one action in a service's place.
type Delegation struct {
	Call     *Call
	Hosts    []string // as in Policy.Allow; they take the place of the run's, and nobody can add to them
	Paths    []string // as in Policy.Paths; they hold as well as the run's
	ReadOnly bool
}

// Confine begins a delegation, or ends it for nil.
func (g *Gate) Confine(delegated *Delegation) (err error) {
	var within *scope
	if delegated != nil {
		if within, err = newScope(nil, Policy{Allow: delegated.Hosts, Paths: delegated.Paths}); err != nil {
			return err
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.terms.delegated = delegated
	g.terms.scope.within.Store(within)
	return nil
}
