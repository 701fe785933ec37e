package chrome

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/surface/inflight"
	"github.com/browseragent/browseragent/internal/surface/monitor"
	"github.com/browseragent/browseragent/internal/surface/operate"
	"github.com/browseragent/browseragent/snapshot"
)

var (
	errTimeout = errors.New("the action timed out")
	errNoTab   = errors.New("the last tab was closed")
	errDialog  = errors.New("a dialog opened")
)

var refuse = operate.Refuse

// Act implements loop.Browser.
func (b *Browser) Act(ctx context.Context, cmd actions.Command) (actions.Outcome, error) {
	if !b.hasProcess() {
		return actions.Outcome{}, errNotStarted
	}
	if cmd.Kind != actions.Done && !catalog.Has(cmd.Kind, catalog.Edits) {
		defer b.keeper.checkpoint(ctx)
	}
	switch cmd.Kind {
	case actions.Wait:
		outcome, err := b.settler.awaitChange(ctx)
		b.tabs.closeEmpty(ctx, new(step))
		outcome.Detail = b.standIn.AddRemarks("")
		return outcome, err
	case actions.Done:
		return b.settler.awaitDelayedWork(ctx, cmd.Timeout)
	case actions.Ask:
		return b.handOver(cmd.Step)
	default:
		return b.runStep(ctx, cmd)
	}
}

// runStep carries out a command on the current tab, waits for what it started, and reports its effects.
func (b *Browser) runStep(ctx context.Context, cmd actions.Command) (actions.Outcome, error) {
	b.work.AwaitBefore(ctx, cmd)
	if err := cmp.Or(b.settler.awaitDocument(ctx), b.tabs.broken()); err != nil {
		return actions.Outcome{}, err
	}
	s := b.beginStep(cmd.Step)
	s.Edit = catalog.Has(cmd.Kind, catalog.Edits)
	s.plain = catalog.Has(cmd.Kind, catalog.Immediate)
	defer b.mu.Update(func() { s.End = time.Now() })
	before := monitor.Read(b.mu, b.tabs.position)
	if before.tab == nil {
		return actions.Outcome{}, errNoTab
	}
	b.mu.Update(func() {
		b.tabs.touch(before.tab, cmd.Kind)
		before.tab.next, before.tab.early.read = nextField{wanted: cmd.Kind == actions.Type}, time.Time{}
		if in := before.tab.recipient(cmd); in.world.session != nil {
			b.work.Add(cmd, &s.Span, in)
		}
		if cmd.Path != "" {
			b.interceptor.uploads = append(b.interceptor.uploads, strings.Split(cmd.Path, "\n")...)
		}
	})
	timed, stop := b.traffic.WithTimeout(ctx, cmd.Timeout, errTimeout)
	defer stop()

	detail, err := b.dispatch(timed, s, before.tab, cmd)
	if refused := new(operate.Refusal); errors.As(err, refused) {
		b.mu.Update(func() { b.work.Remove(&s.Span) })
		return actions.Outcome{Status: actions.NotDispatched, Detail: refused.Reason}, b.tabs.broken()
	}
	settled := b.settler.settle(timed, s)
	if ctx.Err() != nil {
		return actions.Outcome{}, context.Cause(ctx)
	}
	stalled := !monitor.Read(b.mu, b.tabs.readable)
	if stalled {
		b.tabs.stopLoading(ctx)
	}
	b.tabs.closeEmpty(ctx, s)
	b.work.AfterStep(ctx, &s.Span)
	outcome := monitor.Read(b.mu, func() actions.Outcome { return b.effects(s, before) })
	outcome.Detail = b.standIn.AddRemarks(cmp.Or(outcome.Detail, detail))
	switch {
	case stalled:
		outcome.Status, outcome.Detail = actions.Unknown, fmt.Sprintf("the page did not load within %s", cmd.Timeout)
	case errors.Is(err, errTimeout) || errors.Is(settled, errTimeout) && outcome.Status == actions.NoChange:
		outcome.Status, outcome.Detail = actions.Unknown, fmt.Sprintf("the page was still busy after %s", cmd.Timeout)
	case err != nil && outcome.Status == actions.NoChange && !errors.Is(err, errDialog):
		// An action that leaves its page fails half way as a matter of course; any other failure is news.
		outcome.Status, outcome.Detail = actions.Unknown, err.Error()
	}
	return outcome, b.tabs.broken()
}

func (b *Browser) beginStep(number int) *step {
	// The page's clock counts whole milliseconds.
	s := &step{Span: operate.Span{Number: number, Start: time.Now().Truncate(time.Millisecond)}, code: map[network.RequestID]bool{}}
	b.mu.Update(func() {
		if b.timeline.handedOver() {
			b.tabs.interceptFileChoosers(true)
		}
		b.timeline.add(s)
		b.notes.dropNavigations()
	})
	return s
}

