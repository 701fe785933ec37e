// Package docs holds the one page of the manual that the binary also serves.
//
// Invariant: the server's description of its routes and the manual's are the same file.
package docs

import _ "embed"

// OpenAPI describes the routes of `browseragent serve`, as YAML.
//
//go:embed openapi.yaml
var OpenAPI string
