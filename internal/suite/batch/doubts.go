package batch

import (
	"slices"

	"github.com/browseragent/browseragent/internal/suite/scenario"
)

// outdoes says which sequels are in doubt once the site has given another row a certain one.
var outdoes = map[scenario.Sequel][]scenario.Sequel{
	scenario.LedOn:      {scenario.Held, scenario.Emptied, scenario.Redirected, scenario.Unchanged, scenario.Objected},
	scenario.Announced:  {scenario.Held, scenario.Emptied, scenario.Redirected, scenario.Unchanged, scenario.Objected},
	scenario.Listed:     {scenario.Held, scenario.Emptied, scenario.Redirected, scenario.Unchanged},
	scenario.Redirected: {scenario.Held, scenario.Emptied, scenario.Objected},
	scenario.Emptied:    {scenario.Held, scenario.Objected},
	scenario.Unchanged:  {scenario.Objected},
}

// got words a sequel for the row that is in doubt, and gave for the other one.
var (
	got = map[scenario.Sequel]string{
		scenario.Held:       "the form still had the row's values",
		scenario.Emptied:    "the page came back unchanged",
		scenario.Redirected: "the page came back unchanged",
		scenario.Unchanged:  "the page came back unchanged",
		scenario.Objected:   "the page spoke of a refusal",
	}
	gave = map[scenario.Sequel]string{
		scenario.LedOn:      "led on to another page",
		scenario.Announced:  "got words of success",
		scenario.Listed:     "was added to the page's list",
		scenario.Redirected: "was redirected to an empty form",
		scenario.Emptied:    "got an empty form",
		scenario.Unchanged:  "left the page as it was",
	}
)

// doubts finds the rows that are done and that the site has probably rejected, by comparing their sequels. It takes
// them in the ledger's order, so every command comes to the same result.
type doubts struct {
	seen    map[string][]scenario.Sequel   // by the kind of request
	trusted map[scenario.Signs][]outcomeAt // the rows that a later one could still put in doubt
	latest  scenario.Signs
}

// outcomeAt is one outcome of a row, which may since have been run again.
type outcomeAt struct {
	row *entry
	at  int64
}

// outdoneBy lists the signs that a sequel to a kind of request puts in doubt.
func outdoneBy(better scenario.Sequel, request string) (worse []scenario.Signs) {
	for _, sequel := range outdoes[better] {
		if worse = append(worse, scenario.Signs{Sequel: sequel, SequelOf: request}); better != scenario.Announced || sequel == scenario.Objected {
			worse = append(worse, scenario.Signs{Sequel: sequel, SequelOf: request, Praised: true})
		}
	}
	return worse
}

// take notes the signs of a row's latest outcome, and returns the earlier rows that they put in doubt.
func (d *doubts) take(e *entry, own scenario.Signs) (overturned []*entry) {
	if e.outdoneBy = ""; own.Sequel == "" {
		return nil
	}
	if d.latest = own; d.seen == nil {
		d.seen, d.trusted = map[string][]scenario.Sequel{}, map[scenario.Signs][]outcomeAt{}
	}
	seen := d.seen[own.SequelOf]
	if i := slices.IndexFunc(seen, func(other scenario.Sequel) bool { return slices.Contains(outdoneBy(other, own.SequelOf), own) }); i >= 0 {
		e.outdoneBy = seen[i]
	} else if got[own.Sequel] != "" {
		d.trusted[own] = append(d.trusted[own], outcomeAt{e, e.at})
	}
	// A list shows no more rows once its first page is full, so it speaks only against earlier ones.
	if own.Sequel != scenario.Listed && !slices.Contains(seen, own.Sequel) {
		d.seen[own.SequelOf] = append(seen, own.Sequel)
	}
	for _, worse := range outdoneBy(own.Sequel, own.SequelOf) {
		for _, earlier := range d.trusted[worse] {
			if earlier.row.at == earlier.at {
				earlier.row.outdoneBy, overturned = own.Sequel, append(overturned, earlier.row)
			}
		}
		delete(d.trusted, worse)
	}
	return overturned
}

// doubted lists the signs that would leave a row like the latest in doubt.
func (d *doubts) doubted() (all []scenario.Signs) {
	sequels := d.seen[d.latest.SequelOf]
	if d.latest.Sequel == scenario.Listed {
		sequels = append(slices.Clip(sequels), scenario.Listed)
	}
	for _, sequel := range sequels {
		all = append(all, outdoneBy(sequel, d.latest.SequelOf)...)
	}
	return all
}

// doubt says why a row that ended as done is not, or is "".
func doubt(sequel, outdoneBy scenario.Sequel) string {
	const so = ", so the site may have rejected it: check on the site"
	switch {
	case sequel == scenario.Echoed:
		return "the form came back with the row's values and nothing new" + so + "; if that is how it saves, add an expect step or a verify check"
	case outdoneBy != "":
		return got[sequel] + ", whereas another row " + gave[outdoneBy] + so
	}
	return ""
}
