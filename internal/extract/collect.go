// Package extract joins the readings of a table into its rows, and writes them as a file.
//
// Invariant: a row is known by its number or its place, and never by its text alone, so a row that is read twice is kept
// once and two equal rows are both kept.
package extract

import (
	"cmp"
	"crypto/sha256"
	"math"
	"slices"
	"strings"

	"github.com/browseragent/browseragent/snapshot"
)

// Collector gathers rows, a page at a time. A page is read as often as it takes to scroll through it.
// The zero value is ready to use.
type Collector struct {
	columns  []snapshot.Column // in the order in which they were met, as the rows' cells are
	order    []int             // of the columns, as they are written
	earlier  []*row            // of the pages that are finished
	footer   []*row
	pages    int
	digests  map[[32]byte]bool // of the finished pages
	first    [32]byte          // of the first one
	previous [32]byte          // of the last one
	repeats  int               // rows that a later page showed again

	page    []*row
	window  []*row // those of the page that the last reading showed
	indexed map[int]*row
	gaps    bool

	shown  map[identity]bool // of the page's rows, whether any reading had text for it
	unseen int               // rows of the finished pages for which none had
}

// identity is a row's number or, if it has none, its element.
type identity struct{ index, node int }

func identityOf(index, node int) identity {
	if index > 0 {
		return identity{index: index}
	}
	return identity{node: node}
}

type row struct {
	index, node int
	top, left   float64
	cells       []string
	text        string // the cells, joined
}

func (r *row) join() { r.text = strings.TrimRight(strings.Join(r.cells, "\x00"), "\x00") }

