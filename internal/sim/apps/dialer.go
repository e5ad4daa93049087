package apps

import (
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/view"
)

func dialer() *app {
	return &app{label: "Phone", pkg: PhoneApp, activity: ".DialtactsActivity", icon: "phone", color: 0xff1e8e3e,
		pages: pages{"": dialPad},
		accept: func(s *screen, intent display.Intent) bool {
			number, _, ok := address(intent.Data, "tel")
			if ok && intent.Action == "android.intent.action.CALL" {
				s.call(number)
				return true
			}
			s.set("digits", number)
			return ok && intent.Action == actionView || intent.Action == "android.intent.action.DIAL"
		}}
}

func dialPad(s *screen) *view.Node {
	number := s.field("digits", "Phone number").Centred()
	number.OnEnter = func() {
		if digits(s.get("digits")) != "" {
			s.call(s.get("digits"))
			s.set("digits", "")
		}
	}
	dial := badge("phone", 0xff1e8e3e, 68).As("ImageButton").Named("dialpad_floating_action_button").Described("dial").At(0.5, 0)
	return s.scaffold("Phone", s.form(number, s.keypad("digits"), dial.Tap(number.OnEnter)))
}
