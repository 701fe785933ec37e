package desktop

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/surface/operate"
	"github.com/browseragent/browseragent/snapshot"
)

const (
	defaultTimeout = 30 * time.Second
	waitStep       = 200 * time.Millisecond
)

var (
	errTimeout = errors.New("the action timed out")
	refuse     = operate.Refuse

	// restingPlace is where the pointer lights nothing up.
	restingPlace = image.Point{}
)

// elsewhere says what to do in place of each action that only a web page has.
var elsewhere = map[actions.Kind]string{
	actions.Back:   "a program has no previous page",
	actions.Submit: "a program has no forms: click its button, or press Enter",
	actions.Upload: "a program takes no uploads: open a file of a granted folder through its menus",
	actions.Dialog: "a program's dialog has controls to click",
	actions.PDF:    "only a web page can be saved so: use the program's own menus",
	actions.Call:   "a program offers no tools",
}

// Act implements loop.Browser. An outcome's Errors are for the user too.
func (b *Browser) Act(ctx context.Context, cmd actions.Command) (actions.Outcome, error) {
	timeout := cmp.Or(cmd.Timeout, defaultTimeout)
	timed, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout)
	defer cancel()
	b.edits.ended = false
	var done input
	outcome, err := b.hands.perform(timed, cmd, &done)
	if refused := new(operate.Refusal); errors.As(err, refused) {
		outcome, done = actions.Outcome{Status: actions.NotDispatched, Detail: refused.Reason}, input{}
	} else if errors.Is(err, errTimeout) {
		outcome = actions.Outcome{Status: actions.Unknown, Detail: fmt.Sprintf("the program was still busy after %s", timeout)}
	} else if err != nil {
		return outcome, errors.Join(err, b.box.Err())
	}
	shown := b.edits.shown
	if done.text {
		b.edits.typedInto()
	}
	var s *scene
	if outcome.Status == actions.Unknown { // the program would not answer
		s, err = b.eyes.glimpse()
	} else {
		s, err = b.review(ctx, done)
	}
	if err != nil {
		return outcome, err
	}
	b.edits.saw(s)
	b.ending.given = b.ending.given || done.given
	b.ending.tell(s, &outcome)
	if cmd.Kind == actions.Done && cmd.Success {
		err = b.finish(ctx, s, cmd.Step, &outcome)
	} else {
		err = b.settleFiles(ctx, s, shown, cmd.Step, &outcome)
		if done.discards || done.given && b.ending.gone(s) != "" && b.box.Err() == nil {
			b.edits.discarded(shown, &outcome)
		}
	}
	return outcome, cmp.Or(err, b.edits.store(b.record()))
}

// review reads what the windows hold after some input, or none.
func (b *Browser) review(ctx context.Context, cause input) (*scene, error) {
	if len(b.config.Folders) == 0 || !b.ending.given && !cause.given {
		return b.eyes.glimpse()
	}
	s, err := b.eyes.look(ctx, false)
	if err != nil {
		return nil, err
	}
	return s, b.edits.values.read(ctx, s, cause)
}

// beforeInput notes what the windows hold. With no folder, as for a calculator, no save is expected.
func (b *Browser) beforeInput(ctx context.Context, s *scene) error {
	if len(b.config.Folders) == 0 {
		return nil
	}
	return b.edits.values.read(ctx, s, input{})
}

// reviewAtRest reads the windows again with the pointer out of the way, if their pixels are to be compared.
func (b *Browser) reviewAtRest(ctx context.Context) error {
	if !b.edits.values.drawn() {
		return nil
	}
	b.display.Move(restingPlace)
	if err := b.hands.settleFor(ctx, stepQuiet); err != nil {
		return err
	}
	_, err := b.review(ctx, input{})
	return err
}

// settleFiles proposes what the program has saved, with no timeout, as a person may be asked. shown is the documents
// that the step began with.
func (b *Browser) settleFiles(ctx context.Context, s *scene, shown []string, step int, outcome *actions.Outcome) error {
	err := b.saves.Settle(ctx, step, outcome)
	if files := b.saves.Written(); len(files) > 0 {
		if err == nil {
			err = b.reviewAtRest(ctx)
		}
		b.edits.saved(s, shown, files)
	}
	return err
}

