package operate

import (
	"context"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/snapshot"
)

// Show scrolls a control into view, with no input, and returns two opposite corners of it in the top frame.
func Show(ctx context.Context, tab Tab, control *snapshot.Control) (from, to actions.Point, err error) {
	t := operator{Tab: tab}
	el, err := t.element(control)
	if err != nil {
		return from, to, err
	}
	whole, err := runStep[struct {
		Surface Ref
		Size    actions.Point
	}](ctx, el.frame, "showWhole", el.ref)
	if err != nil {
		return from, to, err
	}
	el = el.beside(whole.Surface)
	if _, _, err = t.locate(ctx, el, nil, true); err != nil { // its frame may be out of view
		return from, to, err
	}
	if from, _, err = t.locate(ctx, el, &actions.Point{}, false); err == nil {
		to, _, err = t.locate(ctx, el, &whole.Size, false)
	}
	return from, to, err
}
