package provider_test

import (
	"bytes"
	"context"
	"encoding/json"
	"html"
	"slices"
	"testing"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

const oddLabel = `"是" C:\n [é]|{x}`

// choicesOnly fails a test if a reply is not one that its schema lists.
type choicesOnly struct {
	models.Model
	t *testing.T
}

func (m choicesOnly) Generate(ctx context.Context, r models.Request) (models.Reply, error) {
	got, err := m.Model.Generate(ctx, r)
	var said bytes.Buffer
	if json.Compact(&said, []byte(got.Text)) != nil || !slices.Contains(reply.Allowed(r.Schema), said.String()) {
		m.t.Fatalf("it said %q, %v", got.Text, err)
	}
	return got, err
}

// keepsToTheChoices checks a server's grammar with a model that is too small to write a valid reply by itself.
func keepsToTheChoices(t *testing.T, server models.Model) {
	screen, err := perception.Parse([]byte(`<hierarchy rotation="0"><node package="a.b" bounds="[0,0][1000,2000]">` +
		`<node class="Button" text="` + html.EscapeString(oddLabel) + `" clickable="true" enabled="true" bounds="[0,200][1000,300]"/></node></hierarchy>`))
	if err != nil {
		t.Fatal(err)
	}
	model, traits := choicesOnly{server, t}, models.Traits{Constrained: true}
	planner := highlevel.NewReasoner(highlevel.ReasonerOptions{Model: model, Traits: traits})
	if _, err := planner.Next(t.Context(), highlevel.State{Instruction: "tap it", Screen: screen}); err != nil {
		t.Error(err)
	}
	actor, err := lowlevel.NewModelActor(lowlevel.ModelOptions{Model: model, Traits: traits})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = actor.Ground(t.Context(), lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: "tap the button"}, Screen: screen}) // it may choose none

	// With one choice, the grammar itself has to spell every escape.
	const schema = `{"type":"object","properties":{"steps":{"type":"array","items":{"type":"string"}}},"required":["steps"]}`
	if _, err := model.Generate(t.Context(), models.Request{Prompt: "Go.", Schema: reply.Narrow(schema, reply.Form{"steps": {oddLabel}})}); err != nil {
		t.Error(err)
	}
}
