package operate

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// key is one key of a US keyboard.
type key struct {
	name     string // KeyboardEvent.key
	code     string // KeyboardEvent.code
	text     string // what it types
	keyCode  int64
	shifted  bool  // it takes Shift to type it
	modifier int64 // its bit, if it is a modifier
}

const (
	altBit int64 = 1 << iota
	controlBit
	metaBit
	shiftBit
)

var (
	altKey     = key{name: "Alt", code: "AltLeft", keyCode: 18, modifier: altBit}
	controlKey = key{name: "Control", code: "ControlLeft", keyCode: 17, modifier: controlBit}
	metaKey    = key{name: "Meta", code: "MetaLeft", keyCode: 91, modifier: metaBit}
	shiftKey   = key{name: "Shift", code: "ShiftLeft", keyCode: 16, modifier: shiftBit}
)

// namedKeys holds each key that has a name, under every usual spelling of it in lower case.
var namedKeys = sync.OnceValue(func() map[string]key {
	keys := map[string]key{"enter": {name: "Enter", code: "Enter", text: "\r", keyCode: 13}}
	for name, keyCode := range commandKeys {
		keys[strings.ToLower(name)] = key{name: name, code: name, keyCode: keyCode}
	}
	for n := range int64(24) {
		name := fmt.Sprint("F", n+1)
		keys[strings.ToLower(name)] = key{name: name, code: name, keyCode: 112 + n}
	}
	for r := ' '; r <= '~'; r++ {
		if k := characterKey(r); !k.shifted {
			keys[strings.ToLower(k.code)] = k
		}
	}
	keys["alt"], keys["control"], keys["meta"], keys["shift"] = altKey, controlKey, metaKey, shiftKey
	keys["plus"], keys["mod"] = characterKey('+'), controlKey
	if runtime.GOOS == "darwin" {
		keys["mod"] = metaKey
	}
	for alias, name := range map[string]string{
		"ctrl": "control", "cmd": "meta", "command": "meta", "win": "meta", "super": "meta", "option": "alt", "opt": "alt",
		"controlormeta": "mod", "cmdorctrl": "mod", "return": "enter", "esc": "escape", "del": "delete", "ins": "insert",
		"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright", "spacebar": "space",
		"uparrow": "arrowup", "downarrow": "arrowdown", "leftarrow": "arrowleft", "rightarrow": "arrowright",
		"pgup": "pageup", "pgdn": "pagedown", "pgdown": "pagedown", "menu": "contextmenu",
	} {
		keys[alias] = keys[name]
	}
	return keys
})

// characterKey types a character. Beyond ASCII it has no place on the keyboard, like a key of another layout.
func characterKey(r rune) key {
	k := key{name: string(r), text: string(r)}
	switch upper := unicode.ToUpper(r); {
	case r > unicode.MaxASCII:
	case unicode.IsLetter(r):
		k.code, k.keyCode, k.shifted = "Key"+string(upper), int64(upper), r == upper
	default:
		for _, place := range symbolKeys {
			if i := strings.IndexRune(place.types, r); i >= 0 {
				k.code, k.keyCode, k.shifted = place.code, place.keyCode, i == 1
			}
		}
	}
	return k
}

func keyNamed(name string) (key, bool) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && r != utf8.RuneError && !unicode.IsControl(r) {
		return characterKey(r), true
	}
	k, ok := namedKeys()[strings.NewReplacer(" ", "", "_", "", "-", "", "\n", "enter", "\t", "tab").Replace(strings.ToLower(name))]
	return k, ok
}

// chord is a key and the modifiers that are held for it.
type chord struct {
	hold []key
	key  key
}

// parseChord reads "Enter", "ctrl+a", "Control-Shift-ArrowLeft" and the like.
func parseChord(text string) (chord, error) {
	var c chord
	rest := text
	for {
		if trimmed := strings.Trim(rest, " "); trimmed != "" {
			rest = trimmed
		}
		cut := strings.IndexAny(rest, "+-")
		if cut < 1 {
			break
		}
		modifier, _ := keyNamed(strings.TrimSpace(rest[:cut]))
		if modifier.modifier == 0 {
			break
		}
		c.hold, rest = append(c.hold, modifier), rest[cut+1:]
	}
	var ok bool
	if c.key, ok = keyNamed(rest); !ok {
		return c, Refuse("%q is not a key; give one key or chord, such as Enter, Escape, ArrowDown or Control+A, "+
			"and use type for text", text)
	}
	// In Control+A the capital is only spelling, and in Shift+a the Shift makes one.
	if r, _ := utf8.DecodeRuneInString(c.key.text); len(c.hold) > 0 && unicode.IsLetter(r) {
		c.key = characterKey(unicode.ToLower(r))
	}
	if slices.Contains(c.hold, shiftKey) && c.key.code != "" {
		for r := '!'; r <= '~'; r++ {
			if k := characterKey(r); k.shifted && k.code == c.key.code {
				c.key = k
			}
		}
	}
	return c, nil
}

