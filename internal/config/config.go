// Package config reads the user's settings from config.yaml.
package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/problem"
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
	for _, ch := range c.checks() {
		if ch.fault != nil {
			return Config{}, problem.New(problem.Usage, "%s:%d: %w", path, lines.Of(ch.key...), ch.fault.Cause).Try("%s", ch.fault.Remedy)
		}
	}
	return c, nil
}
