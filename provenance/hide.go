package provenance

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// hidden is a credential that the browser sent.
type hidden struct {
	needles []needle
	seen    uint64 // the latest call of Hide that gave it
}

const (
	maxHidden       = 512 // beyond this, the value that has gone unused for longest is forgotten
	maxHiddenLength = 8 << 10
)

// Hide registers a value that must never be shown: one cookie, or a whole Cookie or Authorization header.
// Only the parts that look like tokens are kept, since hiding "true" or "en-GB" would mangle ordinary text.
func (s *Secrets) Hide(value string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock++
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ';' || r == ',' || r == '"' || r == ' ' }) {
		if _, after, _ := strings.Cut(part, "="); strings.Trim(after, "=") != "" {
			part = after
		}
		part = part[:min(len(part), maxHiddenLength)]
		if known := s.hidden[part]; known != nil {
			known.seen = s.clock
			continue
		}
		decoded, err := url.PathUnescape(part)
		if err != nil {
			decoded = part
		}
		if !tokenLike(decoded) {
			continue
		}
		if !utf8.ValidString(decoded) { // escaped bytes, which no reading of the text gives back
			decoded = part
		}
		if s.hidden == nil {
			s.hidden = map[string]*hidden{}
		}
		if len(s.hidden) >= maxHidden {
			s.forgetOldest()
		}
		s.hidden[strings.Clone(part)] = &hidden{needlesFor(hiddenName, decoded), s.clock}
		s.index = nil
	}
}

// Conceal registers values that must never be shown, whatever they look like. The model cannot type them.
func (s *Secrets) Conceal(values ...string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if value != "" {
			s.needles, s.index = append(s.needles, needlesFor(hiddenName, value)...), nil
		}
	}
}

func (s *Secrets) forgetOldest() {
	oldest := ""
	for value, h := range s.hidden {
		if oldest == "" || h.seen < s.hidden[oldest].seen {
			oldest = value
		}
	}
	delete(s.hidden, oldest)
}

var (
	// ordinaryValue is what cookies hold besides tokens: addresses, dates, time zones, host names and slugs.
	ordinaryValue = regexp.MustCompile(`^(https?://.*|(/[a-z0-9._-]*)+(\?.*)?|[\w.+-]+@[\w-]+\.[a-z.]+|\d{4}-\d\d-\d\d[\dT :.+Z-]*|` +
		`[A-Z][a-z]+(/[A-Z][A-Za-z_-]+)+|([a-z-]+\.)+[a-z]{2,6}|[A-Za-z][a-z]*([ _-][A-Za-z][a-z]*)+)$`)
	credentialWord = regexp.MustCompile(`(?i)^[\w-]*(sess|token|secret|auth)[\w-]*$`)
)

func tokenLike(value string) bool {
	if len(value) < 8 {
		return false
	}
	changes, last := 0, rune(0) // changes between letters and digits
	for _, r := range value {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			if last != 0 && unicode.IsDigit(r) != unicode.IsDigit(last) {
				changes++
			}
			last = r
		}
	}
	if len(value) < 16 && changes < 3 && (len(value) < 11 || changes == 0) {
		return false
	}
	return !ordinaryValue.MatchString(value) || credentialWord.MatchString(value)
}
