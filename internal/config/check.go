package config

import (
	"maps"
	"slices"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/spelling"
)

// checks judges each value that its type alone doesn't settle.
func (c Config) checks() []check {
	checks := []check{
		oneOf("memory", c.Memory, "on", "read", "off"),
		oneOf("helper", c.Helper, "auto", "on", "off"),
		notNegative("max_steps", c.MaxSteps),
		notNegative("max_tokens", c.MaxTokens),
		notNegative("max_cost", c.MaxCost),
		notNegative("keep_days", c.Runs.KeepDays).under("runs"),
		notNegative("max_megabytes", c.Screenshots.MaxMegabytes).under("screenshots"),
	}
	if days := c.Screenshots.KeepDays; days != nil {
		checks = append(checks, notNegative("keep_days", *days).under("screenshots"))
	}
	kinds := []string{"all"}
	for _, kind := range policy.AllKinds() {
		kinds = append(kinds, string(kind))
	}
	for _, kind := range c.Allow {
		checks = append(checks, oneOf("allow", kind, kinds...))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Models)) {
		for _, ch := range append(c.Models[name].checks(name), c.namesModel("on_screen", c.Models[name].OnScreen)) {
			checks = append(checks, ch.under("models", name))
		}
	}
	return append(checks, c.namesModel("model", c.Model), c.namesModel("planner", c.Planner),
		c.namesModel("actor", c.Actor), c.namesModel("reviewer", c.Reviewer))
}

// check is the verdict on one value.
type check struct {
	key   []string       // the keys that lead to it
	fault *problem.Error // nil if it is right
}

func (c check) under(keys ...string) check {
	return check{slices.Concat(keys, c.key), c.fault}
}

func must(ok bool, key string, fault *problem.Error) check {
	if ok {
		return check{}
	}
	return check{[]string{key}, fault}
}

func oneOf(key, value string, known ...string) check {
	return must(value == "" || slices.Contains(known, value), key,
		problem.New(problem.Usage, "%s can't be %.60q", key, value).Try("%s", spelling.Suggest(value, known)))
}

func notNegative[T int | float64](key string, value T) check {
	return must(value >= 0, key, problem.New(problem.Usage, "%s can't be negative", key))
}
