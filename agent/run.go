package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/tapir/tapir/agent/internal/device"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/sqlite"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// run is one task in progress.
type run struct {
	*Agent
	task    Task
	started time.Time
	result  Result
	state   highlevel.State
	facts   device.Facts
	author  author
	earlier history

	redactor home.Redactor
	remote   remoteView

	gate    *privacy.Gate
	planner highlevel.Planner
	actor   lowlevel.Actor
	recall  *recall

	reviewer *reviewer

	unguarded    bool
	planned      bool // a planner has been asked, so written steps no longer lead alone
	plannerSees  bool
	smallPlanner bool // it only chooses among steps, and code supplies its evidence
	claims       claims
	fromPhone    map[string]bool // has each value that a step gave, and says whether it comes from what code read
	computed     int             // steps that didn't need the phone
	questions    int
	inDoubt      []lowlevel.Kind      // of actions that may or may not have arrived
	made         []lowlevel.Try       // every action so far, with its screen but no image
	pending      []lowlevel.Try       // irreversible actions that changed nothing on their screens
	hangs        []perception.Element // of the dialogs about apps that weren't responding
	journal      journalState
}

// Run carries out a task. The error is for a task or a policy that is unusable,
// or an agent that is busy: all that goes wrong later is in the result.
func (a *Agent) Run(ctx context.Context, task Task) (Result, error) {
	if err := task.Check(); err != nil {
		return Result{}, err
	}
	if !a.busy.TryLock() {
		return Result{}, errBusy()
	}
	defer a.busy.Unlock()
	if len(task.Subgoals) == 0 {
		a.lookForModel(ctx)
	}
	r := &run{Agent: a, task: task, started: time.Now(), result: Result{Run: ulid.Make().String(), Repaired: []string{}}}
	r.fromPhone = map[string]bool{}
	r.reviewer = newReviewer(r)
	releasePast, err := r.resume(ctx)
	if err != nil {
		return Result{}, err
	}
	defer releasePast()
	if err := r.prepare(ctx); err != nil {
		return Result{}, err
	}

	release, err := r.runs.Hold(r.result.Run)
	if r.stopIfUnrecorded(err); err == nil {
		defer release()
	}

	var warming sync.WaitGroup
	defer warming.Wait()
	ctx, cancel := r.withTimeout(ctx)
	defer cancel()
	if m := cmp.Or(r.models.planner, r.models.actor); m != nil && r.plansAfresh() {
		warming.Go(func() { warm(ctx, m) })
	}

	err = r.carryOut(ctx)
	if bad, ok := errors.AsType[unusablePolicy](err); ok {
		return Result{}, bad.error
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx) // whatever broke, it broke because the run was stopped
	}
	return r.finish(ctx, err), nil
}

// prepare does what needs no phone, so that a bad policy or SOP stops the run
// before anything is touched or recorded.
func (r *run) prepare(ctx context.Context) (err error) {
	if r.redactor, err = r.task.guest.newRedactor(r.options.Home); err != nil {
		return err
	}
	if r.task.SOP != nil {
		r.task.Values = r.task.SOP.WithDefaults(r.task.Values)
	}
	r.lockTask()
	r.state = highlevel.State{Instruction: r.redactor.WithReferences(r.task.text()), Earlier: slices.Clone(r.task.Earlier), Values: map[string]string{}}
	maps.Copy(r.state.Values, r.task.Values)
	mode := r.options.Memory
	if r.models.Planner == config.None || r.earlier.id != "" {
		mode = "off" // Neither can be learned from, and a replay would repeat what a resumed run has done.
	}
	r.recall, err = newRecall(ctx, r.memory, mode, r.task, r.notingPlanned(r.reasoningPlanner()))
	return err
}

// plansAfresh reports whether the run has no steps to follow, and so is likely to need a model.
func (r *run) plansAfresh() bool { return len(r.task.Subgoals) == 0 && !r.recall.replays() }

