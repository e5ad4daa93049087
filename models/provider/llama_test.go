package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/test/daemon"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/models/provider"
)

// serveLlama starts llama.cpp's server on one of the models that .ci/tools/ollama.sh
// converted, and opens it under a name that says nothing of what it can do.
func serveLlama(t *testing.T, model string, args ...string) *provider.Client {
	program, folder := testenv.Program(t, "llama-server"), os.Getenv("TAPIR_TEST_MODELS")
	if folder == "" {
		testenv.Missing(t, "the models of .ci/tools/ollama.sh in TAPIR_TEST_MODELS")
	}
	server, err := daemon.Start(daemon.Options{
		Command: func(addr string) *exec.Cmd {
			host, port, _ := net.SplitHostPort(addr)
			usual := []string{"--host", host, "--port", port, "--model", "text.gguf", "--ctx-size", "1024", "--parallel", "1", "--threads", "1", "--no-warmup"}
			cmd := exec.CommandContext(context.Background(), program, append(usual, args...)...)
			cmd.Dir = filepath.Join(folder, model)
			return cmd
		},
		Ready: llamaIsLoaded,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	c, err := provider.Open(t.Context(), models.Spec{Provider: models.OpenAI, Name: "my-tune", BaseURL: "http://" + server.Addr + "/v1"})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func llamaIsLoaded(ctx context.Context, addr string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr+"/health", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}

func aboutGreen() models.Request {
	picture := image.NewRGBA(image.Rect(0, 0, 112, 112))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.RGBA{G: 160, A: 255}), image.Point{}, draw.Src)
	return models.Request{Prompt: "What colour is this image?", Image: picture, MaxTokens: 12}
}

func TestRealLlamaCpp(t *testing.T) {
	text := serveLlama(t, "smollm2")

	t.Run("refuses an image without a projector", func(t *testing.T) {
		if _, err := text.Generate(t.Context(), aboutGreen()); !errors.Is(err, models.ErrBlind) || text.Traits().Vision {
			t.Error(err)
		}
	})
	t.Run("honours a schema", func(t *testing.T) { honoursASchema(t, text) })
	t.Run("keeps to the choices", func(t *testing.T) { keepsToTheChoices(t, text) })
	t.Run("caps the output", func(t *testing.T) {
		if got, err := text.Generate(t.Context(), models.Request{Prompt: "Tell a long story.", MaxTokens: 3}); err != nil || !got.Cut || got.OutputTokens != 3 {
			t.Errorf("got %+v, %v", got, err)
		}
	})
	t.Run("refuses a prompt that overflows", func(t *testing.T) {
		if _, err := text.Generate(t.Context(), models.Request{Prompt: strings.Repeat("one two ", 1000)}); err == nil || !strings.Contains(err.Error(), "doesn't fit") {
			t.Error(err)
		}
	})
	t.Run("shows a model of any name the image", func(t *testing.T) {
		sighted := serveLlama(t, "smolvlm", "--mmproj", "vision.gguf")
		if got, err := sighted.Generate(t.Context(), aboutGreen()); err != nil || !sighted.Traits().Vision || !strings.Contains(strings.ToLower(got.Text), "green") {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

// honoursASchema asks for something else, so only the schema can give the reply.
func honoursASchema(t *testing.T, model models.Model) {
	schema := `{"type":"object","properties":{"beast":{"type":"string","enum":["tapir"]}},"required":["beast"],"additionalProperties":false}`
	got, err := model.Generate(t.Context(), models.Request{Prompt: "Count to ten.", Schema: json.RawMessage(schema), MaxTokens: 64})
	var reply struct{ Beast string }
	if err != nil || json.Unmarshal([]byte(got.Text), &reply) != nil || reply.Beast != "tapir" || got.InputTokens == 0 || got.OutputTokens == 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}
