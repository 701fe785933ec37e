package scenario

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/viewer"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

// Options say how a suite is run.
type Options struct {
	// Browser returns a context that shares nothing with any other. It may add to the secrets.
	Browser func(start *url.URL, downloads string, secrets *provenance.Secrets) (loop.Browser, error)
	Model   loop.Model // for do steps and healing
	Traces  string     // the folder that gets one for each run

	Remote Remote // if set, it plays every scenario, and Browser and Model are not used
	// Equip, on a worker, takes the place of Browser and Traces, and supplies the secrets that it is given the names of.
	Equip func(config *loop.Config, secrets []string) error

	Parallel, Repeat    int
	Wait, ActionTimeout time.Duration
	MaxSteps            int // for each do step

	FailFast          bool // start no run after a failure; those under way finish, as they may be committing
	Heal, Record      bool
	UpdateScreenshots bool

	// Progress is called, one call at a time, with each run as it starts and as it ends.
	Progress func(Result)
}

// Status is how a run of a scenario stands.
type Status string

// The statuses.
const (
	Running Status = "running"
	Passed  Status = "passed"
	Failed  Status = "failed"
	Broken  Status = "error"   // the browser, the site or the model could not be used
	Healed  Status = "healed"  // it passed with a repair, which nobody has accepted
	Skipped Status = "skipped" // after a failure under FailFast, or an interruption
)

// Result is the account of one run of a scenario. It holds no secret.
type Result struct {
	Name        string           `json:"name"`
	File        string           `json:"file"`
	Tags        []string         `json:"tags,omitempty"`
	Repeat      int              `json:"repeat,omitempty"` // from 1, if the suite is repeated
	Status      Status           `json:"status"`
	Seconds     float64          `json:"seconds"`
	Failure     *Failure         `json:"failure,omitempty"` // for a healed run, what was repaired first
	Trace       string           `json:"trace,omitempty"`
	Viewer      string           `json:"viewer,omitempty"` // of a failure: its trace as one HTML file
	Commits     []confirm.Commit `json:"commits,omitempty"`
	Screenshots []string         `json:"stored_screenshots,omitempty"`
	Warnings    []string         `json:"warnings,omitempty"`
	Usage       loop.Usage       `json:"usage,omitzero"`

	edits []edit
}

// Title tells the result from those of other repeats.
func (r Result) Title() string {
	if r.Repeat == 0 {
		return r.Name
	}
	return fmt.Sprintf("%s #%d", r.Name, r.Repeat)
}

