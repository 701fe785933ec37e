package desktop

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const recordVersion = 1

// record is the file that exists while a program has unsaved edits, for a resumed run. It has none of their text.
type record struct {
	Version int  `json:"version"`
	Weak    bool `json:"weak,omitempty"`  // they may have been only a look-up
	Ended   bool `json:"ended,omitempty"` // the run has ended at done, and its result told of them
}

// readRecord returns nil if there is none.
func readRecord(path string) (*record, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := new(record)
	_ = json.Unmarshal(data, r) // an empty one is from before it had a version, or a kill has cut it short
	if r.Version > recordVersion {
		return nil, fmt.Errorf("%s has version %d: resume this run with a newer browseragent", path, r.Version)
	}
	return r, nil
}

// lost is what a resumed run still owes. A follow-up starts without what a result has told of. saving says that the
// run was interrupted with a save still to apply, which the record had yet to count.
func (r *record) lost(followUp, saving bool) evidence {
	switch {
	case r == nil, r.Ended && followUp, !r.Ended && saving:
		return none
	case r.Weak:
		return weak
	}
	return strong
}

// store brings the record up to date.
func (e *edits) store(path string) error {
	weight, _ := e.unsaved()
	if weight == none {
		return os.RemoveAll(path)
	}
	data, _ := json.Marshal(record{Version: recordVersion, Weak: weight == weak, Ended: e.ended}) // it always encodes
	return os.WriteFile(path, data, 0o600)
}
