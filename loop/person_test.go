package loop_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

var askColour = raw("ask", `{"question":"Which colour?"}`)

func TestAnAnswerIsTheUsersWordAndTheQuestionIsNot(t *testing.T) {
	p := &person{answer: "moss green"}
	_, m := run(t, newSite(), loop.Config{Person: p}, askColour)
	if !slices.Equal(p.asked, []string{"Which colour?"}) {
		t.Fatalf("asked %q", p.asked)
	}
	wantLevel(t, m.prompts[1], "moss green", provenance.User)
	wantLevel(t, m.prompts[1], "Which colour?", provenance.Page)
}

func TestAskingNobodyDoesNotEndTheRun(t *testing.T) {
	result, m := run(t, newSite(), loop.Config{}, askColour, finish)
	wantEnd(t, result, loop.Done, "")
	wantText(t, m.last(), "nobody can be asked")
}

func TestAYesToTheModelsQuestionApprovesNothing(t *testing.T) {
	s := newSite()
	result, _ := run(t, s, loop.Config{Person: &person{answer: "yes"}}, raw("ask", `{"question":"May I order?"}`), click("Place order"))
	if wantEnd(t, result, loop.NeedsApproval, ""); s.received != nil {
		t.Errorf("the site received %v", s.received)
	}
}

// obstacles stand on the start page only.
var obstacles = map[string]struct {
	dress  func(*snapshot.Page)
	remedy string
}{
	"CAPTCHA": {func(p *snapshot.Page) { p.Captcha = p.URL == origin+"/" }, "--headed"},
	"expired": {func(p *snapshot.Page) { p.Title, p.Password = "Sign in", p.URL == origin+"/" }, "browseragent login"},
}

func TestWithoutAWindowAnObstacleIsReportedOnce(t *testing.T) {
	for name, obstacle := range obstacles {
		s, p := newSite(), new(person)
		s.dress, s.traits.SignedIn = obstacle.dress, true
		result, m := run(t, s, loop.Config{Person: p}, click("Nothing"))
		wantText(t, m.prompts[0].User(), name)
		if wantText(t, strings.Join(result.Warnings, "\n"), name, obstacle.remedy); len(result.Warnings) != 1 || p.handed != nil {
			t.Errorf("%s: warned %q, and handed over %q", name, result.Warnings, p.handed)
		}
	}
}

func TestWithAWindowAnObstacleIsHandedToThePerson(t *testing.T) {
	for name, obstacle := range obstacles {
		s := newSite()
		s.dress, s.traits = obstacle.dress, loop.Traits{SignedIn: true, Headed: true}
		p := &person{meanwhile: func() { s.load("/offer") }}
		result, m := run(t, s, loop.Config{Person: p}, finish)
		if wantText(t, m.last(), "Pico costs", "handed it back"); len(p.handed) != 1 || !strings.Contains(p.handed[0], name) || result.Warnings != nil {
			t.Errorf("%s: handed over %q, and warned %q", name, p.handed, result.Warnings)
		}
	}
}

func TestASignInPageIsNoObstacleToARunThatNeverWasSignedIn(t *testing.T) {
	s := newSite()
	s.dress = obstacles["expired"].dress
	if result, _ := run(t, s, loop.Config{}, finish); result.Warnings != nil {
		t.Errorf("warned %q", result.Warnings)
	}
}

func TestAPersonsTurnEndsWhenTheyHandBack(t *testing.T) {
	s := newSite()
	s.dress, s.traits.Headed = obstacles["CAPTCHA"].dress, true
	result, _ := run(t, s, loop.Config{Person: &person{meanwhile: s.order}, Approver: verdict(confirm.No)}, click("Place order"))
	if wantEnd(t, result, loop.Denied, ""); len(s.received) != 1 {
		t.Errorf("the site received %v, want only the person's own request", s.received)
	}
}
