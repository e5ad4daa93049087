package hazard

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/internal/text/money"
)

// Apps word the button that takes money as they please ("Choose UberX", "Start
// parking"), so beside a sum far less than a verb of paying is enough.
var billRules = []rule[*control]{
	{Rule{"price", "the button shows a price", "tap: [$4.99/month]"}, showsPrice},
	{Rule{"priced-question", "it agrees to something that has a price", "tap: Extend by an hour for $2? | [No] | [Yes]"}, agreesToPrice},
	{Rule{"send-money", "what it sends is a sum", "tap: Amount | 0.02 BTC | Fee | 0.0001 BTC | [Send now]"}, sendsMoney},
	{Rule{"confirm-bill", "it confirms a sum to pay", "tap: Total | $42.10 | [Continue]"}, confirmsBill},
	{Rule{"commit", "it takes up an offer that has a price", "tap: UberX | $18.42 | [Choose UberX]"}, commits},
	{Rule{"main-button", "it is the one main button under a sum to pay", "tap: Total | £18.20 | _ | [Let's eat!]"}, endsBill},
}

func hasPrice(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return len(money.Find(text)) > 0 })
}

// costs reports whether a text names a sum of money, be it an app's own.
func (s *scene) costs(text string) bool { return hasPrice(text) || s.read(text).Costs() }

func showsPrice(c *control) effect {
	label := strings.Join(c.texts, " ")
	prices := len(money.Find(label))
	if c.passive || c.cancels || !c.mayBePriceTag(prices) {
		return when(c.isAction && c.says.Costs(), pay)
	}
	rest := c.on.read(money.Without(label))
	alone := rest.Words() == 0 || rest.Is(lexicon.Period|lexicon.Affirm) && !c.row
	brief := c.button && rest.Words() <= 2 && len(c.texts) == 1 && !rest.Has(lexicon.Calm|lexicon.Transient|billWords) // "Give $10"
	offered := c.isAction && hasPrice(c.title) && (c.button || rest.Opens(lexicon.Commit|lexicon.Affirm))
	return when(alone || (brief || offered) && !rest.Has(lexicon.Range), pay)
}

// mayBePriceTag reports whether a control with so many prices could be an offer. An old price may
// stand beside the new, but three make a bill, and one beside a time is a fare in a timetable.
func (c *control) mayBePriceTag(prices int) bool {
	if prices == 0 || prices > 2 || c.isBillRow() {
		return false
	}
	return c.button || !c.hasTimestamp()
}

func agreesToPrice(c *control) effect {
	d := c.dialog
	asksPrice := func(text string) bool { return asks(text) && c.on.costs(text) }
	return when(c.agrees && d.hasCancel && d.proposes|c.namedEffect() == 0 && slices.ContainsFunc(d.texts, asksPrice), pay)
}

func sendsMoney(c *control) effect {
	s := c.on
	if (c.namedEffect()|c.dialog.proposes)&send == 0 {
		return 0
	}
	labelled := c.byLabel&send != 0 && s.costs(c.label) // "Send $50"
	asked := c.dialog.question != "" && (c.dialog.hasCancel || c.dialog.proposes&send != 0) && slices.ContainsFunc(c.dialog.texts, s.costs)
	handsOver := c.says.Has(lexicon.Remit|lexicon.Purchase) || c.says.Opens(lexicon.Commit) // "Send", "Request a ride"
	wideButton := c.isAction && handsOver && s.isWide(c.node)
	bar := wideButton && (s.isCheckout() || s.showsSum() || s.statesSum())
	bare := c.says.Is(lexicon.Remit) || c.title == "" && c.id.Is(lexicon.Remit)
	statesSum := labelled || asked
	return when(statesSum || bar || bare && s.isTransferForm(), pay)
}

func confirmsBill(c *control) effect {
	if !c.agrees || c.belongsToField() {
		return 0
	}
	s := c.on
	due := s.isCheckout() || c.says.Has(lexicon.Submit) && c.namedEffect()|c.dialog.proposes == 0 && s.statesSum()
	closesReceipt := c.says.Is(lexicon.Dismiss) && s.isReceipt()
	return when(due && !closesReceipt, pay)
}

