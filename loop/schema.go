package loop

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	maxSchema = 64 << 10
	// maxSchemaDepth keeps compiling quick: a schema 5,000 levels deep takes minutes, and cannot be stopped.
	maxSchemaDepth = 100
)

// compileSchema reads the schema of a run's answer.
func compileSchema(text json.RawMessage) (*jsonschema.Schema, error) {
	if text == nil {
		return nil, nil
	}
	if len(text) > maxSchema {
		return nil, errors.New("the answer's schema is larger than the limit of 64 KiB, and goes into every prompt: shorten it")
	}
	schema, err := compile(jsonschema.NewCompiler(), "urn:answer", text)
	if err != nil {
		return nil, fmt.Errorf("the answer's schema is not a valid, self-contained JSON Schema: %w", err)
	}
	return schema, nil
}

// compile reads a schema that may come from anyone. It loads no file and no address.
func compile(compiler *jsonschema.Compiler, name string, text json.RawMessage) (*jsonschema.Schema, error) {
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	if deeper(document, maxSchemaDepth) {
		return nil, fmt.Errorf("it is nested more than %d levels deep, which is the limit: flatten it with $defs", maxSchemaDepth)
	}
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}
	return compiler.Compile(name)
}

func deeper(value any, levels int) bool {
	inner, _ := value.([]any)
	if object, ok := value.(map[string]any); ok {
		inner = slices.Collect(maps.Values(object))
	}
	return levels < 0 || slices.ContainsFunc(inner, func(value any) bool { return deeper(value, levels-1) })
}
