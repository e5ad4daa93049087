package modeltest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg" // what clients may send
	_ "image/png"
	"io"
	"net/http"
	"slices"
	"strings"
)

type object = map[string]any

// protocol is one maker's way to ask and answer.
type protocol interface {
	// read fills r from a body, or returns what the server does instead of asking the script.
	read(body []byte, r *Request) *Reply
	answer(Request, Reply) (lines []object)
	failure(message string) object
}

func refuse(status int, format string, args ...any) *Reply {
	return &Reply{Status: status, Text: fmt.Sprintf(format, args...)}
}

func (s *Server) chat(p protocol) http.HandlerFunc {
	return func(w http.ResponseWriter, h *http.Request) {
		r := Request{Header: h.Header}
		var reply Reply
		if body, err := io.ReadAll(h.Body); err != nil || json.Unmarshal(body, &r.Body) != nil {
			reply = *refuse(http.StatusBadRequest, "the body is not JSON")
		} else if instead := p.read(body, &r); instead != nil {
			reply = *instead
		} else {
			reply = s.ask(r)
		}
		if reply.RetryAfter != "" {
			w.Header().Set("Retry-After", reply.RetryAfter)
		}
		switch {
		case reply.Drop:
			panic(http.ErrAbortHandler)
		case reply.Hang:
			select {
			case <-h.Context().Done():
			case <-s.closing:
			}
		case reply.Raw != "":
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(max(reply.Status, http.StatusOK))
			_, _ = io.WriteString(w, reply.Raw) // as in send
		case reply.Status != 0:
			send(w, reply.Status, p.failure(reply.Text))
		default:
			send(w, http.StatusOK, p.answer(r, reply)...)
		}
	}
}

func send(w http.ResponseWriter, status int, lines ...object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	for _, line := range lines {
		_ = json.NewEncoder(w).Encode(line) // a client that left is the test's business
	}
}

// strictly decodes a body, refusing fields that v lacks.
func strictly(body []byte, v any) *Reply {
	d := json.NewDecoder(bytes.NewReader(body))
	d.DisallowUnknownFields()
	if err := d.Decode(v); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return nil
}

// attach decodes an image, which must be of mediaType if that is given.
func (r *Request) attach(mediaType, data string) *Reply {
	img, format, err := image.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err != nil || mediaType != "" && mediaType != "image/"+format {
		return refuse(http.StatusBadRequest, "invalid base64 data")
	}
	r.Image = img
	return nil
}

func (r *Request) say(role, text string) {
	if role == "system" {
		r.System += text
	} else {
		r.Prompt += text
	}
}

// portable refuses a schema that the hosted APIs' strict modes would.
func portable(raw json.RawMessage) *Reply {
	if raw == nil {
		return nil
	}
	var schema struct {
		Properties           map[string]any
		Required             []string
		AdditionalProperties *bool
	}
	if json.Unmarshal(raw, &schema) != nil || schema.AdditionalProperties == nil || *schema.AdditionalProperties {
		return refuse(http.StatusBadRequest, "Invalid schema: 'additionalProperties' must be false")
	}
	for key := range schema.Properties {
		if !slices.Contains(schema.Required, key) {
			return refuse(http.StatusBadRequest, "Invalid schema: 'required' must include %q", key)
		}
	}
	return nil
}

func either(cut bool, yes, no string) string {
	if cut {
		return yes
	}
	return no
}
