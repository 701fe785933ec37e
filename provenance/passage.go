package provenance

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// passage is a text, and the same text reduced to its letters and digits so that spacing and case do not hide a copy.
type passage struct {
	site, text string
	ready      bool
	letters    string
	words      []word
}

func (p *passage) isForeignTo(site string) bool { return p.site != "" && p.site != site }

// word is a run of letters and digits, or one character of a script that is written without spaces.
type word struct {
	start, end int32 // in letters
	from, to   int32 // in text
}

// split fills in the letters and words on first use. Most runs stay on one site and never need them.
func (p *passage) split() *passage {
	if p.ready {
		return p
	}
	letters := make([]byte, 0, len(p.text))
	open := false
	for at, r := range p.text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			open = open && unicode.IsMark(r)
			continue
		}
		alone := r >= 0x2e80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		if !open || alone {
			p.words = append(p.words, word{start: int32(len(letters)), from: int32(at)})
		}
		size := utf8.RuneLen(r)
		if size > 1 && !alone && !unicode.Is(unicode.Hangul, r) { // accents and width make no difference
			if base := norm.NFKD.PropertiesString(p.text[at:]).Decomposition(); base != nil {
				r, _ = utf8.DecodeRune(base)
			}
		}
		letters = utf8.AppendRune(letters, fold(r))
		last := &p.words[len(p.words)-1]
		last.end, last.to, open = int32(len(letters)), int32(at+size), !alone
	}
	p.letters, p.ready = string(letters), true
	return p
}

// within returns the words that lie wholly in letters[start:end].
func (p *passage) within(start, end int) []word {
	words := p.words[sort.Search(len(p.words), func(i int) bool { return int(p.words[i].start) >= start }):]
	return words[:sort.Search(len(words), func(i int) bool { return int(words[i].end) > end })]
}

// around returns the word that holds letters[at].
func (p *passage) around(at int) word {
	return p.words[sort.Search(len(p.words), func(i int) bool { return int(p.words[i].end) > at })]
}

// hasWords reports whether some run of whole words consists of exactly these letters, and fits, unless that is nil.
// fits is given the run's place in the text.
func (p *passage) hasWords(letters string, fits func(from, to int32) bool) bool {
	for at := 0; ; at++ {
		i := strings.Index(p.letters[at:], letters)
		if i < 0 {
			return false
		}
		at += i
		end := at + len(letters)
		if first, last := p.around(at), p.around(end-1); int(first.start) == at && int(last.end) == end && (fits == nil || fits(first.from, last.to)) {
			return true
		}
	}
}
