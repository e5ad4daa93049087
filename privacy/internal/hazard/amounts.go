package hazard

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/internal/text/money"
)

// A screenPrices is the money on a screen, sorted by what it says of a payment.
type screenPrices struct {
	stated []money.Amount // said to be the payment: by the control, its question, a total or an amount field
	extras []money.Amount // fees, taxes and tips
	others []money.Amount // any other price, balances aside

	totals []money.Amount // those of the stated sums that are said to include everything

	statedByControl bool // the control or its question states a sum
	hasQuantity     bool // a loose number may be a quantity
	doubt           bool // something that bears on the sum can't be read
}

// readAmounts fills in the figures of a payment.
func (s *scene) readAmounts(f *Finding) {
	var r screenPrices
	if f.node != nil && !isField(f.node) {
		r.addStated(strings.Join(labels(f.node), " "))
	}
	lines := s.lines()
	for i, l := range lines {
		switch {
		case isField(l.node):
			s.readFieldAmount(l, &r)
		case hasPrice(l.text) && strings.Contains(f.prompt, l.text) && (asks(l.text) || s.says(lexicon.WillPay, l.text)):
			r.addStated(l.text)
		default:
			s.readTextAmounts(lines, i, &r)
		}
	}
	if len(r.stated) == 0 {
		f.Price = largest(slices.Concat(r.others, r.extras))
	} else {
		f.Price, f.UpperBound = largest(r.stated), r.upperBound()
	}
	if r.isCertain(f.Price) && (len(r.stated) > 0 || s.oneItem(lines)) {
		f.Amount = f.Price
	}
}

// isCertain reports whether nothing on the screen makes the sum other than price.
func (r *screenPrices) isCertain(price money.Amount) bool {
	differs := func(a money.Amount) bool { return a.Value != price.Value }
	charged := func(a money.Amount) bool { return a.Value > 0 }
	switch {
	case r.doubt:
		return false
	case len(r.totals) > 0:
		return !slices.ContainsFunc(r.totals, differs)
	case r.hasQuantity, slices.ContainsFunc(r.extras, charged), slices.ContainsFunc(r.stated, differs):
		return false
	}
	return r.statedByControl || !slices.ContainsFunc(r.others, differs)
}

// oneItem reports whether a plain price stands with a quantity of one, and with no other count.
func (s *scene) oneItem(lines []line) (one bool) {
	for _, l := range lines {
		count := digits().FindString(money.Plain(l.text))
		switch {
		case hasPrice(l.text) && hasQualifier(l.text), s.says(lexicon.Total|lexicon.Recurring, l.text):
			return false
		case count == "" || hasPrice(l.text) || l.App == platform.SystemUI || s.read(l.text).Words() > 1:
		case count != "1":
			return false
		default:
			one = true
		}
	}
	return one
}

// upperBound is the most that the payment could be, so that a limit errs towards asking.
// Without a total, every other price may be added to the stated one.
func (r *screenPrices) upperBound() money.Amount {
	sum, all := largest(r.stated), slices.Concat(r.stated, r.extras, r.others)
	foreign := func(a money.Amount) bool { return a.Currency != "" && sum.Currency != "" && a.Currency != sum.Currency }
	total := len(r.totals) > 0
	if r.doubt || r.hasQuantity && !total || slices.ContainsFunc(all, foreign) {
		return money.Amount{}
	}
	if total {
		sum.Value = largest(all).Value
		return sum
	}
	repeats := func(a money.Amount) bool { return a.Value == sum.Value }
	for _, a := range slices.Concat(r.extras, slices.DeleteFunc(slices.Clone(r.others), repeats)) {
		sum.Value += a.Value
	}
	return sum
}

// largest prefers, of two equal sums, the one with a currency.
func largest(sums []money.Amount) money.Amount {
	return slices.MaxFunc(append(slices.Clip(sums), money.Amount{}), func(a, b money.Amount) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Currency, b.Currency))
	})
}

// addStated adds the prices of a button or a question as the sum to pay. A rate, a count or a subtotal leaves that in doubt.
func (r *screenPrices) addStated(text string) {
	if !hasPrice(text) {
		return
	}
	r.stated, r.statedByControl = append(r.stated, money.Find(text)...), true
	rest := money.Without(text)
	p := lexicon.Read(rest)
	subtotal := p.Has(lexicon.Total|lexicon.Range) && !p.Is(lexicon.Due|lexicon.Acts|lexicon.Affirm)
	partial := subtotal || p.Has(lexicon.Extra|lexicon.Recurring)
	r.doubt = r.doubt || partial || strings.ContainsFunc(rest, unicode.IsDigit) || hasQualifier(text)
}

// hasQualifier reports whether what follows a price may make more of it: "$2 mil", "$9 each", "$5 + tax".
// Such words can't be listed, so any word counts that isn't known to be harmless.
func hasQualifier(text string) bool {
	text = money.Plain(text)
	for _, sum := range money.Find(text) {
		_, text, _ = strings.Cut(text, sum.Text)
		next, _, _ := strings.Cut(strings.TrimLeft(text, " .,?!)·•。"), " ")
		if next != "" && !lexicon.Read(next).Is(lexicon.Filler|lexicon.Recipient|lexicon.Acts|lexicon.Affirm|lexicon.Due) {
			return true
		}
	}
	return false
}

