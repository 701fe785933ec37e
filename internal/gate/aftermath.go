package gate

import (
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/internal/base/phrase"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/gate/wire"

	"github.com/browseragent/browseragent/internal/gate/ledger"
	"github.com/browseragent/browseragent/internal/gate/words"
	"github.com/browseragent/browseragent/snapshot"
)

// Aftermath compares the page that a commit leads to with the one that it left. Its zero value is ready.
type Aftermath struct {
	before   snapshot.Page   // the last one observed, without its content
	standing map[string]bool // problems that pages have shown with no commit to explain them
	answers  map[string]bool // and those that a commit brought
}

// Sent is a commit whose page is still to be judged.
type Sent struct {
	Request *Request
	Act     *Act
	Entries []*Entry // what it carried
	Unclear bool     // something else could explain a problem: another request was stopped, or time has passed
}

func problemKey(p snapshot.Problem) string { return p.Field + "\x00" + p.Text }

// Observe takes the next page. It reports what that says against a commit that was accepted, if sent is not nil and
// it says anything. failed is set if a commit is known to have failed, which then explains any new problem.
func (a *Aftermath) Observe(page *snapshot.Page, sent *Sent, failed bool) (finding Finding, against bool) {
	if dialog := page.Dialog; dialog != nil { // the page behind it cannot be read
		return Finding{Outcome: ledger.Unknown, Detail: "it was accepted, but an alert then says: " + safetext.Line(dialog.Message, 160)},
			sent != nil && !failed && dialog.Type == "alert" && words.Fails(dialog.Message)
	}
	if a.standing == nil {
		a.standing, a.answers = map[string]bool{}, map[string]bool{}
	}
	var fresh, left []snapshot.Problem
	for _, p := range page.Problems {
		stayed := page.Document == a.before.Document && slices.Contains(a.before.Problems, p)
		switch key := problemKey(p); {
		case stayed && a.answers[key] && !p.Warning:
			left = append(left, p)
		case !stayed && (!a.standing[key] || p.Field != "" && page.Document != a.before.Document):
			fresh = append(fresh, p)
		}
	}
	if sent != nil && !failed {
		finding, against = a.judge(page, sent, fresh, left)
	}
	for _, p := range fresh {
		if against || failed {
			a.answers[problemKey(p)] = true
		} else if !a.answers[problemKey(p)] {
			a.standing[problemKey(p)] = true
		}
	}
	a.before = *page
	a.before.Nodes = nil
	return finding, against
}

// arrival is the page that a commit has led to, with the one that it left.
type arrival struct {
	page, before *snapshot.Page
	sent         *Sent
	fresh, left  []snapshot.Problem // those that are new and count, and the earlier answers that still stand

	moved   bool // it is another document, or has another path
	posted  bool // and is the commit's own answer
	again   bool // and has the commit's button again
	back    bool // it is the form's own page
	cleared bool // the form has stayed, and is empty
}

// findings lists what a page may say against a commit. The first row that fits gives the detail, by its test.
var findings = []struct {
	outcome ledger.Outcome
	test    func(*arrival) string
}{
	{ledger.Rejected, func(v *arrival) string {
		return when(v.keepsAccount() && v.isSignIn(), "it led to a sign-in form, so the sign-in has probably expired")
	}},
	{ledger.Unknown, func(v *arrival) string {
		return when(v.keepsAccount() && v.page.Password && hasButton(v.page, words.SignsIn), "the page now has a sign-in form")
	}},
	{ledger.Unknown, func(v *arrival) string {
		return when(v.posted && phpCrash.MatchString(v.page.Text()), "the server's program crashed while it answered")
	}},
	{ledger.Rejected, func(v *arrival) string {
		return when(v.posted && slices.ContainsFunc(v.page.HiddenForms, v.sent.handedBackIn), "the page hands the values back in another form, so they are not stored yet")
	}},
	{ledger.Rejected, func(v *arrival) string {
		return when(v.again && slices.ContainsFunc(v.page.HiddenForms, v.sent.overruledBy), "the form came back, to be sent again despite a warning")
	}},
	{ledger.Rejected, func(v *arrival) string { return when(v.objects(), "the page answers: "+wordProblems(v.fresh)) }},
	{ledger.Unknown, func(v *arrival) string {
		return when(len(v.fresh) > 0, "it was accepted, but the page then shows: "+wordProblems(v.fresh))
	}},
	{ledger.Unknown, func(v *arrival) string {
		return when(len(v.left) > 0 && !v.sent.Unclear && !v.cleared, "the page still shows the earlier error: "+wordProblems(v.left))
	}},
}

