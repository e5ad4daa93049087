package phone

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/sim/wire"
	"github.com/tapir/tapir/lowlevel"
)

func direct(t *testing.T, serial string) *simtest.Phone {
	return simtest.Direct(t, android.Options{Serial: serial})
}

func TestTheOnlyUsablePhoneIsChosenAndTheOthersExplained(t *testing.T) {
	t.Setenv("ANDROID_SERIAL", "")
	good := direct(t, "good")
	for _, state := range []string{"offline", "unauthorized"} {
		good.Server.SetState(good.Another(android.Options{Serial: "is-" + state}).Serial, state)
	}
	open := func(serial string) (*Phone, error) {
		return Open(t.Context(), Options{Server: good.Addr, Serial: serial})
	}
	devices, err := Devices(t.Context(), good.Addr)
	if err != nil || len(devices) != 3 || slices.ContainsFunc(devices, func(d Device) bool { return (d.Remedy == "") != (d.Serial == "good") }) {
		t.Errorf("got %+v, %v", devices, err)
	}
	if p, err := open(""); err != nil || p.Serial() != "good" {
		t.Fatalf("got %v", err)
	}
	_, err = open("is-unauthorized")
	wantProblem(t, err, problem.Device, "has not authorised", "Allow USB debugging")
	_, err = open("typo")
	wantProblem(t, err, problem.Device, "typo is not connected", "good")

	good.Another(android.Options{Serial: "second"})
	_, err = open("")
	wantProblem(t, err, problem.Device, "more than one", "-d", "good", "second")
	t.Setenv("ANDROID_SERIAL", "second")
	if p, err := open(""); err != nil || p.Serial() != "second" {
		t.Errorf("ANDROID_SERIAL: got %v", err)
	}

	t.Setenv("ANDROID_SERIAL", "")
	good.Server.Unplug("good")
	good.Server.Unplug("second")
	_, err = open("")
	wantProblem(t, err, problem.Device, "none of", "is-offline", "Allow USB debugging")
	good.Server.Unplug("is-offline")
	good.Server.Unplug("is-unauthorized")
	_, err = open("")
	wantProblem(t, err, problem.Device, "no phone", "-d demo")
	good.Server.Close()
	_, err = open("")
	wantProblem(t, err, problem.Device, "ADB server")
}

func TestAPhoneOnUSBAndWiFiIsOnePhoneReachedByTheChosenSerial(t *testing.T) {
	t.Setenv("ANDROID_SERIAL", "")
	cable := direct(t, "R58M1")
	r := rigOn(t, cable.Another(android.Options{Serial: "adb-R58M1-aBcDeF._adb-tls-connect._tcp"}))
	r.goTo("Settings", "Display")
	if sent := cable.Lines(); len(sent) > 0 {
		t.Errorf("the cable got %q", sent)
	}
	p, err := Open(t.Context(), Options{Server: cable.Addr})
	if err != nil || p.Serial() != "R58M1" {
		t.Fatalf("got %v", err)
	}
	_, err = p.Begin(t.Context())
	wantProblem(t, err, problem.Device, "in use")
}

func TestAPhoneWithSeveralNamesIsListedByTheBest(t *testing.T) {
	t.Parallel()
	const wifi, again = "adb-R58M1-aBcDeF._adb-tls-connect._tcp", "adb-R58M1-aBcDeF (2)._adb-tls-connect._tcp"
	sim := direct(t, wifi)
	for _, serial := range []string{again, "R58M1", "other"} {
		sim.Another(android.Options{Serial: serial})
	}
	sim.Server.SetState("other", "unauthorized")
	for _, best := range []string{"R58M1", wifi, again} {
		if got, err := Serials(t.Context(), sim.Addr); err != nil || !slices.Equal(got, []string{best, "other"}) {
			t.Errorf("got %q, %v; want %s", got, err, best)
		}
		sim.Server.SetState(best, "offline")
	}
}

