package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/loop"
)

// notes is a table with a row for each of some cells, and the file that it should give.
func notes(cells ...[2]string) (table, file string) {
	table, file = "<table><tr><th>N<th>Note", "N,Note"
	for i, cell := range cells {
		table += fmt.Sprintf("<tr><td style=color:gray>%d%s", i, cell[0])
		file += fmt.Sprintf(";%d,%s", i, cell[1])
	}
	return table + "</table>", file
}

func TestExtractReadsLightTextOnWhateverIsPaintedBehindIt(t *testing.T) {
	t.Parallel()
	var cells [][2]string
	for style, want := range map[string]string{
		"box-shadow: inset 0 0 0 9999px blue":                     "text",
		"box-shadow: 0 0 2px red, inset 0 -99px oklch(.3 .1 250)": "text",
		"border-image: linear-gradient(navy, navy) fill 1":        "text",
		"mix-blend-mode: difference":                              "text",
		"filter: invert(1)":                                       "text",
		"backdrop-filter: brightness(.3)":                         "text",
		"box-shadow: inset 0 0 0 9999px transparent":              "",
		"box-shadow: inset 0 0 0 9999px white":                    "",
		"box-shadow: inset 0 -1px blue":                           "",
		"border: 1px solid; border-image: linear-gradient(red) 1": "",
		"mix-blend-mode: multiply":                                "",
		"filter: invert(1); background: white":                    "",
	} {
		cells = append(cells, [2]string{`<td style="color: white; ` + style + `">text`, want})
	}
	slices.SortFunc(cells, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	table, file := notes(cells...)
	const bar = `<style>body::before {content: ""; position: fixed; inset: 0 0 auto; height: 4px; background: navy}</style>`
	pages := []string{bar + table}
	// Each of these paints the whole page, whose last row is far below the screen.
	for i, backdrop := range []string{
		`<style>body::before {content: ""; position: fixed; inset: 0; z-index: -1; background: #123}</style><table>`,
		`<style>body {background: white} html::after {content: ""; position: fixed; inset: 0; z-index: -1; background: linear-gradient(#123, #456)}</style><table>`,
		`<style>body::before {content: ""; display: block; position: sticky; top: 0; z-index: -1; height: 100vh; margin-bottom: -100vh; background: #123}</style><table>`,
		`<style>html {background: linear-gradient(#123, #456)} body {height: 0; background: white}</style><table>`,
		`<style>html {background: #123} body {height: 0; background: white}</style><table>`,
		`<div style="position: fixed; inset: 0; z-index: -1; background: #123"></div><table>`,
		`<table><colgroup style="background: navy"><col><col></colgroup>` + strings.Repeat("<tbody></tbody>", 9),
	} {
		pages = append(pages, fmt.Sprintf("<style>table {color: white} td {padding-top: 900px}</style>%s<tr><th>N<th>Note<tr><td>far<td>%d</table>", backdrop, i))
		file += fmt.Sprint(";far,", i)
	}
	extractPages(t, "Next", file, reached, linked(pages...)...)
}

// linked puts a link to the next page on each but the last.
func linked(pages ...string) []string {
	for i := range len(pages) - 1 {
		pages[i] += fmt.Sprintf(`<a href=/?%d style="position: fixed; top: 9px; right: 9px; color: gray">Next</a>`, i+2)
	}
	return pages
}

func TestExtractDoesNotClaimTheEndPastARowWhoseTextItCouldNotSee(t *testing.T) {
	t.Parallel()
	const top, file = "<table><tr><th>Item<th>Qty<tr><td>a<td>1", "Item,Qty;a,1"
	t.Run("of the background's colour", func(t *testing.T) {
		t.Parallel()
		extractPages(t, "", file, unreached, top+"<tr style=color:white><td>b<td>2</table>")
	})
	t.Run("folded away, or shown once scrolled to", func(t *testing.T) {
		t.Parallel()
		extractPages(t, "", file+";late,2", reached, top+`<tr hidden><td>b<td>2<tr><td colspan=2><div style="height: 0; overflow: hidden">Details</div>
			<tr style=height:2000px><tr id=late style=opacity:0><td>late<td>2</table><script>onscroll = () => late.style.opacity = 1</script>`)
	})
}

func TestExtractSavesTheWholeOfAValueThatIsCutShort(t *testing.T) {
	t.Parallel()
	const long, whole = "The refund for this order was <b>not</b> approved", "The refund for this order was not approved"
	table, file := notes(
		[2]string{`<td class=cut style="max-width: 90px">` + long, whole},
		[2]string{`<td><div class=cut dir=rtl>` + long + `</div>`, whole},
		[2]string{`<td><div class=cut style="text-overflow: clip">` + long + `</div>`, whole},
		[2]string{`<td><div class=cut>` + long + ` <span class=cut style="display: inline-block">today</span></div>`, whole + " today"},
		[2]string{`<td><div class=clamp>` + long + `</div>`, whole},
		[2]string{`<td><div class=cut>` + long + `<i hidden>a</i><i style=color:white>b</i><i style="position: absolute; left: -999px">c</i></div>`, whole},
		[2]string{`<td><div style="height: 18px; overflow: hidden">Approved<br>in part</div>`, "Approved…"},
		[2]string{`<td><div class=cut style="width: 0">` + long + `</div>`, ""},
	)
	extractPages(t, "Next", file+";clipped,column;collapsed,column", reached, linked(
		`<style>.cut {width: 90px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis}
			.clamp {width: 90px; overflow: hidden; display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 1}</style>`+table,
		`<div style="width: 99px; overflow: hidden"><table><tr><th style=min-width:200px>N<th>Note<tr><td>clipped<td>column</table></div>`,
		`<table><col><col><col style=visibility:collapse><tr><th>N<th>Note<th>Cost<tr><td>collapsed<td>column<td>9</table>`,
	)...)
}

func TestExtractKeepsTheSignsAndUnitsThatAStyleSheetAdds(t *testing.T) {
	t.Parallel()
	const rules = `[data-neg]::before {content: "-"} td:nth-child(3)::after {content: "%"}
		tbody {counter-reset: row 6} tbody tr {counter-increment: row} td:first-child::before {content: counter(row)}
		[data-tip]::after {content: attr(data-tip); position: absolute; opacity: 0} [data-pale]::before {content: "-"; color: white}`
	const top = "<table><thead><tr><th>N<th>Sum<th>Rate<tbody>"
	const rows = top + "<tr><td><td>1<td>5<tr hidden><tr><td><td data-neg>2<td>6<tr><td><td data-neg><b>3</b><td>7<tr><td><td data-tip=x data-pale>4<td>8</table>"
	// The rules of another origin cannot be read.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css")
		fmt.Fprint(w, rules)
	}))
	defer other.Close()
	const file = "N,Sum,Rate;7,1,5%;8,-2,6%;9,-3,7%;10,4,8%"
	config := loop.Config{Policy: confirm.Policy{Allow: []string{other.Listener.Addr().String()}}}
	extractPagesWith(t, config, "Next", file+";a,$1,;b,-$2,;7,9,1%;8,-9,2%", reached, linked(
		"<style>"+rules+"</style>"+rows,
		`<style>@media screen {tr {& td:nth-child(2)::before {content: "$"; float: left} &:last-child td:nth-child(2)::before {content: "-$"}}}
			td:first-child::before {content: "N: "}</style>`+top+"<tr><td>a<td>1<td><tr><td>b<td>2<td></table>",
		"<link rel=stylesheet href="+other.URL+">"+top+"<tr><td><td>9<td>1<tr><td><td data-neg>9<td>2</table>",
	)...)
}
