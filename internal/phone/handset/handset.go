// Package handset is the Android phone that this process itself runs on: its
// shell, the apps that may hold our terminal, and what Go's port leaves unset.
package handset

import (
	"context"
	_ "embed"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// NoticeTitle heads the notification that calls the user to a question.
const NoticeTitle = "Tapir needs your answer"

// Handset is the phone beneath this process.
type Handset struct {
	Root string // Android's /system
}

// Find reports whether this process runs on Android. It goes by more than GOOS,
// since an x86 emulator needs a Linux build.
func Find() (Handset, bool) {
	if root := os.Getenv("ANDROID_ROOT"); root != "" {
		// Some people give this name to their SDK, which has no shell.
		if _, err := os.Stat(filepath.Join(root, "bin", "sh")); err == nil {
			return Handset{root}, true
		}
	}
	return Handset{"/system"}, runtime.GOOS == "android"
}

// Start runs a command line in Android's shell, with this process's own rights.
func (h Handset) Start(ctx context.Context, command string) (*Process, error) {
	bin := filepath.Join(h.Root, "bin")
	// Termux's programs, libraries and exec hook must not stand in for Android's.
	env := append(without(os.Environ(), "LD_PRELOAD=", "LD_LIBRARY_PATH=", "TAPIR_"), "PATH="+bin+":"+os.Getenv("PATH"))
	return start(ctx, []string{filepath.Join(bin, "sh"), "-c", command}, env, nil)
}

func without(env []string, prefixes ...string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

// Output returns what a short command prints, or nothing if it can't be run.
func (h Handset) Output(ctx context.Context, command string) string {
	p, err := h.Start(ctx, command)
	if err != nil {
		return ""
	}
	defer p.Close()
	out, _ := io.ReadAll(io.LimitReader(p, maxMessage))
	return strings.TrimSpace(string(out))
}

// Privileged reports whether this process may read and touch other apps.
func (h Handset) Privileged(ctx context.Context) bool { return privileged(h.Output(ctx, "id -u")) }

func privileged(uid string) bool { return uid == "2000" || uid == "0" }

//go:embed terminals.txt
var knownTerminals string

var appFolder = regexp.MustCompile(`^/data/(?:data|user/\d+)/([A-Za-z]\w*(?:\.\w+)+)(?:/|$)`)

// Terminal returns the package of the app that started this process, if it can be told.
func Terminal() string {
	if named := namedTerminals(); len(named) > 0 {
		return named[0]
	}
	return owner()
}

// owner is the app in whose private folder this process lives.
func owner() string {
	program, _ := os.Executable()
	for _, path := range []string{os.Getenv("PREFIX"), os.Getenv("HOME"), program} {
		if m := appFolder.FindStringSubmatch(path); m != nil {
			return m[1]
		}
	}
	return ""
}

func namedTerminals() []string {
	return strings.Fields(strings.ReplaceAll(os.Getenv("TAPIR_TERMINAL"), ",", " "))
}

// Terminals returns those of some packages that may show this process's terminal.
// The environment can only add to them.
func Terminals(packages []string) []string {
	known := append(namedTerminals(), owner(), os.Getenv("RISH_APPLICATION_ID"))
	for line := range strings.Lines(knownTerminals) {
		name, _, _ := strings.Cut(line, "#")
		known = append(known, strings.TrimSpace(name))
	}
	return slices.DeleteFunc(slices.Clone(packages), func(pkg string) bool {
		return !slices.ContainsFunc(known, func(name string) bool {
			return name != "" && strings.HasPrefix(pkg+".", name+".")
		})
	})
}
