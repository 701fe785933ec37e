package chrome

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/browseragent/browseragent/actions"
)

const downloadPage = `<a href=/file>Attachment</a> <a href=/file>Again</a> <a href=/file?name=tab.txt target=_blank>Tab</a>
<a href="/file?name=../../.evil">Escape</a> <a href="data:text/plain,content" download=data.txt>Data</a>
<a href=/file download id=named>Named</a> <button onclick="setTimeout(() => named.click(), 1500)">Later</button>
<a href=/paper.pdf>PDF</a> <a href=/broken>Broken</a>
<a id=blob download=blob.txt>Blob</a><script>blob.href = URL.createObjectURL(new Blob(['content']))</script>
<form method=post action=/file?name=post.txt><button>Post</button></form>`

// offerDownloads shows downloadPage, and lists the requests for files.
func (r *rig) offerDownloads() *inbox {
	requests := new(inbox)
	r.site.HandleFunc("/file", func(w http.ResponseWriter, request *http.Request) {
		name := request.FormValue("name")
		if name == "" {
			name = "report.csv"
		}
		requests.add(request.Method)
		w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", name))
		fmt.Fprint(w, "content")
	})
	r.site.serve("/paper.pdf", "application/pdf", "content")
	r.site.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=broken.zip")
		w.Header().Set("Content-Type", "application/zip")
		w.Header().Set("Content-Length", "100000")
		_, _ = w.Write(make([]byte, 5000))
	})
	r.show(downloadPage)
	return requests
}

func (r *rig) download(link string) actions.Download {
	r.t.Helper()
	outcome := r.click(link)
	if len(outcome.Downloads) != 1 {
		r.t.Fatalf("%s: the outcome is %+v", link, outcome)
	}
	return outcome.Downloads[0]
}

func TestDownloadsAreSavedOnceUnderASafeName(t *testing.T) {
	fullChrome, _ := trusting(t)
	for name, p := range map[string]*Process{"default": shared, "full": fullChrome} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "downloads")
			r := rigFor(t, p.NewBrowser(Settings{Downloads: dir}), openGate{})
			requests := r.offerDownloads()
			var paths []string
			for _, c := range [][2]string{{"Attachment", "report.csv"}, {"Again", "report-2.csv"}, {"Tab", "tab.txt"}, {"Escape", "[^.]*evil*"},
				{"Data", "data.txt"}, {"Blob", "blob.txt"}, {"Post", "post.txt"}, {"PDF", "paper.pdf"}} {
				d := r.download(c[0])
				content, err := os.ReadFile(d.Path)
				if named, _ := filepath.Match(filepath.Join(dir, c[1]), d.Path); !named || string(content) != "content" || d.Size != 7 {
					t.Errorf("%s: %+v holds %q (%v)", c[0], d, content, err)
				}
				paths = append(paths, d.Path)
			}
			if d := r.download("Broken"); d.Path != "" || d.Error == "" {
				t.Errorf("a broken download is reported as %+v", d)
			}
			if slices.Sort(paths); !slices.Equal(paths, filesIn(dir)) {
				t.Errorf("the folder holds %q, want %q", filesIn(dir), paths)
			}
			requests.holds(t, "GET", "GET", "GET", "GET", "POST")
			r.hasTabs("")
		})
	}
}

func filesIn(dir string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, "*"))
	return names
}

func TestADownloadWithNowhereToGoIsReported(t *testing.T) {
	r := newRig(t)
	r.offerDownloads()
	if d := r.download("Attachment"); d.Path != "" || d.Error == "" {
		t.Errorf("it is reported as %+v", d)
	}
}

// slowToTell returns a Chrome whose word of a download comes late, as it does on a busy machine.
func slowToTell(t *testing.T) *Process {
	p := launch(t, Options{})
	var queue []func() // guarded by mu
	var mu sync.Mutex
	next := func() {
		mu.Lock()
		defer mu.Unlock()
		queue[0]()
		queue = queue[1:]
	}
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	p.conn.root.handle = func(method string, params jsonv2.Value) {
		if !strings.HasPrefix(method, "Browser.download") {
			p.handle(method, params)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		queue = append(queue, func() { p.handle(method, params) })
		time.AfterFunc(400*time.Millisecond, next)
	}
	return p
}

func TestALinksDownloadBelongsToItsClick(t *testing.T) {
	r := rigFor(t, slowToTell(t).NewBrowser(Settings{Downloads: t.TempDir()}), openGate{})
	r.offerDownloads()
	for _, link := range []string{"Named", "Blob", "Attachment", "Post", "Tab"} {
		if saved := r.click(link).Downloads; len(saved) != 1 {
			t.Fatalf("%s: the downloads are %+v", link, saved)
		}
	}
	saved := r.click("Later").Downloads
	if saved = append(saved, r.act(actions.Command{Action: actions.Action{Kind: actions.Done}}).Downloads...); len(saved) != 1 {
		t.Errorf("the run would have ended with the downloads %+v", saved)
	}
}
