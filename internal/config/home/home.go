// Package home opens what is in the user's Tapir folder.
package home

import "github.com/tapir/tapir/internal/config"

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
