//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/internal/suite/scripted"
)

func TestARowPicksOnlyItsOwnRecord(t *testing.T) {
	const form = `<form method=post action=/contacts><input type=hidden name=name value=id%d><button>Deactivate</button></form>`
	list := func(record string, people ...string) (page string) {
		for i, person := range people {
			name, more, _ := strings.Cut(person, "/")
			page += fmt.Sprintf(record, name, more, i)
		}
		return page
	}
	people := []string{"Bob Ray/Sales", "Ann Lee-Smith/Sales", "Cy Dunn/reports to Dee Fox", "Ed Poe Jr/Sales", "Ed Poe/Sales", "Flo Orr/Gus Ash"}
	table := "<table>" + list("<tr><td>%s<td>%s<td>"+form, people...) + "</table>"
	const file = "name\nBob Ray\nAnn Lee\nDee Fox\nEd Poe\nGus Ash\n"
	for layout, page := range map[string]string{"table": table, "cards": list("<article><p><a href=/p>%s</a><p>%s</p>"+form+"</article>", people...)} {
		t.Run(layout, func(t *testing.T) {
			u, site := newUser(t), newAddressBook(t)
			site.set(page, nil)
			u.write("off.yaml", "url: "+site.URL+"\napprove: [POST /contacts]\nsteps:\n  - click: {target: button \"Deactivate\", within: \"${name}\"}\n")
			u.run(1, "batch", u.write("people.csv", file), "--scenario", "off.yaml", "--output", "out.csv", "--wait", "1s")
			u.wantStatuses("done failed failed done failed")
			u.wantContacts(site, "id0/", "id4/")
		})
	}
	t.Run("header", func(t *testing.T) {
		u, site := newUser(t), newAddressBook(t)
		site.set("<table><tr><th>Manager<th>Name<th>"+list("<tr><td>%s<td>%s<td>"+form, "Bob Ray/Ann Lee", "Eve Fox/Bob Ray")+"</table>", nil)
		u.write("off.yaml", "url: "+site.URL+"\napprove: [POST /contacts]\nsteps:\n  - click: {target: button \"Deactivate\", within: \"${name}\"}\n")
		u.run(1, "batch", u.write("people.csv", "name\nEve Fox\nBob Ray\n"), "--scenario", "off.yaml", "--output", "out.csv", "--wait", "1s")
		u.wantText(u.column("reason")[0], "in the right column")
		u.wantContacts(site, "id1/")
	})
	t.Run("replay", func(t *testing.T) {
		u, site := newUser(t), newAddressBook(t)
		site.set(table, nil)
		missing := scripted.Call("done", map[string]any{"success": false, "answer": "Not listed."})
		first := scripted.Call("click", map[string]any{"ref": scripted.Control{Name: "Deactivate", After: "Bob Ray | Sales"}})
		u.model(first, scripted.Done("Done."), missing, missing, missing)
		u.run(1, "batch", u.write("people.csv", file), "Deactivate ${name}", "--url", site.URL, "--approve-all", "--output", "out.csv", "--wait", "1s")
		u.wantStatuses("done failed failed done failed")
		u.wantContacts(site, "id0/", "id4/")
	})
}

func TestACellIsTypedAsItStandsBesideASecret(t *testing.T) {
	u, site := newUser(t), newAddressBook(t)
	u.env = append(u.env, "KEY=sesame77")
	u.write("add.yaml", "url: "+site.URL+`
approve: [POST /contacts]
secrets: [KEY]
steps:
  - type: {into: textbox "Name", text: "${name}"}
  - type: {into: textbox "City", text: "{{KEY}}"}
  - click: button "Save"
`)
	u.run(0, "test", "add.yaml", "--data", u.write("people.csv", "name\nHello {{KEY}} {{OTHER}} {{card-1}}\n"))
	u.wantContacts(site, "Hello {{KEY}} {{OTHER}} {{card-1}}/sesame77")
}

func TestAChangeThatLeftTheFirstRowAsItWasIsNotReplayedForOthers(t *testing.T) {
	u, site := newUser(t), newAddressBook(t)
	u.model(slices.Concat(adding("Ada", "NYC"), adding("Bob", "ROME"))...)
	u.run(0, "batch", u.write("people.csv", "name,city\nAda,NYC\nBob,Rome\nCyd,LA\n"), "Add ${name} with the city ${city} in capitals",
		"--url", site.URL, "--approve-all", "--output", "out.csv")
	u.wantContacts(site, "Ada/NYC", "Bob/ROME", "Cyd/LA")
}

func TestARowsReasonNamesTheCellThatWentAstrayOrIsEmpty(t *testing.T) {
	u, site := newUser(t), newAddressBook(t)
	site.set(`<input aria-label=Search><select aria-label=Team><option>Sales EU<option>Support</select>`, nil)
	u.write("add.yaml", "url: "+site.URL+`
approve: [POST /contacts]
steps:
  - select: {from: combobox "Team", option: "${team}"}
  - type: {into: textbox "Name", text: "${name}"}
  - type: {into: textbox "Search", text: "${city}"}
  - click: button "Save"
`)
	u.run(1, "batch", u.write("people.csv", "name,city,team\nAda,Paris,Support\nBo,Rome,\nCy,Oslo,Sales\n"), "--scenario", "add.yaml", "--output", "out.csv")
	reasons := u.column("reason")
	u.wantText(reasons[0], "add.yaml:6 typed the row's city, and no commit holds it")
	u.wantText(reasons[1], "the row's team is empty, and add.yaml:4 needs a value")
	if strings.Count(reasons[2], "Sales EU") != 1 {
		t.Error(reasons[2])
	}
}

func TestAScenarioFindsANumberOfItsOwnThatLooksLikeACards(t *testing.T) {
	u, site := newUser(t), newAddressBook(t)
	site.set("<p>Try 4242 4242 4242 4242", nil)
	u.run(0, "test", u.write("see.yaml", "url: "+site.URL+"\nsteps:\n  - expect: Try 4242 4242 4242 4242\n"))
}

func TestAValueThatTheFirstRowHasTwiceIsNotTakenFromTheWrongColumn(t *testing.T) {
	u, site := newUser(t), newAddressBook(t)
	u.model(slices.Concat(adding("Paris", "Paris"), adding("Bo", "Rome"))...)
	u.run(0, u.addingTask(site, "Paris,Paris\nBo,Rome\nCy,Oslo\n", "--approve-all")...)
	u.wantContacts(site, "Paris/Paris", "Bo/Rome", "Cy/Oslo")
}
