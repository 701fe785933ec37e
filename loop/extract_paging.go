package loop

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/base/phrase"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/snapshot"
)

// A list may have no end.
const maxRows, maxTurns, maxMoves = 100_000, 1000, 5000

// gather reads page after page. It returns nil at the end of the rows.
func (x *extraction) gather(ctx context.Context) error {
	table, err := x.await(ctx, x.table, 0, func(*snapshot.Table) bool { return true })
	var left *snapshot.Table // the page that was last turned
	for fresh := true; err == nil; {
		before := x.rows.Len()
		if err := x.sweep(ctx, table, fresh); err != nil {
			return err
		}
		switch {
		case x.step.Action.Next == 0:
			x.pager = x.table.Next
			return x.finish(x.table)
		case x.turns > 0 && x.rows.Seen():
			// A list that starts again has ended. A control with no name may have been the one that leads back.
			if left.Final || x.rows.Restarted() && left.Next.Name != "" {
				return x.finish(left)
			}
			return shortfall(fmt.Sprintf("the control on page %d led back to an earlier page", x.turns))
		case x.table.Next == nil || x.turns > 0 && x.rows.Len() == before:
			return x.stop()
		case x.turns >= maxTurns:
			return shortfall(fmt.Sprintf("the limit is %d pages", maxTurns))
		}
		left = x.table
		if table, fresh, err = x.turn(ctx); table == nil && err == nil {
			return x.stop()
		}
	}
	return err
}

// stop judges a page from which no more rows can be had.
func (x *extraction) stop() error {
	switch {
	case x.table.Final:
	case len(x.table.Rows) == 0 && x.turns > 0:
		return shortfall(fmt.Sprintf("the page after page %d has no rows, and does not say that there are no more", x.turns))
	case x.table.Next != nil:
		return shortfall("the control for the next page brought nothing new, but is still offered")
	}
	return x.finish(x.table)
}

// finish holds the rows against what the last page says of them.
func (x *extraction) finish(end *snapshot.Table) error {
	last := x.rows.Last()
	switch x.rows.EndPage(); {
	case x.rows.Unseen() > 0:
		return shortfall(fmt.Sprintf("the text of %s could not be seen", phrase.Count(x.rows.Unseen(), "row")))
	case x.rows.Gaps():
		return shortfall("the page did not draw some rows as they were scrolled past")
	case x.pager == nil && last > 0 && end.Total > last+len(end.Footer) && end.Total > x.rows.Len()+headerRows:
		return shortfall(fmt.Sprintf("the page says that there are about %d rows", end.Total))
	case x.pager == nil && end.More != "":
		return shortfall(fmt.Sprintf("the page shows %q, so there seem to be more rows", safetext.Line(end.More, 60)))
	}
	return nil
}

// headerRows is how many of the rows that a grid counts may be headers and filters.
const headerRows = 4

// maxEmpty is how many pages in a row may be empty before no more are tried.
const maxEmpty = 3

// turn goes on to the next page that has rows, and says whether they replace the others or follow them. It returns no
// table if it finds no more.
func (x *extraction) turn(ctx context.Context) (table *snapshot.Table, fresh bool, err error) {
	for range maxEmpty {
		if table, fresh, err = x.turnOnce(ctx, x.table.Next); table != nil || err != nil || len(x.table.Rows) > 0 || x.table.Next == nil {
			break
		}
	}
	return table, fresh, err
}

