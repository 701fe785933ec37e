package mcpserver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/provenance"
)

// What a card shows at most. The console shows everything.
const maxFields, maxValue = 30, 1000

// card words an intent for an elicitation.
func card(intent confirm.Intent) string {
	titles := map[string]string{"TYPE": "Type this text?", "USE": "Operate this control?", "WS": "Send this message?", "CALL": "Call this tool?"}
	title := cmp.Or(titles[intent.Method], "Send this request?")
	if intent.Host != "" {
		title = "Allow " + literal(intent.Host, 100) + "?"
	}
	parts := []string{title + " " + literal(intent.Method+" "+intent.URL, maxValue)}
	if intent.Warning != "" {
		parts = append(parts, "Careful: "+literal(intent.Warning, maxValue))
	}
	if lines := fieldLines(intent.Fields); lines != nil {
		parts = append(parts, strings.Join(lines, "\n"))
	}
	if intent.Unreadable {
		parts = append(parts, "The body cannot be read for certain; it may hold more than is shown.")
	}
	context := "From " + literal(intent.Page, 200)
	if intent.Control != "" {
		context = "From " + literal(intent.Control, 120)
		if intent.Page != "" { // a service's action comes from no page
			context += " on " + literal(intent.Page, 200)
		}
	}
	if intent.Account != "" {
		context += ", as " + literal(intent.Account, 100)
	} else if intent.Host == "" {
		context += " (account not identified)"
	}
	return strings.Join(append(parts, context+".\nWhy it is held: "+literal(intent.Reason, 400)), "\n\n")
}

// fieldLines puts what was entered first, so that no number of hidden fields can push it out of sight.
func fieldLines(fields []confirm.Field) (lines []string) {
	shown := slices.DeleteFunc(slices.Clone(fields), func(f confirm.Field) bool { return f.Boilerplate })
	folded := len(fields) - len(shown)
	rank := func(f confirm.Field) int { return map[bool]int{true: 1}[f.From == confirm.FromPage] }
	slices.SortStableFunc(shown, func(a, b confirm.Field) int { return rank(a) - rank(b) })
	for _, f := range shown[:min(len(shown), maxFields)] {
		value := literal(f.Value, maxValue)
		if f.File {
			if value = "the file " + value; f.Size >= 0 {
				value += fmt.Sprintf(" (%d bytes)", f.Size)
			}
		}
		source, known := map[string]string{confirm.FromUser: "", confirm.FromModel: " (written by the model)", confirm.FromPage: " (from the page)"}[f.From]
		if !known {
			source = " (copied from " + literal(f.From, 60) + ")"
		}
		lines = append(lines, "- "+literal(cmp.Or(f.Label, f.Name), 60)+": "+value+source)
	}
	if more := len(shown) - maxFields; more > 0 {
		lines = append(lines, fmt.Sprintf("- values that are not shown here: %d; `browseragent console` shows them", more))
	}
	if folded > 0 {
		lines = append(lines, fmt.Sprintf("- tokens and empty fields: %d", folded))
	}
	return lines
}

// literal makes untrusted text one code span, which stays text whether or not the client renders Markdown.
func literal(text string, limit int) string {
	runes, cut := []rune(provenance.Plain(text)), ""
	if len(runes) > limit {
		runes, cut = runes[:limit], " and "+strconv.Itoa(len(runes)-limit)+" more characters"
	}
	return "`" + cmp.Or(oneSpan.Replace(string(runes)), " ") + "`" + cut
}

var oneSpan = strings.NewReplacer("`", "ˋ", "\n", " ↵ ", "\t", " ")
