package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg" // the formats that agents send
	_ "image/png"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/pause"
)

// A script is a model's reply to its nth request, in one agent's dialect. The
// tree is the phone's true one, which stands in for seeing the screenshot.
type script func(n int, prompt, tree string) (string, error)

// An aside answers the requests that ask for no move, which it knows by their schema.
type aside struct {
	key      string // of the schema
	reply    string
	learning bool // it is asked once the agent has given its answer
}

// model is an OpenAI-compatible server that takes the same time over every
// reply, however many are asked for at once.
type model struct {
	script script
	asides []aside
	delay  time.Duration
	tree   func() string
	trace  func(format string, args ...any)

	mu    sync.Mutex
	calls []call
	moves int
	err   error
}

type call struct {
	asked, answered time.Time
	tokens          int
	learning        bool
}

type chatRequest struct {
	Stream         bool
	Messages       []struct{ Content json.RawMessage }
	Tools          json.RawMessage
	ResponseFormat json.RawMessage `json:"response_format"`
}

// read counts tokens one way for all: four characters of text, tools or schema
// make one, and so does each 32 by 32 patch of an image, as in Qwen3-VL.
func (r chatRequest) read() (prompt string, tokens int, err error) {
	for _, m := range r.Messages {
		var text string
		if json.Unmarshal(m.Content, &text) == nil {
			prompt += text
			continue
		}
		var parts []struct {
			Text     string
			ImageURL struct{ URL string } `json:"image_url"`
		}
		if err := json.Unmarshal(m.Content, &parts); err != nil {
			return "", 0, err
		}
		for _, part := range parts {
			prompt += part.Text
			if _, data, ok := strings.Cut(part.ImageURL.URL, ";base64,"); ok {
				size, _, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
				if err != nil {
					return "", 0, err
				}
				tokens += size.Width * size.Height / (32 * 32)
			}
		}
	}
	return prompt, tokens + (utf8.RuneCountInString(prompt)+len(r.Tools)+len(r.ResponseFormat))/4, nil
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	asked := time.Now()
	m.trace("model: %s %s", r.Method, r.URL)
	if err := m.answer(w, r, asked); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.err == nil {
			m.err = fmt.Errorf("model request %d: %w", len(m.calls)+1, err)
		}
	}
}

func (m *model) reply(request chatRequest, prompt string, c call) (reply string, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	asks := func(a aside) bool { return bytes.Contains(request.ResponseFormat, []byte(`"`+a.key+`":{`)) }
	if i := slices.IndexFunc(m.asides, asks); i >= 0 {
		reply, c.learning = m.asides[i].reply, m.asides[i].learning
	} else {
		reply, err = m.script(m.moves, prompt, m.tree())
		m.moves++
	}
	c.answered = time.Now()
	m.calls = append(m.calls, c)
	return reply, err
}

func (m *model) answer(w http.ResponseWriter, r *http.Request, asked time.Time) error {
	// This is also the agents' HTTP proxy, so a call home that honours it fails the heat.
	if r.URL.Host != "" || r.URL.Path != "/v1/chat/completions" {
		return fmt.Errorf("unexpected %s %s", r.Method, r.URL)
	}
	var request chatRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return err
	}
	prompt, tokens, err := request.read()
	if err != nil {
		return err
	}
	_ = pause.For(r.Context(), time.Until(asked.Add(m.delay)))
	reply, err := m.reply(request, prompt, call{asked: asked, tokens: tokens})
	if err != nil {
		return err
	}
	m.trace("model: %d tokens in, and out: %s", tokens, reply)

	type object = map[string]any
	key, kind, format, media := "message", "chat.completion", "%s", "application/json"
	if request.Stream {
		key, kind, format, media = "delta", "chat.completion.chunk", "data: %s\n\ndata: [DONE]\n\n", "text/event-stream"
	}
	body, err := json.Marshal(object{"id": "race", "object": kind, "created": asked.Unix(), "model": "scripted",
		"choices": []object{{"index": 0, "finish_reason": "stop", key: object{"role": "assistant", "content": reply}}},
		"usage":   object{"prompt_tokens": tokens, "completion_tokens": len(reply) / 4, "total_tokens": tokens + len(reply)/4}})
	w.Header().Set("Content-Type", media)
	fmt.Fprintf(w, format, body)
	return err
}
