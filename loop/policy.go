package loop

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/trace"
)

// Restore makes a Config resume the run. The run's limits are added to the Config's, and its approvals are not.
func (o Opening) Restore(config *Config) error {
	earlier, err := confirm.ParsePolicy("the trace's policy", o.Policy)
	if err != nil {
		return err
	}
	config.Resume, config.Task, config.URL, config.Files = true, o.Task, o.URL, append(config.Files, o.Files...)
	if config.Schema == nil {
		config.Schema = o.Schema
	}
	config.Policy = inherit(config.Policy, earlier)
	return nil
}

// inherit adds to a policy everything of an earlier one but its approvals.
func inherit(p, earlier confirm.Policy) confirm.Policy {
	same := func(a, b confirm.Rule) bool { return a.String() == b.String() }
	p.Allow = union(p.Allow, earlier.Allow, func(a, b string) bool { return a == b })
	p.Deny, p.Reads = union(p.Deny, earlier.Deny, same), union(p.Reads, earlier.Reads, same)
	p.Confirm = union(p.Confirm, earlier.Confirm, func(a, b confirm.ControlRule) bool { return a == b })
	p.ReadOnly, p.StrictScope, p.Account = p.ReadOnly || earlier.ReadOnly, p.StrictScope || earlier.StrictScope, cmp.Or(p.Account, earlier.Account)
	if p.Paths == nil {
		p.Paths = earlier.Paths
	}
	if p.Capabilities == nil {
		p.Capabilities = earlier.Capabilities
	}
	return p
}

func union[T any](list, more []T, same func(a, b T) bool) []T {
	list = slices.Clone(list)
	for _, item := range more {
		if !slices.ContainsFunc(list, func(other T) bool { return same(item, other) }) {
			list = append(list, item)
		}
	}
	return list
}

// DraftPolicy proposes the narrowest policy under which the run in a folder could be repeated with no question.
func DraftPolicy(dir string) (confirm.Policy, error) {
	events, err := trace.Read(dir)
	if err != nil {
		return confirm.Policy{}, err
	}
	opening, err := lastOpening(dir, events)
	if err != nil {
		return confirm.Policy{}, err
	}
	start, err1 := ParseURL(opening.URL)
	if opening.URL == "" {
		start, err1 = new(url.URL), nil
	}
	earlier, err2 := confirm.ParsePolicy("the trace's policy", opening.Policy)
	commits, err3 := trace.Decode[confirm.Commit](events, confirm.CommitEvent)
	answers, err4 := trace.Decode[confirm.Answered](events, confirm.ConsentEvent)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return confirm.Policy{}, err
	}
	drafted := confirm.Draft(start, commits, answers)
	for i := range drafted.Approve {
		rule := &drafted.Approve[i]
		if j := slices.IndexFunc(earlier.Approve, func(r confirm.Rule) bool { return r.Request == rule.Request }); j >= 0 {
			rule.Verify, rule.IdempotencyHeader = earlier.Approve[j].Verify, earlier.Approve[j].IdempotencyHeader
		}
	}
	return inherit(drafted, earlier), nil
}
