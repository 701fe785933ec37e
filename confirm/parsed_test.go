package confirm

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

const (
	asForm      = "Content-Type: application/x-www-form-urlencoded"
	asJSON      = "Content-Type: application/json"
	asText      = "Content-Type: text/plain;charset=UTF-8"
	asMultipart = "Content-Type: multipart/form-data; boundary=B"
)

var sampleHome = &url.URL{Scheme: "https", Host: "shop.example", Path: "/"}

// sampleRequest reads "METHOD URL", then header lines, then a blank line and the body. A path is on sampleHome.
func sampleRequest(text string) *Request {
	head, body, _ := strings.Cut(text, "\n\n")
	lines := strings.Split(head, "\n")
	method, target, _ := strings.Cut(lines[0], " ")
	if strings.HasPrefix(target, "/") {
		target = "https://shop.example" + target
	}
	u, _ := url.Parse(target)
	r := &Request{Method: method, URL: u, Header: http.Header{}, Body: []byte(body)}
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		r.Header[name] = append(r.Header[name], value)
	}
	return r
}

func parseSample(text string) *parsed { return parse(sampleRequest(text)) }

func sampleForm(line, body string) string { return line + "\n" + asForm + "\n\n" + body }
func sampleJSON(line, body string) string { return line + "\n" + asJSON + "\n\n" + body }

func showFields(m *parsed) string {
	var shown []string
	for _, f := range m.fields {
		if shown = append(shown, f.name+"="+f.value); f.file {
			shown = append(shown, fmt.Sprintf("(%d)", f.size))
		}
	}
	if m.opaque {
		shown = append(shown, "OPAQUE")
	}
	return strings.Join(shown, " ")
}

const sampleParts = "--B\r\nContent-Disposition: form-data; name=\"title\"\r\n\r\nQ3\r\n" +
	"--B\r\nContent-Disposition: form-data; name=\"doc\"; filename=\"a.txt\"\r\n\r\n%s\r\n--B--\r\n"

