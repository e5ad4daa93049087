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
	early   *job[output]  // the run's first, if it was started before it was asked for
	misses  int           // dumps in a row for which Android listed no windows
	lock    *rotationLock // nil until it is read

	shortest, longest time.Duration // of the dumps that have worked
}

// dump reads the tree by uiautomator, which itself waits for a quiet second.
// A bound, unless 0, cuts that wait short.
func (p *Phone) dump(ctx context.Context, bound time.Duration) (perception.Screen, error) {
	lock, err := p.rotationLock(ctx)
	if err != nil {
		return perception.Screen{}, err
	}
	screen, err := p.retryDump(ctx, bound)
	if _, ran := errors.AsType[missing](err); ran || err == nil && screen.Rotation != lock.rotation {
		err = cmp.Or(p.restoreRotation(ctx, lock), err)
	}
	return screen, err
}

const dumpTries = 3

// dumpTry is how uiautomator is run.
type dumpTry struct {
	viaFile    bool
	allWindows bool // a plain dump has only the window with the focus, and so lacks a field's list of suggestions
	bound      time.Duration
}

func (p *Phone) firstDumpTry() dumpTry {
	return dumpTry{viaFile: p.dumper.viaFile, allWindows: p.info.API >= 33 && p.dumper.misses < dumpTries}
}

func (p *Phone) retryDump(ctx context.Context, bound time.Duration) (perception.Screen, error) {
	how, noTerminal, missed := p.firstDumpTry(), p.dumper.viaFile, false
	how.bound = bound
	for try := 1; ; try++ {
		out, took, err := p.runDump(ctx, how)
		if err != nil {
			return perception.Screen{}, err
		}
		parts := outputs(out.Stdout)
		out.Stdout = parts[0]
		screen, err := parseDump(out)
		if how.allWindows && listedNoWindow(out, err) {
			how.allWindows, missed = false, true
			try--
			continue
		}
		_, known := errors.AsType[missing](err)
		switch {
		case err == nil:
			p.takeProbes(parts[1:])
			p.dumper.shortest, p.dumper.longest = min(cmp.Or(p.dumper.shortest, took), took), max(p.dumper.longest, took)
			p.dumper.viaFile = noTerminal
			if missed {
				p.dumper.misses++
			} else if how.allWindows {
				p.dumper.misses = 0
			}
			return screen, nil
		case bound > 0 && took >= bound:
			return perception.Screen{}, errRestless
		case errors.Is(err, errRestless), known && try == dumpTries:
			return screen, err
		case try == dumpTries:
			return screen, problem.New(problem.Device, "the phone's screen dump can't be read, after %d tries: %w", dumpTries, err).
				Try("Try another cable or USB port, and restart the phone if this goes on.")
		case errors.Is(err, errNoRoot), errors.Is(err, errTaken): // both pass, between two windows or as the last client exits
			if err := pause.For(ctx, time.Duration(try)*p.limits.poll); err != nil {
				return screen, err
			}
		default: // some phones give it no terminal to write to
			how.viaFile, noTerminal = true, noTerminal || !errors.Is(err, errCutShort)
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

// dumpLine is the command line of a dump.
type dumpLine struct {
	command string
	how     manner
	file    string // what it leaves behind if it is interrupted
}

// dumpLine has the window manager asked as soon as the tree has been read.
func (p *Phone) dumpLine(try dumpTry) dumpLine {
	program := "uiautomator dump"
	if try.allWindows {
		program += " --windows"
	}
	if try.bound > 0 {
		program = fmt.Sprintf("timeout %.3f %s", try.bound.Seconds(), program)
	}
	probes := quietly(together(p.probe.command(), listFlags))
	if !try.viaFile {
		return dumpLine{command: inOrder(program+" /dev/tty", probes, "true"), how: inTerminal}
	}
	// A fresh name, because a dump that fails exits 0 and would leave an old tree to be read.
	file := "/data/local/tmp/tapir-" + rand.Text() + ".xml"
	program = fmt.Sprintf("%s %s; cat %[2]s 2>/dev/null; rm -f %[2]s", program, file)
	return dumpLine{command: inOrder(program, probes, "true"), how: plainly, file: file}
}

// takeProbes keeps the answers that came with a tree. Any that is incomplete is asked for again.
func (p *Phone) takeProbes(parts [][]byte) {
	if len(parts) != 3 { // the last is empty, and shows that nothing was cut off
		return
	}
	known := p.takeReport(parts[0])
	p.reported.withTree, p.secure = !p.probe.widen(known) && known.size, parts[1]
}

func (p *Phone) runDump(ctx context.Context, try dumpTry) (out output, took time.Duration, err error) {
	if out, took, ok := p.takeEarlyDump(ctx); ok {
		return out, took, nil
	}
	line, began := p.dumpLine(try), time.Now()
	out, err = p.repeat(ctx, line.command, line.how)
	p.tidyAfter(ctx, line, err)
	return out, time.Since(began), err
}

func (p *Phone) tidyAfter(ctx context.Context, line dumpLine, err error) {
	if err != nil && line.file != "" {
		p.tidy(ctx, "rm -f "+line.file)
	}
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
