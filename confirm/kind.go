package confirm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/internal/hostname"
)

const selectorNames = `action|act|do|call|op|operation|operationname|opname|cmd|command|method|methodname|type|kind|event|eventtarget|` +
	`intent|mode|task|func|function|fn|procedure|handler|verb|msg|submit|commit|button|step|preview|dryrun|validateonly|` +
	`sha256hash|docid|documentid|queryid|queryhash|` + routeNames

// routeNames are the parameters that stand in for a path.
const routeNames = `restroute|route|controller|module|wcajax|endpoint`

var (
	selectorName   = regexp.MustCompile(`^(` + selectorNames + `|.*action)$`)
	routeName      = regexp.MustCompile(`^(` + routeNames + `)$`)
	nestedSelector = regexp.MustCompile(`(?i)"_*(` + selectorNames + `)"\s*:`)
	eventName      = regexp.MustCompile(`^[A-Za-z][\w:./ -]{0,63}$`)
	nameParts      = regexp.MustCompile(`[^.\[\]]+`)
	longNumber     = regexp.MustCompile(`\d{3,}`)
)

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// withoutIndexes puts * for each list index in a field's name, so that the length of a list makes no difference.
func withoutIndexes(name string) string {
	return nameParts.ReplaceAllStringFunc(name, func(part string) string {
		if allDigits(part) {
			return "*"
		}
		return part
	})
}

func nameSet(names []string) []string {
	set := make([]string, len(names))
	for i, name := range names {
		set[i] = withoutIndexes(name)
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func (m *parsed) fieldNames() []string {
	var names []string
	for _, f := range m.everyField() {
		names = append(names, f.name)
	}
	return nameSet(names)
}

// leafName is the last part of a name such as params.action or data[action], in lower case and without separators.
func leafName(name string) string {
	parts := nameParts.FindAllString(name, -1)
	if len(parts) == 0 {
		return ""
	}
	return wordSeparators.Replace(strings.ToLower(parts[len(parts)-1]))
}

// isRoute reports whether a field stands in for the path, as rest_route does, or r and q when they hold one.
func (f field) isRoute() bool {
	return routeName.MatchString(leafName(f.name)) ||
		slices.Contains([]string{"r", "q", "path"}, f.name) && strings.Contains(f.value, "/") && !strings.ContainsAny(f.value, " :")
}

// selectors returns the fields whose values choose what the request does, as opposed to what it does it to.
func (m *parsed) selectors() []field {
	chosen := slices.DeleteFunc(slices.Concat(m.fields, m.query), func(f field) bool {
		leaf := leafName(f.name)
		switch {
		case f.file:
			return true
		case selectorName.MatchString(leaf), f.isRoute(), commitWord(leaf) && len(f.value) <= 5 && !allDigits(strings.Trim(f.value, "01")):
			return false
		case f.name == "body" && (m.format == textBody || m.format == graphQLBody): // XML-RPC, SOAP and the like
			return false
		case leaf == "query" && strings.Contains(f.value, "{") && len(graphQLOperations(f.value, "")) > 0:
			return false
		case allDigits(f.name): // ["event", ...]
			return !eventName.MatchString(f.value)
		}
		return !nestedSelector.MatchString(f.value)
	})
	return append(chosen, m.headers...)
}

// kind is equal for requests that do the same thing, perhaps to different objects or with different values.
func (m *parsed) kind() string {
	var selected []string
	for _, f := range m.selectors() {
		value := f.value
		if f.isRoute() {
			segments := strings.Split(value, "/")
			for i := 1; i < len(segments); i++ {
				if looksLikeID(segments[i]) {
					segments[i] = "*"
				}
			}
			value = strings.Join(segments, "/")
		} else if f.name == "body" || nestedSelector.MatchString(value) { // free text, which holds counters and times
			value = longNumber.ReplaceAllString(value, "*")
		}
		selected = append(selected, withoutIndexes(f.name)+"="+value)
	}
	slices.Sort(selected)
	kind := fmt.Sprintf("%s %s%s %q %q", m.ruleMethod(), hostname.Exactly(m.URL), patternOf(m.URL, "*"), m.fieldNames(), slices.Compact(selected))
	if m.opaque {
		kind += " opaque"
	}
	return kind
}

// endpoint is equal for requests that may reach the same handler, however the URL is spelt.
func (m *parsed) endpoint() string {
	spell := func(path string) string {
		for percentDecode(path) != path {
			path = percentDecode(path)
		}
		return "/" + strings.Join(resolvedSegments(path), "/")
	}
	var routes []string
	for _, f := range m.query {
		if f.isRoute() {
			routes = append(routes, leafName(f.name)+"="+spell(f.value))
		}
	}
	slices.Sort(routes)
	endpoint := hostname.Exactly(m.URL).String() + spell(sentPath(m.URL))
	if len(routes) > 0 {
		endpoint += "?" + strings.Join(slices.Compact(routes), "&")
	}
	return endpoint
}
