package desktop

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/surface/desktop/atspi"
	"github.com/browseragent/browseragent/snapshot"
)

// writer turns a scene's trees into lines. What stands side by side on the screen shares a line.
type writer struct {
	eyes  *eyes
	scene *scene

	window *window
	urgent bool
	line   []snapshot.Node
	last   image.Rectangle // of the line's last part
	label  string          // the text just before, which names a field that has no name
}

func newWriter(e *eyes, s *scene) *writer { return &writer{eyes: e, scene: s} }

func (w *writer) writeAll() {
	for _, w.window = range w.scene.windows {
		w.writeWindow()
	}
	if w.urgent = false; len(w.scene.windows) > 0 {
		screen := &control{area: w.eyes.display.Screen(), Control: snapshot.Control{Handle: snapshot.Handle{Document: w.eyes.address, Node: screenNode}, Role: "screen", Name: "all windows"}}
		w.scene.private = append(w.scene.private, w.scene.keysTo(screen.Handle))
		w.scene.controls[screen.Handle] = screen
		w.emit(snapshot.Node{Control: &screen.Control, State: []snapshot.Property{sizeOf(screen.area)}})
	}
}

func (w *writer) writeWindow() {
	root, title := w.window.root, safetext.Line(w.window.Title, 150)
	dialog := w.window.isDialog()
	w.urgent, w.label = !w.window.blocked && (dialog || w.window.Popup), ""
	switch {
	case w.window.Popup && (root == nil || w.window.blocked): // a menu is in the tree of the window that opened it
		return
	case w.window.Popup:
		w.remark("popup")
	case w.window.blocked:
		w.remark(fmt.Sprintf("window %q is behind the dialog", title))
		return
	case dialog:
		w.remark(fmt.Sprintf("dialog %q", cmp.Or(title, safetext.Line(root.Name, 150))))
	default:
		w.remark(fmt.Sprintf("window %q", title))
	}
	before := len(w.scene.lines)
	if root != nil {
		w.write(root)
		w.flush()
	}
	if len(w.scene.lines) == before && !w.window.Popup {
		w.scene.opaque, w.window.opaque = true, true
		w.remark(map[bool]string{
			false: "This window offers no controls to read. Take a screenshot, click the screen at a position, and type into the screen.",
			true:  "The program is not answering: wait.",
		}[w.scene.silent])
	}
}

func (w *writer) emit(line snapshot.Node) {
	w.flush()
	line.Urgent = w.urgent
	w.scene.lines = append(w.scene.lines, line)
}

func (w *writer) remark(text string) { w.emit(snapshot.Node{Kind: snapshot.Remark, Text: text}) }

func (w *writer) flush() {
	if parts := w.line; len(parts) > 0 {
		w.line = nil
		w.emit(snapshot.Node{Children: parts})
	}
}

func (w *writer) add(part snapshot.Node, area image.Rectangle) {
	if middle := (area.Min.Y + area.Max.Y) / 2; middle < w.last.Min.Y || middle >= w.last.Max.Y {
		w.flush()
	}
	if len(w.line) > 0 && part.Control == nil {
		part.Text = " " + part.Text
	}
	w.line, w.last = append(w.line, part), area
}

func (w *writer) write(n *atspi.Node) {
	role := roleOf(n)
	switch {
	case n.Grid != nil && len(n.Children) > 0:
		w.table(n)
	case role == "":
		w.plain(n)
	case role == "textbox" && n.State.Has(atspi.MultiLine):
		w.editor(n)
	default:
		w.add(w.control(n, role, ""), n.Area)
		if role == "canvas" {
			w.scene.opaque = true
			w.remark("Only a screenshot shows what is drawn there.")
		}
		w.inside(n)
	}
	if n.Cut {
		w.remark("There is more here than can be read.")
	}
}

// plain writes what is no control: a text, or something that holds others.
func (w *writer) plain(n *atspi.Node) {
	if n.Is(atspi.PageTabList) { // each tab holds its page, which belongs after all of them
		for _, tab := range n.Children {
			if tab.Is(atspi.PageTab) && (tab.Name != "" || len(n.Children) > 1) {
				w.add(w.control(tab, "tab", ""), tab.Area)
			}
		}
		for _, child := range n.Children {
			if child.Is(atspi.PageTab) {
				w.children(child)
			} else {
				w.write(child)
			}
		}
		return
	}
	text := strings.TrimSpace(cmp.Or(n.Name, n.Text))
	if n.Is(atspi.ProgressBar) {
		if text == "0" { // it is idle
			return
		}
		text = strings.Join(strings.Fields("progress "+n.Name+" "+n.Text), " ")
	}
	if text != "" && !n.Is(atspi.Icon, atspi.Image) && len(n.Children) == 0 {
		w.add(snapshot.Node{Text: text}, n.Area)
		w.label = text
	}
	w.children(n)
	if sides := scrolledOff(n); len(sides) > 0 {
		w.remark("There is more here: scroll " + strings.Join(sides, " or ") + ".")
	}
}

// scrolledOff names the sides on which a viewport has more than it shows. GTK gives no place to the controls there.
func scrolledOff(n *atspi.Node) (sides []string) {
	const border = 12 // pixels
	if !n.Is(atspi.Viewport) || len(n.Children) != 1 || n.Area.Empty() || n.Children[0].Area.Empty() {
		return nil
	}
	all, view := n.Children[0].Area, n.Area.Inset(-border)
	for i, more := range []bool{all.Min.Y < view.Min.Y, all.Max.Y > view.Max.Y, all.Min.X < view.Min.X, all.Max.X > view.Max.X} {
		if more {
			sides = append(sides, []string{"up", "down", "left", "right"}[i])
		}
	}
	return sides
}

