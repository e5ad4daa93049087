package privacy

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// User is whoever can approve a sensitive action.
type User interface {
	// Ask waits for an answer. One that is not among the question's choices is a no.
	Ask(context.Context, Question) (Answer, error)
}

// Question says, from the screen, what an action will do.
type Question struct {
	Kinds     []lowlevel.Kind `json:"kinds"`
	App       string          `json:"app"` // its package; empty for a link
	AppLabel  string          `json:"app_label,omitempty"`
	Action    string          `json:"action"` // such as: tap "Place order"
	Amount    string          `json:"amount,omitempty"`
	Recipient string          `json:"recipient,omitempty"`
	Text      string          `json:"text,omitempty"`
	Warning   string          `json:"warning,omitempty"` // a sentence to show, such as that nothing can be checked

	// HeldBy names the built-in rules that hold the action, and "reviewer" if that does.
	HeldBy []string `json:"held_by,omitempty"`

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

	Correct Choice = "correct" // no to this action, and Text says what to do instead
)

// Answer is the user's reply.
type Answer struct {
	Choice Choice
	N      int    // with [Times], how many, this one included
	Text   string // with [Correct]
}

// Correction is the error of an action that the user declined, saying what they want instead.
type Correction struct {
	Action string // as the question had it
	Text   string
}

// Error leaves out the text, in which nobody has yet looked for a password.
func (c Correction) Error() string { return c.Action + " was not done: the user gave a correction" }

// Decision is what the gate made of an action.
type Decision struct {
	Question        // no Kinds: it was not sensitive
	Allowed  bool   `json:"allowed"`
	ByHand   bool   `json:"by_hand,omitempty"` // the user did it instead, so it is not Allowed
	By       string `json:"by,omitempty"`      // user, policy, flag or nobody
	Why      string `json:"why,omitempty"`

	// Made says that it may have reached the phone, or that the user did it. Only
	// what [Gate.Do] returns has this: a decision is recorded before its action.
	Made bool `json:"-"`

	// Reviewed says that a reviewer was sure of all that it hits, or that none was needed.
	Reviewed bool `json:"-"`

	// SensitiveRows says that it hits a row of a list, and that the reviewer didn't clear all the others.
	SensitiveRows bool `json:"-"`
}

// The longest texts that a question shows, in characters.
const (
	labelLimit = 120
	textLimit  = 1000
)

// question words a finding. Everything in it is safe to print.
func (g *Gate) question(a lowlevel.Action, f hazard.Finding, on perception.Screen) Question {
	app := cmp.Or(f.App, on.App)
	q := Question{
		Kinds: f.Kinds(), App: fold.Clean(app), AppLabel: g.excerpt(g.options.Apps[app], labelLimit), Bounds: f.Bounds, Screen: on,
		Amount: g.excerpt(f.Amount.Text, labelLimit), Recipient: g.excerpt(f.Recipient, textLimit), Text: g.excerpt(cmp.Or(f.Text, f.Item), textLimit),
	}
	target := ""
	if f.Label != "" {
		target = fold.Quote(g.excerpt(f.Label, labelLimit), 0)
	}
	switch a.Verb {
	case lowlevel.Type:
		q.Action = "type " + typedAs(a, f) + " into " + cmp.Or(target, "the field")
		if !f.Secret {
			q.Text = g.excerpt(a.Text, textLimit)
		}
	case lowlevel.Paste:
		if q.Action = "paste into " + cmp.Or(target, "the field"); !f.Secret {
			q.Text = g.excerpt(a.Text, textLimit)
		}
	case lowlevel.Key:
		if q.Action = "press " + g.excerpt(a.Text, labelLimit); target != "" {
			q.Action += " on " + target
		}
	case lowlevel.Open:
		q.Action = "open " + fold.Quote(g.excerpt(f.Label, textLimit), 0)
		if a.Intent != nil || hazard.IsLink(a.Text) {
			q.App, q.AppLabel = "", linkHandler(f)
		}
	default:
		q.Action = strings.ReplaceAll(g.excerpt(string(a.Verb), labelLimit), "_", "-") + " " + cmp.Or(target, fmt.Sprint("at ", a.At))
	}
	if a.Verb.System() {
		g.describeSystemAction(&q, a)
	}
	if f.Replaces != "" {
		q.Action += ", which wipes " + fold.Quote(g.excerpt(f.Replaces, labelLimit), 0)
	}
	if f.Amount.Text == "" && f.Price.Text != "" {
		q.Warning = fmt.Sprintf("The screen shows %s but not the whole sum, which may be larger.", g.excerpt(f.Price.Text, labelLimit))
	}
	if f.Blind {
		q.Warning = "Nothing here can be checked: " + f.Why + "."
		if a.Verb != lowlevel.Open {
			q.Warning += " A yes holds for this app until the run ends."
		}
	}
	return q
}

// excerpt makes text safe to print, and cuts it to limit characters. A mask would
// not know half a value, so the cut falls neither in one nor in a word that may be one.
func (g *Gate) excerpt(text string, limit int) string {
	const longestWord = 64
	text = fold.Clean(g.Scrub(text))
	start := fold.Clip(text, limit)
	if start == text {
		return text
	}
	cut := len(start) - len("…")
	if space := strings.LastIndexByte(text[:cut+1], ' '); space > 0 && cut-space <= longestWord {
		cut = space
	}
	for _, v := range slices.Backward(g.redactor.Find(text)) {
		// A very long one would leave the user nothing to judge by.
		if v.Start < cut && cut < v.End && cut-v.Start <= longestWord {
			cut = v.Start
		}
	}
	return strings.TrimSpace(text[:cut]) + "…"
}

// linkHandler says what a link is for. The phone picks its app, which is seldom the one in front.
func linkHandler(f hazard.Finding) string {
	switch kinds := f.Kinds(); {
	case slices.Contains(kinds, lowlevel.Pay):
		return "the app that takes this payment link"
	case slices.Contains(kinds, lowlevel.Send):
		return "the app that takes this call or message"
	}
	return "the app that takes this link"
}

func typedAs(a lowlevel.Action, f hazard.Finding) string {
	if names := secretNames(a); len(names) > 0 {
		return "the secret " + strings.Join(names, " and ")
	}
	if f.Secret {
		return "a password, code or card number"
	}
	return "text"
}
