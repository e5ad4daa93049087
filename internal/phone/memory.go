package phone

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/internal/text/textfile"
)

// memory is what one run leaves for the next. It is read and written only
// during a run, so the phone's lock guards its file.
type memory struct {
	Keyboard *keyboardSwap  `json:"keyboard"`
	Helper   *helperFailure `json:"helper"`
}

// keyboardSwap is what undoes a change of keyboard.
type keyboardSwap struct {
	Previous string `json:"previous"`
	Disable  bool   `json:"disable"` // ADBKeyboard was not enabled before
}

type helperFailure struct {
	Build string    `json:"build"`
	Why   string    `json:"why"`
	When  time.Time `json:"when"`
}

func (p *Phone) remember(ctx context.Context) { p.memoryFile.save(ctx, p.memory) }

// file is the path of something kept about a phone. If it is empty, nothing is kept.
type file string

const phonesDir, labelsTopic = "phones", "labels"

func fileFor(home, serial, topic string) file {
	if home == "" {
		return ""
	}
	name := sha256.Sum256([]byte(hardware(serial))) // a serial may hold any character
	return file(filepath.Join(home, phonesDir, fmt.Sprintf("%x.%s.json", name[:8], topic)))
}

// load treats a damaged file as none, since all of it can be learned again.
func (f file) load(ctx context.Context, into any) {
	if data, err := os.ReadFile(string(f)); err == nil {
		if err := json.Unmarshal(data, into); err != nil {
			zerolog.Ctx(ctx).Debug().Err(err).Str("path", string(f)).Msg("ignoring what was remembered of the phone")
		}
	}
}

// save only logs a failure: a read-only home must not stop a run.
func (f file) save(ctx context.Context, value any) {
	if f == "" {
		return
	}
	if err := f.write(value); err != nil {
		zerolog.Ctx(ctx).Debug().Err(err).Msg("can't remember the phone")
	}
}

func (f file) write(value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	dir := filepath.Dir(string(f))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return textfile.Replace(string(f), data)
}
