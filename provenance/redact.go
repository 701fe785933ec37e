package provenance

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// searcher returns the index of everything to redact, or nil if there is nothing.
func (s *Secrets) searcher() *index {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index == nil && len(s.needles)+len(s.hidden) > 0 {
		needles := slices.Concat(s.needles, s.codes)
		for _, h := range s.hidden {
			needles = append(needles, h.needles...)
		}
		s.index = newIndex(needles)
	}
	return s.index
}

// Empty reports whether there is nothing to redact.
func (s *Secrets) Empty() bool { return s.searcher() == nil }

// Redact replaces each secret with {{NAME}} and each hidden value with {{hidden}}. It sees through changes of case and
// spacing, any mix of percent, plus, JSON and HTML escapes, hex and base64, and a cut at an ellipsis.
// A secret of fewer than four bytes, a run of white space counting as one, is replaced only where it is a whole word.
// Redacting twice changes nothing more.
func (s *Secrets) Redact(text string) string {
	x := s.searcher()
	if x == nil {
		return text
	}
	return replace(text, x.find(text))
}

func replace(text string, hits []hit) string {
	if len(hits) == 0 {
		return text
	}
	var out strings.Builder
	done, last := 0, ""
	for _, h := range hits {
		if h.end <= done {
			continue
		}
		if h.start >= done || h.needle.name != last {
			out.WriteString(text[done:max(h.start, done)] + "{{" + h.needle.name + "}}")
		}
		done, last = h.end, h.needle.name
	}
	return out.String() + text[done:]
}

// Carried returns the names of the secrets that text holds, in any form that Redact would replace.
func (s *Secrets) Carried(text string) []string {
	x := s.searcher()
	if x == nil {
		return nil
	}
	var names []string
	for _, h := range x.find(text) {
		if name := h.needle.name; name != hiddenName && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// RedactJSON redacts the strings of a JSON document and leaves every other byte as it is. A key changes only if it holds
// a whole secret that could not be an ordinary key, so that a password such as "type" does not break the format.
// Input that is not JSON is redacted as text.
func (s *Secrets) RedactJSON(document []byte) []byte {
	x := s.searcher()
	if x == nil {
		return document
	}
	if !json.Valid(document) {
		return []byte(s.Redact(string(document)))
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for {
		start := bytes.IndexByte(document, '"')
		if start < 0 {
			return append(out.Bytes(), document...)
		}
		end := start + 1
		for ; document[end] != '"'; end++ {
			if document[end] == '\\' {
				end++
			}
		}
		out.Write(document[:start])
		literal, text := document[start:end+1], string(document[start+1:end])
		document = document[end+1:]
		if strings.Contains(text, `\`) {
			_ = json.Unmarshal(literal, &text) // the document is valid
		}
		hits := x.find(text)
		if bytes.HasPrefix(bytes.TrimLeft(document, " \t\r\n"), []byte(":")) {
			hits = slices.DeleteFunc(hits, func(h hit) bool { return h.cut || couldBeKey(h.needle.text) })
		}
		if len(hits) == 0 {
			out.Write(literal)
			continue
		}
		_ = encoder.Encode(replace(text, hits)) // a string always encodes
		out.Truncate(out.Len() - 1)
	}
}

func couldBeKey(text string) bool {
	return len(text) < minAnywhere || len(text) < 8 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_") == ""
}
