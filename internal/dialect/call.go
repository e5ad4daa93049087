package dialect

import (
	"errors"
	"fmt"
	"image"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// maxReply is the most bytes that a reply may have.
const maxReply = 64 << 10

var errTooLong = errors.New("it is far too long")

// Verb is what a call asks for. Those that act are spelled as lowlevel's.
type Verb string

// The verbs.
const (
	Tap       Verb = "tap"
	DoubleTap Verb = "double_tap"
	LongPress Verb = "long_press"
	Swipe     Verb = "swipe"
	Drag      Verb = "drag"
	Type      Verb = "type"
	Key       Verb = "key"
	Open      Verb = "open"
	Wait      Verb = "wait"

	Finish Verb = "finish"  // Text is its answer, if any
	GiveUp Verb = "give_up" // not on this screen; Text says why
	Ask    Verb = "ask"     // it wants the user; Text says what for
)

// Call is what a reply states, in any dialect.
type Call struct {
	Verb     Verb
	Element  int // 0 for none
	At, To   *Point
	Finger   image.Point // the way that a swipe with no To moves, as a unit step
	Text     string
	Duration time.Duration
	Flagged  bool // the model marked it as sensitive
}

// check refuses a call that lacks its operands.
func (c Call) check() error {
	placed := c.At != nil || c.Element != 0
	switch c.Verb {
	case Tap, DoubleTap, LongPress:
		if !placed {
			return fmt.Errorf("its %s has no element or point", c.Verb)
		}
	case Swipe, Drag:
		hasEnds := placed && c.To != nil
		hasDirection := c.Verb == Swipe && c.To == nil && c.Finger != image.Point{}
		if !hasEnds && !hasDirection {
			return fmt.Errorf("its %s needs a start and an end", c.Verb)
		}
	case Open:
		if strings.TrimSpace(c.Text) == "" {
			return errors.New("it names no app to open")
		}
	}
	return nil
}

func unknown(action string) error { return fmt.Errorf("there is no action %.40q", action) }

// typing needs its text stated, since an empty one clears the field.
func typing(c Call, text *string) (Call, error) {
	if text == nil {
		return Call{}, errors.New("it has no text to type")
	}
	c.Verb, c.Text = Type, *text
	return c, nil
}

// key allows only the keys that an agent needs: none that powers off or calls.
func key(name string) (Call, error) {
	switch name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "keycode_"); name {
	case "back", "home", "enter", "tab", "delete", "recents":
	case "return":
		name = "enter"
	case "del", "backspace":
		name = "delete"
	case "menu", "app_switch": // Qwen's Menu is the list of recent apps
		name = "recents"
	default:
		return Call{}, fmt.Errorf("there is no key %.40q; there are back, home, enter, tab, delete and recents", name)
	}
	return Call{Verb: Key, Text: name}, nil
}

// finger is the step in a direction, or zero.
func finger(direction string) image.Point {
	return map[string]image.Point{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[strings.ToLower(direction)]
}

// seconds reads "2" or "2 seconds", within what a step can wait.
func seconds(text string) time.Duration {
	const longest = 10
	number, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	if n, err := strconv.ParseFloat(number, 64); err == nil && n > 0 {
		return time.Duration(min(n, longest) * float64(time.Second))
	}
	return 0
}

var pointMarks = regexp.MustCompile(`<\|box_(start|end)\|>|</?(point|bbox)>|[\[\](),]`)

// point reads two numbers, or the centre of a box of four, in any dialect's
// brackets. It is nil for no text.
func point(text string) (*Point, error) {
	if text == "" {
		return nil, nil
	}
	var n []float64
	for _, field := range strings.Fields(pointMarks.ReplaceAllString(text, " ")) {
		f, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a point", text)
		}
		n = append(n, f)
	}
	switch len(n) {
	case 2:
		return &Point{n[0], n[1]}, nil
	case 4:
		return &Point{(n[0] + n[2]) / 2, (n[1] + n[3]) / 2}, nil
	}
	return nil, fmt.Errorf("%.40q is not a point", text)
}

// arguments are a call's named operands, as text.
type arguments map[string]string

// get returns the first of names that is there, or nil.
func (a arguments) get(names ...string) *string {
	for _, name := range names {
		if value, ok := a[name]; ok {
			return &value
		}
	}
	return nil
}

func (a arguments) text(names ...string) string {
	if value := a.get(names...); value != nil {
		return *value
	}
	return ""
}

// points starts a call from the operands that give its two points.
func points(at, to string) (c Call, err error) {
	if c.At, err = point(at); err == nil {
		c.To, err = point(to)
	}
	return c, err
}
