package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/chrome"
	"github.com/browseragent/browseragent/internal/journal/story"
	"github.com/browseragent/browseragent/internal/suite/scripted"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/provenance"
)

func extractAll(file string) scripted.Step {
	return scripted.Call("extract", map[string]any{"file": file, "next": scripted.Control{Name: "Next"}})
}

func savedRows(t testing.TB, path string) []string {
	t.Helper()
	saved, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(saved)), "\n")[1:]
}

// pagedSite has five pages of ten rows, of which one answers with an error unless broken is 0.
func pagedSite(t *testing.T, broken int) *site {
	s := newSite(t)
	s.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.URL.RawQuery)
		if n > 0 && n == broken {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		fmt.Fprint(w, pageHead+"<table><tr><th>Item<th>Note")
		for i := n * 10; i < n*10+10; i++ {
			fmt.Fprintf(w, "<tr><td>Lamp %d<td>%s", i, map[int]string{23: "the key is tangerine-9471"}[i])
		}
		fmt.Fprint(w, "</table>"+strings.Repeat(fmt.Sprintf("<a href=/?%d>Next</a>", n+1), min(4-n, 1)))
	})
	return s
}

func TestPagingIsJournalledAndCostsTheModelOneStep(t *testing.T) {
	t.Parallel()
	s, folder, secrets := pagedSite(t, 0), t.TempDir(), new(provenance.Secrets)
	if err := secrets.Add("KEY", "tangerine-9471", "shop.test"); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "lamps.csv"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	result, script := run(t, s, loop.Config{MaxSteps: 2, Downloads: folder, Secrets: secrets}, extractAll("lamps.csv"))
	expect(t, result, loop.Done, s)
	if rows := savedRows(t, filepath.Join(folder, "lamps-2.csv")); len(rows) != 50 || rows[23] != "Lamp 23,the key is {{KEY}}" || len(result.Downloads) != 1 {
		t.Errorf("%q in %q", rows, result.Downloads)
	}
	wantHistory(t, script, `saved 50 rows from 5 pages in "lamps-2.csv"; reached the end`, "columns: Item | Note", "row 50: Lamp 49")
	if history := historyOf(script); strings.Contains(history, "click") || strings.Contains(history, "Lamp 20") {
		t.Errorf("the history has the pages:%s", history)
	}
	told, err := story.Load(result.Trace)
	if err != nil {
		t.Fatal(err)
	}
	clicks := 0
	for _, step := range told.Steps {
		if step.Did == `click link "Next"` {
			clicks++
		}
	}
	if clicks != 4 {
		t.Errorf("the trace has %d clicks", clicks)
	}
}

func TestAPageThatFailsLeavesTheRowsSoFarAndAWarning(t *testing.T) {
	t.Parallel()
	result, script := run(t, pagedSite(t, 2), loop.Config{}, extractAll("lamps.txt"), extractAll("lamps.csv"))
	wantHistory(t, script, "must end in .csv, .json or .jsonl", "did NOT reach the end: the page after page 2 answered 429")
	if len(result.Downloads) != 1 || len(savedRows(t, result.Downloads[0])) != 20 || !strings.Contains(strings.Join(result.Warnings, "\n"), "lamps.csv may lack rows") {
		t.Errorf("files %q, warnings %q", result.Downloads, result.Warnings)
	}
}

// BenchmarkExtract times the step that saves 10,000 rows of five columns, one of which has links.
func BenchmarkExtract(b *testing.B) {
	b.Run("plain", func(b *testing.B) { benchmarkExtract(b, "") })
	// A rule that could hide one row's cells has every style of every cell read.
	b.Run("styled", func(b *testing.B) {
		benchmarkExtract(b, "<style>tr:nth-child(odd) td {background: #eee} tr:hover td {opacity: .8}</style>")
	})
}

func benchmarkExtract(b *testing.B, head string) {
	const count = 10_000
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, pageHead+head+"<table><tr><th>Number<th>Item<th>Town<th>Day<th>Price")
		for i := range count {
			fmt.Fprintf(w, "<tr><td>%d<td><a href=/items/%[1]d>Lamp %[1]d, brass</a><td>Oslo<td>2027-03-%02d<td>%[1]d.50", i, 1+i%28)
		}
	}))
	defer server.Close()
	session, err := loop.NewSession(loop.Config{URL: server.URL, Trace: b.TempDir(), Browser: shared.NewBrowser(chrome.Settings{})})
	if err != nil {
		b.Fatal(err)
	}
	defer session.Close()
	var opening time.Duration // Chrome's own work on the page, which tells how fast the machine is just now
	for b.Loop() {
		b.StopTimer()
		began := time.Now()
		if _, err := session.Do(b.Context(), actions.Action{Kind: actions.Open, URL: fmt.Sprint(server.URL, "/?", b.Elapsed().Milliseconds())}); err != nil {
			b.Fatal(err)
		}
		opening += time.Since(began)
		b.StartTimer()
		step, err := session.Do(b.Context(), actions.Action{Kind: actions.Extract, File: "lamps.csv"})
		if err != nil || len(step.Outcome.Downloads) != 1 || len(savedRows(b, step.Outcome.Downloads[0].Path)) != count {
			b.Fatal(err, step.Result)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()/opening.Seconds(), "times-the-opening")
}

func TestACardNumberInAPagesTextReachesNoPrompt(t *testing.T) {
	t.Parallel()
	s := newSite(t, "/", `<p>Paid with 4242 4242 4242 4242 today.<dl><dt>Tracking number<dd>4000056655665556</dl><p>Card<p>6011111111111117<p>Pen 4006381333924
		<table><tr><th>Note<th>Order number<tr><td>use 378282246310005<td><a href=/o>4012888888881881</a></table>`)
	_, script := run(t, s, loop.Config{})
	for _, want := range []string{
		"with {{card ending 4242}} today", "{{card ending 1117}}", "use {{card ending 0005}}",
		"4012888888881881", "4000056655665556", "Pen 4006381333924",
	} {
		if !strings.Contains(lastPrompt(script), want) {
			t.Errorf("the prompt lacks %q:\n%s", want, lastPrompt(script))
		}
	}
}
