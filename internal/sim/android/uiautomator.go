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

// idleLimit is how long uiautomator waits for the screen to be still.
const idleLimit = 10 * time.Second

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
	switch {
	case !ok && path == "/dev/tty": // it is sent alone, so the shell has become it, and nobody reports its death
		return exitKilled
	case !ok:
		return c.Fail(exitKilled, "Killed ")
	}
	defer release()
	defer p.freezeRotation()
	if !p.awaitIdle(ctx) {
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

func (p *Phone) awaitIdle(ctx context.Context) bool {
	for deadline := time.Now().Add(idleLimit); ctx.Err() == nil; {
		frame := p.Frame()
		if frame.Restless || frame.Settles.After(deadline) || p.currentFaults().DumpNotIdle {
			_ = pause.For(ctx, p.delays.IdleTimeout)
			break
		}
		if !frame.Settles.After(time.Now()) {
			return pause.For(ctx, p.delays.Dump) == nil
		}
		_ = pause.For(ctx, time.Until(frame.Settles))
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