func (x *extraction) turnOnce(ctx context.Context, next *snapshot.Control) (table *snapshot.Table, fresh bool, err error) {
	sight := &x.session.sight
	shown, extent := sight.fingerprint(sight.view), extentOf(x.table)
	if err := x.take(ctx, actions.Action{Kind: actions.Click}, next); err != nil {
		return nil, false, err
	}
	x.turns++
	twin := x.rows.Uniform() && sight.fingerprint(sight.view) != shown
	more := func(t *snapshot.Table) bool {
		return len(t.Rows) > 0 && (twin || !x.rows.Continues(t) || x.rows.Brings(t) || t.Down.Area != nil && extentOf(t) > extent+1)
	}
	if table, err = x.read(ctx, snapshot.Query{}); err == nil {
		table, err = x.await(ctx, table, waitForChange, more)
	}
	if err == nil && table != nil && table.Next == nil && !table.Final {
		table, err = x.awaitControl(ctx)
	}
	switch {
	case err != nil:
		return nil, false, err
	case x.page.Status >= http.StatusBadRequest:
		return nil, false, shortfall(fmt.Sprintf("the page after page %d answered %d", x.turns, x.page.Status))
	case table == nil:
		return nil, false, shortfall(fmt.Sprintf("the page after page %d has no such rows", x.turns))
	case !more(table):
		return nil, false, x.trouble()
	}
	if fresh = !x.rows.Continues(table) || twin && !x.rows.Brings(table); fresh {
		x.rows.EndPage()
		x.rest = ""
	}
	return table, fresh, nil
}

// awaitControl reads a page again whose control is disabled or gone, as it may be only until the rows have been drawn.
func (x *extraction) awaitControl(ctx context.Context) (*snapshot.Table, error) {
	if _, err := x.awaitTimers(ctx); err != nil {
		return nil, err
	}
	table, err := x.read(ctx, snapshot.Query{})
	if err != nil {
		return nil, err
	}
	return x.await(ctx, table, waitForChange, func(t *snapshot.Table) bool { return t.Next != nil || t.More == "" })
}

func extentOf(t *snapshot.Table) float64 { return t.Down.Before + t.Down.After }

// sweep reads a page to its bottom: from its top if it is fresh, and otherwise from where it is.
func (x *extraction) sweep(ctx context.Context, table *snapshot.Table, fresh bool) (err error) {
	if x.still && !table.Busy && table.Down.Area == nil && table.Across == (snapshot.Travel{}) {
		x.keep(table)
		return x.withinLimits()
	}
	if fresh && table.Down.Before > 0 {
		if table, err = x.scroll(ctx, table.Down, "up", table.Down.Before); err != nil {
			return err
		}
	}
	first, grew, extent := 0, false, extentOf(table)
	for {
		if table, err = x.traverse(ctx, table); err != nil {
			return err
		}
		if first == 0 {
			first = x.rows.Len()
		}
		grew = x.rows.Len() > first
		x.still = !grew && x.turns == 0
		if err := x.withinLimits(); err != nil {
			return err
		}
		down := table.Down
		if down.After < 1 || down.Stride < 1 { // no row is left to scroll to, unless more are on their way
			var patience time.Duration
			if down.After < 1 && extentOf(table) > extent+1 || down.After >= 1 && (grew || down.Area != nil) {
				patience = waitForChange
			}
			if table.Total > 0 && x.rows.Last() >= table.Total {
				return nil
			}
			if down.After < 1 && x.last.Action.Kind == actions.Scroll && table.Total == 0 && patience == 0 {
				if patience, err = x.awaitTimers(ctx); err != nil {
					return err
				}
			}
			if table, err = x.await(ctx, table, patience, x.rows.Brings); err != nil {
				return err
			} else if table == nil {
				return errRowsGone
			} else if x.rows.Brings(table) {
				continue
			} else if down = table.Down; down.After < 1 {
				return x.trouble()
			}
			down.Stride = down.After
		}
		if table, err = x.scroll(ctx, down, "down", down.Stride); err != nil {
			return err
		}
		if table.Down.Before <= down.Before && !x.rows.Brings(table) { // it is held where it is
			return x.trouble()
		}
	}
}

