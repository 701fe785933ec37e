package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/browseragent/browseragent/internal/home"
	"github.com/browseragent/browseragent/internal/story"
	"github.com/browseragent/browseragent/internal/terminal"
	"github.com/browseragent/browseragent/internal/trace"
	"github.com/browseragent/browseragent/loop"
)

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace",
		Short: "Find out what a run did, and why",
		Long:  "Find out what a run did, and why. A RUN is its id, its folder or \"last\", which is\nthe default.",
		Example: `  browseragent trace show
  browseragent trace view last --output trace.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(traceListCommand(), traceShowCommand(), traceViewCommand(), traceDiffCommand(), traceAskCommand(),
		traceVerifyCommand(), traceExportCommand(), tracePruneCommand())
	return cmd
}

// oneRun allows a single argument, or none for the last run.
func oneRun(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return oneArgument(`a run's id, its folder or "last"`)(cmd, args)
}

// findRun is the folder of the run that the first argument names, or of the last run.
func findRun(args ...string) (string, error) {
	folders, err := home.Find()
	if err != nil {
		return "", err
	}
	return folders.Run(append(args, "last")[0])
}

func loadRun(args ...string) (*story.Run, error) {
	dir, err := findRun(args...)
	if err != nil {
		return nil, err
	}
	run, err := story.Load(dir)
	return run, untrusted(err)
}

// untrusted gives a changed trace the exit code of a failed check.
func untrusted(err error) error {
	if errors.Is(err, trace.ErrChanged) {
		return exit{loop.Failed, err.Error()}
	}
	return err
}

func traceShowCommand() *cobra.Command {
	var key string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show [RUN]",
		Short: "Tell a run's story, and what it changed",
		Args:  oneRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := loadRun(args...)
			if err != nil {
				return err
			}
			screen := terminal.NewScreen(cmd.OutOrStdout())
			if !cmd.Flags().Changed("step") {
				if asJSON {
					return printJSON(cmd, run)
				}
				screen.Story(run)
				return nil
			}
			step, err := run.Step(key)
			if err != nil {
				return err
			}
			if run.ComparePages(); asJSON {
				return printJSON(cmd, run.Detail(step))
			}
			screen.Detail(run.Detail(step), run.Dir)
			return nil
		},
	}
	cmd.Flags().StringVar(&key, "step", "", "show all of step `N`: its prompt, reply, requests and page")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print it as JSON")
	return cmd
}

func traceDiffCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff RUN RUN",
		Short: "Show where two runs first part",
		Long:  "Show where two runs first part, and what each knew by then. Exits 1 if they do.",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("diff takes two runs, and got %d; usage: %s", len(args), cmd.UseLine())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var runs [2]*story.Run
			for i, name := range args {
				if runs[i], err = loadRun(name); err != nil {
					return errors.New(err.Error()) // 1 is for runs that differ
				}
			}
			parting := story.Diff(runs[0], runs[1])
			if asJSON {
				err = printJSON(cmd, parting)
			} else {
				terminal.NewScreen(cmd.OutOrStdout()).Parting(parting)
			}
			if err == nil && !parting.Same {
				return exit{status: loop.Failed}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print it as JSON")
	return cmd
}

func traceVerifyCommand() *cobra.Command {
	var noted string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify [RUN]",
		Short: "Check that a trace has not been edited",
		Long: `Check a trace's hash chain and its files. Exits 1 if anything was changed.

The chain has no key. To be safe from someone who can write the folder, keep the
result's trace_digest elsewhere, and give it with --digest.`,
		Args: oneRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			noted = strings.ToLower(strings.TrimSpace(noted))
			if cmd.Flags().Changed("digest") && !regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(noted) {
				return errors.New("--digest is not a digest: give the 64 hex digits of the result's trace_digest")
			}
			dir, err := findRun(args...)
			if err != nil {
				return err
			}
			proof, err := trace.Verify(dir, noted)
			if err != nil && !errors.Is(err, trace.ErrChanged) {
				return err
			}
			if asJSON {
				return errors.Join(untrusted(err), printProof(cmd, proof, noted != "", err))
			}
			if err == nil {
				terminal.NewScreen(cmd.OutOrStdout()).Say("The trace is intact: %d events and %d files match their hashes.\ndigest %s\n\nThis does not prove:\n- %s",
					proof.Events, proof.Files, proof.Digest, strings.Join(unproved(proof, noted != ""), "\n- "))
			}
			return untrusted(err)
		},
	}
	cmd.Flags().StringVar(&noted, "digest", "", "also require the trace to end in this `HASH`, noted when the run ended")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return cmd
}

func printProof(cmd *cobra.Command, proof trace.Proof, noted bool, problem error) error {
	if problem != nil {
		return printJSON(cmd, map[string]any{"version": 1, "intact": false, "problem": problem.Error()})
	}
	return printJSON(cmd, struct {
		Version int  `json:"version"`
		Intact  bool `json:"intact"`
		trace.Proof
		Unproved []string `json:"unproved"`
	}{1, true, proof, unproved(proof, noted)})
}

// unproved says what an intact chain still leaves open.
func unproved(proof trace.Proof, noted bool) (open []string) {
	if !noted && !proof.Sealed {
		open = append(open, "that its last line is unchanged, or that no later lines were removed. It has no digest file: the run is still going, it was cut off, or that file was deleted.")
	}
	if proof.Cut {
		open = append(open, "anything about the part of a line at its end, which is ignored.")
	}
	if !noted {
		open = append(open, "that nobody wrote it anew. The chain has no key, so whoever can write the folder can make another. Keep the digest elsewhere, and check it with --digest.")
	}
	return append(open, "who wrote it, or that its times and contents were true when it was written.",
		"anything about downloads, or other files that the journal does not name.")
}