func (b *Browser) dispatch(ctx context.Context, s *step, t *tab, cmd actions.Command) (string, error) {
	dialog := monitor.Read(b.mu, func() *snapshot.Dialog { return t.dialog })
	switch open := dialog != nil; {
	case b.starts(cmd):
		return "", b.tabs.openStartPage(ctx, cmd.URL)
	case cmd.Kind == actions.Tab && (cmd.Close || !open): // Chrome dismisses the dialog of a tab that is left
		return "", b.tabs.switchTab(ctx, cmd)
	case cmd.Kind == actions.Dialog && !open:
		return "", refuse("no JavaScript dialog is open; a dialog drawn by the page has controls to click")
	case cmd.Kind == actions.Dialog:
		return "", t.answerDialog(ctx, dialog, cmd)
	case open:
		return "", refuse("a dialog is open: answer it with the dialog tool first")
	}
	if cmd.Target != nil {
		f, err := b.tabs.frameOf(cmd.Target.Handle)
		if err != nil {
			return "", refuse("the ref is stale: %v", err)
		}
		b.mu.Update(func() { s.frame = f })
		b.highlight(ctx, f, cmd)
	}
	// An open dialog blocks the page, and with it the reply to the input that opened it.
	ctx, cancel := b.mu.Until(ctx, errDialog, func() bool { return t.dialog != nil })
	defer cancel()
	if b.options.Headed || b.process.child == nil {
		yield, err := operate.TakeTurn(ctx, t.main, cmd.Kind)
		if err != nil {
			return "", err
		}
		defer yield()
	}
	switch cmd.Kind {
	case actions.Open:
		return "", t.open(ctx, cmd.URL)
	case actions.Back:
		return "", t.back(ctx)
	case actions.PDF:
		return "", b.savePDF(ctx, t, cmd.HoldsSecret)
	case actions.Call:
		return t.callTool(ctx, s, cmd)
	case actions.Type:
		ctx = context.WithValue(ctx, gestureKey{}, true)
	}
	input := &inputTab{tab: t}
	detail, err := operate.Perform(ctx, input, cmd)
	if s.still = input.still; input.reading != "" {
		b.mu.Update(func() { t.early = earlyReading{t.early.query, input.reading, cmd.Target.Handle.Document, time.Now()} })
	}
	return detail, err
}

// open starts a navigation. Chrome replies only once the server has, so settling does the waiting.
func (t *tab) open(ctx context.Context, address string) error {
	ts := t.set
	restarts := monitor.Read(ts.mu, func() int { return ts.timeline.restarts })
	ctx, cancel := ts.mu.Until(ctx, errMovedOn, func() bool { return ts.timeline.restarts != restarts })
	defer cancel()
	if _, err := cdp.Call(ctx, t.session, page.Navigate, page.NavigateParams{URL: address}); !errors.Is(err, errMovedOn) {
		return err
	}
	return nil
}

func (t *tab) back(ctx context.Context) error {
	history, err := cdp.Call(ctx, t.session, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return err
	}
	if history.CurrentIndex < 1 || strings.HasPrefix(history.Entries[history.CurrentIndex-1].URL, "about:") {
		return refuse("this tab has no earlier page")
	}
	t.set.mu.Update(t.main.expect)
	_, err = cdp.Call(ctx, t.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[history.CurrentIndex-1].ID})
	return err
}

func (t *tab) answerDialog(ctx context.Context, dialog *snapshot.Dialog, cmd actions.Command) error {
	ts := t.set
	if dialog.Type == "beforeunload" && cmd.Accept {
		ts.mu.Update(t.main.expect)
	}
	answer := page.HandleJavaScriptDialogParams{Accept: cmd.Accept, PromptText: cmp.Or(cmd.Text, dialog.Default)}
	if _, err := cdp.Call(ctx, t.session, page.HandleJavaScriptDialog, answer); err != nil {
		return err
	}
	return ts.mu.Await(ctx, func() bool { return t.dialog != dialog || t.closed })
}

// handOver begins a step that lasts until the next one, in which a person operates the page.
func (b *Browser) handOver(number int) (actions.Outcome, error) {
	s := b.beginStep(number)
	b.mu.Update(func() {
		s.person = true
		for _, t := range b.tabs.all {
			b.tabs.touch(t, actions.Ask)
		}
		b.tabs.interceptFileChoosers(false)
		if b.tabs.active != nil {
			start(b.tabs.active.session, page.BringToFront, cdp.Empty{})
		}
	})
	return actions.Outcome{Status: actions.NoChange}, b.tabs.broken()
}

// position is where the browser stood before a step.
type position struct {
	tab       *tab
	url       string
	documents int
	dialog    bool
}

func (ts *tabSet) position() position {
	if t := ts.active; t != nil {
		return position{t, t.main.url, t.main.documents, t.dialog != nil}
	}
	return position{}
}

// effects reports what a step did, apart from changing the page's content.
func (b *Browser) effects(s *step, before position) actions.Outcome {
	outcome := actions.Outcome{Status: actions.NoChange, Downloads: b.downloads.take(), Output: s.tool.Output, Failed: s.tool.Failed}
	if s.overLimit {
		outcome.Detail = fmt.Sprintf("a new tab was closed at once, since the limit is %d: close some first", b.tabs.limit)
	}
	for _, x := range s.exchanges {
		if x.Request.Resource != confirm.Subresource && x.Stage != inflight.Refused && (x.frame == nil || x.frame.tab.id != 0) {
			outcome.Requests = append(outcome.Requests, x.Summary())
		}
	}
	now := b.tabs.position()
	if now != before || len(outcome.Downloads) > 0 {
		outcome.Status = actions.Changed
	}
	if now.tab != before.tab || now.url != before.url || now.documents != before.documents {
		outcome.Navigated = now.url
	}
	outcome.NewTab, outcome.TabClosed = slices.Contains(s.opened, now.tab), before.tab.closed
	if now.dialog {
		outcome.Status, outcome.Dialog = actions.Changed, now.tab.dialog.Message
	}
	return outcome
}
