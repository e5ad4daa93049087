package personal

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/internal/text/money"
)

// HasCard reports whether text holds a payment card's number.
func HasCard(text string) bool {
	return slices.ContainsFunc(numbers(text, ""), func(s Span) bool { return s.Category == Card })
}

// isCard reports whether a number could be a payment card's. One phone number in
// ten passes the check digit too, but those begin with + or 0, or are shorter than
// any card of today other than Amex and Diners, which begin with 3.
func isCard(number string) bool {
	n := digitCount(number)
	longEnough := n >= 16 && number[0] > '0' || n >= 14 && number[0] == '3'
	return longEnough && n <= 19 && luhn(number)
}

// splitCard returns the first texts if they are the groups of a card's number,
// which a drawing of the card has in a view each. Under a caption that announces
// such a number, the check digit needn't fit.
func splitCard(texts []string, caption string) []string {
	const most = 5
	number, groups := "", 0
	for _, text := range texts[:min(len(texts), most)] {
		text = strings.TrimSpace(money.Plain(text))
		if len(text) < 3 || len(text) > 6 || digitCount(text) != len(text) {
			break
		}
		number, groups = number+text, groups+1
	}
	if len(number) >= 12 && lexicon.Scan(caption)&lexicon.Identity != 0 {
		return texts[:groups]
	}
	for ; groups >= 3; groups-- {
		if isCard(Key(strings.Join(texts[:groups], ""))) {
			return texts[:groups]
		}
	}
	return nil
}

func luhn(text string) bool {
	sum, double := 0, false
	for i := len(text) - 1; i >= 0; i-- {
		if d := int(text[i]) - '0'; d >= 0 && d <= 9 {
			if double {
				d = d*2%10 + d/5
			}
			sum, double = sum+d, !double
		}
	}
	return sum%10 == 0
}

var cardLike = lazy.Regexp(`\b\d{4}(?:[ -]?\d{4}){3}(?:\d{3})?\b|\b3\d{3}[ -]?\d{6}[ -]?\d{4,5}\b`)

// cardNumbers finds a card's number even where other numbers follow it, as its expiry does.
func cardNumbers(text string) []Span {
	if digitCount(text) < 14 {
		return nil
	}
	return slices.DeleteFunc(spansOf(cardLike().FindAllStringIndex(text, -1), Card), func(s Span) bool { return !isCard(text[s.Start:s.End]) })
}
