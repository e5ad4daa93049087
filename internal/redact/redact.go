// Package redact does all of Tapir's hiding, and needs no phone. There are three
// degrees, and each takes in the one before:
//
//	Scrub  takes out secrets, and passwords that were typed: for whatever the user is shown
//	Clean  also takes out credentials: for whatever is stored
//	Hide   also takes out personal data: for whatever leaves this computer
//
// A secret becomes {{secret:NAME}}. Any other value becomes a placeholder such as
// [PHONE_1], which Restore turns back.
package redact

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/redact/placeholder"
	"github.com/tapir/tapir/internal/secret"
)

// Options set up a redactor. With none, it goes by the forms of values alone.
type Options struct {
	Secrets secret.Store // nil for none
	Words   []string     // the user's own list of what to hide

	// After is the redactor of the run before, if one model will see both. The new
	// one takes over all that it knows, and it must not be used again.
	After *Redactor
}

// Redactor hides the values of one run, each under the same placeholder throughout.
// It is safe for concurrent use.
type Redactor struct {
	loadSecrets func() error
	reader      reader
	loadPeople  atomic.Pointer[func()]

	mu      sync.Mutex
	secrets []*knownSecret
	listed  personal.Known
	*knowledge
}

// knowledge is what a redactor has learned from screens, and the placeholders that it has given out.
type knowledge struct {
	known       personal.Known
	people      personal.People
	knowsPeople bool
	typed       []string                   // passwords that went to the phone as plain text, the longest first
	found       map[string][]personal.Span // in texts already read

	names     map[string]string   // by spelling
	values    map[string]string   // by name
	spellings map[string][]string // the names of one value, by its key
	counts    map[personal.Category]int
}

// New returns a redactor. It reads the store of secrets when it first needs to,
// since that may make the system ask for a password.
func New(o Options) *Redactor {
	r := &Redactor{knowledge: &knowledge{
		found: map[string][]personal.Span{}, names: map[string]string{}, values: map[string]string{},
		spellings: map[string][]string{}, counts: map[personal.Category]int{},
	}}
	for _, word := range o.Words {
		r.listed.Add(word, personal.Word)
	}
	var earlier []*knownSecret
	if o.After != nil {
		r.knowledge, earlier = o.After.knowledge, o.After.secrets
	}
	r.loadSecrets = sync.OnceValue(func() error { return r.load(o.Secrets, earlier) })
	r.secrets = slices.Clone(earlier)
	return r
}

// lock takes the mutex, once the secrets are there. [Redactor.Load] reports a store that can't be read.
func (r *Redactor) lock() (unlock func()) {
	_ = r.loadSecrets()
	r.mu.Lock()
	return r.mu.Unlock
}

// Value is something that was found.
type Value struct {
	Key      string
	Category personal.Category
}

// Learn reads texts that stand together, as a screen's do. From then on, each value
// in them is known wherever it turns up.
func (r *Redactor) Learn(texts ...string) (values []Value) {
	all := personal.FindAll(texts)
	defer r.lock()()
	for i, text := range texts {
		r.remember(text, all[i])
		for _, s := range slices.Concat(all[i], r.listed.Locate(text)) {
			values = append(values, Value{personal.Key(text[s.Start:s.End]), s.Category})
		}
	}
	return values
}

func (r *Redactor) remember(text string, spans []personal.Span) {
	const mostTexts = 20_000 // a session over MCP may last for days
	if len(r.found) == mostTexts {
		clear(r.found)
	}
	spans = outsideReferences(text, spans)
	r.found[text] = spans
	for _, s := range spans {
		r.known.Add(text[s.Start:s.End], s.Category)
	}
}

// BeforeHiding sets the function that calls [Redactor.AddPeople] when names are first needed. A phone
// is slow to list its contacts, and most runs never need them.
func (r *Redactor) BeforeHiding(load func()) { r.loadPeople.Store(&load) }

// NeedNames has the names read now, if they are yet to be.
func (r *Redactor) NeedNames() {
	if load := r.loadPeople.Swap(nil); load != nil {
		(*load)()
	}
}

// Names returns the words of a text that are people's names. It is nil if the people aren't known.
func (r *Redactor) Names(text string) []string {
	r.NeedNames()
	defer r.lock()()
	if !r.knowsPeople {
		return nil
	}
	names := []string{}
	for _, s := range personal.Merge(r.people.Locate(text)) {
		names = append(names, text[s.Start:s.End])
	}
	return names
}

