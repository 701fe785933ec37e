package chrome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/browseragent/browseragent/snapshot"
)

// box is a rectangle in a frame's CSS pixels.
type box struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
}

// reading is one frame's answer to a query: Answer in web/src/page/see/look.ts.
type reading struct {
	URL, Title, Type  string
	Lines             []readLine
	Scroll            snapshot.Scroll
	Messages          []string
	Password, Captcha bool
	Omitted           int
	Share             float64
	Missing, Unhooked bool
	Suspects          []int
}

type readLine struct {
	Kind                   snapshot.Kind
	Level, Group, Distance int
	Urgent                 bool
	Parts                  []readPart
	Frame                  *struct {
		Node     int
		View     box
		Unusable string
	}
}

// readPart is a run of text or, if it has a Node, a control.
type readPart struct {
	Text, Role, Name, Destination, Context, Unusable string
	Node                                             int
	State                                            []snapshot.Property
	TestIDs                                          []string
}

func (p *readPart) control(document string) snapshot.Control {
	return snapshot.Control{
		Handle: snapshot.Handle{Document: document, Node: p.Node},
		Role:   p.Role, Name: p.Name, Destination: p.Destination, Context: p.Context,
	}
}

var reachNames = map[snapshot.Reach]string{
	snapshot.Near: "near", snapshot.Picture: "near", snapshot.Full: "full",
	snapshot.Find: "find", snapshot.Read: "read", snapshot.Inspect: "inspect",
}

// observe returns errGone if the query is about an element that has left its document.
func (t *tab) observe(ctx context.Context, q snapshot.Query) (*snapshot.Page, error) {
	if q.Budget <= 0 {
		q.Budget = snapshot.DefaultBudget
	}
	if q.Within == (snapshot.Handle{}) {
		return t.main.observe(ctx, q, nil)
	}
	f, err := t.browser.frameOf(q.Within)
	if err != nil {
		return nil, err
	}
	if f == t.main {
		return f.observe(ctx, q, nil)
	}
	page, err := within(ctx, f, func(ctx context.Context) (*snapshot.Page, error) { return f.observe(ctx, q, nil) })
	if errors.Is(err, errUnresponsive) {
		return &snapshot.Page{Nodes: []snapshot.Node{{Kind: snapshot.Remark, Text: "its frame is not responding"}}}, nil
	} else if err != nil {
		return nil, err
	}
	page.Title = "" // a frame's title is not the tab's
	return page, nil
}

// observe reads a frame and then, all at once, the frames that it shows. view is the screen as a nested frame sees it.
func (f *frame) observe(ctx context.Context, q snapshot.Query, view *box) (*snapshot.Page, error) {
	seen, document, err := f.read(ctx, q, view)
	if err != nil {
		return nil, err
	}
	page := &snapshot.Page{
		Title: seen.Title, Type: seen.Type, Scroll: seen.Scroll, Messages: seen.Messages,
		Password: seen.Password, Captcha: seen.Captcha, Omitted: seen.Omitted, Share: seen.Share,
	}
	var owners []int
	views := map[int]*box{}
	for _, line := range seen.Lines {
		if line.Frame != nil {
			owners, views[line.Frame.Node] = append(owners, line.Frame.Node), &line.Frame.View
		}
	}
	q.Within = snapshot.Handle{}
	nested := inFrames(ctx, f, owners, func(ctx context.Context, child *frame, owner int) (*snapshot.Page, error) {
		return child.observe(ctx, q, views[owner])
	})
	source := ""
	if f.parent != nil {
		source = seen.URL
	}
	page.Nodes = make([]snapshot.Node, 0, len(seen.Lines))
	for i := range seen.Lines {
		if line := &seen.Lines[i]; line.Frame == nil {
			page.Nodes = append(page.Nodes, line.node(document, source))
		} else if inner, found := nested[line.Frame.Node]; found {
			splice(page, line, inner, source, q.Reach)
		}
	}
	return page, context.Cause(ctx)
}

// read runs the page script, and again if CDP then finds what the script could not see.
func (f *frame) read(ctx context.Context, q snapshot.Query, view *box) (*reading, string, error) {
	query := map[string]any{
		"reach": reachNames[q.Reach], "text": q.Text, "node": q.Within.Node, "part": q.Part, "budget": q.Budget, "view": view,
	}
	var messages []string
	for round := 0; ; round++ {
		var seen reading
		document, err := f.callForJSON(ctx, "look", &seen, query)
		if err != nil {
			return nil, "", err
		}
		if seen.Missing || q.Within.Document != "" && q.Within.Document != document {
			return nil, "", errGone
		}
		messages = append(messages, seen.Messages...)
		if round == maxUncoverings || !f.uncover(ctx, &seen) {
			seen.Messages = messages
			return &seen, document, nil
		}
	}
}

// callForJSON calls a function that returns JSON in a string, and says which document answered.
func (f *frame) callForJSON(ctx context.Context, function string, result any, args ...any) (document string, err error) {
	w, expression, err := f.invocation(ctx, function, args)
	if err != nil {
		return "", err
	}
	var encoded string
	if err := evaluate(ctx, w.session, w.unique, expression, &encoded); err != nil {
		return "", err
	}
	return w.unique, json.Unmarshal([]byte(encoded), result)
}

func (l *readLine) node(document, source string) snapshot.Node {
	node := snapshot.Node{Kind: l.Kind, Level: l.Level, Group: l.Group, Distance: l.Distance, Urgent: l.Urgent, Source: source}
	fill := func(node *snapshot.Node, part *readPart) {
		node.Text, node.State, node.Unusable, node.TestIDs = part.Text, part.State, part.Unusable, part.TestIDs
		if part.Node != 0 {
			node.Control = new(part.control(document))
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

// splice puts a frame's content in the place of the element that embeds it.
func splice(page *snapshot.Page, slot *readLine, inner framed[*snapshot.Page], source string, reach snapshot.Reach) {
	title := ""
	if len(slot.Parts) > 0 && slot.Parts[0].Text != "" {
		title = ": " + slot.Parts[0].Text
	}
	caption := snapshot.Node{Kind: snapshot.Remark, Source: source, Distance: slot.Distance, Urgent: slot.Urgent}
	if inner.err != nil {
		problem := "could not be read"
		if errors.Is(inner.err, errUnresponsive) {
			problem = "is unresponsive"
		}
		caption.Text = fmt.Sprintf("a frame from %s %s%s", strings.SplitN(inner.frame.address(), "?", 2)[0], problem, title)
		caption.Urgent = caption.Urgent || reach == snapshot.Find
		page.Nodes = append(page.Nodes, caption)
		return
	}
	content := inner.value
	page.Messages = append(page.Messages, content.Messages...)
	page.Password, page.Captcha = page.Password || content.Password, page.Captcha || content.Captcha
	page.Omitted += content.Omitted
	if page.Share == 0 {
		page.Share = content.Share
	}
	if title != "" && len(content.Nodes) > 0 {
		caption.Text = "frame" + title
		page.Nodes = append(page.Nodes, caption)
	}
	for _, node := range content.Nodes {
		node.Urgent = slot.Urgent || node.Urgent && slot.Distance <= 0 || node.Urgent && reach == snapshot.Find
		node.Distance += max(slot.Distance, 0)
		if slot.Frame.Unusable != "" {
			node.Unusable = slot.Frame.Unusable
			for i := range node.Children {
				node.Children[i].Unusable = slot.Frame.Unusable
			}
		}
		page.Nodes = append(page.Nodes, node)
	}
}
