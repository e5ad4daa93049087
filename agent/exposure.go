package agent

import (
	"context"
	"slices"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

const priorNote = "this was open before the run, and is left out until a step uses it; the step `look` shows it"

// exposure is what a run keeps from remote models and reports, though no pattern finds it.
type exposure struct {
	// The app that was in front when the run began is withheld until the run uses it.
	priorApp   string // empty once it is used or left
	priorTrees map[*perception.Node]bool

	secure     []string // the apps that have shown a secure window
	introduced bool     // the user knows what a remote model sees
}

func (e *exposure) isPrior(s perception.Screen) bool {
	return e.priorApp != "" && s.App == e.priorApp || s.Tree != nil && e.priorTrees[s.Tree]
}

func (e *exposure) withoutPrior(s perception.Screen) perception.Screen {
	if e.isPrior(s) {
		return redact.Blank(s, priorNote)
	}
	return s
}

func (e *exposure) stepWithoutPrior(s highlevel.Step) highlevel.Step {
	if !e.isPrior(s.Before) {
		return s
	}
	s.Before, s.After = e.withoutPrior(s.Before), e.withoutPrior(s.After)
	if !s.Change.None() {
		s.Change = perception.Compare(s.Before, s.After)
		s.Change.Moved = true
	}
	return s
}

func (e *exposure) stateWithoutPrior(s highlevel.State) highlevel.State {
	s.Screen, s.Steps = e.withoutPrior(s.Screen), rewrite.Each(s.Steps, e.stepWithoutPrior)
	return s
}

// firstLook observes what the run starts on. The home screen is nothing that was left open.
func (r *run) firstLook(ctx context.Context) error {
	screen, err := r.gate.Look(ctx, r.want())
	if err != nil {
		return err
	}
	if !platform.IsLauncher(screen.App) && !r.unguarded && !r.task.guest.isWorkingIn(screen.App) {
		r.exposure.priorApp, r.exposure.priorTrees = screen.App, map[*perception.Node]bool{}
	}
	return r.see(ctx, screen)
}

// beforeStep notes whether a step uses the app that was open before the run.
func (r *run) beforeStep(ctx context.Context, subgoal lowlevel.Subgoal) error {
	app, s := r.exposure.priorApp, subgoal.Step()
	if app == "" {
		return nil
	}
	reopens := s.Text == app || personal.Key(s.Text) == personal.Key(r.facts.labels[app])
	leaves := s.Verb == step.Open && !reopens || s.Verb == step.Press && s.Text == "home"
	if leaves || slices.Contains(screenless, s.Verb) {
		return nil
	}
	r.usePrior()
	return r.admitGuest(ctx)
}

// screenless are the steps that neither read nor touch the app in front.
var screenless = []step.Verb{
	step.Wait, step.Let, step.Finish, step.Run, step.Copy, step.ReadNotifications, step.OpenNotifications, step.StopApp,
	step.RestartApp, step.ClearApp, step.InstallApp, step.Grant, step.Revoke, step.Push, step.Pull,
}

func (r *run) usePrior() {
	if r.exposure.priorApp != "" {
		r.exposure.priorApp, r.exposure.priorTrees, r.record.unstored = "", nil, true
	}
}

// noteExposure takes in a new screen.
func (r *run) noteExposure(ctx context.Context, screen perception.Screen) error {
	e := &r.exposure
	if e.priorApp != "" && screen.App == e.priorApp {
		e.priorTrees[screen.Tree] = true
	} else if e.priorApp != "" {
		e.secure, e.priorApp = nil, ""
	}
	if r.mayGoRemote() && !slices.Contains(e.secure, screen.App) {
		found := r.device.secureApps(ctx, screen)
		e.secure, r.record.memo.Secure = append(e.secure, found...), append(r.record.memo.Secure, found...)
	}
	return r.admitGuest(ctx)
}

// mayGoRemote reports whether anything remote may come to see the run's screens.
func (r *run) mayGoRemote() bool {
	own := r.options.Own
	ownRemote := !own.Traits.Local && (own.Planner != nil || own.Actor != nil)
	remote := func(m *modelchoice.Model) bool { return m != nil && m.MayBeRemote() }
	mayAsk := ownRemote || slices.ContainsFunc([]*modelchoice.Model{r.levels.planner, r.levels.actor, r.levels.reviewer}, remote)
	return r.task.guest != nil || mayAsk && !r.unguarded
}

// admitSecure gets a yes for each secure app that the run has used. It comes before all that a remote model is sent.
func (r *run) admitSecure(ctx context.Context) error {
	used := r.past.secure
	if r.exposure.priorApp == "" { // or else this run has used nothing yet
		used = slices.Concat(used, r.exposure.secure)
	}
	for _, app := range used {
		if err := r.gate.Mask().Admit(ctx, app); err != nil {
			return err
		}
	}
	return nil
}

// admitGuest is admitSecure for a guest, which hears of each screen as it comes.
func (r *run) admitGuest(ctx context.Context) error {
	if r.task.guest == nil {
		return nil
	}
	return r.admitSecure(ctx)
}

// introduceRemote says what a remote model will see, if the audit has nothing that was sent to it.
func (r *run) introduceRemote(ctx context.Context, model string) {
	if r.exposure.introduced {
		return
	}
	used, err := r.store.SentTo(ctx, model)
	if used && err == nil {
		return
	}
	r.exposure.introduced = true
	r.emit(ctx, Event{Type: EventNotice, Message: model + " is remote. It sees your instruction and the screens that the run uses, messages and sums included."})
	r.emit(ctx, Event{Type: EventNotice, Message: "Credentials, contacts' names, numbers, addresses and birth dates are hidden. To see what left: tapir audit --full"})
}

// expectNames has the phone's contacts read once they are needed. A guest needs them at once.
func (r *run) expectNames(ctx context.Context) {
	if guest := r.task.guest; guest != nil {
		guest.meet(ctx, r.facts)
		return
	}
	r.redactor.BeforeHiding(func() {
		if err := r.device.introduce(ctx, r.redactor.Redactor, r.facts); err != nil && r.mayGoRemote() {
			r.emit(ctx, Event{Type: EventNotice, Message: "Contacts' names can't be hidden: " + firstLine(err) + ". List those that matter under hide in policy.yaml."})
		}
	})
}
