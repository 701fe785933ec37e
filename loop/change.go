package loop

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/snapshot"
)

// maxChange is how many characters of the page a step keeps for the history.
const maxChange = 160

// piece is a run of a view's text, or one control with its state.
type piece struct {
	ref  int // 0 for text
	text string
}

var (
	controlText = regexp.MustCompile(`\[(\d+)\] ([\w-]+ "(?:[^"\\]|\\.)*"(?: \((?:[^"()]|"(?:[^"\\]|\\.)*")*\))?)`)
	// The runtime's own lines, and the state that follows from the pointer or from scrolling.
	ownLine   = regexp.MustCompile(`^(URL|Scroll|Shown and gone again|Tab \d+[^:]*|Sections (above|below)): |^\(… marks`)
	lineMark  = regexp.MustCompile(`^(#+| *-) `)
	passing   = regexp.MustCompile(`(, )?\b(focused|xy="[^"]*")`)
	emptyList = strings.NewReplacer(" ()", "", "(, ", "(")
)

func piecesOf(view snapshot.View) (pieces []piece) {
	text := func(run string) {
		if run = strings.Trim(run, " |…\n"); run != "" {
			pieces = append(pieces, piece{0, run})
		}
	}
	for line := range strings.Lines(view.Text()) {
		if ownLine.MatchString(line) {
			continue
		}
		end := len(lineMark.FindString(line))
		for _, at := range controlText.FindAllStringSubmatchIndex(line, -1) {
			text(line[end:at[0]])
			ref, _ := strconv.Atoi(line[at[2]:at[3]]) // it matched digits
			control := line[at[4]:at[5]]
			if state := strings.Index(control, `" (`); state >= 0 && (strings.Contains(control, "focused") || strings.Contains(control, "xy=")) {
				control = control[:state] + emptyList.Replace(passing.ReplaceAllString(control[state:], ""))
			}
			pieces, end = append(pieces, piece{ref, control}), at[1]
		}
		text(line[end:])
	}
	return pieces
}

// beyond returns the pieces that others lacks. With between, it leaves out those before the first and after the last
// that the two share, which scrolling may have brought into view.
func beyond(pieces, others []piece, between bool) (extra []piece) {
	count := map[string]int{}
	for _, p := range others {
		count[p.text]++
	}
	shared, inside := 0, 0
	for _, p := range pieces {
		if count[p.text]--; count[p.text] >= 0 && !strings.HasPrefix(p.text, "Page: ") {
			shared, inside = shared+1, len(extra)
		} else if count[p.text] < 0 && (shared > 0 || !between) {
			extra = append(extra, p)
		}
	}
	if between {
		return extra[:inside]
	}
	return extra
}

// changeSince says what a step has changed, in the page's own words. The model will have no other memory of it.
func (o *observer) changeSince(before *observation, step *Step) string {
	if before.page == nil || o.page.Dialog != nil {
		return ""
	}
	kind, moved := step.Action.Kind, before.page.Document != o.page.Document || step.Outcome.Navigated != ""
	scrolled := !moved && kind != actions.Scroll && before.page.Scroll.Above != o.page.Scroll.Above && o.page.DrawnDialog() == "" &&
		strings.Contains(before.view.Text()+o.view.Text(), "\n…\n")
	then, now := piecesOf(before.view), piecesOf(o.view)
	if before.page.Dialog != nil {
		then = piecesOf(o.covered)
	}
	for i := range then { // a value that has become private since is no change of the page's
		then[i].text = o.masker.redact(then[i].text)
	}
	edit := catalog.Has(kind, catalog.Edits) && kind != actions.Drag
	dull := func(p piece) bool {
		return edit && p.ref == step.Action.Ref || moved && p.ref != 0 || o.ticking[digits.ReplaceAllString(p.text, "0")]
	}
	came, went := slices.DeleteFunc(beyond(now, then, scrolled), dull), slices.DeleteFunc(beyond(then, now, scrolled), dull)
	for i, p := range came { // with no state, a field would not read as having lost one
		if was := slices.IndexFunc(went, func(old piece) bool { return old.ref == p.ref }); p.ref != 0 && was >= 0 {
			came[i].text += lost(went[was].text, p.text)
		}
	}
	switch {
	case len(came) > 0:
		return "shows " + summary(came, went)
	case len(went) > 0 && !moved:
		return "no longer shows " + summary(went, nil)
	case edit && step.Outcome.Detail == "":
		return "set"
	}
	return ""
}

// lost words a control's loss of its tick or its text.
func lost(was, now string) string {
	for _, state := range [][2]string{{"checked", " is now off"}, {`value="`, " is now empty"}} {
		if strings.Contains(was, state[0]) && !strings.Contains(now, state[0]) {
			return state[1]
		}
	}
	return ""
}

// summary quotes pieces, text before controls. Of one that has replaced another, it drops a long start that they share.
func summary(pieces, replaced []piece) string {
	slices.SortStableFunc(pieces, func(a, b piece) int { return min(a.ref, 1) - min(b.ref, 1) })
	var parts []string
	for _, p := range pieces[:min(len(pieces), 12)] {
		shared := 0
		for _, old := range replaced {
			n := 0
			for n < min(len(p.text), len(old.text)) && p.text[n] == old.text[n] {
				n++
			}
			shared = max(shared, n)
		}
		if cut := strings.LastIndexByte(p.text[:max(shared-20, 0)], ' '); cut > 40 {
			p.text = "…" + p.text[cut+1:]
		}
		parts = append(parts, strings.TrimPrefix(p.text, "Page: "))
	}
	return "‹" + safetext.Line(strings.Join(slices.Compact(parts), " | "), maxChange) + "›"
}

// described is the control that a ref stands for, with its place as its context if nothing else tells it from another.
func (o *observation) described(ref int) *snapshot.Control {
	control := o.vouched(ref)
	if control == nil {
		return nil
	}
	alike := slices.Collect(maps.Keys(o.view.Controls))
	alike = slices.DeleteFunc(alike, func(other int) bool {
		c := o.view.Controls[other]
		return c.Role != control.Role || c.Name != control.Name || c.Context != control.Context || c.Destination != control.Destination
	})
	if !slices.Contains(alike, ref) || len(alike) == 1 && (control.Name != "" || control.Context != "") {
		return control
	}
	place, after := 0, ""
	for _, p := range piecesOf(o.view) {
		if slices.Contains(alike, p.ref) {
			place++
		}
		if p.ref == ref {
			break
		}
		if p.ref == 0 && !strings.HasPrefix(p.text, "Page: ") {
			after = p.text
		}
	}
	var parts []string
	if len(alike) > 1 {
		parts = append(parts, fmt.Sprintf("%d of %d", place, len(alike)))
	}
	if control.Context != "" {
		parts = append(parts, control.Context)
	} else if after != "" {
		parts = append(parts, "after "+after)
	}
	control.Context = strings.Join(parts, ", ")
	return control
}
