package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for _, c := range []struct{ name, raw, want, problem string }{
		{"empty", "", "", ""},
		{"UTF-8", "é\nb", "é\nb", ""},
		{"byte order mark and CRLF", "\xef\xbb\xbfé\r\nb\r", "é\nb\n", ""},
		{"UTF-16LE", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "é\nb", ""},
		{"UTF-16BE", "\xfe\xff\x00\xe9\x00\n\x00b", "é\nb", ""},
		{"Latin-1", "a\nL\xf6schen", "", "f.txt:2: this is not UTF-8"},
		{"UTF-16 without a mark", "a\x00b\x00", "", "f.txt:1: this is not UTF-8"},
	} {
		path := filepath.Join(t.TempDir(), "f.txt")
		if err := os.WriteFile(path, []byte(c.raw), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Read(path)
		if got != c.want || (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
	if _, err := Read(filepath.Join(t.TempDir(), "none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}
