package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/phrase"
	"github.com/browseragent/browseragent/internal/base/private"
	"github.com/browseragent/browseragent/internal/catalog"
	"github.com/browseragent/browseragent/internal/suite/template"
	"github.com/browseragent/browseragent/provenance"
)

// literalCells are those of the row that a session would otherwise search for the names of secrets.
func (src *sources) literalCells() []string {
	return keep(slices.Sorted(maps.Values(src.row)), func(cell string) bool { return strings.Contains(cell, "{{") })
}

// spareNumbers lets a scenario find on a page the numbers that it names itself, although they look like a card's.
func (src *sources) spareNumbers(secrets *provenance.Secrets) {
	for _, values := range []map[string]string{src.texts, src.given, src.environment, src.row} {
		for name, text := range values {
			if private.Named(name) == "" {
				secrets.Spare(text)
			}
		}
	}
}

// checkLiterals refuses a cell that could not be told from the job's own use of one of its secrets.
func (s *Scenario) checkLiterals(secrets []string) error {
	own := slices.Collect(maps.Values(s.sources.texts))
	if s.NeedsModel() != "" {
		for _, secret := range secrets {
			name, _, _ := strings.Cut(strings.ReplaceAll(secret, "@", " "), " ")
			own = append(own, "{{"+name+"}}")
		}
	}
	for column, cell := range s.sources.row {
		if len(secrets) > 0 && strings.Contains(cell, "{{") && strings.Contains(strings.Join(own, "\n"), cell) {
			return fmt.Errorf("the row's %s is %q, which is also how this job names a secret: change the cell, or rename the secret", column, cell)
		}
	}
	return nil
}

// blameEmptyCell returns the error for a file that cannot be read for want of a cell, or else the error that it is given.
func (src *sources) blameEmptyCell(path string, fault error) error {
	for _, column := range slices.Sorted(maps.Keys(src.row)) {
		if src.row[column] != "" {
			continue
		}
		trial := *src
		trial.row = maps.Clone(src.row)
		trial.row[column] = "1"
		if _, err := trial.readAsGiven(path); err == nil || err.Error() != fault.Error() {
			at, _, _ := strings.Cut(fault.Error(), ": ")
			return fmt.Errorf("the row's %s is empty, and %s needs a value: fill in the cell, or give a default, as in ${%[1]s:-VALUE}", column, at)
		}
	}
	return fault
}

// strayValue names a cell that a scenario typed and that no commit holds, unless it also picks something, as a name
// that is searched for does, or a later step checks the page.
func (r *rowPlayer) strayValue(commits []confirm.Commit) string {
	sent, picks := sentBy(commits), ""
	for _, s := range r.steps {
		picks += "\n" + s.target.name + "\n" + s.target.within + "\n" + s.target.testID
		if s.target.like != nil {
			picks += "\n" + s.target.like.String()
		}
	}
	for _, s := range slices.Backward(r.steps) {
		if s.expect != nil || s.task != "" || len(commits) == 0 {
			break
		}
		for _, column := range template.Columns(s.variables.withColumns(s.action.Text)) {
			value := r.job.Values[column]
			if s.action.Kind == actions.Type && !shows(picks, value) && !carried(commits, sent, column, value) {
				return fmt.Sprintf("%s typed the row's %s, and no commit holds it", s.at, column)
			}
		}
	}
	return ""
}

// sentBy has all the values of some commits.
func sentBy(commits []confirm.Commit) (sent string) {
	for _, c := range commits {
		for _, part := range template.AddressParts(c.URL) {
			sent += "\n" + part.Value
		}
		sent += "\n" + strings.Join(slices.Collect(maps.Values(c.Fields)), "\n")
	}
	return sent
}

// carried says whether a value may be in what some commits sent. A page may group it or mark it up, and the ledger
// hides a private value and cuts a long one.
func carried(commits []confirm.Commit, sent, column, value string) bool {
	words, letters := phrase.Words(value), phrase.Letters(sent)
	if !slices.ContainsFunc(words[:min(len(words), 8)], func(word string) bool { return !strings.Contains(letters, word) }) {
		return true
	}
	return private.KindOf(column, value) != "" && private.Masked.MatchString(sent) || slices.ContainsFunc(commits, func(c confirm.Commit) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(c.Fields)), func(field string) bool {
			return catalog.SameValue(value, field) || strings.HasSuffix(field, "…") && len(field) > 40 && strings.HasPrefix(phrase.Letters(value), phrase.Letters(field))
		})
	})
}
