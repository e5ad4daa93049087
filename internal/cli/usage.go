package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/problem"
)

// explainUsage rewords what cobra says of a bad command line, and makes an error
// of a mistyped subcommand, for which it would print the help and exit 0.
func explainUsage(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 100 "))
	root.SetFlagErrorFunc(flagError)
	root.DisableSuggestions, root.SuggestionsMinimumDistance = true, 2 // misused gives them in its remedy
	for _, cmd := range root.Commands() {
		if cmd.Name() == "help" {
			cmd.Args = knownTopic
		} else {
			explainArguments(cmd)
		}
	}
}

// misused gives a remedy to cobra's refusal of a command line.
func misused(cmd *cobra.Command, args []string, err error) error {
	remedy := "See: " + cmd.CommandPath() + " --help"
	switch {
	case cmd.HasParent():
	case slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, " ") }):
		remedy = `An instruction goes after run, as in: tapir run "turn on dark theme"`
	case len(args) > 0 && len(cmd.SuggestionsFor(args[0])) > 0:
		remedy = "Did you mean " + strings.Join(cmd.SuggestionsFor(args[0]), " or ") + "? " + remedy
	}
	return problem.New(problem.Usage, "%w", err).Try("%s", remedy)
}

func knownTopic(cmd *cobra.Command, args []string) error {
	if _, rest, err := cmd.Root().Find(args); err != nil || len(rest) > 0 {
		return problem.New(problem.Usage, "there is no command %q", strings.Join(args, " ")).Try("See them with: tapir --help")
	}
	return nil
}

func explainArguments(cmd *cobra.Command) {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
		explainArguments(sub)
	}
	if len(names) > 0 && !cmd.Runnable() {
		cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	check := cmd.Args
	if check == nil {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		name := strings.TrimPrefix(cmd.CommandPath(), "tapir ")
		err := check(cmd, args)
		switch {
		case err == nil || problem.ClassOf(err) == problem.Usage:
			return err
		case len(names) > 0:
			return problem.New(problem.Usage, "%s has no command %q", name, args[0]).Try("It has: %s.", strings.Join(names, ", "))
		}
		// The arguments aren't repeated, since one may be a password.
		return problem.New(problem.Usage, "%s was given %s", name, present.Count(len(args), "argument")).Try("Usage: %s", cmd.UseLine())
	}
}

func flagError(_ *cobra.Command, err error) error {
	bad, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	wanted, known := map[string]string{
		"bool": "true or false", "int": "a whole number", "float64": "a number", "duration": "a time with its unit, such as 90s or 5m",
		"uint16": "a whole number from 0 to 65535", "uint32": "a whole number from 0", "uint64": "a whole number from 0",
	}[bad.GetFlag().Value.Type()]
	if !known {
		return err
	}
	return fmt.Errorf("--%s can't be %q: it takes %s", bad.GetFlag().Name, bad.GetValue(), wanted)
}
