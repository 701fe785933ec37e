package office

import (
	"net/http"
	"slices"
	"strings"
)

type supplier struct {
	Number string `json:"number"`
	Name   string `json:"name"`
	City   string `json:"city"`
	Sells  string `json:"sells"`
	Status string `json:"status"`
}

const approvedSupplier = "approved"

// Two suppliers share a name, so that a search's first result is not the answer.
var suppliers = []supplier{
	{"S-0317", "Alder Office Furniture", "Cork", "Chairs and desks", "closed"},
	{"S-1042", "Alder Office Furniture", "Galway", "Chairs and desks", approvedSupplier},
	{"S-0588", "Alderney Print Works", "Limerick", "Stationery", approvedSupplier},
	{"S-0761", "Glowworm Lighting", "Dublin", "Lamps", approvedSupplier},
	{"S-0904", "Kestrel Computing", "Porto", "Laptops and screens", approvedSupplier},
	{"S-1120", "Marram Catering", "Sligo", "Food and drink", "under review"},
}

func findSupplier(number string) (supplier, bool) {
	i := slices.IndexFunc(suppliers, func(s supplier) bool { return s.Number == number })
	if i < 0 {
		return supplier{}, false
	}
	return suppliers[i], true
}

func supplierName(number string) string {
	found, _ := findSupplier(number)
	return found.Name
}

// searchSuppliers finds nothing for an empty name: the directory cannot be browsed.
func searchSuppliers(r *http.Request) reply {
	words, found := strings.Fields(strings.ToLower(r.URL.Query().Get("name"))), []supplier{}
	for _, s := range suppliers {
		lacks := func(word string) bool { return !strings.Contains(strings.ToLower(s.Name), word) }
		if len(words) > 0 && !slices.ContainsFunc(words, lacks) {
			found = append(found, s)
		}
	}
	return reply{status: http.StatusOK, page: "suppliers", Title: "Find a supplier", Data: found}
}

func showSupplier(r *http.Request) reply {
	found, ok := findSupplier(r.PathValue("number"))
	if !ok {
		return notFound(r)
	}
	return reply{status: http.StatusOK, page: "supplier", Title: found.Name, Data: found}
}
