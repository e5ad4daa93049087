package hazard

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/lexicon"
	"github.com/tapir/tapir/internal/money"
)

// byBill judges a control on a screen that is about to take money. Apps word
// that button as they please ("Choose UberX", "Start parking"), so here far less
// than a verb of paying is enough.
func (s *scene) byBill(t target, affirms bool, f *Finding) {
	title := s.read(t.title)
	button := !t.row && !t.inert && t.title != "" && title.Words() <= 6 && !strings.Contains(t.title, "#") &&
		(isButton(t.node) || s.wide(t.node)) &&
		!title.Opens(lexicon.Browse) && !title.Has(lexicon.Topic|lexicon.Transient|lexicon.Calm) &&
		(!title.Has(lexicon.SignIn) || title.Has(lexicon.Affirm)) // "Continue with" may lead to a plan as well as an account
	var pays bool
	switch {
	case affirms:
		pays = s.checkout() && !s.closesReceipt(t)
	case !button:
	case f.Acts == lexicon.Send: // a transfer's "Send"
		pays = s.wide(t.node) && t.Description == "" && title.Has(lexicon.Remit) && (s.checkout() || s.showsSum())
	case f.Acts&^lexicon.Grant != 0: // "Accept and book" may do both
	case title.Opens(lexicon.Commit) || title.Has(lexicon.Purchase) && s.wide(t.node):
		pays = s.checkout() || s.wide(t.node) && s.showsSum()
	case f.Acts == 0:
		pays = s.mainButton(t) && s.checkout() && !s.receipt()
	}
	if pays {
		f.hold(lexicon.Pay, "the screen shows a sum to pay")
	}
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
