package scenario

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/private"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/base/weburl"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/runs/narrow"
	"github.com/browseragent/browseragent/internal/suite/template"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/snapshot"
)

// RowJob is the work for one row of a batch: a scenario, or a task. Unlike a test, it fails if a field does not keep the
// row's value, or if what it was to send is not sent.
type RowJob struct {
	Values template.Values `json:"values"` // of the columns that it uses
	Wait   time.Duration   `json:"wait_ns"`

	Scenario *Scenario  `json:"-"`
	Packed   *RemoteJob `json:"scenario,omitempty"` // in its place, on another machine

	Doubted []Signs `json:"doubted,omitempty"` // those that other rows have outdone

	Task    string   `json:"task,omitempty"` // it names columns, and so may the URL
	URL     string   `json:"url,omitempty"`
	Routine *Routine `json:"routine,omitempty"` // if set, the model is needed only where the page differs
	Learn   bool     `json:"learn,omitempty"`   // make a Routine of what the model does
	Sends   bool     `json:"sends,omitempty"`   // the task is known to need a commit in every row
}

// RowResult is how a RowJob ended.
type RowResult struct {
	loop.Result
	Differed string   `json:"differed,omitempty"` // why the model took over from the Routine
	Routine  *Routine `json:"routine,omitempty"`
	Unlearnt string   `json:"unlearnt,omitempty"` // why there is no Routine, if one was wanted and the row went well
	Signs
}

// NeedsModel says whether the job may ask one.
func (j *RowJob) NeedsModel() bool {
	return j.Task != "" || j.Packed != nil && j.Packed.NeedsModel || j.Scenario != nil && j.Scenario.NeedsModel() != ""
}

// Pack readies the job for another machine.
func (j *RowJob) Pack() error {
	if j.Scenario == nil {
		return nil
	}
	s, err := j.read("")
	if err == nil {
		j.Packed, err = s.pack(new(Options))
	}
	return err
}

// read returns the job as a scenario. A task is one whose only step is for the model.
func (j *RowJob) read(scratch string) (s *Scenario, err error) {
	switch {
	case j.Scenario != nil:
		return j.Scenario.forRow(j.Values).sources.read(j.Scenario.File)
	case j.Packed != nil:
		return j.Packed.unfold(scratch)
	}
	s = &Scenario{Name: j.Task, steps: []step{{task: j.Task}}, sources: &sources{row: j.Values}}
	s.start, err = weburl.Parse(j.Values.FillAddress(j.URL))
	return s, err
}

// rowPlayer takes one row through one session.
type rowPlayer struct {
	player
	job   *RowJob
	model *rowModel
	last  loop.Step

	watch     *watch
	confirmed int // commits, when the sequel was noted
	signs     Signs
}

// Play carries the job out under a configuration, to which a scenario adds its own policy. configure gives the run its
// name, its folder, its browser and the secrets that it is told of, as NAME[@HOST]. scratch is a folder for a Packed job.
func (j *RowJob) Play(ctx context.Context, config loop.Config, scratch string, configure func(config *loop.Config, secrets []string) error) (played RowResult) {
	r := &rowPlayer{player: player{options: &Options{Settings: Settings{Wait: j.Wait}}, origins: map[int]place{}}, job: j}
	var err error
	if r.Scenario, err = j.read(scratch); err != nil {
		return RowResult{Result: loop.Result{Status: loop.Failed, Reason: err.Error()}}
	}
	replay := newReplay(r)
	if err := r.open(&config, replay, configure); err != nil {
		return RowResult{Result: loop.Result{Status: loop.Misconfigured, Reason: err.Error()}}
	}
	working, cancel := ctx, func() {}
	if config.Timeout > 0 {
		working, cancel = context.WithTimeout(ctx, config.Timeout)
	}
	defer cancel()
	var reason string
	if problem := r.checkCells(); problem != nil {
		reason = problem.Error()
	} else if j.Task == "" {
		reason = r.playScenario(working, config.Policy)
	} else {
		played, reason = r.playTask(working, replay, config)
	}
	played.Signs = r.signs
	if reason, played.Differed = r.withoutPrivate(reason), r.withoutPrivate(played.Differed); reason != "" {
		r.session.Abandon(reason)
	}
	played.Result = r.session.Close()
	switch result := &played.Result; {
	case result.Status == loop.Stopped && ctx.Err() == nil && working.Err() != nil:
		result.Status, result.Reason = loop.Failed, "the time for the row ran out: raise --timeout"
	case reason != "" && (result.Status == loop.Done || result.Status == loop.Failed):
		result.Status, result.Reason = loop.Failed, reason
	case result.Status == loop.Done && r.answer != "":
		result.Answer = jsonText(r.concealed.Redact(r.answer))
	}
	if played.Status != loop.Done && !config.Policy.Draft {
		played.Routine, played.Unlearnt = nil, ""
	}
	return played
}

