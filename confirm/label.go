package confirm

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	labelQuote = regexp.MustCompile(`“[^”]*”|„[^“]*“|«[^»]*»|"[^"]*"|「[^」]*」|‘[^’]*’`)
	labelPrice = regexp.MustCompile(`(?:\p{Sc}|\b(?:EUR|USD|GBP|CHF)) ?\d[\d.,]*|\d[\d.,]* ?(?:\p{Sc}|%|(?:EUR|USD|GBP|CHF|kr)\b|zł|руб|円|元|원)`)
	labelCount = regexp.MustCompile(`\(\s*\d[\d.,]*\s*\)`)
)

// Words that stand for what labelWords takes out of a label.
const (
	quotedWord = "_quoted"
	priceWord  = "_price"
	numberWord = "_number"
)

// labelWords reduces a label to lower-case words without accents, icons or punctuation.
func labelWords(label string) []string {
	var words []string
	for _, word := range strings.FieldsFunc(norm.NFD.String(strings.ToLower(label)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '_'
	}) {
		word = norm.NFC.String(strings.Map(func(r rune) rune {
			if r >= 0x300 && r <= 0x36f || unicode.Is(unicode.Variation_Selector, r) {
				return -1
			}
			return r
		}, word))
		if allDigits(word) {
			word = numberWord
		}
		if word != "" {
			words = append(words, word)
		}
	}
	return words
}

// ordersCommit reports whether a control's label tells the site to do something that lasts, rather than naming a page about it.
func ordersCommit(label string) bool {
	if len(label) > 400 {
		return false
	}
	label = norm.NFKC.String(label)
	if unquoted := labelQuote.ReplaceAllString(label, " "+quotedWord+" "); len(labelWords(unquoted)) > 1 {
		label = unquoted
	}
	counted := labelCount.MatchString(label)
	words := labelWords(labelPrice.ReplaceAllString(labelCount.ReplaceAllString(label, " "), " "+priceWord+" "))
	for len(words) > 1 && leadIns[words[0]] {
		words = words[1:]
	}
	if len(words) == 0 || counted && len(words) == 1 && folderNames[words[0]] {
		return false
	}
	if strings.ContainsFunc(strings.Join(words, ""), func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Katakana, unicode.Hiragana, unicode.Hangul)
	}) {
		return ordersCommitInCJK(words)
	}
	if len(words) > 10 || slices.ContainsFunc(words, func(w string) bool { return topicWords[w] }) ||
		len(words) <= 3 && slices.ContainsFunc(words, func(w string) bool { return viewWords[w] }) {
		return false
	}
	if commitPhrase.MatchString(strings.Join(words, " ")) || startsWithOrder(words) {
		return true
	}
	if i := slices.IndexFunc(words, func(w string) bool { return conjunctions[w] }); i > 0 && i <= 2 && startsWithOrder(words[i+1:]) {
		return true // "Accept and pay"
	}
	for len(words) > 1 && strings.HasPrefix(words[len(words)-1], "_") {
		words = words[:len(words)-1]
	}
	last := words[len(words)-1] // German and Dutch put the verb last
	return len(words) <= 6 && (finalVerbs[last] || finalVerbsWithObject[last] && slices.ContainsFunc(words, func(w string) bool { return commitObjects[w] }))
}

