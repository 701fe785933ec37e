package snapshot

import (
	"regexp"
	"strings"

	"github.com/browseragent/browseragent/provenance"
)

const blank = `[\s\p{Z}\p{Cf}\p{Mn}]*`

var controlLike = regexp.MustCompile(
	`[\[［]` + blank + `(\p{Nd}+)` + blank + `[\]］](` + blank + `[\pL\pN_\p{Cf}-]+` + blank + `\\*["“”＂])`)

// Defuse makes untrusted text plain, and rewrites whatever in it would read as a control line.
func Defuse(text string) string { return unforge(provenance.Plain(text)) }

func unforge(text string) string {
	if !strings.ContainsAny(text, "]］") {
		return text
	}
	return controlLike.ReplaceAllString(text, "($1)$2")
}
