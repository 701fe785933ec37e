package snapshot

// Table is the answer to a Rows query: the rows of a table, a grid or a repeated list that the page has drawn just now.
// It is Reading in web/src/page/rows/read.ts.
type Table struct {
	Trail   string  // the Text of a later query for the same rows; only the Browser can interpret it
	Rest    string  // like Trail, for a caller that has kept these rows: the answer may leave out all but the last few
	Rank    float64 // of several frames' tables, the highest is the one meant
	Others  int     // how many other tables the page has
	Columns []Column
	Rows    []TableRow
	Footer  []TableRow
	Unseen  []TableRow // rows that are laid out with text of which none shows; they have only an Index and a Node
	Total   int        // the highest Index that the page says there is, or 0
	Busy    bool       // it shows that rows are on their way

	Earlier string // words or a control's name which show that rows come before; only in a first reading

	More  string // words or a control's name, other than Next, which show that more rows follow
	Final bool   // the page shows that none follow, even if it has a Next

	Down, Across Travel // Across is zero unless some columns are drawn only while they are in view

	Next *Control `json:"-"` // the usable control for the next page: the one asked for or, with none, a likely one
}

// Column is one of a Table's columns.
type Column struct {
	Key   string  // the same in every reading
	Name  string  // its headers, from the top down
	Place float64 // among the columns, if the page numbers them
	Link  bool    // it holds the addresses of the links in the column before it
}

// TableRow is one of a Table's rows.
type TableRow struct {
	Index     int      // the number that the page gives it, or 0
	Node      int      // of its element
	Top, Left float64  // within all that scrolls
	Cells     []string // one for each column
}

// Travel is how far a Table can be scrolled along one axis, in CSS pixels.
type Travel struct {
	Area          *Control `json:"-"` // what scrolls; nil is the page
	Before, After float64
	Stride        float64 // how far it can go without passing anything that has not been drawn
}
