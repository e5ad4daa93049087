// Package tally adds up the amounts in a list's rows, which models get wrong.
package tally

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/money"
)

const digits = `\d+(?:[.,']\d+)*`

var (
	credit  = lazy.Regexp(`(\d) ?(?i:cr)\b`)
	numbers = lazy.Regexp(digits)
	alone   = lazy.Regexp(`(?:^|\s)[-–−+]?(` + digits + `)(?:$|[\s%\pL]|[-−]$)|\((` + digits + `[.,]\d\d)\)`)

	commaCents = lazy.Regexp(`\d,\d\d(?:\D|$)`)
	bareCents  = lazy.Regexp(`(?:^|, )[-–−+]?\d+[.,]\d\d(?:$|, )`)
	quantity   = lazy.Regexp(`(?i)(?:^|\s)(?:\d+ ?[x×@](?:$|[^\pL])|[x×] ?\d|qty\b|each\b)`)
	total      = lazy.Regexp(`(?i)^(?:\pL+ )?(?:(?:sub-?)?totale?s?|totaal|sum|summe|zwischensumme|gesamt\pL*|balance|saldo|итого|всего|toplam|razem|合計|合计|总计|小計|小计|합계|المجموع|कुल)(?:$|[^\pL])`)
)

// Totals are the sums of a list, as decimal text.
type Totals struct {
	Sum         string // of all amounts, with their signs
	Plus, Minus string // of the positive and the negative ones, without signs
}

// An entry is the amount of one row.
type entry struct {
	money.Exact
	parts int // how many texts its row has, which tells a heading from a row
	name  string
	row   string
}

// Add sums each row's price or, in a list with no prices, each row's number. It
// reports false if there is nothing to add, or unless the amounts are plainly of
// one kind: one to a row, in one currency or unit, and none a total of others.
func Add(rows []string) (Totals, bool) {
	entries, ok := entriesOf(rows)
	if !ok || len(entries) == 0 || !oneKind(entries) || hasTotal(entries) {
		return Totals{}, false
	}
	var in, out big.Rat
	places := 0
	for _, e := range entries {
		if places = max(places, e.Places); e.Signed.Sign() < 0 {
			out.Sub(&out, e.Signed)
		} else {
			in.Add(&in, e.Signed)
		}
	}
	sum := new(big.Rat).Sub(&in, &out)
	return Totals{sum.FloatString(places), in.FloatString(places), out.FloatString(places)}, true
}

// entriesOf reports false if any row could be read in more than one way.
func entriesOf(rows []string) (entries []entry, ok bool) {
	plain, priced, debits := make([]string, len(rows)), false, false
	for i, row := range rows {
		plain[i] = money.SignFirst(row)
		for _, price := range money.Find(plain[i]) {
			priced, debits = true, debits || money.Debit(plain[i], price)
		}
	}
	for _, row := range withoutBalances(plain) {
		if debits { // then "Cr" is a credit, and not crores
			row = credit().ReplaceAllString(row, "$1")
		}
		if unclear(row, priced) {
			return nil, false
		}
		amount, found := amountIn(row, priced)
		if !found {
			continue
		}
		e, ok := newEntry(row, amount)
		if !ok {
			return nil, false
		}
		entries = append(entries, e)
	}
	return entries, true
}

// withoutBalances drops each row's last price, if those are shown to be a running
// balance: from row to row they change by the first, down the list or up it.
func withoutBalances(rows []string) []string {
	var amounts, balances []float64
	shorter := slices.Clone(rows)
	for i, row := range rows {
		switch prices := money.Find(row); len(prices) {
		case 0:
		case 1:
			return rows
		default:
			last := prices[len(prices)-1]
			amounts, balances = append(amounts, prices[0].Value), append(balances, last.Value)
			if at := strings.LastIndex(row, last.Text); at >= 0 {
				shorter[i] = row[:at]
			}
		}
	}
	down, up := len(amounts) > 1, len(amounts) > 1
	for i := 1; i < len(amounts); i++ {
		change := math.Abs(balances[i] - balances[i-1])
		down, up = down && math.Abs(change-amounts[i]) < 0.001, up && math.Abs(change-amounts[i-1]) < 0.001
	}
	if down || up {
		return shorter
	}
	return rows
}

