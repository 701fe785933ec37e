package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/journal"
	"github.com/browseragent/browseragent/internal/runs"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/provenance"
)

// Supervisor starts, stops and records the runs that have not ended.
type Supervisor struct {
	runner    runs.Runner // these five are the Config's
	host      *runs.Host
	devices   Devices
	maxRuns   int
	drainTime time.Duration

	asks    *asks
	store   *store
	monitor *monitor

	mu       sync.Mutex // taken before the store's connection, never after
	live     map[string]*live
	draining bool
}

// live is a run that has not ended, as this process holds it.
type live struct {
	id       string
	kind     kind
	owner    Identity
	cancel   func()
	done     chan struct{}
	recorded map[[32]byte]bool // the steps on record, which a Durable may repeat; used only within a change

	detached atomic.Bool // it is being left to the next server, along with what it has asked
}

// begin puts a run on record before anything happens in it. The caller holds s.mu.
func (s *Supervisor) begin(c caller, r *run, key string, cancel func()) (*live, error) {
	r.Created, r.Result = now(), loop.Result{Version: 1, Run: r.Job.ID, Status: running, Trace: r.Folder}
	err := s.store.update(func(tx *change) error {
		tx.addRun(r, key)
		tx.emit(r, event{Type: startEvent, Result: r.view(nil)})
		tx.audit(c, entry{Action: "start", Run: r.Run, Detail: r.shownTask() + "\n" + new(provenance.Secrets).Redact(r.Job.URL)})
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.monitor.log.Info("run started", "run", r.Run, "by", c.String())
	return s.track(r, cancel), nil
}

// track counts a run as live. The caller holds s.mu.
func (s *Supervisor) track(r *run, cancel func()) *live {
	l := &live{id: r.Run, kind: r.Kind, owner: r.Owner, cancel: cancel, done: make(chan struct{}), recorded: map[[32]byte]bool{}}
	s.live[l.id] = l
	return l
}

// drive waits for a run, and records how it ended. A run that panics does not take the others with it.
func (s *Supervisor) drive(l *live, carryOut func() (loop.Result, error)) {
	defer l.cancel()
	result, err := func() (_ loop.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("browseragent failed: %v", cause)
			}
		}()
		return carryOut()
	}()
	var ended *loop.Result // nil leaves the run to the next server
	if err == nil {
		ended = &result
	} else if !l.detached.Load() {
		r, unread := s.store.run(l.id)
		if s.monitor.report(unread); unread == nil {
			ended = new(s.reconstruct(r, err.Error()))
		}
	}
	s.release(l, ended)
}

// release records a result, if there is one, and frees the run's place. Whoever sees the end finds the place free.
func (s *Supervisor) release(l *live, result *loop.Result) {
	if result != nil {
		s.monitor.report(s.recordCutOff(l.id, *result))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if result != nil {
		s.monitor.report(s.finish(l.id, *result))
	}
	delete(s.live, l.id)
	close(l.done)
}

func (s *Supervisor) finish(id string, result loop.Result) error {
	err := s.store.updateRun(id, func(tx *change, r *run) error {
		if err := tx.withdrawAll(r); err != nil {
			return err
		}
		decisions, err := selectAll[ask](tx.reader, "asks", "run = ? AND status IN (?, ?) ORDER BY number", id, refused, skipped)
		if err != nil {
			return err
		}
		result = withNames(result, r.Stop, decisions)
		result.Version, result.Run = 1, id
		r.Result, r.Ended = result, now()
		tx.emit(r, event{Type: endEvent, Result: r.view(nil)})
		detail := string(result.Status)
		for _, commit := range result.Commits {
			detail += fmt.Sprintf("\n%s %s: %s", commit.Method, commit.URL, commit.Outcome)
			if commit.Approval != nil {
				detail += ", approved by " + commit.Approval.By
			}
		}
		tx.audit(theServer, entry{Action: "end", Run: id, Detail: detail})
		return nil
	})
	s.monitor.ended(result)
	facts := []any{"run", id, "status", result.Status}
	if result.Reason != "" { // a run hides its own secrets, and a Runner's error may still have an address with a key
		facts = append(facts, "reason", safetext.Line(new(provenance.Secrets).Redact(result.Reason), 500))
	}
	s.monitor.log.Info("run ended", facts...)
	return err
}

// withNames says who refused, skipped or stopped. A run words its result for one person, and a server has many.
func withNames(result loop.Result, stop string, decisions []*ask) loop.Result {
	words := map[string]string{refused: "refused ", skipped: "chose to skip it"}
	name := func(sentence string) string {
		if stop != "" && sentence == "the run was stopped" {
			return stop
		}
		for _, a := range slices.Backward(decisions) {
			sentence = strings.Replace(sentence, "you "+words[a.Status], a.Decided.By+" "+words[a.Status], 1)
		}
		return sentence
	}
	result.Reason, result.Warnings = name(result.Reason), slices.Clone(result.Warnings)
	for i, warning := range result.Warnings {
		result.Warnings[i] = name(warning)
	}
	if result.Status == loop.Stopped && stop != "" {
		result.Reason = stop
	}
	return result
}

// stop withdraws what a run has asked, so that no later decision counts, and tells it to end. It does that even
// if the record cannot be written.
func (s *Supervisor) stop(id string, by caller, reason string) error {
	err := s.store.updateRun(id, func(tx *change, r *run) error {
		if r.ended() || r.Stop != "" {
			return nil
		}
		r.Stop = reason
		tx.saveRun(r)
		tx.audit(by, entry{Action: "stop", Run: id, Detail: reason})
		return tx.withdrawAll(r)
	})
	if l := s.find(id); l != nil {
		l.cancel()
	}
	return err
}

// await returns when a run has ended, or the context or the time has.
func (s *Supervisor) await(ctx context.Context, id string, most time.Duration) {
	if l := s.find(id); l != nil {
		select {
		case <-l.done:
		case <-ctx.Done():
		case <-time.After(most):
		}
	}
}

// find returns nil for a run that is not live.
func (s *Supervisor) find(id string) *live {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.live[id]
}

// load says how many runs are live, and whether the server has stopped taking more.
func (s *Supervisor) load() (active int, draining bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.live), s.draining
}

