package android

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/shell"
)

// uiautomator waits for a second with no accessibility event, and gives up after ten.
const idleQuiet, idleLimit = time.Second, 10 * time.Second

func (p *Phone) uiautomator(ctx context.Context, c *shell.Call) int {
	if c.Arg(1) != "dump" {
		return c.Fail(0, "Usage: uiautomator <subcommand> [options]")
	}
	path := "/sdcard/window_dump.xml"
	for _, arg := range c.Args[2:] {
		if !strings.HasPrefix(arg, "-") {
			path = arg
		}
	}
	release, ok := p.ClaimAutomation()
	if !ok {
		return c.Fail(exitKilled, "Killed ") // the word is the shell's
	}
	defer release()
	idle := p.awaitIdle(ctx)
	if ctx.Err() != nil {
		return shell.HungUp // killed, it says nothing and doesn't disconnect
	}
	defer p.freezeRotation()
	if !idle {
		return c.Fail(0, "ERROR: could not get idle state.")
	}
	allWindows := p.api >= 33 && slices.Contains(c.Args, "--windows")
	if allWindows && (p.currentFaults().NoWindowList || p.Frame().Asleep) {
		c.Printf("UI hierchary dumped to: %s\n", path)
		return 0
	}
	xml := p.dump(allWindows)
	if xml == nil {
		return c.Fail(0, "ERROR: null root node returned by UiTestAutomationBridge.")
	}
	_ = c.WriteFile(path, xml) // Android only logs a failure
	c.Printf("UI hierchary dumped to: %s\n", path)
	return 0
}

// freezeRotation is what UiAutomation does as it disconnects.
func (p *Phone) freezeRotation() {
	if p.currentFaults().AppTurnsScreen && p.setting("system", "accelerometer_rotation") == "0" {
		p.putSetting("system", "user_rotation", strconv.Itoa(p.Frame().Rotation))
	}
}

// awaitIdle goes by events alone, as UiAutomation.waitForIdle does: a screen that keeps sending
// them fails however still it looks, and one that stops in time is read. The wait begins once the
// program has started and connected, so a transition that is over by then adds nothing to a dump.
func (p *Phone) awaitIdle(ctx context.Context) bool {
	began := time.Now()
	starting := max(0, p.delays.Dump-idleQuiet)
	_ = pause.For(ctx, starting)
	for giveUp := began.Add(starting + p.delays.IdleTimeout); ctx.Err() == nil; {
		frame, now := p.Frame(), time.Now()
		switch endless := frame.Restless || frame.Settles.After(began.Add(idleLimit)) || p.currentFaults().DumpNotIdle; {
		case endless && !now.Before(giveUp):
			return false
		case endless:
			_ = pause.For(ctx, min(idleQuiet, giveUp.Sub(now)))
		case frame.Settles.After(now):
			_ = pause.For(ctx, frame.Settles.Sub(now))
		default:
			return pause.For(ctx, p.delays.Dump-starting) == nil
		}
	}
	return false
}

// dump returns nil when there is no active window.
func (p *Phone) dump(allWindows bool) (xml []byte) {
	var faults Faults
	p.Use(func(d display.Display, now time.Time) {
		frame := d.Frame(now)
		if spend(&p.faults.DumpNullRoot) || frame.Asleep {
			return
		}
		faults, xml = p.faults, frame.XML(allWindows)
		if faults.BlankTree || spend(&p.faults.DumpEmpty) {
			xml = blankTree(frame)
		}
		if faults.AppHeight > 0 {
			xml = shortenRoot(xml, faults.AppHeight)
		}
		if spend(&p.faults.DumpTruncated) {
			xml = xml[:len(xml)*2/3]
		}
	})
	if faults.RewriteTree != nil {
		return faults.RewriteTree(slices.Clone(xml))
	}
	return xml
}

func blankTree(frame display.Frame) []byte {
	pkg, _, _ := strings.Cut(frame.Focus, "/")
	return fmt.Appendf(nil, `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="%d">`+
		`<node index="0" text="" resource-id="" class="android.view.View" package="%s" content-desc="" checkable="false" `+
		`checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" `+
		`long-clickable="false" password="false" selected="false" bounds="[0,0][%d,%d]" /></hierarchy>`,
		frame.Rotation, pkg, frame.Size.X, frame.Size.Y)
}

var nodeBottom = regexp.MustCompile(`<node [^>]*bounds="\[\d+,\d+\]\[\d+,(\d+)\]"`)

func shortenRoot(xml []byte, height int) []byte {
	at := nodeBottom.FindSubmatchIndex(xml)
	if at == nil {
		return xml
	}
	bottom, _ := strconv.Atoi(string(xml[at[2]:at[3]]))
	return slices.Concat(xml[:at[2]], []byte(strconv.Itoa(min(bottom, height))), xml[at[3]:])
}
