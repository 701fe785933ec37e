package confirm_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/url"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/provenance"
)

// printed is a Journal for an example. A real one makes its events durable in Sync.
type printed struct{}

func (printed) Sync() error { return nil }

func (printed) Record(_ string, data any) error {
	if commit, ok := data.(confirm.Commit); ok {
		fmt.Println("journal:", commit.Outcome)
	}
	return nil
}

// A loop of your own tells the gate of each step, puts each request to it, and lets it settle. Here the answer to an
// order is lost, so the second order is refused although a rule has a grant left.
func ExampleGate() {
	ctx, orders := context.Background(), &url.URL{Scheme: "https", Host: "shop.example", Path: "/orders"}
	gate, err := confirm.NewGate(confirm.Config{
		Start: orders, Journal: printed{}, Witness: new(provenance.Witness),
		Policy: confirm.Policy{Approve: []confirm.Rule{{Request: "POST /orders", Max: 2}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()

	for step := 1; step <= 2; step++ {
		if refusal, err := gate.Begin(ctx, confirm.Step{Number: step, Action: actions.Action{Kind: actions.Click}}); refusal != "" || err != nil {
			return
		}
		order := &confirm.Request{Method: http.MethodPost, URL: orders, Body: []byte("item=lamp"), Resource: confirm.Script, Origin: confirm.Input, Step: step}
		gate.Decide(order, func(decision confirm.Decision) {
			if decision.Send {
				fmt.Println("sending")
				decision.Report(confirm.Answer{Error: "the connection dropped"})
			}
		})
		if halt, err := gate.Settle(ctx); halt != nil || err != nil {
			return
		}
	}
	// Output:
	// journal: unknown
	// sending
	// journal: unknown
	// journal: not_sent
}
