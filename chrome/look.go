package chrome

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/browseragent/browseragent/snapshot"
)

var (
	errFrozen  = errors.New("the page has stopped responding")
	errStirred = errors.New("the page moved on")
)

// look reads from the current tab once it can be read, and again if it navigates meanwhile.
// It returns the dialog, without reading, if one is open.
func (b *Browser) look(ctx context.Context, read func(context.Context, *tab) error) (*snapshot.Dialog, error) {
	ctx, stop := b.startClock(ctx, b.lookLimit, errFrozen)
	defer stop()
	for attempt := 0; ; attempt++ {
		if err := b.awaitDocument(ctx); err != nil {
			return nil, cmp.Or(b.broken(), err)
		}
		b.mu.Lock()
		t, stirs := b.active, b.stirs
		b.mu.Unlock()
		if err := b.broken(); err != nil || t == nil {
			return nil, cmp.Or(err, errNoTab)
		}
		if dialog := locked(b, func() *snapshot.Dialog { return t.dialog }); dialog != nil {
			return dialog, nil
		}
		moved := func() bool { return b.active != t || t.dialog != nil || t.main.navigating && b.stirs != stirs }
		reading, cancel := b.until(ctx, errStirred, moved)
		err := read(reading, t)
		cancel()
		if err == nil {
			return nil, nil
		}
		// A call fails just before the navigation that broke it is announced, hence the spare attempts.
		if ctx.Err() != nil || attempt >= 2 && locked(b, func() bool { return b.stirs == stirs }) {
			return nil, cmp.Or(b.broken(), context.Cause(ctx), err)
		}
	}
}

// awaitDocument waits out a navigation of the current tab. One that takes too long is stopped, which leaves the
// old page, or as much of the new one as has come.
func (b *Browser) awaitDocument(ctx context.Context) error {
	if locked(b, b.readable) {
		return nil
	}
	timed, stop := b.startClock(ctx, b.lookLimit/2, errTimeout)
	defer stop()
	if err := b.await(timed, b.readable); !errors.Is(err, errTimeout) {
		return err
	}
	b.stopLoading(ctx)
	return nil
}

// readable says whether there is no navigation of the current tab to wait for.
func (b *Browser) readable() bool {
	return b.active == nil || b.active.crashed || b.active.dialog != nil || !b.active.main.busy()
}

// busy says whether the top frame is between documents, or has yet to parse its new one.
func (f *frame) busy() bool { return f.navigating || !f.loading.IsZero() && f.parsed.IsZero() }

func (b *Browser) stopLoading(ctx context.Context) {
	t := b.current()
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, _ = cdp.Call(ctx, t.session, page.StopLoading, cdp.Empty{}) // if the page is frozen, the next look says so
	b.update(func() { t.main.navigating, t.main.loading = false, time.Time{} })
}

// Observe implements loop.Browser.
func (b *Browser) Observe(ctx context.Context, query snapshot.Query) (*snapshot.Page, error) {
	var seen *snapshot.Page
	dialog, err := b.look(ctx, func(ctx context.Context, t *tab) (err error) {
		seen, err = t.observe(ctx, query)
		if errors.Is(err, errGone) && query.Within != (snapshot.Handle{}) {
			seen, err = &snapshot.Page{}, nil
		}
		if err == nil && (query.Reach == snapshot.Near || query.Reach == snapshot.Full) {
			seen.Tools = t.listTools(ctx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	b.readTitles(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.active
	if t == nil {
		return nil, errNoTab
	}
	if dialog != nil {
		seen = &snapshot.Page{Title: t.title, Dialog: dialog}
	}
	t.title = cmp.Or(seen.Title, t.title)
	seen.URL, seen.Tabs = t.main.url, b.tabList()
	if x := t.source; x != nil {
		seen.Method, seen.Status, seen.Loaded = x.request.Method, x.status, x.arrived
	}
	seen.Document = fmt.Sprintf("%d.%d", t.id, t.main.documents)
	return seen, nil
}

// Describe implements loop.Browser.
func (b *Browser) Describe(ctx context.Context, element snapshot.Handle) (snapshot.Target, error) {
	var described snapshot.Target
	_, err := b.look(ctx, func(ctx context.Context, t *tab) (err error) {
		f := t.main
		if element != (snapshot.Handle{}) {
			f, err = b.frameOf(element)
		}
		if err == nil {
			described, err = f.describe(ctx, element)
		}
		if errors.Is(err, errGone) {
			described, err = snapshot.Target{}, nil
		}
		return err
	})
	return described, err
}

// Screenshot implements loop.Browser.
func (b *Browser) Screenshot(ctx context.Context, mark func(snapshot.Control) int, secret func(string) bool) ([]byte, error) {
	var image []byte
	_, err := b.look(ctx, func(ctx context.Context, t *tab) (err error) {
		image, err = t.screenshot(ctx, mark, secret)
		return err
	})
	if err != nil {
		return nil, cmp.Or(b.broken(), context.Cause(ctx))
	}
	return image, nil
}

// Peek implements loop.Browser.
func (b *Browser) Peek(ctx context.Context, address string) (string, error) {
	if b.process == nil {
		return "", errNotStarted
	}
	ctx, cancel := context.WithTimeout(ctx, b.lookLimit/2)
	defer cancel()
	began := time.Now()
	t, err := b.newTab(ctx, true)
	if err != nil {
		return "", b.broken()
	}
	defer b.closeTab(context.WithoutCancel(ctx), t)
	if t.load(ctx, address) != nil || locked(b, func() bool { return t.source == nil || t.source.status/100 != 2 }) {
		return "", b.broken()
	}
	quieting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	t.main.quiet(quieting, began, 0, false)
	seen, err := t.observe(ctx, snapshot.Query{Reach: snapshot.Full})
	if err != nil {
		return "", b.broken()
	}
	return seen.Text(), nil
}

// load navigates a tab of the driver's own, and waits until its document is parsed.
func (t *tab) load(ctx context.Context, address string) error {
	before := locked(t.browser, func() int { return t.main.documents })
	reply, err := cdp.Call(ctx, t.session, page.Navigate, page.NavigateParams{URL: address})
	if err != nil {
		return err
	}
	if reply.ErrorText != "" {
		return errors.New(reply.ErrorText)
	}
	return t.browser.await(ctx, func() bool { return t.main.documents > before && !t.main.parsed.IsZero() })
}