// Failure says where a scenario went wrong, and what was there instead. Each of its texts is one line.
type Failure struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Message  string   `json:"message"`
	URL      string   `json:"url,omitempty"`
	Nearest  []string `json:"nearest,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Pictures []string `json:"pictures,omitempty"`

	page                *snapshot.Page
	nearest             func() []string // worked out only for the failure that stands
	pictures            map[string][]byte
	gone, final, broken bool // the target has no match; waiting cannot help; the fault is not the page's
}

func (f *Failure) at(p place) *Failure {
	f.File, f.Line = p.file, p.line
	return f
}

// Explain gives a result's failure in full. Every line begins with the program's own words.
func (r Result) Explain() string {
	f := r.Failure
	if f == nil {
		return ""
	}
	lines := []string{fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message)}
	add := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				lines = append(lines, fmt.Sprintf("  %-8s %s", label, text))
			}
		}
	}
	add("page", f.URL)
	add("nearest", f.Nearest...)
	add("note", f.Notes...)
	add("picture", f.Pictures...)
	add("trace", r.Trace)
	add("viewer", r.Viewer)
	// A CI runner obeys this mark anywhere in a line.
	return strings.ReplaceAll(strings.Join(lines, "\n"), "##[", "## [")
}

// Run plays each scenario, in a browser context, a gate and a trace of its own. No scenario is ever run again
// because it failed.
func Run(ctx context.Context, scenarios []*Scenario, options Options) *Report {
	report := &Report{Version: 1, Results: []Result{}, began: time.Now()}
	for repeat := range max(options.Repeat, 1) {
		for _, s := range scenarios {
			result := Result{Name: s.Name, File: s.File, Tags: s.Tags, Status: Skipped}
			if options.Repeat > 1 {
				result.Repeat = repeat + 1
			}
			report.Results = append(report.Results, result)
		}
	}
	var mu sync.Mutex
	var workers sync.WaitGroup
	next, failed := 0, false
	tell := func(i int, result Result) {
		report.Results[i], failed = result, failed || result.Status == Failed || result.Status == Broken
		if options.Progress != nil {
			options.Progress(result)
		}
	}
	for range min(max(options.Parallel, 1), len(report.Results)) {
		workers.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for next < len(report.Results) && ctx.Err() == nil && (!failed || !options.FailFast) {
				i, result := next, report.Results[next]
				next, result.Status = next+1, Running
				tell(i, result)
				mu.Unlock()
				scenarios[i%len(scenarios)].run(ctx, &options, &result)
				mu.Lock()
				tell(i, result)
			}
		})
	}
	workers.Wait()
	report.Seconds = seconds(report.began)
	report.propose(scenarios)
	return report
}

func seconds(since time.Time) float64 { return float64(time.Since(since).Milliseconds()) / 1000 }

func (s *Scenario) run(ctx context.Context, options *Options, result *Result) {
	if options.Remote != nil {
		s.runRemotely(ctx, options, result)
		return
	}
	began := time.Now()
	defer func() { result.Seconds = seconds(began) }()
	p, err := s.open(options)
	if err != nil {
		result.Status, result.Failure = Broken, (&Failure{Message: provenance.Line(err.Error(), 600)}).at(s.startAt)
		return
	}
	failure := p.play(ctx)
	switch {
	case ctx.Err() != nil && failure != nil:
		result.Status = Skipped
	case failure != nil:
		result.Status, result.Failure = map[bool]Status{true: Broken, false: Failed}[failure.broken], failure
		p.complete(ctx, failure)
		p.session.Abandon(fmt.Sprintf("%s:%d: %s", failure.File, failure.Line, failure.Message))
	case p.healed != nil:
		result.Status, result.Failure, result.edits = Healed, p.healed, p.edits
	default:
		result.Status, result.edits = Passed, p.edits
	}
	ended := p.session.Close()
	result.Trace, result.Commits, result.Screenshots, result.Usage = ended.Trace, ended.Commits, p.stored, ended.Usage
	if result.Warnings = ended.Warnings; result.Status == Skipped && ended.Status == loop.Unknown {
		result.Status, result.Failure = Broken, (&Failure{Message: provenance.Line("interrupted: "+ended.Reason, 600)}).at(p.steps[p.current].at)
	}
	if result.Failure != nil {
		result.Viewer = filepath.Join(ended.Trace, viewer.FileName)
		if err := viewer.Save(result.Viewer, ended.Trace); err != nil {
			result.Viewer, result.Warnings = "", append(result.Warnings, err.Error())
		}
	}
	result.Usage.Input, result.Usage.Output = result.Usage.Input+p.usage.Input, result.Usage.Output+p.usage.Output
}

// open readies a session for one run, with the scenario read afresh for its ${UNIQUE}.
func (s *Scenario) open(options *Options) (_ *player, err error) {
	p := &player{options: options, origins: map[int]place{}}
	if p.Scenario, err = s.library.read(s.File); err != nil {
		return nil, err
	}
	config := loop.Config{Task: p.Name, URL: p.start.String(), Policy: p.policy,
		MaxSteps: options.MaxSteps, ActionTimeout: options.ActionTimeout, OnStep: p.onStep}
	for _, file := range p.files {
		config.Files = append(config.Files, p.library.local(file))
	}
	if err := p.equip(&config); err != nil {
		return nil, err
	}
	p.concealed = config.Secrets
	if p.NeedsModel() != "" {
		config.Model = options.Model
	}
	if options.Record && config.Model != nil {
		p.recorder = NewRecorder(config.Browser, config.Secrets)
		config.Browser = p.recorder
	}
	if slices.ContainsFunc(p.steps, func(s step) bool { return s.action.Kind == actions.Ask }) {
		config.Person = p
	}
	p.session, err = loop.NewSession(config)
	return p, err
}

// equip gives a run its name, its folder, its secrets and its browser.
func (p *player) equip(config *loop.Config) (err error) {
	if p.options.Equip != nil {
		var names []string
		for _, one := range p.secrets {
			names = append(names, one.name)
		}
		return p.options.Equip(config, names)
	}
	if config.Secrets, err = p.readSecrets(); err != nil {
		return err
	}
	config.ID = loop.NewID()
	config.Trace = filepath.Join(p.options.Traces, config.ID)
	config.Browser, err = p.options.Browser(p.start, filepath.Join(config.Trace, "downloads"), config.Secrets)
	return err
}

// complete adds what helps to understand a failure, and leaves the page's picture in the trace.
func (p *player) complete(ctx context.Context, f *Failure) {
	result, _ := p.session.SoFar()
	if f.nearest != nil {
		f.Nearest = f.nearest()
	}
	if f.page != nil {
		if f.URL = f.page.URL; f.page.Dialog != nil {
			f.Notes = append(f.Notes, "a dialog blocks the page, and needs a dialog step: "+quoted(f.page.Dialog.Message, 200))
		}
		if f.page.Status >= 400 {
			f.Notes = append(f.Notes, fmt.Sprintf("the server answered the page with status %d", f.page.Status))
		}
	}
	f.Notes = append(f.Notes, p.tried...)
	stopped := confirm.Report{Blocked: result.Blocked, Withheld: result.Withheld}.Lines()
	f.Notes = append(f.Notes, stopped[max(len(stopped)-shownNearest, 0):]...)
	if f.pictures == nil && !f.broken {
		if shot, _ := p.session.Picture(ctx); shot != nil { // the failure stands without one
			f.pictures = map[string][]byte{"failure": shot}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.pictures)) {
		path := filepath.Join(result.Trace, name+".png")
		if err := os.WriteFile(path, f.pictures[name], 0o600); err != nil {
			f.Notes = append(f.Notes, err.Error())
		} else {
			f.Pictures = append(f.Pictures, path)
		}
	}
	p.tidy(f)
}

// tidy makes each of a failure's texts one line without secrets, and lets go of the page.
func (p *player) tidy(f *Failure) {
	line := func(text string) string { return provenance.Line(p.concealed.Redact(text), 700) }
	f.Message, f.URL, f.page, f.nearest, f.pictures = line(f.Message), line(f.URL), nil, nil, nil
	for _, texts := range [][]string{f.Nearest, f.Notes} {
		for i := range texts {
			texts[i] = line(texts[i])
		}
	}
}
