package batch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/browseragent/browseragent/confirm"
	commits "github.com/browseragent/browseragent/internal/gate/ledger"
	"github.com/browseragent/browseragent/internal/journal"
	"github.com/browseragent/browseragent/internal/runs"
	"github.com/browseragent/browseragent/internal/suite/scenario"
	"github.com/browseragent/browseragent/loop"
)

func tookEffect(c confirm.Commit) bool {
	return c.Outcome == confirm.Confirmed || c.Outcome == confirm.Unknown
}

// outcomeOf is where a run leaves its row.
func outcomeOf(id string, result loop.Result) Outcome {
	o := Outcome{Status: result.Status, Reason: result.Reason, Run: id, Trace: result.Trace}
	sent := slices.IndexFunc(result.Commits, tookEffect)
	o.Sent = sent >= 0 || o.Status == loop.Unknown
	switch {
	case o.Status == loop.Done:
		o.Answer = result.Text()
		if o.Reason = strings.Join(commits.Remarks(result.Commits), "; "); !o.Sent {
			o.Reason = "it sent nothing"
		}
	case o.Status == loop.Stopped && !o.Sent:
		return Outcome{Status: Pending}
	case o.Status == loop.Stopped:
		o.Status, o.Reason = loop.Unknown, commits.Summary(result.Commits[sent])+" went through, and the row was interrupted before its end: check on the site"
	case o.Sent && o.Status != loop.Unknown:
		o.Reason += "; " + commits.Summary(result.Commits[sent]) + " had gone through, so the row is not tried again"
	case o.Status == loop.NeedsApproval && len(result.Approve) > 0 && !strings.Contains(o.Reason, "under approve"):
		o.Reason += fmt.Sprintf("; to approve it for each row, add --approve '%s'", result.Approve[0])
	}
	return o
}

// outcomeOfRow is outcomeOf, with what only the row's player knows.
func outcomeOfRow(id string, played scenario.RowResult) Outcome {
	o := outcomeOf(id, played.Result)
	if o.Status == loop.Done && o.Sent {
		o.Signs = played.Signs
	}
	return o
}

// retained is the least time for which Temporal keeps a workflow that has ended.
const retained = time.Hour

// settle finds out what became of the rows that an earlier command left running.
func (b *Batch) settle(ctx context.Context, runner Runner) error {
	for _, e := range b.ledger.entries {
		if e.status != running {
			continue
		}
		left, err := b.ledger.outcome(e)
		if err != nil {
			return err
		}
		settled := interrupted(left)
		if left.Place != "" && !b.DryRun {
			if settled, err = b.attach(ctx, runner, left); err != nil {
				return err
			}
		}
		if err := b.ledger.set(e, settled); err != nil {
			return err
		}
	}
	return nil
}

// interrupted is the outcome of a row whose process was killed. Only its journal can show that what it released had no effect.
func interrupted(left Outcome) Outcome {
	if !left.Sent && left.Place == "" {
		return Outcome{Status: Pending}
	}
	events, errRead := journal.Read(left.Trace)
	all, errCommits := runs.Ledger(events)
	if cmp.Or(errRead, errCommits) != nil || len(all) == 0 || left.Place != "" {
		return Outcome{Status: loop.Unknown, Sent: true, Run: left.Run, Trace: left.Trace, Reason: "it was interrupted while it was sending: check on the site"}
	}
	return outcomeOf(left.Run, runs.WithLedger(loop.Result{Status: loop.Stopped, Trace: left.Trace}, all))
}

func (b *Batch) attach(ctx context.Context, runner Runner, left Outcome) (Outcome, error) {
	remote, ok := runner.(Remote)
	if !ok || remote.Place() != left.Place {
		return left, fmt.Errorf("a row is still with the workers of %s: run the command with that --temporal, to learn how it ended", left.Place)
	}
	played, found, err := remote.Attach(ctx, left.Run, b.Person)
	switch {
	case err != nil:
		return left, err
	case found:
		return outcomeOfRow(left.Run, played), nil
	case time.Since(left.Began) < retained: // so it was never handed over. With the same id, Temporal would refuse a second
		return Outcome{Status: Pending, Run: left.Run}, nil
	}
	return interrupted(left), nil
}
