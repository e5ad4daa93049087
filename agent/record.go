package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/sqlite"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
)

const journalImageSide = 1200 // the longer one, in pixels

// record is the state of a run's journal.
type record struct {
	saved    bool
	unstored bool // the current screen isn't in the journal yet
	noticed  map[string]bool
	memo     memo  // goes with the next event
	err      error // a run that can't be recorded stops
}

// see makes a screen the current one, and tells the user once about each thing
// that it lacks.
func (r *run) see(ctx context.Context, screen perception.Screen) error {
	if err := r.noteExposure(ctx, screen); err != nil {
		return err
	}
	r.state.Screen, r.record.unstored = screen, true
	if r.record.noticed == nil {
		r.record.noticed = map[string]bool{}
	}
	for _, note := range screen.Notes {
		if !r.record.noticed[note] {
			r.record.noticed[note] = true
			r.emit(ctx, Event{Type: EventNotice, Message: note})
		}
	}
	return nil
}

// emit sends an event to the journal and the caller.
func (r *run) emit(ctx context.Context, e Event) {
	e.Run = r.result.Run
	if slices.Contains([]string{EventSubgoal, EventAction, EventGate, EventStep}, e.Type) {
		e.Step = cmp.Or(e.Step, r.result.Steps)
	}
	for _, text := range []*string{&e.Message, &e.Reply, &e.Thought, &e.Subgoal, &e.Action, &e.Change, &e.Value, &e.Failure} {
		*text = r.scrub(*text)
	}
	kept := e
	if e.Screen != nil {
		kept.Screen = new(r.exposure.withoutPrior(*e.Screen))
	}
	if e.Type != EventThinking {
		r.keep(r.journal(context.WithoutCancel(ctx), kept))
	}
	if r.task.guest != nil {
		e = kept
	}
	if r.task.OnEvent != nil {
		r.task.OnEvent(e)
	}
}

func (r *run) keep(err error) {
	if err != nil && r.record.err == nil {
		remedy := "Check that the disk that holds %s has room."
		if sqlite.Locked(err) {
			remedy = "Close the other program that has the database in %s open."
		}
		r.record.err = problem.New(problem.Unknown, "the run was stopped because it can't be recorded: %w", err).Try(remedy, r.options.Home)
	}
}

func (r *run) journal(ctx context.Context, e Event) error {
	if !r.record.saved {
		r.record.memo.Task = r.taskMemo()
		if err := r.claimPast(ctx); err != nil {
			return err
		}
	}
	e.memo = r.takeMemo()
	if !r.record.saved || e.Type == EventStep || e.Type == EventResult {
		if err := r.store.SaveRun(ctx, r.summary()); err != nil {
			return err
		}
		r.record.saved = true
	}
	if r.result.ModelCalls > 0 && e.Type == EventSubgoal {
		e.People = r.redactor.Names(e.Subgoal)
	}
	if e.Result != nil { // a value may be named like one of JSON's identifiers
		e.Result = new(rewriteResult(r.redactor.Clean, *e.Result))
	}
	data, err := r.cleanJSON(e)
	if err != nil {
		return err
	}
	entry := memory.Entry{Run: e.Run, Event: e.Type, Data: data}
	// A screen is stored with the first event that shows it.
	if e.Screen != nil && r.record.unstored {
		r.record.unstored = false
		screen := *e.Screen
		if !r.options.Screenshots {
			screen.Image = nil
		}
		screen = r.redactor.CleanScreen(ctx, screen)
		if entry.Tree = dump(screen); screen.Image != nil {
			if entry.Image, err = thumbnail(screen); err != nil {
				return err
			}
		}
	}
	return r.store.Append(ctx, entry)
}

// cleanJSON writes a value for the store, with credentials taken out of every text in it.
func (r *run) cleanJSON(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	return rewrite.Func(r.redactor.Clean).JSON(data), err
}

// audit adds to the run's audit, without credentials.
func (r *run) audit(ctx context.Context, record memory.Record) error {
	data, err := r.cleanJSON(record)
	clean := memory.Record{}
	if err == nil {
		err = json.Unmarshal(data, &clean)
	}
	if err != nil {
		return err
	}
	clean.Run = r.result.Run
	return r.store.Record(context.WithoutCancel(ctx), clean)
}

// describeChange words what a step changed. That cuts texts short, and half
// a credential isn't recognised, so they are taken out first.
func (r *run) describeChange(s highlevel.Step) string {
	return rewrite.Func(r.redactor.Clean).Change(r.exposure.stepWithoutPrior(s).Change).String()
}

func (r *run) summary() memory.Run {
	result := rewriteResult(r.redactor.Clean, r.result)
	return memory.Run{
		ID: result.Run, Instruction: r.redactor.Clean(r.state.Instruction), Started: r.started,
		Device: r.device.name, Planner: r.levels.Planner, Actor: r.levels.Actor,
		Outcome: string(result.Outcome), Reason: result.Reason, Answer: result.Answer,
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
		r.addPassword(ctx, a.Text)
	}
	a.Text, a.Purpose = r.scrub(a.Text), r.scrub(a.Purpose)
	r.emit(ctx, Event{Type: EventAction, Action: describe(a, move.Target), At: pair(a.At), To: pair(a.To), ByModel: move.ByModel, Input: &a, Screen: &on})
}

func describe(a lowlevel.Action, target perception.Selector) string {
	words := []string{strings.ReplaceAll(string(a.Verb), "_", "-")}
	switch {
	case a.Intent != nil:
		words = append(words, a.Intent.Action)
	case a.Verb == lowlevel.Key:
		words = []string{"press", a.Text}
	case a.Verb.System():
		for _, operand := range []string{a.Permission, a.Text, a.File} {
			if operand != "" {
				words = append(words, fmt.Sprintf("%q", operand))
			}
		}
	case a.Append:
		words = []string{"append", fmt.Sprintf("%q", a.Text)}
	case a.Verb == lowlevel.Type || a.Verb == lowlevel.Open || a.Verb == lowlevel.Select:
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
