// Package coldstart keeps the garbage collector out of the program's start. Import it for that effect.
//
// The packages' initialisation, protobuf's tables above all, allocates a little more than the 4 MB at which the first
// collection begins, and that collection costs more than those tables do.
//
// Invariant: it imports only what is initialised early, a GOGC of the user's stands, and after a second all is as usual.
package coldstart

import (
	"os"
	"runtime/debug"
	"time"
)

var restore = func() {}

func init() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(400)
		restore = func() { debug.SetGCPercent(usual) }
		time.AfterFunc(time.Second, restore)
	}
}

// End makes all as usual now. It is for a command that makes much garbage at once, which would otherwise be its peak.
func End() { restore() }
