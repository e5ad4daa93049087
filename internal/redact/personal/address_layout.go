package personal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/money"
)

// Most streets of the world have no word that a list here knows. These find an address by how it is laid out.
const (
	nameWord    = `[\p{Lu}\p{Hebrew}\p{Arabic}\p{Devanagari}][\pL\pM.'’-]{2,}`
	streetName  = nameWord + `(?: [\pL\pM.'’-]+){0,3}`
	houseNumber = `\d{1,4}(?: ?[a-zA-Z]\b)?(?:/\d+)?`
	postcode    = `(?:\d{5,6}|(?:1[0-8]|2[1-9]|[3-9]\d)\d\d|\d{3} \d\d|\d\d-\d{3}|\d{4}-\d{3}|\d{4} ?[A-Z]{2})` // no year
	nextPart    = `(?:[,،]\s*|\s*\n)`
)

var (
	// "Lindenhöhe 4, 50667 Köln", "Les Granges, 24200 Sarlat" and "19 Larkspur, Portland, OR 97205".
	withPostcode = lazy.Regexp(streetName + `(?:,? ` + houseNumber + `[^,\n]{0,10})?` + nextPart + postcode + ` \p{Lu}\p{Ll}[\pL-]+|` +
		`\b` + houseNumber + ` \p{Lu}[\pL .'-]+` + nextPart + `\p{Lu}[\pL .'-]+,? (?:[A-Z]{2,3} \d{4,5}|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]{2}$)`)
	// "Ilica 42, Zagreb". The groups are the street's name, and the word after the comma.
	withTown = lazy.Regexp(`(` + nameWord + `(?: ` + nameWord + `| \p{Ll}{2,5}){0,2}),? ` + houseNumber + nextPart + `([\pL\pM]+)`)
	// "Váci utca 14" and "19 Larkspur" are addresses only above a town.
	bareStreet = lazy.Regexp(`^(?:` + streetName + `,? ` + houseNumber + `|` + houseNumber + `,? [\pL .'’-]+),?$`)
)

// byLayout finds an address that has no known kind of street.
func (l line) byLayout(around surroundings) []Span {
	if strings.ContainsAny(l.text, ",،\n") && l.hasNumberAtComma() {
		if at := withPostcode().FindStringIndex(l.text); at != nil {
			return []Span{{l.afterLeadIn(at[0], at[1]), at[1], Address}}
		}
		if m := withTown().FindStringSubmatchIndex(l.text); m != nil && around.ownView && l.isStreetAndTown(m[2], m[4]) {
			return []Span{{m[0], l.words[max(l.wordAt(m[4]), l.restOfAddress(l.wordAt(m[4])-1))].end, Address}}
		}
	}
	caption, rest, hasCaption := strings.Cut(l.text, ": ")
	calledAddress := hasCaption && l.has(cueAddress) && parse(caption).isCaption(cueAddress)
	if calledAddress && digitCount(rest) > 0 && parse(rest).couldBeAddress() {
		return []Span{{len(l.text) - len(rest), len(l.text), Address}}
	}
	captioned := around.before.isCaption(cueAddress) && digitCount(around.before.text) == 0 && !strings.Contains(around.before.text, ",")
	townFollows := digitCount(around.after.text) >= 4 && isTown(around.after) && !bareStreet().MatchString(around.after.text)
	aboveTown := townFollows && bareStreet().MatchString(l.text)
	if (captioned || aboveTown) && l.couldBeAddress() {
		return []Span{{l.words[0].start, l.words[len(l.words)-1].end, Address}}
	}
	return nil
}

// hasNumberAtComma is true of every address in parts, and spares most other texts the patterns.
func (l line) hasNumberAtComma() bool {
	return slices.ContainsFunc(l.words, func(w word) bool {
		return w.number && (w.start == 0 || strings.ContainsAny(l.text[max(0, w.start-8):min(len(l.text), w.end+12)], ",،\n"))
	})
}

// afterLeadIn skips the start of a sentence that a street's name was matched from, as in "Komm zur Lindenhöhe 4".
func (l line) afterLeadIn(start, end int) int {
	for i := l.wordAt(start) + 1; i+1 < len(l.words) && l.words[i].end < end && !l.words[i].number; i++ {
		if l.words[i].is(cueBreak|cueTo) && !l.words[i].is(cueParticle) && l.words[i+1].capital {
			start = l.words[i+1].start
		}
	}
	return start
}

// isStreetAndTown tells "Ilica 42, Zagreb" from "Page 2, Selected" and "May 3, Monday".
func (l line) isStreetAndTown(street, town int) bool {
	first, next := l.words[l.wordAt(street)], l.words[l.wordAt(town)]
	isName := (next.capital || next.caseless) && !Everyday(next.folded) && !strings.HasSuffix(next.folded, "day")
	isPlace := isName || next.is(cueUnit)
	return isPlace && !l.dated() && (!Everyday(first.folded) || first.is(cueParticle))
}

var (
	// Each is a short part that has a number or a name.
	laterParts = lazy.Regexp(`^(?:-[A-Z\d]\b)?(?:(?:\. ?\p{Ll}{2})?(?:[,،\n] ?| [-–] )[^,،\n.!?]{0,30}?(?:\d{4,6}(?:-\d{3,4})?|\d{3} \d\d)\b(?: \p{Lu}[\pL-]*){0,2})?`)
	flatFirst  = lazy.Regexp(`(?:^|: )((?:\pL+\.? ?)?[A-Z]?-?\d+[A-Z]?,(?: \p{Lu}[\pL' ]+,)? |[A-Z]-)$`)
	townsLater = lazy.Regexp(`^(?:(?:, | [-–] )\p{Lu}[\pL ]{1,24}){1,4},? (?:\d{5,6}(?:-\d{3,4})?|\d{3} \d\d)\b`)
)

// withNeighbours takes in the flat before a street, and the district and postcode after it.
func (l line) withNeighbours(s Span) Span {
	if m := flatFirst().FindStringSubmatchIndex(l.text[:s.Start]); m != nil {
		s.Start = m[2]
	}
	rest := l.text[s.End:]
	later := cmp.Or(townsLater().FindString(rest), laterParts().FindString(rest))
	if len(money.Find(later)) == 0 && !fullDate().MatchString(later) {
		s.End += len(later)
	}
	return s
}
