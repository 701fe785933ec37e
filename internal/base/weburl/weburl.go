// Package weburl reads a web address as a person writes it.
//
// Invariant: what Parse returns is http or https, has a host, and holds no password.
package weburl

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/browseragent/browseragent/internal/base/safetext"
)

var (
	withScheme = regexp.MustCompile(`^[\w+.-]*://`)
	// slippedScheme matches http//x, http:/x, http:\\x and http://http://x, most of which would parse with "http" as the host.
	slippedScheme = regexp.MustCompile(`(?i)^(?:https?://(https?):?//|(https?)(?:;?/|:/[^/]|:///|:\\))`)
	filePath      = regexp.MustCompile(`(?i)^(?:file:|(?:\.{0,2}|~)[/\\][^/]|\.{1,2}/?$|[a-z]:[/\\][^/]|[^/:?#]+\.(?:x?html?|pdf)$)`)
)

// Parse reads a start address. One with no scheme gets http if its host is local, and https otherwise.
func Parse(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New("no start address: give one with --url")
	}
	if slip := slippedScheme.FindStringSubmatch(text); slip != nil {
		return nil, fmt.Errorf("the address is mistyped: begin it with %s://, once, with a colon and two slashes", strings.ToLower(slip[1]+slip[2]))
	}
	if filePath.MatchString(text) {
		return nil, fmt.Errorf("%q is a file or a path, not a web address: give one such as http://localhost:8000/, serving the file's folder there if need be", safetext.Line(text, 200))
	}
	address, err := url.Parse(text)
	bare := err != nil || address.Scheme == "" || address.Opaque != "" && strings.ContainsAny(address.Opaque[:1], "0123456789")
	if bare && !withScheme.MatchString(text) {
		if address, err = url.Parse("https://" + text); err == nil {
			host := address.Hostname()
			if ip, err := netip.ParseAddr(host); host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && (ip.IsLoopback() || ip.IsPrivate()) {
				address.Scheme = "http"
			}
		}
	}
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, fmt.Errorf("%q is not a web address: give one such as https://shop.example.com/", safetext.Line(text, 200))
	case address.User != nil:
		return nil, errors.New("the address holds a user name or password, which would be recorded: remove it and use --basic-auth")
	}
	if port, err := strconv.ParseUint(cmp.Or(address.Port(), "80"), 10, 16); err != nil || port == 0 {
		return nil, fmt.Errorf("%s is not a port: give one from 1 to 65535", safetext.Line(address.Port(), 20))
	}
	address.Path = cmp.Or(address.Path, "/")
	return address, nil
}

// WithoutFragment is an address up to its #, and otherwise spelt as it was.
func WithoutFragment(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return address
}
