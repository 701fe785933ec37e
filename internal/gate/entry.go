package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/base/phrase"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/gate/wire"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

// Whose word an entry is, if it was not copied from a site.
const (
	FromUser  = "user"
	FromModel = "model"
)

// Entry is a text or a file that the agent put into a page.
type Entry struct {
	Handle  snapshot.Handle
	Page    string
	Text    string
	Label   string
	From    string // FromUser, FromModel, or the site that it was copied from
	Secrets []string
	Size    int64
	Step    int
	Sent    bool // the server has had it

	search  bool     // it went into a search
	carried *Carried // no person has seen it yet, so whatever sends it is held
}

// Choice is a list or a box that the agent set.
type Choice struct {
	From string // FromUser or FromModel
	Page string
	What string // its name, and the text of its row
}

// Entries is what the agent has put into pages.
type Entries struct {
	Typed  []*Entry
	Chosen map[snapshot.Handle]Choice
}

// Add notes what an act puts into the page, and where that came from. This must precede the next observation, in
// which the page shows it too.
func (all *Entries) Add(a *Act, witness *provenance.Witness, secrets *provenance.Secrets) {
	for _, value := range a.Values {
		all.Add(&Act{Step: Step{Number: a.Number, Page: a.Page, Typed: value, Secrets: secrets.Carried(value)}, Carried: a.Carried}, witness, secrets)
	}
	e := &Entry{Handle: a.Target.Handle, Page: a.Page, Text: a.Typed, Label: a.Target.Name, Secrets: a.Secrets, Step: a.Number,
		search: a.Target.Search || a.Target.Role == "searchbox", carried: a.Carried}
	if a.Source != "" && len(a.Secrets) == 0 && (a.Typed == "" || a.Action.Append) {
		e.Text = a.Gives
	}
	if kind := a.Action.Kind; catalog.Has(kind, catalog.Chooses) || kind == actions.Click && slices.Contains([]string{"radio", "checkbox", "switch"}, a.Target.Role) {
		choice := Choice{FromModel, a.Page, e.Label + " " + a.Target.Context}
		if _, fromUser := witness.Origin(cmp.Or(strings.Join(a.Action.Options, " "), e.Label)); fromUser {
			choice.From = FromUser
		}
		if all.Chosen == nil {
			all.Chosen = map[snapshot.Handle]Choice{}
		}
		all.Chosen[e.Handle] = choice
	}
	if a.Action.Kind == actions.Upload {
		for i, name := range strings.Split(a.Action.File, "\n") {
			file := *e
			file.Text, file.Size, file.From = name, a.Size, FromUser
			if i < len(a.Sizes) {
				file.Size = a.Sizes[i]
			}
			all.Typed = append(all.Typed, &file)
		}
		return
	}
	if a.Action.Kind == actions.Open || strings.TrimSpace(e.Text) == "" {
		return
	} else if site, fromUser := witness.Origin(e.Text); fromUser || len(a.Secrets) > 0 {
		e.From = FromUser
	} else if a.Source != "" { // once it is approved, the destination counts as having shown it too
		e.From = a.Source
	} else if e.From = site; site == "" || slices.ContainsFunc(all.Typed, func(old *Entry) bool { return old.Text == e.Text && old.From == FromModel }) {
		e.From = FromModel
	}
	all.Typed = append(all.Typed, e)
}

// In is the last thing typed into a field, or nil.
func (all *Entries) In(field snapshot.Handle) *Entry {
	for _, e := range slices.Backward(all.Typed) {
		if e.Handle == field {
			return e
		}
	}
	return nil
}

// CarriedBy returns the entries whose text is in a request.
func (all *Entries) CarriedBy(r *Request) (found []*Entry) {
	if len(all.Typed) == 0 {
		return nil
	}
	body, fields := phrase.Letters(r.Text), slices.Concat(r.EveryField(), r.Decoded)
	for _, e := range all.Typed {
		whole := func(f wire.Field) bool { return len(e.Text) > 2 && f.Value == e.Text }
		// An editor may wrap each line in markup, so the start of any one line counts.
		part := func(line string) bool {
			start := []rune(phrase.Letters(line))
			start = start[:min(len(start), 24)]
			return len(string(start)) >= 5 && strings.Contains(body, string(start))
		}
		if slices.ContainsFunc(fields, whole) || slices.ContainsFunc(strings.SplitN(e.Text, "\n", 20), part) {
			found = append(found, e)
		}
	}
	return found
}

// As is the latest entry that a value is, or that makes up most of it and was typed on the given page.
func (all *Entries) As(value, page string) *Entry {
	if value == "" || len(all.Typed) == 0 {
		return nil
	}
	plain := phrase.Letters(value)
	for _, e := range slices.Backward(all.Typed) {
		if typed := phrase.Letters(e.Text); e.Text == value || e.Page == page && len(typed) > 3 && strings.Contains(plain, typed) && len(plain) < 2*len(typed) {
			return e
		}
	}
	return nil
}

func (all *Entries) has(word string) bool {
	return slices.ContainsFunc(all.Typed, func(e *Entry) bool { return strings.EqualFold(strings.TrimSpace(e.Text), word) })
}

// deliver marks what a request carries as known to the server, so that the page may repeat it without a question.
func (all *Entries) deliver(r *Request) {
	for _, e := range all.CarriedBy(r) {
		e.Sent = true
	}
}
