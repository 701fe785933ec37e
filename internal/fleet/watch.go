package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"google.golang.org/grpc/codes"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/blob"
	"github.com/browseragent/browseragent/internal/host"
	"github.com/browseragent/browseragent/loop"
)

// watch follows one run from the side that handed it over. It reads the workflow's history, so it needs no worker to
// answer it, adds nothing to that history, and can begin at any time.
type watch struct {
	*Fleet
	execution
	hooks host.Hooks
	trace replica
	order blob.Ref // empty if the run was started by someone else

	life   context.Context // outlasts the caller's, whose end only asks the run to stop
	end    context.CancelCauseFunc
	stop   context.CancelCauseFunc
	asking sync.WaitGroup
	begun  atomic.Bool // an attempt has been scheduled

	attempt    int
	last, told progress // the latest of the current history, and the latest step passed on
	open       map[string]question
	asked      map[string]context.CancelFunc

	ended  outcome
	final  *note
	broken error // the approver's failure, for which the run was stopped
}

var (
	errUnreachable = errors.New("it was told to stop, but Temporal could not be reached, so it may still be going")
	errNotStarted  = errors.New("it was stopped before it was handed over")
)

// approverError is the cause of a stop that the caller did not ask for.
type approverError struct{ error }

func (f *Fleet) newWatch(id, dir string, hooks host.Hooks) *watch {
	return &watch{Fleet: f, execution: execution{id: id}, hooks: hooks, trace: replica{fleet: f, dir: dir}, asked: map[string]context.CancelFunc{}}
}

// submit hands an order over, and follows it to its end.
func (w *watch) submit(ctx context.Context, o order, req request) (err error) {
	if ctx.Err() != nil {
		w.ended.Cause = stopped
		return nil
	}
	o.Version = formatVersion
	if w.order, err = w.save(w.attached, w.id, o); err != nil {
		return err
	}
	req.Order, req.LostAfter, req.Attempts = w.order, w.options.LostAfter, w.options.Attempts
	options := client.StartWorkflowOptions{ID: w.id, TaskQueue: w.options.Queue, WorkflowTaskTimeout: min(10*time.Second, req.LostAfter),
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING, WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE}
	if req.Earlier != nil {
		options.WorkflowIDReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE
	}
	if req.Timeout > 0 { // for when there is no worker to notice
		options.WorkflowExecutionTimeout = req.Timeout + 3*req.LostAfter
	}
	return w.follow(ctx, func(ctx context.Context) error {
		started, err := w.client.ExecuteWorkflow(ctx, options, runWorkflowName, req)
		if err == nil {
			w.run = started.GetRunID()
		}
		return err
	})
}

// follow returns when the run has ended and its trace has been copied. Ending the context stops the run.
func (w *watch) follow(ctx context.Context, start func(context.Context) error) error {
	w.life, w.end = context.WithCancelCause(w.attached)
	ctx, w.stop = context.WithCancelCause(ctx)
	defer func() { w.end(nil); w.stop(nil); w.asking.Wait() }()
	var err error
	if start != nil {
		err = w.start(ctx, start)
	}
	if err == nil {
		w.asking.Go(func() { w.stopWith(ctx) })
		err = persist(w.life, w.read)
	} else if errors.Is(err, errNotStarted) {
		w.ended.Cause, err = stopped, nil
	}
	if failed, ok := errors.AsType[approverError](context.Cause(ctx)); ok {
		w.broken = failed.error
	}
	switch cause := context.Cause(w.life); {
	case err == nil:
	case errors.Is(cause, errUnreachable):
		w.ended.Cause = unreachable
		return nil
	case cause != nil:
		return cause
	case code(err) == codes.NotFound:
		return fmt.Errorf("run %s is not in Temporal: it was never handed over, or the namespace no longer keeps it", w.id)
	default:
		return fmt.Errorf("cannot follow run %s: %w", w.id, err)
	}
	if w.ended.Last.Note != (blob.Ref{}) {
		w.final, err = w.trace.pull(w.life, w.ended.Last.Note)
	}
	return err
}

// start keeps trying while Temporal is down. A try that got no answer may have worked, so giving up means a stop.
func (w *watch) start(ctx context.Context, start func(context.Context) error) error {
	trying, cancel := context.WithCancel(w.life)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	err := persist(trying, func() error { return start(trying) })
	if err == nil || final(err) || w.life.Err() != nil {
		return err
	}
	if err = w.terminate(); code(err) == codes.NotFound {
		return errNotStarted
	}
	return err
}

// stopWith asks the run to stop when a context ends. If no worker sees to that, the workflow is ended, which fences
// its attempt as surely.
func (w *watch) stopWith(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-w.life.Done():
	}
	if w.life.Err() != nil {
		return
	}
	grace, cancel := context.WithTimeout(w.life, 2*w.options.LostAfter)
	defer cancel()
	_ = persist(grace, func() error { return w.client.CancelWorkflow(grace, w.id, w.run) }) // terminate follows
	if w.order != (blob.Ref{}) && !w.begun.Load() {
		_ = sleep(grace, time.Second) // there may be no worker at all
	}
	if w.order == (blob.Ref{}) || w.begun.Load() {
		<-grace.Done()
	}
	if w.life.Err() == nil {
		_ = w.terminate() // the history says how the run ended
	}
}

func (w *watch) terminate() error {
	ctx, cancel := context.WithTimeout(w.life, w.options.LostAfter)
	defer cancel()
	err := persist(ctx, func() error { return w.client.TerminateWorkflow(ctx, w.id, w.run, "stopped") })
	if err != nil && code(err) != codes.NotFound {
		w.end(errUnreachable)
	}
	return err
}

