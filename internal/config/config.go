// Package config reads the user's settings from config.yaml.
package config

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/spelling"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/internal/text/yamlfile"
	"github.com/tapir/tapir/models"
)

// File is the config's name in the home folder.
const File = "config.yaml"

// DefaultMaxSteps is how many steps a run may take where no limit was set.
const DefaultMaxSteps = 50

// Config is config.yaml. A zero field was not set; its user has the default.
type Config struct {
	Device   string `yaml:"device"`
	Model    string `yaml:"model"`
	Planner  string `yaml:"planner"`
	Actor    string `yaml:"actor"`
	Reviewer string `yaml:"reviewer"`
	Edge     bool   `yaml:"edge"`

	Allow     []string `yaml:"allow" yamlfile:"keywords"` // kinds, or "all"
	LocalOnly bool     `yaml:"local_only"`

	MaxSteps        int           `yaml:"max_steps"`
	Timeout         time.Duration `yaml:"timeout"`
	ReviewerTimeout time.Duration `yaml:"reviewer_timeout"` // for one answer
	MaxTokens       int           `yaml:"max_tokens"`       // in a run, read and written
	MaxCost         float64       `yaml:"max_cost"`         // of a run

	Memory         string `yaml:"memory" yamlfile:"keywords"` // on, read or off
	Helper         string `yaml:"helper" yamlfile:"keywords"` // auto, on or off
	AlwaysAskActor bool   `yaml:"always_ask_actor"`

	Runs        Runs             `yaml:"runs"`
	Screenshots Screenshots      `yaml:"screenshots"`
	Models      map[string]Model `yaml:"models"`
}

// Serial returns the phone to use: the one given, else the environment's, else the config's.
func (c Config) Serial(given string) string {
	return cmp.Or(given, os.Getenv("ANDROID_SERIAL"), c.Device)
}

// Screenshots says how much of the journal's images is kept.
type Screenshots struct {
	KeepDays     *int `yaml:"keep_days"`     // 0 keeps none
	MaxMegabytes int  `yaml:"max_megabytes"` // of all together
}

// Runs limits how long the journal keeps runs.
type Runs struct {
	KeepDays int `yaml:"keep_days"` // 0 keeps them until they are erased
}

// Load reads the config in home. A missing file is an empty config.
func Load(home string) (Config, error) {
	path := filepath.Join(home, File)
	if err := textfile.Misnamed(path); err != nil {
		return Config{}, err
	}
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Config{}, nil
	} else if err != nil {
		return Config{}, err
	}
	var c Config
	lines, err := yamlfile.Decode(path, text, &c)
	if err != nil {
		return Config{}, err
	}
	for name, m := range c.Models {
		m.Provider = models.Provider(strings.ToLower(string(m.Provider)))
		if m.PromptFile != "" && !filepath.IsAbs(m.PromptFile) {
			m.PromptFile = filepath.Join(home, m.PromptFile)
		}
		c.Models[name] = m
	}
	if key, e := c.check(); e != nil {
		return Config{}, located(e, path, lines.Of(key...))
	}
	return c, nil
}

func located(e *problem.Error, path string, line int) error {
	return problem.New(problem.Usage, "%s:%d: %w", path, line, e.Cause).Try("%s", e.Remedy)
}

// check returns the first wrong value, and the keys that lead to it.
func (c Config) check() ([]string, *problem.Error) {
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
		for _, ch := range c.Models[name].checks(name) {
			checks = append(checks, ch.under("models", name))
		}
	}
	checks = append(checks, c.names("model", c.Model), c.names("planner", c.Planner), c.names("actor", c.Actor), c.names("reviewer", c.Reviewer))
	for _, ch := range checks {
		if ch.fault != nil {
			return ch.key, ch.fault
		}
	}
	return nil, nil
}

// check is the verdict on one value.
type check struct {
	key   []string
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