func (a *Aftermath) judge(page *snapshot.Page, sent *Sent, fresh, left []snapshot.Problem) (Finding, bool) {
	v := &arrival{page: page, before: &a.before, sent: sent, left: left}
	address, err := url.Parse(page.URL)
	v.moved = page.Document != a.before.Document || pathOf(page.URL) != pathOf(a.before.URL)
	v.posted = v.moved && page.Method != http.MethodGet
	v.again = v.posted && hasButton(page, func(name string) bool { return name == sent.Act.Label })
	v.back = !v.moved || err == nil && (namesPage(a.before.URL, address) || page.Method != http.MethodGet)
	v.cleared = !v.moved && emptied(page, sent.Entries)
	v.fresh = slices.DeleteFunc(slices.Clone(fresh), v.excuses)
	for _, row := range findings {
		if detail := row.test(v); detail != "" {
			return Finding{Outcome: row.outcome, Detail: detail}, true
		}
	}
	return Finding{}, false
}

// keepsAccount reports whether the commit had no reason to end at a sign-in form.
func (v *arrival) keepsAccount() bool {
	return !v.before.Password && !leavesAccount(v.sent.Request) && !words.LeadsToSignIn(v.sent.Act.Label)
}

// isSignIn reports whether the page is one for signing in, by its address or its title.
func (v *arrival) isSignIn() bool {
	at := pathOf(v.page.URL)
	named := at != pathOf(v.before.URL) && words.OnlySignsIn(withoutExtension(path.Base(strings.TrimSpace(at)))) // it may ask for the user name first
	return named || v.moved && v.page.Password && (words.Authenticates(at) || words.SignsIn(v.page.Title))
}

// excuses reports whether a new problem says nothing about the commit.
func (v *arrival) excuses(p snapshot.Problem) bool {
	if p.Warning { // pages warn of much, so one counts only above the form itself, or on a page that has nothing of it
		return !v.again && (!v.posted || !kept(v.page, v.sent.Entries)) && (!v.moved || !v.sent.lostOn(v.page))
	}
	// A form that was cleared for the next entry marks its fields as missing.
	return v.cleared && (p.Field != "" || p.Unclear) || p.Unclear && !v.back
}

// objects reports whether the new problems are plainly the page's answer to the commit.
func (v *arrival) objects() bool {
	plain := slices.ContainsFunc(v.fresh, func(p snapshot.Problem) bool { return !p.Unclear })
	return plain && !v.sent.Unclear && (v.back || slices.ContainsFunc(v.fresh, func(p snapshot.Problem) bool { return p.Field != "" }))
}

// handedBackIn reports whether a form would send a commit again: it hides all that was typed, and has nothing new.
func (s *Sent) handedBackIn(names []string) bool {
	hides := func(e *Entry) bool {
		return slices.ContainsFunc(s.Request.Fields, func(f wire.Field) bool {
			return phrase.Letters(f.Value) == phrase.Letters(e.Text) && slices.Contains(names, f.Name)
		})
	}
	asked := s.Request.FieldNames()
	chooses := func(name string) bool {
		return wire.ChoosesOperation(name) || !slices.Contains(asked, wire.WithoutIndexes(name))
	}
	return len(s.Entries) > 0 && !slices.ContainsFunc(s.Entries, func(e *Entry) bool { return !hides(e) }) && !slices.ContainsFunc(names, chooses)
}

