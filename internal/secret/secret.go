// Package secret is what a secret is, and how it is named in text and in the environment.
package secret

import (
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

// Secret is a value that models know only by name.
type Secret struct {
	Name  string `json:"name"`
	Value string `json:"-"`             // empty if its store can't be read now
	App   string `json:"app,omitempty"` // the only app where it may be typed; empty for any
}

// Store holds the user's secrets.
type Store interface {
	All() ([]Secret, error)
}

// Prefix begins the name of each environment variable that holds a secret.
const Prefix = "TAPIR_SECRET_"

var reference = lazy.Regexp(`\{\{secret:[\pL\pN_.-]+\}\}`)

// Reference is what stands for a secret in text.
func Reference(name string) string { return "{{secret:" + name + "}}" }

// Name undoes [Reference].
func Name(reference string) string {
	return strings.TrimSuffix(strings.TrimPrefix(reference, "{{secret:"), "}}")
}

// References returns where each reference in text starts and ends.
func References(text string) (spans [][2]int) {
	for _, at := range reference().FindAllStringIndex(text, -1) {
		spans = append(spans, [2]int(at))
	}
	return spans
}

// Variable is a secret's name in the environment. Names that share one are the same name.
func Variable(name string) string {
	return Prefix + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
}
