package server

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/journal"
	"github.com/browseragent/browseragent/internal/runs"
	"github.com/browseragent/browseragent/loop"
)

func TestAStreamResumesAfterAnyEventAndAfterARestart(t *testing.T) {
	t.Parallel()
	config := Config{Database: filepath.Join(t.TempDir(), "a b?#%.db"), Runner: fakeRunner(func(_ context.Context, _ runs.Job, hooks runs.Hooks) (loop.Result, error) {
		for n := range eventBatch + 5 {
			step := firstStep
			step.Number, step.Result = n, "one\r\n\ndata: two"
			hooks.OnStep(step)
		}
		return loop.Result{Status: loop.Done}, nil
	})}
	g := serve(t, config)
	path := "/v1/runs/" + g.start(agent, shopURL) + "/events"
	ids := func(f feed) (ids []int64) {
		for e := f.next(); e != nil; e = f.next() {
			ids = append(ids, e.ID)
		}
		return ids
	}
	all := ids(g.listen(agent, path))
	if len(all) != eventBatch+7 {
		t.Fatalf("%d events, want a start, each step and an end", len(all))
	}
	g.halt()
	g = serve(t, config)
	for _, i := range []int{0, 6, len(all) - 2} {
		if rest := ids(g.listen(agent, path, "Last-Event-ID", fmt.Sprint(all[i]))); !slices.Equal(rest, all[i+1:]) {
			t.Errorf("after %d came %v", all[i], rest)
		}
	}
	g.call(agent, "GET "+path+fmt.Sprint("?after=", all[len(all)-1]), nil).is(204)
}

