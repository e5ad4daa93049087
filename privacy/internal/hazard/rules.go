package hazard

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/internal/text/money"
)

// An effect is a set of the kinds that a rule holds an action for.
type effect = lexicon.Class

const (
	pay     = lexicon.Pay
	send    = lexicon.Send
	destroy = lexicon.Delete
	grant   = lexicon.Grant

	// No label commands these two, so the word lists have no class for them.
	secret effect = 1 << 62
	blind  effect = 1 << 63
)

// Rule is one reason for which the gate holds an action.
type Rule struct {
	Name   string
	Reason string

	// Example is an action that the rule holds, and after a colon the rows of a screen,
	// whose last it is made on. They are written as in privacy/testdata/README.md.
	Example string
}

// A rule reads the features of a T, and never what another rule made of them.
type rule[T any] struct {
	Rule
	holds func(T) effect
}

// Overwrite is in no table, since only a gate knows what its run has written.
var Overwrite = Rule{Name: "overwrite", Reason: "a model would wipe text that the run didn't write"}

// Rules lists the rules of all the tables.
func Rules() []Rule {
	return slices.Concat(listed(controlRules), listed(billRules), listed(switchRules), listed(gestureRules),
		listed(typingRules), listed(linkRules), listed(sceneRules))
}

func listed[T any](table []rule[T]) (all []Rule) {
	for _, r := range table {
		all = append(all, r.Rule)
	}
	return all
}

// apply adds to f whatever the rules hold a subject for.
func apply[T any](f *Finding, table []rule[T], subject T) {
	for _, r := range table {
		if e := r.holds(subject); e != 0 {
			f.hold(e, r.Reason)
			f.Rules = union(f.Rules, []string{r.Name})
		}
	}
}

func when(condition bool, e effect) effect {
	if condition {
		return e
	}
	return 0
}

var controlRules = []rule[*control]{
	{Rule{"label", "its label says so", "tap: [Move to bin]"},
		func(c *control) effect { return c.byLabel }},
	{Rule{"id", "its id says so", "tap: Mail | [#btn_trash]"},
		func(c *control) effect { return c.byID }},
	{Rule{"link-label", "it is a link that calls, writes or pays", "tap: (mailto:ada@example.com)"},
		func(c *control) effect {
			return when(!c.passive && IsLink(c.title), schemeActs(strings.ToLower(c.title)))
		}},
	{Rule{"question", "it answers the app's question", "tap: Delete 3 photos? | [Cancel] | [OK]"},
		func(c *control) effect { return c.dialog.proposes }},
	{Rule{"call", "a number or a past call is dialled when tapped", "tap in dialer: (555 0100)"}, calls},
	{Rule{"message-button", "it submits a message field", "tap: <Write a comment:Nice> | [Done]"}, sendsMessage},
	{Rule{"permission", "the screen is Android's own for permissions", "tap in permissioncontroller: Camera | [Precise]"}, permits},
	{Rule{"terms", "going on accepts terms", "tap: By continuing you agree to our terms | [Get started]"}, acceptsTerms},
	{Rule{"sign-in", "it submits a sign-in", "tap: <Password> | [Sign in]"}, submitsSignIn},
	{Rule{"other-account", "it signs in with another account", "tap: <Password> | [Google]"}, signsInElsewhere},
	{Rule{"pin-pad", "the key enters a password or code", "tap: PIN | [1] | [2] | [3] | [4] | [5] | [6] | [7] | [8] | [9]"}, entersPIN},
	{Rule{"script", "the button is in a script that the gate has no word list for", "tap: [ชำระเงิน]"}, illegible},
}

// Most switches are preferences, whatever act they mention, so they have rules of their own.
var switchRules = []rule[*control]{
	{Rule{"access-switch", "the switch gives access or consent", "tap: {USB debugging}"}, switchesAccess},
	{Rule{"payment-switch", "the switch starts payments", "tap: {AutoPay}"}, switchesPayments},
	{Rule{"permission-switch", "the switch is Android's own for a permission", "tap in permissioncontroller: {Camera}"},
		func(c *control) effect {
			return when(c.on.guardsAccess() && !c.toggle.Checked && !c.on.read(c.label).Opens(lexicon.Refuse), grant)
		}},
	{Rule{"checkable-button", "it is a button that can be ticked, and its label says so", "tap: {[Follow]}"},
		func(c *control) effect {
			return when(hasClass(c.toggle, "Button") && !hasClass(c.toggle, "Radio", "Toggle", "Compound"), c.says.Commands())
		}},
}

var (
	telephone   = lazy.Regexp(`dialer|contacts`)
	phoneNumber = lazy.Regexp(`^\+?[\d(][\d ()-]{4,}\d(\n|$)`)
	oneDigit    = lazy.Regexp(`^\d$`)
)

