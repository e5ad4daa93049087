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
)

// memory is what is kept about one phone between processes. It is written only
// during a run, so the phone's lock guards its file.
type memory struct {
	path string // empty: nothing is kept
	remembered
}

type remembered struct {
	Locale   string            `json:"locale"` // of the labels
	Labels   map[string]string `json:"labels"` // by package
	Keyboard *keyboardSwap     `json:"keyboard,omitempty"`
	Helper   *helperFailure    `json:"helper,omitempty"`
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

func memoryPath(home, serial string) string {
	if home == "" {
		return ""
	}
	name := sha256.Sum256([]byte(hardware(serial))) // a serial may hold any character
	return filepath.Join(home, "phones", fmt.Sprintf("%x.json", name[:8]))
}

// load treats a damaged file as none, since all of it can be learned again.
func (m *memory) load(ctx context.Context, locale string) {
	if data, err := os.ReadFile(m.path); err == nil {
		var stored remembered
		if err := json.Unmarshal(data, &stored); err != nil {
			zerolog.Ctx(ctx).Debug().Err(err).Str("path", m.path).Msg("ignoring what was remembered of the phone")
		} else {
			m.remembered = stored
		}
	}
	if m.Labels == nil || m.Locale != locale {
		m.Locale, m.Labels = locale, map[string]string{}
	}
}

// save only logs a failure: a read-only home must not stop a run.
func (m *memory) save(ctx context.Context) {
	if m.path == "" {
		return
	}
	if err := m.write(); err != nil {
		zerolog.Ctx(ctx).Debug().Err(err).Msg("can't remember the phone")
	}
}

func (m *memory) write() error {
	data, err := json.MarshalIndent(m.remembered, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(m.path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(m.path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(m.path+".new", m.path)
}
