package phone

import (
	"context"
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
)

// adbKeyboard types any text that is broadcast to it. Only the user installs it.
const adbKeyboard = "com.android.adbkeyboard/.AdbIME"

// expectKeyboard gives the keyboard time to open after a tap on a field, so
// that it doesn't slide over the next target. It returns the window as it is then.
func (p *Phone) expectKeyboard(ctx context.Context, before window) (w window, err error) {
	bound := p.limits.keyboard
	if p.keyless {
		bound = 0
	}
	opened, err := until(ctx, bound, p.limits.poll, func() (bool, error) {
		w, err = p.window(ctx)
		return w.keyboard || w.id != before.id, err
	})
	p.keyless = !opened
	return w, err
}

// hideKeyboard presses Back, so the caller must have just seen the keyboard showing.
func (p *Phone) hideKeyboard(ctx context.Context) error {
	if err := p.press(ctx, keyBack); err != nil {
		return err
	}
	hidden, err := until(ctx, p.limits.keyboard, p.limits.poll, func() (bool, error) {
		w, err := p.window(ctx)
		return !w.keyboard, err
	})
	if err == nil && !hidden {
		return lowlevel.Failure("the keyboard covers the target and doesn't close")
	}
	return err
}

var inputType = regexp.MustCompile(`\binputType=0x([0-9a-f]+)`)

// singleLine reports whether the focused field is known to take one line, so
// that Enter would submit it.
func (p *Phone) singleLine(ctx context.Context) (bool, error) {
	const multiLine = 0x20000
	out, err := p.query(ctx, grep("dumpsys input_method", "inputType="))
	all := inputType.FindAllSubmatch(out.Stdout, -1)
	if len(all) == 0 {
		return false, err
	}
	flags, _ := strconv.ParseUint(string(all[len(all)-1][1]), 16, 32) // the earlier ones are history
	return flags != 0 && flags&multiLine == 0, nil
}

// listsADBKeyboard looks among the installed keyboards, or only the enabled ones.
func (p *Phone) listsADBKeyboard(ctx context.Context, installed bool) (bool, error) {
	command := "ime list -s"
	if installed {
		command = "ime list -a -s"
	}
	out, err := p.query(ctx, command)
	return slices.Contains(strings.Fields(string(out.Stdout)), adbKeyboard), err
}

const currentKeyboard = "settings get secure default_input_method"

// borrowKeyboard selects ADBKeyboard, having first written down how to undo that.
func (p *Phone) borrowKeyboard(ctx context.Context) error {
	out, err := p.query(ctx, currentKeyboard)
	previous := strings.TrimSpace(string(out.Stdout))
	if err != nil || previous == adbKeyboard {
		return err
	}
	enabled, err := p.listsADBKeyboard(ctx, false)
	if err != nil {
		return err
	}
	p.memory.Keyboard = &keyboardSwap{Previous: previous, Disable: !enabled}
	p.remember(ctx)
	// Android refuses a keyboard for a few seconds after it is installed or the phone starts.
	selected, err := until(ctx, p.limits.ime, 4*p.limits.poll, func() (bool, error) {
		out, err := p.query(ctx, "ime enable "+adbKeyboard+" >/dev/null; ime set "+adbKeyboard+" >/dev/null; "+currentKeyboard)
		return strings.TrimSpace(string(out.Stdout)) == adbKeyboard, err
	})
	if err == nil && !selected {
		return lowlevel.Failure("Android won't switch to ADBKeyboard; turn it on in the phone's keyboard settings")
	}
	return err
}

// restoreKeyboard undoes borrowKeyboard, whether this process or a killed one called it.
func (p *Phone) restoreKeyboard(ctx context.Context) error {
	swap := p.memory.Keyboard
	if swap == nil {
		return nil
	}
	out, err := p.query(ctx, currentKeyboard)
	if err != nil {
		return err
	}
	var commands []string
	// Another keyboard than ADBKeyboard is one that the user has chosen since.
	if strings.TrimSpace(string(out.Stdout)) == adbKeyboard && strings.Contains(swap.Previous, "/") {
		commands = append(commands, adb.Quote("ime", "set", swap.Previous))
	}
	if swap.Disable {
		commands = append(commands, "ime disable "+adbKeyboard)
	}
	if len(commands) > 0 {
		if out, err = p.query(ctx, strings.Join(commands, " >/dev/null; ")+" >/dev/null; "+currentKeyboard); err != nil {
			return err
		}
	}
	p.memory.Keyboard = nil
	p.remember(ctx)
	if strings.TrimSpace(string(out.Stdout)) == adbKeyboard && strings.Contains(swap.Previous, "/") {
		return problem.New(problem.Device, "the phone won't go back to its keyboard, %s", swap.Previous).
			Try("Choose it in the phone's keyboard settings, then run this again.")
	}
	return nil
}

// broadcast has ADBKeyboard type text. It reports success even when nothing listens.
func (p *Phone) broadcast(ctx context.Context, text string) error {
	for chunk := range slices.Chunk([]rune(text), 500) {
		message := base64.StdEncoding.EncodeToString([]byte(string(chunk)))
		// Without -p, any app that registers for the action would hear the text.
		command := adb.Quote("am", "broadcast", "-a", "ADB_INPUT_B64", "-p", "com.android.adbkeyboard", "--es", "msg", message)
		if err := p.keepClear(ctx); err != nil {
			return err
		}
		if _, err := p.send(ctx, command, privately); err != nil {
			return err
		}
	}
	return nil
}