// finish answers a claim of success.
func (b *Browser) finish(ctx context.Context, s *scene, step int, outcome *actions.Outcome) error {
	if weight, _ := b.edits.unsaved(); weight != none { // the program may have saved by itself since the last step
		if err := cmp.Or(b.settleFiles(ctx, s, b.edits.shown, step, outcome), b.reviewAtRest(ctx)); err != nil {
			return err
		}
	}
	if b.edits.judge(len(s.windows) > 0, outcome); outcome.Status == actions.NotDispatched {
		return nil
	}
	return b.saves.Finish(ctx, step, outcome)
}

// input is what a command gave the program.
type input struct {
	given    bool   // it may have had some
	keys     bool   // by the keyboard
	text     bool   // it was text for a document
	unread   string // text that went to no field
	discards bool   // it was a click on a dialog's "Don't Save", or the like
}

func inputOf(s *scene, c *control, cmd actions.Command) input {
	in := input{given: true, keys: cmd.Kind == actions.Type || cmd.Kind == actions.Press,
		discards: cmd.Kind == actions.Click && c.node != nil && c.window.isDialog() && discarding.MatchString(c.Name)}
	if c.node == nil {
		c = cmp.Or(s.focused(), c)
	}
	if front := s.front(); cmd.Kind == actions.Type {
		if in.text = front != nil && !front.isDialog() && (c.node == nil || c.window.fills(c.node)); !isField(c.Role) {
			in.unread = cmd.Text
		}
	}
	return in
}

// hands gives the program input.
type hands struct {
	settler
	eyes   *eyes
	before func(context.Context, *scene) error // is shown the windows just before they get input

	lastClick struct {
		at   image.Point
		when time.Time
	}
}

func (h *hands) perform(ctx context.Context, cmd actions.Command, done *input) (outcome actions.Outcome, err error) {
	outcome.Status = actions.NoChange
	switch reason := elsewhere[cmd.Kind]; {
	case reason != "":
		return outcome, refuse("%s", reason)
	case cmd.Kind == actions.Wait:
		return outcome, pause(ctx, waitStep)
	case cmd.Kind == actions.Done || cmd.Kind == actions.Ask:
		return outcome, h.settle(ctx)
	}
	s, c, err := h.recheck(ctx, cmd.Target)
	if err != nil {
		return outcome, err
	}
	if err := h.before(ctx, s); err != nil {
		return outcome, err
	}
	*done = inputOf(s, c, cmd)
	var before *image.RGBA
	if s.opaque {
		if before, err = h.display.Capture(); err != nil {
			return outcome, err
		}
	}
	if outcome.Detail, err = h.give(ctx, s, c, cmd); err == nil {
		err = h.settle(ctx)
	}
	if before != nil && err == nil && h.differs(before) {
		outcome.Status = actions.Changed
	}
	return outcome, err
}

func (h *hands) differs(before *image.RGBA) bool {
	now, err := h.display.Capture()
	return err == nil && !bytes.Equal(now.Pix, before.Pix)
}

// recheck finds a control, which an approval may have kept waiting, and refuses unless it is as it was shown.
func (h *hands) recheck(ctx context.Context, shown *snapshot.Control) (*scene, *control, error) {
	handle := snapshot.Handle{Document: h.eyes.address, Node: screenNode}
	if shown != nil {
		handle = shown.Handle
	}
	s, c, err := h.eyes.locate(ctx, handle)
	switch {
	case err != nil:
	case len(s.windows) == 0:
		err = refuse("the program has no window")
	case s.silent:
		err = refuse("the program is not answering: wait")
	case c == nil || shown != nil && c.Control != *shown:
		err = refuse("the ref is stale: the control has changed or gone")
	}
	return s, c, err
}

func (h *hands) give(ctx context.Context, s *scene, c *control, cmd actions.Command) (detail string, err error) {
	if c.node != nil && !isUsable(c.node) && cmd.Kind != actions.Hover && cmd.Kind != actions.Scroll {
		return "", refuse("it is disabled")
	}
	switch cmd.Kind {
	case actions.Click:
		return "", h.clickAsAsked(ctx, c, cmd.Action)
	case actions.Hover:
		return "", h.hover(ctx, c, cmd.At)
	case actions.Drag:
		return "", h.drag(ctx, c, cmd)
	case actions.Scroll:
		return h.scroll(ctx, s, c, cmd.Direction)
	case actions.Press:
		return "", h.press(ctx, c, cmd.Key, max(cmd.Times, 1))
	case actions.Type:
		return h.typeInto(ctx, s, c, cmd)
	case actions.Select:
		return h.choose(ctx, c, cmd.Options)
	case actions.Check:
		return h.check(ctx, c, cmd.On)
	}
	return "", refuse("%s cannot be done in a program", cmd.Kind)
}
