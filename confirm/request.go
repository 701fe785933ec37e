// Package confirm is the commit gate. It classes each request that is about to leave the browser, holds those that
// would change something until a person or a rule approves, and keeps the ledger of what became of them.
//
// Invariant: a commit is released only after its approval is on disk, and each approval releases one request.
// Zero values deny.
package confirm

import (
	"net/http"
	"net/url"
	"time"
)

// Resource says what a request is for.
type Resource int

// The kinds of request.
const (
	Subresource Resource = iota // an image, a script, a style sheet or the like
	Navigation                  // a tab's document
	Frame                       // a visible frame's document
	HiddenFrame                 // the document of a frame that nobody can see
	Script                      // fetch, XMLHttpRequest or EventSource
	Beacon                      // sendBeacon, a link's ping or a report: the page cannot read the answer
	Message                     // a WebSocket frame; its method is "WS"
)

// The methods that are not HTTP's.
const (
	methodFrame = "WS"   // a WebSocket frame
	methodType  = "TYPE" // typing text from another site
	methodUse   = "USE"  // operating a control that the policy lists
	methodCall  = "CALL" // a tool's call
)

// Origin says what started the chain of work that led to a request. The page reports it, so it is a hint:
// it chooses between asking and withholding, and never releases an HTTP write.
type Origin int

// What can start a request.
const (
	Untraced Origin = iota // it came during or just after a step, by a route that could not be followed
	Input                  // an input event, or the step's own navigation
	Load                   // a document's scripts, as it loaded
	Idle                   // a periodic timer, a server's message, the page going away, or nothing near a step
)

// Request is what a browser is about to send.
type Request struct {
	Method     string
	URL        *url.URL
	Header     http.Header
	Body       []byte
	Incomplete bool // Body lacks something that will be sent, such as a stream or a file's bytes
	Resource   Resource
	Page       string // the address of the document or worker that sends it
	Document   string // tells apart two loadings of one address
	Origin     Origin
	Step       int      // the step that Origin belongs to; 0 is the loading of the start page
	Redirected *Request // the request whose answer redirected here
	Call       *Call    // set if a tool sends it, and not a browser
}

// Decision is the gate's word on a request. The zero value refuses.
type Decision struct {
	Send   bool
	Header http.Header // to set on the request
	Key    string      // for a tool's commit: its idempotency key

	// Report is set for a commit. The browser must send that request at most once, and must call Report within
	// Timeout, with an error if no answer has come. It calls Report again if one comes later.
	Report  func(Answer)
	Timeout time.Duration
}

// Answer is what became of a released commit.
type Answer struct {
	Status      int
	ContentType string
	Body        []byte // only if it may be JSON
	Error       string // why there is no Status
	NotSent     bool   // the browser is sure that no byte of it left
}
