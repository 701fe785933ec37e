package loop

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/browseragent/browseragent/internal/strictyaml"
	"github.com/browseragent/browseragent/provenance"
	"github.com/browseragent/browseragent/snapshot"
)

// toolName says whether a page may call a tool so, or a model an action that nobody declared.
func toolName(name string) bool {
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_.:-", r)
	}
	return name != "" && utf8.RuneCountInString(name) <= 128 && !strings.ContainsFunc(name, foreign)
}

// pick finds a tool by name. It forgives another separator after the service, and a missing service if only one fits.
func pick(all []offered, name string) (offered, error) {
	name = strings.TrimSpace(name)
	var names []string
	var near, open []offered
	for _, o := range all {
		service, action, _ := strings.Cut(o.Name, "/")
		rest, within := strings.CutPrefix(name, service)
		if within = within && len(rest) > 1 && strings.ContainsAny(rest[:1], "/.:"); within {
			rest = rest[1:]
		}
		switch {
		case action == "*":
			if within && toolName(rest) {
				o.Name = service + "/" + rest
				open = append(open, o)
			}
			continue
		case o.Name == name:
			return o, nil
		case action != "" && (action == name || within && action == rest):
			near = append(near, o)
		}
		names = append(names, o.Name)
	}
	switch {
	case len(near) == 1:
		return near[0], nil
	case len(near) > 1:
		return offered{}, fmt.Errorf("several services have that action: name one, such as %s or %s", near[0].Name, near[1].Name)
	case len(open) > 0:
		return open[0], nil
	case len(names) == 0:
		return offered{}, fmt.Errorf("there is no tool named %q to call here", provenance.Line(name, 80))
	}
	return offered{}, fmt.Errorf("there is no tool named %q; the nearest is %s", provenance.Line(name, 80), strictyaml.Nearest(provenance.Line(name, 80), names))
}

// CheckInput says why a Session would refuse an input for a tool. With a nil input it checks only the tool's schema.
func CheckInput(tool snapshot.Tool, input json.RawMessage) (err error) {
	if input == nil {
		_, err = compileInput(tool.Schema)
	} else {
		_, err = checkInput(tool, input)
	}
	return err
}

// checkInput validates an input, and writes it in one way, so that the gate and the tool cannot read it differently.
func checkInput(tool snapshot.Tool, input json.RawMessage) (json.RawMessage, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(input))
	if _, isObject := value.(map[string]any); err != nil || !isObject {
		return nil, errors.New("the input must be a JSON object")
	}
	if len(tool.Schema) > 0 && string(tool.Schema) != "null" {
		schema, err := compileInput(tool.Schema)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be called, as its schema is not valid: %s", tool.Name, provenance.Line(err.Error(), 200))
		}
		if err := schema.Validate(value); err != nil {
			_, causes, _ := strings.Cut(err.Error(), "\n")
			causes = strings.NewReplacer("- at '': ", "", "- at '/", "'").Replace(cmp.Or(causes, err.Error()))
			return nil, fmt.Errorf("the input does not meet the schema of %s: %s; it takes %s",
				tool.Name, provenance.Line(strings.ReplaceAll(causes, "\n", "; "), 250), provenance.Line(signature(tool.Schema, false), 250))
		}
	}
	return encode(value)
}

func encode(value any) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

func compileInput(text json.RawMessage) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if compiled, err := regexp.Compile(pattern); err == nil {
			return compiled, nil
		}
		return regexp.MustCompile(""), nil // look-arounds and the like are left to the tool
	})
	return compile(compiler, "urn:input", text)
}

// mapScalars passes each string and number of a decoded document through change, in a fixed order.
func mapScalars(value any, change func(any) any) any {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			value[key] = mapScalars(value[key], change)
		}
	case []any:
		for i := range value {
			value[i] = mapScalars(value[i], change)
		}
	case string, json.Number:
		return change(value)
	}
	return value
}

// valuesOf lists what an input says. A key that is more than a name says something too.
func valuesOf(input json.RawMessage) (values []string) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return values
		}
		isKey := bytes.HasPrefix(bytes.TrimSpace(input[decoder.InputOffset():]), []byte(":"))
		switch token.(type) {
		case string, json.Number:
			if text := fmt.Sprint(token); !isKey || !plainKey.MatchString(text) {
				values = append(values, text)
			}
		}
	}
}

var plainKey = regexp.MustCompile(`^[A-Za-z_.-]{0,32}\d?$`)

func (s *Session) fillInput(input json.RawMessage, at *url.URL) (filled json.RawMessage, secrets []string, err error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(input))
	mapScalars(value, func(scalar any) any {
		text, isText := scalar.(string)
		if !isText || err != nil {
			return scalar
		}
		var used []string
		text, used, err = s.config.Secrets.Expand(text, at)
		secrets = append(secrets, used...)
		return text
	})
	if err != nil {
		return nil, nil, err
	}
	filled, err = encode(value)
	return filled, secrets, err
}
