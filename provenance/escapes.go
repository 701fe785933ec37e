package provenance

import (
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// reading is one way to take the text at some offset as a single character.
type reading struct {
	char rune
	end  int
}

// maxLayers is how many escapings may be stacked, as in a URL inside a URL inside JSON.
const maxLayers = 3

// startsEscape reports whether a byte can stand for something other than itself.
func startsEscape(b byte) bool {
	return b == '%' || b == '\\' || b == '&' || b == '+' || b >= utf8.RuneSelf
}

// readings appends every way to read one character at text[at:]: as it stands, and through up to layers of percent,
// plus, backslash and HTML escapes. Nothing is decided here, so a secret that itself holds "%41" or "\n" is still found.
func readings(out []reading, text string, at, layers int) []reading {
	if at >= len(text) {
		return out
	}
	first := len(out)
	char, size := utf8.DecodeRuneInString(text[at:])
	out = append(out, reading{char, at + size})
	from := first
	for left := layers - 1; left >= 0 && from < len(out); left-- {
		to := len(out)
		for _, lead := range out[from:to] {
			out = unescape(out, text, lead, left)
		}
		kept := out[:to]
		for _, r := range out[to:] {
			if !slices.Contains(kept[first:], r) {
				kept = append(kept, r)
			}
		}
		out, from = kept, to
	}
	return out
}

// unescape appends the characters that an escape starting with lead can stand for.
func unescape(out []reading, text string, lead reading, layers int) []reading {
	switch lead.char {
	case '+':
		return append(out, reading{' ', lead.end})
	case '%':
		if b, ok := hexAt(text, lead.end, 2); ok {
			return appendByte(out, text, reading{b, lead.end + 2})
		}
		return appendUTF16(out, text, lead.end)
	case '\\':
		if b, ok := hexAt(text, lead.end+1, 2); ok && text[lead.end]|0x20 == 'x' {
			return appendByte(out, text, reading{b, lead.end + 3})
		}
		var buffer [8]reading
		for _, next := range readingsAfter(buffer[:0], text, lead.end, layers) {
			if i := strings.IndexRune(`"'\/nrtbf`, fold(next.char)); i >= 0 {
				out = append(out, reading{rune("\"'\\/\n\r\t\b\f"[i]), next.end})
			}
		}
		return appendUTF16(out, text, lead.end)
	case '&':
		return appendEntity(out, text, lead.end)
	}
	return out
}

// readingsAfter is readings for the second character of a backslash escape, which is seldom escaped itself.
func readingsAfter(out []reading, text string, at, layers int) []reading {
	if at < len(text) && !startsEscape(text[at]) {
		return append(out, reading{rune(text[at]), at + 1})
	}
	return append(out, readings(nil, text, at, layers)...)
}

func hexAt(text string, at, digits int) (rune, bool) {
	if at+digits > len(text) {
		return 0, false
	}
	var value rune
	for _, b := range []byte(text[at : at+digits]) {
		switch {
		case b >= '0' && b <= '9':
			value = value<<4 | rune(b-'0')
		case b|0x20 >= 'a' && b|0x20 <= 'f':
			value = value<<4 | rune(b|0x20-'a'+10)
		default:
			return 0, false
		}
	}
	return value, true
}

// appendByte takes an escaped byte as Latin-1, and also as the start of a UTF-8 sequence of escaped bytes.
func appendByte(out []reading, text string, b reading) []reading {
	out = append(out, b)
	sequence, end := append(make([]byte, 0, utf8.UTFMax), byte(b.char)), b.end
	for !utf8.FullRune(sequence) {
		rest, ok := strings.CutPrefix(text[end:], "%")
		for ok && strings.HasPrefix(rest, "25") {
			rest = rest[2:]
		}
		if !ok {
			rest, ok = strings.CutPrefix(rest, `\x`)
		}
		next, isHex := hexAt(rest, 0, 2)
		if !ok || !isHex {
			return out
		}
		sequence, end = append(sequence, byte(next)), len(text)-len(rest)+2
	}
	if char, size := utf8.DecodeRune(sequence); size > 1 {
		out = append(out, reading{char, end})
	}
	return out
}

// appendUTF16 reads uXXXX, and the escaped second half of a surrogate pair.
func appendUTF16(out []reading, text string, at int) []reading {
	char, ok := hexAt(text, at+1, 4)
	if !ok || text[at]|0x20 != 'u' {
		return out
	}
	end := at + 5
	if utf16.IsSurrogate(char) {
		gap := strings.Index(strings.ToLower(text[end:min(end+12, len(text))]), "ud")
		low, ok := hexAt(text, end+gap+1, 4)
		if gap < 1 || !ok {
			return out
		}
		char, end = utf16.DecodeRune(char, low), end+gap+5
	}
	return append(out, reading{char, end})
}

// appendEntity reads the rest of an HTML character reference, whose # and ; may be percent-encoded.
func appendEntity(out []reading, text string, at int) []reading {
	start, numeric := skipMark(text, at, '#')
	end := start
	for end < len(text) && end-start < 32 && isAlphanumeric(text[end]) {
		end++
	}
	name := text[start:end]
	end, closed := skipMark(text, end, ';')
	if !closed || name == "" {
		return out
	}
	if numeric {
		base := 10
		if name[0]|0x20 == 'x' {
			name, base = name[1:], 16
		}
		if char, err := strconv.ParseInt(name, base, 32); err == nil {
			out = append(out, reading{rune(char), end})
		}
		return out
	}
	for _, spelling := range []string{name, strings.ToLower(name)} {
		decoded := html.UnescapeString("&" + spelling + ";")
		if char, size := utf8.DecodeRuneInString(decoded); size == len(decoded) {
			return append(out, reading{char, end})
		}
	}
	return out
}

// skipMark steps over a character that is plain or percent-encoded any number of times.
func skipMark(text string, at int, mark byte) (int, bool) {
	if at < len(text) && text[at] == mark {
		return at + 1, true
	}
	if at < len(text) && text[at] == '%' {
		digits := at + 1
		for strings.HasPrefix(text[digits:], "25") {
			digits += 2
		}
		if b, ok := hexAt(text, digits, 2); ok && b == rune(mark) {
			return digits + 2, true
		}
	}
	return at, false
}

func isAlphanumeric(b byte) bool { return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' }

// fold maps every case of a letter to one, and all white space to a space.
func fold(r rune) rune {
	switch {
	case r >= 'A' && r <= 'Z':
		return r | 0x20
	case r > ' ' && r < utf8.RuneSelf:
		return r
	case unicode.IsSpace(r):
		return ' '
	}
	return unicode.ToLower(unicode.ToUpper(r))
}