// Adopt puts on record a run that its caller drives, as an agent's of that name, with its journal in a folder.
// The hooks bring its steps and questions here. stop is called, perhaps more than once, when someone stops it; finish
// must be called when it ends.
func (s *Supervisor) Adopt(agent string, job runs.Job, folder string, stop func()) (hooks runs.Hooks, finish func(loop.Result), err error) {
	job.ID = cmp.Or(job.ID, journal.NewID())
	r := &run{Job: job, Kind: adopted, Folder: folder, Owner: Identity{Name: agent, Role: Agent}}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining {
		return hooks, nil, errDraining
	}
	l, err := s.begin(caller{Identity: r.Owner}, r, "", stop)
	if err != nil {
		return hooks, nil, err
	}
	var once sync.Once
	return s.hooks(l, r), func(result loop.Result) { once.Do(func() { s.release(l, &result) }) }, nil
}

func (s *Supervisor) hooks(l *live, r *run) runs.Hooks {
	by := asker{s.asks, l}
	hooks := runs.Hooks{Approver: by, OnStep: func(taken loop.Step) { s.recordStep(l, taken) }, OnPicture: func(int, string) { s.store.notify(l.id) }}
	hooks.OnCommit = func(id int) { s.recordRelease(l, id) }
	if !r.Mute {
		hooks.Person = by
	}
	return hooks
}

func fingerprint(taken loop.Step) [32]byte {
	encoded, _ := json.Marshal(taken) // the journal has encoded it already
	return sha256.Sum256(encoded)
}

func (s *Supervisor) recordStep(l *live, taken loop.Step) {
	shown := &step{Step: taken}
	if target := taken.Target; target != nil && target.Handle.Node != 0 {
		shown.Handle = &handle{target.Handle.Document, target.Handle.Node}
	}
	var commits []confirm.Commit
	if slices.ContainsFunc(taken.Notices, func(notice string) bool { return strings.HasPrefix(notice, "commit ") }) {
		if r, err := s.store.run(l.id); err == nil {
			commits, _, _ = r.readJournal() // the result will have them in any case
		}
	}
	s.monitor.report(s.store.updateRun(l.id, func(tx *change, r *run) error {
		if r.ended() || l.recorded[fingerprint(taken)] {
			return nil
		}
		if l.kind == durable {
			l.recorded[fingerprint(taken)] = true
		}
		if len(commits) > 0 {
			r.Commits = commits
		}
		r.Steps = max(r.Steps, taken.Number)
		r.Usage.Add(taken.Usage)
		tx.emit(r, event{Type: stepEvent, Step: shown, Commits: commits})
		s.monitor.count(stepsTotal, "")
		return nil
	}))
}

// recordRelease tells of a commit as it leaves, whoever approved it. It is read from the journal, where private values
// are hidden. Each is told of once, although a redirect releases it again and a Durable may repeat it.
func (s *Supervisor) recordRelease(l *live, id int) {
	var commits []confirm.Commit
	if r, err := s.store.run(l.id); err == nil {
		commits, _, _ = r.readJournal() // the result will have it in any case
	}
	i := slices.IndexFunc(commits, func(c confirm.Commit) bool { return c.ID == id })
	if i < 0 {
		return
	}
	s.monitor.report(s.store.updateRun(l.id, func(tx *change, r *run) error {
		if !r.ended() && !slices.Contains(r.Released, id) {
			r.Released = append(r.Released, id)
			tx.emit(r, event{Type: commitEvent, Commit: &commits[i]})
		}
		return nil
	}))
}
