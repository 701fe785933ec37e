package desktop

import (
	"cmp"
	"context"
	"image"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/surface/desktop/atspi"
)

// kind is the sort of value that a part of a window holds.
type kind int

const (
	document kind = iota // an editable text that takes most of its window
	entry                // any other editable text
	choice               // a tick, a number, a drop-down's option, a cell, or the rows of a list
	caption              // a text that only the program can change
	drawing              // pixels, where there is nothing to read
)

// place is the same for a value at every reading.
type place struct {
	window uint32
	file   string // in an editor, which may show one file after another in the same control
	object atspi.Object
	cell   image.Point // in a table, from 1
}

// holding is one value, as it was when it was first seen or last saved, and as it was last seen.
type holding struct {
	kind     kind
	name     string
	order    int
	inDialog bool
	inEditor bool
	width    int // of a drawing

	was, now string
	keyed    bool   // it has changed under the keyboard
	typed    string // into a drawing, where it cannot be read back
	restless bool   // a caption that has changed with no input, as a clock does
}

func (h *holding) differs() bool {
	const carets = 4 // columns of pixels, for one that has blinked or moved
	switch {
	case h.was == h.now:
		return false
	case h.kind == caption: // one that was empty is a message
		return h.was != "" && !h.restless
	case h.kind == drawing: // in an editor, a scroll or a selection changes it as well
		return h.typed != "" || !h.inEditor && (len(h.was) != len(h.now) || columnsThatDiffer(h.was, h.now, h.width) > carets)
	}
	return true
}

func columnsThatDiffer(a, b string, width int) int {
	columns := map[int]bool{}
	for row := 0; row < len(a); row += 4 * width {
		if a[row:row+4*width] == b[row:row+4*width] {
			continue
		}
		for x := range width {
			if i := row + 4*x; a[i:i+4] != b[i:i+4] {
				columns[x] = true
			}
		}
		if len(columns) > width/8 {
			break
		}
	}
	return len(columns)
}

// holdings follows the values in a program's windows. One that goes out of sight stays as it was last seen, since it
// may be on another tab, or lost.
type holdings struct {
	eyes    *eyes
	all     map[place]*holding
	count   int
	editors map[uint32]bool // the windows that have shown a file as their document
}

// fileInTitle matches a title up to the end of the last file's name in it.
var fileInTitle = regexp.MustCompile(`^.*\S\.[A-Za-z]\w*`)

// read takes the values from a scene. cause is the input since the last reading.
func (hs *holdings) read(ctx context.Context, s *scene, cause input) error {
	if s.silent {
		return nil
	}
	r := &reader{holdings: hs, scene: s, cause: cause, names: map[*atspi.Node]string{}}
	for _, c := range s.controls {
		r.names[c.node] = c.Name
	}
	marked := map[uint32]bool{}
	for _, w := range s.windows {
		r.window, r.file, r.inDialog = w, "", w.isDialog() && len(s.windows) > 1
		if file := fileInTitle.FindString(documentOf(w.Title)); !w.Popup && !r.inDialog && (hs.editors[w.ID] || file != "" && w.hasDocument()) {
			hs.editors[w.ID], r.file = true, file
		}
		switch {
		case unsavedMark.MatchString(w.Title):
			marked[w.ID] = true
		case w.Popup:
		case w.opaque:
			inside := w.Area
			inside.Min.Y += titleHeight
			r.drawn(atspi.Object{}, inside)
		case w.root != nil:
			r.walk(ctx, w.root)
		}
	}
	// A title that has a mark speaks for its window. An editor's fields and dialogs are tools for its document.
	maps.DeleteFunc(hs.all, func(at place, h *holding) bool {
		return marked[at.window] || h.inDialog && len(marked)+len(hs.editors) > 0 || hs.editors[at.window] && h.kind != document && h.kind != drawing
	})
	return r.err
}

// changed lists the values that differ, in the order in which they were first seen.
func (hs *holdings) changed() (list []*holding) {
	for _, h := range hs.all {
		if h.differs() {
			list = append(list, h)
		}
	}
	slices.SortFunc(list, func(a, b *holding) int { return cmp.Or(cmp.Compare(a.kind, b.kind), a.order-b.order) })
	return list
}

// accept takes the values for saved as they are, but for some.
func (hs *holdings) accept(except []*holding) {
	for _, h := range hs.all {
		if h.keyed = false; !slices.Contains(except, h) {
			h.was, h.typed = h.now, ""
		}
	}
}

// drawn says whether some value is pixels, which the pointer changes by resting on them.
func (hs *holdings) drawn() bool {
	for _, h := range hs.all {
		if h.kind == drawing && !h.inEditor {
			return true
		}
	}
	return false
}

// fills says whether a node is an editable text or a canvas that takes most of a window.
func (w *window) fills(n *atspi.Node) bool {
	return (roleOf(n) == "canvas" || n.State.Has(atspi.MultiLine) && n.State.Has(atspi.Editable)) && 2*extent(n.Area.Intersect(w.Area)) > extent(w.Area)
}

func (w *window) hasDocument() bool {
	return w.root != nil && slices.ContainsFunc(slices.Collect(w.root.All), w.fills)
}

// reader is one pass over a scene.
type reader struct {
	*holdings
	scene   *scene
	cause   input
	names   map[*atspi.Node]string
	picture *image.RGBA
	err     error

	window   *window
	file     string
	inDialog bool
}

