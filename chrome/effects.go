package chrome

import (
	"fmt"
	"slices"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/confirm"
)

// position is where the browser stood before a step.
type position struct {
	tab       *tab
	url       string
	documents int
	dialog    bool
}

func (b *Browser) position() position {
	if t := b.active; t != nil {
		return position{t, t.main.url, t.main.documents, t.dialog != nil}
	}
	return position{}
}

// effects reports what a step did, apart from changing the page's content.
func (b *Browser) effects(s *step, before position) actions.Outcome {
	outcome := actions.Outcome{Status: actions.NoChange, Downloads: b.takeDownloads(), Output: s.tool.Output, Failed: s.tool.Failed}
	if s.crowded {
		outcome.Detail = fmt.Sprintf("a new tab was closed at once, since the limit is %d: close some first", b.tabLimit)
	}
	for _, x := range s.exchanges {
		if x.request.Resource != confirm.Subresource && x.stage != refused && (x.frame == nil || x.frame.tab.id != 0) {
			outcome.Requests = append(outcome.Requests,
				actions.Request{Method: x.request.Method, URL: x.request.URL.String(), Status: x.status, Error: x.failure})
		}
	}
	now := b.position()
	if now != before || len(outcome.Downloads) > 0 {
		outcome.Status = actions.Changed
	}
	if now.tab != before.tab || now.url != before.url || now.documents != before.documents {
		outcome.Navigated = now.url
	}
	outcome.NewTab, outcome.TabClosed = slices.Contains(s.opened, now.tab), before.tab.closed
	if now.dialog {
		outcome.Status, outcome.Dialog = actions.Changed, now.tab.dialog.Message
	}
	return outcome
}
