//go:build unix && !linux

package chrome

import "syscall"

// dieWithParent has no counterpart here: Chrome exits when its pipe closes.
func dieWithParent(*syscall.SysProcAttr) {}
