package home

import (
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/privacy"
)

// Redactor knows the user's secrets and listed words. A gate that is given it as
// its store of secrets hides with this very redactor.
type Redactor struct {
	*redact.Redactor
	privacy.Secrets
	Policy policy.Policy
}

// NewRedactor reads the policy in dir. Secrets and after may be nil: see [redact.Options].
func NewRedactor(dir string, secrets privacy.Secrets, after *redact.Redactor) (Redactor, error) {
	rules, err := policy.Load(dir)
	if err != nil {
		return Redactor{}, err
	}
	o := redact.Options{Words: rules.Hide, After: after}
	if secrets != nil {
		o.Secrets = func() (held []redact.Secret, _ error) {
			all, err := secrets.All()
			for _, s := range all {
				held = append(held, redact.Secret(s))
			}
			return held, err
		}
	}
	return Redactor{redact.New(o), secrets, rules}, nil
}
