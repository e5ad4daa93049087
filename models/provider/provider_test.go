package provider

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

var asked = models.Request{System: "rules", Prompt: "question", Schema: json.RawMessage(dialect.Schema)}

// rig is a client of a scripted server, which notes its waits and doesn't make them.
type rig struct {
	*Client
	*modeltest.Server
	waits []time.Duration
}

func open(t *testing.T, p models.Provider, script modeltest.Script) *rig {
	t.Helper()
	r := &rig{Server: modeltest.Start(t, script, modeltest.Tag{Name: "m", Capabilities: []string{"completion", "vision"}})}
	r.Setenv(t)
	if name := usuals[p].urlVariable; name != "" && r.Env()[name] == "" {
		t.Fatalf("modeltest doesn't set %s, so this would ask the real server", name)
	}
	var err error
	if r.Client, err = Open(t.Context(), models.Spec{Provider: p, Name: "m", InputPrice: 2, OutputPrice: 10}); err != nil {
		t.Fatal(err)
	}
	r.sleep = func(_ context.Context, d time.Duration) error { r.waits = append(r.waits, d); return nil }
	return r
}

func each(t *testing.T, test func(*testing.T, models.Provider)) {
	for p := range usuals {
		t.Run(string(p), func(t *testing.T) { test(t, p) })
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if problem.ClassOf(err) != problem.Model || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a model error with %q", err, words)
	}
}

func TestEachProviderCanBeNamedAndIsInTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/guide/model.md")
	if err != nil {
		t.Fatal(err)
	}
	for p, u := range usuals {
		if _, err := (config.Config{}).Resolve(string(p) + ":m"); err != nil {
			t.Error(err)
		}
		for _, name := range []string{string(p) + ":", u.urlVariable, u.keyVariable} {
			if !strings.Contains(string(page), "`"+name) {
				t.Errorf("the table of providers lacks %s", name)
			}
		}
	}
}

