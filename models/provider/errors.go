package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/models"
)

// MissingError says that Ollama lacks a model, which [Pull] may fetch.
type MissingError struct{ Name string }

func (e *MissingError) Error() string { return fmt.Sprintf("Ollama has no model %q", e.Name) }

// droppedError is the failure of a connection that had been made. Go exports no types
// for most of these, such as an HTTP/2 stream's reset, or an idle connection's end just as it is used.
type droppedError struct{ error }

func (e droppedError) Unwrap() error { return e.error }

// statusError is a server's refusal.
type statusError struct {
	status  int
	message string
	header  http.Header
}

func (e *statusError) Error() string { return fmt.Sprintf("%d %s", e.status, e.message) }

func (e *statusError) mentions(words ...string) bool {
	message := strings.ToLower(e.message)
	return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(message, w) })
}

// invalid reports whether the server found fault with the request itself.
func (e *statusError) invalid() bool {
	return e.status == http.StatusBadRequest || e.status == http.StatusUnprocessableEntity
}

// unknownShape is the error for a success whose body is not what was asked for. A gateway
// that has already sent status 200 reports its upstream's failure so, with the true status in it.
func unknownShape(body []byte, wanted string) error {
	var inside struct{ Error struct{ Code int } }
	if json.Unmarshal(body, &inside) == nil && inside.Error.Code >= http.StatusBadRequest && inside.Error.Code < 600 {
		return &statusError{status: inside.Error.Code, message: messageIn(body)}
	}
	return fmt.Errorf("its answer is of an unknown shape, not %s: %s", wanted, messageIn(body))
}

// trouble is a refusal that neither waiting nor stepping down will mend.
type trouble int

const (
	other trouble = iota
	badKey
	overflow
	outOfMemory
	noCredit
	noVision
)

func (e *statusError) trouble() trouble {
	switch {
	case e.status == http.StatusPaymentRequired || e.mentions("insufficient_quota", "credit balance"):
		return noCredit
	case e.status == http.StatusTooManyRequests:
		return other
	case e.status == http.StatusUnauthorized || e.status == http.StatusBadRequest && e.mentions("api key"):
		return badKey
	case e.mentions("context length", "context size", "context window", "prompt is too long"):
		return overflow
	case e.mentions("out of memory", "out of device memory", "more system memory", "not enough memory", "insufficient memory",
		"unable to allocate", "failed to allocate", "malloc failed", "allocation failed", "failed to reserve graph"):
		return outOfMemory
	case e.mentions("image input", "image_url", "multimodal", "support image"):
		return noVision
	}
	return other
}

// messageIn finds the words in an error's body, in any maker's form.
func messageIn(body []byte) string {
	var list []json.RawMessage // Gemini's
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var flat struct{ Error, Message, Detail string }
	var nested struct {
		Error struct {
			Message, Type string
			Metadata      struct{ Raw string } // OpenRouter's upstream's own words
		}
	}
	// Each fills what it can, and at least one has the wrong shape.
	_, _ = json.Unmarshal(body, &flat), json.Unmarshal(body, &nested)
	// Gemini names a short wait even when it is the day's quota that has run out.
	if nested.Error.Type == "insufficient_quota" || bytes.Contains(body, []byte("PerDayPerProject")) {
		return "insufficient_quota: " + nested.Error.Message
	}
	if upstream := nested.Error.Metadata.Raw; upstream != "" {
		return nested.Error.Message + ": " + messageIn([]byte(upstream))
	}
	return cmp.Or(nested.Error.Message, flat.Error, flat.Message, flat.Detail, string(body))
}

