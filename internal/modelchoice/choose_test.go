package modelchoice

import (
	"errors"
	"testing"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/models"
)

func TestEachLevelTakesTheNearestName(t *testing.T) {
	for _, c := range []struct {
		settings       config.Config
		flags          Flags
		planner, actor string
	}{
		{config.Config{}, Flags{}, "", ""},
		{config.Config{}, Flags{Model: "m"}, "m", "m"},
		{config.Config{}, Flags{Actor: "a"}, "a", "a"},
		{config.Config{}, Flags{Planner: "p"}, "p", "p"},
		{config.Config{}, Flags{Planner: "none"}, "none", ""},
		{config.Config{Model: "c", Actor: "ca"}, Flags{}, "c", "ca"},
		{config.Config{Planner: "cp", Actor: "ca"}, Flags{Model: "m", Actor: "a"}, "m", "a"},
		{config.Config{}, Flags{Model: "m", Edge: new(true)}, "m", "builtin"},
		{config.Config{Model: "c", Edge: true}, Flags{}, "c", "builtin"},
		{config.Config{Model: "c", Edge: true}, Flags{Edge: new(false)}, "c", "c"},
		{config.Config{Edge: true}, Flags{Actor: "a"}, "", "a"},
	} {
		if n := Choose(c.settings, c.flags); n.Planner != c.planner || n.Actor != c.actor {
			t.Errorf("%+v under %+v: %+v", c.flags, c.settings, n)
		}
	}
}

func TestEveryBanRefusesARemoteModelBeforeItsKeyIsNeeded(t *testing.T) {
	vouched := map[string]config.Model{"mine": {Spec: models.Spec{Provider: models.OpenAI, Name: "m", Local: new(true)}}}
	for name, ban := range map[string]struct {
		settings config.Config
		flag     *bool
	}{
		"flag":       {config.Config{Models: vouched}, new(true)},
		"local_only": {config.Config{Models: vouched, LocalOnly: true}, nil},
		"edge":       {config.Config{Models: vouched, Edge: true}, new(false)},
	} {
		if _, err := Choose(ban.settings, Flags{LocalOnly: ban.flag}).Lookup("anthropic:m"); !errors.Is(err, ErrRemote) || problem.ClassOf(err) != problem.Usage {
			t.Errorf("%s: %v", name, err)
		}
		if m, err := Choose(ban.settings, Flags{LocalOnly: ban.flag}).Lookup("mine"); m == nil {
			t.Errorf("%s refused a model that is vouched for: %v", name, err)
		}
	}
}
