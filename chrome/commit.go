package chrome

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/proxy"
)

// maxAnswer is the largest answer that is read to look for an error in it.
const maxAnswer = 4 << 20

// commit is an approved request in flight. It is guarded by Browser.mu.
type commit struct {
	decision confirm.Decision
	guard    *proxy.Guard // nil in a user's browser
	turn     int          // its place among the run's commits
	released time.Time
	timer    *time.Timer
	report   sync.Mutex // keeps its reports in order
	reported bool       // the gate has heard of it, if only that it is overdue
	over     bool       // Chrome has finished with it, and cannot send it again
}

// stallsTab says whether a request is a form whose answer is overdue.
func (x *exchange) stallsTab() bool {
	return x.request.Resource == confirm.Navigation && x.commit != nil && x.commit.reported && !x.commit.over
}

// release sends a commit under the proxy's guard, and asks to see its answer before the page does.
func (b *Browser) release(x *exchange, decision confirm.Decision) {
	params := fetch.ContinueRequestParams{RequestID: x.pause.RequestID, InterceptResponse: new(true)}
	if len(decision.Header) > 0 {
		header := x.request.Header.Clone()
		maps.Copy(header, decision.Header)
		for name := range header {
			params.Headers = append(params.Headers, &fetch.HeaderEntry{Name: name, Value: header.Get(name)})
		}
	}
	c, dropped, due := x.commit, false, time.Now().Add(decision.Timeout)
	b.awaitTurn(x)
	b.update(func() {
		if dropped = c.over || b.closing; dropped {
			return
		}
		if b.proxy != nil {
			c.guard = b.proxy.Guard(x.request.Method, x.request.URL)
		}
		c.released = time.Now()
		c.timer = time.AfterFunc(time.Until(due), func() { b.overdue(x) })
		b.wakeAfter(headStart)
	})
	if dropped {
		b.process.abort(x.pause.RequestID)
		b.conclude(x, confirm.Answer{Error: "the page or the browser had dropped it by then"})
		return
	}
	if _, err := cdp.Call(context.Background(), b.process.conn.root, fetch.ContinueRequest, params); err != nil {
		withdrawn := strings.Contains(err.Error(), "Invalid InterceptionId")
		b.conclude(x, confirm.Answer{Error: "the page withdrew it, or the browser was lost", NotSent: withdrawn})
		return
	}
	if err := b.await(context.Background(), func() bool { return c.over }); err != nil {
		b.conclude(x, confirm.Answer{Error: err.Error()})
	}
}

// overdue tells the gate that no answer came in time. The guard stays, since Chrome is still waiting.
func (b *Browser) overdue(x *exchange) {
	c := x.commit
	c.report.Lock()
	defer c.report.Unlock()
	if locked(b, func() bool { return c.over }) {
		return
	}
	c.decision.Report(confirm.Answer{Error: fmt.Sprintf("no answer within %s", c.decision.Timeout)})
	b.update(func() { c.reported = true })
	if c.guard != nil {
		c.guard.Overdue()
	}
}

// conclude reports a commit's end, once.
func (b *Browser) conclude(x *exchange, answer confirm.Answer) {
	c := x.commit
	c.report.Lock()
	defer c.report.Unlock()
	var over bool
	b.update(func() {
		over, c.over = c.over, true
		answer.NotSent = answer.NotSent || c.released.IsZero()
	})
	if over {
		return
	}
	if c.timer != nil {
		c.timer.Stop()
	}
	if c.guard != nil && c.guard.End() && answer.Status == 0 {
		answer.NotSent, answer.Error = true, b.proxy.Failure(x.request.URL)
	}
	c.decision.Report(answer)
	b.update(func() {
		c.reported, x.status, x.failure = true, answer.Status, answer.Error
		if answer.Status == 0 {
			b.finish(x)
		}
	})
}

// commitAnswered takes the pause that comes with a commit's answer, or with its failure.
func (b *Browser) commitAnswered(event *pause) {
	x := locked(b, func() *exchange { return b.byPause[string(event.RequestID)] })
	root := b.process.conn.root
	if x == nil || x.commit == nil {
		b.process.proceed(event.RequestID)
		return
	}
	go func() {
		if event.ResponseStatusCode == 0 {
			b.conclude(x, confirm.Answer{Error: "the connection failed before an answer came"})
			if x.document() {
				b.process.abort(event.RequestID) // rather the form than an error page
				return
			}
			b.process.proceed(event.RequestID)
			return
		}
		header := http.Header{}
		for _, entry := range event.ResponseHeaders {
			header.Add(entry.Name, entry.Value)
		}
		answer := confirm.Answer{Status: event.ResponseStatusCode, ContentType: header.Get("Content-Type")}
		if mayHoldError(answer.Status, header) {
			ctx, cancel := context.WithTimeout(context.Background(), max(x.commit.decision.Timeout, patience))
			defer cancel()
			body, err := cdp.Call(ctx, root, fetch.GetResponseBody, fetch.GetResponseBodyParams{RequestID: event.RequestID})
			switch {
			case errors.Is(err, errTooLong) || len(body.Body) > maxAnswer: // it stated no length, or was compressed
			case err != nil:
				answer = confirm.Answer{Error: "its answer broke off"}
			default:
				answer.Body = body.Body
			}
		}
		b.conclude(x, answer)
		b.process.proceed(event.RequestID)
	}()
}

// mayHoldError says whether a successful answer is worth reading whole: it may be JSON, and is not a stream.
func mayHoldError(status int, header http.Header) bool {
	kind := strings.ToLower(header.Get("Content-Type"))
	length, err := strconv.Atoi(header.Get("Content-Length"))
	switch {
	case status/100 != 2 || status == http.StatusNoContent || length > maxAnswer || err == nil && length == 0:
		return false
	case strings.Contains(kind, "json"):
		return !strings.Contains(kind, "ndjson") && !strings.Contains(kind, "jsonl") && !strings.Contains(kind, "seq") && !strings.Contains(kind, "stream")
	}
	return err == nil && length <= 4096 && header.Get("Content-Disposition") == "" // servers mislabel short JSON
}
