package chrome

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/browseragent/browseragent/internal/operate"
	"github.com/browseragent/browseragent/snapshot"
)

// inputTab gives a tab real input, for the length of one command. It implements operate.Tab.
type inputTab struct {
	*tab
	dragged *input.DragData // of the native drag that Chrome handed over
}

func (t *inputTab) Top() operate.Frame { return inputFrame{t.main} }

func (t *inputTab) FrameOf(handle snapshot.Handle) (operate.Frame, error) {
	f, err := t.browser.frameOf(handle)
	return inputFrame{f}, err
}

// post starts some commands of the Input domain. Chrome delivers them in order.
func (t *inputTab) post(events []operate.Event) []*call {
	calls := make([]*call, len(events))
	for i, event := range events {
		var params any = event
		if drag, ok := event.(*operate.Drag); ok {
			data := t.dragged
			if drag.File != "" {
				data = &input.DragData{Items: []*input.DragDataItem{}, Files: []string{drag.File}, DragOperationsMask: 1}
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
	for _, pending := range t.post(events) {
		if err := pending.wait(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

func (t *inputTab) CatchDrag() (begun func(context.Context) error, stop func()) {
	intercepted, unsubscribe := expect(t.session, input.DragIntercepted)
	start(t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	begun = func(ctx context.Context) error {
		event, err := intercepted(ctx)
		t.dragged = event.Data
		return err
	}
	return begun, func() {
		start(t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{})
		unsubscribe()
	}
}

// inputFrame implements operate.Frame.
type inputFrame struct{ *frame }

func (f inputFrame) Parent() operate.Frame {
	if f.parent == nil {
		return nil
	}
	return inputFrame{f.parent}
}

func (f inputFrame) Call(ctx context.Context, function string, result any, args ...any) error {
	return f.call(ctx, function, result, args...)
}

func (f inputFrame) UntilLeft(ctx context.Context) (context.Context, context.CancelFunc) {
	return f.tab.browser.until(ctx, errGone, func() bool { return f.navigating || f.tab.main.navigating })
}

func (f inputFrame) StepOnOwner(ctx context.Context, step string, result any, args ...any) error {
	w, err := f.parent.world(ctx)
	if err != nil {
		return err
	}
	owner, err := cdp.Call(ctx, w.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: f.id})
	if err != nil {
		return err
	}
	node, err := cdp.Call(ctx, w.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: owner.BackendNodeID, ExecutionContextID: w.id})
	if err != nil {
		return err
	}
	defer start(w.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: node.Object.ObjectID})
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	reply, err := cdp.Call(ctx, w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: fmt.Sprintf("function () { return browseragent.act(%q, this, ...%s) }", step, encoded),
		ObjectID:            node.Object.ObjectID, ReturnByValue: new(true), AwaitPromise: new(true),
	})
	if err != nil {
		return err
	}
	if reply.ExceptionDetails != nil {
		return fmt.Errorf("the page script failed: %s", reply.ExceptionDetails.Text)
	}
	return json.Unmarshal(reply.Result.Value, result)
}

func (f inputFrame) SetFile(ctx context.Context, fileInput operate.Ref, path string) error {
	object, err := f.object(ctx, "elementFor", fileInput)
	if err != nil {
		return err
	}
	_, err = cdp.Call(ctx, f.cdp(), dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, ObjectID: object})
	return err
}

func (f inputFrame) CatchChooser() operate.Chooser {
	c := &chooser{session: f.cdp()}
	c.events, c.stop = c.session.Subscribe(page.FileChooserOpened.Method)
	return c
}

// chooser implements operate.Chooser.
type chooser struct {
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

func (c *chooser) Fill(ctx context.Context, path string) error {
	_, err := cdp.Call(ctx, c.session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, BackendNodeID: c.input})
	return err
}

func (c *chooser) Stop() { c.stop() }
