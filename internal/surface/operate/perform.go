package operate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/snapshot"
)

// Perform gives the page the input that a command asks for. A Refusal means that none was given;
// a detail tells the model how the result differs from what it would expect.
func Perform(ctx context.Context, tab Tab, cmd actions.Command) (detail string, err error) {
	t := operator{tab, cmd.Careful && catalog.Has(cmd.Kind, catalog.Activates)}
	switch {
	case cmd.Kind == actions.Press && cmd.Target == nil:
		return t.press(ctx, nil, cmd.Key, cmd.Times)
	case cmd.Kind == actions.Scroll && cmd.Target == nil:
		return t.scroll(ctx, nil, cmd.Direction, cmd.Pixels)
	case cmd.Target == nil:
		return "", Refuse("%s needs a ref", cmd.Kind)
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
		if cmd.Append {
			return t.appendTo(ctx, el, cmd.Text, cmd.Secret)
		}
		return t.typeInto(ctx, el, cmd.Text, cmd.Secret)
	case actions.Select:
		return t.choose(ctx, el, cmd.Options)
	case actions.Check:
		return t.check(ctx, el, cmd.On)
	case actions.Upload:
		return t.upload(ctx, el, strings.Split(cmd.Path, "\n"))
	case actions.Drag:
		return t.drag(ctx, el, cmd)
	case actions.Scroll:
		return t.scroll(ctx, &el, cmd.Direction, cmd.Pixels)
	}
	return "", Refuse("%s is not input for a page", cmd.Kind)
}

// operator operates a Tab.
type operator struct {
	Tab
	careful bool // as in actions.Command
}

// Ref names an element to the page script, which refuses it unless it is still as Expected.
type Ref struct {
	Node     int               `json:"node"`
	Expected *snapshot.Control `json:"expected,omitempty"`
}

// element is a Ref and the frame in which it is valid.
type element struct {
	frame Frame
	ref   Ref
}

func (t operator) element(control *snapshot.Control) (element, error) {
	f, err := t.FrameOf(control.Handle)
	if err != nil {
		return element{}, Refuse("the ref is stale: %v", err)
	}
	return element{f, Ref{control.Handle.Node, control}}, nil
}

// beside is another element of the same frame.
func (e element) beside(ref Ref) element { return element{e.frame, ref} }

// touched is the element once input has reached it, after which its name and its row may rightly change.
func (e element) touched() element { return e.beside(Ref{Node: e.ref.Node}) }

// runStep runs one of the steps listed in web/src/page/act/index.ts.
func runStep[R any](ctx context.Context, f Frame, name string, args ...any) (R, error) {
	var answer stepAnswer[R]
	if err := f.Call(ctx, "act", &answer, append([]any{name}, args...)...); err != nil {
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
		return a.Result, Refuse("%s", a.Refusal)
	}
	return a.Result, nil
}

// doStep runs a step that has no result.
func doStep(ctx context.Context, f Frame, name string, args ...any) error {
	_, err := runStep[json.RawMessage](ctx, f, name, args...)
	return err
}

// partway turns a refusal into a detail, for when some input has already reached the page.
func partway(done, detail string, err error) (string, error) {
	var refused Refusal
	if errors.As(err, &refused) {
		return done + ", but " + refused.Error(), nil
	}
	return detail, err
}

// afterwards runs a step that looks at what input did. There is nothing to see if the input replaced the element or
// its document, and that is no failure.
func afterwards[R any](ctx context.Context, f Frame, name string, args ...any) (result R, seen bool) {
	ctx, cancel := f.UntilLeft(ctx)
	defer cancel()
	result, err := runStep[R](ctx, f, name, args...)
	return result, err == nil
}

// stepOnOwner runs a step in a frame's parent, with the element that embeds the frame as its first argument.
func stepOnOwner[R any](ctx context.Context, f Frame, name string, args ...any) (R, error) {
	var answer stepAnswer[R]
	if err := f.StepOnOwner(ctx, name, &answer, args...); err != nil {
		return answer.Result, fmt.Errorf("%s: %w", name, err)
	}
	return answer.unpack()
}
