package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
)

const (
	maxBody = 1 << 20 // the largest SOP, with JSON's escapes
	maxText = 10_000  // bytes of an instruction or an answer
)

// endpoint answers a request with a download, or a value to be sent as JSON.
type endpoint func(*http.Request) (any, error)

// download is a file to be saved. A report has a script of its own, which must not run where the token is.
type download []byte

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	value, err := e(r)
	if err != nil {
		writeError(w, err)
	} else if file, ok := value.(download); ok {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", "attachment")
		_, _ = w.Write(file)
	} else {
		writeJSON(w, http.StatusOK, value)
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the client has left
}

// refusal is an error that knows its HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

func writeError(w http.ResponseWriter, err error) {
	cause, remedy, _ := strings.Cut(err.Error(), "\n")
	writeJSON(w, statusOf(err), map[string]string{"error": cause, "remedy": strings.TrimSpace(remedy)})
}

func statusOf(err error) int {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status
	}
	_, failed := errors.AsType[lowlevel.Failure](err)
	switch class := problem.ClassOf(err); {
	case errors.Is(err, memory.ErrNotFound):
		return http.StatusNotFound
	case failed, errors.Is(err, lowlevel.ErrStale):
		return http.StatusConflict
	case class == problem.Usage:
		return http.StatusBadRequest
	case class == problem.Declined:
		return http.StatusForbidden
	case class == problem.Device, class == problem.Model:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// decode reads a body that is one JSON object, with no field that T lacks.
func decode[T any](r *http.Request) (value T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&value); err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return value, nil
		} else if err == nil {
			err = errors.New("more follows the object")
		}
	}
	return value, refuse(http.StatusBadRequest, "the request is not the JSON object that %s takes: %w", r.URL.Path, err)
}

func checkLength(what, text string) error {
	if len(text) > maxText {
		return refuse(http.StatusRequestEntityTooLarge, "the %s is over %d bytes", what, maxText)
	}
	return nil
}
