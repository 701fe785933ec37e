package main

import (
	"slices"
	"testing"

	"github.com/browseragent/browseragent/loop"
)

func TestAnInterruptedDraftGoesOnAsADraft(t *testing.T) {
	cmd := runCommand()
	if err := cmd.ParseFlags([]string{"--draft", "--policy", "approving.yaml"}); err != nil {
		t.Fatal(err)
	}
	if words := resumeWords(cmd, loop.Result{Status: loop.Stopped}); !slices.Contains(words, "--draft") {
		t.Errorf("%q would send what the policy approves", words)
	}
	if words := resumeWords(cmd, loop.Result{Status: loop.NeedsApproval, Approve: []string{"POST /orders"}}); slices.Contains(words, "--draft") {
		t.Errorf("%q cannot approve the commit", words)
	}
}
