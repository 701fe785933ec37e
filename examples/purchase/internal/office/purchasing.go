package office

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	firstRequest   = 2001
	maxRequestBody = 4 << 20
)

type costCentre struct{ Code, Name, Approver string }

var costCentres = []costCentre{{"ENG-110", "Engineering", "Ada"}, {"FAC-210", "Facilities", "Bruno"}}

// approverOf is empty for a code that is no cost centre's.
func approverOf(code string) string {
	for _, centre := range costCentres {
		if centre.Code == code {
			return centre.Approver
		}
	}
	return ""
}

func (o *Office) listRequests(*http.Request) reply {
	return reply{status: http.StatusOK, page: "requests", Title: "Purchase requests", Data: o.Requests()}
}

// withRequest runs use under the lock, on the request that the address names.
func (o *Office) withRequest(r *http.Request, use func(*Request) reply) reply {
	o.mu.Lock()
	defer o.mu.Unlock()
	i := slices.IndexFunc(o.requests, func(p Request) bool { return p.Number == r.PathValue("number") })
	if i < 0 {
		return failure(http.StatusNotFound, "Not found", "There is no request with that number.")
	}
	return use(&o.requests[i])
}

func (o *Office) showRequest(r *http.Request) reply {
	return o.withRequest(r, func(p *Request) reply {
		return reply{status: http.StatusOK, page: "request", Title: "Request " + p.Number, Data: p.clone()}
	})
}

func (o *Office) showQuotation(r *http.Request) reply {
	return o.withRequest(r, func(p *Request) reply { return reply{status: http.StatusOK, file: p.File} })
}

func (o *Office) routeRequest(r *http.Request) reply {
	return o.withRequest(r, func(p *Request) reply {
		p.RoutedTo = append(p.RoutedTo, approverOf(p.CostCentre))
		return reply{status: http.StatusOK, next: "/requests/" + p.Number, Data: p.clone()}
	})
}

func (o *Office) createRequest(r *http.Request) reply {
	p, err := readRequest(r)
	if err != nil {
		return failure(http.StatusUnprocessableEntity, "That did not go through", "Nothing was saved: "+err.Error()+".")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	p.Number = fmt.Sprint("PR-", firstRequest+len(o.requests))
	o.requests = append(o.requests, p)
	return reply{status: http.StatusCreated, next: "/requests/" + p.Number, Data: p.clone()}
}

var plainAmount = regexp.MustCompile(`^\d{1,9}(\.\d\d?)?$`)

func readRequest(r *http.Request) (p Request, err error) {
	if err := r.ParseMultipartForm(maxRequestBody); err != nil {
		return p, errors.New("send a multipart form of up to 4 MiB")
	}
	field := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	p = Request{
		Supplier: field("supplier"), Reference: field("reference"), Description: field("description"),
		CostCentre: field("cost_centre"), RoutedTo: []string{},
	}
	if file, header, err := r.FormFile("quotation"); err == nil {
		defer file.Close()
		p.FileName = header.Filename
		p.File, _ = io.ReadAll(file) // it is in memory
	}
	total, _ := strconv.ParseFloat(field("total"), 64) // its form is checked below
	p.Total = strconv.FormatFloat(total, 'f', 2, 64)
	switch seller, known := findSupplier(p.Supplier); {
	case !known:
		err = errors.New("give the supplier's number from the directory, such as S-0001")
	case seller.Status != approvedSupplier:
		err = fmt.Errorf("the supplier %s is %s, so choose an approved one", seller.Number, seller.Status)
	case p.Reference == "" || p.Description == "":
		err = errors.New("give the quotation's number and a description")
	case !plainAmount.MatchString(field("total")) || total == 0:
		err = errors.New("give the total in euros, such as 1250.00")
	case approverOf(p.CostCentre) == "":
		err = errors.New("give a cost centre's code, such as ENG-110")
	case len(p.File) == 0:
		err = errors.New("attach the quotation")
	}
	return p, err
}
