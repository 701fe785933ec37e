package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/browseragent/browseragent/internal/scenario"
	"github.com/browseragent/browseragent/internal/terminal"
	"github.com/browseragent/browseragent/loop"
)

// record makes a configuration note its steps if --record is given. save writes the scenario of a run that is done.
func (f *runFlags) record(config *loop.Config, screen *terminal.Screen) (save func(loop.Result) error, err error) {
	if f.recording == "" {
		return func(loop.Result) error { return nil }, nil
	}
	recorder, show := scenario.NewRecorder(config.Browser, config.Secrets), config.OnStep
	config.Browser, config.OnStep = recorder, func(step loop.Step) {
		recorder.Step(step)
		show(step)
	}
	return func(result loop.Result) error {
		if result.Status != loop.Done {
			screen.Say("Nothing was recorded, as the run is not done.")
			return nil
		}
		text, err := recorder.Scenario(scenario.Recording{Config: *config, Result: result, Secrets: f.secrets, File: f.recording})
		if err == nil {
			err = os.WriteFile(f.recording, text, 0o644)
		}
		if err != nil {
			return exit{loop.Error, "the run is done, but it could not be recorded: " + err.Error()}
		}
		screen.Say("Recorded %s. Read what it approves, then replay it with `browseragent test`.", f.recording)
		return nil
	}, canWrite("--record", f.recording)
}

// canWrite makes the folder of a file that is written after a run, so that a wrong path is found before it.
func canWrite(flag, path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s: %s is a folder: name a file", flag, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}
