package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/modelchoice"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/teach"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

func (a *app) sopTeachCommand() *cobra.Command {
	var name, helper, model string
	var yes bool
	cmd := &cobra.Command{
		Use:   "teach INSTRUCTION",
		Short: "Make an SOP by doing it on the phone",
		Long: `Watch you carry out an instruction on the phone, and make an SOP of it. Wait for each step to be shown
before the next touch, and press Enter here when you have finished. A local model writes the SOP, with its
conditions and loops; with none, words of the instruction that you type on the phone become parameters.
Passwords become the names of secrets.`,
		Example: `  tapir sop teach "add Ada to my contacts with number 555 0100"`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			instruction := strings.TrimSpace(strings.Join(args, " "))
			// Checked first, so that no demonstration is wasted on a bad name.
			if err := (sop.SOP{Name: cmp.Or(name, "sop"), Instruction: strings.ReplaceAll(instruction, "{", `\{`), Steps: []sop.Step{{Do: "press home"}}}).Check(); err != nil {
				if instruction == "" {
					return problem.New(problem.Usage, "the instruction is empty").Try(`Say what you will do, such as: tapir sop teach "turn on dark theme"`)
				}
				return err
			}
			writer, err := a.sopModel(cmd.Context(), model, new(true))
			if errors.Is(err, modelchoice.ErrRemote) && model == "" {
				a.notify("Going on without the model: a remote one isn't shown what you teach.")
			} else if err != nil {
				return err
			}
			return withMemory(cmd.Context(), func(store *memory.Store) error {
				recorder, err := a.watchUser(cmd.Context(), instruction, helper)
				if recorder == nil || len(recorder.Lines()) == 0 && err != nil || cmd.Context().Err() != nil {
					return err
				} else if err != nil {
					a.complain(err) // what was recorded is still offered
				}
				return cmp.Or(a.offerSOP(cmd.Context(), store, recorder, writer, name, yes), exitOf(err))
			})
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the SOP's `name`; if it is taken, this becomes its next version")
	cmd.Flags().StringVarP(&model, "model", "m", "", "the local `model` that writes the SOP; builtin for none")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "save without asking")
	addHelperFlag(cmd, &helper)
	return cmd
}

// watchUser records until the user presses Enter. With an error, the recorder has what came before it.
func (a *app) watchUser(ctx context.Context, instruction, helper string) (recorder *teach.Recorder, err error) {
	p, dir, err := a.openPhone(ctx, helper)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, p.Close()) }()
	if p.Virtual != nil {
		return nil, problem.New(problem.Usage, "nobody can touch the virtual phone %s from here", p.Serial()).
			Try("Teach on a real phone or an emulator, or in the console of tapir serve.")
	}
	rules, err := policy.Load(dir)
	if err != nil {
		return nil, err
	}
	err = watch(ctx, p, dir, true, func(gate *privacy.Gate, labels map[string]string) error {
		recorder = teach.NewRecorder(teach.Options{
			Instruction: gate.Scrub(instruction),
			Apps:        labels,
			OffLimits:   func(app string) bool { return app != "" && rules.Bars(policy.App{Package: app, Label: labels[app]}) },
			Warn:        func(sentence string) { fmt.Fprintln(a.errOut, paint(a.errOut, warning, fold.Clean(sentence))) },
		})
		done, stop := a.awaitEnter(ctx)
		defer stop()
		return teach.Watch(ctx, teach.Session{Phone: p, Look: gate.Look, Recorder: recorder, Done: done, Ready: a.narrate(recorder)})
	})
	return recorder, err
}

// awaitEnter closes done at the end of a line or of the input. After stop, the input is free again.
func (a *app) awaitEnter(ctx context.Context) (done <-chan struct{}, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	entered := make(chan struct{})
	go func() {
		defer close(entered)
		_, _ = a.in.ReadLine(ctx) // whatever ends the wait ends the lesson
	}()
	return entered, func() { cancel(); <-entered }
}

// narrate returns what tells the user, after each touch, that they may make the next.
func (a *app) narrate(recorder *teach.Recorder) func() {
	began, shown := false, ""
	return func() {
		line := "ready"
		if lines := recorder.Lines(); !began {
			line = "Watching. Do it on the phone, waiting for a line here after each touch. Press Enter when you have finished."
		} else if len(lines) > 0 && fmt.Sprint(lines) != shown {
			line, shown = fold.Clean(lines[len(lines)-1]), fmt.Sprint(lines)
		}
		if began {
			line = "  " + line
		}
		began = true
		fmt.Fprintln(a.errOut, line)
	}
}

func (a *app) offerSOP(ctx context.Context, store *memory.Store, recorder *teach.Recorder, writer modelchoice.Client, name string, yes bool) error {
	s, err := recorder.SOP()
	if err != nil {
		return err
	}
	if writer.Model != nil {
		a.notify("Asking " + writer.Traits.Name + " to write the SOP.")
		if written, err := recorder.Write(ctx, writer.Model, writer.Traits); err == nil {
			s = written
		} else {
			a.notify("Your own steps are kept: " + sop.Briefly(err) + ".")
		}
	}
	view := a.out
	if a.json {
		view = a.errOut
	}
	fmt.Fprintln(view)
	printSOP(view, s)
	if !yes {
		if yes, err = a.agrees(ctx, "\nSave it?"); err != nil {
			return err
		} else if !yes {
			return problem.New(problem.Declined, "the SOP was not saved")
		}
	}
	s.Name = cmp.Or(name, s.Name)
	stored, err := store.SaveSOP(ctx, memory.Stored{SOP: s, Origin: memory.Taught, Note: "taught on the phone"}, memory.SaveOptions{Replace: name != ""})
	if err != nil {
		return err
	}
	fmt.Fprintf(view, "Stored %s, version %d.\n", stored.SOP.Name, stored.Version)
	for _, secret := range recorder.Secrets() {
		fmt.Fprintf(view, "It types a secret, which was not kept. Store it with: tapir secret set %s\n", secret)
	}
	if a.json {
		return a.printJSON(present.SOPOf(stored))
	}
	return nil
}
