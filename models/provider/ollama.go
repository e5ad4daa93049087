package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/models"
)

// ollamaContext is what prompts are budgeted to. Ollama's own default depends on
// the machine: 4096 cuts a prompt, and 262144 exhausts memory. It never varies,
// because a change reloads the model.
const ollamaContext = 8192

// smallModel is the count of parameters below which a model chooses its steps, and doesn't compose them.
const smallModel = 3e9

const unloadPatience = 30 * time.Second

type ollama struct {
	api      *api.Client
	name     string
	loopback bool

	context int
	cloud   bool
	think   *api.ThinkValue
}

func newOllama(s server, name string) *ollama {
	return &ollama{api: api.NewClient(s.url, &http.Client{Transport: transport{bearer: s.key}}), name: name, loopback: s.loopback()}
}

// describe asks the server what the model is.
func (o *ollama) describe(ctx context.Context, t *models.Traits, effort models.Effort) error {
	info, err := o.api.Show(ctx, &api.ShowRequest{Model: o.name})
	imitation := lacksRoute(err) // it may be a proxy, so its models aren't local
	if imitation {
		info = &api.ShowResponse{}
	} else if err != nil {
		return err
	}
	if !chats(info) {
		return problem.New(problem.Model, "the Ollama model %q can't chat", o.name).Try("Use one that can, such as %s.", Recommended)
	}
	o.cloud = cloudName(o.name) || info.RemoteHost != "" || info.RemoteModel != ""
	t.Local = o.loopback && !o.cloud && !imitation
	t.Vision = slices.Contains(info.Capabilities, model.CapabilityVision)
	parameters, _ := info.ModelInfo["general.parameter_count"].(float64)
	t.Constrained = parameters > 0 && parameters < smallModel
	t.Context = cmp.Or(t.Context, ollamaContext)
	if most, _ := info.ModelInfo[fmt.Sprint(info.ModelInfo["general.architecture"], ".context_length")].(float64); most > 0 {
		t.Context = min(t.Context, int(most))
	}
	o.context = t.Context
	o.think = thinkFor(info, effort)
	return nil
}

// thinkFor is the nearest that a model comes to an effort. Most only think or don't.
func thinkFor(info *api.ShowResponse, effort models.Effort) *api.ThinkValue {
	least := effort == "" || effort == models.NoEffort
	switch {
	case effort == models.DefaultEffort:
		return nil
	case least && !info.Thinking.Supports(false) && info.Thinking.Supports("low"):
		return &api.ThinkValue{Value: "low"} // gpt-oss takes false for its default, which is medium
	case !least && info.Thinking.Supports(string(effort)):
		return &api.ThinkValue{Value: string(effort)}
	}
	return &api.ThinkValue{Value: !least && slices.Contains(info.Capabilities, model.CapabilityThinking)}
}

// lacksRoute reports whether a server imitates only part of Ollama.
func lacksRoute(err error) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && (e.status == http.StatusNotFound && !e.mentions("model") || e.status == http.StatusMethodNotAllowed)
}

// chats gives an old server, which lists no capabilities, the benefit of the doubt.
func chats(info *api.ShowResponse) bool {
	return len(info.Capabilities) == 0 || slices.Contains(info.Capabilities, model.CapabilityCompletion)
}

// cloudName reports whether Ollama passes a model of this name on to ollama.com.
func cloudName(name string) bool {
	name = strings.ToLower(strings.TrimSpace(name))
	return strings.HasSuffix(name, ":cloud") || strings.HasSuffix(name, "-cloud") && strings.Contains(name, ":")
}

func (*ollama) features() features { return schema | jsonMode }

func (o *ollama) request() *api.ChatRequest {
	return &api.ChatRequest{
		Model: o.name,
		// Qwen's calls are parsed out of the text though no tools are offered, and
		// only a streamed reply then keeps them.
		Stream: new(true),
		Think:  o.think,
		// Otherwise a long prompt silently loses its start.
		Truncate: new(false),
		Shift:    new(false),
		Options:  map[string]any{"num_ctx": o.context, "temperature": 0},
	}
}