func startsWithOrder(words []string) bool {
	if len(words) == 0 {
		return false
	}
	verb, rest := words[0], words[1:]
	if len(rest) > 1 && indefinites[rest[0]] { // "Delete a repository" is a heading, and "Leave a comment" opens a form
		return false
	}
	if plainVerbs[verb] {
		return true
	}
	if !everydayVerbs[verb] && !verbsWithObject[verb] {
		return false
	}
	if len(rest) == 0 {
		return everydayVerbs[verb]
	}
	if slices.Contains(rest[:min(len(rest), 2)], priceWord) {
		return verb != "save" && verb != "order" // an advertisement, or a line in a list of orders
	}
	if everydayVerbs[verb] && len(rest) <= 5 && complements[rest[0]] && (verb != "save" || rest[0] != "with") {
		return true
	}
	known := func(w string) bool { return commitObjects[w] || fillerWords[w] || conjunctions[w] }
	if i := slices.IndexFunc(rest, func(w string) bool { return !known(w) }); i >= 0 {
		// A name may follow the object, as in "Cancel order A17" and "Send message to Ada", and a kind may precede it.
		named := i > 0 && commitObjects[rest[i-1]] && (complements[rest[i]] || strings.ContainsAny(rest[i], "0123456789"))
		return named || len(rest) <= 3 && commitObjects[rest[len(rest)-1]] && !nounsToo[verb]
	}
	if nounsToo[verb] {
		last := rest[len(rest)-1]
		return slices.ContainsFunc(rest, func(w string) bool { return imperativeSigns[w] }) ||
			verb != "order" && commitObjects[last] && !strings.HasSuffix(last, "s")
	}
	return everydayVerbs[verb] || slices.ContainsFunc(rest, func(w string) bool { return commitObjects[w] })
}

func ordersCommitInCJK(words []string) bool {
	text := strings.Join(slices.DeleteFunc(words, func(w string) bool { return strings.HasPrefix(w, "_") }), "")
	return len([]rune(text)) <= 20 && !cjkTopic.MatchString(text) && cjkOrder.MatchString(text)
}

var (
	tokenName = regexp.MustCompile(`(?i)nonce|csrf|xsrf|token|sectok|sesskey|sesc|signature|hmac|^_*(sig|hash|key|auth|form_?key|logout_?hash)$`)
	// pagingToken and filterName say which records to show, not what to do to them.
	pagingToken = regexp.MustCompile(`(?i)page|next|cursor|continuation|sync`)
	filterName  = regexp.MustCompile(`(?i)status$|state$|^(view|filter|sort|order|orderby|folder|tab|label|tag|category|redirect.*|return.*|.*referer)$`)
	nameBreaks  = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

// commitWord reports whether a name or a value in a URL is a verb that commits.
func commitWord(word string) bool { return urlVerbs[strings.ToLower(strings.TrimSpace(word))] }

// commitOperation is commitWord for the name of an operation, such as delete-comment, bulkDelete or trashcomment.
func commitOperation(name string) bool {
	words := nameBreaks.FindAllString(name, -1)
	if len(words) == 0 || len(words) > 4 || slices.ContainsFunc(words, func(w string) bool { return readingWords[strings.ToLower(w)] }) {
		return false
	}
	if commitWord(words[0]) || commitWord(words[len(words)-1]) {
		return true
	}
	name = strings.ToLower(name)
	for i := 3; i < len(name); i++ {
		if urlVerbs[name[:i]] && commitObjects[name[i:]] {
			return true
		}
	}
	return false
}

// tokenedVerb reports whether a GET carries a token against forgery along with a verb that commits. Sites protect only
// what changes something, but they also put the token on searches, so a verb that the agent typed does not count.
func (m *parsed) tokenedVerb(typed func(string) bool) bool {
	hasToken := slices.ContainsFunc(m.query, func(f field) bool {
		return f.value != "" && tokenName.MatchString(f.name) && !pagingToken.MatchString(f.name)
	})
	if m.method != http.MethodGet && m.method != http.MethodHead || !hasToken {
		return false
	}
	if segments := resolvedSegments(sentPath(m.URL)); len(segments) > 0 && commitWord(wordSeparators.Replace(segments[len(segments)-1])) {
		return true
	}
	return slices.ContainsFunc(m.query, func(f field) bool {
		leaf := leafName(f.name)
		if commitWord(leaf) && f.value != "0" && f.value != "false" {
			return true
		}
		if selectorName.MatchString(strings.TrimRight(leaf, "0123456789")) && leaf != "type" && leaf != "kind" {
			return commitOperation(f.value) // typing the word somewhere does not make action=delete a search
		}
		return commitWord(f.value) && !filterName.MatchString(f.name) && (typed == nil || !typed(f.value))
	})
}
