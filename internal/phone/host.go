package phone

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/phone/handset"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// host is what is kept about the phone that this process runs on. The gate keeps
// the agent from the terminal there. This package tells it what a tree can't, and
// holds back an input when the terminal has come up since the gate looked.
type host struct {
	way                string   // how it is reached, in words
	packages, browsers []string // read once in a run
	lingering          bool     // what was passing has outlasted the wait for it
}

// surveyed is what the window manager shows.
type surveyed struct {
	perception.Host
	focus pane
}

// pane is one window in the window manager's list.
type pane struct {
	id, title, app, task string
	visible, whole       bool
}

// terminalShows and exposed go by windows, so they hold on a screen with no tree.
func (s surveyed) terminalShows() bool {
	return slices.ContainsFunc(s.Showing, func(app string) bool { return slices.Contains(s.Terminals, app) })
}

func (s surveyed) exposed() bool { return s.Notifications || s.terminalShows() }

// passing reports whether something that the gate would hide the screen for may be
// on its way out: a heads-up notification, or the app that another is replacing.
func (s surveyed) passing() bool {
	leaving := func(app string) bool { return slices.Contains(s.Terminals, app) || slices.Contains(s.Browsers, app) }
	return !s.focus.notifies() && (s.Notifications || slices.ContainsFunc(s.Beside, leaving))
}

func (w pane) notifies() bool { return platform.ShowsNotifications(w.title, w.whole) }

const paneLines = `Window #|mCurrentFocus|package=|mAttrs=|Record\{|isVisible=|isOnScreen=|isReadyForDisplay`

var (
	paneHeader  = regexp.MustCompile(`(?m)^ *Window #\d+ Window\{(\w+) (?:u\d+ )?([^\n]*)\}:`)
	paneOwner   = regexp.MustCompile(` package=([\w.]+)`)
	paneTask    = regexp.MustCompile(`Record\{[^}\n]*\}? t(\d+)\b`) // Android 13 closes the brace before the task
	paneVisible = regexp.MustCompile(`\b(isVisible|isOnScreen)=true`)
	paneHidden  = regexp.MustCompile(`\bisVisible=false|\bisReadyForDisplay\(\)=false`) // Android 8 prints only the second
	packageLine = regexp.MustCompile(`(?m)^package:([\w.]+)`)
)

// parsePanes reads the list of windows. One that doesn't say that it is hidden counts as showing.
func parsePanes(text string) (panes []pane) {
	headers := paneHeader.FindAllStringSubmatchIndex(text, -1)
	for i, h := range headers {
		body, _, _ := strings.Cut(text[h[1]:], "mCurrentFocus")
		if i+1 < len(headers) {
			body = text[h[1]:headers[i+1][0]]
		}
		w := pane{id: text[h[2]:h[3]], title: text[h[4]:h[5]], task: group(paneTask, body)}
		w.app = cmp.Or(group(paneOwner, body), group(componentName, w.title))
		w.visible = paneVisible.MatchString(body) || !paneHidden.MatchString(body)
		w.whole = strings.Contains(body, "(fillxfill)")
		panes = append(panes, w)
	}
	return panes
}

func group(re *regexp.Regexp, text string) string {
	if m := re.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// survey lists every window on the screen, where a tree may hold only the active one.
func (p *Phone) survey(ctx context.Context) (surveyed, error) {
	if err := p.readPackages(ctx); err != nil {
		return surveyed{}, err
	}
	out, err := p.query(ctx, grep("dumpsys window windows", paneLines)+"; "+grep("dumpsys window displays", "Display: |mCurrentFocus"))
	if err != nil {
		return surveyed{}, err
	}
	text := string(out.Stdout)
	panes := parsePanes(text)
	if len(panes) == 0 {
		return surveyed{}, problem.New(problem.Device, "the phone doesn't list its windows, so Tapir can't keep clear of its own terminal: it said %s", gist(out.text())).
			Try("Run Tapir on a computer instead, with this phone connected to it.")
	}
	s := surveyed{Host: perception.Host{Browsers: p.host.browsers}}
	if m := first(focusLine, mainDisplay(text), text); m != nil {
		if i := slices.IndexFunc(panes, func(w pane) bool { return w.id == m[1] }); i >= 0 {
			s.focus = panes[i]
		}
	}
	for _, w := range panes {
		if !w.visible {
			continue
		}
		s.Showing, s.Notifications = append(s.Showing, w.app), s.Notifications || w.notifies()
		if w.task != "" && w.task != s.focus.task {
			s.Beside = append(s.Beside, w.app)
		}
	}
	s.Terminals = handset.Terminals(slices.Concat(p.host.packages, s.Showing))
	slices.Sort(s.Terminals)
	s.Terminals = slices.Compact(s.Terminals)
	return s, nil
}

func (p *Phone) readPackages(ctx context.Context) error {
	if p.host.packages != nil {
		return nil
	}
	// The flag is MATCH_ALL, without which a default browser hides the others.
	// Older versions lack it.
	const browsers = "cmd package query-activities --brief --user 0 -a android.intent.action.VIEW -c android.intent.category.BROWSABLE -d http://localhost/"
	out, err := p.query(ctx, "cmd package list packages --user 0; "+browsers+"; "+browsers+" --query-flags 131072")
	if err != nil {
		return err
	}
	p.host.packages, p.host.browsers = []string{}, nil
	for _, m := range packageLine.FindAllStringSubmatch(string(out.Stdout), -1) {
		p.host.packages = append(p.host.packages, m[1])
	}
	for _, m := range activityLine.FindAllStringSubmatch(string(out.Stdout), -1) {
		p.host.browsers = append(p.host.browsers, m[1])
	}
	return nil
}

// observe reads the screen. On the phone that this process runs on it adds the
// other windows, and first waits for those that are passing.
func (p *Phone) observe(ctx context.Context, want perception.Want) (perception.Screen, error) {
	screen, err := p.observeWindow(ctx, want)
	if p.host == nil || err != nil {
		return screen, err
	}
	seen, err := p.survey(ctx)
	if err == nil && seen.passing() && !p.host.lingering {
		bound := p.limits.leaving
		if seen.Notifications {
			bound = p.limits.headsUp
		}
		p.host.lingering = true
		_, err = until(ctx, bound, 2*p.limits.poll, func() (bool, error) {
			seen, err = p.survey(ctx)
			return !seen.passing(), err
		})
		if err == nil {
			return p.observe(ctx, want)
		}
	}
	if err != nil {
		return perception.Screen{}, err
	}
	screen.Host, p.host.lingering = &seen.Host, seen.passing()
	return screen, nil
}

// keepClear is the last check before an input.
func (p *Phone) keepClear(ctx context.Context) error {
	if p.host == nil {
		return nil
	}
	seen, err := p.survey(ctx)
	if err == nil && seen.exposed() {
		p.helper.sight.unused = false
		return lowlevel.ErrStale
	}
	return err
}

// checkStart refuses an intent that a terminal would take, whatever name or link led to it.
func (p *Phone) checkStart(ctx context.Context, args []string) error {
	if p.host == nil {
		return nil
	}
	var app string
	if named := len(args) - 2; args[1] == actionMain && args[named] == "-n" {
		app, _, _ = strings.Cut(args[named+1], "/")
	} else {
		out, err := p.repeat(ctx, "cmd package resolve-activity --brief "+adb.Quote(args...), privately)
		if err != nil {
			return err
		}
		app = group(activityLine, string(out.Stdout))
	}
	if len(handset.Terminals([]string{app})) > 0 {
		return lowlevel.Failure("that would open a terminal on the phone that Tapir runs on, which it never does")
	}
	return nil
}
