package hazard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/internal/text/money"
)

// A control is the features of what a touch presses. Rules go by these.
type control struct {
	*node
	on *scene

	// Its shape.
	button  bool  // it is of a button's class
	passive bool  // nothing says that it takes touches, though it may
	row     bool  // it is an item of a list, whose words may be the user's and not the app's
	toggle  *node // the switch that it works, if any
	field   *node // the field on whose line it stands, if any

	// Its words.
	texts    []string
	title    string         // the first of them that has something to read
	says, id lexicon.Phrase // the title, and what its developer called it
	label    string         // the text or id that names its act, if one does
	byLabel  effect         // what its texts command
	byID     effect         // what its id does, where they command nothing

	// Its role on the screen.
	cancels  bool // it is a way out, or known to be harmless: Cancel, Settings
	agrees   bool // it goes ahead with whatever was proposed: OK, Continue, a tick
	isAction bool // it is a button that does something, and doesn't only show or alter it
	dialog   dialog
}

// control reads what a touch presses that lands on hit and goes to receiver, which may be nil.
func (s *scene) control(receiver, hit *node) *control {
	c := &control{node: receiver, on: s}
	if receiver == nil || s.isBackdrop(receiver) && ownText(hit) != "" {
		c.node, c.passive = hit, !isButton(hit)
	}
	if container := c.passive && len(hit.Children) > 0 && ownText(hit) == ""; container || s.isBackdrop(c.node) {
		c.passive, c.texts = true, []string{ownText(c.node)}
	} else {
		c.texts, c.toggle = labels(c.node), descendant(c.node, isToggle)
	}
	if c.toggle != nil && c.toggle != c.node && c.toggle.Clickable && hasPrice(c.texts...) {
		c.toggle = nil // a product card with a heart on it is not a switch
	}
	if i := slices.IndexFunc(c.texts, hasWords); i >= 0 {
		c.title = c.texts[i]
	}
	if i := slices.IndexFunc(s.fields, func(field *node) bool { return sameLine(field.Bounds, c.Bounds) }); i >= 0 {
		c.field = s.fields[i]
	}
	c.button = isButton(c.node)
	c.row = !c.button && inList(c.node) && !isPreference(c.node)
	c.says, c.id = s.read(c.title), lexicon.ReadID(c.ID)
	if c.toggle != nil {
		c.nameSwitch()
	} else if !isField(c.node) {
		c.readRole()
		c.readActs(hit)
		c.dialog = s.dialogOf(c)
	}
	return c
}

// isPreference reports whether n is a row of a menu or of settings, which the app wrote.
func isPreference(n *node) bool {
	return descendant(n, func(d *node) bool { return d.ID == "title" || d.ID == "text1" }) != nil
}

// nameSwitch gives a switch that has hardly a word of its own the caption beside it.
func (c *control) nameSwitch() {
	if c.node != c.toggle {
		c.texts = []string{c.title} // the rest of a preference's row is its summary
	} else if c.on.read(c.Text).Words() < 2 {
		c.texts = append(c.texts, c.on.caption(c.node))
	}
	for _, text := range c.texts {
		if hasWords(text) && (c.label == "" || c.on.says(lexicon.Security, text)) {
			c.label = text
		}
	}
}

func (c *control) readRole() {
	legible := c.title != "" && !lexicon.Foreign(c.title)
	idRefuses := c.id.Has(lexicon.Refuse) && !c.id.Opens(lexicon.Acts)
	c.cancels = c.says.Opens(lexicon.Refuse) || c.says.Is(lexicon.Calm) || !legible && idRefuses
	if c.cancels {
		return
	}
	if c.passive {
		c.agrees = c.says.Is(lexicon.Affirm)
		return
	}
	byWord := c.says.Is(lexicon.Affirm) || c.says.Opens(lexicon.Affirm) && c.says.Words() <= 4 && !c.row
	bySign := c.title == "" && (c.id.Has(lexicon.Affirm) || strings.ContainsAny(strings.Join(c.texts, ""), "→⟶⇒➔➜➝➞➡⮕✓✔"))
	c.agrees = byWord || bySign || c.ID == platform.PositiveButton && legible

	// "Continue with" and "Join" may lead to a plan as well as an account.
	signsIn := c.says.Has(lexicon.SignIn) && !c.says.Has(lexicon.Affirm) && !c.says.Is(lexicon.Commit)
	browses := c.says.Opens(lexicon.Browse) || c.says.Has(lexicon.Topic|lexicon.Transient|lexicon.Calm)
	shaped := !c.row && (c.button || c.on.isWide(c.node))
	short := legible && c.says.Words() <= 6 && !properName().MatchString(c.title)
	c.isAction = shaped && short && !signsIn && !browses
}

