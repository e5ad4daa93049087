package evidence

import (
	"strings"
	"testing"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/lowlevel"
)

func TestStepsAreHeldAgainstTheInstruction(t *testing.T) {
	const (
		wifi  = `open Settings; tap "Internet"; turn off "Wi-Fi"`
		star  = `open Contacts; tap "Ann Lee"; tap "Add to favourites"`
		alarm = `open Clock; tap "Add alarm"; set "Time" to "6:45 AM"`
		note  = `open Notes; tap "New note"; type "bread and jam" into "Title"`
	)
	for _, c := range []struct {
		instruction, steps string
		asked              bool
	}{
		{"Disable wifi, please", wifi, true},
		{"I want the wifi back", wifi, false},
		{"don't turn wifi off", wifi, false},
		{"turn off the hotspot", wifi, false},
		{"turn off wifi and lower the volume", wifi, false},
		{"disable wifi on my tablet", `turn on "Wi-Fi"`, false},
		{"turn Wi-Fi off and Bluetooth on", `turn off "Wi-Fi"; turn on "Bluetooth"`, true},
		{"turn wifi off and bluetooth on", `turn on "Wi-Fi"; turn off "Bluetooth"`, false},
		{"turn off wifi and bluetooth", `turn off "Wi-Fi"; turn off "Bluetooth"`, true},
		{"lock the diary", `turn on "Lock"`, true},
		{"lock the diary", `turn off "Lock"`, false},
		{"remove the lock", `turn on "Lock"`, false},
		{"make Ann Lee a favorite", star, true},
		{"make Ann Lee and Bo Diaz favourites", star, false},
		{"delete the contact Ann Lee", star, false},
		{"set an alarm for 6:45 AM", alarm, true},
		{"set an alarm for 6:45 PM", alarm, false},
		{"move my Work alarm to 6:45 AM", alarm, false},
		{`make a new note "bread and jam"`, note, true},
		{`make a new note "bread and jam tarts"`, note, false},
		{"open Clock", "open Clock", true},
		{"wake me early", "open Clock", false},
	} {
		run := highlevel.State{Instruction: c.instruction, Phone: highlevel.Facts{Apps: []string{"Clock"}}}
		for text := range strings.SplitSeq(c.steps, "; ") {
			run.Steps = append(run.Steps, highlevel.Step{Subgoal: lowlevel.Subgoal{Text: text}})
		}
		if why := Unasked(run); (why == "") != c.asked {
			t.Errorf("%s: %q", c.instruction, why)
		}
	}
}
