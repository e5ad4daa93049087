package handset

import (
	"cmp"
	"context"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/problem"
)

// Prepare gives this process what Android doesn't: a home, a time zone, name
// servers and certificates. It must be called before anything else runs.
func (h Handset) Prepare(ctx context.Context) error {
	if runtime.GOOS != "android" && owner() != "" {
		return problem.New(problem.Usage, "this is a build for Linux, which Android kills inside an app (SIGSYS)").
			Try("Use the binary that `make edge` builds.")
	}
	for name, value := range h.defaults(os.Getenv) {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	if zone := h.zone(ctx); zone != nil {
		time.Local = zone
	}
	net.DefaultResolver = h.resolver()
	return checkPrivate(cmp.Or(os.Getenv("TAPIR_HOME"), os.Getenv("XDG_CONFIG_HOME"), os.Getenv("HOME")))
}

// shellFolder is the one place that adb's shell can write to, and apps can't.
const shellFolder = "/data/local/tmp"

// defaults are the variables that should be set, and aren't.
func (h Handset) defaults(getenv func(string) string) map[string]string {
	set := map[string]string{}
	offer := func(name string, candidates ...string) {
		for _, path := range candidates {
			if _, err := os.Stat(path); err == nil && getenv(name) == "" {
				set[name] = path
				return
			}
		}
	}
	// adb's shell has / for a home, and Go's own fallback is the shared storage.
	if home := getenv("HOME"); home == "" || home == "/" || home == "/data" {
		set["HOME"] = shellFolder
	}
	// From Android 14 the roots are updated in a module, which Go doesn't read.
	offer("SSL_CERT_DIR", filepath.Join(h.Root, "../apex/com.android.conscrypt/cacerts"), filepath.Join(h.Root, "etc/security/cacerts"))
	if prefix := getenv("PREFIX"); prefix != "" {
		offer("TMPDIR", filepath.Join(prefix, "tmp"))
		offer("SSL_CERT_FILE", filepath.Join(prefix, "etc/tls/cert.pem"))
		// Any app could use a server on a port to get a shell, and answer for the user.
		if getenv("ADB_SERVER_SOCKET")+getenv("ANDROID_ADB_SERVER_PORT")+getenv("ANDROID_ADB_SERVER_ADDRESS") == "" {
			set["ADB_SERVER_SOCKET"] = "localfilesystem:" + filepath.Join(prefix, "tmp", "tapir-adb")
		}
	}
	return set
}

var sharedStorage = regexp.MustCompile(`^/(sdcard|storage|mnt|data/media)(/|$)`)

// checkPrivate refuses a folder in which another app could rewrite the policy.
func checkPrivate(folder string) error {
	path, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	existing := path
	for existing != filepath.Dir(existing) {
		if resolved, err := filepath.EvalSymlinks(existing); err == nil {
			existing = resolved
			break
		}
		existing = filepath.Dir(existing)
	}
	if sharedStorage.MatchString(path) || sharedStorage.MatchString(existing) {
		return problem.New(problem.Usage, "%s is on shared storage, where other apps could read Tapir's journal and change its policy", folder).
			Try("Set TAPIR_HOME to a folder in your terminal's own home, or under %s.", shellFolder)
	}
	return nil
}

// zone returns the phone's time zone, which Go takes to be UTC, or nil.
func (h Handset) zone(ctx context.Context) *time.Location {
	name, offset, _ := strings.Cut(h.Output(ctx, `echo "$(getprop persist.sys.timezone) $(date +%z)."`), " ")
	if offset == "" { // there was no name, and the space went with it
		name, offset = "", name
	}
	if name = cmp.Or(os.Getenv("TZ"), name); name != "" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone
		}
	}
	// Newer phones keep their zones where Go doesn't look.
	if at, err := time.Parse("-0700.", offset); err == nil {
		_, east := at.Zone()
		return time.FixedZone(at.Format("-0700"), east)
	}
	return nil
}
