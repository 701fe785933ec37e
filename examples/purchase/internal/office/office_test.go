package office_test

import (
	"bytes"
	"maps"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/browseragent/browseragent/examples/purchase/internal/office"
)

func expectOf(t *testing.T, site http.Handler, request *http.Request, status int, texts ...string) string {
	t.Helper()
	answer := httptest.NewRecorder()
	site.ServeHTTP(answer, request)
	if answer.Code != status {
		t.Errorf("%s %s: got %d, want %d: %s", request.Method, request.URL, answer.Code, status, answer.Body)
	}
	for _, text := range texts {
		if !strings.Contains(answer.Body.String(), text) {
			t.Errorf("%s %s lacks %q: %s", request.Method, request.URL, text, answer.Body)
		}
	}
	return answer.Body.String()
}

func getting(path string) *http.Request { return httptest.NewRequest(http.MethodGet, path, nil) }

// requesting posts a good request, with some fields changed.
func requesting(path string, changes map[string]string) *http.Request {
	fields := map[string]string{
		"supplier": "S-1042", "reference": "Q-1", "description": "<b>Chairs</b>", "total": "12.5", "cost_centre": "FAC-210", "quotation": "Total 12.50",
	}
	maps.Copy(fields, changes)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, value := range fields {
		if name != "quotation" {
			_ = form.WriteField(name, value)
		} else if file, err := form.CreateFormFile(name, "q.txt"); err == nil {
			_, _ = file.Write([]byte(value))
		}
	}
	_ = form.Close()
	request := httptest.NewRequest(http.MethodPost, path, &body)
	request.Header.Set("Content-Type", form.FormDataContentType())
	return request
}

func TestOfficeStoresEachRequestAndRoutingEvenIfRepeated(t *testing.T) {
	sites := office.New()
	app := sites.Purchasing
	expectOf(t, app, requesting("/requests", nil), http.StatusSeeOther)
	expectOf(t, app, requesting("/api/requests", nil), http.StatusCreated, `"number":"PR-2002"`)
	expectOf(t, app, getting("/requests/PR-2001"), http.StatusOK, "Draft", "Route for approval", "&lt;b&gt;Chairs")
	expectOf(t, app, httptest.NewRequest(http.MethodPost, "/requests/PR-2001/route", nil), http.StatusSeeOther)
	expectOf(t, app, httptest.NewRequest(http.MethodPost, "/api/requests/PR-2001/route", nil), http.StatusOK)
	expectOf(t, app, getting("/"), http.StatusOK, "With Bruno for approval", "Alder Office Furniture", "€12.50")
	expectOf(t, app, getting("/requests/PR-2002/quotation"), http.StatusOK, "Total 12.50")

	first := office.Request{
		Number: "PR-2001", Supplier: "S-1042", Reference: "Q-1", Description: "<b>Chairs</b>", Total: "12.50", CostCentre: "FAC-210",
		FileName: "q.txt", File: []byte("Total 12.50"), RoutedTo: []string{"Bruno", "Bruno"},
	}
	second := first
	second.Number, second.RoutedTo = "PR-2002", []string{}
	sites.Requests()[0].File[0] = 'x'
	if got := sites.Requests(); !reflect.DeepEqual(got, []office.Request{first, second}) {
		t.Errorf("stored %+v", got)
	}
}

func TestOfficeStoresNoBadRequest(t *testing.T) {
	sites := office.New()
	for _, bad := range [][3]string{
		{"supplier", "Alder", "number from the directory"}, {"supplier", "S-0317", "is closed"}, {"reference", " ", "quotation's number"},
		{"total", "1,250.00", "total in euros"}, {"total", "NaN", "total in euros"}, {"total", "0", "total in euros"},
		{"cost_centre", "Facilities", "cost centre's code"}, {"quotation", "", "attach"}, {"quotation", strings.Repeat("x", 5<<20), "4 MiB"},
	} {
		expectOf(t, sites.Purchasing, requesting("/api/requests", map[string]string{bad[0]: bad[1]}), http.StatusUnprocessableEntity, bad[2])
	}
	foreign := requesting("/requests", nil)
	foreign.Header.Set("Sec-Fetch-Site", "cross-site")
	expectOf(t, sites.Purchasing, foreign, http.StatusForbidden)
	expectOf(t, sites.Directory, requesting("/requests", nil), http.StatusNotFound)
	expectOf(t, sites.Purchasing, httptest.NewRequest(http.MethodPost, "/requests/PR-2001/route", nil), http.StatusNotFound, "no request")
	if got := sites.Requests(); len(got) > 0 {
		t.Errorf("stored %+v", got)
	}
}

func TestDirectoryFindsSuppliersAndHasToolsOnlyIfAsked(t *testing.T) {
	sites := office.New()
	page := expectOf(t, sites.Directory, getting("/suppliers?name=office+ALDER"), http.StatusOK, "/suppliers/S-0317", "/suppliers/S-1042")
	if strings.Contains(page, "Alderney") || strings.Contains(page, "<script") {
		t.Errorf("the page has too much: %s", page)
	}
	expectOf(t, sites.Directory, getting("/suppliers/S-1042"), http.StatusOK, "Galway")
	expectOf(t, sites.Directory, getting("/api/suppliers?name=nobody"), http.StatusOK, "[]")
	sites.WebMCP = true
	expectOf(t, sites.Directory, getting("/"), http.StatusOK, "/static/directory.js")
	expectOf(t, sites.Directory, getting("/static/directory.js"), http.StatusOK, "find_supplier")
}
