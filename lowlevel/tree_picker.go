package lowlevel

import (
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/when"
	"github.com/tapir/tapir/perception"
)

// picker returns the editor for a time or a date picker on the screen, if the
// value is of its kind. It knows Android's own and Material's by their ids.
func (g grounding) picker() editor {
	wheels := keep(g.screen.Elements, isWheel)
	if t, ok := when.ParseTime(g.Text); ok {
		hour, hasHour := withID(g.screen, "hours", "material_hour_tv")
		minute, hasMinute := withID(g.screen, "minutes", "material_minute_tv")
		mode, hasMode := withID(g.screen, "toggle_mode", "material_timepicker_mode_button")
		switch {
		case len(wheels) >= 2:
			return func() (Move, error) { return g.timeWheels(wheels, t) }
		case hasHour && hasMinute:
			return func() (Move, error) { return g.dial(hour, minute, t) }
		case hasMode:
			return func() (Move, error) { return inTurn(func() (Move, error) { return g.showDial(mode) }) }
		}
	}
	if d, ok := when.ParseDate(g.Text); ok {
		_, hasYear := withID(g.screen, "date_picker_header_year", "month_navigation_fragment_toggle")
		switch {
		case len(wheels) == 3:
			return func() (Move, error) { return g.dateWheels(wheels, d) }
		case hasYear || len(g.days()) >= 28:
			return func() (Move, error) { return g.calendar(d) }
		}
	}
	return nil
}

// inTurn works each editor until it is right.
func inTurn(editors ...editor) (Move, error) {
	for _, edit := range editors {
		if move, err := edit(); err != nil || !move.Last {
			move.Target = perception.Selector{} // a part of a picker is not the step's target
			return move, err
		}
	}
	return Move{Last: true}, nil
}

func (g grounding) spinner(e perception.Element, want string, period int) editor {
	return func() (Move, error) { return g.spin(e, want, period) }
}

// timeWheels sets the minute first and the half of the day last, since a wheel that wraps carries into the next.
func (g grounding) timeWheels(wheels []perception.Element, t when.Time) (Move, error) {
	numeric := keep(wheels, func(e perception.Element) bool { _, ok := numberIn(e.Value); return ok })
	half, twelve := firstOf(keep(wheels, func(e perception.Element) bool { return isHalfOfDay(e.Value) }))
	if len(numeric) != 2 || len(wheels) > 2 && !twelve {
		return Move{}, unresolvedf("these wheels are not an hour and a minute")
	}
	minutes := g.spinner(numeric[1], strconv.Itoa(t.Minute), 60)
	if !twelve {
		return inTurn(minutes, g.spinner(numeric[0], strconv.Itoa(t.Hour), 24))
	}
	return inTurn(minutes, g.spinner(numeric[0], strconv.Itoa(t.Hour12()), 12), g.spinner(half, t.Half(), 0))
}

func isHalfOfDay(text string) bool { return sameWords(text, "am") || sameWords(text, "pm") }

func (g grounding) dateWheels(wheels []perception.Element, d when.Date) (Move, error) {
	var year, month, day editor
	for _, e := range wheels {
		n, _ := numberIn(e.Value)
		if _, named := when.ParseMonth(e.Value); named {
			month = g.spinner(e, d.Month.String(), 0)
		} else if n > 31 {
			year = g.spinner(e, strconv.Itoa(d.Year), 0)
		} else {
			day = g.spinner(e, strconv.Itoa(d.Day), 0)
		}
	}
	if year == nil || month == nil || day == nil {
		return Move{}, unresolvedf("these wheels are not a day, a named month and a year")
	}
	return inTurn(year, month, day)
}

// showDial leaves a picker's typing mode, whose fields differ with every version.
func (g grounding) showDial(mode perception.Element) (Move, error) {
	if slices.ContainsFunc(g.triesOf(Tap), func(t Try) bool { return hit(t).ID == mode.ID }) {
		return Move{}, unresolvedf("the time picker shows no dial")
	}
	return g.aim(mode, Action{Verb: Tap}, false)
}

func shownNumber(e perception.Element) int {
	n, ok := numberIn(e.Value + " " + e.Label)
	if !ok {
		return -1
	}
	return int(n)
}

func (g grounding) dial(hour, minute perception.Element, t when.Time) (Move, error) {
	name := strings.ToLower(t.Half())
	half, twelve := firstOf(keep(g.screen.Elements, func(e perception.Element) bool {
		return sameWords(e.Title(), name) || e.ID == name+"_label" || e.ID == "material_clock_period_"+name+"_button"
	}))
	wantHour := t.Hour
	if twelve {
		wantHour = t.Hour12()
	}
	var marks []perception.Element
	for _, e := range g.screen.Elements {
		if e.N > max(hour.N, minute.N) && shownNumber(e) >= 0 && e.Role != perception.Picker {
			marks = append(marks, e)
		}
	}
	ofMinutes := slices.ContainsFunc(marks, func(e perception.Element) bool { return shownNumber(e) > 24 })
	part := func(header perception.Element, want int, showing bool) editor {
		return func() (Move, error) {
			switch {
			case shownNumber(header) == want:
				return Move{Last: true}, nil
			case len(g.tried) > 12:
				return Move{}, failf("the dial didn't reach %s", quoted(g.Text))
			case !showing:
				return g.aim(header, Action{Verb: Tap}, false)
			}
			return g.touchDial(marks, want, header.ID, ofMinutes)
		}
	}
	return inTurn(part(hour, wantHour, !ofMinutes), part(minute, t.Minute, ofMinutes), func() (Move, error) {
		switch tapped := len(g.tried) > 0 && g.tried[len(g.tried)-1].Action.At == half.Point; {
		case !twelve || half.Checked || half.Selected:
			return Move{Last: true}, nil
		case tapped:
			return Move{}, failf("the picker doesn't show %s as chosen", t.Half())
		}
		return g.aim(half, Action{Verb: Tap}, false)
	})
}