func TestRunsArePagedAndOldOnesForgotten(t *testing.T) {
	t.Parallel()
	g := serve(t, Config{Runner: asking})
	first, second, third := g.start(agent, shopURL), g.start(agent, shopURL), g.start(agent, shopURL)
	type listing struct {
		Runs []runView
		Next string
	}
	top := decode[listing](g.call(agent, "GET /v1/runs?limit=2", nil).is(200))
	rest := decode[listing](g.call(agent, "GET /v1/runs?limit=2&before="+top.Next, nil).is(200))
	if len(top.Runs) != 2 || top.Runs[0].Run != third || top.Runs[1].Run != second || len(rest.Runs) != 1 || rest.Runs[0].Run != first || rest.Next != "" {
		t.Errorf("the pages are %+v and %+v", top, rest)
	}
	a := g.asked(first)
	g.call(approver, "POST /v1/approvals/"+a.ID, object{"approve": true, "remember": true, "digest": a.Digest}).is(200)
	if got := g.ended(first, loop.Done).Text(); got != "reads by ada" {
		t.Errorf("the gate was told %q", got)
	}
	if err := g.server.store.forget(time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	g.call(agent, "GET /v1/runs/"+first, nil).is(404)
	g.call(agent, "GET /v1/approvals/"+a.ID, nil).is(404)
	g.call(agent, "GET /v1/runs/"+second, nil).is(200)
	if lines, _ := g.record(first); !slices.Contains(lines, "ada approve") {
		t.Errorf("the audit record went with the run: %q", lines)
	}
}

func TestShutdownLetsWorkEndAndStopsWhatWaits(t *testing.T) {
	t.Parallel()
	proceed := make(chan struct{})
	g := serve(t, Config{Drain: patience, Runner: fakeRunner(func(ctx context.Context, job runs.Job, hooks runs.Hooks) (loop.Result, error) {
		if job.URL == shopURL {
			return asking(ctx, job, hooks)
		}
		select {
		case <-proceed:
			return loop.Result{Status: loop.Done}, nil
		case <-ctx.Done():
			return loop.Result{Status: loop.Stopped}, nil
		}
	})})
	working, held := g.start(agent, "https://slow.example"), g.start(agent, shopURL)
	a, events := g.asked(held), g.listen(agent, "/v1/runs/"+working+"/events")
	go g.halt()
	if reason := g.ended(held, loop.Stopped).Reason; reason != "the server shut down" {
		t.Errorf("the reason is %q", reason)
	}
	g.decide(approver, a, true).is(409, withdrawn)
	g.call("", "GET /healthz", nil).is(503)
	g.call(agent, "POST /v1/runs", object{"task": "More", "url": shopURL}).is(503)
	close(proceed)
	if status := events.until(endEvent).Status; status != loop.Done {
		t.Errorf("the run at work ended as %s", status)
	}
}

// journalling is a stand that has a folder for its journals.
type journalling struct {
	dir string
	fakeRunner
}

func (j journalling) Trace(run string) string { return filepath.Join(j.dir, run) }

func TestARunWithNoResultIsReportedFromItsJournal(t *testing.T) {
	t.Parallel()
	released := confirm.Commit{ID: 1, Method: "POST", URL: shopURL, Fields: map[string]string{}, Outcome: confirm.Unknown, Approval: &confirm.Approval{By: "ada"}}
	confirmed := released
	confirmed.Outcome = confirm.Confirmed
	journals := map[string][]confirm.Commit{"nothing sent": {}, "in flight": {released}, "answered": {released, confirmed}, "ended": {released, confirmed}}
	dir := t.TempDir()
	g := serve(t, Config{
		Runner: journalling{dir, func(_ context.Context, job runs.Job, hooks runs.Hooks) (loop.Result, error) {
			commits, kept := journals[job.Task]
			if job.Task != "never began" {
				hooks.OnStep(firstStep)
			}
			if !kept {
				return loop.Result{}, errors.New("lost")
			}
			written, err := journal.Create(filepath.Join(dir, job.ID), nil)
			if err != nil {
				return loop.Result{}, err
			}
			for _, commit := range commits {
				err = errors.Join(err, written.Record(journal.CommitEvent, commit))
			}
			if job.Task == "ended" {
				err = errors.Join(err, written.Record("end", loop.Result{Status: loop.Done, Commits: commits[1:]}))
			}
			panic(fmt.Sprint("a bug ", errors.Join(err, written.Close())))
		}},
	})
	for task, want := range map[string]struct {
		status  loop.Status
		outcome confirm.Outcome
	}{
		"never began": {loop.Error, ""}, "journal gone": {loop.Unknown, ""}, "nothing sent": {loop.Error, ""},
		"in flight": {loop.Unknown, confirm.Unknown}, "answered": {loop.Error, confirm.Confirmed}, "ended": {loop.Done, confirm.Confirmed},
	} {
		var outcomes confirm.Outcome
		for _, commit := range g.ended(decode[runView](g.call(agent, "POST /v1/runs", object{"task": task, "url": shopURL}).is(201)).Run, want.status).Commits {
			outcomes += commit.Outcome
		}
		if outcomes != want.outcome {
			t.Errorf("%s: the ledger has %q, want %q", task, outcomes, want.outcome)
		}
	}
}

// workers is a Durable whose runs each wait at one approval. Attach waits for ready.
type workers struct {
	fakeRunner
	intent          confirm.Intent
	detached, ready chan struct{}
}

func newWorkers(held confirm.Intent) *workers {
	w := &workers{intent: held, detached: make(chan struct{}), ready: make(chan struct{})}
	w.fakeRunner = func(ctx context.Context, _ runs.Job, hooks runs.Hooks) (loop.Result, error) {
		following, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() { <-w.detached; cancel() }()
		hooks.OnStep(firstStep)
		consent, err := hooks.Approver.Approve(following, held)
		if err != nil && ctx.Err() == nil {
			return loop.Result{}, errors.New("detached")
		}
		return resultOf(consent, err)
	}
	return w
}

func (w *workers) Detach() { close(w.detached) }

func (w *workers) Attach(ctx context.Context, job runs.Job, hooks runs.Hooks) (loop.Result, error) {
	<-w.ready
	return w.Run(ctx, job, hooks)
}

func TestADurableRunKeepsItsApprovalOverARestart(t *testing.T) {
	t.Parallel()
	held := intent()
	config := Config{Runner: newWorkers(held), Database: filepath.Join(t.TempDir(), "server.db")}
	g := serve(t, config)
	early, late, orphan := g.asked(g.start(agent, shopURL)), g.asked(g.start(agent, shopURL)), g.asked(g.start(agent, shopURL))
	g.halt()
	again := newWorkers(held)
	config.Runner = again
	g = serve(t, config)
	g.decide(approver, early, true).is(200)
	close(again.ready)
	g.ended(early.Run, loop.Done)
	g.decide(approver, late, true).is(200)
	if got := g.ended(late.Run, loop.Done).Text(); got != "yes by ada" {
		t.Errorf("the gate was told %q", got)
	}
	var kinds []string
	for events := g.listen(agent, "/v1/runs/"+late.Run+"/events"); !slices.Contains(kinds, endEvent); {
		kinds = append(kinds, events.next().Type)
	}
	if want := []string{"start", "step", "approval", "approval", "end"}; !slices.Equal(kinds, want) {
		t.Errorf("the events are %q, want %q", kinds, want)
	}
	g.halt()
	config.Runner = asking
	g = serve(t, config)
	g.ended(orphan.Run, loop.Unknown)
	g.decide(approver, orphan, true).is(409, withdrawn)
}

func TestAnAdoptedRunIsDecidedAndStoppedHere(t *testing.T) {
	t.Parallel()
	g := serve(t, Config{})
	g.call(approver, "GET /v1/me", nil).is(200, `"starts":false`)
	g.call(approver, "POST /v1/runs", object{"task": "Order"}).is(503)
	ctx, stop := context.WithCancel(t.Context())
	hooks, finish, err := g.server.Runs.Adopt("mcp", runs.Job{ID: "adopted", Task: "Order", URL: shopURL}, t.TempDir(), stop)
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		first, _ := resultOf(hooks.Approver.Approve(ctx, confirm.Intent{Host: "pay.example", Method: "GET", URL: "https://pay.example/"}))
		second, _ := resultOf(hooks.Approver.Approve(ctx, intent()))
		second.Answer = first.Answer
		finish(second)
	}()
	events := g.listen(approver, "/v1/runs/adopted/events")
	a := events.until(approvalEvent).Approval
	if a.Type != "host" || a.Digest == "" || a.Owner.Name != "mcp" {
		t.Errorf("the approval is %+v", a)
	}
	g.decide(approver, a, true).is(200)
	events.until(approvalEvent)
	events.until(approvalEvent)
	g.call(approver, "DELETE /v1/runs/adopted", nil)
	if result := g.ended("adopted", loop.Stopped); result.Text() != "yes by ada" || result.Reason != "stopped by ada" {
		t.Errorf("the result is %+v", result)
	}
}

