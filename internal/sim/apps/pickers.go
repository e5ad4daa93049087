package apps

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/tapir/tapir/internal/sim/view"
)

// wheel is a NumberPicker for a form value from 0 to count-1, which wraps around.
func (s *screen) wheel(key, caption string, count int) *view.Node {
	const notch = 56
	at := func(steps int) int { return ((s.number(key)+steps)%count + count) % count }
	turn := func(steps int) { s.setNumber(key, at(steps)) }
	neighbour := func(steps int) *view.Node {
		return view.Text(fmt.Sprintf("%02d", at(steps)), 18).As("Button").Centred().Inked(view.Outline).Sized(0, notch).Tap(func() { turn(steps) })
	}
	current := view.Text(fmt.Sprintf("%02d", at(0)), 26).As("EditText").Named("android:id/numberpicker_input").Centred().Sized(0, notch)
	current.Clickable = true
	n := view.Column(neighbour(-1), current.Filled(view.Tonal, 12), neighbour(1)).As("NumberPicker").Named(key)
	n.Scrollable = true
	n.OnTouch = func(t view.Touch) bool {
		turn(int(math.Round((t.Y0 - t.Y1) / notch)))
		return true
	}
	return view.Column(muted(caption).Centred(), n).Grow()
}

// timePicker returns a handler that opens Android's TimePickerDialog.
func (s *screen) timePicker(hour, minute int, pick func(hour, minute int)) func() {
	open := s.dialog("time", func() *view.Node {
		typing, face, mode := s.get("mode") == "text", s.dial(), "text"
		desc := "Switch to text input mode for the time input."
		if typing {
			face, mode, desc = s.typedTime(), "hours", "Switch to clock mode for the time input."
		}
		hour, minute, valid := s.pickedTime()
		dialog := s.alert("", view.Column(view.If(!typing, s.timeHeader()), face).As("TimePicker").Named("android:id/timePicker").Spaced(12),
			"OK", func() { pick(hour, minute) })
		dialog.Walk(func(n *view.Node) {
			switch n.ID {
			case "android:id/button1":
				n.Disabled = !valid
			case "android:id/buttonPanel":
				toggle := iconButton("keyboard", desc, func() {
					s.holdTime(hour, minute)
					s.set("mode", mode)
					s.page.Focus, s.UI.Keyboard = "", false
				})
				n.Kids = append([]*view.Node{toggle.Named("android:id/toggle_mode")}, n.Kids...)
			}
		})
		return dialog
	})
	return func() {
		open()
		s.holdTime(hour, minute)
		s.set("mode", "hours")
	}
}

const hourKey, minuteKey = "android:id/input_hour", "android:id/input_minute"

func (s *screen) holdTime(hour, minute int) {
	s.set("half", [...]string{"AM", "PM"}[hour/12%2])
	s.setNumber(hourKey, (hour+11)%12+1)
	s.set(minuteKey, fmt.Sprintf("%02d", minute%60))
}

func (s *screen) pickedTime() (hour, minute int, valid bool) {
	hour, hourErr := strconv.Atoi(s.get(hourKey))
	minute, minuteErr := strconv.Atoi(s.get(minuteKey))
	if hourErr != nil || minuteErr != nil || hour < 1 || hour > 12 || minute < 0 || minute > 59 {
		return 0, 0, false
	}
	if hour %= 12; s.get("half") == "PM" {
		hour += 12
	}
	return hour, minute, true
}

func (s *screen) halfOfDay() *view.Node {
	half := func(label, id string) *view.Node {
		n := bold(label, 16).As("RadioButton").Named(id).Centred().Sized(52, 38).Filled(view.Raised, 8)
		if n.Checkable, n.Checked = true, s.get("half") == label; n.Checked {
			n.Fill = view.Tonal
		}
		return n.Tap(func() { s.set("half", label) })
	}
	return view.Column(half("AM", "android:id/am_label"), half("PM", "android:id/pm_label")).As("RadioGroup").Named("android:id/ampm_layout").Spaced(4)
}

