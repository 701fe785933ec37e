package confirm

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/internal/base/private"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/gate"
	"github.com/browseragent/browseragent/internal/gate/ledger"
	"github.com/browseragent/browseragent/internal/gate/wire"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

// describer turns a request into what questions and the ledger show of it, with nothing secret left.
type describer struct {
	secrets *provenance.Secrets
	witness *provenance.Witness
	known   *gate.Known
	watch   *watch
}

// typedField is the ledger's field for the whole of a text that was sent key by key.
const typedField = wire.DecodedPrefix + "typed"

func (d describer) redact(text string) string { return d.secrets.Redact(text) }

// steady is a text as it goes into a digest. Tokens stay, as they cannot be guessed and their tags depend on a key.
func (d describer) steady(text string) string {
	return d.secrets.RedactOnly(provenance.Given|provenance.Entered, text)
}

// named applies a redaction to a field's value where it stands: after its name, by which a short value is known.
func named(redact func(string) string, f wire.Field) string {
	if value, ok := strings.CutPrefix(redact(f.Name+"="+f.Value), f.Name+"="); ok {
		return value
	}
	return redact(f.Value)
}

// described is a Field with what its request's digests need.
type described struct {
	Field
	sent, steady string
}

// fields describes some of a request's values.
func (d describer) fields(r *gate.Request, sent []wire.Field) []Field {
	fields := make([]Field, 0, len(sent))
	for _, f := range d.describe(r, sent) {
		fields = append(fields, f.Field)
	}
	return fields
}

func (d describer) describe(r *gate.Request, sent []wire.Field) []described {
	a := d.known.ActOf(r)
	typed := func(text string) bool {
		return len(text) < 1<<16 && slices.ContainsFunc(d.known.Entries.Typed, func(e *gate.Entry) bool { return e.Size == 0 && strings.Contains(e.Text, text) })
	}
	keyed := ""
	if a.Types(r) {
		keyed = privateKind(a, a.Typed)
	}
	values := d.watch.uploads().withoutContents(r, sent, typed)
	fields := make([]described, 0, len(values))
	for _, v := range values {
		f := v.Field
		described := described{Field{Name: d.redact(f.Name), Value: named(d.redact, f), File: f.File, Size: f.Size, SHA256: v.sha256, From: FromPage}, f.Value, f.Value}
		var shownAs snapshot.FormField
		if i := slices.IndexFunc(a.Target.Form, func(input snapshot.FormField) bool { return input.Name == f.Name }); i >= 0 {
			shownAs = a.Target.Form[i]
		}
		described.Label = shownAs.Label
		if e := d.known.Entries.As(f.Value, a.Page); e != nil {
			described.From, described.Label = e.From, cmp.Or(described.Label, e.Label)
			if f.File && v.sha256 == "" {
				described.Size = e.Size
			}
			if i := slices.IndexFunc(a.Target.Form, func(input snapshot.FormField) bool { return input.Handle == e.Handle }); i >= 0 && shownAs.Name == "" {
				shownAs = a.Target.Form[i]
			}
		} else {
			described.Boilerplate = f.Plumbing()
			if _, fromUser := d.witness.Origin(f.Value); fromUser && len(f.Value) > 2 {
				described.From = FromUser
			} else if from := d.chooser(a, f.Name); from != "" {
				described.From = from
			}
		}
		if r.Effective == wire.MethodType && a.Source != "" {
			described.From = a.Source
		}
		if r.Call != nil && described.From == FromPage {
			described.From = FromModel
		}
		if v.sha256 != "" {
			described.From = FromUser
		}
		switch {
		case described.Value != f.Value:
			described.steady = named(d.steady, f)
		case f.Value == "":
		case keyed != "" && isKeys(f.Value, a.Typed):
			described.Value, described.steady = "{{"+keyed+"}}", "{{"+keyed+"}}"
		case shownAs.Type == "password":
			described.Value, described.steady = "{{password}}", "{{password}}"
		case f.File && strings.HasPrefix(f.Value, "sha256:") && d.watch.blank(string(r.Content)) != string(r.Content):
			described.Value, described.steady = "binary data", "binary data" // its digest would confirm a guess
		}
		if !f.File {
			described.Size = 0
		}
		described.Label = d.redact(described.Label)
		fields = append(fields, described)
	}
	return fields
}

