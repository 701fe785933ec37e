package loop_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"regexp"

	"github.com/browseragent/browseragent/chrome"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/testpages"
)

// script stands in for a model. Each of its steps names a control, whose ref it reads from the prompt.
type script []struct{ tool, control, text string }

func (*script) Name() string { return "script" }

func (s *script) Decide(_ context.Context, prompt loop.Prompt) (loop.Reply, error) {
	if len(*s) == 0 {
		return loop.Reply{Calls: []loop.Call{{Name: "done", Arguments: `{"success": true, "answer": "Ordered."}`}}}, nil
	}
	step := (*s)[0]
	*s = (*s)[1:]
	found := regexp.MustCompile(`\[(\d+)\] \w+ "` + step.control).FindStringSubmatch(prompt.User())
	if found == nil {
		return loop.Reply{}, fmt.Errorf("the page has no %q", step.control)
	}
	return loop.Reply{Calls: []loop.Call{{Name: step.tool, Arguments: fmt.Sprintf(`{"ref": %s, "text": %q}`, found[1], step.text)}}}, nil
}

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
		Model:   &script{{"click", "Add to cart", ""}, {"click", "Continue to checkout", ""}, {"type", "Name", "Ada"}, {"click", "Place order", ""}},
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
