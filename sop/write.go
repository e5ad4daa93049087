package sop

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

var (
	//go:embed write.txt
	writePrompt string
	//go:embed review.txt
	reviewPrompt string
)

const draftSchema = `{"type":"object","properties":{"pattern":{"type":"string"},"types":{"type":"array","items":{"type":"string","enum":` +
	`["text","name","title","number","amount","time","clock","date","email","link","choice"]}},"reason":{"type":"string"},` +
	`"steps":{"type":"array","items":{"type":"string"}}},"required":["pattern","types","reason","steps"],"additionalProperties":false}`

// ErrJudgement is the writer's answer that a task needs judgement each time.
var ErrJudgement = errors.New("it needs judgement each time")

// Writer has a model write the procedure of a run.
type Writer struct {
	Model  models.Model
	Traits models.Traits

	// Shown is the run as the model may see it, step for step. Hide does the same
	// for any other text, and Restore undoes it.
	Shown         Run
	Hide, Restore func(string) string

	// Review asks the reviewer a question, which it has yet to hide anything in. It
	// returns what the reviewer finds missing, or "". It is nil if the user will read the SOP.
	Review func(ctx context.Context, system, prompt string) (missing string, err error)
}

// Write returns an SOP that is proved and reviewed. A draft that fails is sent
// back once, with the reason. The error says why there is none.
func (w Writer) Write(ctx context.Context, run Run) (SOP, error) {
	moves, err := run.moves()
	if err != nil {
		return SOP{}, err
	}
	request := models.Request{System: writePrompt, Prompt: w.describeRun(moves), Schema: json.RawMessage(draftSchema)}
	for second := false; ; second = true {
		answer, err := w.Model.Generate(ctx, request)
		if err != nil {
			return SOP{}, err
		}
		s, err := w.take(ctx, run, answer, second)
		fault, mendable := errors.AsType[*rejection](err)
		if !mendable || second {
			return s, err
		}
		why := fault.Error()
		if slices.ContainsFunc(fault.inputs, func(text string) bool { return w.Hide(text) != text }) {
			why = fault.what // A formula could spell out a hidden value, a piece at a time.
		}
		request.Prompt += fmt.Sprintf("\nYour reply was:\n%s\nIt was refused: %s\nReply with the whole object again, mended. This is the last try.\n",
			fold.Clip(reply.Spoken(answer.Text), 4000), w.Hide(why))
	}
}

func (w Writer) take(ctx context.Context, run Run, answer models.Reply, second bool) (SOP, error) {
	var d draft
	if err := reply.Object(answer.Text, "pattern", &d); err != nil || answer.Cut || d.Steps == nil {
		return SOP{}, reject(`It is not one whole JSON object with "pattern", "types", "reason" and "steps".`).briefly("the model wrote no procedure")
	}
	d.Pattern, d.Steps = w.Restore(d.Pattern), rewrite.Each(d.Steps, w.Restore)
	if len(d.Steps) == 0 {
		return SOP{}, fmt.Errorf("%w (%s)", ErrJudgement, cmp.Or(fold.Clip(fold.Clean(w.Restore(d.Reason)), 200), "no reason was given"))
	}
	d.insists = second && d.Reason != ""
	return w.check(ctx, run, d)
}

// check proves a draft, and asks the reviewer whether it has every condition of the instruction.
func (w Writer) check(ctx context.Context, run Run, d draft) (SOP, error) {
	s, err := prove(run, d)
	if err != nil || w.Review == nil {
		return s, err
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Instruction: %s\nPattern: %s\nProcedure:\n", fold.Clean(run.Instruction), fold.Clean(s.Instruction))
	for _, st := range s.Steps {
		fmt.Fprintln(&b, " ", fold.Clean(st.Do))
	}
	if run.Answer != "" {
		fmt.Fprintln(&b, "What the owner was told that day:", fold.Quote(run.Answer, 500))
	}
	missing, err := w.Review(ctx, reviewPrompt, b.String())
	if err == nil && missing != "" {
		err = reject("A reviewer who read the instruction and the steps says: %s", missing).briefly("the reviewer objected: " + missing)
	}
	return s, err
}

// describeRun tells the run: each step, and each screen that is new.
func (w Writer) describeRun(moves []move) string {
	const mostBytes, leastScreen, mostScreen, bytesPerToken, replyTokens = 40_000, 300, 4000, 2.5, 1024
	room := mostBytes
	if w.Traits.Context > 0 {
		room = min(room, int(float64(w.Traits.Context-2*replyTokens)*bytesPerToken)-len(writePrompt))
	}
	each := min(mostScreen, max(leastScreen, room/(len(moves)+2)-100))

	var b strings.Builder
	for _, said := range w.Shown.Earlier {
		fmt.Fprintln(&b, "Said earlier in the conversation:", fold.Quote(said, 300))
	}
	fmt.Fprintln(&b, "Instruction:", fold.Clean(w.Shown.Instruction))
	last, lines := "", Run{}.ownDraft(moves, nil).Steps
	show := func(screen perception.Screen) {
		if text := screen.Render(each); text != last {
			fmt.Fprintf(&b, "Screen:\n%s\n", strings.TrimSpace(text))
			last = text
		}
	}
	for i, m := range moves {
		shown := w.Shown.Steps[m.n-1]
		if i > 0 || m.did.Verb != step.Open {
			show(shown.Before)
		}
		fmt.Fprintf(&b, "Step %d: %s\n", m.n, w.Hide(lines[i]))
		switch {
		case m.failed:
			fmt.Fprintln(&b, "  It failed; leave it out.")
		case m.did.Steers():
			fmt.Fprintln(&b, "  It was", m.Held)
		case m.Value != "":
			fmt.Fprintln(&b, "  It read:", fold.Quote(shown.Value, 2*each))
		case m.redundant:
			fmt.Fprintln(&b, "  It may be left out, unless you need to read a screen on its way.")
		}
	}
	show(w.Shown.Steps[len(w.Shown.Steps)-1].After)
	if w.Shown.Answer != "" {
		fmt.Fprintln(&b, "The owner was told:", fold.Quote(w.Shown.Answer, 1000))
	}
	return b.String()
}

// Reprove proves an SOP that is waiting for that against a run, as Write does with a new one.
func (w Writer) Reprove(ctx context.Context, run Run, s SOP) (SOP, error) {
	return w.check(ctx, run, s.toDraft())
}
