package money

import (
	"unicode"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	loneSign  = lazy.Regexp(`^\p{Sc}$`)
	loneCents = lazy.Regexp(`^[.,]?\d\d$`)
)

// IsSign reports whether text is a currency's sign and no more.
func IsSign(text string) bool { return loneSign().MatchString(text) }

// Join puts together two pieces of a price that an app sets in several views:
// "$" and "19", "19" and "€", or "$19" and its raised cents, "99".
func Join(first, second string) (whole string, ok bool) {
	whole = first + second
	if IsSign(first) || IsSign(second) {
		_, ok = Parse(whole)
		return whole, ok
	}
	if sum, _ := Parse(first); sum.Currency == "" || !loneCents().MatchString(second) {
		return "", false
	}
	if unicode.IsDigit(rune(second[0])) {
		whole = first + "." + second
	}
	return whole, true
}
