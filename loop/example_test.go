package loop_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/browseragent/browseragent/chrome"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/scripted"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/testpages"
)

// This orders a lamp in real Chrome. A script makes the decisions, so that it needs no key; a program of your own
// gets its Model from llm.New(llm.FromEnv()).
func Example() {
	shop := testpages.NewShop()
	server := httptest.NewServer(shop)
	defer server.Close()

	result, err := loop.Run(context.Background(), loop.Config{
		Task:    "Order this lamp for Ada",
		URL:     server.URL + "/products/pico",
		Browser: chrome.New(chrome.Options{}, chrome.Settings{}),
		Policy:  confirm.Policy{Approve: []confirm.Rule{{Request: "POST /orders"}}},
		Model: scripted.New(scripted.Click("Add to cart"), scripted.Click("Continue to checkout"),
			scripted.Type("Name", "Ada"), scripted.Click("Place order"), scripted.Done("Ordered.")),
	})
	if err != nil {
		log.Print(err) // the configuration is wrong, and nothing ran
		return
	}
	defer os.RemoveAll(result.Trace)

	fmt.Println(result.Status, result.Text())
	for _, commit := range result.Commits {
		fmt.Println(commit.Outcome, commit.Fields["items"], "for", commit.Fields["name"])
	}
	fmt.Println("the shop stored", len(shop.Effects()))
	// Output:
	// done Ordered.
	// confirmed 1 x Pico desk lamp for Ada
	// the shop stored 1
}
