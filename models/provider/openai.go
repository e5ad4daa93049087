package provider

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tapir/tapir/models"
)

// openAI speaks OpenAI's chat completions, as most other servers do too.
type openAI struct {
	server   server
	name     string
	official bool
}

func newOpenAI(s server, name string) *openAI {
	return &openAI{server: s, name: name, official: s.url.Hostname() == "api.openai.com"}
}

// vLLM turns a model's thinking on for any effort but none, so none is tried first.
func (o *openAI) features() features {
	// Google says that from version 3 a temperature below the default can make Gemini loop.
	if loops, _ := regexp.MatchString(`(?i)gemini-([3-9]|[a-z-]*latest)`, o.name); loops {
		return schema | jsonMode | usualCap | noEffort | lowEffort
	}
	return schema | jsonMode | temperature | usualCap | noEffort | lowEffort
}

// completion is what Tapir reads of a chat completion.
type completion struct {
	Choices []struct {
		Message      *completionMessage
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
		Details    struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

type completionMessage struct {
	Content   json.RawMessage
	Refusal   string
	ToolCalls []struct {
		Function struct {
			Name      string
			Arguments json.RawMessage
		}
	} `json:"tool_calls"`
}

func (o *openAI) chat(ctx context.Context, q question) (answer, error) {
	var reply completion
	body, err := post(ctx, transport{bearer: o.server.key}, o.server.url.JoinPath("chat/completions"), nil, o.request(q), &reply)
	if err != nil {
		return answer{}, err
	}
	if len(reply.Choices) == 0 {
		return answer{}, unknownShape(body, "a chat completion")
	}
	choice, used := reply.Choices[0], reply.Usage
	got := answer{Reply: models.Reply{Cut: choice.FinishReason == "length"}}
	got.InputTokens, got.cacheRead = used.Prompt, min(used.Details.Cached, used.Prompt)
	got.OutputTokens = max(used.Completion, used.Total-used.Prompt)     // Gemini counts thinking in the total only
	refused := strings.HasPrefix(choice.FinishReason, "content_filter") // Gemini adds which
	if choice.Message != nil {
		got.Text = choice.Message.text()
		refused = refused || choice.Message.Refusal != ""
	}
	switch {
	case refused:
		return got, declined(o.name, "")
	case choice.FinishReason == "error" || choice.FinishReason == "abort": // OpenRouter's and vLLM's, with the text so far
		return got, fmt.Errorf("the reply stopped half way: %w", io.ErrUnexpectedEOF)
	case choice.Message == nil && !got.Cut: // Gemini has no message when thinking took the whole cap
		return got, unknownShape(body, "a chat completion")
	}
	return got, nil
}

// text is what the model wrote, with any tool calls written back.
func (m *completionMessage) text() string {
	var text string
	if json.Unmarshal(m.Content, &text) != nil {
		var blocks []block // Mistral's reasoning models send a list
		_ = json.Unmarshal(m.Content, &blocks)
		text = textOf(blocks)
	}
	for _, call := range m.ToolCalls {
		var arguments string
		if json.Unmarshal(call.Function.Arguments, &arguments) != nil { // some servers send the object, not its text
			arguments = string(call.Function.Arguments)
		}
		text += toolCall(call.Function.Name, arguments)
	}
	return text
}

func (o *openAI) request(q question) object {
	var messages []object
	if q.System != "" {
		messages = append(messages, object{"role": "system", "content": q.System})
	}
	user := object{"role": "user", "content": q.Prompt}
	if q.jpeg != nil {
		user["content"] = []object{
			{"type": "text", "text": q.Prompt},
			{"type": "image_url", "image_url": object{"url": "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(q.jpeg)}},
		}
	}
	// Some gateways stream unless told not to.
	r := object{"model": o.name, "messages": append(messages, user), "stream": false}

	if effort := q.effort(); effort != "" {
		r["reasoning_effort"] = effort
	}
	if o.official { // newer accounts keep every prompt unless told not to; other servers refuse the field
		r["store"] = false
	}
	// OpenAI's reasoning models refuse max_tokens; many other servers know nothing else.
	if o.official == (q.use&usualCap != 0) {
		r["max_completion_tokens"] = q.MaxTokens
	} else {
		r["max_tokens"] = q.MaxTokens
	}
	if q.use&temperature != 0 {
		r["temperature"] = 0
	}
	if q.use&schema != 0 {
		r["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "reply", "strict": true, "schema": q.Schema}}
	} else if q.use&jsonMode != 0 {
		r["response_format"] = object{"type": "json_object"}
	}
	return r
}
