package desktop

import (
	"context"
	"slices"

	"github.com/browseragent/browseragent/internal/surface/desktop/atspi"
	"github.com/browseragent/browseragent/snapshot"
)

// Observe implements loop.Browser. The page has no Method and no Status, so what a program shows, which the model can
// write itself, is never evidence for a commit.
func (b *Browser) Observe(ctx context.Context, query snapshot.Query) (*snapshot.Page, error) {
	s, err := b.eyes.look(ctx, query.Reach != snapshot.Near)
	if err != nil {
		return nil, err
	}
	b.edits.saw(s)
	page := &snapshot.Page{URL: b.eyes.address, Document: b.eyes.address, Nodes: s.lines, Private: s.private, Drawn: []string{b.eyes.address}}
	if front := s.front(); front != nil {
		page.Title = front.Title
	}
	remark := func(text string) []snapshot.Node { return []snapshot.Node{{Kind: snapshot.Remark, Text: text}} }
	switch c := s.controls[query.Within]; {
	case b.ending.gone(s) != "":
		page.Nodes = remark(b.ending.gone(s))
	case len(s.windows) == 0:
		page.Nodes = remark("The program shows no window just now.")
	case query.Within.Node <= screenNode:
	case c == nil:
		page.Nodes = remark("That control has gone.")
	default:
		page.Nodes = b.eyes.partOf(s, c, query.Reach == snapshot.Inspect)
	}
	return page, nil
}

// partOf is the lines of a control's area or, in detail, of the control alone.
func (e *eyes) partOf(s *scene, c *control, detail bool) []snapshot.Node {
	part := &scene{windows: s.windows, controls: map[snapshot.Handle]*control{}}
	w := newWriter(e, part)
	w.window, w.label, w.last = c.window, c.Name, c.area
	switch table := c.node.Within(atspi.Table, atspi.TreeTable, atspi.Tree, atspi.List); {
	case detail:
		line := w.control(c.node, c.Role, c.Context)
		if !slices.Contains(line.State, sizeOf(c.area)) {
			line.State = append(line.State, placeOf(c.area), sizeOf(c.area))
		}
		w.emit(line)
	case table != nil:
		w.write(table)
	case c.node.State.Has(atspi.MultiLine) || c.node.Grid != nil:
		w.write(c.node)
	default:
		w.write(c.window.root)
	}
	w.flush()
	return part.lines
}

// Describe implements loop.Browser.
func (b *Browser) Describe(ctx context.Context, element snapshot.Handle) (snapshot.Target, error) {
	var s *scene
	var c *control
	var err error
	if element != (snapshot.Handle{}) {
		s, c, err = b.eyes.locate(ctx, element)
	} else if s, err = b.eyes.look(ctx, false); err == nil {
		c = s.focused()
	}
	if err != nil {
		return snapshot.Target{}, err
	}
	target := snapshot.Target{FrameURL: b.eyes.address, Private: s.private}
	if c != nil {
		target.Control, target.InDialog = c.Control, c.node != nil && c.window.isDialog()
	}
	return target, nil
}