func TestASecondRunIsRefusedWhateverItsHome(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.home = t.TempDir()
	second := r.another()
	_, err := second.Begin(t.Context())
	wantProblem(t, err, problem.Device, "in use by another run")
	rigOn(t, r.sim.Another(android.Options{}))
	r.end()
	if _, err := second.Begin(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestATapWhoseReplyWasLostIsNotSentAgainWhenTheLinkReturnsHalfAMinuteLater(t *testing.T) {
	inVirtualTime(t, android.Options{}, func(t *testing.T, r *rig) {
		r.goTo("Settings", "Display")
		var notices []string
		r.options.Notify = func(notice string) { notices = append(notices, notice) }
		r.sim.DropLinkAfterInput(30 * time.Second)
		r.do(r.tapOn("Dark theme"))
		if r.wantNote("not sent again"); len(r.sim.Inputs("tap")) != 2 || !r.sim.Apps.State().Settings.DarkTheme || !r.element("Dark theme").Checked {
			t.Errorf("the taps are %v", r.sim.Inputs("tap"))
		}
		if len(notices) != 1 {
			t.Errorf("the user was told %q", notices)
		}
		r.sim.DropLinkAfterInput(0)
		wantProblem(t, r.try(r.tapOn("Dark theme")), problem.Device, "is offline")
	})
}

// unanswered runs a command, and then reports as the server does when the link dies before the phone's OKAY.
type unanswered struct {
	runner
	command string
}

func (u unanswered) start(ctx context.Context, command string, how manner) (process, error) {
	p, err := u.runner.start(ctx, command, how)
	if err != nil || !strings.Contains(command, u.command) {
		return p, err
	}
	defer p.Close()
	_, err = io.Copy(io.Discard, p)
	return nil, cmp.Or(err, error(&adb.Refusal{Message: "closed"}))
}

func TestATapThatTheServerCallsClosedMayHaveArrived(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.goTo("Settings", "Display")
	r.runner = unanswered{r.runner, "input tap"}
	r.do(r.tapOn("Dark theme"))
	r.wantNote("not sent again")
}

func TestAnUnconfirmedBackIsNotTakenForTheTapThatItMadeWayFor(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{})
	save := r.tapOn("Save")
	r.do(r.typeInto("title", "Milk"))
	r.runner = unanswered{r.runner, "input keyevent"}
	if err := r.try(save); !errors.Is(err, lowlevel.ErrStale) {
		t.Errorf("got %v", err)
	}
}

func TestAnOfflineWirelessPhoneIsRedialledAndNoOther(t *testing.T) {
	t.Parallel()
	const mine = "192.0.2.1:5555" // only a name: the virtual server dials nothing
	sim := direct(t, mine)
	sim.Server.SetState(sim.Another(android.Options{Serial: "192.0.2.2:5555"}).Serial, "offline")
	sim.Server.SetState(mine, "offline")
	r := rigOn(t, sim)
	r.goTo("Settings")
	sim.DropLinkAfterInput(0)
	r.do(r.tapOn("Display"))
	r.element("Dark theme")
	redials := slices.DeleteFunc(sim.Server.Requests(), func(request string) bool { return !strings.Contains(request, "connect:") })
	if want := slices.Repeat([]string{"host:disconnect:" + mine, "host:connect:" + mine}, 2); !slices.Equal(redials, want) {
		t.Errorf("got %q", redials)
	}
}

func TestAnUnpluggedPhoneEndsTheRunWithItsRemedy(t *testing.T) {
	t.Parallel()
	r := rigOn(t, direct(t, "usb"))
	r.look()
	r.limits.replug = 20 * time.Millisecond
	r.sim.Server.Unplug("usb")
	wantProblem(t, r.try(r.tapOn("Search apps")), problem.Device, "usb is not connected", "Plug it in")
}

func TestARestartedServerIsRiddenOut(t *testing.T) {
	t.Parallel()
	r := rigOn(t, direct(t, "usb"))
	r.look()
	r.sim.Server.Close()
	r.options.Notify = func(string) {
		if err := r.sim.Server.Restart(); err != nil {
			t.Error(err)
		}
	}
	if err := r.try(keyAction("home")); !errors.Is(err, lowlevel.ErrStale) || len(r.sim.Inputs()) > 0 {
		t.Errorf("got %v after inputs %v", err, r.sim.Inputs())
	}
	r.do(keyAction("home"))
}

func TestPairingThenConnecting(t *testing.T) {
	t.Parallel()
	ctx, sim := t.Context(), direct(t, "usb")
	sim.Server.Offer("192.0.2.1:5555", wire.Wireless{Device: sim.Phone, PairAddr: "192.0.2.1:37000", PairCode: "123456"})
	_, err := Connect(ctx, sim.Addr, "192.0.2.1")
	wantProblem(t, err, problem.Device)
	_, err = Connect(ctx, sim.Addr, "a b:99999")
	wantProblem(t, err, problem.Usage, "HOST:PORT")
	wantProblem(t, Pair(ctx, sim.Addr, "192.0.2.1:37000", "12345"), problem.Usage, "six digits")
	wantProblem(t, Pair(ctx, sim.Addr, "192.0.2.1:37000", "654321"), problem.Device, "Wrong password")
	if err := Pair(ctx, sim.Addr, "192.0.2.1:37000", "123 456"); err != nil {
		t.Fatal(err)
	}
	if serial, err := Connect(ctx, sim.Addr, "192.0.2.1"); err != nil || serial != "192.0.2.1:5555" {
		t.Errorf("got %q, %v", serial, err)
	}
}
