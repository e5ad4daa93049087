package phone

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/perception"
)

// missing says why a working phone gives no tree, or no image, of this screen.
type missing string

func (m missing) Error() string { return string(m) }

const (
	errRestless missing = "no tree: the screen never stops changing"
	errNoDump   missing = "no tree: the helper isn't running, and uiautomator would suspend accessibility services"
	errNoRoot   missing = "no tree: Android reports no window to read"
	errTaken    missing = "no tree: another tool (Appium, Maestro, scrcpy's or Android Studio's inspector) holds the phone's UiAutomation; stop it"
	errBlack    missing = "no image: the capture is black or empty, as it is for a secure window"
)

var errCutShort = errors.New("it is truncated")

// dumper remembers how uiautomator behaves on this phone.
type dumper struct {
	viaFile bool          // it can't write to its terminal
	took    time.Duration // by the last dump that worked
	misses  int           // dumps in a row for which Android listed no windows
	lock    *rotationLock // nil until it is read
}

// dump reads the tree by uiautomator, which itself waits for a quiet second.
func (p *Phone) dump(ctx context.Context) (perception.Screen, error) {
	lock, err := p.rotationLock(ctx)
	if err != nil {
		return perception.Screen{}, err
	}
	screen, err := p.retryDump(ctx)
	if _, ran := errors.AsType[missing](err); ran || err == nil && screen.Rotation != lock.rotation {
		err = cmp.Or(p.restoreRotation(ctx, lock), err)
	}
	return screen, err
}

func (p *Phone) retryDump(ctx context.Context) (perception.Screen, error) {
	const tries = 3
	viaFile, noTerminal := p.dumper.viaFile, p.dumper.viaFile
	// A plain dump has only the window with the focus, and so lacks a field's list of suggestions.
	allWindows, missed := p.info.API >= 33 && p.dumper.misses < tries, false
	for try := 1; ; try++ {
		began := time.Now()
		out, err := p.runDump(ctx, viaFile, allWindows)
		if err != nil {
			return perception.Screen{}, err
		}
		screen, err := parseDump(out)
		if allWindows && listedNoWindow(out, err) {
			allWindows, missed = false, true
			try--
			continue
		}
		_, known := errors.AsType[missing](err)
		switch {
		case err == nil:
			p.dumper.took, p.dumper.viaFile = time.Since(began), noTerminal
			if missed {
				p.dumper.misses++
			} else if allWindows {
				p.dumper.misses = 0
			}
			return screen, nil
		case errors.Is(err, errRestless), known && try == tries:
			return screen, err
		case try == tries:
			return screen, problem.New(problem.Device, "the phone's screen dump can't be read, after %d tries: %w", tries, err).
				Try("Try another cable or USB port, and restart the phone if this goes on.")
		case errors.Is(err, errNoRoot), errors.Is(err, errTaken): // both pass, between two windows or as the last client exits
			if err := pause.For(ctx, time.Duration(try)*p.limits.poll); err != nil {
				return screen, err
			}
		default: // a lone command that is killed says nothing, but in a list the shell says so
			viaFile, noTerminal = true, noTerminal || !errors.Is(err, errCutShort)
		}
	}
}

// listedNoWindow reports whether a dump of all windows ran to its end, and lacks the one in use.
// Android may not know them yet, since uiautomator asks the moment that it has said it wants them.
func listedNoWindow(out output, parseErr error) bool {
	ran := strings.Contains(out.text(), "UI hierchary dumped") && !errors.Is(parseErr, errCutShort)
	plain := parseErr == nil && !bytes.Contains(out.Stdout, []byte("<displays"))
	return ran && !plain && !activeWindow.Match(out.Stdout)
}

var activeWindow = regexp.MustCompile(`<window [^>]*\bactive="true"[^>]*>\s*<hierarchy[^>]*>\s*<node`)

func (p *Phone) runDump(ctx context.Context, viaFile, allWindows bool) (output, error) {
	program := "uiautomator dump"
	if allWindows {
		program += " --windows"
	}
	if !viaFile {
		return p.repeat(ctx, program+" /dev/tty", inTerminal)
	}
	// A fresh name, because a dump that fails exits 0 and would leave an old tree to be read.
	file := "/data/local/tmp/tapir-" + rand.Text() + ".xml"
	out, err := p.query(ctx, fmt.Sprintf("%s %s; cat %[2]s 2>/dev/null; rm -f %[2]s", program, file))
	if err != nil {
		p.tidy(ctx, "rm -f "+file)
	}
	return out, err
}

func parseDump(out output) (perception.Screen, error) {
	if start := bytes.Index(out.Stdout, []byte("<displays")); start >= 0 {
		if !bytes.Contains(out.Stdout, []byte("</displays>")) {
			return perception.Screen{}, errCutShort
		}
		return perception.Parse(out.Stdout[start:])
	}
	if start := bytes.Index(out.Stdout, []byte("<hierarchy")); start >= 0 {
		const closing = "</hierarchy>"
		xml := out.Stdout[start:]
		end := bytes.LastIndex(xml, []byte(closing))
		if end < 0 && bytes.Contains(xml, []byte("/>UI hier")) && !bytes.Contains(xml, []byte("<node")) {
			return perception.Screen{}, errNoRoot
		}
		if end < 0 {
			return perception.Screen{}, errCutShort
		}
		return perception.Parse(xml[:end+len(closing)])
	}
	text := []byte(out.text())
	says := func(s string) bool { return bytes.Contains(text, []byte(s)) }
	switch {
	case says("could not get idle state"):
		return perception.Screen{}, errRestless
	case says("null root node"):
		return perception.Screen{}, errNoRoot
	case says("Killed"), says("already registered"):
		return perception.Screen{}, errTaken
	case says("<?xml"):
		return perception.Screen{}, errCutShort
	case says("uiautomator: not found"), says("uiautomator: inaccessible"):
		return perception.Screen{}, missing("no tree: this phone has no uiautomator")
	}
	return perception.Screen{}, fmt.Errorf("uiautomator said %s", gist(string(text)))
}
