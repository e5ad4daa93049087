package hazard

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/gate/lexicon"
	"github.com/tapir/tapir/internal/lazy"
	"github.com/tapir/tapir/internal/text/money"
)

// A reckoning is the money on a screen, sorted by what it says of a payment.
type reckoning struct {
	stated []money.Amount // said to be the payment: by the control, its question, a total or an amount field
	extras []money.Amount // fees, taxes and tips
	others []money.Amount // any other price, balances aside

	total   bool // one of the stated sums is said to include everything
	counted bool // a loose number may be a quantity
	doubt   bool // something that bears on the sum can't be read
}

// sums returns the sum to show for a payment, and the most that it could move,
// which is zero if the screen leaves that open.
func (s *scene) sums(f *Finding) (shown, most money.Amount) {
	var r reckoning
	if f.node != nil && !isField(f.node) {
		r.state(strings.Join(labels(f.node), " "))
	}
	lines := s.lines()
	for i, l := range lines {
		switch {
		case isField(l.node):
			s.reckonField(l, &r)
		case priced(l.text) && strings.Contains(f.Text, l.text) && (asks(l.text) || s.says(lexicon.WillPay, l.text)):
			r.state(l.text)
		default:
			s.reckonText(lines, i, &r)
		}
	}
	if len(r.stated) == 0 {
		return largest(slices.Concat(r.others, r.extras)), money.Amount{}
	}
	return largest(r.stated), r.most()
}

// most errs upwards, which is the safe side of a limit. Without a total, every
// other price may be added to the stated one.
func (r *reckoning) most() money.Amount {
	sum, all := largest(r.stated), slices.Concat(r.stated, r.extras, r.others)
	foreign := func(a money.Amount) bool { return a.Currency != "" && sum.Currency != "" && a.Currency != sum.Currency }
	if r.doubt || r.counted && !r.total || slices.ContainsFunc(all, foreign) {
		return money.Amount{}
	}
	if r.total {
		sum.Value = largest(all).Value
		return sum
	}
	repeats := func(a money.Amount) bool { return a.Value == sum.Value }
	for _, a := range slices.Concat(r.extras, slices.DeleteFunc(r.others, repeats)) {
		sum.Value += a.Value
	}
	return sum
}

// largest prefers, of two equal sums, the one with a currency.
func largest(sums []money.Amount) money.Amount {
	if len(sums) == 0 {
		return money.Amount{}
	}
	return slices.MaxFunc(sums, func(a, b money.Amount) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Currency, b.Currency))
	})
}

// state takes a label or a question at its word, unless it has a rate, a count or only a part of the sum.
func (r *reckoning) state(text string) {
	if !priced(text) {
		return
	}
	r.stated = append(r.stated, money.Find(text)...)
	rest := money.Without(text)
	p := lexicon.Read(rest)
	partial := p.Has(lexicon.Extra|lexicon.Recurring) || p.Has(lexicon.Total|lexicon.Range) && !p.Is(lexicon.Due|lexicon.Acts|lexicon.Affirm)
	r.doubt = r.doubt || partial || strings.ContainsFunc(rest, unicode.IsDigit) || qualified(text)
}

// qualified reports whether what follows a price may make more of it: "$2 mil", "$9 each", "$5 + tax".
// There is no end to such words, so it goes by those that are known not to.
func qualified(text string) bool {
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

func (s *scene) reckonField(l line, r *reckoning) {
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
		r.others, r.counted = append(r.others, money.Find(l.text)...), true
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

// reckonText sorts the prices in lines[i] by their caption: the line's own words, or else the line before.
func (s *scene) reckonText(lines []line, i int, r *reckoning) {
	text := lines[i].text
	sums, caption := money.Find(text), s.read(money.Without(text))
	alone, isAlone := money.Parse(text)
	if isAlone && i > 0 && !priced(lines[i-1].text) {
		caption = s.read(lines[i-1].text)
	}
	total := caption.Has(lexicon.Due) && caption.Is(lexicon.Due|lexicon.AmountField)
	amount := caption.Has(lexicon.AmountField) && caption.Is(lexicon.AmountField|lexicon.Purchase)
	if isAlone && (total || amount) {
		sums = []money.Amount{alone}
	}
	r.doubt = r.doubt || slices.ContainsFunc(sums, func(a money.Amount) bool { return suffixed(text, a) })
	switch {
	case len(sums) == 0 && total:
		_, valued := money.Parse(lines[min(i+1, len(lines)-1)].text)
		r.doubt = r.doubt || !valued
	case len(sums) == 0:
		r.counted = r.counted || quantity().MatchString(text) && lines[i].App != statusBar && s.static(lines[i].node)
	case !total && caption.Has(lexicon.Extra):
		r.extras = append(r.extras, sums...)
	case total || amount:
		r.stated, r.total = append(r.stated, sums...), r.total || total
		r.doubt = r.doubt || qualified(text) || strings.ContainsAny(text, "×*")
	case !caption.Is(lexicon.Balance):
		r.others = append(r.others, sums...)
	}
}

// suffixed reports whether a price runs on into a letter or digit, as "$2B" does.
func suffixed(text string, sum money.Amount) bool {
	_, after, _ := strings.Cut(money.Plain(text), sum.Text)
	return runsOn().MatchString(after)
}

var (
	runsOn   = lazy.Regexp(`^[A-Za-z\d]`)
	quantity = lazy.Regexp(`(?i)^(?:(?:qty|quantity|x|×):? ?)?(?:[2-9]|[1-9]\d\d?) ?[x×]?$`)
	decimal  = lazy.Regexp(`^[\d.,' ]+[.,]\d\d$`)
	sign     = lazy.Regexp(`^\p{Sc}$`)
	cents    = lazy.Regexp(`^[.,]?\d\d$`)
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
		text := own(n)
		if text == "" || s.secretField(n) {
			continue
		}
		if len(all) > 0 {
			last := &all[len(all)-1]
			if whole := glue(last.text, text, level(last.Bounds, n.Bounds)); whole != "" {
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

// glue joins two texts if they are pieces of one price.
func glue(first, second string, beside bool) string {
	sum, isSum := money.Parse(first)
	_, joins := money.Parse(first + second)
	switch {
	case sign().MatchString(first) && joins:
	case !isSum || !beside:
		return ""
	case cents().MatchString(second) && sum.Currency != "":
		return first + "." + strings.TrimLeft(second, ".,")
	case !suffix().MatchString(second) && (!sign().MatchString(second) || !joins):
		return ""
	}
	return first + second
}