func (r *reader) walk(ctx context.Context, n *atspi.Node) {
	role, at := roleOf(n), place{object: n.Object}
	name := "a " + cmp.Or(role, "list")
	if known := cmp.Or(r.names[n], n.Name); known != "" {
		name = quoted(known)
	}
	switch {
	case n.Is(atspi.FileChooser, atspi.MenuBar, atspi.Menu, atspi.PopupMenu, atspi.StatusBar, atspi.Terminal):
		return
	case role == "canvas":
		r.drawn(n.Object, n.Area)
	case n.Grid != nil:
		r.table(n, name)
		return
	case n.Is(atspi.List, atspi.ListBox):
		var rows []string
		for _, row := range n.Children {
			rows = append(rows, contentOf(row))
		}
		r.note(at, choice, "the rows of "+name, strings.Join(rows, "\n"))
		return
	case n.Is(atspi.PasswordText):
		r.note(at, choice, name, strconv.Itoa(n.Length))
	case role == "textbox":
		r.text(ctx, n, name)
	case isField(role):
		r.note(at, choice, name, contentOfField(n))
		return
	case n.Is(atspi.CheckBox, atspi.RadioButton, atspi.ToggleButton, atspi.Switch) && !n.State.Has(atspi.Expandable):
		r.note(at, choice, name, tickOf(n))
		return
	case n.Is(atspi.Label):
		r.note(at, caption, "a label", cmp.Or(n.Name, n.Text))
	}
	for _, child := range n.Children {
		r.walk(ctx, child)
	}
}

// quoted cuts no shorter than a control's name is, since a secret that is cut in two would not be masked.
func quoted(name string) string { return strconv.Quote(safetext.Line(name, 300)) }

func tickOf(n *atspi.Node) string {
	return map[bool]string{true: "+"}[isOn(n)] + map[bool]string{true: "?"}[n.State.Has(atspi.Indeterminate)]
}

// contentOf is all the words and ticks in a cell or a row.
func contentOf(n *atspi.Node) string {
	var parts []string
	for part := range n.All {
		parts = append(parts, part.Name, part.Text, tickOf(part))
	}
	return strings.Join(parts, "\t")
}

// contentOfField prefers the text within a combo box, which may be none of its options.
func contentOfField(n *atspi.Node) string {
	for part := range n.All {
		if part.Is(atspi.Text, atspi.Entry) {
			return part.Text
		}
	}
	return n.Text
}

// table goes by a cell's place, since only the rows near the view are read.
func (r *reader) table(n *atspi.Node, name string) {
	name = "the rows of " + name
	r.note(place{object: n.Object}, choice, name, strconv.Itoa(n.Grid.Total))
	for y, row := range n.Grid.Rows {
		for x, cell := range row {
			if cell != nil {
				r.note(place{object: n.Object, cell: image.Pt(x+1, n.Grid.First+y+1)}, choice, name, contentOf(cell))
			}
		}
	}
}

func (r *reader) text(ctx context.Context, n *atspi.Node, name string) {
	sort, text := entry, n.Text
	switch {
	case !n.State.Has(atspi.Editable):
		sort = caption
	case r.window.fills(n) && !r.inDialog:
		sort, name = document, "the text in "+quoted(documentOf(r.window.Title))
	}
	if utf8.RuneCountInString(text) < n.Length { // only what is near the view was read
		var err error
		if text, err = r.eyes.bus.Text(ctx, n.Object); err != nil {
			return // it has gone, or the program is busy
		}
	}
	if h, changed := r.note(place{object: n.Object}, sort, name, text); changed && r.cause.keys && n.State.Has(atspi.Focused) {
		h.keyed = true
	}
}

// drawn notes the pixels of an area, unless another window lies over it.
func (r *reader) drawn(object atspi.Object, area image.Rectangle) {
	above := r.scene.windows[:slices.Index(r.scene.windows, r.window)]
	if area = area.Intersect(r.eyes.display.Screen()); area.Empty() || slices.ContainsFunc(above, func(w *window) bool { return w.Area.Overlaps(area) }) {
		return
	}
	if r.picture == nil {
		if r.picture, r.err = r.eyes.display.Capture(); r.err != nil {
			return
		}
	}
	var pixels strings.Builder
	pixels.Grow(4 * extent(area))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		pixels.Write(r.picture.Pix[r.picture.PixOffset(area.Min.X, y):][:4*area.Dx()])
	}
	h, changed := r.note(place{object: object}, drawing, "what is drawn in "+quoted(r.window.Title), pixels.String())
	if h.width = area.Dx(); changed && r.cause.unread != "" {
		h.typed, h.keyed = h.typed+" "+r.cause.unread, true
	}
}

// note enters a value, and says whether it has changed since the last reading.
func (r *reader) note(at place, sort kind, name, value string) (h *holding, changed bool) {
	at.window, at.file = r.window.ID, r.file
	if h = r.all[at]; h == nil {
		r.count++
		h = &holding{kind: sort, order: r.count, inDialog: r.inDialog, inEditor: r.editors[at.window], was: value, now: value}
		r.all[at] = h
	}
	if h.name == "" || !r.window.blocked { // a window behind a dialog has no controls to name its fields
		h.name = name
	}
	changed, h.now, h.kind = h.now != value, value, min(h.kind, sort)
	h.restless = h.restless || changed && !r.cause.given
	return h, changed
}
