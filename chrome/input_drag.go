package chrome

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"github.com/browseragent/browseragent/actions"
)

// dragState is what dragState in web/src/page/act/transfer.ts returns.
type dragState struct {
	Native   bool `json:"native"`
	Accepted bool `json:"accepted"`
}

const (
	dragThreshold = 12 // pixels; more than Chrome and drag libraries ask for before they begin
	dragSteps     = 8
	overshoot     = 3.0 // pixels
)

// drag presses on an element, moves in steps and lets go. If the page begins a native drag, Chrome hands it over
// and the rest of the way is sent as drag events.
func (t *tab) drag(ctx context.Context, source element, cmd actions.Command) (string, error) {
	goal, at := source, cmd.ToAt
	if cmd.Drop != nil {
		var err error
		if goal, err = t.element(cmd.Drop); err != nil {
			return "", err
		}
		if _, err := t.aim(ctx, goal, aimOptions{At: at, Passive: true}); err != nil {
			if errors.As(err, new(refusal)) {
				return "", refuse("there is nowhere to drop it: %v", err)
			}
			return "", err
		}
	} else if at == nil {
		return "", refuse("drag needs a ref to drop on, or a point to drag to")
	}
	from, err := t.approach(ctx, source, aimOptions{At: cmd.At, Presses: 1})
	if err != nil {
		return "", err
	}
	// The goal is measured first, as lists make room for what is dragged over them.
	to, inView, err := t.locate(ctx, goal, at, false)
	if err != nil {
		return "", err
	}
	if err := doStep(ctx, source.frame, "watchDrag"); err != nil {
		return "", err
	}
	if goal.frame != source.frame {
		if err := doStep(ctx, goal.frame, "watchDrag"); err != nil {
			return "", err
		}
	}
	sorting := false
	if cmd.Drop != nil && at == nil && goal.frame == source.frame {
		sorting, _ = afterwards[bool](ctx, source.frame, "shareList", source.ref, goal.ref)
	}
	intercepted, stop := expect(t.session, input.DragIntercepted)
	defer stop()
	t.post(&input.SetInterceptDragsParams{Enabled: true})
	c := carrying{tab: t, from: source.frame, at: from, intercepted: intercepted}
	defer c.abandon()
	if err := c.pickUp(ctx, to); err != nil {
		return "", err
	}
	if !inView && cmd.Drop != nil {
		if to, _, err = t.locate(ctx, goal.touched(), at, true); err != nil {
			return partway("it was picked up", "", err)
		}
	}
	if sorting {
		// A sorted list gives up an item's place only once its middle has been passed.
		beyond := func(from, to float64) float64 { return to + max(-overshoot, min(overshoot, (to-from)/4)) }
		to = actions.Point{X: beyond(from.X, to.X), Y: beyond(from.Y, to.Y)}
	}
	if err := c.moveTo(ctx, to, dragSteps); err != nil {
		return "", err
	}
	return c.drop(ctx, goal.frame)
}

// locate returns a point of an element in the top frame, whatever lies over it.
func (t *tab) locate(ctx context.Context, el element, at *actions.Point, follow bool) (actions.Point, bool, error) {
	type located struct {
		Point  actions.Point `json:"point"`
		InView bool          `json:"inView"`
	}
	found, err := runStep[located](ctx, el.frame, "locate", el.ref, at, follow)
	for f := el.frame; err == nil && f.parent != nil; f = f.parent {
		found, err = stepOnOwner[located](ctx, f, "locateThrough", found, follow)
	}
	return found.Point, found.InView, err
}

// carrying is a drag under way.
type carrying struct {
	tab         *tab
	from        *frame
	at          actions.Point
	intercepted func(context.Context) (input.EventDragIntercepted, error)
	data        *input.DragData // set once the drag is native
	pressed     bool
}

func (c *carrying) mouse(kind input.DispatchMouseEventType) *input.DispatchMouseEventParams {
	event := &input.DispatchMouseEventParams{Type: kind, X: c.at.X, Y: c.at.Y, Button: "left", Buttons: 1, Force: 0.5}
	if kind != "mouseMoved" {
		event.ClickCount = 1
	}
	if kind == "mouseReleased" {
		event.Buttons, event.Force = 0, 0
	}
	return event
}

func dragEvent(kind input.DispatchDragEventType, at actions.Point, data *input.DragData) *input.DispatchDragEventParams {
	return &input.DispatchDragEventParams{Type: kind, X: at.X, Y: at.Y, Data: data}
}

func (c *carrying) pickUp(ctx context.Context, towards actions.Point) error {
	c.pressed = true
	if err := c.tab.send(ctx, mouseMove(c.at), c.mouse("mousePressed")); err != nil {
		return err
	}
	if verdict, _ := afterwards[inputVerdict](ctx, c.from, "verdict"); verdict.Strayed != "" {
		return refuse("the press would have landed on %s, which moved in front of it; try again", verdict.Strayed)
	}
	dx, dy := towards.X-c.at.X, towards.Y-c.at.Y
	share := min(1, dragThreshold/math.Hypot(dx, dy))
	return c.moveTo(ctx, actions.Point{X: c.at.X + share*dx, Y: c.at.Y + share*dy}, 2)
}

