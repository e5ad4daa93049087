// Package models is the one small interface to a language model. Package
// provider, below it, puts Ollama, OpenAI-compatible servers and Anthropic behind
// it, so that a program which brings its own model links none of their libraries.
package models

import (
	"context"
	"encoding/json"
	"errors"
	"image"
)

// Model answers requests. It is safe for concurrent use.
type Model interface {
	Generate(context.Context, Request) (Reply, error)
}

// ErrBlind is in the chain of the error for a request with an image, from a model
// that was taken to see and doesn't. Such a request is never answered without its
// image: the caller words it again, as for a model whose [Traits] have no Vision.
var ErrBlind = errors.New("takes no images")

// Request is one question to a model.
type Request struct {
	System    string
	Prompt    string
	Image     image.Image     // optional; sent at the size that it has
	Schema    json.RawMessage // optional JSON Schema of the reply
	MaxTokens int             // 0 for the model's configured cap

	// Stable is how many bytes at the start of Prompt the next requests will
	// repeat. A server that caches only what it is told to is told of them.
	Stable int
}

// Reply is a model's answer, without its thinking.
type Reply struct {
	Text string
	Cut  bool // it reached the cap on output
	Usage
}

// Usage is what a request used.
type Usage struct {
	InputTokens, OutputTokens int
	Cost                      float64 // 0 unless the config gives prices
}

// Traits is what callers need to know about a model. The zero value is a remote
// model that can't see.
type Traits struct {
	Name    string
	Local   bool // what it is sent stays on this machine
	Vision  bool
	Context int // tokens that a request and its reply must fit in; 0 if ample

	// Constrained says that the model is too small to compose a step. It gets a short
	// prompt, and a schema that allows only what is possible on the screen.
	Constrained bool
}
