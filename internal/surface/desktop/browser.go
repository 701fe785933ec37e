// Package desktop is the loop.Browser for a native program in a sandbox. It shows the program's windows as a page, and
// operates them by the pointer and the keyboard of a private display.
//
// Invariant: input goes only to a control that is still what the model was shown, and nothing leaves the sandbox but
// the changes to files that the gate has approved.
package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/browseragent/browseragent/internal/journal"
	"github.com/browseragent/browseragent/internal/surface/desktop/atspi"
	"github.com/browseragent/browseragent/internal/surface/desktop/sandbox"
	"github.com/browseragent/browseragent/internal/surface/desktop/saves"
	"github.com/browseragent/browseragent/internal/surface/desktop/x11"
	"github.com/browseragent/browseragent/loop"
)

// windowLimit is how long a program has to show its first window.
const windowLimit = 2 * time.Minute

// Browser operates one program.
type Browser struct {
	config      sandbox.Config
	screenshots loop.Screenshots
	followUp    bool
	readOnly    bool

	box     *sandbox.Sandbox
	display *x11.Display
	eyes    *eyes
	hands   *hands
	ending  ending
	edits   *edits
	saves   *saves.Keeper
	left    []string // what Close found unapplied or unsaved
}

// New returns a Browser that has started nothing yet.
func New(config sandbox.Config, screenshots loop.Screenshots) *Browser {
	return &Browser{config: config, screenshots: screenshots}
}

var notInHost = regexp.MustCompile(`[^a-z0-9]+`)

// Address stands for the program that a command starts, wherever a site's would: as the source of what is read there, in
// rules, and as the host that a secret is bound to.
func Address(command []string) *url.URL {
	name := "program"
	if len(command) > 0 {
		if plain := strings.Trim(notInHost.ReplaceAllString(strings.ToLower(filepath.Base(command[0])), "-"), "-"); plain != "" {
			name = plain
		}
	}
	return &url.URL{Scheme: "app", Host: name + ".desktop", Path: "/"}
}

// Start implements loop.Browser. It returns when the program shows a window, or has ended well without one.
func (b *Browser) Start(ctx context.Context, gate loop.Gate) (traits loop.Traits, err error) {
	if b.box, err = sandbox.Start(ctx, b.config); err != nil {
		return traits, err
	}
	b.saves = saves.New(b.box.Copies(), gate, cmp.Or(b.config.Downloads, filepath.Join(b.box.Copies().Dir(), "downloads")))
	if b.display, err = x11.Dial(b.box.DisplaySocket()); err != nil {
		return traits, err
	}
	bus, err := atspi.Dial(ctx, b.box.AccessibilityBus())
	if err != nil {
		return traits, err
	}
	b.eyes = &eyes{bus: bus, display: b.display, address: Address(b.config.Command).String()}
	b.hands = &hands{eyes: b.eyes, before: b.beforeInput, settler: settler{display: b.display, bus: bus, processes: processesBehind(b.display.Socket())}}
	b.ending.box = b.box
	b.display.Move(restingPlace)
	journal.OfferCamera(ctx, camera{b.eyes})
	if err := b.awaitWindow(ctx); err != nil {
		return traits, err
	}
	first, err := b.eyes.glimpse()
	if err != nil {
		return traits, err
	}
	b.edits = newEdits(b.eyes, first)
	b.edits.readOnly = b.readOnly
	earlier, err := readRecord(b.record())
	if err != nil {
		return traits, err
	}
	err = b.saves.Resume(ctx)
	b.edits.lost = earlier.lost(b.followUp, len(b.saves.Written()) > 0)
	return loop.Traits{Name: "desktop", Screenshots: b.screenshots}, cmp.Or(err, b.edits.store(b.record()))
}

// Expect says, before Start, whether the run has a follow-up, and whether it may save nothing.
func (b *Browser) Expect(followUp, readOnly bool) { b.followUp, b.readOnly = followUp, readOnly }

// record is the path of the file that tells a resumed run of unsaved edits.
func (b *Browser) record() string { return filepath.Join(b.box.Copies().Dir(), "unsaved") }

func (b *Browser) awaitWindow(ctx context.Context) error {
	const startQuiet = 300 * time.Millisecond // a program joins the accessibility bus once it has nothing else to do
	name := filepath.Base(b.config.Command[0])
	ctx, cancel := context.WithTimeoutCause(ctx, windowLimit, fmt.Errorf("%s showed no window within %s: --app needs a program with a window", name, windowLimit))
	defer cancel()
	for {
		ended := b.ending.exited()
		windows, err := b.display.Windows()
		switch {
		case err != nil || b.box.Err() != nil:
			return errors.Join(b.box.Err(), err)
		case ended || slices.ContainsFunc(windows, func(w x11.Window) bool { return !w.Popup }):
			return b.hands.settleFor(ctx, startQuiet)
		}
		if err := pause(ctx, 4*glance); err != nil {
			return err
		}
	}
}

// Peek implements loop.Browser. A program has no other address to load.
func (*Browser) Peek(context.Context, string) (string, error) { return "", nil }

// Close implements loop.Browser.
func (b *Browser) Close() error {
	if b.eyes != nil {
		_ = b.eyes.bus.Close() // it ends with the sandbox in any case
	}
	if b.display != nil {
		b.display.Close()
	}
	if b.box == nil {
		return nil
	}
	err := b.box.Close()
	if b.saves != nil {
		if b.left, b.saves = b.saves.Close(), nil; b.edits != nil {
			b.left = append(b.left, b.edits.warnings()...)
		}
	}
	return err
}

// Leftovers tells, after Close, of the program's work that did not reach a granted folder.
func (b *Browser) Leftovers() []string { return b.left }
