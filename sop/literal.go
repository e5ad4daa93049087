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
	"github.com/tapir/tapir/perception"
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
func (p *player) checkLiterals(reading []given) *refusal {
	for i, st := range p.sop.Steps {
		did := st.parsed(nil)
		if did.Verb == "" {
			did.Target = st.Do
		}
		did = *cmp.Or(did.Condition, &did)
		if fault := cmp.Or(p.fromParameter(did, reading), p.composed(did), p.fromData(did, p.made[i])); fault != nil {
			fault.what = fmt.Sprintf("Step %d (%s) %s", i+1, st.Do, fault.what)
			return fault
		}
	}
	return p.checkAnswer()
}

func (p *player) fromParameter(did step.Step, reading []given) *refusal {
	if did.OpensApp() && len(step.Names(did.Text)) > 0 && !strings.Contains(step.Fill(did.Text, p.values), ":") {
		return refuse("opens any app, but the steps know only one. Leave its name in the pattern.")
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
				if isFormula && len(v.text) == 1 || did.Verb == step.Type && n == 0 || !mentions(piece, v.text, kind) {
					continue // A formula has its own small numbers, and a field its own name.
				}
				return refuse("has the fixed text %q, which comes from {%s} and would stay the same for another value. Write {%s} there, or leave the value in the pattern.", piece, v.name, v.name)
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
		return halfDay || sameTime(value, text) || slices.ContainsFunc(words, func(t wording.Token) bool { return sameTime(value, t.Text) || sameTime(hour, t.Text) })
	case typeAmount:
		value = numbers().FindString(value)
	}
	return wording.Contains(text, value)
}

// composed refuses text to be entered that the instruction doesn't give.
func (p *player) composed(did step.Step) *refusal {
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
		unsaid := func(word string) bool { return !p.said(word) }
		if !p.said(piece) && (did.Verb != step.Open || slices.ContainsFunc(strings.Fields(piece), unsaid)) {
			return refuse("enters %q, which the instruction doesn't say. If it came from a screen, read it there; if it had to be thought up, give no steps.", piece).
				briefly("it entered something that is not in the instruction")
		}
	}
	return nil
}

// said reports whether the pattern's own words have a text, or the number or the time that it is.
func (p *player) said(text string) bool {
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

// fromData refuses a fixed target, or a fixed value to compare with, that is the day's and not the app's.
func (p *player) fromData(did step.Step, made []move) *refusal {
	const mend = "Use a parameter, or read or collect it and use that {name}. If that takes judgement, give no steps."
	for _, piece := range slices.Concat(fixed(did.Target), fixed(did.Near)) {
		inSettings := len(made) > 0 && made[0].settings
		if !p.said(piece) && isFigure(piece) && !inSettings {
			return refuse("names %q, a figure of that day. %s", piece, mend).briefly("it picked a figure that the instruction doesn't name")
		}
	}
	if did.Op != "" || did.Verb == step.Finish {
		for _, piece := range fixed(did.Text) {
			wasRead := slices.ContainsFunc(p.read, func(value string) bool { return len(value) > 3 && wording.Contains(piece, value) })
			if !p.said(piece) && digits(piece) != "" && (wasRead || did.Verb == step.Finish && !p.said(numbers().FindString(piece))) {
				return refuse("has the fixed text %q, which was only that day's. Read the value, and use its {name}.", piece)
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
	fault := refuse("picks %q, a row of that day's data which the instruction doesn't name. %s", did.Target, mend).
		briefly("it picked a row that the instruction doesn't name")
	switch {
	case p.wasRead(m):
		return fault
	case len(m.hit.Parts) != 1 && p.weighs(m) && !p.draft.insists:
		fault.what += ` If it is the right row on every day, as one sender or one account may be, keep it and say why in "reason".`
		return fault
	}
	return nil
}

// isFigure reports whether a label is a price, a time, a date or a bare number.
func isFigure(label string) bool {
	_, isTime := clock(label)
	isMonth := func(word string) bool { _, ok := when.ParseMonth(word); return ok }
	return digits(label) != "" &&
		(isTime || len(money.Find(label)) > 0 || !strings.ContainsFunc(label, unicode.IsLetter) || slices.ContainsFunc(fold.Words(label), isMonth))
}

// namesRow reports whether the pattern's own words say which row a move was on.
func (p *player) namesRow(did step.Step, m move) bool {
	return slices.ContainsFunc(append([]string{did.Target, did.Near, m.Target.Label}, m.hit.Parts...), p.said)
}

// wasRead reports whether the steps took a move's row for data themselves.
func (p *player) wasRead(m move) bool {
	return slices.ContainsFunc(p.read, func(value string) bool { return wording.Contains(value, m.Target.Label) })
}

// weighs reports whether something is sent, paid, deleted or answered from a move on.
func (p *player) weighs(m move) bool {
	return len(p.answer) > 0 || slices.ContainsFunc(p.moves, func(later move) bool { return later.n >= m.n && irreversible(later.Kinds) })
}

// checkAnswer holds the steps to the run's answer, where the run only looked for one.
func (p *player) checkAnswer() *refusal {
	theirs, mine := p.run.Answer, strings.Join(p.answer, "\n")
	if theirs == "" || slices.ContainsFunc(p.moves, move.changes) {
		return nil
	}
	fault := refuse("The steps don't come to the run's answer, %q. Read what it rests on, work it out with let or if, and end with finish.", theirs).
		briefly("its answer was not read from the screen")
	fault.detail, fault.inputs = fmt.Sprintf("They answer %q.", mine), p.inputs
	shares := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
	}
	wanted := slices.DeleteFunc(figures(theirs), func(n string) bool { return slices.Contains(figures(p.run.Instruction), n) })
	switch {
	case len(p.answer) == 0 && (len(wanted) > 0 || p.wantsAnswer()):
		return fault
	case len(p.answer) == 0, p.sop.branches() && len(p.told) == 0:
		return nil // There is none to give, or a condition chose its words.
	case len(wanted) > 0 && slices.ContainsFunc(p.told, func(value string) bool { return digits(value) != "" }):
		if !shares(wanted, figures(strings.Join(p.told, "\n"))) {
			return fault
		}
	case !p.sop.branches() && !shares(fold.Words(theirs), fold.Words(strings.Join(p.told, "\n"))):
		return fault
	}
	return nil
}

// wantsAnswer reports whether the run's answer is more than a word that it is done.
func (p *player) wantsAnswer() bool {
	run := p.run
	shown := len(p.moves[len(p.moves)-1].After.Find(perception.Selector{Label: run.Answer})) > 0
	return strings.ContainsAny(run.Instruction, "?？") || shown && !wording.Contains(run.Instruction, run.Answer)
}

// figures lists the numbers in a text, each in one spelling.
func figures(text string) (all []string) {
	for _, n := range numbers().FindAllString(text, -1) {
		n = strings.ReplaceAll(n, ",", "")
		if strings.Contains(n, ".") {
			n = strings.TrimRight(strings.TrimRight(n, "0"), ".")
		}
		all = append(all, n)
	}
	return all
}
