package home

import (
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/secret"
)

// Redactor knows the user's secrets and listed words.
type Redactor struct {
	*redact.Redactor
	Policy policy.Policy
}

// NewRedactor reads the policy in dir. Secrets and after may be nil: see [redact.Options].
func NewRedactor(dir string, secrets secret.Store, after *redact.Redactor) (Redactor, error) {
	rules, err := policy.Load(dir)
	if err != nil {
		return Redactor{}, err
	}
	return Redactor{redact.New(redact.Options{Secrets: secrets, Words: rules.Hide, After: after}), rules}, nil
}
