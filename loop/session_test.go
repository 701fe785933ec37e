package loop_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

func open(t *testing.T, config loop.Config) *loop.Session {
	t.Helper()
	config.URL, config.Trace = origin, t.TempDir()
	session, err := loop.NewSession(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// unstartable panics in every method but Start and Close.
type unstartable struct{ loop.Browser }

var errNoChrome = errors.New("there is no Chrome")

func (unstartable) Start(context.Context, loop.Gate) (loop.Traits, error) {
	return loop.Traits{}, errNoChrome
}
func (unstartable) Close() error { return nil }

func TestABrowserThatDidNotStartIsNeverUsed(t *testing.T) {
	ctx, session := t.Context(), open(t, loop.Config{Browser: unstartable{}})
	started := session.Start(ctx)
	_, _, observed := session.Observe(ctx, snapshot.Query{})
	_, awaited := session.Await(ctx, snapshot.Query{}, time.Now(), nil)
	_, pictured := session.Picture(ctx)
	for i, err := range []error{started, observed, awaited, pictured} {
		if !errors.Is(err, errNoChrome) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
	wantEnd(t, session.Close(), loop.Error, errNoChrome.Error())
}

func TestObserveHidesASecretAndKeepsTheHandles(t *testing.T) {
	s, secrets := newSite(), new(provenance.Secrets)
	s.pages["/"] = lines("button:Forget amber-wick-1815")
	if err := secrets.Add("PASSWORD", "amber-wick-1815", "shop.test"); err != nil {
		t.Fatal(err)
	}
	page, _, err := open(t, loop.Config{Browser: s, Secrets: secrets}).Observe(t.Context(), snapshot.Query{})
	if err != nil {
		t.Fatal(err)
	}
	if control := page.Nodes[0].Control; control.Name != "Forget {{PASSWORD}}" || control.Handle.Node != 1 || page.Document == "" {
		t.Errorf("the page %+v has %+v", page, control)
	}
}

func TestASessionRefusesANegativeBudget(t *testing.T) {
	for _, config := range []loop.Config{{MaxSteps: -1}, {Budget: -1}, {ActionTimeout: -1}, {ApprovalTimeout: -1}} {
		config.URL, config.Browser, config.Trace = origin, newSite(), t.TempDir()
		if _, err := loop.NewSession(config); err == nil || config.Check() == nil {
			t.Errorf("%+v was accepted", config)
		}
	}
}

func TestAClosedSessionSaysSoAndStartsNothing(t *testing.T) {
	ctx, session := t.Context(), open(t, loop.Config{Browser: unstartable{}})
	session.Close()
	_, _, observed := session.Observe(ctx, snapshot.Query{})
	_, pictured := session.Picture(ctx)
	_, done := session.Do(ctx, actions.Action{Kind: actions.Back})
	for i, err := range []error{session.Start(ctx), observed, pictured, done} {
		if !errors.Is(err, loop.ErrEnded) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func TestAnAnswerThatIsNotJSONIsAnInvalidAction(t *testing.T) {
	session := open(t, loop.Config{Browser: newSite()})
	step, err := session.Do(t.Context(), actions.Action{Kind: actions.Done, Success: true, Answer: []byte("plain")})
	if _, ended := session.SoFar(); err != nil || ended {
		t.Fatalf("the run ended: %v", err)
	}
	wantText(t, step.Result, "must be JSON")
}
