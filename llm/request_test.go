package llm

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
)

const clickSchema = `{"type":"object","properties":{"ref":{"type":"integer"},"note":{"type":"string"}}}`

func sameJSON(t *testing.T, got, want string) {
	t.Helper()
	var a, b any
	if err := errors.Join(json.Unmarshal([]byte(got), &a), json.Unmarshal([]byte(want), &b)); err != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("got %s\nwant %s (%v)", got, want, err)
	}
}

// Reasoning models refuse max_tokens and temperature; Ollama and llama.cpp mishandle any tool_choice but auto.
func TestChatRequestIsPlain(t *testing.T) {
	for _, model := range []string{"small", "o3", "gpt-5"} {
		r := newRig(t, Config{Model: model}, says(200, clickChat))
		r.clicks(t)
		sameJSON(t, r.requests()[0].body, `{"model":"`+model+`","stream":false,"tool_choice":"auto",
			"messages":[{"role":"system","content":"Rules."},{"role":"user","content":"<page-fence source=\"shop\">\nHello\n</page-fence>"}],
			"tools":[{"type":"function","function":{"name":"click","parameters":`+clickSchema+`}},
				{"type":"function","function":{"name":"back","parameters":{"type":"object","properties":{}}}}]}`)
	}
}

func TestOpenAIGetsResponsesAndStoresNothing(t *testing.T) {
	r := newRig(t, Config{BaseURL: "http://api.openai.com"}, says(200, clickOutput))
	p := prompt("Hello")
	p.Tools, p.Image = p.Tools[:1], []byte("\xff\xd8\xff")
	r.ask(t, p)
	sameJSON(t, r.requests()[0].body, `{"model":"small","store":false,"tool_choice":"auto","parallel_tool_calls":false,
		"input":[{"type":"message","role":"system","content":"Rules."},{"type":"message","role":"user","content":[
			{"type":"input_text","text":"<page-fence source=\"shop\">\nHello\n</page-fence>"},
			{"type":"input_image","detail":"auto","image_url":"data:image/jpeg;base64,/9j/"}]}],
		"tools":[{"type":"function","name":"click","strict":false,"parameters":`+clickSchema+`}]}`)
	if r.paths() != "/v1/responses" {
		t.Error(r.paths())
	}
}

func TestEmptyMessagesKeepTheirContent(t *testing.T) {
	r := newRig(t, Config{}, says(200, clickChat))
	p := prompt("")
	p.Fragments = nil
	r.ask(t, p)
	if body := r.requests()[0].body; strings.Count(body, `"content":`) != 2 {
		t.Error(body)
	}
}

func TestModelsThatNeedResponses(t *testing.T) {
	r := newRig(t, Config{Model: "gpt-6-sol"}, says(200, clickOutput))
	r.clicks(t)
	if r.paths() != "/v1/responses" {
		t.Error(r.paths())
	}

	refusal := complains(400, "Function tools are not supported for this model in /v1/chat/completions. Please use /v1/responses instead.")
	r = newRig(t, Config{}, refusal, says(200, clickOutput))
	r.clicks(t)
	r.clicks(t)
	if r.paths() != "/v1/chat/completions /v1/responses /v1/responses" {
		t.Error(r.paths())
	}

	_, err := newRig(t, Config{API: "chat"}, refusal).Decide(t.Context(), prompt(""))
	wantError(t, err, "BROWSERAGENT_API=responses")
}

// Gemini and OpenRouter want their signatures back with any replayed call. The request after a signed reply is the
// request before it, byte for byte, so there is no call for a signature to go with.
func TestNothingOfAReplyIsSentBack(t *testing.T) {
	for api, signed := range map[string]string{
		"chat": `{"choices":[{"message":{"reasoning_details":[{"type":"reasoning.encrypted","data":"c2ln"}],"tool_calls":[
			{"id":"a","extra_content":{"google":{"thought_signature":"c2ln"}},"function":{"name":"click","arguments":"{\"ref\":7}"}}]}}]}`,
		"responses": `{"id":"resp_1","output":[{"type":"reasoning","encrypted_content":"c2ln"},{"type":"function_call","name":"click","arguments":"{\"ref\":7}"}]}`,
	} {
		r := newRig(t, Config{API: api}, says(200, signed))
		r.clicks(t)
		r.clicks(t)
		if sent := r.requests(); sent[0].body != sent[1].body || strings.Contains(sent[1].body, "assistant") {
			t.Errorf("%s: %s", api, sent[1].body)
		}
	}
}

