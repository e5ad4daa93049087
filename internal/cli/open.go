package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/home"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/policy"
	"github.com/tapir/tapir/internal/target"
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
	flags.StringVarP(&f.Model, "model", "m", "", "the model of both levels: builtin, ollama:TAG, openai:NAME, anthropic:NAME, gemini:NAME, or a name from config.yaml")
	flags.StringVar(&f.Planner, "planner", "", "the planner's model; none gives the actor the whole instruction")
	flags.StringVar(&f.Actor, "actor", "", "the actor's model")
	flags.BoolVar(&f.AlwaysAskActor, "always-ask-actor", false, "send every subgoal to the actor's model, even if the tree could ground it")
	flags.BoolVar(&f.Edge, "edge", false, "have a small local model write the whole plan at once")
	flags.BoolVar(&f.LocalOnly, "local-only", false, "refuse remote models")
	flags.StringSliceVar(&f.allow, "allow", nil, "don't ask for these `kinds`: pay, send, delete, grant, secret, leak, blind, or all")
	flags.IntVar(&f.MaxSteps, "max-steps", 0, "stop after this many subgoals (default 50)")
	flags.DurationVar(&f.Timeout, "timeout", 0, "stop after this long, such as 5m")
	flags.IntVar(&f.MaxTokens, "max-tokens", 0, "stop once a run has used this many tokens")
	flags.Float64Var(&f.MaxCost, "max-cost", 0, "stop once a run has cost this much, at the prices in config.yaml")
	flags.StringVar(&f.Memory, "memory", "", "use and learn SOPs (on), only use them (read), or neither (off)")
	flags.StringVar(&f.Helper, "helper", "", "use the resident helper on the phone: auto, on or off")
	flags.BoolVar(&f.Screenshots, "screenshots", false, "keep a screenshot of every step, for reports")
	return &f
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

// openPhone connects to the chosen phone, for commands that only look at it.
func (a *app) openPhone(ctx context.Context, helper string) (*target.Phone, error) {
	dir, settings, err := home.Load("")
	if err != nil {
		return nil, err
	}
	serial := settings.Serial(a.device)
	notify := func(news string) { fmt.Fprintln(a.errOut, "tapir:", cleanLines(news)) }
	return target.Open(ctx, phone.Options{Serial: serial, Home: dir, Helper: cmp.Or(helper, settings.Helper, "auto"), Notify: notify})
}

// withStore calls use with the user's database.
func withStore(ctx context.Context, use func(*memory.Store) error) error {
	dir, settings, err := home.Load("")
	if err != nil {
		return err
	}
	store, err := home.Store(ctx, dir, settings)
	if err != nil {
		return err
	}
	return cmp.Or(use(store), store.Close())
}