// load is a completion with no prompt, so that every chat in a server's log is a
// model call. Its settings are the chats', or the first of them would reload.
func (o *ollama) load(ctx context.Context) error {
	if o.cloud {
		return nil
	}
	chat := o.request()
	request := &api.GenerateRequest{Model: chat.Model, Stream: new(false), Think: chat.Think, Shift: chat.Shift, Options: chat.Options}
	if err := o.api.Generate(ctx, request, func(api.GenerateResponse) error { return nil }); !lacksRoute(err) {
		return err
	}
	return nil
}

func (o *ollama) chat(ctx context.Context, q question) (answer, error) {
	request := o.request()
	request.Options["num_predict"] = q.MaxTokens
	if q.constrained { // its reply copies the end of its prompt, which Ollama penalises by default
		request.Options["repeat_penalty"] = 1
	}
	if q.System != "" {
		request.Messages = []api.Message{{Role: "system", Content: q.System}}
	}
	user := api.Message{Role: "user", Content: q.Prompt}
	if q.jpeg != nil {
		user.Images = []api.ImageData{q.jpeg}
	}
	request.Messages = append(request.Messages, user)
	if q.use&schema != 0 {
		request.Format = q.Schema
	} else if q.use&jsonMode != 0 {
		request.Format = json.RawMessage(`"json"`)
	}

	got, err := o.gather(ctx, request)
	if garbled(err) {
		o.unload(ctx)
		return answer{}, ctx.Err() // with no text, the model is asked again in other words
	}
	return answer{Reply: got}, err
}

func (o *ollama) gather(ctx context.Context, request *api.ChatRequest) (answer models.Reply, err error) {
	var begun, done, understood bool
	err = o.api.Chat(ctx, request, func(part api.ChatResponse) error {
		answer.Text += part.Message.Content
		for _, call := range part.Message.ToolCalls {
			answer.Text += toolCall(call.Function.Name, call.Function.Arguments.String())
		}
		understood = understood || part.Message.Role != "" || answer.Text != ""
		begun, done, answer.Cut = true, part.Done, part.DoneReason == "length"
		answer.InputTokens, answer.OutputTokens = part.PromptEvalCount, part.EvalCount
		return nil
	})
	switch {
	case err != nil && begun: // it is too late for a status by then
		err = &statusError{status: http.StatusInternalServerError, message: err.Error()}
	case err == nil && begun && !understood:
		err = errors.New("its answer is of an unknown shape, not a chat of Ollama's")
	case err == nil && !done:
		err = fmt.Errorf("the reply stopped half way: %w", io.ErrUnexpectedEOF)
	}
	return answer, err
}

// garbled reports whether Ollama failed over what the model wrote: a call that
// its JSON or XML parser refuses, or one token without end. At temperature 0 the
// same request would fail the same way.
func garbled(err error) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && e.status == http.StatusInternalServerError && (e.message == io.EOF.Error() || e.mentions(
		"token repeat limit", "error parsing tool call", "invalid character", "unexpected end of json",
		"cannot unmarshal", "xml syntax error", "expected element type"))
}

// unload drops the model from memory. In Ollama 0.24 a request that its parser
// failed keeps the model's one slot, and the next would wait for ever. If this
// fails, that request says so.
func (o *ollama) unload(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, unloadPatience)
	defer cancel()
	request := &api.GenerateRequest{Model: o.name, Stream: new(false), KeepAlive: &api.Duration{}}
	if o.cloud || o.api.Generate(ctx, request, func(api.GenerateResponse) error { return nil }) != nil {
		return
	}
	// It answers before the model has gone, and a request in between would keep it.
	for {
		running, err := o.api.ListRunning(ctx)
		if err != nil || !slices.ContainsFunc(running.Models, o.leaving) || pause.For(ctx, 50*time.Millisecond) != nil {
			return
		}
	}
}

// leaving also holds for a model that has been due to go for a moment under
// another name, since tags with the same weights share a runner.
func (o *ollama) leaving(m api.ProcessModelResponse) bool {
	return model.ParseName(m.Name).EqualFold(model.ParseName(o.name)) || m.ExpiresAt.Before(time.Now())
}
