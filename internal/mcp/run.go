package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/perception"
)

type (
	runArguments struct {
		Instruction string `json:"instruction" jsonschema:"what to do, in plain words"`
	}
	doArguments struct {
		Subgoals []string `json:"subgoals" jsonschema:"one step each"`
	}
)

// runReply is how a run ended.
type runReply struct {
	Outcome agent.Outcome     `json:"outcome" jsonschema:"done, failed, unverified, declined, device_error, model_error or cancelled"`
	Reason  string            `json:"reason,omitempty" jsonschema:"why it isn't done"`
	Answer  string            `json:"answer,omitempty"`
	Run     string            `json:"run" jsonschema:"its id, for save_sop"`
	Steps   []stepReply       `json:"steps,omitempty"`
	Values  map[string]string `json:"values,omitempty" jsonschema:"what its steps read or worked out, by name"`
	Screen  *screenReply      `json:"screen,omitempty" jsonschema:"the screen afterwards"`
	NoImage string            `json:"no_image,omitempty" jsonschema:"why a look has no image"`
}

type stepReply struct {
	Step    int    `json:"step"`
	Subgoal string `json:"subgoal"`
	Value   string `json:"value,omitempty"`
	ByModel bool   `json:"by_model,omitempty" jsonschema:"a model read the value"`
	Failure string `json:"failure,omitempty"`
	Skipped bool   `json:"skipped,omitempty" jsonschema:"it failed, but was optional"`
}

func (r runReply) result() *sdk.CallToolResult {
	lines := []string{"Outcome: " + string(r.Outcome)}
	if r.Reason != "" {
		lines = append(lines, "Reason: "+r.Reason)
	}
	if r.Answer != "" {
		lines = append(lines, fmt.Sprintf("Answer: %q", r.Answer))
	}
	for _, s := range r.Steps {
		lines = append(lines, s.String())
	}
	if lines = append(lines, "Run: "+r.Run); r.Screen != nil {
		lines = append(lines, "", r.Screen.afterRun())
	}
	result := say(lines...)
	if r.NoImage != "" {
		result.Content = append(result.Content, &sdk.TextContent{Text: "There is no image: " + r.NoImage})
	}
	result.Content, result.IsError = append(result.Content, r.Screen.image()...), r.Outcome != agent.Done
	return result
}

func (s stepReply) String() string {
	line := fmt.Sprintf("%d. %s", s.Step, s.Subgoal)
	switch {
	case s.Skipped:
		return line + ": skipped"
	case s.Failure != "":
		return line + ": failed: " + s.Failure
	case s.ByModel:
		return fmt.Sprintf("%s: %q, as a model read it", line, s.Value)
	case s.Value != "":
		return fmt.Sprintf("%s: %q", line, s.Value)
	}
	return line
}

func (s *server) instruct(ctx context.Context, in runArguments) (runReply, error) {
	return s.run(ctx, agent.Task{Instruction: in.Instruction})
}

func (s *server) do(ctx context.Context, in doArguments) (runReply, error) {
	if len(in.Subgoals) == 0 {
		return runReply{}, errors.New("give at least one subgoal")
	}
	return s.run(ctx, agent.Task{Subgoals: in.Subgoals})
}

func (s *server) run(ctx context.Context, task agent.Task) (out runReply, _ error) {
	var last *perception.Screen
	task.OnEvent = func(e agent.Event) {
		last = cmp.Or(e.Screen, last)
		switch e.Type {
		case agent.EventSubgoal:
			jobOf(ctx).tell(ctx, fmt.Sprintf("%d. %s", e.Step, fold.Clean(e.Subgoal)))
		case agent.EventNotice:
			jobOf(ctx).tell(ctx, fold.Clean(e.Message))
		case agent.EventThinking:
			jobOf(ctx).tell(ctx, "The "+e.Role+" is thinking")
		case agent.EventStep:
			out.Steps = append(out.Steps, stepReply{e.Step, fold.Clean(e.Subgoal), e.Value, e.ByModel, fold.Clean(e.Failure), e.Skipped})
		}
	}
	ended, err := s.guest.Run(ctx, task)
	if err != nil {
		return out, err
	}
	out.Outcome, out.Answer, out.Run, out.Values = ended.Outcome, ended.Answer, ended.Run, ended.Values
	if ended.Reason != "" {
		out.Reason = fold.Clean(strings.ReplaceAll(s.withoutSerials(ctx, ended.Reason), "\n  ", ". "))
	}
	if ended.Outcome == agent.Done && slices.ContainsFunc(task.Subgoals, asksForImage) {
		// The steps were made, so an image that can't be had must not hide that.
		if seen, err := s.guest.Look(ctx, perception.Want{Image: true}); err != nil {
			out.NoImage = s.withoutSerials(ctx, err.Error())
		} else {
			last = &seen
		}
	}
	if last != nil {
		out.Screen = new(s.tell(*last, s.told))
	}
	return out, nil
}

func asksForImage(subgoal string) bool {
	did, _ := step.Parse(subgoal, nil)
	return did.Verb == step.Look && did.Name == ""
}
