package hazard

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/gate/lexicon"
	"github.com/tapir/tapir/internal/text/money"
)

// byBill judges a control on a screen that is about to take money. Apps word
// that button as they please ("Choose UberX", "Start parking"), so here far less
// than a verb of paying is enough.
func (s *scene) byBill(t target, affirms bool, f *Finding) {
	title := s.read(t.title)
	var pays bool
	switch {
	case affirms:
		pays = (s.checkout() || title.Has(lexicon.Submit) && f.Acts == 0 && s.statesSum()) && !s.closesReceipt(t)
	case !s.offers(t):
	case f.Acts == lexicon.Send: // a transfer's "Send", or "Request a ride"
		commits := title.Has(lexicon.Remit|lexicon.Purchase) || title.Opens(lexicon.Commit)
		pays = commits && s.wide(t.node) && t.Description == "" && (s.checkout() || s.showsSum() || s.statesSum())
	case f.Acts&^lexicon.Grant != 0: // "Accept and book" may do both
	case title.Opens(lexicon.Commit) || title.Has(lexicon.Purchase) && s.wide(t.node):
		pays = s.checkout() || s.wide(t.node) && s.showsSum() || isButton(t.node) && s.statesSum()
	case f.Acts == 0:
		pays = s.mainButton(t) && (s.checkout() || isButton(t.node) && s.statesSum()) && !s.receipt()
	}
	if pays {
		f.hold(lexicon.Pay, "the screen shows a sum to pay")
	}
}

// offers reports whether t is a button that does something, and doesn't only show or alter it.
func (s *scene) offers(t target) bool {
	title := s.read(t.title)
	// "Continue with" and "Join" may lead to a plan as well as an account.
	signsIn := title.Has(lexicon.SignIn) && !title.Has(lexicon.Affirm) && !title.Is(lexicon.Commit)
	return !signsIn && !t.row && !t.inert && t.title != "" && title.Words() <= 6 && !strings.Contains(t.title, "#") &&
		(isButton(t.node) || s.wide(t.node)) &&
		!title.Opens(lexicon.Browse) && !title.Has(lexicon.Topic|lexicon.Transient|lexicon.Calm)
}

// mainButton reports whether t is the one wide button at the foot of the screen, ways out aside.
func (s *scene) mainButton(t target) bool {
	low := func(n *node) bool { return s.wide(n) && n.Bounds.Min.Y*3 > s.Height*2 }
	return low(t.node) && !slices.ContainsFunc(s.nodes, func(n *node) bool {
		return n != t.node && isButton(n) && low(n) && !n.Bounds.Overlaps(t.Bounds) &&
			!s.read(own(n)).Opens(lexicon.Refuse|lexicon.Browse|lexicon.Calm)
	})
}

func priced(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return len(money.Find(text)) > 0 })
}

// showsSum reports whether a price stands by itself, as a fare does and a price in a message doesn't.
func (s *scene) showsSum() bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool {
		return priced(own(n)) && s.read(money.Without(own(n))).Words() <= 2
	})
}

// statesSum reports whether the app names a price outside its lists and controls, as it does
// before it takes one. In a chat, the price is someone's words.
func (s *scene) statesSum() bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool {
		return priced(own(n)) && s.static(n) && above(n, isList) == nil
	}) && !slices.ContainsFunc(s.fields, s.composer)
}

// checkout reports whether the screen is about to take money: it has a total, or
// a sum with someone to receive it or a heading that names a payment.
func (s *scene) checkout() bool {
	hasPrice := slices.ContainsFunc(s.nodes, func(n *node) bool { return priced(own(n)) })
	if !hasPrice && !slices.ContainsFunc(s.fields, s.amountField) {
		return false
	}
	return hasPrice && s.anyText(lexicon.Total) || s.recipient() != "" || slices.ContainsFunc(s.nodes, func(n *node) bool {
		if !s.static(n) {
			return false
		}
		p := s.read(own(n))
		names := p.Commands()&lexicon.Pay != 0 || p.Has(lexicon.Purchase|lexicon.AmountField) && !p.Has(lexicon.Topic)
		recurs := p.Has(lexicon.Recurring) && priced(own(n))
		return names && p.Words() <= 5 || recurs || p.Has(lexicon.WillPay)
	})
}

func (s *scene) closesReceipt(t target) bool {
	return s.receipt() && s.read(t.title).Is(lexicon.Dismiss)
}

// receipt goes by the page's heading, since a payment's own note could say anything.
func (s *scene) receipt() bool {
	seen := 0
	for _, n := range s.nodes {
		if n.App != s.App || !s.static(n) {
			continue
		}
		if s.says(lexicon.Receipt, own(n)) {
			return true
		}
		if seen++; seen == 2 {
			break
		}
	}
	return false
}
