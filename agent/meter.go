package agent

import (
	"context"
	"time"

	"github.com/tapir/tapir/internal/model/minds"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/models"
)

// metered is a model as one run uses it: within its budget, counted and audited.
type metered struct {
	minds.Reached
	run  *run
	role string
}

// reach returns a level's model, metered.
func (r *run) reach(ctx context.Context, m *minds.Mind, role string) (minds.Reached, error) {
	reached, err := m.Reach(ctx, r.options.Pull)
	if err != nil {
		return reached, err
	}
	if wrap := r.options.Own.WrapModel; wrap != nil {
		reached.Model = wrap(reached.Model)
	}
	reached.Model = metered{reached, r, role}
	return reached, nil
}

func (m metered) Generate(ctx context.Context, request models.Request) (models.Reply, error) {
	r := m.run
	if err := r.withinBudget(); err != nil {
		return models.Reply{}, err
	}
	r.emit(ctx, Event{Type: "thinking", Role: m.role})
	started := time.Now()
	reply, err := m.Model.Generate(ctx, request)
	if err == nil || reply.InputTokens > 0 {
		r.result.ModelCalls++
		r.result.InputTokens += reply.InputTokens
		r.result.OutputTokens += reply.OutputTokens
		r.result.Cost += reply.Cost
		r.emit(ctx, Event{Type: "model", Role: m.role, Reply: reply.Text, InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens, Seconds: since(started)})
	}
	// A request that got no answer may still have left this machine.
	r.keep(r.store.Record(context.WithoutCancel(ctx), memory.Record{Run: r.result.Run, Sent: &memory.Sent{
		Model: m.Traits.Name, Role: m.role, Local: m.Traits.Local, Text: r.scrub(request.Prompt), Image: request.Image != nil,
		InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens,
	}}))
	return reply, err
}
