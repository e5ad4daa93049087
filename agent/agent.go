// Package agent is the loop that carries out an instruction on a phone: a
// planner issues subgoals, the actor grounds them, and each action passes the gate.
package agent

import (
	"context"
	"errors"
	"sync"

	"github.com/tapir/tapir/agent/internal/device"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/review"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/secret/keyring"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// Agent operates one phone, one run at a time.
type Agent struct {
	options Options
	device  *device.Device
	memory  *memory.Store
	runs    *journal.Store
	models  modelSet
	config  config.Config
	trial   *review.Trial // of the run's own model as the reviewer, if this agent made it
	busy    sync.Mutex
	secrets secret.Store  // for Look, which may be called every second
	offered chan struct{} // holds a token while a run waits on the user, and they have not taken over
}

// Open assembles an agent. It touches nothing on the phone, and reaches a model
// only when a run needs it.
func Open(ctx context.Context, o Options) (*Agent, error) {
	go lexicon.Load() // while the database and the phone are waited for
	dir, settings, err := home.Load(o.Home)
	if err != nil {
		return nil, err
	}
	o.Home = dir
	if o, err = o.settle(settings); err != nil {
		return nil, err
	}
	a := &Agent{options: o, secrets: keyring.Store{Home: o.Home}.Cached()}
	a.allowTakeoverWhileAsking()
	if err := a.assemble(ctx, settings); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *Agent) assemble(ctx context.Context, settings config.Config) (err error) {
	a.config = settings
	if a.models, err = chooseModels(ctx, a.options, settings); err != nil {
		return err
	}
	if a.memory, err = memory.Open(ctx, a.options.Home); err != nil {
		return err
	}
	if a.runs, err = journal.Open(ctx, a.options.Home, settings.Screenshots); err != nil {
		return err
	}
	a.device, err = device.Open(ctx, a.options.forDevice())
	return err
}

// Look observes the phone between runs, without secrets and off-limits apps.
func (a *Agent) Look(ctx context.Context, want perception.Want) (perception.Screen, error) {
	if !a.busy.TryLock() {
		return perception.Screen{}, errBusy()
	}
	defer a.busy.Unlock()
	if err := a.device.Reconnect(ctx); err != nil {
		return perception.Screen{}, err
	}
	o := a.gateOptions()
	o.Secrets = a.secrets
	err := a.device.CheckFree()
	if err == nil {
		o.Apps, err = a.device.AppLabels(ctx) // off_limits may name an app by its label
	}
	if err != nil {
		return perception.Screen{}, err
	}
	gate, err := privacy.NewGate(o)
	if err != nil {
		return perception.Screen{}, err
	}
	return gate.Look(ctx, want)
}

func (a *Agent) gateOptions() privacy.Options {
	o, home := a.device.GateOptions(), a.options.Home
	o.User, o.Allow, o.Home, o.Secrets = a.options.User, a.options.Allow, home, keyring.Store{Home: home}
	return o
}

func errBusy() error {
	return problem.New(problem.Device, "a run is already in progress on this phone").Try("Wait for it, or stop it.")
}

// Close releases the phone and the database. Stop a run first, by its context,
// and release a [Takeover].
func (a *Agent) Close() error {
	var errs []error
	if a.device != nil {
		errs = append(errs, a.device.Close())
	}
	if a.memory != nil {
		errs = append(errs, a.memory.Close())
	}
	if a.runs != nil {
		errs = append(errs, a.runs.Close())
	}
	return errors.Join(errs...)
}
