package web

import _ "embed"

// Console is the web console's script.
//
//go:embed dist/console.js
var Console string

// ConsoleStyles is the web console's style sheet.
//
//go:embed dist/console.css
var ConsoleStyles string
