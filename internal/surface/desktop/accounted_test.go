package desktop

import (
	"path/filepath"
	"testing"

	"github.com/browseragent/browseragent/internal/surface/desktop/saves"
)

func TestAFileAccountsOnlyForWhatItMayHold(t *testing.T) {
	name, filter := &holding{kind: entry, was: "Orsolya", now: "Ada Byron"}, &holding{kind: entry, now: "bolt"}
	tick, message := &holding{kind: choice, now: "+"}, &holding{kind: caption, was: "Ready", now: "Exported"}
	chooser := &holding{kind: entry, inDialog: true, now: "out/report"}
	for what, c := range map[string]struct {
		changed []*holding
		file    saves.Written
		left    int
	}{
		"a save":                      {[]*holding{filter, tick}, saves.Written{Text: "true"}, 0},
		"a first save":                {[]*holding{name, tick}, saves.Written{New: true, Text: "BYRON, A."}, 0},
		"a save that cannot be read":  {[]*holding{name}, saves.Written{}, 0},
		"an export":                   {[]*holding{name, tick}, saves.Written{New: true, Text: "2 items"}, 2},
		"an export over the last one": {[]*holding{name}, saves.Written{Text: "2 items"}, 1},
		"an export with no edit":      {[]*holding{message, chooser}, saves.Written{Path: "report.csv", New: true, Text: "2 items"}, 0},
	} {
		if left := unaccounted(c.changed, []saves.Written{c.file}); len(left) != c.left {
			t.Errorf("%s leaves %d values, want %d", what, len(left), c.left)
		}
	}
}

func TestEachVersionOfTheRecordOpens(t *testing.T) {
	for version, want := range map[string][2]evidence{"v0": {strong, strong}, "v1": {weak, none}} {
		r, err := readRecord(filepath.Join("testdata", version, "unsaved"))
		if got := [2]evidence{r.lost(false, false), r.lost(true, false)}; err != nil || got != want {
			t.Errorf("%s: a resume and a follow-up owe %v (%v), want %v", version, got, err, want)
		}
	}
}
