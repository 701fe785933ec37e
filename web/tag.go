package web

import _ "embed"

// Tag is the script that an application includes: the page script, the gate's wrappers and the panel.
//
//go:embed dist/tag.js
var Tag string
