package actions

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/browseragent/browseragent/provenance"
)

// Parse reads a model's tool call. It forgives the forms that models mix up, such as "12" for 12, and ignores
// arguments that the tool does not have. Its errors are written for the model.
func Parse(tool, arguments string) (Action, error) {
	c, err := lookup(Kind(tool))
	if err != nil {
		return Action{}, err
	}
	var given map[string]json.RawMessage
	if strings.TrimSpace(arguments) != "" && json.Unmarshal([]byte(arguments), &given) != nil {
		return Action{}, fmt.Errorf("the arguments of %s are not a JSON object", tool)
	}
	values := map[string]any{"kind": c.kind}
	for _, p := range append(slices.Clone(c.parameters), may("note", text)) {
		raw := given[p.name]
		if raw == nil || string(raw) == "null" || !p.required && (string(raw) == `""` || string(raw) == "[]") {
			if p.required {
				return Action{}, fmt.Errorf("%s needs %q", tool, p.name)
			}
			continue
		}
		if values[p.name], err = p.read(raw); err != nil {
			return Action{}, fmt.Errorf("%q of %s must be %w", p.name, tool, err)
		}
	}
	var action Action
	tidy, err := json.Marshal(values)
	if err == nil {
		err = json.Unmarshal(tidy, &action)
	}
	if err != nil {
		return Action{}, fmt.Errorf("the arguments of %s cannot be read: %w", tool, err)
	}
	return action, action.Validate()
}

func lookup(kind Kind) (capability, error) {
	for _, c := range capabilities {
		if c.kind == kind {
			return c, nil
		}
	}
	return capability{}, fmt.Errorf("there is no tool named %q", provenance.Line(string(kind), 40))
}

func (p parameter) read(raw json.RawMessage) (any, error) {
	// A scalar is taken as it was written, so that 007.10 stays what the model typed.
	scalar, isScalar := string(bytes.TrimSpace(raw)), raw[0] != '{' && raw[0] != '['
	_ = json.Unmarshal(raw, &scalar) // succeeds only for a string
	word := strings.ToLower(strings.TrimSpace(scalar))
	switch p.shape {
	case number:
		n, err := strconv.Atoi(strings.TrimSuffix(strings.Trim(word, "[]# "), ".0"))
		if err != nil || n < 0 {
			return nil, errors.New("a whole number")
		}
		return n, nil
	case flag:
		if word != "true" && word != "false" {
			return nil, errors.New("true or false")
		}
		return word == "true", nil
	case point:
		return readPoint(scalar)
	case texts:
		var list []string
		if json.Unmarshal(raw, &list) == nil {
			return list, nil
		}
		if isScalar {
			return strings.Split(strings.TrimSpace(scalar), "\n"), nil
		}
	case object:
		if written := json.RawMessage(strings.TrimSpace(scalar)); json.Valid(written) && written[0] == '{' {
			var object any
			decoder := json.NewDecoder(bytes.NewReader(written))
			decoder.UseNumber()
			return &object, decoder.Decode(&object) // a repeated key is settled here, once
		}
		return nil, errors.New("a JSON object")
	case anything:
		return raw, nil
	case text:
		if p.choices != nil {
			return word, nil
		}
		if isScalar {
			return scalar, nil
		}
	}
	return nil, errors.New("a string")
}

func readPoint(written string) (Point, error) {
	var pair []float64
	if json.Unmarshal([]byte("["+strings.Trim(written, "[]() ")+"]"), &pair) == nil && len(pair) == 2 {
		return Point{pair[0], pair[1]}, nil
	}
	var named struct{ X, Y *float64 }
	if json.Unmarshal([]byte(written), &named) == nil && named.X != nil && named.Y != nil {
		return Point{*named.X, *named.Y}, nil
	}
	return Point{}, errors.New("[x, y]")
}

const maxTimes = 200

// Validate reports what an action lacks.
func (a Action) Validate() error {
	c, err := lookup(a.Kind)
	if err != nil {
		return err
	}
	chosen := map[string]string{"button": a.Button, "direction": a.Direction}
	for _, p := range c.parameters {
		if value := chosen[p.name]; p.choices != nil && (p.required || value != "") && !slices.Contains(p.choices, value) {
			return fmt.Errorf("%q of %s must be one of %s", p.name, a.Kind, strings.Join(p.choices, ", "))
		}
		if p.name == "ref" && p.required && a.Ref <= 0 {
			return fmt.Errorf(`%s needs "ref", the number of a control`, a.Kind)
		}
	}
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	lacks := map[Kind]bool{Open: blank(a.URL), Find: blank(a.Text), Press: a.Key == "", Ask: blank(a.Question),
		Call: blank(a.Tool), Upload: blank(a.File), Select: len(a.Options) == 0}
	if lacks[a.Kind] {
		first := slices.IndexFunc(c.parameters, func(p parameter) bool { return p.name != "ref" })
		return fmt.Errorf("%s needs %q", a.Kind, c.parameters[first].name)
	}
	if a.Times < 0 || a.Times > maxTimes {
		return fmt.Errorf(`"times" of press must be at most %d`, maxTimes)
	}
	if a.Kind == Drag && a.To == 0 && a.ToAt == nil {
		return errors.New(`drag needs "to" or "to_at"`)
	}
	return nil
}
