package androidworld

import (
	"context"
	_ "embed" // for the apps
	"image"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/lab/dataset"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Names that the server's open_app knows. It has no route that lists them.
//
//go:embed apps.txt
var appNames string

// emulatorFacts has the moment to which every task sets the clock.
func emulatorFacts() highlevel.Facts {
	return highlevel.Facts{
		Now: time.Date(2023, time.October, 15, 15, 34, 0, 0, time.UTC), Locale: "en-US",
		Apps: strings.FieldsFunc(appNames, func(r rune) bool { return r == '\n' || r == '\r' }),
	}
}

// httpPhone is the emulator as its server offers it, for one run.
type httpPhone struct {
	server   client
	size     image.Point
	treeless bool // only a fork has /elements
	entered  bool // the last action was typing, which the server ends with Enter
}

func (p *httpPhone) Look(ctx context.Context, want perception.Want) (perception.Screen, error) {
	views, app, err := p.views(ctx)
	if err != nil {
		return perception.Screen{}, err
	}
	var picture image.Image
	if want.Image || len(views) == 0 || p.size.X == 0 {
		if picture, err = p.screenshot(ctx); err != nil {
			return perception.Screen{}, err
		}
		p.size = picture.Bounds().Size()
	}
	screen, err := dataset.Screen(app, p.size, views)
	if screen.Image = picture; len(views) == 0 {
		screen.Notes = []string{"no tree: this phone gives only images. Typing on it always ends with Enter"}
	}
	return screen, err
}

func settled(wait bool) url.Values {
	return url.Values{"wait_to_stabilize": {strconv.FormatBool(wait)}}
}

type element struct {
	Text          string
	Description   string `json:"content_description"`
	Hint          string `json:"hint_text"`
	Class         string `json:"class_name"`
	App           string `json:"package_name"`
	ID            string `json:"resource_name"`
	Checked       bool   `json:"is_checked"`
	Checkable     bool   `json:"is_checkable"`
	Clickable     bool   `json:"is_clickable"`
	LongClickable bool   `json:"is_long_clickable"`
	Scrollable    bool   `json:"is_scrollable"`
	Selected      bool   `json:"is_selected"`
	Focused       bool   `json:"is_focused"`
	Enabled       *bool  `json:"is_enabled"`
	Visible       *bool  `json:"is_visible"`
	Box           struct {
		Left   float64 `json:"x_min"`
		Top    float64 `json:"y_min"`
		Right  float64 `json:"x_max"`
		Bottom float64 `json:"y_max"`
	} `json:"bbox_pixels"`
}

// views also says which app is in front: the first that is not the status bar or the keyboard.
func (p *httpPhone) views(ctx context.Context) (views []*perception.Node, app string, err error) {
	if p.treeless {
		return nil, "", nil
	}
	var elements []element
	if err = p.server.call(ctx, "GET /elements", settled(true), nil, field("ui_elements", &elements)); refused(err, http.StatusNotFound) {
		p.treeless, err = true, nil
	}
	for _, e := range elements {
		if e.Visible != nil && !*e.Visible {
			continue
		}
		if app == "" && e.App != "com.android.systemui" && !strings.Contains(e.App, "inputmethod") {
			app = e.App
		}
		_, id, _ := strings.Cut(e.ID, ":id/")
		views = append(views, &perception.Node{
			Class: e.Class, App: e.App, ID: id, Text: e.Text, Description: e.Description, Hint: e.Hint,
			Bounds: image.Rect(int(e.Box.Left), int(e.Box.Top), int(e.Box.Right), int(e.Box.Bottom)),
			State: perception.State{
				Clickable: e.Clickable, LongClickable: e.LongClickable, Scrollable: e.Scrollable, Checkable: e.Checkable,
				Checked: e.Checked, Selected: e.Selected, Focused: e.Focused, Disabled: e.Enabled != nil && !*e.Enabled,
			},
		})
	}
	return views, app, err
}

func (p *httpPhone) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, error) {
	translated, failure := translate(a, image.Pt(on.Width, on.Height))
	// A second Enter would submit whatever the first one opened.
	if failure == nil && (!p.entered || translated.Type != "keyboard_enter") {
		if err := p.server.execute(ctx, translated); refused(err, http.StatusInternalServerError) {
			failure = lowlevel.Failure("the phone refused that action") // if it has died, the look says so
		} else if err != nil {
			return perception.Screen{}, err
		}
	}
	p.entered = failure == nil && translated.Type == "input_text"
	screen, err := p.Look(ctx, want)
	if err != nil {
		return screen, err
	}
	return screen, failure
}

// translate refuses what the server would do only in part, or not at all, without saying so.
func translate(a lowlevel.Action, size image.Point) (t action, err error) {
	if a.At != (image.Point{}) || a.Verb != lowlevel.Type {
		t.X, t.Y = &a.At.X, &a.At.Y
	}
	switch a.Verb {
	case lowlevel.Tap:
		t.Type = "click"
	case lowlevel.DoubleTap, lowlevel.LongPress:
		t.Type = string(a.Verb)
	case lowlevel.Type:
		if a.Text == "" || strings.ContainsFunc(a.Text, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' }) {
			return t, lowlevel.Failure("this phone types only plain ASCII, and can't just clear a field")
		}
		t.Type, t.Text, t.Clear = "input_text", a.Text, true
	case lowlevel.Swipe:
		return swipe(a.At, a.To, size), nil
	case lowlevel.Key:
		t = action{Type: map[string]string{"back": "navigate_back", "home": "navigate_home", "enter": "keyboard_enter"}[a.Text]}
	case lowlevel.Open:
		// The server puts a name that it doesn't know into a shell command, unquoted.
		if a.Intent != nil || !regexp.MustCompile(`^\w[\w .-]*$`).MatchString(a.Text) {
			return t, lowlevel.Failure("this phone opens only apps, by name: no links or short cuts")
		}
		t = action{Type: "open_app", App: a.Text}
	case lowlevel.Wait:
		t = action{Type: "wait"}
	}
	if t.Type == "" {
		return t, lowlevel.Failure("this phone has no drag, and no keys but back, home and enter")
	}
	return t, nil
}

// swipe picks the nearest of the server's fixed gestures. A scroll starts in the
// middle and is named for what it reveals. A swipe crosses the whole screen, and
// is named for the finger's way if vertical, but for its start if horizontal.
func swipe(from, to, size image.Point) action {
	path := to.Sub(from)
	start, step, length, names := from.Y, path.Y, size.Y, [4]string{"down", "up", "up", "down"}
	if path.X*path.X > path.Y*path.Y {
		start, step, length, names = from.X, path.X, size.X, [4]string{"right", "left", "right", "left"}
	}
	switch edge := length / 25; {
	case step < 0 && start >= length-edge:
		return action{Type: "swipe", Direction: names[2]}
	case step > 0 && start <= edge:
		return action{Type: "swipe", Direction: names[3]}
	case step < 0:
		return action{Type: "scroll", Direction: names[0]}
	}
	return action{Type: "scroll", Direction: names[1]}
}
