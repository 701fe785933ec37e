package chrome

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"github.com/browseragent/browseragent/confirm"
)

const (
	// noteLag is how long a paused request waits for the page's note on it; the two travel by different routes.
	noteLag = 100 * time.Millisecond
	// noteLife is how long a note waits for its request. One that a service worker answers never pauses.
	noteLife = 2 * time.Second
	maxNotes = 1000
)

// note is the cause script's word that a request or a WebSocket frame is about to be sent. It is untrusted.
type note struct {
	Method string // "WS" for a frame, "TOOLS" for a document that has some, and empty for a navigation
	URL    string
	Origin string
	At     int64 // when its chain of work began, in milliseconds on the browser's clock
	ID     int   // of a frame
	Text   *string
	Cut    bool // Text is only the frame's start

	Download bool // the navigation is a link's download, which Chrome announces only once it is answered

	received time.Time
	origin   confirm.Origin
	step     *step
}

func (b *Browser) reported(a *attachment, event *runtime.EventBindingCalled) {
	n := &note{received: time.Now()}
	if event.Name != b.key+"_report" || json.Unmarshal([]byte(event.Payload), n) != nil {
		return
	}
	var waiting *exchange
	page, from := a.info.URL, world{id: event.ExecutionContextID, session: a.session}
	b.update(func() {
		n.origin, n.step = b.attribute(n.Origin, time.UnixMilli(n.At).Add(-b.skew))
		for _, f := range b.frames {
			if f.own.session == a.session && f.own.id == event.ExecutionContextID {
				if page, from = f.url, f.own; n.Method == "TOOLS" {
					f.tools = f.own.unique
				}
			}
		}
		if n.Download && n.step != nil {
			b.expectDownload(n.URL)
		}
		if n.Method != "WS" && n.Method != "TOOLS" {
			waiting = b.file(n)
		}
	})
	if n.Method == "WS" {
		b.judgeMessage(from, page, n)
	} else if waiting != nil {
		b.judge(waiting)
	}
}

// attribute ties a chain of work to the step that it began in.
func (b *Browser) attribute(kind string, began time.Time) (confirm.Origin, *step) {
	s := b.stepAt(began)
	switch {
	case kind == "input" && b.stepBefore(began) != nil:
		return confirm.Input, b.stepBefore(began)
	case kind == "idle" || s == nil:
		return confirm.Idle, nil
	case kind == "load":
		return confirm.Load, s
	}
	return confirm.Untraced, s
}

func (n *note) describes(x *exchange) bool {
	return n.URL == x.pause.Request.URL && (n.Method == x.request.Method && !x.document() || n.Method == "" && x.document())
}

// file gives a note to the request that waits for it, which it returns, or keeps it for one still to come.
func (b *Browser) file(n *note) *exchange {
	var first *exchange
	for x := range b.exchanges {
		if x.stage == arrived && x.unexplained && n.describes(x) && (first == nil || x.arrived.Before(first.arrived)) {
			first = x
		}
	}
	if first != nil {
		b.explain(first, n.origin, n.step)
		return first
	}
	b.notes = slices.DeleteFunc(b.notes, func(old *note) bool { return n.received.Sub(old.received) > noteLife })
	if len(b.notes) < maxNotes {
		b.notes = append(b.notes, n)
	}
	if n.write() {
		b.wakeAfter(announcement)
		b.wakeAfter(noteLife)
	}
	return nil
}

func (b *Browser) takeNote(x *exchange) *note {
	i := slices.IndexFunc(b.notes, func(n *note) bool { return n.describes(x) && time.Since(n.received) <= noteLife })
	if i < 0 {
		return nil
	}
	n := b.notes[i]
	b.notes = slices.Delete(b.notes, i, i+1)
	return n
}

func (b *Browser) explain(x *exchange, origin confirm.Origin, s *step) {
	x.unexplained, x.request.Origin = false, origin
	if x.frame != nil {
		x.request.Document = x.frame.document()
	}
	if s != nil {
		x.request.Step = s.number
		if s == b.lastStep() && s.end.IsZero() && !s.person {
			s.exchanges = append(s.exchanges, x)
		}
	}
}

func (n *note) write() bool {
	return n.origin != confirm.Idle && n.Method != "" && n.Method != http.MethodGet && n.Method != http.MethodHead
}

// announcedWrite says whether the page has lately announced a write, for one step or for any, that has yet to pause.
func (b *Browser) announcedWrite(s *step, within time.Duration) bool {
	return slices.ContainsFunc(b.notes, func(n *note) bool {
		return n.write() && (s == nil || n.step == s) && time.Since(n.received) < within
	})
}

// judgeMessage asks the gate about a WebSocket frame, which the cause script keeps back until it hears.
func (b *Browser) judgeMessage(from world, page string, n *note) {
	address, err := parseAddress(n.URL)
	if err != nil {
		return
	}
	request := &confirm.Request{Method: "WS", URL: address, Resource: confirm.Message, Page: page, Origin: n.origin, Incomplete: n.Text == nil || n.Cut}
	if n.Text != nil {
		request.Body = []byte(*n.Text)
	}
	if n.step != nil {
		request.Step = n.step.number
	}
	x := &exchange{request: request}
	b.update(func() { b.exchanges[x] = true })
	b.ask(x, func(decision confirm.Decision) {
		verdict := fmt.Sprintf("%s.verdict(%d, %t)", b.key, n.ID, decision.Send)
		// Each process numbers its contexts from 1, so after a navigation the number may be another document's.
		params := runtime.EvaluateParams{Expression: verdict, UniqueContextID: from.unique, ReturnByValue: new(true)}
		if from.unique == "" { // a worker's
			params.ContextID = from.id
		}
		written := start(from.session, runtime.Evaluate, params)
		if decision.Report == nil {
			b.update(func() { b.finish(x) })
			return
		}
		go func() {
			defer b.update(func() { b.finish(x) })
			ctx, cancel := context.WithTimeout(context.Background(), decision.Timeout)
			defer cancel()
			switch reply, err := written(ctx); {
			case err != nil || reply.ExceptionDetails != nil:
				decision.Report(confirm.Answer{Error: "the page did not say whether the frame was written"})
			case string(reply.Result.Value) != "true":
				decision.Report(confirm.Answer{Error: "the socket had closed", NotSent: true})
			default:
				decision.Report(confirm.Answer{Status: http.StatusOK})
			}
		}()
	})
}
