package trainset

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// A lesson is a task on a virtual phone, with someone who knows the answers.
type lesson struct {
	display     display.Display
	instruction string
	now         time.Time
	images      bool

	teacher func(context.Context, highlevel.State) (Reply, error) // a zero reply breaks off
	hands   lowlevel.Actor                                        // gets what the tree can't ground; may be nil
}

// play runs the real loop as a benchmark does, so that every state is one that a
// model would be shown. Its journal is kept in a folder that is then removed.
func (l lesson) play(ctx context.Context) (_ []Turn, _ agent.Result, err error) {
	home, err := os.MkdirTemp("", "tapir-export-")
	if err != nil {
		return nil, agent.Result{}, err
	}
	defer os.RemoveAll(home)
	phone, err := sim.Serve(android.Options{Display: l.display})
	if err != nil {
		return nil, agent.Result{}, err
	}
	defer phone.Close()
	p := &pupil{lesson: l, apps: labels(l.display)}
	a, err := agent.Open(ctx, agent.Options{
		Server: phone.Addr, Device: phone.Serial, Home: home, Model: config.Builtin, Memory: "off", Benchmark: true, MaxSteps: recording.MaxSteps,
		Own: agent.Parts{Planner: highlevel.PlannerFunc(p.next), Actor: l.hands, Traits: models.Traits{Local: true}},
	})
	if err != nil {
		return nil, agent.Result{}, err
	}
	defer a.Close()
	result, err := a.Run(ctx, agent.Task{Instruction: l.instruction, Images: l.images, OnEvent: p.hear})
	if result.Outcome == agent.DeviceError {
		err = problem.New(problem.Device, "%s", result.Reason)
	}
	return p.turns, result, cmp.Or(ctx.Err(), err)
}

// labels lists a phone's apps as a run does once it has read all their labels. How
// many it reads the first time depends on how fast the machine is.
func labels(phone display.Display) (all []string) {
	for _, app := range phone.Apps() {
		all = append(all, app.Label)
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(fold.Text(a), fold.Text(b)) })
	return all
}

// pupil notes down a lesson.
type pupil struct {
	lesson
	apps  []string
	turns []Turn
	shown []perception.Screen // those that the last turn has acted on
}

var errBrokenOff = errors.New("the lesson was broken off")

func (p *pupil) hear(e agent.Event) {
	if e.Type == agent.EventAction {
		p.shown = append(p.shown, *e.Screen)
	}
}

func (p *pupil) next(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
	s.Phone.Now, s.Phone.Apps, s.Values = p.now, p.apps, maps.Clone(s.Values)
	if n := len(p.turns); n > 0 && !p.close(&p.turns[n-1], s.Steps[n-1:]) {
		return highlevel.Plan{}, errBrokenOff
	}
	reply, err := p.teacher(ctx, s)
	turn := Turn{State: s, Reply: reply}
	turn.State.Steps = nil
	if p.turns = append(p.turns, turn); err != nil || reply.Status == "" {
		return highlevel.Plan{}, cmp.Or(err, errBrokenOff)
	}
	plan, _, err := askPlanner(ctx, saying(reply.text()), models.Traits{}, s)
	return plan, err
}

// close enters what came of a turn. A reply that failed, or a done that was refused, is no right answer.
func (p *pupil) close(turn *Turn, since []highlevel.Step) bool {
	if len(since) != 1 || since[0].Failure != "" || len(since[0].Actions) != len(p.shown) {
		turn.Reply = Reply{}
		return false
	}
	turn.Step = since[0]
	turn.Step.Before, turn.Step.After = perception.Screen{}, perception.Screen{}
	for i, action := range turn.Step.Actions {
		turn.Acts = append(turn.Acts, observed(action, p.shown[i]))
	}
	p.shown = nil
	return true
}

// breakOff ends turns on the screen of one of them, which becomes no example.
func breakOff(turns []Turn, at int) []Turn {
	turns[at] = Turn{State: turns[at].State}
	return turns[:at+1]
}

// clock is the time that a task's prompts give. It differs between tasks, so that
// no model learns one date, and not between exports.
func clock(seed uint64, name string) time.Time {
	const minutes = 2 * 365 * 24 * 60
	return time.Date(2025, time.January, 1, 0, int(draw(seed, "clock", name)*minutes), 0, 0, time.UTC)
}