func TestTheCapOnOutputLeavesASmallContextToThePrompt(t *testing.T) {
	for size, want := range map[int]int{0: 4096, 4096: 1024, 8192: 1024, 128000: 4096} {
		modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
			if r.MaxTokens != want {
				t.Errorf("in a context of %d the cap is %d", size, r.MaxTokens)
			}
			return modeltest.Reply{Text: "yes"}
		}).Setenv(t)
		c, err := Open(t.Context(), models.Spec{Provider: models.OpenAI, Name: "m", Context: size})
		if err == nil {
			_, err = c.Generate(t.Context(), asked)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestARequestArrivesWholeAndItsReplyLosesItsThinking(t *testing.T) {
	each(t, func(t *testing.T, p models.Provider) {
		r := open(t, p, modeltest.Play(modeltest.Reply{Text: "<think>hm</think>yes", Thinking: "well", Cut: true}))
		request := asked
		request.Image = image.NewRGBA(image.Rect(0, 0, 28, 56))
		got, err := r.Generate(t.Context(), request)
		if want := (models.Reply{Text: "yes", Cut: true, Usage: models.Usage{InputTokens: 4, OutputTokens: 7, Cost: 78e-6}}); got != want || err != nil {
			t.Fatalf("got %+v, %v", got, err)
		}
		sent := r.Requests()[0]
		if sent.System != "rules" || sent.Prompt != "question" || string(sent.Schema) != dialect.Schema || sent.MaxTokens == 0 || sent.Image.Bounds() != request.Image.Bounds() {
			t.Errorf("sent %+v", sent)
		}
	})
}

func TestRetryAfterIsObeyed(t *testing.T) {
	each(t, func(t *testing.T, p models.Provider) {
		busy := modeltest.Reply{Status: 429, RetryAfter: "7", Text: "slow down"}
		r := open(t, p, modeltest.Play(busy, busy, modeltest.Reply{Text: "yes"}, busy))
		if got, err := r.Generate(t.Context(), asked); got.Text != "yes" || !slices.Equal(r.waits, []time.Duration{7 * time.Second, 7 * time.Second}) {
			t.Errorf("got %+v, %v after %v", got, err, r.waits)
		}
		_, err := r.Generate(t.Context(), asked)
		wantError(t, err, "429: slow down")
	})
}

func TestGeminisWaitIsReadFromItsMessageUnlessTheDaysQuotaIsSpent(t *testing.T) {
	spent := func(quota string) modeltest.Reply {
		return modeltest.Reply{Status: 429, Raw: `[{"error":{"message":"Quota exceeded.\nPlease retry in 37.5s.","details":[{"violations":[{"quotaId":"` + quota + `"}]}]}}]`}
	}
	r := open(t, models.Gemini, modeltest.Play(spent("RequestsPerMinutePerProject"), modeltest.Reply{Text: "yes"}, spent("RequestsPerDayPerProject")))
	if _, err := r.Generate(t.Context(), asked); err != nil {
		t.Fatal(err)
	}
	_, err := r.Generate(t.Context(), asked)
	if wantError(t, err, "Add credit"); !slices.Equal(r.waits, []time.Duration{37500 * time.Millisecond}) {
		t.Errorf("waited %v", r.waits)
	}
}

func TestOnlyOpenAIIsToldToStoreNothingAndNewerGeminisKeepTheirTemperature(t *testing.T) {
	for _, c := range []struct {
		host, name         string
		store, temperature bool
	}{
		{"api.openai.com", "gpt-4.1", true, true},
		{"generativelanguage.googleapis.com", "gemini-2.5-flash", false, true},
		{"generativelanguage.googleapis.com", "gemini-flash-latest", false, false},
		{"openrouter.ai", "google/gemini-3.1-pro", false, false},
	} {
		o := newOpenAI(server{url: &url.URL{Scheme: "https", Host: c.host}}, c.name)
		body, err := json.Marshal(o.request(question{Request: asked, use: o.features()}))
		if err != nil || strings.Contains(string(body), `"store":false`) != c.store || strings.Contains(string(body), `"temperature"`) != c.temperature {
			t.Errorf("%+v: %s, %v", c, body, err)
		}
	}
}

func TestClaudesOtherWaysToStopAreUnderstood(t *testing.T) {
	r := open(t, models.Anthropic, modeltest.Play(
		modeltest.Reply{Raw: `{"content":[{"type":"text","text":"y"}],"stop_reason":"model_context_window_exceeded"}`},
		modeltest.Reply{Raw: `{"content":[],"stop_reason":"refusal","stop_details":{"type":"refusal","category":"cyber"}}`},
	))
	if got, err := r.Generate(t.Context(), asked); !got.Cut {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err := r.Generate(t.Context(), asked)
	wantError(t, err, `declined to answer ("cyber")`)
}

func TestADroppedConnectionAndAnOverloadAreRetried(t *testing.T) {
	each(t, func(t *testing.T, p models.Provider) {
		r := open(t, p, modeltest.Play(modeltest.Reply{Drop: true}, modeltest.Reply{Status: 529}, modeltest.Reply{Text: "yes"}))
		if got, err := r.Generate(t.Context(), asked); got.Text != "yes" {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestAnHTTP2StreamThatIsResetIsRetried(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2: // after the status
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
		_, _ = w.Write([]byte(`{"choices":[{"message":{"content":"yes"}}]}`))
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	defer func(usual http.RoundTripper) { http.DefaultTransport = usual }(http.DefaultTransport)
	http.DefaultTransport = server.Client().Transport

	c, err := Open(t.Context(), models.Spec{Provider: models.OpenAI, Name: "m", BaseURL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	c.sleep = func(context.Context, time.Duration) error { return nil }
	if got, err := c.Generate(t.Context(), asked); got.Text != "yes" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhatWaitingCannotMendFailsAtOnceWithItsRemedy(t *testing.T) {
	each(t, func(t *testing.T, p models.Provider) {
		for want, fault := range map[string]modeltest.Reply{
			"bad key [key]":     {Status: 401, Text: "bad key " + modeltest.Key},
			"Set context":       {Status: 400, Text: "prompt is too long: 9000 tokens"},
			"smaller model":     {Status: 500, Text: "model requires more system memory"},
			"lower its context": {Status: 500, Text: "llama-server: cudaMalloc failed"},
			"Add credit":        {Status: 429, Raw: `{"error":{"message":"Check your plan","type":"insufficient_quota"}}`},
			"wait of 1h":        {Status: 429, RetryAfter: "3600"},
			"vision: false":     {Status: 400, Text: "m is not a multimodal model"},
			"403: no [31m way":  {Status: 403, Raw: `[{"error":{"message":"no\u001b[31m\nway"}}]`},
			"Redirects":         {Status: 307},
			"no usable answer":  {Raw: "<html>"},
		} {
			r := open(t, p, modeltest.Play(fault))
			r.server.key = modeltest.Key
			_, err := r.Generate(t.Context(), asked)
			if wantError(t, err, want); len(r.Requests()) != 1 {
				t.Errorf("%s: asked %d times", want, len(r.Requests()))
			}
		}
	})
}

func TestAReplyThatIsNotWholeIsAnError(t *testing.T) {
	for p, raw := range map[models.Provider]string{
		models.Ollama:    `{"message":{"content":"{}"},"done":false}`,
		models.OpenAI:    `{"error":{"message":"upstream failed"}}`,
		models.Gemini:    `null`,
		models.Anthropic: `{"content":[],"stop_reason":"refusal"}`,
	} {
		_, err := open(t, p, modeltest.Play(modeltest.Reply{Raw: raw})).Generate(t.Context(), asked)
		wantError(t, err, "m ")
	}
}

func TestARefusedSchemaIsGivenUpOnce(t *testing.T) {
	each(t, func(t *testing.T, p models.Provider) {
		r := open(t, p, func(r modeltest.Request) modeltest.Reply {
			if r.Asks("action") {
				return modeltest.Reply{Status: 400, Text: "not supported"}
			}
			return modeltest.Reply{Text: "yes"}
		})
		var first int
		for range 2 {
			first = len(r.Requests())
			if _, err := r.Generate(t.Context(), asked); err != nil {
				t.Fatal(err)
			}
		}
		if sent := r.Requests(); len(sent) != first+1 || sent[first].Effort != sent[0].Effort {
			t.Errorf("asked %+v", sent)
		}
	})
}

func TestEachRefusedParameterIsSteppedDown(t *testing.T) {
	r := open(t, models.OpenAI, func(r modeltest.Request) modeltest.Reply {
		for _, name := range []string{"max_tokens", "temperature", "response_format"} {
			if r.Body[name] != nil {
				return modeltest.Reply{Status: 400, Text: "Unsupported parameter: " + name}
			}
		}
		return modeltest.Reply{Text: "yes"}
	})
	_, err := r.Generate(t.Context(), asked)
	if sent := r.Requests(); err != nil || len(sent) != 5 || sent[4].MaxTokens != hostedOutput {
		t.Errorf("%v after %+v", err, sent)
	}
}

func TestAnUnrelatedRefusalDoesNotCostTheSchema(t *testing.T) {
	no := modeltest.Reply{Status: 400, Text: "odd"}
	r := open(t, models.OpenAI, modeltest.Play(no, no, no, no, no, modeltest.Reply{Text: "yes"}))
	_, err := r.Generate(t.Context(), asked)
	wantError(t, err, "odd")
	if _, err = r.Generate(t.Context(), asked); err != nil || r.Requests()[5].Schema == nil {
		t.Errorf("%v after %+v", err, r.Requests())
	}
}

func TestCancellingEndsAHungRequest(t *testing.T) {
	each(t, func(t *testing.T, p models.Provider) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r := open(t, p, func(modeltest.Request) modeltest.Reply { cancel(); return modeltest.Reply{Hang: true} })
		if _, err := r.Generate(ctx, asked); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	})
}

func TestACallThatTheServerParsedOutIsPutBack(t *testing.T) {
	for _, p := range []models.Provider{models.Ollama, models.OpenAI} {
		got, _ := open(t, p, modeltest.Play(modeltest.Reply{ToolCall: `{"action":"click","coordinate":[5,6]}`})).Generate(t.Context(), asked)
		if call, err := dialect.ForModel("qwen3-vl").Read(got.Text); err != nil || *call.At != (dialect.Point{X: 5, Y: 6}) {
			t.Errorf("%s: %q, %v", p, got.Text, err)
		}
	}
}

func TestAKeyGoesOnlyToItsOwnServer(t *testing.T) {
	r := open(t, models.OpenAI, modeltest.Say("yes"))
	for variable, want := range map[string]string{"": "", "OPENAI_API_KEY": "Bearer " + modeltest.Key} {
		c, err := Open(t.Context(), models.Spec{Provider: models.OpenAI, Name: "m", BaseURL: r.URL + "/v1", KeyVariable: variable})
		if err == nil {
			_, err = c.Generate(t.Context(), asked)
		}
		if sent := r.Requests(); err != nil || sent[len(sent)-1].Header.Get("Authorization") != want {
			t.Errorf("with %q: %v, %+v", variable, err, sent)
		}
	}
	t.Setenv("TAPIR_TEST_KEY", "")
	_, err := Open(t.Context(), models.Spec{Provider: models.OpenAI, Name: "m", KeyVariable: "TAPIR_TEST_KEY"})
	wantError(t, err, "Set TAPIR_TEST_KEY")
}

func TestAServerThatIsDownIsNamed(t *testing.T) {
	down := httptest.NewServer(http.NotFoundHandler())
	down.Close()
	t.Setenv("OLLAMA_HOST", down.URL)
	_, err := Open(t.Context(), models.Spec{Provider: models.Ollama, Name: "m"})
	wantError(t, err, "ollama serve")
	if spec, ok := Pick(t.Context()); ok {
		t.Errorf("picked %+v", spec)
	}
}

func TestPlainServersAreUnderstood(t *testing.T) {
	for name, c := range map[string]struct {
		provider models.Provider
		body     string
	}{
		"indented":      {models.Ollama, "{\n \"message\": {\"content\": \"{}\"},\n \"done\": true\n}"},
		"streamed":      {models.Ollama, `{"message":{"content":"{"}}` + "\n" + `{"message":{"content":"}"},"done":true}`},
		"no usage":      {models.OpenAI, `{"choices":[{"message":{"content":"{}"}}]}`},
		"parts":         {models.OpenAI, `{"choices":[{"message":{"content":[{"type":"thinking","text":"hm"},{"type":"text","text":"{}"}]}}]}`},
		"only the text": {models.Anthropic, `{"content":[{"type":"text","text":"{}"}]}`},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api/show" {
				http.NotFound(w, r)
				return
			}
			_, _ = w.Write([]byte(c.body)) // as text/plain
		}))
		t.Cleanup(server.Close)
		client, err := Open(t.Context(), models.Spec{Provider: c.provider, Name: "m", BaseURL: server.URL})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, err := client.Generate(t.Context(), asked); err != nil || got.Text != "{}" || client.Traits().Local {
			t.Errorf("%s: got %+v, %v, as %+v", name, got, err, client.Traits())
		}
	}
}
