package androidworld

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
)

const (
	// patience is long because the server does one thing at a time, and some tasks take minutes to set up.
	patience = 10 * time.Minute
	maxReply = 256 << 20 // a screenshot is about 30 MB
)

// client is the URL of one AndroidWorld server.
type client string

func isPlainAddress(u *url.URL) bool {
	isWeb := u.Scheme == "http" || u.Scheme == "https"
	hasExtras := u.User != nil || u.RawQuery != "" || u.Fragment != ""
	return isWeb && u.Hostname() != "" && !hasExtras
}

func newClient(address string) (client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || !isPlainAddress(u) {
		return "", problem.New(problem.Usage, "--server needs an address, with no password or query").Try("Write it like http://127.0.0.1:5000.")
	}
	return client(strings.TrimRight(u.String(), "/")), nil
}

// refusal is an HTTP error. The server says only 500 for any exception, whatever its cause.
type refusal struct {
	status int
	body   string
}

func (r refusal) Error() string { return fmt.Sprintf("it answered %d %s", r.status, r.body) }

func refused(err error, status int) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && r.status == status
}

// call takes a route such as "POST /reset". Parameters go in the query even on a POST.
func (c client) call(ctx context.Context, route string, query url.Values, body any, read func(io.Reader) error) error {
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := c.send(bounded, route, query, body, read)
	if err == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	return problem.New(problem.Device, "the AndroidWorld server at %s failed %s: %w", c, route, err).
		Try("See its log. After a start it takes up to ten minutes to answer.")
}

func (c client) send(ctx context.Context, route string, query url.Values, body any, read func(io.Reader) error) error {
	method, path, _ := strings.Cut(route, " ")
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, string(c)+path, &payload)
	if err != nil {
		return err
	}
	// Uvicorn drops a connection after five idle seconds, and a POST that meets that can't be sent again.
	request.Close, request.URL.RawQuery = true, query.Encode()
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	direct := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := direct.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		said, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return refusal{response.StatusCode, fold.Clean(string(said))}
	}
	return read(io.LimitReader(response.Body, maxReply))
}

// field reads one key of a reply, which must be there.
func field[T any](key string, into *T) func(io.Reader) error {
	return func(r io.Reader) error {
		var reply map[string]json.RawMessage
		if err := json.NewDecoder(r).Decode(&reply); err != nil {
			return err
		}
		if reply[key] == nil || string(reply[key]) == "null" {
			return fmt.Errorf("its reply has no %q", key)
		}
		return json.Unmarshal(reply[key], into)
	}
}

// order is a call whose reply says only that it worked.
func (c client) order(ctx context.Context, route string, query url.Values, body any) error {
	return c.call(ctx, route, query, body, field("status", new(string)))
}

func (c client) health(ctx context.Context) error { return c.order(ctx, "GET /health", nil, nil) }

func (c client) reset(ctx context.Context, goHome bool) error {
	return c.order(ctx, "POST /reset", url.Values{"go_home": {strconv.FormatBool(goHome)}}, nil)
}

// action has only the keys that the server takes: any other fails.
type action struct {
	Type      string `json:"action_type"`
	X         *int   `json:"x,omitempty"`
	Y         *int   `json:"y,omitempty"`
	Text      string `json:"text,omitempty"`
	Direction string `json:"direction,omitempty"`
	App       string `json:"app_name,omitempty"`
	Clear     bool   `json:"clear_text,omitempty"`
}

func (c client) execute(ctx context.Context, a action) error {
	return c.order(ctx, "POST /execute_action", nil, a)
}

// instance names a task's first instance, which is the only one that the official runner makes.
func instance(name string) url.Values { return url.Values{"task_type": {name}, "task_idx": {"0"}} }
