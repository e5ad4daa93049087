package sop

import (
	"errors"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
)

var errSecret = errors.New("the SOP would hold a secret")

// holdsSecret reports whether s has a password or a code that a run entered.
func holdsSecret(s SOP, steps []highlevel.Step) bool {
	file := string(s.YAML())
	texts := []string{fill(s.Instruction, nil), file, strings.ReplaceAll(file, "''", "'")} // YAML doubles an apostrophe within quotes
	for _, made := range steps {
		m := newMove(made)
		if m.entersSecret() && m.did.Verb == step.Tap && digits(m.Target.Label) != "" {
			return true // a PIN, key by key
		}
		for _, secret := range m.secretsTyped() {
			if slices.ContainsFunc(texts, func(text string) bool {
				return strings.Contains(text, secret) || strings.Contains(text, step.Escape(secret))
			}) {
				return true
			}
		}
	}
	return false
}

func (m move) entersSecret() bool {
	return m.element.Password || slices.Contains(m.Kinds, lowlevel.Secret)
}

// secretsTyped lists the secrets that a move entered as plain text, and not by their names.
func (m move) secretsTyped() (secrets []string) {
	entered := []lowlevel.Action{{Verb: lowlevel.Type, Text: m.did.Text, Secrets: m.did.Secrets}}
	if m.did.Verb != step.Type && m.did.Verb != step.Set && m.did.Verb != step.Append {
		entered = m.Actions
	}
	for _, a := range entered {
		byName := slices.Equal(a.Secrets, [][2]int{{0, len(a.Text)}})
		if m.entersSecret() && a.Verb == lowlevel.Type && a.Text != "" && !byName {
			secrets = append(secrets, a.Text)
		}
	}
	return secrets
}