func (c *control) readActs(hit *node) {
	for _, text := range slices.Concat(c.texts, []string{ownText(hit)}) {
		leads := text == c.title || text == c.Description || text == ownText(hit) && !isPreference(c.node)
		if acts := c.on.read(text).Commands() & c.mayCommand(text, leads); acts != 0 {
			c.byLabel |= acts
			c.label = cmp.Or(c.label, text)
		}
	}
	ids := []string{c.ID, hit.ID}
	if len(c.Children) == 1 {
		ids = append(ids, c.Children[0].ID)
	}
	for _, id := range ids {
		if acts := c.idActs(id); acts != 0 {
			c.byID |= acts
			c.label = cmp.Or(c.label, c.title, id)
		}
	}
}

var (
	properName = lazy.Regexp(`^\S+\.[a-z][a-z\d]{1,3}$|^\S+ ?#\S+$`) // a file, or "Order #1041"
	timestamp  = lazy.Regexp(`[\n ,]\d\d?[:./]\d\d\b`)
)

// hasTimestamp reports whether a time or a date stands in c, as in a message or a past call.
func (c *control) hasTimestamp() bool {
	return timestamp().MatchString(money.Without(strings.Join(c.texts, "\n")))
}

// mayCommand returns the acts that one of c's texts could be a command for. Only a
// button's words are surely the app's: elsewhere they may be a name, a note or prose.
func (c *control) mayCommand(text string, leads bool) effect {
	p := c.on.read(text)
	icon := !c.passive && text == c.Description && c.Bounds.Dx()*5 < c.on.Width
	switch {
	case properName().MatchString(text):
		return 0
	case c.emptiesField(text):
		return pay | send | grant
	case platform.IsLauncher(c.on.App) && !c.button && p.Words() <= 2:
		return destroy | grant // an app may be called Pay or Call
	case c.button, icon:
		return lexicon.Acts
	case c.passive && asks(text), c.isBillRow() && c.on.read(money.Without(text)).Is(billWords):
		return 0
	case p.Plain():
		return when(leads || len(c.texts) <= 3 && !isPreference(c.node), lexicon.Acts)
	case c.passive, !leads, p.Words() > 7, c.row && (len(c.texts) > 2 || c.hasTimestamp()):
		return 0
	case c.row && !hasPrice(c.texts...):
		return destroy // a note may read "Buy milk" or "Call Ann"
	}
	return lexicon.Acts
}

// idActs returns what an id says that c does. Ids go out of date, so where there is a label
// the id counts only if it is a plain command and the label is neutral.
func (c *control) idActs(id string) effect {
	p := lexicon.ReadID(id)
	acts := lexicon.Acts &^ when(c.emptiesField(id), destroy)
	switch {
	case c.cancels, p.Has(lexicon.Refuse) && !p.Opens(lexicon.Acts), c.passive && (c.title != "" || len(c.Children) > 0):
		return 0
	case c.title == "":
		return acts & (p.Commands() | p.EndsIn() | when(p.Is(lexicon.Bin), destroy))
	}
	saysNothing := c.byLabel == 0 && !c.says.Has(lexicon.Transient|lexicon.Topic|lexicon.Calm) && !c.isBillRow()
	return when(p.Plain() && saysNothing, acts&p.Commands())
}

// emptiesField reports whether c, by one of its names, is the cross of the field beside it.
func (c *control) emptiesField(name string) bool {
	if c.field == nil || c.says.Words() > 1 {
		return false
	}
	return c.on.searchField(c.field) || c.Bounds.In(c.field.Bounds) || strings.Contains(strings.ToLower(name+c.ID), "clear")
}

// namedEffect is what the control says of itself that it does.
func (c *control) namedEffect() effect { return c.byLabel | c.byID }

// belongsToField reports whether c is the button of a field that holds neither a sum nor
// a secret, such as a coupon's or a message's. A total elsewhere on the page is then not what it confirms.
func (c *control) belongsToField() bool {
	return c.field != nil && !c.on.amountField(c.field) && !c.on.secretField(c.field)
}
