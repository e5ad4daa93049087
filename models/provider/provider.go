// Package provider reaches Ollama, OpenAI-compatible servers, Gemini and
// Anthropic, each through its maker's library, as a [models.Model].
package provider

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image/jpeg"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/internal/model/reply"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/models"
)

const (
	// The default caps on output. Hosted models count their thinking against it.
	ollamaOutput = 1024
	hostedOutput = 4096

	// patience bounds one request, with room for a large model on a CPU.
	patience = 10 * time.Minute
)

// Client is an open model. It retries what may pass, and stops sending a
// parameter that the server refuses. It is safe for concurrent use.
type Client struct {
	spec    models.Spec
	server  server
	backend backend
	traits  models.Traits

	refused atomic.Uint32 // features
	sleep   func(context.Context, time.Duration) error
}

// backend is one maker's protocol.
type backend interface {
	chat(context.Context, question) (models.Reply, error)
	features() features
}

// question is a request, ready to send.
type question struct {
	models.Request
	jpeg []byte
	use  features
}

// Open prepares a model. It sends nothing but the model's name, and that only
// to Ollama, so the caller can check [Client.Traits] before any data goes out.
// The error for a model that Ollama lacks wraps a [*MissingError].
func Open(ctx context.Context, spec models.Spec) (*Client, error) {
	server, err := locate(spec)
	if err != nil {
		return nil, err
	}
	c := &Client{spec: spec, server: server, sleep: sleep}
	c.traits = models.Traits{Name: string(spec.Provider) + ":" + spec.Name, Context: spec.Context, Vision: true}
	switch spec.Provider {
	case models.Ollama:
		o := newOllama(server, spec.Name)
		if err := c.retry(ctx, func() error { return o.describe(ctx, &c.traits) }); err != nil {
			return nil, c.explain(ctx, err)
		}
		c.backend, c.spec.MaxOutput = o, cmp.Or(spec.MaxOutput, min(ollamaOutput, c.traits.Context/4))
	case models.Anthropic:
		c.backend = newAnthropic(server, spec.Name)
	case models.OpenAI:
		c.traits.Vision = seesByName(spec.Name)
		fallthrough
	default:
		c.backend = newOpenAI(server, spec.Name)
	}
	if spec.Context > 0 { // vLLM refuses a request whose prompt and cap together exceed the context
		c.spec.MaxOutput = cmp.Or(c.spec.MaxOutput, min(hostedOutput, max(spec.Context/8, min(ollamaOutput, spec.Context/4))))
	}
	c.traits.Local = *cmp.Or(spec.Local, &c.traits.Local)
	c.traits.Vision = *cmp.Or(spec.Vision, &c.traits.Vision)
	return c, nil
}

// Traits says what the model can do, and whether it is local.
func (c *Client) Traits() models.Traits { return c.traits }

// Warm returns once an Ollama model is in memory, however long that takes.
// Other models need no warming.
func (c *Client) Warm(ctx context.Context) error {
	if o, ok := c.backend.(*ollama); ok {
		if err := c.retry(ctx, func() error { return o.load(ctx) }); err != nil {
			return c.explain(ctx, err)
		}
	}
	return nil
}

// Generate implements [models.Model].
func (c *Client) Generate(ctx context.Context, r models.Request) (models.Reply, error) {
	q, err := c.prepare(r)
	if err != nil {
		return models.Reply{}, err
	}
	answer, err := c.stepDown(ctx, q)
	answer.Cost = (float64(answer.InputTokens)*c.spec.InputPrice + float64(answer.OutputTokens)*c.spec.OutputPrice) / 1e6
	if err != nil {
		return models.Reply{Usage: answer.Usage}, c.explain(ctx, err) // a refusal is paid for too
	}
	answer.Text = reply.Spoken(answer.Text)
	zerolog.Ctx(ctx).Debug().Str("model", c.traits.Name).Int("in", answer.InputTokens).Int("out", answer.OutputTokens).Msg("model replied")
	return answer, nil
}

func (c *Client) prepare(r models.Request) (question, error) {
	q := question{Request: r, use: c.backend.features() &^ features(c.refused.Load())}
	q.MaxTokens = cmp.Or(r.MaxTokens, c.spec.MaxOutput, hostedOutput)
	if r.Schema == nil {
		q.use &^= schema | jsonMode
	}
	if r.Image != nil {
		var data bytes.Buffer
		if err := jpeg.Encode(&data, r.Image, &jpeg.Options{Quality: 90}); err != nil {
			return q, problem.New(problem.Model, "encoding the image for %s: %w", c.traits.Name, err)
		}
		q.jpeg = data.Bytes()
	}
	return q, nil
}

// stepDown asks, with fewer features each time that the server refuses one. They
// are given up for good only once that has helped.
func (c *Client) stepDown(ctx context.Context, q question) (answer models.Reply, err error) {
	for dropped := features(0); ; {
		err = c.retry(ctx, func() (err error) {
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			answer, err = c.backend.chat(ctx, q)
			return err
		})
		if err == nil {
			c.refused.Or(uint32(dropped))
			return answer, nil
		}
		culprit := blame(err, q.use)
		if culprit == 0 {
			return answer, err
		}
		zerolog.Ctx(ctx).Debug().Str("model", c.traits.Name).Uint32("feature", uint32(culprit)).Msg("stepping down")
		q.use, dropped = q.use&^culprit, dropped|culprit
	}
}

// toolCall writes back a call that the server parsed out of the reply, as
// servers do for Qwen's family even when no tools were offered.
func toolCall(name, arguments string) string {
	return fmt.Sprintf("\n<tool_call>{\"name\":%q,\"arguments\":%s}</tool_call>", name, arguments)
}

// shown is an address without the credentials that it may hold.
func shown(u *url.URL) string { return u.Scheme + "://" + u.Host }
