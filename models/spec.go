package models

// Provider is a kind of model server.
type Provider string

// The providers.
const (
	Ollama    Provider = "ollama"
	OpenAI    Provider = "openai" // and whatever is compatible: vLLM, llama.cpp, OpenRouter
	Anthropic Provider = "anthropic"
	Gemini    Provider = "gemini"
)

// Effort is how long a model thinks before it answers.
type Effort string

// The efforts. The zero value asks for the least that the model allows.
const (
	NoEffort      Effort = "none"
	LowEffort     Effort = "low"
	MediumEffort  Effort = "medium"
	HighEffort    Effort = "high"
	DefaultEffort Effort = "default" // whatever the server does when it isn't told
)

// Spec says which model to use and how. Only Provider and Name are needed.
type Spec struct {
	Provider    Provider `yaml:"provider"`
	Name        string   `yaml:"name"`
	BaseURL     string   `yaml:"base_url"`     // empty: the provider's usual variable, or its usual address
	KeyVariable string   `yaml:"key_variable"` // the environment variable that holds the API key

	// Local vouches that what the model is sent stays on this machine, or denies
	// it. If it is nil, only a non-cloud Ollama model on loopback is local.
	Local *bool `yaml:"local"`

	Vision    *bool `yaml:"vision"`     // nil: ask Ollama; any other sees until it refuses an image
	Context   int   `yaml:"context"`    // tokens; 0: 8192 on Ollama, and ample elsewhere
	MaxOutput int   `yaml:"max_output"` // tokens in one reply, its thinking included

	// Constrain sets [Traits.Constrained]. If it is nil, an Ollama model of under
	// 3 billion parameters is constrained, and so is any model in edge mode.
	Constrain *bool `yaml:"constrain"`

	Effort Effort `yaml:"effort" yamlfile:"keywords"`

	// The prices of a million tokens.
	InputPrice  float64 `yaml:"input_price"`
	OutputPrice float64 `yaml:"output_price"`
	CachedPrice float64 `yaml:"cached_price"` // of input that the server had cached; 0: InputPrice
}
