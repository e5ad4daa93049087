package agent

import (
	"cmp"
	"context"
	"math"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/agent/internal/device"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/privacy"
)

// Options assemble an agent. What is left zero or nil comes from the environment,
// then from config.yaml.
type Options struct {
	Device string // as for --device, such as a serial or "demo"; empty for the only usable phone
	Server string // the ADB server's host:port
	Helper string // auto, on or off
	Home   string // the folder of the config, the policy and the database

	// Undisturbed never runs uiautomator, which suspends accessibility services.
	// Where the helper doesn't work, screens are then images only.
	Undisturbed bool

	// Model names both levels, and Planner and Actor one each: "builtin",
	// PROVIDER:NAME, or a name from the config.
	Model, Planner, Actor string

	// Reviewer is the model that says what a model's touch would do, and whether
	// its claim of success is true; or "none". Empty means the run's own model,
	// if that passes a trial.
	Reviewer        string
	ReviewerTimeout time.Duration // for one answer; 0 for two minutes

	AlwaysAskActor *bool // the actor's model grounds every subgoal
	LocalOnly      *bool // refuse remote models
	Own            Parts

	// Edge has a small local model write the whole plan at once. Model then names
	// only the planner, the actor has no model unless Actor names one, and remote
	// models are refused.
	Edge *bool

	Allow []lowlevel.Kind
	User  privacy.User // who approves sensitive actions; nil refuses them
	// Ask puts a planner's question to the user; nil ends such a run as declined.
	Ask func(ctx context.Context, question, app string) (answer string, err error)
	// Pull is called when Ollama lacks a model. If it returns true, having
	// fetched the model, the run goes on.
	Pull func(context.Context, models.Spec) (bool, error)

	MaxSteps  int // subgoals in a run
	Timeout   time.Duration
	MaxTokens int
	MaxCost   float64

	Memory      string // on, read or off
	Screenshots bool   // fetch an image with every screen, for events and the journal

	// Benchmark opens the gate and lifts the mask, but only on an emulator.
	Benchmark bool
}

// Parts are the caller's own, in place of those that Options name.
type Parts struct {
	Phone privacy.Phone
	// Facts and Emulator describe Phone: its clock, locale and apps, and whether
	// Benchmark may open the gate on it.
	Facts    highlevel.Facts
	Emulator bool
	// WrapPhone is put around the phone, whoever opened it, beneath the gate.
	WrapPhone func(privacy.Phone) privacy.Phone
	// Dial opens each connection to the ADB server, such as through an SSH tunnel.
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)

	// Traits describe Model, Planner and Actor. Unless they say Local, each sees
	// personal data only as placeholders.
	Traits  models.Traits
	Model   models.Model
	Knows   []string // the apps in which Model can write a whole plan, in edge mode
	Planner highlevel.Planner
	Actor   lowlevel.Actor // gets what the tree can't ground

	// WrapModel is put around each model, for example to limit calls.
	WrapModel func(models.Model) models.Model
}

// settle fills in from the config what the caller left open, and checks the result.
func (o Options) settle(c config.Config) (Options, error) {
	o.Device = c.Serial(o.Device)
	o.Helper = cmp.Or(o.Helper, c.Helper, "auto")
	o.Memory = cmp.Or(o.Memory, c.Memory, "on")
	o.MaxSteps = cmp.Or(o.MaxSteps, c.MaxSteps)
	o.Timeout = cmp.Or(o.Timeout, c.Timeout)
	o.ReviewerTimeout = cmp.Or(o.ReviewerTimeout, c.ReviewerTimeout, 2*time.Minute)
	o.MaxTokens = cmp.Or(o.MaxTokens, c.MaxTokens)
	o.MaxCost = cmp.Or(o.MaxCost, c.MaxCost)
	if o.Allow == nil {
		var err error
		if o.Allow, err = policy.ParseAllow(c.Allow...); err != nil {
			return o, err
		}
	}
	negative := min(o.MaxSteps, o.MaxTokens) < 0 || min(o.Timeout, o.ReviewerTimeout) < 0 || o.MaxCost < 0
	if negative || math.IsNaN(o.MaxCost) {
		return o, problem.New(problem.Usage, "a limit on the run is negative, or no number").Try("Give a positive one, or leave it out.")
	}
	return o, cmp.Or(oneOf("memory", o.Memory, "on", "read", "off"), oneOf("helper", o.Helper, "auto", "on", "off"))
}

func (o Options) forDevice() device.Options {
	return device.Options{
		Options:  phone.Options{Serial: o.Device, Server: o.Server, Dial: o.Own.Dial, Home: o.Home, Helper: o.Helper, NoDump: o.Undisturbed},
		Own:      o.Own.Phone,
		OwnFacts: device.Facts{Facts: o.Own.Facts, Emulator: o.Own.Emulator},
		Wrap:     o.Own.WrapPhone,
	}
}

func oneOf(name, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return problem.New(problem.Usage, "%s can't be %q", name, value).Try("Use one of: %s.", strings.Join(choices, ", "))
}