func (r *rowPlayer) open(config *loop.Config, replay *replay, configure func(*loop.Config, []string) error) (err error) {
	policy := narrow.Resumed(config.Policy, r.policy)
	policy.Approve = slices.Concat(policy.Approve, r.policy.Approve)
	config.Task, config.URL, config.Policy = cmp.Or(r.job.Task, r.Name), r.start.String(), policy
	for _, file := range r.files {
		config.Files = append(slices.Clip(config.Files), r.sources.local(file))
	}
	config.Literal = r.sources.literalCells()
	config.OnStep = func(taken loop.Step) {
		r.last, r.watch.paging = taken, taken.Paging
		r.onStep(taken)
	}
	if replay != nil {
		config.Vet = replay.vet
	}
	if slices.ContainsFunc(r.steps, func(s step) bool { return s.action.Kind == actions.Ask }) {
		config.Person = &r.player
	}
	r.model = r.brief(config)
	if err := configure(config, r.Secrets()); err != nil {
		return err
	}
	r.sources.spareNumbers(config.Secrets)
	r.watch = &watch{Browser: config.Browser, typed: map[snapshot.Handle]bool{}}
	config.Browser = r.watch
	if r.concealed = config.Secrets; r.job.Learn && replay == nil && r.model != nil {
		r.recorder = NewRecorder(config.Browser, config.Secrets)
		config.Browser = r.recorder
	}
	r.session, err = loop.NewSession(*config)
	return err
}

// withoutPrivate also hides a private cell that has not been typed yet, of which the session knows nothing.
func (r *rowPlayer) withoutPrivate(text string) string {
	for column, value := range r.job.Values {
		if value != "" && private.KindOf(column, value) != "" {
			text = strings.ReplaceAll(text, value, template.Of(column))
		}
	}
	return r.concealed.Redact(text)
}

// checkCells refuses a row that is no job, such as a footnote, and a cell that cannot be told from a secret's name.
func (r *rowPlayer) checkCells() error {
	if cmp.Or(slices.Collect(maps.Values(r.job.Values))...) == "" {
		return errors.New("it has no value in any column that the job uses: fill it in, or remove it")
	}
	return r.checkLiterals(r.concealed.Names())
}

// playScenario returns why the row is not done, or "".
func (r *rowPlayer) playScenario(ctx context.Context, policy confirm.Policy) string {
	r.doubt = func(s *step) *Failure {
		checked := r.current+1 < len(r.steps) && r.steps[r.current+1].expect != nil
		if problem := catalog.Misentered(s.action, r.last.Outcome); problem != "" && s.action.Kind != "" && !checked {
			return &Failure{Message: s.phrase() + ": " + problem}
		}
		if !slices.ContainsFunc(r.steps[r.current:], func(s step) bool { return s.expect != nil || s.task != "" }) {
			r.noteSequel(ctx, r.deadline(s))
		} else if result, _ := r.session.SoFar(); s.expect != nil || s.task != "" { // it has checked the commits so far
			r.confirmed = len(confirmedOf(result.Commits))
		}
		return nil
	}
	failure := r.play(ctx)
	if failure == nil {
		return r.unsent(policy)
	}
	if result, ended := r.session.SoFar(); !ended || result.Status == loop.Done {
		r.complete(ctx, failure)
	}
	return safetext.Line(strings.Join(append([]string{fmt.Sprintf("%s:%d: %s", failure.File, failure.Line, failure.Message)}, failure.Notes...), "; "), 1000)
}

