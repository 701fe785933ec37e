package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/internal/suite/scripted"
	"github.com/browseragent/browseragent/loop"
)

// extractPages saves the rows of the pages /, /?2, /?3 and so on, and checks the file and the result.
func extractPages(t *testing.T, next, file, result string, pages ...string) {
	t.Helper()
	extractPagesWith(t, loop.Config{}, next, file, result, pages...)
}

func extractPagesWith(t *testing.T, config loop.Config, next, file, result string, pages ...string) {
	t.Helper()
	s := newSite(t)
	s.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		number := 1
		_, _ = fmt.Sscan(r.URL.RawQuery, &number) // the first page has none
		fmt.Fprint(w, pageHead+pages[min(number, len(pages))-1])
	})
	arguments := map[string]any{"file": "rows.csv"}
	if next != "" {
		arguments["next"] = scripted.Control{Name: next}
	}
	ended, script := run(t, s, config, scripted.Call("extract", arguments))
	if wantHistory(t, script, result); len(ended.Downloads) != 1 {
		t.Fatalf("the files are %q", ended.Downloads)
	}
	saved, err := os.ReadFile(ended.Downloads[0])
	if got := strings.ReplaceAll(strings.Trim(string(saved), "\ufeff\n"), "\n", ";"); err != nil || got != file {
		t.Errorf("the file holds %s (%v), want %s", got, err, file)
	}
}

const reached, unreached = "; reached the end", "did NOT reach the end: "

func TestExtractClaimsTheEndOnlyOnEvidence(t *testing.T) {
	t.Parallel()
	table := func(cell string) string {
		return "<table><thead><tr><th>Item<th>Qty<tbody id=rows>" + cell + "</table>"
	}
	a, b, c := table("<tr><td>a<td>1"), table("<tr><td>b<td>2"), table("<tr><td>c<td>3")
	link := func(page int, name string) string { return fmt.Sprintf("<a href=/?%d>%s</a> ", page, name) }
	const one, two, three = "Item,Qty;a,1", "Item,Qty;a,1;b,2", "Item,Qty;a,1;b,2;c,3"
	for name, test := range map[string]struct {
		next, file, result string
		pages              []string
	}{
		"placeholders": {"Next", two, reached, []string{a + `<button onclick="this.disabled = true; rows.innerHTML = '<tr><td>...<td>...';
			setTimeout(() => rows.innerHTML = '<tr><td>b<td>2', 900)">Next</button>`}},
		"an error row":   {"Next", one, unreached, []string{a + link(2, "Next"), table("<tr><td colspan=2>Could not load")}},
		"an empty page":  {"Next", two, reached, []string{a + link(2, "Next"), table("") + link(3, "Next"), b}},
		"nothing new":    {"More", one, unreached, []string{a + "<button>More</button>"}},
		"a new name":     {"2", three, reached, []string{a + link(2, "2"), b + link(3, "»"), c + link(2, "2")}},
		"twin controls":  {"Go", three, reached, []string{a + link(2, "Go"), b + link(1, "Go") + link(3, "Go"), c + link(2, "Go")}},
		"another way on": {"2", two, unreached + `the page shows "»"`, []string{a + link(2, "2"), b + link(9, "»")}},
		"a late start":   {"", one, `began at a page that shows "« Previous"`, []string{a + link(9, "« Previous")}},
		"a late count":   {"Next", two, `began at a page that shows "Page 4 of 5"`, []string{a + "Page 4 of 5 " + link(2, "Next"), b + "Page 5 of 5"}},
		"a first page":   {"Next", two, reached + "; columns", []string{a + "<button disabled>Previous</button>" + link(2, "Next"), b + link(1, "Previous")}},
		"a count":        {"Next", two, unreached + `the page shows "Page 2 of 5"`, []string{a + link(2, "Next"), b + "Page <b>2</b> of 5"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			extractPages(t, test.next, test.file, test.result, test.pages...)
		})
	}
}