func (r *run) carryOut(ctx context.Context) error {
	r.device.Notify = func(message string) { r.emit(ctx, Event{Type: EventNotice, Message: message}) }
	defer func() { r.device.Notify = nil }()
	end, err := r.device.Begin(ctx, r.task.Instruction)
	if err != nil {
		return err
	}
	defer end()
	defer r.reviewer.stop(ctx)
	if r.facts, err = r.device.Facts(ctx); err != nil {
		return err
	}
	if err := r.openGate(); err != nil {
		return err
	}
	r.hideContacts(ctx)
	r.state.Phone = r.facts.Facts
	r.state.Phone.Secrets = r.redactor.SecretNames()
	r.recall.confirm(ctx, r.device)
	r.planner, r.actor = r.newPlanner(), r.recall.actor(r.newActor())

	r.emit(ctx, Event{Type: EventStart, Device: r.device.Name, Planner: r.models.Planner, Actor: r.models.Actor})
	if r.models.Notice != "" && r.plansAfresh() {
		r.emit(ctx, Event{Type: EventNotice, Message: r.models.Notice})
	}
	if advice := r.recall.advice(); advice != "" {
		r.notice(ctx, "%s", advice)
	}
	if err := r.firstLook(ctx); err != nil {
		return err
	}
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	if r.task.Test {
		return r.test(ctx)
	}
	return r.loop(ctx)
}

// unusablePolicy is a fault in the policy that shows only once the phone's apps are known.
type unusablePolicy struct{ error }

// openGate sets up the run's gate, now that the phone is known.
func (r *run) openGate() (err error) {
	r.unguarded = r.options.Benchmark && r.facts.Emulator
	o := r.gateOptions()
	o.Instruction, o.Apps, o.Unguarded = r.state.Instruction, r.facts.Labels, r.unguarded
	o.Redactor, o.Corrections = r.redactor.Redactor, r.hearsCorrections()
	if r.earlier.id != "" {
		o.Seen, o.Wrote, o.Insist = r.earlier.screens, r.earlier.wrote(), r.checkRepeat
	}
	if r.models.reviewer != nil {
		o.Review = r.reviewer.effectsOf
	}
	o.Record = func(ctx context.Context, d privacy.Decision) error {
		d.Action, d.Text = r.scrub(d.Action), r.scrub(d.Text)
		r.earlier.screenChanged = r.earlier.screenChanged && !slices.ContainsFunc(d.Kinds, lowlevel.Kind.Irreversible)
		r.emit(ctx, Event{Type: EventGate, Gate: &d})
		return cmp.Or(ctx.Err(), r.audit(ctx, journal.Record{Decision: &d}))
	}
	gate, err := r.task.guest.newGate(o)
	if err != nil {
		return unusablePolicy{err}
	}
	if r.gate = gate; r.task.guest != nil {
		return nil
	}
	for _, given := range slices.AppendSeq(slices.Clone(r.task.Earlier), maps.Values(r.task.Values)) {
		r.gate.Given(given)
	}
	return nil
}

func (r *run) finish(ctx context.Context, err error) Result {
	result := &r.result
	result.Outcome = Done
	if err != nil {
		result.Outcome, result.Reason = OutcomeOf(err), r.scrub(err.Error())
		result.Locked = sqlite.Locked(err)
	}
	if result.Outcome == Cancelled {
		result.Reason = "stopped by the user"
	} else if errors.Is(err, context.DeadlineExceeded) && result.Outcome == Failed {
		result.Reason = "out of time"
	}
	if result.Outcome != Done && result.Outcome != Unverified {
		result.Answer = ""
	}
	result.Answer, result.Values = r.scrub(result.Answer), rewrite.Func(r.scrub).Values(r.ownValues())
	r.task.guest.keep(r.ownValues())
	if err := r.updateSOPs(ctx); err != nil {
		r.emit(ctx, Event{Type: EventNotice, Message: "The SOP could not be saved: " + err.Error()})
	}
	result.Seconds = since(r.started)
	final := *result
	r.emit(ctx, Event{Type: EventResult, Result: &final})
	return final
}

// ownValues are those that the run's steps gave, without what came with the task.
func (r *run) ownValues() map[string]string {
	values := maps.Clone(r.state.Values)
	maps.DeleteFunc(values, func(name, _ string) bool {
		_, given := r.fromPhone[name]
		return !given
	})
	return values
}

func (r *run) notice(ctx context.Context, format string, args ...any) {
	r.emit(ctx, Event{Type: EventNotice, Message: fmt.Sprintf(format, args...)})
}

func since(t time.Time) float64 { return math.Round(time.Since(t).Seconds()*1000) / 1000 }
