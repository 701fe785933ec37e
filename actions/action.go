// Package actions is the closed set of things that a model can ask for, and the typed outcomes that they have.
//
// Invariant: an Action is validated data. None runs script, and none approves anything.
package actions

import (
	"encoding/json"
	"time"

	"github.com/browseragent/browseragent/snapshot"
)

// Kind names a capability. It is also the name of the model's tool.
type Kind string

// The capabilities.
const (
	Read       Kind = "read"
	Find       Kind = "find"
	Inspect    Kind = "inspect"
	Logs       Kind = "logs"
	Screenshot Kind = "screenshot"
	Wait       Kind = "wait"

	Open   Kind = "open"
	Back   Kind = "back"
	Tab    Kind = "tab"
	Scroll Kind = "scroll"
	Hover  Kind = "hover"

	Extract Kind = "extract"

	Type   Kind = "type"
	Select Kind = "select"
	Check  Kind = "check"
	Upload Kind = "upload"
	Drag   Kind = "drag"

	Click  Kind = "click"
	Submit Kind = "submit"
	Press  Kind = "press"
	Dialog Kind = "dialog"
	Call   Kind = "call"
	PDF    Kind = "pdf"

	Verify Kind = "verify"
	Ask    Kind = "ask"
	Done   Kind = "done"
)

// Action is one step. Each kind uses only the fields that its tool declares.
type Action struct {
	Kind Kind   `json:"kind"`
	Note string `json:"note,omitempty"` // the model's memory for later steps

	Ref       int      `json:"ref,omitempty"`
	To        int      `json:"to,omitempty"`        // drag: the ref to drop on
	Next      int      `json:"next,omitempty"`      // extract: the ref of the control for the next page
	Pixels    int      `json:"pixels,omitempty"`    // scroll, for an extract: how far, in place of most of the view
	At        *Point   `json:"at,omitempty"`        // click, hover, drag: a point within Ref
	ToAt      *Point   `json:"to_at,omitempty"`     // drag: a point within To, or relative to Ref if there is no To
	Button    string   `json:"button,omitempty"`    // click: "left" (or empty), "right", "double" or "long"
	Hold      string   `json:"hold,omitempty"`      // click: modifier keys, such as "Control+Shift"
	Text      string   `json:"text,omitempty"`      // type, find, wait, dialog
	Append    bool     `json:"append,omitempty"`    // type: keep what the field holds
	URL       string   `json:"url,omitempty"`       // open
	Options   []string `json:"option,omitempty"`    // select: several for a multiple choice
	On        bool     `json:"on,omitempty"`        // check
	Key       string   `json:"key,omitempty"`       // press: a key or a chord, such as "Control+A"
	Times     int      `json:"times,omitempty"`     // press: how often; 0 means once
	Direction string   `json:"direction,omitempty"` // scroll: up, down, left, right, top or bottom
	File      string   `json:"file,omitempty"`      // upload: granted files' base names, one on each line; read: a download's; extract: a new one's
	Part      int      `json:"part,omitempty"`      // read
	ID        int      `json:"id,omitempty"`        // tab
	Close     bool     `json:"close,omitempty"`     // tab
	Accept    bool     `json:"accept,omitempty"`    // dialog
	Happened  bool     `json:"happened,omitempty"`  // verify
	Evidence  string   `json:"evidence,omitempty"`  // verify
	Question  string   `json:"question,omitempty"`  // ask
	Success   bool     `json:"success,omitempty"`   // done

	Tool   string          `json:"tool,omitempty"`   // call
	Input  json.RawMessage `json:"input,omitempty"`  // call: a JSON object
	Answer json.RawMessage `json:"answer,omitempty"` // done: a JSON string, or any JSON under a schema
}

// Point is a position in CSS pixels from an element's top left corner.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Command is an Action that has passed the session's checks, ready for a Browser.
// Its Text and Input have secrets filled in, so it is never recorded.
type Command struct {
	Action
	Step    int               // reported back as the cause of each request that the command starts
	Target  *snapshot.Control // what Ref stood for when the model chose it; nil if there is no Ref
	Drop    *snapshot.Control // the same for To
	Offered *snapshot.Tool    // call: the page's tool, as the Browser reported it
	Submit  bool              // call: a tool that only fills in a form is to submit it too
	Secret  bool              // Text holds a secret, so the field must not be read afterwards
	Careful bool              // a button or Enter is refused if the page has changed typed text since the last observation
	Path    string            // upload: the granted files, one on each line
	Timeout time.Duration     // does not run while a request is held

	HoldsSecret func(text string) bool `json:"-"` // says which texts must stay out of a PDF
}

// Tool is a function that a model may call. An action's is named after its Kind.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"` // a JSON Schema
}
