package words

import (
	"regexp"
	"slices"
	"strings"
)

var nameParts = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|[\p{Lo}\p{Lm}]+`)

// Split returns the words of a name such as bulkDelete or delete_item, as the lists spell them.
func Split(name string) []string {
	return labelWords(strings.Join(nameParts.FindAllString(name, -1), " "))
}

// Changes reports whether a word, as a whole, is a verb that changes something.
func Changes(word string) bool {
	word = strings.ToLower(strings.TrimSpace(word))
	return addressVerbs[word] || addressNouns[word]
}

// Verb is how surely a name in an address orders a change.
type Verb int

// The degrees.
const (
	NoVerb   Verb = iota
	NounToo       // it may also name a page, as archive does
	OnlyVerb      // it names nothing else
)

// Operation reads a name such as delete, delete-comment, bulkDelete or trashcomment, of up to a number of words.
func Operation(name string, most int) Verb {
	parts := Split(name)
	if n := len(parts); most > 1 && n > 1 && n <= 3 && addressSetters[parts[0]] && addressStates[parts[n-1]] {
		return OnlyVerb
	}
	if len(parts) == 0 || len(parts) > most || addressReads.any(parts) || topicWords.any(parts) {
		return NoVerb
	}
	ends := []string{parts[0], parts[len(parts)-1], strings.Join(parts, "")}
	for i, whole := 3, parts[0]; i < len(whole); i++ {
		if commitObjects[whole[i:]] {
			ends = append(ends, whole[:i])
		}
	}
	switch {
	case addressVerbs.any(ends):
		return OnlyVerb
	case addressNouns.any(ends):
		return NounToo
	}
	return NoVerb
}

// ChangingOperation reports whether the name of an operation holds a verb that changes something.
func ChangingOperation(name string) bool { return Operation(name, 4) != NoVerb }

// NamesCommit reports whether a tool's name is an order to commit. Unlike a label, it may begin with a noun that is a
// verb as well, as order_status does.
func NamesCommit(name string) bool {
	parts := Split(name)
	return !addressReads.any(parts) && Label(strings.Join(parts, " ")) != Neutral
}

// Makes reports whether a name leads with a verb that makes something out of what was entered.
func Makes(name string) bool {
	parts := Split(name)
	return len(parts) > 0 && len(parts) <= 3 && addressMakers[parts[0]] && !addressReads.any(parts) && !viewWords.any(parts)
}

// Topic reports whether a path's segment heads pages about things, as docs does.
func Topic(segment string) bool { return addressTopics[segment] }

// Searches reports whether a label or an address speaks of searching.
func Searches(text string) bool { return search.in(text) }

// Shows reports whether a label is nothing but an order to show something, such as "Preview".
func Shows(label string) bool { return showing[strings.Join(labelWords(label), " ")] }

// SignsIn reports whether a label or an address speaks of signing in.
func SignsIn(text string) bool { return signIn.in(text) }

// OnlySignsIn reports whether a name is a word for signing in, and nothing more.
func OnlySignsIn(name string) bool { return signIn[strings.Join(Split(name), "")] }

// Renews reports whether a password field's name or label says that it takes a new one.
func Renews(text string) bool { return newWords.in(text) }

// Fails reports whether a message speaks of a failure.
func Fails(message string) bool { return failure.in(message) || cjkFailure.MatchString(message) }

// Refuses is Fails with the milder words in which a page turns an entry down.
func Refuses(message string) bool { return Fails(message) || refusal.in(message) }

// Succeeds reports whether a message has a word of success. Only one that does not also refuse means it.
func Succeeds(message string) bool { return success.in(message) }

// Authenticates is SignsIn for an address, with the words that do not always mean it, such as session.
func Authenticates(address string) bool { return signIn.in(address) || signInAddress.in(address) }

// LeadsToSignIn reports whether a label or an address names something that rightly ends at a sign-in page.
func LeadsToSignIn(text string) bool { return signOut.in(text) }

// ChangesAccount reports whether a label or an address speaks of making, recovering or changing an account.
func ChangesAccount(text string) bool { return accountChange.in(text) }

// in looks for a word of the set, which a text may write as two: "Sign in", sign_in.
func (s set) in(text string) bool {
	parts := Split(text)
	for i, part := range parts {
		if s[part] || i > 0 && s[parts[i-1]+part] {
			return true
		}
	}
	return slices.ContainsFunc(labelWords(text), func(word string) bool { return s[word] })
}
