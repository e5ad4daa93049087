package lowlevel_test

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// A bench is the tree actor at the virtual phone, through the production client.
type bench struct {
	*testing.T
	*apps.Phone
	client  *phone.Phone
	screen  perception.Screen
	tried   []lowlevel.Try // of the last subgoal
	earlier []perception.Screen
	made    []lowlevel.Try
}

func newBench(t *testing.T, edit func(*apps.State)) *bench {
	t.Helper()
	p := simtest.New(t)
	if edit != nil {
		p.Apps.Edit(edit)
	}
	return benchOn(t, p)
}

func benchOn(t *testing.T, p *simtest.Phone) *bench {
	t.Helper()
	client, err := phone.Open(t.Context(), phone.Options{Server: p.Addr, Serial: p.Serial, Home: t.TempDir(), Helper: "off"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	screen, err := client.Look(t.Context(), perception.Want{})
	if err != nil {
		t.Fatal(err)
	}
	return &bench{T: t, Phone: p.Apps, client: client, screen: screen}
}

func (b *bench) pursue(subgoal lowlevel.Subgoal) (lowlevel.Move, error) {
	actor := lowlevel.NewActor(lowlevel.ActorOptions{})
	earlier := b.earlier
	b.earlier = append(b.earlier, b.screen)
	for b.tried = nil; len(b.tried) < 200; {
		move, err := actor.Ground(b.Context(), lowlevel.Attempt{Subgoal: subgoal, Screen: b.screen, Tried: b.tried, Earlier: earlier, Made: b.made})
		if err == nil && move.Action != nil {
			b.tried = append(b.tried, lowlevel.Try{Action: *move.Action, Screen: b.screen})
			b.made = append(b.made, b.tried[len(b.tried)-1])
			b.screen, err = b.client.Do(b.Context(), *move.Action, b.screen, perception.Want{})
		}
		if err != nil || move.Last {
			return move, err
		}
	}
	return lowlevel.Move{}, errors.New("it never ends")
}

// do carries out subgoals that must succeed, and returns the value of the last.
func (b *bench) do(subgoals ...string) (value string) {
	b.Helper()
	for _, text := range subgoals {
		move, err := b.pursue(lowlevel.Subgoal{Text: text})
		if err != nil {
			b.Fatalf("%s: %v\nafter %d actions, on\n%s", text, err, len(b.tried), b.screen.Render(0))
		}
		value = move.Value
	}
	return value
}

func (b *bench) fails(subgoal, saying string) {
	b.Helper()
	_, err := b.pursue(lowlevel.Subgoal{Text: subgoal})
	if _, ok := errors.AsType[lowlevel.Failure](err); !ok || !strings.Contains(err.Error(), saying) {
		b.Fatalf("%s: got %v, want a failure saying %q", subgoal, err, saying)
	}
}

func (b *bench) equal(got, want any) {
	b.Helper()
	if got != want {
		b.Errorf("got %v, want %v", got, want)
	}
}

func manyContacts(s *apps.State) {
	s.Contacts = nil
	for i := range 45 {
		s.Contacts = append(s.Contacts, apps.Contact{Name: fmt.Sprintf("Person %02d", i), Phone: "555"})
	}
}

func TestTurnLeavesASwitchThatIsAlreadyRight(t *testing.T) {
	b := newBench(t, nil)
	b.do("open Settings", `tap "Display"`, `turn on "Dark theme"`, `expect "Dark theme" on`, `turn on "dark theme"`)
	b.equal(len(b.tried), 0)
	b.equal(b.State().Settings.DarkTheme, true)
	b.fails(`expect "Dark theme" off`, "is on")
}

func TestTurnFailsWhenADialogStandsInTheWay(t *testing.T) {
	b := newBench(t, func(s *apps.State) { s.Settings.USBDebugging = false })
	b.do("open Settings", `tap "System"`, `tap "Developer options"`)
	b.fails(`turn on "USB debugging"`, "Allow USB debugging?")
	b.equal(b.State().Settings.USBDebugging, false)
}

func TestATargetIsScrolledForBothWays(t *testing.T) {
	b := newBench(t, manyContacts)
	b.do("open Contacts", `scroll to "Person 44"`, `tap "Person 02"`, `expect "Person 02"`)
	b.fails(`expect "Person 03" gone`, "not the list that it was in")
	b.do("press back")
	b.fails(`expect "Person 44" gone`, "is still there")
	b.do(`expect "Person 99" gone from "Search contacts"`)
	b.fails(`tap "Person 99"`, `found no "Person 99"`)
	if len(b.tried) > 20 {
		t.Errorf("%d scrolls for a list of four pages", len(b.tried))
	}
	if _, err := b.pursue(lowlevel.Subgoal{Text: `tap "Person 44"`, Optional: true}); err == nil || len(b.tried) > 0 {
		t.Errorf("an optional target was scrolled for: %v", err)
	}
}

func TestAWholeLabelFurtherDownBeatsAPartialOneInView(t *testing.T) {
	b := newBench(t, func(s *apps.State) {
		manyContacts(s)
		s.Contacts = append(s.Contacts[:14], apps.Contact{Name: "Ann Zed", Phone: "111"}, apps.Contact{Name: "Zed", Phone: "222"})
	})
	b.do("open Contacts", `tap "Zed"`, `expect "222"`, "press back", `scroll to "Ann Zed"`, `tap "Ann"`, `expect "111"`)
}

func TestWhatTheKeyboardCoversIsUncoveredFirst(t *testing.T) {
	b := newBench(t, nil)
	b.do("open Notes", `tap "New note"`, `type "Plan B" into "Title"`, `type "one\ntwo" into "Note"`)
	b.fails(`expect "Plan B"`, "found no")
	b.do(`type "Plan C" into "Title"`, `tap "Save"`)
	b.equal(b.tried[0].Action.Text, "back")
	b.equal(slices.ContainsFunc(b.State().Notes, func(n apps.Note) bool { return n.Title == "Plan C" && n.Body == "one\ntwo" }), true)
}

func TestSetReadsASliderBack(t *testing.T) {
	b := newBench(t, nil)
	b.do("open Settings", `tap "Display"`)
	for _, want := range []int{0, 1, 37, 99, 100, 62} {
		b.do(fmt.Sprintf(`set "Brightness level" to "%d%%"`, want))
		b.equal(b.State().Settings.Brightness, want)
		t.Log(want, len(b.tried))
	}
	b.do("press back", `tap "Sound"`, `set "Alarm volume" to 45`, `set "Media volume" to max`)
	b.equal(b.State().Settings.AlarmVolume, 45)
	b.equal(b.State().Settings.MediaVolume, 100)
	b.equal(b.do(`read "Alarm volume"`), "45%")
	b.fails(`set "Alarm volume" to 42`, "doesn't stop at")
}

func TestSetWorksTheDialogBehindARow(t *testing.T) {
	b := newBench(t, nil)
	b.do("open Settings", `tap "Display"`, `set "Screen timeout" to "5 minutes"`)
	b.equal(b.State().Settings.ScreenTimeout, "5 minutes")
	b.equal(b.do(`read "Screen timeout"`), "5 minutes")
	b.fails(`set "Screen timeout" to "5"`, "offers no")
	b.do("press back", "press back", `tap "About phone"`, `set "Device name" to "Tapir 2"`)
	b.equal(b.State().Settings.DeviceName, "Tapir 2")
}

func TestSetWorksADial(t *testing.T) {
	b := newBench(t, func(s *apps.State) { s.Alarms = nil })
	b.do("open Clock")
	for text, want := range map[string]image.Point{"6:45": {6, 45}, "12:01 am": {0, 1}, "12:59": {12, 59}, "11:34 PM": {23, 34}, "19:17": {19, 17}} {
		b.do(`tap "Add alarm"`, `set "Alarm" to "`+text+`"`, `tap "OK"`)
		if !slices.ContainsFunc(b.State().Alarms, func(a apps.Alarm) bool { return image.Pt(a.Hour, a.Minute) == want }) {
			t.Errorf("no alarm at %s in %v", text, b.State().Alarms)
		}
	}
}

func TestSetWorksWheels(t *testing.T) {
	b := newBench(t, nil)
	b.do("open Clock", `tap "Timer"`, `set "Hours" to 2`, `set "Minutes" to 47`, `set "Seconds" to 9`, `tap "Start"`)
	b.equal(b.State().Timer, 2*3600+47*60+9)
}

func TestSetWorksADatePickerAndADropDown(t *testing.T) {
	b := newBench(t, nil)
	b.do("open Contacts", `tap "Create contact"`, `type "Zoe" into "Name"`, `set "Label" to "Work"`, `set "Birthday" to "9 March 1984"`, `tap "Save"`)
	contacts := b.State().Contacts
	b.equal(contacts[slices.IndexFunc(contacts, func(c apps.Contact) bool { return c.Name == "Zoe" })], apps.Contact{Name: "Zoe", Label: "Work", Birthday: "1984-03-09"})
}

func TestCollectKeepsTrueDuplicatesAndDropsRepeats(t *testing.T) {
	b := newBench(t, func(s *apps.State) {
		s.Bank.SignedIn, s.Bank.Transactions = true, nil
		for i := range 50 {
			payee, amount := fmt.Sprintf("Shop %d", i), -100-i
			if i%10 > 5 {
				payee, amount = "Corner Cafe", -350
			}
			s.Bank.Transactions = append(s.Bank.Transactions, apps.Transaction{Payee: payee, Amount: amount, At: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)})
		}
	})
	all := strings.Split(b.do("open Bank", `tap "Transactions"`, "scroll down", `collect "" as {rows}`), "\n")
	b.equal(len(all), 50)
	b.equal(strings.HasPrefix(all[0], "Shop 0"), true)
	cafe := b.do(`collect "corner cafe" as {rows}`)
	b.equal(strings.Count(cafe, "\n")+1, 20)
	b.equal(strings.Count(cafe, "3.50"), 20)
}

func TestAPriceIsNearOnlyItsOwnProduct(t *testing.T) {
	b := newBench(t, nil)
	b.do("open Shop", `expect "$59.00" near "Headphones"`)
	b.fails(`expect "$59.00" near "Tea kettle"`, "found no")
	b.fails(`tap "$59.00" near "Notebook"`, "found no")
	b.equal(slices.ContainsFunc(b.tried, func(t lowlevel.Try) bool { return t.Action.Verb == lowlevel.Tap }), false)
}

func TestCollectCountsTwelveIdenticalFares(t *testing.T) {
	b := newBench(t, func(s *apps.State) {
		fare := apps.Transaction{Payee: "Metro", Amount: -275, At: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)}
		s.Bank.SignedIn, s.Bank.Transactions = true, slices.Repeat([]apps.Transaction{fare}, 12)
	})
	b.equal(strings.Count(b.do("open Bank", `tap "Transactions"`, `collect "Metro"`), "Metro"), 12)
}

