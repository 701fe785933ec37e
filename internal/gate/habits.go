package gate

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/browseragent/browseragent/internal/base/weburl"
	"github.com/browseragent/browseragent/internal/gate/dialect"
	"github.com/browseragent/browseragent/internal/gate/wire"
)

// habits remembers what pages send by themselves, to tell it from what an action made them send.
type habits struct {
	kinds     map[string]bool // of request; true if it was seen in the background, on any page
	addresses map[string]bool // that pages have read, without their clocks; true if by themselves
	samples   map[sampleKey]*sample
	places    map[sampleKey]int // for each page and endpoint, the last input before its latest background write
	shapes    map[string]*sample
	held      map[string]bool // the shapes of frames that were held
	queries   map[string]bool // the hashes of GraphQL documents that only read
}

type sampleKey struct{ page, kind string }

// sample is the last request of one kind from one page, or the last frame of one shape.
type sample struct {
	input    int // the step of the last input before it
	values   map[string]string
	volatile map[string]bool // fields that changed with no input in between
	text     string          // of the first one, if no input came before it
}

const maxHabits = 20000

// prepare makes the maps, and makes them anew once they have grown too large. Forgetting only makes the gate stricter.
func (h *habits) prepare() {
	if h.kinds == nil || len(h.samples)+len(h.kinds)+len(h.addresses)+len(h.shapes)+len(h.held) > maxHabits {
		*h = habits{map[string]bool{}, map[string]bool{}, map[sampleKey]*sample{}, map[sampleKey]int{}, map[string]*sample{}, map[string]bool{}, map[string]bool{}}
	}
}

func pageOf(r *Request) string { return r.Document + " " + weburl.WithoutFragment(r.Page) }

func valuesOf(r *Request) map[string]string {
	values := map[string]string{}
	for _, f := range r.EveryField() {
		if f.Value != "" || !f.Clock() {
			values[f.Name] += f.Value
		}
	}
	if r.Opaque {
		values[""] = string(r.Body)
	}
	return values
}

func (s *sample) update(values map[string]string, input int) {
	for name, value := range values {
		s.volatile[name] = s.volatile[name] || s.values != nil && s.input == input && s.values[name] != value
	}
	s.input, s.values = input, values
}

// addRead records a GET that passed.
func (h *habits) addRead(r *Request, unprompted bool) {
	h.prepare()
	address := steadyAddress(r)
	h.addresses[address] = h.addresses[address] || unprompted
	if r.Resource == wire.Script {
		h.kinds[r.Kind()] = true
	}
}

// steadyAddress is an address without what only defeats a cache.
func steadyAddress(r *Request) string {
	var address strings.Builder
	address.WriteString(r.URL.Host + r.URL.Path)
	for _, f := range r.Query {
		if !f.Clock() && f.Name != "_" {
			address.WriteString("&" + f.Name + "=" + f.Value)
		}
	}
	return address.String()
}

// addWrite records an HTTP write.
func (h *habits) addWrite(r *Request, input int, background bool) {
	h.prepare()
	key := sampleKey{pageOf(r), r.Kind()}
	if h.kinds[key.kind] = h.kinds[key.kind] || background; !h.kinds[key.kind] {
		return
	}
	h.places[sampleKey{key.page, r.Place()}] = input
	if h.samples[key] == nil {
		h.samples[key] = &sample{volatile: map[string]bool{}}
		if input == 0 {
			h.samples[key].text = r.Text
		}
	}
	h.samples[key].update(valuesOf(r), input)
}

// compare says whether a write is of a kind that has run in the background, and whether it says something new since an input.
func (h *habits) compare(r *Request, input int) (known, changed bool) {
	key := sampleKey{pageOf(r), r.Kind()}
	last := h.samples[key]
	if last == nil { // its fields are new, but it may be the same save with more to say
		before, sends := h.places[sampleKey{key.page, r.Place()}]
		return h.kinds[key.kind], sends && before < input && r.Origin == wire.Idle && !h.kinds[key.kind] && !r.Telemetry()
	}
	for name, value := range valuesOf(r) {
		ticks := last.volatile[name] || wire.Field{Name: name, Value: value}.Ticks()
		changed = changed || last.input < input && last.values[name] != value && !ticks
	}
	return true, changed
}