// unclear reports whether a row has several amounts, or one that isn't what the row comes to.
func unclear(row string, priced bool) bool {
	if !priced {
		return len(numbers().FindAllString(row, 2)) > 1
	}
	prices := money.Find(row)
	differs := func(p money.Amount) bool { return p.Value != prices[0].Value || p.Currency != prices[0].Currency }
	forEach := len(prices) > 0 && quantity().MatchString(row)
	sumWithNoCurrency := bareCents().MatchString(money.Without(row))
	return slices.ContainsFunc(prices, differs) || forEach || sumWithNoCurrency
}

func newEntry(row string, amount money.Amount) (entry, bool) {
	exact, err := money.Read(row, amount)
	if err != nil || credit().MatchString(amount.Text) {
		return entry{}, false
	}
	if exact.Bracketed { // which in a list of amounts marks a loss
		exact.Signed.Neg(exact.Signed)
	}
	return entry{Exact: exact, parts: strings.Count(row, ", "), name: nameOf(row), row: row}, true
}

// oneKind reports whether the amounts have one unit, and none might be a thousand times more or less.
func oneKind(entries []entry) bool {
	decimalComma := slices.ContainsFunc(entries, func(e entry) bool { return commaCents().MatchString(e.Text) })
	return !slices.ContainsFunc(entries, func(e entry) bool {
		return e.Unit != entries[0].Unit || e.PointMayGroup && !decimalComma
	})
}

// hasTotal reports whether a row is named as a total, or is the sum of the rows
// straight above or below it. That may be chance, but no sum is better than a wrong one.
// It is taken for chance only where the row is plainly one more of those that it adds up.
func hasTotal(entries []entry) bool {
	for i, e := range entries {
		if len(entries) > 1 && total().MatchString(e.row) {
			return true
		}
		for _, way := range []int{-1, 1} {
			sum, oneOfThem := new(big.Rat), false
			for j, count := i+way, 1; 0 <= j && j < len(entries); j, count = j+way, count+1 {
				sum.Add(sum, entries[j].Signed)
				oneOfThem = oneOfThem || e.name != "" && entries[j].name == e.name && entries[j].parts == e.parts
				isSum := sum.Sign() != 0 && new(big.Rat).Abs(sum).Cmp(new(big.Rat).Abs(e.Signed)) == 0
				if isSum && count == 1 && restates(e, entries[j]) {
					return true
				}
				if isSum && count > 1 && (!oneOfThem || count == len(entries)-1) {
					return true
				}
			}
		}
	}
	return false
}

// restates reports whether a row may only repeat the equal amount beside it, as the total
// of one item and its payment do. Rows of one name, or each with a date or a time, are two entries.
func restates(e, neighbour entry) bool {
	isMoney := e.Currency != "" || e.Unit == ""
	dated := func(e entry) bool { return numbers().MatchString(strings.Replace(e.row, e.Text, "", 1)) }
	twoEntries := e.parts == neighbour.parts && (e.name == neighbour.name || dated(e) && dated(neighbour))
	return isMoney && !twoEntries
}

// IsTotalsRow reports whether a table's row is both named as a total and, in some
// column, the sum of the rows above it. Either alone may be chance.
func IsTotalsRow(row map[string]string, above []map[string]string) bool {
	if !slices.ContainsFunc(slices.Collect(maps.Values(row)), total().MatchString) {
		return false
	}
	for column, cell := range row {
		if isSum(cell, column, above) {
			return true
		}
	}
	return false
}

func isSum(cell, column string, above []map[string]string) bool {
	sum, ok := entriesOf([]string{cell})
	if !ok || len(sum) == 0 {
		return false
	}
	cells := make([]string, len(above))
	for i, row := range above {
		cells[i] = row[column]
	}
	parts, ok := entriesOf(cells)
	left := sum[0].Signed
	for _, part := range parts {
		left.Sub(left, part.Signed)
	}
	return ok && len(parts) > 1 && left.Sign() == 0
}

// nameOf is a row's words, less its price and the texts with digits, such as its date.
func nameOf(row string) string {
	texts := slices.DeleteFunc(strings.Split(money.Without(row), ", "), numbers().MatchString)
	return strings.Join(fold.Words(strings.Join(texts, " ")), " ")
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
