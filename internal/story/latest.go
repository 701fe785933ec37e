package story

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/browseragent/browseragent/internal/trace"
	"github.com/browseragent/browseragent/loop"
)

// Glimpse is a run's latest picture.
type Glimpse struct {
	Step          int    // the one that left the page so
	File          string // for trace.ReadFile; empty if there is no picture
	Width, Height int
	Box           *[4]int // left, top, width and height of the control that the action since then aims at
}

// Latest finds the last picture in a run's folder. It reads the journal from its end, and does not check the chain.
func Latest(dir string) (Glimpse, error) {
	file, err := os.Open(filepath.Join(dir, "events.jsonl"))
	if err != nil {
		return Glimpse{}, fmt.Errorf("cannot read the trace: %w", err)
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	for window := int64(64 << 10); err == nil; window *= 8 {
		tail := make([]byte, min(window, size))
		if _, err = file.ReadAt(tail, size-int64(len(tail))); err != nil {
			break
		}
		if glimpse := lastPicture(tail); glimpse.File != "" || window >= size {
			return glimpse, nil
		}
	}
	return Glimpse{}, fmt.Errorf("cannot read the trace: %w", err)
}

func lastPicture(tail []byte) (glimpse Glimpse) {
	var aimed *int
	for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
		var event trace.Event
		if json.Unmarshal(line, &event) != nil { // the first and the last may be parts of lines
			continue
		}
		if event.Type == "action" && aimed == nil {
			with(event, func(step loop.Step) { aimed = &step.Action.Ref })
		}
		if event.Type == "picture" && with(event, func(p Picture) {
			glimpse = Glimpse{Step: p.Step, File: event.File, Width: p.Width, Height: p.Height}
			if aimed != nil && p.Boxes[*aimed] != [4]int{} {
				glimpse.Box = new(p.Boxes[*aimed])
			}
		}) {
			break
		}
	}
	return glimpse
}