// touchDial touches a number on the dial, or the place between two of its marks.
func (g grounding) touchDial(marks []perception.Element, want int, headerID string, ofMinutes bool) (Move, error) {
	mark := func(n int) (perception.Element, bool) {
		return firstOf(keep(marks, func(e perception.Element) bool { return shownNumber(e) == n }))
	}
	if e, ok := mark(want); ok {
		return g.aim(e, Action{Verb: Tap}, false)
	}
	if !ofMinutes { // Material's older 24-hour dial marks only the even hours
		before, hasBefore := mark(want - 1)
		after, hasAfter := mark((want + 1) % 24)
		if hasBefore && hasAfter {
			return Move{Action: &Action{Verb: Tap, At: rect.Middle(before.Bounds).Add(rect.Middle(after.Bounds)).Div(2)}}, nil
		}
	}
	top, hasTop := mark(0)
	bottom, hasBottom := mark(30)
	if !hasTop || !hasBottom {
		return Move{}, unresolvedf("the dial has no %d", want)
	}
	hub := rect.Middle(top.Bounds).Add(rect.Middle(bottom.Bounds)).Div(2)
	radius := float64(hub.Y - rect.Middle(top.Bounds).Y)
	place := func(minute float64) image.Point {
		sin, cos := math.Sincos(minute * math.Pi / 30)
		return hub.Add(image.Pt(int(math.Round(radius*sin)), -int(math.Round(radius*cos))))
	}
	// Android's dial gives the marked minutes wider slices, so each miss moves the
	// aim by half a minute. Material's lets only a drag leave the marks.
	aim, misses := float64(want), 0
	for i, t := range g.tried {
		if header, ok := withID(g.after(i), headerID); ok && hit(t).ID != headerID && t.Action.At == place(aim) {
			off := (want-shownNumber(header)+90)%60 - 30
			aim, misses = aim+math.Copysign(0.5, float64(off)), misses+1
		}
	}
	if misses >= 2 || headerID == "material_minute_tv" {
		return Move{Action: &Action{Verb: Swipe, At: place(float64(want - 5)), To: place(float64(want)), Duration: 400 * time.Millisecond}}, nil
	}
	return Move{Action: &Action{Verb: Tap, At: place(aim)}}, nil
}

// days maps the dates that a calendar shows to their cells.
func (g grounding) days() map[when.Date]perception.Element {
	days := map[when.Date]perception.Element{}
	// Material's days leave out the current year, which is then only above them.
	month, _ := withID(g.screen, "month_navigation_fragment_toggle")
	for _, e := range g.screen.Elements {
		d, ok := when.ParseDate(e.Node.Description)
		if year := shownNumber(month); !ok && year > 0 {
			d, ok = when.ParseDate(e.Node.Description + " " + strconv.Itoa(year))
		}
		// A header describes a date too, but shows more than its day.
		if ok && (e.Node.Text == "" || shownNumber(e) == d.Day && len(e.Node.Text) <= 2) {
			days[d] = e
		}
	}
	return days
}

func (g grounding) calendar(want when.Date) (Move, error) {
	days := g.days()
	if day, ok := days[want]; ok {
		switch {
		case day.Checked || day.Selected:
			return Move{Last: true}, nil
		case len(g.tried) > 0 && hit(g.tried[len(g.tried)-1]).Label == day.Label:
			return Move{}, failf("the calendar doesn't show %s as chosen", quoted(g.Text))
		}
		return g.aim(day, Action{Verb: Tap}, false)
	}
	if len(days) < 28 {
		return g.pickYear(want.Year)
	}
	months, thisYear := 0, 0
	for d := range days {
		if d.Day == 15 {
			months, thisYear = (want.Year-d.Year)*12+int(want.Month-d.Month), d.Year
		}
	}
	header, hasHeader := withID(g.screen, "date_picker_header_year", "month_navigation_fragment_toggle")
	if hasHeader && thisYear != want.Year && max(months, -months) > 6 {
		return g.aim(header, Action{Verb: Tap}, false)
	}
	arrow, ok := withID(g.screen, "next", "month_navigation_next")
	if months < 0 {
		arrow, ok = withID(g.screen, "prev", "month_navigation_previous")
	}
	if !ok || months == 0 {
		return Move{}, unresolvedf("the calendar doesn't go to %s", quoted(g.Text))
	}
	return g.aim(arrow, Action{Verb: Tap}, false)
}

func (g grounding) pickYear(year int) (Move, error) {
	list, ok := mainList(g.screen)
	years := keep(g.screen.Elements, func(e perception.Element) bool {
		return ok && e.Node.Within(list.Node) && len(fold.Text(e.Title())) == 4 && shownNumber(e) > 0
	})
	if e, ok := firstOf(keep(years, func(e perception.Element) bool { return shownNumber(e) == year })); ok {
		return g.aim(e, Action{Verb: Tap}, false)
	}
	if len(years) > 0 {
		later := year > shownNumber(years[0])
		if ahead, back := g.progress(list); later && !ahead.reached || !later && !back.reached {
			return g.scrollPage(list, later, searchStride()), nil
		}
	}
	return Move{}, unresolvedf("the calendar has no year %d", year)
}
