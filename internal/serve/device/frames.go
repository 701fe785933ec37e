package device

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/browseragent/browseragent/internal/base/cond"
)

// frame is one document's connection.
type frame struct {
	hello
	socket  *websocket.Conn
	reports chan report
}

// send gives up a frame that does not listen: a write that fails closes its connection.
func (f *frame) send(o order) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	if wsjson.Write(ctx, f.socket, o) != nil {
		_ = f.socket.CloseNow()
	}
}

// maxFrames bounds a run's connections. It has several while a lost one lingers, or if two windows show its panel.
const maxFrames = 8

// frames are those of one run. The newest is the one that is asked.
type frames struct {
	mu      sync.Mutex
	changed cond.Cond
	all     []*frame
	blocked bool // the latest page cannot have one
}

// serve keeps a frame, and passes on its reports, until its connection or the context ends.
func (fs *frames) serve(ctx context.Context, f *frame) {
	defer context.AfterFunc(ctx, func() { _ = f.socket.Close(websocket.StatusNormalClosure, "the run has ended") })()
	fs.update(func() {
		if fs.all, fs.blocked = append(fs.all, f), false; len(fs.all) > maxFrames {
			go fs.all[0].socket.Close(websocket.StatusNormalClosure, "the run has newer frames")
			fs.all = fs.all[1:]
		}
	})
	defer fs.update(func() { fs.all = slices.DeleteFunc(fs.all, func(other *frame) bool { return other == f }) })
	for {
		var r report
		if wsjson.Read(context.WithoutCancel(ctx), f.socket, &r) != nil {
			return
		}
		select {
		case f.reports <- r:
		default: // more than was asked for
		}
	}
}

func (fs *frames) update(change func()) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	change()
	fs.changed.Broadcast()
}

func (fs *frames) block() { fs.update(func() { fs.blocked = true }) }

func (fs *frames) isBlocked() bool {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return fs.blocked
}

// newest returns nil if there is none, and a channel that closes at the next change.
func (fs *frames) newest() (*frame, <-chan struct{}) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if len(fs.all) == 0 {
		return nil, fs.changed.Next()
	}
	return fs.all[len(fs.all)-1], fs.changed.Next()
}

var errAbsent = errors.New("the model runs in your browser, and no panel is there to run it: keep the panel open, " +
	"and if the application has a Content Security Policy, add this server to its frame-src")

var errBlocked = errors.New("the model runs in your browser, in a frame that the application's Content Security Policy forbids: " +
	"add this server to its frame-src")

// await returns the newest frame, once there is one.
func (fs *frames) await(ctx context.Context, patience time.Duration) (*frame, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errAbsent)
	defer cancel()
	for {
		f, changed := fs.newest()
		if f != nil {
			return f, nil
		} else if fs.isBlocked() {
			return nil, errBlocked
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
