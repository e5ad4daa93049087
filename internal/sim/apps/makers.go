package apps

import (
	"github.com/tapir/tapir/internal/sim/view"
)

// What makers do otherwise than stock Android.

// CloneUser is the number of the profile that holds clones.
const CloneUser = 999

// Clone describes an app's second copy.
type Clone struct {
	Package   string
	Chooser   string // the package that asks which copy to open; empty if none does
	Label     string // the copy's, in the chooser
	Preferred bool   // the copy opens unasked, or is the chooser's first entry
}

// openCloned follows a request to start the app that has a clone.
func (p *Phone) openCloned() {
	if clone := p.options.Clone; clone.Chooser != "" {
		p.state.UI.Overlay = &Page{Name: "copies"}
	} else {
		p.state.UI.InClone = clone.Preferred
	}
}

func copyChooser(s *screen) *view.Node {
	clone := s.phone.options.Clone
	entry := func(label string, inClone bool) *view.Node {
		return view.Column(view.Text(label, 15).Centred().Named("android:id/text1")).Padded(8, 30).Grow().Tap(func() {
			s.UI.Overlay, s.UI.InClone = nil, inClone
		})
	}
	first, second := entry(s.phone.app(clone.Package).label, false), entry(clone.Label, true)
	if clone.Preferred {
		first, second = second, first
	}
	s.overPkg = clone.Chooser
	s.over = floating(view.Text("Open with", 20), view.Row(first, second).Named("android:id/resolver_list"))
	return nil
}

// lightOrDark is One UI's pair of options, and the row that follows it. Neither says what they are options of.
func lightOrDark(s *screen, dark *bool) *view.Node {
	option := func(title, id string, value bool) *view.Node {
		button := &view.Node{Class: "RadioButton", ID: "radio_button", Checkable: true, Checked: *dark == value, W: 32, H: 32, X: 0.5}
		button.Draw = func(c view.Canvas) {
			if c.Ring(16, 16, 9, 2, view.Primary); button.Checked {
				c.Disc(16, 16, 5, view.Primary)
			}
		}
		return view.Column(view.Text(title, 16).Centred().Named("icon_title"), button).Named(id).Padded(8, 16).Grow().Tap(func() { *dark = value })
	}
	return view.Column(
		view.Row(option("Light", "item1", false), option("Dark", "item2", true)).Named("sec_radio_layout"),
		item("Dark mode settings", "", s.to("Dark mode settings", "")))
}

// splitRow leads to a page, and has a switch that takes its own taps.
func splitRow(s *screen, title string, on *bool) *view.Node {
	return row(nil, title, "", switchWidget(*on).Tap(func() { *on = !*on }), s.to(title, ""))
}

// switchBar heads a setting's own page, whose title is all that names it.
func switchBar(on *bool) *view.Node {
	if *on {
		return toggle("On", "", on)
	}
	return toggle("Off", "", on)
}

// addMakersPages lays Display and Bluetooth out as One UI does.
func addMakersPages(settings *app) {
	page := func(title string, rows func(*screen) []*view.Node) {
		settings.pages[title] = func(s *screen) *view.Node { return s.scaffold(title, s.ordered(rows(s)...)) }
	}
	page("Display", func(s *screen) []*view.Node {
		return []*view.Node{lightOrDark(s, &s.Settings.DarkTheme), toggle("Adaptive brightness", "", &s.Settings.AdaptiveBrightness)}
	})
	page("Dark mode settings", func(*screen) []*view.Node {
		return []*view.Node{toggle("Turn on as scheduled", "", new(bool))}
	})
	page("Connected devices", func(s *screen) []*view.Node { return []*view.Node{splitRow(s, "Bluetooth", &s.Settings.Bluetooth)} })
	page("Bluetooth", func(s *screen) []*view.Node { return []*view.Node{switchBar(&s.Settings.Bluetooth)} })
}
