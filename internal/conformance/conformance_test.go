package conformance

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/chrome"
	"github.com/browseragent/browseragent/loop"
)

func TestLaunchedBrowserConforms(t *testing.T) {
	process, err := chrome.Launch(context.Background(), chrome.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = process.Close() })
	Run(t, Surface{Name: Launched, Open: func(t *testing.T, _ string) loop.Browser {
		return process.NewBrowser(chrome.Settings{Downloads: t.TempDir()})
	}})
}

func TestEachDifferenceIsTestedAndDocumented(t *testing.T) {
	text, err := os.ReadFile("../../docs/surfaces.md")
	if err != nil {
		t.Fatal(err)
	}
	documented := map[Difference]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| ([^|]+) \\| [^|]+ \\|$").FindAllStringSubmatch(string(text), -1) {
		documented[Difference(row[1])] = row[2]
		if declared[Difference(row[1])] == nil {
			t.Errorf("docs/surfaces.md lists %s, which no surface declares", row[1])
		}
	}
	for difference, surfaces := range declared {
		var names []string
		for _, surface := range surfaces {
			names = append(names, string(surface))
		}
		if want := strings.Join(names, ", "); documented[difference] != want {
			t.Errorf("docs/surfaces.md gives %s to %q, want %q", difference, documented[difference], want)
		}
		if !slices.ContainsFunc(behaviours(), func(b behaviour) bool { return slices.Contains(b.differs, difference) }) {
			t.Errorf("no case checks %s", difference)
		}
	}
}
