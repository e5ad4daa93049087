package farm

import (
	"context"
	"encoding/json"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/redact/rewrite"
)

// cleanEvent takes credentials out of the parts of an event that a tape keeps.
func (w *witness) cleanEvent(e agent.Event) agent.Event {
	if w.redactor == nil {
		return e
	}
	clean := rewrite.Func(w.redactor.Clean)
	e.Reply = clean(e.Reply)
	if e.Input != nil {
		e.Input = new(clean.Action(*e.Input))
	}
	if e.Screen != nil && e.Type != agent.EventSubgoal {
		e.Screen = new(w.redactor.CleanScreen(context.Background(), *e.Screen))
	} else {
		e.Screen = nil // the step's end has it too
	}
	return e
}

// cleanResult takes credentials out of every text of the result.
func (w *witness) cleanResult() error {
	if w.redactor == nil {
		return nil
	}
	id, clean := w.result.ID, rewrite.Func(w.redactor.Clean)
	w.result.Values = clean.Values(w.result.Values)
	data := clean.JSON([]byte(encode(w.result)))
	w.result = Result{}
	err := json.Unmarshal(data, &w.result)
	w.result.ID = id
	return err
}
