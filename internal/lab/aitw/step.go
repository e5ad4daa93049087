// Package aitw reads the episodes of Android in the Wild, from its own TFRecords
// and from AITZ's JSON, and matches actions by its official rule.
package aitw

import (
	"errors"
	"fmt"
	"image"
	"math"
	"strings"

	"github.com/tapir/tapir/internal/lab/dataset"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Step is one screen of an episode, and what the person did on it.
type Step struct {
	Episode, Instruction string
	N                    int // from 0
	App                  string
	Size                 image.Point
	Marks                []Mark
	Action               Action
	Subgoal              string // AITZ's words for the action; AitW has none

	TapDistance *float32 // in place of the official one, if set

	// Image is good until the next step is read from the same file.
	Image func() (image.Image, error)
}

// Mark is a text or an icon that the data set's detector found.
type Mark struct {
	Box
	Text, Type string
}

// Screen is the step as a planner or an actor sees it, with the marks for elements.
func (s Step) Screen() (perception.Screen, error) {
	var views []*perception.Node
	for _, m := range s.Marks {
		view := &perception.Node{Class: "android.widget.TextView", App: s.App, Text: m.Text}
		view.Bounds = image.Rectangle{s.pixel(Point{m.Y, m.X}), s.pixel(Point{m.Y + m.H, m.X + m.W})}
		if icon, ok := strings.CutPrefix(m.Type, "ICON_"); ok {
			view.Class, view.Description = "android.widget.ImageButton", strings.ToLower(strings.ReplaceAll(icon, "_", " "))
		}
		view.Clickable = true // the detector doesn't say what can be tapped
		views = append(views, view)
	}
	screen, err := dataset.Screen(s.App, s.Size, views)
	if err == nil {
		screen.Image, err = s.Image()
	}
	return screen, err
}

func (s Step) pixel(p Point) image.Point {
	return image.Pt(int(math.Round(float64(p.X)*float64(s.Size.X))), int(math.Round(float64(p.Y)*float64(s.Size.Y))))
}

// Made is the recorded action in pixels, and as a subgoal. It is false for the status that ends an episode.
func (s Step) Made() (action lowlevel.Action, subgoal string, ok bool) {
	a := s.Action
	switch key := keys()[a.Kind]; {
	case key != "":
		return lowlevel.Action{Verb: lowlevel.Key, Text: key}, "press " + key, true
	case a.Kind == Type:
		return lowlevel.Action{Verb: lowlevel.Type, Text: a.Text}, "type " + step.Quote(a.Text), true
	case a.IsTap():
		return lowlevel.Action{Verb: lowlevel.Tap, At: s.pixel(a.Touch)}, "tap " + s.name(a.Touch), true
	case a.Kind == Touch:
		reveals := map[string]string{"up": "down", "down": "up", "left": "right", "right": "left"}
		return lowlevel.Action{Verb: lowlevel.Swipe, At: s.pixel(a.Touch), To: s.pixel(a.Lift)}, "scroll " + reveals[a.Finger()], true
	}
	return action, "", false
}

func keys() map[Kind]string { return map[Kind]string{Back: "back", Home: "home", Enter: "enter"} }

func (s Step) name(p Point) string {
	for _, m := range s.Marks {
		if m.holds(p) && m.Text != "" {
			return step.Quote(m.Text)
		}
	}
	return fmt.Sprintf("the point %.0f%% across and %.0f%% down", 100*p.X, 100*p.Y)
}

// Express puts an action on this step's screen in AitW's terms. One that has none, such as a launch, is the zero Action.
func (s Step) Express(a lowlevel.Action) Action {
	share := func(p image.Point) Point {
		return Point{float32(p.Y) / float32(s.Size.Y), float32(p.X) / float32(s.Size.X)}
	}
	switch a.Verb {
	case lowlevel.Tap, lowlevel.DoubleTap, lowlevel.LongPress:
		return Action{Kind: Touch, Touch: share(a.At), Lift: share(a.At)}
	case lowlevel.Swipe, lowlevel.Drag:
		return Action{Kind: Touch, Touch: share(a.At), Lift: share(a.To)}
	case lowlevel.Type:
		return Action{Kind: Type, Text: a.Text}
	case lowlevel.Key:
		for kind, key := range keys() {
			if key == a.Text {
				return Action{Kind: kind}
			}
		}
	}
	return Action{}
}

// check refuses what would be scored wrongly without a word.
func (s Step) check() error {
	finite := func(p Point) bool { return math.Abs(float64(p.X)) <= 2 && math.Abs(float64(p.Y)) <= 2 }
	switch k := s.Action.Kind; {
	case s.Episode == "":
		return errors.New("it has no episode_id")
	case strings.TrimSpace(s.Instruction) == "":
		return errors.New("it has no instruction")
	case (k < Type || k > Enter) && k != Complete && k != Impossible:
		return fmt.Errorf("its action has the unknown type %d", k)
	case k == Touch && (!finite(s.Action.Touch) || !finite(s.Action.Lift)):
		return errors.New("its touch is not in shares of the screen")
	}
	return nil
}

// marks takes four numbers for each, in the given units of height and width.
func marks(positions []float32, unit Point, texts, types []string) ([]Mark, error) {
	if len(positions)%4 != 0 {
		return nil, fmt.Errorf("its annotations have %d numbers, where each needs four", len(positions))
	}
	found := make([]Mark, len(positions)/4)
	for i := range found {
		p := positions[4*i:]
		found[i].Box = Box{p[0] / unit.Y, p[1] / unit.X, p[2] / unit.Y, p[3] / unit.X}
		if i < len(texts) {
			found[i].Text = texts[i]
		}
		if i < len(types) {
			found[i].Type = types[i]
		}
	}
	return found, nil
}
