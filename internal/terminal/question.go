package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/provenance"
)

const (
	// What a question shows before the person asks for all of it.
	maxFields, maxLines = 14, 6
	maxLabel            = 24
)

// question lays out an intent. cut says whether it left something out that whole would show.
func (s *Screen) question(intent confirm.Intent, whole bool) (text string, cut bool) {
	titles := map[string]string{"TYPE": "Type this text?", "USE": "Operate this control?", "WS": "Send this message?", "CALL": "Call this tool?"}
	title := cmp.Or(titles[intent.Method], "Send this request?")
	if intent.Host != "" {
		title = "Allow " + provenance.Line(intent.Host, 100) + "?"
	}
	text = "\n" + s.block("  ", 2, title, bold, yellow)
	if intent.Warning != "" {
		text += s.block("  ", 2, "Careful: "+intent.Warning+".", bold, red)
	}
	address := intent.URL
	if !whole && len(address) > 300 {
		address, cut = provenance.Line(address, 300), true
	}
	text += s.block("  ", 2, intent.Method+" "+address, bold) + "\n"

	fields, more := s.fields(intent.Fields, whole)
	if intent.Unreadable {
		fields += s.block("    ", 4, "The body cannot be read for certain; it may hold more than is shown.", yellow)
	}
	if fields != "" {
		text += fields + "\n"
	}
	row := func(label, value string) { text += s.block(s.paint(pad("  "+label, 12), faint), 12, value) }
	from := provenance.Line(intent.Page, 150)
	if intent.Control != "" {
		from = strings.TrimSuffix(intent.Control+" on "+from, " on ")
	}
	row("From", from)
	if intent.Host == "" {
		row("Account", cmp.Or(provenance.Line(intent.Account, 100), "account not identified"))
	}
	row("Why held", intent.Reason)
	return text + "\n", cut || more
}

// fields lists the values. What a person or the agent entered comes first, so that no number of hidden fields can
// push it out of sight.
func (s *Screen) fields(all []confirm.Field, whole bool) (text string, cut bool) {
	var shown []confirm.Field
	var folded []string
	for _, f := range all {
		if f.Boilerplate && !whole {
			folded = append(folded, provenance.Line(f.Name, maxLabel))
		} else {
			shown = append(shown, f)
		}
	}
	rank := func(f confirm.Field) int { return map[bool]int{true: 1}[f.From == confirm.FromPage] }
	slices.SortStableFunc(shown, func(a, b confirm.Field) int { return rank(a) - rank(b) })
	hidden := 0
	if !whole && len(shown) > maxFields {
		shown, hidden = shown[:maxFields], len(shown)-maxFields
	}
	label := func(f confirm.Field) string {
		name, room := cmp.Or(f.Label, f.Name), maxLabel
		if whole {
			name, room = f.Name, 40
		}
		if s.width > 0 {
			room = min(room, s.width-minRoom-7) // the indent, the gap and the last column
		}
		return clip(Escape(provenance.Line(name, 100)), room)
	}
	indent := 0
	for _, f := range shown {
		indent = max(indent, cells(label(f))+6)
	}
	for _, f := range shown {
		lines := s.fold(value(f), indent)
		if !whole && len(lines) > maxLines {
			lines, cut = append(lines[:maxLines-1], fmt.Sprintf("… %d more lines", len(lines)-maxLines+1)), true
		}
		source, last := sourceOf(f), len(lines)-1
		fits := s.width == 0 || indent+cells(lines[last])+2+cells(source) < s.width
		for i := range lines {
			lines[i] = s.paint(lines[i], bold)
		}
		if source != "" && fits {
			lines[last] += "  " + s.paint(source, faint)
		} else if source != "" {
			for _, line := range s.fold(source, indent) {
				lines = append(lines, s.paint(line, faint))
			}
		}
		text += pad("    "+label(f), indent) + strings.Join(lines, "\n"+strings.Repeat(" ", indent)) + "\n"
	}
	if hidden > 0 {
		text += s.block("    ", 4, "and "+count(hidden, "more value")+", not shown", yellow)
	}
	if len(folded) > 0 {
		text += s.block("    ", 4, "tokens and empty fields: "+provenance.Line(strings.Join(folded, ", "), 100), faint)
	}
	return text, cut || hidden > 0 || len(folded) > 0
}

func value(f confirm.Field) string {
	switch {
	case !f.File:
		return f.Value
	case f.Size < 0:
		return "the file " + f.Value
	}
	return fmt.Sprintf("the file %s (%s)", f.Value, count(int(f.Size), "byte"))
}

func sourceOf(f confirm.Field) string {
	switch f.From {
	case confirm.FromUser:
		return ""
	case confirm.FromModel:
		return "(written by the model)"
	case confirm.FromPage:
		return "(from the page)"
	}
	return "(copied from " + provenance.Line(f.From, 40) + ")"
}

// values lists a commit's fields, for a report that no question preceded.
func values(c confirm.Commit) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		if c.Fields[name] != "" {
			lines = append(lines, provenance.Line(name, 40)+": "+provenance.Line(c.Fields[name], 120))
		}
	}
	if more := len(lines) - maxFields; more > 0 {
		lines = append(lines[:maxFields], "and "+count(more, "more value")+", in the trace")
	}
	return cmp.Or(strings.Join(lines, "\n"), "(no fields)")
}
