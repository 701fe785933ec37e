// Package saves turns what a contained program has saved into commits.
//
// Invariant: a change reaches a real folder only when the gate has released it, and whatever does not is kept, with a
// word to the user on where.
package saves

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/surface/desktop/workcopy"
)

// Gate decides on commits.
type Gate interface {
	Decide(request *confirm.Request, answer func(confirm.Decision))
}

// A save is complete when two looks, a pause apart, find the same and no file is open. It has some patience for that.
const (
	pause    = 50 * time.Millisecond
	patience = 2 * time.Second
)

// Keeper follows the files of one program. It is for one goroutine at a time.
type Keeper struct {
	copies *workcopy.Set
	gate   Gate
	strays strays
	untold []string // of other runs that were killed in these folders

	passed map[file]workcopy.Entry // refused, and not proposed again until they change
	open   map[file]bool           // held open by the program, so not worth waiting for again

	seen    map[file]workcopy.Entry // each changed file, as it was at the last look
	written []Written               // since Written was last called
}

type file struct{ folder, path workcopy.Name }

func fileOf(c workcopy.Change) file { return file{c.Folder, c.Path} }

// New tells the gate how an interrupted commit ended. Files that are saved outside the granted folders will go to downloads.
func New(copies *workcopy.Set, gate Gate, downloads string) *Keeper {
	if plan := copies.Earlier(); plan != nil {
		ended := answerTo(plan)
		gate.Decide((&confirm.Save{ID: plan.ID, Ended: &ended}).Request(0), func(confirm.Decision) {})
	}
	return &Keeper{copies: copies, gate: gate, untold: copies.Sweep(), passed: map[file]workcopy.Entry{}, open: map[file]bool{},
		seen:   map[file]workcopy.Entry{},
		strays: strays{downloads: downloads, seen: map[string]workcopy.Stray{}}}
}

// Resume proposes the changes that an earlier run left unapplied, before a step can add to them.
func (k *Keeper) Resume(ctx context.Context) error {
	if !k.copies.Resumed() {
		return nil
	}
	return k.settle(ctx, 0, false, new(actions.Outcome))
}

// Settle proposes what has been saved by the end of a step, waits for the decision, and applies what is approved. ctx
// must leave a person the time to answer. The gate tells of the commit, and the rest is added to the outcome.
func (k *Keeper) Settle(ctx context.Context, step int, outcome *actions.Outcome) error {
	defer k.tell(outcome)
	return k.settle(ctx, step, false, outcome)
}

// Finish is Settle for done. It also proposes the files that are still open, and sets Owed if any change is not applied.
func (k *Keeper) Finish(ctx context.Context, step int, outcome *actions.Outcome) error {
	defer k.tell(outcome)
	if err := k.settle(ctx, step, true, outcome); err != nil {
		return err
	}
	switch left, err := k.copies.Changes(false); {
	case workcopy.Unsteady(err):
		outcome.Owed = cmp.Or(outcome.Owed, "the program was still writing its files")
	case err != nil:
		return err
	case len(left) > 0:
		outcome.Owed = cmp.Or(outcome.Owed, "the changes to "+names(left)+" were not applied")
	}
	return nil
}

// Written is a file that the program has saved or deleted.
type Written struct {
	Path string
	New  bool   // no granted folder had it
	Text string // what it holds, if that was read for its diff

	file file
}

// Written lists the files that the program has saved since the last call, wherever and whether or not they were applied.
func (k *Keeper) Written() (files []Written) {
	files, k.written = k.written, nil
	return files
}

func (k *Keeper) note(changes []workcopy.Change) {
	for _, c := range changes {
		if was, ok := k.seen[fileOf(c)]; (!ok || was != c.After) && c.After.Kind != workcopy.Folder {
			k.seen[fileOf(c)], k.written = c.After, append(k.written, Written{Path: string(c.Path), New: c.Before.Kind == "", file: fileOf(c)})
		}
	}
}

