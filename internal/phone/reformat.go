package phone

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	// A phone number, a card, a date, an IBAN or a postcode.
	groupable   = lazy.Regexp(`^\+?\(?\d[\d ()/-]*$|^[A-Z]{1,2}\d[A-Z\d ]*$`)
	separators  = strings.NewReplacer(" ", "", "(", "", ")", "", "-", "", "/", "")
	dottedDate  = lazy.Regexp(`^\d+\.\d+\.\d+$`)
	countryCode = lazy.Regexp(`^\+\d{1,3} `)
	currency    = lazy.Regexp(`^([A-Z]{0,2}\p{Sc}|[A-Z]{3}) ?| ?(\p{Sc}|[A-Z]{3})$`)
	// A lone point before three digits is never taken to mark thousands.
	amounts = []func() *regexp.Regexp{
		lazy.Regexp(`^(\d+|\d{1,3}(?:(?:,\d\d)*[, '’]\d{3})+)(?:\.(\d+))?$`),
		lazy.Regexp(`^(\d+|\d{1,3}(?:[. ]\d{3})+),(\d\d?)$`),
	}
	plainAmount = lazy.Regexp(`^(\d+)(?:\.(\d+)|,(\d\d?))?$`)
)

// reformatted reports whether got is want as a field for a phone number, card,
// amount or postcode shows it. A moved decimal point or a sign is a different value.
func reformatted(got, want string) bool {
	if want = strings.ToUpper(want); got == want {
		return true
	}
	got = fold.Clean(got) // of direction marks and unbreakable spaces
	if sameAmount(currency().ReplaceAllString(got, ""), want) {
		return true
	}
	if !groupable().MatchString(want) || strings.HasPrefix(got, "-") {
		return false
	}
	if dottedDate().MatchString(got) {
		got = strings.ReplaceAll(got, ".", "")
	}
	want = separators.Replace(want)
	return separators.Replace(got) == want || separators.Replace(countryCode().ReplaceAllString(got, "")) == want
}

func sameAmount(got, want string) bool {
	typed := plainAmount().FindStringSubmatch(want)
	if typed == nil {
		return false
	}
	fraction := typed[2] + typed[3]
	for _, form := range amounts {
		if shown := form().FindStringSubmatch(got); shown != nil && (len(shown[2]) <= 2 || shown[2] == fraction) {
			whole := strings.Join(strings.FieldsFunc(shown[1], func(r rune) bool { return !unicode.IsDigit(r) }), "")
			return whole == typed[1] && strings.TrimRight(shown[2], "0") == strings.TrimRight(fraction, "0")
		}
	}
	return false
}
