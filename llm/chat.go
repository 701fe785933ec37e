package llm

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/browseragent/browseragent/actions"
	"github.com/browseragent/browseragent/loop"
)

// chatRequest sets nothing optional. Reasoning models refuse max_tokens and most temperatures, and local servers
// ignore or misread any tool_choice but auto.
func chatRequest(model string, prompt loop.Prompt) openai.ChatCompletionRequest {
	user := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: filled(prompt.User())}
	if len(prompt.Image) > 0 {
		user.Content, user.MultiContent = "", []openai.ChatMessagePart{
			{Type: openai.ChatMessagePartTypeText, Text: user.Content},
			{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: dataURL(prompt.Image)}},
		}
	}
	request := openai.ChatCompletionRequest{
		Model:    model,
		Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleSystem, Content: filled(prompt.System())}, user},
	}
	for _, tool := range prompt.Tools {
		request.Tools = append(request.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: new(function(tool))})
		request.ToolChoice = "auto"
	}
	return request
}

func function(tool actions.Tool) openai.FunctionDefinition {
	if len(tool.Parameters) == 0 {
		tool.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}
}

// filled keeps a message from being empty: go-openai would leave its content out, which servers refuse.
func filled(text string) string { return cmp.Or(text, "(empty)") }

func dataURL(image []byte) string {
	return "data:" + http.DetectContentType(image) + ";base64," + base64.StdEncoding.EncodeToString(image)
}

// readChat reads a completion. It reports false for anything else, such as an error sent with status 200.
func readChat(body []byte) (answer, bool) {
	var completion struct {
		Choices []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct {
				Content          content
				Reasoning        content
				ReasoningContent content `json:"reasoning_content"`
				Refusal          string
				ToolCalls        []struct{ Function wireCall } `json:"tool_calls"`
				FunctionCall     wireCall                      `json:"function_call"`
			}
		}
		Usage struct {
			Input   float64 `json:"prompt_tokens"`
			Output  float64 `json:"completion_tokens"`
			Total   float64 `json:"total_tokens"`
			Hits    float64 `json:"prompt_cache_hit_tokens"` // DeepSeek
			Details cached  `json:"prompt_tokens_details"`
		}
	}
	if !decode(body, &completion) || len(completion.Choices) == 0 || completion.Choices[0].FinishReason == "error" {
		return answer{}, false
	}
	finish, message, usage := completion.Choices[0].FinishReason, completion.Choices[0].Message, completion.Usage
	if usage.Input > 0 {
		usage.Output = max(usage.Output, usage.Total-usage.Input) // Gemini counts thinking in the total alone
	}
	got := answer{
		text:      string(message.Content),
		reasoning: string(cmp.Or(message.ReasoningContent, message.Reasoning)),
		refusal:   message.Refusal,
		cut:       finish == "length",
		filtered:  strings.HasPrefix(finish, "content_filter"),
		garbled:   strings.HasSuffix(finish, "MALFORMED_FUNCTION_CALL"), // Gemini
		usage:     reported(usage.Input, max(usage.Details.Tokens, usage.Hits), usage.Output),
	}
	for _, call := range message.ToolCalls {
		got.calls = append(got.calls, call.Function.call())
	}
	if len(got.calls) == 0 && message.FunctionCall.Name != "" {
		got.calls = []loop.Call{message.FunctionCall.call()}
	}
	return got, true
}
