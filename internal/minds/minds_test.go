package minds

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
		wish           Wish
		planner, actor string
	}{
		{config.Config{}, Wish{}, "", ""},
		{config.Config{}, Wish{Model: "m"}, "m", "m"},
		{config.Config{}, Wish{Actor: "a"}, "a", "a"},
		{config.Config{}, Wish{Planner: "p"}, "p", "p"},
		{config.Config{}, Wish{Planner: "none"}, "none", ""},
		{config.Config{Model: "c", Actor: "ca"}, Wish{}, "c", "ca"},
		{config.Config{Planner: "cp", Actor: "ca"}, Wish{Model: "m", Actor: "a"}, "m", "a"},
		{config.Config{}, Wish{Model: "m", Edge: true}, "m", "builtin"},
		{config.Config{Model: "c", Edge: true}, Wish{}, "c", "builtin"},
		{config.Config{Edge: true}, Wish{Actor: "a"}, "", "a"},
	} {
		if n := Named(c.settings, c.wish); n.Planner != c.planner || n.Actor != c.actor {
			t.Errorf("%+v under %+v: %+v", c.wish, c.settings, n)
		}
	}
}

func TestEveryBanRefusesARemoteModelBeforeItsKeyIsNeeded(t *testing.T) {
	vouched := map[string]config.Model{"mine": {Spec: models.Spec{Provider: models.OpenAI, Name: "m", Local: new(true)}}}
	for name, ban := range map[string]struct {
		settings config.Config
		flag     bool
	}{
		"flag":       {config.Config{Models: vouched}, true},
		"local_only": {config.Config{Models: vouched, LocalOnly: true}, false},
		"edge":       {config.Config{Models: vouched, Edge: true}, false},
	} {
		if _, err := New(ban.settings, "anthropic:m", ban.flag); !errors.Is(err, ErrRemote) || problem.ClassOf(err) != problem.Usage {
			t.Errorf("%s: %v", name, err)
		}
		if m, err := New(ban.settings, "mine", ban.flag); m == nil {
			t.Errorf("%s refused a model that is vouched for: %v", name, err)
		}
	}
}
