// Package tally adds up the amounts in a list's rows, which models get wrong.
package tally

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/lazy"
	"github.com/tapir/tapir/internal/text/money"
)

const digits = `\d+(?:[.,']\d+)*`

var (
	// A dash with a space after it separates words; one that touches is a sign.
	minus     = lazy.Regexp(`(?:[-–−]|− )$`)
	lateMinus = lazy.Regexp(`(\b[A-Z]{1,3})?(\p{Sc} ?)[-–−](\d)`)
	// Statements also mark a debit after the sum, but "Dr Lee" is a name.
	debit    = lazy.Regexp(`^(?:[-−](?:$|[\s,;])| ?(?i:dr)\b\.? ?(?:$|[^\pL .]))`)
	credit   = lazy.Regexp(`(\d) ?(?i:cr)\b`)
	lateOpen = lazy.Regexp(`((?:\b[A-Z]{1,3})?\p{Sc} ?)\((\d)`)
	numbers  = lazy.Regexp(digits)
	alone    = lazy.Regexp(`(?:^|\s)[-–−+]?(` + digits + `)(?:$|[\s%\pL]|[-−]$)|\((` + digits + `[.,]\d\d)\)`)
	cents    = lazy.Regexp(`[.,](\d\d?)\D*$`)
)

// Totals are the sums of a list, as decimal text.
type Totals struct {
	Sum         string // of all amounts, with their signs
	Plus, Minus string // of the positive and the negative ones, without signs
}

// Add sums each row's first price or, in a list with no prices, each row's only
// number. It reports false if there is nothing to add, or if the rows could be
// added in more than one way: several currencies, several bare numbers, or a
// "Cr" that may be crores or a credit.
func Add(rows []string) (Totals, bool) {
	currencies := map[string]bool{}
	plain, debits := make([]string, len(rows)), false
	for i, row := range rows {
		plain[i] = lateMinus().ReplaceAllString(money.Plain(row), "-$1$2$3")
		plain[i] = lateOpen().ReplaceAllString(plain[i], "($1$2")
		for _, price := range money.Find(plain[i]) {
			_, after, _ := strings.Cut(plain[i], price.Text)
			currencies[price.Currency], debits = true, debits || debit().MatchString(after)
		}
	}
	var in, out big.Rat
	places, found := 0, false
	for _, row := range plain {
		if len(currencies) > 1 || len(currencies) == 0 && len(numbers().FindAllString(row, 2)) > 1 {
			return Totals{}, false
		}
		if debits {
			row = credit().ReplaceAllString(row, "$1")
		}
		amount, ok := amountIn(row, len(currencies) == 1)
		if !ok {
			continue
		}
		// By way of its shortest decimal form, so that 0.10 and 0.20 make 0.30.
		decimal := strconv.FormatFloat(amount.Value, 'f', -1, 64)
		value, ok := new(big.Rat).SetString(decimal)
		if !ok || credit().MatchString(amount.Text) {
			return Totals{}, false
		}
		total := &in
		if negative(row, amount) {
			total = &out
		}
		total.Add(total, value)
		_, fraction, _ := strings.Cut(decimal, ".")
		if written := cents().FindStringSubmatch(amount.Text); written != nil {
			fraction = written[1]
		}
		places, found = max(places, len(fraction)), true
	}
	sum := new(big.Rat).Sub(&in, &out)
	return Totals{sum.FloatString(places), in.FloatString(places), out.FloatString(places)}, found
}

func negative(row string, amount money.Amount) bool {
	before, after, _ := strings.Cut(row, amount.Text)
	return minus().MatchString(before) || debit().MatchString(after) || strings.HasSuffix(before, "(") && strings.HasPrefix(after, ")")
}

func amountIn(row string, priced bool) (money.Amount, bool) {
	if prices := money.Find(row); len(prices) > 0 {
		return prices[0], true
	}
	if number := alone().FindStringSubmatch(row); number != nil && !priced {
		return money.Parse(number[1] + number[2])
	}
	return money.Amount{}, false
}
