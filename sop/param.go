package sop

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/tapir/tapir/internal/lazy"
	"github.com/tapir/tapir/internal/text/when"
	"github.com/tapir/tapir/internal/text/wording"
)

// The types of parameter.
const (
	typeText   = "text"
	typeName   = "name"   // capitalised words
	typeTitle  = "title"  // a row's: its first word is capitalised
	typeNumber = "number" // a phone number too
	typeAmount = "amount" // a number and its unit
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

	wordRuns = lazy.Regexp(`[\pL\pN\pM]+`)
	forms    = map[string]func() *regexp.Regexp{
		typeNumber: lazy.Regexp(`^\+?\(?\d+([-., ()]{1,2}\d+)*$`),
		typeAmount: lazy.Regexp(`^\d+([.,]\d+)? ?(\p{Ll}+|%)$`),
		typeTime:   lazy.Regexp(`(?i)^\d\d?:\d\d( ?[ap]m)?$`),
		typeDate:   lazy.Regexp(`(?i)^(\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}|(` + month + ` \d\d?|\d\d? ` + month + `)(,? \d{4})?)$`),
		typeEmail:  lazy.Regexp(`^[\pL\pN._+'-]+@[\pL\pN.-]+\.\pL+$`),
		typeLink:   lazy.Regexp(`^(https?://)?[\pL\pN-]+(\.[\pL\pN-]+)*\.\pL{2,}(/[^\s,;]*)?$`),
	}
	anyTime = lazy.Regexp(`(?i)^(\d\d?([:.]\d\d)?( ?[ap](m|\.m\.?))?|([早晚]上|[上中下]午)?\d\d?点(半|\d\d?分?)?|\d+)$`)
)

// free reports whether quotes let any value through.
func (p Param) free() bool {
	return p.Type == "" || p.Type == typeText || p.Type == typeName || p.Type == typeTitle
}

// named is bare, helped by the parameter's name: a {number} whose author gave it
// no type still doesn't take "unknown".
func (p Param) named(name, source string, tokens, following wording.Tokens) (string, bool) {
	value, held := tokens.In(source), holds(name)
	switch {
	case p.Type == "" && (held == typeNumber || held == typeEmail):
		p.Type = held
	case p.Type == "" && held == typeTime && anyTime().MatchString(value):
		if len(following) == 0 && strings.Contains(strings.ToLower(value), ".m") && strings.HasPrefix(source[tokens[len(tokens)-1].End:], ".") {
			value += "." // The stop of "a.m." also ends the sentence.
		}
		return value, true
	case p.Type == "" && held == typeTime:
		p.Type = typeTime
	case p.Type == "" && held == "person" && capitalised(source, tokens[:1]) && digits(tokens[0].Text) == "":
		p.Type = typeName // "Alice urgent" is more than a name, but an account number is none.
	case p.Type == typeName && held == typeTitle && len(tokens) == 1:
		p.Type = typeText // A title's capital is chance, and one word is no clause.
	case held == "message" && p.free() && wording.Utterances.Starts(tokens) == len(tokens):
		return value, true // "on my way"
	case held != "message" && p.free() && !p.lists(tokens) && runsOn(source, tokens, following, p.Type == "" && held == "person"):
		return "", false
	}
	return p.bare(source, tokens, following)
}

// lists reports whether the words are in OneOf.
func (p Param) lists(tokens wording.Tokens) bool {
	return slices.ContainsFunc(p.OneOf, func(known string) bool { return wording.Split(known).Equal(tokens) })
}

// bare judges a value that has no quotes to say where it ends.
func (p Param) bare(source string, tokens, following wording.Tokens) (string, bool) {
	value := tokens.In(source)
	for _, choice := range p.OneOf {
		if wording.Split(choice).Equal(tokens) {
			if p.Type == typeChoice {
				value = choice
			}
			return value, true
		}
	}
	halfDay := len(following) > 0 && slices.Contains([]string{"am", "pm", "a.m", "p.m"}, following[0].Text)
	switch p.Type {
	case typeChoice:
		return "", false
	case typeClock:
		value, ok := clock(value)
		return value, ok && !halfDay
	case typeTime:
		// Before a fixed "am", 12:30 would be taken for half past noon.
		return value, forms[typeTime]().MatchString(value) && (!halfDay || !strings.HasPrefix(value, "12"))
	case typeNumber:
		value = width.Fold.String(value)
		return value, oneNumber(value, following)
	case typeAmount:
		return value, forms[typeAmount]().MatchString(value) && !wording.Joiners.In(tokens)
	case typeDate, typeEmail, typeLink:
		return value, forms[p.Type]().MatchString(value)
	case typeName:
		return value, p.plain(source, tokens, following) && (capitalised(source, nameWords(source, tokens)) || caseless(tokens))
	case typeTitle:
		return value, p.plain(source, tokens, following) && (capitalised(source, tokens[:1]) || caseless(tokens))
	}
	return value, p.plain(source, tokens, following) || oneNumber(value, following)
}

func capitalised(source string, tokens wording.Tokens) bool {
	return !slices.ContainsFunc(tokens, func(t wording.Token) bool {
		first, _ := utf8.DecodeRuneInString(source[t.Start:])
		return !unicode.IsUpper(first)
	})
}

func unspaced(text string) bool { return strings.ContainsFunc(text, wording.Unspaced) }

// clock turns 6:45 pm, 7am or 18:45 into HH:MM.
func clock(text string) (string, bool) {
	t, ok := when.ParseTime(text)
	return fmt.Sprintf("%02d:%02d", t.Hour, t.Minute), ok
}

// paramLike is the narrowest parameter for values like this one.
func paramLike(source string, instruction, tokens wording.Tokens) Param {
	value := tokens.In(source)
	for _, form := range []string{typeTime, typeDate, typeNumber, typeEmail, typeLink, typeAmount} {
		if forms[form]().MatchString(value) {
			return Param{Type: form}
		}
	}
	p := Param{Type: typeText}
	switch {
	case capitalised(source, nameWords(source, tokens)):
		p = Param{Type: typeName, Words: max(len(nameWords(source, tokens)), 3)}
	case unspaced(value):
		p.Words = max(len(tokens)+1, 4)
	case !wording.English.In(instruction):
		// The word lists are thinner here, or absent, and a single word can be a clause.
		p.Words = len(tokens)
		if len(source) == utf8.RuneCountInString(source) && wording.Commands.Starts(instruction.Bare()) > 0 {
			p.Words++ // terse English
		}
	default:
		// Whatever words another clause has, it makes the value longer. Merge allows more as runs show them.
		p.Words = max(len(tokens)+1, 3)
	}
	return p
}
