package snapshot

// Holds says whether a text is anywhere in the page, as find would match it.
func (p *Page) Holds(text string) bool {
	needle := fold(text)
	for i := range p.Nodes {
		if needle != "" && p.Nodes[i].holds(needle) {
			return true
		}
	}
	return false
}
