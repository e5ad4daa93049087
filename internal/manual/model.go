package manual

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/sop"
)

//go:embed prompt.txt
var prompt string

const (
	maxQuestions = 60
	maxPassage   = 6000 // bytes in one question
	maxFailures  = 2    // in a row, before the model is left alone

	schema = `{"type":"object","properties":{"items":{"type":"array","items":{"type":"object","properties":{
"line":{"type":"integer"},"title":{"type":"string"},"steps":{"type":"array","items":{"type":"string"}}},
"required":["line","title","steps"],"additionalProperties":false}}},"required":["items"],"additionalProperties":false}`
)

// answer is a procedure that a model found, and the line where it begins.
type answer struct {
	Line  int      `json:"line"`
	Title string   `json:"title"`
	Steps []string `json:"steps"`
}

// readWithModel has a model read each section that may hold a procedure. What it
// finds there takes the place of what the rules found.
func readWithModel(ctx context.Context, sections []*section, o Options) error {
	likely := slices.DeleteFunc(slices.Clone(sections), func(s *section) bool { return s.promise() == 0 })
	slices.SortStableFunc(likely, func(a, b *section) int { return b.promise() - a.promise() })
	if len(likely) > 0 {
		o.Notify(fmt.Sprintf("Asking %s about %d of %d sections.", o.Traits.Name, min(len(likely), maxQuestions), len(likely)))
	}
	failures := 0
	for _, s := range likely[:min(len(likely), maxQuestions)] {
		switch err := s.ask(ctx, o); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			failures = 0
		default:
			o.Notify("The model failed, so a section is left as the rules read it: " + err.Error())
			if failures++; failures == maxFailures {
				o.Notify("Going on without the model.")
				return nil
			}
		}
	}
	return nil
}

// promise ranks a section by how likely it is to hold a procedure. One that is too long to be
// shown whole has none, since a model would give half a procedure for the whole.
func (s *section) promise() int {
	const shortest = 30
	size := 0
	for _, b := range s.blocks {
		size += len(b.text)
	}
	switch {
	case size < shortest || size > maxPassage:
		return 0
	case len(s.drafts) > 0:
		return 3
	case slices.ContainsFunc(s.blocks, func(b block) bool { return commands(b.text) }):
		return 2
	}
	return 1
}

func (s *section) ask(ctx context.Context, o Options) error {
	hide := redact.New(redact.Options{}).Hide
	if o.Traits.Local {
		hide = func(text string) string { return text }
	}
	question, source := "Heading: "+fold.Quote(hide(s.title), 200)+"\n", s.title
	for i, b := range s.blocks {
		text := plain(b.text)
		if source += "\n" + text; b.kind == item {
			text = fmt.Sprintf("Step %d: %s", b.number, text)
		}
		question += fmt.Sprintf("%d. %s\n", i+1, fold.Quote(hide(text), 0))
	}
	request := models.Request{System: prompt, Prompt: question, Schema: json.RawMessage(schema)}
	answers, err := reply.Ask(ctx, o.Model, request, func(text string) ([]answer, error) {
		var r struct {
			Items []answer `json:"items"`
		}
		err := reply.Object(text, "items", &r)
		return r.Items, err
	})
	var drafts []draft
	for _, a := range answers[:min(len(answers), len(s.blocks)+2)] {
		if moves := faithful(a.Steps, source); len(moves) > 1 {
			start := s.blocks[min(max(a.Line, 1), len(s.blocks))-1]
			drafts = append(drafts, draft{purpose: a.Title, moves: moves, page: start.page, partial: start.kind == item && start.number > 1})
		}
	}
	if len(drafts) > 0 {
		s.drafts = drafts
	}
	return err
}

// faithful accepts steps only if they name nothing but the source's own words, so that
// neither a model nor a manual's orders to it can add a target.
func faithful(steps []string, source string) (moves []move) {
	allowed := []step.Verb{step.Open, step.Tap, step.DoubleTap, step.LongPress, step.Turn, step.Type, step.ScrollTo, step.Press}
	for _, text := range steps[:min(len(steps), maxSteps+1)] {
		m := move{by: sop.ByModel}
		text, m.optional = strings.CutPrefix(text, "optional: ")
		if words, kept := strings.CutPrefix(text, "words: "); kept && fold.Contains(source, words) {
			m.words = sanitise(words)
			moves = append(moves, m)
			continue
		}
		did, err := step.Parse(text, nil)
		byPlace := did.Element != 0 || did.At != nil
		opensLink := did.Verb == step.Open && !did.OpensApp()
		refused := !slices.Contains(allowed, did.Verb) || byPlace || opensLink || len(did.Secrets) > 0
		if err != nil || refused {
			return nil
		}
		operands := []string{did.Target, did.Near}
		if did.Verb != step.Press {
			operands = append(operands, did.Text)
		}
		if slices.ContainsFunc(operands, func(operand string) bool { return operand != "" && !fold.Contains(source, operand) }) {
			return nil
		}
		m.Step = did
		moves = append(moves, m)
	}
	return moves
}
