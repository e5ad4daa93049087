package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/problem"
)

const usable = "device"

// Device is a phone that an ADB server knows.
type Device struct {
	Serial string `json:"serial"`
	State  string `json:"state"` // adb's word; "device" means usable
	Model  string `json:"model,omitempty"`
	Remedy string `json:"remedy,omitempty"` // what would make it usable
}

// Devices lists the phones on a server, whose address may be empty as in Options.
func Devices(ctx context.Context, server string) ([]Device, error) {
	list, err := adb.Client{Addr: server}.Devices(ctx)
	if err != nil {
		return nil, explainServer(err)
	}
	devices := make([]Device, len(list))
	for i, d := range list {
		devices[i] = Device{Serial: d.Serial, State: d.State, Model: d.Model}
		if d.State != usable {
			devices[i].Remedy = unusable(d.Serial, d.State).Remedy
		}
	}
	return devices, nil
}

// Serials names each phone on a server once, whether or not it is usable.
func Serials(ctx context.Context, server string) (serials []string, err error) {
	list, err := adb.Client{Addr: server}.Devices(ctx)
	for _, d := range distinct(list) {
		serials = append(serials, d.Serial)
	}
	return serials, explainServer(err)
}

// unusable explains a phone's state, which is "" if it isn't listed.
func unusable(serial, state string) *problem.Error {
	is := func(what string) *problem.Error {
		return problem.New(problem.Device, "the phone %s %s", serial, what)
	}
	switch {
	case state == "" && wireless(serial):
		return is("is not connected").Try("Check that it is on this network with Wireless debugging on, then use `tapir connect` with the address that it shows.")
	case state == "":
		return is("is not connected").Try("Plug it in with USB debugging on; `tapir devices` lists what is there.")
	case state == "unauthorized" && wireless(serial):
		return is("has not authorised this computer").Try("Use `tapir pair` first; or, if the phone is asking whether to allow debugging, accept.")
	case state == "unauthorized":
		return is("has not authorised this computer").Try(`Unlock it, accept "Allow USB debugging?", then run this again.`)
	case state == "offline" && wireless(serial):
		return is("is offline").Try("Wake it, turn Wireless debugging off and on, then use `tapir connect` with the address that it shows.")
	case state == "offline":
		return is("is offline").Try("Unplug it and plug it in again; if it is starting up, wait for that.")
	case state == "no permissions":
		return is("can't be opened by this user").Try("Install Android's udev rules (android-sdk-platform-tools-common on Debian), join the plugdev group, then plug it in again.")
	case state == "authorizing" || state == "connecting":
		return is("is still " + state).Try("Unlock it, wait a moment, then run this again.")
	}
	return is("is in " + state + " mode").Try("Restart it into Android.")
}

// choose returns the serial of the phone to use.
func choose(ctx context.Context, client adb.Client, serial string) (string, error) {
	list, err := client.Devices(ctx)
	if err != nil {
		return "", explainServer(err)
	}
	candidates := slices.DeleteFunc(distinct(list), func(d adb.Listing) bool { return d.State != usable })
	if serial = cmp.Or(serial, os.Getenv("ANDROID_SERIAL")); serial != "" {
		i := slices.IndexFunc(list, func(d adb.Listing) bool { return d.Serial == serial })
		if i < 0 {
			missing := unusable(serial, "")
			missing.Remedy += table(list)
			return "", missing
		}
		candidates = list[i : i+1]
	} else if len(list) == 1 {
		candidates = list
	}
	switch {
	case len(candidates) == 1:
		return candidates[0].Serial, ready(ctx, client, candidates[0])
	case len(candidates) > 1:
		return "", problem.New(problem.Device, "more than one phone is connected").
			Try("Choose one with -d SERIAL, or set ANDROID_SERIAL:%s", table(list))
	case len(list) > 0:
		return "", problem.New(problem.Device, "none of the connected phones is usable").Try("Put one right:%s", table(list))
	}
	return "", problem.New(problem.Device, "no phone is connected").
		Try("Plug one in with USB debugging on, or use `tapir connect` for Wi-Fi. To try Tapir with no phone, add -d demo.")
}

