package confirm

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

type bodyFormat int

const (
	noBody bodyFormat = iota
	formBody
	multipartBody
	jsonBody
	textBody // one field named "body"
	graphQLBody
	binaryBody
)

// maxSentBytes is the largest body that may leave. Files from disk do not count, as the gate never holds their bytes.
const maxSentBytes = 32 << 20

// A body beyond these bounds is opaque.
const (
	maxBodyBytes  = 16 << 20
	maxBodyFields = 20000
	maxJSONDepth  = 64
)

var (
	looksLikeForm = regexp.MustCompile(`^[\w.%\[\]$:+*-]+=[^&\n]*(&[\w.%\[\]$:+*-]+(=[^&\n]*)?)*&?$`)
	// semicolonPair is a second field to the servers that also split forms at semicolons.
	semicolonPair = regexp.MustCompile(`;[\w.%\[\]-]+=`)
	// socketIOPrefix is the packet type, namespace and acknowledgement number before an event's JSON.
	socketIOPrefix = regexp.MustCompile(`^4\d(/[\w/-]*,)?\d*\[`)
)

func (m *parsed) readBody() {
	m.opaque = m.opaque || semicolonPair.MatchString(m.URL.RawQuery)
	if len(m.Body) == 0 {
		return
	}
	if len(m.Body) > maxSentBytes {
		m.format, m.opaque = binaryBody, true
		return
	}
	var err error
	if m.content, err = decompress(m.Body, m.headerValues("Content-Encoding")); err != nil {
		m.format, m.opaque = binaryBody, true
		return
	}
	types := m.headerValues("Content-Type")
	media, params, err := mime.ParseMediaType(strings.Join(types, ","))
	charset := strings.ToLower(params["charset"])
	if len(types) > 0 && types[0] != "" && err != nil ||
		!slices.Contains([]string{"", "utf-8", "utf8", "us-ascii", "iso-8859-1", "windows-1252"}, charset) {
		m.opaque = true
	}
	isForm := media == "application/x-www-form-urlencoded"
	text := strings.TrimPrefix(string(m.content), "\ufeff")
	if prefix := socketIOPrefix.FindString(text); prefix != "" && m.method == methodFrame {
		text = text[len(prefix)-1:]
	}
	trimmed := strings.TrimSpace(text)
	switch {
	case media == "multipart/form-data":
		m.readMultipart(params["boundary"])
	case binary(m.content) && (!isForm || bytes.IndexByte(m.content, 0) >= 0):
		m.format, m.opaque = binaryBody, true
		m.extra = append(m.extra, strings.ToValidUTF8(text, " "))
	case (strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")) && json.Valid([]byte(text)):
		m.readJSON(text)
		m.opaque = m.opaque || isForm && strings.Contains(text, "=") // it is a form as well
	case isForm, !strings.HasSuffix(media, "json") && looksLikeForm.MatchString(text):
		m.format, m.fields = formBody, formFields(text)
		m.opaque = m.opaque || semicolonPair.MatchString(text)
	default:
		m.format, m.fields = textBody, []field{{name: "body", value: text}}
		if media == "application/graphql" {
			m.format = graphQLBody
		}
		m.opaque = m.opaque || strings.HasSuffix(media, "json") && !json.Valid(m.content) || strings.HasPrefix(media, "multipart/")
	}
	if len(m.fields) > maxBodyFields {
		m.fields, m.opaque = m.fields[:maxBodyFields], true
		m.extra = append(m.extra, validText(percentDecode(text)))
	}
}

func binary(content []byte) bool { return !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 }

// decompress also opens gzip that no header declares, as beacons cannot set one.
func decompress(body []byte, encodings []string) ([]byte, error) {
	var reader io.Reader
	var err error
	switch encoding := strings.ToLower(strings.TrimSpace(strings.Join(encodings, ","))); {
	case encoding == "gzip", encoding == "x-gzip", encoding == "" && bytes.HasPrefix(body, []byte{0x1f, 0x8b, 8}):
		reader, err = gzip.NewReader(bytes.NewReader(body))
	case encoding == "deflate":
		if reader, err = zlib.NewReader(bytes.NewReader(body)); err != nil {
			reader, err = flate.NewReader(bytes.NewReader(body)), nil
		}
	case encoding == "", encoding == "identity":
		return body, nil
	default:
		err = errors.New("unknown content encoding")
	}
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(reader, maxBodyBytes+1))
	if len(content) > maxBodyBytes {
		return nil, errors.New("too large")
	}
	return content, err
}

// readMultipart accepts an incomplete body if an empty file explains it: Chrome names a file from disk and omits its bytes.
func (m *parsed) readMultipart(boundary string) {
	m.format = multipartBody
	reader := multipart.NewReader(bytes.NewReader(m.content), boundary)
	explained, sound := !m.Incomplete, !m.opaque || m.Incomplete && !semicolonPair.MatchString(m.URL.RawQuery)
	for len(m.fields) <= maxBodyFields {
		part, err := reader.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a body that was cut short
			break
		}
		var content []byte
		if err == nil {
			content, err = io.ReadAll(part)
		}
		if err != nil {
			sound = false
			m.extra = append(m.extra, strings.ToValidUTF8(string(m.content), " "))
			break
		}
		dispositions := part.Header.Values("Content-Disposition")
		disposition, params, err := mime.ParseMediaType(strings.Join(dispositions, ","))
		sound = sound && err == nil && disposition == "form-data" && part.Header.Get("Content-Transfer-Encoding") == ""
		f := field{name: validText(params["name"])}
		if name, isFile := params["filename"]; !isFile {
			f.value = validText(string(content))
		} else {
			f.value, f.file, f.size = validText(name), true, int64(len(content))
			if m.Incomplete && name != "" && len(content) == 0 {
				f.size, explained = -1, true
			}
			if len(content) > 0 && !binary(content) {
				m.extra = append(m.extra, string(content))
			}
		}
		m.fields = append(m.fields, f)
	}
	m.opaque = !sound || !explained
}

// readJSON flattens a valid document. It walks tokens, since a map would lose the order and hide repeated keys.
func (m *parsed) readJSON(text string) {
	m.format, m.numbers = jsonBody, map[string]bool{}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	budget := maxBodyBytes // for names, which repeat their parents'
	var walk func(name string, depth int) bool
	walk = func(name string, depth int) bool {
		token, err := decoder.Token()
		if budget -= len(name); err != nil || depth > maxJSONDepth || budget < 0 || len(m.fields) >= maxBodyFields {
			return false
		}
		value := "null"
		switch token := token.(type) {
		case string:
			value = token
		case bool:
			value = strconv.FormatBool(token)
		case json.Number:
			value, m.numbers[name] = token.String(), true
		case json.Delim:
			seen := map[string]bool{}
			for decoder.More() {
				key := strconv.Itoa(len(seen))
				if token == '{' {
					written, _ := decoder.Token()
					key, _ = written.(string)
				}
				m.opaque = m.opaque || seen[key]
				if seen[key] = true; depth > 0 {
					key = name + "." + key
				}
				if !walk(key, depth+1) {
					return false
				}
			}
			closing, _ := decoder.Token()
			if len(seen) > 0 || depth == 0 {
				return true
			}
			end, _ := closing.(json.Delim)
			value = token.String() + end.String()
		}
		m.fields = append(m.fields, field{name: name, value: value})
		return true
	}
	if !walk("", 0) {
		m.opaque = true
		m.extra = append(m.extra, text)
	}
}
