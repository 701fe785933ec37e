package operate

import (
	"encoding/json"

	"github.com/browseragent/browseragent/snapshot"
)

var reachNames = map[snapshot.Reach]string{
	snapshot.Near: "near", snapshot.Full: "full",
	snapshot.Find: "find", snapshot.Read: "read", snapshot.Inspect: "inspect", snapshot.Rows: "rows",
}

// Look is the argument of the page script's look function: Query in web/src/page/see/look.ts.
func Look(q snapshot.Query) map[string]any {
	return map[string]any{"reach": reachNames[q.Reach], "text": q.Text, "node": q.Within.Node, "part": q.Part, "budget": q.Budget, "pager": q.Pager}
}

// Reading is one frame's answer to a query: Answer in web/src/page/see/look.ts.
type Reading struct {
	URL, Title, Type  string
	Lines             []Line
	Scroll            snapshot.Scroll
	Messages, Loading []string
	Problems          []snapshot.Problem
	HiddenForms       [][]string
	Password, Captcha bool
	Drawn             bool
	Omitted           int
	Share             float64
	Missing, Unhooked bool
	Suspects          []int
	Private           Privates
	Cookies           string
	Table             *Table
	Next              *Description
}

// Page is a reading without its lines.
func (r *Reading) Page() *snapshot.Page {
	page := &snapshot.Page{
		Title: r.Title, Type: r.Type, Scroll: r.Scroll, Messages: r.Messages, Problems: r.Problems, HiddenForms: r.HiddenForms,
		Password: r.Password, Captcha: r.Captcha, Loading: r.Loading, Omitted: r.Omitted, Share: r.Share,
	}
	if r.Drawn || r.Type == "application/pdf" {
		page.Drawn = []string{r.URL}
	}
	return page
}

// Line is a line of a Reading or, if it has a Frame, the place of a nested frame.
type Line struct {
	Kind                   snapshot.Kind
	Level, Group, Distance int
	Urgent                 bool
	Parts                  []Part
	Frame                  *struct {
		Corner   [2]int
		Node     int
		View     struct{ Left, Top, Right, Bottom float64 }
		Unusable string
	}
}

// Node converts a line of a document. source is the document's address, if it is not the top one.
func (l *Line) Node(document, source string) snapshot.Node {
	node := snapshot.Node{Kind: l.Kind, Level: l.Level, Group: l.Group, Distance: l.Distance, Urgent: l.Urgent, Source: source}
	fill := func(node *snapshot.Node, part *Part) {
		node.Text, node.State, node.Unusable, node.TestIDs = part.Text, part.State, part.Unusable, part.TestIDs
		if part.Node != 0 {
			node.Control = new(part.Control(document))
		}
	}
	if len(l.Parts) == 1 {
		fill(&node, &l.Parts[0])
	} else if len(l.Parts) > 1 {
		node.Children = make([]snapshot.Node, len(l.Parts))
		for i := range l.Parts {
			fill(&node.Children[i], &l.Parts[i])
		}
	}
	return node
}

// Part is a run of text or, if it has a Node, a control.
type Part struct {
	Text, Role, Name, Destination, Context, Unusable string
	Node                                             int
	State                                            []snapshot.Property
	TestIDs                                          []string
}

// Control converts a part of a document.
func (p *Part) Control(document string) snapshot.Control {
	return snapshot.Control{
		Handle: snapshot.Handle{Document: document, Node: p.Node},
		Role:   p.Role, Name: p.Name, Destination: p.Destination, Context: p.Context,
	}
}

// Table is Reading in web/src/page/rows/read.ts.
type Table struct {
	snapshot.Table
	Controls struct{ Next, Down, Across *Part }
}

// In converts a table of a document, if there is one.
func (t *Table) In(document string) *snapshot.Table {
	if t == nil {
		return nil
	}
	control := func(part *Part) *snapshot.Control {
		if part == nil {
			return nil
		}
		return new(part.Control(document))
	}
	t.Next, t.Down.Area, t.Across.Area = control(t.Controls.Next), control(t.Controls.Down), control(t.Controls.Across)
	return &t.Table
}

// Description is Description in web/src/page/see/describe.ts.
type Description struct {
	URL, Account, Submit string
	Control              *Part
	Frame                int
	Search, InDialog     bool
	Private              Privates
	Fields               []struct {
		Node                       int
		Name, Label, Type, Purpose string
	}
}

// Target converts a description from a document.
func (d *Description) Target(document string) snapshot.Target {
	target := snapshot.Target{FrameURL: d.URL, Account: d.Account, Submit: d.Submit, Search: d.Search, InDialog: d.InDialog}
	target.Private = d.Private.In(document)
	if d.Control != nil {
		target.Control = d.Control.Control(document)
	}
	for _, field := range d.Fields {
		target.Form = append(target.Form, snapshot.FormField{
			Handle: snapshot.Handle{Document: document, Node: field.Node}, Name: field.Name, Label: field.Label, Type: field.Type, Purpose: field.Purpose,
		})
	}
	return target
}

// Privates is a list of Private in web/src/page/secret.ts.
type Privates []struct {
	Node              int
	Name, Kind, Value string
	Names             []string
	Focused           bool
}

// In converts the private fields of a document.
func (p Privates) In(document string) (fields []snapshot.Private) {
	for _, f := range p {
		fields = append(fields, snapshot.Private{Handle: snapshot.Handle{Document: document, Node: f.Node}, Name: f.Name, Kind: f.Kind, Names: f.Names, Value: f.Value, Focused: f.Focused})
	}
	return fields
}

// Tools is what listTools in web/src/cause/tools.ts returns.
type Tools []struct{ Name, Description, Schema string }

// Offered converts the tools of a document. source is its address, if it is not the top one.
func (t Tools) Offered(document, source string) (tools []snapshot.Tool) {
	for _, listed := range t {
		tool := snapshot.Tool{Name: listed.Name, Description: listed.Description, Source: source, Handle: snapshot.Handle{Document: document}}
		if json.Valid([]byte(listed.Schema)) {
			tool.Schema = json.RawMessage(listed.Schema)
		}
		tools = append(tools, tool)
	}
	return tools
}

// ToolAnswer is Answer in web/src/cause/tools.ts.
type ToolAnswer struct {
	Refusal, Output, Detail string
	Failed                  bool
}