// tell adds to an outcome what is no commit.
func (k *Keeper) tell(outcome *actions.Outcome) {
	outcome.Errors, k.untold = append(outcome.Errors, k.untold...), nil
	kept := len(outcome.Downloads)
	k.strays.collect(k.copies, outcome)
	for _, stray := range outcome.Downloads[kept:] {
		k.written = append(k.written, Written{Path: filepath.Base(stray.Path), New: true})
	}
}

func (k *Keeper) settle(ctx context.Context, step int, last bool, outcome *actions.Outcome) error {
	for deadline, before := time.Now().Add(patience), []workcopy.Change(nil); ; {
		changes, err := k.copies.Changes(last && before == nil)
		changes = slices.DeleteFunc(changes, func(c workcopy.Change) bool {
			refused, ok := k.passed[fileOf(c)]
			return ok && refused == c.After
		})
		late := time.Now().After(deadline)
		writing := slices.ContainsFunc(changes, func(c workcopy.Change) bool { return c.Writing && !k.open[fileOf(c)] })
		if err == nil && (len(changes) == 0 || late || !writing && slices.Equal(changes, before)) {
			if k.note(changes); !last {
				changes = k.closed(changes, outcome)
			}
			if err = k.commit(ctx, step, changes, outcome); err == nil {
				break
			}
		}
		if err != nil && !workcopy.Unsteady(err) {
			return fmt.Errorf("look at the program's files: %w", err)
		} else if late {
			break // the next step tries again
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
			before = append([]workcopy.Change{}, changes...)
		}
	}
	return nil
}

// closed puts off the files that are open for writing, which may be half saved.
func (k *Keeper) closed(changes []workcopy.Change, outcome *actions.Outcome) []workcopy.Change {
	ready, open := part(changes, func(c workcopy.Change) bool { return c.Writing })
	if len(open) == 0 {
		clear(k.open)
		return ready
	}
	if slices.ContainsFunc(open, func(c workcopy.Change) bool { return !k.open[fileOf(c)] }) {
		outcome.Detail = strings.TrimPrefix(outcome.Detail+"; the program is still writing "+names(open)+", which is proposed once it is closed, or at done", "; ")
	}
	for _, c := range open {
		k.open[fileOf(c)] = true
	}
	return slices.DeleteFunc(ready, workcopy.Change.Removes) // they may be the other half of a rename
}

func part(changes []workcopy.Change, second func(workcopy.Change) bool) (others, chosen []workcopy.Change) {
	for _, c := range changes {
		if second(c) {
			chosen = append(chosen, c)
		} else {
			others = append(others, c)
		}
	}
	return others, chosen
}

// commit puts the changes to the gate: apart, those that cannot be applied, and as one commit the rest.
func (k *Keeper) commit(ctx context.Context, step int, changes []workcopy.Change, outcome *actions.Outcome) error {
	if i := slices.IndexFunc(changes, func(c workcopy.Change) bool { return c.Obstacle != "" }); i >= 0 {
		save := &confirm.Save{Obstacle: fmt.Sprintf("%s %s, so it is left as it is", names(changes[i:i+1]), changes[i].Obstacle)}
		var blocked []workcopy.Change
		changes, blocked = part(changes, func(c workcopy.Change) bool { return c.Obstacle != "" || c.Removes() }) // as for an open file
		save.Changes = describe(blocked, nil)
		if _, err := k.decide(ctx, save, step); err != nil {
			return err
		}
		k.pass(blocked)
	}
	if len(changes) == 0 {
		return nil
	}
	plan, err := k.copies.Prepare(changes)
	if err != nil {
		return err
	}
	texts, err := textsOf(plan)
	if err != nil {
		return err
	}
	for i, written := range k.written {
		k.written[i].Text = texts[written.file].after
	}
	decision, err := k.decide(ctx, &confirm.Save{ID: plan.ID, Changes: describe(changes, texts)}, step)
	if err != nil || !decision.Send {
		k.pass(changes)
		return cmp.Or(err, plan.Drop())
	}
	err = plan.Apply()
	decision.Report(answerTo(plan))
	if plan.Ending.Error != "" {
		k.pass(changes) // asking again at every step would end the same way
	}
	for _, applied := range plan.Steps[:plan.Ending.Applied] {
		delete(k.passed, fileOf(applied.Change))
	}
	if plan.Ending.Applied > 0 && outcome.Status == actions.NoChange {
		outcome.Status = actions.Changed
	}
	return err
}