// ready gives a phone that may come up by itself, or by a redial, a moment to do so.
func ready(ctx context.Context, client adb.Client, d adb.Listing) error {
	switch {
	case d.State == usable:
		return nil
	case d.State == "authorizing", d.State == "connecting", d.State == "offline" && wireless(d.Serial):
		return link{client, d.Serial}.await(ctx, 2*time.Second, 100*time.Millisecond, nil)
	}
	return unusable(d.Serial, d.State)
}

// distinct keeps one listing of a phone that has several, as one on both USB and
// Wi-Fi does: a usable one before any other, and then the cable's.
func distinct(list []adb.Listing) (kept []adb.Listing) {
	for _, d := range list {
		i := slices.IndexFunc(kept, func(k adb.Listing) bool { return hardware(k.Serial) == hardware(d.Serial) })
		switch {
		case i < 0:
			kept = append(kept, d)
		case d.State == usable && (kept[i].State != usable || !wireless(d.Serial)):
			kept[i] = d
		}
	}
	return kept
}

func table(list []adb.Listing) string {
	var b strings.Builder
	for _, d := range list {
		about := d.Model
		if d.State != usable {
			about = d.State + ": " + unusable(d.Serial, d.State).Remedy
		}
		b.WriteString(strings.TrimRight(fmt.Sprintf("\n    %s  %s", d.Serial, about), " "))
	}
	return b.String()
}

var (
	hostName    = regexp.MustCompile(`^[\w:][\w.:%-]*$`)
	pairingCode = regexp.MustCompile(`^\d{6}$`)
)

// Connect attaches a phone over the network and returns its serial. An address
// with no port means 5555.
func Connect(ctx context.Context, server, address string) (string, error) {
	if _, _, err := net.SplitHostPort(address); err != nil && !mdnsName.MatchString(address) {
		address = net.JoinHostPort(strings.Trim(address, "[]"), "5555")
	}
	if err := checkAddress(address); err != nil {
		return "", err
	}
	l := link{adb.Client{Addr: server}, address}
	err := l.client.Connect(ctx, address)
	if _, refused := errors.AsType[*adb.Refusal](err); refused && !errors.Is(err, adb.ErrUnauthorized) {
		return "", problem.New(problem.Device, "%w", err).
			Try("Check that the phone is on this network, and use the address under Developer options > Wireless debugging, whose port changes. The first time, run `tapir pair` before this.")
	}
	if err != nil {
		return "", l.explain(err)
	}
	// "already connected" is said of an offline phone too.
	return address, l.await(ctx, 3*time.Second, 100*time.Millisecond, nil)
}

// Pair makes a phone with wireless debugging trust this computer.
func Pair(ctx context.Context, server, address, code string) error {
	if err := checkAddress(address); err != nil {
		return err
	}
	const dialog = `Open Developer options > Wireless debugging > "Pair device with pairing code", keep it open, and use the address and code that it shows.`
	if code = strings.ReplaceAll(code, " ", ""); !pairingCode.MatchString(code) {
		return problem.New(problem.Usage, "a pairing code has six digits").Try(dialog)
	}
	err := adb.Client{Addr: server}.Pair(ctx, address, code)
	refusal, refused := errors.AsType[*adb.Refusal](err)
	switch {
	case refused && strings.HasPrefix(refusal.Message, "unknown host service"):
		return problem.New(problem.Device, "this adb is too old to pair").Try("Install platform-tools 30 or later, and restart its server.")
	case refused:
		return problem.New(problem.Device, "pairing with %s failed: %w", address, err).Try(dialog)
	}
	return explainServer(err)
}

func checkAddress(address string) error {
	host, port, err := net.SplitHostPort(address)
	n, _ := strconv.Atoi(port)
	hasPort := err == nil && n > 0 && n < 1<<16
	if hasPort && hostName.MatchString(host) || mdnsName.MatchString(address) {
		return nil
	}
	return problem.New(problem.Usage, "%q is not a phone's address", address).Try("Write it as HOST:PORT, such as 192.168.1.20:37000.")
}
