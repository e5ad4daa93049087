package home

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/tapir/tapir/internal/problem"
)

// Dir returns the folder that holds the config, the policy and the database:
// TAPIR_HOME, or the platform's place. One that is missing is made, for this
// user alone.
func Dir() (string, error) {
	home, err := locate()
	if err == nil {
		err = os.MkdirAll(home, 0o700)
	}
	if err != nil {
		return "", problem.New(problem.Usage, "no folder for Tapir's files: %w", err).
			Try("Set TAPIR_HOME to a folder that you can write to.")
	}
	return home, nil
}

func locate() (string, error) {
	if home := os.Getenv("TAPIR_HOME"); home != "" {
		return filepath.Abs(home)
	}
	place := os.UserConfigDir
	if runtime.GOOS == "windows" {
		// This is %LocalAppData%. The config folder roams, and would copy the
		// journal to the domain's server.
		place = os.UserCacheDir
	}
	dir, err := place()
	return filepath.Join(dir, "tapir"), err
}
