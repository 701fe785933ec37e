package chrome

import (
	"context"
	"errors"

	"github.com/browseragent/browseragent/snapshot"
)

func (t *tab) observe(context.Context, snapshot.Query) (*snapshot.Page, error) {
	return nil, errors.ErrUnsupported
}

// describe returns errGone if the element has left the document.
func (f *frame) describe(context.Context, snapshot.Handle) (snapshot.Target, error) {
	return snapshot.Target{}, errors.ErrUnsupported
}

func (t *tab) screenshot(context.Context, func(snapshot.Control) int, func(string) bool) ([]byte, error) {
	return nil, errors.ErrUnsupported
}
