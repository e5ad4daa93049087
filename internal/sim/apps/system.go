package apps

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/view"
)

// Crash ends the app in front, and has the system say so.
func (p *Phone) Crash() {
	p.Edit(func(s *State) {
		pkg := p.front().pkg
		p.stop(pkg)
		s.UI.Overlay = &Page{Name: "crash", Arg: pkg}
		p.crashes = append(p.crashes, display.Crash{Package: pkg, At: time.Now()})
	})
}

// Crashes lists those so far, the oldest first.
func (p *Phone) Crashes() []display.Crash {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.crashes)
}

// Hang puts the "isn't responding" dialog over the app in front.
func (p *Phone) Hang() {
	p.Edit(func(s *State) { s.UI.Overlay = &Page{Name: "hang", Arg: p.front().pkg} })
}

// Ring covers the screen with an incoming call.
func (p *Phone) Ring(from string) {
	p.Edit(func(s *State) { s.UI.Overlay, s.UI.Asleep = &Page{Name: "ring", Arg: from}, false })
}

// systemWindow is what the system has put over the apps, if anything, and its title.
func (p *Phone) systemWindow() (string, func(*screen) *view.Node) {
	ui := p.state.UI
	switch over := cmp.Or(ui.Overlay, &Page{}); {
	case over.Name == "crash":
		return "Application Error: " + over.Arg, failure
	case over.Name == "hang":
		return "Application Not Responding: " + over.Arg, failure
	case over.Name == "ring" || over.Name == "call":
		return PhoneApp + "/com.android.incallui.InCallActivity", inCall
	case over.Name == "copies":
		return p.options.Clone.Chooser + "/.ResolverActivity", copyChooser
	case over.Name == "pin":
		return "NotificationShade", pinPad
	case ui.Locked:
		return "NotificationShade", lockScreen
	case ui.Shade:
		return "NotificationShade", shade
	}
	return "", nil
}

func (s *screen) dismiss() { s.UI.Overlay = nil }

func (s *screen) start(action, data string) {
	s.phone.resolve(display.Intent{Action: action, Data: data})
}

func (s *screen) browse(address string) { s.start(actionView, address) }

func failure(s *screen) *view.Node {
	hung, title := s.page.Name == "hang", " keeps stopping"
	if hung {
		title = " isn't responding"
	}
	option := func(label, id string, do func()) *view.Node {
		n := textButton(label, do).Named("android:id/" + id)
		n.Align = 0
		return n
	}
	s.overPkg = "android"
	s.over = floating(view.Text(cmp.Or(s.phone.app(s.page.Arg).label, "Launcher")+title, 20).Named("android:id/alertTitle").Padded(12, 4),
		option("Close app", "aerr_close", func() {
			s.phone.stop(s.page.Arg)
			s.dismiss()
		}),
		view.If(hung, option("Wait", "aerr_wait", s.dismiss)))
	return nil
}

func (s *screen) call(number string) {
	s.record(Called, number, "", 0)
	s.UI.Overlay = &Page{Name: "call", Arg: number}
}

func inCall(s *screen) *view.Node {
	s.app.pkg, s.backdrop = PhoneApp, wallpaper
	control := func(desc string, fill view.Color, do func()) *view.Node {
		return view.Layers(badge("phone", fill, 72).As("ImageButton").Described(desc).At(0.5, 0).Tap(do)).Grow()
	}
	status, controls := "Calling…", view.Row(control("End call", 0xffd93025, s.dismiss))
	if s.page.Name == "ring" {
		status = "Incoming call"
		controls = view.Row(control("Decline", 0xffd93025, s.dismiss), control("Answer", 0xff1e8e3e, func() { s.call(s.page.Arg) }))
	}
	return view.Column(
		view.Text(status, 16).Centred().Inked(view.White).Named("contactgrid_status_text"),
		view.Text(s.page.Arg, 32).Centred().Inked(view.White).Named("contactgrid_contact_name"),
		view.Space(), controls).Spaced(8).Padded(20, 60)
}

func wallpaper(c view.Canvas) { c.Gradient(0xff16305e, 0xff2f7480) }

func (s *screen) barInk() view.Color {
	if s.backdrop != nil {
		return view.White
	}
	return view.Ink
}

// handle is the gesture bar at the foot of the screen.
func handle(ink view.Color) *view.Node {
	return &view.Node{Silent: true, H: navHeight, Y: 1, Draw: func(c view.Canvas) { c.Box(c.W/2-54, 10, 108, 4, 2, ink) }}
}

func (s *screen) statusBar() *view.Node {
	ink, set := s.barInk(), s.Settings
	sign := func(name, desc string) *view.Node { return icon(name, ink).Sized(17, 17).Described(desc) }
	return view.Row(
		bold(s.phone.now.Format(strings.TrimSuffix(s.clock(), " PM")), 14).Inked(ink).Named("clock"),
		view.If(len(s.Notifications) > 0, sign("bell", "Notifications")),
		view.Space(),
		view.If(set.Bluetooth, sign("bluetooth", "Bluetooth on.")),
		view.If(set.WiFi, sign("wifi", "Wifi signal full.")),
		sign("battery", fmt.Sprintf("Battery %d percent.", set.Battery)),
		view.If(set.BatteryPercent, view.Text(fmt.Sprintf("%d%%", set.Battery), 13).Inked(ink)),
	).Named("status_bar").Sized(0, statusHeight).Spaced(6).Padded(20, 0)
}

