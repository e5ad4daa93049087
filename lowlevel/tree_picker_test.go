package lowlevel_test

import (
	"fmt"
	"image"
	"testing"
	"time"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// The ids and descriptions here are those of Material's and Android's own sources.

func grid(t *testing.T, views ...string) perception.Screen {
	t.Helper()
	dump := `<hierarchy><node bounds="[0,0][1000,2000]">`
	for i, attributes := range views {
		dump += fmt.Sprintf(`<node bounds="[%d,%d][%d,%d]" %s/>`, i%5*200, i/5*200, i%5*200+200, i/5*200+200, attributes)
	}
	s, err := perception.Parse([]byte(dump + "</node></hierarchy>"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantTap(t *testing.T, s perception.Screen, subgoal string, cell int) {
	t.Helper()
	want := image.Pt(cell%5*200+100, cell/5*200+100)
	if move, err := groundOn(t, s, lowlevel.Subgoal{Text: subgoal}); err != nil || move.Action == nil || move.Action.At != want {
		t.Errorf("%s: got %+v, %v; want a tap at %v", subgoal, move.Action, err, want)
	}
}

func TestMaterialsCalendarLeavesOutTheCurrentYear(t *testing.T) {
	views := []string{
		`text="Feb 3, 2027" content-desc="Current selection: Feb 3, 2027"`,
		`text="March 2027" resource-id="month_navigation_fragment_toggle" clickable="true"`,
		`resource-id="month_navigation_previous" clickable="true"`,
		`resource-id="month_navigation_next" clickable="true"`,
	}
	for day := 1; day <= 31; day++ {
		views = append(views, fmt.Sprintf(`text="%d" content-desc=%q`, day, time.Date(2027, 3, day, 0, 0, 0, 0, time.UTC).Format("Monday, January 2")))
	}
	for date, cell := range map[string]int{"2027-03-09": 12, "2027-02-03": 2, "2027-05-01": 3, "1984-03-09": 1} {
		wantTap(t, grid(t, views...), `set "Date" to "`+date+`"`, cell)
	}
}

func TestAnOddHourLiesBetweenTheMarksOfADialThatHasOnlyEvenOnes(t *testing.T) {
	s := grid(t, `text="10" resource-id="material_hour_tv"`, `text="30" resource-id="material_minute_tv"`, `text="18"`, "", `text="20"`)
	wantTap(t, s, `set "Alarm" to "19:30"`, 3)
}

func TestAPickerInTypingModeIsSwitchedToItsDial(t *testing.T) {
	for _, id := range []string{"toggle_mode", "material_timepicker_mode_button"} {
		s := grid(t, `class="EditText" text="7"`, `class="EditText" text="00"`, `class="Spinner" text="AM"`, `clickable="true" resource-id="`+id+`"`)
		wantTap(t, s, `set "Alarm" to "18:45"`, 3)
	}
}

func TestMaterialsSliderIsReadFromItsThumb(t *testing.T) {
	s, err := perception.Parse([]byte(`<hierarchy><node bounds="[0,0][1000,2000]">
		<node class="android.widget.TextView" text="Volume" bounds="[0,100][200,200]"/>
		<node class="android.widget.SeekBar" bounds="[200,100][1000,200]">
			<node class="android.widget.SeekBar" content-desc="Value, 50" bounds="[550,100][650,200]"/>
		</node></node></hierarchy>`))
	if err != nil {
		t.Fatal(err)
	}
	if move, err := groundOn(t, s, lowlevel.Subgoal{Text: `set "Volume" to 50`}); err != nil || !move.Last || move.Action != nil {
		t.Errorf("it is at 50, yet got %+v, %v", move, err)
	}
	if move, err := groundOn(t, s, lowlevel.Subgoal{Text: `set "Volume" to 25`}); err != nil || move.Action == nil || move.Action.At.X >= 550 {
		t.Errorf("got %+v, %v; want a tap left of the thumb", move.Action, err)
	}
}
