package step

import (
	"errors"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

// ErrNotAStep means that a subgoal has some other wording, which is for a model.
var ErrNotAStep = errors.New("not in the step language")

// errOtherForm means that a line doesn't fit one form, though it may fit the next.
var errOtherForm = errors.New("not this form")

var letLine = lazy.Regexp(`(?is)^\s*let\s+\{[\pL\pN_]+\}\s*(=)\s*(\S.*?)\s*$`)

// Parse reads one subgoal. Any error but ErrNotAStep is a mistake in a step, which
// no model should be asked to make sense of. A {name} that values lacks stays as
// it is written, so that a step can be examined before it runs: see [Missing].
func Parse(text string, values map[string]string) (Step, error) {
	all, ok := words(text)
	if m := letLine().FindStringSubmatchIndex(text); m != nil {
		// A formula has words of its own: its quotes may touch a bracket or a sign.
		all, _ = words(text[:m[2]])
		all, ok = append(all, word{text: "=", start: m[2], end: m[2] + 1}, word{text: text[m[4]:m[5]], start: m[4], end: m[5]}), true
	}
	if !ok || len(all) == 0 {
		return Step{}, ErrNotAStep
	}
	all = withoutFullStop(all)
	for _, shape := range shapes() {
		if !shape.isKeyword(0, all[0]) {
			continue
		}
		p := parser{Step: Step{Verb: shape.verb}, source: text, values: values}
		switch err := p.fit(shape, all); {
		case err == nil:
			return p.Step, nil
		case !errors.Is(err, errOtherForm):
			return Step{}, err
		}
	}
	return Step{}, ErrNotAStep
}

// withoutFullStop drops a full stop that follows a quotation, or the keyword or name after one.
func withoutFullStop(all []word) []word {
	n := len(all) - 1
	switch {
	case n == 0 || all[n].quoted:
	case all[n].is(".") && (all[n-1].quoted || all[n-1].key != ""):
		return all[:n]
	case all[n-1].quoted, strings.HasPrefix(all[n].text, "{") && (all[n-1].is("as") || all[0].is("for")):
		all[n].text = strings.TrimSuffix(all[n].text, ".")
	}
	return all
}

type parser struct {
	Step
	source string
	values map[string]string
}

// fit reads a line as one shape. A mistake in a slot counts only if all the rest fits.
func (p *parser) fit(s shape, line []word) error {
	shares, err := s.share(line)
	if err != nil {
		return err
	}
	for i, part := range s.parts {
		if _, isSlot := slots[part]; !isSlot && !s.isKeyword(i, shares[i][0]) {
			return errOtherForm
		}
	}
	var mistake error
	for i, part := range s.parts {
		slot, isSlot := slots[part]
		if !isSlot {
			continue
		}
		if err := slot.read(p, shares[i]); errors.Is(err, errOtherForm) {
			return err
		} else if mistake == nil {
			mistake = err
		}
	}
	return mistake
}

// share gives each part of a shape its words. Parts of one word take theirs from
// both ends of the line; two wide slots divide the rest at the keyword between them.
func (s shape) share(line []word) ([][]word, error) {
	shares := make([][]word, len(s.parts))
	first, last := 0, len(s.parts)-1
	for ; first <= last && !slots[s.parts[first]].wide && len(line) > 0; first++ {
		if _, isSlot := slots[s.parts[first]]; !isSlot && !s.isKeyword(first, line[0]) {
			return nil, errOtherForm
		}
		shares[first], line = line[:1], line[1:]
	}
	for ; first <= last && !slots[s.parts[last]].wide && len(line) > 0; last-- {
		shares[last], line = line[len(line)-1:], line[:len(line)-1]
	}
	switch {
	case first > last && len(line) == 0:
		return shares, nil
	case first > last || len(line) == 0:
		return nil, errOtherForm
	case first == last:
		shares[first] = line
		return shares, nil
	}
	at, err := divider(line, s.parts[first+1])
	if err != nil {
		return nil, err
	}
	shares[first], shares[first+1], shares[last] = line[:at], line[at:at+1], line[at+1:]
	return shares, nil
}

// divider finds a keyword with words on both sides. A line with two could be
// read in two ways, so it is no step.
func divider(all []word, keyword string) (int, error) {
	is := func(w word) bool { return w.is(keyword) }
	switch i := slices.IndexFunc(all, is); {
	case i <= 0 || i == len(all)-1:
		return 0, errOtherForm
	case slices.ContainsFunc(all[i+1:], is):
		return 0, ErrNotAStep
	default:
		return i, nil
	}
}

// written is words as they stand in the line.
func (p *parser) written(all []word) string { return p.source[all[0].start:all[len(all)-1].end] }

// text reads one quoted string, or bare words as they were written.
func (p *parser) text(all []word) (text string, secrets [][2]int, err error) {
	if len(all) == 1 && all[0].quoted {
		text, secrets = expand(all[0].text, true, p.values)
		return text, secrets, nil
	}
	if slices.ContainsFunc(all, func(w word) bool { return w.quoted }) {
		return "", nil, errOtherForm
	}
	p.Loose = true
	text, secrets = expand(p.written(all), false, p.values)
	return text, secrets, nil
}
