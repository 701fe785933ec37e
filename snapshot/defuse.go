package snapshot

import (
	"regexp"
	"strings"

	"github.com/browseragent/browseragent/provenance"
)

var controlLike = regexp.MustCompile(`\[(\d+)\](\s*[\w-]+\s*\\?["“])`)

// Defuse makes untrusted text plain, and rewrites whatever in it would read as a control line.
func Defuse(text string) string {
	text = provenance.Plain(text)
	if !strings.Contains(text, "]") {
		return text
	}
	return controlLike.ReplaceAllString(text, "($1)$2")
}
