package sop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/perception"
)

// checkAnswer holds the steps to the run's answer, where the run only looked for one.
func (p *player) checkAnswer() *rejection {
	theirs, mine := p.run.Answer, strings.Join(p.answer, "\n")
	if theirs == "" || slices.ContainsFunc(p.moves, move.changesData) {
		return nil
	}
	fault := reject("The steps don't come to the run's answer, %q. Read what it rests on, work it out with let or if, and end with finish.", theirs).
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

// wantsAnswer reports whether the run's answer gives information, and doesn't only say "done".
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