// explain turns a request's error into one for the user. It keeps none of the
// original, which may quote the key.
func (c *Client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if e, ok := errors.AsType[*problem.Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*statusError](err); ok {
		if e.status == http.StatusNotFound && c.spec.Provider == models.Ollama && e.mentions("model") {
			return problem.New(problem.Model, "%w", &MissingError{c.spec.Name}).Try("Fetch it with: ollama pull %s", c.spec.Name)
		}
		return problem.New(problem.Model, "%s answered %d: %s", c.traits.Name, e.status, c.server.clean(e.message)).Try("%s", c.remedy(e))
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	address := shown(c.server.url)
	if e, ok := errors.AsType[*net.OpError](err); ok && e.Op == "dial" {
		fault := problem.New(problem.Model, "can't reach %s at %s: %s", c.traits.Name, address, c.server.clean(e.Err.Error()))
		if c.spec.Provider == models.Ollama {
			return fault.Try("Start it with \"ollama serve\", or set OLLAMA_HOST.")
		}
		return fault.Try("Check the network, and that the server is running.")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return problem.New(problem.Model, "%s gave no reply in %v", c.traits.Name, patience).Try("Check the server, or use a smaller model.")
	}
	fault := problem.New(problem.Model, "no usable answer from %s at %s: %s", c.traits.Name, address, c.server.clean(err.Error()))
	if c.spec.Provider == models.OpenAI { // LM Studio answers 200 to a path that it lacks
		return fault.Try("Check the server's log, and its address, which usually ends in /v1.")
	}
	return fault.Try("Check the server's log, and that this is the right address for %s.", c.spec.Provider)
}

// blindError takes the server's words, if it has just refused an image.
func (c *Client) blindError(said string) error {
	if said != "" {
		said = " (" + c.server.clean(said) + ")"
	}
	return problem.New(problem.Model, "%s %w%s", c.traits.Name, models.ErrBlind, said).
		Try("Use a model that sees, or set vision: false for this one in config.yaml.")
}

func (c *Client) remedy(e *statusError) string {
	switch e.trouble() {
	case badKey:
		if c.server.keyVariable == "" {
			return "Set key_variable for this model in config.yaml, or sign in to the server."
		}
		return "Check the key in " + c.server.keyVariable + "."
	case overflow:
		return "The prompt doesn't fit. Set context for this model in config.yaml to what it can hold."
	case outOfMemory:
		return "Use a smaller model, or lower its context in config.yaml."
	case noCredit:
		return "Add credit to the account, or use another model."
	case noVision:
		return "If this model can't see, set vision: false for it in config.yaml."
	}
	switch wait, _ := retryAfter(e); {
	case wait > longestWait:
		return fmt.Sprintf("The server asks for a wait of %v. Try again then.", wait.Round(time.Second))
	case e.status == http.StatusTooManyRequests:
		return "It is still limiting requests. Try again later, or use another model."
	case e.status >= http.StatusInternalServerError:
		return "The server is failing or overloaded. Try again later."
	case e.status < http.StatusBadRequest:
		return "Redirects are not followed. Give the server's final address."
	case c.spec.Effort != "" && e.mentions("effort", "reasoning", "thinking"):
		return "Change this model's effort in config.yaml, or leave it out."
	case e.status == http.StatusNotFound:
		return "Check the model's name and the server's address; an OpenAI-compatible one usually ends in /v1."
	}
	return "Check this model's settings, and that the account may use it."
}

// clean makes a server's words one short line, with no key in it.
func (s server) clean(text string) string {
	if s.key != "" {
		text = strings.ReplaceAll(text, s.key, "[key]")
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	return fmt.Sprintf("%.300s", strings.Join(words, " "))
}

// declined takes the server's word for why, if it has one.
func declined(name, why string) error {
	remedy := "Reword the instruction, or use another model."
	if why == "reasoning_extraction" {
		remedy = "It won't write its reasoning into a reply. If the instruction, a tip or a prompt_file asks for that, take it out; otherwise use another model."
	}
	if why != "" {
		why = fmt.Sprintf(" (%.60q)", why)
	}
	return problem.New(problem.Model, "%s declined to answer%s", name, why).Try("%s", remedy)
}
