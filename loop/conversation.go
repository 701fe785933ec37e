package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/hostname"
	"github.com/browseragent/browseragent/internal/base/private"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/base/schema"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/journal"
	"github.com/browseragent/browseragent/internal/runs/narrow"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

// Conversation is a Session that outlives its endings: a refusal, a stop or a failed task ends one turn, and the next
// goes on in the same browser, with the same ledger and journal. It is for one goroutine at a time.
//
// If the policy allows no host by name, the caller chooses the sites: each address that a turn opens, and each public
// link that one of its Actions follows, joins the scope. Otherwise an address outside the scope is not opened.
type Conversation struct {
	session *Session
	ceiling Config
	sites   []string // those that joined the scope

	tried int // of this turn's Actions

	// What earlier turns have reported.
	mu       sync.Mutex // for outcomes, which Untold reads
	outcomes map[int]confirm.Outcome
	stopped  map[confirm.Stopped]bool
	passed   map[confirm.Passed]bool
	warnings map[string]bool
}

// Turn is one request in a Conversation. Its parts are carried out in this order, and an empty one only looks.
type Turn struct {
	URL     string           // opened first; the first turn opens Config.URL instead
	Actions []actions.Action // until one is not dispatched, or leaves the page; an edit that undoes an earlier one fails the turn
	// Check may look at the Session. Its error fails the turn, and what it saw is not added to the page.
	Check func(context.Context, *Session) error
	Task  string // for the model

	Schema   json.RawMessage // in place of the Config's
	MaxSteps int             // if it is lower than the Config's
	ReadOnly bool
	Deny     []confirm.Rule // besides the policy's
	Person   Person         // in place of the Config's

	Downloads string // in place of the Config's, for the rows that it extracts
}

// TurnResult is what a turn came to. It holds no secret.
type TurnResult struct {
	Result Result // of this turn alone
	Steps  []Step
	Tried  int                   // how many of its Actions were begun; one that a stop cut short has no Step
	Page   snapshot.View         // as the turn left it
	Added  []snapshot.View       // what it found, read or downloaded
	Tools  []provenance.Fragment // what call can reach now
	Image  []byte                // the screenshot that it took
	Over   bool                  // the Conversation cannot go on, and must be closed
}

// Converse is NewSession for a Conversation. Of earlier, the commits of a browser that this one replaces, it takes over
// those of unknown outcome, so as not to repeat them. Close must be called.
func Converse(config Config, earlier []confirm.Commit) (*Conversation, error) {
	c := &Conversation{outcomes: map[int]confirm.Outcome{}, stopped: map[confirm.Stopped]bool{}, passed: map[confirm.Passed]bool{}, warnings: map[string]bool{}}
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(commit confirm.Commit) bool { return commit.Outcome != confirm.Unknown })
	for i := range earlier {
		earlier[i].ID, earlier[i].Step, c.outcomes[i+1] = i+1, 0, confirm.Unknown
	}
	s, err := newSession(config, earlier)
	if err != nil {
		return nil, err
	}
	c.session, c.ceiling, s.sight.patient = s, s.config, true
	return c, nil
}

// Close ends the browser, and returns the result of all turns together.
func (c *Conversation) Close() Result { return c.session.Close() }

// Untold returns the commits that have been released, and that no turn's result has had yet. Unlike the other methods,
// it may be called while a turn runs.
func (c *Conversation) Untold() []confirm.Commit {
	commits := c.session.gate.Report().Commits
	c.mu.Lock()
	defer c.mu.Unlock()
	commits = slices.DeleteFunc(commits, func(commit confirm.Commit) bool {
		return commit.Outcome == confirm.NotSent || c.outcomes[commit.ID] == commit.Outcome
	})
	if len(commits) == 0 {
		return nil
	}
	return c.session.masker.redacted(Result{Commits: commits}).Commits
}

