package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/phrase"
	"github.com/browseragent/browseragent/internal/journal"
	"github.com/browseragent/browseragent/internal/suite/scenario"
	"github.com/browseragent/browseragent/internal/suite/template"
	"github.com/browseragent/browseragent/loop"
)

// Progress is a row that has ended, and where this command's work then stands.
type Progress struct {
	Line int
	Outcome
	Differed string           // why the model took the row over
	Drafted  []confirm.Commit // in a dry run: what it would send

	Ended, Failed, Total int
	Left                 time.Duration // an estimate; zero if there is none
}

// Report is where every row of the table stands.
type Report struct {
	Counts  map[loop.Status]int
	Ran     int     // by this command
	Stuck   []Stuck // the first few that are not done, and will not be run again
	Stopped string  // why rows were left pending, unless the command was interrupted
	Usage   loop.Usage
}

// Stuck is a row that waits for the user.
type Stuck struct {
	Line int
	Outcome
}

const maxStuck = 20

// gravity orders the statuses from the gravest down.
var gravity = []loop.Status{loop.Unknown, loop.Error, loop.Misconfigured, loop.Denied, loop.NeedsApproval, loop.Failed, Pending, loop.Done}

// Statuses lists those that some row has, from the gravest down.
func (r Report) Statuses() []loop.Status {
	return slices.DeleteFunc(slices.Clone(gravity), func(status loop.Status) bool { return r.Counts[status] == 0 })
}

// work is one command's pass over the rows.
type work struct {
	*Batch
	runner    Runner
	approvals approvals
	changed   chan struct{} // tells the output's writer

	mu       sync.Mutex
	routines routines
	progress Progress
	report   Report
	inARow   int       // failures
	since    time.Time // when the first row ended
	failure  error
	stop     func() // lets no more rows start
}

// Run carries out the rows that are still to be done. When the context ends, a row that has sent something may finish,
// and the others stop.
func (b *Batch) Run(ctx context.Context, runner Runner) (Report, error) {
	if err := b.settle(ctx, runner); err != nil {
		return Report{}, err
	}
	if err := b.enter(); err != nil {
		return Report{}, err
	}
	w := &work{Batch: b, runner: runner, changed: make(chan struct{}, 1), approvals: approvals{person: b.Person}}
	if b.Job.Learn {
		w.routines.restore(b.ledger.routines)
	}
	if err := b.writeOutput(); err != nil {
		return Report{}, err
	}
	var writer sync.WaitGroup
	writing, finish := context.WithCancel(context.Background())
	b.began = b.ledger.end()
	b.ledger.takeOverturned() // earlier commands have told of those
	writer.Go(func() { b.keepWritten(writing, w.changed) })
	w.dispatch(ctx, b.queue())
	finish()
	writer.Wait()
	for _, e := range b.ledger.entries {
		e.forewarned = false
	}
	err := cmp.Or(w.failure, b.ledger.sync(), b.writeOutput(), w.count())
	return w.report, err
}

// queue lists the rows to run. Those that have failed come last, and the longest ago first, so that they keep no others back.
func (b *Batch) queue() (order []int) {
	for i, e := range b.entries {
		if e != nil && !e.closed() {
			order = append(order, i)
		}
	}
	tried := func(i int) int64 {
		if e := b.entries[i]; e.status == loop.Failed || e.status == loop.Denied || e.status == loop.Error {
			return e.at
		}
		return 0
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(tried(i), tried(j)) })
	return order
}

// dispatch starts the rows. The first goes alone, since the others may use its steps and its approval.
func (w *work) dispatch(ctx context.Context, order []int) {
	starting, stop := context.WithCancel(ctx)
	defer stop()
	w.stop, w.progress.Total = stop, len(order)
	pace, slots := rate.NewLimiter(rate.Every(w.Interval), 1), make(chan struct{}, w.Parallel)
	var rows sync.WaitGroup
	for n, i := range order {
		if slots <- struct{}{}; pace.Wait(starting) != nil {
			break
		}
		rows.Go(func() {
			w.run(ctx, i, order[n+1:])
			<-slots
		})
		if n == 0 {
			rows.Wait()
		}
	}
	rows.Wait()
}

