package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"image"
	"image/jpeg"
	"slices"

	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/sqlite"
	"github.com/tapir/tapir/perception"
)

const journalImageSide = 1200 // the longer one, in pixels

// journalState is the state of a run's journal.
type journalState struct {
	saved      bool
	unstored   bool // the current screen isn't in the journal yet
	noticed    map[string]bool
	checkpoint checkpoint // goes with the next event
	err        error      // a run that can't be recorded stops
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
		kept.Screen = new(r.remote.withoutPrior(*e.Screen))
	}
	if e.Type != EventThinking {
		r.stopIfUnrecorded(r.appendEntry(context.WithoutCancel(ctx), kept))
	}
	if r.task.guest != nil {
		e = kept
	}
	if r.task.OnEvent != nil {
		r.task.OnEvent(e)
	}
}

// stopIfUnrecorded keeps the first failure to write the journal. The loop stops at it before its next action.
func (r *run) stopIfUnrecorded(err error) {
	if err != nil && r.journal.err == nil {
		remedy := "Check that the disk that holds %s has room."
		if sqlite.Locked(err) {
			remedy = "Close the other program that has the database in %s open."
		}
		r.journal.err = problem.New(problem.Unknown, "the run was stopped because it can't be recorded: %w", err).Try(remedy, r.options.Home)
	}
}

// appendEntry stores an event without credentials, and keeps the run's summary up to date.
func (r *run) appendEntry(ctx context.Context, e Event) error {
	if !r.journal.saved {
		r.journal.checkpoint.Task = r.taskToStore()
		if err := r.markResumed(ctx); err != nil {
			return err
		}
	}
	e.checkpoint = r.takeCheckpoint()
	if !r.journal.saved || e.Type == EventStep || e.Type == EventResult {
		if err := r.runs.SaveRun(ctx, r.summary()); err != nil {
			return err
		}
		r.journal.saved = true
	}
	if r.result.ModelCalls > 0 && e.Type == EventSubgoal {
		e.People = r.redactor.Names(e.Subgoal)
	}
	if e.Result != nil { // cleanJSON would skip a value named "run" or "model"
		e.Result = new(rewriteResult(r.redactor.Clean, *e.Result))
	}
	data, err := r.cleanJSON(e)
	if err != nil {
		return err
	}
	entry := journal.Entry{Run: e.Run, Event: e.Type, Data: data}
	// A screen is stored with the first event that shows it.
	if e.Screen != nil && r.journal.unstored {
		r.journal.unstored = false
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
	return r.runs.Append(ctx, entry)
}

// cleanJSON writes a value for the store, with credentials taken out of every text in it.
func (r *run) cleanJSON(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	return rewrite.Func(r.redactor.Clean).JSON(data), err
}

// audit adds to the run's audit, without credentials.
func (r *run) audit(ctx context.Context, record journal.Record) error {
	data, err := r.cleanJSON(record)
	clean := journal.Record{}
	if err == nil {
		err = json.Unmarshal(data, &clean)
	}
	if err != nil {
		return err
	}
	clean.Run = r.result.Run
	return r.runs.Record(context.WithoutCancel(ctx), clean)
}

func (r *run) summary() journal.Run {
	result := rewriteResult(r.redactor.Clean, r.result)
	return journal.Run{
		ID: result.Run, Instruction: r.redactor.Clean(r.state.Instruction), Started: r.started,
		Device: r.device.Name, Planner: r.models.Planner, Actor: r.models.Actor,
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
