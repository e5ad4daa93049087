package provider

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/ollama/ollama/envconfig"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/models"
)

// server is where a model is served, and the key to it.
type server struct {
	url              *url.URL
	key, keyVariable string
}

// usual is a provider's own address, and the variables that its users know.
type usual struct{ url, urlVariable, keyVariable string }

var usuals = map[models.Provider]usual{
	models.Ollama:    {},
	models.OpenAI:    {"https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY"},
	models.Anthropic: {"https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"},
	models.Gemini:    {"https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_BASE_URL", "GEMINI_API_KEY"},
}

func locate(spec models.Spec) (server, error) {
	u, ok := usuals[spec.Provider]
	if !ok || spec.Name == "" {
		return server{}, problem.New(problem.Usage, "no model is called %q", string(spec.Provider)+":"+spec.Name).
			Try("Give a name, and one of the providers %v.", slices.Sorted(maps.Keys(usuals)))
	}
	if spec.Provider == models.Ollama {
		u.url = envconfig.Host().String()
	}
	address := cmp.Or(spec.BaseURL, strings.TrimSpace(os.Getenv(u.urlVariable)), u.url)
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return server{}, problem.New(problem.Usage, "the address of the %s server is not an http:// or https:// URL", spec.Provider).
			Try("Check %s, or the model's base_url.", cmp.Or(u.urlVariable, "OLLAMA_HOST"))
	}
	// OLLAMA_HOST is also the server's own setting, and so often a wildcard.
	if ip := net.ParseIP(base.Hostname()); base.Hostname() == "" || ip.IsUnspecified() {
		base.Host = strings.TrimSuffix("127.0.0.1:"+base.Port(), ":")
	}

	// The maker's key is not for whichever other server a config names.
	s := server{url: base, keyVariable: spec.KeyVariable}
	if spec.BaseURL == "" || strings.TrimSuffix(spec.BaseURL, "/") == u.url {
		s.keyVariable = cmp.Or(spec.KeyVariable, u.keyVariable)
	}
	s.key = strings.TrimSpace(os.Getenv(s.keyVariable))
	if s.key == "" && (spec.KeyVariable != "" || s.keyVariable != "" && address == u.url) {
		return server{}, problem.New(problem.Model, "no API key for %s:%s", spec.Provider, spec.Name).Try("Set %s.", s.keyVariable)
	}
	if strings.ContainsFunc(s.key, unicode.IsControl) {
		return server{}, problem.New(problem.Model, "%s holds a line break or a control character", s.keyVariable).Try("Set it to the key alone.")
	}
	return s, nil
}

func (s server) loopback() bool {
	host := s.url.Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
