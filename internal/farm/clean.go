package farm

import (
	"context"
	"encoding/json"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/redact/rewrite"
)

// cleanEvent takes credentials out of the parts of an event that a tape keeps.
func (o *observer) cleanEvent(e agent.Event) agent.Event {
	if o.redactor == nil {
		return e
	}
	clean := rewrite.Func(o.redactor.Clean)
	e.Reply = clean(e.Reply)
	if e.Input != nil {
		e.Input = new(clean.Action(*e.Input))
	}
	if e.Screen != nil && e.Type != agent.EventSubgoal {
		e.Screen = new(o.redactor.CleanScreen(context.Background(), *e.Screen))
	} else {
		e.Screen = nil // the step's end has it too
	}
	return e
}

// cleanResult takes credentials out of every text of the result.
func (o *observer) cleanResult() error {
	if o.redactor == nil {
		return nil
	}
	id, clean := o.result.ID, rewrite.Func(o.redactor.Clean)
	o.result.Values = clean.Values(o.result.Values)
	data := clean.JSON([]byte(encode(o.result)))
	o.result = Result{}
	err := json.Unmarshal(data, &o.result)
	o.result.ID = id
	return err
}