var (
	phpCrash   = regexp.MustCompile(`(?m)^(Fatal|Parse) error ?: .* in \S+\.php`)
	overruling = regexp.MustCompile(`(?i)ignore|force|override|anyway`)
)

// overruledBy reports whether a form has gained a hidden field that sets a check aside.
func (s *Sent) overruledBy(names []string) bool {
	asked := s.Request.FieldNames()
	return slices.ContainsFunc(names, func(name string) bool { return overruling.MatchString(name) && !slices.Contains(asked, name) })
}

func hasButton(page *snapshot.Page, named func(string) bool) bool {
	return slices.ContainsFunc(controlsOf(page), func(n snapshot.Node) bool { return n.Control.Role == "button" && named(n.Control.Name) })
}

// Objection words the fields that a page has marked as invalid, or is "". A new document's marks do not count, so call it before Observe.
func (a *Aftermath) Objection(page *snapshot.Page) string {
	if page.Document != a.before.Document {
		return ""
	}
	return wordProblems(slices.DeleteFunc(slices.Clone(page.Problems), func(p snapshot.Problem) bool { return p.Field == "" }))
}

// lostOn reports whether a commit sent some text from its form, and a page shows none of it.
func (s *Sent) lostOn(page *snapshot.Page) bool {
	var texts []string
	for _, e := range s.Entries {
		texts = append(texts, e.Text)
	}
	for _, f := range s.Act.Target.Form {
		if value := s.Request.field(f.Name); (f.Type == "text" || f.Type == "textarea") && len(value) > 2 {
			texts = append(texts, value)
		}
	}
	shown := page.Text()
	return len(texts) > 0 && !kept(page, s.Entries) && !slices.ContainsFunc(texts, func(text string) bool { return phrase.Shows(shown, text) })
}

// kept reports whether some field of a page holds a text that a commit sent.
func kept(page *snapshot.Page, entries []*Entry) bool {
	return slices.ContainsFunc(controlsOf(page), func(n snapshot.Node) bool {
		return slices.ContainsFunc(n.State, func(p snapshot.Property) bool {
			return p.Name == "value" && slices.ContainsFunc(entries, func(e *Entry) bool { return phrase.Letters(e.Text) == phrase.Letters(p.Value) })
		})
	})
}

func controlsOf(page *snapshot.Page) (controls []snapshot.Node) {
	for _, line := range page.Nodes {
		controls = append(controls, controlsIn(line)...)
	}
	return controls
}

func controlsIn(line snapshot.Node) []snapshot.Node {
	return slices.DeleteFunc(append([]snapshot.Node{line}, line.Children...), func(n snapshot.Node) bool { return n.Control == nil })
}

// emptied reports whether every field that a commit's text was typed into is still there, and empty.
func emptied(page *snapshot.Page, entries []*Entry) bool {
	controls := controlsOf(page)
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(e *Entry) bool {
		return !slices.ContainsFunc(controls, func(n snapshot.Node) bool {
			return n.Control.Handle == e.Handle && !slices.ContainsFunc(n.State, func(p snapshot.Property) bool { return p.Name == "value" && p.Value != "" })
		})
	})
}

func wordProblems(problems []snapshot.Problem) string {
	var parts []string
	for _, p := range problems[:min(len(problems), 4)] {
		switch text := safetext.Line(p.Text, 160); {
		case p.Field == "":
			parts = append(parts, text)
		case text == "":
			parts = append(parts, safetext.Line(p.Field, 60)+" is invalid")
		default:
			parts = append(parts, safetext.Line(p.Field, 60)+": "+text)
		}
	}
	return strings.Join(parts, "; ")
}
