package redact

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
)

// A piece of a secret shorter than this is left alone, unless it is all of it.
const shortestFragment = 6

type knownSecret struct {
	secret.Secret
	forms  []string
	key    string
	used   bool // it was typed
	inline bool // it came with a task, and is in no store
}

func newKnownSecret(s secret.Secret) *knownSecret {
	return &knownSecret{Secret: s, forms: formsOf(s.Value), key: personal.Key(s.Value)}
}

// formsOf returns a value as programs write it.
func formsOf(value string) []string {
	quoted := strconv.Quote(value)
	inJSON, _ := json.Marshal(value) // a string can't fail
	forms := []string{
		value, step.Escape(value), quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]), url.QueryEscape(value), url.PathEscape(value),
	}
	if strings.Contains(value, "'") { // which YAML doubles in a step that it quotes
		forms = append(forms, strings.ReplaceAll(step.Escape(value), "'", "''"))
	}
	return slices.Compact(forms)
}

func (r *Redactor) load(store secret.Store, earlier []*knownSecret) (err error) {
	var stored []secret.Secret
	if store != nil {
		stored, err = store.All()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.secrets = slices.DeleteFunc(r.secrets, func(s *knownSecret) bool { return !s.inline })
	for _, s := range stored {
		held := newKnownSecret(s)
		held.used = slices.ContainsFunc(earlier, func(old *knownSecret) bool { return old.used && old.Name == s.Name })
		r.secrets = append(r.secrets, held)
	}
	return err
}

// Load reports whether the store of secrets could be read.
func (r *Redactor) Load() error { return r.loadSecrets() }

func (r *Redactor) secret(name string) *knownSecret {
	for _, s := range r.secrets {
		if secret.Variable(s.Name) == secret.Variable(name) {
			return s
		}
	}
	return nil
}

// Secret looks one up by its name.
func (r *Redactor) Secret(name string) (secret.Secret, bool) {
	defer r.lock()()
	if s := r.secret(name); s != nil {
		return s.Secret, true
	}
	return secret.Secret{}, false
}

// IsInline reports whether a secret came with the task, and not from the store.
func (r *Redactor) IsInline(name string) bool {
	defer r.lock()()
	s := r.secret(name)
	return s != nil && s.inline
}

// SecretNames lists the secrets that a step may name.
func (r *Redactor) SecretNames() (names []string) {
	defer r.lock()()
	for _, s := range r.secrets {
		names = append(names, s.Name)
	}
	return names
}

// NoteUsed notes that secrets went to the phone, which may now show them in part.
func (r *Redactor) NoteUsed(names []string) {
	defer r.lock()()
	for _, name := range names {
		if s := r.secret(name); s != nil {
			s.used = true
		}
	}
}

// NoteTyped notes a password or a code that goes to the phone as plain text, and reports whether it is news.
func (r *Redactor) NoteTyped(text string) bool {
	defer r.lock()()
	if text == "" || slices.Contains(r.typed, text) {
		return false
	}
	r.typed = append(r.typed, formsOf(text)...)
	// One that begins another would leave the rest of it showing.
	slices.SortStableFunc(r.typed, func(a, b string) int { return len(b) - len(a) })
	if len(text) > shortTyped {
		r.known.Add(text, personal.Password)
	}
	return true
}

// Scrub takes secrets out of a text, and puts bullets for the passwords that were typed.
func (r *Redactor) Scrub(text string) string {
	defer r.lock()()
	return r.scrubTyped(r.scrubSecrets(text))
}

const (
	bullets    = "••••"
	shortTyped = 2 // a digit of a code in boxes is also in most sums
)

func (r *Redactor) scrubTyped(text string) string {
	var spans []personal.Span
	for _, password := range r.typed {
		if text == password {
			return bullets
		}
		for _, s := range occurrences(text, password) {
			if len(password) > shortTyped || alone(text, s) {
				spans = append(spans, s)
			}
		}
	}
	return personal.Replace(text, outsideReferences(text, spans), func(personal.Span) string { return bullets })
}

// alone reports whether a span stands between spaces or quotes.
func alone(text string, s personal.Span) bool {
	before, _ := utf8.DecodeLastRuneInString(" " + text[:s.Start])
	after, _ := utf8.DecodeRuneInString(text[s.End:] + " ")
	const bounds = " \n\"'“”‘’"
	return strings.ContainsRune(bounds, before) && strings.ContainsRune(bounds, after)
}

func occurrences(text, form string) (spans []personal.Span) {
	for from := 0; form != ""; from += len(form) {
		i := strings.Index(text[from:], form)
		if i < 0 {
			break
		}
		from += i
		spans = append(spans, personal.Span{Start: from, End: from + len(form)})
	}
	return spans
}

func (r *Redactor) scrubSecrets(text string) string {
	if len(r.secrets) == 0 || text == "" {
		return text
	}
	searchable := personal.NewText(text)
	return r.putReferences(text, func(s *knownSecret) []personal.Span { return s.locate(text, searchable) })
}

func (r *Redactor) putReferences(text string, locate func(*knownSecret) []personal.Span) string {
	var spans []personal.Span
	for _, s := range r.secrets {
		for _, span := range locate(s) {
			span.Category = personal.Category(s.Name)
			spans = append(spans, span)
		}
	}
	return personal.Replace(text, outsideReferences(text, spans), func(s personal.Span) string { return secret.Reference(string(s.Category)) })
}

// locate finds a secret however an app has spaced, cased or cut it.
func (s *knownSecret) locate(text string, searchable personal.Text) (spans []personal.Span) {
	if s.inline && s.isCommonWord() {
		return s.asWritten(text)
	}
	if len(s.key)*2 >= len(s.Value) {
		spans = searchable.Locate(s.key, "", len(s.key) < shortestFragment)
	}
	for _, form := range s.forms {
		if len(form) >= 4 || form != s.key {
			spans = append(spans, occurrences(text, form)...)
		}
	}
	// A field with a limit, or a line with an ellipsis, shows only the start.
	if s.used && len(s.Value) > shortestFragment {
		if i := strings.Index(text, s.Value[:shortestFragment]); i >= 0 {
			n := shortestFragment
			for n < len(s.Value) && i+n < len(text) && text[i+n] == s.Value[n] {
				n++
			}
			if rest := strings.TrimRight(text[i+n:], `.…"`); rest == "" && utf8.ValidString(text[i:i+n]) {
				spans = append(spans, personal.Span{Start: i, End: i + n})
			}
		}
	}
	return spans
}

// isCommonWord reports whether the secret is a word or a small number. To take it out of
// longer ones would garble the screen, and show what it is.
func (s *knownSecret) isCommonWord() bool {
	return len(s.Value) < shortestFragment || !strings.ContainsFunc(s.Value, func(r rune) bool { return !unicode.IsLetter(r) })
}

// asWritten finds a secret only letter for letter, and not within a longer word or number.
func (s *knownSecret) asWritten(text string) (spans []personal.Span) {
	for _, form := range s.forms {
		spans = append(spans, occurrences(text, form)...)
	}
	return slices.DeleteFunc(spans, func(span personal.Span) bool { return !personal.StandsAlone(text, span) })
}

// ScrubError keeps what callers tell errors apart by, and drops the chain that
// would still hold the secret.
func (r *Redactor) ScrubError(err error) error {
	if err == nil {
		return nil
	}
	text := r.Scrub(err.Error())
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