// chooser says on whose word the agent set a form's list or box, or is "" if it did not.
func (d describer) chooser(a *gate.Act, name string) (from string) {
	for _, input := range a.Target.Form {
		if input.Name == name && from != FromModel {
			from = cmp.Or(d.known.Entries.Chosen[input.Handle].From, from)
		}
	}
	return from
}

// typed is the whole text that a request sends a part of, or completes.
func (d describer) typed(r *gate.Request) string {
	text := d.known.Text(r)
	if kind := privateKind(d.known.ActOf(r), text); kind != "" {
		return "{{" + private.Placeholder(kind, text) + "}}"
	}
	return d.redact(text)
}

// privateKind is the kind of an act's target if that is a private field with the given text, and else "".
func privateKind(a *gate.Act, text string) string {
	for _, field := range a.Private {
		if field.Handle == a.Target.Handle && field.Value == text && text != "" {
			return field.Kind
		}
	}
	return ""
}

// isKeys says whether a value is some of a text's keys, or ends in its first few.
func isKeys(value, text string) bool {
	for end := 2; end <= len(text); end++ {
		if strings.HasSuffix(value, text[:end]) {
			return true
		}
	}
	return strings.Contains(text, value)
}

var tokenTag = regexp.MustCompile(`\{\{token-\w+\}\}`)

// record is a request's line in the ledger, before any decision.
func (d describer) record(r *gate.Request) *ledger.Record {
	if r.Save != nil {
		return d.saveRecord(r)
	}
	c := Commit{Step: d.known.ActOf(r).Number, Method: r.Effective, URL: d.redact(r.URL.Redacted()), Fields: map[string]string{},
		Endpoint: tokenTag.ReplaceAllString(d.redact(r.Endpoint()), "*"), Operation: safetext.Line(d.redact(r.Operation()), 300)}
	if r.Name() != "" {
		c.Protocol = r.Protocol.Dialect
	}
	written := d.describe(r, r.Written())
	values := written
	if r.Decodes() {
		values = d.describe(r, r.Values())
	}
	enter := func(prefix string, fields []described) {
		for _, f := range fields {
			if earlier, repeated := c.Fields[prefix+f.Name]; repeated {
				f.Value = earlier + ", " + f.Value
			}
			c.Fields[prefix+f.Name] = f.Value
		}
	}
	if enter("", written); r.Decodes() && (r.Format == wire.TextBody || r.Format == wire.BinaryBody) {
		enter(wire.DecodedPrefix, values)
	}
	for _, f := range slices.Concat(written, values) {
		if file := (File{Field: f.Name, Name: f.Value, Size: f.Size, SHA256: f.SHA256}); f.SHA256 != "" && !slices.ContainsFunc(c.Files, func(other File) bool { return other.SHA256 == f.SHA256 }) {
			c.Files = append(c.Files, file)
		}
	}
	if len(c.Files) > 0 && c.Protocol == "" && len(written) < len(r.Fields) {
		c.Operation = "" // it may have been read from a file
	}
	typed := d.typed(r)
	if typed != "" {
		c.Fields[typedField] = typed
	}
	record := &ledger.Record{Commit: c, Request: r.Request, Stream: r.Protocol.Stream}
	record.Hidden = d.hidden(r, values, typed)
	d.identify(record, r, written, typed)
	d.liken(record, r, values, typed)
	return record
}

// hidden is a record's Hidden, which tells one card or password from another where the other digests do not.
func (d describer) hidden(r *gate.Request, values []described, typed string) string {
	var parts []string
	for _, f := range values {
		if f.steady != f.sent && typed == "" {
			parts = append(parts, d.watch.identity(f.sent, f.steady)...)
		}
	}
	if len(r.Body) > 0 && !r.Protocol.Stream {
		for _, f := range r.Query {
			parts = append(parts, d.watch.identity(f.Value, named(d.steady, f))...)
		}
	}
	if text := d.known.Text(r); text != typed {
		parts = append(parts, d.watch.identity(text, typed)...)
	}
	return private.Key(d.secrets.Key()).Digest(parts...)
}

