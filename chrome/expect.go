package chrome

import (
	"maps"
	"time"
)

// announcement is how long an announced navigation or popup is waited for. Some never come: the page cancels them,
// or the popup blocker does.
const announcement = 500 * time.Millisecond

// What may be expected, besides a *frame's navigation.
type (
	aTab      struct{}
	aDownload struct{}
)

// expect keeps steps from settling until something that was announced has come, or is overdue. Whoever sees it come
// deletes it from b.expected.
func (b *Browser) expect(what any, within time.Duration) {
	b.expected[what] = time.Now().Add(within)
	b.wakeAfter(within)
}

// expecting says whether anything that was announced may still come.
func (b *Browser) expecting() bool {
	now := time.Now()
	maps.DeleteFunc(b.expected, func(_ any, due time.Time) bool { return !due.After(now) })
	return len(b.expected) > 0
}

func (f *frame) expect() { f.tab.browser.expect(f, announcement) }

func (b *Browser) expectTab() {
	if s := b.stepAt(time.Now()); s != nil && len(s.opened) == 0 {
		b.expect(aTab{}, announcement)
	}
}

// expectDownload is for signs of a download, which come by other routes than its start and so may follow it.
func (b *Browser) expectDownload(address string) {
	for _, d := range b.downloads {
		if d.url == address {
			return
		}
	}
	b.expect(aDownload{}, patience)
}