func (s *screen) timeHeader() *view.Node {
	part := func(mode, key string) *view.Node {
		n := view.Text(s.get(key), 50).Named("android:id/"+mode).Described(s.get(key)).Centred().Grow().Sized(0, 80).Filled(view.Raised, 8)
		if n.Selected = s.get("mode") == mode; n.Selected {
			n.Fill = view.Tonal
		}
		return n.Tap(func() { s.set("mode", mode) })
	}
	return view.Row(part("hours", hourKey), view.Text(":", 50).Named("android:id/separator"), part("minutes", minuteKey), s.halfOfDay()).
		As("RelativeLayout").Named("android:id/time_header").Spaced(8)
}

func (s *screen) typedTime() *view.Node {
	part := func(key, label, id string) *view.Node {
		field := s.field(key, "").Centred()
		field.MaxLength = 2
		return view.Column(field, muted(label).Named(id)).Grow()
	}
	return view.Column(bold("Type in time", 16).Named("android:id/top_label"),
		view.Row(part(hourKey, "hour", "android:id/label_hour"), part(minuteKey, "minute", "android:id/label_minute"), s.halfOfDay()).Spaced(10)).Spaced(12)
}

// dial is the clock face. Like Android's, it lists every fifth minute and the
// chosen one, and a touch near a fifth minute snaps to it.
func (s *screen) dial() *view.Node {
	const size, knob = 256, 40
	minutes := s.get("mode") == "minutes"
	count, chosen := 12, s.number(hourKey)%12
	if minutes {
		count, chosen = 60, s.number(minuteKey)
	}
	choose := func(value int) {
		if s.set("mode", "minutes"); minutes {
			s.set(minuteKey, fmt.Sprintf("%02d", value))
		} else {
			s.setNumber(hourKey, (value+11)%12+1)
		}
	}
	place := func(value int) (x, y float64) {
		sin, cos := math.Sincos(2 * math.Pi * float64(value) / float64(count))
		return 0.5 + 0.47*sin, 0.5 - 0.47*cos
	}
	face := view.Layers().As("android.view.View").Named("android:id/radial_picker").Sized(size, size).At(0.5, 0).Filled(view.Raised, size)
	face.Draw = func(c view.Canvas) {
		x, y := place(chosen)
		x, y = knob/2+x*(size-knob), knob/2+y*(size-knob)
		c.Line(size/2, size/2, x, y, 2, view.Primary)
		c.Disc(size/2, size/2, 4, view.Primary)
		c.Disc(x, y, knob/2, view.Primary)
	}
	for value := range count {
		numbered, name, shown := value%(count/12) == 0, strconv.Itoa(value), fmt.Sprintf("%02d", value)
		if !minutes {
			name = strconv.Itoa((value+11)%12 + 1)
			shown = name
		}
		if !numbered && value != chosen {
			continue
		}
		digits := view.Text(shown, 16).Centred()
		if digits.Silent, digits.Virtual = true, !numbered; value == chosen {
			digits.Ink = view.OnPrimary
		}
		mark := view.Layers(digits).As("android.widget.RadialTimePickerView$RadialPickerTouchHelper").Described(name).Sized(knob, knob).At(place(value))
		mark.Clickable, mark.Selected = true, value == chosen
		face.Add(mark)
	}
	face.OnTouch = func(t view.Touch) bool {
		exact := math.Mod(math.Atan2(t.X1-size/2, size/2-t.Y1)/(2*math.Pi)+1, 1) * float64(count)
		if fifth := 5 * math.Round(exact/5); minutes && math.Abs(exact-fifth) < 0.9 {
			exact = fifth
		}
		choose(int(math.Round(exact)) % count)
		return true
	}
	return face
}

