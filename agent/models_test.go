package agent_test

import (
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
)

func TestAnOllamaThatGetsAModelLaterIsUsed(t *testing.T) {
	script := planner(planAct("open Settings", `tap "Display"`, `turn on "Dark theme"`), planGiveUp)
	t.Setenv("OLLAMA_HOST", modeltest.Start(t, script, modeltest.Tag{Name: "tiny", Size: "100M"}).URL)
	p := simtest.New(t)
	a, err := agent.Open(t.Context(), agent.Options{Server: p.Addr, Device: p.Serial, Home: t.TempDir(), Reviewer: "none", Own: agent.Parts{WrapPhone: target.AsVirtual}})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	if result, err := a.Run(t.Context(), instruction("¿puedes oscurecerlo?")); err != nil || result.ModelCalls > 0 {
		t.Fatalf("with no suitable model: %+v, %v", result, err)
	}
	t.Setenv("OLLAMA_HOST", modeltest.Start(t, script).URL)
	if result, err := a.Run(t.Context(), instruction("¿puedes oscurecerlo?")); err != nil || !p.Apps.State().Settings.DarkTheme {
		t.Errorf("got %+v, %v", result, err)
	}
}
