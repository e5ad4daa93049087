package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/phone/handset"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/sim"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/memory"
)

// addCompletions goes by the names of flags and arguments, so that a new command needs nothing of its own.
func addCompletions(cmd *cobra.Command) {
	fixed := func(words ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	for name, complete := range map[string]cobra.CompletionFunc{
		"device": completeDevices, "allow": completeKinds, "memory": fixed("on", "read", "off"), "helper": fixed("auto", "on", "off"),
	} {
		if cmd.Flags().Lookup(name) != nil || cmd.PersistentFlags().Lookup(name) != nil {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // it fails only if the flag has one already
		}
	}
	_, operands, _ := strings.Cut(cmd.Use, " ")
	operands = strings.TrimLeft(operands, "[")
	switch {
	case cmd.ValidArgsFunction != nil:
	case strings.HasPrefix(operands, "NAME") && cmd.Parent().Name() == "sop":
		cmd.ValidArgsFunction = completeSOPs
	case strings.HasPrefix(operands, "RUN"):
		cmd.ValidArgsFunction = completeRuns
	case strings.HasPrefix(operands, "KIND"):
		cmd.ValidArgsFunction = completeKinds
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

func completeDevices(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), 2*time.Second)
	defer cancel()
	devices, _ := phone.Devices(ctx, "") // a prompt is no place for an error
	words := []string{sim.Demo + "\tthe virtual phone"}
	if _, onPhone := handset.Find(); onPhone {
		words = append(words, phone.Local+"\tthis phone")
	}
	for _, d := range devices {
		words = append(words, fold.Clean(d.Serial)+"\t"+fold.Clean(d.Model))
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

func completeKinds(_ *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	kinds := policy.AllKinds()
	for _, kind := range kinds {
		if !slices.Contains(strings.Split(before, ","), string(kind)) {
			words = append(words, before+string(kind)+"\t"+present.Consequence(kind))
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

// completeSOPs offers names, and after a name the parameters of "sop run".
func completeSOPs(cmd *cobra.Command, args []string, _ string) (words []string, directive cobra.ShellCompDirective) {
	if !strings.Contains(cmd.Use, "FILE") {
		directive = cobra.ShellCompDirectiveNoFileComp
	}
	parameters := len(args) > 0 && strings.Contains(cmd.Use, "PARAMETER")
	if parameters && !strings.ContainsAny(args[0], `/\.`) { // a file may be followed by more
		directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	_ = withMemory(cmd.Context(), func(store *memory.Store) error {
		all, err := store.SOPs(cmd.Context())
		for _, stored := range all {
			if s := stored.SOP; !parameters {
				words = append(words, s.Name+"\t"+fold.Clean(s.Instruction))
			} else if s.Name == args[0] {
				for _, name := range s.Names() {
					words = append(words, name+"=")
				}
			}
		}
		return err
	})
	return words, directive
}

func completeRuns(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	words := []string{"last"}
	_ = withJournal(cmd.Context(), func(store *journal.Store) error {
		runs, err := store.Runs(cmd.Context(), 20)
		for _, run := range runs {
			words = append(words, run.ID+"\t"+fold.Clip(fold.Clean(run.Instruction), 60))
		}
		return err
	})
	return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