func (k *Keeper) pass(changes []workcopy.Change) {
	for _, c := range changes {
		k.passed[fileOf(c)] = c.After
	}
}

func (k *Keeper) decide(ctx context.Context, save *confirm.Save, step int) (confirm.Decision, error) {
	decided := make(chan confirm.Decision)
	k.gate.Decide(save.Request(step), func(decision confirm.Decision) {
		go func() {
			select {
			case decided <- decision:
			case <-ctx.Done():
				if decision.Report != nil {
					decision.Report(confirm.Answer{NotSent: true, Error: "the run had ended"})
				}
			}
		}()
	})
	select {
	case decision := <-decided:
		return decision, nil
	case <-ctx.Done():
		return confirm.Decision{}, context.Cause(ctx)
	}
}

func answerTo(plan *workcopy.Plan) confirm.Answer {
	switch ending := plan.Ending; {
	case ending.Applied == len(plan.Steps):
		return confirm.Answer{Status: http.StatusOK}
	case ending.Applied == 0:
		return confirm.Answer{NotSent: true, Error: "nothing was applied: " + ending.Error}
	default:
		return confirm.Answer{Error: fmt.Sprintf("only %d of %d changes were applied: %s", ending.Applied, len(plan.Steps), ending.Error)}
	}
}

// Close is for when the program has ended. It removes from the copies all but unapplied work, and returns what the
// user must be told of that.
func (k *Keeper) Close() (warnings []string) {
	var late actions.Outcome
	k.tell(&late)
	left, err := k.copies.Changes(true)
	if err == nil && len(left) == 0 {
		err = k.copies.Discard()
	} else if err == nil {
		err = k.copies.Trim()
	}
	if warnings = late.Errors; err != nil {
		return append(warnings, fmt.Sprintf("the program's files stay in %s: %v", k.copies.Dir(), err))
	}
	for len(left) > 0 {
		var here []workcopy.Change
		first := left[0]
		left, here = part(left, func(c workcopy.Change) bool { return c.Copy == first.Copy })
		warnings = append(warnings, fmt.Sprintf("the changes to %s were not applied to %s; what the program saved is kept in %s", names(here), first.Granted, first.Copy))
	}
	return warnings
}

func names(changes []workcopy.Change) string {
	const most = 3
	var quoted []string
	for _, c := range changes[:min(len(changes), most)] {
		quoted = append(quoted, fmt.Sprintf("%q", c.Path))
	}
	if len(changes) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(changes)-most)
	}
	return strings.Join(quoted, ", ")
}

// strays keeps the files that a program saves outside the granted folders.
type strays struct {
	downloads string
	seen      map[string]workcopy.Stray
}

func (s *strays) collect(copies *workcopy.Set, outcome *actions.Outcome) {
	for _, stray := range copies.Strays() {
		if s.seen[stray.Path] == stray {
			continue
		}
		s.seen[stray.Path] = stray
		kept, fresh, err := stray.Keep(s.downloads)
		fate := "it is kept as " + kept
		switch {
		case workcopy.Unsteady(err):
			continue
		case err != nil:
			fate = fmt.Sprintf("it stays below %s, as it could not be copied: %v", copies.Dir(), err)
		case fresh:
			outcome.Downloads = append(outcome.Downloads, actions.Download{Path: kept, URL: stray.Address(), Size: stray.Size})
		}
		outcome.Errors = append(outcome.Errors, fmt.Sprintf("%q was saved outside the granted folders, so it is not really there; %s", safetext.Line(stray.Path, 200), fate))
	}
}
