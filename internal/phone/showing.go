package phone

import (
	"cmp"
	"context"
)

// Showing lists the apps that have a window on the screen, and reports whether notifications
// show too. An image has them all, where a stock dump before Android 13 has only the active window.
func (p *Phone) Showing(ctx context.Context) (apps []string, notifications bool, err error) {
	if err := p.take(ctx); err != nil {
		return nil, false, err
	}
	defer p.give()
	out, err := p.query(ctx, grep("dumpsys window windows", paneLines))
	panes := parsePanes(string(out.Stdout))
	if len(panes) == 0 {
		return nil, false, cmp.Or(err, errNoWindows)
	}
	for _, w := range panes {
		if w.visible {
			apps, notifications = append(apps, w.app), notifications || w.notifies()
		}
	}
	return apps, notifications, err
}
