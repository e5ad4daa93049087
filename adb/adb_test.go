package adb_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/sim/wire"
)

func TestAgainstTheVirtualServer(t *testing.T)   { exercise(t, simtest.Direct(t, android.Options{})) }
func TestAgainstTheInstalledServer(t *testing.T) { exercise(t, simtest.Real(t, android.Options{})) }

func exercise(t *testing.T, p *simtest.Phone) {
	ctx, client := t.Context(), adb.Client{Addr: p.Addr}
	device := client.Device(p.Serial)

	t.Run("lists the phone", func(t *testing.T) {
		list, err := client.Devices(ctx)
		if err != nil || len(list) != 1 || list[0].Serial != p.Serial || list[0].State != "device" || list[0].Model == "" {
			t.Errorf("got %+v, %v", list, err)
		}
	})
	t.Run("separates output, errors and exit code", func(t *testing.T) {
		got, err := client.Device("").Shell(ctx, "echo out; echo err >&2; exit 7")
		if err != nil || string(got.Stdout) != "out\n" || string(got.Stderr) != "err\n" || got.Exit != 7 {
			t.Errorf("got %+v, %v", got, err)
		}
	})
	t.Run("exec mixes them", func(t *testing.T) {
		stream, err := device.Exec(ctx, "echo out; echo err >&2")
		if err != nil {
			t.Fatal(err)
		}
		defer stream.Close()
		if got, err := io.ReadAll(stream); err != nil || string(got) != "out\nerr\n" {
			t.Errorf("got %q, %v", got, err)
		}
	})

	data := make([]byte, 300_001)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	t.Run("feeds standard input", func(t *testing.T) {
		cat, err := device.Start(ctx, "cat")
		if err != nil {
			t.Fatal(err)
		}
		defer cat.Close()
		wrote := make(chan error)
		go func() {
			_, err := cat.Write(data)
			wrote <- errors.Join(err, cat.CloseStdin())
		}()
		got, err := io.ReadAll(cat)
		if err := errors.Join(err, <-wrote); err != nil || !bytes.Equal(got, data) || cat.Exit() != 0 {
			t.Errorf("got %d bytes, exit %d, %v", len(got), cat.Exit(), err)
		}
	})
	t.Run("moves files intact", func(t *testing.T) {
		const path = "/data/local/tmp/a, b.bin"
		for _, content := range [][]byte{data, {}} {
			var got bytes.Buffer
			err := errors.Join(device.Push(ctx, bytes.NewReader(content), path, 0o600), device.Pull(ctx, path, &got))
			if stored, _ := p.Files().ReadFile(path); err != nil || !bytes.Equal(got.Bytes(), content) || !bytes.Equal(stored, content) {
				t.Errorf("got %d of %d bytes, %v", got.Len(), len(content), err)
			}
		}
	})
	t.Run("reports the phone's refusals", func(t *testing.T) {
		for _, err := range []error{device.Pull(ctx, "/sdcard/none", io.Discard), device.Push(ctx, bytes.NewReader(data), "/system/x", 0o600)} {
			if _, ok := errors.AsType[*adb.Refusal](err); !ok {
				t.Errorf("got %v", err)
			}
		}
		if _, err := client.Device("nobody").Shell(ctx, "true"); !errors.Is(err, adb.ErrNotFound) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("a quoted argument is one literal word", func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			arg := rapid.StringOf(rapid.SampledFrom([]rune("a '\"\\$`;&|<>(){},*?~#!=\n\té👍"))).Draw(t, "arg")
			_, err := device.Shell(ctx, adb.Quote("getprop", arg))
			if all := p.Commands(); err != nil || !slices.Equal(all[len(all)-1], []string{"getprop", arg}) {
				t.Fatalf("ran %q, %v", all[len(all)-1], err)
			}
		})
	})
	t.Run("cancelling ends a command", func(t *testing.T) {
		ctx, cancel := context.WithCancel(ctx)
		sleeper, err := device.Start(ctx, "sleep 1000")
		if cancel(); err != nil {
			t.Fatal(err)
		}
		if _, err := io.ReadAll(sleeper); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
	if !strings.Contains(p.Serial, ":") {
		return
	}
	t.Run("disconnects and connects", func(t *testing.T) {
		if err := client.Disconnect(ctx, p.Serial); err != nil {
			t.Fatal(err)
		}
		if err := client.Track(ctx, func(list []adb.Listing) bool { return len(list) > 0 }); err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(client.Connect(ctx, p.Serial), client.Connect(ctx, p.Serial)); err != nil {
			t.Fatal(err)
		}
		if _, err := device.Shell(ctx, "true"); err != nil {
			t.Error(err)
		}
	})
}

func TestEachStateHasItsError(t *testing.T) {
	p := simtest.Direct(t, android.Options{})
	client := adb.Client{Addr: p.Addr}
	p.DropLinkAfterInput(0)
	if _, err := client.Device(p.Serial).Shell(t.Context(), "input tap 1 1"); !errors.Is(err, adb.ErrLost) {
		t.Errorf("a lost reply: got %v", err)
	}
	for state, want := range map[string]error{"offline": adb.ErrOffline, "unauthorized": adb.ErrUnauthorized} {
		p.Server.SetState(p.Serial, state)
		if _, err := client.Device(p.Serial).Shell(t.Context(), "true"); !errors.Is(err, want) || errors.Is(err, adb.ErrLost) {
			t.Errorf("%s: got %v", state, err)
		}
	}
	p.Server.SetState(p.Serial, wire.Online)
	p.Another(android.Options{})
	if _, err := client.Device("").Shell(t.Context(), "true"); !errors.Is(err, adb.ErrAmbiguous) {
		t.Errorf("two phones: got %v", err)
	}
}

func TestTrackHearsOfAChange(t *testing.T) {
	p := simtest.Direct(t, android.Options{})
	var states []string
	err := adb.Client{Addr: p.Addr}.Track(t.Context(), func(list []adb.Listing) bool {
		states = append(states, list[0].State)
		p.Server.SetState(p.Serial, "offline")
		return len(states) < 2
	})
	if err != nil || !slices.Equal(states, []string{"device", "offline"}) {
		t.Errorf("got %q, %v", states, err)
	}
}

func TestWhatCannotBeSentWholeIsNotSent(t *testing.T) {
	p := simtest.Direct(t, android.Options{})
	client := adb.Client{Addr: p.Addr}
	for _, command := range []string{"", "rm a\x00b", strings.Repeat("x", 1<<16)} {
		if _, err := client.Device(p.Serial).Shell(t.Context(), command); err == nil {
			t.Errorf("%.10q was accepted", command)
		}
	}
	if client.Disconnect(t.Context(), "") == nil || len(p.Server.Requests()) > 0 {
		t.Errorf("the server was asked %q", p.Server.Requests())
	}
}
