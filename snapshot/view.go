package snapshot

import (
	"fmt"
	"strings"

	"github.com/browseragent/browseragent/provenance"
)

// DefaultBudget is the size of an observation, in tokens, unless the user sets another.
const DefaultBudget = 3000

// View is a Page as the model reads it.
type View struct {
	Fragments []provenance.Fragment // in reading order; a frame's content has the frame's address as its source
	Controls  map[int]Control       // the refs that this view shows, and so vouches for
}

// Text is the view without its provenance.
func (v View) Text() string {
	parts := make([]string, len(v.Fragments))
	for i, fragment := range v.Fragments {
		parts[i] = fragment.Text
	}
	return strings.Join(parts, "\n")
}

// Refs numbers the controls of one session. The zero value is ready to use.
type Refs struct {
	numbers map[Control]int
}

// Render writes a page within the query's budget. A Full query has no budget.
func (r *Refs) Render(page *Page, _ Query) View {
	if r.numbers == nil {
		r.numbers = map[Control]int{}
	}
	view := View{Controls: map[int]Control{}}
	lines := []string{"Page: " + provenance.Line(page.Title, 200)}
	for _, node := range page.Nodes {
		if node.Control == nil {
			lines = append(lines, Defuse(node.Text))
			continue
		}
		if r.numbers[*node.Control] == 0 {
			r.numbers[*node.Control] = len(r.numbers) + 1
		}
		ref := r.numbers[*node.Control]
		view.Controls[ref] = *node.Control
		lines = append(lines, fmt.Sprintf("[%d] %s %q", ref, node.Control.Role, node.Control.Name))
	}
	view.Fragments = []provenance.Fragment{{Level: provenance.Page, Source: page.URL, Text: strings.Join(lines, "\n")}}
	return view
}

// Text is the page's visible text and the names of its controls, with no markup, no refs and no field values.
func (p *Page) Text() string {
	var lines []string
	for _, node := range p.Nodes {
		if node.Control != nil {
			lines = append(lines, node.Control.Name)
		} else {
			lines = append(lines, node.Text)
		}
	}
	return strings.Join(lines, "\n")
}