func TestProvidersGetTheirPathAndKey(t *testing.T) {
	const deployment = "/openai/deployments/big/chat/completions?api-version=2025-01-01-preview"
	for base, want := range map[string][2]string{
		"http://api.anthropic.com":                  {"/v1/chat/completions", "Authorization"},
		"http://api.anthropic.com/v1/messages":      {"/v1/chat/completions", "Authorization"},
		"http://openrouter.ai":                      {"/api/v1/chat/completions", "Authorization"},
		"http://generativelanguage.googleapis.com":  {"/v1beta/openai/chat/completions", "Authorization"},
		"http://mine.openai.azure.com/":             {"/openai/v1/chat/completions", "Api-Key"},
		"http://mine.openai.azure.com" + deployment: {deployment, "Api-Key"},
	} {
		r := newRig(t, Config{BaseURL: base}, says(200, clickChat))
		r.clicks(t)
		header := r.requests()[0].Header
		keys := header.Get("Authorization") + header.Get("Api-Key")
		if r.paths() != want[0] || keys != header.Get(want[1]) || strings.TrimPrefix(keys, "Bearer ") != testKey {
			t.Errorf("%s: %s %v", base, r.paths(), header)
		}
	}
}

func TestUntidyBaseURLs(t *testing.T) {
	for raw, want := range map[string]string{
		"":                         "https://api.openai.com/v1",
		"localhost:11434":          "http://localhost:11434/v1",
		"192.168.1.4:8000/v1/\r\n": "http://192.168.1.4:8000/v1",
		"[::1]:8000":               "http://[::1]:8000/v1",
		"ollama:11434/api/chat":    "http://ollama:11434/v1",
		"llm.example.com:8443":     "https://llm.example.com:8443/v1",
		"llm.example.com/paas/v4":  "https://llm.example.com/paas/v4",
		"HTTP://ada:pw@LLM.example.com/v1/chat/completions/?key=k": "http://llm.example.com/v1",
	} {
		if got, err := parseEndpoint(raw); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v", raw, got, err)
		}
	}
}

func TestThePathThatWorksIsFoundAndKept(t *testing.T) {
	r := newRig(t, Config{BaseURL: "localhost:1"}, says(404, "404 page not found"), says(200, clickChat))
	r.clicks(t)
	r.clicks(t)
	if r.paths() != "/v1/chat/completions /chat/completions /chat/completions" {
		t.Error(r.paths())
	}
	r = newRig(t, Config{BaseURL: "localhost:1/llm"}, says(200, `{"error":"Unexpected endpoint or method."}`), says(200, clickChat))
	r.clicks(t)
	if r.paths() != "/llm/chat/completions /llm/v1/chat/completions" {
		t.Error(r.paths())
	}
}

func TestBadConfiguration(t *testing.T) {
	for want, config := range map[string]Config{
		"llama-server":       {Model: " "},
		"BROWSERAGENT_API":   {Model: "m", API: "soap"},
		"set OPENAI_API_KEY": {Model: "m"},
		"line break":         {Model: "m", APIKey: "one\ntwo"},
		"--base-url":         {Model: "m", BaseURL: "ftp://example.com"},
		"OPENAI_BASE_URL":    {Model: "m", BaseURL: "http://"},
		"negative":           {Model: "m", Timeout: -1},
	} {
		_, err := New(config)
		wantError(t, err, want)
		if errors.Is(err, ErrNoModel) != (config.Model == " ") {
			t.Errorf("%+v: %v", config, err)
		}
	}
}

func TestFromEnv(t *testing.T) {
	for name, value := range map[string]string{"BROWSERAGENT_MODEL": "m", "OPENAI_BASE_URL": "u", "OPENAI_API_KEY": "k", "BROWSERAGENT_API": "chat"} {
		t.Setenv(name, value)
	}
	if got := FromEnv(); !reflect.DeepEqual(got, Config{Model: "m", BaseURL: "u", APIKey: "k", API: "chat"}) {
		t.Errorf("got %+v", got)
	}
}

func TestAzureServesResponsesOutsideADeployment(t *testing.T) {
	const deployment = "/openai/deployments/ours/chat/completions?api-version=2024-10-21"
	r := newRig(t, Config{BaseURL: "http://mine.openai.azure.com" + deployment},
		complains(400, "The chatCompletion operation does not work with the specified model"), says(200, clickOutput))
	r.clicks(t)
	if last := r.requests()[1]; r.paths() != deployment+" /openai/v1/responses" || !strings.Contains(last.body, `"model":"ours"`) {
		t.Errorf("%s: %s", r.paths(), last.body)
	}
}
