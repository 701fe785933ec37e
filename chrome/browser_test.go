package chrome

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/snapshot"
)

func TestABrowserKeepsItsFirstGate(t *testing.T) {
	gate, held := holdingGate()
	r := newRigWith(t, Settings{}, gate).show(`<button onclick="fetch('/write', {method: 'POST'})">Send</button>`)
	writes := r.site.takeWrites(func(http.ResponseWriter, *http.Request) {})
	if _, err := r.browser.Start(t.Context(), openGate{}); err == nil || !strings.Contains(err.Error(), "serves one run") {
		t.Errorf("a second start gave %v", err)
	}
	step := r.beginClick("Send")
	arrival(t, "the write", held).refuse()
	r.await(step)
	writes.holds(t)
}

func TestAMisusedBrowserGivesAnError(t *testing.T) {
	for want, b := range map[string]*Browser{"chrome.New": {}, "Origin": New(Options{}, Settings{BasicAuth: &BasicAuth{User: "ada"}})} {
		if _, err := b.Start(t.Context(), openGate{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error that names %s, got %v", want, err)
		}
	}
	b, ctx := New(Options{}, Settings{}), t.Context()
	for name, err := range map[string]error{
		"Observe":    second(b.Observe(ctx, snapshot.Query{})),
		"Act":        second(b.Act(ctx, actions.Command{Action: actions.Action{Kind: actions.Back}})),
		"Screenshot": second(b.Screenshot(ctx, nil, nil)),
		"Peek":       second(b.Peek(ctx, "http://127.0.0.1/")),
		"Describe":   second(b.Describe(ctx, snapshot.Handle{})),
		"State":      second(b.State(ctx)),
	} {
		if !errors.Is(err, errNotStarted) {
			t.Errorf("before Start, %s gave %v", name, err)
		}
	}
}

func second[T any](_ T, err error) error { return err }