// Take carries out a turn. If the context ends, whatever is held is refused, and it returns once what had been sent
// is answered or overdue.
func (c *Conversation) Take(ctx context.Context, turn Turn) TurnResult {
	s := c.session
	steps, downloads, before := len(s.history), len(s.downloads), slices.Clone(s.sight.additions)
	if turn.Task != "" {
		var cancel context.CancelFunc
		ctx, cancel = s.config.timed(ctx)
		defer cancel()
	}
	problem := c.prepare(turn)
	suspended := make(chan struct{})
	release := context.AfterFunc(ctx, func() { s.gate.Suspend(); close(suspended) })
	var account TurnResult
	if problem != nil {
		s.end(Misconfigured, problem.Error())
	} else {
		opened := s.started
		account.Over = s.Start(ctx) != nil
		if !account.Over && s.ending == nil {
			_ = s.fail(ctx, c.carryOut(ctx, turn, opened)) // the ending keeps it
		}
	}
	if !release() {
		<-suspended
		if s.ending == nil || s.ending.status != Done {
			s.ending = nil // the gate's halt may have come first, and says less
			_ = s.fail(ctx, context.Cause(ctx))
		}
	}
	if s.ending != nil && s.started && !account.Over {
		account.Over = c.recover(context.WithoutCancel(ctx)) != nil
	}
	account.Over, account.Tried = account.Over || !s.started, c.tried
	account.Result, account.Steps, account.Page = c.result(turn, downloads), s.history[steps:].told(), s.sight.view
	account.Result.Steps = len(slices.DeleteFunc(slices.Clone(account.Steps), func(step Step) bool { return step.Number == 0 }))
	account.Image, account.Tools = s.sight.showImage(), s.Offered()
	s.sight.image = nil
	account.Added = slices.DeleteFunc(slices.Clone(s.sight.additions), func(view snapshot.View) bool {
		return len(view.Fragments) == 0 || slices.ContainsFunc(before, func(old snapshot.View) bool {
			return len(old.Fragments) > 0 && &old.Fragments[0] == &view.Fragments[0]
		})
	})
	account.Page = s.masker.redactedControls(account.Page)
	for i, view := range account.Added {
		account.Added[i] = s.masker.redactedControls(view)
	}
	return account
}

// prepare puts the last turn's ending aside, and narrows the ceiling for this one.
func (c *Conversation) prepare(turn Turn) (err error) {
	s, config := c.session, &c.session.config
	s.ending, s.usage, c.tried = nil, Usage{}, 0
	config.Person, config.MaxSteps = cmp.Or(turn.Person, c.ceiling.Person), c.ceiling.MaxSteps
	config.Downloads = cmp.Or(turn.Downloads, c.ceiling.Downloads)
	if turn.MaxSteps > 0 {
		config.MaxSteps = min(turn.MaxSteps, config.MaxSteps)
	}
	if config.Schema = c.ceiling.Schema; turn.Schema != nil {
		config.Schema = turn.Schema
	}
	policy := narrow.Restrict(c.ceiling.Policy, confirm.Policy{ReadOnly: turn.ReadOnly})
	config.Policy.ReadOnly = policy.ReadOnly
	s.gate.CarryOn(slices.Concat(policy.Deny, turn.Deny), policy.ReadOnly)
	switch {
	case turn.Task != "" && config.Model == nil:
		return errors.New("a task needs a Model")
	case turn.ReadOnly && len(s.traits.Limits) > 0:
		return errors.New("read_only needs a browser that browseragent starts itself")
	}
	if s.delegation != nil && (turn.Task != "" || turn.URL != "") {
		if err := s.delegation.end(true); err != nil {
			return err
		}
	}
	s.schema, err = schema.ForAnswer(config.Schema)
	return err
}

func (c *Conversation) carryOut(ctx context.Context, turn Turn, opened bool) error {
	s := c.session
	if turn.Task != "" {
		s.witness.Told(turn.Task + "\n" + turn.URL)
		if err := s.journal.Record(journal.TaskEvent, journal.Task{Task: private.Unsay(turn.Task), URL: turn.URL}); err != nil {
			return err
		}
	}
	if opened && turn.URL != "" {
		step, err := c.do(ctx, actions.Action{Kind: actions.Open, URL: turn.URL})
		if err != nil || s.ending != nil {
			return err
		}
		blocked := step.Outcome.Navigated == "" && slices.ContainsFunc(step.Notices, func(notice string) bool { return strings.HasPrefix(notice, "blocked GET ") })
		if blocked || step.Outcome.Status == actions.NotDispatched || s.sight.page.Status == 0 && s.sight.page.Dialog == nil && len(step.Outcome.Downloads) == 0 {
			s.end(Failed, "cannot open "+safetext.Line(turn.URL, 200)+": "+strings.Join(append([]string{step.Result}, step.Notices...), "; "))
			return nil
		}
	}
	filled := filling{set: map[snapshot.Handle]field{}}
	for _, action := range turn.Actions {
		step, err := c.do(ctx, action)
		if step.Number > 0 {
			c.tried++
		}
		if err != nil || s.ending != nil || step.Outcome.Status == actions.NotDispatched || step.Outcome.Navigated != "" {
			return err
		}
		if len(turn.Actions) > 1 {
			filled.note(s, step)
		}
	}
	if undone, err := filled.undone(ctx, s); err != nil {
		return err
	} else if undone != "" {
		s.end(Failed, undone)
		return nil
	}
	if turn.Check != nil {
		added := slices.Clone(s.sight.additions)
		err := turn.Check(ctx, s)
		if s.sight.additions = added; err != nil {
			s.end(Failed, err.Error())
			return nil
		}
	}
	if opened && turn.URL == "" && len(turn.Actions) == 0 {
		if err := cmp.Or(s.settle(ctx), s.sight.refresh(ctx)); err != nil || s.ending != nil {
			return err
		}
	}
	if turn.Task != "" {
		s.config.Task, s.sight.additions = turn.Task, nil
		s.config.Policy.Allow = slices.Concat(c.ceiling.Policy.Allow, c.sites) // for the prompt; the gate has its own
		newAgent(s).run(ctx)
	}
	return nil
}

