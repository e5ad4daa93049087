package privacy

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/lowlevel"
)

// newRedactor returns the redactor that the caller shares with its gate, or else one of the gate's own.
func newRedactor(o Options, rules policy.Policy) *redact.Redactor {
	if o.Redactor != nil {
		return o.Redactor
	}
	own := redact.Options{Secrets: o.Secrets, Words: rules.Hide}
	if o.After != nil {
		own.After = o.After.redactor
	}
	return redact.New(own)
}

// Scrub takes the values of secrets out of text, and leaves {{secret:NAME}}.
func (g *Gate) Scrub(text string) string { return g.redactor.Scrub(text) }

// secretNames returns the names at an action's offsets, or nil if one isn't at a reference.
func secretNames(a lowlevel.Action) []string {
	var names []string
	references, last := secret.References(a.Text), 0
	for _, at := range a.Secrets {
		if at[0] < last || !slices.Contains(references, at) {
			return nil
		}
		names, last = append(names, secret.Name(a.Text[at[0]:at[1]])), at[1]
	}
	return names
}

// checkSecrets says why an action's secrets can't be typed.
func (g *Gate) checkSecrets(a lowlevel.Action) error {
	names := secretNames(a)
	switch {
	case len(a.Secrets) == 0:
		return nil
	case a.Verb != lowlevel.Type:
		return lowlevel.Failure("a secret can only be typed into a field")
	case len(names) == 0:
		return lowlevel.Failure("the action's secrets are not where it says")
	}
	for _, name := range names {
		if s, ok := g.redactor.Secret(name); !ok {
			return lowlevel.Failure("there is no secret named " + name + "; store it with: tapir secret set " + name)
		} else if s.Value == "" {
			return lowlevel.Failure("the secret " + name + " can't be read; unlock the keyring, or set " + secret.Variable(name))
		}
	}
	return nil
}

// expand puts in the secrets of an action that has been checked, and returns their names.
func (g *Gate) expand(a lowlevel.Action) (lowlevel.Action, []string) {
	names := secretNames(a)
	if len(names) == 0 {
		return a, nil
	}
	var b strings.Builder
	spans, last := make([][2]int, len(names)), 0
	for i, at := range a.Secrets {
		s, _ := g.redactor.Secret(names[i])
		b.WriteString(a.Text[last:at[0]])
		spans[i] = [2]int{b.Len(), b.Len() + len(s.Value)}
		b.WriteString(s.Value)
		last = at[1]
	}
	a.Text, a.Secrets = b.String()+a.Text[last:], spans
	return a, names
}

// hasOnlyInlineSecrets reports whether an action's secrets are all ones that the user wrote out
// in this very step. It is judged as the plain text that the user gave.
func (g *Gate) hasOnlyInlineSecrets(a lowlevel.Action) bool {
	stored := func(name string) bool { return !g.redactor.IsInline(name) }
	return !a.Origin.Model && !slices.ContainsFunc(secretNames(a), stored)
}
