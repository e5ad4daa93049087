package provider

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/models"
)

func TestOnlyANonCloudOllamaModelIsLocal(t *testing.T) {
	s := modeltest.Start(t, modeltest.Say(""), []modeltest.Tag{
		{Name: "a"}, {Name: "word-cloud"}, {Name: "a:Cloud"}, {Name: "a:120b-cloud"}, {Name: "alias", RemoteHost: "https://cloud.invalid"},
	}...)
	s.Setenv(t)
	for spec, want := range map[models.Spec]bool{
		{Provider: models.Ollama, Name: "a"}:                    true,
		{Provider: models.Ollama, Name: "word-cloud"}:           true,
		{Provider: models.Ollama, Name: "a:Cloud"}:              false,
		{Provider: models.Ollama, Name: "a:120b-cloud"}:         false,
		{Provider: models.Ollama, Name: "alias"}:                false,
		{Provider: models.Ollama, Name: "a", Local: new(false)}: false,
		{Provider: models.OpenAI, Name: "a"}:                    false,
		{Provider: models.Anthropic, Name: "a"}:                 false,
		{Provider: models.OpenAI, Name: "a", Local: new(true)}:  true,
	} {
		if c, err := Open(t.Context(), spec); err != nil || c.Traits().Local != want {
			t.Errorf("%+v: %v, want local %v", spec, err, want)
		}
	}
	if len(s.Requests()) != 0 {
		t.Error("opening sent a prompt")
	}
}

func TestLoopbackIsJudgedByTheAddressAlone(t *testing.T) {
	for host, want := range map[string]bool{
		"": true, "0.0.0.0": true, ":8080": true, "[::]:1": true, "[::1]": true, "localhost:1": true,
		"192.0.2.1": false, "localhost.invalid": false, "127.0.0.1.invalid": false,
	} {
		t.Setenv("OLLAMA_HOST", host)
		if s, err := locate(models.Spec{Provider: models.Ollama, Name: "m"}); err != nil || s.loopback() != want {
			t.Errorf("%q: %v, %v", host, s.url, err)
		}
	}
	if got := shown(&url.URL{Scheme: "https", User: url.UserPassword("a", "b"), Host: "h", RawQuery: "key=c"}); got != "https://h" {
		t.Error(got)
	}
}