// run takes one row from the ledger and back to it. later are those that start after it.
func (w *work) run(ctx context.Context, i int, later []int) {
	e, row, job := w.entries[i], w.Table.Rows[i], w.Job
	job.Values = template.Values(w.Table.Values(row)).Only(func(column string) bool { return slices.Contains(w.Columns, column) })
	w.mu.Lock()
	job.Routine, job.Sends = w.routines.choose(job.Values), w.routines.sends
	w.mu.Unlock()
	job.Doubted = w.ledger.doubted()
	id, played, err := w.play(ctx, e, later, &job, w.approvals.forRow(ctx, row.Line, job.Values, len(later)))
	outcome := outcomeOfRow(id, played)
	var drafted []confirm.Commit
	if w.DryRun && outcome.Status == loop.NeedsApproval && len(played.Commits) > 0 {
		outcome, drafted = Outcome{Status: loop.Done, Run: id, Trace: played.Trace}, slices.DeleteFunc(played.Commits, keptBack)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		err = w.ledger.set(e, outcome)
	}
	if err == nil {
		outcome, err = w.ledger.outcome(e)
	}
	if err == nil && played.Routine != nil && outcome.Status == loop.Done {
		err = w.ledger.write(record{Routine: played.Routine})
	}
	select {
	case w.changed <- struct{}{}:
	default:
	}
	if err != nil {
		w.failure = cmp.Or(w.failure, fmt.Errorf("row %d: %w", row.Line, err))
		w.stop()
	} else if outcome.Status != Pending {
		w.progress.Line, w.progress.Outcome, w.progress.Differed, w.progress.Drafted = row.Line, outcome, played.Differed, drafted
		overturned := w.ledger.takeOverturned()
		for _, other := range overturned {
			if w.ledger.setSince(other, w.began) {
				w.progress.Failed++
			}
		}
		if w.ended(played); len(overturned) > 0 {
			w.Say("Row %d %s, unlike %s. What was called done there is now unknown.", row.Line, gave[outcome.Sequel], phrase.Count(len(overturned), "earlier row"))
		}
		if news := w.routines.note(job.Routine, played, outcome.Status == loop.Done); news != "" && len(later) > 0 {
			w.Say("%s", news)
		}
	}
}

// play runs a row with the ledger ahead of it.
func (w *work) play(ctx context.Context, e *entry, later []int, job *scenario.RowJob, approver confirm.Approver) (id string, played scenario.RowResult, err error) {
	last, err := w.ledger.outcome(e)
	if err != nil {
		return "", played, err
	}
	if id = journal.NewID(); last.Status == Pending {
		id = cmp.Or(last.Run, id)
	}
	begun := Outcome{Status: running, Run: id, Trace: filepath.Join(w.Traces, id)}
	if remote, ok := w.runner.(Remote); ok {
		begun.Place, begun.Began = remote.Place(), time.Now().UTC()
		if err = w.announce(e, later, begun); err == nil {
			played, err = remote.Play(ctx, id, job, approver, nil)
		}
		return id, played, err
	}
	playing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	spare := context.AfterFunc(ctx, cancel)
	defer spare()
	played, err = w.runner.Play(playing, id, job, approver, sync.OnceValue(func() error {
		if !spare() {
			<-playing.Done()
			return errors.New("the batch was stopped")
		}
		begun.Sent = true
		return w.announce(e, later, begun)
	}))
	if ctx.Err() != nil && played.Status != loop.Done && played.Status != loop.Unknown && !slices.ContainsFunc(played.Commits, tookEffect) {
		played.Status = loop.Stopped // Ctrl-C may have reached something that it was using
	}
	return id, played, err
}

// announce records that a row may be about to send: in the ledger, and then in the output, which a kill leaves as it is.
func (w *work) announce(e *entry, later []int, begun Outcome) error {
	err := cmp.Or(w.ledger.set(e, begun), w.ledger.sync())
	if err == nil {
		w.forewarn(e, later)
	}
	return err
}

// ended counts a row, and stops the batch if it should.
func (w *work) ended(played scenario.RowResult) {
	p := &w.progress
	if p.Ended++; p.Ended == 1 {
		w.since = time.Now()
	} else {
		p.Left = time.Since(w.since) / time.Duration(p.Ended-1) * time.Duration(p.Total-p.Ended)
	}
	if w.inARow++; p.Status == loop.Done {
		w.inARow = 0
	} else {
		p.Failed++
	}
	w.report.Ran++
	w.report.Usage.Add(played.Usage)
	w.OnRow(*p)
	var why string
	switch {
	case p.Status == loop.Denied:
		why = "a commit was refused"
	case p.Status == loop.NeedsApproval && p.Ended == 1:
		why = "the first row was not approved"
	case p.Status == loop.Misconfigured && p.Ended == 1:
		why = "the first row could not start"
	case w.StopAfter > 0 && w.inARow >= w.StopAfter:
		why = phrase.Count(w.inARow, "row") + " failed one after another; see --stop-after"
	default:
		return
	}
	w.report.Stopped = cmp.Or(w.report.Stopped, why)
	w.stop()
}

// count completes the report from the ledger.
func (w *work) count() error {
	w.report.Counts = map[loop.Status]int{}
	for i, row := range w.Table.Rows {
		outcome, err := w.outcome(i)
		if err != nil {
			return err
		}
		if w.report.Counts[outcome.Status]++; outcome.Status != loop.Done && (outcome.Sent || w.entries[i] == nil) && len(w.report.Stuck) < maxStuck {
			w.report.Stuck = append(w.report.Stuck, Stuck{row.Line, outcome})
		}
	}
	return nil
}

// keptBack says whether a draft's commit was one that a replay refused, and not one that the row would send.
func keptBack(c confirm.Commit) bool { return strings.HasPrefix(c.Detail, scenario.KeptBack) }
