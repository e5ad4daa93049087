package step

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/money"
)

// A number is exact, so that 0.10 and 0.20 make 0.30.
type number struct {
	*big.Rat
	places int    // how many decimals it is written with, at least
	unit   string // its currency, or the word after it
	alone  bool   // its text held nothing else
}

const mostPlaces = 10

var (
	digits     = lazy.Regexp(`\.?\d+(?:[.,']\d+| \d{3}\b)*`)
	wellGroups = lazy.Regexp(`^(?:\d*|\d{1,3}(?:[.,' ]\d{2,3})*[.,' ]\d{3})(?:[.,]\d+)?$`)
	dotOrGroup = lazy.Regexp(`^[1-9]\d{0,2}\.\d{3}$`)
	decimals   = lazy.Regexp(`[.,](\d{1,2}|\d{4,})$`)
	unitWord   = lazy.Regexp(`^ ?(%|[°\pL]+)`)
	lateMinus  = lazy.Regexp(`((?:\b[A-Z]{1,3})?\p{Sc} ?)[-–−](\d)`)
	numbered   = lazy.Regexp(`_\d`) // IMG_12, or a placeholder such as [CODE_1]
	minus      = lazy.Regexp(`(?:^|[^\pL\pN])[-–−]$|^[-–−] $|− $`)
	debit      = lazy.Regexp(`^(?:[-−]| ?(?i:dr)\.?)$`)
)

// readNumber finds the one price in a text, or else its one number. It never
// picks among several, nor guesses what a separator or a "K" means.
func readNumber(text string) (number, error) {
	plain := lateMinus().ReplaceAllString(strings.TrimSpace(money.Plain(text)), "-$1$2")
	if plainNumber().MatchString(plain) {
		value, _ := new(big.Rat).SetString(plain)
		_, fraction, _ := strings.Cut(plain, ".")
		return number{Rat: value, places: len(fraction), alone: true}, nil
	}
	amounts := money.Find(plain)
	if len(amounts) == 0 {
		amounts = bareAmounts(plain)
	}
	if len(amounts) != 1 {
		return number{}, fmt.Errorf("%s is not one number", fold.Quote(text, 60))
	}
	amount := amounts[0]
	before, after, _ := strings.Cut(plain, amount.Text)
	n := number{unit: amount.Currency}
	if m := unitWord().FindStringSubmatch(after); m != nil && n.unit == "" {
		if _, scales := money.Parse("$1" + m[0]); scales {
			return number{}, fmt.Errorf("%s may be short for a larger number", fold.Quote(text, 60))
		}
		n.unit, after = strings.TrimSuffix(m[1], "s"), after[len(m[0]):]
	}
	written := digits().FindString(amount.Text)
	hasCents := !slices.Contains([]string{"Rp", "₫", "CLP", "COP"}, n.unit)
	value, finite := new(big.Rat).SetString(strconv.FormatFloat(amount.Value, 'f', -1, 64))
	if !finite || len(written) > 16 || !wellGroups().MatchString(written) || hasCents && dotOrGroup().MatchString(written) {
		return number{}, fmt.Errorf("%s could be read as more than one number", fold.Quote(text, 60))
	}
	if m := decimals().FindStringSubmatch(written); m != nil {
		n.places = len(m[1])
	}
	// Accounts put a loss in brackets, and a menu puts a price in them.
	bracketed := amount.Currency != "" && strings.HasSuffix(before, "(") && strings.HasPrefix(after, ")")
	if bracketed && before+after != "()" {
		return number{}, fmt.Errorf("%s may or may not be negative", fold.Quote(text, 60))
	}
	if bracketed || minus().MatchString(before) || debit().MatchString(after) {
		value.Neg(value)
	}
	n.Rat, n.alone = value, strings.Trim(before+after, " +-–−()") == ""
	return n, nil
}

func bareAmounts(text string) (all []money.Amount) {
	if numbered().MatchString(text) {
		return nil
	}
	for _, written := range digits().FindAllString(text, 2) {
		whole := written
		if written[0] == '.' {
			whole = "0" + written
		}
		amount, _ := money.Parse(whole)
		all = append(all, money.Amount{Text: written, Value: amount.Value})
	}
	return all
}

// String has no grouping and no unit, so that it can be typed into a field.
func (n number) String() string {
	places, exact := n.FloatPrec()
	if !exact {
		places = mostPlaces
	}
	return n.FloatString(max(places, n.places))
}

// alike refuses numbers that can't be added or compared, such as dollars and euros.
func alike(a, b number) error {
	if a.unit != "" && b.unit != "" && !strings.EqualFold(a.unit, b.unit) {
		return fmt.Errorf("%s (%s) and %s (%s) are in different units", a, a.unit, b, b.unit)
	}
	return nil
}
