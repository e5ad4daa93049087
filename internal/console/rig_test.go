package console

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

const patience = 90 * time.Second // before a wait counts as a hang

// rig is a served console on a virtual phone.
type rig struct {
	*simtest.Phone
	t       *testing.T
	console *Console
	url     string
	home    string
}

func newRig(t *testing.T, o agent.Options) *rig {
	t.Helper()
	small := apps.New(apps.Seed(time.Now()), apps.Options{Size: image.Pt(540, 1200)})
	return rigOn(t, simtest.Direct(t, android.Options{Display: small}), o)
}

func rigOn(t *testing.T, p *simtest.Phone, o agent.Options) *rig {
	t.Helper()
	o.Server, o.Device, o.Home, o.Model = p.Addr, p.Serial, cmp.Or(o.Home, t.TempDir()), "builtin"
	c, err := Open(context.Background(), o)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(c)
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
		server.Close()
	})
	return &rig{p, t, c, server.URL, o.Home}
}

// planning gives the console a local model that answers with these plans.
func planning(plans ...string) agent.Options {
	return agent.Options{Own: agent.Parts{Model: modeltest.Say(plans...), Traits: models.Traits{Name: "scripted", Local: true}}}
}

func (r *rig) policy(text string) {
	if err := os.WriteFile(filepath.Join(r.home, "policy.yaml"), []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

type object = map[string]any

// request has the token. A string is sent as it is, and any other body as JSON.
func (r *rig) request(route string, body any) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	data, _ := json.Marshal(body)
	if text, ok := body.(string); ok {
		data = []byte(text)
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	r.t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, method, r.url+path, bytes.NewReader(data))
	if err != nil {
		r.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+r.console.Token)
	return request
}

func (r *rig) send(want int, request *http.Request) string {
	r.t.Helper()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	var body []byte
	if response.Header.Get("Content-Type") != "text/event-stream" {
		body, _ = io.ReadAll(response.Body)
	}
	if response.StatusCode != want {
		r.t.Fatalf("%s %s: got %d %s, want %d", request.Method, request.URL.Path, response.StatusCode, body, want)
	}
	return string(body)
}

// call requires a status, and returns the body.
func (r *rig) call(want int, route string, body any) string {
	r.t.Helper()
	return r.send(want, r.request(route, body))
}

// await reads the stream, from its start, up to the first event that holds text.
func (r *rig) await(text string) string {
	r.t.Helper()
	return r.awaitAfter("0", text)
}

func (r *rig) awaitAfter(seq, text string) string {
	r.t.Helper()
	request := r.request("GET /api/events", nil)
	request.Header.Set("Last-Event-ID", seq)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	var seen []string
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			if seen = append(seen, data); strings.Contains(data, text) {
				return data
			}
		}
	}
	r.t.Fatalf("no event has %s:\n%s", text, strings.Join(seen, "\n"))
	return ""
}

func (r *rig) ends(want agent.Outcome) {
	r.t.Helper()
	if result := r.await(`"event":"result"`); !strings.Contains(result, `"outcome":"`+string(want)) {
		r.t.Fatalf("got %s, want %s", result, want)
	}
}

// question waits for one, and returns the route that answers it.
func (r *rig) question() string {
	r.t.Helper()
	r.await(`"question":{`)
	return "POST /api/questions/" + r.console.snapshot().Question.ID
}

func (r *rig) screen() view {
	r.t.Helper()
	f, err := r.console.frame(r.console.snapshot().Screen)
	if err != nil {
		r.t.Fatal(err)
	}
	return f.view()
}

func (r *rig) find(label string) element {
	r.t.Helper()
	for _, e := range r.screen().Elements {
		if e.Control && strings.HasPrefix(e.Label, label) {
			return e
		}
	}
	r.t.Fatalf("no %q in %+v", label, r.screen().Elements)
	return element{}
}

func (r *rig) byHand(want int, action object) string {
	r.t.Helper()
	action["screen"] = r.console.snapshot().Screen
	return r.call(want, "POST /api/hand/actions", action)
}

func (r *rig) tap(want int, label string) string {
	r.t.Helper()
	return r.byHand(want, object{"verb": "tap", "at": r.find(label).At})
}

func (r *rig) effects(want int) {
	r.t.Helper()
	if got := r.Apps.State().Effects; len(got) != want {
		r.t.Fatalf("the phone has the effects %+v, want %d", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in: %s", part, text)
		}
	}
}
