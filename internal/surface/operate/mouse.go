package operate

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/browseragent/browseragent/actions"
)

// aimOptions and aimed are AimOptions and Aim in web/src/page/act/aim.ts.
type aimOptions struct {
	At      *actions.Point `json:"at,omitempty"`
	Presses int64          `json:"presses,omitempty"`
	Watch   bool           `json:"watch,omitempty"`
	Passive bool           `json:"passive,omitempty"`
	Steady  bool           `json:"steady,omitempty"`
	Careful bool           `json:"careful,omitempty"`
}

type aimed struct {
	Points   []actions.Point `json:"points"`
	Scrolled bool            `json:"scrolled"`
	Obstacle string          `json:"obstacle"`
	Hover    *Ref            `json:"hover"`
}

// inputVerdict is Verdict in web/src/page/act/guard.ts.
type inputVerdict struct {
	Hovered bool   `json:"hovered"`
	Pressed bool   `json:"pressed"`
	Strayed string `json:"strayed"`
	Invalid string `json:"invalid"`

	Rewritten string `json:"rewritten"`
}

// outcome is the detail or the refusal that the input came to.
func (v inputVerdict) outcome() (string, error) {
	if v.Rewritten != "" {
		return "", Refuse("%s: correct that or, if it is right, repeat this", v.Rewritten)
	}
	return v.Invalid, nil
}

const (
	maxHovers     = 3  // menus within menus
	maxApproaches = 20 // two frames each
	maxAims       = 4  // for a target that moves away as it is pressed
)

// aim returns a point of the top frame at which the pointer reaches an element.
func (t operator) aim(ctx context.Context, el element, opts aimOptions) (actions.Point, error) {
	var hovered Ref
	for hovers := 0; ; hovers++ {
		found, err := runStep[aimed](ctx, el.frame, "aim", el.ref, opts)
		if err != nil {
			return actions.Point{}, err
		}
		if found.Obstacle == "" {
			return t.outward(ctx, el.frame, found)
		}
		if found.Hover == nil || *found.Hover == hovered || hovers == maxHovers {
			return actions.Point{}, Refuse("%s", found.Obstacle)
		}
		hovered = *found.Hover
		holder, err := runStep[aimed](ctx, el.frame, "aim", hovered, aimOptions{Passive: true})
		if err != nil || holder.Obstacle != "" {
			return actions.Point{}, Refuse("%s", found.Obstacle)
		}
		point, err := t.outward(ctx, el.frame, holder)
		if err != nil {
			return point, err
		}
		if err := t.Send(ctx, mouseMove(point)); err != nil {
			return point, err
		}
		opts.Steady = true
	}
}

// approach is aim for a pointer that is about to be used. Chrome routes input between processes by what it last drew,
// so in a frame the pointer is moved until the element itself feels it.
func (t operator) approach(ctx context.Context, el element, opts aimOptions) (actions.Point, error) {
	if el.frame.Parent() == nil {
		return t.aim(ctx, el, opts)
	}
	opts.Watch = true
	for range maxApproaches {
		point, err := t.aim(ctx, el, opts)
		if err == nil {
			err = t.Send(ctx, mouseMove(point))
		}
		if err != nil {
			return point, err
		}
		if verdict, err := runStep[inputVerdict](ctx, el.frame, "verdict"); err != nil || verdict.Hovered {
			return point, err
		}
		if err := doStep(ctx, t.Top(), "drawn"); err != nil {
			return point, err
		}
	}
	return actions.Point{}, Refuse("the pointer does not reach it inside its frame; try press")
}

// outward carries points from a frame through each of its ancestors, and returns the best that none of them covers.
func (t operator) outward(ctx context.Context, f Frame, found aimed) (actions.Point, error) {
	for ; f.Parent() != nil; f = f.Parent() {
		var err error
		if found, err = stepOnOwner[aimed](ctx, f, "aimThrough", found.Points, found.Scrolled); err != nil {
			return actions.Point{}, err
		}
	}
	return found.Points[0], nil
}

func mouseMove(to actions.Point) *Mouse {
	return &Mouse{Type: "mouseMoved", X: to.X, Y: to.Y}
}

// clicking says how to click.
type clicking struct {
	at     *actions.Point
	right  bool
	double bool
	hold   []key
}

func (c clicking) presses() int64 {
	if c.double {
		return 2
	}
	return 1
}

func (c clicking) events(point actions.Point) []Event {
	held, events, up := holding(c.hold)
	move := mouseMove(point)
	move.Modifiers = held
	events = append(events, move)
	for n := range c.presses() {
		press := *move
		press.Type, press.Button, press.Buttons, press.ClickCount, press.Force = "mousePressed", "left", 1, n+1, 0.5
		if c.right {
			press.Button, press.Buttons = "right", 2
		}
		release := press
		release.Type, release.Buttons, release.Force = "mouseReleased", 0, 0
		events = append(events, &press, &release)
	}
	return append(events, up...)
}

// click presses an element, and aims again if the page script had to swallow a press that would have missed it.
// Its detail says why a form was not submitted.
func (t operator) click(ctx context.Context, el element, how clicking) (string, error) {
	var verdict inputVerdict
	for attempt := range maxAims {
		point, err := t.approach(ctx, el, aimOptions{At: how.at, Presses: how.presses(), Steady: attempt > 0, Careful: t.careful})
		if err != nil {
			return "", err
		}
		if err := t.Send(ctx, how.events(point)...); err != nil {
			return "", err
		}
		var seen bool
		if verdict, seen = afterwards[inputVerdict](ctx, el.frame, "standDown"); !seen || verdict.Strayed == "" || verdict.Rewritten != "" {
			if seen && !verdict.Pressed {
				return "the click may have gone to a frame that moved in front of it; check the page before trying again", nil
			}
			return verdict.outcome()
		}
	}
	return "", Refuse("each click would have landed on %s, which moves in front of it; try press", verdict.Strayed)
}

