package main

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/browseragent/browseragent/internal/suite/template"
)

var (
	batchRows   = flag.Int("batch-rows", 8, "how many rows TestABatchThroughKills has")
	batchKills  = flag.Int("batch-kills", 2, "how often it kills the batch")
	batchMemory = flag.Int("batch-memory", 0, "how many rows the tests of a batch's memory have; 0 skips them")
)

func people(n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf("Person %d,c%d", i, i))
	}
	return lines
}

// startBatch is user.command with no limit on its time. The channel gets a value as each row ends, and closes at the exit.
func (u *user) startBatch(args ...string) (*process, <-chan struct{}) {
	p := u.command(binary, args...)
	p.Cancel, p.Stderr = func() error { return nil }, nil
	stderr, err := p.StderrPipe()
	if err != nil {
		u.Fatal(err)
	}
	p.start()
	u.Cleanup(func() { _ = p.Process.Kill() })
	ended := make(chan struct{}, 100_000)
	go func() {
		defer close(ended)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			if p.stderr.WriteString(lines.Text() + "\n"); strings.HasPrefix(lines.Text(), "ok ") {
				ended <- struct{}{}
			}
		}
		_ = p.Wait()
	}()
	return p, ended
}

// Before each start the input is shuffled. Every other kill falls while the site holds a row's request, and the rest
// at a random moment.
func TestABatchThroughKillsLosesAndDoublesNoRow(t *testing.T) {
	u, site := newUser(t), newAddressBook(t)
	random, lines := rand.New(rand.NewPCG(1, 2)), people(*batchRows)
	args := []string{"batch", "people.csv", "--scenario", u.addingScenario(site), "--output", "out.csv", "--parallel", "2", "--wait", "1m", "--stop-after", "0"}
	var victim atomic.Pointer[os.Process]
	site.set("", func(string) string {
		if p := victim.Swap(nil); p != nil {
			_ = p.Kill()
		}
		return ""
	})
	for kill := range *batchKills + 1 {
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		u.write("people.csv", "name,city\n"+strings.Join(lines, "\n"))
		p, ended := u.startBatch(args...)
		if kill < *batchKills {
			for range 1 + random.IntN(max(*batchRows/(*batchKills+1)-1, 1)) {
				<-ended
			}
			if kill%2 == 0 {
				victim.Store(p.Process)
			} else {
				time.AfterFunc(time.Duration(random.IntN(300))*time.Millisecond, func() { _ = p.Process.Kill() })
			}
		}
		for range ended { //nolint:revive // until it has exited
		}
		if victim.Store(nil); len(u.column("status")) != len(lines) {
			t.Fatalf("after kill %d the output is not whole", kill)
		}
	}
	saved, counts := site.contacts(), map[string]int{}
	for i, status := range u.column("status") {
		contact := strings.Replace(lines[i], ",", "/", 1)
		times := len(slices.DeleteFunc(slices.Clone(saved), func(other string) bool { return other != contact }))
		if counts[fmt.Sprint(status, ", received ", times)]++; times > 1 || status != "unknown" && (status != "done" || times == 0) {
			t.Errorf("%s is %s, and was received %d times: %s", contact, status, times, u.column("reason")[i])
		}
	}
	if unknown := counts["unknown, received 0"] + counts["unknown, received 1"]; unknown > 2**batchKills {
		t.Errorf("%d rows are unknown, which is more than were under way at the kills", unknown)
	}
	t.Log(counts)
}

// memory is one of the kernel's figures for a running process, in KiB.
func (p *process) memory(figure string) (size int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	_, _ = fmt.Sscanf(regexp.MustCompile(figure+`.*`).FindString(string(status)), figure+": %d", &size)
	return size
}

