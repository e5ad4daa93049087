package step

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/text/lazy"
)

const longestWait = time.Hour

var (
	ordinals = []string{"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"}

	plainNumber = lazy.Regexp(`^-?\d+(\.\d+)?$`)

	// These match what was meant for a number, so that a wrong one is a mistake and not a label.
	likeNumber   = lazy.Regexp(`^` + numeral + `$`)
	likeOrdinal  = lazy.Regexp(`^(` + numeral + `)(?:st|nd|rd|th)$`)
	likePoint    = lazy.Regexp(`^\(?(` + numeral + `) ?, ?(` + numeral + `)\)?$`)
	likeDuration = lazy.Regexp(`^(?:` + numeral + `(?:ms|s|m|h)?)+$`)
)

const numeral = `(?:[-+]?\d*\.?\d+|\{[\pL_][\pL\pN_]*\})`

// target reads: element N, or [ORDINAL] TEXT [near TEXT].
func (p *parser) target(all []word) error {
	if len(all) == 2 && all[0].is("element") && likeNumber().MatchString(p.bare(all[1:])) {
		return p.whole(&p.Element, p.bare(all[1:]), 1, 1e6, "an element's number is whole, and starts at 1")
	}
	var mistake error
	if len(all) > 1 && !all[0].quoted && all[1].quoted && !all[0].is("near") {
		if mistake = p.ordinal(strings.ToLower(all[0].text)); errors.Is(mistake, errOtherForm) {
			return mistake
		}
		all = all[1:]
	}
	at, err := divider(all, "near")
	if errors.Is(err, ErrNotAStep) {
		return err
	} else if err == nil {
		if p.Near, _, err = p.text(all[at+1:]); err != nil {
			return err
		}
		if p.Near == "" {
			return ErrNotAStep // an empty value must not lift the condition
		}
		all = all[:at]
	}
	if p.Target, _, err = p.text(all); err != nil {
		return err
	}
	return mistake
}

// label reads a target that has no bare words.
func (p *parser) label(all []word) error {
	err := p.target(all)
	if p.Loose || errors.Is(err, ErrNotAStep) {
		return errOtherForm
	}
	return err
}

func (p *parser) ordinal(text string) error {
	if p.Nth = slices.Index(ordinals, text) + 1; p.Nth > 0 {
		return nil
	}
	if text == "last" {
		p.Nth = Last
		return nil
	}
	if m := likeOrdinal().FindStringSubmatch(text); m != nil {
		return p.whole(&p.Nth, m[1], 1, 1e6, "targets are counted from 1st")
	}
	return errOtherForm
}

func (w writer) target() string {
	if w.Element != 0 {
		return fmt.Sprint("element ", w.Element)
	}
	text := w.quote(w.Target)
	if w.Nth != 0 {
		text = Ordinal(w.Nth) + " " + text
	}
	if w.Near != "" {
		text += " near " + w.quote(w.Near)
	}
	return text
}

func (w writer) label() string {
	isOptional := w.Verb == Type || w.Verb == Paste
	if isOptional && !w.Aimed() {
		return ""
	}
	return w.target()
}

// Ordinal writes an Nth as a step does: first, 2nd, last.
func Ordinal(n int) string {
	switch teen := n%100/10 == 1; {
	case n == Last:
		return "last"
	case n == 1:
		return "first"
	case teen || n%10 == 0 || n%10 > 3:
		return fmt.Sprint(n, "th")
	}
	return fmt.Sprint(n, []string{"st", "nd", "rd"}[n%10-1])
}

// bare is words as they were written, less a full stop.
func (p *parser) bare(all []word) string { return strings.TrimSuffix(p.written(all), ".") }

// whole reads a whole number within bounds. One that waits for a value is left at zero.
func (p *parser) whole(to *int, text string, least, most int, rule string) error {
	if len(unknown(Names(text), p.values)) > 0 {
		return nil
	}
	text = Fill(text, p.values)
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return fmt.Errorf("%s, so it can't be %s", rule, text)
	}
	*to = n
	return nil
}

// point is x,y on the grid.
func point(field func(*Step) **Point) slot {
	const rule = "a point is two whole numbers from 0 to 1000, across and down the screen"
	return slot{
		wide: true,
		read: func(p *parser, all []word) error {
			m := likePoint().FindStringSubmatch(p.bare(all))
			if m == nil {
				return errOtherForm
			}
			at := new(Point)
			*field(&p.Step) = at
			if err := p.whole(&at.X, m[1], 0, Grid, rule); err != nil {
				return err
			}
			return p.whole(&at.Y, m[2], 0, Grid, rule)
		},
		write: func(w writer) string {
			if at := *field(&w.Step); at != nil {
				return fmt.Sprintf("%d,%d", at.X, at.Y)
			}
			return ""
		},
	}
}

func (p *parser) duration(all []word) error {
	text := p.bare(all)
	if !likeDuration().MatchString(text) {
		return errOtherForm
	}
	if len(unknown(Names(text), p.values)) > 0 {
		return nil
	}
	text = Fill(text, p.values)
	length, err := time.ParseDuration(text)
	if err != nil || length <= 0 || length > longestWait {
		return fmt.Errorf("a wait is a length of time up to 1h, such as 500ms, 3s or 2m, so it can't be %s", text)
	}
	p.Duration = length
	return nil
}

func (w writer) duration() string {
	if w.Duration == 0 {
		return ""
	}
	return strconv.FormatFloat(w.Duration.Seconds(), 'f', -1, 64) + "s"
}

func (p *parser) from(all []word) error {
	return p.whole(&p.From, p.bare(all), 1, 1e9, "a page begins at a whole number, from 1")
}

func (w writer) from() string {
	if w.From == 0 {
		return ""
	}
	return strconv.Itoa(w.From)
}
