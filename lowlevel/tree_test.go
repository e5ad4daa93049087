package lowlevel_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// column makes a screen of views 100 high, each given as its class and attributes.
func column(t *testing.T, views ...string) perception.Screen {
	t.Helper()
	dump := `<hierarchy><node bounds="[0,0][1000,2000]">`
	for i, v := range views {
		class, attrs, _ := strings.Cut(v, " ")
		dump += fmt.Sprintf(`<node class=%q bounds="[0,%d][1000,%d]" %s/>`, class, i*100, i*100+100, attrs)
	}
	s, err := perception.Parse([]byte(dump + "</node></hierarchy>"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func groundOn(t *testing.T, s perception.Screen, subgoal lowlevel.Subgoal) (lowlevel.Move, error) {
	return lowlevel.NewActor(lowlevel.ActorOptions{}).Ground(t.Context(), lowlevel.Attempt{Subgoal: subgoal, Screen: s})
}

type markedFallback struct{}

func (markedFallback) Ground(context.Context, lowlevel.Attempt) (lowlevel.Move, error) {
	return lowlevel.Move{ByModel: true}, nil
}

func TestOnlyWhatTheTreeCantSettleGoesToTheFallback(t *testing.T) {
	s := column(t, `Button text="OK"`, `Button text="Edit"`, `Button text="Edit"`, `Button text="Send" enabled="false"`)
	for _, c := range []struct {
		text          string
		screen        perception.Screen
		always, asked bool
		failure       string // with no fallback
	}{
		{text: `tap "OK"`, screen: s},
		{text: `tap "OK"`, screen: s, always: true, asked: true},
		{text: `expect "OK"`, screen: s, always: true},
		{text: `tap "Edit"`, screen: s, asked: true, failure: "ambiguous"},
		{text: `tap "Next"`, screen: s, asked: true, failure: `shows "OK", "Edit", "Send"`},
		{text: `tap "OK"`, asked: true, failure: "no text"},
		{text: `pinch the map`, screen: s, asked: true, failure: "not in the step language"},
		{text: `tap "Send"`, screen: s, failure: "disabled"},
		{text: `expect "Sent"`, screen: s, failure: "found no"},
		{text: `open alarm:25:00`, screen: s, failure: "25:00"},
	} {
		attempt := lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: c.text}, Screen: c.screen}
		if move, _ := lowlevel.NewActor(lowlevel.ActorOptions{Fallback: markedFallback{}, Always: c.always}).Ground(t.Context(), attempt); move.ByModel != c.asked {
			t.Errorf("%s: asked is %t", c.text, move.ByModel)
		}
		_, err := groundOn(t, c.screen, attempt.Subgoal)
		if failure, _ := errors.AsType[lowlevel.Failure](err); (err == nil) != (c.failure == "") || !strings.Contains(string(failure), c.failure) {
			t.Errorf("%s: got %v, want a failure saying %q", c.text, err, c.failure)
		}
	}
}

func TestAHintChoosesAmongEqualsButPassesNoOtherLabel(t *testing.T) {
	s := column(t, `Button text="Edit" resource-id="one"`, `Button text="Edit" resource-id="two"`, `ImageButton resource-id="fab"`,
		`Button text="Delete account" resource-id="delete"`, `EditText text="Ann" resource-id="f1"`)
	for _, c := range []struct {
		text string
		hint perception.Selector
		y    int // 0 for a failure
	}{
		{`tap "Edit"`, perception.Selector{Label: "Edit", ID: "two", Role: perception.Button}, 150},
		{`tap ""`, perception.Selector{ID: "fab", Role: perception.Button, Unlabelled: true}, 250},
		{`type "Bo" into "Name"`, perception.Selector{Label: "Name", ID: "f1", Role: perception.Field}, 450},
		{`tap "Archive"`, perception.Selector{Label: "Archive", ID: "delete", Role: perception.Button}, 0},
		{`tap "Delete"`, perception.Selector{Label: "Delete", ID: "delete", Role: perception.Button}, 0},
		{`tap ""`, perception.Selector{ID: "delete", Role: perception.Button, Unlabelled: true}, 0},
		{`tap ""`, perception.Selector{}, 0},
	} {
		move, err := groundOn(t, s, lowlevel.Subgoal{Text: c.text, Hint: c.hint})
		if (err != nil) != (c.y == 0) || err == nil && move.Action.At.Y != c.y {
			t.Errorf("%s with %+v: %+v, %v", c.text, c.hint, move.Action, err)
		}
	}
}

func TestOnlyTheAuthorsSecretsAreMarked(t *testing.T) {
	move, err := groundOn(t, column(t, `EditText hint="PIN"`), lowlevel.Subgoal{
		Text: `type "{{secret:A}} {seen}" into "PIN"`, Values: map[string]string{"seen": "{{secret:B}}"},
	})
	if err != nil || move.Action.Text != "{{secret:A}} {{secret:B}}" || !slices.Equal(move.Action.Secrets, [][2]int{{0, 12}}) {
		t.Errorf("%+v, %v", move.Action, err)
	}
}

func TestCheckBelievesOnlyWhatIsShown(t *testing.T) {
	s := column(t, `TextView text="Not saved"`, `EditText text="Hello" hint="Message"`, `Button text="Cart (1)"`,
		`ImageButton resource-id="done"`, `Switch text="Wi-Fi" checked="true"`, `TextView text="Alarm at 16:45"`)
	for text, want := range map[string]bool{
		`expect "not saved"`: true, `expect "Message"`: true, `expect "WiFi" on`: true, `expect "Hello" gone`: true, `expect "16:45"`: true,
		`expect "Saved"`: false, `expect "Hello"`: false, `expect "Cart (2)"`: false, `expect "done"`: false, `expect "6:45"`: false,
		`expect "Wi-Fi" off`: false, `expect "Cart" gone`: false, `expect ""`: false, `expect "" gone`: false, `tap "Cart"`: false,
	} {
		if err := lowlevel.Check(lowlevel.Subgoal{Text: text}, s); (err == nil) != want {
			t.Errorf("%s: %v", text, err)
		}
	}
	if lowlevel.Check(lowlevel.Subgoal{Text: `expect "Error" gone`}, perception.Screen{}) == nil {
		t.Error("something is gone from a screen that can't be read")
	}
}

func TestReadTakesTheValueAtOrBesideItsTarget(t *testing.T) {
	s := column(t, `Button text="Battery&#10;80%"`, `TextView text="Your code is 4821. Tell no one."`, `TextView text="Total: $1,204.50"`,
		`TextView text="Balance"`, `TextView text="-€3"`, `EditText hint="Name" text="Ann"`, `Switch text="Sync"`, `EditText password="true" text="x"`,
		`TextView text="Edit note"`, `EditText text="Buy milk" resource-id="note_body"`, `TextView text="New memo"`)
	for target, want := range map[string]string{
		"Battery": "80%", "Code": "4821", "Total": "$1,204.50", "Balance": "-€3", "Name": "Ann", "Sync": "off", "Password": "",
		"Note": "Buy milk", "Memo": "",
	} {
		if move, err := groundOn(t, s, lowlevel.Subgoal{Text: `read "` + target + `"`}); move.Value != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", target, move.Value, err, want)
		}
	}
}

