package chrome

import (
	"context"

	"github.com/browseragent/browseragent/actions"
)

func (t *tab) perform(_ context.Context, cmd actions.Command) (string, error) {
	return "", refuse("%s is not supported", cmd.Kind)
}
