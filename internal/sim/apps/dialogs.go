package apps

import (
	"slices"

	"github.com/tapir/tapir/internal/sim/view"
)

const (
	menuKey              = "menu" // marks a window that doesn't dim the page
	permissionController = "com.android.permissioncontroller"
)

func floating(kids ...*view.Node) *view.Node {
	panel := view.Column(kids...).Named("android:id/parentPanel").Spaced(12).Padded(20, 18)
	return view.Layers(panel).Sized(344, view.Wrap).At(0.5, 0.5).Filled(view.Card, 28)
}

// alert is an AlertDialog. Without ok it can only be cancelled.
func (s *screen) alert(title string, body *view.Node, ok string, do func()) *view.Node {
	buttons := view.Row(view.Space(),
		textButton("Cancel", s.closing(nil)).Named("android:id/button2"),
		view.If(ok != "", textButton(ok, s.closing(do)).Named("android:id/button1")))
	heading := view.If(title != "", view.Text(title, 22).Named("android:id/alertTitle").Padded(4, 4))
	return floating(s.scrolling("android:id/scrollView", view.Column(heading, body, buttons.Named("android:id/buttonPanel")).Spaced(12)))
}

func message(text string) *view.Node {
	return view.Text(text, 15).Inked(view.Muted).Named("android:id/message").Padded(4, 0)
}

// confirm returns a handler that asks before it does something.
func (s *screen) confirm(title, text, ok string, do func()) func() {
	return s.dialog(title, func() *view.Node { return s.alert(title, message(text), ok, do) })
}

// prompt returns a handler that asks for a new text.
func (s *screen) prompt(title string, value *string) func() {
	open := s.dialog(title, func() *view.Node {
		return s.alert(title, s.field("android:id/edit", title), "OK", func() { *value = s.get("android:id/edit") })
	})
	return func() {
		open()
		s.set("android:id/edit", *value)
		s.focus("android:id/edit")
	}
}

// choice is a preference that opens a list of radio buttons.
func (s *screen) choice(title string, value *string, options ...string) *view.Node {
	return item(title, *value, s.dialog(title, func() *view.Node {
		list := view.Column().As("ListView").Named("select_dialog_listview")
		for _, option := range options {
			n := view.Text(option, 17).As("CheckedTextView").Named("android:id/text1").Sized(0, 48)
			n.Checkable, n.Checked, n.Pad.Left = true, option == *value, 44
			n.Draw = func(c view.Canvas) {
				if c.Ring(16, 24, 9, 2, view.Primary); n.Checked {
					c.Disc(16, 24, 5, view.Primary)
				}
			}
			list.Add(n.Tap(s.closing(func() { *value = option })))
		}
		return s.alert(title, list, "", nil)
	}))
}

func popUpList(x, y float64, rows ...*view.Node) *view.Node {
	n := view.Layers(view.Column(rows...).As("ListView").Padded(0, 6)).Sized(210, view.Wrap).At(x, y).Filled(view.Raised, 10)
	n.Key = menuKey
	return n
}

func (s *screen) menuItem(label string, do func()) *view.Node {
	return view.Row(view.Text(label, 16).Named("title").Grow()).Sized(0, 48).Padded(16, 0).Tap(s.closing(do))
}

// overflow is the toolbar's "More options" button, with its menu.
func (s *screen) overflow(items ...*view.Node) *view.Node {
	open := s.dialog(menuKey, func() *view.Node { return popUpList(0.98, 0.01, items...) })
	return iconButton("more", "More options", open).As("ImageView")
}

// spinner is a drop-down for a form value, which starts as the first option.
func (s *screen) spinner(key, title string, options ...string) *view.Node {
	if !slices.Contains(options, s.get(key)) {
		s.set(key, options[0])
	}
	n := view.Row(view.Text(s.get(key), 17).Named("android:id/text1")).As("Spinner").Named(key).Sized(190, 48).Padded(16, 0)
	n.Edge, n.Radius = view.Outline, 8
	n.Draw = func(c view.Canvas) { c.Icon("down", c.W-22, c.H/2, 24, view.Muted) }
	n.Tap(s.dialog(key, func() *view.Node {
		var rows []*view.Node
		for _, option := range options {
			line := view.Text(option, 17).As("CheckedTextView").Named("android:id/text1").Sized(0, 48).Padded(16, 0)
			line.Checkable, line.Checked = true, option == s.get(key)
			rows = append(rows, line.Tap(s.closing(func() { s.set(key, option) })))
		}
		return popUpList(0.92, 0.45, rows...)
	}))
	return view.Row(view.Text(title, 17).Grow(), n)
}

// permitted returns a handler that does something once the app has a permission, and has the system ask for it first.
func (s *screen) permitted(permission, question string, do func()) func() {
	if slices.Contains(s.Effects, Effect{Kind: Granted, App: s.app.pkg, To: permission}) {
		return do
	}
	return s.dialog(permission, func() *view.Node {
		s.overPkg = permissionController
		allow := s.closing(func() {
			s.record(Granted, permission, "", 0)
			do()
		})
		return floating(icon("pin", view.Primary).At(0.5, 0),
			view.Text("Allow "+s.app.label+" to "+question+"?", 19).Centred().Named("permission_message"),
			tonalButton("While using the app", allow).Named("permission_allow_foreground_only_button"),
			tonalButton("Only this time", allow).Named("permission_allow_one_time_button"),
			tonalButton("Don’t allow", s.closing(nil)).Named("permission_deny_button"))
	})
}

func (p *Phone) popUpDue() bool {
	return p.options.PopUp && p.front().label != "" && !p.state.UI.Seen[p.front().pkg]
}

func (p *Phone) dismissPopUp() {
	if p.state.UI.Seen == nil {
		p.state.UI.Seen = map[string]bool{}
	}
	p.state.UI.Seen[p.front().pkg] = true
}

func (s *screen) popUp() *view.Node {
	s.overPkg = ""
	return floating(view.Text("What’s new", 22).Named("android:id/alertTitle").Padded(4, 4),
		message("This version has a fresh look. Would you like a tour?"),
		view.Row(view.Space(),
			textButton("Not now", s.phone.dismissPopUp).Named("android:id/button2"),
			textButton("Take the tour", func() {
				s.phone.dismissPopUp()
				s.browse("https://example.com/tour")
			}).Named("android:id/button1")))
}
