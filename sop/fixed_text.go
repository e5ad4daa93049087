package sop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/money"
	"github.com/tapir/tapir/internal/text/when"
	"github.com/tapir/tapir/internal/text/wording"
)

var (
	// named is a {name} or a secret in an operand.
	named = lazy.Regexp(`\{\{secret:[^}]*\}\}|\{[\pL_][\pL\pN_]*\}`)

	// scheme is the part of a short cut that says what it is, with a timer's unit.
	scheme = lazy.Regexp(`(?i)^(alarm|timer|sms|smsto|mailto|tel):|[?&](body|subject)=|\}[hms]\b`)
)

// fixed lists the stretches of an operand that are the same in every replay.
func fixed(operand string) []string {
	return slices.DeleteFunc(named().Split(operand, -1), func(piece string) bool { return len(wording.Split(piece).Words()) == 0 })
}

// checkLiterals refuses fixed text that came from a parameter or from that day's
// data: steps that have it reproduce this run, and would go wrong in the next.
func (p *player) checkLiterals(reading []binding) *rejection {
	for i, st := range p.sop.Steps {
		did := st.parsed(nil)
		if did.Verb == "" {
			did.Target = st.Do
		}
		did = *cmp.Or(did.Condition, &did)
		if fault := cmp.Or(p.checkParameterText(did, reading), p.checkTypedText(did), p.checkDayData(did, p.made[i])); fault != nil {
			fault.what = fmt.Sprintf("Step %d (%s) %s", i+1, st.Do, fault.what)
			return fault
		}
	}
	return p.checkAnswer()
}

func (p *player) checkParameterText(did step.Step, reading []binding) *rejection {
	if did.OpensApp() && len(step.Names(did.Text)) > 0 && !strings.Contains(step.Fill(did.Text, p.values), ":") {
		return reject("opens any app, but the steps know only one. Leave its name in the pattern.")
	}
	operands := []string{did.Target, did.Near, did.Formula}
	if !did.OpensApp() && did.Verb != step.Scroll && did.Verb != step.Press && did.Verb != step.Swipe {
		operands = append(operands, scheme().ReplaceAllStringFunc(did.Text, func(s string) string { return either(s[0] == '}', "}", "") }))
	}
	for _, v := range reading {
		kind := p.sop.Parameters[v.name].Type
		for n, operand := range operands {
			isFormula := n == 2
			for _, piece := range fixed(operand) {
				smallNumber, fieldName := isFormula && len(v.text) == 1, did.Verb == step.Type && n == 0
				if smallNumber || fieldName || !mentions(piece, v.text, kind) {
					continue // A formula has its own small numbers, and a field its own name.
				}
				return reject("has the fixed text %q, which comes from {%s} and would stay the same for another value. Write {%s} there, or leave the value in the pattern.", piece, v.name, v.name)
			}
		}
	}
	return nil
}

// mentions reports whether a fixed text is, or has in it, some spelling of a value.
func mentions(text, value, kind string) bool {
	words := wording.Split(text)
	switch kind {
	case typeTime, typeClock:
		halfDay := wording.Equal(text, "am") || wording.Equal(text, "pm")
		hour, _, _ := strings.Cut(value, " ")
		isTheTime := func(t wording.Token) bool { return sameTime(value, t.Text) || sameTime(hour, t.Text) }
		return halfDay || sameTime(value, text) || slices.ContainsFunc(words, isTheTime)
	case typeAmount:
		value = numbers().FindString(value)
	}
	return wording.Contains(text, value)
}

// checkTypedText refuses text to be entered that the instruction doesn't give.
func (p *player) checkTypedText(did step.Step) *rejection {
	text := did.Text
	switch {
	case did.Verb == step.Open && scheme().MatchString(text):
		text = scheme().ReplaceAllStringFunc(text, func(s string) string { return either(s[0] == '}', "}", "{_}") })
	case did.Verb == step.Set && (digits(text) == "" || text == "100%" || text == "0%"):
		return nil // an option, or the end of a scale
	case !slices.Contains([]step.Verb{step.Type, step.Append, step.Copy, step.Set}, did.Verb):
		return nil
	}
	for _, piece := range fixed(text) {
		unsaid := func(word string) bool { return !p.inPattern(word) }
		if !p.inPattern(piece) && (did.Verb != step.Open || slices.ContainsFunc(strings.Fields(piece), unsaid)) {
			return reject("enters %q, which the instruction doesn't say. If it came from a screen, read it there; if it had to be thought up, give no steps.", piece).
				briefly("it entered something that is not in the instruction")
		}
	}
	return nil
}

