package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/browseragent/browseragent/internal/base/rows"
	"github.com/browseragent/browseragent/internal/base/weburl"
	"github.com/browseragent/browseragent/internal/cli/coldstart"
	"github.com/browseragent/browseragent/internal/cli/terminal"
	"github.com/browseragent/browseragent/internal/serve/fleet"
	"github.com/browseragent/browseragent/internal/suite/batch"
	"github.com/browseragent/browseragent/internal/suite/scenario"
	"github.com/browseragent/browseragent/internal/suite/template"
	"github.com/browseragent/browseragent/loop"
)

type batchFlags struct {
	runFlags
	fleet   temporalFlags
	options batch.Options

	address, scenario, sheet, rate string
	variables                      []string
	noReplay                       bool
}

func batchCommand() *cobra.Command {
	var flags batchFlags
	cmd := &cobra.Command{
		Use:   `batch ROWS ("TASK" --url URL | --scenario FILE) --output FILE`,
		Short: "Do a job for each row of a table, each once",
		Long: `Do a job for each row of a CSV, TSV, xlsx or JSON Lines file, with its columns
as ${variables}. With a task, the model does the first row, and its steps are
replayed for the others. With a scenario, no model is needed.

Stop it at any time: the same command goes on, and sends no row twice. It exits
with the code of the gravest row, as run does.`,
		Example: `  browseragent batch people.csv 'Add ${name} with ${email} as a contact' \
    --url localhost:8080 --output done.csv
  browseragent batch people.xlsx --scenario add.yaml --dry-run`,
		RunE: flags.run,
	}
	flags.register(cmd.Flags())
	return cmd
}

func registerSheet(flags *pflag.FlagSet, sheet *string) {
	flags.StringVar(sheet, "sheet", "", "the workbook's sheet, by `NAME` (default: the one that has the columns)")
}

func (f *batchFlags) register(flags *pflag.FlagSet) {
	o := &f.options
	flags.SortFlags = false
	flags.StringVar(&f.address, "url", "", "the `URL` at which a task starts; it may name columns too")
	flags.StringVar(&f.scenario, "scenario", "", "play the scenario in `FILE` for each row, in place of a task")
	flags.StringArrayVar(&f.variables, "var", nil, "set one of the scenario's other variables, as `NAME=VALUE` (repeatable)")
	flags.StringVar(&o.Output, "output", "", "the .csv or .jsonl `FILE` that gets each row with its status")
	registerSheet(flags, &f.sheet)
	flags.BoolVar(&o.DryRun, "dry-run", false, "show what each row would send first, and send nothing")
	flags.IntVar(&o.Parallel, "parallel", 1, "run `N` rows at a time")
	flags.StringVar(&f.rate, "rate", "", "start rows no faster than this `RATE`, such as 30/m or 1/5s")
	flags.IntVar(&o.StopAfter, "stop-after", 5, "stop when `N` rows fail one after another; 0 means never")
	flags.BoolVar(&f.noReplay, "no-replay", false, "have the model do every row")
	flags.StringArrayVar(&o.Again, "again", nil, "run the row of this `RUN` again, which you have found not to have happened (repeatable)")
	flags.BoolVar(&o.SameJob, "same-job", false, "go on although the task, the scenario or the address has changed")
	flags.BoolVar(&o.SendChanged, "send-changed", false, "send the new rows although rows that were sent have changed or gone")
	flags.DurationVar(&o.Job.Wait, "wait", 10*time.Second, "the `TIME` that a target or an expectation may take to appear")
	flags.StringVar(&o.Traces, "traces", "", "put each row's folder in `DIR` (default: among the traces)")
	f.registerShared(flags)
	flags.Lookup("approve").Usage = "approve one commit in each row that matches a `RULE`, 'METHOD [HOST]/PATH' (repeatable)"
	flags.Lookup("draft").Hidden = true
	f.fleet.register(flags)
}

// check refuses the flags that do not go together.
func (f *batchFlags) check(args []string) error {
	o := &f.options
	o.DryRun = o.DryRun || f.policy.draft
	f.policy.draft = o.DryRun
	switch {
	case len(args) == 0 || len(args) > 2 || len(args) == 1 && f.scenario == "":
		return errors.New(`batch takes a file of rows, and then a task in quotes or --scenario FILE, as in: batch people.csv 'Add ${name}' --url URL --output done.csv`)
	case f.scenario != "" && (len(args) == 2 || f.address != "" || f.noReplay):
		return errors.New("a scenario has its own steps and url: drop the task, --url and --no-replay, or drop --scenario")
	case f.scenario == "" && len(f.variables) > 0:
		return errors.New("--var is for a scenario: write the value in the task")
	case o.Output == "" && !o.DryRun:
		return errors.New("add --output FILE, such as done.csv: it gets each row's status, and lets the same command go on after an interruption")
	case o.Parallel < 1 || o.Job.Wait <= 0 || o.StopAfter < 0:
		return errors.New("--parallel and --wait must be above zero, and --stop-after not below it")
	}
	if f.rate != "" {
		rate, err := fleet.ParseRate("*=" + f.rate)
		if err != nil {
			return fmt.Errorf("--rate %q is not a rate: give one such as 30/m or 1/5s", f.rate)
		}
		o.Interval = rate.Interval()
	}
	return f.fleet.check(serverFlags...)
}

