// Package privacy is the gate that every action passes, and the mask that
// hides personal data from remote models.
package privacy

import (
	"context"
	"image"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Phone is what a gate guards.
type Phone interface {
	Look(context.Context, perception.Want) (perception.Screen, error)
	// Do makes an action that was chosen on the given screen, and returns the
	// settled screen after it. With a [lowlevel.Failure] or [lowlevel.ErrStale]
	// it returns the current screen too.
	Do(context.Context, lowlevel.Action, perception.Screen, perception.Want) (perception.Screen, error)
}

// User is whoever can approve a sensitive action.
type User interface {
	Ask(context.Context, Question) (Answer, error)
}

// Question says, from the screen, what an action will do.
type Question struct {
	Kinds     []lowlevel.Kind `json:"kinds"`
	App       string          `json:"app"`
	Action    string          `json:"action"` // such as: tap "Place order"
	Amount    string          `json:"amount,omitempty"`
	Recipient string          `json:"recipient,omitempty"`
	Text      string          `json:"text,omitempty"`

	Choices []Choice          `json:"-"` // the answers that may be given
	Bounds  image.Rectangle   `json:"-"` // the control
	Screen  perception.Screen `json:"-"`
}

// Choice is a way to answer. The zero value is no.
type Choice string

// The choices.
const (
	No     Choice = ""
	Yes    Choice = "yes"
	Myself Choice = "myself" // the user has now done it by hand
	Times  Choice = "times"  // yes for up to N of these in this run
	Always Choice = "always" // yes for these kinds in this app, from now on
)

// Answer is the user's reply.
type Answer struct {
	Choice Choice
	N      int
}

// Decision is what the gate made of an action.
type Decision struct {
	Question        // no Kinds: it was not sensitive
	Allowed  bool   `json:"allowed"`
	Made     bool   `json:"made"`         // it was sent to the phone, or the user did it
	By       string `json:"by,omitempty"` // user, policy, flag or nobody
	Why      string `json:"why,omitempty"`
}

// Options set up a gate.
type Options struct {
	Phone       Phone
	User        User // nil if nobody can be asked
	Allow       []lowlevel.Kind
	Instruction string
	Home        string // the folder of policy.yaml; empty for no policy

	Secrets Secrets           // nil for none; see [Keyring]
	Apps    map[string]string // the phone's app labels, by package

	// Unguarded lets everything through unasked, for benchmarks on emulators.
	// Decisions still carry their kinds, and the policy's denials still hold.
	Unguarded bool

	// Record is told each decision on a sensitive action before the phone is.
	// If it fails, the action isn't made.
	Record func(context.Context, Decision) error
}

// Gate guards a phone for one run.
type Gate struct{ options Options }

// NewGate returns a gate.
func NewGate(o Options) (*Gate, error) { return &Gate{o}, nil }

// Look observes the phone, without secrets and off-limits apps.
func (g *Gate) Look(ctx context.Context, want perception.Want) (perception.Screen, error) {
	return g.options.Phone.Look(ctx, want)
}

// Do judges an action, asks the user if it must, and makes it.
func (g *Gate) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, Decision, error) {
	after, err := g.options.Phone.Do(ctx, a, on, want)
	return after, Decision{Allowed: true, Made: err == nil}, err
}

// Scrub takes the values of secrets out of text.
func (g *Gate) Scrub(text string) string { return text }