// pursueStill is a subgoal on a screen that never changes.
func pursueStill(t *testing.T, s perception.Screen, text string) (verbs []lowlevel.Verb, err error) {
	for attempt := (lowlevel.Attempt{Subgoal: lowlevel.Subgoal{Text: text}, Screen: s}); len(verbs) < 100; {
		move, err := lowlevel.NewActor(lowlevel.ActorOptions{}).Ground(t.Context(), attempt)
		if err != nil || move.Last {
			return verbs, err
		}
		verbs, attempt.Tried = append(verbs, move.Action.Verb), append(attempt.Tried, lowlevel.Try{Action: *move.Action, Screen: s})
	}
	return verbs, nil
}

func TestAScreenThatIgnoresActionsEndsEveryStep(t *testing.T) {
	still := column(t, `Switch text="Sync"`, `Button text="Theme&#10;Dark"`, `TextView text="Light"`)
	list := column(t, `ListView scrollable="true"`, `TextView text="Row"`)
	typing := still
	typing.Keyboard, typing.KeyboardArea = true, image.Rect(0, 100, 1000, 2000)
	for _, c := range []struct {
		screen perception.Screen
		text   string
		want   []lowlevel.Verb
	}{
		{still, `tap "Absent"`, nil},
		{list, `tap "Absent"`, []lowlevel.Verb{lowlevel.Swipe, lowlevel.Swipe}},
		{still, `turn on "Sync"`, []lowlevel.Verb{lowlevel.Tap, lowlevel.Wait, lowlevel.Wait, lowlevel.Wait}},
		{still, `set "Theme" to "Light"`, []lowlevel.Verb{lowlevel.Tap}},
		{typing, `tap "Theme"`, []lowlevel.Verb{lowlevel.Key, lowlevel.Wait}},
		{still, `wait for "Done"`, slices.Repeat([]lowlevel.Verb{lowlevel.Wait}, 15)},
	} {
		if verbs, err := pursueStill(t, c.screen, c.text); err == nil || !slices.Equal(verbs, c.want) {
			t.Errorf("%s: %v, then %v; want %v and a failure", c.text, verbs, err, c.want)
		}
	}
}
