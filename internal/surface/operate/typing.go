package operate

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// typingPlan and fieldReading are Start and Reading in web/src/page/act.
type typingPlan struct {
	Kind  string `json:"kind"`
	Field Ref    `json:"field"`
	Boxes []Ref  `json:"boxes"`
	Sizes []int  `json:"sizes"`

	Aimed   bool `json:"aimed"`
	Unheard bool `json:"unheard"`
	Done    bool `json:"done"`
	Still   bool `json:"still"`

	Reading string `json:"reading"`
}

type fieldReading struct {
	Detail  string `json:"detail"`
	Garbled bool   `json:"garbled"`
}

// maxKeyed is the longest text that is typed key by key. Masks and key-driven widgets take short texts.
const maxKeyed = 40

// maxLines is the most lines that are inserted as input. Chrome lays a field out again after each one.
const maxLines = 50

// typeInto replaces what a field holds. It never presses Enter, and leaves the focus in the field.
func (t operator) typeInto(ctx context.Context, el element, text string, secret bool) (string, error) {
	text = plainBreaks.Replace(text)
	plan, err := t.startTyping(ctx, el, text, secret)
	if err != nil || plan.Done {
		return "", err
	}
	if plan.Kind != "unknown" {
		if !plan.Aimed {
			if _, err := t.aim(ctx, el, aimOptions{}); err != nil {
				return "", err
			}
		}
		return t.fill(ctx, el.beside(plan.Field), plan, text, secret)
	}
	if el.ref.Expected != nil && el.ref.Expected.Role == "gridcell" {
		return t.editCell(ctx, el, text, secret)
	}
	// A title may turn into a field under a click.
	if _, err := t.click(ctx, el, clicking{}); err != nil {
		return "", err
	}
	if plan, err = runStep[typingPlan](ctx, el.frame, "planTypingAtFocus", text, el.touched().ref); err != nil {
		return partway("it was clicked", "", err)
	}
	if plan.Kind == "cell" {
		detail, err := t.editCell(ctx, el.touched(), text, secret)
		return partway("it was clicked", detail, err)
	}
	detail, err := t.fill(ctx, el.beside(plan.Field), plan, text, secret)
	return partway("it was clicked", detail, err)
}

func (t operator) startTyping(ctx context.Context, el element, text string, secret bool) (typingPlan, error) {
	tab, saves := t.Tab.(StillTab)
	var look map[string]any
	if saves {
		look = tab.NextLook()
	}
	plan, err := runStep[typingPlan](ctx, el.frame, "startTyping", el.ref, text, secret, look)
	if saves && plan.Still {
		tab.NoteStill(plan.Reading)
	}
	return plan, err
}

func (t operator) fill(ctx context.Context, field element, plan typingPlan, text string, secret bool) (string, error) {
	if secret {
		if err := doStep(ctx, field.frame, "entrust", append(plan.Boxes, plan.Field)); err != nil {
			return "", err
		}
	}
	switch plan.Kind {
	case "picker":
		return runStep[string](ctx, field.frame, "setPicker", field.ref, text)
	case "stepper":
		return t.stepTo(ctx, field, text)
	case "segments":
		return t.fillSegments(ctx, field, text)
	case "calendar":
		return t.pickDate(ctx, field, text, secret)
	case "keys":
		return t.typeKeys(ctx, field, text, secret)
	case "boxes":
		return t.fillBoxes(ctx, field, plan.Boxes, plan.Sizes, text)
	case "editor":
		return t.fillEditor(ctx, field, text)
	case "area":
		if strings.Count(text, "\n") > maxLines {
			return t.fillLong(ctx, field, text)
		}
	case "line":
		text = oneLine(text)
	}
	events := typed
	if plan.Unheard {
		events = inserted
	}
	if err := t.overtype(ctx, field, text, events); err != nil {
		return "", err
	}
	field = field.touched()
	reading := readBack(ctx, field.frame, text, field.ref)
	if !reading.Garbled || utf8.RuneCountInString(text) > 2*maxKeyed {
		return reading.Detail, nil
	}
	// A mask can tell its own fixed characters from the rest only when it is given the whole text.
	whole := func(text string) []Event { return []Event{&Text{Text: text}} }
	if err := t.overtype(ctx, field, text, whole); err != nil {
		return partway(reading.Detail+"; it was to be typed again", "", err)
	}
	if reading = readBack(ctx, field.frame, text, field.ref); !reading.Garbled {
		return reading.Detail, nil
	}
	// Chrome runs queued input ahead of timers, so a script that moves the caret in one needs a pause after each key.
	if err := t.overtype(ctx, field, "", typed); err != nil {
		return partway(reading.Detail+"; it was to be typed again", "", err)
	}
	for _, r := range text {
		afterwards[any](ctx, field.frame, "nextFrame")
		if err := t.Send(ctx, typed(string(r))...); err != nil {
			return "", err
		}
	}
	return readBack(ctx, field.frame, text, field.ref).Detail, nil
}

