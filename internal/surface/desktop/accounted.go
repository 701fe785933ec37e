package desktop

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/internal/surface/desktop/saves"
)

// unaccounted lists the changed values that some files, just written, are not the save of.
//
// Files that show one of the values are the save of all. Otherwise a new file may be an export, and is the save of
// none. One that was there before is the save of all, but for a text that was written over and is plainly not in it.
func unaccounted(changed []*holding, files []saves.Written) []*holding {
	var texts []string
	rewritten, plain := false, true
	for _, file := range files {
		texts = append(texts, strings.ToLower(file.Text))
		rewritten, plain = rewritten || !file.New, plain && file.Text != "" && !escaped.MatchString(file.Text)
	}
	written := strings.Join(texts, "\n")
	// The writing has brought its own changes: a message, and the dialog that named the file.
	naming := slices.ContainsFunc(changed, func(h *holding) bool { return h.inDialog && h.namesOneOf(files) })
	changed = slices.DeleteFunc(slices.Clone(changed), func(h *holding) bool { return h.kind == caption || h.inDialog && naming })
	var missing []*holding
	for _, h := range changed {
		words := h.newWords()
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(written, word) }) {
			return nil
		}
		if plain && h.kind <= entry && h.was != "" && len(words) > 0 {
			missing = append(missing, h)
		}
	}
	if rewritten {
		return missing
	}
	return changed
}

var (
	wordPattern = regexp.MustCompile(`[a-z0-9]+|[^\x00-\x7f]+`)
	escaped     = regexp.MustCompile(`\\u[0-9a-fA-F]{4}|&#`)
)

func (h *holding) namesOneOf(files []saves.Written) bool {
	stem := func(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
	return slices.ContainsFunc(files, func(file saves.Written) bool { return h.kind == entry && stem(h.now) == stem(file.Path) })
}

// newWords is the first few words that a value has gained. A file may have them in another order or format.
func (h *holding) newWords() (words []string) {
	const most = 20
	was, now := h.was, h.now
	if h.kind == drawing {
		was, now = "", h.typed
	}
	known := map[string]bool{}
	for _, word := range wordPattern.FindAllString(strings.ToLower(was), -1) {
		known[word] = true
	}
	for _, word := range wordPattern.FindAllString(strings.ToLower(now), -1) {
		if !known[word] && len(words) < most {
			known[word], words = true, append(words, word)
		}
	}
	return words
}