// always says whether a request is exactly what its page sent before any input, whatever was typed since.
func (h *habits) always(r *Request) bool {
	last := h.samples[sampleKey{pageOf(r), r.Kind()}]
	if r.Protocol.Stream {
		shape, _, _ := shapeOf(r)
		last = h.shapes[shape]
	}
	return last != nil && last.text == r.Text
}

// shapeOf parts a frame into its shape, which is its socket, its names and its words, and the numbers and ids in it.
func shapeOf(r *Request) (shape string, numbers map[string]string, worded bool) {
	parts := []string{r.Place(), r.Name()}
	numbers, worded = map[string]string{}, r.Name() != ""
	fields := r.Values()
	if r.Format == wire.TextBody && !r.Decodes() {
		fields = nil
		for i, word := range strings.FieldsFunc(r.Fields[0].Value, func(c rune) bool { return strings.ContainsRune(" :|,;=&\n", c) }) {
			fields = append(fields, wire.Field{Name: strconv.Itoa(i), Value: word})
		}
	}
	for _, f := range fields {
		if _, err := strconv.ParseFloat(f.Value, 64); err == nil || f.Clock() || wire.Generated(f.Value) {
			numbers[f.Name], f.Value = f.Value, ""
		}
		parts, worded = append(parts, f.Name, f.Value), worded || f.Value != ""
	}
	if r.Opaque && !r.Whole {
		parts = append(parts, string(r.Body))
	}
	return hash(strings.Join(parts, "\x00")), numbers, worded
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// addFrame records a frame that was sent before any input.
func (h *habits) addFrame(r *Request) {
	h.prepare()
	shape, numbers, _ := shapeOf(r)
	if h.shapes[shape] == nil {
		h.shapes[shape] = &sample{volatile: map[string]bool{}, text: r.Text}
	}
	h.shapes[shape].update(numbers, 0)
}

func (h *habits) hasShape(r *Request) bool {
	shape, _, _ := shapeOf(r)
	return h.shapes[shape] != nil
}

// fits reports whether a frame has a shape that its socket sent before any input. A number may differ only if it is a
// clock or a counter. In a frame with no word it could be the operation's, so there it must count up by one.
func (h *habits) fits(r *Request) bool {
	shape, numbers, worded := shapeOf(r)
	last := h.shapes[shape]
	if last == nil || r.Incomplete {
		return false
	}
	for name, value := range numbers {
		f := wire.Field{Name: name, Value: value}
		was, _ := strconv.Atoi(last.values[name])
		counts := last.volatile[name] && (worded || value == strconv.Itoa(was+1)) || worded && (f.Ticks() && r.Origin != wire.Input || f.NamesAttempt())
		if value != last.values[name] && !f.Clock() && !counts {
			return false
		}
	}
	return true
}

const persistedHash = "extensions.persistedQuery.sha256Hash"

func (r *Request) field(name string) string {
	if i := slices.IndexFunc(r.Fields, func(f wire.Field) bool { return f.Name == name }); i >= 0 {
		return r.Fields[i].Value
	}
	return ""
}

// addQuery notes the hash under which a server keeps a GraphQL document that holds no mutation.
func (h *habits) addQuery(r *Request) {
	if sum, query := r.field(persistedHash), r.field("query"); sum != "" && sum == hash(query) && !r.Does(dialect.Write) && !strings.Contains(query, "mutation") {
		h.prepare()
		h.queries[r.Place()+" "+sum] = true
	}
}

// knownQuery reports whether a request is nothing but the hash of such a document.
func (h *habits) knownQuery(r *Request) bool {
	return len(h.queries) > 0 && r.Name() != "" && !r.Opaque && len(r.Query) == 0 && r.field("query") == "" && h.queries[r.Place()+" "+r.field(persistedHash)]
}
