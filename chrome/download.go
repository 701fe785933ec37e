package chrome

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/browser"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/internal/document"
)

const maxDownload = 2 << 30

// download is a file on its way, or saved and not yet reported. It is guarded by Browser.mu.
type download struct {
	url, name string
	huge      bool // it was cancelled for its size
	saved     *actions.Download
}

// stageDownloads has Chrome write downloads under names of its own, so that no server chooses a path.
// A user's browser saves them as it always does, since the setting would hold for their other tabs too.
func (b *Browser) stageDownloads() {
	params := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: b.context, EventsEnabled: new(true)}
	if b.process.child == nil {
		params.Behavior = browser.SetDownloadBehaviorBehaviorDefault
	} else if b.settings.Downloads != "" {
		b.staging = filepath.Join(b.process.child.profile.dir, "downloads"+b.key)
		params.Behavior, params.DownloadPath = browser.SetDownloadBehaviorBehaviorAllowAndName, b.staging
	}
	start(b.process.conn.root, browser.SetDownloadBehavior, params)
}

func (b *Browser) downloadBegan(event *browser.EventDownloadWillBegin) {
	b.downloads[event.GUID] = &download{url: event.URL, name: document.SafeName(event.SuggestedFilename)}
	b.stirs++
	delete(b.expected, aDownload{})
	if s := b.lastStep(); s != nil {
		for _, x := range s.exchanges {
			if x.pause != nil && x.pause.Request.URL == event.URL && x.status == 0 {
				x.status, x.failure = http.StatusOK, "" // no Network event tells of a link's download
			}
		}
	}
}

func (b *Browser) downloadMoved(event *browser.EventDownloadProgress) {
	d := b.downloads[event.GUID]
	if d == nil {
		return
	}
	if max(event.TotalBytes, event.ReceivedBytes) > maxDownload && b.staging != "" && !d.huge {
		d.huge = true
		start(b.process.conn.root, browser.CancelDownload, browser.CancelDownloadParams{GUID: event.GUID, BrowserContextID: b.context})
	}
	if event.State == browser.DownloadProgressStateInProgress {
		return
	}
	saved := &actions.Download{URL: d.url, Size: int64(event.ReceivedBytes)}
	if !strings.HasPrefix(d.url, "http") {
		saved.URL, _, _ = strings.Cut(d.url, ",") // a data: address is the file itself
	}
	switch attached := b.process.child == nil; {
	case !attached && b.staging == "":
		saved.Error = d.name + " was not saved: this browser has no folder for downloads"
	case d.huge:
		saved.Error = fmt.Sprintf("%s was not saved: it is larger than the limit of %d GiB", d.name, maxDownload>>30)
	case event.State != browser.DownloadProgressStateCompleted:
		saved.Error = d.name + " did not arrive whole"
	case attached: // it may be on another machine, so the path that it names is never read here
		saved.Error = d.name + " was saved by the attached browser, in its own downloads folder"
	default:
		go func() {
			var err error
			if saved.Path, err = keep(filepath.Join(b.staging, event.GUID), b.settings.Downloads, d.name); err != nil {
				saved.Error = fmt.Sprintf("%s could not be saved: %v", d.name, err)
			}
			b.update(func() { d.saved = saved })
		}()
		return
	}
	d.saved = saved
}

// keep moves a finished download into a folder, which may be on another disk, beside any earlier file of that name.
func keep(staged, dir, name string) (string, error) {
	defer os.Remove(staged)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	source, err := os.Open(staged)
	if err != nil {
		return "", err
	}
	defer source.Close()
	extension := filepath.Ext(name)
	path := filepath.Join(dir, name)
	for n := 2; ; n++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, os.ErrExist) {
			path = filepath.Join(dir, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension))
			continue
		}
		if err != nil {
			return "", err
		}
		_, err = io.Copy(file, source)
		if err = errors.Join(err, file.Close()); err != nil {
			return "", errors.Join(err, os.Remove(path))
		}
		return path, nil
	}
}

func (b *Browser) downloading() bool {
	for _, d := range b.downloads {
		if d.saved == nil {
			return true
		}
	}
	return false
}

// takeDownloads returns the downloads that have ended since it was last called.
func (b *Browser) takeDownloads() []actions.Download {
	var ended []actions.Download
	for guid, d := range b.downloads {
		if d.saved != nil {
			ended = append(ended, *d.saved)
			delete(b.downloads, guid)
		}
	}
	slices.SortFunc(ended, func(x, y actions.Download) int { return strings.Compare(x.Path, y.Path) })
	return ended
}
