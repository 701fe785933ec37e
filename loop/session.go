// Package loop runs a task: observe, decide, act, observe again. Session.Do is one step, and Run is a Session with a
// model choosing the steps.
//
// Invariant: Session.Do is the one door to a browser. Whoever proposes an action, it is validated, checked against
// the policy, journalled, gated and settled there, and no text leaves without its secrets removed.
//
// To read it, follow one click through run.go (decide), step.go and act.go (act) and observe.go; result.go says how a
// run ends. The call files add tools, the mask files hide private values, and steer.go and conversation.go serve
// callers that hold a Session.
package loop

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/pagelog"
	"github.com/browseragent/browseragent/internal/base/schema"
	"github.com/browseragent/browseragent/internal/base/version"
	"github.com/browseragent/browseragent/internal/base/weburl"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/compact"
	"github.com/browseragent/browseragent/provenance"
)

// Session is one run's browser, gate and journal. It is for one goroutine at a time.
type Session struct {
	config Config
	start  *url.URL
	files  map[string]file
	schema *jsonschema.Schema
	kinds  []actions.Kind
	fence  provenance.Fence
	prior  int // as in Opening
	budget int // for the observations of a model's task

	browser  lazyBrowser
	traits   Traits
	gate     *confirm.Gate
	witness  provenance.Witness
	journal  recorder
	sight    observer
	masker   masker
	pictures photographer
	faults   faultFinder

	calls
	entries   entries
	review    func(*Step)     // completes a step before it is journalled, while a reply's calls run
	warned    map[string]bool // the obstacles that have been dealt with, by page
	started   bool
	startErr  error
	history   history
	answers   []provenance.Fragment
	downloads []actions.Download
	warnings  []string
	usage     Usage
	ending    *ending
	result    *Result
}

// NewSession checks a configuration and opens the journal. The browser starts on first use. Close must be called.
func NewSession(config Config) (*Session, error) { return newSession(config, nil) }

// newSession starts a new run's ledger with the earlier commits.
func newSession(config Config, earlier []confirm.Commit) (*Session, error) {
	budget := config.Budget
	if config.Compact {
		budget = cmp.Or(budget, compact.Budget)
	}
	config.fillDefaults()
	s := &Session{config: config, budget: cmp.Or(budget, config.Budget), fence: provenance.NewFence(), browser: lazyBrowser{Browser: config.Browser}}
	s.browser.program = programTab{Browser: config.Program, warn: s.warn}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	s.journal = recorder{secrets: config.Secrets, stored: map[string]bool{}}
	s.sight = observer{observation: observation{start: s.start}, browser: &s.browser, masker: &s.masker, witness: &s.witness, budget: config.Budget}
	s.masker = masker{secrets: config.Secrets, literals: newLiterals(config.Literal), shown: &s.sight.observation}
	s.pictures = photographer{journal: &s.journal, masker: &s.masker, taken: config.OnPicture, forModel: config.Model != nil}
	s.faults = faultFinder{log: pagelog.New(func(address string) bool { return s.gate.InScope(address) }), sight: &s.sight, background: map[string]bool{}}
	if config.Browser == nil && len(config.Tools) == 0 && config.Program == nil {
		return nil, errors.New("a session needs a Browser")
	}
	if config.Browser == nil {
		s.browser.park()
	}
	s.masker.noteAddress(s.start.String())
	config.Secrets.Spare(config.Task + "\n" + config.Data + "\n" + config.URL)
	s.witness.Told(config.Task + "\n" + config.Data + "\n" + config.URL + "\n" + config.Preferences.Text)
	if err := s.openJournal(earlier); err != nil {
		return nil, err
	}
	s.kinds = slices.DeleteFunc(catalog.Kinds(), func(kind actions.Kind) bool {
		listed := s.config.Policy.Capabilities
		return len(listed) > 0 && kind != actions.Done && !slices.Contains(listed, string(kind))
	})
	return s, nil
}

func (s *Session) prepare() error {
	config := s.config
	if min(config.MaxSteps, config.MaxTokens, config.Budget) < 0 || min(config.Timeout, config.ActionTimeout, config.ApprovalTimeout) < 0 {
		return errors.New("a budget is negative: give a positive one, or zero for the default")
	}
	if slices.Contains(config.Tools, nil) {
		return errors.New("one of the Tools is nil: leave it out")
	}
	var errs [4]error
	if (len(config.Tools) > 0 || config.Program != nil) && config.URL == "" {
		s.start = new(url.URL)
		s.browser.park()
	} else {
		s.start, errs[0] = weburl.Parse(config.URL)
	}
	s.files, errs[1] = grantedFiles(config.Files)
	s.schema, errs[2] = schema.ForAnswer(config.Schema)
	errs[3] = config.Policy.Validate()
	return cmp.Or(errs[:]...)
}

func (s *Session) newGate(earlier []confirm.Commit) (err error) {
	c := s.config
	s.gate, err = confirm.NewGate(confirm.Config{
		Run: c.ID, Agent: version.Agent(), Model: s.config.modelName(), Start: s.start, Policy: c.Policy, Approver: c.Approver, Expiry: c.ApprovalTimeout,
		Memory: c.Memory, Journal: s.journal.Journal, Secrets: c.Secrets, Witness: &s.witness, Timeout: c.ActionTimeout,
		Resumed: c.Resume, Earlier: earlier, Prior: s.prior, Look: s.sight.textAt, Vet: c.Vet, Releasing: c.OnCommit,
	})
	s.sight.gate = s.gate
	return err
}
