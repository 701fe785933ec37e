package loop

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/phrase"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/snapshot"
)

// filling has the fields that a turn's edits have set, each as its own edit left it. A later edit may undo an earlier
// one, and the caller of several has no chance to look in between.
type filling struct {
	set   map[snapshot.Handle]field
	typed snapshot.Handle // by the last edit
}

// note takes a step. Any other than an edit may be meant to change the fields, and so may an edit that has sent them.
func (f *filling) note(s *Session, step Step) {
	if !catalog.Has(step.Action.Kind, catalog.Edits) || step.Target == nil {
		clear(f.set)
		return
	}
	now := fieldsOf(s.sight.page)
	for _, c := range s.gate.Report().Commits {
		if c.Step == step.Number && c.Outcome != confirm.NotSent {
			sent := slices.Collect(maps.Values(c.Fields))
			maps.DeleteFunc(f.set, func(handle snapshot.Handle, was field) bool {
				return now[handle].value == "" && (was.value == "filled" || slices.Contains(sent, was.value))
			})
		}
	}
	if isRespelt(f.set[f.typed].value, now[f.typed].value) { // it has just lost the focus
		f.set[f.typed] = now[f.typed]
	}
	if f.typed = (snapshot.Handle{}); step.Action.Kind == actions.Type {
		f.typed = step.Target.Handle
	}
	if left, shown := now[step.Target.Handle]; shown {
		f.set[step.Target.Handle] = left
	}
}

// undone words the fields that no longer hold what was set, or is "".
func (f *filling) undone(ctx context.Context, s *Session) (string, error) {
	if len(f.set) == 0 || s.sight.page.Dialog != nil {
		return "", nil
	}
	now := fieldsOf(s.sight.page)
	if slices.ContainsFunc(slices.Collect(maps.Keys(f.set)), func(handle snapshot.Handle) bool { return now[handle].name == "" }) { // it may be out of view
		page, _, err := s.sight.query(ctx, snapshot.Query{Reach: snapshot.Full})
		if err != nil {
			return "", err
		}
		now = fieldsOf(page)
	}
	var found []string
	quote := func(value string) string { return safetext.Line(s.masker.redact(value), 60) }
	for handle, was := range f.set {
		if is, shown := successor(now, handle, was.name); shown && !sameExcerpt(was.value, is.value) {
			found = append(found, fmt.Sprintf("%s from %q to %q", was.name, quote(was.value), quote(is.value)))
		}
	}
	if len(found) == 0 {
		return "", nil
	}
	slices.Sort(found)
	return "the page changed " + strings.Join(found, ", and ") + " after it was filled in: give a value that it accepts, or fill it in after the field that it depends on", nil
}

// isRespelt says whether a value has all the words of an earlier one in their order, as 01/02/2025 has those of 1/2/2025.
func isRespelt(was, is string) bool {
	rest := phrase.Words(is)
	for _, word := range phrase.Words(was) {
		i := slices.IndexFunc(rest, func(other string) bool { return strings.TrimLeft(other, "0") == strings.TrimLeft(word, "0") })
		if i < 0 {
			return false
		}
		rest = rest[i+1:]
	}
	return phrase.Letters(was) != ""
}

// successor finds a field, or else the only one of its name, since a framework may draw it afresh.
func successor(fields map[snapshot.Handle]field, handle snapshot.Handle, name string) (field, bool) {
	if same, shown := fields[handle]; shown {
		return same, true
	}
	alike := slices.DeleteFunc(slices.Collect(maps.Values(fields)), func(other field) bool { return other.name != name })
	if len(alike) != 1 {
		return field{}, false
	}
	return alike[0], true
}

// sameExcerpt compares two readings of a value, which may cut a long one at different places.
func sameExcerpt(was, is string) bool {
	begins := func(text, excerpt string) bool {
		start, cut := strings.CutSuffix(excerpt, "…")
		return cut && strings.HasPrefix(text, start)
	}
	return was == is || catalog.SameValue(was, is) || begins(is, was) || begins(was, is)
}