func TestDragMakesAFolder(t *testing.T) {
	b := newBench(t, nil)
	b.do(`drag "Notes" to "Clock"`)
	b.equal(slices.ContainsFunc(b.State().Home, func(s apps.Shortcut) bool {
		return len(s.Packages) == 2 && slices.Contains(s.Packages, apps.NotesApp)
	}), true)
}

func TestASearchLeftByAnEarlierRunIsNoProofOfAbsence(t *testing.T) {
	b := newBench(t, nil)
	b.do("open Contacts", `expect "Nobody Known" gone`, `type "Bob" into "Search contacts"`)
	b.earlier, b.made = nil, nil
	b.fails(`expect "Zoe Adams" gone`, `filtered by "Bob"`)
	b.fails(`if "Zoe Adams"`, `filtered by "Bob"`)
	b.equal(b.do(`if "Bob Nobody"`), "false")
	b.do(`type "" into "#search_src_text"`, `expect "Nobody Known" gone`)
	b.equal(b.do(`if "Zoe Adams"`), "true")
}

func TestAConditionAfterTheRunsOwnSearchIsAboutItsResults(t *testing.T) {
	b := newBench(t, nil)
	b.equal(b.do("open Contacts", `type "Bob" into "Search contacts"`, `if "No results"`), "false")
	b.fails(`expect "Zoe Adams" gone`, `filtered by "Bob"`)
	b.do(`type "Nobody" into "#search_src_text"`, `expect "Nobody Known" gone`)
}

func TestASearchBoxGivesItsQueryAndNotItsPrompt(t *testing.T) {
	b := newBench(t, nil)
	b.equal(b.do("open Notes", `read "#search_src_text"`), "")
	b.equal(b.do(`type "search party" into "#search_src_text"`, `read "#search_src_text"`), "search party")
}
