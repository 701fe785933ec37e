package terminal

import (
	"context"
	"strings"
)

// Agrees asks a question to which anything but a yes is a no.
func (p *Person) Agrees(ctx context.Context, question string) bool {
	p.screen.mu.Lock()
	defer p.screen.mu.Unlock()
	typed, err := p.prompt(ctx, p.screen.paint(Escape(question), bold)+" [y/N] ")
	return err == nil && (strings.EqualFold(typed, "y") || strings.EqualFold(typed, "yes"))
}
