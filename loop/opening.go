package loop

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/trace"
)

// Opening is the event that a run, and each resumption of it, begins with.
type Opening struct {
	ID     string          `json:"id"`
	Task   string          `json:"task"`
	URL    string          `json:"url"`
	Agent  string          `json:"agent"`
	Model  string          `json:"model,omitempty"`
	Policy string          `json:"policy"` // as a policy file would have it
	Files  []string        `json:"files,omitempty"`
	Schema json.RawMessage `json:"schema,omitempty"`
	Caller json.RawMessage `json:"caller,omitempty"`
}

// Opened returns how the run in a folder was last started, from which a Config to resume it can be made.
func Opened(dir string) (Opening, error) {
	events, err := trace.Read(dir)
	if err != nil {
		return Opening{}, err
	}
	return lastOpening(dir, events)
}

func lastOpening(dir string, events []trace.Event) (Opening, error) {
	openings, err := trace.Decode[Opening](events, runEvent)
	if err != nil || len(openings) == 0 {
		return Opening{}, errors.Join(fmt.Errorf("the run in %s never began, so it sent nothing: start it again with `browseragent run`", dir), err)
	}
	return openings[len(openings)-1], nil
}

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
