package agent

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tapir/tapir/agent/internal/device"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

// recall is a run's use of SOP memory.
type recall struct {
	store    *memory.Store
	task     Task
	learns   bool
	planner  highlevel.Planner // is shown a near SOP, if there is one
	repairer highlevel.Planner // the same planner, shown none: it repairs a replay

	replay *sop.Replayer // nil unless an SOP leads the run
	sop    memory.Stored // that SOP; it has no version if it isn't in the store

	values map[string]string // of its parameters
	masked bool              // the SOP in progress is a guest's own, so its steps compute on what the guest sees

	near     *memory.Recalled // the nearest SOP, if none fits
	unproved bool             // the SOP that leads is a guide, which the user ran by name

	offers  bool     // the planner is told of SOPs that it may run
	ranSOP  bool     // a run step has run one
	calling []string // the SOPs that run steps are in the middle of
}

// newRecall looks for an SOP that fits the task. The planner is nil if there is no model.
func newRecall(ctx context.Context, store *memory.Store, mode string, task Task, planner highlevel.Planner) (*recall, error) {
	c := &recall{store: store, task: task, planner: planner, repairer: planner, learns: mode == "on" && len(task.Subgoals) == 0}
	if task.SOP != nil {
		return c, c.useGiven(ctx)
	}
	if mode == "off" || len(task.Subgoals) > 0 {
		return c, nil
	}
	found, err := store.Recall(ctx, task.Instruction)
	if found != nil && found.Replay {
		c.startReplay(found.Stored, found.Values)
		return c, nil
	}
	if c.near = found; planner == nil || err != nil {
		return c, err
	}
	if found != nil {
		c.planner = sop.Guided(found.SOP, planner)
	}
	return c, c.offer(ctx)
}

// confirm lets the near SOP lead after all, if the words that were in doubt are contacts' names.
func (c *recall) confirm(ctx context.Context, d *device.Device) {
	if c.near == nil || len(c.near.People) == 0 {
		return
	}
	people, _ := d.People(ctx) // A phone that won't list them confirms nobody.
	isStranger := func(name string) bool {
		return !slices.ContainsFunc(people.Contacts, func(contact string) bool { return strings.EqualFold(contact, name) })
	}
	if !slices.ContainsFunc(c.near.People, isStranger) {
		c.startReplay(c.near.Stored, c.near.Values)
		c.offers = false
	}
}

// offer has the planner told of the SOPs that it may run: many while it is choosing
// among them, since the instruction may be in another language, and later only the nearest.
func (c *recall) offer(ctx context.Context) error {
	const many, few = 40, 3
	ready, err := c.store.Ready(ctx, c.task.Instruction, many)
	var lines []string
	for _, stored := range ready {
		lines = append(lines, stored.SOP.Offer())
	}
	planner := c.planner
	c.offers, c.planner = len(lines) > 0, highlevel.PlannerFunc(func(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
		if s.SOPs = lines; !c.choosing(s) {
			s.SOPs = lines[:min(len(lines), few)]
		}
		return planner.Next(ctx, s)
	})
	return err
}

// choosing reports whether the planner's next step may well be to run an SOP.
func (c *recall) choosing(s highlevel.State) bool {
	n := len(s.Steps)
	return c.offers && (n == 0 || s.Steps[n-1].Subgoal.Step().Verb == step.Run)
}

// advice is what the user is told before the run: which SOP leads it or, with no model, which one nearly did.
func (c *recall) advice() string {
	switch {
	case c.unproved:
		return "The SOP " + c.sop.SOP.Name + " is a guide. Its steps are made as they were that day, and nothing checks that they suit this one."
	case c.replays() && c.task.SOP == nil:
		return "Replaying the SOP " + c.sop.SOP.Name + " (--memory off plans afresh)."
	case c.near == nil || c.planner != nil:
		return ""
	}
	s := c.near.SOP
	near := fmt.Sprintf("The SOP %s is near (%s), but ", s.Name, s.Instruction)
	switch quoted := s.Quoted(c.task.Instruction); {
	case s.GuideOnly != "" || c.near.Unverified:
		return near + "isn't proved. Read it with: tapir sop show " + s.Name + ". To have it replayed: tapir sop approve " + s.Name
	case quoted != "":
		return near + "with no model its values need quotes. If it is what you mean, say: " + quoted
	}
	return near + "with no model only its own words fit, with any value in quotes."
}

// useGiven prepares the SOP that the task names. Its record is kept only if the
// store has this very SOP: a file of the same name must not overwrite it.
func (c *recall) useGiven(ctx context.Context) error {
	given := *c.task.SOP
	if err := given.Check(); err != nil {
		return err
	}
	if _, err := given.Fill(c.task.Values); err != nil {
		return err
	}
	stored := memory.Stored{SOP: given}
	versions, err := c.store.SOP(ctx, given.Name)
	if err != nil && !errors.Is(err, memory.ErrNotFound) {
		return err
	}
	if len(versions) > 0 && reflect.DeepEqual(versions[0].SOP, given) {
		stored = versions[0]
	}
	switch {
	case given.GuideOnly == "":
		c.startReplay(stored, c.task.Values)
	case c.planner != nil && !c.task.Strict:
		c.planner, c.learns = sop.Guided(given, c.planner), false
	case stored.Origin == memory.Learned && stored.Unverified: // It lacks only a proof.
		c.startReplay(memory.Stored{SOP: given.Approved()}, c.task.Values)
		c.unproved = true
	default:
		return problem.New(problem.Usage, "the SOP %s can only guide a planner: %s", given.Name, given.GuideOnly).
			Try("Run it with a model (-m), and without --strict. If its steps are right as they are: tapir sop approve %s", given.Name)
	}
	return nil
}

func (c *recall) startReplay(stored memory.Stored, values map[string]string) {
	fallback := c.repairer
	if c.task.Strict {
		fallback = nil
	}
	mask := c.task.guest.maskFor(stored)
	c.sop, c.values, c.masked = stored, values, mask != nil
	c.replay = sop.Replay(stored.SOP, sop.ReplayOptions{Values: values, Fallback: fallback, ModelsValues: c.task.guest != nil, Mask: mask, Judge: privacy.Kinds})
}

// replays reports whether an SOP leads the run, so that no model may be needed.
func (c *recall) replays() bool { return c.replay != nil }

// leader returns the run's planner, or nil if there is neither an SOP nor a model.
func (c *recall) leader() highlevel.Planner {
	if c.replay != nil {
		return c.replay
	}
	return c.planner
}

// actor holds the run's actor to the rules of replay, if an SOP leads the run.
func (c *recall) actor(actor lowlevel.Actor) lowlevel.Actor {
	if c.replay == nil {
		return actor
	}
	return c.replay.Actor(actor)
}
