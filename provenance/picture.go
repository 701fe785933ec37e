package provenance

import (
	"regexp"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/internal/base/safetext"
)

// standIn is the placeholder of a secret or of another hidden value, which no picture shows.
var standIn = regexp.MustCompile(`\{\{[\w ]{1,40}\}\}`)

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

// fromPicture judges outgoing text as if a picture of another site had shown just that. A value may have had a label
// there, which makes one word or four digits telling. The names in an address, such as its path, have none.
func (w *Witness) fromPicture(to string, names, values []string) (from, excerpt string) {
	latest := slices.IndexFunc(w.pictured, func(site string) bool { return site != to })
	if latest < 0 {
		return "", ""
	}
	for i, text := range slices.Concat(names, values) {
		if len(text) < seedLength {
			continue
		}
		text = standIn.ReplaceAllString(decodings(nil, text, 0)[0], " ")
		shown := &passage{text: text, labelled: i >= len(names)}
		if excerpt = w.probeFor(to, text).copied(shown.split()); excerpt != "" {
			return w.pictured[latest], safetext.Line(excerpt, 120)
		}
	}
	return "", ""
}
