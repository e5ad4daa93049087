package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
)

const journalImageSide = 1200 // the longer one, in pixels

// record is the state of a run's journal.
type record struct {
	saved     bool
	unstored  bool // the current screen isn't in the journal yet
	noticed   map[string]bool
	passwords []string // typed as plain text, and so to be kept out
	err       error    // a run that can't be recorded stops
}

// see makes a screen the current one, and tells the user once about each thing
// that it lacks.
func (r *run) see(ctx context.Context, screen perception.Screen) {
	r.state.Screen, r.record.unstored = screen, true
	if r.record.noticed == nil {
		r.record.noticed = map[string]bool{}
	}
	for _, note := range screen.Notes {
		if !r.record.noticed[note] {
			r.record.noticed[note] = true
			r.emit(ctx, Event{Type: "notice", Message: note})
		}
	}
}

// emit sends an event to the journal and the caller.
func (r *run) emit(ctx context.Context, e Event) {
	e.Run = r.result.Run
	if slices.Contains([]string{"subgoal", "action", "gate", "step"}, e.Type) {
		e.Step = r.result.Steps
	}
	for _, text := range []*string{&e.Message, &e.Reply, &e.Thought, &e.Subgoal, &e.Action, &e.Change, &e.Value, &e.Failure} {
		*text = r.scrub(*text)
	}
	if e.Type != "thinking" {
		r.keep(r.journal(context.WithoutCancel(ctx), e))
	}
	if r.task.OnEvent != nil {
		r.task.OnEvent(e)
	}
}

func (r *run) keep(err error) {
	if err != nil && r.record.err == nil {
		r.record.err = problem.New(problem.Unknown, "the run was stopped because it can't be recorded: %w", err).
			Try("Check that the disk that holds %s has room.", r.options.Home)
	}
}

func (r *run) journal(ctx context.Context, e Event) error {
	if !r.record.saved || e.Type == "step" || e.Type == "result" {
		if err := r.store.SaveRun(ctx, r.summary()); err != nil {
			return err
		}
		r.record.saved = true
	}
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	entry := memory.Entry{Run: e.Run, Event: e.Type, Data: data}
	// A screen is stored with the first event that shows it.
	if e.Screen != nil && r.record.unstored {
		r.record.unstored = false
		entry.Tree = dump(*e.Screen)
		if e.Screen.Image != nil && r.options.Screenshots {
			if entry.Image, err = thumbnail(*e.Screen); err != nil {
				return err
			}
		}
	}
	return r.store.Append(ctx, entry)
}

func (r *run) summary() memory.Run {
	result := r.result
	return memory.Run{
		ID: result.Run, Instruction: r.scrub(r.state.Instruction), Started: r.started,
		Device: r.device.name, Planner: r.levels.Planner, Actor: r.levels.Actor,
		Outcome: string(result.Outcome), Reason: result.Reason, Answer: r.scrub(result.Answer),
		Steps: result.Steps, ModelCalls: result.ModelCalls, InputTokens: result.InputTokens, OutputTokens: result.OutputTokens,
		Cost: result.Cost, SOP: result.SOP, Repaired: result.Repaired, Seconds: since(r.started),
	}
}

// dump gives a screen with no tree an empty one, which keeps its app and its size.
func dump(s perception.Screen) []byte {
	if s.Tree == nil {
		s.Tree = &perception.Node{App: s.App, Bounds: image.Rect(0, 0, s.Width, s.Height)}
	}
	return s.Dump()
}

func thumbnail(screen perception.Screen) ([]byte, error) {
	var b bytes.Buffer
	err := jpeg.Encode(&b, screen.Picture(perception.PictureOptions{MaxSide: journalImageSide}), &jpeg.Options{Quality: 80})
	return b.Bytes(), err
}

func (r *run) emitAction(ctx context.Context, a lowlevel.Action, move lowlevel.Move, on perception.Screen) {
	if a.Verb == lowlevel.Type && len(a.Secrets) == 0 && (isPasswordField(on, a.At) || entersSecret(a, on)) {
		r.addPassword(a.Text)
	}
	a.Text, a.Purpose = r.scrub(a.Text), r.scrub(a.Purpose)
	r.emit(ctx, Event{Type: "action", Action: describe(a, move.Target), At: pair(a.At), To: pair(a.To), ByModel: move.ByModel, Input: &a, Screen: &on})
}

func describe(a lowlevel.Action, target perception.Selector) string {
	words := []string{strings.ReplaceAll(string(a.Verb), "_", "-")}
	switch {
	case a.Intent != nil:
		words = append(words, a.Intent.Action)
	case a.Verb == lowlevel.Key:
		words = []string{"press", a.Text}
	case a.Verb == lowlevel.Type || a.Verb == lowlevel.Open:
		words = append(words, fmt.Sprintf("%q", a.Text))
	case target.Label != "":
		words = append(words, fmt.Sprintf("%q", target.Label))
	}
	if a.To != (image.Point{}) {
		words = append(words, "from", a.At.String(), "to", a.To.String())
	} else if a.At != (image.Point{}) {
		words = append(words, "at", a.At.String())
	}
	return strings.Join(words, " ")
}

func pair(p image.Point) []int {
	if p == (image.Point{}) {
		return nil
	}
	return []int{p.X, p.Y}
}
