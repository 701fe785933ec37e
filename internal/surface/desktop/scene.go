package desktop

import (
	"context"
	"errors"
	"image"
	"slices"
	"sync"

	"github.com/browseragent/browseragent/internal/surface/desktop/atspi"
	"github.com/browseragent/browseragent/internal/surface/desktop/x11"
	"github.com/browseragent/browseragent/snapshot"
)

// screenNode is the number of the control that stands for the whole screen.
const screenNode = 1

// eyes reads the display. It is safe for concurrent use.
type eyes struct {
	bus     *atspi.Bus
	display *x11.Display
	address string

	mu       sync.Mutex
	numbers  map[atspi.Identity]int
	secretIn map[snapshot.Handle]bool // the controls that a secret was typed into
	secretOn map[uint32]bool          // and their windows
}

// window is a top-level window with its tree, which is nil if it offers none.
type window struct {
	x11.Window
	root    *atspi.Node
	blocked bool // by a modal dialog
	opaque  bool // it offers nothing to read
}

func (w *window) isDialog() bool {
	return w.Modal || w.root != nil && w.root.Is(atspi.Dialog, atspi.Alert, atspi.FileChooser)
}

// control is something that can have a ref.
type control struct {
	snapshot.Control
	node   *atspi.Node // nil for the screen
	window *window
	area   image.Rectangle
}

// scene is one reading of the display.
type scene struct {
	windows  []*window // the topmost first
	silent   bool      // the program did not answer, so no window has its tree
	lines    []snapshot.Node
	controls map[snapshot.Handle]*control
	private  []snapshot.Private
	opaque   bool // some of what it shows cannot be read
}

func (e *eyes) handle(o atspi.Identity) snapshot.Handle {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.numbers == nil {
		e.numbers = map[atspi.Identity]int{}
	}
	if e.numbers[o] == 0 {
		e.numbers[o] = screenNode + len(e.numbers) + 1
	}
	return snapshot.Handle{Document: e.address, Node: e.numbers[o]}
}

// look reads every window. Unless whole is set, it leaves out what is far from the view.
func (e *eyes) look(ctx context.Context, whole bool) (*scene, error) {
	s, err := e.glimpse()
	if err != nil {
		return nil, err
	}
	roots, err := e.bus.Windows(ctx, whole)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if s.silent = errors.Is(err, atspi.ErrSilent); s.silent {
		roots = nil
	}
	for _, root := range roots {
		if w := s.windowFor(root); w != nil {
			w.root, w.Modal = root, w.Modal || !w.Popup && root.State.Has(atspi.Modal)
		}
	}
	if modal := slices.IndexFunc(s.windows, func(w *window) bool { return w.Modal }); modal >= 0 {
		for _, w := range s.windows[modal+1:] {
			w.blocked = true
		}
	}
	newWriter(e, s).writeAll()
	return s, nil
}

// windowFor finds the window that a tree describes. Nothing links the two but their places and titles.
func (s *scene) windowFor(root *atspi.Node) (best *window) {
	most := 0.0
	for _, w := range s.windows {
		score := float64(extent(w.Area.Intersect(root.Area))) / float64(extent(w.Area.Union(root.Area)))
		if score > 0 && w.Title != "" && w.Title == root.Name {
			score++
		}
		if w.root == nil && score > most {
			best, most = w, score
		}
	}
	return best
}

func extent(r image.Rectangle) int { return r.Dx() * r.Dy() }

// front is the window that has the keyboard or else the topmost, popups aside. It is nil if there is none.
func (s *scene) front() (front *window) {
	for _, w := range s.windows {
		if w.Active || front == nil && !w.Popup {
			front = w
		}
	}
	return front
}

// locate reads the display for a control, as far from the view as need be. The control is nil if it has gone.
func (e *eyes) locate(ctx context.Context, handle snapshot.Handle) (*scene, *control, error) {
	s, err := e.look(ctx, false)
	if err == nil && s.controls[handle] == nil && !s.silent {
		s, err = e.look(ctx, true)
	}
	if err != nil {
		return nil, nil, err
	}
	return s, s.controls[handle], nil
}

// focused is the control that has the keyboard, or nil. A table and its cell may both claim to, and the cell comes later.
func (s *scene) focused() (found *control) {
	for _, c := range s.controls {
		if c.node != nil && c.node.State.Has(atspi.Focused) && c.Role != "tab" && (c.window.Active || c.window.Popup) && (found == nil || c.Handle.Node > found.Handle.Node) {
			found = c
		}
	}
	return found
}

// keysTo makes the screen as private as the field that has the focus, which is where text for the screen goes.
func (s *scene) keysTo(screen snapshot.Handle) snapshot.Private {
	if i := slices.IndexFunc(s.private, func(field snapshot.Private) bool { return field.Focused && field.Kind != "" }); i >= 0 {
		return snapshot.Private{Handle: screen, Kind: s.private[i].Kind, Names: s.private[i].Names}
	}
	return snapshot.Private{Handle: screen}
}

// inPopup says whether a control is in an open menu or list.
func (c *control) inPopup() bool {
	return c.node != nil && (c.window.Popup || c.node.Within(atspi.Menu, atspi.PopupMenu) != nil || c.node.Within(atspi.List) != nil && c.node.Within(atspi.ComboBox) != nil)
}

// view is the part of the screen in which a control can show.
func (c *control) view(screen image.Rectangle) image.Rectangle {
	if c.node == nil || c.node.Within(atspi.Menu, atspi.PopupMenu) != nil {
		return screen
	}
	n := c.node.Parent
	for ; n != nil && !n.Is(atspi.ComboBox); n = n.Parent {
		if (n.Is(atspi.ScrollPane) || n.Grid != nil) && !n.Area.Empty() {
			screen = screen.Intersect(n.Area)
		}
	}
	if n == nil {
		screen = screen.Intersect(c.window.Area)
	}
	if table := c.node.Parent; table != nil && table.Grid != nil && !slices.Contains(table.Grid.Headers, c.node) {
		for _, header := range table.Grid.Headers {
			if header != nil {
				screen.Min.Y = max(screen.Min.Y, header.Area.Max.Y)
			}
		}
	}
	return screen
}

// glimpse lists the windows without reading them.
func (e *eyes) glimpse() (*scene, error) {
	shown, err := e.display.Windows()
	s := &scene{controls: map[snapshot.Handle]*control{}}
	for _, w := range shown {
		s.windows = append(s.windows, &window{Window: w})
	}
	return s, err
}
