package android

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/shell"
)

// An exception is what Android's Java commands throw.
type exception struct{ class, message string }

func (e *exception) Error() string { return "java.lang." + e.class + ": " + e.message }

func illegal(format string, args ...any) error {
	return &exception{"IllegalArgumentException", fmt.Sprintf(format, args...)}
}

// throw prints an exception as android.os.ShellCommand does.
func throw(c *shell.Call, command string, err error) int {
	return c.Fail(255, "\nException occurred while executing '%s':\n%v\n"+
		"\tat com.android.modules.utils.BasicShellCommandHandler.exec(BasicShellCommandHandler.java:97)\n"+
		"\tat android.os.ShellCommand.exec(ShellCommand.java:38)", command, err)
}

const inputUsage = `Usage: input [<source>] [-d DISPLAY_ID] <command> [<arg>...]

The commands are:
      text <string>
      keyevent [--longpress] <key code number or name> ...
      tap <x> <y>
      swipe <x1> <y1> <x2> <y2> [duration(ms)]
      draganddrop <x1> <y1> <x2> <y2> [duration(ms)]
      motionevent <DOWN|UP|MOVE|CANCEL> <x> <y>
      keycombination <key code 1> <key code 2> ...`

func (p *Phone) input(ctx context.Context, c *shell.Call) int {
	args := c.Args[1:]
	if len(args) > 0 && slices.Contains([]string{"touchscreen", "keyboard", "mouse", "dpad", "touchpad", "stylus"}, args[0]) {
		args = args[1:]
	}
	otherDisplay := false
	if len(args) > 1 && args[0] == "-d" {
		if _, err := strconv.ParseInt(args[1], 10, 32); err != nil { // a physical id is too long
			return throw(c, "-d", illegal("Error: Invalid arguments for display ID."))
		}
		otherDisplay, args = args[1] != "0" && args[1] != "-1", args[2:]
	}
	if len(args) == 0 {
		c.Printf("%s\n", inputUsage)
		return 0
	}
	if pause.For(ctx, p.delays.Input) != nil {
		return shell.HungUp
	}
	name, faults := args[0], p.currentFaults()
	var err error
	switch {
	case faults.InjectDenied:
		throw(c, name, &exception{"SecurityException", "Injecting input events requires the caller " +
			"(or the source of the instrumentation, if any) to have the INJECT_EVENTS permission."})
	case otherDisplay:
	case name == "tap", name == "swipe", name == "draganddrop":
		err = p.gesture(ctx, name, args[1:])
	case name == "motionevent" && p.api >= 29:
		err = p.motion(args[1:])
	case name == "text":
		err = p.text(args[1:], faults.BurstLimit)
	case name == "keyevent":
		err = p.keys(args[1:])
	case name == "keycombination" && p.api >= 31:
		err = p.combination(args[1:], faults.NoKeyCombination)
	default:
		c.Fail(0, "Unknown command: %s", name)
	}
	if err != nil {
		return throw(c, name, err)
	}
	return 0
}

func numbers(command string, args []string, want int) ([]int, error) {
	if len(args) < want {
		return nil, illegal("Invalid arguments for command: %s", command)
	}
	values := make([]int, want)
	for i := range values {
		value, err := strconv.ParseFloat(args[i], 32)
		if err != nil {
			return nil, &exception{"NumberFormatException", fmt.Sprintf("For input string: %q", args[i])}
		}
		values[i] = int(math.Floor(max(-1e6, min(value, 1e6))))
	}
	return values, nil
}

func (p *Phone) gesture(ctx context.Context, name string, args []string) error {
	if name == "tap" {
		at, err := numbers(name, args, 2)
		if err == nil {
			p.inject(image.Pt(at[0], at[1]), image.Pt(at[0], at[1]), 0, false)
		}
		return err
	}
	path, err := numbers(name, args, 4)
	if err != nil {
		return err
	}
	took := 300 * time.Millisecond
	if len(args) > 4 {
		ms, err := strconv.ParseInt(args[4], 10, 32)
		if err != nil {
			return &exception{"NumberFormatException", fmt.Sprintf("For input string: %q", args[4])}
		}
		if ms >= 0 {
			took = time.Duration(ms) * time.Millisecond
		}
	}
	if p.delays.Input > 0 {
		_ = pause.For(ctx, took)
	}
	p.inject(image.Pt(path[0], path[1]), image.Pt(path[2], path[3]), took, name == "draganddrop")
	return nil
}

func (p *Phone) inject(from, to image.Point, took time.Duration, hold bool) {
	p.Use(func(d display.Display, now time.Time) { d.Gesture(now, from, to, took, hold) })
}

// A finger is one that "input motionevent" put down.
type finger struct {
	from        image.Point
	down, moved time.Time
}

