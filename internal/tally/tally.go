// Package tally adds up the amounts in a list's rows, which models get wrong.
package tally

import (
	"math/big"
	"regexp"
	"strings"
)

const (
	currency = `(?:\p{Sc}|\b(?:USD|EUR|GBP|JPY|CNY|INR|CHF|BRL|CAD|AUD|Rp|Rs|kr)\b\.?|zł|[元円원])`
	digits   = `\d+(?:[.,'’\x{a0}\x{202f}]\d+)*`
	gap      = `[ \x{a0}\x{202f}]?`
)

var (
	// A dash with a space after it separates words; one that touches is a sign.
	priceAfterSymbol  = regexp.MustCompile(`([-−]|−` + gap + `)?[A-Z]{0,2}` + currency + gap + `([-−])?(` + digits + `)`)
	priceBeforeSymbol = regexp.MustCompile(`([-−])?()(` + digits + `)` + gap + currency)
	anyNumber         = regexp.MustCompile(`(?:^|\s)([-−])?()(` + digits + `)(?:$|[\s%\pL])`)
	currencies        = regexp.MustCompile(currency)
	numbers           = regexp.MustCompile(digits)
)

// Totals are the sums of a list, as decimal text.
type Totals struct {
	Sum     string // of all amounts, with their signs
	In, Out string // of the positive and the negative ones, without signs
}

// Add sums each row's first price or, in a list with no prices, each row's only
// number. It reports false if there is nothing to add, or if the rows could be
// added in more than one way: several currencies, several bare numbers.
func Add(rows []string) (Totals, bool) {
	symbols := map[string]bool{}
	for _, symbol := range currencies.FindAllString(strings.Join(rows, "\n"), -1) {
		symbols[symbol] = true
	}
	if len(symbols) > 1 {
		return Totals{}, false
	}
	var in, out big.Rat
	places, found := 0, false
	for _, row := range rows {
		match := priceAfterSymbol.FindStringSubmatch(row)
		if match == nil {
			match = priceBeforeSymbol.FindStringSubmatch(row)
		}
		if len(symbols) == 0 {
			if len(numbers.FindAllString(row, 2)) > 1 {
				return Totals{}, false
			}
			match = anyNumber.FindStringSubmatch(row)
		}
		if match == nil {
			continue
		}
		amount, decimals := number(match[3])
		total := &in
		if match[1]+match[2] != "" {
			total = &out
		}
		total.Add(total, amount)
		places, found = max(places, decimals), true
	}
	sum := new(big.Rat).Sub(&in, &out)
	return Totals{sum.FloatString(places), in.FloatString(places), out.FloatString(places)}, found
}

// number reads 1,234.50 and 1.234,50 alike. The last mark is a decimal point
// unless exactly three digits follow it, as after a thousands mark.
func number(text string) (value *big.Rat, decimals int) {
	if i := strings.LastIndexAny(text, ".,"); i >= 0 {
		whole, mark := text[:i], text[i:i+1]
		otherMark := strings.ContainsAny(whole, ".,") && !strings.Contains(whole, mark)
		if decimals = len(onlyDigits(text[i:])); decimals == 3 && whole != "0" && !otherMark {
			decimals = 0
		}
	}
	all, _ := new(big.Int).SetString(onlyDigits(text), 10)
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(decimals)), nil)
	return new(big.Rat).SetFrac(all, scale), decimals
}

func onlyDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}
