package desktop

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/base/safetext"
	"github.com/browseragent/browseragent/internal/surface/desktop/saves"
)

var (
	// unsavedMark is how a window's title says that its document has changes.
	unsavedMark = regexp.MustCompile(`(?i)^[*•]|\*$|\* [-–—] |[\[(]modified[\])]`)
	discarding  = regexp.MustCompile(`(?i)do(n.t| not) save|discard|without saving|^no$`)
)

// evidence is how much speaks for unsaved edits.
type evidence int

const (
	none   evidence = iota
	weak            // the windows hold other values, as they also do after a look-up
	strong          // a title has marked a document, or a document's text was changed by the keyboard
)

// edits follows the changes to a program's documents and forms that no saved file accounts for.
//
// A marked document is known by its window's title. One that has gone from the titles while it was marked may be in
// another tab, or lost, so it still counts.
type edits struct {
	values   holdings
	marked   map[string]bool // the documents last seen with a mark, and whether each has been edited since a save
	shown    []string        // those of them that were in the last titles
	lost     evidence        // of what the run had not saved before it was resumed
	passed   []string        // the files written since the last save, which do not account for the values
	reminded evidence        // of which a refusal has told the model
	ended    bool            // done was let through, so the result tells of what is unsaved
	readOnly bool            // the run may save nothing
}

// newEdits takes the marks that a program starts with for no edits.
func newEdits(eyes *eyes, first *scene) *edits {
	e := &edits{marked: map[string]bool{}, values: holdings{eyes: eyes, all: map[place]*holding{}, editors: map[uint32]bool{}}}
	e.saw(first)
	for document := range e.marked {
		e.marked[document] = false
	}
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
			e.marked[document] = true
		}
	}
}

// typedInto is for text that was typed while some documents had a mark. The next titles say which of them still have
// one, as typing may also rename a document.
func (e *edits) typedInto() {
	for _, document := range e.shown {
		delete(e.marked, document)
	}
}

// saved takes files for the save of the marked documents that were shown or are named after them, and of the values
// that they account for.
func (e *edits) saved(s *scene, shown []string, files []saves.Written) {
	named := func(title string) bool {
		return slices.ContainsFunc(files, func(file saves.Written) bool { return names(title, file.Path) })
	}
	whole := slices.ContainsFunc(s.windows, func(w *window) bool { return named(documentOf(w.Title)) })
	for document := range e.marked {
		if slices.Contains(shown, document) || named(document) {
			e.marked[document] = false
		}
	}
	var left []*holding
	changed := e.values.changed()
	if !whole {
		left = unaccounted(changed, files)
	}
	e.values.accept(left)
	redone := func(h *holding) bool { return h.kind != caption && !slices.Contains(left, h) }
	if e.lost = min(e.lost, weak); whole || len(shown) > 0 || slices.ContainsFunc(changed, redone) { // the lost edits may have been made again
		e.lost = none
	}
	if e.reminded = none; len(left) == 0 {
		e.passed = nil
		return
	}
	for _, file := range files {
		e.passed = append(e.passed, quoted(file.Path))
	}
}

// names says whether a title has a file's whole name.
func names(title, file string) bool {
	return strings.Contains(" "+strings.ReplaceAll(title, "/", " ")+" ", " "+path.Base(file)+" ")
}

// discarded is for documents that the model has closed unsaved. That counts only once it has been told that they were
// unsaved, since nothing else tells it from a mistake.
func (e *edits) discarded(shown []string, outcome *actions.Outcome) {
	for _, document := range shown {
		if e.reminded == strong && e.marked[document] {
			delete(e.marked, document)
			outcome.Errors = append(outcome.Errors, fmt.Sprintf("the unsaved changes in %q were discarded", safetext.Line(document, 150)))
		}
	}
}

// unsaved weighs and words what is unsaved.
func (e *edits) unsaved() (evidence, string) {
	for _, document := range slices.Sorted(maps.Keys(e.marked)) {
		if e.marked[document] {
			return strong, fmt.Sprintf("the changes in %q were never saved", safetext.Line(document, 150))
		}
	}
	var changed []string
	for _, h := range e.values.changed() {
		if h.keyed && (h.kind == document || h.kind == drawing && h.inEditor) {
			return strong, "the changes to " + h.name + " were never saved"
		}
		changed = append(changed, h.name)
	}
	switch {
	case e.lost == strong:
		return strong, "what was entered in the program before the run was resumed was never saved"
	case len(e.passed) > 0 && len(changed) > 0:
		return weak, fmt.Sprintf("%s changed in the program, and it has since written only %s, where that was not found", listed(changed), listed(e.passed))
	case len(changed) > 0:
		return weak, listed(changed) + " changed in the program, and no file was changed after that"
	case e.lost == weak:
		return weak, "values had changed in the program before the run was resumed, and no saved file accounts for them"
	}
	return none, ""
}

// listed joins the first few of some names, each once.
func listed(all []string) string {
	const most = 5
	var unique []string
	for _, name := range all {
		if !slices.Contains(unique, name) {
			unique = append(unique, name)
		}
	}
	if len(unique) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(unique[:most], ", "), len(unique)-most)
	}
	return strings.Join(unique, ", ")
}

// judge sets a claim of success against the edits. running says whether they can still be saved.
func (e *edits) judge(running bool, outcome *actions.Outcome) {
	weight, unsaved := e.unsaved()
	refusal := ""
	switch {
	case running && len(e.shown) > 0:
		weight, refusal = strong, "the program's title shows unsaved changes: save them or, if the task needs none of them, discard them through the program, "+
			"as by closing the document without saving. If neither can be done, call done with success false"
	case weight <= e.reminded, weight == weak && e.readOnly:
	case weight == strong && running:
		refusal = unsaved + ": save in a granted folder with the program's own command, or the run ends as failed"
	case weight == weak && running:
		refusal = unsaved + ". If the task needs that kept, save it with the program's own command or, if you cannot, call done with success false. " +
			"If it was only to look something up, call done again: the user will be told that it was not saved"
	case weight == weak:
		refusal = unsaved + ", and the program has gone. If the task needed that kept, call done with success false. " +
			"If it was only to look something up, call done again: the user will be told that it was not saved"
	}
	if e.ended = refusal == ""; !e.ended {
		e.reminded, outcome.Status, outcome.Detail = weight, actions.NotDispatched, refusal
	} else if weight == strong {
		outcome.Owed = unsaved
	}
}

// warnings tells the user of weak evidence, however the run has ended.
func (e *edits) warnings() []string {
	if weight, unsaved := e.unsaved(); weight == weak {
		return []string{"not saved: " + unsaved + "; if the task was to change that, it is not done"}
	}
	return nil
}
