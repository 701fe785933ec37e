//go:build unix

package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/browseragent/browseragent/internal/bundle"
	"github.com/browseragent/browseragent/internal/tag"
)

func TestServeHostsTheScriptTagForListedOrigins(t *testing.T) {
	u := newUser(t)
	u.model()
	u.wantText(u.run(2, "serve", "--listen", "127.0.0.1:0", "--tag-origin", u.shopURL).stderr.String(), "set BROWSERAGENT_TAG_SECRET")
	secret := strings.Repeat("s", 32)
	u.env = append(u.env, "BROWSERAGENT_TAG_SECRET="+secret)
	l := u.startServing("--tag-origin", u.shopURL)
	t.Cleanup(func() { _ = l.Wait() }) // the test's context has ended it
	if script, _ := io.ReadAll(l.send("", "GET", "/tag.js", "", 200)); string(script) != bundle.Tag {
		t.Errorf("/tag.js has %d bytes, want %d", len(script), len(bundle.Tag))
	}
	expires := time.Now().Add(10 * time.Minute)
	me, _ := io.ReadAll(l.send(tag.Mint(secret, "ada", u.shopURL, expires), "GET", "/v1/me", "", 200))
	u.wantText(string(me), `"ada"`, `"user"`, u.shopURL)
	l.send(tag.Mint(secret, "ada", "https://unlisted.test", expires), "GET", "/v1/me", "", 401)
}
