package snapshot

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Tokens estimates the size of a text for a model. It is calibrated to stay above the o200k tokenizer's count.
func Tokens(text string) int { return (weight(text) + unit - 1) / unit }

// unit is the weight of one token.
const unit = 20

// weight follows the way tokenizers split text: into words, groups of three digits, punctuation and spacing.
func weight(text string) int {
	total := 0
	for i := 0; i < len(text); {
		c, start := text[i], i
		switch {
		case isLower(c) || isUpper(c):
			i = skip(text, skip(text, i, isUpper), isLower)
			total += wordWeight(text[start:i])
		case isDigit(c):
			i = skip(text, i, isDigit)
			total += (i - start + 2) / 3 * unit
		case c == ' ':
			i = skip(text, i, func(c byte) bool { return c == ' ' })
			// One space joins the word or punctuation after it, but never a number.
			total += (i - start + 14) / 16 * unit
			if i == len(text) || isDigit(text[i]) {
				total += unit
			} else if text[i] >= utf8.RuneSelf {
				total += unit / 3
			}
		case c < utf8.RuneSelf:
			i++
			total += unit
			if start > 0 && isMark(c) && isMark(text[start-1]) {
				total -= unit / 4
			}
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			i += size
			total += runeWeight(r, size)
		}
	}
	return total
}

// wordWeight charges for length, and for the capitals and consonant clusters that mark a word as rare or random.
func wordWeight(word string) int {
	total, consonants := unit+max(len(word)-4, 0)*unit/5, 0
	for i := range len(word) {
		if consonants++; strings.IndexByte("aeiouy", word[i]|0x20) >= 0 {
			consonants = 0
		}
		switch {
		case i > 0 && isUpper(word[i]), consonants > 2, consonants == 2 && i == 1 && len(word) < 3:
			total += unit * 3 / 5
		case strings.IndexByte("jqxzk", word[i]|0x20) >= 0:
			total += unit / 2
		}
	}
	return total
}

func runeWeight(r rune, size int) int {
	switch {
	case r >= 0x4e00 && r <= 0x9fff, r >= 0xac00 && r <= 0xd7af:
		return unit * 5 / 4
	case r >= 0x3000 && r <= 0x30ff, r >= 0x2010 && r <= 0x2026, r >= 0xff01 && r <= 0xff1f:
		return unit
	case r >= 0x370 && r < 0x700:
		return unit / 2
	case r < 0x250, r >= 0x1e00 && r <= 0x1eff, unicode.In(r, unicode.Devanagari, unicode.Thai, unicode.Bengali, unicode.Tamil):
		return unit
	}
	return min(size, 3) * unit
}

func skip(text string, i int, in func(byte) bool) int {
	for i < len(text) && in(text[i]) {
		i++
	}
	return i
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }
func isMark(c byte) bool {
	return c > ' ' && c < utf8.RuneSelf && !isLower(c) && !isUpper(c) && !isDigit(c)
}
