package fleet

import (
	"cmp"
	"context"
	"fmt"

	"github.com/browseragent/browseragent/internal/blob"
	"github.com/browseragent/browseragent/internal/host"
	"github.com/browseragent/browseragent/loop"
)

// Runner is the host.Runner whose runs happen on workers. Their traces are copied to where Local would have put them.
type Runner struct {
	*Fleet
	Local  *host.Host // the ceiling, and the host of a job that brings its own Browser or Tools
	Wishes Wishes
}

// Check implements host.Runner. A worker's own restrictions show only once it has the run.
func (r Runner) Check(job host.Job) error { return r.Local.Check(job) }

// Run implements host.Runner. After Detach it returns ErrDetached, and the run goes on.
func (r Runner) Run(ctx context.Context, job host.Job, hooks host.Hooks) (loop.Result, error) {
	if hooks.Browser != nil || hooks.Tools != nil {
		return r.Local.Run(ctx, job, hooks)
	}
	config, err := r.Local.Config(job, hooks)
	if err = cmp.Or(err, r.Check(job)); err != nil {
		return loop.Result{}, err
	}
	t := taskOf(config)
	t.Inherit = inherited(config.Policy, job)
	return r.runTask(ctx, config, t, r.Wishes)
}

// Attach is Run for a job that has been handed over already, whether or not it has ended. Its steps are told again.
func (r Runner) Attach(ctx context.Context, job host.Job, hooks host.Hooks) (loop.Result, error) {
	w := r.newWatch(job.ID, r.Local.Trace(job.ID), hooks)
	if err := w.follow(ctx, nil); err != nil {
		return loop.Result{}, err
	}
	return w.result()
}

func (f *Fleet) runTask(ctx context.Context, config loop.Config, t *task, wishes Wishes) (loop.Result, error) {
	req := request{Resumable: true, Timeout: config.Timeout}
	if config.Resume {
		earlier, err := f.handOverTrace(config.ID, config.Trace)
		if err != nil {
			return loop.Result{}, err
		}
		req.Earlier = &earlier
	}
	w := f.newWatch(config.ID, config.Trace, host.Hooks{Approver: config.Approver, Person: config.Person, OnStep: config.OnStep, OnPicture: config.OnPicture})
	if err := w.submit(ctx, order{Wishes: wishes, Task: t}, req); err != nil {
		return loop.Result{}, err
	}
	return w.result()
}

// handOverTrace stores the journal that a run is to go on from.
func (f *Fleet) handOverTrace(id, dir string) (blob.Ref, error) {
	if _, err := loop.Opened(dir); err != nil {
		return blob.Ref{}, fmt.Errorf("cannot resume run %s: %w", id, err)
	}
	n := new(note)
	if err := newMirror(f.options.Store, dir, id, "0-"+loop.NewID()).push(f.attached, n, true); err != nil {
		return blob.Ref{}, err
	}
	return f.save(f.attached, id, n)
}
