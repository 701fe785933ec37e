// Package snapshot holds a page as a neutral tree and renders it for a model within a token budget.
//
// Invariant: a ref names one element for ever, and only a View that shows it vouches for it. Page text never reads
// as a control.
package snapshot

import (
	"encoding/json"
	"time"
)

// Handle names one element of one document. Only the Browser that made it can interpret it.
type Handle struct {
	Document string
	Node     int
}

// Control is what identifies an element to the model. If any of it has changed by the time of acting, the ref is stale.
type Control struct {
	Handle      Handle `json:"-"`
	Role        string `json:"role"`
	Name        string `json:"name"`
	Destination string `json:"destination,omitempty"` // a link's address, or where a submit button sends its form
	Context     string `json:"context,omitempty"`     // the text of the row, item or card that holds it
}

// Target is a control as it stands just before an action, with what the gate needs in order to explain a request.
type Target struct {
	Control
	FrameURL string      // the address of the document that holds it
	Account  string      // the signed-in account as the top page names it, if it does
	Form     []FormField // the fields of its form or, without one, of the nearest group of inputs
	Submit   string      // the name of that form's default button, which Enter in a field operates
	Search   bool        // that form is marked as a search, or its only field for text is a search box
	InDialog bool        // it is in a dialog that the page draws
	Private  []Private   // those of its document
}

// Private is a field whose content is never shown. The value is reported so that it can be hidden wherever else it turns up.
type Private struct {
	Handle  Handle   // its Node is 0 if it has just left the page
	Name    string   // as sent
	Kind    string   // "password", "card" or "code"; empty if a secret was typed into it, or if its value is still to be judged
	Names   []string // all that it is called, on the page too
	Value   string
	Focused bool
}

// FormField describes one input of a form. It never holds a value.
type FormField struct {
	Handle  Handle
	Name    string // as sent
	Label   string // as shown
	Type    string // an input's type ("text", "password", "hidden", "checkbox", ...), "select" or "textarea"
	Purpose string // its autocomplete attribute in lower case, such as "current-password"
}

// Reach selects the part of a page that a Query asks for.
type Reach int

// The ways to look at a page.
const (
	Near    Reach = iota // dialogs and alerts, the viewport and what is near it, and an outline of the rest
	Full                 // all visible text and every control
	Find                 // the places that match Text
	Read                 // the text of Within, or of the whole page, one Part at a time
	Inspect              // the details of Within
	Rows                 // the Table around Within, or the one whose Trail is Text, or the page's main one
)

// Query asks a Browser for part of the current page.
type Query struct {
	Reach  Reach
	Text   string
	Within Handle
	Part   int  // counted from 1; 0 is the first
	Pager  bool // for Rows: Within is the control for the next page, and Part counts the clicks on it
	Budget int  // tokens; the Browser gathers about this much, and Render enforces it
}

// Dialog is an open JavaScript dialog. While it is open the page cannot be read.
type Dialog struct {
	Type    string `json:"type"` // alert, confirm, prompt or beforeunload
	Message string `json:"message"`
	URL     string `json:"url,omitempty"` // of the frame that opened it
	Default string `json:"default,omitempty"`
}

// Tab is one of the run's open tabs.
type Tab struct {
	ID      int    `json:"id"`
	URL     string `json:"url"`
	Title   string `json:"title"`
	Current bool   `json:"current,omitempty"`
}

// Page is the answer to a Query.
type Page struct {
	URL      string    `json:"url"`
	Title    string    `json:"title"`
	Document string    `json:"-"`                // changes whenever the top frame loads a document
	Method   string    `json:"-"`                // of the request that loaded the document
	Loaded   time.Time `json:"-"`                // when that request was sent
	Status   int       `json:"status,omitempty"` // of its response; 0 if there was none
	Dialog   *Dialog   `json:"dialog,omitempty"`
	Tabs     []Tab     `json:"tabs,omitempty"`     // empty when there is only one
	Messages []string  `json:"messages,omitempty"` // shown and gone again since the last Near query
	Password bool      `json:"-"`                  // a password field is visible
	Problems []Problem `json:"-"`                  // for a Near or a Full query: those shown anywhere in the page, or shown and gone again like Messages
	Private  []Private `json:"-"`                  // in every frame that was read
	Cookies  string    `json:"-"`                  // those that its scripts can read, and so could show before any request has sent them
	Captcha  bool      `json:"captcha,omitempty"`  // a bot check is visible
	Loading  []string  `json:"-"`                  // for a Near query: what in view says that more is to come, such as a spinner
	Type     string    `json:"type,omitempty"`     // the media type of a document that is not HTML
	Scroll   Scroll    `json:"scroll,omitzero"`
	Omitted  int       `json:"omitted,omitempty"` // matches that a Find counted and did not gather
	Share    float64   `json:"share,omitempty"`   // about how much of the page a Read gathered; 0 if it reached the end
	Nodes    []Node    `json:"nodes"`
	Table    *Table    `json:"-"` // for a Rows query; nil if there is none

	// HiddenForms has, for each form that posts to the page's own address, the names of its hidden fields and its first button.
	HiddenForms [][]string `json:"-"`

	// Drawn has the addresses of the documents that draw what may be text, so that a screenshot says more than Nodes do.
	Drawn []string `json:"-"`

	Tools []Tool `json:"tools,omitempty"` // what the page offers to call; for a Near or a Full query
}

// Problem is a sign, in a page's structure or style, that something went wrong.
type Problem struct {
	Field string // the label of the field that is marked as invalid, if it is about one
	Text  string // what the page says, if anything
	ID    int    // of the element that shows it; within one document, a new ID is a new sign
	// Unclear marks an alert on a page with a form that neither its markup nor its colours call good or bad news.
	Unclear bool
	Warning bool // it is unclear, and its markup calls it a warning
}

// Scroll places the viewport in the page, in CSS pixels.
type Scroll struct {
	Above    int `json:"above"`
	Viewport int `json:"viewport"`
	Below    int `json:"below"`
}

// Tool is a function that a page or a service offers by name. All of it is its publisher's claim.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema,omitempty"` // a JSON Schema for its input; empty takes any object
	Source      string          `json:"source,omitempty"` // the address of the frame that registered it; empty is the page's
	Handle      Handle          `json:"-"`                // for the Browser that reported it
}