// unsent says what a scenario that has passed was to send and did not, unless it ends by saying what it expects.
func (r *rowPlayer) unsent(policy confirm.Policy) string {
	result, _ := r.session.SoFar()
	last := r.steps[len(r.steps)-1]
	if last.expect != nil || last.task != "" {
		return ""
	}
	const remedy = "; if that is as it should be, end the scenario with an expect step"
	for _, rule := range policy.Approve {
		if !slices.ContainsFunc(result.Commits, confirm.Rule{Request: rule.Request}.Describes) {
			return "the page did not send " + rule.Request + remedy
		}
	}
	if len(result.Commits)+len(result.Downloads) == 0 && catalog.Has(last.action.Kind, catalog.Activates|catalog.Edits) {
		return "the page sent nothing" + remedy
	}
	if stray := r.strayValue(result.Commits); stray != "" {
		return stray + remedy
	}
	return ""
}

const takingOver = `

The steps in the history were replayed from another row, and stopped because this row's page differs. Check each field against ` +
	`this row's values, and go on from where the page stands. Never repeat a commit that is confirmed.`

// playTask replays the routine if there is one, and leaves to the model whatever is then left.
func (r *rowPlayer) playTask(ctx context.Context, replay *replay, config loop.Config) (played RowResult, reason string) {
	if r.session.Start(ctx) != nil {
		return played, ""
	}
	task := r.steps[len(r.steps)-1].task
	if replay != nil {
		if played.Differed = replay.run(ctx); played.Differed == "" {
			r.noteSequel(ctx, r.deadline(&r.steps[r.current]))
			r.conclude(ctx)
			return played, ""
		}
		r.noteSequel(ctx, time.Time{})
		task += takingOver
	}
	answer, err := r.session.Pursue(ctx, task)
	result, _ := r.session.SoFar()
	drafted := config.Policy.Draft && result.Status == loop.NeedsApproval
	if r.answer = answer; r.recorder != nil && (err == nil || drafted) {
		var problem error
		if played.Routine, problem = r.learn(ctx, config); problem != nil {
			played.Unlearnt = safetext.Line(r.concealed.Redact(problem.Error()), 300)
		}
	}
	switch {
	case errors.Is(err, loop.ErrEnded) && result.Status == loop.Failed && result.Text() != "":
		return played, result.Reason + ": " + safetext.Line(result.Text(), 600)
	case err != nil:
		return played, "" // the result has the reason
	case replay != nil && replay.owed(result.Commits) != "":
		return played, replay.owed(result.Commits)
	case r.job.Sends && !slices.ContainsFunc(result.Commits, func(c confirm.Commit) bool { return c.Outcome != confirm.NotSent }):
		return played, "nothing was sent for this row, unlike the others, although the model says: " + safetext.Line(answer, 600)
	}
	r.noteSequel(ctx, time.Time{})
	r.conclude(ctx)
	return played, ""
}

// conclude ends the run as done, if its ledger agrees.
func (r *rowPlayer) conclude(ctx context.Context) {
	for range 2 { // the first is refused while a commit's outcome is unknown
		if _, err := r.session.Do(ctx, actions.Action{Kind: actions.Done, Success: true, Answer: jsonText(r.answer)}); err != nil {
			return
		}
	}
}

func jsonText(text string) json.RawMessage {
	encoded, _ := json.Marshal(text) // a string always can be
	return encoded
}