// read goes through the history from its beginning, and waits for more until it ends.
func (w *watch) read() error {
	described, err := w.client.DescribeWorkflowExecution(w.life, w.id, w.run)
	if err != nil {
		return err
	}
	past := described.GetWorkflowExecutionInfo().GetHistoryLength()
	w.attempt, w.last, w.open = 0, progress{}, map[string]question{}
	for events := w.client.GetWorkflowHistory(w.life, w.id, w.run, true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if err != nil {
			return err
		}
		if err := w.take(event); err != nil || w.ended.Cause != "" {
			return err
		}
		if event.GetEventId() >= past { // a question further back may have its answer further on
			w.putQuestions()
		}
	}
	return errors.New("the history broke off")
}

// payload decodes an event's argument. What does not decode, the workflow has ignored too.
func payload[T any](payloads *common.Payloads) (value T) {
	_ = converter.GetDefaultDataConverter().FromPayloads(payloads, &value)
	return value
}

func (w *watch) take(event *history.HistoryEvent) error {
	switch event.GetEventType() { //nolint:exhaustive // the others say nothing about the run
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
		req := payload[request](event.GetWorkflowExecutionStartedEventAttributes().GetInput())
		if w.order != (blob.Ref{}) && req.Order != w.order {
			return errTaken
		}
		if req.Earlier != nil {
			w.last.Note = *req.Earlier
		}
	case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
		w.attempt++
		w.begun.Store(true)
	case enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED:
		w.advance(payload[outcome](event.GetActivityTaskCompletedEventAttributes().GetResult()).Last)
		clear(w.open)
	case enums.EVENT_TYPE_ACTIVITY_TASK_FAILED, enums.EVENT_TYPE_ACTIVITY_TASK_TIMED_OUT, enums.EVENT_TYPE_ACTIVITY_TASK_CANCELED,
		enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCEL_REQUESTED:
		clear(w.open)
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED:
		if p := payload[progress](event.GetWorkflowExecutionSignaledEventAttributes().GetInput()); w.advance(p) && p.after(w.told) {
			w.tell(p)
		}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_UPDATE_ACCEPTED:
		switch input := event.GetWorkflowExecutionUpdateAcceptedEventAttributes().GetAcceptedRequest().GetInput(); input.GetName() {
		case releaseUpdate:
			w.advance(payload[release](input.GetArgs()).progress)
		case askUpdate:
			q := payload[question](input.GetArgs())
			w.advance(q.progress)
			w.open[q.ID] = q
		case answerUpdate:
			delete(w.open, payload[answer](input.GetArgs()).Question)
		}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED:
		if w.ended = payload[outcome](event.GetWorkflowExecutionCompletedEventAttributes().GetResult()); w.ended.Cause == "" {
			return errTaken
		}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED:
		w.ended = outcome{Cause: stopped, Last: w.last}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_TIMED_OUT:
		w.ended = outcome{Cause: late, Last: w.last}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW:
		w.ended = outcome{Cause: lostWorker, Last: w.last}
	}
	return nil
}

// advance notes progress, and says whether it is the current attempt's.
func (w *watch) advance(p progress) bool {
	if p.Attempt == w.attempt && p.after(w.last) {
		w.last = p
	}
	return p.Attempt == w.attempt
}

// tell passes a step on, once the local trace has it. The final trace has any step that the store could not give now.
func (w *watch) tell(p progress) {
	if w.told = p; w.hooks.OnStep == nil {
		return
	}
	var step loop.Step
	n, err := w.trace.pull(w.life, p.Note)
	if err == nil {
		err = n.decode(n.Step, w.trace.dir, &step)
	}
	if err == nil {
		w.hooks.OnStep(step)
	} else if w.life.Err() == nil {
		w.options.Log.Warn("a step could not be read", "run", w.id, "error", err)
	}
}

// putQuestions asks what has opened, and withdraws what has closed.
func (w *watch) putQuestions() {
	for id, withdraw := range w.asked {
		if _, open := w.open[id]; !open {
			withdraw()
			delete(w.asked, id)
		}
	}
	for id, q := range w.open {
		if w.asked[id] != nil {
			continue
		}
		ctx, withdraw := context.WithCancel(w.life)
		w.asked[id] = withdraw
		n, err := w.trace.pull(ctx, q.Note)
		w.asking.Go(func() {
			if err == nil {
				err = w.put(ctx, q, n)
			}
			if err != nil && ctx.Err() == nil && !errors.Is(err, context.DeadlineExceeded) {
				w.stop(approverError{err})
			}
		})
	}
}

// put asks a person, and gives the workflow their answer. With nobody to ask here, the question is left to expire.
func (w *watch) put(ctx context.Context, q question, n *note) error {
	a := answer{Question: q.ID, Digest: q.Digest}
	switch {
	case n.Intent != nil && w.hooks.Approver != nil:
		waiting, cancel := context.WithDeadline(ctx, n.Intent.Expires)
		defer cancel()
		consent, err := w.hooks.Approver.Approve(waiting, *n.Intent)
		if err != nil || waiting.Err() != nil {
			return errors.Join(err, waiting.Err())
		}
		if a.Verdict, a.By, a.Channel = consent.Verdict, consent.By, consent.Channel; !known(a.Verdict) {
			a.Verdict = confirm.No
		}
	case n.Intent == nil && w.hooks.Person != nil:
		reply, err := w.hooks.Person.Answer(ctx, n.Question)
		if err != nil {
			reply = "" // as in a local run
		}
		ref, err := w.save(ctx, w.id, reply)
		if a.Reply = &ref; err != nil {
			return err
		}
	default:
		return nil
	}
	// An answer that is turned down came too late, and the history is about to say so.
	_ = persist(ctx, func() error { return w.update(ctx, w.execution, answerUpdate, "answer-"+q.ID, a, nil) })
	return nil
}
