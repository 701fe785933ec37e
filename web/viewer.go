package web

import _ "embed"

// Viewer shows a trace.
//
//go:embed dist/viewer.js
var Viewer string

// ViewerStyle is its style sheet.
//
//go:embed dist/viewer.css
var ViewerStyle string
