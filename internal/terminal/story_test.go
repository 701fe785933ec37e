package terminal

import (
	"strings"
	"testing"

	"github.com/browseragent/browseragent/internal/story"
)

func TestARouteIsToldInWords(t *testing.T) {
	const fellBack = `{"service":"shop","action":"order","interface":"CLI","fallback":true,"candidates":[
		{"type":"API","reason":"it is down"},{"type":"CLI","chosen":true,"reason":"it is next"}]}`
	for _, c := range []struct {
		kind, data string
		full       bool
		want       string
	}{
		{"route", fellBack, false, "shop/order goes to CLI, as a fallback|API lost: it is down"},
		{"route", fellBack, true, "shop/order goes to CLI, as a fallback|API lost: it is down|CLI chosen: it is next"},
		{"route", `{"service":"shop","action":"order","fallback":true}`, false, "shop/order goes to no interface"},
		{"route", `[1]`, false, `[1]`},
		{"novelty", `{"service":"shop"}`, false, `{"service":"shop"}`},
	} {
		if got := strings.Join(otherWords(story.Other{Type: c.kind, Data: []byte(c.data)}, c.full), "|"); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.kind, c.data, got, c.want)
		}
	}
}
