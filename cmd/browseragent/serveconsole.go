package main

import (
	"github.com/browseragent/browseragent/internal/console"
	"github.com/browseragent/browseragent/internal/server"
)

// consolePart serves the web console at every path that no route takes.
type consolePart struct{ noPart }

func (consolePart) mount(s *server.Server) error {
	s.Handle("/", console.Handler())
	return nil
}
