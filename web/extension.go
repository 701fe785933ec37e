package web

import "embed"

// Extension is the unpacked Chrome extension, under dist/extension.
//
//go:embed all:dist/extension
var Extension embed.FS

// Highlight draws a ring around an element. It runs beside Page.
//
//go:embed dist/highlight.js
var Highlight string