// moveTo leaves a frame between moves, since drag libraries work in timers and animation frames.
func (c *carrying) moveTo(ctx context.Context, to actions.Point, steps int) error {
	for left := float64(steps); left > 0; left-- {
		c.at = actions.Point{X: c.at.X + (to.X-c.at.X)/left, Y: c.at.Y + (to.Y-c.at.Y)/left}
		var event any = c.mouse("mouseMoved")
		if c.data != nil {
			event = dragEvent("dragOver", c.at, c.data)
		}
		if err := c.tab.send(ctx, event); err != nil {
			return err
		}
		if state, _ := afterwards[dragState](ctx, c.from, "dragState"); state.Native && c.data == nil {
			if err := c.takeOver(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *carrying) takeOver(ctx context.Context) error {
	event, got, err := receive(ctx, c.intercepted)
	if !got {
		return err
	}
	c.data = event.Data
	return c.tab.send(ctx, dragEvent("dragEnter", c.at, c.data))
}

func (c *carrying) drop(ctx context.Context, onto *frame) (string, error) {
	// A target hears dragover only on the move after the one that entered it.
	if err := c.moveTo(ctx, c.at, 1); err != nil {
		return "", err
	}
	if c.data == nil {
		c.pressed = false
		return "", c.tab.send(ctx, c.mouse("mouseReleased"))
	}
	if state, seen := afterwards[dragState](ctx, onto, "dragState"); seen && !state.Accepted {
		return "it was dragged there, but that place does not accept it", nil
	}
	data := c.data
	c.data, c.pressed = nil, false
	return "", c.tab.send(ctx, dragEvent("drop", c.at, data))
}

// abandon leaves no button down and no drag open, however the drag ended. It does not wait, as a dialog may be open.
func (c *carrying) abandon() {
	events := []any{&input.SetInterceptDragsParams{}}
	if c.data != nil {
		events = append(events, dragEvent("dragCancel", c.at, c.data))
	} else if c.pressed {
		events = append(events, c.mouse("mouseReleased"))
	}
	c.tab.post(events...)
}

// receive awaits an event that input may have caused, for as long as a page may take to cause it.
func receive[E any](ctx context.Context, wait func(context.Context) (E, error)) (event E, got bool, err error) {
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	event, err = wait(brief)
	return event, err == nil, context.Cause(ctx)
}

// upload gives a file to a file input, to the chooser that a click opens, or else to a drop zone.
func (t *tab) upload(ctx context.Context, el element, path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("finding the file to upload: %w", err)
	}
	files := dom.SetFileInputFilesParams{Files: []string{path}}
	fileInput, err := runStep[*nodeRef](ctx, el.frame, "planUpload", el.ref)
	if err != nil {
		return "", err
	}
	if fileInput != nil {
		if files.ObjectID, err = el.frame.object(ctx, "elementFor", fileInput); err != nil {
			return "", err
		}
		_, err = cdp.Call(ctx, el.frame.cdp(), dom.SetFileInputFiles, files)
		return "", err
	}
	opening, stop := expect(el.frame.cdp(), page.FileChooserOpened)
	defer stop()
	if _, err := t.click(ctx, el, clicking{}); err != nil {
		return "", err
	}
	chooser, opened, err := receive(ctx, opening)
	switch {
	case err != nil:
		return "", err
	case opened && chooser.BackendNodeID != 0:
		files.BackendNodeID = chooser.BackendNodeID
		_, err = cdp.Call(ctx, el.frame.cdp(), dom.SetFileInputFiles, files)
		return "", err
	}
	detail, err := t.dropFile(ctx, el.touched(), path)
	return partway("it was clicked and opened no file chooser", detail, err)
}

func (t *tab) dropFile(ctx context.Context, zone element, path string) (string, error) {
	point, err := t.approach(ctx, zone, aimOptions{})
	if err == nil {
		err = doStep(ctx, zone.frame, "watchDrag")
	}
	if err != nil {
		return "", err
	}
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "dragOver"} {
		if err := t.send(ctx, dragEvent(kind, point, data)); err != nil {
			return "", err
		}
	}
	if state, _ := afterwards[dragState](ctx, zone.frame, "dragState"); state.Accepted {
		return "it opened no file chooser, so the file was dropped on it", t.send(ctx, dragEvent("drop", point, data))
	}
	const detail = "it was clicked, but opened no file chooser and takes no dropped file; nothing was uploaded"
	return detail, t.send(ctx, dragEvent("dragCancel", point, data))
}