// pressLong keeps the button down on an element for some seconds. It is never tried twice, as the page may have acted.
func (t operator) pressLong(ctx context.Context, el element, how clicking) (string, error) {
	point, err := t.approach(ctx, el, aimOptions{At: how.at, Presses: 1, Steady: true})
	if err != nil {
		return "", err
	}
	events := how.events(point)
	down, up := events[:len(how.hold)+2], events[len(how.hold)+2:]
	if err := t.Send(ctx, down...); err != nil {
		t.Post(up...)
		return "", err
	}
	if verdict, _ := afterwards[inputVerdict](ctx, el.frame, "verdict"); verdict.Strayed != "" {
		return "", cmp.Or(t.Send(ctx, up...), Refuse("the press would have landed on %s, which moved in front of it; try again", verdict.Strayed))
	}
	afterwards[any](ctx, el.frame, "standDown")
	afterwards[any](ctx, el.frame, "holdOn", el.touched().ref)
	if ctx.Err() != nil {
		t.Post(up...) // a dialog may have opened
		return "", context.Cause(ctx)
	}
	return "", t.Send(ctx, up...)
}

func (t operator) clickAsAsked(ctx context.Context, el element, a actions.Action) (string, error) {
	hold, err := parseModifiers(a.Hold)
	if err != nil {
		return "", err
	}
	if el.ref.Expected.Role == "pdf" {
		return "", doStep(ctx, el.frame, "downloadPDF", el.ref)
	}
	chooser := el.frame.CatchChooser()
	defer chooser.Stop()
	click := t.click
	if a.Button == "long" {
		click = t.pressLong
	}
	detail, err := click(ctx, el, clicking{at: a.At, right: a.Button == "right", double: a.Button == "double", hold: hold})
	if errors.As(err, new(Refusal)) {
		if opened, _ := afterwards[bool](ctx, el.frame, "openCanvas", el.ref); opened {
			return "", nil
		}
	}
	if chooser.Opened() {
		return "it opens a file chooser; use upload on it instead", nil
	}
	return detail, err
}

func (t operator) hover(ctx context.Context, el element, at *actions.Point) error {
	point, err := t.approach(ctx, el, aimOptions{At: at, Passive: true})
	if err != nil {
		return err
	}
	return t.Send(ctx, mouseMove(point))
}

// scroll moves the nearest thing that scrolls. Failing that it turns the wheel, which also reaches other frames.
func (t operator) scroll(ctx context.Context, el *element, direction string, pixels int) (string, error) {
	unit, ok := map[string]actions.Point{
		"up": {Y: -1}, "down": {Y: 1}, "left": {X: -1}, "right": {X: 1}, "top": {Y: -1000}, "bottom": {Y: 1000},
	}[direction]
	if !ok {
		return "", Refuse("%q is not a direction; use up, down, left, right, top or bottom", direction)
	}
	type scrolled struct {
		Detail  string         `json:"detail"`
		Wheel   *actions.Point `json:"wheel"`
		View    actions.Point  `json:"view"`
		Notched bool           `json:"notched"`
	}
	f, ref := t.Top(), (*Ref)(nil)
	if el != nil {
		f, ref = el.frame, &el.ref
	}
	result, err := runStep[scrolled](ctx, f, "scrollView", ref, direction, pixels)
	if err != nil || result.Wheel == nil {
		return result.Detail, err
	}
	point := *result.Wheel
	if el != nil {
		if point, err = t.approach(ctx, *el, aimOptions{Passive: true}); err != nil {
			return "", err
		}
	}
	const share = 0.85 // of the view, as in scrollView
	wheel := &Wheel{"mouseWheel", point.X, point.Y, share * unit.X * result.View.X, share * unit.Y * result.View.Y}
	if result.Notched {
		return t.scrollEditor(ctx, el.touched(), point, wheel)
	}
	if err := t.Send(ctx, mouseMove(point), wheel); err != nil {
		return "", err
	}
	afterwards[any](ctx, f, "drawn")
	return "nothing here has a scrollbar for that direction, so the mouse wheel was turned over it", nil
}

// scrollEditor turns the wheel a notch at a time, until an editor has come as far as whole asks or moves no further.
func (t operator) scrollEditor(ctx context.Context, editor element, point actions.Point, whole *Wheel) (string, error) {
	const notch, batch, most = 50, 40, 2000 // pixels, and turns
	distance := math.Hypot(whole.DeltaX, whole.DeltaY)
	turns := min(max(int(distance/notch), 1), most)
	turn := &Wheel{whole.Type, point.X, point.Y, notch * whole.DeltaX / distance, notch * whole.DeltaY / distance}
	shown, _ := afterwards[string](ctx, editor.frame, "editorAtRest", editor.ref)
	for done := 0; done < turns; done += batch {
		if err := t.Send(ctx, append([]Event{mouseMove(point)}, slices.Repeat([]Event{turn}, min(turns-done, batch))...)...); err != nil {
			return "", err
		}
		before := shown
		if shown, _ = afterwards[string](ctx, editor.frame, "editorAtRest", editor.ref); shown == before && done == 0 {
			return "it shows the same lines as before", nil
		} else if shown == before {
			break
		}
	}
	return "", nil
}
