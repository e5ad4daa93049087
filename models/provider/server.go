package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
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
			Try("Use ollama:TAG, openai:NAME, anthropic:NAME or gemini:NAME.")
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

// maxBody bounds a response, except the stream of a pull's progress.
const maxBody = 16 << 20

// transport makes every library fail alike: any status but success is a
// *statusError. That includes redirects, which could carry a local model's
// prompt off the machine.
type transport struct{ bearer string }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if t.bearer != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+t.bearer)
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	succeeded := response.StatusCode < http.StatusMultipleChoices
	if succeeded && strings.HasSuffix(r.URL.Path, "/api/pull") {
		return response, nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBody))
	if !succeeded { // the status is the news; the body is a bonus
		return nil, &statusError{status: response.StatusCode, message: messageIn(body), header: response.Header}
	}
	if err != nil {
		return nil, err
	}
	// Ollama's library reads JSON by the line, and the others only if it is
	// labelled. Small servers and proxies see to neither.
	var line bytes.Buffer
	if json.Compact(&line, body) == nil {
		body = line.Bytes()
		response.Header.Set("Content-Type", "application/json")
	}
	plain := *response
	plain.Body, plain.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return &plain, nil
}