// KeysOf reads a chord, for a surface with a keyboard of its own. It returns the modifiers and then the key, each as
// KeyboardEvent.key names it.
func KeysOf(text string) ([]string, error) {
	c, err := parseChord(text)
	return namesOf(append(c.hold, c.key)), err
}

// ModifiersOf is KeysOf for the keys that are held during a click.
func ModifiersOf(text string) ([]string, error) {
	hold, err := parseModifiers(text)
	return namesOf(hold), err
}

func namesOf(keys []key) (names []string) {
	for _, k := range keys {
		names = append(names, k.name)
	}
	return names
}

func parseModifiers(text string) ([]key, error) {
	var hold []key
	for _, name := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("+-, ", r) }) {
		k, _ := keyNamed(name)
		if k.modifier == 0 {
			return nil, Refuse("%q cannot be held; use Control, Shift, Alt or Meta", name)
		}
		hold = append(hold, k)
	}
	return hold, nil
}

func (k key) event(kind string, held int64) *Key {
	return &Key{Type: kind, Modifiers: held, Key: k.name, Code: k.code, WindowsVirtualKeyCode: k.keyCode}
}

// holding returns the bits of some modifiers, and the events that press and release them.
func holding(modifiers []key) (held int64, down, up []Event) {
	for _, k := range modifiers {
		up = slices.Insert(up, 0, Event(k.event("keyUp", held)))
		held |= k.modifier
		down = append(down, k.event("rawKeyDown", held))
	}
	return held, down, up
}

func (c chord) events() []Event {
	held, down, up := holding(c.hold)
	press := c.key.event("rawKeyDown", held|c.key.modifier)
	if c.key.shifted {
		press.Modifiers |= shiftBit
	}
	if c.key.text != "" && held&^shiftBit == 0 {
		press.Type, press.Text, press.UnmodifiedText = "keyDown", c.key.text, c.key.text
	}
	press.Commands = editingCommands(runtime.GOOS, held, c.key.name)
	return slices.Concat(down, []Event{press, c.key.event("keyUp", press.Modifiers&^c.key.modifier)}, up)
}

// editingCommands names what a chord does in a field, where Chrome would not do it by itself. On macOS that is the
// system's job, which sent events bypass. A model does not know the platform, so Control and Meta both edit everywhere.
func editingCommands(goos string, held int64, name string) []string {
	plain, extend := held&^shiftBit, held&shiftBit != 0
	mac := goos == "darwin"
	if plain == metaBit || (mac && plain == controlBit) {
		shortcuts := map[string]string{"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo", "Z": "redo", "y": "redo"}
		if command, ok := shortcuts[name]; ok {
			return []string{command}
		}
	}
	if !mac {
		return nil
	}
	byWord := map[string]string{
		"ArrowLeft": "moveWordLeft", "ArrowRight": "moveWordRight", "Backspace": "deleteWordBackward",
		"Delete": "deleteWordForward", "Home": "moveToBeginningOfDocument", "End": "moveToEndOfDocument",
	}
	command := map[int64]map[string]string{
		0: {
			"ArrowLeft": "moveLeft", "ArrowRight": "moveRight", "ArrowUp": "moveUp", "ArrowDown": "moveDown",
			"Home": "moveToBeginningOfLine", "End": "moveToEndOfLine", "Backspace": "deleteBackward", "Delete": "deleteForward",
		},
		altBit:     byWord,
		controlBit: byWord,
		metaBit: {
			"ArrowLeft": "moveToBeginningOfLine", "ArrowRight": "moveToEndOfLine", "ArrowUp": "moveToBeginningOfDocument",
			"ArrowDown": "moveToEndOfDocument", "Backspace": "deleteToBeginningOfLine",
		},
	}[plain][name]
	switch {
	case command == "":
		return nil
	case extend && strings.HasPrefix(command, "move"):
		return []string{command + "AndModifySelection"}
	}
	return []string{command}
}

// strike returns the events of a named key, pressed with some modifiers.
func strike(name string, hold ...key) []Event {
	k, _ := keyNamed(name)
	return chord{hold, k}.events()
}

// press sends a chord to an element, or with none to whatever has the focus.
func (t operator) press(ctx context.Context, el *element, keys string, times int) (string, error) {
	c, err := parseChord(keys)
	if err != nil {
		return "", err
	}
	f := t.Top()
	if el != nil {
		f = el.frame
		focused, err := runStep[bool](ctx, f, "focusOn", el.ref)
		if err != nil {
			return "", err
		}
		// Enter or a space would operate whatever else has the focus.
		if !focused {
			return "", Refuse("it cannot take the focus; click it, then press with no ref")
		}
	}
	if c.clipboardCommand() != "" {
		return t.pressForClipboard(ctx, f, c, max(times, 1))
	}
	if err := doStep(ctx, f, "guardKey", t.careful && strings.EqualFold(keys, "Enter")); err != nil {
		return "", err
	}
	if err := t.Send(ctx, slices.Repeat(c.events(), max(times, 1))...); err != nil {
		return "", err
	}
	verdict, _ := afterwards[inputVerdict](ctx, f, "standDown")
	return verdict.outcome()
}
