package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestARecordingLosesNoEarlierFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lamp.yaml")
	for _, text := range []string{"first", "second", "second", "third"} {
		if _, err := setAside(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for suffix, want := range map[string]string{"": "third", ".~1~": "first", ".~2~": "second", ".~3~": ""} {
		if got, _ := os.ReadFile(path + suffix); string(got) != want {
			t.Errorf("lamp.yaml%s holds %q, want %q", suffix, got, want)
		}
	}
}
