package loop

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

// observer reads the page for a session, and keeps what it last showed.
type observer struct {
	observation
	browser *lazyBrowser
	gate    *confirm.Gate
	masker  *masker
	witness *provenance.Witness
	budget  int

	refs     snapshot.Refs
	covered  snapshot.View // the last one before a native dialog
	image    []byte
	drawn    []string        // the image's Step.Drawn
	document *document       // the download that read and find look at, until the next action
	ticking  map[string]bool // lines, without their digits, that change by themselves
	missed   []string        // passing messages that a look between two observations took
	patient  bool            // its reader takes seconds to ask again, so a page that is loading is waited for
	lasting  map[string]bool // signs of loading that have outlasted a wait
}

// Observe looks at the page and returns what a model would be shown. Its refs are good until the next action.
func (s *Session) Observe(ctx context.Context, query snapshot.Query) (*snapshot.Page, snapshot.View, error) {
	if err := s.Start(ctx); err != nil {
		return nil, snapshot.View{}, err
	}
	page, view, err := s.sight.query(ctx, query)
	if err != nil {
		return nil, view, s.fail(ctx, err)
	}
	s.sight.add(view)
	return page.Map(s.masker.redact), view, nil
}

// refresh replaces the observation. What was added to it goes with its document.
func (o *observer) refresh(ctx context.Context) error {
	page, view, err := o.query(ctx, snapshot.Query{})
	if err != nil {
		return err
	}
	if o.page == nil || page.Document != o.page.Document {
		o.additions, o.document = nil, nil
	}
	if page.Dialog != nil && o.page != nil && o.page.Dialog == nil {
		o.covered = o.view
	}
	o.page, o.view = page, view
	return nil
}

func (o *observer) query(ctx context.Context, query snapshot.Query) (*snapshot.Page, snapshot.View, error) {
	if query.Budget == 0 {
		query.Budget = o.budget
	}
	page, err := o.browser.Observe(ctx, query)
	if err != nil {
		return nil, snapshot.View{}, err
	}
	return page, o.show(page, o.refs.Render(page, query)), nil
}

// show readies a view for the model, and tells the gate that it has been seen.
func (o *observer) show(page *snapshot.Page, view snapshot.View) snapshot.View {
	o.masker.learn(page, view)
	for i, fragment := range view.Fragments {
		view.Fragments[i].Text, view.Fragments[i].Source = o.masker.redact(fragment.Text), o.masker.redact(fragment.Source)
	}
	o.gate.Saw(page, view)
	return view
}

// reach replaces the observation with the page that a step has led to, which the gate takes as evidence.
func (o *observer) reach(ctx context.Context, step *Step) error {
	if err := o.refresh(ctx); err != nil {
		return err
	}
	o.gate.Reached(o.page)
	step.Outcome.Messages, o.missed = slices.Concat(step.Outcome.Messages, o.missed, o.page.Messages), nil
	return nil
}

// observeAfter replaces the observation, and completes a step's outcome with what has changed.
func (s *Session) observeAfter(ctx context.Context, step *Step) error {
	before, kind := s.sight.observation, step.Action.Kind
	looked := looks(kind)
	err := s.sight.reach(ctx, step)
	if err == nil && !looked {
		err = s.sight.awaitLoaded(ctx, step, s.config.ActionTimeout)
	}
	if err != nil {
		return err
	}
	page := s.sight.page
	if !looked {
		s.sight.additions, s.sight.document = nil, nil
	}
	if kind != actions.Screenshot {
		s.sight.image = nil
	}
	if !looked && step.Outcome.Status == actions.NoChange && s.sight.fingerprint(s.sight.view) != s.sight.fingerprint(before.view) {
		step.Outcome.Status = actions.Changed
	}
	// A click gives any button the focus, but for a key or a field that may be all that was meant.
	movesFocus := catalog.Has(kind, catalog.UsesKeys) || kind == actions.Click && step.Target != nil && slices.Contains([]string{"textbox", "searchbox"}, step.Target.Role)
	if movesFocus && step.Outcome.Status == actions.NoChange {
		if now := focused.FindString(s.sight.view.Text()); now != "" && now != focused.FindString(before.view.Text()) {
			step.Outcome.Status = actions.Changed
		}
	}
	drawn := kind == actions.Drag || step.Action.At != nil || !looked && step.Target != nil && step.Target.Role == "canvas"
	if step.Outcome.Status == actions.NoChange && step.Outcome.Detail == "" && drawn {
		step.Outcome.Detail = "the page's text is the same; a screenshot would show anything else"
	}
	if step.Outcome.Status == actions.Changed && !looked {
		step.Outcome.Change = s.sight.changeSince(&before, step)
	}
	if page.Method == http.MethodGet && page.Status/100 == 2 {
		step.Page = page.URL
	}
	return s.noticeObstacles(ctx, step)
}

