package config

import (
	"cmp"
	"os"
)

// Serial returns the phone to use: the one given, else the environment's, else the config's.
func (c Config) Serial(given string) string {
	return cmp.Or(given, os.Getenv("ANDROID_SERIAL"), c.Device)
}

// RefusesRemote reports whether only local models may be asked. Edge mode
// promises that nothing leaves the machine.
func (c Config) RefusesRemote() bool { return c.LocalOnly || c.Edge }