// readBack compares what some fields hold between them with the text that was typed.
func readBack(ctx context.Context, f Frame, text string, fields ...Ref) fieldReading {
	reading, _ := afterwards[fieldReading](ctx, f, "readBack", fields, text)
	return reading
}

// enter focuses a field, selects what it holds, and reports whether it holds anything.
func enter(ctx context.Context, field element) (filled bool, err error) {
	return runStep[bool](ctx, field.frame, "enterField", field.ref)
}

// overtype types over a field's content without emptying it first, as many a field refills itself when it is empty.
func (t operator) overtype(ctx context.Context, field element, text string, events func(string) []Event) error {
	filled, err := enter(ctx, field)
	if err != nil {
		return err
	}
	// In an empty field Backspace means something else, such as removing the last tag.
	if text == "" && filled {
		return t.Send(ctx, strike("Backspace")...)
	}
	return t.Send(ctx, events(text)...)
}

// typed returns the events that type a text: a key for each character of a short one, or else one insertion.
func typed(text string) []Event {
	if utf8.RuneCountInString(text) > maxKeyed || strings.ContainsFunc(text, needsInsertion) {
		return inserted(text)
	}
	return keysOf(text)
}

// needsInsertion holds for characters that no key types alone, and for those whose key is a command, like Enter and Tab.
func needsInsertion(r rune) bool {
	return r > 0xffff || unicode.In(r, unicode.Cc, unicode.Cf, unicode.M)
}

// inserted returns the events that insert a text at once, and then a key for listeners that wait for one.
func inserted(text string) []Event {
	last, size := utf8.DecodeLastRuneInString(text)
	if last < utf8.RuneSelf && size < len(text) && (unicode.IsLetter(last) || unicode.IsDigit(last)) {
		return append([]Event{&Text{Text: text[:len(text)-size]}}, strike(string(last))...)
	}
	return append([]Event{&Text{Text: text}}, strike("Shift")...)
}

// fillLong sets all but the last character by script. Typing that one tells the page of the whole value.
func (t operator) fillLong(ctx context.Context, area element, text string) (string, error) {
	if _, err := enter(ctx, area); err != nil {
		return "", err
	}
	area = area.touched()
	last, size := utf8.DecodeLastRuneInString(text)
	if err := doStep(ctx, area.frame, "preload", area.ref, text[:len(text)-size]); err != nil {
		return "", err
	}
	if err := t.Send(ctx, typed(string(last))...); err != nil {
		return "", err
	}
	return readBack(ctx, area.frame, text, area.ref).Detail, nil
}

// fillEditor works through the editor's own commands, because it keeps the text and the selection in its own model.
func (t operator) fillEditor(ctx context.Context, editor element, text string) (string, error) {
	filled, err := enter(ctx, editor)
	if err != nil {
		return "", err
	}
	editor = editor.touched()
	if filled {
		if err := t.emptyEditor(ctx, editor); err != nil {
			return partway("it took the focus", "", err)
		}
	}
	if err := t.insertInEditor(ctx, editor, text); err != nil {
		return "", err
	}
	return readBack(ctx, editor.frame, text, editor.ref).Detail, nil
}

