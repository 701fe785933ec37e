package llm

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/loop"
	"github.com/browseragent/browseragent/provenance"
)

// Check proves the address, the key, the model and its tool calling with one tiny request, retried once at most.
func (c *Client) Check(ctx context.Context) error {
	reply, err := c.decide(ctx, loop.Prompt{
		Fence: "check",
		Fragments: []provenance.Fragment{
			{Level: provenance.Platform, Text: "You operate a web browser. Reply with one tool call and nothing else."},
			{Level: provenance.User, Source: "request", Text: "Call the click tool with ref 7."},
		},
		Tools: []actions.Tool{{
			Name: "click", Description: "Click a control.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"ref":{"type":"integer"}},"required":["ref"]}`),
		}},
	}, 1)
	if err != nil {
		return err
	}
	said := reply.Text + " " + reply.Warning
	if len(reply.Calls) > 0 {
		call := reply.Calls[0]
		var arguments struct{ Ref json.Number }
		if call.Name == "click" && json.Unmarshal([]byte(call.Arguments), &arguments) == nil && arguments.Ref == "7" {
			return nil
		}
		said = call.Name + call.Arguments
	}
	if said = c.quote(said); said != "" {
		said = " (it said: " + said + ")"
	}
	return errors.New(c.fill("MODEL answers, but did not make the tool call that it was asked for") + said + ": " + toolsRemedy)
}
