// Package home opens what is in the user's Tapir folder.
package home

import (
	"context"
	"path/filepath"
	"time"

	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/memory"
)

// Load returns the folder, which is the usual one if dir is empty, and its config.
func Load(dir string) (string, config.Config, error) {
	if dir == "" {
		var err error
		if dir, err = Dir(); err != nil {
			return "", config.Config{}, err
		}
	}
	settings, err := config.Load(dir)
	return dir, settings, err
}

// Store opens the database, with the config's limits on screenshots.
func Store(ctx context.Context, dir string, settings config.Config) (*memory.Store, error) {
	// A row of nines stands for no limit, and must not overflow into a negative one, which keeps nothing.
	const mostDays, mostMegabytes = 100_000, 1 << 30
	o := memory.Options{Path: filepath.Join(dir, "tapir.db"), ImageBytes: int64(min(settings.Screenshots.MaxMegabytes, mostMegabytes)) << 20}
	if days := settings.Screenshots.KeepDays; days != nil {
		o.ImageAge = time.Duration(min(*days, mostDays)) * 24 * time.Hour
		if *days == 0 {
			o.ImageAge = -1
		}
	}
	return memory.Open(ctx, o)
}
