package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/privacy"
)

// patience is how long a question may hold the phone.
const patience = 10 * time.Minute

// elicit puts a form of one field to the user, and returns "" if they don't fill it in.
// The field has no default, so a client that accepts forms unseen approves nothing.
func elicit(ctx context.Context, message string, field map[string]any) (string, error) {
	j := jobOf(ctx)
	field["type"] = "string"
	form := map[string]any{"type": "object", "properties": map[string]any{"answer": field}, "required": []string{"answer"}}
	select {
	case j.questions <- &sdk.ElicitParams{Mode: "form", Message: message, RequestedSchema: form}:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	select {
	case reply := <-j.answers:
		if reply == nil || reply.Action != "accept" {
			return "", ctx.Err()
		}
		answer, _ := reply.Content["answer"].(string)
		return answer, ctx.Err()
	case <-time.After(patience):
		j.stop()
	case <-ctx.Done():
	}
	return "", ctx.Err()
}

// user is the person at the client.
type user struct{}

// Ask offers no answer that outlasts the action: that would widen what the caller may do.
func (user) Ask(ctx context.Context, q privacy.Question) (privacy.Answer, error) {
	if !jobOf(ctx).canAsk {
		return privacy.Answer{}, problem.New(problem.Declined, "%s needs the user's approval (%s), and this client can't ask for it", q.Action, policy.Join(q.Kinds)).
			Try("The user can do it on the phone, or allow it in Tapir's policy.yaml.")
	}
	choices := []string{"no", string(privacy.Yes)}
	hint := "No ends the run."
	if slices.Contains(q.Choices, privacy.Myself) {
		choices = append(choices, string(privacy.Myself))
		hint += " Choose myself once you have done it on the phone."
	}
	answer, err := elicit(ctx, describe(q), map[string]any{"title": "Go ahead?", "description": hint, "enum": choices})
	if err != nil || !slices.Contains(choices[1:], answer) {
		return privacy.Answer{}, err
	}
	return privacy.Answer{Choice: privacy.Choice(answer)}, nil
}

// describe is not masked: the user has to see who is paid, and what is sent.
func describe(q privacy.Question) string {
	lines := []string{fmt.Sprintf("Tapir is holding an action on your phone (%s). It would %s.", policy.Join(q.Kinds), present.Consequence(q.Kinds...))}
	for _, fact := range present.Facts(q) {
		lines = append(lines, fact.Name+": "+fact.Value)
	}
	return strings.Join(lines, "\n")
}

func askForPlanner(ctx context.Context, question, _ string) (string, error) {
	if !jobOf(ctx).canAsk {
		return "", problem.New(problem.Declined, "the planner has a question: %s", question).Try("Run it again with the answer in the instruction.")
	}
	message := "Tapir's planner asks: " + fold.Clean(question) + "\nA model will read your answer, so never give a password."
	return elicit(ctx, message, map[string]any{"title": "Your answer"})
}