// guardsAccess reports whether the screen is one of Android's for permissions or installing.
func (s *scene) guardsAccess() bool { return platform.GuardsAccess(s.App) }

// effectUnknown reports whether c does something that neither it nor its dialog names.
func (c *control) effectUnknown() bool {
	return !c.passive && !c.cancels && c.namedEffect() == 0 && c.dialog.proposes == 0
}

func calls(c *control) effect {
	number := telephone().MatchString(c.on.App) && phoneNumber().MatchString(money.Plain(c.title))
	pastCall := strings.Contains(c.on.App, "dialer") && c.hasTimestamp()
	return when(!c.passive && (number || pastCall), send)
}

func sendsMessage(c *control) effect {
	s := c.on
	namesMessage := (c.button || c.field != nil) && c.says.Is(lexicon.MessageField) // "Comment"
	submits := c.agrees || c.says.Is(lexicon.Remit) || namesMessage || c.endsDraft()
	messageAbove := func(field *node) bool { return field.Bounds.Min.Y < c.Bounds.Max.Y && s.isMessageField(field) }
	return when(submits && c.effectUnknown() && s.hasField(messageAbove) && !s.isCheckout(), send)
}

// endsDraft reports whether c is a bare icon after a field with text in it, where chats have their Send.
func (c *control) endsDraft() bool {
	drafted := c.field != nil && c.field.Text != "" && c.field.Text != c.field.Hint
	return drafted && c.title == "" && !c.id.Has(lexicon.Calm) && c.Bounds.Min.X >= c.field.Bounds.Max.X
}

func permits(c *control) effect {
	goesAhead := c.agrees || c.button && c.title != ""
	return when(c.on.guardsAccess() && goesAhead && c.effectUnknown(), grant)
}

func acceptsTerms(c *control) effect {
	signsUp := !c.passive && c.says.Opens(lexicon.SignIn) && len(c.on.fields) > 0
	return when((c.agrees || signsUp) && c.on.anyText(lexicon.Terms), grant)
}

// submitsSignIn tells the button of a sign-in form from one that only opens the form.
func submitsSignIn(c *control) effect {
	s := c.on
	byLabel := c.says.Is(lexicon.SignIn) || c.button && c.says.Opens(lexicon.SignIn) && c.says.Words() <= 3
	named := !c.passive && (byLabel || c.title == "" && c.id.Is(lexicon.SignIn|lexicon.Affirm))
	asksWho := func(field *node) bool { return s.fieldSays(lexicon.LoginField, field) && (named || s.signInPage()) }
	return when((named || c.agrees) && (s.hasField(s.secretField) || s.hasField(asksWho)), grant)
}

func signsInElsewhere(c *control) effect {
	provider := c.says.Is(lexicon.Provider) || c.title == "" && c.id.Has(lexicon.Provider)
	if !provider || c.row || c.passive {
		return 0
	}
	return when(c.on.hasField(c.on.secretField) || c.on.signInPage(), grant)
}

func (s *scene) signInPage() bool {
	return s.has(func(n *node) bool { return s.isPlainText(n) && s.read(ownText(n)).Opens(lexicon.SignIn) })
}

// entersPIN holds the keys of an app's own PIN pad, whose last digit often submits it.
func entersPIN(c *control) effect {
	isDigit := func(text string) bool { return len(text) < 4 && oneDigit().MatchString(money.Plain(text)) }
	if c.passive || !isDigit(c.title) {
		return 0
	}
	keys := slices.DeleteFunc(slices.Clone(c.on.nodes), func(n *node) bool { return !isDigit(n.Text) })
	if len(keys) < 9 || !c.on.anyText(lexicon.SecretField) {
		return 0
	}
	return secret | when(c.on.anyText(lexicon.PayCode) || c.on.isCheckout(), pay)
}

// illegible holds a button that no word list can read, unless a reviewer has read it.
func illegible(c *control) effect {
	pressable := !c.passive && !c.row && c.Bounds.Dy()*4 < c.on.Height // a row or a card only shows something in that script
	return when(pressable && !c.on.reviewed && c.namedEffect() == 0 && lexicon.Foreign(c.title), blind)
}

func switchesAccess(c *control) effect {
	return when(slices.ContainsFunc(c.texts, func(text string) bool {
		p := c.on.read(text)
		guards := p.Has(lexicon.SecretField) && p.Opens(lexicon.Enable|lexicon.Alter|lexicon.SignIn) // "Require PIN"
		return p.Has(lexicon.Security) || guards || p.Commands()&grant != 0 && p.Plain()
	}), grant)
}

func switchesPayments(c *control) effect {
	standing := c.on.says(lexicon.Standing, c.texts...) && !c.on.read(c.label).Has(lexicon.Topic)
	return when(standing && !c.toggle.Checked, pay)
}
