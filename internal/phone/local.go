package phone

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"regexp"
	"strings"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/phone/handset"
	"github.com/tapir/tapir/internal/problem"
)

// Local names the phone that this process runs on.
const Local = "local"

// IsLocal reports whether a serial means the phone that this process runs on,
// which there is the default.
func IsLocal(serial string) bool {
	_, onPhone := handset.Find()
	serial = cmp.Or(serial, os.Getenv("ANDROID_SERIAL"))
	return serial == Local || serial == "" && onPhone
}

// route is how a phone is reached.
type route struct {
	runner runner
	link   link
	host   *host // nil unless this process runs on that phone
}

// name outlasts the port of a phone's own debugging.
func (r route) name() string {
	if r.host != nil {
		return Local
	}
	return r.link.serial
}

func findRoute(ctx context.Context, client adb.Client, serial string) (route, error) {
	h, onPhone := handset.Find()
	switch {
	case client.Addr == "" && IsLocal(serial) && onPhone:
		return localRoute(ctx, h, client)
	case client.Addr == "" && IsLocal(serial):
		return route{}, problem.New(problem.Usage, "-d local means the phone that Tapir runs on, and this is no Android phone").
			Try("Leave -d out to use a connected phone. To run on one, see docs/edge.md.")
	}
	serial, err := choose(ctx, client, serial)
	if err != nil {
		return route{}, err
	}
	// A phone has many names for itself, so any counts as this one until it shows otherwise.
	own := onPhone && compareBoots(ctx, h, client.Device(serial)) != otherBoot
	return adbRoute(client, serial, own), nil
}

func adbRoute(client adb.Client, serial string, own bool) route {
	r := route{runner: adbRunner{client.Device(serial)}, link: link{client, serial}}
	if own {
		r.host = &host{way: "its own debugging, as " + serial}
	}
	return r
}

// localRoute takes the first way that gives a shell's rights.
func localRoute(ctx context.Context, h handset.Handset, client adb.Client) (route, error) {
	if h.Privileged(ctx) {
		return route{shellRunner{h}, link{client, Local}, &host{way: "this process's own shell"}}, nil
	}
	rish, noRish := handset.FindRish(ctx)
	if noRish == nil {
		return route{rishRunner{rish}, link{client, Local}, &host{way: "Shizuku"}}, nil
	}
	serial, noADB := findSelf(ctx, h, client)
	if noADB == nil || ctx.Err() != nil {
		return adbRoute(client, serial, true), ctx.Err()
	}
	why, _, _ := strings.Cut(noADB.Error(), "\n")
	return route{}, problem.New(problem.Device, "an app may not touch other apps, and Tapir has no way to a shell that may: %w; %s", noRish, why).
		Try("Start Shizuku and put its rish on the PATH. Or install adb (pkg install android-tools), turn on Wireless debugging,\n" +
			"  and use `tapir pair localhost:PORT CODE`, then `tapir connect localhost:PORT`. Or run Tapir from `adb shell`.")
}

// findSelf returns this phone's serial among those that its ADB server lists.
func findSelf(ctx context.Context, h handset.Handset, client adb.Client) (string, error) {
	list, err := client.Devices(ctx)
	if err != nil {
		return "", err
	}
	why := error(problem.New(problem.Device, "adb isn't connected to this phone"))
	for _, d := range list {
		if err := ready(ctx, client, d); err != nil {
			if onLoopback(d.Serial) {
				why = err
			}
			continue
		}
		if boot := compareBoots(ctx, h, client.Device(d.Serial)); boot == sameBoot || boot == unknownBoot && onLoopback(d.Serial) {
			return d.Serial, nil
		}
	}
	return "", why
}

func onLoopback(serial string) bool {
	name, _, _ := net.SplitHostPort(serial)
	addr, _ := netip.ParseAddr(name)
	return name == "localhost" || addr.IsLoopback()
}

type boot int

const (
	unknownBoot boot = iota
	sameBoot
	otherBoot
)

var bootID = regexp.MustCompile(`^[0-9a-f-]{36}$`)

// compareBoots tells whether a device runs this process's kernel. Apps may read
// its number from Android 9.
func compareBoots(ctx context.Context, h handset.Handset, d adb.Device) boot {
	const command = "cat /proc/sys/kernel/random/boot_id"
	out, _ := d.Shell(ctx, command) // a failure leaves it unknown
	ours, theirs := h.Output(ctx, command), strings.TrimSpace(string(out.Stdout))
	switch {
	case !bootID.MatchString(ours) || !bootID.MatchString(theirs):
		return unknownBoot
	case ours == theirs:
		return sameBoot
	}
	return otherBoot
}

// These two give no terminal. Only uiautomator would need one, and it can write to a file.
// Nor do they log a command line.
type (
	shellRunner struct{ handset.Handset }
	rishRunner  struct{ handset.Rish }
)

func (r shellRunner) start(ctx context.Context, command string, _ manner) (process, error) {
	return r.Start(ctx, command)
}

func (r rishRunner) start(ctx context.Context, command string, _ manner) (process, error) {
	return r.Start(ctx, command)
}

// checkHost says what keeps the agent from its own terminal, and whether another app could get round that.
func (p *Phone) checkHost(ctx context.Context) (string, error) {
	seen, err := p.survey(ctx)
	if err != nil {
		return "", err
	}
	if server, _ := p.link.client.ResolveAddr(); p.link.serial != Local && onLoopback(server) {
		return "", problem.New(problem.Device, "the adb server listens on %s, where any app on this phone can use it to answer for you", server).
			Try("Stop it with `adb kill-server`, unset ADB_SERVER_SOCKET and ANDROID_ADB_SERVER_PORT, and use `tapir connect`, which starts a private one.")
	}
	return fmt.Sprintf("through %s; terminals kept from the agent: %s", p.host.way,
		cmp.Or(strings.Join(seen.Terminals, ", "), "none; if yours is an app on this phone, set TAPIR_TERMINAL to its package")), nil
}