// AddPeople takes in the names of the phone's contacts and accounts. None that is an app's name is hidden.
func (r *Redactor) AddPeople(contacts, accounts, apps []string) {
	defer r.lock()()
	r.knowsPeople = true
	for _, label := range apps {
		r.people.Reserve(label)
	}
	for _, name := range contacts {
		r.people.Add(name)
	}
	for _, name := range accounts {
		isApp := slices.ContainsFunc(apps, func(label string) bool { return personal.Key(label) == personal.Key(name) })
		switch {
		case isApp || len(personal.Find(name, "")) > 0:
		case strings.Contains(name, " "):
			r.people.Add(name)
		case !personal.Everyday(personal.Key(name)):
			r.known.Add(name, personal.Name)
		}
	}
}

// Clean takes secrets and credentials out of a text that is to be stored. It learns
// nothing from it: in a log, a number that follows the word "code" is seldom one.
func (r *Redactor) Clean(text string) string {
	defer r.lock()()
	return r.clean(r.scrubTyped(r.scrubSecrets(text)))
}

func (r *Redactor) clean(text string) string {
	spans, read := r.found[text]
	if !read {
		spans = personal.FindKeys(text)
	}
	spans = slices.DeleteFunc(slices.Concat(r.known.Locate(text), spans), func(s personal.Span) bool { return !s.Category.Credential() })
	return r.replace(text, outsideReferences(text, spans))
}

// Hide takes secrets out of a text, and puts placeholders for credentials and personal data.
func (r *Redactor) Hide(text string) string {
	r.NeedNames()
	defer r.lock()()
	text = r.scrubSecrets(text)
	spans := r.find(text)
	// Text that looks like a placeholder gets one of its own, or a screen could summon a value.
	if strings.Contains(text, "_") {
		for _, at := range placeholder.Any().FindAllStringIndex(text, -1) {
			spans = append(spans, personal.Span{Start: at[0], End: at[1], Category: "TEXT"})
		}
	}
	return r.replace(text, r.outsideSecrets(text, spans))
}

// Find returns where Hide would put placeholders in a text that has no secrets.
func (r *Redactor) Find(text string) []personal.Span {
	defer r.lock()()
	return personal.Merge(r.find(text))
}

func (r *Redactor) find(text string) []personal.Span {
	if _, read := r.found[text]; !read {
		r.remember(text, personal.Find(text, ""))
	}
	return slices.Concat(r.listed.Locate(text), r.found[text], r.known.Locate(text), r.people.Locate(text))
}

func outsideReferences(text string, spans []personal.Span) []personal.Span {
	return outside(text, spans, func(string) bool { return true })
}

// outsideSecrets spares only the names of real secrets, since a screen could show a value in that form.
func (r *Redactor) outsideSecrets(text string, spans []personal.Span) []personal.Span {
	return outside(text, spans, func(name string) bool { return r.secret(name) != nil })
}

func outside(text string, spans []personal.Span, spared func(name string) bool) []personal.Span {
	if len(spans) == 0 || !strings.Contains(text, "{{") {
		return spans
	}
	references := secret.References(text)
	return slices.DeleteFunc(slices.Clone(spans), func(s personal.Span) bool {
		return slices.ContainsFunc(references, func(at [2]int) bool {
			return at[0] <= s.Start && s.End <= at[1] && spared(secret.Name(text[at[0]:at[1]]))
		})
	})
}

func (r *Redactor) replace(text string, spans []personal.Span) string {
	return personal.Replace(text, spans, func(s personal.Span) string { return "[" + r.name(text[s.Start:s.End], s.Category) + "]" })
}

// name gives another spelling of PHONE_1 the name PHONE_1b, so that each comes back exactly as it was.
func (r *Redactor) name(spelling string, category personal.Category) string {
	if name, ok := r.names[spelling]; ok {
		return name
	}
	key := personal.Key(spelling)
	if category == personal.Name {
		key = r.people.Key(spelling)
	}
	var name string
	if others := r.spellings[key]; len(others) > 0 {
		name = others[0] + strings.Repeat("z", len(others)/26) + string(rune('a'+len(others)%26))
	} else {
		r.counts[category]++
		name = fmt.Sprintf("%s_%d", category, r.counts[category])
	}
	r.names[spelling], r.values[name], r.spellings[key] = name, spelling, append(r.spellings[key], name)
	return name
}

// Restore turns placeholders back. One that the redactor didn't make stays as it is.
func (r *Redactor) Restore(text string) string {
	defer r.lock()()
	return placeholder.Any().ReplaceAllStringFunc(text, func(found string) string {
		if value, ok := r.values[strings.Trim(found, "[]")]; ok {
			return value
		}
		return found
	})
}

// Text returns words of the user's own as they may be stored or repeated, where no run is at hand.
func Text(instruction string) string {
	r := New(Options{})
	locked := r.ExtractSecrets(instruction)
	r.Learn(locked)
	return r.Clean(locked)
}
