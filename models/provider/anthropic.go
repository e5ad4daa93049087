package provider

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"github.com/tapir/tapir/models"
)

const anthropicVersion = "2026-10-21"

// claude speaks Anthropic's Messages API.
type claude struct {
	address *url.URL
	header  http.Header
	name    string
}

func newAnthropic(s server, name string) *claude {
	base := *s.url // people give it with and without /v1
	base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"), "/v1")
	c := &claude{address: base.JoinPath("v1/messages"), header: http.Header{"Anthropic-Version": {anthropicVersion}}, name: name}
	if s.key != "" { // not every gateway takes a bearer token
		c.header.Set("X-Api-Key", s.key)
	}
	return c
}

// The newer models refuse a temperature, so none is ever sent.
func (*claude) features() features { return schema | lowEffort }

// claudeMessage is what Tapir reads of a reply.
type claudeMessage struct {
	Content     []block
	StopReason  string                    `json:"stop_reason"`
	StopDetails struct{ Category string } `json:"stop_details"`
	Usage       struct {
		Input        int `json:"input_tokens"`
		Output       int `json:"output_tokens"`
		CacheRead    int `json:"cache_read_input_tokens"`
		CacheWritten int `json:"cache_creation_input_tokens"`
	}
}

func (c *claude) chat(ctx context.Context, q question) (answer, error) {
	var reply claudeMessage
	body, err := post(ctx, transport{}, c.address, c.header, c.request(q), &reply)
	if err != nil {
		return answer{}, err
	}
	if reply.Content == nil {
		return answer{}, unknownShape(body, "a message")
	}
	used := reply.Usage
	got := answer{cacheRead: used.CacheRead, cacheWritten: used.CacheWritten}
	got.InputTokens, got.OutputTokens = used.Input+used.CacheRead+used.CacheWritten, used.Output
	got.Cut = reply.StopReason == "max_tokens" || reply.StopReason == "model_context_window_exceeded"
	if reply.StopReason == "refusal" {
		return got, declined(c.name, reply.StopDetails.Category)
	}
	got.Text = textOf(reply.Content)
	return got, nil
}

func (c *claude) request(q question) object {
	content := promptBlocks(q.Request)
	if q.jpeg != nil {
		source := object{"type": "base64", "media_type": "image/jpeg", "data": base64.StdEncoding.EncodeToString(q.jpeg)}
		content = append(content, object{"type": "image", "source": source})
	}
	r := object{"model": c.name, "max_tokens": q.MaxTokens, "messages": []object{{"role": "user", "content": content}}}
	if q.System != "" {
		r["system"] = []object{cachedBlock(q.System)}
	}
	output := object{}
	if q.use&schema != 0 {
		output["format"] = object{"type": "json_schema", "schema": q.Schema}
	}
	if effort := q.effort(); effort == models.NoEffort { // Claude's scale begins at low
		output["effort"] = models.LowEffort
	} else if effort != "" {
		output["effort"] = effort
	}
	if len(output) > 0 {
		r["output_config"] = output
	}
	return r
}

// promptBlocks ends a block, and the cache, where the prompt stops being the same from
// turn to turn. The system prompt alone is shorter than most models will cache.
func promptBlocks(r models.Request) []object {
	split := min(max(r.Stable, 0), len(r.Prompt))
	stable, rest := r.Prompt[:split], r.Prompt[split:]
	if strings.TrimSpace(stable) == "" || strings.TrimSpace(rest) == "" { // a blank block is refused
		return []object{{"type": "text", "text": r.Prompt}}
	}
	return []object{cachedBlock(stable), {"type": "text", "text": rest}}
}

func cachedBlock(text string) object {
	return object{"type": "text", "text": text, "cache_control": object{"type": "ephemeral"}}
}
