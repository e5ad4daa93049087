//go:build unix

package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/test/modeltest"
)

// computingJob is a job with values, conditions or loops, or with steps that are more than one touch.
func computingJob(r *rand.Rand) job {
	switch r.IntN(5) {
	case 0:
		return purchaseUnder(10 + r.IntN(40))
	case 1:
		return addToNote(fmt.Sprintf(", %d figs", 2+r.IntN(80)))
	case 2:
		return spending("Corner Cafe")
	case 3:
		j := deletion()
		j.instruction = "delete every note called Gift ideas"
		j.steps = []string{"open Notes", "while \"Gift ideas\"\ntap first \"Gift ideas\"\ntap \"Delete\"\ntap \"OK\"\nend"}
		return j
	}
	j := darkTheme()
	j.instruction, j.searchable = "restart Settings and make the theme dark", false
	j.steps = []string{`restart app "Settings"`, `wait for "Display" within 5s`, `tap last "Display"`, `turn on "Dark theme"`}
	return j
}

// purchaseUnder has one SOP for every limit, so a replay must buy at some and not at others.
func purchaseUnder(dollars int) job {
	const choice = "if {price} < %v\ntap \"Buy now\"\nelse\nfinish \"Too dear: {price}\"\nend"
	j := purchase()
	j.instruction = fmt.Sprintf("buy the desk lamp provided it costs under %d dollars", dollars)
	look := []string{"open Shop", `tap "Desk lamp"`, `read "Price" as {price}`}
	j.steps = append(slices.Clone(look), fmt.Sprintf(choice, dollars))
	j.writer = modeltest.Writer{
		Pattern: "buy the desk lamp provided it costs under {limit} dollars", Types: []string{"number"},
		Steps: lines(append(look, fmt.Sprintf(choice, "{limit}"))...),
	}
	if 100*dollars <= j.effect.Amount {
		j.kind, j.effect, j.evidence = "", apps.Effect{}, ""
		j.answer, j.rightAnswer = "Too dear: {price}", "$24.99"
	}
	return j
}

func addToNote(text string) job {
	body := "Eggs, rice, lemons" + text
	return job{
		instruction: fmt.Sprintf("add %q to my Groceries note", text),
		steps:       []string{"open Notes", `tap "Groceries"`, fmt.Sprintf(`append %q to "#body"`, text), `tap "Save"`},
		evidence:    body,
		reached: func(s *apps.State) bool {
			return slices.ContainsFunc(s.Notes, func(n apps.Note) bool { return n.Title == "Groceries" && n.Body == body })
		},
	}
}

func spending(payee string) job {
	cents := 0
	for _, t := range apps.Seed(time.Now()).Bank.Transactions {
		if t.Payee == payee {
			cents += max(t.Amount, -t.Amount)
		}
	}
	return job{
		instruction: "how much did I spend at " + payee,
		steps: []string{
			"open Bank", `tap "Transactions"`, fmt.Sprintf(`collect %q as {rows}`, payee),
			"let {spent} = abs({rows_sum})\nfinish \"{spent}\"",
		},
		answer: "{spent}", rightAnswer: fmt.Sprint(float64(cents) / 100),
	}
}
