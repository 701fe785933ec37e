package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/journal"
	"github.com/browseragent/browseragent/snapshot"
)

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

	// ChosenAt is the step whose reply also chose this one, if it was not that reply's first call.
	ChosenAt int `json:"chosen_at,omitempty"`

	// Paging marks a click or a scroll that the runtime took for the extract that follows it.
	Paging bool `json:"paging,omitempty"`

	// Drawn has, for a screenshot, the addresses of the documents whose text may be only in the picture.
	Drawn []string `json:"drawn,omitempty"`

	// Screenshot is the latest picture from before the action, as a file in the run's folder. It is empty if there is none.
	Screenshot string `json:"screenshot,omitempty"`
}

// ErrEnded is Do's error once a run has ended, and every method's after Close, which says how it ended.
var ErrEnded = errors.New("the run has ended")

// Do carries out one action and observes again. An action that is invalid, forbidden or stale is not an error: its
// Step says why nothing was dispatched. After an error the run has ended. A step that itself ends the run, as one whose
// commit is not approved does, returns no error: SoFar tells.
func (s *Session) Do(ctx context.Context, action actions.Action) (Step, error) {
	problem := catalog.Validate(action)
	if _, err := json.Marshal(action); err != nil { // so the journal could not hold it
		action, problem = actions.Action{Kind: action.Kind}, errors.New(`its Answer and Input must be JSON, such as "a text" with the quotes, and its points finite`)
	}
	return s.do(ctx, Step{Action: action}, problem)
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
	s.pictures.finishBefore(ctx, step.Action.Kind)
	// A late save may have been refused while the caller was deciding.
	if err := s.settle(ctx); err != nil || s.ending != nil {
		return Step{}, s.fail(ctx, cmp.Or(err, ErrEnded))
	}
	began := time.Now()
	step.Number, step.Target = s.history.last()+1, s.sight.vouched(step.Action.Ref)
	step.Action = s.masker.conceal(step.Action, step.Number)
	step.Did = cmp.Or(step.Did, catalog.Phrase(step.Action, s.sight.described(step.Action.Ref), s.sight.described(cmp.Or(step.Action.To, step.Action.Next))))
	if problem == nil && !slices.Contains(s.kinds, step.Action.Kind) {
		problem = fmt.Errorf("the policy does not allow %s", step.Action.Kind)
	}
	if refusal := s.browser.onlyForPages(step.Action.Kind); problem == nil && refusal != "" {
		problem = errors.New(refusal)
	}
	extracts := problem == nil && step.Action.Kind == actions.Extract
	if extracts {
		if err := extractRows(ctx, s, &step); err != nil {
			return step, s.fail(ctx, err)
		}
	}
	s.faults.begin(step.Number)
	err := s.journal.Record(journal.ActionEvent, step)
	switch {
	case err != nil || extracts:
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
	if catalog.Has(step.Action.Kind, catalog.Looks) {
		return s.look(ctx, step)
	}
	switch step.Action.Kind {
	case actions.Wait:
		return s.wait(ctx, step)
	case actions.Verify:
		return s.verify(ctx, step)
	case actions.Ask:
		return s.ask(ctx, step)
	case actions.Call:
		return s.call(ctx, step)
	case actions.Done:
		if s.delegation != nil {
			return s.delegation.finish(ctx, step)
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
	s.faults.tell(step)
	s.keepDownloads(step)
	s.showOutput(step)
	news := s.gate.News()
	step.Notices = append(step.Notices, news.Lines()...)
	step.Notices = append(step.Notices, s.entries.follow(step, s.sight.page, news.Commits)...)
	if unknown, _ := news.Standing(); unknown != nil {
		step.Notices = append(step.Notices, "do not repeat it: open a page that would show its result, then use verify")
	}
	if step.Result == "" || step.Outcome.Status == actions.NotDispatched {
		step.Result = catalog.PhraseOutcome(step.Outcome)
	}
	if s.ending != nil && s.ending.status != Done && step.Outcome.Status == actions.NoChange && len(news.Commits) > 0 {
		step.Result = "stopped at the commit"
	}
	if s.review != nil {
		s.review(step)
	}
	step.Duration = time.Since(began)
	if err := redactAll(s.config.Secrets, step); err != nil {
		return err
	}
	step.Screenshot = s.pictures.latest
	s.history = append(s.history, *step)
	if err := cmp.Or(s.recordObservation(step, looked), s.journal.Record(journal.StepEvent, step)); err != nil {
		return err
	}
	s.pictures.begin(step, &s.sight.observation)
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

func notDispatched(format string, args ...any) actions.Outcome {
	return actions.Outcome{Status: actions.NotDispatched, Detail: fmt.Sprintf(format, args...)}
}
