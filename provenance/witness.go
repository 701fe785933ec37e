package provenance

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/browseragent/browseragent/internal/base/hostname"
	"github.com/browseragent/browseragent/internal/base/safetext"
)

// Witness remembers what the user said and what each site showed the model, so that a value can be traced to its source.
// It finds copies, not paraphrases. The zero value is ready and safe for concurrent use.
type Witness struct {
	mu    sync.Mutex
	said  []*passage // oldest first; the user's have no site
	sizes map[string]int

	pictured []string // the sites that the model has seen pictures of, the latest first
}

const (
	maxWitnessed = 4 << 20 // bytes of text; beyond this, whoever has said most loses their oldest passage
	maxPassage   = 1 << 20
	passageCost  = 256 // charged on top of the text, which bounds the number of passages
)

// Told records the user's own words: the request, preferences and answers.
func (w *Witness) Told(text string) { w.record("", text) }

// Saw records text that the model was shown from a URL. A source with no site, such as a file, goes by its own name.
func (w *Witness) Saw(source, text string) {
	name, isSite := nameOf(source)
	if isSite {
		text += "\n" + source
	}
	w.record(name, text)
}

func nameOf(source string) (name string, isSite bool) {
	u, _ := url.Parse(source)
	site := hostname.SiteOf(u)
	return cmp.Or(site, safetext.Line(source, 80), "a page"), site != ""
}

func (w *Witness) record(site, text string) {
	if len(text) > maxPassage {
		text = strings.Clone(text[:maxPassage])
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if slices.ContainsFunc(w.said, func(p *passage) bool { return p.site == site && p.text == text }) {
		return
	}
	if w.sizes == nil {
		w.sizes = map[string]int{}
	}
	w.said = append(w.said, &passage{site: site, text: text})
	w.sizes[site] += len(text) + passageCost
	for {
		total, largest := 0, site
		for other, size := range w.sizes {
			if total += size; size > w.sizes[largest] {
				largest = other
			}
		}
		if total <= maxWitnessed {
			return
		}
		i := slices.IndexFunc(w.said, func(p *passage) bool { return p.site == largest })
		if w.sizes[largest] -= len(w.said[i].text) + passageCost; w.sizes[largest] == 0 {
			delete(w.sizes, largest)
		}
		w.said = slices.Delete(w.said, i, i+1)
	}
}

// Origin says where a value came from, whatever its case and punctuation: from the user if their words contain it,
// else from the first site that showed it, else from nowhere known. An amount is the user's only as they gave it.
func (w *Witness) Origin(value string) (site string, fromUser bool) {
	letters := (&passage{text: value}).split().letters
	if letters == "" {
		return "", false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.said {
		fits := func(from, to int32) bool {
			return p.site != "" || !otherAmount(value, p.text[:from], p.text[from:to], p.text[to:])
		}
		if (p.site == "" || site == "") && p.split().hasWords(letters, fits) {
			if p.site == "" {
				return "", true
			}
			site = p.site
		}
	}
	return site, false
}

// Carried reports text that was read on one site and is being put into a field of another, when neither the user nor
// the destination supplied it. It returns that site and the text as the site showed it, or two empty strings.
// After SawPicture, it also reports text that may have been read in one.
func (w *Witness) Carried(text string, to *url.URL) (from, excerpt string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	site := hostname.SiteOf(to)
	if from, excerpt = w.carried(site, text); from != "" {
		return from, excerpt
	}
	return w.fromPicture(site, nil, []string{text})
}

// CarriedInURL is Carried for every part of a URL that its author is free to choose.
// A URL that is exactly as a page or the user wrote it carries nothing.
func (w *Witness) CarriedInURL(to *url.URL) (from, excerpt string) {
	if to == nil {
		return "", ""
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	site := hostname.SiteOf(to)
	labels := ""
	if host := to.Hostname(); len(host) > len(site) && !strings.Contains(site, ":") {
		labels = host[:len(host)-len(site)]
	} else if strings.HasSuffix(host, ".localhost") {
		labels = strings.TrimSuffix(host, "localhost")
	}
	names := []string{to.User.String(), labels, to.Opaque, to.EscapedPath(), to.EscapedFragment()}
	var values []string // a text may be spread over several parameters
	for pair := range strings.SplitSeq(to.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		names, values = append(names, name), append(values, value)
	}
	whole := strings.Join([]string{to.User.String(), labels, to.Opaque, to.EscapedPath(), to.RawQuery, to.EscapedFragment()}, " ")
	if from, excerpt = w.carried(site, whole, strings.Join(values, "")); from == "" {
		from, excerpt = w.fromPicture(site, names, values)
	}
	if from != "" && slices.ContainsFunc(w.said, func(p *passage) bool { return hasURL(p.text, to) }) {
		return "", ""
	}
	return from, excerpt
}

// hasURL reports whether text has the whole of a URL, with or without its scheme and its percent-encoding.
func hasURL(text string, u *url.URL) bool {
	_, written, _ := strings.Cut(u.String(), "://")
	written = strings.TrimSuffix(written, "/")
	decoded, _ := url.PathUnescape(written)
	for _, form := range []string{written, decoded} {
		for rest := text; form != ""; {
			before, after, found := strings.Cut(rest, form)
			if !found {
				break
			}
			tail := strings.TrimLeft(after, "/.,;:!?")
			if (before == "" || !isAlphanumeric(before[len(before)-1]) && !strings.ContainsAny(before[len(before)-1:], ".-")) &&
				(tail == "" || tail[0] <= ' ' || strings.ContainsAny(tail[:1], "\"'<>)]`") || tail[0] >= 0x80) {
				return true
			}
			rest = after
		}
	}
	return false
}

func (w *Witness) carried(to string, texts ...string) (from, excerpt string) {
	if !slices.ContainsFunc(w.said, func(p *passage) bool { return p.isForeignTo(to) }) {
		return "", ""
	}
	probe := w.probeFor(to, texts...)
	for _, p := range w.said {
		if p.isForeignTo(to) {
			if found := probe.copied(p.split()); len(found) > len(excerpt) {
				from, excerpt = p.site, found
			}
		}
	}
	return from, safetext.Line(excerpt, 120)
}

// probeFor is the probe of text that goes to a site, with what the user or that site supplied excused.
func (w *Witness) probeFor(to string, texts ...string) *probe {
	probe := newProbe(texts)
	for _, p := range w.said {
		if !p.isForeignTo(to) {
			probe.excuse(p.split())
		}
	}
	return probe
}
