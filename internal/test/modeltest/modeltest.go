// Package modeltest is a scripted model server. It speaks the HTTP protocols of
// Ollama, OpenAI and Anthropic, and refuses what they refuse.
package modeltest

import (
	"context"
	"encoding/json"
	"image"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tapir/tapir/models"
)

// Key is the API key that the server accepts.
const Key = "sk-scripted-0123456789"

// Request is a question that reached the server.
type Request struct {
	Provider       models.Provider
	Model          string
	System, Prompt string
	Image          image.Image
	Schema         json.RawMessage
	MaxTokens      int
	Stable         int    // bytes of Prompt that it asked to have cached
	Effort         string // as a hosted API was asked

	Body   map[string]any // as it was sent
	Header http.Header
}

// Asks reports whether the request's schema has a key: "status" for the
// planner, "action" for the actor.
func (r Request) Asks(key string) bool {
	var schema struct{ Properties map[string]any }
	return json.Unmarshal(r.Schema, &schema) == nil && schema.Properties[key] != nil
}

// Reply is what the server does about a request.
type Reply struct {
	Text     string
	Thinking string
	ToolCall string // the JSON arguments of a mobile_use call that the server parsed out
	Cut      bool   // stopped at the cap on output

	Status     int    // an HTTP error, with Text as its message
	RetryAfter string // that header, with Status
	Raw        string // the whole body, in place of the protocol's
	Drop       bool   // close the connection without a word
	Hang       bool   // say nothing until the client leaves
}

// Script answers requests, one at a time.
type Script func(Request) Reply

// Say is a script of these texts in order, and then the last for ever.
func Say(texts ...string) Script {
	replies := make([]Reply, len(texts))
	for i, text := range texts {
		replies[i].Text = text
	}
	return Play(replies...)
}

// Play is a script of these replies in order, and then the last for ever.
func Play(replies ...Reply) Script {
	var asked atomic.Int64
	return func(Request) Reply { return replies[min(int(asked.Add(1)), len(replies))-1] }
}

// Generate makes a script a model, for tests that need no HTTP.
func (s Script) Generate(_ context.Context, r models.Request) (models.Reply, error) {
	request := Request{System: r.System, Prompt: r.Prompt, Image: r.Image, Schema: r.Schema, MaxTokens: r.MaxTokens, Stable: r.Stable}
	reply := s(request)
	in, out := tokens(request, reply)
	return models.Reply{Text: reply.Text, Cut: reply.Cut, Usage: models.Usage{InputTokens: in, OutputTokens: out}}, nil
}

func tokens(r Request, reply Reply) (in, out int) {
	return (len(r.System)+len(r.Prompt))/4 + 1, (len(reply.Text)+len(reply.Thinking))/4 + 1
}

// Tag is a model that the Ollama server has.
type Tag struct {
	Name         string
	Capabilities []string // "completion" if empty
	Thinking     []any    // what "think" can be: true, false or levels
	Size         string   // such as "8.2B"
	Context      int      // 32768 if zero
	RemoteHost   string   // set for an alias of a cloud model
}

// Server is a running scripted server.
type Server struct {
	URL  string
	Like Make // whose chat completions these are; set it before the first request

	script   Script
	mu       sync.Mutex
	tags     []Tag
	requests []Request
	loads    []map[string]any
	closing  chan struct{}
}

// Start serves a script on loopback until the test ends. With no tags, Ollama
// has one text model, "scripted". The other protocols serve any name.
func Start(t testing.TB, script Script, tags ...Tag) *Server {
	if len(tags) == 0 {
		tags = []Tag{{Name: "scripted", Size: "8B"}}
	}
	s := &Server{script: script, tags: tags, closing: make(chan struct{})}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/tags", s.list)
	mux.HandleFunc("POST /api/show", s.show)
	mux.HandleFunc("POST /api/pull", s.pull)
	mux.HandleFunc("POST /api/generate", s.load)
	mux.HandleFunc("POST /api/chat", s.chat(ollama{s}))
	mux.HandleFunc("POST /v1/chat/completions", s.chat(openAI{s}))
	mux.HandleFunc("POST /chat/completions", s.withoutV1)
	mux.HandleFunc("POST /v1/messages", s.chat(anthropic{}))
	server := httptest.NewServer(mux)
	s.URL = server.URL
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	return s
}

// Env returns the variables that point every provider here.
func (s *Server) Env() map[string]string {
	return map[string]string{
		"OLLAMA_HOST":     s.URL,
		"OPENAI_BASE_URL": s.URL + "/v1", "OPENAI_API_KEY": Key,
		"ANTHROPIC_BASE_URL": s.URL, "ANTHROPIC_API_KEY": Key,
		"GEMINI_BASE_URL": s.URL + "/v1", "GEMINI_API_KEY": Key,
	}
}

// Setenv sets [Server.Env] for a test.
func (s *Server) Setenv(t testing.TB) {
	for name, value := range s.Env() {
		t.Setenv(name, value)
	}
}

// Requests returns the questions that the script was asked.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Loads returns the bodies of the requests that only asked Ollama to load a model.
func (s *Server) Loads() []map[string]any {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.loads)
}

func (s *Server) ask(r Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	return s.script(r)
}
