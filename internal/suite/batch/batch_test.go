package batch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/browseragent/browseragent/confirm"
	"github.com/browseragent/browseragent/internal/base/rows"
	"github.com/browseragent/browseragent/internal/suite/scenario"
	"github.com/browseragent/browseragent/internal/suite/template"
	"github.com/browseragent/browseragent/loop"
)

// desk runs batches in one folder. Its site rejects an email with no @, and never answers for one with a ?.
type desk struct {
	*testing.T
	dir string

	mu    sync.Mutex
	tried []string
}

func (d *desk) Play(_ context.Context, _ string, job *scenario.RowJob, _ confirm.Approver, releasing func() error) (scenario.RowResult, error) {
	if err := releasing(); err != nil {
		return scenario.RowResult{}, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tried = append(d.tried, job.Values["name"])
	status, outcome := loop.Done, confirm.Confirmed
	if email := job.Values["email"]; strings.Contains(email, "?") {
		status, outcome = loop.Unknown, confirm.Unknown
	} else if !strings.Contains(email, "@") {
		status, outcome = loop.Failed, confirm.Rejected
	}
	return scenario.RowResult{Result: loop.Result{Status: status, Commits: []confirm.Commit{{Outcome: outcome}}}}, nil
}

func (d *desk) open(text string, adjust ...func(*Options)) (*Batch, error) {
	input := filepath.Join(d.dir, "in.csv")
	if err := os.WriteFile(input, []byte("name,email,status\n"+strings.ReplaceAll(text, " ", "\n")), 0o600); err != nil {
		d.Fatal(err)
	}
	table, err := rows.Read(input, rows.Options{})
	if err != nil {
		d.Fatal(err)
	}
	options := Options{Table: table, Columns: []string{"name", "email"}, Digest: "job", Output: filepath.Join(d.dir, "out.csv"), Parallel: 1, Say: d.Logf, OnRow: func(Progress) {}}
	for _, f := range adjust {
		f(&options)
	}
	return Open(options)
}

// run checks which rows a command tries, and the status of each row in its output.
func (d *desk) run(text, tried, statuses string, adjust ...func(*Options)) Report {
	d.Helper()
	b, err := d.open(text, adjust...)
	if err != nil {
		d.Fatal(err)
	}
	defer b.Close()
	d.tried = nil
	report, err := b.Run(d.Context(), d)
	if err != nil {
		d.Fatal(err)
	}
	output, err := rows.Read(b.Output, rows.Options{})
	if err != nil {
		d.Fatal(err)
	}
	var got []string
	for _, row := range output.Rows {
		got = append(got, output.Values(row)["batch_status"])
	}
	if strings.Join(d.tried, " ") != tried || strings.Join(got, " ") != statuses {
		d.Errorf("it tried %q and wrote %q, want %q and %q", d.tried, got, tried, statuses)
	}
	return report
}

func TestRowsAreKnownAfterTheInputIsCorrectedSortedAndAddedTo(t *testing.T) {
	d := &desk{T: t, dir: t.TempDir()}
	first := d.run("Ada,a@x, Bo,b, Cy,c?, Ada,a@x,", "Ada Bo Cy Ada", "done failed unknown done")
	d.run("Di,d@x, Cy,c?, Bo,b, Ada,a@x,noted Ada,a@x,", "Di Bo", "done unknown failed done done")
	const corrected = "Bo,b@x, Ada,a@x, Ada,a@x, Ada,a@x, Cy,c?, Di,d@x,"
	d.run(corrected, "Bo Ada", "done done done done unknown done")
	again := func(o *Options) { o.Again = []string{first.Stuck[0].Run} }
	d.run(corrected, "Cy", "done done done done unknown done", again)
	d.run(corrected, "", "done done done done unknown done", again)
}

func TestARowThatWasSentIsNotSentAgainInAnotherSpelling(t *testing.T) {
	d := &desk{T: t, dir: t.TempDir()}
	d.run("Ada,a@x, Bo,b, Cy,c@x,", "Ada Bo Cy", "done failed done")
	d.run("Adah,ah@x, Bo,b@x, Cy,c@x,", "Bo", "needs_approval done done")
	d.run("Ada,a@x, Bo,b, Cy,c@x,", "", "done needs_approval done") // Bo's correction was sent
	d.run("Di,d@x,", "Di", "done", func(o *Options) { o.SendChanged = true })
	d.run("Di,d@x, Ed,e@x, Ada,a@x,", "Ed", "done done done")
}

func TestFailuresInARowStopTheBatchAndKeepNoRowBackNextTime(t *testing.T) {
	d, stop := &desk{T: t, dir: t.TempDir()}, func(o *Options) { o.StopAfter = 2 }
	const text = "A,a, B,b@x, C,c, D,d, E,e@x,"
	d.run(text, "A B C D", "failed done failed failed pending", stop)
	d.run(text, "E A C", "failed done failed failed done", stop)
}

func TestAnOutputBelongsToOneCommandAndOneJob(t *testing.T) {
	d := &desk{T: t, dir: t.TempDir()}
	refused := func(want string, adjust func(*Options)) {
		t.Helper()
		if _, err := d.open("Ada,a@x,", adjust); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
	d.run("Ada,a@x,", "Ada", "done")
	first, err := d.open("Ada,a@x,")
	if err != nil {
		t.Fatal(err)
	}
	refused("another batch is writing", func(*Options) {})
	first.Close()
	refused("--same-job", func(o *Options) { o.Digest = "another" })
	refused("both the input and --output", func(o *Options) { o.Output = o.Table.File })
	refused("the output of this same job", func(o *Options) { o.Table.File, o.Output = o.Output, o.Output+"2.csv" })
	d.run("Ada,a@x,", "", "done", func(o *Options) { o.Digest, o.SameJob = "another", true })
	if err := os.Remove(ledgerOf(first.Output)); err != nil {
		t.Fatal(err)
	}
	refused("is there already", func(*Options) {})
}

// The sample was cut off by a kill, while Bo was being sent.
func TestAVersion1LedgerOpensWhole(t *testing.T) {
	d := &desk{T: t, dir: t.TempDir()}
	if err := os.CopyFS(d.dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	b, err := d.open("Ada,a@x, Bo,b@x, Cy,c@x,")
	if err != nil {
		t.Fatal(err)
	}
	if r := b.ledger.routines; len(r) != 1 || r[0].Steps[0].Action.Text != "${name}" || r[0].Commits[0].Values[0].Value != "${name}" {
		t.Errorf("its routines are %+v", r)
	}
	b.Close()
	d.run("Ada,a@x, Bo,b@x, Cy,c@x,", "Cy", "done unknown done")
}

// agreeable says yes to everything, and counts the questions.
type agreeable struct{ asked int }

func (p *agreeable) Approve(context.Context, confirm.Intent) (confirm.Consent, error) {
	p.asked++
	return confirm.Consent{Verdict: confirm.Yes}, nil
}

func (p *agreeable) Agrees(context.Context, string) bool { return p.asked == 1 }

func TestAnApprovalOfTheRestCoversOnlyTheRowsOwnValues(t *testing.T) {
	request := func(path string, fields ...string) confirm.Intent {
		intent := confirm.Intent{Method: "POST", URL: "https://site" + path}
		for pair := range slices.Chunk(fields, 2) {
			intent.Fields = append(intent.Fields, confirm.Field{Name: pair[0], Value: pair[1], From: confirm.FromPage})
		}
		return intent
	}
	good := request("/pay/Bo%20Li", "to", "For Bo Li", "sum", "7", "fee", "0", "csrf", "b")
	repeat, opaque, account := good, good, good
	repeat.Warning, opaque.Unreadable, account.Account = "it may have gone through", true, "another"
	for what, c := range map[string]struct {
		intents []confirm.Intent
		asked   int
	}{
		"the row's values":      {[]confirm.Intent{good}, 0},
		"twice in one row":      {[]confirm.Intent{good, good}, 1},
		"a repeat":              {[]confirm.Intent{repeat}, 1},
		"an unreadable body":    {[]confirm.Intent{opaque}, 1},
		"another account":       {[]confirm.Intent{account}, 1},
		"the first row's value": {[]confirm.Intent{request("/pay/Bo%20Li", "to", "For Bo Li", "sum", "5", "fee", "0", "csrf", "b")}, 1},
		"the first row's path":  {[]confirm.Intent{request("/pay/Ada", "to", "For Bo Li", "sum", "7", "fee", "0", "csrf", "b")}, 1},
		"the page's own value":  {[]confirm.Intent{request("/pay/Bo%20Li", "to", "For Bo Li", "sum", "7", "fee", "9", "csrf", "b")}, 1},
		"one more field":        {[]confirm.Intent{request("/pay/Bo%20Li", "to", "For Bo Li", "sum", "7", "fee", "0", "csrf", "b", "monthly", "on")}, 1},
	} {
		person := new(agreeable)
		all := approvals{person: person}
		_, _ = all.forRow(t.Context(), 2, template.Values{"name": "Ada", "sum": "5"}, 1).Approve(t.Context(), request("/pay/Ada", "to", "For Ada", "sum", "5", "fee", "0", "csrf", "a"))
		row := all.forRow(t.Context(), 3, template.Values{"name": "Bo Li", "sum": "7"}, 0)
		for _, intent := range c.intents {
			if consent, err := row.Approve(t.Context(), intent); err != nil || consent.Verdict != confirm.Yes {
				t.Fatal(what, consent, err)
			}
		}
		if person.asked-1 != c.asked {
			t.Errorf("%s: %d questions, want %d", what, person.asked-1, c.asked)
		}
	}
}

// idle is a Runner whose rows are all done at once.
type idle struct{}

func (idle) Play(context.Context, string, *scenario.RowJob, confirm.Approver, func() error) (scenario.RowResult, error) {
	return scenario.RowResult{Result: loop.Result{Status: loop.Done, Answer: []byte(`"` + strings.Repeat("answer ", 100) + `"`)}}, nil
}

func TestTheResultsOfEndedRowsAreNotKeptInMemory(t *testing.T) {
	const total = 10_000
	var text strings.Builder
	for i := range total {
		fmt.Fprintf(&text, "Person%d,p%d@example.org, ", i, i)
	}
	var heaps []uint64
	b, err := (&desk{T: t, dir: t.TempDir()}).open(text.String(), func(o *Options) {
		o.OnRow = func(p Progress) {
			if p.Ended == total/10 || p.Ended == total {
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				heaps = append(heaps, memory.HeapAlloc>>10)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	if _, err := b.Run(t.Context(), idle{}); err != nil || heaps[1] > heaps[0]+2048 { // the answers alone are 6 MiB
		t.Error(err, heaps)
	}
	t.Logf("the heap has %d KiB after 1,000 rows, and %d KiB after 10,000", heaps[0], heaps[1])
}

// onlooker reads the output at the moment when a row's commit may leave.
type onlooker struct {
	output string
	seen   []string
}

func (o *onlooker) Play(_ context.Context, _ string, _ *scenario.RowJob, _ confirm.Approver, releasing func() error) (scenario.RowResult, error) {
	if err := releasing(); err != nil {
		return scenario.RowResult{}, err
	}
	table, err := rows.Read(o.output, rows.Options{})
	if err == nil {
		o.seen = append(o.seen, table.Values(table.Rows[len(o.seen)])["batch_status"])
	}
	return scenario.RowResult{Result: loop.Result{Status: loop.Done}}, err
}

func TestTheOutputSaysUnknownBeforeACommitLeaves(t *testing.T) {
	b, err := (&desk{T: t, dir: t.TempDir()}).open("Ada,a@x, Bo,b@x,")
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	o := &onlooker{output: b.Output}
	if _, err := b.Run(t.Context(), o); err != nil || strings.Join(o.seen, " ") != "unknown unknown" {
		t.Error(err, o.seen)
	}
}

// sender is a Runner whose rows each send a commit. It counts those for which the output was replaced.
type sender struct {
	output         string
	rows, replaced int
	pending        []int // rows that the output called so as they sent
}

func (s *sender) Play(_ context.Context, _ string, _ *scenario.RowJob, _ confirm.Approver, releasing func() error) (scenario.RowResult, error) {
	file, err := os.Open(s.output) // while it is open, no other file can have its number
	if err != nil {
		return scenario.RowResult{}, err
	}
	defer file.Close()
	errRelease := releasing()
	before, errBefore := file.Stat()
	after, errAfter := os.Stat(s.output)
	if !os.SameFile(before, after) {
		s.replaced++
	}
	text, err := os.ReadFile(s.output)
	if !strings.Contains(string(text), fmt.Sprintf(",p%d@x,,unknown,", s.rows)) {
		s.pending = append(s.pending, s.rows)
	}
	s.rows++
	return scenario.RowResult{Result: loop.Result{Status: loop.Done}}, cmp.Or(errRelease, errBefore, errAfter, err)
}

func numbered(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "Person%d,p%d@x, ", i, i)
	}
	return text.String()
}

func TestALongOutputIsNotWrittenForEachRowAndStillCallsNoSendingRowPending(t *testing.T) {
	const total, sent = 5000, 110
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	b, err := (&desk{T: t, dir: t.TempDir()}).open(numbered(total), func(o *Options) {
		o.OnRow = func(p Progress) {
			if p.Ended == sent {
				stop()
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	s := &sender{output: b.Output}
	if _, err := b.Run(ctx, s); err != nil || s.rows != sent || s.replaced > sent/2 || s.pending != nil {
		t.Errorf("%v; %+v", err, s)
	}
	if text, _ := os.ReadFile(b.Output); strings.Count(string(text), ",pending,") != total-sent {
		t.Error("after a stop, rows that never began are not pending")
	}
}

// sequels is a Runner whose rows are done, with the Signs that their name gives, as SEQUEL[/REQUEST], and + for Praised.
type sequels struct{}

func (sequels) Play(_ context.Context, _ string, job *scenario.RowJob, _ confirm.Approver, releasing func() error) (scenario.RowResult, error) {
	result := loop.Result{Status: loop.Done, Commits: []confirm.Commit{{Outcome: confirm.Confirmed}}}
	name, praised := strings.CutSuffix(job.Values["name"], "+")
	sequel, request, _ := strings.Cut(name, "/")
	return scenario.RowResult{Result: result, Signs: scenario.Signs{Sequel: scenario.Sequel(sequel), SequelOf: request, Praised: praised}}, releasing()
}

func TestARowIsInDoubtWhereAnotherGotABetterAnswer(t *testing.T) {
	for names, want := range map[string]string{
		"emptied emptied":                        "done done",
		"held held":                              "done done",
		"echoed":                                 "unknown",
		"unchanged led_on unchanged":             "unknown done unknown",
		strings.Repeat("emptied ", 9) + "led_on": strings.Repeat("unknown ", 9) + "done",
		"emptied redirected held":                "unknown done unknown",
		"redirected announced":                   "unknown done",
		"announced redirected+ announced":        "done done done",
		"emptied objected emptied":               "done unknown done",
		"redirected listed redirected":           "unknown done done",
		"emptied/add led_on/delete":              "done done",
	} {
		d := &desk{T: t, dir: t.TempDir()}
		for command := range 2 {
			var last Progress
			b, err := d.open(strings.ReplaceAll(names+" ", " ", ",a@x, "), func(o *Options) { o.OnRow = func(p Progress) { last = p } })
			if err != nil {
				t.Fatal(err)
			}
			report, err := b.Run(t.Context(), sequels{})
			b.Close()
			output, _ := os.ReadFile(b.Output)
			got, doubted := regexp.MustCompile(`\b(done|unknown)\b`).FindAllString(string(output), -1), strings.Count(want, "unknown")
			if err != nil || strings.Join(got, " ") != want || report.Counts[loop.Unknown] != doubted || command == 0 && last.Failed != doubted || command == 1 && report.Ran > 0 {
				t.Errorf("%s: %v, %q, %+v, %+v", names, err, got, report, last)
			}
		}
	}
}

// BenchmarkBookkeeping times all that a batch does for its rows apart from playing them.
func BenchmarkBookkeeping(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			table := &rows.Table{Columns: []string{"name", "email"}}
			for i := range count {
				table.Rows = append(table.Rows, rows.Row{Line: i + 2, Cells: []string{"", fmt.Sprintf("p%d@example.org", i)}})
			}
			for b.Loop() {
				batch, err := Open(Options{Table: table, Columns: table.Columns, Digest: "job", Output: filepath.Join(b.TempDir(), "out.csv"),
					Parallel: 1, Say: b.Logf, OnRow: func(Progress) {}})
				if err != nil {
					b.Fatal(err)
				}
				report, err := batch.Run(b.Context(), sequels{})
				if batch.Close(); err != nil || report.Counts[loop.Done] != count {
					b.Fatal(err, report)
				}
			}
		})
	}
}