// do takes a step that the caller chose, and with it the site that the step leads to.
func (c *Conversation) do(ctx context.Context, action actions.Action) (Step, error) {
	s, problem := c.session, catalog.Validate(action)
	address, named := "", action.Kind == actions.Open
	if target := s.sight.vouched(action.Ref); named {
		address = s.sight.resolve(action.URL)
	} else if action.Kind == actions.Click && target != nil && target.Role == "link" {
		address = target.Destination
	}
	if to, err := url.Parse(address); err == nil && to.Hostname() != "" && (to.Scheme == "http" || to.Scheme == "https") && !s.gate.InScope(address) {
		switch site := hostname.SiteOf(to); {
		case len(c.ceiling.Policy.Allow) > 0 && named:
			problem = fmt.Errorf("%s is outside the scope that the user set (%s)", safetext.Line(address, 150), strings.Join(c.ceiling.Policy.Allow, ", "))
		case len(c.ceiling.Policy.Allow) == 0 && (named || !hostname.Private(hostname.Canonical(to.Hostname()))):
			s.gate.Admit(to, named)
			if !slices.Contains(c.sites, site) {
				c.sites = append(c.sites, site)
			}
		}
	}
	return s.do(ctx, Step{Action: action}, problem)
}

// recover follows a turn that ended the run. It waits for the ledger to be final, and finds out whether the browser
// and the journal still work.
func (c *Conversation) recover(ctx context.Context) error {
	s := c.session
	if s.ending.status == Done {
		return nil
	}
	s.gate.Suspend()
	ctx, cancel := context.WithTimeout(ctx, 2*s.config.ActionTimeout)
	defer cancel()
	if _, err := s.gate.Settle(ctx); err != nil {
		return err
	}
	return cmp.Or(s.journal.Sync(), s.sight.refresh(ctx))
}

// result accounts for what has happened since the last turn.
func (c *Conversation) result(turn Turn, downloads int) Result {
	s := c.session
	if s.ending == nil {
		s.ending = &ending{status: Done}
		defer func() { s.ending = nil }()
	}
	report := s.gate.Report()
	standing, _ := report.Standing()
	c.mu.Lock()
	report.Commits = slices.DeleteFunc(report.Commits, func(commit confirm.Commit) bool {
		told := c.outcomes[commit.ID] == commit.Outcome
		c.outcomes[commit.ID] = commit.Outcome
		return told
	})
	c.mu.Unlock()
	report.Withheld, report.Blocked = untold(report.Withheld, c.stopped), untold(report.Blocked, c.stopped)
	report.Passed = untold(report.Passed, c.passed)
	report.Warnings = untold(report.Warnings, c.warnings)
	result := s.account(report)
	result.Downloads, result.Approve = result.Downloads[min(downloads, len(result.Downloads)):], nil
	result.Warnings = slices.DeleteFunc(slices.Clone(result.Warnings), func(warning string) bool {
		return slices.Contains(s.warnings, warning) && c.warnings[warning]
	})
	untold(s.warnings, c.warnings)
	if turn.Task != "" && standing != nil && result.Status != Unknown {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the outcome of an earlier %s %s is still unknown", standing.Method, standing.URL))
	}
	result = s.masker.redacted(result)
	if turn.Task != "" {
		if err := s.journal.Record(journal.TaskEndEvent, result); err != nil {
			result.Warnings = append(result.Warnings, err.Error())
		}
	}
	return result
}

// untold keeps the items that have not been reported, and marks them so.
func untold[T comparable](items []T, told map[T]bool) []T {
	fresh := []T{}
	for _, item := range items {
		if !told[item] {
			told[item], fresh = true, append(fresh, item)
		}
	}
	return fresh
}
