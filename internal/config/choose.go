package config

import (
	"cmp"
	"os"
)

// Serial returns the phone to use: the one given, else the environment's, else the config's.
func (c Config) Serial(given string) string {
	return cmp.Or(given, os.Getenv("ANDROID_SERIAL"), c.Device)
}

// Levels returns each level's model. What is given beats the config, and in
// either a level's own beats the model of both. One that nobody names is empty.
func (c Config) Levels(model, planner, actor string) (string, string) {
	return cmp.Or(planner, model, c.Planner, c.Model), cmp.Or(actor, model, c.Actor, c.Model)
}

// RefusesRemote reports whether only local models may be asked, given the flags
// --local-only and --edge. Edge mode promises that nothing leaves the machine.
func (c Config) RefusesRemote(localOnly, edge bool) bool {
	return localOnly || edge || c.LocalOnly || c.Edge
}
