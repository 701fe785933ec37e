package chrome

import (
	"time"

	"github.com/browseragent/browseragent/snapshot"
)

// aheadLife is how long what was read ahead may stand for what is read on request. A page can change as much in the
// time that a request takes, and the action itself checks its element again.
const aheadLife = 20 * time.Millisecond

// nextField spares a call to the page for each field of a form that is filled in one go: the reading after some typing
// also describes the field that follows. Its methods need the lock.
type nextField struct {
	wanted bool // the tab's last action typed
	target snapshot.Target
	read   time.Time
}

// take returns the description of an element, once, if it has only just been read.
func (n *nextField) take(element snapshot.Handle, now time.Time) (snapshot.Target, bool) {
	kept := *n
	*n = nextField{}
	return kept.target, kept.target.Handle == element && now.Sub(kept.read) < aheadLife
}

// earlyReading spares the other call. Typing that ran none of the page's code has nothing to wait for, so the call that
// types also reads the page, as it was last asked to. Its methods need the lock.
type earlyReading struct {
	query    snapshot.Query // the last Near one
	encoded  string         // an operate.Reading, until it is taken
	document string
	read     time.Time // zero once another action has begun
}

// take returns the reading for a Near query, once. One that is not current still has the messages that it collected.
func (e *earlyReading) take(query snapshot.Query, document string, now time.Time) (encoded string, current bool) {
	kept := *e
	*e = earlyReading{query: query}
	return kept.encoded, kept.query == query && kept.document == document && now.Sub(kept.read) < aheadLife
}
