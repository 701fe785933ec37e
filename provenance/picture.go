package provenance

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/browseragent/browseragent/internal/base/safetext"
)

var (
	// untelling is what says nothing of a picture: a hidden value's placeholder, a date, a time, a year and empty decimals.
	untelling = regexp.MustCompile(`\{\{[\w ]{1,40}\}\}|\b((19|20)\d\d-\d\d(-\d\d)?(T\d\d:\d\d)?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d|\d\d?:\d\d|20[0-4]\d)\b|[.,]00\b`)
	// token is a run of a script that has no spaces, a number with its separators, or a word.
	token = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}ー]+|\d+([.,']\d+)+|[\pL\pM\pN]+`)
	round = regexp.MustCompile(`^[125]0+$`)
)

// minLowerCase is how long a word in small letters must be to look like more than the model's own choice of words.
const minLowerCase = 9

// SawPicture records that the model was shown a picture of what some URLs draw. What it says is not known, so from
// then on any text of no known source may be a copy of it.
func (w *Witness) SawPicture(sources ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, source := range sources {
		site, _ := nameOf(source)
		w.pictured = slices.Insert(slices.DeleteFunc(w.pictured, func(other string) bool { return other == site }), 0, site)
	}
}

// Presumed reports whether what Carried returned rests only on a picture, since the site showed no such text.
func (w *Witness) Presumed(from, excerpt string) bool {
	letters := (&passage{text: excerpt}).split().letters
	w.mu.Lock()
	defer w.mu.Unlock()
	return !slices.ContainsFunc(w.said, func(p *passage) bool { return p.site == from && strings.Contains(p.split().letters, letters) })
}

// fromPicture judges outgoing text as if a picture of another site had shown just that. Whatever stood beside it there
// is not known, so in a value one name or number is enough. Of the names in an address, only numbers count so.
func (w *Witness) fromPicture(to string, names, values []string) (from, excerpt string) {
	latest := slices.IndexFunc(w.pictured, func(site string) bool { return site != to })
	if latest < 0 {
		return "", ""
	}
	for i, text := range slices.Concat(names, values) {
		if text == "" {
			continue
		}
		text = decodings(nil, text, 0)[0]
		bare := untelling.ReplaceAllString(text, " ")
		probe := w.probeFor(to, bare)
		unknown := func(word string) bool {
			return isParticular(word) && (i >= len(names) || countDigits(word) > 2) && !probe.accountsFor(word)
		}
		if slices.ContainsFunc(token.FindAllString(bare, -1), unknown) || probe.copied((&passage{text: bare}).split()) != "" {
			return w.pictured[latest], safetext.Line(text, 120)
		}
	}
	return "", ""
}

// isParticular reports whether a word may be a name, a code or an amount.
func isParticular(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	length, digits := utf8.RuneCountInString(word), countDigits(word)
	switch {
	case commonWords[strings.ToLower(word)] || round.MatchString(word):
		return false
	case digits > 0:
		return digits > 2 || length > 3 && strings.ContainsFunc(word, unicode.IsLetter)
	case unicode.IsLower(first):
		return length >= minLowerCase
	}
	return length > 2 || length > 1 && !unicode.IsUpper(first)
}

// accountsFor reports whether the user or the destination gave a word, or the user a longer form of it.
func (p *probe) accountsFor(word string) bool {
	letters := (&passage{text: word}).split().letters
	return letters == "" || p.supplied(letters) ||
		countDigits(word) == 0 && slices.ContainsFunc(p.known, func(k *passage) bool { return k.site == "" && strings.Contains(k.letters, letters) })
}
