package chrome

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/surface/monitor"
	"github.com/browseragent/browseragent/internal/surface/operate"
	"github.com/browseragent/browseragent/snapshot"
)

// maxTabs is how many tabs a run may have. One more is closed as it opens.
const maxTabs = 30

var errCrashed = errors.New("the tab crashed: the page may have run out of memory")

// tabSet is the run's tabs, with their frames and workers, as Chrome's events describe them. The methods that take a
// context, and current, broken, frameOf, awaits and shows, take the lock; the caller of any other holds it.
type tabSet struct {
	*environment
	timeline *timeline

	all      []*tab
	active   *tab
	lastID   int
	limit    int
	creating int  // how many tabs the driver is opening just now
	touched  bool // some input has been given
	targets  map[target.SessionID]*attachment
	frames   map[cdp.FrameID]*frame
	origins  map[string]bool // of every first-party document that was loaded
}

// tab is a top-level page. Its first five fields never change; the rest are guarded by the lock.
type tab struct {
	set     *tabSet
	session *session
	main    *frame
	opener  *tab
	target  target.ID

	id         int // as the model names it; 0 for a tab that the driver opened for itself
	title      string
	dialog     *snapshot.Dialog
	coming     *exchange // the last navigation to be answered; a download or a 204 never becomes the document
	source     *exchange // the one that loaded the document
	offline    bool      // its requests are answered with an empty page
	granted    bool      // the user granted it to the extension, so it is never closed
	touched    bool      // it has had input since its document was loaded
	served     *served   // what its document has read
	next       nextField
	early      earlyReading
	downloaded bool // a download has begun in it since the last step
	crashed    bool
	closed     bool
}

// current is the tab that the model sees. It is nil only after the last tab has closed.
func (ts *tabSet) current() *tab { return monitor.Read(ts.mu, func() *tab { return ts.active }) }

// open opens a blank tab. One opened aside is the driver's own, and is never shown to the model.
func (ts *tabSet) open(ctx context.Context, aside bool) (*tab, error) {
	params := target.CreateTargetParams{URL: ts.blank, BrowserContextID: ts.context, Background: &aside}
	if ts.options.Headed && ts.process.child != nil && !aside {
		params.NewWindow, params.Width, params.Height = new(true), int64(ts.settings.Width), int64(ts.settings.Height)
	}
	ts.mu.Update(func() { ts.creating++ })
	defer ts.mu.Update(func() { ts.creating-- })
	created, err := cdp.Call(ctx, ts.process.conn.root, target.CreateTarget, params)
	if err != nil {
		return nil, err
	}
	var t *tab
	err = ts.mu.Await(ctx, func() bool {
		i := slices.IndexFunc(ts.all, func(t *tab) bool { return t.target == created.TargetID })
		if i >= 0 {
			t = ts.all[i]
		}
		return t != nil
	})
	if err != nil {
		return nil, err
	}
	if !aside {
		ts.mu.Update(func() { ts.show(t) })
	}
	// Replies come in order, so once this one is here the tab's set-up has run.
	_, err = cdp.Call(ctx, t.session, page.GetFrameTree, cdp.Empty{})
	return t, err
}

// created says whether a new tab is one that the driver asked for. The headless shell announces it without its address.
func (ts *tabSet) created(info *target.Info) bool {
	return info.URL == ts.blank || ts.creating > 0 && info.URL == "" && info.OpenerID == ""
}

func (ts *tabSet) add(a *attachment) *tab {
	t := &tab{set: ts, session: a.session, target: a.info.TargetID, served: new(served)}
	a.tab = t
	t.main = ts.addFrame(a, cdp.FrameID(t.target), "")
	if i := slices.IndexFunc(ts.all, func(other *tab) bool { return other.target == a.info.OpenerID }); i >= 0 {
		t.opener = ts.all[i]
	}
	t.touched = ts.timeline.handedOver() || t.opener != nil && t.opener.touched
	ts.all = append(ts.all, t)
	if ts.created(a.info) {
		return t
	}
	delete(ts.timeline.expected, aTab{})
	if len(ts.all) > ts.limit {
		start(ts.process.conn.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.target})
		if s := ts.timeline.last(); s != nil {
			s.overLimit = true
		}
		return t
	}
	if t.opener != nil && t.opener.id == 0 {
		return t // the model never sees what the driver's own tab opens
	}
	ts.number(t)
	if s := ts.timeline.stepAt(time.Now()); s != nil {
		s.opened = append(s.opened, t)
		t.main.expect()
		ts.show(t)
	}
	return t
}

func (ts *tabSet) number(t *tab) {
	if t.id == 0 {
		ts.lastID++
		t.id = ts.lastID
	}
}

// show makes a tab the current one.
func (ts *tabSet) show(t *tab) {
	ts.number(t)
	if ts.active != nil && ts.active != t {
		start(t.session, page.BringToFront, cdp.Empty{})
	}
	ts.active = t
	ts.timeline.restarts++
}

// showDialog turns to a tab whose dialog is waiting, since a dialog also halts the other tabs of its site.
func (ts *tabSet) showDialog() {
	for _, t := range ts.shown() {
		if t.dialog != nil && ts.active != nil && ts.active.dialog == nil {
			ts.show(t)
		}
	}
}

func (ts *tabSet) remove(t *tab) {
	t.closed = true
	ts.removeFrame(t.main)
	ts.all = slices.DeleteFunc(ts.all, func(other *tab) bool { return other == t })
	if ts.active != t {
		return
	}
	switch shown := ts.shown(); {
	case t.opener != nil && !t.opener.closed:
		ts.show(t.opener)
	case len(shown) > 0:
		ts.show(shown[len(shown)-1])
	default:
		ts.active = nil
	}
	ts.showDialog()
}

