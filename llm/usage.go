package llm

import (
	"math/bits"
	"unicode/utf8"

	"github.com/browseragent/browseragent/loop"
)

// imageTokens is about what providers charge for a screenshot of one viewport.
const imageTokens = 1100

type cached struct {
	Tokens float64 `json:"cached_tokens"`
}

// reported turns a server's counts, which some write as fractions, into a Usage that is neither negative nor absurd.
func reported(input, cached, output float64) loop.Usage {
	whole := func(n float64) int { return int(min(max(n, 0), 1e8)) }
	if cached > input { // a gateway that counts the cache apart
		input += cached
	}
	return loop.Usage{Input: whole(input), Cached: whole(cached), Output: whole(output)}
}

// count fills in what the server did not count, at four bytes a token, so that a token budget always binds.
func count(prompt loop.Prompt, got answer) loop.Usage {
	usage := got.usage
	if usage.Input == 0 {
		usage.Input, usage.Estimated = (len(promptText(prompt))+3)/4, true
		if len(prompt.Image) > 0 {
			usage.Input += imageTokens
		}
	}
	size := len(got.text) + len(got.reasoning) + len(got.refusal)
	for _, call := range got.calls {
		size += len(call.Name) + len(call.Arguments)
	}
	if usage.Output == 0 && size > 0 {
		usage.Output, usage.Estimated = (size+3)/4, true
	}
	return usage
}

func promptText(prompt loop.Prompt) string {
	text := prompt.System() + prompt.User()
	for _, tool := range prompt.Tools {
		text += tool.Name + tool.Description + string(tool.Parameters)
	}
	return text
}

// promptWasCut infers from the server's count that it dropped part of the prompt, as Ollama does without a word.
// Either the count is too low for any tokenizer, or it is low and sits at a usual context size, a power of two.
func promptWasCut(prompt loop.Prompt, counted int) bool {
	const smallest, slack = 1024, 8
	expected := utf8.RuneCountInString(squeeze(promptText(prompt))) / 4
	if counted == 0 || counted >= expected || expected < smallest {
		return false
	}
	size := 1 << (bits.Len(uint(counted+slack)) - 1)
	return counted < expected/2 || size >= smallest && counted <= size+slack
}
