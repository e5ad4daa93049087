package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http/httptrace"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/daemon"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/models/provider"
)

// serveOllama starts a real Ollama of the test's own, with the models that
// .ci/tools/ollama.sh converted, and points OLLAMA_HOST at it.
func serveOllama(t *testing.T) {
	program, folder := testenv.Program(t, "ollama"), os.Getenv("TAPIR_TEST_MODELS")
	if folder == "" {
		testenv.Missing(t, "the models of .ci/tools/ollama.sh in TAPIR_TEST_MODELS")
	}
	home := t.TempDir()
	ollama := func(ctx context.Context, addr string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Env = append(os.Environ(), "OLLAMA_HOST="+addr, "HOME="+home, "OLLAMA_MODELS="+filepath.Join(home, "models"), "OLLAMA_NO_CLOUD=1")
		return cmd
	}
	server, err := daemon.Start(daemon.Options{
		Command: func(addr string) *exec.Cmd { return ollama(context.Background(), addr, "serve") },
		Ready:   func(ctx context.Context, addr string) error { return ollama(ctx, addr, "list").Run() },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Interrupt)
	t.Setenv("OLLAMA_HOST", server.Addr)
	asQwen := filepath.Join(home, "Modelfile")
	if err := os.WriteFile(asQwen, []byte("FROM smollm2\nPARSER qwen3-vl-instruct\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, model := range [][2]string{
		{"smollm2", filepath.Join(folder, "smollm2", "Modelfile")}, {"smolvlm", filepath.Join(folder, "smolvlm", "Modelfile")}, {"as-qwen", asQwen},
	} {
		if out, err := ollama(t.Context(), server.Addr, "create", model[0], "-f", model[1]).CombinedOutput(); err != nil {
			t.Fatalf("importing %s: %v\n%s", model[0], err, out)
		}
	}
}

func openReal(t *testing.T, name string) *provider.Client {
	t.Helper()
	c, err := provider.Open(t.Context(), models.Spec{Provider: models.Ollama, Name: name})
	if err == nil {
		err = c.Warm(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestRealOllama(t *testing.T) {
	serveOllama(t)
	text := openReal(t, "smollm2")

	t.Run("says what the model is", func(t *testing.T) {
		if got, want := text.Traits(), (models.Traits{Name: "ollama:smollm2", Local: true, Context: 8192, Constrained: true}); got != want {
			t.Errorf("got %+v", got)
		}
		if spec, ok := provider.Pick(t.Context()); ok {
			t.Errorf("picked %s, which is too small to plan", spec.Name)
		}
	})
	t.Run("honours a schema", func(t *testing.T) { honoursASchema(t, text) })
	t.Run("keeps to the choices", func(t *testing.T) { keepsToTheChoices(t, text) })
	t.Run("goes on after a call that Qwen's parser refused, and hands back one that it took", func(t *testing.T) {
		qwen := openReal(t, "as-qwen")
		for _, c := range [][2]string{{"{]", ""}, {"{}", `<tool_call>{"name":"","arguments":{}}</tool_call>`}} {
			call, want := c[0], c[1]
			// The schema makes the model write the call.
			schema := json.RawMessage(`{"type":"string","enum":["<tool_call>` + call + `</tool_call>"]}`)
			got, err := qwen.Generate(t.Context(), models.Request{Prompt: "Go.", Schema: schema, MaxTokens: 64})
			if err != nil || strings.Trim(got.Text, "\"\n ") != want {
				t.Errorf("%s: got %+v, %v", call, got, err)
			}
		}
	})
	t.Run("caps the output", func(t *testing.T) {
		if got, err := text.Generate(t.Context(), models.Request{Prompt: "Tell a long story.", MaxTokens: 3}); err != nil || !got.Cut || got.OutputTokens != 3 {
			t.Errorf("got %+v, %v", got, err)
		}
	})
	t.Run("refuses a prompt that overflows", func(t *testing.T) {
		_, err := text.Generate(t.Context(), models.Request{System: "Be brief.", Prompt: strings.Repeat("one two ", 5000)})
		if problem.ClassOf(err) != problem.Model || !strings.Contains(err.Error(), "doesn't fit") {
			t.Error(err)
		}
	})
	t.Run("names a missing model", func(t *testing.T) {
		_, err := provider.Open(t.Context(), models.Spec{Provider: models.Ollama, Name: "absent:1b"})
		if _, ok := errors.AsType[*provider.MissingError](err); !ok {
			t.Error(err)
		}
	})
	t.Run("is free again after a cancelled request", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { time.AfterFunc(50*time.Millisecond, cancel) }})
		if _, err := text.Generate(ctx, models.Request{Prompt: strings.Repeat("Tell a long story. ", 200)}); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		if _, err := text.Generate(t.Context(), models.Request{Prompt: "Hello", MaxTokens: 1}); err != nil {
			t.Error(err)
		}
	})
	t.Run("drives the loop", drivesTheLoop)
	t.Run("shows a model the image", func(t *testing.T) {
		sighted := openReal(t, "smolvlm")
		got, err := sighted.Generate(t.Context(), aboutGreen())
		if err != nil || !sighted.Traits().Vision || !strings.Contains(strings.ToLower(got.Text), "green") {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

// drivesTheLoop doesn't expect so small a model to succeed. It expects each level
// to be asked and to answer in its schema, and the outcome to be true.
func drivesTheLoop(t *testing.T) {
	phone, home := simtest.New(t), t.TempDir()
	config := "models:\n  small: {provider: ollama, name: smollm2, max_output: 160}\n"
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	a, err := agent.Open(t.Context(), agent.Options{Server: phone.Addr, Device: phone.Serial, Home: home, Model: "small", Memory: "off", MaxSteps: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	said := map[string]string{}
	note := func(e agent.Event) {
		if e.Type == "model" {
			t.Logf("%s: %s", e.Role, e.Reply)
			said[e.Role] = strings.Join(strings.Fields(e.Reply), "")
		}
	}
	for _, task := range []agent.Task{{Instruction: "I want the dark theme", OnEvent: note}, {Subgoals: []string{"bring up the app with the cog"}, OnEvent: note}} {
		result, _ := a.Run(t.Context(), task) // the outcome says what the error does
		t.Logf("%+v", result)
		if result.ModelCalls == 0 || result.InputTokens == 0 || task.Instruction != "" && result.Outcome == agent.Done && !phone.Apps.State().Settings.DarkTheme {
			t.Errorf("got %+v", result)
		}
	}
	if !strings.HasPrefix(said["planner"], `{"thought":`) || !strings.HasPrefix(said["actor"], `{"action":`) {
		t.Errorf("the levels answered %q", said)
	}
}
