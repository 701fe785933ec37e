package server

import (
	"context"
	"net/http"

	"github.com/browseragent/browseragent/loop"
)

// Devices runs models in users' browsers.
type Devices interface {
	// Open returns the model of one run, whose user's panel is of an origin. It serves until the context ends.
	Open(ctx context.Context, run, origin string) loop.Model
	// Ticket lets that panel connect. It is empty unless the run is open.
	Ticket(run string) string
	// Block says that the panel's page forbids the frame that would connect, so the run need not wait for one.
	Block(run string)
}

var errOnlyOnDevices = fail(http.StatusServiceUnavailable, "unavailable",
	"this server's model runs in its users' browsers: start the task in the extension or the script tag, or give the server another --model")

func (s *Supervisor) onDevice(c caller) bool { return s.devices != nil && c.Role == User }

// runDevice gives the ticket to the run's owner alone, since whoever holds it reads the prompts and answers them.
func (api *rest) runDevice(w http.ResponseWriter, r *http.Request, c caller) error {
	found, err := api.store.runFor(c.Identity, r.PathValue("run"))
	if err != nil {
		return err
	}
	if api.runs.onDevice(c) {
		if ticket := api.runs.devices.Ticket(found.Run); ticket != "" {
			return reply(w, http.StatusOK, map[string]string{"ticket": ticket})
		}
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// blockDevice takes the word of the run's owner alone, who could as well stop it.
func (api *rest) blockDevice(w http.ResponseWriter, r *http.Request, c caller) error {
	found, err := api.store.runFor(c.Identity, r.PathValue("run"))
	if err != nil {
		return err
	}
	if api.runs.onDevice(c) {
		api.runs.devices.Block(found.Run)
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
