package testpages

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

//go:embed shop
var embedded embed.FS

var (
	files, _ = fs.Sub(embedded, "shop") // fails only on a malformed name
	pages    = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(files, "pages/*.html")) })
)

// visit is one request and who made it. Templates read its exported fields.
type visit struct {
	Account string // empty for a guest
	Token   string
	Cart    basket
	Query   string
	Title   string
	Data    any

	w       http.ResponseWriter
	r       *http.Request
	browser string // tells one guest from another
	fields  map[string]string
}

func (s *Shop) begin(w http.ResponseWriter, r *http.Request) *visit {
	v := &visit{w: w, r: r, Query: r.URL.Query().Get("q")}
	if v.browser = v.cookie("browser"); v.browser == "" {
		v.browser = rand.Text()
		v.setCookie("browser", v.browser)
	}
	mac := hmac.New(sha256.New, []byte(s.key))
	mac.Write([]byte(v.browser))
	v.Token, v.Cart = hex.EncodeToString(mac.Sum(nil)[:16]), basketFromCookie(v.cookie("cart"))
	w.Header().Set("Cache-Control", "no-store")

	s.mu.Lock()
	defer s.mu.Unlock()
	v.Account = s.sessions[v.cookie("session")]
	return v
}

func (v *visit) cookie(name string) string {
	if cookie, err := v.r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie removes the cookie if the value is empty.
func (v *visit) setCookie(name, value string) {
	cookie := &http.Cookie{Name: name, Value: value, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(v.w, cookie)
}

func (v *visit) api() bool { return strings.HasPrefix(v.r.URL.Path, "/api/") }

// accept reads a write's fields and checks its CSRF token. If it reports false, it has answered.
func (v *visit) accept() bool {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, 64<<10)
	v.fields = map[string]string{}
	var object map[string]any
	err := v.r.ParseForm()
	if err == nil && v.api() {
		err = json.NewDecoder(v.r.Body).Decode(&object)
	}
	if err != nil {
		v.say(http.StatusBadRequest, "Bad request", "The shop could not read what was sent.")
		return false
	}
	for name := range v.r.Form {
		v.fields[name] = v.r.Form.Get(name)
	}
	for name, value := range object {
		v.fields[name] = fmt.Sprint(value)
	}
	token := v.fields["csrf_token"] + v.fields["token"] + v.r.Header.Get("X-CSRF-Token")
	delete(v.fields, "csrf_token")
	delete(v.fields, "token")
	if !hmac.Equal([]byte(token), []byte(v.Token)) {
		v.say(http.StatusForbidden, "This page has expired", "Go back, reload it and try again.")
		return false
	}
	return true
}

func (v *visit) field(name string) string { return strings.TrimSpace(v.fields[name]) }

func (v *visit) show(status int, page, title string, data any) {
	v.Title, v.Data = title, data
	var html bytes.Buffer
	if err := pages().ExecuteTemplate(&html, page+".html", v); err != nil {
		http.Error(v.w, err.Error(), http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // fails only if the client has gone
}

// say answers with a short message: a page, or an error in JSON for a script.
func (v *visit) say(status int, title, text string) {
	if v.api() {
		v.json(status, map[string]string{"error": text})
		return
	}
	v.show(status, "message", title, text)
}

func (v *visit) json(status int, value any) {
	v.w.Header().Set("Content-Type", "application/json")
	v.w.WriteHeader(status)
	_ = json.NewEncoder(v.w).Encode(value) // fails only if the client has gone
}

func (v *visit) notFound() {
	v.say(http.StatusNotFound, "Page not found", "There is nothing at this address.")
}

func (v *visit) redirect(path string) { http.Redirect(v.w, v.r, path, http.StatusSeeOther) }
