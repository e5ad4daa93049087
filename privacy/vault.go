package privacy

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/gate/personal"
	"github.com/tapir/tapir/internal/gate/secret"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Secret is a value that models know only by name.
type Secret struct {
	Name  string `json:"name"`
	Value string `json:"-"`             // empty if its store can't be read now
	App   string `json:"app,omitempty"` // the only app where it may be typed; empty for any
}

// Secrets is a store of secrets. A gate reads it once, when it first needs to.
type Secrets interface {
	All() ([]Secret, error)
}

// A piece of a secret shorter than this is left alone, unless it is all of it.
const telling = 6

// vault holds a run's secrets. It reads their store when first needed, since
// that may make the system ask for a password.
type vault struct {
	load    func() error
	secrets []*stored
}

type stored struct {
	Secret
	forms []string // as programs write it
	key   string
	used  bool // it was typed in this run
}

func newVault(source Secrets) *vault {
	v := &vault{}
	v.load = sync.OnceValue(func() error {
		if source == nil {
			return nil
		}
		all, err := source.All()
		for _, s := range all {
			quoted := strconv.Quote(s.Value)
			inJSON, _ := json.Marshal(s.Value)
			forms := []string{s.Value, quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]), url.QueryEscape(s.Value), url.PathEscape(s.Value)}
			v.secrets = append(v.secrets, &stored{Secret: s, forms: slices.Compact(forms), key: personal.Key(s.Value)})
		}
		return err
	})
	return v
}

func (v *vault) find(name string) (stored, bool) {
	for _, s := range v.secrets {
		if secret.Variable(s.Name) == secret.Variable(name) {
			return *s, true
		}
	}
	return stored{}, false
}

// SecretNames lists the secrets that a step may name.
func (g *Gate) SecretNames() []string {
	_ = g.vault.load() // Look reports the error
	var names []string
	for _, s := range g.vault.secrets {
		names = append(names, s.Name)
	}
	return names
}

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

// check says why an action's secrets can't be typed.
func (v *vault) check(a lowlevel.Action) error {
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
		if s, ok := v.find(name); !ok {
			return lowlevel.Failure("there is no secret named " + name + "; store it with: tapir secret set " + name)
		} else if s.Value == "" {
			return lowlevel.Failure("the secret " + name + " can't be read; unlock the keyring, or set " + secret.Variable(name))
		}
	}
	return nil
}

// expand puts in the secrets of an action that has been checked, and returns their names.
func (v *vault) expand(a lowlevel.Action) (lowlevel.Action, []string) {
	names := secretNames(a)
	if len(names) == 0 {
		return a, nil
	}
	var b strings.Builder
	spans, last := make([][2]int, len(names)), 0
	for i, at := range a.Secrets {
		s, _ := v.find(names[i])
		b.WriteString(a.Text[last:at[0]])
		spans[i] = [2]int{b.Len(), b.Len() + len(s.Value)}
		b.WriteString(s.Value)
		last = at[1]
	}
	a.Text, a.Secrets = b.String()+a.Text[last:], spans
	return a, names
}

func (v *vault) use(names []string) {
	for _, s := range v.secrets {
		s.used = s.used || slices.ContainsFunc(names, func(name string) bool { return secret.Variable(name) == secret.Variable(s.Name) })
	}
}

func (v *vault) anyUsed() bool {
	return slices.ContainsFunc(v.secrets, func(s *stored) bool { return s.used })
}

// Scrub takes the values of secrets out of text, and leaves {{secret:NAME}}.
func (g *Gate) Scrub(text string) string {
	_ = g.vault.load() // Look reports the error, and nothing is typed without a Look
	return g.vault.scrub(text)
}

func (v *vault) scrub(text string) string {
	if len(v.secrets) == 0 || text == "" {
		return text
	}
	searchable := personal.NewText(text)
	var spans []personal.Span
	for _, s := range v.secrets {
		spans = append(spans, s.locate(text, searchable)...)
	}
	if len(spans) == 0 {
		return text
	}
	references := secret.References(text)
	spans = slices.DeleteFunc(spans, func(s personal.Span) bool {
		return slices.ContainsFunc(references, func(r [2]int) bool { return r[0] <= s.Start && s.End <= r[1] })
	})
	return personal.Replace(text, spans, func(s personal.Span) string { return secret.Reference(string(s.Sort)) })
}

// locate finds a secret however an app has spaced, cased or cut it. Each span's
// sort is the secret's name.
func (s *stored) locate(text string, searchable personal.Text) (spans []personal.Span) {
	name, short := personal.Sort(s.Name), len(s.key) < telling
	if len(s.key)*2 >= len(s.Value) {
		spans = searchable.Locate(s.key, name, short)
	}
	for _, form := range s.forms {
		for from := 0; form != "" && (len(form) >= 4 || form != s.key); from += len(form) {
			i := strings.Index(text[from:], form)
			if i < 0 {
				break
			}
			from += i
			spans = append(spans, personal.Span{Start: from, End: from + len(form), Sort: name})
		}
	}
	// A field with a limit, or a line with an ellipsis, shows only the start.
	if s.used && len(s.Value) > telling {
		if i := strings.Index(text, s.Value[:telling]); i >= 0 {
			n := telling
			for n < len(s.Value) && i+n < len(text) && text[i+n] == s.Value[n] {
				n++
			}
			if rest := strings.TrimRight(text[i+n:], `.…"`); rest == "" && utf8.ValidString(text[i:i+n]) {
				spans = append(spans, personal.Span{Start: i, End: i + n, Sort: name})
			}
		}
	}
	return spans
}

// scrubber is scrub for one screen, where a code may stand one character to a box.
func (v *vault) scrubber(on perception.Screen) func(string) string {
	var boxes string
	for _, n := range nodes(on.Tree, nil) {
		if utf8.RuneCountInString(n.Text) == 1 && !strings.Contains(n.Class, "Button") {
			boxes += n.Text
		}
	}
	spelled := slices.ContainsFunc(v.secrets, func(s *stored) bool {
		return s.used && len(s.Value) > 1 && len(boxes) < len(s.Value)+4 && strings.Contains(boxes, s.Value)
	})
	return func(text string) string {
		if spelled && utf8.RuneCountInString(text) == 1 {
			return "•"
		}
		return v.scrub(text)
	}
}

// scrubError keeps what callers tell errors apart by, and drops the chain that
// would still hold the secret.
func (v *vault) scrubError(err error) error {
	if err == nil {
		return nil
	}
	text := v.scrub(err.Error())
	if text == err.Error() {
		return err
	}
	if _, ok := errors.AsType[lowlevel.Failure](err); ok {
		return lowlevel.Failure(text)
	}
	for _, known := range []error{lowlevel.ErrStale, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, known) {
			return known
		}
	}
	return problem.New(problem.ClassOf(err), "%s", text)
}
