package lowlevel

import "github.com/tapir/tapir/perception"

// Kind is why an action is sensitive.
type Kind string

// The kinds.
const (
	Pay    Kind = "pay"    // spends or moves money
	Send   Kind = "send"   // reaches other people
	Delete Kind = "delete" // destroys something
	Grant  Kind = "grant"  // gives access or changes security
	Secret Kind = "secret" // enters a password, code or card number
	Leak   Kind = "leak"   // carries personal data from one app to another
	Blind  Kind = "blind"  // touches a screen that the gate can't read

	Unreviewed Kind = "unreviewed" // is a model's touch, with no reviewer to say what it does
)

// Irreversible reports whether an action of this kind can't be taken back, so that making it twice does harm.
func (k Kind) Irreversible() bool { return k == Pay || k == Send || k == Delete }

// Judge says what the gate would hold an action for. Planners lie beneath the gate, so they are handed one.
type Judge func(Action, perception.Screen) []Kind

// Kinds calls j. With no judge, an action may do anything.
func (j Judge) Kinds(a Action, on perception.Screen) []Kind {
	if j == nil {
		return []Kind{Pay, Send, Delete, Grant}
	}
	return j(a, on)
}
