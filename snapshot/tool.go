package snapshot

import "encoding/json"

// Tool is a function that a page or a service offers by name. All of it is its publisher's claim.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema,omitempty"` // a JSON Schema for its input; empty takes any object
	Source      string          `json:"source,omitempty"` // the address of the frame that registered it; empty is the page's
	Handle      Handle          `json:"-"`                // for the Browser that reported it
}
