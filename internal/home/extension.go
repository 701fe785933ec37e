package home

import "path/filepath"

// Extension is the folder that the unpacked extension is written to.
func (h Home) Extension() string { return filepath.Join(h.state, "extension") }

// Pairings is the file that says which browsers' extensions may connect.
func (h Home) Pairings() string { return filepath.Join(h.state, "pairings.json") }