func (t operator) insertInEditor(ctx context.Context, editor element, text string) error {
	if pasted, _ := afterwards[bool](ctx, editor.frame, "offerPaste", text, strings.Count(text, "\n") > maxLines); pasted || text == "" {
		return nil
	}
	return t.Send(ctx, append([]Event{&Text{Text: text}}, strike("Shift")...)...)
}

func (t operator) emptyEditor(ctx context.Context, editor element) error {
	afterwards[any](ctx, editor.frame, "collapseCaret")
	afterwards[any](ctx, editor.frame, "nextFrame")
	if err := t.Send(ctx, strike("a", namedKeys()["mod"])...); err != nil {
		return err
	}
	afterwards[any](ctx, editor.frame, "nextFrame")
	if err := doStep(ctx, editor.frame, "checkSelection", editor.ref); err != nil {
		return err
	}
	err := t.Send(ctx, strike("Backspace")...)
	afterwards[any](ctx, editor.frame, "nextFrame")
	return err
}

// fillBoxes types a code into boxes, which take one character each unless they have sizes. It moves the focus itself,
// as a page may do so late or never.
func (t operator) fillBoxes(ctx context.Context, first element, boxes []Ref, sizes []int, text string) (string, error) {
	code := []rune(text)
	if len(code) > len(boxes) {
		code = slices.DeleteFunc(code, func(r rune) bool { return unicode.IsSpace(r) || r == '-' })
	}
	if len(sizes) == 0 && len(code) > len(boxes) {
		return "", Refuse("the text has %d characters, and there are %d boxes from this one on", len(code), len(boxes))
	}
	// The old code goes first, or a page that sends a complete one would send a mixture.
	for _, box := range slices.Backward(boxes) {
		if filled, _ := afterwards[bool](ctx, first.frame, "enterField", box); filled {
			if err := t.Send(ctx, strike("Backspace")...); err != nil {
				return "", err
			}
		}
	}
	for i, rest := 0, code; i < len(boxes) && len(rest) > 0; i++ {
		size := 1
		if i < len(sizes) {
			size = min(max(sizes[i], 1), len(rest))
		}
		if _, err := enter(ctx, first.beside(boxes[i])); err != nil {
			return partway(fmt.Sprintf("typing reached box %d", i+1), "", err)
		}
		if err := t.Send(ctx, typed(string(rest[:size]))...); err != nil {
			return "", err
		}
		rest = rest[size:]
	}
	return readBack(ctx, first.frame, string(code), boxes...).Detail, nil
}

// stepTo brings an ARIA slider or spin button to a value with the arrow keys, learning its step from the first press.
func (t operator) stepTo(ctx context.Context, stepper element, text string) (string, error) {
	const maxRounds, maxPresses = 12, 500
	want, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return "", Refuse("it takes a number, such as 12 or -0.5")
	}
	if _, err := enter(ctx, stepper); err != nil {
		return "", err
	}
	stepper = stepper.touched()
	now, err := runStep[float64](ctx, stepper.frame, "stepperValue", stepper.ref, nil)
	if err != nil {
		return "", err
	}
	more, less, size := "ArrowUp", "ArrowDown", 0.0
	for range maxRounds {
		presses, arrow := 1, more
		if size > 0 {
			presses = int(min(math.Round(math.Abs(want-now)/size), maxPresses))
		}
		if want == now || presses == 0 {
			break
		}
		if want < now {
			arrow = less
		}
		if err := t.Send(ctx, slices.Repeat(strike(arrow), presses)...); err != nil {
			return "", err
		}
		before := now
		if now, err = runStep[float64](ctx, stepper.frame, "stepperValue", stepper.ref, before); err != nil {
			return partway("arrow keys were pressed", "", err)
		}
		switch {
		case now == before && (size > 0 || more != "ArrowUp"):
			return fmt.Sprintf("the arrow keys do not move it from %v; try drag", now), nil
		case now == before:
			more, less = "ArrowRight", "ArrowLeft"
		case (now > before) != (want > before):
			more, less = less, more
		case size == 0:
			size = math.Abs(now - before)
		}
	}
	if math.Abs(want-now) > 1e-9 {
		return fmt.Sprintf("it now reads %v", now), nil
	}
	return "", nil
}