func (p *Phone) motion(args []string) error {
	at, err := numbers("motionevent", args[min(1, len(args)):], 2)
	if err != nil {
		return err
	}
	point := image.Pt(at[0], at[1])
	p.Use(func(d display.Display, now time.Time) {
		switch f, action := p.digitizer.injected, strings.ToUpper(args[0]); {
		case action == "DOWN":
			p.digitizer.injected = &finger{from: point, down: now}
		case action != "MOVE" && action != "UP" && action != "CANCEL":
			err = illegal("Unknown action: %s", action)
		case f == nil:
		case action == "MOVE" && f.moved.IsZero():
			f.moved = now
		case action == "UP":
			held := !f.moved.IsZero() && display.GestureKind(point, point, f.moved.Sub(f.down), false) == "long_press"
			d.Gesture(now, f.from, point, now.Sub(f.down), held)
			fallthrough
		case action == "CANCEL":
			p.digitizer.injected = nil
		}
	})
	return err
}

// text types its first argument by pressing keys, so it can type only what the
// virtual keyboard's map has.
func (p *Phone) text(args []string, limit int) error {
	if len(args) == 0 {
		return illegal(`Argument expected after "text"`)
	}
	text := strings.ReplaceAll(args[0], "%s", " ")
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' }) {
		return &exception{"NullPointerException", "Attempt to get length of null array"}
	}
	if limit > 0 {
		text = text[:min(limit, len(text))]
	}
	p.Use(func(d display.Display, now time.Time) {
		for text != "" {
			n := 1
			switch text[0] {
			case '\n':
				d.Key(now, display.KeyEnter)
			case '\t':
				d.Key(now, display.KeyTab)
			default:
				n = strings.IndexAny(text+"\n", "\n\t")
				d.Insert(now, text[:n])
			}
			text = text[n:]
		}
	})
	return nil
}

func (p *Phone) keys(args []string) error {
	if len(args) > 0 && (args[0] == "--longpress" || args[0] == "--doubletap") {
		args = args[1:]
	}
	if len(args) == 0 {
		return illegal(`Argument expected after "keyevent"`)
	}
	p.Use(func(d display.Display, now time.Time) {
		for _, name := range args {
			press(d, now, keyCode(name))
		}
	})
	return nil
}

func (p *Phone) combination(args []string, loseModifier bool) error {
	if len(args) < 2 {
		return illegal("keycombination requires at least 2 keycodes")
	}
	const shiftLeft, ctrlLeft, ctrlRight = 59, 113, 114
	first, last := keyCode(args[0]), keyCode(args[len(args)-1])
	p.Use(func(d display.Display, now time.Time) {
		switch ctrl := first == ctrlLeft || first == ctrlRight; {
		case loseModifier || p.api < 33: // before Android 13 the events carry no meta state
			press(d, now, last)
		case ctrl:
			d.Key(now, last|display.Ctrl)
		case first == shiftLeft:
			d.Key(now, last|display.Shift)
		default:
			press(d, now, last)
		}
	})
	return nil
}

const key0, keyA, keySpace = 7, 29, 62

func press(d display.Display, now time.Time, code int) {
	switch {
	case code >= key0 && code < key0+10:
		d.Insert(now, string(rune('0'+code-key0)))
	case code >= keyA && code < keyA+26:
		d.Insert(now, string(rune('a'+code-keyA)))
	case code == keySpace:
		d.Insert(now, " ")
	default:
		d.Key(now, code)
	}
}

// keyCode returns 0, KEYCODE_UNKNOWN, for a name that Android doesn't know.
func keyCode(name string) int {
	if code, err := strconv.ParseUint(name, 10, 9); err == nil {
		return int(code)
	}
	name = strings.TrimPrefix(name, "KEYCODE_")
	switch {
	case len(name) == 1 && name[0] >= '0' && name[0] <= '9':
		return key0 + int(name[0]-'0')
	case len(name) == 1 && name[0] >= 'A' && name[0] <= 'Z':
		return keyA + int(name[0]-'A')
	}
	return map[string]int{
		"HOME": 3, "BACK": 4, "DPAD_UP": 19, "DPAD_DOWN": 20, "DPAD_LEFT": 21, "DPAD_RIGHT": 22, "DPAD_CENTER": 23,
		"VOLUME_UP": 24, "VOLUME_DOWN": 25, "POWER": 26, "TAB": 61, "SPACE": 62, "ENTER": 66, "DEL": 67, "MENU": 82,
		"SEARCH": 84, "ESCAPE": 111, "FORWARD_DEL": 112, "CTRL_LEFT": 113, "CTRL_RIGHT": 114, "MOVE_HOME": 122,
		"MOVE_END": 123, "APP_SWITCH": 187, "SLEEP": 223, "WAKEUP": 224, "PAGE_DOWN": 93, "COPY": 278, "PASTE": 279,
	}[name]
}
