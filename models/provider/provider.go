// Package provider reaches Ollama, OpenAI-compatible servers, Gemini and
// Anthropic, as a [models.Model].
//
// Ollama is reached through its own library. The others take one request each, which
// is made here: their makers' libraries would triple the time to build Tapir.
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

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/models"
)

const (
	// The default caps on output. Hosted models count their thinking against it.
	ollamaOutput  = 1024
	hostedOutput  = 4096
	thinkerOutput = 16384 // for a hosted model that is asked to think at length

	// cacheSurcharge is what Anthropic adds to the price of input that it writes to its cache.
	cacheSurcharge = 0.25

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
	sight   atomic.Uint32
	sleep   func(context.Context, time.Duration) error
}

// backend is one maker's protocol.
type backend interface {
	chat(context.Context, question) (answer, error)
	features() features
}

// question is a request, ready to send.
type question struct {
	models.Request
	jpeg  []byte
	use   features
	named models.Effort // the user's, which is never stepped down from

	constrained bool
}

// effort is what to ask for, or empty to leave it to the server.
func (q question) effort() models.Effort {
	switch {
	case q.use&noEffort != 0:
		return models.NoEffort
	case q.use&lowEffort != 0:
		return models.LowEffort
	case q.named == models.DefaultEffort:
		return ""
	}
	return q.named
}

// answer is a reply, with how much of its input was read from a cache, and written to one.
type answer struct {
	models.Reply
	cacheRead, cacheWritten int
}

// Open prepares a model. It sends nothing but the model's name, and that only
// to Ollama, so the caller can check [Client.Traits] before any data goes out.
// The error for a model that Ollama lacks wraps a [*MissingError].
func Open(ctx context.Context, spec models.Spec) (*Client, error) {
	server, err := locate(spec)
	if err != nil {
		return nil, err
	}
	c := &Client{spec: spec, server: server, sleep: pause.For}
	c.traits = models.Traits{Name: string(spec.Provider) + ":" + spec.Name, Context: spec.Context, Vision: true}
	switch spec.Provider {
	case models.Ollama:
		o := newOllama(server, spec.Name)
		if err := c.retry(ctx, func() error { return o.describe(ctx, &c.traits, spec.Effort) }); err != nil {
			return nil, c.explain(ctx, err)
		}
		c.backend, c.spec.MaxOutput = o, cmp.Or(spec.MaxOutput, min(ollamaOutput, c.traits.Context/4))
	case models.Anthropic:
		c.backend = newAnthropic(server, spec.Name)
	default:
		c.backend = newOpenAI(server, spec.Name)
	}
	if spec.Context > 0 { // vLLM refuses a request whose prompt and cap together exceed the context
		c.spec.MaxOutput = cmp.Or(c.spec.MaxOutput, min(hostedOutput, max(spec.Context/8, min(ollamaOutput, spec.Context/4))))
	}
	if spec.Effort == models.MediumEffort || spec.Effort == models.HighEffort {
		c.spec.MaxOutput = cmp.Or(c.spec.MaxOutput, thinkerOutput)
	}
	c.traits.Local = *cmp.Or(spec.Local, &c.traits.Local)
	c.traits.Vision = *cmp.Or(spec.Vision, &c.traits.Vision)
	c.traits.Constrained = *cmp.Or(spec.Constrain, &c.traits.Constrained)
	if told := spec.Vision != nil || spec.Provider == models.Ollama; told && c.traits.Vision {
		c.sight.Store(sighted)
	}
	return c, nil
}

// Traits says what the model can do, and whether it is local. Only Ollama can
// be asked whether a model sees, so any other does until it has refused an image.
func (c *Client) Traits() models.Traits {
	traits := c.traits
	traits.Vision = traits.Vision && c.sight.Load() != blind
	return traits
}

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
	if r.Image != nil && c.sight.Load() == blind {
		return models.Reply{}, c.blindError("")
	}
	q, err := c.prepare(r)
	if err != nil {
		return models.Reply{}, err
	}
	got, err := c.stepDown(ctx, q)
	got.Usage = c.priced(got)
	if refuses, used := c.refusesImages(ctx, q, err); refuses {
		c.sight.Store(blind)
		return models.Reply{Usage: used}, c.blindError(err.Error())
	}
	if err != nil {
		return models.Reply{Usage: got.Usage}, c.explain(ctx, err) // a refusal is paid for too
	}
	if r.Image != nil {
		c.sight.Store(sighted)
	}
	got.Text = reply.Spoken(got.Text)
	zerolog.Ctx(ctx).Debug().Str("model", c.traits.Name).Int("in", got.InputTokens).Int("cached", got.cacheRead).Int("out", got.OutputTokens).Msg("model replied")
	return got.Reply, nil
}

func (c *Client) prepare(r models.Request) (question, error) {
	q := question{Request: r, use: c.backend.features() &^ features(c.refused.Load()), named: c.spec.Effort, constrained: c.traits.Constrained}
	q.MaxTokens = cmp.Or(r.MaxTokens, c.spec.MaxOutput, hostedOutput)
	if q.named != "" {
		q.use &^= noEffort | lowEffort
	}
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

// priced is what an answer used, with its cost.
func (c *Client) priced(a answer) models.Usage {
	input := float64(a.InputTokens-a.cacheRead) + cacheSurcharge*float64(a.cacheWritten)
	cached := float64(a.cacheRead) * cmp.Or(c.spec.CachedPrice, c.spec.InputPrice)
	a.Cost = (input*c.spec.InputPrice + cached + float64(a.OutputTokens)*c.spec.OutputPrice) / 1e6
	return a.Usage
}

// toolCall writes back a call that the server parsed out of the reply, as
// servers do for Qwen's family even when no tools were offered.
func toolCall(name, arguments string) string {
	return fmt.Sprintf("\n<tool_call>{\"name\":%q,\"arguments\":%s}</tool_call>", name, arguments)
}

// shown is an address without the credentials that it may hold.
func shown(u *url.URL) string { return u.Scheme + "://" + u.Host }
