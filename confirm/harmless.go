package confirm

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

const maxGraphQLTokens = 30000

var (
	graphQLKeys = []string{"query", "variables", "operationName", "extensions"}
	// inertParameter is what clients add to an endpoint's URL without choosing an operation.
	inertParameter = regexp.MustCompile(`(?i)^(_|t|ts|v|batch|locale|lang|language|currency|country|(api[-_]?)?(version|key)|client([-_]?id)?)$`)
	oauthFields    = strings.Fields(`grant_type refresh_token client_id client_secret client_assertion client_assertion_type
		scope resource audience redirect_uri client_info`)
)

// graphQLRead reports whether the request is nothing but GraphQL, and every operation that it would run is a query.
func (m *parsed) graphQLRead() bool {
	if m.opaque || m.method != http.MethodPost || len(m.headers) > 0 {
		return false
	}
	calls := m.graphQLCalls()
	var names []string
	for _, call := range calls {
		run := graphQLOperations(call["query"], call["operationName"])
		if len(run) == 0 || slices.ContainsFunc(run, func(o *ast.OperationDefinition) bool { return o.Operation != ast.Query }) {
			return false
		}
		names = append(names, run[0].Name)
	}
	// Servers may prefer the URL's parameters to the body's, so the URL may do no more than repeat the operation's name.
	return len(calls) > 0 && !slices.ContainsFunc(m.query, func(f field) bool {
		if f.name == "operationName" || slices.Contains([]string{"op", "opname", "operation", "q"}, strings.ToLower(f.name)) {
			return f.value != strings.Join(names, ",") || len(names) > 1 && f.name == "operationName"
		}
		repeats := f.value == "" && slices.Contains(names, f.name) && !slices.Contains(graphQLKeys, f.name) && !commitWord(f.name)
		return !repeats && !inertParameter.MatchString(f.name)
	})
}

// graphQLCalls returns the query and operationName of each call, or nothing if the body holds anything else.
func (m *parsed) graphQLCalls() []map[string]string {
	switch m.format {
	case graphQLBody:
		return []map[string]string{{"query": m.fields[0].value}}
	case formBody, multipartBody:
		call := map[string]string{}
		for _, f := range m.fields {
			if _, repeated := call[f.name]; repeated || f.file || !slices.Contains(graphQLKeys, f.name) {
				return nil
			}
			call[f.name] = f.value
		}
		return []map[string]string{call}
	case jsonBody:
		var batch []map[string]json.RawMessage
		if json.Unmarshal(m.content, &batch) != nil {
			batch = make([]map[string]json.RawMessage, 1)
			if json.Unmarshal(m.content, &batch[0]) != nil {
				return nil
			}
		}
		var calls []map[string]string
		for _, entry := range batch {
			call := map[string]string{}
			for key, raw := range entry {
				var text string
				if !slices.Contains(graphQLKeys, key) || json.Unmarshal(raw, &text) != nil && (key == "query" || key == "operationName") {
					return nil
				}
				call[key] = text
			}
			calls = append(calls, call)
		}
		return calls
	}
	return nil
}

// graphQLOperations returns the operations that a server might run: those of that name, or all if none is named.
func graphQLOperations(query, name string) []*ast.OperationDefinition {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: query}, maxGraphQLTokens)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(document.Operations, func(o *ast.OperationDefinition) bool { return name != "" && o.Name != name })
}

// oauthRefresh reports whether the request does nothing but renew an access token.
func (m *parsed) oauthRefresh() bool {
	if m.opaque || m.method != http.MethodPost || len(m.headers) > 0 {
		return false
	}
	oauth := func(f field) bool {
		return !f.file && (slices.Contains(oauthFields, f.name) || strings.HasPrefix(strings.ToLower(f.name), "x-client-"))
	}
	return Limit{OneOf: []string{"refresh_token"}}.surelyHolds(m, "grant_type", nil) &&
		(len(m.fields) > 0 || slices.ContainsFunc(m.query, func(f field) bool { return f.name == "refresh_token" })) &&
		!slices.ContainsFunc(m.fields, func(f field) bool { return !oauth(f) }) &&
		!slices.ContainsFunc(m.query, func(f field) bool {
			return !oauth(f) && !inertParameter.MatchString(f.name) && f.name != "client-request-id"
		})
}

var (
	// telemetryWord may also name a user's data, as in /orders/5/tracking, so it counts only among transportWords.
	telemetryWord = regexp.MustCompile(`^(ping|analytics|metrics?|track|tracking|collect|beacons?|rum|vitals|presence)$`)
	// telemetryName counts wherever it ends a path.
	telemetryName = regexp.MustCompile(`^(heartbeat|keepalive|telemetry|pageviews?|webvitals|cspreports?|gen204|` +
		`(client|browser|frontend|js)(logs?|errors?|events?|metrics)|(track|log|analytics)events?)$`)
	transportWord = regexp.MustCompile(`^(api|ajax|rest|internal|public|app|web|client|browser|session|cdncgi|vercel|v?\d|[a-z]?|` +
		`events?|logs?|batch|bulk|ingest|clicks?|views?|hit|page|traces)$`)
	wordSeparators = strings.NewReplacer("-", "", "_", "", ".php", "", ".gif", "", ".json", "", ".ashx", "")
)

// telemetry reports whether the path or the operation plainly says that the request only reports on the page or keeps it alive.
func (m *parsed) telemetry() bool {
	if !slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodGet, methodFrame}, m.method) ||
		slices.ContainsFunc(m.fields, func(f field) bool { return f.file && f.value != "blob" }) {
		return false
	}
	bare := func(text string) string { return wordSeparators.Replace(strings.ToLower(text)) }
	named, other := false, false
	for _, f := range m.selectors() {
		value := bare(f.value)
		// Over HTTP, type=ping is as likely to create a monitor of that type.
		chooses := m.method == methodFrame && !strings.Contains(f.name, ".") || slices.Contains([]string{"action", "do", "call", "op", "cmd", "method"}, f.name)
		if chooses && (telemetryName.MatchString(value) || value == "ping" || value == "pong" && m.method == methodFrame) {
			named = true
		} else if chooses {
			other = true
		}
	}
	if named {
		return !other
	}
	if slices.ContainsFunc(m.selectors(), func(f field) bool { return !strings.Contains(f.name, ".") && commitWord(f.value) }) {
		return false
	}
	segments := resolvedSegments(sentPath(m.URL))
	plain := true
	for _, segment := range segments {
		if word := bare(segment); telemetryWord.MatchString(word) || telemetryName.MatchString(word) {
			named = true
		} else if !transportWord.MatchString(word) {
			plain = false
		}
	}
	if !named || m.method == methodFrame || looksLikeID(segments[len(segments)-1]) {
		return false
	}
	settings := slices.ContainsFunc(segments, func(s string) bool {
		return slices.Contains([]string{"settings", "preferences", "config", "admin", "account"}, s)
	})
	return plain || !settings && telemetryName.MatchString(bare(segments[len(segments)-1]))
}
