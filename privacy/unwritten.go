package privacy

import (
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Kinds returns what an action on a screen would be held for.
func Kinds(a lowlevel.Action, on perception.Screen) []lowlevel.Kind { return nil }

// ParseKinds reads the values of --allow.
func ParseKinds(lists ...string) ([]lowlevel.Kind, error) { return nil, nil }

// Secret is a value that models know only by name.
type Secret struct{ Name, Value, App string }

// Secrets is a store of secrets.
type Secrets interface {
	All() ([]Secret, error)
}

// Keyring is the OS keyring, and TAPIR_SECRET_NAME in the environment.
type Keyring struct{ Home string }

// All returns every secret.
func (Keyring) All() ([]Secret, error) { return nil, nil }

// SecretNames lists the secrets that a step may name.
func (g *Gate) SecretNames() []string { return nil }

// Given notes words of the user's own, such as an answer.
func (g *Gate) Given(text string) {}

// Mask hides personal data from remote models.
type Mask struct{}

// Mask returns the run's mask.
func (g *Gate) Mask() *Mask { return &Mask{} }

// Hide replaces personal data with placeholders.
func (m *Mask) Hide(text string) string { return text }

// Restore turns placeholders back.
func (m *Mask) Restore(text string) string { return text }
