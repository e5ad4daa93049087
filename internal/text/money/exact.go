package money

import (
	"errors"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

// Exact is an amount as a number to compute with, so that 0.10 and 0.20 make 0.30.
type Exact struct {
	Amount
	Signed *big.Rat
	Places int    // how many decimals it is written with
	Unit   string // its currency, or the word after a bare number

	Before, After string // the text around it and its unit

	// Bracketed is left to the caller: accounts put a loss in brackets, and a menu puts a price in them.
	Bracketed bool
	// PointMayGroup is set for 1.250, which is read as 1250. Only other amounts can show that to be right.
	PointMayGroup bool
}

// Why an amount is not exact. Each follows its text in a sentence.
var (
	ErrSeveralWays = errors.New("could be read as more than one number")
	ErrSign        = errors.New("may or may not be negative")
	ErrScaled      = errors.New("may be short for a larger number")
)

var (
	signInside = lazy.Regexp(`((?:\b[A-Z]{1,3})?\p{Sc} ?)([-–−(])(\d)`)
	// A dash with a space after it separates words, and one within a word joins them.
	minus  = lazy.Regexp(`(?:^|[^\pL\pN])[-–]$|^[-–] $|− ?$`)
	hyphen = lazy.Regexp(`[\pL\pN][-–]$`)
	// Statements also mark a debit after the sum, but "Dr Lee" is a name.
	debit = lazy.Regexp(`^(?:[-−](?:$|[\s,;])| ?(?i:dr)\b\.? ?(?:$|[^\pL .]))`)

	digits      = lazy.Regexp(`\.?` + number)
	wellGrouped = lazy.Regexp(`^(?:\d*|\d{1,3}(?:[.,' ]\d{2,3})*[.,' ]\d{3})(?:[.,]\d+)?$`)
	threeDigits = lazy.Regexp(`^[1-9]\d{0,2}([.,])\d{3}$`)
	decimals    = lazy.Regexp(`[.,](\d{1,2}|\d{4,})$`)
	unitWord    = lazy.Regexp(`^ ?(%|[°\pL]+)`)
)

// Currencies by how they are divided, which says what three digits after a separator are.
var (
	undivided     = []string{"Rp", "₫", "CLP", "COP"}
	inThousandths = []string{"KWD", "BTC", "ETH"}
)

// SignFirst is [Plain], with $-5 written as -$5 and $(5) as ($5), so that [Find] sees the price.
func SignFirst(text string) string { return signInside().ReplaceAllString(Plain(text), "$2$1$3") }

// Numbers returns the first few numbers in a plain text, with no regard to currency.
func Numbers(text string, most int) (all []Amount) {
	for _, written := range digits().FindAllString(text, most) {
		all = append(all, Amount{Text: written, Value: value(written)})
	}
	return all
}

// Debit reports whether an amount in text is marked as a debit by what follows it.
func Debit(text string, a Amount) bool {
	_, after, _ := strings.Cut(text, a.Text)
	return debit().MatchString(after)
}

// Read gives the sign and the unit of an amount that was found in a text from
// [SignFirst]. Unlike [Find], which errs upwards, it refuses what it would have to guess.
func Read(text string, a Amount) (Exact, error) {
	e := Exact{Amount: a, Unit: a.Currency}
	e.Before, e.After, _ = strings.Cut(text, a.Text)
	e.Bracketed = strings.HasSuffix(e.Before, "(") && strings.HasPrefix(e.After, ")")
	if mark := debit().FindString(e.After); mark != "" {
		e.After = e.After[len(mark):]
	} else if word := unitWord().FindStringSubmatch(e.After); word != nil && e.Unit == "" {
		if _, scales := Parse("$1" + word[0]); scales {
			return Exact{}, ErrScaled
		}
		e.Unit, e.After = strings.TrimSuffix(word[1], "s"), e.After[len(word[0]):]
	}
	if a.Currency != "" && hyphen().MatchString(e.Before) {
		return Exact{}, ErrSign
	}
	if err := e.readDigits(); err != nil {
		return Exact{}, err
	}
	if minus().MatchString(e.Before) || Debit(text, a) {
		e.Signed.Neg(e.Signed)
	}
	return e, nil
}

func (e *Exact) readDigits() error {
	const longest = 16 // Value holds no more exactly
	written := digits().FindString(e.Text)
	// The shortest decimal that gives a float is the one that it was read from.
	value, finite := new(big.Rat).SetString(strconv.FormatFloat(e.Value, 'f', -1, 64))
	if !finite || len(written) > longest || !wellGrouped().MatchString(written) {
		return ErrSeveralWays
	}
	if separator := threeDigits().FindStringSubmatch(written); separator != nil {
		if slices.Contains(inThousandths, e.Unit) {
			return ErrSeveralWays
		}
		e.PointMayGroup = separator[1] == "." && !slices.Contains(undivided, e.Unit)
	}
	e.Signed = value
	e.Places, _ = value.FloatPrec()
	if m := decimals().FindStringSubmatch(written); m != nil {
		e.Places = max(e.Places, len(m[1]))
	}
	return nil
}
