package chrome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/snapshot"
)

// perform gives the page the input that a command asks for. A refusal means that none was given;
// a detail tells the model how the result differs from what it would expect.
func (t *tab) perform(ctx context.Context, cmd actions.Command) (detail string, err error) {
	switch {
	case cmd.Kind == actions.Press && cmd.Target == nil:
		return t.press(ctx, nil, cmd.Key, cmd.Times)
	case cmd.Kind == actions.Scroll && cmd.Target == nil:
		return t.scroll(ctx, nil, cmd.Direction)
	case cmd.Target == nil:
		return "", refuse("%s needs a ref", cmd.Kind)
	}
	el, err := t.element(cmd.Target)
	if err != nil {
		return "", err
	}
	switch cmd.Kind {
	case actions.Click:
		return t.clickAsAsked(ctx, el, cmd.Action)
	case actions.Hover:
		return "", t.hover(ctx, el, cmd.At)
	case actions.Submit:
		return t.submit(ctx, el)
	case actions.Press:
		return t.press(ctx, &el, cmd.Key, cmd.Times)
	case actions.Type:
		return t.typeInto(ctx, el, cmd.Text, cmd.Secret)
	case actions.Select:
		return t.choose(ctx, el, cmd.Options)
	case actions.Check:
		return t.check(ctx, el, cmd.On)
	case actions.Upload:
		return t.upload(ctx, el, cmd.Path)
	case actions.Drag:
		return t.drag(ctx, el, cmd)
	case actions.Scroll:
		return t.scroll(ctx, &el, cmd.Direction)
	}
	return "", refuse("%s is not input for a page", cmd.Kind)
}

// nodeRef names an element to the page script, which refuses it unless it is still as Expected.
type nodeRef struct {
	Node     int               `json:"node"`
	Expected *snapshot.Control `json:"expected,omitempty"`
}

// element is a nodeRef and the frame in which it is valid.
type element struct {
	frame *frame
	ref   nodeRef
}

func (t *tab) element(control *snapshot.Control) (element, error) {
	f, err := t.browser.frameOf(control.Handle)
	if err != nil {
		return element{}, refuse("the ref is stale: %v", err)
	}
	return element{f, nodeRef{control.Handle.Node, control}}, nil
}

// beside is another element of the same frame.
func (e element) beside(ref nodeRef) element { return element{e.frame, ref} }

// touched is the element once input has reached it, after which its name and its row may rightly change.
func (e element) touched() element { return e.beside(nodeRef{Node: e.ref.Node}) }

// runStep runs one of the steps listed in web/src/page/act/index.ts.
func runStep[R any](ctx context.Context, f *frame, name string, args ...any) (R, error) {
	var answer stepAnswer[R]
	if err := f.call(ctx, "act", &answer, append([]any{name}, args...)...); err != nil {
		return answer.Result, fmt.Errorf("%s: %w", name, err)
	}
	return answer.unpack()
}

type stepAnswer[R any] struct {
	Result  R      `json:"result"`
	Refusal string `json:"refusal"`
}

func (a stepAnswer[R]) unpack() (R, error) {
	if a.Refusal != "" {
		return a.Result, refuse("%s", a.Refusal)
	}
	return a.Result, nil
}

// doStep runs a step that has no result.
func doStep(ctx context.Context, f *frame, name string, args ...any) error {
	_, err := runStep[json.RawMessage](ctx, f, name, args...)
	return err
}

// partway turns a refusal into a detail, for when some input has already reached the page.
func partway(done, detail string, err error) (string, error) {
	var refused refusal
	if errors.As(err, &refused) {
		return done + ", but " + refused.Error(), nil
	}
	return detail, err
}

// afterwards runs a step that looks at what input did. There is nothing to see if the input replaced the element or
// its document, and that is no failure.
func afterwards[R any](ctx context.Context, f *frame, name string, args ...any) (result R, seen bool) {
	ctx, cancel := f.tab.browser.until(ctx, errGone, func() bool { return f.navigating || f.tab.main.navigating })
	defer cancel()
	result, err := runStep[R](ctx, f, name, args...)
	return result, err == nil
}

// stepOnOwner runs a step in a frame's parent, with the element that embeds the frame as its first argument.
func stepOnOwner[R any](ctx context.Context, f *frame, name string, args ...any) (result R, err error) {
	w, err := f.parent.world(ctx)
	if err != nil {
		return result, err
	}
	owner, err := cdp.Call(ctx, w.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: f.id})
	if err != nil {
		return result, err
	}
	node, err := cdp.Call(ctx, w.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: owner.BackendNodeID, ExecutionContextID: w.id})
	if err != nil {
		return result, err
	}
	defer start(w.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: node.Object.ObjectID})
	encoded, err := json.Marshal(args)
	if err != nil {
		return result, err
	}
	reply, err := cdp.Call(ctx, w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: fmt.Sprintf("function () { return browseragent.act(%q, this, ...%s) }", name, encoded),
		ObjectID:            node.Object.ObjectID, ReturnByValue: new(true), AwaitPromise: new(true),
	})
	if err != nil {
		return result, err
	}
	if reply.ExceptionDetails != nil {
		return result, fmt.Errorf("%s: the page script failed: %s", name, reply.ExceptionDetails.Text)
	}
	var answer stepAnswer[R]
	if err := json.Unmarshal(reply.Result.Value, &answer); err != nil {
		return result, err
	}
	return answer.unpack()
}

// post starts some commands of the Input domain, given by their parameters. Chrome delivers them in order.
func (t *tab) post(events ...any) []*call {
	calls := make([]*call, len(events))
	for i, event := range events {
		var method string
		switch event.(type) {
		case *input.DispatchMouseEventParams, *wheelParams:
			method = input.CommandDispatchMouseEvent
		case *input.DispatchKeyEventParams:
			method = input.CommandDispatchKeyEvent
		case *input.InsertTextParams:
			method = input.CommandInsertText
		case *input.DispatchDragEventParams:
			method = input.CommandDispatchDragEvent
		case *input.SetInterceptDragsParams:
			method = input.CommandSetInterceptDrags
		}
		calls[i] = t.session.send(method, event)
	}
	return calls
}

// send pipelines input, and waits until the page has handled all of it.
func (t *tab) send(ctx context.Context, events ...any) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for _, pending := range t.post(events...) {
		if err := pending.wait(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}
