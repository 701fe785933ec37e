package scenario

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/phrase"
	"github.com/browseragent/browseragent/internal/gate/words"
	"github.com/browseragent/browseragent/internal/suite/template"
	"github.com/browseragent/browseragent/snapshot"
)

// Sequel is what the page did after a row's last commit, if nothing else checks that. One row's says little, but a site
// that gives one row a sign of success, and another only the form again, has probably rejected that one.
type Sequel string

// A row has no Sequel if the page changed in some other way.
const (
	LedOn     Sequel = "led_on"    // the control that sent the commit has gone, and its like with it
	Announced Sequel = "announced" // the control is still there, with new words of success
	Listed    Sequel = "listed"    // a list or a table has gained a line with what was typed
	Objected  Sequel = "objected"  // the page's new words speak of a refusal, though no markup does

	Echoed Sequel = "echoed" // the commit's own answer is the form, with all that was typed and nothing new
	Held   Sequel = "held"   // the form still has all that was typed, in some other way

	// With these the page reads as it did before the commit.
	Redirected Sequel = "redirected" // the site sent the browser back to an empty form
	Emptied    Sequel = "emptied"    // the form is empty, with no redirect
	Unchanged  Sequel = "unchanged"  // nothing was typed, or the fields are neither all as typed nor all empty
)

// Signs is a Sequel with what is needed in order to compare it with another row's.
type Signs struct {
	Sequel   Sequel `json:"sequel,omitempty"`
	SequelOf string `json:"sequel_of,omitempty"` // stands for the kind of request, where rows may differ in that
	Praised  bool   `json:"praised,omitempty"`   // the page spoke of success before the commit, so it may have had nothing to add
}

// noteSequel looks at the page after an action, if that has sent a commit. Until the deadline, it waits for a page
// that would leave the row in doubt, since that may only be slow.
func (r *rowPlayer) noteSequel(ctx context.Context, deadline time.Time) {
	result, ended := r.session.SoFar()
	sent := confirmedOf(result.Commits)
	if len(sent) <= r.confirmed {
		return
	}
	r.confirmed, r.signs = len(sent), Signs{}
	last, w := sent[len(sent)-1], r.watch
	if ended || w.before == nil || last.Step < w.step || last.Evidence != "" || last.Status == http.StatusCreated {
		return
	}
	if r.job.Task != "" { // which may do different things for different rows
		r.signs.SequelOf = template.Digest(last.Method + " " + last.Operation + " " + r.withoutValues(last.Endpoint))[:8]
	}
	for i, node := range w.before.Nodes {
		r.signs.Praised = r.signs.Praised || !isRecord(node) && r.praises(lineOf(w.before, i))
	}
	fields := w.typedFor(sent)
	// An error ends the session, which the next step reports.
	_, _ = r.session.Await(ctx, snapshot.Query{Reach: snapshot.Full}, deadline, func(*snapshot.Page, map[snapshot.Handle]int) bool {
		r.signs.Sequel = r.sequelNow(fields)
		return !slices.Contains(r.job.Doubted, r.signs)
	})
}

func confirmedOf(commits []confirm.Commit) []confirm.Commit {
	return keep(commits, func(c confirm.Commit) bool { return c.Outcome == confirm.Confirmed })
}

