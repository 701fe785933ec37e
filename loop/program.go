package loop

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/journal"
	"github.com/browseragent/browseragent/snapshot"
)

//go:embed program.txt
var programRules string

// programID is the program's number among the tabs. A browser counts its own from 1.
const programID = 0

// programTab is a run's native program, which the model sees as one more tab.
type programTab struct {
	Browser // nil if the run has none
	camera  journal.Camera
	current bool
	warn    func(string)

	self snapshot.Tab   // as last seen
	web  []snapshot.Tab // the browser's, likewise
}

// startProgram starts a session's program. Unless there is a start page, that is step 0.
func startProgram(ctx context.Context, s *Session, began time.Time) error {
	p := &s.browser.program
	if program, ok := p.Browser.(interface{ Expect(followUp, readOnly bool) }); ok {
		program.Expect(s.config.Then != "", s.config.Policy.ReadOnly)
	}
	traits, err := p.Start(journal.WantCamera(ctx, &p.camera), s.gate)
	if err != nil {
		return err
	}
	p.current, s.pictures.when, s.pictures.camera = true, traits.Screenshots, p.camera
	if _, err := s.browser.Observe(ctx, snapshot.Query{}); err != nil || s.browser.parked == nil {
		return err
	}
	if err := s.journal.Record(journal.BrowserEvent, traits); err != nil {
		return err
	}
	step := Step{Action: actions.Action{Kind: actions.Open, URL: p.self.URL}, Outcome: actions.Outcome{Status: actions.Changed}}
	step.Did = catalog.Phrase(step.Action, nil, nil)
	if s.config.Resume {
		step.Notices = []string{programRestarted}
	}
	return s.conclude(ctx, &step, began)
}

const programRestarted = "the run was resumed, and the program started afresh: what it had saved is still there, and the rest is gone"

// surface is what the current tab belongs to.
func (b *lazyBrowser) surface() Browser {
	if b.program.current {
		return b.program.Browser
	}
	return b.Browser
}

// idle says whether there is neither a page nor a program to look at.
func (b *lazyBrowser) idle() bool { return b.parked != nil && b.program.Browser == nil }

// currentCamera is nil if the current tab's surface has none.
func (b *lazyBrowser) currentCamera() journal.Camera {
	if b.program.current {
		return b.program.camera
	}
	return b.camera
}

func (b *lazyBrowser) Observe(ctx context.Context, query snapshot.Query) (*snapshot.Page, error) {
	p := &b.program
	page, err := b.surface().Observe(ctx, query)
	if err != nil || p.Browser == nil {
		return page, err
	}
	here := snapshot.Tab{URL: page.URL, Title: page.Title, Current: true}
	switch {
	case p.current:
		p.self = here
	case len(page.Tabs) > 0:
		p.web = page.Tabs
	default: // a browser lists no tabs while it has only one
		here.ID = 1
		if len(p.web) == 1 {
			here.ID = p.web[0].ID
		}
		p.web = []snapshot.Tab{here}
	}
	if len(p.web) > 0 {
		page.Tabs = append([]snapshot.Tab{p.self}, p.web...)
		for i := range page.Tabs {
			tab := &page.Tabs[i]
			// A title is its own site's text, and would pass for that of the one whose observation lists it.
			if tab.Current = tab.Current && p.current == (i == 0); p.current != (i == 0) {
				tab.Title = map[bool]string{true: "the program", false: "the browser"}[i == 0]
			}
		}
	}
	return page, nil
}

func (b *lazyBrowser) Describe(ctx context.Context, element snapshot.Handle) (snapshot.Target, error) {
	return b.surface().Describe(ctx, element)
}

func (b *lazyBrowser) Screenshot(ctx context.Context, mark func(snapshot.Control) int, secret func(string) bool) ([]byte, error) {
	return b.surface().Screenshot(ctx, mark, secret)
}

func (b *lazyBrowser) Act(ctx context.Context, command actions.Command) (actions.Outcome, error) {
	p := &b.program
	switch {
	case p.Browser == nil:
	case command.Kind == actions.Tab && command.ID == programID && command.Close:
		return notDispatched("the program ends with the run, or through its own menus"), nil
	case command.Kind == actions.Tab && command.ID == programID:
		p.current = true
		return actions.Outcome{Status: actions.Changed, Navigated: p.self.URL}, nil
	case p.current && (command.Kind == actions.Tab || command.Kind == actions.Open):
		return b.leaveProgram(ctx, command)
	case p.current:
		return p.act(ctx, command)
	}
	return b.Browser.Act(ctx, command)
}

func (p *programTab) act(ctx context.Context, command actions.Command) (actions.Outcome, error) {
	outcome, err := p.Act(ctx, command)
	for _, trouble := range outcome.Errors {
		p.warn(trouble)
	}
	return outcome, err
}

// leaveProgram gives the browser a command that leads to one of its tabs.
func (b *lazyBrowser) leaveProgram(ctx context.Context, command actions.Command) (actions.Outcome, error) {
	p := &b.program
	left := slices.IndexFunc(p.web, func(tab snapshot.Tab) bool { return tab.Current && tab.ID == command.ID })
	if command.Kind == actions.Tab && !command.Close && left >= 0 {
		p.current = false
		return actions.Outcome{Status: actions.Changed, Navigated: p.web[left].URL}, nil
	}
	outcome, err := b.Browser.Act(ctx, command)
	p.current = outcome.Status == actions.NotDispatched
	return outcome, err
}

// finish gives done to the browser and to the program, whichever is current. The program may object to it.
func (b *lazyBrowser) finish(ctx context.Context, done actions.Command) (actions.Outcome, error) {
	outcome, err := b.Browser.Act(ctx, done)
	if err != nil || b.program.Browser == nil {
		return outcome, err
	}
	other, err := b.program.act(ctx, done)
	if other.Status == actions.NotDispatched {
		outcome.Status, outcome.Detail = other.Status, other.Detail
	}
	outcome.Owed, outcome.Errors = cmp.Or(outcome.Owed, other.Owed), append(outcome.Errors, other.Errors...)
	outcome.Downloads = append(outcome.Downloads, other.Downloads...)
	return outcome, err
}

// onlyForPages says why an action that the session itself carries out cannot be done in the current tab, or is "".
func (b *lazyBrowser) onlyForPages(kind actions.Kind) string {
	if b.program.current && (kind == actions.Extract || kind == actions.Logs) {
		return string(kind) + " works only on a web page: in a program, use read"
	}
	return ""
}

func (b *lazyBrowser) Close() error {
	err := b.Browser.Close()
	if b.program.Browser != nil {
		err = cmp.Or(b.program.Close(), err)
	}
	if program, ok := b.program.Browser.(interface{ Leftovers() []string }); ok {
		for _, warning := range program.Leftovers() {
			b.program.warn(warning)
		}
	}
	return err
}
