package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/examples/purchase/internal/office"
)

func TestTheExitCodeSaysWhetherAWriteMayHaveHappened(t *testing.T) {
	sites := office.New()
	good := httptest.NewServer(sites.Purchasing)
	defer good.Close()
	dropping := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer dropping.Close()
	const create = "REQNEW REF=Q-1 TXT=Chairs AMT=10 CC=FAC-210 ATT=../quotation.txt"
	for _, c := range []struct {
		server, args string
		code         int
		says         string
	}{
		{good.URL, create + " SUP=S-1042", 0, "10.00  DRAFT"},
		{good.URL, "REQRTE NO=PR-2001", 0, "ROUTED TO BRUNO"},
		{good.URL, "REQLST", 0, "PR-2001"},
		{good.URL, create + " SUP=S-0317", rejected, "is closed"},
		{good.URL, create, misused, "erp REQNEW"},
		{"", "REQLST", misused, "ERP_URL"},
		{dropping.URL, create + " SUP=S-1042", unsure, "ERP0003"},
	} {
		var said strings.Builder
		if code := run(c.server, strings.Fields(c.args), &said, &said); code != c.code || !strings.Contains(said.String(), c.says) {
			t.Errorf("%s: got %d, want %d and %q:\n%s", c.args, code, c.code, c.says, &said)
		}
	}
	if got := sites.Requests(); len(got) != 1 {
		t.Errorf("stored %+v", got)
	}
}