func TestBodiesAreRead(t *testing.T) {
	for _, c := range [][3]string{
		{asForm, "", ""},
		{asForm, "b=1+2&a=%C3%A9&b=&c&d=100%&e=%E9", "b=1 2 a=é b= c= d=100% e=é"},
		{asForm, "a=1;total=9", "a=1;total=9 OPAQUE"},
		{asForm, `{"a":1}`, "a=1"},
		{asForm, `{"total":1,"x":"&total=9&"}`, "total=1 x=&total=9& OPAQUE"},
		{asJSON, `{"z":1.50,"items":[{"id":"a"},null],"on":true,"none":[],"o":{}}`, "z=1.50 items.0.id=a items.1=null on=true none=[] o={}"},
		{asJSON, `{"a":1,"\u0061":2}`, "a=1 a=2 OPAQUE"},
		{asJSON, `{"a":1}{"a":2}`, `body={"a":1}{"a":2} OPAQUE`},
		{asJSON, `"word"`, `body="word"`},
		{asJSON, strings.Repeat("[", 100) + strings.Repeat("]", 100), "OPAQUE"},
		{"content-type: application/vnd.api+json", "\ufeff[1]", "0=1"},
		{asJSON + "; charset=utf-7", `{"a":1}`, "a=1 OPAQUE"},
		{asJSON + "\n" + asForm, `{"a":1}`, "a=1 OPAQUE"},
		{asText, `{"a":"b=c"}`, "a=b=c"},
		{asText, "item=lamp&n=2", "item=lamp n=2"},
		{asText, "title=Quarterly report&n=2", "title=Quarterly report n=2"},
		{asText, "x = y, said Ada", "body=x = y, said Ada"},
		{asText, "\x08\x96\x01", "OPAQUE"},
		{asJSON + "\nContent-Encoding: br", `{"a":1}`, "OPAQUE"},
		{asJSON + "\nContent-Encoding: gzip", `{"a":1}`, "OPAQUE"},
		{asMultipart, fmt.Sprintf(sampleParts, "hello"), "title=Q3 doc=a.txt (5)"},
		{asMultipart, sampleParts[:70], "title=Q3 OPAQUE"},
		{asMultipart, "no parts", "OPAQUE"},
		{asMultipart, "--B\r\nContent-Disposition: form-data; name=a\r\nContent-Transfer-Encoding: base64\r\n\r\n1234\r\n--B--", "a=1234 OPAQUE"},
	} {
		if got := showFields(parseSample("POST /\n" + c[0] + "\n\n" + c[1])); got != c[2] {
			t.Errorf("%s %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
	for frame, want := range map[string]string{"say:hello all": "body=say:hello all", `42["say",{"m":"hi"}]`: "0=say 1.m=hi", `{"a":1}`: "a=1"} {
		if got := showFields(parseSample("WS /chat\n\n" + frame)); got != want {
			t.Errorf("frame %s: got %q", frame, got)
		}
	}
}

func TestIncompleteBodies(t *testing.T) {
	for text, want := range map[string]string{
		"POST /\n" + asMultipart + "\n\n" + fmt.Sprintf(sampleParts, ""):      "title=Q3 doc=a.txt (-1)",
		"POST /\n" + asMultipart + "\n\n" + fmt.Sprintf(sampleParts, "hello"): "title=Q3 doc=a.txt (5) OPAQUE",
		sampleForm("POST /", "a=1"):                                           "a=1 OPAQUE",
		"POST /":                                                              "OPAQUE",
	} {
		r := sampleRequest(text)
		r.Incomplete = true
		if got := showFields(parse(r)); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestCompressedBodies(t *testing.T) {
	zipped := func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }
	for _, c := range []struct {
		encoding, content, want string
		writer                  func(io.Writer) io.WriteCloser
	}{
		{"gzip", `{"a":1}`, "a=1", zipped},
		{"", `{"a":1}`, "a=1", zipped},
		{"gzip", strings.Repeat(" ", maxBodyBytes+1), "OPAQUE", zipped},
		{"deflate", `{"a":1}`, "a=1", func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }},
		{"deflate", `{"a":1}`, "a=1", func(w io.Writer) io.WriteCloser { raw, _ := flate.NewWriter(w, 1); return raw }},
	} {
		var body bytes.Buffer
		w := c.writer(&body)
		_, _ = io.WriteString(w, c.content)
		_ = w.Close()
		if got := showFields(parseSample(sampleJSON("POST /\nContent-Encoding: "+c.encoding, body.String()))); got != c.want {
			t.Errorf("%q: got %.40q, want %q", c.encoding, got, c.want)
		}
	}
}

func TestTextHoldsEverythingSent(t *testing.T) {
	m := parseSample("POST /a%20b?q=c+d\n" + asMultipart + "\n\n" + fmt.Sprintf(sampleParts, "in the file"))
	for _, want := range []string{"/a b", "c d", "Q3", "a.txt", "in the file"} {
		if !strings.Contains(m.text, want) {
			t.Errorf("%q is not in %q", want, m.text)
		}
	}
}

func TestEffectiveMethod(t *testing.T) {
	for text, want := range map[string]string{
		"GET /": "GET", "OPTIONS /": "OPTIONS", "patch /": "PATCH write", "WS /?_method=PUT": "WS write",
		"GET /?_method=delete": "DELETE write", "GET /?_method=nonsense": "GET", "GET /\nx-http-method: PUT": "PUT write",
		"POST /\nX-HTTP-Method-Override: GET": "POST write", sampleForm("POST /", "_method=patch"): "PATCH write",
		sampleJSON("POST /?_method=GET", `{"_method":"DELETE"}`): "DELETE write",
	} {
		m := parseSample(text)
		got := m.method
		if m.write() {
			got += " write"
		}
		if got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

// checkSamples fails for each request that a test classes wrongly.
func checkSamples(t *testing.T, test func(*parsed) bool, yes, no []string) {
	t.Helper()
	for i, text := range append(yes, no...) {
		if want := i < len(yes); test(parseSample(text)) != want {
			t.Errorf("want %v for %q", want, text)
		}
	}
}

func TestGraphQLRead(t *testing.T) {
	post := func(body string) string { return sampleJSON("POST /graphql", body) }
	const read, both = `{"query":"query Lamps { a }"}`, `"query":"query A { a } mutation B { b }"`
	checkSamples(t, (*parsed).graphQLRead, []string{
		post(read), post(`[` + read + `,` + read + `]`), post(`{` + both + `,"operationName":"A"}`),
		post(`{"query":"# mutation\n{ a(s: \"mutation\") ...F } fragment F on Q { b }","variables":{"x":[1]},"operationName":null,"extensions":{}}`),
		sampleForm("POST /graphql", "query=%7Ba%7D"), "POST /graphql\nContent-Type: application/graphql\n\n{ a }",
		sampleJSON("POST /graphql?op=Lamps&locale=en", read), sampleJSON("POST /graphql?Lamps", read),
	}, []string{
		post(`{"query":"mutation { a }"}`), post(`{"query":"subscription { a }"}`), post(`[` + read + `,{"query":"mutation { a }"}]`),
		post(`{` + both + `}`), post(`{` + both + `,"operationName":"B"}`), post(`{` + both + `,"operationName":"C"}`), post(`{` + both + `,"operationName":["A"]}`),
		post(`{"query":"query A { a } mutation A { b }","operationName":"A"}`), post(`{"query":"{ a }","query":"mutation { a }"}`),
		post(`{"query":"{ a }","Query":"mutation { a }"}`), post(`{"query":"{ a }","id":"7"}`), post(`{"query":"desk lamp"}`), post(`{"query":"{ a"}`),
		post(`{"operationName":"A","extensions":{"persistedQuery":{"sha256Hash":"ab"}}}`), post(`[]`), post(`{}`), post(`[null]`), post(``),
		post(`{"query":"fragment F on Q { a }"}`), post(`{"query":"` + strings.Repeat("{a", 40000) + `"}`),
		sampleJSON("POST /graphql?query=mutation%7Ba%7D", read), sampleJSON("POST /graphql?operationName=B", `{`+both+`,"operationName":"A"}`),
		sampleJSON("POST /posts?action=delete", read), sampleJSON("POST /graphql?_method=DELETE", read), sampleJSON("DELETE /graphql", read),
		sampleForm("POST /graphql", "query=%7Ba%7D&query=mutation%7Ba%7D"),
	})
}

func TestOAuthRefresh(t *testing.T) {
	const refresh = "grant_type=refresh_token&refresh_token=r1"
	checkSamples(t, (*parsed).oauthRefresh, []string{
		sampleForm("POST /token", refresh+"&client_id=c&scope=a"), sampleJSON("POST /token?grant_type=refresh_token", `{"refresh_token":"r1"}`),
	}, []string{
		sampleForm("POST /orders", refresh+"&item=lamp"), sampleForm("POST /token?do=delete", refresh), sampleForm("DELETE /token", refresh),
		sampleForm("POST /token", refresh+"&grant_type=password"), sampleForm("POST /token", "grant_type=authorization_code"),
		"POST /orders/5/pay?grant_type=refresh_token",
	})
}

func TestTelemetry(t *testing.T) {
	checkSamples(t, (*parsed).telemetry, []string{
		"POST /heartbeat", "POST /api/v1/ping", "POST /g/collect?v=2", "POST /analytics/events", "POST /api/metrics", "POST /track", "POST /client-logs",
		"POST /sessions/42/keep_alive", "POST /cdn-cgi/rum", sampleForm("POST /wp-admin/admin-ajax.php", "action=heartbeat&interval=60"),
		"WS /live\n\nping", "WS /live\n\n{\"type\":\"heartbeat\"}",
	}, []string{
		"POST /", "POST /events", "POST /api/logs", "POST /orders/5/tracking", "POST /analytics/reports", "POST /projects/7/metrics", "DELETE /metrics",
		"POST /shipping", "POST /api/track/5", "POST /settings/telemetry", "POST /collections", "POST /orders?from=analytics",
		sampleJSON("POST /monitors", `{"type":"ping"}`), sampleForm("POST /x?do=delete", "action=ping"), sampleForm("POST /track", "action=delete"),
		"WS /ping\n\nsay:hello",
	})
}

func TestFailure(t *testing.T) {
	for body, want := range map[string]string{
		`{"errors":[{"message":"Out of stock"}],"data":null}`: "Out of stock", `{"error":"No\nway"}`: "No way", `{"error":{"code":5,"message":"Busy"}}`: "Busy",
		`{"error":true,"message":"Declined"}`: "Declined", `{"success":false,"data":"Bad nonce"}`: "Bad nonce", `{"ok":false}`: "ok: false",
		`{"Status":"ERROR"}`: "status: ERROR", `{"errors":{"name":["is blank"]}}`: "name: is blank", `[{"data":{}},{"errors":["Late"]}]`: "Late",
		`{"data":{"buy":{"userErrors":[{"message":"Sold"}]}}}`: "Sold", ")]}'\n{\"error\":7}": "error: 7",
		`{"error":null}`: "", `{"error":false}`: "", `{"error":""}`: "", `{"error":0}`: "", `{"errors":[]}`: "", `{"errors":{}}`: "",
		`{"error":{"code":0,"message":""}}`: "", `{"success":true,"status":"ok"}`: "", `{"job":{"error":"old"}}`: "", `[{"id":1,"status":"failed"}]`: "",
		`{"errorCode":200}`: "", `<p>error`: "", ``: "", `null`: "",
	} {
		if got := failure("application/json; charset=utf-8", []byte(body)); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
	if got := failure("application/octet-stream", []byte(`{"error":"a download"}`)); got != "" {
		t.Errorf("a download reports %q", got)
	}
}
