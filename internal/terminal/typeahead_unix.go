//go:build unix

package terminal

import (
	"os"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// discardTyped drops what is waiting in the terminal. Raw mode makes an unfinished line readable too.
func discardTyped(keyboard *os.File) {
	fd := int(keyboard.Fd())
	if state, err := term.MakeRaw(fd); err == nil {
		defer func() { _ = term.Restore(fd, state) }()
	}
	buffer := make([]byte, 1024)
	for {
		var waiting unix.FdSet
		waiting.Set(fd)
		if n, err := unix.Select(fd+1, &waiting, nil, nil, &unix.Timeval{}); n <= 0 || err != nil {
			return
		}
		if n, _ := unix.Read(fd, buffer); n <= 0 {
			return
		}
	}
}
