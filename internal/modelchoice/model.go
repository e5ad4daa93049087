package modelchoice

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/models/provider"
)

// ErrRemote is in the chain of the error that refuses a remote model.
var ErrRemote = errors.New("only local ones are allowed")

// ErrCannotReview refuses builtin as the reviewer.
var ErrCannotReview error = problem.New(problem.Usage, "builtin is no model, and can't review").Try("Name a model with --reviewer, or use --reviewer none.")

// Refuse is the error for something that counts as a remote model, where those are banned.
func Refuse(name string) error {
	return problem.New(problem.Usage, "%s is a remote model, and %w", name, ErrRemote).
		Try("Use an Ollama model on this machine, or mark the model local: true in config.yaml if it is. " +
			"The ban comes from --local-only or --edge, or from local_only or edge in config.yaml.")
}

// Model is one that is connected to when first needed, so that a replay or a step
// grounded on the tree works with its server down.
type Model struct {
	name      string
	config    config.Model
	localOnly bool

	mu     sync.Mutex
	client Client
}

// Client is a model that may be asked.
type Client struct {
	models.Model
	Traits models.Traits
	Config config.Model
}

// Pull offers to fetch a model that Ollama lacks, and reports whether it did.
type Pull func(context.Context, models.Spec) (bool, error)

// Lookup looks a name up, and returns nil for builtin and none.
func (c Choice) Lookup(name string) (*Model, error) {
	if name == config.Builtin || name == config.None {
		return nil, nil
	}
	model, err := c.settings.Resolve(name)
	if err != nil {
		return nil, err
	}
	// Only Ollama has to be asked; the others' keys needn't be at hand to refuse them.
	if c.LocalOnly && model.Provider != models.Ollama && (model.Local == nil || !*model.Local) {
		return nil, Refuse(name)
	}
	if c.Edge && model.Constrain == nil {
		model.Constrain = new(true)
	}
	return &Model{name: name, config: model, localOnly: c.LocalOnly}, nil
}

// Of wraps a model that the caller has already.
func Of(model models.Model, traits models.Traits) *Model {
	return &Model{name: cmp.Or(traits.Name, "the program's own model"), client: Client{Model: model, Traits: traits}}
}

// Name is what the user calls the model.
func (m *Model) Name() string { return m.name }

// MayBeRemote is false for a model that is known, without reaching it, to be local.
func (m *Model) MayBeRemote() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.client.Model != nil {
		return !m.client.Traits.Local
	}
	return !m.localOnly && (m.config.Local == nil || !*m.config.Local)
}

// Open is [Choice.Lookup] and then [Model.Connect]. For builtin and none its Model is nil.
func (c Choice) Open(ctx context.Context, name string) (Client, error) {
	m, err := c.Lookup(name)
	if m == nil {
		return Client{}, err
	}
	return m.Connect(ctx, nil)
}

// Connect opens the model, once. The pull may be nil.
func (m *Model) Connect(ctx context.Context, pull Pull) (Client, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if client, ok := m.client.Model.(*provider.Client); ok && m.config.Provider != "" {
		m.client.Traits = client.Traits() // it may have refused an image since
	}
	if m.client.Model != nil {
		return m.client, nil
	}
	client, err := provider.Open(ctx, m.config.Spec)
	if _, absent := errors.AsType[*provider.MissingError](err); absent && pull != nil {
		if pulled, pullErr := pull(ctx, m.config.Spec); pullErr != nil {
			err = pullErr
		} else if pulled {
			client, err = provider.Open(ctx, m.config.Spec)
		}
	}
	switch {
	case err != nil:
		return Client{}, err
	case m.localOnly && !client.Traits().Local:
		return Client{}, Refuse(m.name)
	}
	m.client = Client{Model: client, Traits: client.Traits(), Config: m.config}
	return m.client, nil
}

// Identity tells the model from any other, for what is remembered of it. It is
// empty for a model of the caller's that has no name.
func (r Client) Identity() string { return r.Config.BaseURL + r.Traits.Name }

// AnswersBeside reports whether the model can be asked while another is, without
// holding it up. Ollama takes one request at a time unless it is told otherwise,
// and so may a model in the caller's own process.
func (r Client) AnswersBeside(other Client) bool {
	queues := func(m Client) bool {
		return m.Config.Provider == models.Ollama || m.Config.Provider == "" && m.Traits.Local
	}
	return !queues(r) || !queues(other)
}

// Warm returns once the model's server has loaded it.
func (r Client) Warm(ctx context.Context) error {
	if client, ok := r.Model.(*provider.Client); ok {
		return client.Warm(ctx)
	}
	return nil
}

// Actor is how the config says to use the model as an actor.
func (r Client) Actor() (lowlevel.ModelOptions, error) {
	c := r.Config
	prompt, err := c.Prompt()
	return lowlevel.ModelOptions{Model: r.Model, Traits: r.Traits, Profile: c.Profile, Space: c.Space, MaxPixels: c.MaxPixels, Prompt: prompt}, err
}
