package androidworld

import (
	"context"
	"regexp"
	"time"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/problem"
)

// pairPatience allows for a slow emulator to open an app.
const pairPatience = 20 * time.Second

var settingsInFront = regexp.MustCompile(`mFocusedApp=.* com\.android\.settings/`)

// checkPair has the server open Settings and leave it, and watches for both over ADB.
// With another server's serial, each task would be done on one emulator and scored on the other.
func (d *device) checkPair(ctx context.Context, within time.Duration) error {
	for _, a := range []action{{Type: "open_app", App: "Settings"}, {Type: "navigate_home"}} {
		if err := d.server.execute(ctx, a); err != nil {
			return err
		}
		if err := d.awaitSettings(ctx, a.App != "", within); err != nil {
			return err
		}
	}
	return nil
}

func (d *device) awaitSettings(ctx context.Context, inFront bool, within time.Duration) error {
	for deadline := time.Now().Add(within); ; {
		out, err := adb.Client{Addr: d.adb}.Device(d.serial).Shell(ctx, "dumpsys window displays")
		if err != nil || settingsInFront.Match(out.Stdout) == inFront {
			return err
		}
		if time.Now().After(deadline) {
			return problem.New(problem.Device, "%s is not the emulator of the server at %s: it doesn't show what that server does", d.serial, d.server).
				Try("Give each --server its own emulator's -d, in the same order.")
		}
		if err := pause.For(ctx, within/40); err != nil {
			return err
		}
	}
}
