package desktop_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/suite/scripted"
	"github.com/browseragent/browseragent/internal/surface/desktop"
	"github.com/browseragent/browseragent/internal/surface/desktop/sandbox"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

const secret = "tangerine-4471"

// rig is a session on a real program, with notes.txt in its one folder. Every commit is approved.
type rig struct {
	testing.TB
	session *loop.Session
	program *desktop.Browser
	folder  string
	trace   string
	then    string // the follow-up of the next open
}

func start(t testing.TB, notes string, command ...string) *rig {
	t.Helper()
	r := &rig{TB: t, folder: t.TempDir(), trace: t.TempDir()}
	r.must(os.WriteFile(filepath.Join(r.folder, "notes.txt"), []byte(notes), 0o600))
	r.open(false, command)
	return r
}

// open starts the program, in a new run or in the one that was interrupted.
func (r *rig) open(resume bool, command []string) {
	r.Helper()
	secrets := new(provenance.Secrets)
	r.must(secrets.Add("KEY", secret, desktop.Address(command).Host))
	r.program = desktop.New(sandbox.Config{Command: command, Folders: []string{r.folder}, Dir: filepath.Join(r.trace, "desktop")}, loop.ScreenshotsOff)
	var err error
	r.session, err = loop.NewSession(loop.Config{
		Program: r.program, Trace: r.trace, Secrets: secrets, Policy: confirm.Policy{ApproveAll: true}, ActionTimeout: 2 * time.Minute, Budget: 1000,
		Resume: resume, Then: r.then,
	})
	r.must(err)
	r.Cleanup(func() { r.session.Close() })
	r.must(r.session.Start(r.Context()))
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) view() string { return r.session.View().Text() + "\n" + r.session.Added().Text() }

func (r *rig) ref(role, name string) int {
	r.Helper()
	ref, err := scripted.Control{Role: role, Name: name}.Ref(r.view())
	if err != nil {
		r.Fatalf("%v:\n%s", err, r.view())
	}
	return ref
}

func (r *rig) try(action actions.Action) loop.Step {
	r.Helper()
	step, err := r.session.Do(r.Context(), action)
	r.must(err)
	return step
}

// do takes a step that must work as asked.
func (r *rig) do(action actions.Action) loop.Step {
	r.Helper()
	step := r.try(action)
	if status := step.Outcome.Status; status == actions.NotDispatched || status == actions.Unknown || strings.Contains(step.Result, "now reads") {
		r.Fatalf("%s -> %s\n%s", step.Did, step.Result, r.view())
	}
	return step
}

func (r *rig) refused(action actions.Action, why string) {
	r.Helper()
	if step := r.try(action); step.Outcome.Status != actions.NotDispatched || !strings.Contains(step.Result, why) {
		r.Errorf("%s -> %s; want a refusal with %q", step.Did, step.Result, why)
	}
}

// ends claims success, and wants a status with some words in its reason or its warnings.
func (r *rig) ends(status loop.Status, words string) {
	r.Helper()
	r.do(succeed)
	if result := r.session.Close(); result.Status != status || !strings.Contains(result.Reason+strings.Join(result.Warnings, "\n"), words) {
		r.Errorf("the result is %+v, want %s with %q", result, status, words)
	}
}

// endsQuietly claims success, and wants neither a refusal nor a warning.
func (r *rig) endsQuietly() {
	r.Helper()
	r.do(succeed)
	if result := r.session.Close(); result.Status != loop.Done || len(result.Warnings) > 0 {
		r.Errorf("the result is %+v", result)
	}
}

func (r *rig) click(role, name string) {
	r.Helper()
	r.do(actions.Action{Kind: actions.Click, Ref: r.ref(role, name)})
}

func (r *rig) press(key string) {
	r.Helper()
	r.do(actions.Action{Kind: actions.Press, Key: key})
}

func (r *rig) shows(texts ...string) {
	r.Helper()
	for _, text := range texts {
		if !strings.Contains(r.view(), text) {
			r.Fatalf("no %q in:\n%s", text, r.view())
		}
	}
}

func (r *rig) lacks(text string) {
	r.Helper()
	if strings.Contains(r.view(), text) {
		r.Fatalf("%q is in:\n%s", text, r.view())
	}
}

func (r *rig) wantFile(name, want string) {
	r.Helper()
	if got, err := os.ReadFile(filepath.Join(r.folder, name)); err != nil || string(got) != want {
		r.Errorf("%s holds %.200q (%v), want %.200q", name, got, err, want)
	}
}

// picture is a screenshot in which each control has the ref that mark gives it.
func (r *rig) picture(mark func(snapshot.Control) int) image.Image {
	r.Helper()
	data, err := r.program.Screenshot(r.Context(), mark, func(text string) bool { return strings.Contains(text, secret) })
	r.must(err)
	picture, err := png.Decode(bytes.NewReader(data))
	r.must(err)
	return picture
}
