package llm

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/browseragent/browseragent/loop"
)

// decode reports whether data is JSON, and fills in as much of v as has the expected types.
func decode(data []byte, v any) bool {
	err := json.Unmarshal(data, v)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// content is text that arrives as a string or as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var whole string
	var parts []struct{ Text string }
	decode(data, &whole)
	decode(data, &parts)
	for _, part := range parts {
		whole += part.Text
	}
	*c = content(whole)
	return nil
}

// wireCall is a call whose arguments are JSON in a string, as the API asks, or plain JSON, or missing.
type wireCall struct {
	Name      string
	Arguments json.RawMessage
}

func (w wireCall) call() loop.Call {
	arguments := string(w.Arguments)
	for range 2 { // some models quote the string once more
		var inner string
		if json.Unmarshal([]byte(arguments), &inner) == nil {
			arguments = inner
		}
	}
	if strings.TrimSpace(arguments) == "" {
		arguments = "{}"
	}
	// gpt-oss and some gateways leave their namespace and channel marks in the name.
	name, _, _ := strings.Cut(strings.TrimPrefix(w.Name, "functions."), "<|")
	return loop.Call{Name: strings.TrimSpace(name), Arguments: arguments}
}
