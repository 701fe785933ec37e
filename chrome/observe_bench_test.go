package chrome

import (
	"fmt"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/snapshot"
)

func BenchmarkObserve(b *testing.B) {
	for _, count := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(count, "rows"), func(b *testing.B) {
			var rows strings.Builder
			for i := range count {
				fmt.Fprintf(&rows, "<tr><td>Invoice %06d<td><button>View</button>", i)
			}
			r := newRig(b).show("<table>" + rows.String() + "</table>")
			measure := func(name string, q snapshot.Query) {
				b.Run(name, func(b *testing.B) {
					for r.t = b; b.Loop(); {
						r.view(q)
					}
				})
			}
			measure("near", nearView)
			measure("find", finding("invoice 000987"))
			measure("read", snapshot.Query{Reach: snapshot.Read})
			if count <= 10_000 {
				measure("full", fullView)
			}
		})
	}
}
