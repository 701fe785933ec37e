package gate

import (
	"net/http"
	"path"
	"slices"

	"github.com/browseragent/browseragent/internal/base/weburl"
	"github.com/browseragent/browseragent/internal/gate/wire"
	"github.com/browseragent/browseragent/internal/gate/words"
	"github.com/browseragent/browseragent/snapshot"
)

// sign says why a GET is taken for a commit, or is "". Any one sign suffices.
func (c *situation) sign() string {
	if c.signed == nil {
		c.signed = new(c.findSign())
	}
	return *c.signed
}

func (c *situation) findSign() string {
	if c.Method != http.MethodGet || c.Resource == wire.Subresource && c.asset() && len(c.Query) == 0 || !c.policy.InScope(c.Request) {
		return ""
	}
	if c.sentBefore() {
		return "the same address was taken for a commit before"
	}
	a := c.act
	byItself, read := c.known.habits.addresses[steadyAddress(c.Request)]
	// The user chose the start page, and where a commit leads is its answer.
	if byItself || c.opening() && c.Resource == wire.Navigation && c.Origin != wire.Load || a.Released && (c.Redirected != nil || c.Origin == wire.Load) {
		return ""
	}
	if c.ordersByAddress(c.known.Entries.has) {
		return "its address orders a change to a record"
	}
	if c.bringsEntry() {
		return "it brings what the agent typed, and is no search"
	}
	if a.Sign == words.Neutral || c.Origin != wire.Input && c.Origin != wire.Untraced || c.Redirected != nil {
		return ""
	}
	switch {
	case a.Released:
		return when(slices.Contains(a.kinds, c.Kind()), "the action has sent a commit of the same kind")
	case c.Resource == wire.Subresource && (read || c.asset() || a.Sign != words.Destructive && !a.Confirm && !slices.ContainsFunc(c.Query, wire.Field.NamesID)):
		return ""
	case c.Resource == wire.Script && (read || a.reading || c.known.habits.kinds[c.Kind()]), read && weburl.WithoutFragment(c.URL.String()) == weburl.WithoutFragment(a.Page):
		return ""
	case a.Confirm || a.Opener != nil && words.Label(a.Label) == words.Neutral:
		return "it follows an accepted confirmation"
	}
	return "the control's label is an order to commit"
}

// bringsEntry says whether an action's GET takes typed text where a search would not: out of a text area, or to an
// address such as addComment.php.
func (c *situation) bringsEntry() bool {
	if c.Origin != wire.Input || c.Redirected != nil || c.act.Label == "" || words.Searches(c.act.Label+" "+c.URL.Path) {
		return false
	}
	file := path.Base(c.URL.Path)
	makes := words.Makes(withoutExtension(file)) || slices.ContainsFunc(c.Choosers(), func(f wire.Field) bool { return words.Makes(f.Value) })
	return slices.ContainsFunc(c.carried(), func(e *Entry) bool {
		area := func(f snapshot.FormField) bool {
			return f.Handle == e.Handle && f.Type == "textarea" && !viewName.MatchString(f.Name) && !words.Shows(c.act.Label)
		}
		return !e.Sent && !e.search && (makes || slices.ContainsFunc(c.act.Target.Form, area))
	})
}

// sentBefore says whether a GET goes to an address that was taken for a commit. The label that gave it away is not
// there when the model opens the address, goes back or reloads, or when the page tries again.
func (c *situation) sentBefore() bool {
	if len(c.known.Ledger.Records()) == 0 || c.Redirected != nil && c.Redirected.Method != http.MethodGet {
		return false
	}
	return c.known.Ledger.Fetched(c.Parsed, weburl.WithoutFragment(c.policy.Redact(c.URL.Redacted())), c.act.Number)
}
