package config

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/spelling"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/models"
)

// The names that stand for no model.
const (
	Builtin = "builtin"
	None    = "none"
)

// Model is a model, and how to use it as an actor.
type Model struct {
	models.Spec `yaml:",inline"`

	Profile    string `yaml:"profile" yamlfile:"keywords"` // empty: chosen by the model's name
	Space      string `yaml:"space" yamlfile:"keywords"`   // overrides the profile's coordinate space
	MaxPixels  int    `yaml:"max_pixels"`                  // overrides the profile's image size
	PromptFile string `yaml:"prompt_file"`                 // the prompt that it was trained with

	Knows    []string `yaml:"knows"`     // the apps that it was tuned to plan in unseen, in edge mode
	OnScreen string   `yaml:"on_screen"` // the model that then chooses the steps in any other app; empty: itself
}

var providers = []string{string(models.Ollama), string(models.OpenAI), string(models.Anthropic), string(models.Gemini)}

var efforts = []string{string(models.NoEffort), string(models.LowEffort), string(models.MediumEffort), string(models.HighEffort), string(models.DefaultEffort)}

// Resolve returns the model that PROVIDER:NAME, or a name in the config, stands
// for. The caller deals with [Builtin] and [None].
func (c Config) Resolve(name string) (Model, error) {
	m, e := c.resolve(name)
	if e != nil {
		return Model{}, e
	}
	return m, nil
}

func (c Config) resolve(name string) (Model, *problem.Error) {
	if m, ok := c.Models[name]; ok {
		return m, nil
	}
	provider, rest, _ := strings.Cut(name, ":")
	if provider = strings.ToLower(provider); slices.Contains(providers, provider) {
		if rest = strings.TrimSpace(rest); rest == "" {
			return Model{}, problem.New(problem.Usage, "%q names no model", name).Try("Write it as %s:NAME.", provider)
		}
		return Model{Spec: models.Spec{Provider: models.Provider(provider), Name: rest}}, nil
	}
	known := append(slices.Sorted(maps.Keys(c.Models)), Builtin)
	for _, p := range providers {
		if rest != "" {
			known = append(known, p+":"+rest)
		}
	}
	e := problem.New(problem.Usage, "unknown model %.80q", name)
	if nearest, ok := spelling.Nearest(name, known); ok {
		return Model{}, e.Try("Did you mean %q?", nearest)
	}
	return Model{}, e.Try("Use %s.", ModelNames())
}

// ModelNames tells the user the ways to name a model.
func ModelNames() string {
	return Builtin + ", " + strings.Join(providers, ":NAME, ") + ":NAME, or a name under models in " + File
}

// Prompt returns the text of the model's prompt file, if it has one.
func (m Model) Prompt() (string, error) {
	if m.PromptFile == "" {
		return "", nil
	}
	return textfile.Read(m.PromptFile)
}

// namesModel checks that a setting names a model.
func (c Config) namesModel(key, name string) check {
	optional := key == "planner" || key == "reviewer"
	if name == "" || name == Builtin || name == None && optional {
		return check{}
	}
	_, e := c.resolve(name)
	return check{[]string{key}, e}
}

func (m Model) checks(name string) []check {
	base, err := url.Parse(m.BaseURL)
	isURL := err == nil && base.Host != "" && (base.Scheme == "http" || base.Scheme == "https")
	isVariable, _ := regexp.MatchString(`^([A-Za-z_]\w*)?$`, m.KeyVariable)
	var spaces []string
	for _, space := range dialect.Spaces() {
		spaces = append(spaces, string(space))
	}
	return []check{
		must(name != Builtin && name != None, "", problem.New(problem.Usage, "the name %q is taken", name).Try("Give the model another.")),
		must(m.Provider != "", "provider", problem.New(problem.Usage, "the model %q has no provider", name).Try("Add one of: %s.", strings.Join(providers, ", "))),
		oneOf("provider", string(m.Provider), providers...),
		must(m.Name != "", "name", problem.New(problem.Usage, "the model %q has no name", name).Try("Add \"name:\" with what its server calls it.")),
		must(m.BaseURL == "" || isURL, "base_url", problem.New(problem.Usage, "base_url must begin with http:// or https:// and a host")),
		// The value isn't quoted, because it is likely to be the key itself.
		must(isVariable, "key_variable", problem.New(problem.Usage, "key_variable must name an environment variable").Try("Keep the key itself out of this file.")),
		must(m.OnScreen != Builtin, "on_screen", problem.New(problem.Usage, "on_screen must name a model, and builtin is none").Try("Name one, such as ollama:qwen3:1.7b, or leave it out.")),
		oneOf("profile", m.Profile, dialect.Names()...),
		oneOf("space", m.Space, spaces...),
		oneOf("effort", string(m.Effort), efforts...),
		notNegative("context", m.Context),
		notNegative("max_output", m.MaxOutput),
		notNegative("max_pixels", m.MaxPixels),
		notNegative("input_price", m.InputPrice),
		notNegative("output_price", m.OutputPrice),
		notNegative("cached_price", m.CachedPrice),
	}
}
