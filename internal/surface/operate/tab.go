// Package operate is the Go half of the page script. It decodes what the script saw, and turns a command into the
// script's steps and the input events between them, for any surface that can call the script and deliver events.
//
// Invariant: every surface aims, types and reads back in the same way. They differ only in how an Event arrives.
package operate

import (
	"context"
	"fmt"
	"mime"
	"path/filepath"

	"github.com/browseragent/browseragent/snapshot"
)

// Tab is a page that takes input.
type Tab interface {
	Top() Frame
	// FrameOf finds the frame that a handle came from. It fails if that document has gone.
	FrameOf(snapshot.Handle) (Frame, error)
	// Send delivers events in order, and waits until the page has handled them.
	Send(ctx context.Context, events ...Event) error
	// Post is Send without the wait.
	Post(events ...Event)
	// Clipboard is the run's own.
	Clipboard() *Clipboard
	// CatchDrag takes over a native drag that the page begins before stop is called. Once begun has returned nil,
	// Drag events carry its data.
	CatchDrag() (begun func(context.Context) error, stop func())
}

// StillTab is a Tab that saves time where typing runs none of the page's code.
type StillTab interface {
	// NextLook is the argument with which the page will next be read, or nil if that is not known.
	NextLook() map[string]any
	// NoteStill says that there is nothing to wait for. reading is the page script's answer to NextLook, if it had one.
	NoteStill(reading string)
}

// Frame is a document in which the page script runs. Two values for one frame are equal.
type Frame interface {
	// Parent is nil for the top frame.
	Parent() Frame
	// Call runs a function of the page script, and decodes its result as JSON.
	Call(ctx context.Context, function string, result any, args ...any) error
	// StepOnOwner runs a step in the parent, with the element that embeds this frame as its first argument.
	StepOnOwner(ctx context.Context, step string, result any, args ...any) error
	// UntilLeft returns a context that ends when calls into this document may no longer be answered.
	UntilLeft(ctx context.Context) (context.Context, context.CancelFunc)
	// Inner finds the frame that one of this document's elements embeds. It is nil if the surface cannot reach it.
	Inner(ctx context.Context, owner int) Frame
	// SetFiles gives files to a file input, or returns ErrOneFile.
	SetFiles(ctx context.Context, input Ref, paths []string) error
	// CatchChooser watches for a file chooser, which is not shown.
	CatchChooser() Chooser
}

// Chooser is a file chooser that input may open.
type Chooser interface {
	// Opened says whether the input so far has opened it.
	Opened() bool
	// Await waits for one that Fill can fill.
	Await(ctx context.Context) bool
	Fill(ctx context.Context, paths []string) error
	Stop()
}

// Refusal says why nothing was dispatched.
type Refusal struct{ Reason string }

func (r Refusal) Error() string { return r.Reason }

// Refuse returns a Refusal.
func Refuse(format string, args ...any) error { return Refusal{fmt.Sprintf(format, args...)} }

// MediaType is the type that a browser gives a file of some name. It is empty for an unknown one.
func MediaType(path string) string {
	kind, _, _ := mime.ParseMediaType(mime.TypeByExtension(filepath.Ext(path)))
	return kind
}
