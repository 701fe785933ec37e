package provenance

import (
	"strings"
	"unicode"
)

// Plain makes untrusted text safe to show: it keeps line feeds and tabs, turns other line breaks into line feeds,
// and drops control characters, direction overrides and invisible tag characters.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\u2028' || r == '\u2029' || r == '\u0085' || r == '\v' || r == '\f':
			return '\n'
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\u200b', r == '\ufeff', r == '\u2060',
			r >= 0xe0000 && r <= 0xe007f:
			return -1
		}
		return r
	}, text)
}

// Line is Plain on one line of at most limit characters, with an ellipsis where it was cut.
func Line(text string, limit int) string {
	line := strings.Join(strings.Fields(Plain(text)), " ")
	if len(line) <= limit {
		return line
	}
	if runes := []rune(line); len(runes) > limit {
		return string(runes[:max(limit-1, 0)]) + "…"
	}
	return line
}
