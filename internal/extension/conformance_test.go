package extension

import (
	"testing"

	"github.com/browseragent/browseragent/internal/conformance"
	"github.com/browseragent/browseragent/internal/host"
	"github.com/browseragent/browseragent/loop"
)

func TestTheExtensionConforms(t *testing.T) {
	conformance.Run(t, conformance.Surface{Name: conformance.Extension, Serial: true, Open: func(t *testing.T, address string) loop.Browser {
		u := sit(t)
		u.grant(address)
		browser, err := u.hub.Browser(t.Context(), &host.Job{})
		u.must(err)
		return browser
	}})
}