func TestOllamaIsLoadedAsItWillBeAskedAndNeverCutsAPrompt(t *testing.T) {
	r := open(t, models.Ollama, modeltest.Say("yes"))
	if err := r.Warm(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Generate(t.Context(), models.Request{Prompt: strings.Repeat("word", 6000)}); err != nil {
		t.Fatal(err)
	}
	for _, body := range []map[string]any{r.Loads()[0], r.Requests()[0].Body} {
		if body["options"].(map[string]any)["num_ctx"] != 8192.0 || body["shift"] != false || body["think"] != false {
			t.Errorf("sent %v", body["options"])
		}
	}
	_, err := r.Generate(t.Context(), models.Request{Prompt: strings.Repeat("word", 9000)})
	wantError(t, err, "doesn't fit")
}

func TestAConstrainedModelIsFreeToRepeatItsPrompt(t *testing.T) {
	s := modeltest.Start(t, modeltest.Say("yes"), modeltest.Tag{Name: "a"})
	for constrain, want := range map[bool]any{true: 1.0, false: nil} {
		c, err := Open(t.Context(), models.Spec{Provider: models.Ollama, Name: "a", BaseURL: s.URL, Constrain: &constrain})
		if err == nil {
			_, err = c.Generate(t.Context(), models.Request{Prompt: "Go."})
		}
		if err != nil {
			t.Fatal(err)
		}
		sent := s.Requests()[len(s.Requests())-1].Body["options"].(map[string]any)
		if sent["repeat_penalty"] != want || c.Traits().Constrained != constrain {
			t.Errorf("constrained %t: sent %v", constrain, sent)
		}
	}
}

func TestAModelThatMustThinkIsAskedToThinkLittle(t *testing.T) {
	thinks := []string{"completion", "thinking"}
	s := modeltest.Start(t, modeltest.Say("yes"),
		modeltest.Tag{Name: "must", Capabilities: thinks, Thinking: []any{"low", "medium", "high"}},
		modeltest.Tag{Name: "may", Capabilities: thinks, Thinking: []any{false, "low", "high"}})
	for name, want := range map[string]any{"must": "low", "may": false} {
		c, err := Open(t.Context(), models.Spec{Provider: models.Ollama, Name: name, BaseURL: s.URL})
		if err == nil {
			_, err = c.Generate(t.Context(), asked)
		}
		if sent := s.Requests(); err != nil || sent[len(sent)-1].Body["think"] != want {
			t.Errorf("%s: %v, %+v", name, err, sent)
		}
	}
}

// halfWay is a stream that has begun, and so has the status 200, and then fails.
func halfWay(message string) modeltest.Reply {
	return modeltest.Reply{Raw: `{"message":{"content":"Action: tap"}}` + "\n" + `{"error":"` + message + `"}`}
}

func TestAFailureHalfWayIsRetried(t *testing.T) {
	r := open(t, models.Ollama, modeltest.Play(halfWay("the runner has stopped"), modeltest.Reply{Text: "yes"}))
	if got, err := r.Generate(t.Context(), asked); got.Text != "yes" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhatOllamaCannotParseIsTheModelsFaultAndNotTheServers(t *testing.T) {
	for _, failure := range []modeltest.Reply{
		halfWay("invalid character ']' after object key:value pair"), halfWay("EOF"),
		halfWay("XML syntax error on line 4"), {Status: 500, Text: "prediction aborted, token repeat limit reached"},
	} {
		r := open(t, models.Ollama, modeltest.Play(failure))
		if got, err := r.Generate(t.Context(), asked); got.Text != "" || err != nil || len(r.Requests()) != 1 {
			t.Errorf("%+v: got %+v, %v after %d requests", failure, got, err, len(r.Requests()))
		}
		if loads := r.Loads(); len(loads) != 1 || loads[0]["keep_alive"] != "0s" {
			t.Errorf("%+v: the model was not unloaded: %v", failure, loads)
		}
	}
}

func TestAMissingModelCanBePulled(t *testing.T) {
	modeltest.Start(t, modeltest.Say("")).Setenv(t)
	spec := models.Spec{Provider: models.Ollama, Name: "new"}
	_, err := Open(t.Context(), spec)
	if missing, ok := errors.AsType[*MissingError](err); !ok || missing.Name != "new" {
		t.Fatal(err)
	}
	var last Progress
	if err := Pull(t.Context(), spec, func(p Progress) { last = p }); err != nil || last != (Progress{"success", 1000, 1000}) {
		t.Errorf("%+v, %v", last, err)
	}
	if _, err := Open(t.Context(), spec); err != nil {
		t.Error(err)
	}
	spec.Name = "no-such"
	wantError(t, Pull(t.Context(), spec, func(Progress) {}), "does not exist")
}

func TestPickTakesALocalModelThatCanPlan(t *testing.T) {
	unsuitable := []modeltest.Tag{
		{Name: "big:cloud", Size: "12B"}, {Name: "alias", Size: "12B", RemoteHost: "https://cloud.invalid"},
		{Name: "embed", Size: "8B", Capabilities: []string{"embedding"}}, {Name: "tiny", Size: "134.52M"}, {Name: "ui-tars", Size: "7B"},
	}
	sees := []string{"completion", "vision"}
	for want, tags := range map[string][]modeltest.Tag{
		"":       nil,
		"text":   {{Name: "small", Size: "1.7B", Capabilities: sees}, {Name: "text", Size: "8B"}, {Name: "huge", Size: "120B"}},
		"seeing": {{Name: "text", Size: "14B"}, {Name: "seeing", Size: "8.8B", Capabilities: sees}},
	} {
		modeltest.Start(t, modeltest.Say(""), append(tags, unsuitable...)...).Setenv(t)
		if spec, ok := Pick(t.Context()); spec.Name != want || ok != (want != "") {
			t.Errorf("got %q, want %q", spec.Name, want)
		}
	}
}
