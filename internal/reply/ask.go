package reply

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/models"
)

// Tries is how many times Ask puts one question.
const Tries = 3

// Ask puts a request to a model, and returns what read makes of the reply's
// text. When read refuses it, the model is asked again and told why; after
// [Tries] the error is of class Model. If read's last error is a
// *problem.Error, its remedy is kept. A reply that thinking cut off is not asked
// for again, since it would take as long and end the same way.
func Ask[T any](ctx context.Context, m models.Model, r models.Request, read func(text string) (T, error)) (T, error) {
	var none T
	question := r.Prompt
	for try := 1; ; try++ {
		answer, err := m.Generate(ctx, r)
		if err != nil {
			return none, err
		}
		// What was cut off may be thinking that never reached its closing tag, and
		// an action in it only a draft. An object with nothing around it is whole.
		if !answer.Cut || json.Valid([]byte(answer.Text)) {
			var value T
			if value, err = read(answer.Text); err == nil {
				return value, nil
			}
		}
		fault := explain(err, answer)
		zerolog.Ctx(ctx).Debug().Int("try", try).Bool("cut", answer.Cut).Msg("unusable reply")
		if thoughtTooLong(answer) {
			return none, problem.New(problem.Model, "the model's thinking used up the cap on output").
				Try("In config.yaml, lower its effort or raise its max_output. Or use a model that doesn't think: on Ollama, a tag such as qwen3-vl:8b-instruct.")
		}
		if try == Tries {
			return none, problem.New(problem.Model, "the model gave %d unusable replies; of the last, %w", Tries, fault.Cause).Try("%s", fault.Remedy)
		}
		// The count makes each request differ, or a model at temperature 0 would
		// only repeat itself.
		r.Prompt = fmt.Sprintf("%s\n\nYour reply %d was refused: %.300s. Answer again, briefly, in the required form.", question, try, fault.Cause)
	}
}

// thoughtTooLong reports whether most of a reply that was cut off went on thinking.
// A token has at least a byte, so the tokens that the text can't account for did.
func thoughtTooLong(answer models.Reply) bool {
	return answer.Cut && 2*len(Spoken(answer.Text)) <= answer.OutputTokens
}

func explain(err error, answer models.Reply) *problem.Error {
	if answer.Cut {
		return problem.New(problem.Model, "it was cut off at the cap on output").Try("Raise max_output for this model in config.yaml.")
	}
	if e, ok := err.(*problem.Error); ok { //nolint:errorlint // a wrapper's own words would be lost
		return e
	}
	return problem.New(problem.Model, "%w", err).Try("Try a larger model; \"tapir doctor\" tests one.")
}
