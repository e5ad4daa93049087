package worldtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/perception"
)

func (s *Server) screenshot(*http.Request, url.Values) (any, error) {
	var picture *image.RGBA
	s.phone.Use(func(d display.Display, now time.Time) { picture = d.Frame(now).Image() })
	out := []byte(`{"pixels":[`)
	for y := range picture.Rect.Dy() {
		out = append(out, '[')
		for x := range picture.Rect.Dx() {
			out = append(out, '[')
			for _, value := range picture.Pix[picture.PixOffset(x, y):][:3] {
				out = append(strconv.AppendInt(out, int64(value), 10), ',')
			}
			out = append(out[:len(out)-1], "],"...)
		}
		out = append(out[:len(out)-1], "],"...)
	}
	return json.RawMessage(append(bytes.TrimSuffix(out, []byte(",")), "]}"...)), nil
}

// elements are the tree's leaves and what is described or scrolls, as in the real one.
func (s *Server) elements(*http.Request, url.Values) (any, error) {
	screen, err := perception.Parse([]byte(s.phone.Tree()))
	if err != nil {
		return nil, err
	}
	var found []map[string]any
	var walk func(*perception.Node)
	walk = func(n *perception.Node) {
		if len(n.Children) == 0 || n.Description != "" || n.Scrollable {
			found = append(found, map[string]any{
				"text": n.Text, "content_description": n.Description, "hint_text": nil, "class_name": n.Class, "package_name": n.App,
				"is_clickable": n.Clickable, "is_checkable": n.Checkable, "is_checked": n.Checked, "is_scrollable": n.Scrollable, "is_visible": true,
				"bbox_pixels": map[string]int{"x_min": n.Bounds.Min.X, "y_min": n.Bounds.Min.Y, "x_max": n.Bounds.Max.X, "y_max": n.Bounds.Max.Y},
			})
		}
		for _, child := range n.Children {
			walk(child)
		}
	}
	walk(screen.Tree)
	return map[string]any{"ui_elements": found}, nil
}

type action struct {
	Type            string `json:"action_type"`
	X, Y            *int
	Text, Direction string
	App             string `json:"app_name"`
	Status          string `json:"goal_status"`
	Clear           bool   `json:"clear_text"`
}

func (s *Server) execute(r *http.Request, _ url.Values) (any, error) {
	var a action
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&a); err != nil {
		return nil, err
	}
	s.calls = append(s.calls, strings.TrimSpace(a.Type+" "+a.Text+a.Direction+a.App))
	line, err := s.command(a)
	s.phone.Shell(line)
	return ok(), err
}

// command is what the real server has the phone's shell do.
func (s *Server) command(a action) (string, error) {
	var at string
	if a.X != nil && a.Y != nil {
		at = fmt.Sprint(*a.X, *a.Y)
	}
	size := s.phone.Frame().Size
	w, h := size.X, size.Y
	path, moves := map[string][]any{
		"scroll down": {w / 2, h / 2, w / 2, 0}, "scroll up": {w / 2, h / 2, w / 2, h}, "scroll right": {w / 2, h / 2, 0, h / 2}, "scroll left": {w / 2, h / 2, w, h / 2},
		"swipe down": {w / 2, 0, w / 2, h}, "swipe up": {w / 2, h, w / 2, 0}, "swipe left": {0, h / 2, w, h / 2}, "swipe right": {w, h / 2, 0, h / 2},
	}[a.Type+" "+a.Direction]
	key := map[string]string{"keyboard_enter": "ENTER", "navigate_home": "HOME", "navigate_back": "BACK"}[a.Type]
	switch {
	case moves:
		return "input swipe " + fmt.Sprint(path...) + " 500", nil
	case key != "":
		return "input keyevent KEYCODE_" + key, nil
	case a.Type == "click" && at != "":
		return "input tap " + at, nil
	case a.Type == "double_tap" && at != "":
		return "input tap " + at + "; input tap " + at, nil
	case a.Type == "long_press" && at != "":
		return "input swipe " + at + " " + at + " 1000", nil
	case a.Type == "input_text":
		return typing(a, at), nil
	case a.Type == "open_app" && a.App != "":
		return s.launch(a.App), nil
	case a.Type == "answer":
		s.answer = a.Text
	case a.Type != "wait" && a.Type != "status":
		return "", fmt.Errorf("the action %+v is not valid", a)
	}
	return "", nil
}

func typing(a action, at string) (line string) {
	if at != "" {
		line = "input tap " + at + "; "
	}
	if a.Clear {
		line += "input keycombination 113 29 && input keyevent 67; "
	}
	return line + adb.Quote("input", "text", strings.ReplaceAll(a.Text, " ", "%s")) + "; input keyevent KEYCODE_ENTER"
}

func (s *Server) launch(name string) string {
	for _, app := range s.phone.Apps.Apps() {
		if strings.EqualFold(app.Label, name) {
			return adb.Quote("am", "start", "-n", app.Package+"/"+app.Activity)
		}
	}
	return "" // the real one also says that it worked
}
