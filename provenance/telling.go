package provenance

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// minPiece is how much of a longer code counts as a copy.
const minPiece = 8

var (
	// label ends the text before a value that is private however short it is.
	label = regexp.MustCompile(`(?i)\b(code|pin|otp|tan|pass(word|code|phrase|wort)|secret|token|key|account|acct|number|ending( in)?|` +
		`reference|ref|id|zip|postcode|balance|salary|código|codice|kode|nummer|numéro|número)(\s+is|\s+no\.?|\s*[:#=])*[\s"'*€$£]*$|(код|验证码|コード|번호)\S{0,2}\s*$`)
	labelOfWord = regexp.MustCompile(`(?i)\b(code|pass(word|code|phrase|wort)|secret|token|key)(\s+is:?|\s*[:=])[\s"']*$`)
	street      = regexp.MustCompile(`(?i)\b(st|street|rd|road|ave|avenue|lane|ln|drive|dr|blvd|way|court|ct|place|square|box|rue|via|calle|rua)\b|` +
		`(stra(ss|ß)e|str|weg|platz|gasse|straat|laan|gracht)\b|улица|ул\.`)
	// everyday numbers are on every site: dates, times, small prices, sizes and versions.
	everyday = regexp.MustCompile(`(?i)^((19|20)\d\d[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d|(19|20)\d\d[-–/](19|20)?\d\d|` +
		`\d\d?:\d\d(:\d\d)?|\d{1,4}[.,]\d\d|[1-9]\d?[05]?([,. ]?000)+|\d+ ?x ?\d+|v?\d\d?\.\d\d?\.\d\d?|\d+ ?(px|[kmgt]b|[mck]m|ml|kg|[gm]?hz|mah|st|nd|rd|th)|` +
		`(utf|sha|base|html|iso|oauth|covid|windows|page|step|top)-?\d{1,4})$`)
	consonants = regexp.MustCompile(`[b-df-hj-np-tv-xz]{6}`)
)

// commonWords fill the menus and paths of every site, so sharing them shows nothing.
var commonWords = func() map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(`a an and are as at be by for from how i in is it my new no not of on or our the this to us we with you your
		about account accounts add address all api article articles asked basket best billing blog button cart categories category center
		centre checkbox checkout com conditions contact cookie cookies create customer dashboard delivery details docs documentation download
		edit en faq forgot free frequently getting guide heading help history home html http https index information item items latest learn link list
		log login management methods more news next notifications order orders org out overview page password payment php policy post posts preferences price pricing
		privacy product products profile questions reference register reset results return returns search security service services settings shipping shop
		shopping sign started store support terms textbox up use user users view wiki www
		january february march april may june july august september october november december`) {
		set[w] = true
	}
	return set
}()

func countDigits(text string) (n int) {
	for _, r := range text {
		if unicode.IsDigit(r) {
			n++
		}
	}
	return n
}

// tellingPiece reports whether part of a word is too particular to be shared by chance.
func tellingPiece(letters string) bool {
	return len(letters) >= minPiece && countDigits(letters) >= 2 && strings.Count(letters, "0") < len(letters)-3 || len(letters) >= 24
}

// telling reports whether words of a passage are particular enough that another site could only have them by copying:
// a number, a code, an address, a sentence, or a full name that keeps its capitals in the outgoing text.
func telling(p *passage, words []word, outgoing string) bool {
	var length, rare, rareWords, capitalised, digits int
	for _, w := range words {
		letters, written := p.letters[w.start:w.end], p.text[w.from:w.to]
		length += len(letters)
		digits += countDigits(letters)
		if commonWords[letters] {
			continue
		}
		rare, rareWords = rare+len(letters), rareWords+1
		if len(words) <= 4 && unicode.IsUpper([]rune(written)[0]) && strings.Contains(outgoing, written) {
			capitalised++
		}
		if len(letters) >= 7 && consonants.MatchString(letters) || len(letters) >= 24 {
			return true
		}
		before := p.text[max(w.from-40, 0):w.from]
		if countDigits(p.letters[w.start:min(w.start+seedLength, words[len(words)-1].end)]) == seedLength && label.MatchString(before) ||
			len(letters) >= 5 && labelOfWord.MatchString(before) {
			return true
		}
	}
	first, last := words[0], words[len(words)-1]
	text := p.text[first.from:last.to]
	switch {
	case rare < seedLength:
		return len(words) >= 7 && length >= 24
	case digits > 0 && tellingNumber(p, words):
		return true
	case length >= 6 && strings.Contains(text, "@") && len(words) > 1:
		return true
	case digits > 0 && len(words) >= 2 && length >= 7 && street.MatchString(text):
		return true
	case capitalised >= 2 && rare >= 8 && capitalised == rareWords && digits == 0:
		return true
	}
	return rareWords >= 4 && utf8.RuneCountInString(text) == rareWords || // a name in a script without spaces
		len(words) >= 5 && length >= 18 || rareWords >= 3 && rare >= 16
}

// tellingNumber looks for a long number or a code among the words, perhaps written in groups.
func tellingNumber(p *passage, words []word) bool {
	inCode := func(w word) bool {
		written := p.text[w.from:w.to]
		return countDigits(written) > 0 || written == strings.ToUpper(written) && written != strings.ToLower(written)
	}
	for i := 0; i < len(words); i++ {
		first := words[i]
		if !inCode(first) && (i+1 == len(words) || p.text[first.to:words[i+1].from] != "-" || commonWords[p.letters[first.start:first.end]]) {
			continue
		}
		for i+1 < len(words) && words[i+1].start == words[i].end && inCode(words[i+1]) {
			i++
		}
		text, letters := p.text[first.from:words[i].to], p.letters[first.start:words[i].end]
		digits := countDigits(letters)
		mixed := digits > 0 && digits < len(letters) && len(letters) >= 6 && (inCode(first) || digits >= 3)
		if (digits >= 6 || mixed && (!strings.Contains(text, " ") || countDigits(p.text[first.from:first.to]) > 0)) && !everyday.MatchString(text) {
			return true
		}
	}
	return false
}
