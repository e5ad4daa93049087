package agent

import (
	"context"
	"maps"

	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/secret/keyring"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

// Guest is an agent as a remote model may use it. What it returns has
// placeholders for personal data, the same ones from call to call, and it takes
// them back. Its tasks are not the user's words, so what they carry from one app
// to another is a leak. It is not safe for concurrent use.
type Guest struct {
	agent *Agent
	gate  *privacy.Gate // the latest, which knows all that the guest has been shown

	redactor home.Redactor // the latest
	met      bool          // it knows the phone's contacts

	values map[string]string // what its earlier tasks read, for the steps of later ones

	shown   *perception.Screen  // the last that it was given, whose numbers its next steps use
	earlier []perception.Screen // those that its latest steps began on

	script *script  // of its task in progress, if that is subgoals
	done   []script // of its latest such tasks, which it may save
	saved  int      // how many of those came before its last save, or its last task of another sort
}

// Guest starts a conversation with a remote model.
func (a *Agent) Guest() (*Guest, error) {
	if a.levels.LocalOnly {
		return nil, problem.New(problem.Usage, "the caller counts as a remote model, and %w", modelchoice.ErrRemote).
			Try("Leave out --local-only and --edge, and local_only and edge in config.yaml.")
	}
	g := &Guest{agent: a, values: map[string]string{}}
	if _, err := g.openGate(nil); err != nil {
		return nil, err
	}
	return g, nil
}

// newRedactor takes a nil guest for the user. It reads the policy and the secrets afresh.
func (g *Guest) newRedactor(dir string) (home.Redactor, error) {
	if g == nil {
		return home.NewRedactor(dir, keyring.Store{Home: dir}, nil)
	}
	next, err := home.NewRedactor(dir, keyring.Store{Home: dir}, g.redactor.Redactor)
	if err == nil {
		g.redactor = next
	}
	return next, err
}

// openGate returns a gate for use between runs.
func (g *Guest) openGate(labels map[string]string) (_ *privacy.Gate, err error) {
	o := g.agent.gateOptions()
	o.Apps = labels
	if o.Secrets, err = g.newRedactor(o.Home); err != nil {
		return nil, err
	}
	return g.newGate(o)
}

// meet reads the phone's contacts, until that has worked once.
func (g *Guest) meet(ctx context.Context, f facts) {
	g.met = g.met || g.agent.device.introduce(ctx, g.redactor.Redactor, f) == nil
}

// newGate takes a nil guest for the user.
func (g *Guest) newGate(o privacy.Options) (*privacy.Gate, error) {
	if g == nil {
		return privacy.NewGate(o)
	}
	o.After, o.Instruction, o.Unguarded = g.gate, "", false
	gate, err := privacy.NewGate(o)
	if err == nil {
		g.gate = gate
	}
	return gate, err
}

func (g *Guest) keep(values map[string]string) {
	if g != nil {
		maps.Copy(g.values, values)
	}
}

// guestMemory is how many steps back a guest's "gone" looks for where the thing used to be.
const guestMemory = 20

// saw notes the screens before and after one of the guest's steps.
func (g *Guest) saw(before, after perception.Screen) {
	if g != nil {
		g.shown, g.earlier = &after, append(g.earlier[max(len(g.earlier)-guestMemory+1, 0):], before)
	}
}

// isWorkingIn reports whether the guest's subgoals carry on in an app that it was just shown.
func (g *Guest) isWorkingIn(app string) bool {
	return g != nil && g.script != nil && g.shown != nil && g.shown.App == app && len(g.shown.Elements) > 0
}

// Hide masks any other text that the guest is to see.
func (g *Guest) Hide(text string) string { return g.redactor.Hide(text) }

// maskFor returns the mask under which an SOP is replayed, or nil. A guest's own SOP must
// not take apart for it what its subgoals couldn't, even once the user has approved it.
func (g *Guest) maskFor(stored memory.Stored) sop.Mask {
	if g == nil || stored.Origin != memory.Proposed {
		return nil
	}
	return g.redactor
}

// Run is [Agent.Run], masked. Its events have no images, replies or changes.
func (g *Guest) Run(ctx context.Context, task Task) (Result, error) {
	mask := g.gate.Mask()
	values := map[string]string{}
	if len(task.Subgoals) > 0 {
		maps.Copy(values, g.values)
	}
	maps.Copy(values, rewrite.Func(mask.Restore).Values(task.Values))
	g.script = newScript(task.Subgoals)
	task.Subgoals = rewrite.Each(task.Subgoals, func(text string) string {
		subgoal := restoreSubgoal(mask, lowlevel.Subgoal{Text: text}, values)
		maps.Copy(values, subgoal.Values)
		return subgoal.Text
	})
	task.Instruction, task.Earlier = mask.Restore(task.Instruction), rewrite.Each(task.Earlier, mask.Restore)
	task.Values, task.guest = values, g
	if hear := task.OnEvent; hear != nil {
		task.OnEvent = func(e Event) { hear(rewriteEvent(g.Hide, e)) }
	}
	result, err := g.agent.Run(ctx, task)
	g.endScript(result)
	if err != nil {
		return Result{}, rewrite.Func(g.Hide).Error(err)
	}
	return rewriteResult(g.Hide, result), nil
}

// Look is [Agent.Look], masked. A secure app, or an image in which nothing can be hidden, needs the user's yes.
func (g *Guest) Look(ctx context.Context, want perception.Want) (screen perception.Screen, err error) {
	err = g.betweenRuns(ctx, func(f facts) error {
		gate, err := g.openGate(f.labels)
		if err != nil {
			return err
		}
		seen, err := gate.Look(ctx, want)
		if err != nil {
			return err
		}
		for _, app := range g.agent.device.secureApps(ctx, seen) {
			if err := gate.Mask().Admit(ctx, app); err != nil {
				return err
			}
		}
		if !want.Image {
			seen.Image = nil
		}
		screen, err = gate.Mask().Picture(ctx, seen)
		if err == nil {
			seen.Image, g.shown = nil, &seen
		}
		return err
	})
	return screen, err
}

// Apps lists the phone's apps, by label where that is known.
func (g *Guest) Apps(ctx context.Context) (apps []string, err error) {
	err = g.betweenRuns(ctx, func(f facts) error {
		apps = rewrite.Each(f.Apps, g.Hide)
		return nil
	})
	return apps, err
}

func (g *Guest) betweenRuns(ctx context.Context, use func(facts) error) error {
	a := g.agent
	if !a.busy.TryLock() {
		return errBusy()
	}
	defer a.busy.Unlock()
	end, err := a.device.begin(ctx, "")
	if err != nil {
		return rewrite.Func(g.Hide).Error(err)
	}
	defer end()
	f, err := a.device.facts(ctx)
	if err == nil {
		g.meet(ctx, f)
		err = use(f)
	}
	if err != nil {
		return rewrite.Func(g.Hide).Error(err)
	}
	return nil
}

// rewriteEvent copies only the fields that are known to be safe, or can be made so.
func rewriteEvent(f rewrite.Func, e Event) Event {
	safe := Event{
		Type: e.Type, Run: e.Run, Planner: e.Planner, Actor: e.Actor, Role: e.Role, Status: e.Status, Step: e.Step,
		At: e.At, To: e.To, ByModel: e.ByModel, Skipped: e.Skipped, Seconds: e.Seconds, InputTokens: e.InputTokens, OutputTokens: e.OutputTokens,
	}
	if e.Screen != nil {
		safe.Screen = new(f.Screen(*e.Screen))
	}
	safe.Message, safe.Thought, safe.Subgoal = f(e.Message), f(e.Thought), f(e.Subgoal)
	safe.Action, safe.Value, safe.Failure = f(e.Action), f(e.Value), f(e.Failure)
	if d := e.Gate; d != nil {
		question := privacy.Question{Kinds: d.Kinds, App: d.App, Action: f(d.Action)}
		safe.Gate = &privacy.Decision{Question: question, Allowed: d.Allowed, ByHand: d.ByHand, By: d.By, Why: f(d.Why)}
	}
	if e.Result != nil {
		safe.Result = new(rewriteResult(f, *e.Result))
	}
	return safe
}

func rewriteResult(f rewrite.Func, r Result) Result {
	r.Reason, r.Answer, r.SOP, r.Repaired = f(r.Reason), f(r.Answer), f(r.SOP), rewrite.Each(r.Repaired, f)
	r.Values = f.Values(r.Values)
	return r
}
