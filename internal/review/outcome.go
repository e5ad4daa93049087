package review

import (
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

//go:embed outcome.txt
var outcomePrompt string

const outcomeSchema = `{"type":"object","properties":{"outcome":{"type":"string","enum":["met","unmet","unsure"]},` +
	`"reason":{"type":"string"}},"required":["outcome","reason"],"additionalProperties":false}`

// Verdict is whether an instruction was met.
type Verdict string

// The verdicts.
const (
	Met    Verdict = "met"
	Unmet  Verdict = "unmet"
	Unsure Verdict = "unsure"
)

// Outcome is a reviewer's answer about a claim.
type Outcome struct {
	Verdict Verdict
	Reason  string
}

// OutcomeRequest is a question whose reply [ReadOutcome] reads.
func OutcomeRequest(system, prompt string) models.Request {
	return models.Request{System: system, Prompt: prompt, Schema: json.RawMessage(outcomeSchema)}
}

// AskOutcome words the question whether a run has met its instruction. The
// screen's image goes with it if it has one. The planner's thoughts and notes never do.
func AskOutcome(run highlevel.State, answer string, model models.Traits) models.Request {
	request := OutcomeRequest(outcomePrompt, "")
	if model.Vision {
		request.Image = run.Screen.Picture(perception.PictureOptions{MaxSide: imageSide})
	}
	request.Prompt = describeRun(run, answer, room(model, request))
	return request
}

// ReadOutcome takes a reply only if it gives one of the verdicts, and a reason, if an empty one.
func ReadOutcome(answer models.Reply) (Outcome, error) {
	var said struct {
		Outcome string
		Reason  *string
	}
	if err := decode(answer, "outcome", &said); err != nil {
		return Outcome{}, err
	}
	verdict := Verdict(strings.ToLower(strings.TrimSpace(said.Outcome)))
	switch {
	case !slices.Contains([]Verdict{Met, Unmet, Unsure}, verdict):
		return Outcome{}, errors.New(`its "outcome" is not met, unmet or unsure`)
	case said.Reason == nil:
		return Outcome{}, errors.New(`it has no "reason"`)
	}
	return Outcome{verdict, fold.Clip(fold.Clean(*said.Reason), 400)}, nil
}
