// Erp is the purchasing application's command-line client, in the manner of one that nobody dares to replace.
//
// Invariant: it exits 1 or 2 only if nothing was stored, and 3 if it cannot tell.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const usage = `SET ERP_URL, THEN:
  erp REQNEW SUP=supplier REF=quotation TXT=description AMT=total CC=centre ATT=file
  erp REQRTE NO=number
  erp REQLST`

// The exit codes.
const (
	rejected = 1
	misused  = 2
	unsure   = 3
)

type record struct {
	Number, Supplier, Reference, Total string
	RoutedTo                           []string `json:"routed_to"`
}

func main() { os.Exit(run(os.Getenv("ERP_URL"), os.Args[1:], os.Stdout, os.Stderr)) }

func run(server string, args []string, stdout, stderr io.Writer) int {
	fail := func(code int, cause any) int {
		fmt.Fprintf(stderr, "ERP%04d %v\n", code, cause)
		return code
	}
	request, err := prepare(server, args)
	if err != nil {
		return fail(misused, err)
	}
	response, err := (&http.Client{Timeout: 20 * time.Second}).Do(request)
	if err != nil {
		return fail(unsure, err)
	}
	defer response.Body.Close()
	answer := json.NewDecoder(response.Body)
	if response.StatusCode/100 == 4 {
		problem := struct{ Error string }{response.Status}
		_ = answer.Decode(&problem) // the status stands for a body that is not JSON
		return fail(rejected, problem.Error)
	}
	records := make([]record, 1)
	if request.Method == http.MethodGet {
		err = answer.Decode(&records)
	} else {
		err = answer.Decode(&records[0])
	}
	if err != nil || response.StatusCode/100 != 2 {
		return fail(unsure, "UNEXPECTED ANSWER "+response.Status)
	}
	const row = "%-8s %-8s %-10s %10s  %s\n"
	fmt.Fprintf(stdout, row, "REQ NO", "SUPPLIER", "REF", "AMT EUR", "STATUS")
	for _, r := range records {
		status := "DRAFT"
		if len(r.RoutedTo) > 0 {
			status = "ROUTED TO " + strings.ToUpper(r.RoutedTo[0])
		}
		fmt.Fprintf(stdout, row, r.Number, r.Supplier, r.Reference, r.Total, status)
	}
	return 0
}

// keys are each command's arguments, all required.
var keys = map[string][]string{"REQNEW": {"SUP", "REF", "TXT", "AMT", "CC", "ATT"}, "REQRTE": {"NO"}, "REQLST": {}}

func prepare(server string, args []string) (*http.Request, error) {
	if server == "" || len(args) == 0 || keys[args[0]] == nil {
		return nil, errors.New(usage)
	}
	values := map[string]string{}
	for _, arg := range args[1:] {
		key, value, _ := strings.Cut(arg, "=")
		if !slices.Contains(keys[args[0]], key) {
			return nil, errors.New(usage)
		}
		values[key] = value
	}
	address := strings.TrimSuffix(server, "/") + "/api/requests"
	switch {
	case len(values) < len(keys[args[0]]):
		return nil, errors.New(usage)
	case args[0] == "REQLST":
		return http.NewRequest(http.MethodGet, address, nil)
	case args[0] == "REQRTE":
		return http.NewRequest(http.MethodPost, address+"/"+url.PathEscape(values["NO"])+"/route", nil)
	}
	return newRequest(address, values)
}

func newRequest(address string, values map[string]string) (*http.Request, error) {
	attachment, err := os.ReadFile(values["ATT"])
	if err != nil {
		return nil, err
	}
	// Writing to a buffer cannot fail.
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for key, name := range map[string]string{"SUP": "supplier", "REF": "reference", "TXT": "description", "AMT": "total", "CC": "cost_centre"} {
		_ = form.WriteField(name, values[key])
	}
	file, _ := form.CreateFormFile("quotation", filepath.Base(values["ATT"]))
	_, _ = file.Write(attachment)
	_ = form.Close()
	request, err := http.NewRequest(http.MethodPost, address, &body)
	if err == nil {
		request.Header.Set("Content-Type", form.FormDataContentType())
	}
	return request, err
}
