// Package loop runs a task: observe, decide, act, observe again. Session.Do is one step, and Run is a Session with a
// model choosing the steps.
//
// Invariant: Session.Do is the one door to a browser. Whoever proposes an action, it is validated, checked against
// the policy, journalled, gated and settled there, and no text leaves without its secrets removed.
package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/trace"
	"github.com/browseragent/browseragent/internal/version"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

// Session is one run's browser, gate and journal. It is for one goroutine at a time.
type Session struct {
	config  Config
	start   *url.URL
	files   map[string]file
	schema  *jsonschema.Schema
	kinds   []actions.Kind
	journal *trace.Journal
	witness provenance.Witness
	gate    *confirm.Gate
	traits  Traits
	fence   provenance.Fence
	stored  map[string]bool // the prompt texts that the journal has in full

	film film

	sight
	calls
	started   bool
	history   []Step
	answers   []provenance.Fragment
	downloads []actions.Download
	warnings  []string
	usage     Usage
	ending    *ending
	result    *Result
}

// Step is the record of one call to Do. All its text is page content, with secrets removed.
type Step struct {
	Number   int               `json:"number"` // 0 is the opening of the start page
	Action   actions.Action    `json:"action"`
	Target   *snapshot.Control `json:"target,omitempty"`
	Outcome  actions.Outcome   `json:"outcome"`
	Did      string            `json:"did"`               // the action in words
	Result   string            `json:"result"`            // the outcome in words
	Notices  []string          `json:"notices,omitempty"` // from the gate and the runtime
	Page     string            `json:"page,omitempty"`    // where it ended, if a plain GET leads there
	Duration time.Duration     `json:"duration_ns"`
	Thinking time.Duration     `json:"thinking_ns,omitempty"` // how long the model took to choose it
	Usage    Usage             `json:"usage,omitzero"`

	// Screenshot is the latest picture from before the action, as a file in the run's folder. It is empty if there is none.
	Screenshot string `json:"screenshot,omitempty"`
}

// ErrEnded is Do's error once a run has ended. Close says how.
var ErrEnded = errors.New("the run has ended")

