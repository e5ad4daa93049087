package personal

import (
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	ibanStart = lazy.Regexp(`\b[A-Za-z]{2}\d\d`)
	ibanLoose = lazy.Regexp(`^[A-Za-z]{2}\d\d(?:[ -]?[A-Za-z\d]{4}){2,7}(?:[ -]?[A-Za-z\d]{1,3})?\b`)
)

// checkedIBAN returns the length of the IBAN that text begins with, or 0. In lower
// case or with dashes, only its check digits tell it from the words that follow.
func checkedIBAN(text string) int {
	const shortest, fewestDigits = 15, 8
	for text = ibanLoose().FindString(text); len(text) >= shortest; text = text[:max(0, strings.LastIndexAny(text, " -"))] {
		rest := 0
		for _, r := range Key(text[4:] + text[:4]) {
			n, _ := strconv.ParseInt(string(r), 36, 0)
			if n > 9 {
				rest *= 10
			}
			rest = (rest*10 + int(n)) % 97
		}
		if rest == 1 && digitCount(text) >= fewestDigits {
			return len(text)
		}
	}
	return 0
}
