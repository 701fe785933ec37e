package actions

import (
	"testing"

	"github.com/browseragent/browseragent/snapshot"
)

func TestAnActionIsWordedWithoutItsRefs(t *testing.T) {
	target, drop := &snapshot.Control{Role: "button", Name: "Add", Context: "Pico\nlamp"}, &snapshot.Control{Role: "list", Name: "Cart"}
	for want, action := range map[string]Action{
		`click button "Add" (Pico lamp)`:                              {Kind: Click, Ref: 7, Note: "unsaid"},
		`click (right) holding Shift button "Add" (Pico lamp) at 1,2`: {Kind: Click, Ref: 7, Button: "right", Hold: "Shift", At: &Point{1, 2}},
		`type "" in button "Add" (Pico lamp)`:                         {Kind: Type, Ref: 7},
		`select "Red, Blue" in button "Add" (Pico lamp)`:              {Kind: Select, Ref: 7, Options: []string{"Red", "Blue"}},
		`check off button "Add" (Pico lamp)`:                          {Kind: Check, Ref: 7},
		`drag button "Add" (Pico lamp) to list "Cart"`:                {Kind: Drag, Ref: 7, To: 8},
		`dialog dismiss`: {Kind: Dialog}, `tab 2 close`: {Kind: Tab, ID: 2, Close: true}, `read part 2`: {Kind: Read, Part: 2},
	} {
		if got := action.Phrase(target, drop); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnOutcomeNamesWhatHappenedAndOnlyTheRequestsInTrouble(t *testing.T) {
	requests := []Request{{"GET", "http://shop.test/ok", 200, ""}, {"GET", "http://shop.test/left", 0, "net::ERR_ABORTED"},
		{"GET", "http://shop.test/gone", 404, ""}, {"GET", "http://shop.test/slow", 0, ""}}
	for want, outcome := range map[string]Outcome{
		"no visible change":       {Status: NoChange},
		"not done: it is covered": {Status: NotDispatched, Detail: "it is\ncovered"},
		"effect unknown":          {Status: Unknown},
		`a new tab opened; now at shop.test/a; the page said "Saved"`:                        {Status: Changed, NewTab: true, Navigated: "https://shop.test/a", Messages: []string{"Saved"}},
		`downloaded "a.pdf" (3 bytes)`:                                                       {Status: Changed, Downloads: []Download{{Path: "/runs/a.pdf", Size: 3}}},
		"page changed; GET shop.test/gone answered 404; GET shop.test/slow is still pending": {Status: Changed, Requests: requests},
	} {
		if got := outcome.Phrase(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