// inPattern reports whether the pattern's own words have a text, or the number or the time that it is.
func (p *player) inPattern(text string) bool {
	own := named().ReplaceAllString(p.sop.Instruction, "\n")
	text = strings.TrimSpace(text)
	if wording.Contains(own, text) || slices.Contains(numbers().FindAllString(own, -1), strings.Trim(text, "$€£hms%")) {
		return true
	}
	words := wording.Split(own)
	for i := range words {
		if sameTime(text, words[i].Text) || sameTime(text, words[i:min(i+2, len(words))].In(own)) {
			return true
		}
	}
	return false
}

// checkDayData refuses a fixed target or value that came from that day's data, such as a price
// or the sender of the newest message, and is not the app's own wording.
func (p *player) checkDayData(did step.Step, made []move) *rejection {
	const mend = "Use a parameter, or read or collect it and use that {name}. If that takes judgement, give no steps."
	for _, piece := range slices.Concat(fixed(did.Target), fixed(did.Near)) {
		inSettings := len(made) > 0 && made[0].settings
		if !p.inPattern(piece) && isFigure(piece) && !inSettings {
			return reject("names %q, a figure of that day. %s", piece, mend).briefly("it picked a figure that the instruction doesn't name")
		}
	}
	if did.Op != "" || did.Verb == step.Finish {
		for _, piece := range fixed(did.Text) {
			wasRead := slices.ContainsFunc(p.read, func(value string) bool { return len(value) > 3 && wording.Contains(piece, value) })
			answersFigure := did.Verb == step.Finish && !p.inPattern(numbers().FindString(piece))
			if !p.inPattern(piece) && digits(piece) != "" && (wasRead || answersFigure) {
				return reject("has the fixed text %q, which was only that day's. Read the value, and use its {name}.", piece)
			}
		}
	}
	if len(made) == 0 || len(step.Names(did.Target+did.Near)) > 0 || did.Nth != 0 {
		return nil
	}
	m := made[0]
	if !m.onRow() || p.namesRow(did, m) {
		return nil
	}
	fault := reject("picks %q, a row of that day's data which the instruction doesn't name. %s", did.Target, mend).
		briefly("it picked a row that the instruction doesn't name")
	switch {
	case p.wasRead(m):
		return fault
	case len(m.element.Parts) != 1 && p.hasConsequences(m) && !p.draft.insists:
		fault.what += ` If it is the right row on every day, as one sender or one account may be, keep it and say why in "reason".`
		return fault
	}
	return nil
}

// isFigure reports whether a label is a price, a time, a date or a bare number.
func isFigure(label string) bool {
	_, isTime := clock(label)
	isMonth := func(word string) bool { _, ok := when.ParseMonth(word); return ok }
	isBare, isDate := !strings.ContainsFunc(label, unicode.IsLetter), slices.ContainsFunc(fold.Words(label), isMonth)
	isWhen := isTime || isDate
	return digits(label) != "" && (isWhen || isBare || len(money.Find(label)) > 0)
}

// namesRow reports whether the pattern's own words say which row a move was on.
func (p *player) namesRow(did step.Step, m move) bool {
	return slices.ContainsFunc(append([]string{did.Target, did.Near, m.Target.Label}, m.element.Parts...), p.inPattern)
}

// wasRead reports whether the steps took a move's row for data themselves.
func (p *player) wasRead(m move) bool {
	return slices.ContainsFunc(p.read, func(value string) bool { return wording.Contains(value, m.Target.Label) })
}

// hasConsequences reports whether something is sent, paid, deleted or answered from a move on.
func (p *player) hasConsequences(m move) bool {
	return len(p.answer) > 0 || slices.ContainsFunc(p.moves, func(later move) bool { return later.n >= m.n && irreversible(later.Kinds) })
}
