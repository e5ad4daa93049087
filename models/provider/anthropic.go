package provider

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tapir/tapir/models"
)

type claude struct {
	api  anthropic.MessageService
	name string
}

func newAnthropic(s server, name string) *claude {
	options := []option.RequestOption{
		// The library adds /v1 itself.
		option.WithBaseURL(strings.TrimSuffix(strings.TrimSuffix(s.url.String(), "/"), "/v1")),
		option.WithHTTPClient(&http.Client{Transport: transport{}}),
		option.WithMaxRetries(0),
		option.WithRequestTimeout(patience),
	}
	if s.key != "" {
		// The library's own option sends a bearer token, which not every gateway takes.
		options = append(options, option.WithHeader("X-Api-Key", s.key))
	}
	return &claude{api: anthropic.NewMessageService(options...), name: name}
}

// The newer models refuse a temperature, so none is ever sent.
func (*claude) features() features { return schema }

func (c *claude) chat(ctx context.Context, q question) (models.Reply, error) {
	content := []anthropic.ContentBlockParamUnion{anthropic.NewTextBlock(q.Prompt)}
	if q.jpeg != nil {
		content = append(content, anthropic.NewImageBlockBase64("image/jpeg", base64.StdEncoding.EncodeToString(q.jpeg)))
	}
	p := anthropic.MessageNewParams{Model: c.name, MaxTokens: int64(q.MaxTokens), Messages: []anthropic.MessageParam{anthropic.NewUserMessage(content...)}}
	if q.System != "" {
		p.System = []anthropic.TextBlockParam{{Text: q.System, CacheControl: anthropic.NewCacheControlEphemeralParam()}}
	}
	var options []option.RequestOption
	if q.use&schema != 0 {
		// The typed parameter is a map, which would sort the keys and so have the
		// model write its thought after its decision.
		options = append(options, option.WithJSONSet("output_config.format", map[string]any{"type": "json_schema", "schema": q.Schema}))
	}
	message, err := c.api.New(ctx, p, options...)
	switch {
	case err != nil:
		return models.Reply{}, err
	case message == nil:
		return models.Reply{}, errors.New("the reply is empty")
	}
	used := message.Usage
	cut := message.StopReason == anthropic.StopReasonMaxTokens || message.StopReason == anthropic.StopReasonModelContextWindowExceeded
	answer := models.Reply{Cut: cut, Usage: models.Usage{
		InputTokens:  int(used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens),
		OutputTokens: int(used.OutputTokens),
	}}
	if message.StopReason == anthropic.StopReasonRefusal {
		return answer, declined(c.name, string(message.StopDetails.Category))
	}
	for _, block := range message.Content {
		if block.Type == "text" {
			answer.Text += block.Text
		}
	}
	return answer, nil
}
