package loop

import (
	"cmp"
	"context"
	"slices"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/journal"
	"github.com/browseragent/browseragent/snapshot"
)

// zoomLens is a camera that can picture one control, as Browser.Screenshot does the viewport. The caption says what the
// picture shows or, if there is none, why.
type zoomLens interface {
	Zoom(ctx context.Context, control *snapshot.Control, mark func(snapshot.Control) int, secret func(string) bool) (picture []byte, caption string, err error)
}

// screenshot takes the picture for the next prompt.
func (o *observer) screenshot(ctx context.Context, step *Step, camera journal.Camera) (outcome actions.Outcome, err error) {
	var caption string
	o.image = nil
	switch lens, zooms := camera.(zoomLens); {
	case step.Action.Ref == 0:
		o.image, err = o.browser.Screenshot(ctx, o.mark, o.masker.holdsSecret)
	case step.Target == nil:
		caption = o.unvouched(step.Action.Ref)
	case !zooms:
		caption = "this browser cannot show a control close up: leave out ref"
	default:
		o.image, caption, err = lens.Zoom(ctx, step.Target, o.mark, o.masker.holdsSecret)
	}
	if o.image == nil {
		return notDispatched("%s", cmp.Or(caption, "the page cannot be drawn just now")), err
	}
	if o.page != nil {
		o.drawn, step.Drawn = o.page.Drawn, slices.Clone(o.page.Drawn)
	}
	if step.Result = "the picture is attached"; caption != "" {
		step.Result += ": " + caption
	}
	return unchanged, nil
}

// showImage returns the screenshot, if there is one, for a model to see. Until then nobody can have read it.
func (o *observer) showImage() []byte {
	if o.image != nil {
		o.witness.SawPicture(o.drawn...)
	}
	return o.image
}