// inside writes what a control holds, other than its own label: an open menu, a field or another control.
func (w *writer) inside(n *atspi.Node) {
	var items []*atspi.Node
	for _, child := range n.Children {
		switch {
		case n.Is(atspi.ComboBox) && child.Is(atspi.Menu):
			items = append(items, child.Children...)
		case n.Is(atspi.Menu, atspi.MenuItem) || n.Is(atspi.ComboBox) && child.Is(atspi.List):
			items = append(items, child)
		case roleOf(child) != "" && !child.Is(atspi.ToggleButton, atspi.Icon):
			w.write(child)
		default:
			w.inside(child)
		}
	}
	// Qt says that a combo box's list is showing even while it is closed.
	open := func(popup *window) bool {
		return popup.Popup && slices.ContainsFunc(items, func(item *atspi.Node) bool { return middle(boundsOf(item)).In(popup.Area) })
	}
	if slices.ContainsFunc(w.scene.windows, open) {
		if w.urgent { // the item that leads to it comes first
			w.flush()
		}
		menu := &writer{eyes: w.eyes, scene: w.scene, window: w.window, urgent: true}
		menu.remark(fmt.Sprintf("open menu %q", safetext.Line(cmp.Or(n.Name, n.Text), 80)))
		for _, item := range items {
			menu.write(item)
		}
		menu.flush()
	}
}

func (w *writer) children(n *atspi.Node) {
	// A grid lists its children in the order of their making.
	places := map[*atspi.Node]image.Rectangle{}
	for _, child := range n.Children {
		places[child] = boundsOf(child)
	}
	for _, child := range slices.SortedStableFunc(slices.Values(n.Children), func(a, b *atspi.Node) int {
		if p, q := places[a], places[b]; p.Max.Y > q.Min.Y && q.Max.Y > p.Min.Y {
			return cmp.Compare(p.Min.X, q.Min.X)
		}
		return cmp.Compare(places[a].Min.Y, places[b].Min.Y)
	}) {
		w.write(child)
	}
}

func boundsOf(n *atspi.Node) image.Rectangle {
	bounds := n.Area
	if bounds.Empty() {
		for _, child := range n.Children {
			bounds = bounds.Union(boundsOf(child))
		}
	}
	return bounds
}

// editor writes a text of several lines below its control, so that it is cut, searched and read as a page's is.
func (w *writer) editor(n *atspi.Node) {
	w.emit(w.control(n, "textbox", ""))
	if n.Length == 0 {
		return
	}
	w.remark("its text:")
	if n.Skipped > 0 {
		w.emit(snapshot.Node{Kind: snapshot.Gap})
	}
	offset := n.Skipped
	for line := range strings.Lines(n.Text) {
		end := offset + utf8.RuneCountInString(line)
		w.emit(snapshot.Node{Text: strings.TrimRight(line, "\r\n"), Distance: 1 + max(n.InView[0]-end, offset-n.InView[1], 0)})
		offset = end
	}
	switch {
	case offset < n.Length:
		w.emit(snapshot.Node{Kind: snapshot.Gap})
	case strings.HasSuffix(n.Text, "\n"):
		w.remark("end of its text, after a line break")
	default:
		w.remark("end of its text")
	}
}

func (w *writer) table(n *atspi.Node) {
	g := n.Grid
	row := func(kind snapshot.Kind, cells []*atspi.Node, role string, distance int) {
		line, context := snapshot.Node{Kind: kind, Distance: distance}, ""
		for _, cell := range cells {
			if cell == nil || len(line.Children) > 0 && kind == snapshot.Row && nameOf(cell) == "" && !cell.State.Has(atspi.Editable|atspi.Checked|atspi.Focusable) {
				continue
			}
			if len(line.Children) > 0 {
				line.Children = append(line.Children, snapshot.Node{Text: " | "})
			}
			line.Children = append(line.Children, w.control(cell, role, context))
			if kind == snapshot.Row {
				context = cmp.Or(context, safetext.Line(nameOf(cell), 80))
			}
		}
		if len(line.Children) > 0 {
			w.emit(line)
		}
	}
	w.emit(w.control(n, roleOf(n), ""))
	row(snapshot.Header, g.Headers, "columnheader", 0)
	if g.First > 0 {
		w.emit(snapshot.Node{Kind: snapshot.Gap})
	}
	for i, cells := range g.Rows {
		distance := 1
		if !slices.ContainsFunc(cells, func(cell *atspi.Node) bool { return cell != nil && cell.Area.Overlaps(n.Area) }) {
			distance = 2 + i
		}
		row(snapshot.Row, cells, map[bool]string{true: "option", false: "cell"}[n.Is(atspi.List)], distance)
	}
	if g.First+len(g.Rows) < g.Total {
		w.emit(snapshot.Node{Kind: snapshot.Gap})
	}
	if len(g.Rows) < g.Total {
		w.remark(fmt.Sprintf("Rows %d to %d of %d were read: scroll for the others.", g.First+1, g.First+len(g.Rows), g.Total))
	}
}