func (r *row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

func (r *row) distance(other *row) float64 {
	return math.Abs(r.top-other.top) + math.Abs(r.left-other.left)
}

// samePlace is how many pixels a row may seem to move by rounding.
const samePlace = 3

// Len is the number of rows so far.
func (c *Collector) Len() int { return len(c.earlier) + len(c.page) }

// Pages is the number of finished pages.
func (c *Collector) Pages() int { return c.pages }

// Gaps says whether rows were passed that were never drawn, or whose text was not.
func (c *Collector) Gaps() bool { return c.gaps }

// Unseen is the number of rows in the finished pages that had text, of which no reading showed any.
func (c *Collector) Unseen() int { return c.unseen }

// noteShown records which rows of a reading had text that shows. One that fades in or out needs to show only once.
func (c *Collector) noteShown(rows []*row, unseen []snapshot.TableRow) {
	if c.shown == nil {
		c.shown = make(map[identity]bool, len(rows))
	}
	for _, r := range rows {
		if r.text != "" {
			c.shown[identityOf(r.index, r.node)] = true
		}
	}
	for _, r := range unseen {
		if id := identityOf(r.Index, r.Node); !c.shown[id] {
			c.shown[id] = false
		}
	}
}

// Last is the highest number that the current page has given a row.
func (c *Collector) Last() (last int) {
	for _, r := range c.window {
		last = max(last, r.index)
	}
	return last
}

// Add takes a reading of the current page.
func (c *Collector) Add(t *snapshot.Table) {
	rows := c.convert(t, t.Rows)
	footer := c.convert(t, t.Footer)
	c.noteShown(slices.Concat(rows, footer), t.Unseen)
	for _, r := range footer {
		if !slices.ContainsFunc(c.footer, func(known *row) bool { return known.text == r.text }) {
			c.footer = append(c.footer, r)
		}
	}
	if len(rows) == 0 {
		return
	}
	known := c.recognise(rows)
	if len(c.page) > 0 && rows[0].index == 0 && !slices.ContainsFunc(known, func(r *row) bool { return r != nil }) {
		c.gaps = true
	}
	for i, r := range rows {
		if r.index > 0 { // pinned columns are a row of their own
			known[i] = c.indexed[r.index]
		}
		switch {
		case known[i] == nil:
			known[i], c.page = r, append(c.page, r)
			if c.indexed == nil {
				c.indexed = map[int]*row{}
			}
			c.indexed[r.index] = r
		case r.index > 0: // it may show other columns now
			for column := range r.cells {
				r.cells[column] = cmp.Or(r.cells[column], known[i].cell(column))
			}
			r.join()
			fallthrough
		default:
			*known[i] = *r
		}
	}
	c.window = known
}

// Continues says whether a reading shows the rows of the current page, with or without more, and not another page's.
func (c *Collector) Continues(t *snapshot.Table) bool {
	rows := c.convert(t, t.Rows)
	if len(rows) == 0 || len(c.window) == 0 {
		return false
	}
	common, agreeing, moved := 0, 0, false
	if rows[0].index > 0 {
		for _, r := range rows {
			if known := c.indexed[r.index]; known != nil {
				if common++; agree(r, known) {
					agreeing++
				}
			}
		}
		return agreeing*2 > common
	}
	if at := c.align(rows); at >= 0 {
		for i, known := range c.page[at:min(len(c.page), at+len(rows))] {
			moved = moved || known.node != rows[i].node
		}
		// The next page may begin as this one ends, so only the whole page or the very elements will do.
		return at+len(rows) >= len(c.page) && (at == 0 || !moved && len(c.page)-at > 1)
	}
	// A clock or a price may have changed in a few of them.
	for i, known := range c.window[:min(len(c.window), len(rows))] {
		if known.node == rows[i].node && known.text == rows[i].text {
			agreeing++
		}
	}
	return len(rows) >= len(c.window) && agreeing*5 >= len(c.window)*4 && !uniform(c.window)
}

// Brings says whether a reading has a row that the current page lacks.
func (c *Collector) Brings(t *snapshot.Table) bool {
	rows := c.convert(t, t.Rows)
	return len(rows) > 0 && slices.Contains(c.recognise(rows), nil)
}

// Uniform says whether the current page's rows are all equal, so that the next page may look just like it.
func (c *Collector) Uniform() bool { return len(c.page) > 1 && uniform(c.page) }

func uniform(rows []*row) bool {
	return !slices.ContainsFunc(rows, func(r *row) bool { return r.text != rows[0].text })
}

// agree compares the cells that two readings of a row both have.
func agree(a, b *row) bool {
	for column, cell := range a.cells {
		if other := b.cell(column); cell != "" && other != "" && cell != other {
			return false
		}
	}
	return true
}

// Seen says whether the current page has the rows of an earlier one.
// One of equal rows may follow its twin.
func (c *Collector) Seen() bool {
	sum := c.digest()
	return c.digests[sum] && (sum != c.previous || !c.Uniform())
}

// Restarted says whether the current page has the rows of the first one.
func (c *Collector) Restarted() bool { return c.digest() == c.first }

func (c *Collector) digest() [32]byte {
	slices.SortStableFunc(c.page, func(a, b *row) int { return a.index - b.index })
	digest := sha256.New()
	for _, r := range c.page {
		digest.Write([]byte(r.text + "\x01"))
	}
	return [32]byte(digest.Sum(nil))
}

// EndPage finishes the current page. One that has been seen before is dropped.
func (c *Collector) EndPage() {
	seen, sum, page := c.Seen(), c.digest(), c.page
	for _, shown := range c.shown {
		if !shown && !seen {
			c.unseen++
		}
	}
	c.page, c.window, c.indexed, c.shown = nil, nil, nil, nil
	if len(page) == 0 || seen {
		return
	}
	if c.digests == nil {
		c.digests, c.first = map[[32]byte]bool{}, sum
	}
	c.gaps = c.gaps || page[len(page)-1].index-page[0].index >= len(page)
	page = slices.DeleteFunc(page, func(r *row) bool { return r.text == "" })
	c.pages++
	c.digests[sum], c.previous, c.earlier = true, sum, append(c.earlier, c.withoutRepeats(page)...)
}

// minIdentified is how many different addresses a column needs before they are taken to identify its rows.
const minIdentified = 5

// withoutRepeats drops the rows that an earlier page had too, as it does when one is pinned or the list has shifted.
// Only a link that every row has to itself can tell those from rows that are merely equal.
func (c *Collector) withoutRepeats(page []*row) []*row {
	for column := range c.columns {
		if !c.columns[column].Link || len(c.earlier) < minIdentified {
			continue
		}
		if known := identify(c.earlier, column); known != nil && identify(page, column) != nil {
			before := len(page)
			page = slices.DeleteFunc(page, func(r *row) bool { return known[r.cell(column)] == r.text })
			c.repeats += before - len(page)
			break
		}
	}
	return page
}

// identify gives the rows' texts by one of their cells, or nil unless that is filled and different in each.
func identify(rows []*row, column int) map[string]string {
	texts := map[string]string{}
	for _, r := range rows {
		if _, taken := texts[r.cell(column)]; taken || r.cell(column) == "" {
			return nil
		}
		texts[r.cell(column)] = r.text
	}
	return texts
}

// convert puts the cells of a reading in the collector's columns, to which it adds any that are new.
func (c *Collector) convert(t *snapshot.Table, read []snapshot.TableRow) []*row {
	columns, after := make([]int, len(t.Columns)), 0
	for i, column := range t.Columns {
		at := slices.IndexFunc(c.columns, func(known snapshot.Column) bool { return known.Key == column.Key })
		if at < 0 {
			at, c.columns = len(c.columns), append(c.columns, column)
			c.order = slices.Insert(c.order, after, at)
		}
		c.columns[at].Name = cmp.Or(c.columns[at].Name, column.Name)
		columns[i], after = at, slices.Index(c.order, at)+1
	}
	rows := make([]*row, len(read))
	for i, r := range read {
		rows[i] = &row{index: r.Index, node: r.Node, top: r.Top, left: r.Left, cells: make([]string, len(c.columns))}
		for j, cell := range r.Cells[:min(len(r.Cells), len(columns))] {
			rows[i].cells[columns[j]] = cell
		}
		rows[i].join()
	}
	return rows
}
