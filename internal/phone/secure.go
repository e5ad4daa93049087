package phone

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// SecureApps lists the apps that now show a window with FLAG_SECURE, by which they
// ask not to be captured. Android blanks the image of such a window, but not its tree.
// The first call after an observation may answer for the moment of that.
func (p *Phone) SecureApps(ctx context.Context) ([]string, error) {
	if err := p.take(ctx); err != nil {
		return nil, err
	}
	defer p.give()
	if listed := p.takeFlags(ctx); windowFlags.Match(listed) {
		return parseSecure(string(listed)), nil
	}
	out, err := p.query(ctx, listFlags)
	if !windowFlags.Match(out.Stdout) {
		return nil, cmp.Or(err, errNoWindows)
	}
	return parseSecure(string(out.Stdout)), err
}

// errNoWindows keeps a dumpsys that timed out or was refused from passing for a screen with nothing to protect.
var errNoWindows = errors.New("the phone didn't list its windows")

// earlyFlags is a list of windows that was asked for while the helper waited out a screen's last quiet moments.
type earlyFlags struct {
	version int // of that screen
	listing *job[output]
}

func (p *Phone) listFlagsEarly(ctx context.Context, version int) {
	if !p.helper.listsFlags {
		return
	}
	if outdated := p.helper.flags.listing; outdated != nil {
		outdated.cancel()
	}
	list := func(ctx context.Context) (output, error) { return p.run(ctx, listFlags, plainly) }
	p.helper.flags = earlyFlags{version, inBackground(ctx, list)}
}

// takeFlags returns, once, the list that came with the last observation. It is nil if none did.
func (p *Phone) takeFlags(ctx context.Context) []byte {
	const fresh = 400 * time.Millisecond // the helper may have gone on waiting, as for a spinner
	withDump, early := p.secure, p.helper.flags
	p.secure, p.helper.flags = nil, earlyFlags{}
	if early.listing == nil || early.version != p.helper.sight.shown.version || time.Since(early.listing.began) > fresh {
		return withDump
	}
	out, err := early.listing.wait(ctx)
	if err != nil {
		return nil
	}
	return out.Stdout
}

var listFlags = grep("dumpsys window windows", `Window #| package=| fl=|mHasSurface=`)

var (
	windowOwner = regexp.MustCompile(` package=([\w.]+)`)
	// Flags are a number up to Android 8.0, and names from then on.
	windowFlags = regexp.MustCompile(` fl=(?:(?:#|0x)([\da-f]+)|([A-Z_ ]+))`)
)

func parseSecure(dump string) (apps []string) {
	const flagSecure = 0x2000
	for w := range strings.SplitSeq(dump, "Window #") {
		owner, flags := windowOwner.FindStringSubmatch(w), windowFlags.FindStringSubmatch(w)
		if owner == nil || flags == nil || strings.Contains(w, "mHasSurface=false") {
			continue
		}
		bits, _ := strconv.ParseUint(flags[1], 16, 32)
		if bits&flagSecure != 0 || slices.Contains(strings.Fields(flags[2]), "SECURE") {
			apps = append(apps, owner[1])
		}
	}
	return apps
}
