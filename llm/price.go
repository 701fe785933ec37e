package llm

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/browseragent/browseragent/internal/textfile"
	"github.com/browseragent/browseragent/loop"
)

// price is what a million tokens cost, by kind: input, output and perhaps cached.
type price map[string]float64

// priceOf reads Config.Prices. It returns nil if they have none for the model.
func priceOf(prices, model string) (price, error) {
	if prices == "" {
		return nil, nil
	}
	const remedy = "give input=2.5,cached=0.25,output=10 (for a million tokens), or a YAML file with those keys under each model's name"
	table := map[string]price{}
	if kind, _, _ := strings.Cut(prices, "="); kind != prices && !strings.ContainsAny(kind, `/\.`) {
		table[model] = price{}
		for part := range strings.SplitSeq(prices, ",") {
			kind, text, _ := strings.Cut(part, "=")
			amount, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			if err != nil {
				return nil, fmt.Errorf("BROWSERAGENT_PRICES: %q has no number: %s", part, remedy)
			}
			table[model][strings.TrimSpace(kind)] = amount
		}
	} else {
		text, err := textfile.Read(prices)
		if err == nil {
			err = yaml.Unmarshal([]byte(text), &table)
		}
		if err != nil {
			return nil, fmt.Errorf("BROWSERAGENT_PRICES: %w: %s", err, remedy)
		}
	}
	for name, p := range table {
		for kind, amount := range p {
			if kind != "input" && kind != "cached" && kind != "output" || !(amount >= 0 && amount <= 1e9) {
				return nil, fmt.Errorf("BROWSERAGENT_PRICES: %s=%v is not a price for %s: %s", kind, amount, name, remedy)
			}
		}
		for _, kind := range []string{"input", "output"} {
			if _, given := p[kind]; !given {
				return nil, fmt.Errorf("BROWSERAGENT_PRICES: %s has no %s price: %s", name, kind, remedy)
			}
		}
	}
	return table[model], nil
}

func (p price) of(usage loop.Usage) float64 {
	cached, given := p["cached"]
	if !given {
		cached = p["input"]
	}
	total := float64(usage.Input-usage.Cached)*p["input"] + float64(usage.Cached)*cached + float64(usage.Output)*p["output"]
	return math.Round(total*1e3) / 1e9
}
