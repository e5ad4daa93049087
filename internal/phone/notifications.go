package phone

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// openShade pulls the notifications down.
func (p *Phone) openShade(ctx context.Context, want perception.Want) (*perception.Screen, error) {
	if _, err := p.change(ctx, "cmd statusbar expand-notifications", ""); err != nil {
		return nil, err
	}
	screen, err := p.settle(ctx, want)
	if err == nil && screen.App != platform.SystemUI && !platform.IsSystemWindow(p.seen.title) {
		err = lowlevel.Failure("the notifications didn't open; swipe down from the top of the screen")
	}
	return &screen, err
}

// readNotifications returns the screen with what the shade holds, which stays closed.
func (p *Phone) readNotifications(ctx context.Context, want perception.Want) (*perception.Screen, error) {
	out, err := p.query(ctx, "dumpsys notification --noredact")
	if err != nil {
		return nil, err
	}
	if !strings.Contains(out.text(), "Notification Manager state") {
		return nil, lowlevel.Failure("this phone doesn't list its notifications; open notifications, and read the screen")
	}
	screen, err := p.settle(ctx, want)
	for _, n := range parseNotifications(string(out.Stdout)) {
		n.Label = p.labels.Of[n.App]
		screen.Notifications = append(screen.Notifications, n)
	}
	return &screen, err
}

var (
	recordLine = regexp.MustCompile(`^ {4}NotificationRecord\(\S+ pkg=([\w.]+)`)
	extraLine  = regexp.MustCompile(`^ +([\w.]+)=(.*)`)
	extraText  = regexp.MustCompile(`(?s)^\w*(?:String|Spann)\w* \((.*)\)$`)
)

// parseNotifications reads the list of live notifications. Snoozed and past ones have lists of their own.
func parseNotifications(dump string) (all []perception.Notification) {
	_, list, _ := strings.Cut(strings.ReplaceAll(dump, "\r", ""), "\n  Notification List:\n")
	lines := strings.Split(list, "\n")
	app := ""
	for len(lines) > 0 && strings.HasPrefix(lines[0], "    ") {
		line := lines[0]
		lines = lines[1:]
		if m := recordLine.FindStringSubmatch(line); m != nil {
			app = m[1]
		}
		indent, opensExtras := strings.CutSuffix(line, "extras={")
		if !opensExtras {
			continue
		}
		var extras map[string]string
		extras, lines = parseExtras(lines, indent)
		text := func(key string) string { return group(extraText, extras[key]) }
		n := perception.Notification{App: app, Title: text("android.title"), Text: cmp.Or(text("android.bigText"), text("android.text"))}
		if app != "" && n.Title+n.Text != "" {
			all = append(all, n)
		}
		app = "" // a second set of extras is what the lock screen would show
	}
	return all
}

// parseExtras reads up to the closing brace. A text's own line breaks are printed as they are, with no indent after them.
func parseExtras(lines []string, indent string) (extras map[string]string, rest []string) {
	extras = map[string]string{}
	key := ""
	for i, line := range lines {
		switch m := extraLine.FindStringSubmatch(line); {
		case line == indent+"}":
			return extras, lines[i+1:]
		case m != nil && strings.HasPrefix(line, indent+" "):
			key = m[1]
			extras[key] = m[2]
		default:
			extras[key] += "\n" + line
		}
	}
	return extras, nil
}
