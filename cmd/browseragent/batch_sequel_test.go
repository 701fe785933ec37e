//go:build unix

package main

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/browseragent/browseragent/internal/suite/scripted"
)

// guestBook is a site that stores a name unless it begins with x. No status and no markup tells the two apart.
type guestBook struct {
	accept, reject string // how it answers; see ServeHTTP

	mu               sync.Mutex
	received, stored []string
}

func (g *guestBook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	name, city, way := r.FormValue("name"), r.FormValue("city"), ""
	if r.Method == http.MethodPost {
		if g.received, way = append(g.received, name), g.reject; !strings.HasPrefix(name, "x") {
			g.stored, way = append(g.stored, name), g.accept
		}
	}
	switch way {
	case "redirect":
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return
	case "page":
		fmt.Fprint(w, "<h1>Guest number ", len(g.stored), "</h1>")
		return
	case "plain refusal":
		fmt.Fprint(w, "Sorry, that name is taken.")
		return
	case "message":
		fmt.Fprint(w, "<p>Saved.")
	}
	if way != "values" {
		name, city = "", ""
	}
	fmt.Fprintf(w, `<form method=post action=/contacts><label>Name <input name=name value="%s"></label>
		<label>City <input name=city value="%s"></label><button>Save</button></form><ul>`, html.EscapeString(name), html.EscapeString(city))
	for _, name := range g.stored {
		if g.accept == "list" {
			fmt.Fprint(w, "<li>", html.EscapeString(name))
		}
	}
}

func TestARowIsDoneOnlyIfTheSiteStoredIt(t *testing.T) {
	for _, c := range []struct {
		accept, reject, names string
		model                 []scripted.Step
	}{
		{"page", "empty", "x1 x2 x3 x4 x5 Ada", nil},
		{"empty", "values", "xena Ada", nil},
		{"redirect", "empty", "xena Ada", nil},
		{"message", "redirect", "xena Ada", nil},
		{"list", "empty", "xena Ada", nil},
		{"empty", "plain refusal", "Ada xena", nil},
		{"page", "empty", "xena Ada", adding("xena", "Rome")},
		{"redirect", "values", "Ada xena", adding("Ada", "Rome")},
	} {
		t.Run(fmt.Sprint(c.accept, " or ", c.reject, map[bool]string{true: " in a task"}[c.model != nil]), func(t *testing.T) {
			u, book, names := newUser(t), &guestBook{accept: c.accept, reject: c.reject}, strings.Fields(c.names)
			site := &addressBook{Server: httptest.NewServer(book)}
			t.Cleanup(site.Close)
			args := u.addingTask(site, strings.Join(names, ",Rome\n")+",Rome\n", "--approve-all", "--wait", "1s")
			if u.model(c.model...); c.model == nil {
				args = []string{"batch", "people.csv", "--scenario", u.addingScenario(site), "--output", "out.csv", "--wait", "1s"}
			}
			summary := u.run(4, args...).stderr.String()
			u.run(4, args...)
			book.mu.Lock()
			defer book.mu.Unlock()
			var want []string
			for _, name := range names {
				want = append(want, map[bool]string{true: "done", false: "unknown"}[slices.Contains(book.stored, name)])
			}
			u.wantStatuses(strings.Join(want, " "))
			u.wantText(summary, fmt.Sprintf("%d done, %d unknown", len(book.stored), len(names)-len(book.stored)), "the site may have rejected it")
			if !slices.Equal(book.received, names) {
				t.Errorf("the site received %q", book.received)
			}
		})
	}
}
