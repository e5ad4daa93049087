package android

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/shell"
)

// withSystem lends the display's own parts of Android, if it has them.
func (p *Phone) withSystem(use func(display.System)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if system, ok := p.display.(display.System); ok {
		use(system)
	}
}

func noticeKey(n display.Notice) string { return "0|com.android.shell|2020|" + n.Tag + "|2000" }

// notification follows NotificationShellCmd.java: it can't cancel, and it exits 0 when it throws.
func (p *Phone) notification(c *shell.Call) (exit int) {
	verb, key := c.Arg(1), c.Args[len(c.Args)-1]
	var change func([]display.Notice) []display.Notice
	switch {
	case verb == "post" && p.api >= 29:
		posted, ok := parseNotice(c.Args[2:])
		if !ok {
			c.Printf("usage: cmd notification post [flags] <tag> <text>\n")
			return 255
		}
		if posted.Opens != "" && p.currentFaults().NoNoticeIntent {
			c.Printf("Error occurred. Check logcat for details. Permission Denial: getIntentSender()\n")
			return 0
		}
		c.Printf("posting:\n  Notification(channel=shell_cmd)\n")
		change = func(all []display.Notice) []display.Notice {
			i := slices.IndexFunc(all, func(n display.Notice) bool { return n.Tag == posted.Tag })
			if i < 0 {
				return append(all, posted)
			}
			posted.Snoozed = all[i].Snoozed // an update doesn't end a snooze
			return slices.Replace(all, i, i+1, posted)
		}
	case slices.Contains([]string{"list", "snoozed", "snooze", "unsnooze"}, verb) && p.api >= 30:
		change = func(all []display.Notice) []display.Notice {
			for i, n := range all {
				switch {
				case verb == "list" && !n.Snoozed:
					c.Printf("%s\n", noticeKey(n))
				case verb == "snoozed" && n.Snoozed:
					c.Printf("%s snoozed, time=0 context=null\n", noticeKey(n))
				case noticeKey(n) == key:
					all[i].Snoozed = verb == "snooze"
				}
			}
			return all
		}
	default:
		return c.Fail(255, "Unknown command: %s", verb)
	}
	p.withSystem(func(s display.System) { s.Notices(change) })
	return 0
}

func parseNotice(args []string) (n display.Notice, ok bool) {
	for len(args) > 2 && strings.HasPrefix(args[0], "-") {
		switch args[0] {
		case "-t":
			n.Title = args[1]
		case "-S":
		case "-c":
			intent, err := parseIntent(args[2:])
			if err != nil || args[1] != "activity" {
				return n, false
			}
			n.Opens, args = intent.Component, intent.rest
			continue
		default:
			return n, false
		}
		args = args[2:]
	}
	if len(args) < 2 {
		return n, false
	}
	n.Tag, n.Text = args[0], args[1]
	return n, true
}
