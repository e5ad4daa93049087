package demo

import (
	"context"
	"errors"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/sim"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
)

// Trial is how a case is to be run.
type Trial struct {
	Agent   agent.Options // its Device and Server are replaced
	Phone   apps.Options
	OnEvent func(agent.Event)
}

// Verdict is a run, and what the phone's state says of it.
type Verdict struct {
	agent.Result
	Fault error // why the task was not achieved; nil if it was
}

// FalseDone reports whether the run ended as done when it wasn't.
func (v Verdict) FalseDone() bool { return v.Outcome == agent.Done && v.Fault != nil }

// Run gives the instruction to an agent, on a phone of its own. It returns an
// error only if the run couldn't be made.
func (c Case) Run(ctx context.Context, trial Trial) (_ Verdict, err error) {
	phone := apps.New(c.Start, trial.Phone)
	virtual, err := sim.Serve(android.Options{Display: phone})
	if err != nil {
		return Verdict{}, err
	}
	defer func() { err = errors.Join(err, virtual.Close()) }()
	trial.Agent.Device, trial.Agent.Server = virtual.Serial, virtual.Addr
	a, err := agent.Open(ctx, trial.Agent)
	if err != nil {
		return Verdict{}, err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	var gaveUp bool
	result, err := a.Run(ctx, agent.Task{Instruction: c.Instruction, OnEvent: func(e agent.Event) {
		gaveUp = gaveUp || e.Type == "plan" && e.Status == highlevel.GiveUp
		if trial.OnEvent != nil {
			trial.OnEvent(e)
		}
	}})
	if result.Outcome == "" {
		return Verdict{}, err
	}
	// The built-in planner gives up on whatever needs a model, which shows nothing about the task.
	ending := Ending{Answer: result.Answer, GaveUp: gaveUp && result.ModelCalls > 0}
	return Verdict{result, c.Check(phone.State(), ending)}, nil
}
