package chrome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/browseragent/browseragent/internal/bundle"
	"github.com/browseragent/browseragent/snapshot"
)

// errGone means that a handle's document has been replaced or removed.
var errGone = errors.New("its page or frame has gone")

// frame is a tab's top frame or one nested in it. Its first three fields never change; the rest are guarded by
// tab.browser.mu, so outside an event handler use the methods.
type frame struct {
	id     cdp.FrameID
	tab    *tab
	parent *frame

	session  *session // the tab's, or that of the nearest cross-site frame
	kids     []*frame
	url      string
	isolated world  // where the page script runs
	own      world  // where the page's own scripts and the cause script run
	tools    string // the own world that last announced WebMCP tools

	expected   time.Time // a navigation was announced, and should start by then
	navigating bool      // a request for a new document is under way; calls into the old one may hang meanwhile
	loading    time.Time // since when it has been loading; zero once it has stopped
	parsed     time.Time // when the top frame's document was parsed; zero before
	documents  int       // how many it has loaded

	owner   snapshot.Handle // the element that embeds it, once that is known
	stalled *call           // a call that it failed to answer in time, and may not have answered yet
}

// world is a JavaScript context.
type world struct {
	id      runtime.ExecutionContextID
	unique  string
	session *session
}

func (b *Browser) addFrame(a *attachment, id, parentID cdp.FrameID) *frame {
	if f := b.frames[id]; f != nil {
		return f
	}
	f := &frame{id: id, tab: a.tab, session: a.session, parent: b.frames[parentID], url: "about:blank"}
	if f.parent != nil {
		f.parent.kids = append(f.parent.kids, f)
	}
	b.frames[id] = f
	b.process.own(string(id), b)
	return f
}

func (b *Browser) removeFrame(f *frame) {
	f.dropKids()
	delete(b.frames, f.id)
	if f.parent != nil {
		f.parent.kids = slices.DeleteFunc(f.parent.kids, func(kid *frame) bool { return kid == f })
	}
}

func (f *frame) dropKids() {
	for _, kid := range slices.Clone(f.kids) {
		f.tab.browser.removeFrame(kid)
	}
}

// moveTo records that a frame has changed process.
func (f *frame) moveTo(s *session) {
	f.session = s
	for _, w := range []*world{&f.isolated, &f.own} {
		if w.session != s {
			*w = world{}
		}
	}
}

// cdp is the session that the frame's document lives in.
func (f *frame) cdp() *session { return locked(f.tab.browser, func() *session { return f.session }) }

// address is the frame's URL.
func (f *frame) address() string { return locked(f.tab.browser, func() string { return f.url }) }

// children lists the frames directly inside this one.
func (f *frame) children() []*frame {
	return locked(f.tab.browser, func() []*frame { return slices.Clone(f.kids) })
}

// frameOf finds the frame of the current tab whose document a handle came from, or returns errGone.
func (b *Browser) frameOf(handle snapshot.Handle) (*frame, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range b.frames {
		if f.tab == b.active && handle.Document != "" && f.isolated.unique == handle.Document {
			return f, nil
		}
	}
	return nil, errGone
}

// world returns the page script's context. Chrome runs no injected script in a frame's first, empty document,
// so there the context is made on demand.
func (f *frame) world(ctx context.Context) (world, error) {
	read := func() world { return f.isolated }
	if w := locked(f.tab.browser, read); w.unique != "" {
		return w, nil
	}
	s := f.cdp()
	created, err := cdp.Call(ctx, s, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: f.id, WorldName: worldName})
	if err != nil {
		return world{}, err
	}
	_, err = cdp.Call(ctx, s, runtime.Evaluate,
		runtime.EvaluateParams{ContextID: created.ExecutionContextID, Expression: "if (!Object.hasOwn(globalThis, 'browseragent')) {" + bundle.Page + "}"})
	if w := locked(f.tab.browser, read); err != nil || w.unique != "" {
		return w, err
	}
	return world{}, errGone
}

// call runs one of the page script's functions and awaits it. Arguments and the result go through encoding/json;
// result may be nil.
func (f *frame) call(ctx context.Context, function string, result any, args ...any) error {
	w, expression, err := f.invocation(ctx, function, args)
	if err != nil {
		return err
	}
	return evaluate(ctx, w.session, w.unique, expression, result)
}

// object is call for a function that returns a node or another object. The id is empty if it returned none.
func (f *frame) object(ctx context.Context, function string, args ...any) (runtime.RemoteObjectID, error) {
	w, expression, err := f.invocation(ctx, function, args)
	if err != nil {
		return "", err
	}
	value, err := run(ctx, w.session, runtime.EvaluateParams{Expression: expression, UniqueContextID: w.unique})
	if err != nil {
		return "", err
	}
	return value.ObjectID, nil
}

func (f *frame) invocation(ctx context.Context, function string, args []any) (world, string, error) {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return world{}, "", err
	}
	w, err := f.world(ctx)
	return w, fmt.Sprintf("browseragent.%s(...%s)", function, encoded), err
}

// evaluate runs an expression in the context with a unique id, or in a session's default context.
func evaluate(ctx context.Context, s *session, unique, expression string, result any) error {
	value, err := run(ctx, s, runtime.EvaluateParams{Expression: expression, UniqueContextID: unique, ReturnByValue: new(true)})
	if err != nil || result == nil || len(value.Value) == 0 {
		return err
	}
	return json.Unmarshal(value.Value, result)
}

func run(ctx context.Context, s *session, params runtime.EvaluateParams) (*runtime.RemoteObject, error) {
	params.AwaitPromise = new(true)
	reply, err := cdp.Call(ctx, s, runtime.Evaluate, params)
	if err != nil {
		return nil, err
	}
	if thrown := reply.ExceptionDetails; thrown != nil {
		var refusal string // the script throws a bare string for what a user should read
		if thrown.Exception != nil && json.Unmarshal(thrown.Exception.Value, &refusal) == nil {
			return nil, errors.New(refusal)
		}
		if thrown.Exception != nil {
			return nil, fmt.Errorf("the page script failed: %s", thrown.Exception.Description)
		}
		return nil, fmt.Errorf("the page script failed: %s", thrown.Text)
	}
	return reply.Result, nil
}
