package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/models"
)

func load(t *testing.T, text string) (Config, string, error) {
	t.Helper()
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, File), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := Load(home)
	return c, home, err
}

func TestSettingsKeepWhatWasWritten(t *testing.T) {
	got, home, err := load(t, "\ufeffdevice: 0123456789\r\nmemory: off\r\nallow: send, pay\r\ntimeout: 90s\r\nactor: owl\r\n"+
		"models:\r\n  owl: {provider: openai, name: 1.50, local: true, space: 999, prompt_file: owl.txt}\r\n")
	want := Config{Device: "0123456789", Memory: "off", Allow: []string{"send", "pay"}, Timeout: 90 * time.Second, Actor: "owl", Models: map[string]Model{
		"owl": {Spec: models.Spec{Provider: models.OpenAI, Name: "1.50", Local: new(true)}, Space: "999", PromptFile: filepath.Join(home, "owl.txt")},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAConfigUnderAnotherNameIsRefused(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "config.yml"), []byte("local_only: true"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(home); problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), "config.yml is never read") {
		t.Errorf("got %v", err)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const model = "models:\n  m:\n    provider: openai\n    name: x\n    "
	for text, want := range map[string]string{
		"device: a\nmodell: b":                 `:2: unknown key "modell"` + "\n  " + `Did you mean "model"?`,
		"\nmemory: reed":                       `:2: memory can't be "reed"` + "\n  " + `Did you mean "read"?`,
		"allow: [pay, sned]":                   `:1: allow can't be "sned"`,
		"max_steps: -1":                        ":1: max_steps can't be negative",
		"\n\nmodel: olama:qwen3:8b":            `:3: unknown model "olama:qwen3:8b"` + "\n  " + `Did you mean "ollama:qwen3:8b"?`,
		"actor: none":                          `:1: unknown model "none"`,
		"models:\n  m:\n    name: x":           `:2: the model "m" has no provider`,
		model + "locall: true":                 `:5: unknown key "locall"`,
		model + "profile: uitars":              `:5: profile can't be "uitars"`,
		model + "base_url: localhost:8000":     ":5: base_url must begin",
		model + "key_variable: sk-secret-1234": ":5: key_variable must name",
	} {
		_, _, err := load(t, text)
		if problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), File+want) || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestATagKeepsItsColon(t *testing.T) {
	m, err := Config{}.Resolve("ollama:qwen3:8b")
	if err != nil || m.Provider != models.Ollama || m.Name != "qwen3:8b" {
		t.Errorf("got %+v, %v", m, err)
	}
	for _, name := range []string{"ollama", "openai: ", "qwen3:8b", ""} {
		if _, err := (Config{}).Resolve(name); problem.ClassOf(err) != problem.Usage {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestABareTagIsToldTheForms(t *testing.T) {
	if _, err := (Config{}).Resolve("llama3"); err == nil || !strings.Contains(err.Error(), "ollama:NAME") {
		t.Error(err)
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	for _, page := range []string{"reference/config.md", "guide/model.md"} {
		text, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", page))
		examples := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindAllSubmatch(text, -1)
		if len(examples) == 0 {
			t.Errorf("%s has no example: %v", page, err)
		}
		for _, example := range examples {
			if _, _, err := load(t, string(example[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func FuzzAConfigIsWholeOrAUsageError(f *testing.F) {
	f.Add("Allow: pay; send\ntimeout: 5m\nmax_cost: 1e3\nscreenshots: {keep_days: 0}\nmodel: m\nmodels:\n  m: {provider: openai, name: “a”, local: yes}\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, _, err := load(t, text)
		if err != nil && problem.ClassOf(err) != problem.Usage || c.MaxSteps < 0 || c.Timeout < 0 || !(c.MaxCost >= 0) {
			t.Errorf("got %+v, %v", c, err)
		}
	})
}
