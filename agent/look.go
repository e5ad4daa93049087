package agent

import (
	"context"
	"errors"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// firstLook observes what the run starts on. The home screen is nothing that was left open.
func (r *run) firstLook(ctx context.Context) error {
	if r.models.planner != nil && r.plansAfresh() && r.mayGoRemote() {
		r.redactor.NeedNames() // while the phone is being read, and not after
	}
	screen, err := r.gate.Look(ctx, r.want())
	if err != nil {
		return err
	}
	if !platform.IsLauncher(screen.App) && !r.unguarded && !r.task.guest.isWorkingIn(screen.App) {
		r.remote.priorApp, r.remote.priorTrees = screen.App, map[*perception.Node]bool{}
	}
	return r.setScreen(ctx, screen)
}

func (r *run) look(ctx context.Context, want perception.Want) error {
	screen, err := r.gate.Look(ctx, want)
	if err != nil {
		return err
	}
	return r.setScreen(ctx, screen)
}

// setScreen makes a screen the current one, and tells the user once about each thing
// that it lacks.
func (r *run) setScreen(ctx context.Context, screen perception.Screen) error {
	if err := r.noteSecureApps(ctx, screen); err != nil {
		return err
	}
	r.noteHang(screen)
	r.state.Screen, r.journal.unstored = screen, true
	if r.journal.noticed == nil {
		r.journal.noticed = map[string]bool{}
	}
	for _, note := range screen.Notes {
		if !r.journal.noticed[note] {
			r.journal.noticed[note] = true
			r.emit(ctx, Event{Type: EventNotice, Message: note})
		}
	}
	return nil
}

func (r *run) want() perception.Want {
	shown := r.options.Screenshots || r.task.Images
	return perception.Want{Image: shown, Baseline: !shown && r.author.byPlanner}
}

// withImage calls decide, and once more with the screen's image if it asks for that.
func withImage[T any](ctx context.Context, r *run, decide func() (T, error)) (T, error) {
	result, err := decide()
	if !errors.Is(err, lowlevel.ErrNeedsImage) {
		return result, err
	}
	if err := r.look(ctx, perception.Want{Image: true, Again: true}); err != nil {
		return result, err
	}
	if screen := &r.state.Screen; screen.Image == nil && len(screen.Notes) == 0 {
		screen.Notes = []string{"the phone gave no image"}
	}
	return decide()
}