// looks says whether a kind of step leaves the page alone.
func looks(kind actions.Kind) bool {
	return catalog.Has(kind, catalog.Looks|catalog.Claims) || kind == ""
}

var (
	refMark      = regexp.MustCompile(`\[\d+\] `)
	withoutFocus = strings.NewReplacer(" (focused)", "", ", focused", "")
	focused      = regexp.MustCompile(`\[\d+\] [^\[\n]*[( ]focused\)`)
	digits       = regexp.MustCompile(`\d+`)
)

// fingerprint is a view without what changes for no reason: ref numbers, the focus, clocks.
func (o *observer) fingerprint(view snapshot.View) string {
	lines := linesOf(view)
	for i, line := range lines {
		if len(o.ticking) == 0 {
			break
		}
		if still := digits.ReplaceAllString(line, "0"); o.ticking[still] {
			lines[i] = still
		}
	}
	return strings.Join(lines, "\n")
}

func linesOf(view snapshot.View) []string {
	return strings.Split(withoutFocus.Replace(refMark.ReplaceAllString(view.Text(), "")), "\n")
}

// findClocks looks again with no action in between, and notes the lines whose numbers have moved.
func (o *observer) findClocks(ctx context.Context) error {
	query := snapshot.Query{Budget: o.budget}
	page, err := o.browser.Observe(ctx, query)
	if err != nil {
		return err
	}
	o.missed = append(o.missed, page.Messages...)
	before, now := linesOf(o.view), linesOf(o.refs.Render(page, query))
	for i := range min(len(before), len(now)) {
		if still := digits.ReplaceAllString(now[i], "0"); before[i] != now[i] && digits.ReplaceAllString(before[i], "0") == still {
			if o.ticking == nil {
				o.ticking = map[string]bool{}
			}
			o.ticking[still] = true
		}
	}
	return nil
}

// textAt is the whole text of the page at an address, or of the current page for an empty one. A program's text is never
// that, since the model can write it.
func (o *observer) textAt(ctx context.Context, address string) (string, error) {
	if address != "" {
		return o.browser.Peek(ctx, address)
	}
	page, err := o.browser.Browser.Observe(ctx, snapshot.Query{Reach: snapshot.Full})
	if err != nil {
		return "", err
	}
	return page.Text(), nil
}

// View is the observation that the last step ended with.
func (s *Session) View() snapshot.View { return s.sight.view }

// mark numbers only the controls that the model can name.
func (o *observer) mark(control snapshot.Control) int {
	if ref := o.refs.Number(control); o.showing(ref) != nil {
		return ref
	}
	return 0
}

func (o *observer) showDocument(query snapshot.Query) {
	view := snapshot.FromText(o.document.source, o.document.text, provenance.External, query)
	o.add(o.show(o.page, view))
}

func (o *observer) arrived(ctx context.Context, text string) (bool, error) {
	query := snapshot.Query{Budget: o.budget}
	if text != "" {
		query.Reach, query.Text = snapshot.Find, text
	}
	page, err := o.browser.Observe(ctx, query)
	switch {
	case err != nil || page.Dialog != nil:
		return err == nil, err
	case text != "":
		return page.Holds(text), nil
	}
	o.missed = append(o.missed, page.Messages...)
	return len(page.Messages) > 0 || o.fingerprint(o.refs.Render(page, query)) != o.fingerprint(o.view), nil
}

// recheck describes a control as it is now, or the focused one for nil.
func (o *observer) recheck(ctx context.Context, shown *snapshot.Control) (now snapshot.Target, refusal string, err error) {
	if shown == nil {
		now, err = o.browser.Describe(ctx, snapshot.Handle{})
		return now, "", err
	}
	switch now, err = o.browser.Describe(ctx, shown.Handle); {
	case err != nil || now.Control == *shown:
	case now.Role == "":
		refusal = "the ref is stale: the control has left the page"
	case now.Role != shown.Role || now.Name != shown.Name:
		refusal = fmt.Sprintf("the ref is stale: it is now a %s named %q", now.Role, safetext.Line(now.Name, 80))
	case now.Destination != shown.Destination:
		refusal = "the ref is stale: it now leads to " + safetext.Line(now.Destination, 150)
	default:
		refusal = fmt.Sprintf("the ref is stale: its row now reads %q", safetext.Line(now.Context, 80))
	}
	return now, refusal, err
}
