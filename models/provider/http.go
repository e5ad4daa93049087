package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
)

// object is JSON to send. A schema inside it stays raw, since a model writes its
// reply in the order of the schema's keys.
type object = map[string]any

// post sends a request as JSON, and returns the answer's body. It fills what it can of
// reply: servers differ in the types of fields that don't matter here, so it is the
// caller who knows whether enough was there.
func post(ctx context.Context, via transport, address *url.URL, header http.Header, request object, reply any) ([]byte, error) {
	data, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"tapir"}}
	maps.Copy(r.Header, header)
	response, err := (&http.Client{Transport: via}).Do(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	_ = json.Unmarshal(body, reply)
	return body, err
}

// block is one part of a reply's content.
type block struct{ Type, Text string }

// textOf joins the text of a reply, without its thinking.
func textOf(blocks []block) (text string) {
	for _, b := range blocks {
		if b.Type == "text" {
			text += b.Text
		}
	}
	return text
}

// maxBody bounds a response, except the stream of a pull's progress.
const maxBody = 16 << 20

// transport makes every server fail alike: any status but success is a
// *statusError. That includes redirects, which could carry a local model's
// prompt off the machine.
type transport struct{ bearer string }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	r = r.Clone(httptrace.WithClientTrace(r.Context(), trace))
	if t.bearer != "" {
		r.Header.Set("Authorization", "Bearer "+t.bearer)
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil && connected.Load() {
		return nil, droppedError{err}
	} else if err != nil {
		return nil, err
	}
	succeeded := response.StatusCode < http.StatusMultipleChoices
	if succeeded && strings.HasSuffix(r.URL.Path, "/api/pull") {
		return response, nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBody))
	if !succeeded { // the status is the news; the body is a bonus
		return nil, &statusError{status: response.StatusCode, message: messageIn(body), header: response.Header}
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, err
	} else if err != nil {
		return nil, droppedError{err}
	}
	// Ollama's library reads JSON by the line, and proxies may indent it.
	var line bytes.Buffer
	if json.Compact(&line, body) == nil {
		body = line.Bytes()
	}
	plain := *response
	plain.Body, plain.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return &plain, nil
}
