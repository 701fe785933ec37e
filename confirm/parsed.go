package confirm

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// parsed is a request as a server would read it.
type parsed struct {
	*Request
	method string  // the effective one: an override can make a GET a write, but never a write a read
	fields []field // the body's, in order
	query  []field
	opaque bool   // the body is unreadable, incomplete or ambiguous, so fields may not be what the server reads
	text   string // the path, query and body, decoded, for searching

	overrides []string        // every method that a header or a field asks for
	headers   []field         // the headers that choose an operation, named "header:NAME"
	format    bodyFormat      // how fields were read
	content   []byte          // the body, decompressed
	numbers   map[string]bool // the fields that were JSON numbers
	extra     []string        // for text: what the body holds besides its fields
}

// field is one named value. JSON is flattened, as in items.0.id.
type field struct {
	name, value string // a file's value is its name
	file        bool
	size        int64 // a file's, in bytes; -1 if unknown
}

var (
	overrideHeaders  = []string{"X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"}
	overrideFields   = []string{"_method", "_httpmethod", "_http_method", "x-http-method-override", "$httpmethod"}
	operationHeaders = []string{"Next-Action", "SOAPAction", "X-Amz-Target", "X-Action", "X-October-Request-Handler"}
)

func parse(r *Request) *parsed {
	if r.URL == nil {
		withURL := *r
		withURL.URL = &url.URL{}
		r = &withURL
	}
	m := &parsed{Request: r, method: strings.ToUpper(r.Method), query: formFields(r.URL.RawQuery), opaque: r.Incomplete}
	m.readBody()
	for _, name := range operationHeaders {
		for _, value := range m.headerValues(name) {
			m.headers = append(m.headers, field{name: "header:" + name, value: validText(value)})
		}
	}
	m.readOverrides()

	lines := []string{validText(percentDecode(sentPath(r.URL)))}
	for _, f := range slices.Concat(m.query, m.fields) {
		lines = append(lines, f.name+"="+f.value)
	}
	m.text = strings.Join(append(lines, m.extra...), "\n")
	return m
}

// headerValues does not rely on canonical keys, since drivers pass headers as the page spelt them.
func (m *parsed) headerValues(name string) []string {
	var values []string
	for key, all := range m.Header {
		if strings.EqualFold(strings.ReplaceAll(key, "_", "-"), name) {
			values = append(values, all...)
		}
	}
	return values
}

func (m *parsed) readOverrides() {
	if m.Resource == Message || slices.Contains([]string{methodFrame, methodType, methodUse, methodCall}, m.method) {
		return
	}
	var asked []string
	for _, name := range overrideHeaders {
		for _, value := range m.headerValues(name) {
			asked = append(asked, strings.Split(value, ",")...)
		}
	}
	for _, f := range slices.Concat(m.fields, m.query) {
		if slices.Contains(overrideFields, strings.ToLower(f.name)) {
			asked = append(asked, f.value)
		}
	}
	for _, method := range asked {
		method = strings.ToUpper(strings.TrimSpace(method))
		if slices.Contains(httpMethods, method) && !slices.Contains(m.overrides, method) {
			m.overrides = append(m.overrides, method)
		}
	}
	if i := slices.IndexFunc(m.overrides, writeMethod); i >= 0 {
		m.method = m.overrides[i]
	}
}

func writeMethod(method string) bool {
	return method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions
}

// write reports whether the effective method is one that changes things.
func (m *parsed) write() bool { return writeMethod(m.method) }

// methodInDoubt reports whether the overrides ask for different writes.
func (m *parsed) methodInDoubt() bool {
	return slices.ContainsFunc(m.overrides, func(method string) bool { return writeMethod(method) && method != m.method })
}

// everyField is what rules look at.
func (m *parsed) everyField() []field { return slices.Concat(m.fields, m.query, m.headers) }

// formFields reads a query or a form in order. Unlike url.ParseQuery it drops nothing.
func formFields(encoded string) []field {
	decode := func(text string) string { return validText(percentDecode(strings.ReplaceAll(text, "+", " "))) }
	var fields []field
	for pair := range strings.SplitSeq(encoded, "&") {
		if pair != "" {
			name, value, _ := strings.Cut(pair, "=")
			fields = append(fields, field{name: decode(name), value: decode(value)})
		}
	}
	return fields
}

// validText reads what is not UTF-8 as Latin-1, which older pages send and which keeps different values different.
func validText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = rune(text[i])
	}
	return string(runes)
}