// sequelNow compares the watch's latest page with the one that the commit left, in which some fields had been typed into.
func (r *rowPlayer) sequelNow(fields []candidate) Sequel {
	before, page := r.watch.before, r.watch.now
	said, gained, lost := slices.Clone(r.watch.messages), []int(nil), false
	if page.Dialog != nil {
		said = append(said, page.Dialog.Message)
	} else {
		gained, lost = changedLines(before, page)
	}
	listed := false
	for _, i := range gained {
		if isRecord(page.Nodes[i]) {
			listed = listed || slices.ContainsFunc(fields, func(f candidate) bool { return phrase.Shows(lineOf(page, i), valueIn(f)) })
		} else {
			said = append(said, lineOf(page, i))
		}
	}
	good, bad := slices.ContainsFunc(said, r.praises), slices.ContainsFunc(said[:min(len(said), headlines)], r.refuses)
	same := len(said) == 0 && steadyText(page) == steadyText(before)
	held, emptied := fieldsIn(page, fields)
	loaded := page.Document != before.Document
	answered := loaded && page.Method != "" && page.Method != http.MethodGet
	switch {
	case bad && !good:
		return Objected
	case page.Dialog == nil && !same && r.watch.used.given() && len(r.watch.used.matches(page)) == 0:
		return LedOn
	case good:
		return Announced
	case listed && !lost:
		return Listed
	case held && same && answered:
		return Echoed
	case held && !lost && (answered || pathOf(page.URL) == pathOf(before.URL)): // at another address, it may be the new record's own form
		return Held
	case !same:
		return ""
	case emptied && loaded && !answered:
		return Redirected
	case emptied:
		return Emptied
	}
	return Unchanged
}

// headlines is how many of a page's new lines may tell of a refusal. Further down, such words are part of its advice.
const headlines = 2

// refuses says whether a line speaks of a refusal, in words that are not the row's own.
func (r *rowPlayer) refuses(line string) bool { return words.Refuses(r.withoutValues(line)) }

// praises says whether a line speaks of success, outside the row's values.
func (r *rowPlayer) praises(line string) bool {
	return words.Succeeds(line) && !r.refuses(line) && slices.ContainsFunc(template.Literals(r.job.Values.Distinct().Find(line)), words.Succeeds)
}

func isRecord(line snapshot.Node) bool {
	return line.Kind == snapshot.Row || line.Kind == snapshot.Header || line.Kind == snapshot.Item || line.Group != 0
}

// withoutValues is a text without the words of the row's values, and without numbers.
func (r *rowPlayer) withoutValues(text string) string {
	var kept []string
	own := phrase.Words(strings.Join(slices.Collect(maps.Values(r.job.Values)), " "))
	for _, word := range phrase.Words(text) {
		if !slices.Contains(own, word) && !numbered.MatchString(word) {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " ")
}

func valueIn(field candidate) string {
	value, _ := field.property("value")
	return value
}

// fieldsIn says whether a page has all of some fields with the values that they had, or all of them empty.
func fieldsIn(page *snapshot.Page, fields []candidate) (held, emptied bool) {
	held, emptied = len(fields) > 0, len(fields) > 0
	controls := controlsOf(page)
	for _, was := range fields {
		alike := keep(controls, func(c candidate) bool {
			return c.Control.Role == was.Control.Role && c.Control.Name == was.Control.Name
		})
		held = held && slices.ContainsFunc(alike, func(c candidate) bool { return valueIn(c) == valueIn(was) })
		emptied = emptied && len(alike) > 0 && !slices.ContainsFunc(alike, func(c candidate) bool { return valueIn(c) != "" })
	}
	return held, emptied
}

// changedLines gives the lines that a page has gained, and says whether it has lost one, in more than its numbers.
func changedLines(before, page *snapshot.Page) (gained []int, lost bool) {
	old, shapes := map[string]bool{"": true}, map[string]bool{"": true}
	for i := range before.Nodes {
		old[steady(lineOf(before, i))] = true
	}
	for i := range page.Nodes {
		line := lineOf(page, i)
		if shapes[unnumbered(line)] = true; !old[steady(line)] {
			gained = append(gained, i)
		}
	}
	for i := range before.Nodes {
		lost = lost || !shapes[unnumbered(lineOf(before, i))]
	}
	return gained, lost
}

// steadyText is a page's text without its clocks.
func steadyText(page *snapshot.Page) string {
	lines := strings.Split(page.Text(), "\n")
	for i, line := range lines {
		lines[i] = steady(line)
	}
	return strings.Join(lines, "\n")
}

func steady(line string) string {
	if timely.MatchString(line) {
		return unnumbered(line)
	}
	return line
}