// awaitTimers lets the page do what it has put off, which may be to fetch more rows. If there was anything, it returns
// how long those rows should be given.
func (x *extraction) awaitTimers(ctx context.Context) (time.Duration, error) {
	s, began := x.session, time.Now()
	outcome, err := s.browser.Act(ctx, actions.Command{Action: actions.Action{Kind: actions.Done}, Step: x.last.Number, Timeout: s.config.ActionTimeout})
	if s.keepDownloads(&Step{Outcome: outcome}); time.Since(began) < noticeable {
		return 0, err
	}
	return waitForChange, err
}

// noticeable is longer than a page with no timers takes to say so.
const noticeable = 200 * time.Millisecond

const errRowsGone = shortfall("the rows left the page")

func (x *extraction) withinLimits() error {
	if x.rows.Len() >= maxRows || x.moves >= maxMoves {
		return shortfall(fmt.Sprintf("the limit is %d rows, or %d clicks and scrolls", maxRows, maxMoves))
	}
	return nil
}

// traverse takes the rows that are drawn now, going from one side to the other if not all of their columns are.
func (x *extraction) traverse(ctx context.Context, table *snapshot.Table) (_ *snapshot.Table, err error) {
	x.keep(table)
	for _, side := range []string{"left", "right"} {
		room := func() float64 {
			return map[string]float64{"left": table.Across.Before, "right": table.Across.After}[side]
		}
		atRight := table.Across.After < 1
		for left := room(); left >= 1; left = room() {
			if table, err = x.scroll(ctx, table.Across, side, table.Across.Stride); err != nil {
				return nil, err
			}
			if x.keep(table); room() >= left {
				break
			}
		}
		if atRight { // so going left has shown them all
			break
		}
	}
	return table, nil
}

func (x *extraction) scroll(ctx context.Context, along snapshot.Travel, direction string, pixels float64) (*snapshot.Table, error) {
	if err := x.take(ctx, actions.Action{Kind: actions.Scroll, Direction: direction, Pixels: int(pixels) + 1}, along.Area); err != nil {
		return nil, err
	}
	table, err := x.read(ctx, snapshot.Query{})
	if err == nil {
		table, err = x.await(ctx, table, 0, func(t *snapshot.Table) bool { return len(t.Rows) > 0 })
	}
	if table == nil && err == nil {
		err = errRowsGone
	}
	return table, err
}

// await reads again until the rows are at rest and as wanted, or its patience has run out. It waits as long as an
// action may while the page, or a request of the last step, shows that they are on their way.
func (x *extraction) await(ctx context.Context, table *snapshot.Table, patience time.Duration, wanted func(*snapshot.Table) bool) (_ *snapshot.Table, err error) {
	s := x.session
	for began := time.Now(); table == nil || table.Busy || !wanted(table); {
		limit := min(patience, s.config.ActionTimeout)
		if table != nil && table.Busy || x.pending() {
			limit = s.config.ActionTimeout
		}
		if time.Since(began) >= limit {
			if table != nil && table.Busy {
				if x.rows.Len() == 0 || x.rows.Continues(table) {
					x.keep(table)
				}
				return nil, shortfall(fmt.Sprintf("rows were still loading after %s", limit))
			}
			break
		}
		if err := s.awaitChange(ctx); err != nil {
			return nil, err
		}
		if err := s.settle(ctx); err != nil {
			return nil, err
		} else if s.ending != nil {
			return nil, shortfall("the run ended")
		}
		if table, err = x.read(ctx, snapshot.Query{}); err != nil {
			return nil, err
		}
	}
	return table, nil
}

func (x *extraction) pending() bool {
	return slices.ContainsFunc(x.last.Outcome.Requests, func(r actions.Request) bool { return r.Status == 0 && r.Error == "" })
}

// trouble is the shortfall of a last step that brought nothing because a request of its own failed or never ended.
func (x *extraction) trouble() error {
	for _, r := range x.last.Outcome.Requests {
		if r.Status >= http.StatusBadRequest || r.Status == 0 && r.Error != "net::ERR_ABORTED" {
			return shortfall(x.last.Did + " -> " + x.last.Result)
		}
	}
	return nil
}