func TestExtractKeepsEachItemInItsRowAndEachValueInItsColumn(t *testing.T) {
	t.Parallel()
	each := func(format string, values ...string) (page string) {
		for _, value := range values {
			page += strings.ReplaceAll(format, "@", value)
		}
		return page
	}
	const column, item = "<div class=col><div class=card><h3>Lamp @</h3><p>$@</p></div></div>", "<li><b>Lamp @</b> <i>$@</i>"
	const line, private = `<div style="display:flex">@</div>`, "data-browseragent-private"
	for name, test := range map[string]struct{ page, file string }{
		"an extra part": {
			each("<div class=card>@</div>", "<h3>a</h3><span>$1</span>", "<h3>b</h3><span>SALE</span> <span>$2</span>", "<h3>c</h3><span>$3</span>"),
			"title,text,price;a,,$1;b,SALE,$2;c,,$3",
		},
		"lines of cards": {
			each("<div class=row>@</div>", each(column, "1", "2", "3"), each(column, "4")),
			"title,card;Lamp 1,$1;Lamp 2,$2;Lamp 3,$3;Lamp 4,$4",
		},
		"lists under headings": {
			each("<section>@</ul></section>", "<h2>May</h2><ul>"+each(item, "1", "2"), "<h2>June</h2><ul>"+each(item, "3", "4")),
			"text,price,section;Lamp 1,$1,May;Lamp 2,$2,May;Lamp 3,$3,June;Lamp 4,$4,June",
		},
		"tables under headings": {
			each("<h2>@</h2><table><tr><th>Item<th>Qty<tr><td>a<td>1</table>", "May", "June"), "Item,Qty,section;a,1,May;a,1,June",
		},
		"a table in a cell": {
			"<table><tr><td>a<td>x<td>1<tr><td>b<td><table><tr><td>y<td>z</table><td>2<tr><td>c<td>x<td>3</table>", "column 1,column 2,column 3;a,x,1;b,y z,2;c,x,3",
		},
		"private values": {
			"<table><tr><th>Paid with<th>Order number<tr><td>Visa 4111 1111 1111 1111<td>4012888888881881<tr><td><input value=x " + private + "><td><b " + private + ">x</b></table>",
			"Paid with,Order number;Visa {{card ending 1111}},4012888888881881;(private),(private)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			extractPages(t, "", test.file, reached, test.page)
		})
	}
	t.Run("a header of divs", func(t *testing.T) {
		t.Parallel()
		row := func(cells ...string) string { return each(line, each("<div>@</div>", cells...)) }
		top := row("Item", "Qty")
		extractPages(t, "Next", "Item,Qty;a,1;b,2;c,3", reached, top+row("a", "1")+row("b", "2")+"<a href=/?2>Next</a>", top+row("c", "3"))
	})
	t.Run("a header of plain cells", func(t *testing.T) {
		t.Parallel()
		const top = "<table><tr><td>Item<td>Qty"
		extractPages(t, "Next", "Item,Qty;a,1;b,2;c,3", reached, top+"<tr><td>a<td>1<tr><td>b<td>2</table><a href=/?2>Next</a>", top+"<tr><td>c<td>3</table>")
	})
}

// Each odd row differs from the ones before it by its styles alone.
func TestExtractLeavesOutTheTextOfACellThatNobodyCanSee(t *testing.T) {
	t.Parallel()
	styles, rows, file := "", "", "N,Note,Tag"
	for i, style := range []string{
		"", "", "td + td {color: white}", "td + td {background: black}", "td + td {opacity: 0}", "td + td {visibility: hidden}", "td + td {font-size: 0}",
		"td + td {text-indent: -9999px}", "td + td {clip-path: inset(100%)}", "td + td {content-visibility: hidden}", "td + td {transform: scale(0)}",
		"td + td {transform: translateX(-9999px)}", "td + td {position: relative; left: -9999px}", "",
		"b {display: none}", "b {color: white}", "b {opacity: 0}", "b {font-size: 0}", "b {margin-left: -9999px}", "b {text-decoration: line-through}",
	} {
		rows += fmt.Sprintf("<tr><td>%d<td>note<td> <b>tag</b> ", i)
		switch file += fmt.Sprintf(";%d,", i); {
		case style == "":
			file += "note,tag"
			continue
		case strings.Contains(style, "line-through"):
			file += "note,~~tag~~"
		case strings.HasPrefix(style, "b "):
			file += "note,"
		default:
			file += ","
		}
		styles += fmt.Sprintf("tr:nth-child(%d) %s", i+2, style)
	}
	extractPages(t, "", file, reached, "<style>"+styles+"</style><table><tr><th>N<th>Note<th>Tag"+rows+"</table>")
}

