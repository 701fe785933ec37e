package chrome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/browseragent/browseragent/internal/surface/monitor"
	"github.com/browseragent/browseragent/internal/surface/operate"
	"github.com/browseragent/browseragent/snapshot"
)

// box is a rectangle in a frame's CSS pixels.
type box struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
}

// observe returns errGone if the query is about an element that has left its document.
func (t *tab) observe(ctx context.Context, q snapshot.Query) (*snapshot.Page, error) {
	if q.Budget <= 0 {
		q.Budget = snapshot.DefaultBudget
	}
	if q.Within == (snapshot.Handle{}) {
		return t.main.observe(ctx, q, nil)
	}
	f, err := t.set.frameOf(q.Within)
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
	page := seen.Page()
	page.Private, page.Cookies = seen.Private.In(document), seen.Cookies
	page.Table = seen.Table.In(document)
	if seen.Next != nil {
		f.tab.set.mu.Update(func() { f.tab.next = nextField{target: seen.Next.Target(document), read: time.Now()} })
	}
	var owners []int
	views := map[int]*box{}
	for _, line := range seen.Lines {
		if line.Frame != nil {
			owners, views[line.Frame.Node] = append(owners, line.Frame.Node), new(box(line.Frame.View))
		}
	}
	q.Within = snapshot.Handle{}
	nested := inFrames(ctx, f, owners[:min(len(owners), maxFrames)], func(ctx context.Context, child *frame, owner int) (*snapshot.Page, error) {
		return child.observe(ctx, q, views[owner])
	})
	source := ""
	if f.parent != nil {
		source = seen.URL
	}
	page.Nodes = make([]snapshot.Node, 0, len(seen.Lines))
	for i := range seen.Lines {
		if line := &seen.Lines[i]; line.Frame == nil {
			page.Nodes = append(page.Nodes, line.Node(document, source))
		} else if inner, found := nested[line.Frame.Node]; found {
			splice(page, line, inner, source, q.Reach)
		}
	}
	if len(owners) > maxFrames {
		remark := fmt.Sprintf("only the first %d of these %d frames were read, which is the limit", maxFrames, len(owners))
		page.Nodes = append(page.Nodes, snapshot.Node{Kind: snapshot.Remark, Urgent: true, Text: remark, Source: source})
	}
	return page, context.Cause(ctx)
}

// read runs the page script, and again if CDP then finds what the script could not see.
func (f *frame) read(ctx context.Context, q snapshot.Query, view *box) (*operate.Reading, string, error) {
	f.notePDFs(ctx)
	seen, document, err := f.takeEarly(q)
	var messages []string
	var problems []snapshot.Problem
	for round := 0; err == nil; round++ {
		messages = append(messages, seen.Messages...)
		for _, problem := range seen.Problems {
			if !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
		if round > maxUncoverings || !f.uncover(ctx, seen) && document != "" {
			seen.Messages, seen.Problems = messages, problems
			return seen, document, nil
		}
		seen = new(operate.Reading)
		document, err = f.callForJSON(ctx, "look", seen, f.lookArgument(q, view))
		if err == nil && (seen.Missing || q.Within.Document != "" && q.Within.Document != document) {
			err = errGone
		}
	}
	return nil, "", err
}

func (f *frame) lookArgument(q snapshot.Query, view *box) map[string]any {
	query := operate.Look(q)
	query["view"], query["cookies"] = view, !f.tab.set.process.relayed() // a user's own stay in their browser
	query["next"] = f == f.tab.main && monitor.Read(f.tab.set.mu, func() bool { return f.tab.next.wanted })
	return query
}

// takeEarly returns the reading that came with the last typing, or an empty one. It names the document only if the
// reading answers the query.
func (f *frame) takeEarly(q snapshot.Query) (seen *operate.Reading, document string, err error) {
	var encoded string
	var current bool
	if f == f.tab.main && q.Reach == snapshot.Near {
		f.tab.set.mu.Update(func() {
			document = f.isolated.unique
			encoded, current = f.tab.early.take(q, document, time.Now())
		})
	}
	if seen = new(operate.Reading); encoded != "" {
		err = json.Unmarshal([]byte(encoded), seen)
	}
	if !current {
		document = ""
	}
	return seen, document, err
}

// splice puts a frame's content in the place of the element that embeds it.
func splice(page *snapshot.Page, slot *operate.Line, inner framed[*snapshot.Page], source string, reach snapshot.Reach) {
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
	page.Problems, page.Drawn = append(page.Problems, content.Problems...), append(page.Drawn, content.Drawn...)
	page.Password, page.Captcha = page.Password || content.Password, page.Captcha || content.Captcha
	page.Omitted, page.Private = page.Omitted+content.Omitted, append(page.Private, content.Private...)
	page.Cookies += "; " + content.Cookies
	if content.Table != nil && slot.Frame.Unusable == "" && (page.Table == nil || content.Table.Rank > page.Table.Rank) {
		page.Table = content.Table
	}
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
		shift(&node, slot.Frame.Corner)
		page.Nodes = append(page.Nodes, node)
	}
}

// shift moves the positions of a frame's controls by the frame's own, so that each ends as a position on the screen.
func shift(node *snapshot.Node, by [2]int) {
	for i, fact := range node.State {
		var x, y int
		if fact.Name == "xy" {
			_, _ = fmt.Sscanf(fact.Value, "%d,%d", &x, &y) // the page script wrote it
			node.State[i].Value = fmt.Sprintf("%d,%d", x+by[0], y+by[1])
		}
	}
	for i := range node.Children {
		shift(&node.Children[i], by)
	}
}

// describe gives a control as it is now or, for a handle with no Node, the focused one if there is one.
// It returns errGone if the element has left the document or its frame does not answer.
func (f *frame) describe(ctx context.Context, h snapshot.Handle) (snapshot.Target, error) {
	if f.parent == nil {
		var target snapshot.Target
		var known bool
		f.tab.set.mu.Update(func() { target, known = f.tab.next.take(h, time.Now()) })
		if known {
			return target, nil
		}
		return f.target(ctx, h)
	}
	target, err := within(ctx, f, func(ctx context.Context) (snapshot.Target, error) { return f.target(ctx, h) })
	if errors.Is(err, errUnresponsive) {
		err = errGone
	}
	if err == nil {
		err = f.tab.main.Call(ctx, "signedInAs", &target.Account)
	}
	return target, err
}

func (f *frame) target(ctx context.Context, h snapshot.Handle) (snapshot.Target, error) {
	var seen operate.Description
	document, err := f.callForJSON(ctx, "describe", &seen, h.Node)
	if err != nil {
		return snapshot.Target{}, err
	}
	if h.Node != 0 && (seen.Control == nil || document != h.Document) {
		return snapshot.Target{}, errGone
	}
	target := seen.Target(document)
	if seen.Frame != 0 {
		nested := inFrames(ctx, f, []int{seen.Frame}, func(ctx context.Context, child *frame, _ int) (snapshot.Target, error) {
			return child.target(ctx, snapshot.Handle{})
		})
		if inner, found := nested[seen.Frame]; found && inner.err == nil {
			target = inner.value
			target.Account = seen.Account
		}
	}
	return target, nil
}
