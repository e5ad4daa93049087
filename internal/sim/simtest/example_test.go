package simtest_test

import (
	"fmt"
	"testing"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/perception"
)

// docs/architecture.md shows this test.
func TestAnInjectedFaultShowsInThePhonesState(t *testing.T) {
	p := simtest.New(t)
	p.Inject(func(f *android.Faults) { f.BurstLimit = 5 })
	p.Shell("am start -n " + apps.NotesApp + "/.MainActivity")
	tap(t, p, "New note")
	tap(t, p, "Title")
	p.Shell("input text Groceries; input keyevent BACK")
	tap(t, p, "Save")
	notes := p.Apps.State().Notes
	if notes[0].Title != "Groce" {
		t.Errorf("the newest note is %q, want the first five letters", notes[0].Title)
	}
}

func tap(t *testing.T, p *simtest.Phone, label string) {
	t.Helper()
	screen, err := perception.Parse([]byte(p.Tree()))
	if err != nil {
		t.Fatal(err)
	}
	found := screen.Find(perception.Selector{Label: label})
	if len(found) == 0 {
		t.Fatalf("no %q on the screen", label)
	}
	p.Shell(fmt.Sprintf("input tap %d %d", found[0].Point.X, found[0].Point.Y))
}