// identify sets a record's Digest and Meaning. Journals hold them, so how they are worked out is a stored format.
func (d describer) identify(record *ledger.Record, r *gate.Request, written []described, typed string) {
	// Multipart boundaries are random, so a readable body is compared by its fields.
	exact, meaning := []string{record.Method, record.URL}, []string{record.Method, d.steady(r.Endpoint())}
	seen, masked := map[string]string{}, false
	for _, f := range written {
		masked, f.Value = masked || f.steady != f.sent, f.steady
		if earlier, repeated := seen[f.Name]; repeated {
			f.Value = earlier + ", " + f.Value
		}
		seen[f.Name], exact = f.Value, append(exact, f.Name, f.Value)
		if !f.Boilerplate && !(wire.Field{Name: f.Name, Value: f.Value}).Clock() {
			meaning = append(meaning, f.Name, f.Value)
		}
	}
	for _, f := range r.Query {
		if !f.Guard() && (f.Value == "" || !f.Clock()) {
			meaning = append(meaning, f.Name, named(d.steady, f))
		}
	}
	for _, f := range r.Routing {
		exact, meaning = append(exact, f.Name, named(d.steady, f)), append(meaning, f.Name, named(d.steady, f))
	}
	if r.Format == wire.BinaryBody && len(record.Files) == 0 {
		meaning = append(meaning, d.watch.blank(d.steady(string(r.Body))))
	}
	switch {
	case r.Format == wire.MultipartBody && !r.Opaque:
		if record.Hidden != "" || record.Files != nil {
			exact = append(exact, record.Hidden, fmt.Sprint(record.Files))
		}
	case masked || len(record.Files) > 0 || d.watch.blank(string(r.Body)) != string(r.Body):
		exact = append(exact, private.Key(d.secrets.Key()).Digest(string(r.Body)))
	default:
		exact = append(exact, d.steady(string(r.Body)))
	}
	if typed != "" {
		meaning = append(meaning, typed)
	}
	record.Digest, record.Meaning = ledger.Digest(exact...), ledger.Digest(meaning...)
}

// liken sets a record's Likeness, the IDs that this leaves out, and its Subject.
func (d describer) liken(record *ledger.Record, r *gate.Request, values []described, typed string) {
	parts := []string{record.Method, wire.WithoutGenerated(record.Endpoint), record.Operation, typed}
	add := func(f wire.Field, entered bool) {
		switch {
		case entered:
		case f.Plumbing() || f.Clock() || f.NamesAttempt():
			return
		case wire.Generated(f.Value) || f.Serial():
			record.IDs, f.Value = append(record.IDs, ledger.ID{Value: f.Value, Record: true}), "*"
		}
		parts = append(parts, f.Name, f.Value)
	}
	for _, f := range values {
		if f.Value = f.steady; f.Name == "body" && r.Format == wire.TextBody { // such as order:7d9f1c52-...
			for word := range strings.FieldsFuncSeq(f.Value, func(c rune) bool { return strings.ContainsRune(" \n:|,;=&<>\"", c) }) {
				add(wire.Field{Value: word}, false)
			}
			continue
		}
		add(wire.Field{Name: f.Name, Value: f.Value}, f.From != FromPage && f.Value != "")
	}
	if !r.Protocol.Stream { // a connection's address holds only its own ids
		for _, f := range slices.Concat(r.Query, r.Routing) {
			add(wire.Field{Name: f.Name, Value: named(d.steady, f)}, slices.Contains(r.Routing, f))
		}
		for segment := range strings.SplitSeq(d.steady(r.URL.Path), "/") {
			if wire.Generated(segment) {
				add(wire.Field{Value: segment}, false)
			}
		}
	}
	if r.Opaque && !r.Whole {
		parts = append(parts, record.Meaning)
	}
	record.Likeness, record.Subject = ledger.Digest(parts...), d.subject(r)
}

// subject stands for what the agent was looking at and pointing to. A checkout may have a fresh id in its address each time.
func (d describer) subject(r *gate.Request) string {
	a := d.known.ActOf(r)
	for a.Opener != nil {
		a = a.Opener
	}
	parts := []string{a.Target.Name, a.Target.Context}
	if page, err := url.Parse(a.Page); err == nil {
		place := page.Path + "/" + page.Fragment
		for _, f := range wire.FormFields(page.RawQuery) {
			if (f.NamesID() || wire.Generated(f.Value)) && !f.Guard() {
				place += "/" + f.Value
			}
		}
		if r.HasAmount() {
			place = wire.WithoutGenerated(place)
		}
		parts = append(parts, place)
	}
	var chosen []string
	for choice := range maps.Values(d.known.Entries.Chosen) {
		if choice.Page == a.Page {
			chosen = append(chosen, choice.What)
		}
	}
	slices.Sort(chosen)
	return ledger.Digest(d.steady(strings.Join(append(parts, slices.Compact(chosen)...), "\n")))
}
