package provider

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/tapir/tapir/internal/model/dialect"
	"github.com/tapir/tapir/models"
)

type openAI struct {
	api      openai.ChatCompletionService
	name     string
	official bool
}

// newOpenAI makes the one service and not a whole client, which would take
// OpenAI's keys and headers from the environment to any server.
func newOpenAI(s server, name string) *openAI {
	return &openAI{name: name, official: s.url.Hostname() == "api.openai.com", api: openai.NewChatCompletionService(
		option.WithBaseURL(s.url.String()),
		option.WithHTTPClient(&http.Client{Transport: transport{bearer: s.key}}),
		option.WithMaxRetries(0),
	)}
}

// seesByName is a guess, since this API can't be asked.
func seesByName(name string) bool {
	sees, _ := regexp.MatchString(`(?i)gpt-(4o|4\.1|[5-9])|\bo[34]\b|vl|vision|llava|pixtral|claude|gemini|gemma-?[3-9]|llama-?4`, name)
	blind, _ := regexp.MatchString(`(?i)\bo3-mini|vllm`, name)
	return sees && !blind || dialect.ForModel(name).Name != dialect.Standard
}

func (o *openAI) features() features {
	// Google says that from version 3 a temperature below the default can make Gemini loop.
	if loops, _ := regexp.MatchString(`(?i)gemini-([3-9]|[a-z-]*latest)`, o.name); loops {
		return schema | jsonMode | usualCap
	}
	return schema | jsonMode | temperature | usualCap
}

func (o *openAI) chat(ctx context.Context, q question) (models.Reply, error) {
	completion, err := o.api.New(ctx, o.params(q), option.WithJSONSet("stream", false)) // some gateways stream unless told not to
	if err != nil {
		return models.Reply{}, err
	}
	if completion == nil {
		return models.Reply{}, errors.New("the reply is empty")
	}
	if len(completion.Choices) == 0 {
		// OpenRouter reports its upstream's failure with status 200.
		return models.Reply{}, &statusError{status: http.StatusBadGateway, message: messageIn([]byte(completion.RawJSON()))}
	}
	choice := completion.Choices[0]
	answer := models.Reply{Text: spokenIn(choice.Message), Cut: choice.FinishReason == "length"}
	for _, call := range choice.Message.ToolCalls {
		answer.Text += toolCall(call.Function.Name, call.Function.Arguments)
	}
	answer.InputTokens = int(completion.Usage.PromptTokens)
	// Gemini counts thinking in the total only.
	answer.OutputTokens = int(max(completion.Usage.CompletionTokens, completion.Usage.TotalTokens-completion.Usage.PromptTokens))
	if choice.Message.Refusal != "" || strings.HasPrefix(choice.FinishReason, "content_filter") { // Gemini adds which
		return answer, declined(o.name, "")
	}
	return answer, nil
}

// spokenIn also reads content that is a list of parts, as Mistral's reasoning models send.
func spokenIn(message openai.ChatCompletionMessage) (text string) {
	var parts []struct{ Type, Text string }
	if json.Unmarshal([]byte(message.JSON.Content.Raw()), &parts) != nil {
		return message.Content
	}
	for _, part := range parts {
		if part.Type == "text" {
			text += part.Text
		}
	}
	return text
}

func (o *openAI) params(q question) openai.ChatCompletionNewParams {
	p := openai.ChatCompletionNewParams{Model: o.name}
	if q.System != "" {
		p.Messages = append(p.Messages, openai.SystemMessage(q.System))
	}
	user := openai.UserMessage(q.Prompt)
	if q.jpeg != nil {
		user = openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
			openai.TextContentPart(q.Prompt),
			openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(q.jpeg)}),
		})
	}
	p.Messages = append(p.Messages, user)

	if o.official { // newer accounts keep every prompt unless told not to; other servers refuse the field
		p.Store = openai.Bool(false)
	}
	// OpenAI's reasoning models refuse max_tokens; many other servers know nothing else.
	if o.official == (q.use&usualCap != 0) {
		p.MaxCompletionTokens = openai.Int(int64(q.MaxTokens))
	} else {
		p.MaxTokens = openai.Int(int64(q.MaxTokens))
	}
	if q.use&temperature != 0 {
		p.Temperature = openai.Float(0)
	}
	if q.use&schema != 0 {
		p.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Strict: openai.Bool(true), Schema: q.Schema},
		}
	} else if q.use&jsonMode != 0 {
		p.ResponseFormat.OfJSONObject = &shared.ResponseFormatJSONObjectParam{}
	}
	return p
}
