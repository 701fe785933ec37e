package loop_test

import (
	"strings"
	"testing"

	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/snapshot"
)

func TestASchemaPastTheLimitIsRefused(t *testing.T) {
	for depth, refused := range map[int]bool{100: false, 101: true} {
		schema := []byte(strings.Repeat(`{"items":`, depth) + "{}" + strings.Repeat("}", depth))
		for _, err := range []error{loop.Config{URL: "localhost", Schema: schema}.Check(), loop.CheckInput(snapshot.Tool{Schema: schema}, nil)} {
			if (err != nil) != refused || refused && !strings.Contains(err.Error(), "more than 100 levels") {
				t.Errorf("at %d levels: %v", depth, err)
			}
		}
	}
}
