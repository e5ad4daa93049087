package agent

import (
	"context"
	"slices"

	"github.com/tapir/tapir/agent/internal/masking"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/redact/rewrite"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

const priorNote = "this was open before the run, and is left out until a step uses it; the step `look` shows it"

// remoteView tracks the whole apps that are withheld from remote models and reports. The mask hides single values.
type remoteView struct {
	// The app that was in front when the run began is withheld until the run uses it.
	priorApp   string // empty once it is used or left
	priorTrees map[*perception.Node]bool

	secure    []string // the apps that have shown a secure window
	unlisted  bool     // the phone didn't list its contacts, so the mask doesn't know their names
	explained bool     // the user knows what a remote model sees
}

func (e *remoteView) isPrior(s perception.Screen) bool {
	return e.priorApp != "" && s.App == e.priorApp || s.Tree != nil && e.priorTrees[s.Tree]
}

func (e *remoteView) withoutPrior(s perception.Screen) perception.Screen {
	if e.isPrior(s) {
		return redact.Blank(s, priorNote)
	}
	return s
}

func (e *remoteView) stepWithoutPrior(s highlevel.Step) highlevel.Step {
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

func (e *remoteView) stateWithoutPrior(s highlevel.State) highlevel.State {
	s.Screen, s.Steps = e.withoutPrior(s.Screen), rewrite.Each(s.Steps, e.stepWithoutPrior)
	return s
}

// notePriorUse notes whether a step uses the app that was open before the run.
func (r *run) notePriorUse(ctx context.Context, subgoal lowlevel.Subgoal) error {
	app, s := r.remote.priorApp, subgoal.Step()
	if app == "" {
		return nil
	}
	reopens := s.Text == app || personal.Key(s.Text) == personal.Key(r.facts.Labels[app])
	leaves := s.Verb == step.Open && !reopens || s.GoesHome()
	if leaves || s.Screenless() {
		return nil
	}
	r.usePrior()
	return r.admitGuest(ctx)
}

func (r *run) usePrior() {
	if r.remote.priorApp != "" {
		r.remote.priorApp, r.remote.priorTrees, r.journal.unstored = "", nil, true
	}
}

// noteSecureApps takes in a new screen.
func (r *run) noteSecureApps(ctx context.Context, screen perception.Screen) error {
	e := &r.remote
	if e.priorApp != "" && screen.App == e.priorApp {
		e.priorTrees[screen.Tree] = true
	} else if e.priorApp != "" {
		e.secure, e.priorApp = nil, ""
	}
	if r.mayGoRemote() && !slices.Contains(e.secure, screen.App) {
		found := r.device.SecureApps(ctx, screen)
		e.secure, r.journal.checkpoint.Secure = append(e.secure, found...), append(r.journal.checkpoint.Secure, found...)
	}
	return r.admitGuest(ctx)
}

// mayGoRemote reports whether anything remote may come to see the run's screens.
func (r *run) mayGoRemote() bool {
	own := r.options.Own
	ownRemote := !own.Traits.Local && (own.Planner != nil || own.Actor != nil)
	remote := func(m *modelchoice.Model) bool { return m != nil && m.MayBeRemote() }
	mayAsk := ownRemote || slices.ContainsFunc([]*modelchoice.Model{r.models.planner, r.models.actor, r.models.reviewer}, remote)
	return r.task.guest != nil || mayAsk && !r.unguarded
}

// admitSecure gets a yes for each secure app that the run has used, and for contacts whose
// names can't be hidden. It comes before all that a remote model is sent.
func (r *run) admitSecure(ctx context.Context) error {
	used := r.earlier.secure
	if r.redactor.NeedNames(); r.remote.unlisted {
		used = append(slices.Clip(used), platform.ContactsStore)
	}
	if r.remote.priorApp == "" { // while it is set, this run has used no app yet
		used = slices.Concat(used, r.remote.secure)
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

// explainRemote says what a remote model will see, if the audit has nothing that was sent to it.
func (r *run) explainRemote(ctx context.Context, model string) {
	if r.remote.explained {
		return
	}
	used, err := r.runs.SentTo(ctx, model)
	if used && err == nil {
		return
	}
	r.remote.explained = true
	r.emit(ctx, Event{Type: EventNotice, Message: model + " is remote. It sees your instruction and the screens that the run uses, messages and sums included."})
	r.emit(ctx, Event{Type: EventNotice, Message: "Credentials, contacts' names, numbers, addresses and birth dates are hidden. To see what left: tapir audit --full"})
}

// hideContacts has the phone's contacts read once they are needed. A guest needs them at once.
func (r *run) hideContacts(ctx context.Context) {
	if guest := r.task.guest; guest != nil {
		guest.readContacts(ctx, r.facts)
		r.remote.unlisted = !guest.hasContacts
		return
	}
	r.redactor.BeforeHiding(func() {
		r.remote.unlisted = r.device.AddPeopleTo(ctx, r.redactor.Redactor, r.facts) != nil
	})
}

// masks reports whether a model sees personal data only as placeholders.
func (r *run) masks(traits models.Traits) bool { return !traits.Local && !r.unguarded }

// hiding returns what every text passes on its way to a model. Not even a local one sees the task's passwords.
func (r *run) hiding(traits models.Traits) rewrite.Func {
	if r.masks(traits) {
		return r.redactor.Hide
	}
	return r.redactor.WithReferences
}

// stateFor returns the run's state as a model may see it, without the image.
func (r *run) stateFor(traits models.Traits) highlevel.State {
	state, hide := r.state, r.hiding(traits)
	if r.masks(traits) {
		state = r.remote.stateWithoutPrior(state)
	}
	return hide.State(state, hide.Screen(state.Screen))
}

// masked puts a planner behind the mask, if it is remote.
func (r *run) masked(p highlevel.Planner, traits models.Traits) highlevel.Planner {
	return highlevel.PlannerFunc(func(ctx context.Context, s highlevel.State) (highlevel.Plan, error) {
		if !r.masks(traits) {
			if r.redactor.HasInline() {
				s = r.hiding(traits).State(s, s.Screen)
			}
			return p.Next(ctx, s)
		}
		if err := r.admitSecure(ctx); err != nil {
			return highlevel.Plan{}, err
		}
		r.author.masked = true
		return masking.Planner(p, r.gate.Mask()).Next(ctx, r.remote.stateWithoutPrior(s))
	})
}

// maskedActor puts an actor behind the mask, if it is remote.
func (r *run) maskedActor(a lowlevel.Actor, traits models.Traits) lowlevel.Actor {
	if !r.masks(traits) {
		return a
	}
	return lowlevel.ActorFunc(func(ctx context.Context, attempt lowlevel.Attempt) (lowlevel.Move, error) {
		r.usePrior() // it can't act on a screen that it doesn't see
		if err := r.admitSecure(ctx); err != nil {
			return lowlevel.Move{}, err
		}
		return masking.Actor(a, r.gate.Mask()).Ground(ctx, attempt)
	})
}
