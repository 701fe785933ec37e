// Package web holds the scripts that run in the browser, built from web/src by `npm run build`.
//
// Invariant: the committed bundles match their source, so that `go build` needs no Node.
package web

import _ "embed"

// Page reads and locates elements. It runs in an isolated world, where the page's scripts cannot reach it.
//
//go:embed dist/page.js
var Page string

// Cause follows what starts each request. It runs beside the page's own scripts, so its reports are untrusted.
//
//go:embed dist/cause.js
var Cause string
