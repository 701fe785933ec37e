package chrome

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"github.com/browseragent/browseragent/internal/surface/monitor"
	"github.com/browseragent/browseragent/internal/surface/operate"
	"github.com/browseragent/browseragent/snapshot"
)

// inputTab gives a tab real input, for the length of one command. It implements operate.Tab.
type inputTab struct {
	*tab
	dragged *input.DragData // of the native drag that Chrome handed over
	still   bool
	reading string
}

var _ operate.StillTab = (*inputTab)(nil)

func (t *inputTab) NextLook() map[string]any {
	early := monitor.Read(t.set.mu, func() earlyReading { return t.early })
	if early.query.Budget == 0 || early.encoded != "" {
		return nil
	}
	return t.main.lookArgument(early.query, nil)
}

func (t *inputTab) NoteStill(reading string) { t.still, t.reading = true, reading }

func (t *inputTab) Top() operate.Frame { return t.main }

func (t *inputTab) Clipboard() *operate.Clipboard { return &t.set.standIn.Clipboard }

func (t *inputTab) FrameOf(handle snapshot.Handle) (operate.Frame, error) {
	return t.set.frameOf(handle)
}

// post starts some commands of the Input domain. Chrome delivers them in order.
func (t *inputTab) post(events []operate.Event) []*call {
	calls := make([]*call, len(events))
	for i, event := range events {
		var params any = event
		if drag, ok := event.(*operate.Drag); ok {
			data := t.dragged
			if drag.Files != nil {
				data = &input.DragData{Items: []*input.DragDataItem{}, Files: drag.Files, DragOperationsMask: 1}
			}
			params = &input.DispatchDragEventParams{Type: input.DispatchDragEventType(drag.Type), X: drag.X, Y: drag.Y, Data: data}
		}
		calls[i] = t.session.send(event.Command(), params)
	}
	return calls
}

func (t *inputTab) Post(events ...operate.Event) { t.post(events) }

func (t *inputTab) Send(ctx context.Context, events ...operate.Event) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for _, event := range events {
		if drag, ok := event.(*operate.Drag); ok && drag.Files != nil && drag.Type == "dragEnter" {
			if shared, err := t.main.sees(ctx, drag.Files[0]); !shared {
				return cmp.Or(err, refuse("a file cannot be dropped in a browser on another machine, so nothing was uploaded: use a file input"))
			}
		}
	}
	for _, pending := range t.post(events) {
		if err := pending.wait(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

func (t *inputTab) CatchDrag() (begun func(context.Context) error, stop func()) {
	intercepted, unsubscribe := t.session.Subscribe(input.DragIntercepted.Method)
	start(t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	begun = func(ctx context.Context) error {
		select {
		case params := <-intercepted:
			on(params, func(event *input.EventDragIntercepted) { t.dragged = event.Data })
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return begun, func() {
		start(t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{})
		unsubscribe()
	}
}

// Parent, and the methods below, make a frame an operate.Frame.
func (f *frame) Parent() operate.Frame {
	if f.parent == nil {
		return nil
	}
	return f.parent
}

func (f *frame) Inner(ctx context.Context, owner int) operate.Frame {
	for _, child := range f.children() {
		if node, err := child.ownerNode(ctx); err == nil && node == owner {
			return child
		}
	}
	return nil
}

func (f *frame) UntilLeft(ctx context.Context) (context.Context, context.CancelFunc) {
	return f.tab.set.mu.Until(ctx, errGone, func() bool { return f.navigating || f.tab.main.navigating })
}

func (f *frame) StepOnOwner(ctx context.Context, step string, result any, args ...any) error {
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	return f.callOnOwner(ctx, fmt.Sprintf("browseragent.act(%q, this, ...%s)", step, encoded), result)
}

func (f *frame) SetFiles(ctx context.Context, fileInput operate.Ref, paths []string) error {
	object, err := f.object(ctx, "resolve", fileInput)
	if err != nil {
		return err
	}
	return f.giveFiles(ctx, object, paths)
}

func (f *frame) CatchChooser() operate.Chooser {
	c := &chooser{frame: f, session: f.cdp()}
	c.events, c.stop = c.session.Subscribe(page.FileChooserOpened.Method)
	return c
}

// chooser implements operate.Chooser.
type chooser struct {
	frame   *frame
	session *session
	events  <-chan jsonv2.Value
	stop    func()
	input   cdp.BackendNodeID
}

func (c *chooser) Opened() bool {
	select {
	case <-c.events:
		return true
	default:
		return false
	}
}

func (c *chooser) Await(ctx context.Context) bool {
	select {
	case params := <-c.events:
		on(params, func(event *page.EventFileChooserOpened) { c.input = event.BackendNodeID })
	case <-ctx.Done():
	}
	return c.input != 0
}

func (c *chooser) Fill(ctx context.Context, paths []string) error {
	w, err := c.frame.world(ctx)
	if err != nil {
		return err
	}
	node, err := cdp.Call(ctx, c.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: c.input, ExecutionContextID: w.id})
	if err != nil {
		return err
	}
	return c.frame.giveFiles(ctx, node.Object.ObjectID, paths)
}

func (c *chooser) Stop() { c.stop() }