// All but a table's last rows are written into the ledger as the first one was.
func TestABatchsPeakHardlyDependsOnItsTable(t *testing.T) {
	if *batchMemory == 0 {
		t.Skip("give -batch-memory 10000")
	}
	const last = 20
	u, site := newUser(t), newAddressBook(t)
	var peaks []int
	for _, total := range []int{*batchMemory / 10, *batchMemory} {
		output, lines := fmt.Sprint(total, ".csv"), people(total)
		args := []string{"batch", u.write("people.csv", "name,city\n"+lines[0]), "--scenario", u.addingScenario(site), "--output", output, "--screenshots", "off"}
		u.run(0, args...)
		ledger, _ := os.ReadFile(filepath.Join(u.home, output+".ledger"))
		done := regexp.MustCompile(`,"status":"done".*\n`).Find(ledger)
		for i := 1; i < total-last; i++ {
			name, city, _ := strings.Cut(lines[i], ",")
			ledger = fmt.Appendf(ledger, `{"row":%d,"cells":"%.16s%.16s"}`+"\n"+`{"row":%[1]d%[4]s`, i+1, template.Digest(name), template.Digest(city), done)
		}
		u.write(output+".ledger", string(ledger))
		u.write("people.csv", "name,city\n"+strings.Join(lines, "\n"))
		p, ended := u.startBatch(args...)
		for range last - 1 {
			<-ended
		}
		peaks = append(peaks, p.memory("VmHWM"))
		t.Logf("for %d rows the peak is %d KiB, of which %d are the program's file", total, peaks[len(peaks)-1], p.memory("RssFile"))
		for range ended { //nolint:revive // until it has exited
		}
	}
	if n := len(site.contacts()); n != 2*(last+1) || peaks[0] == 0 || peaks[1] > peaks[0]*6/5 {
		t.Errorf("%d contacts, and the peaks %v", n, peaks)
	}
}

func TestABatchsMemoryStaysFlat(t *testing.T) {
	if *batchMemory == 0 {
		t.Skip("give -batch-memory 10000")
	}
	u, site := newUser(t), newAddressBook(t)
	u.write("people.csv", "name,city\n"+strings.Join(people(*batchMemory), "\n"))
	p, ended := u.startBatch("batch", "people.csv", "--scenario", u.addingScenario(site), "--output", "out.csv", "--parallel", "2", "--wait", "1m", "--screenshots", "off")
	var peaks []int
	for row := 1; row < *batchMemory; row++ {
		if <-ended; row%(*batchMemory/10) == 0 || row == *batchMemory-1 {
			peaks = append(peaks, p.memory("VmHWM"))
			t.Logf("after %d rows the peak is %d KiB", row, peaks[len(peaks)-1])
		}
	}
	for range ended { //nolint:revive // until it has exited
	}
	if n := len(site.contacts()); n != *batchMemory || slices.Max(peaks) > peaks[0]*5/4 {
		t.Errorf("%d contacts, and the peaks %v", n, peaks)
	}
}

func TestARowThatHasSentFinishesAfterCtrlC(t *testing.T) {
	u, site := newUser(t), newAddressBook(t)
	p := u.command(binary, "batch", u.write("people.csv", "name,city\nAda,Paris\nBo,Rome\n"), "--scenario", u.addingScenario(site), "--output", "out.csv", "--rate", "1/h")
	started := make(chan struct{})
	site.set("", func(string) string {
		<-started
		_ = p.Process.Signal(syscall.SIGINT)
		return ""
	})
	p.start()
	close(started)
	p.exits(130)
	u.wantStatuses("done pending")
}

func TestRowsOnWorkersOutliveTheirCommand(t *testing.T) {
	u, d, site := newUser(t), newDeployment(t), newAddressBook(t)
	flags := []string{"--temporal", d.temporal().Address, "--store", t.TempDir()}
	env := u.env
	script := u.model(adding("Ada", "Paris")...)
	d.env, u.env = append(d.env, u.env[len(env):]...), env
	d.awaitReady(d.worker(nil, flags...))
	args := u.addingTask(site, "Ada,Paris\nBo,Rome\nCy,Oslo\n", "--approve", "POST /contacts")
	p, started := u.command(binary, slices.Concat(args, flags)...), make(chan struct{})
	site.set("", func(name string) string {
		if <-started; name == "Bo" {
			_ = p.Process.Kill()
		}
		return ""
	})
	p.start()
	close(started)
	p.exits(-1)
	u.model()
	u.wantText(u.run(5, args...).stderr.String(), "still with the workers")
	u.run(0, slices.Concat(args, flags)...)
	u.wantStatuses("done done done")
	if u.wantContacts(site, "Ada/Paris", "Bo/Rome", "Cy/Oslo"); len(script.Prompts()) != 4 {
		t.Errorf("%d replies", len(script.Prompts()))
	}
}