func TestTheLogSaysWhyARunEndedOnOneLineAndWithNoKey(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	g := serve(t, Config{Log: slog.New(slog.NewTextHandler(&log, nil)), Runner: fakeRunner(func(context.Context, runs.Job, runs.Hooks) (loop.Result, error) {
		return loop.Result{}, errors.New("cannot reach https://ada:hunter2pass@grid.example/?token=k7Qx9ZpL2mV8rT4wB6nY\n\x1b[2Jlevel=INFO msg=forged")
	})})
	g.ended(g.start(agent, shopURL), loop.Error)
	g.halt()
	_, line, _ := strings.Cut(log.String(), `msg="run ended"`)
	line, _, _ = strings.Cut(line, "\n")
	if !strings.Contains(line, `reason="cannot reach https://`) || !strings.HasSuffix(line, `msg=forged"`) || regexp.MustCompile(`hunter2|k7Qx|\x1b`).MatchString(line) {
		t.Errorf("the log has %s", &log)
	}
}

func TestTheDatabaseServesOneServerOfAVersionThatKnowsIt(t *testing.T) {
	t.Parallel()
	config := Config{Database: filepath.Join(t.TempDir(), "server.db")}
	g := serve(t, config)
	if _, err := New(config); err == nil || !strings.Contains(err.Error(), "another server has it") {
		t.Errorf("a second server got %v", err)
	}
	g.halt()
	db, err := sql.Open("sqlite", config.Database)
	if err == nil {
		_, err = db.Exec("PRAGMA user_version = 99")
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := New(config); err == nil || !strings.Contains(err.Error(), "newer browseragent") {
		t.Errorf("a newer database got %v", err)
	}
}

func TestADecisionThatCannotBeStoredDoesNotCount(t *testing.T) {
	t.Parallel()
	g := serve(t, Config{Runner: asking})
	a := g.asked(g.start(agent, shopURL))
	if _, err := g.server.store.db.Exec("CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT raise(ABORT, 'disk full'); END"); err != nil {
		t.Fatal(err)
	}
	g.decide(approver, a, true).is(500)
	g.call(approver, "GET /v1/approvals/"+a.ID, nil).is(200, `"pending"`)
}

func TestTheWebhookIsSignedAndTriedAgain(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int32
	delivered := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, []byte("the key"))
		fmt.Fprintf(mac, "%s.%s.%s", r.Header.Get("Webhook-Id"), r.Header.Get("Webhook-Timestamp"), body)
		if r.Header.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
			t.Errorf("the signature does not hold: %v", r.Header)
		}
		if attempts.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		fmt.Fprint(w, `{"approve": true}`)
		delivered <- string(body)
	}))
	t.Cleanup(receiver.Close)
	g := serve(t, Config{Runner: asking, Webhook: Webhook{receiver.URL, "whsec_" + base64.StdEncoding.EncodeToString([]byte("the key"))}})
	a := g.asked(g.start(agent, shopURL))
	select {
	case body := <-delivered:
		if !strings.Contains(body, a.ID) || !strings.Contains(body, g.url+"/#run=") || strings.Contains(body, approver) {
			t.Errorf("the webhook got %s", body)
		}
	case <-time.After(patience):
		t.Fatal("the webhook was not tried again")
	}
	g.call(approver, "GET /v1/approvals/"+a.ID, nil).is(200, `"pending"`)
}
