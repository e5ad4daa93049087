package apps

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/view"
)

func clock() *app {
	return &app{label: "Clock", pkg: ClockApp, activity: ".DeskClock", icon: "clock", color: 0xff3f6fd8,
		pages: pages{"": clockTabs, "alarm": alarmDetails}, accept: clockIntent}
}

func clockIntent(s *screen, intent display.Intent) bool {
	extra := func(name string) string { return intent.Extras["android.intent.extra.alarm."+name] }
	switch intent.Action {
	case "android.intent.action.SET_ALARM":
		hour, minute := atoi(extra("HOUR")), atoi(extra("MINUTES"))
		if extra("HOUR") != "" && hour >= 0 && hour < 24 && minute >= 0 && minute < 60 {
			s.Alarms = append(s.Alarms, Alarm{hour, minute, extra("MESSAGE"), true})
		}
	case "android.intent.action.SET_TIMER":
		s.set("tab", "Timer")
		if length := atoi(extra("LENGTH")); length > 0 && length <= 24*60*60 {
			s.Timer = length
		}
	case "android.intent.action.SHOW_ALARMS":
	default:
		return false
	}
	return true
}

// tabs is a bottom navigation bar, given pairs of label and icon. It returns the chosen label too.
func (s *screen) tabs(pairs ...string) (*view.Node, string) {
	current := cmp.Or(s.get("tab"), pairs[0])
	bar := view.Row().Named("bottom_navigation").Filled(view.Card, 0)
	for pair := range slices.Chunk(pairs, 2) {
		pill := view.Layers(icon(pair[1], view.Ink).At(0.5, 0.5)).Sized(64, 32).At(0.5, 0)
		label := view.Text(pair[0], 13).Centred().Named("navigation_bar_item_label")
		tab := view.Column(pill, label).As("FrameLayout").Described(pair[0]).Grow().Spaced(4).Padded(0, 10)
		// Material's chosen tab is selected, and no longer clickable.
		if pair[0] == current {
			tab.Selected, label.Selected = true, true
			pill.Filled(view.Tonal, 16)
		} else {
			tab.Tap(func() { s.set("tab", pair[0]) })
		}
		bar.Add(tab)
	}
	return bar, current
}

func clockTabs(s *screen) *view.Node {
	bar, tab := s.tabs("Alarm", "bell", "Clock", "globe", "Timer", "clock")
	body := map[string]func(*screen) *view.Node{"Clock": worldClock, "Timer": timer}[tab]
	if body == nil {
		body = alarms
	}
	menu := s.overflow(s.menuItem("Date & time", func() { s.start("android.settings.DATE_SETTINGS", "") }),
		s.menuItem("Help", func() { s.browse("https://example.com/clock-help") }))
	return view.Column(s.scaffold(tab, body(s), menu).Grow(), bar)
}

func (s *screen) alarmTime(a Alarm) string {
	return time.Date(0, 1, 1, a.Hour, a.Minute, 0, 0, time.UTC).Format(s.clock())
}

func alarms(s *screen) *view.Node {
	var cards []*view.Node
	for i, alarm := range s.Alarms {
		texts := view.Column(view.Text(s.alarmTime(alarm), 36).Named("digital_clock"), view.If(alarm.Label != "", muted(alarm.Label).Named("label")))
		onOff := switchWidget(alarm.On).Named("onoff").Tap(func() { s.Alarms[i].On = !alarm.On })
		cards = append(cards, view.Row(texts.Grow(), onOff).Named("alarm_item").Padded(20, 16).Filled(view.Card, 24).Tap(s.to("alarm", strconv.Itoa(i))))
	}
	return withFab(s.list(cards...).Spaced(10).Padded(16, 4), "add", "Add alarm", s.timePicker((s.phone.now.Hour()+1)%24, 0, func(hour, minute int) {
		s.Alarms = append(s.Alarms, Alarm{Hour: hour, Minute: minute, On: true})
	}))
}

// missing is the page of something that has been removed meanwhile.
func missing(s *screen) *view.Node { return s.scaffold("", muted("This is no longer here").Centred()) }

func alarmDetails(s *screen) *view.Node {
	i := atoi(s.page.Arg)
	if i >= len(s.Alarms) {
		return missing(s)
	}
	alarm := &s.Alarms[i]
	return s.scaffold("Edit alarm", s.list(
		item("Time", s.alarmTime(*alarm), s.timePicker(alarm.Hour, alarm.Minute, func(hour, minute int) { alarm.Hour, alarm.Minute = hour, minute })),
		item("Label", alarm.Label, s.prompt("Label", &alarm.Label)),
		row(icon("trash", view.Muted), "Delete", "", nil, func() {
			s.record(Deleted, "alarm "+s.alarmTime(*alarm), alarm.Label, 0)
			s.Alarms = slices.Delete(s.Alarms, i, i+1)
			s.phone.pop()
		})))
}

func worldClock(s *screen) *view.Node {
	return s.form(view.Text(s.phone.now.Format(s.clock()), 56).Centred().Named("digital_clock"), muted(s.phone.now.Format("Mon, Jan 2")).Centred().Named("date"))
}

// timer doesn't count down, so that its page can be dumped.
func timer(s *screen) *view.Node {
	if s.Timer > 0 {
		length := fmt.Sprintf("%d:%02d:%02d", s.Timer/3600, s.Timer/60%60, s.Timer%60)
		return s.form(muted("Timer running").Centred(), view.Text(length, 56).Centred().Named("timer_time_text"), tonalButton("Stop", func() { s.Timer = 0 }))
	}
	length := s.number("hours")*3600 + s.number("minutes")*60 + s.number("seconds")
	return s.form(view.Row(s.wheel("hours", "Hours", 24), s.wheel("minutes", "Minutes", 60), s.wheel("seconds", "Seconds", 60)).Spaced(16).Padded(16, 24),
		enabledIf(length > 0, button("Start", func() { s.Timer = length })))
}
