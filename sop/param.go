package sop

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/when"
	"github.com/tapir/tapir/internal/text/wording"
)

// The types of parameter.
const (
	typeText   = "text"
	typeName   = "name"
	typeTitle  = "title"
	typeNumber = "number" // a phone number too
	typeAmount = "amount" // a number and its unit or currency
	typeTime   = "time"   // as it was written
	typeClock  = "clock"  // a time, turned into 24-hour HH:MM
	typeDate   = "date"
	typeEmail  = "email"
	typeLink   = "link"
	typeChoice = "choice"
)

const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}`

var (
	types = []string{typeText, typeName, typeTitle, typeNumber, typeAmount, typeTime, typeClock, typeDate, typeEmail, typeLink, typeChoice}

	forms = map[string]func() *regexp.Regexp{
		typeNumber: lazy.Regexp(`^\+?\(?\d+([-., ()]{1,2}\d+)*$`),
		typeAmount: lazy.Regexp(`^(\p{Sc} ?\d+([.,]\d+)*|\d+([.,]\d+)*( ?(\pL+|%|\p{Sc}))?)$`),
		typeTime:   lazy.Regexp(`(?i)^\d\d?(:\d\d( ?[ap]m)?| ?[ap]m)$`),
		typeDate:   lazy.Regexp(`(?i)^(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|(` + month + ` \d\d?|\d\d? ` + month + `)(,? \d{4})?)$`),
		typeEmail:  lazy.Regexp(`^[\pL\pN._+'-]+@[\pL\pN.-]+\.\pL+$`),
		typeLink:   lazy.Regexp(`^(https?://)?[\pL\pN-]+(\.[\pL\pN-]+)*\.\pL{2,}(/[^\s,;]*)?$`),
	}
	quantity = lazy.Regexp(`^\d+([.,]\d+)*$`)
	nameWord = lazy.Regexp(`^\p{Lu}[\pL\pM'’-]*\p{Ll}\pM*$`)
)

// takesAnyText reports whether the type has no form, so that quotes let any value through.
func (p Param) takesAnyText() bool {
	return forms[p.Type] == nil && p.Type != typeClock && p.Type != typeChoice
}

// accept returns a value as the steps are to get it, and whether it has the type's form.
func (p Param) accept(value string) (string, bool) {
	if at := p.listed(value); at >= 0 {
		return either(p.Type == typeChoice, p.OneOf[at], value), true
	}
	switch p.Type {
	case typeChoice:
		return value, false
	case typeClock:
		return clock(value)
	case typeNumber:
		value = width.Fold.String(value)
		return value, oneNumber(value)
	case typeAmount:
		return value, forms[typeAmount]().MatchString(value) && p.inItsUnit(value)
	}
	return value, p.takesAnyText() || forms[p.Type]().MatchString(value)
}

// describe says what the parameter takes.
func (p Param) describe() string {
	switch {
	case p.Type == typeChoice:
		return strings.Join(p.OneOf, "|")
	case p.Unit != "":
		return "amount with " + p.Unit
	case p.Type == typeClock:
		return "HH:MM"
	}
	return cmp.Or(p.Type, typeText)
}

// listed returns a value's place in OneOf, or -1.
func (p Param) listed(value string) int {
	return slices.IndexFunc(p.OneOf, func(known string) bool { return wording.Split(known).Equal(wording.Split(value)) })
}

// inItsUnit keeps "20 lower" from passing for an amount.
func (p Param) inItsUnit(amount string) bool {
	unit := unitOf(amount)
	if p.Unit != "" {
		return sameUnit(unit, p.Unit)
	}
	isSign := unit != "" && !strings.ContainsFunc(unit, unicode.IsLetter)
	return isSign || wording.Units.Is(unit) || wording.Units.Is(unit+"s")
}

func unitOf(amount string) string { return strings.TrimSpace(numbers().ReplaceAllString(amount, "")) }

// sameUnit takes "minute" for "minutes".
func sameUnit(a, b string) bool {
	return a == b || min(len(a), len(b)) > 2 && (a+"s" == b || b+"s" == a)
}

// oneNumber tells a quantity or a phone number from a range or a list.
func oneNumber(value string) bool {
	const shortestPhone = 7
	if quantity().MatchString(value) {
		return true
	}
	isList := strings.Contains(value, ", ") || strings.Contains(value, ". ")
	return forms[typeNumber]().MatchString(value) && !isList && (value[0] == '+' || len(digits(value)) >= shortestPhone)
}

// formOf returns the type whose form a value has, or "".
func formOf(value string) string {
	for _, form := range []string{typeTime, typeDate, typeNumber, typeEmail, typeLink, typeAmount} {
		if _, ok := (Param{Type: form}).accept(value); ok {
			return form
		}
	}
	return ""
}

// isName reports whether a value is a few capitalised words.
func (p Param) isName(value string) bool {
	const usualWords = 4
	words := strings.Split(value, " ")
	odd := func(word string) bool { return !nameWord().MatchString(word) || len(wording.Split(word)) > 1 }
	return len(words) <= cmp.Or(p.Words, usualWords) && !slices.ContainsFunc(words, odd)
}

// clock turns 6:45 pm, 7am or 18:45 into HH:MM.
func clock(text string) (string, bool) {
	t, ok := when.ParseTime(text)
	if !ok {
		return text, false
	}
	return fmt.Sprintf("%02d:%02d", t.Hour, t.Minute), true
}

func sameTime(a, b string) bool {
	first, ok := clock(a)
	second, _ := clock(b)
	return ok && first == second
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}
