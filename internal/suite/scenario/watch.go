package scenario

import (
	"context"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/snapshot"
)

// watch is a loop.Browser that keeps the whole page from before the latest input, whoever chose that. Its pages
// hide no secret, so nothing of them may be shown.
type watch struct {
	loop.Browser

	before   *snapshot.Page
	used     target         // the control that was last given input, by its role and name
	step     int            // the latest that set something off or left the page, which ends what an earlier one led to
	now      *snapshot.Page // the whole page, if it has been read since the last action
	messages []string       // shown and gone again since the last input
	typed    map[snapshot.Handle]bool
	paging   bool // an extract is under way, whose own clicks are no input
}

// Observe implements loop.Browser.
func (w *watch) Observe(ctx context.Context, query snapshot.Query) (*snapshot.Page, error) {
	page, err := w.Browser.Observe(ctx, query)
	if w.paging = w.paging || query.Reach == snapshot.Rows; err != nil {
		return page, err
	}
	if w.messages = append(w.messages, page.Messages...); query.Reach == snapshot.Full {
		w.now = page
	}
	return page, nil
}

// Act implements loop.Browser. Mostly the page has just been read, in order to find or to name the control.
func (w *watch) Act(ctx context.Context, command actions.Command) (actions.Outcome, error) {
	input := catalog.Has(command.Kind, catalog.GivesInput) && !w.paging
	if input && w.now == nil {
		if _, err := w.Observe(ctx, snapshot.Query{Reach: snapshot.Full}); err != nil {
			return actions.Outcome{}, err
		}
	}
	if input && w.now.Dialog == nil { // the answer to a dialog goes on with the input that opened it
		w.before, w.messages = w.now, nil
		if command.Target != nil {
			w.used = target{role: command.Target.Role, name: command.Target.Name}
			w.typed[command.Target.Handle] = w.typed[command.Target.Handle] || command.Kind == actions.Type
		}
	}
	ends := input && w.now.Dialog == nil && !catalog.Has(command.Kind, catalog.Edits)
	w.now = nil
	outcome, err := w.Browser.Act(ctx, command)
	if ends || !input && !catalog.Has(command.Kind, catalog.Waits) && outcome.Navigated != "" {
		w.step = command.Step
	}
	return outcome, err
}

// typedFor lists the fields that had been typed into before the latest input, and whose values some commits hold.
func (w *watch) typedFor(commits []confirm.Commit) []candidate {
	sent := sentBy(commits)
	return keep(controlsOf(w.before), func(c candidate) bool {
		return w.typed[c.Control.Handle] && valueIn(c) != "" && carried(commits, sent, c.Control.Name, valueIn(c))
	})
}