func (s *scene) readFieldAmount(l line, r *screenPrices) {
	sum, parsed := money.Parse(l.text)
	numeric := strings.ContainsFunc(l.text, unicode.IsDigit) && s.read(l.text).Words() <= 1
	named := s.fieldSays(lexicon.AmountField|lexicon.Due, l.node)
	switch {
	case l.text == l.Hint: // it is empty
	case s.fieldSays(lexicon.Extra, l.node) && parsed:
		r.extras = append(r.extras, sum)
	case named || numeric && s.mayHoldSum(l.node):
		if parsed {
			r.stated = append(r.stated, sum)
		}
		r.doubt = r.doubt || !parsed
	case numeric:
		r.others, r.hasQuantity = append(r.others, money.Find(l.text)...), true
	}
}

// mayHoldSum reports whether a field with a number in it is not known to be for something else.
func (s *scene) mayHoldSum(field *node) bool {
	const shortestAccount, shortestCard = 7, 12
	hint := s.read(field.Hint)
	switch {
	case decimal().MatchString(field.Text):
		return true
	case len(field.Text) >= shortestCard, len(field.Text) >= shortestAccount && s.fieldSays(lexicon.LoginField|lexicon.Recipient, field):
		return false
	}
	return (hint.Words() == 0 || hint.Is(lexicon.Filler)) && field.Description == "" ||
		s.fieldSays(lexicon.Total|lexicon.Pay|lexicon.Send|lexicon.Funds, field)
}

// readTextAmounts sorts the prices in lines[i] by their caption: the line's own words, or else the line before.
func (s *scene) readTextAmounts(lines []line, i int, r *screenPrices) {
	text := lines[i].text
	sums, caption := money.Find(text), s.read(money.Without(text))
	alone, isAlone := money.Parse(text)
	if isAlone && i > 0 && !hasPrice(lines[i-1].text) {
		caption = s.read(lines[i-1].text)
	}
	total := caption.Has(lexicon.Due) && caption.Is(lexicon.Due|lexicon.AmountField)
	amount := caption.Has(lexicon.AmountField) && caption.Is(lexicon.AmountField|lexicon.Purchase)
	if isAlone && (total || amount) {
		sums = []money.Amount{alone}
	}
	r.doubt = r.doubt || slices.ContainsFunc(sums, func(a money.Amount) bool { return hasSuffix(text, a) })
	switch {
	case len(sums) == 0 && total:
		_, valued := money.Parse(lines[min(i+1, len(lines)-1)].text)
		r.doubt = r.doubt || !valued
	case len(sums) == 0:
		chosen := s.isPlainText(lines[i].node) || ancestor(lines[i].node, isPicker) != nil // and not a key that could be pressed
		r.hasQuantity = r.hasQuantity || quantity().MatchString(text) && lines[i].App != platform.SystemUI && chosen
	case !total && caption.Has(lexicon.Extra):
		r.extras = append(r.extras, sums...)
	case total || amount:
		r.stated = append(r.stated, sums...)
		if total {
			r.totals = append(r.totals, sums...)
		}
		r.doubt = r.doubt || hasQualifier(text) || strings.ContainsAny(text, "×*")
	case !caption.Is(lexicon.Balance):
		r.others = append(r.others, sums...)
	}
}

// hasSuffix reports whether a price runs on into a letter or digit, as "$2B" does.
func hasSuffix(text string, sum money.Amount) bool {
	_, after, _ := strings.Cut(money.Plain(text), sum.Text)
	return runsOn().MatchString(after)
}

var (
	digits   = lazy.Regexp(`\d+`)
	runsOn   = lazy.Regexp(`^[A-Za-z\d]`)
	quantity = lazy.Regexp(`(?i)^(?:(?:qty|quantity|x|×):? ?)?(?:[2-9]|[1-9]\d\d?) ?[x×]?$`)
	decimal  = lazy.Regexp(`^[\d.,' ]+[.,]\d\d$`)
	suffix   = lazy.Regexp(`^(?:\pL$|/)`)
)

// A line is a node's text, with the rest of a price that is set in several views.
type line struct {
	*node
	text string
}

// lines returns what the screen says, in order and without what is secret.
func (s *scene) lines() (all []line) {
	for _, n := range s.nodes {
		text := ownText(n)
		if text == "" || s.secretField(n) {
			continue
		}
		if len(all) > 0 {
			last := &all[len(all)-1]
			if whole := joinPrice(last.text, text, sameLine(last.Bounds, n.Bounds)); whole != "" {
				if last.text = whole; isField(n) {
					last.node = n
				}
				continue
			}
		}
		all = append(all, line{n, text})
	}
	return all
}

// joinPrice joins two texts if they are pieces of one price, or a price and its scale or rate.
func joinPrice(first, second string, beside bool) string {
	if whole, ok := money.Join(first, second); ok && (beside || money.IsSign(first)) {
		return whole
	}
	if _, isSum := money.Parse(first); isSum && beside && suffix().MatchString(second) {
		return first + second
	}
	return ""
}
