package loop

import (
	"fmt"
	"slices"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/journal"
	"github.com/browseragent/browseragent/internal/runs/narrow"
	"github.com/browseragent/browseragent/provenance"
)

// resume rebuilds the history, the ledger and what the model has seen from the journal.
func (s *Session) resume() (err error) {
	var events []journal.Event
	if s.journal.Journal, events, err = journal.Reopen(s.config.Trace, s.config.Secrets); err != nil {
		return err
	}
	opening, err := lastOpening(s.config.Trace, events)
	if err != nil {
		return err
	}
	earlier, err := opening.unsealed(s.config.Secrets).policy()
	if err != nil {
		return err
	}
	s.config.ID = opening.ID
	s.config.Policy = narrow.Restrict(s.config.Policy, earlier)
	commits, err := journal.Kind[confirm.Commit](journal.CommitEvent).All(events)
	if err != nil {
		return err
	}
	if s.prior = opening.Prior; s.config.Then != "" {
		for _, commit := range commits {
			s.prior = max(s.prior, commit.ID)
		}
	}
	if err := s.newGate(commits); err != nil {
		return err
	}
	r := replay{session: s}
	for _, event := range events {
		if err := r.take(event); err != nil {
			return err
		}
	}
	r.interrupted()
	return r.followUp()
}

// followUp adds the further instruction to the task, where the journal keeps it for a later resume.
func (r *replay) followUp() error {
	s, c := r.session, &r.session.config
	switch {
	case c.Then == "" && r.finished != nil:
		return fmt.Errorf("run %s is done, so there is nothing to resume: give it a follow-up with --then, or start a new one with `browseragent run`", r.finished.Run)
	case c.Then == "":
		return nil
	}
	c.Task = journal.FollowUp(c.Task, c.Then, s.history.last(), r.finished != nil)
	s.witness.Told(c.Then)
	return nil
}

// replay gives a session what an earlier run journalled, one event at a time.
type replay struct {
	session  *Session
	open     *Step // dispatched, and never concluded
	commits  int
	finished *Result // set if the run last ended as done
}

func (r *replay) take(event journal.Event) error {
	s := r.session
	var step Step
	var err error
	switch event.Type {
	case journal.RunEvent:
		r.finished = nil
		r.interrupted()
	case journal.ActionEvent:
		err, r.open = event.Decode(&step), &step
	case journal.StepEvent:
		err, r.open = event.Decode(&step), nil
		s.history = append(s.history, step)
		s.witness.SawPicture(step.Drawn...)
		s.downloads = append(s.downloads, slices.DeleteFunc(step.Outcome.Downloads, func(d actions.Download) bool { return d.Error != "" })...)
	case journal.ReplyEvent:
		var reply Reply
		err = event.Decode(&reply)
		s.usage.Add(reply.Usage)
	case journal.AnswerEvent:
		var answer provenance.Fragment
		err = event.Decode(&answer)
		s.answers = append(s.answers, answer)
		s.witness.Told(answer.Text)
	case journal.CommitEvent:
		var commit confirm.Commit
		err = event.Decode(&commit)
		r.commits = max(r.commits, commit.ID)
	case journal.PromptEvent:
		var prompt journal.Prompt
		err = event.Decode(&prompt)
		r.recall(append(prompt.Fragments, prompt.Tools))
	case journal.ObservationEvent:
		var seen journal.Observation
		err = event.Decode(&seen)
		r.recall(append(seen.Fragments, seen.Added...))
	case journal.EndEvent:
		var result Result
		if err = event.Decode(&result); result.Status == Done {
			r.finished = &result
			if last := len(s.history) - 1; last >= 0 { // a follow-up may speak of the answer
				s.history[last].Result += fmt.Sprintf(", with the answer %q", safetext.Line(result.Text(), maxNote))
			}
		}
	}
	return err
}

// recall notes which texts the journal has, and tells the gate of those that came from pages.
func (r *replay) recall(fragments []journal.Fragment) {
	s := r.session
	for _, f := range fragments {
		s.journal.stored[f.ID] = true
		if f.Level <= provenance.Page && f.Source != historySource && f.Source != toolsSource && f.Text != "" {
			s.gate.SawEarlier(provenance.Fragment{Level: f.Level, Source: f.Source, Text: f.Text}, r.commits)
		}
	}
}

// interrupted adds the step that a crash cut short to the history, with its commits as the ledger has them.
func (r *replay) interrupted() {
	s := r.session
	if r.open == nil {
		return
	}
	step := *r.open
	r.open = nil
	step.Outcome.Status, step.Result = actions.Unknown, "the run was interrupted here"
	commits := slices.DeleteFunc(s.gate.Report().Commits, func(c confirm.Commit) bool { return c.Step != step.Number })
	step.Notices = confirm.Report{Commits: commits}.Lines()
	s.history = append(s.history, step)
}
