package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
)

// Android's key codes.
const (
	keyUnknown       = 0
	keyHome          = 3
	keyBack          = 4
	keyUp            = 19
	keyDown          = 20
	keyLeft          = 21
	keyRight         = 22
	keySelect        = 23
	keyShift         = 59
	keyTab           = 61
	keyEnter         = 66
	keyBackspace     = 67
	keyPageDown      = 93
	keyForwardDelete = 112
	keyMoveEnd       = 123
	keyRecents       = 187
	keyWakeUp        = 224
	keyPaste         = 279
)

var keyCodes = map[string]int{
	"back": keyBack, "home": keyHome, "enter": keyEnter, "tab": keyTab, "delete": keyBackspace, "recents": keyRecents,
	"up": keyUp, "down": keyDown, "left": keyLeft, "right": keyRight, "select": keySelect,
}

const longestGesture = 10 * time.Second

func (p *Phone) touch(ctx context.Context, a lowlevel.Action) error {
	usual := map[lowlevel.Verb]time.Duration{
		lowlevel.LongPress: 800 * time.Millisecond,
		lowlevel.Swipe:     400 * time.Millisecond,
		lowlevel.Drag:      600 * time.Millisecond,
	}
	a.Duration = min(cmp.Or(max(a.Duration, 0), usual[a.Verb]), longestGesture)
	return p.inject(ctx, gestureCommand(a, p.info.API), p.gestureInput(a))
}

func (p *Phone) press(ctx context.Context, code int) error {
	return p.inject(ctx, keyCommand(code), keyInput(code))
}

// inject makes an input by the helper or else by a command, and never by both.
func (p *Phone) inject(ctx context.Context, command string, in helperInput) error {
	if err := p.inputByHelper(ctx, in); !errors.Is(err, errNoHelper) {
		return err
	}
	return p.input(ctx, command)
}

func gestureCommand(a lowlevel.Action, api int) string {
	tap := fmt.Sprintf("input tap %d %d", a.At.X, a.At.Y)
	program := "swipe"
	switch a.Verb {
	case lowlevel.Tap:
		return tap
	case lowlevel.DoubleTap:
		if api < 31 { // each input starts a VM there, which takes longer than a double tap may
			return tap + " & sleep 0.1; " + tap + "; wait"
		}
		return tap + " && sleep 0.04 && " + tap // taps that are any closer count as two single ones
	case lowlevel.LongPress:
		a.To = a.At
	case lowlevel.Drag:
		program = "draganddrop"
	}
	return fmt.Sprintf("input %s %d %d %d %d %d", program, a.At.X, a.At.Y, a.To.X, a.To.Y, a.Duration.Milliseconds())
}

func keyCommand(codes ...int) string {
	words := []string{"input", "keyevent"}
	for _, code := range codes {
		words = append(words, strconv.Itoa(code))
	}
	return strings.Join(words, " ")
}

// Not every exception counts: on MIUI a Java process may print a
// java.io.FileNotFoundException about its theme, and then do its work.
var inputComplaint = regexp.MustCompile(`java\.lang\.\w+Exception\b|Unknown command|Invalid arguments|Killed`)

// input runs an input command, which can fail and still exit 0. Its output is
// never quoted, since that may repeat typed text.
func (p *Phone) input(ctx context.Context, command string) error {
	if command != keyCommand(keyHome) && command != keyCommand(keyWakeUp) { // no app gets these
		if err := p.keepClear(ctx); err != nil {
			return err
		}
	}
	how := plainly
	if strings.HasPrefix(command, "input text ") {
		how = privately
	}
	out, err := p.sendInput(ctx, command, how)
	if err != nil {
		return err
	}
	complaint := inputComplaint.FindString(out.text())
	switch {
	case strings.Contains(out.text(), "INJECT_EVENTS"):
		return problem.New(problem.Device, "the phone doesn't let this computer touch it (no INJECT_EVENTS permission)").
			Try(`In Developer options, turn on "USB debugging (Security settings)" (Xiaomi) or "Disable permission monitoring" (Oppo, Realme), then restart the phone.`)
	case complaint != "" || out.Exit != 0:
		return lowlevel.Failure("the phone refused the input: " + cmp.Or(complaint, "exit code "+strconv.Itoa(out.Exit)))
	}
	return nil
}
