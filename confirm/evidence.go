package confirm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/internal/base/weburl"
	"github.com/browseragent/browseragent/internal/gate"
	"github.com/browseragent/browseragent/internal/gate/ledger"

	"github.com/browseragent/browseragent/internal/gate/wire"

	"github.com/browseragent/browseragent/internal/base/phrase"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

// evidence weighs what pages show against what they had shown before a commit.
type evidence struct {
	known   *gate.Known
	secrets *provenance.Secrets
	looking map[string]int // the addresses that verify checks are loading

	texts []string // what the model has been shown, in order
	shown map[string]bool
	by    map[*ledger.Record]int // how many texts had been shown by a commit's release
}

var controlMarkup = regexp.MustCompile(`\[\d+\] [\w-]+ "`)

func (s *evidence) add(text string) {
	if s.shown == nil {
		s.shown = map[string]bool{}
	}
	if !s.shown[text] {
		s.shown[text], s.texts = true, append(s.texts, text)
	}
}

func (s *evidence) released(r *ledger.Record) {
	if s.by == nil {
		s.by = map[*ledger.Record]int{}
	}
	s.by[r] = len(s.texts)
}

func (s *evidence) before(count int, quote string) bool {
	return slices.ContainsFunc(s.texts[:count], func(text string) bool {
		return strings.Contains(phrase.Letters(controlMarkup.ReplaceAllString(text, "")), quote)
	})
}

func (s *evidence) weigh(r *ledger.Record, page *snapshot.Page, quotation string) error {
	quote := phrase.Letters(quotation)
	address, err := url.Parse(weburl.WithoutFragment(page.URL))
	switch {
	case err != nil || page.Method != http.MethodGet || page.Status/100 != 2 || !page.Loaded.After(r.Released):
		return errors.New("this page was not loaded afresh after the commit: open the page that would list its result, then quote that")
	case quote == "" || !strings.Contains(phrase.Letters(s.secrets.Redact(page.Text())), quote):
		return errors.New("the quotation is not on this page: copy it exactly")
	case s.before(s.by[r], quote):
		return errors.New("that text was there before the commit: quote something new, such as a line with its number")
	case slices.ContainsFunc(s.known.Ledger.Records(), func(other *ledger.Record) bool {
		return other.Evidence != "" && strings.Contains(phrase.Letters(other.Evidence), quote)
	}):
		return errors.New("that text is already the evidence for another commit")
	}
	// A search page repeats whatever it is asked, so a value that the agent put there since shows nothing.
	query, _ := url.QueryUnescape(address.RawQuery + " " + address.EscapedPath())
	echoed := func(value string) bool {
		return phrase.Shows(query, value) || slices.ContainsFunc(s.known.Entries.Typed, func(e *gate.Entry) bool { return e.Step > r.Step && phrase.Shows(e.Text, value) })
	}
	for name, value := range r.Fields {
		if len(phrase.Letters(value)) >= 3 && !(wire.Field{Name: name}).Guard() && phrase.Shows(quotation, value) && !echoed(value) {
			return nil
		}
	}
	return errors.New("the quotation holds no value that the commit sent, other than one you searched for or typed since")
}

// disown marks the loading of a check's page as no action's doing. Under a label such as "Pay now" it would be taken
// for a commit, and wait behind the very one that it checks.
func (s *evidence) disown(m *gate.Request) {
	if m.Method == http.MethodGet && m.Resource == Navigation && s.looking[weburl.WithoutFragment(m.URL.String())] > 0 {
		request := *m.Request
		request.Origin, m.Request = Idle, &request
	}
}

// SawEarlier gives a resumed gate the text that the model was shown before the restart. commits is how many the
// ledger held by then.
func (g *Gate) SawEarlier(fragment provenance.Fragment, commits int) {
	g.witness(fragment)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.evidence.add(fragment.Text)
	for _, r := range g.known.Ledger.Records()[min(commits, len(g.known.Ledger.Records())):] {
		g.evidence.released(r)
	}
}

// Verify weighs the model's quotation from a page, read in full, as evidence for a commit of unknown outcome.
// Its error says to the model why the evidence does not count.
func (g *Gate) Verify(page *snapshot.Page, quotation string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	quotation = controlMarkup.ReplaceAllString(quotation, "")
	problem := errors.New("no commit has an unknown outcome")
	for _, r := range slices.Backward(g.known.Ledger.Records()) {
		if r.Outcome != Unknown || r.Method == wire.MethodSave { // only the disk can tell
			continue
		}
		if problem = g.evidence.weigh(r, page, quotation); problem == nil {
			r.Outcome, r.Doubted, r.Detail = Confirmed, true, "quoted from "+g.redact(page.URL)
			r.Evidence = g.redact(safetext.Line(quotation, 500))
			g.write(r)
			break
		}
	}
	return problem
}

// check is a rule's verify check on one commit.
type check struct {
	address, text string
	before        int  // how often the text was there before the commit; -1 if that is not known
	accepted      bool // the server's answer was a success
	tries         int
	look          func(ctx context.Context, address string) (string, error)
}

const maxChecks = 5

func (g *Gate) prepareCheck(r *gate.Request, verify Verify) *check {
	c := &check{text: verify.Text, before: -1, look: g.config.Look}
	if r.Call != nil && r.Call.Look != nil {
		c.look = r.Call.Look
	}
	address, err := r.URL.Parse(verify.URL)
	if verify.URL == "" || err != nil {
		if !g.evidence.before(len(g.evidence.texts), phrase.Letters(c.text)) {
			c.before = 0
		}
		return c
	}
	c.address = address.String()
	if (r.Call == nil || r.Call.Look == nil) && !g.InScope(c.address) {
		return c // the question about its host would wait behind this commit
	}
	if text, err := g.look(g.ctx, c); err == nil && text != "" {
		c.before = strings.Count(phrase.Letters(text), phrase.Letters(c.text))
	}
	return c
}

// look reads a check's page, from code that holds the lock.
func (g *Gate) look(ctx context.Context, c *check) (text string, err error) {
	address := c.address
	g.evidence.looking[weburl.WithoutFragment(address)]++
	defer func() { g.evidence.looking[weburl.WithoutFragment(address)]-- }()
	g.unlocked(func() { text, err = c.look(ctx, address) })
	return text, err
}

// check makes the verify checks that are due. Where the server's answer was lost, the text must be there more often
// than before: an earlier order of the same thing proves nothing.
func (g *Gate) check(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, r := range slices.Clone(g.known.Ledger.Records()) {
		c := cmp.Or(g.sendings[r], &sending{}).check
		if c == nil || r.Outcome != Unknown || c.tries >= maxChecks || !c.accepted && (c.before < 0 || c.address == "") {
			continue
		}
		c.tries++
		text, err := g.look(ctx, c)
		if err != nil {
			return err
		}
		if count := strings.Count(phrase.Letters(text), phrase.Letters(c.text)); r.Outcome == Unknown && count > 0 && (c.accepted || count > c.before) {
			r.Outcome, r.Evidence, r.Detail = Confirmed, g.redact(c.text), "the rule's verify check holds"
			if c.address != "" {
				r.Detail += fmt.Sprintf(" at %s", g.redact(c.address))
			}
			g.write(r)
		}
	}
	return nil
}
