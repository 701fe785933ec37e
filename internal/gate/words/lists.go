// Package words reads labels and the words of an address for signs of what they do. The words are data, in words.txt.
//
// Invariant: a word alone only makes the gate stricter. Where one supports an exemption, the request's structure must too.
package words

import (
	_ "embed"
	"slices"
	"strings"
)

//go:embed words.txt
var source string

type set map[string]bool

func (s set) any(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// list reads lists of words.txt into one set.
func list(names ...string) set {
	words := set{}
	for _, name := range names {
		_, text, found := strings.Cut(source, "\n["+name+"]\n")
		if !found {
			panic("words.txt has no list " + name)
		}
		text, _, _ = strings.Cut(text, "\n\n")
		for _, word := range labelWords(text) {
			words[word] = true
		}
	}
	return words
}

var (
	destructive          = list("destructive")
	destructiveLast      = list("destructive-last")
	everydayVerbs        = list("everyday")
	verbsWithObject      = list("with-object")
	finalVerbs           = list("final")
	finalVerbsWithObject = list("final-with-object")
	commitObjects        = list("objects")
	nounsToo             = list("nouns-too")
	indefinites          = list("indefinite")
	imperativeSigns      = list("imperative")
	fillerWords          = list("filler")
	complements          = list("complements")
	conjunctions         = list("conjunctions")
	leadIns              = list("lead-in")
	folderNames          = list("folders")
	topicWords           = list("topic")
	viewWords            = list("view")
	pageWords            = list("page")
	yes                  = list("yes")
	no                   = list("no")

	addressVerbs   = list("address-verbs", "destructive")
	addressSetters = list("address-setters")
	addressStates  = list("address-states", "objects")
	addressMakers  = list("address-makers")
	addressNouns   = list("address-nouns")
	addressReads   = list("address-reads")
	addressTopics  = list("address-topics")
	search         = list("search")
	showing        = list("showing")
	signIn         = list("sign-in")
	signInAddress  = list("sign-in-address")
	signOut        = list("sign-out")
	accountChange  = list("account-change")
	newWords       = list("new")
	failure        = list("failure")
	refusal        = list("refusal")
	success        = list("success")
)