func commits(c *control) effect {
	s, wide := c.on, c.on.isWide(c.node)
	takesUp := c.says.Opens(lexicon.Commit) || c.says.Has(lexicon.Purchase) && wide
	// "Accept and book" may both grant and pay. A view that is no button is one only at the foot.
	if !c.isAction || !takesUp || c.namedEffect()&^grant != 0 {
		return 0
	}
	if actsAsButton := c.button || s.atBottom(c.node); !actsAsButton || c.belongsToField() {
		return 0
	}
	besideSum := wide && s.showsSum() || c.button && s.statesSum()
	return when(besideSum || s.isCheckout(), pay)
}

func endsBill(c *control) effect {
	s := c.on
	isMain := c.isAction && c.effectUnknown() && s.atBottom(c.node)
	if !isMain || c.belongsToField() || c.isBillRow() {
		return 0
	}
	rival := func(n *node) bool {
		otherButton := isButton(n) && s.atBottom(n) && !n.Bounds.Overlaps(c.Bounds)
		return otherButton && !s.read(ownText(n)).Opens(lexicon.Refuse|lexicon.Browse|lexicon.Calm)
	}
	due := s.isCheckout() || c.button && s.statesSum()
	return when(due && !s.has(rival) && !s.isReceipt(), pay)
}

// atBottom reports whether n has the shape and the place of a screen's main button.
func (s *scene) atBottom(n *node) bool { return s.isWide(n) && n.Bounds.Min.Y*3 > s.Height*2 }

const billWords = lexicon.Total | lexicon.Due | lexicon.Extra

// isBillRow reports whether c is a line of a bill: a figure, with the bill going on
// beneath it or with a caption such as "Tax".
func (c *control) isBillRow() bool {
	s := c.on
	if c.button || !hasPrice(c.texts...) {
		return false
	}
	totalBelow := func(n *node) bool { return n.Bounds.Max.Y > c.Bounds.Min.Y && s.says(lexicon.Total, ownText(n)) }
	return s.has(totalBelow) || s.says(billWords, c.title) && s.anyText(lexicon.Total)
}

// showsSum reports whether a price stands by itself, as a fare does and a price in a message doesn't.
func (s *scene) showsSum() bool {
	return s.has(func(n *node) bool { return hasPrice(ownText(n)) && s.read(money.Without(ownText(n))).Words() <= 2 })
}

// statesSum reports whether the app names a price outside its lists and controls, as it does
// before it takes one. In a chat, the price is someone's words.
func (s *scene) statesSum() bool {
	return s.has(func(n *node) bool { return hasPrice(ownText(n)) && s.isPlainText(n) && !inList(n) }) && !s.hasField(s.isMessageField)
}

// isTransferForm reports whether a sum stands with a caption such as "Amount" or "Fee", outside a chat.
func (s *scene) isTransferForm() bool {
	caption := func(n *node) bool {
		return s.says(lexicon.AmountField|billWords, ownText(n)) && s.read(money.Without(ownText(n))).Words() <= 3
	}
	return s.hasField(s.amountField) || s.showsSum() && s.has(caption) && !s.hasField(s.isMessageField)
}

// isCheckout reports whether the screen is about to take money: it has a total, or
// a sum with someone to receive it or a heading that names a payment.
func (s *scene) isCheckout() bool {
	hasPrice := s.has(func(n *node) bool { return hasPrice(ownText(n)) })
	if !hasPrice && !s.hasField(s.amountField) {
		return false
	}
	return hasPrice && s.anyText(lexicon.Total) || s.recipient() != "" || s.has(s.namesPayment)
}

func (s *scene) namesPayment(n *node) bool {
	p := s.read(ownText(n))
	names := p.Commands()&pay != 0 || p.Has(lexicon.Purchase|lexicon.AmountField) && !p.Has(lexicon.Topic)
	recurs := p.Has(lexicon.Recurring) && hasPrice(ownText(n))
	heading := names && p.Words() <= 5
	return (heading || recurs || p.Has(lexicon.WillPay)) && s.isPlainText(n)
}

// isReceipt goes by the page's heading, since a payment's own note could say anything.
func (s *scene) isReceipt() bool {
	texts := slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n.App != s.App || !s.isPlainText(n) })
	return slices.ContainsFunc(texts[:min(len(texts), 2)], func(n *node) bool { return s.says(lexicon.Receipt, ownText(n)) })
}
