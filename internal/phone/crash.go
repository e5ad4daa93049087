package phone

import (
	"context"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

// Crash is one entry in Android's log of crashes. Its lines have their time and
// process, so no two crashes are equal.
type Crash struct{ App, Log string }

var (
	logLine = lazy.Regexp(`^\d\d-\d\d [\d:.]+ +(\d+) +\d+ [A-Z] [^:]*: ?(.*)`)

	// Java's report names the process in one way, and a native one's in another. What follows a colon is one of the app's processes.
	crashStart = lazy.Regexp(`^(FATAL EXCEPTION|\*\*\* \*\*\* \*\*\*)`)
	crashedApp = lazy.Regexp(`^Process: ([\w.]+)|^pid: .*>>> ([\w.]+)`)
)

// Crashes returns those that the phone still remembers. It is not ok if the phone keeps its log from the shell.
func (p *Phone) Crashes(ctx context.Context) (crashes []Crash, ok bool, err error) {
	if err := p.take(ctx); err != nil {
		return nil, false, err
	}
	defer p.give()
	out, err := p.query(ctx, "logcat -b crash -d -v threadtime && echo "+logEnd)
	log, _, ok := strings.Cut(string(out.Stdout), logEnd)
	return parseCrashes(log), ok, err
}

// logEnd stands for the exit status, which Android 6 doesn't give.
const logEnd = "tapir-end-of-log"

// parseCrashes sorts lines by the process that wrote them, since two may crash at once.
func parseCrashes(log string) []Crash {
	var crashes []Crash
	var logs [][]string
	latest := map[string]int{} // by process
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, "\r\n")
		m := logLine().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		process, message := m[1], m[2]
		if crashStart().MatchString(message) {
			latest[process], crashes, logs = len(crashes), append(crashes, Crash{}), append(logs, nil)
		}
		at, begun := latest[process]
		if !begun {
			continue
		}
		logs[at] = append(logs[at], line)
		if app := crashedApp().FindStringSubmatch(message); app != nil && crashes[at].App == "" {
			crashes[at].App = app[1] + app[2]
		}
	}
	for i, lines := range logs {
		crashes[i].Log = strings.Join(lines, "\n")
	}
	return crashes
}
