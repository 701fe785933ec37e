// Command script-tag is an invoicing application with a copilot. See docs/script-tag.md for how to run it.
//
// It uses nothing of browseragent: an application only includes the script and mints tokens.
package main

import (
	"crypto/hmac"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"flag"
	"html/template"
	"log"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"
)

//go:embed page.html
var source string

type invoice struct {
	Customer, Account string
	Euros             int
	Reminders         int
}

// mint signs a JSON Web Token with HS256. Any JWT library does the same.
func mint(secret, user, origin string) string {
	encode := base64.RawURLEncoding.EncodeToString
	claims, _ := json.Marshal(map[string]any{"sub": user, "aud": origin, "exp": time.Now().Add(10 * time.Minute).Unix()})
	signed := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(claims)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}

func main() {
	listen := flag.String("listen", "127.0.0.1:3000", "the address to listen on")
	agent := flag.String("agent", "http://127.0.0.1:7878", "the address of browseragent serve")
	flag.Parse()
	secret, origin := os.Getenv("BROWSERAGENT_TAG_SECRET"), "http://"+*listen
	if secret == "" {
		log.Fatal("set BROWSERAGENT_TAG_SECRET to the same value as for browseragent serve")
	}

	var mu sync.Mutex
	invoices := []invoice{{"Ada", "DE89 3704 0044 0532 0130 00", 120, 0}, {"Bruno", "FR76 3000 6000 0112 3456 7890 189", 45, 0}}
	page := template.Must(template.New("").Parse(source))

	routes := http.NewServeMux()
	routes.HandleFunc("GET /copilot-token", func(w http.ResponseWriter, _ *http.Request) {
		// A real application takes the user from its session, and answers 401 if there is none.
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write([]byte(mint(secret, "clerk", origin)))
	})
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if err := page.Execute(w, map[string]any{"Agent": *agent, "Invoices": invoices}); err != nil {
			log.Print(err)
		}
	})
	routes.HandleFunc("POST /invoices", func(w http.ResponseWriter, r *http.Request) {
		euros, err := strconv.Atoi(r.FormValue("euros"))
		if err != nil || euros < 1 || r.FormValue("customer") == "" {
			http.Error(w, "an invoice needs a customer and a whole number of euros", http.StatusUnprocessableEntity)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		invoices = append(invoices, invoice{Customer: r.FormValue("customer"), Euros: euros})
		log.Printf("invoiced %q for %d euros", r.FormValue("customer"), euros)
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	routes.HandleFunc("POST /reminders", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		i := slices.IndexFunc(invoices, func(one invoice) bool { return one.Customer == r.FormValue("customer") })
		if i < 0 {
			http.Error(w, "there is no such customer", http.StatusNotFound)
			return
		}
		invoices[i].Reminders++
		log.Printf("reminded %q", invoices[i].Customer)
	})

	log.Printf("open %s", origin)
	server := &http.Server{Addr: *listen, Handler: http.NewCrossOriginProtection().Handler(routes), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
