package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/gate/ledger"
	"github.com/browseragent/browseragent/snapshot"
)

// KeptBack begins the Detail of a commit that a replay has refused.
const KeptBack = "it was kept back, as "

// replay takes a row through a Routine, and keeps back any commit that the routine does not describe.
type replay struct {
	*rowPlayer
	routine *Routine

	mu      sync.Mutex
	usedAt  map[int]int      // for each of the routine's commits that has been let through, its step
	refusal string           // of the first commit that was kept back
	sent    []confirm.Commit // once the model has taken over: what had been sent by then
	handed  bool
}

// newReplay puts the routine's steps before the model's. It returns nil if there is no routine.
func newReplay(r *rowPlayer) *replay {
	routine := r.job.Routine
	if routine == nil {
		return nil
	}
	for i, s := range routine.Steps {
		r.steps = slices.Insert(r.steps, i, s.filled(r.job.Values))
	}
	return &replay{rowPlayer: r, routine: routine, usedAt: map[int]int{}}
}

// vet is the run's loop.Config.Vet.
func (p *replay) vet(c confirm.Commit) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	why := "the row that the steps come from sent no more requests"
	for _, again := range []bool{false, true} { // a page may send a request again in one step, which is the gate's to judge
		for i, shape := range p.routine.Commits {
			if at, used := p.usedAt[i]; used != again || used && at != c.Step {
				continue
			}
			how, kin := shape.mismatch(c, p.job.Values)
			if how == "" && !slices.ContainsFunc(p.sent, func(sent confirm.Commit) bool { return sent.Meaning == c.Meaning }) {
				p.usedAt[i] = c.Step
				return nil
			} else if how != "" && (kin || i == len(p.usedAt)) {
				why = how
			}
		}
	}
	switch {
	case slices.ContainsFunc(p.sent, func(sent confirm.Commit) bool { return ledger.SameOperation(sent, c) }):
		return errors.New(KeptBack + "this row has sent it already")
	case p.handed && !slices.ContainsFunc(p.routine.Commits, func(shape commitShape) bool { return shape.lacksValue(c, p.job.Values) }):
		return nil // the model may find another way, but may not wave a wrong value through
	}
	p.refusal = cmp.Or(p.refusal, ledger.Summary(c)+" was kept back: "+why)
	return errors.New(KeptBack + why)
}

func (p *replay) refused() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refusal
}

// run returns why the model must take over. It returns "" if the row is finished, well or badly.
func (p *replay) run(ctx context.Context) (difference string) {
	difference = p.follow(ctx)
	p.current = len(p.steps) - 1
	result, ended := p.session.SoFar()
	// A site that has refused the row's values would only tempt a model to change them.
	if _, failed := ledger.Standing(result.Commits); ended || failed != nil || difference == "" {
		return ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.handed, p.answer = true, ""
	p.sent = keep(result.Commits, func(c confirm.Commit) bool { return c.Outcome == confirm.Confirmed || c.Outcome == confirm.Unknown })
	return safetext.Line(p.concealed.Redact(difference), 300)
}

// follow takes the steps for as long as all is as it was when they were learnt.
func (p *replay) follow(ctx context.Context) (difference string) {
	values := p.job.Values
	for i, learnt := range p.routine.Steps {
		p.current = i
		s := &p.steps[i]
		failure := p.await(ctx, s, expecting(s.target.query(), func(f *facts) string {
			if found := s.target.matches(f.page); s.target.given() && len(found) == 0 && f.page.Dialog == nil {
				return "it has no " + s.target.String()
			}
			return learnt.differs(f.page, values)
		}))
		if failure != nil {
			return "the page differs: " + failure.Message
		}
		if failure = p.act(ctx, s); failure != nil {
			return failure.Message
		}
		if problem := catalog.Misentered(s.action, p.last.Outcome); problem != "" && problem != learnt.Detail {
			return s.phrase() + ": " + problem
		}
		if trouble := p.trouble(); trouble != "" {
			return trouble
		}
	}
	failure := p.await(ctx, &p.steps[p.current], expecting(snapshot.Query{Reach: snapshot.Full}, p.checkEnding))
	if trouble := p.trouble(); trouble != "" || failure == nil {
		return trouble
	}
	return failure.Message
}

// trouble says what has gone wrong with a commit, or is "".
func (p *replay) trouble() string {
	result, ended := p.session.SoFar()
	if unknown, failed := ledger.Standing(result.Commits); unknown != nil || failed != nil || ended {
		return "a commit was not confirmed"
	}
	return p.refused()
}

func expecting(query snapshot.Query, objection func(*facts) string) *expectation {
	return &expectation{query: query, checks: []check{func(f *facts) *Failure {
		if message := objection(f); message != "" {
			return &Failure{Message: message}
		}
		return nil
	}}}
}

// checkEnding says what is missing for the row to count as done. The lines that it finds are the row's answer.
func (p *replay) checkEnding(f *facts) string {
	if unknown, failed := ledger.Standing(f.result.Commits); unknown != nil || failed != nil || p.refused() != "" {
		return "" // waiting cannot help, and trouble says why
	}
	if f.page.Dialog != nil {
		return "the page has a dialog: " + quoted(f.page.Dialog.Message, 200)
	}
	confirmed := len(confirmedOf(f.result.Commits))
	if wanted := len(p.routine.Commits); confirmed < wanted {
		return fmt.Sprintf("the page sent %d of its %d commits", confirmed, wanted)
	}
	lines, said := slices.Concat(strings.Split(f.page.Text(), "\n"), f.messages), []string{}
	for i, learnt := range slices.Concat(p.routine.Ending, p.routine.Answer) {
		wanted := p.job.Values.Fill(learnt)
		found := slices.Compact(keep(lines, func(line string) bool { return unnumbered(line) == unnumbered(wanted) }))
		if len(found) == 0 {
			return "the page does not end by saying " + quoted(wanted, 200)
		}
		if len(found) == 1 && (len(p.routine.Answer) == 0 || i >= len(p.routine.Ending)) { // of several, any may be another row's
			said = append(said, found[0])
		}
	}
	p.answer = strings.Join(keep(said, func(line string) bool { // a heading may only repeat a word of the message
		return !slices.ContainsFunc(said, func(other string) bool { return len(other) > len(line) && shows(other, line) })
	}), "\n")
	return ""
}

// owed says why a row is not done whatever the model says: a commit was kept back, and nothing was sent in its place.
func (p *replay) owed(commits []confirm.Commit) string {
	if len(confirmedOf(commits)) > len(p.sent) {
		return ""
	}
	return p.refused()
}
