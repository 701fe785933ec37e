package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/trace"
	"github.com/browseragent/browseragent/loop"
)

// recoverRuns deals with the runs that an earlier server left unfinished. None is started again.
func (s *Server) recoverRuns() error {
	left, err := selectAll[run](s.store.reader, "runs", "ended IS NULL ORDER BY number")
	runner, attaches := s.config.Runner.(Durable)
	for _, r := range left {
		switch {
		case r.Kind == durable && attaches:
			err = errors.Join(err, s.attach(runner, r))
		case r.Kind == durable:
			result := s.reconstruct(r, "this server is not connected to the workers")
			if slices.Contains([]loop.Status{loop.Error, loop.Stopped}, result.Status) {
				result.Status, result.Reason = loop.Unknown, "the run was handed to workers that this server is not connected to, and may still be going"
			}
			err = errors.Join(err, s.finish(r.Run, result))
		default:
			err = errors.Join(err, s.finish(r.Run, s.reconstruct(r, "the server was interrupted during the run, which was not started again")))
		}
	}
	return err
}

// attach takes up a run that has gone on without a server. What it had asked is withdrawn, but for an approval, which
// keeps its id when it is asked again.
func (s *Server) attach(runner Durable, r *run) error {
	told, err := selectAll[event](s.store.reader, "events", "run = ?", r.Run)
	if err == nil {
		err = s.store.update(func(tx *change) error { return tx.withdrawAll(r, questionEvent, callEvent) })
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	if r.Stop != "" {
		cancel()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.hold(r, cancel)
	for _, e := range told {
		if e.Step != nil {
			l.told[fingerprint(e.Step.Step)] = true
		}
	}
	go s.drive(l, func() (loop.Result, error) { return runner.Attach(ctx, r.Job, s.hooks(l, r)) })
	return nil
}

// reconstruct gives the result of a run that returned none, from its journal. The gate writes a commit there as
// unknown before it lets it go, so one that was never answered is still unknown.
func (s *Server) reconstruct(r *run, reason string) loop.Result {
	commits, end, err := s.readJournal(r)
	if end != nil {
		return *end
	}
	result := r.Result
	result.Status, result.Reason = loop.Error, reason
	if r.Stop != "" {
		result.Status = loop.Stopped
	}
	if errors.Is(err, fs.ErrNotExist) && !s.began(r) {
		return result
	}
	if err != nil {
		result.Status, result.Reason = loop.Unknown, "what the run sent cannot be told, as its journal cannot be read: check on the site before trying again"
		result.Warnings = append(result.Warnings, reason, err.Error())
		return result
	}
	result.Commits = commits
	if unknown, _ := (confirm.Report{Commits: commits}).Standing(); unknown != nil {
		result.Status, result.Warnings = loop.Unknown, append(result.Warnings, reason)
		result.Reason = fmt.Sprintf("%s %s may or may not have happened (%s): check on the site before trying again", unknown.Method, unknown.URL, unknown.Detail)
	} else if r.Kind == durable { // the journal here is a copy, and may be behind
		result.Status, result.Warnings = loop.Unknown, append(result.Warnings, reason)
		result.Reason = "the run was handed to a worker and may have gone on there: check on the site before trying again"
	} else if slices.ContainsFunc(commits, func(c confirm.Commit) bool { return c.Outcome == confirm.Confirmed }) {
		result.Warnings = append(result.Warnings, "the commits that are listed as confirmed did happen, and a new run would not know of them")
	}
	return result
}

// began says whether a run was ever heard from, so that it must have had a journal.
func (s *Server) began(r *run) bool {
	events, err := s.store.events(r.Owner, r.Run, 0)
	return err != nil || len(events) > 1
}

// folder returns where a run's journal is.
func (s *Server) folder(ctx context.Context, r *run) (dir string, err error) {
	if dir = r.Folder; dir == "" && s.config.Trace != nil {
		dir, err = s.config.Trace(ctx, r.Run)
	}
	if err == nil {
		_, err = os.Stat(dir)
	}
	return dir, err
}

func (s *Server) journal(ctx context.Context, r *run) (dir string, events []trace.Event, err error) {
	if dir, err = s.folder(ctx, r); err == nil {
		events, err = trace.Read(dir)
	}
	return dir, events, err
}

// readJournal returns a run's ledger as it stands and, if the journal closes with it, the run's result.
func (s *Server) readJournal(r *run) (commits []confirm.Commit, end *loop.Result, err error) {
	ctx, cancel := context.WithTimeout(s.life, 30*time.Second)
	defer cancel()
	_, events, err := s.journal(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	changes, err := trace.Decode[confirm.Commit](events, confirm.CommitEvent)
	for _, change := range changes {
		if i := slices.IndexFunc(commits, func(c confirm.Commit) bool { return c.ID == change.ID }); i >= 0 {
			commits[i] = change
		} else {
			commits = append(commits, change)
		}
	}
	if n := len(events); err == nil && n > 0 && events[n-1].Type == "end" {
		if err := json.Unmarshal(events[n-1].Data, &end); err != nil {
			return nil, nil, err
		}
	}
	return commits, end, err
}
