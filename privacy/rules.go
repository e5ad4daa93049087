package privacy

import (
	"image"
	"slices"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// Kinds returns what an action on a screen would be held for, going by the tree
// alone. Only a gate, which knows the run so far, can find a leak.
func Kinds(a lowlevel.Action, on perception.Screen) []lowlevel.Kind {
	return hazard.Judge(a, on).Kinds()
}

// Target returns the bounds of the control or field that an action would land on.
func Target(a lowlevel.Action, on perception.Screen) image.Rectangle {
	return hazard.Judge(a, on).Bounds
}

// Rule is one reason for which the gate holds an action. Decisions give its name.
type Rule struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Rules lists the gate's built-in rules.
func Rules() (all []Rule) {
	for _, r := range append(hazard.Rules(), hazard.Overwrite) {
		all = append(all, Rule{r.Name, r.Reason})
	}
	return append(all, Rule{reviewerName, "the reviewer says so, or can't tell; it is asked about a model's touches"})
}

// RulesFor lists the rules that hold a tap on a screen.
func RulesFor(tap image.Point, on perception.Screen) []Rule {
	held := hazard.Judge(lowlevel.Action{Verb: lowlevel.Tap, At: tap}, on).Rules
	return slices.DeleteFunc(Rules(), func(r Rule) bool { return !slices.Contains(held, r.Name) })
}
