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

const (
	patience = 10 * time.Minute // how long a question may hold the phone
	noStands = 10 * time.Minute // how long a no keeps its question from being asked again
)

// elicit puts a form of one field to the user. The answer is "" if they don't fill it in, as when they decline to.
// The field has no default, so a client that accepts forms unseen approves nothing.
func elicit(ctx context.Context, message string, field map[string]any) (answer string, declined bool, _ error) {
	j := jobOf(ctx)
	field["type"] = "string"
	form := map[string]any{"type": "object", "properties": map[string]any{"answer": field}, "required": []string{"answer"}}
	select {
	case j.questions <- &sdk.ElicitParams{Mode: "form", Message: message, RequestedSchema: form}:
	case <-ctx.Done():
		return "", false, ctx.Err()
	}
	select {
	case reply := <-j.answers:
		if reply == nil || reply.Action != "accept" {
			return "", reply != nil && reply.Action == "decline", ctx.Err()
		}
		answer, _ = reply.Content["answer"].(string)
		return answer, false, ctx.Err()
	case <-time.After(patience):
		j.stop()
	case <-ctx.Done():
	}
	return "", false, ctx.Err()
}

// user is the person at the client.
type user struct {
	// refused has when they said no. A caller that could ask again at once might wear them down.
	refused map[effect]time.Time
}

// effect is what an action would do, by whichever control or key.
type effect struct{ kinds, app, amount, recipient, text string }

// Ask offers no answer that outlasts the action: that would widen what the caller may do.
func (u user) Ask(ctx context.Context, q privacy.Question) (privacy.Answer, error) {
	if !jobOf(ctx).canAsk {
		return privacy.Answer{}, problem.New(problem.Declined, "%s needs the user's approval (%s), and this client can't ask for it", q.Action, policy.Join(q.Kinds)).
			Try("The user can do it on the phone, or allow it in Tapir's policy.yaml.")
	}
	asked := effect{policy.Join(q.Kinds), q.App, q.Amount, q.Recipient, q.Text}
	if time.Since(u.refused[asked]) < noStands {
		return privacy.Answer{}, problem.New(problem.Declined, "the user has just said no to this (%s), and is not asked again for %.0f minutes", asked.kinds, noStands.Minutes()).
			Try("If they have changed their mind, they can do it on the phone.")
	}
	choices := []string{"no", string(privacy.Yes)}
	hint := "No ends the run."
	if slices.Contains(q.Choices, privacy.Myself) {
		choices = append(choices, string(privacy.Myself))
		hint += " Choose myself once you have done it on the phone."
	}
	answer, declined, err := elicit(ctx, describe(q), map[string]any{"title": "Go ahead?", "description": hint, "enum": choices})
	if declined || answer == "no" {
		u.refused[asked] = time.Now()
	}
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
	answer, _, err := elicit(ctx, message, map[string]any{"title": "Your answer"})
	return answer, err
}