// loadTask reads the table for a task.
func (f *batchFlags) loadTask(file, task string) (err error) {
	o := &f.options
	o.Job.Task, o.Job.URL, o.Job.Learn = task, f.address, !f.noReplay
	o.Columns, o.Digest = template.Columns(task+"\n"+f.address), template.Digest(task+"\n"+f.address)
	if o.Table, err = rows.Read(file, rows.Options{Wanted: o.Columns, Sheet: f.sheet}); err != nil {
		return err
	}
	if len(o.Columns) == 0 {
		return fmt.Errorf("the task names no column, so every row would do the same: write one as in %s, and put the task in single quotes so that the shell leaves it alone",
			template.Of(cmp.Or(o.Table.Names()...)))
	}
	for _, column := range o.Columns {
		if column == "" || !slices.Contains(o.Table.Names(), column) {
			return o.Table.Lacks(column)
		}
	}
	if !cellsChooseSite.MatchString(f.address) {
		_, err = weburl.Parse(f.address)
	}
	return cmp.Or(err, f.checkSite(f.address, f.secrets))
}

// loadScenario reads the table for a scenario.
func (f *batchFlags) loadScenario(file string, screen *terminal.Screen) error {
	variables, err := readVariables(f.variables)
	if err != nil {
		return err
	}
	all, table, warnings, err := scenario.LoadWithTable([]string{f.scenario}, variables, file, f.sheet)
	for _, warning := range warnings {
		screen.Say("warning: %s", warning)
	}
	if err != nil {
		return err
	} else if len(all) > 1 {
		return fmt.Errorf("--scenario %s is several scenarios: name one file", f.scenario)
	}
	o, s := &f.options, all[0]
	o.Table, o.Job.Scenario, o.Columns, o.Digest = table, s, s.Columns(), s.Digest()
	_, err = scenario.Selection{Remote: f.fleet.given()}.Of(all) // for its secrets
	return cmp.Or(err, f.checkSite(s.Start(), slices.Concat(f.secrets, s.Secrets())))
}

var cellsChooseSite = regexp.MustCompile(`^\s*([\w+.-]*://)?[^/?#]*\$\{`)

// checkSite keeps a cell from deciding where a secret goes.
func (f *batchFlags) checkSite(start string, secrets []string) error {
	if !cellsChooseSite.MatchString(start) {
		return nil
	}
	if i := slices.IndexFunc(secrets, func(secret string) bool { return !strings.ContainsAny(secret, "@=") }); i >= 0 {
		return fmt.Errorf("the rows choose the start site, so name the site of the secret %s: %[1]s@HOST", secrets[i])
	}
	if f.browser.basicAuth != "" {
		return errors.New("--basic-auth would go to any site that a row names: write the site in the address, and leave only its path to the rows")
	}
	return f.browser.site.needHosts()
}

func (f *batchFlags) run(cmd *cobra.Command, args []string) error {
	ctx, o, screen := cmd.Context(), &f.options, terminal.NewScreen(cmd.ErrOrStderr())
	coldstart.End() // the table and the ledger are read next
	err := f.check(args)
	if err == nil && f.scenario != "" {
		err = f.loadScenario(args[0], screen)
	} else if err == nil {
		err = f.loadTask(args[0], args[1])
	}
	if err != nil {
		return err
	}
	config, err := f.base()
	if err != nil {
		return err
	}
	if o.Traces, err = filepath.Abs(cmp.Or(o.Traces, f.folders.Traces())); err != nil {
		return err
	}
	if err := cmp.Or(os.MkdirAll(o.Traces, 0o700), canWrite("--output", o.Output)); err != nil {
		return err
	}
	if person := terminal.PersonAt(cmd.InOrStdin(), screen); person != nil {
		o.Person = person
	}
	o.Say, o.OnRow = screen.Say, func(p batch.Progress) { screen.Row(p, cmd.OutOrStdout()) }
	outliveReaders()
	runner, release, err := f.connect(ctx, config, screen)
	if err != nil {
		return err
	}
	defer release()
	b, err := batch.Open(*o)
	if err != nil {
		return err
	}
	defer b.Close()
	screen.Status("starting")
	report, err := b.Run(ctx, runner)
	if screen.Clear(); err != nil {
		return exit{loop.Error, err.Error()}
	}
	screen.Batch(report, o.Output, o.DryRun)
	switch gravest := report.Statuses()[0]; {
	case gravest == loop.Done:
		return nil
	case gravest == batch.Pending || gravest != loop.Unknown && ctx.Err() != nil:
		return exit{status: loop.Stopped}
	default:
		return exit{status: gravest}
	}
}