func (ts *tabSet) shown() []*tab {
	return slices.DeleteFunc(slices.Clone(ts.all), func(t *tab) bool { return t.id == 0 })
}

func (ts *tabSet) close(ctx context.Context, t *tab) {
	start(ts.process.conn.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.target})
	ctx, cancel := context.WithTimeout(ctx, operate.SettleTimeout)
	defer cancel()
	_ = ts.mu.Await(ctx, func() bool { return t.closed }) // a tab that lingers is closed with its context
}

// readTitles brings the titles of several tabs up to date, without waiting for their pages.
func (ts *tabSet) readTitles(ctx context.Context) {
	tabs := monitor.Read(ts.mu, ts.shown)
	if len(tabs) < 2 {
		return
	}
	for _, t := range tabs {
		reply, err := cdp.Call(ctx, ts.process.conn.root, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: t.target})
		if err == nil {
			ts.mu.Update(func() { t.title = reply.TargetInfo.Title })
		}
	}
}

func (t *tab) summary() snapshot.Tab {
	return snapshot.Tab{ID: t.id, URL: t.main.url, Title: t.title, Current: t == t.set.active}
}

// list describes the open tabs, if there are several.
func (ts *tabSet) list() []snapshot.Tab {
	var list []snapshot.Tab
	for _, t := range ts.shown() {
		list = append(list, t.summary())
	}
	if len(list) < 2 {
		return nil
	}
	return list
}

// broken says why the current tab can no longer be used, if it cannot.
func (ts *tabSet) broken() error {
	if ts.process.Lost() {
		return errLost
	}
	return monitor.Read(ts.mu, func() error {
		switch {
		case ts.active == nil:
			return errNoTab
		case ts.active.crashed:
			return errCrashed
		}
		return nil
	})
}

func (ts *tabSet) switchTab(ctx context.Context, cmd actions.Command) error {
	tabs := monitor.Read(ts.mu, ts.shown)
	i := slices.IndexFunc(tabs, func(t *tab) bool { return t.id == cmd.ID })
	switch {
	case i < 0:
		return refuse("there is no tab %d", cmd.ID)
	case !cmd.Close:
		ts.mu.Update(func() { ts.show(tabs[i]) })
	case len(tabs) == 1:
		return refuse("the last tab cannot be closed")
	case monitor.Read(ts.mu, func() bool { return tabs[i].granted }):
		return refuse("tab %d is the user's own, and stays open", cmd.ID)
	default:
		ts.close(ctx, tabs[i])
	}
	return nil
}

// closeEmpty removes the tabs that a step opened for a download, or for an address that the gate refused, and those
// that a page had opened earlier for a download that has now begun.
func (ts *tabSet) closeEmpty(ctx context.Context, s *step) {
	empty := monitor.Read(ts.mu, func() []*tab {
		return slices.DeleteFunc(ts.shown(), func(t *tab) bool {
			tried := slices.Contains(s.opened, t) && slices.ContainsFunc(s.exchanges, func(x *exchange) bool { return x.frame == t.main && x.document() })
			return (!tried || strings.HasPrefix(t.main.url, "http")) && (!t.downloaded || t.opener == nil && !slices.Contains(s.opened, t))
		})
	})
	for _, t := range empty {
		ts.mu.Update(func() { t.downloaded = false })
		if t.isEmpty(ctx) && len(monitor.Read(ts.mu, ts.shown)) > 1 {
			ts.close(ctx, t)
		}
	}
}

// isEmpty says whether a tab has no page from a server, or one that shows nothing.
func (t *tab) isEmpty(ctx context.Context) bool {
	if !strings.HasPrefix(t.main.address(), "http") {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	var bare bool
	return t.main.Call(ctx, "showsNothing", &bare) == nil && bare
}

func (ts *tabSet) interceptFileChoosers(on bool) {
	for _, a := range ts.targets {
		start(a.session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: on})
	}
}

// readable says whether there is no navigation of the current tab to wait for.
func (ts *tabSet) readable() bool {
	return ts.active == nil || ts.active.crashed || ts.active.dialog != nil || !ts.active.main.busy()
}

func (ts *tabSet) stopLoading(ctx context.Context) {
	t := ts.current()
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, operate.SettleTimeout)
	defer cancel()
	_, _ = cdp.Call(ctx, t.session, page.StopLoading, cdp.Empty{}) // if the page is frozen, the next look says so
	ts.mu.Update(func() { t.main.navigating, t.main.loading = false, time.Time{} })
}

// load navigates a tab of the driver's own, and waits until its document is parsed.
func (t *tab) load(ctx context.Context, address string) error {
	before := monitor.Read(t.set.mu, func() int { return t.main.documents })
	reply, err := cdp.Call(ctx, t.session, page.Navigate, page.NavigateParams{URL: address})
	if err != nil {
		return err
	}
	if reply.ErrorText != "" {
		return errors.New(reply.ErrorText)
	}
	return t.set.mu.Await(ctx, func() bool { return t.main.documents > before && !t.main.parsed.IsZero() })
}

// awaits says whether a new tab is the run's own, or one that its step announced: a link opened with Ctrl has no opener.
func (ts *tabSet) awaits(info *target.Info) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.created(info) || info.OpenerID == "" && ts.timeline.expected[aTab{}].After(time.Now())
}

// shows says whether one of the run's frames has the origin of an address.
func (ts *tabSet) shows(address string) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, f := range ts.frames {
		if origin(f.url) == origin(address) {
			return true
		}
	}
	return false
}