// NewSession checks a configuration and opens the journal. The browser starts on first use. Close must be called.
func NewSession(config Config) (*Session, error) {
	config.fillDefaults()
	s := &Session{config: config, fence: provenance.NewFence(), stored: map[string]bool{}}
	if err := s.prepare(config); err != nil {
		return nil, err
	}
	if config.Browser == nil && len(config.Tools) == 0 {
		return nil, errors.New("a session needs a Browser")
	}
	if config.Browser == nil {
		s.park()
	}
	s.kinds = slices.DeleteFunc(actions.Kinds(), func(kind actions.Kind) bool {
		listed := config.Policy.Capabilities
		return len(listed) > 0 && kind != actions.Done && !slices.Contains(listed, string(kind))
	})
	s.witness.Told(config.Task + "\n" + config.URL + "\n" + config.Preferences.Text)
	if err := s.openJournal(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Session) prepare(config Config) error {
	var errs [4]error
	if len(config.Tools) > 0 && config.URL == "" {
		s.start = new(url.URL)
		s.park()
	} else {
		s.start, errs[0] = ParseURL(config.URL)
	}
	s.files, errs[1] = grantedFiles(config.Files)
	s.schema, errs[2] = compileSchema(config.Schema)
	errs[3] = config.Policy.Validate()
	return cmp.Or(errs[:]...)
}

func (s *Session) newGate(earlier []confirm.Commit) (err error) {
	c := s.config
	s.gate, err = confirm.NewGate(confirm.Config{
		Run: c.ID, Agent: version.Agent(), Model: s.modelName(), Start: s.start, Policy: c.Policy, Approver: c.Approver, Expiry: c.ApprovalTimeout,
		Memory: c.Memory, Journal: s.journal, Secrets: c.Secrets, Witness: &s.witness, Timeout: c.ActionTimeout,
		Resumed: c.Resume, Earlier: earlier, Look: s.textAt, Releasing: c.OnCommit,
	})
	return err
}

func (s *Session) modelName() string {
	if s.config.Model == nil {
		return ""
	}
	return s.config.Model.Name()
}

// Start launches the browser and opens the start page, unless that has been done. Do calls it.
func (s *Session) Start(ctx context.Context) error {
	if s.started {
		return nil
	}
	s.started = true
	return s.fail(ctx, s.begin(ctx))
}

// launch starts the browser, with nothing loaded.
func (s *Session) launch(ctx context.Context) (err error) {
	if s.traits, err = s.config.Browser.Start(ctx, s.gate); err != nil {
		return err
	}
	if policy := s.config.Policy; len(s.traits.Limits) > 0 && (policy.ReadOnly || policy.StrictScope || s.errand != nil) {
		s.end(Misconfigured, "a service's scope, read_only and strict_scope need a browser that browseragent starts itself: "+strings.Join(s.traits.Limits, "; "))
		return ErrEnded
	}
	s.warnings = append(s.warnings, s.traits.Limits...)
	if s.traits.SignedIn {
		s.gate.SignedIn()
	}
	return s.journal.Record(browserEvent, s.traits)
}

func (s *Session) begin(ctx context.Context) (err error) {
	began := time.Now()
	if err := s.listTools(ctx); err != nil {
		return err
	}
	if s.parked != nil {
		s.page, s.view, err = s.query(ctx, snapshot.Query{})
		return err
	}
	if err := s.launch(ctx); err != nil {
		return err
	}
	step := Step{Action: actions.Action{Kind: actions.Open, URL: s.firstPage()}}
	step.Did = step.Action.Phrase(nil, nil)
	if s.config.Resume {
		step.Notices = []string{"the run was resumed in a new browser: what was typed or chosen but not committed is gone"}
	}
	if step.Outcome, err = s.act(ctx, &step); err != nil {
		return err
	}
	if err := s.conclude(ctx, &step, began); err != nil || s.ending != nil {
		return err
	}
	return s.checkOpened(step)
}

// checkOpened fails a run whose start page never came.
func (s *Session) checkOpened(step Step) error {
	if s.page.Status != 0 || s.page.Dialog != nil || len(step.Outcome.Downloads) > 0 {
		return nil
	}
	if blocked := s.gate.Report().Blocked; len(blocked) > 0 {
		return fmt.Errorf("the start page led to %s, which was blocked: %s; widen the scope with --allow or the policy", blocked[0].URL, blocked[0].Reason)
	}
	cause := step.Outcome.Detail
	for _, request := range step.Outcome.Requests {
		cause = cmp.Or(cause, request.Error)
	}
	return fmt.Errorf("cannot open %s: %s; check --url, and that the site is up", step.Action.URL, cmp.Or(cause, "it sent no page"))
}

// Do carries out one action and observes again. An action that is invalid, forbidden or stale is not an error: its
// Step says why nothing was dispatched. After an error the run has ended.
func (s *Session) Do(ctx context.Context, action actions.Action) (Step, error) {
	return s.do(ctx, Step{Action: action}, action.Validate())
}

// do takes a step that its caller has begun to fill in. If problem is set, the step only records it.
func (s *Session) do(ctx context.Context, step Step, problem error) (Step, error) {
	if err := s.Start(ctx); err != nil {
		return Step{}, err
	}
	if ctx.Err() != nil {
		return Step{}, s.fail(ctx, context.Cause(ctx))
	}
	if s.ending != nil {
		return Step{}, ErrEnded // settling would wait for a question that is still open
	}
	s.cutBefore(ctx, step.Action.Kind)
	// A late save may have been refused while the caller was deciding.
	if err := s.settle(ctx); err != nil || s.ending != nil {
		return Step{}, s.fail(ctx, cmp.Or(err, ErrEnded))
	}
	began := time.Now()
	step.Number, step.Target = s.steps()+1, s.vouched(step.Action.Ref)
	step.Did = cmp.Or(step.Did, step.Action.Phrase(step.Target, s.vouched(step.Action.To)))
	if problem == nil && !slices.Contains(s.kinds, step.Action.Kind) {
		problem = fmt.Errorf("the policy does not allow %s", step.Action.Kind)
	}
	err := s.journal.Record(actionEvent, step)
	switch {
	case err != nil:
	case problem != nil:
		step.Outcome = notDispatched("%v", problem)
	default:
		step.Outcome, err = s.dispatch(ctx, &step)
	}
	if err == nil {
		err = s.conclude(ctx, &step, began)
	}
	return step, s.fail(ctx, err)
}

func (s *Session) dispatch(ctx context.Context, step *Step) (actions.Outcome, error) {
	switch step.Action.Kind {
	case actions.Read, actions.Find, actions.Inspect, actions.Screenshot:
		return s.look(ctx, step)
	case actions.Wait:
		return s.wait(ctx, step)
	case actions.Verify:
		return s.verify(ctx, step)
	case actions.Ask:
		return s.ask(ctx, step)
	case actions.Call:
		return s.call(ctx, step)
	case actions.Done:
		if s.errand != nil {
			return s.finishErrand(ctx, step)
		}
		return s.done(ctx, step)
	}
	return s.act(ctx, step)
}

// conclude lets the gate finish, observes again, and records what the step came to.
func (s *Session) conclude(ctx context.Context, step *Step, began time.Time) error {
	if err := s.settle(ctx); err != nil {
		return err
	}
	var looked time.Duration
	if s.ending == nil {
		looking := time.Now()
		if err := s.observeAfter(ctx, step); err != nil {
			return err
		}
		looked = max(time.Since(looking), 1)
	}
	s.keepDownloads(step)
	s.showOutput(step)
	news := s.gate.News()
	step.Notices = append(step.Notices, news.Lines()...)
	if unknown, _ := news.Standing(); unknown != nil {
		step.Notices = append(step.Notices, "do not repeat it: open a page that would show its result, then use verify")
	}
	if step.Result == "" || step.Outcome.Status == actions.NotDispatched {
		step.Result = step.Outcome.Phrase()
	}
	if s.ending != nil && step.Outcome.Status == actions.NoChange && len(news.Commits) > 0 {
		step.Result = "stopped at the commit"
	}
	step.Duration = time.Since(began)
	if err := redactAll(s, step); err != nil {
		return err
	}
	step.Screenshot = s.film.latest
	s.history = append(s.history, *step)
	if err := cmp.Or(s.recordObservation(step, looked), s.journal.Record(stepEvent, step)); err != nil {
		return err
	}
	s.shoot(step)
	if s.config.OnStep != nil {
		s.config.OnStep(*step)
	}
	return nil
}

// settle waits for the gate, and ends the run if it says so.
func (s *Session) settle(ctx context.Context) error {
	halt, err := s.gate.Settle(ctx)
	if halt != nil && (s.ending == nil || s.ending.status == Done) {
		statuses := map[confirm.HaltCause]Status{confirm.Denied: Denied, confirm.NeedsApproval: NeedsApproval, confirm.CheckFailed: Failed, confirm.Broken: Error}
		s.ending = &ending{status: statuses[halt.Cause], reason: halt.Reason, rules: halt.Rules}
	}
	return err
}

// steps is the number of the last step taken.
func (s *Session) steps() (last int) {
	for _, step := range s.history {
		last = max(last, step.Number)
	}
	return last
}

func notDispatched(format string, args ...any) actions.Outcome {
	return actions.Outcome{Status: actions.NotDispatched, Detail: fmt.Sprintf(format, args...)}
}
