package batch

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/browseragent/browseragent/internal/suite/scenario"
	"github.com/browseragent/browseragent/loop"
)

const ledgerVersion = 1

// record is a line of a ledger. It has one of its groups of fields.
type record struct {
	Version int `json:"version,omitempty"` // of the format; on the first line

	Job     string            `json:"job,omitempty"`     // the digest of what is done for each row, from here on
	Columns []string          `json:"columns,omitempty"` // of the Cells from here on
	Routine *scenario.Routine `json:"routine,omitempty"`

	// A row is entered with its Cells, and each later record of it replaces the last.
	Row   int    `json:"row,omitempty"`
	Cells string `json:"cells,omitempty"` // a digest of each
	Left  bool   `json:"left,omitempty"`  // it is no longer in the input, and that is accounted for
	Outcome
}

// Outcome is where a row stands.
type Outcome struct {
	Status loop.Status `json:"status,omitempty"`
	Sent   bool        `json:"sent,omitempty"` // something may have taken effect, so it is not run again
	Answer string      `json:"answer,omitempty"`
	Reason string      `json:"reason,omitempty"`
	Run    string      `json:"run,omitempty"`
	Trace  string      `json:"trace,omitempty"`

	scenario.Signs // of a row that is done

	Place string    `json:"place,omitempty"` // while it is running: the fleet that has it
	Began time.Time `json:"began,omitzero"`
}

// The statuses of a row beside those of a run.
const (
	Pending loop.Status = "pending"
	running loop.Status = "running"
)

// entry is what is kept in memory of a row. The rest is read from the file.
type entry struct {
	id      int
	columns []string
	cells   string
	left    bool

	status loop.Status
	sent   bool
	at     int64 // where its last Outcome is
	size   int

	outdoneBy scenario.Sequel // another row's, which puts this one in doubt

	forewarned bool // the output calls it unknown until it has begun; see forewarn
}

// closed says whether the row must not be run again.
func (e *entry) closed() bool { return e.sent || e.status == loop.Done }

// ledger is a batch's append-only file. Only its methods may be used side by side.
type ledger struct {
	mu      sync.Mutex
	file    *os.File
	size    int64
	failure error // after one failed write no later one succeeds

	job      string
	columns  []string
	entries  []*entry // by id, from 1
	routines []*scenario.Routine

	doubts     doubts
	overturned []*entry // the rows that have been put in doubt since takeOverturned
}

// openLedger reads a ledger, or begins one. A last line that a crash cut off is dropped.
func openLedger(path string) (_ *ledger, err error) {
	l := new(ledger)
	if l.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	if err = l.read(); err == nil {
		err = l.file.Truncate(l.size)
	}
	if err == nil && l.size == 0 {
		err = cmp.Or(l.write(record{Version: ledgerVersion}), l.sync())
		if folder, err := os.Open(filepath.Dir(path)); err == nil {
			_ = folder.Sync() // Windows cannot
			folder.Close()
		}
	}
	if err != nil {
		l.file.Close()
		return nil, err
	}
	return l, nil
}

func (l *ledger) read() error {
	reader := bufio.NewReader(l.file)
	for number := 1; ; number++ {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var r record
		err = json.Unmarshal(line, &r)
		switch {
		case r.Version > ledgerVersion:
			return fmt.Errorf("%s is in format %d, and this browseragent reads up to %d: install a newer one", l.file.Name(), r.Version, ledgerVersion)
		case err != nil || number == 1 && r.Version < 1 || r.Row < 0 || r.Row > len(l.entries)+min(len(r.Cells), 1) || r.Cells != "" && len(r.Cells) != cellSize*len(l.columns):
			return fmt.Errorf("%s:%d: the file is damaged, so what has been sent cannot be told: restore it, or check on the site and run the other rows with another --output", l.file.Name(), number)
		}
		l.take(r, len(line))
	}
}

// take applies the record that is at the file's end.
func (l *ledger) take(r record, size int) {
	switch {
	case r.Job != "":
		l.job, l.routines = r.Job, nil
	case r.Columns != nil:
		l.columns = r.Columns
	case r.Routine != nil:
		l.routines = append(l.routines[max(len(l.routines)+1-maxRoutines, 0):], r.Routine)
	case r.Cells != "":
		l.entries = append(l.entries, &entry{id: r.Row, columns: l.columns, cells: r.Cells, status: Pending})
	case r.Row > 0 && r.Left:
		l.entries[r.Row-1].left = true
	case r.Row > 0:
		e := l.entries[r.Row-1]
		e.status, e.sent, e.at, e.size = r.Status, r.Sent, l.size, size
		l.overturned = append(l.overturned, l.doubts.take(e, r.Signs)...)
	}
	l.size += int64(size)
}

// write appends a record. It survives the process at once, and a power cut after sync.
func (l *ledger) write(r record) error {
	line, err := json.Marshal(r)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err = cmp.Or(l.failure, err); err != nil {
		return err
	}
	if _, err := l.file.WriteAt(append(line, '\n'), l.size); err != nil {
		l.failure = fmt.Errorf("cannot write the batch's ledger: %w", err)
		return l.failure
	}
	l.take(r, len(line)+1)
	return nil
}

func (l *ledger) sync() error { return l.file.Sync() }

// set gives a row its next outcome.
func (l *ledger) set(e *entry, outcome Outcome) error {
	return l.write(record{Row: e.id, Outcome: outcome})
}

// doubted lists the signs that would now leave a row in doubt.
func (l *ledger) doubted() []scenario.Signs {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.doubts.doubted()
}

// takeOverturned returns the rows that later ones have put in doubt since it was last called.
func (l *ledger) takeOverturned() (rows []*entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	rows, l.overturned = l.overturned, nil
	return rows
}

// end is where the next record will be.
func (l *ledger) end() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.size
}

// setSince says whether a row has had an outcome since the ledger had a given end.
func (l *ledger) setSince(e *entry, end int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return e.at >= end
}

// outcome is a row's latest, in the light of the other rows.
func (l *ledger) outcome(e *entry) (Outcome, error) {
	l.mu.Lock()
	at, line, outdoneBy := e.at, make([]byte, e.size), e.outdoneBy
	l.mu.Unlock()
	if len(line) == 0 {
		return Outcome{Status: Pending}, nil
	}
	var r record
	if _, err := l.file.ReadAt(line, at); err != nil {
		return Outcome{}, err
	}
	err := json.Unmarshal(line, &r)
	if why := doubt(r.Sequel, outdoneBy); why != "" {
		r.Status, r.Answer, r.Reason = loop.Unknown, "", why
	}
	return r.Outcome, err
}
