package sim

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/text/textfile"
)

// The demo phone's files, in a folder of the home. Whoever holds the lock serves
// the phone at the address, and alone writes the state.
const (
	stateFile   = "state.json"
	lockFile    = "lock"
	addressFile = "address"
)

const (
	stateFormat = 1
	// patience is how long a brief command, such as "screen", gets to finish with
	// the phone. Sharing its server instead would lose the phone when it exits.
	patience = time.Second
)

type savedState struct {
	Format   int               `json:"format"`
	Apps     *apps.State       `json:"apps"`
	Settings map[string]string `json:"settings"`
}

func demoError(err error) error {
	return problem.New(problem.Device, "the demo phone's state can't be kept: %w", err).
		Try("Check that TAPIR_HOME names a folder that you can write to.")
}

// lockDemo returns a nil lock if another process has it.
func lockDemo(ctx context.Context, dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, demoError(err)
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := flock.New(filepath.Join(dir, lockFile))
	switch locked, err := lock.TryLockContext(waiting, 10*time.Millisecond); {
	case locked:
		return lock, nil
	case waiting.Err() == nil:
		return nil, demoError(err)
	}
	return nil, ctx.Err()
}

// InUse is the error of a command that needs the demo phone to itself.
func InUse() error {
	return problem.New(problem.Device, "another tapir command is using the demo phone").Try("Wait for it to end, or stop it.")
}

func openDemo(ctx context.Context, home string, o android.Options) (_ *Virtual, err error) {
	dir := filepath.Join(home, Demo)
	lock, err := lockDemo(ctx, dir)
	if err != nil {
		return nil, err
	}
	if lock == nil {
		return joinDemo(dir)
	}
	defer func() {
		if err != nil {
			lock.Close()
		}
	}()
	address := filepath.Join(dir, addressFile)
	os.Remove(address) // left by a process that was killed
	state, err := loadState(filepath.Join(dir, stateFile))
	if err != nil {
		return nil, err
	}
	screen := apps.New(state.Apps, apps.Options{})
	o.Display, o.Serial, o.Settings = screen, Demo, state.Settings
	v, err := Serve(o)
	if err != nil {
		return nil, err
	}
	var saving sync.Mutex
	save := func() error {
		saving.Lock()
		defer saving.Unlock()
		return saveState(filepath.Join(dir, stateFile), savedState{stateFormat, screen.State(), v.Phone.Settings()})
	}
	// Saving after each input loses nothing to a kill. Close reports a failure.
	v.Phone.OnChange(func() { _ = save() })
	v.closers = append(v.closers, save, func() error { os.Remove(address); return lock.Close() })
	if err := replaceFile(address, []byte(v.Addr)); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// joinDemo shares the phone that another process is serving, as two commands
// share a real one.
func joinDemo(dir string) (*Virtual, error) {
	text, _ := os.ReadFile(filepath.Join(dir, addressFile))
	addr, err := netip.ParseAddrPort(string(text))
	if err != nil || !addr.Addr().IsLoopback() {
		return nil, InUse()
	}
	return &Virtual{Addr: addr.String(), Serial: Demo}, nil
}

func loadState(path string) (state savedState, err error) {
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return savedState{Apps: apps.Seed(time.Now())}, nil
	case err != nil:
		return state, demoError(err)
	case json.Unmarshal(data, &state) != nil || state.Format != stateFormat || state.Apps == nil:
		return state, problem.New(problem.Device, "the demo phone's state in %s is damaged, or is from another version", path).
			Try("Start it afresh: tapir sim --reset")
	}
	return state, nil
}

func saveState(path string, state savedState) error {
	data, err := json.Marshal(state)
	if err != nil {
		return demoError(err)
	}
	return replaceFile(path, data)
}

func replaceFile(path string, data []byte) error {
	if err := textfile.Replace(path, data); err != nil {
		return demoError(err)
	}
	return nil
}

// Reset returns the demo phone to how it first was.
func Reset(ctx context.Context, home string) error {
	dir := filepath.Join(home, Demo)
	lock, err := lockDemo(ctx, dir)
	if err != nil {
		return err
	}
	if lock == nil {
		return InUse()
	}
	defer lock.Close()
	if err := os.Remove(filepath.Join(dir, stateFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return demoError(err)
	}
	return nil
}
