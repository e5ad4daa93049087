package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/home"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/memory"
)

// agentFlags are the flags of every command that holds an agent.
type agentFlags struct {
	agent.Options
	allow []string
}

func addAgentFlags(cmd *cobra.Command) *agentFlags {
	var f agentFlags
	flags := cmd.Flags()
	addModelFlags(cmd, &f.Model, &f.Planner, &f.Actor)
	addReviewerFlag(cmd, &f.Reviewer)
	addHelperFlag(cmd, &f.Helper)
	switchVar(flags, &f.AlwaysAskActor, "always-ask-actor", "send every subgoal to the actor's model, even if the tree could ground it")
	switchVar(flags, &f.Edge, "edge", "have a small local model write the whole plan at once")
	switchVar(flags, &f.LocalOnly, "local-only", "refuse remote models")
	flags.StringSliceVar(&f.allow, "allow", nil, "don't ask for these `kinds`: pay, send, delete, grant, secret, leak, blind, unreviewed, or all")
	flags.IntVar(&f.MaxSteps, "max-steps", 0, fmt.Sprintf("stop after `N` subgoals (default %d)", config.DefaultMaxSteps))
	flags.DurationVar(&f.Timeout, "timeout", 0, "stop after this long, such as 5m")
	flags.IntVar(&f.MaxTokens, "max-tokens", 0, "stop once a run has used `N` tokens")
	flags.Float64Var(&f.MaxCost, "max-cost", 0, "stop once a run has cost this `sum`, at the prices in config.yaml")
	flags.StringVar(&f.Memory, "memory", "", "the `mode` of SOPs: on to use and learn them, read to only use them, or off")
	flags.BoolVar(&f.Screenshots, "screenshots", false, "keep a screenshot of every step, for reports")
	return &f
}

func addModelFlags(cmd *cobra.Command, model, planner, actor *string) {
	flags := cmd.Flags()
	flags.StringVarP(model, "model", "m", "", "the `model` that plans and acts: "+config.ModelNames())
	flags.StringVar(planner, "planner", "", "the planner's `model`; none gives the actor the whole instruction")
	flags.StringVar(actor, "actor", "", "the actor's `model`")
}

func addReviewerFlag(cmd *cobra.Command, reviewer *string) {
	cmd.Flags().StringVar(reviewer, "reviewer", "", "the `model` that checks a model's touches and its claim of success, or none (default: the run's own, if it passes a trial)")
}

func addHelperFlag(cmd *cobra.Command, helper *string) {
	cmd.Flags().StringVar(helper, "helper", "", "`when` to use the resident helper on the phone: auto, on or off")
}

// options turns the flags into options that ask nobody.
func (f *agentFlags) options(device string) (o agent.Options, err error) {
	o = f.Options
	o.Device = device
	if f.allow != nil {
		o.Allow, err = policy.ParseAllow(f.allow...)
	}
	return o, err
}

// openAgent assembles an agent whose questions go to the terminal, if there is one.
func (a *app) openAgent(ctx context.Context, f *agentFlags) (*agent.Agent, error) {
	o, err := f.options(a.device)
	if err != nil {
		return nil, err
	}
	if a.interactive {
		o.User, o.Ask, o.Pull = confirmer{a.in, a.errOut}, a.askForPlanner, a.offerPull
	}
	return agent.Open(ctx, o)
}

// withMemory calls use with the user's SOPs and tips.
func withMemory(ctx context.Context, use func(*memory.Store) error) error {
	dir, _, err := home.Load("")
	if err != nil {
		return err
	}
	store, err := memory.Open(ctx, dir)
	if err != nil {
		return err
	}
	return cmp.Or(use(store), store.Close())
}

// withJournal calls use with the user's runs.
func withJournal(ctx context.Context, use func(*journal.Store) error) error {
	dir, settings, err := home.Load("")
	if err != nil {
		return err
	}
	store, err := journal.Open(ctx, dir, settings.Screenshots)
	if err != nil {
		return err
	}
	return cmp.Or(use(store), store.Close())
}

// switchVar adds a boolean flag that is nil unless it is given, so that --name=false can beat the config.
func switchVar(flags *pflag.FlagSet, to **bool, name, usage string) {
	flags.VarPF(switchValue{to}, name, "", usage).NoOptDefVal = "true"
}

type switchValue struct{ to **bool }

func (switchValue) Type() string { return "bool" }

func (v switchValue) String() string { return strconv.FormatBool(*v.to != nil && **v.to) }

func (v switchValue) Set(text string) error {
	on, err := strconv.ParseBool(text)
	*v.to = &on
	return err
}