func (p *Phone) unlock() {
	if p.state.Settings.PIN == "" {
		p.state.UI.Locked = false
	} else {
		p.state.UI.Overlay = &Page{Name: "pin", Focus: "pinEntry"}
	}
}

// onSwipeUp makes a node take upward swipes.
func onSwipeUp(n *view.Node, do func()) *view.Node {
	n.OnTouch = func(t view.Touch) bool {
		if !t.Sideways() && t.Y0-t.Y1 > 60 {
			do()
		}
		return !t.Tap
	}
	return n
}

// onSwipeAway makes a row take a sideways swipe, and act on one of over a third of its width.
func onSwipeAway(n *view.Node, do func()) *view.Node {
	n.OnTouch = func(t view.Touch) bool {
		if t.Sideways() && math.Abs(t.X1-t.X0) > t.W/3 {
			do()
		}
		return t.Sideways()
	}
	return n
}

func lockScreen(s *screen) *view.Node {
	s.backdrop = wallpaper
	return onSwipeUp(view.Column(
		view.Text(s.phone.now.Format(strings.TrimSuffix(s.clock(), " PM")), 80).Centred().Inked(view.White).Named("lockscreen_clock_view"),
		view.Text(s.phone.now.Format("Mon, Jan 2"), 18).Centred().Inked(view.White),
		view.Space(),
		icon("lock", view.White).At(0.5, 0).Named("lock_icon").Described("Device locked"),
		view.Text("Swipe up to open", 15).Centred().Inked(view.White).Named("keyguard_indication_text"),
	).Named("keyguard_root_view").Spaced(10).Padded(20, 50), s.phone.unlock)
}

func pinPad(s *screen) *view.Node {
	entry := s.field("pinEntry", "").Described("PIN area").Centred()
	entry.Password, entry.OnTap = true, nil
	entry.OnEnter = func() {
		if s.get("pinEntry") == s.Settings.PIN {
			s.UI.Locked, s.UI.Overlay = false, nil
		}
		s.set("pinEntry", "")
	}
	return view.Column(view.Text("Enter your PIN", 20).Centred(), entry, view.Space(), s.keypad("pinEntry"),
		button("Enter", entry.OnEnter).Named("key_enter")).Named("keyguard_pin_view").Spaced(14).Padded(40, 20)
}

// keypad adds digits to a form value.
func (s *screen) keypad(key string) *view.Node {
	pad := view.Column().Spaced(8)
	for _, digits := range []string{"123", "456", "789", "*0#"} {
		line := view.Row().Spaced(8)
		for digit := range strings.SplitSeq(digits, "") {
			line.Add(view.Text(digit, 26).As("Button").Centred().Grow().Sized(0, 56).Filled(view.Card, 28).Tap(func() {
				s.set(key, s.get(key)+digit)
				s.page.Cursor = len(s.get(key))
			}))
		}
		pad.Add(line)
	}
	return pad
}

func shade(s *screen) *view.Node {
	tile := func(label string, on *bool) *view.Node {
		n := tonalButton(label, func() { *on = !*on }).Filled(view.Raised, 24)
		if *on {
			n = button(label, n.OnTap)
		}
		n.Checkable, n.Checked = true, *on
		return n.As("Switch").Grow().Sized(0, 60)
	}
	set := &s.Settings
	panel := view.Column(
		view.Row(tile("Wi-Fi", &set.WiFi), tile("Bluetooth", &set.Bluetooth)).Spaced(8),
		view.Row(tile("Do Not Disturb", &set.DoNotDisturb), tile("Airplane mode", &set.Airplane)).Spaced(8))
	for i, note := range s.Notifications {
		from := s.phone.app(note.Package)
		remove := func() { s.Notifications = slices.Delete(s.Notifications, i, i+1) }
		panel.Add(onSwipeAway(row(badge(from.icon, from.color, 36), note.Title, note.Text, nil, func() {
			remove()
			s.phone.launch(from.pkg)
		}), remove).Named("expandableNotificationRow").Filled(view.Card, 24))
	}
	notices := s.noticeRows()
	if panel.Add(notices...); len(s.Notifications)+len(notices) == 0 {
		panel.Add(muted("No notifications").Centred().Padded(0, 30))
	} else {
		panel.Add(textButton("Clear all", func() { s.Notifications, s.UI.Shade = nil, false }).Sized(view.Wrap, 48).At(1, 0))
	}
	return onSwipeUp(panel.Named("notification_panel").Spaced(8).Padded(14, 14), s.phone.back)
}
