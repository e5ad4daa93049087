package doctest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tapir/tapir/internal/test/testenv"
)

// tree adds what cobra otherwise adds only as it runs.
func (m Manual) tree() *cobra.Command {
	root := m.Tapir()
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	root.InitDefaultVersionFlag()
	return root
}

func (m Manual) isCommand(name string) bool {
	return slices.ContainsFunc(m.tree().Commands(), func(c *cobra.Command) bool { return c.Name() == name })
}

// checkTapir takes a whole command line as far as tapir does before it acts.
func (m Manual) checkTapir(args []string) error {
	cmd, rest, err := m.tree().Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

// checkMention takes a command that may lack its arguments and its flags' values.
func (m Manual) checkMention(words []string) error {
	cmd, rest, err := m.tree().Find(words)
	if err != nil {
		return err
	}
	if cmd.HasSubCommands() && len(rest) > 0 && rest[0][0] != '-' && !placeholder.MatchString(rest[0]) {
		if err := cmd.ValidateArgs(rest[:1]); err != nil {
			return err
		}
	}
	for _, flag := range flagsIn(rest) {
		if !takes(cmd, flag) {
			return fmt.Errorf("%s has no flag %s", cmd.CommandPath(), flag)
		}
	}
	return nil
}

// checkFlags takes flags with no command, which may be tapir-train's.
func (m Manual) checkFlags(words []string) error {
	settings, err := m.read("train/tapir_train/settings.py")
	if err != nil {
		return err
	}
	for _, flag := range flagsIn(words) {
		field := " " + strings.ReplaceAll(strings.TrimPrefix(flag, "--"), "-", "_") + ": "
		if !anyTakes(m.tree(), flag) && !strings.Contains(settings, field) {
			return fmt.Errorf("no command has a flag %s", flag)
		}
	}
	return nil
}

var flagName = regexp.MustCompile(`^\[?(--[\w-]+|-\w\b)`)

func flagsIn(words []string) (flags []string) {
	for _, word := range words {
		if name := flagName.FindStringSubmatch(word); name != nil {
			flags = append(flags, name[1])
		}
	}
	return flags
}

func takes(cmd *cobra.Command, flag string) bool {
	cmd.InitDefaultHelpFlag() // which also brings in its parents' flags
	if long, ok := strings.CutPrefix(flag, "--"); ok {
		return cmd.Flags().Lookup(long) != nil
	}
	return cmd.Flags().ShorthandLookup(flag[1:]) != nil
}

func anyTakes(cmd *cobra.Command, flag string) bool {
	return takes(cmd, flag) || slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return anyTakes(sub, flag) })
}

// parseTraining needs only Python's own library.
const parseTraining = `
import json, sys
from tapir_train.cli import parse
for place, args in json.load(sys.stdin):
    try:
        parse(args)
    except (Exception, SystemExit) as error:
        sys.exit(f"{place}: tapir-train refuses it ({error})")
`

// CheckTraining gives the pages' tapir-train commands to that program's own parser.
func (m Manual) CheckTraining(t testing.TB, pages ...Page) error {
	python := testenv.Program(t, "python3")
	if exec.Command(python, "-c", "import sys; sys.exit(sys.version_info < (3, 11))").Run() != nil {
		testenv.Missing(t, "Python 3.11 or later")
	}
	lines := [][2]any{}
	for _, p := range pages {
		add := func(line int, args []string) {
			if len(args) > 1 && args[0] == "tapir-train" && !placeholder.MatchString(args[1]) {
				lines = append(lines, [2]any{fmt.Sprintf("%s:%d", p.Path, line), args[1:]})
			}
		}
		_ = p.eachCall(func(line int, args []string) error { add(line, args); return nil }) // Check reports a block that doesn't parse
		for _, span := range p.spans {
			add(span.line, strings.Fields(span.body))
		}
	}
	input, err := json.Marshal(lines)
	if err != nil {
		return err
	}
	cmd := exec.Command(python, "-B", "-c", parseTraining)
	cmd.Dir, cmd.Stdin = filepath.Join(m.Root, "train"), bytes.NewReader(input)
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, said)
	}
	return nil
}
