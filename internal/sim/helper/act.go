package helper

import (
	"context"
	"image"
	"regexp"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/display"
)

type act struct {
	Kind, Text                           string
	X, Y, X2, Y2, Hold, Move, Rest, Code int
	From, To                             int
	Twice                                bool
}

func millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }

// make returns a refusal, or the zero reply.
func (s *server) make(ctx context.Context, a act) (r reply) {
	var denied bool
	s.phone.Inject(func(f *android.Faults) { denied = f.InjectDenied })
	if denied && (a.Kind == "touch" || a.Kind == "key") {
		return refusal("denied", "injecting input needs the INJECT_EVENTS permission")
	}
	takes := s.Delays.Input
	if takes > 0 {
		takes += millis(a.Hold + a.Move + a.Rest)
	}
	if pause.For(ctx, takes) != nil {
		return r
	}
	if a.Kind == "select" {
		return s.selectText(a)
	}
	s.phone.Use(func(d display.Display, now time.Time) {
		s.actedAt = now
		switch a.Kind {
		case "touch":
			if touch(d, now, a); a.Twice {
				touch(d, now, a)
			}
		case "key":
			d.Key(now, a.Code)
		case "text":
			if s.Fault == RefusesText || !setText(d, now, a.Text) {
				r = refusal("no_field", "no focused field took the text")
			}
		case "end", "append":
			if s.Fault == RefusesText || !appendText(d, now, a.Text) {
				r = refusal("no_field", "no focused field took the text")
			}
		default:
			r = refusal("bad_request", "unknown kind of action")
		}
	})
	return r
}

func touch(d display.Display, now time.Time, a act) {
	from, to := image.Pt(a.X, a.Y), image.Pt(a.X2, a.Y2)
	if a.Move == 0 {
		to = from
	}
	took := millis(a.Hold + a.Move)
	if a.Rest > 0 {
		took = time.Minute // a display takes the average speed for the last, and this finger's last is none
	}
	d.Gesture(now, from, to, took, a.Hold > 0 && a.Move > 0)
}

var focusedField = regexp.MustCompile(`class="[^"]*(EditText|AutoComplete\w*)"[^>]* focused="true"`)

// setText refuses a line break, which a display could only take as a press of Enter.
func setText(d display.Display, now time.Time, text string) bool {
	if strings.Contains(text, "\n") || !focusedField.Match(d.Frame(now).XML(false)) {
		return false
	}
	d.Key(now, display.KeySelectAll)
	if text == "" {
		d.Key(now, display.KeyDelete)
	} else {
		d.Insert(now, text)
	}
	return true
}

func appendText(d display.Display, now time.Time, text string) bool {
	if strings.Contains(text, "\n") || !focusedField.Match(d.Frame(now).XML(false)) {
		return false
	}
	if d.Key(now, display.KeyMoveEnd|display.Ctrl); text != "" {
		d.Insert(now, text)
	}
	return true
}

// selectText takes UTF-16 units for characters, which they are but for emoji and the like.
func (s *server) selectText(a act) reply {
	s.actedAt = time.Now()
	selected := false
	if s.phone.UseSystem(func(system display.System) { selected = system.Select(s.actedAt, a.From, a.To) }); !selected {
		return refusal("no_field", "the field didn't take the selection")
	}
	return reply{}
}

func (s *server) copy(text string) reply {
	if s.Fault == NoClipboard || !s.phone.UseSystem(func(system display.System) { system.SetClipboard(text) }) {
		return refusal("unsupported", "java.lang.NullPointerException")
	}
	return reply{}
}

func (s *server) labels(ctx context.Context) reply {
	if s.Fault == NoLabels {
		return refusal("unsupported", "java.lang.NullPointerException")
	}
	_ = pause.For(ctx, s.Delays.Labels)
	labels := map[string]string{}
	s.phone.Use(func(d display.Display, _ time.Time) {
		for _, app := range d.Apps() {
			class := app.Activity[strings.Index(app.Activity, "/")+1:]
			if strings.HasPrefix(class, ".") {
				class = app.Package + class
			}
			if app.User == 0 {
				labels[app.Package+"/"+class] = app.Label
			}
		}
	})
	return reply{Labels: labels}
}
