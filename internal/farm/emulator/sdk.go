package emulator

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/problem"
)

const installRemedy = "Install it with `sdkmanager emulator`, and set ANDROID_HOME to the SDK's folder."

// findProgram tries the SDK before PATH, where an old tools/emulator that can't start anything often comes first.
func findProgram(given string) (string, error) {
	candidates := []string{given}
	if given == "" {
		candidates = nil
		for _, sdk := range []string{os.Getenv("ANDROID_HOME"), os.Getenv("ANDROID_SDK_ROOT")} {
			if sdk != "" {
				candidates = append(candidates, filepath.Join(sdk, "emulator", "emulator"))
			}
		}
		candidates = append(candidates, "emulator")
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", problem.New(problem.Device, "the Android emulator is not installed").Try(installRemedy)
}

func checkAVD(ctx context.Context, program, avd string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var out, errs tail
	cmd := exec.CommandContext(ctx, program, "-list-avds")
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &errs, time.Second
	if err := cmd.Run(); err != nil {
		return problem.New(problem.Device, "%s can't list its AVDs: %s", program, cmp.Or(lastWords(errs.String()), err.Error())).Try(installRemedy)
	}
	var names []string
	for line := range strings.Lines(out.String()) {
		// Some versions log here too. A name has no spaces.
		if words := strings.Fields(line); len(words) == 1 {
			names = append(names, words[0])
		}
	}
	switch missing := problem.New(problem.Usage, "there is no AVD %q", avd); {
	case slices.Contains(names, avd):
		return nil
	case len(names) == 0:
		return missing.Try("Make one with `avdmanager create avd`, or in Android Studio's Device Manager.")
	default:
		return missing.Try("Use one of: %s.", strings.Join(names, ", "))
	}
}

// remedies go by a word in what the emulator said as it exited.
var remedies = []struct{ word, remedy string }{
	{"another emulator instance", "Stop the emulator that has this AVD open. They can share it only if all are -read-only."},
	{"multiple emulators", "Stop the emulator that has this AVD open. They can share it only if all are -read-only."},
	{"kvm", "Check `emulator -accel-check`. On Linux, this user must be able to write to /dev/kvm."},
	{"acceleration", "Check `emulator -accel-check`."},
	{"space", "Free some disk space, in the temporary folder too."},
}

func (p *process) explainExit(serial string) error {
	said := lastWords(p.output.String())
	err := problem.New(problem.Device, "%s ended while it was booting (%s): %s", serial, p.cmd.ProcessState, cmp.Or(said, "it said nothing"))
	for _, r := range remedies {
		if strings.Contains(strings.ToLower(said), r.word) {
			return err.Try("%s", r.remedy)
		}
	}
	return err.Try("To see all that it says, run: %s", p.cmd)
}

// lastWords is the last line that reports an error, or else the last of all.
func lastWords(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	for _, line := range slices.Backward(lines) {
		if strings.Contains(line, "ERROR") || strings.Contains(line, "FATAL") || strings.Contains(line, "PANIC") {
			return strings.Join(strings.Fields(line), " ")
		}
	}
	return strings.TrimSpace(lines[len(lines)-1])
}
