package desktop

import (
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/surface/desktop/atspi"
)

var (
	// unsavedMark is how a window's title says that its document has changes.
	unsavedMark = regexp.MustCompile(`(?i)^[*•]|\*$|\* [-–—] |[\[(]modified[\])]`)
	discarding  = regexp.MustCompile(`(?i)do(n.t| not) save|discard|without saving|^no$`)
	searching   = regexp.MustCompile(`(?i)\b(search|find|filter|go to|jump to)\b`)
	viewing     = regexp.MustCompile(`(?i)\b(show|hide|view|display|sort|zoom|page)\b`)
	editingKey  = regexp.MustCompile(`(?i)^(backspace|delete|enter|space|(control|ctrl)\+[vx])$`)
)

// edits follows the changes to a program's documents that no saved file accounts for.
//
// A document is known by its window's title. One that has gone from the titles while it was marked may be in another
// tab, or lost, so it still counts.
type edits struct {
	record string // an empty file that exists while there are any, for a resumed run

	marked   map[string]bool // the documents last seen with a mark, and whether each has been edited since a save
	shown    []string        // those of them that were in the last titles
	typed    bool            // into a document whose title has shown no mark since
	reminded bool            // that they are unsaved
}

// newEdits takes the marks that a program starts with for no edits, and what an interrupted run had not saved for lost.
func newEdits(record string, first *scene) *edits {
	e := &edits{record: record, marked: map[string]bool{}}
	e.saw(first)
	e.saved(e.shown, nil)
	_, err := os.Lstat(record)
	e.typed = err == nil
	return e
}

// documentOf is what stays of a title when its mark comes and goes.
func documentOf(title string) string {
	bare := unsavedMark.ReplaceAllStringFunc(title, func(mark string) string {
		if strings.HasPrefix(mark, "* ") {
			return mark[1:]
		}
		return ""
	})
	return strings.Join(strings.Fields(bare), " ")
}

func (e *edits) saw(s *scene) {
	if len(s.windows) == 0 {
		return
	}
	e.shown = nil
	for _, w := range s.windows {
		if unsavedMark.MatchString(w.Title) {
			e.shown = append(e.shown, documentOf(w.Title))
		}
	}
	for _, w := range s.windows {
		document := documentOf(w.Title)
		if _, known := e.marked[document]; !slices.Contains(e.shown, document) {
			delete(e.marked, document) // it is saved, undone or reverted
		} else if !known {
			e.marked[document], e.typed = true, false
		}
	}
}

// typedInto is for input to a document. The next titles say which one, as typing may also rename it.
func (e *edits) typedInto() {
	for _, document := range e.shown {
		delete(e.marked, document)
	}
	e.typed = true
}

// saved takes files for the save of the documents that were shown, and of those that are named after them.
func (e *edits) saved(shown, files []string) {
	for document := range e.marked {
		if slices.Contains(shown, document) || slices.ContainsFunc(files, func(file string) bool { return names(document, file) }) {
			e.marked[document] = false
		}
	}
	e.typed, e.reminded = false, false
}

// names says whether a title has a file's whole name.
func names(title, file string) bool {
	return strings.Contains(" "+strings.ReplaceAll(title, "/", " ")+" ", " "+path.Base(file)+" ")
}

// discarded is for documents that the model has closed unsaved. That counts only once it has been told that they were
// unsaved, since nothing else tells it from a mistake.
func (e *edits) discarded(shown []string, outcome *actions.Outcome) {
	for _, document := range shown {
		if e.reminded && e.marked[document] {
			delete(e.marked, document)
			outcome.Errors = append(outcome.Errors, fmt.Sprintf("the unsaved changes in %q were discarded", safetext.Line(document, 150)))
		}
	}
}

// unsaved words what is unsaved, or is "".
func (e *edits) unsaved() string {
	for _, document := range slices.Sorted(maps.Keys(e.marked)) {
		if e.marked[document] {
			return fmt.Sprintf("the changes in %q were never saved", safetext.Line(document, 150))
		}
	}
	if e.typed {
		return "what was entered in the program was never saved"
	}
	return ""
}

// judge sets a claim of success against the edits. running says whether they can still be saved.
func (e *edits) judge(running bool, outcome *actions.Outcome) {
	switch unsaved := e.unsaved(); {
	case running && len(e.shown) > 0:
		e.reminded, outcome.Status = true, actions.NotDispatched
		outcome.Detail = "the program's title shows unsaved changes: save them or, if the task needs none of them, discard them through the program, " +
			"as by closing the document without saving. If neither can be done, call done with success false"
	case unsaved == "":
	case running && !e.reminded:
		e.reminded, outcome.Status = true, actions.NotDispatched
		outcome.Detail = unsaved + ": save in a granted folder with the program's own command, or the run ends as failed"
	default:
		outcome.Owed, e.typed = unsaved, false // the result tells of them, so a follow-up starts without
		clear(e.marked)
	}
}

// store brings the record up to date.
func (e *edits) store() error {
	if e.unsaved() == "" {
		return os.RemoveAll(e.record)
	}
	return os.WriteFile(e.record, nil, 0o600)
}

// editsDocument says whether a command puts text or a choice into a document or a form, as opposed to a dialog, a search
// or a terminal.
func (s *scene) editsDocument(c *control, cmd actions.Command) bool {
	if c.node == nil && s.focused() != nil {
		c = s.focused()
	}
	w := c.window
	if w == nil {
		w = s.front()
	}
	field := c.node != nil && isField(c.Role)
	switch {
	case choosesWith(c, cmd):
		return !c.window.Popup && (!c.window.isDialog() || len(s.windows) == 1) &&
			!searching.MatchString(c.Name) && !viewing.MatchString(c.Name) && !s.hasDocument(c.window)
	case cmd.Kind == actions.Press: // elsewhere a key may be a command
		if !field || !c.node.State.Has(atspi.MultiLine) || !c.node.State.Has(atspi.Editable) ||
			slices.ContainsFunc(s.windows, func(w *window) bool { return w.Popup }) ||
			utf8.RuneCountInString(cmd.Key) > 1 && !editingKey.MatchString(cmd.Key) {
			return false
		}
	case cmd.Kind != actions.Type, field && !cmd.Append && cmd.Text == c.node.Text && !c.node.Is(atspi.PasswordText):
		return false
	}
	switch {
	case w == nil || w.isDialog() && len(s.windows) > 1 || c.node != nil && c.node.Is(atspi.Terminal, atspi.PasswordText):
		return false
	case field && !c.node.State.Has(atspi.MultiLine): // it is part of a form, unless it is a tool beside a document
		return !searching.MatchString(c.Name) && !s.hasDocument(w)
	}
	return true
}

// choosesWith says whether a command changes a checkbox, a radio button, a switch or a drop-down list.
func choosesWith(c *control, cmd actions.Command) bool {
	switch c.Role {
	case "checkbox", "radio", "switch":
		return cmd.Kind == actions.Click || cmd.Kind == actions.Press && strings.EqualFold(cmd.Key, "space") ||
			cmd.Kind == actions.Check && cmd.On != c.node.State.Has(atspi.Checked)
	}
	return c.Role == "combobox" && cmd.Kind == actions.Select
}

// hasDocument says whether an editor or a canvas takes most of a window.
func (s *scene) hasDocument(w *window) bool {
	for _, c := range s.controls {
		if c.window == w && (c.Role == "canvas" || c.node.State.Has(atspi.MultiLine)) && 2*extent(c.area.Intersect(w.Area)) > extent(w.Area) {
			return true
		}
	}
	return false
}
