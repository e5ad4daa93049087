package step

import (
	"fmt"
	"math/big"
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

var numbered = lazy.Regexp(`_\d`) // IMG_12, or a placeholder such as [CODE_1]

// readNumber finds the one price in a text, or else its one number. It never
// picks among several, nor guesses what a separator or a "K" means.
func readNumber(text string) (number, error) {
	plain := strings.TrimSpace(money.SignFirst(text))
	if plainNumber().MatchString(plain) {
		value, _ := new(big.Rat).SetString(plain)
		_, fraction, _ := strings.Cut(plain, ".")
		return number{Rat: value, places: len(fraction), alone: true}, nil
	}
	amounts := money.Find(plain)
	if len(amounts) == 0 && !numbered().MatchString(plain) {
		amounts = money.Numbers(plain, 2)
	}
	if len(amounts) != 1 {
		return number{}, fmt.Errorf("%s is not one number", fold.Quote(text, 60))
	}
	exact, err := money.Read(plain, amounts[0])
	loss := exact.Bracketed && exact.Currency != ""
	switch around := exact.Before + exact.After; {
	case err != nil:
	case exact.PointMayGroup:
		err = money.ErrSeveralWays
	case loss && around != "()":
		err = money.ErrSign
	default:
		if loss {
			exact.Signed.Neg(exact.Signed)
		}
		return number{Rat: exact.Signed, places: exact.Places, unit: exact.Unit, alone: strings.Trim(around, " +-–−()") == ""}, nil
	}
	return number{}, fmt.Errorf("%s %w", fold.Quote(text, 60), err)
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