// datePicker returns a handler that opens Android's DatePickerDialog for a form value.
func (s *screen) datePicker(key string) func() {
	day := func(key string) time.Time {
		if at, err := time.Parse(time.DateOnly, s.get(key)); err == nil {
			return at
		}
		year, month, day := s.phone.now.Date()
		return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	}
	choose := func(at time.Time) {
		s.set("picked", at.Format(time.DateOnly))
		s.set("month", at.AddDate(0, 0, 1-at.Day()).Format(time.DateOnly))
		s.set("mode", "days")
	}
	open := s.dialog("date", func() *view.Node {
		picked := day("picked")
		body := s.monthView(day("month"), picked, choose)
		if s.get("mode") == "years" {
			body = s.yearList(picked, choose)
		}
		year := bold(picked.Format("2006"), 16).Named("android:id/date_picker_header_year").Sized(view.Wrap, 32).Tap(func() {
			s.set("mode", "years")
			s.scrolling("android:id/date_picker_year_picker").Scroll.Set(max(0, picked.Year()-firstYear-3) * yearHeight)
		})
		date := view.Text(picked.Format("Mon, Jan 2"), 30).Named("android:id/date_picker_header_date").Tap(func() { s.set("mode", "days") })
		return s.alert("", view.Column(year, date, body).As("DatePicker").Named("android:id/datePicker"),
			"OK", func() { s.set(key, s.get("picked")) })
	})
	return func() {
		open()
		choose(day(key))
	}
}

const firstYear, lastYear, yearHeight = 1900, 2100, 48

func (s *screen) yearList(picked time.Time, choose func(time.Time)) *view.Node {
	list := s.scrolling("android:id/date_picker_year_picker").As("ListView").Sized(0, 7*yearHeight)
	for year := firstYear; year <= lastYear; year++ {
		n := view.Text(strconv.Itoa(year), 17).Named("android:id/text1").Centred().Sized(0, yearHeight)
		if n.Selected = year == picked.Year(); n.Selected {
			n.Filled(view.Tonal, 24)
		}
		list.Add(n.Tap(func() { choose(picked.AddDate(year-picked.Year(), 0, 0)) }))
	}
	return list
}

// monthView paints the month's name without reporting it: the tree has it only in each day's description.
func (s *screen) monthView(first, picked time.Time, choose func(time.Time)) *view.Node {
	turn := func(months int) func() {
		return func() { s.set("month", first.AddDate(0, months, 0).Format(time.DateOnly)) }
	}
	name := bold(first.Format("January 2006"), 15).Centred().Grow()
	name.Silent = true
	days := view.Layers().As("android.view.View").Named("android:id/month_view").Sized(7*42, 7*42).At(0.5, 0)
	for column, initial := range "SMTWTFS" {
		n := muted(string(initial)).Centred().Sized(42, 42).At(float64(column)/6, 0)
		n.Silent = true
		days.Add(n)
	}
	for at := first; at.Month() == first.Month(); at = at.AddDate(0, 0, 1) {
		cell := int(first.Weekday()) + at.Day() - 1
		n := view.Text(strconv.Itoa(at.Day()), 15).As("android.view.View").Described(at.Format("02 January 2006")).Centred()
		if n.Checked = at.Equal(picked); n.Checked {
			n.Inked(view.OnPrimary).Filled(view.Primary, 21)
		}
		days.Add(n.Sized(42, 42).At(float64(cell%7)/6, float64(1+cell/7)/6).Tap(func() { choose(at) }))
	}
	days.OnTouch = func(t view.Touch) bool {
		if t.Sideways() {
			turn(int(math.Copysign(1, t.X0-t.X1)))()
		}
		return t.Sideways()
	}
	return view.Column(view.Row(
		iconButton("left", "Previous month", turn(-1)).Named("android:id/prev"), name,
		iconButton("right", "Next month", turn(1)).Named("android:id/next")), days)
}
