package catalog

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/base/phrase"
)

var (
	heldNow   = regexp.MustCompile(`^the (?:field now reads|selection is now|option chosen was) ("(?:[^"\\]|\\.)*")$`)
	noted     = regexp.MustCompile(`^([^()]+) \(([^()]+)\)$`)
	fraction  = regexp.MustCompile(`\d[.,]\d|^\W*-`)
	thousands = regexp.MustCompile(`,(\d{3})\b`)
)

// Misentered says how a control did not take what an action gave it, or is "". A page may write a value in its own way.
func Misentered(action actions.Action, outcome actions.Outcome) string {
	detail := outcome.Detail
	if strings.Contains(detail, "did not submit the form") {
		return detail
	}
	var held string
	if found := heldNow.FindStringSubmatch(detail); found != nil {
		_ = json.Unmarshal([]byte(found[1]), &held) // if it cannot be read, it is not the same
	}
	switch action.Kind {
	case actions.Type:
		if held != "" && SameValue(action.Text, held) {
			return ""
		}
	case actions.Select:
		// A label that has none of the text was chosen by its value, and one that has more is another option.
		byValue := held != "" && len(action.Options) == 1 && !phrase.Shows(held, action.Options[0])
		if byValue || len(action.Options) == 1 && withOrAsItsNote(action.Options[0], held) || !slices.ContainsFunc(strings.Split(detail, "; "), func(note string) bool { return !strings.HasSuffix(note, "was already selected") }) {
			return ""
		}
	case actions.Check:
		if strings.HasPrefix(detail, "it was already") {
			return ""
		}
	default:
		return ""
	}
	return detail
}

// withOrAsItsNote says whether a text is a label without its closing note in brackets, or that note: "Oslo" or "OSL" for "Oslo (OSL)".
func withOrAsItsNote(text, label string) bool {
	parts := noted.FindStringSubmatch(label)
	return parts != nil && (SameValue(text, parts[1]) || SameValue(text, parts[2]))
}

// SameValue says whether a field has only grouped or cased a text, as in (555) 0100 and 1,000.00.
func SameValue(typed, held string) bool {
	if !fraction.MatchString(typed) && !fraction.MatchString(held) {
		return phrase.Letters(typed) == phrase.Letters(held) || strings.Replace(held, "T", " ", 1) == typed
	}
	a, errTyped := strconv.ParseFloat(typed, 64)
	b, errHeld := strconv.ParseFloat(thousands.ReplaceAllString(strings.Trim(held, "$€£ "), "$1"), 64)
	return errTyped == nil && errHeld == nil && a == b
}
