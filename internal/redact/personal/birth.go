package personal

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	// Its groups are the year, in each of the places where it may stand.
	fullDate = lazy.Regexp(`\b((?:19|20)\d\d) ?[-./年년] ?\d\d? ?[-./月월] ?\d\d?(?: ?[日일]|\b)|\b\d\d? ?[-./] ?\d\d? ?[-./] ?((?:19|20)\d\d)\b|` +
		`\b\d\d?(?:\.|st|nd|rd|th|er|º)?[ -](?:de |of )?[\pL\pM]{3,}(?:/\pL+)?\.?(?: \d\d?)?,?[ -](?:del? |năm )?((?:19|20)\d\d)\b|\pL{3,}\.? \d\d?(?:st|nd|rd|th)?,? ((?:19|20)\d\d)\b|` +
		`\b((?:19|20)\d\d)\.? \pL{3,}\.? \d\d?\b`)
	shortDate = lazy.Regexp(`\b[A-Z]?\d\d?[-./](?:\d\d?|\pL{3})[-./]\d\d\b|\b\d\d[01]\d[0-3]\d\b|\b\d\d?\.\d\d?\.|\b\d\d?/\d\d?\b|\b(?:19|20)\d{6}\b|(?:(?:昭和|平成|令和|民國)(?:\d+|元)年)?\d\d? ?[月월] ?\d\d? ?[日일号]`)
)

// birthDates finds a date beside a word for birth. On a phone, a whole date of many
// years ago is seldom anything else, so that needs no word.
func birthDates(l line, around surroundings) (spans []Span) {
	const longAgo = 15 // years
	if !slices.ContainsFunc(l.words, func(w word) bool { return w.number }) {
		return nil
	}
	captionBelow := around.after.isCaption(cueBirth) && digitCount(around.after.text) == 0
	announced := l.has(cueBirth) || around.before.isCaption(cueBirth) || captionBelow
	if !announced && !slices.ContainsFunc(l.words, func(w word) bool { return w.number && utf8.RuneCountInString(w.folded) == 4 }) {
		return nil
	}
	plain, at := flatten(l.text)
	add := func(m []int) { spans = append(spans, Span{at[m[0]], runeEnd(l.text, at[m[1]-1]), Birth}) }
	for _, m := range fullDate().FindAllStringSubmatchIndex(plain, -1) {
		yearEnd := slices.Max(m[2:])
		year, _ := strconv.Atoi(plain[yearEnd-4 : yearEnd])
		age := time.Now().Year() - year
		starred := strings.HasSuffix(strings.TrimSpace(plain[:m[0]]), "*") // as records mark a birth
		underHeading := age > 1 && around.above&cueBirth != 0
		if announced || starred || underHeading || age >= longAgo {
			add(m)
		}
	}
	if !announced {
		return spans
	}
	for _, m := range shortDate().FindAllStringIndex(plain, -1) {
		add(m)
	}
	return append(spans, l.daysOfMonths()...)
}

// daysOfMonths finds the dates that have no year: "14 March", "14 de marzo", "March 14".
// After a day, any word that isn't everyday English may be a month.
func (l line) daysOfMonths() (spans []Span) {
	isDay := func(i int) bool {
		if i < 0 || i >= len(l.words) {
			return false
		}
		return l.words[i].number && len(l.words[i].folded) <= 2 && l.isHouseNumber(i)
	}
	for i, w := range l.words {
		foreign := !w.number && len(w.folded) > 2 && w.cues == 0 && !Everyday(strings.TrimSuffix(w.folded, "s"))
		switch {
		case !w.is(cueMonth) && !foreign:
		case isDay(i - 1):
			spans = append(spans, Span{l.words[i-1].start, w.end, Birth})
		case isDay(i-2) && len(l.words[i-1].folded) <= 2:
			spans = append(spans, Span{l.words[i-2].start, w.end, Birth})
		case isDay(i+1) && (!foreign || len(l.words) == 2):
			spans = append(spans, Span{w.start, l.words[i+1].end, Birth})
		}
	}
	return spans
}

// dated reports whether the line has a month's name, or a whole date.
func (l line) dated() bool { return l.has(cueMonth) || fullDate().MatchString(l.text) }