func TestExtractSeesEachWayInWhichOneRowCanDifferFromItsLike(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{"", `<tr><td>3<td style="opacity: 0">c`},
		{".x td + td {opacity: 0}", "<tr class=x><td>3<td>c"},
		{"[data-on='0'] {opacity: 0}", "<tr><td>3<td data-on=0>c"},
		{"tr:last-child td + td {color: white}", "<tr><td>3<td data-on=1>c"},
		{"tr:last-child {--o: 0} td + td {opacity: var(--o)}", "<tr><td>3<td data-on=1>c"},
		{"@media screen {tr {&:last-child td:last-child {opacity: 0}}}", "<tr><td>3<td data-on=1>c"},
		{"", "<tr><td>3<td data-on=1 id=z>c<script>z.animate({opacity: 0}, {fill: 'both'}); z.removeAttribute('id'); document.currentScript.remove()</script>"},
	} {
		extractPages(t, "", "N,Note;1,a;2,b;3,", reached,
			"<style>"+c[0]+"</style><table><tr><th>N<th>Note<tr><td>1<td data-on=1>a<tr><td>2<td data-on=1>b"+c[1]+"</table>")
	}
}

func TestExtractPlacesAShortRowByTheCellsAboveIt(t *testing.T) {
	t.Parallel()
	extractPages(t, "", "A,B,C;1,2,3;4,5,;6,7,8;6,9,10", reached,
		"<table><tr><th>A<th>B<th>C<tr><td>1<td>2<td>3<tr><td>4<td>5<tr><td rowspan=2>6<td>7<td>8<tr><td>9<td>10</table>")
}

func TestExtractNamesColumnsWhoseOwnHeaderDoesNotShow(t *testing.T) {
	t.Parallel()
	const head = "<thead><tr><th>Item<th>Qty<tbody>"
	const pairs = "<tr><td colspan=2><div><p><b>Item</b> <i>d</i><p><b>Qty:</b> <i>4</i></div>"
	extractPages(t, "Next", "Item,Qty;a,1;b,2;c,3;d,4;e,5", reached, linked(
		"<table>"+head+`</table><div style="overflow: auto"><table style="margin-top: -24px">`+head+"<tr><td>a<td>1</table></div>",
		"<style>thead {display: none}</style><table>"+head+"<tr><td>b<td>2</table>",
		`<style>td {display: block} td::before {content: attr(data-label) ": "}</style><table><tr><td data-label=Item>c<td data-label=Qty>3</table>`,
		"<style>thead {display: none}</style><table>"+head+pairs+"</table>",
		"<style>thead {visibility: hidden}</style><table>"+head+"<tr><td>e<td>5</table>",
	)...)
}

func TestExtractKeepsARowUnderAHeadingThatTheGridHasDropped(t *testing.T) {
	t.Parallel()
	// The grid draws six of its lines at a time. Each town has two states, and each state has four rows.
	const page = `<style>#lines > * {height: 20px; display: flex; gap: 9px}</style>
		<div role=grid><div role=row><b role=columnheader>Item</b> <b role=columnheader>Qty</b></div>
		<div id=port style="height: 100px; overflow: auto; overflow-anchor: none"><div id=lines style="height: 440px; box-sizing: border-box"></div></div></div>
		<script>let n = 0; const line = html => document.createRange().createContextualFragment(html).firstChild;
		const all = ['Oslo', 'Lima'].flatMap(town => ['<div role=rowgroup>' + town + ' (8 items)</div>', ...['Paid', 'Due'].flatMap(state =>
			['<div role=rowgroup style=padding-left:9px>' + state + '</div>', ...[1, 2, 3, 4].map(() => '<div role=row><i role=gridcell>a</i><i role=gridcell>' + n++ + '</i></div>')])]).map(line);
		(port.onscroll = () => { const first = port.scrollTop / 20 | 0; lines.style.paddingTop = first * 20 + 'px'; lines.replaceChildren(...all.slice(first, first + 6)) })()</script>`
	file := "Item,Qty,section"
	for n := range 16 {
		file += fmt.Sprintf(";a,%d,%s / %s", n, []string{"Oslo", "Lima"}[n/8], []string{"Paid", "Due"}[n/4%2])
	}
	extractPages(t, "", file, reached, page)
}
