package privacy

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/phone/handset"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/redact"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
	"github.com/tapir/tapir/privacy/internal/loopback"
)

// On the phone that Tapir runs on, the user answers on the very screen that the
// agent works. Whatever might show or take an answer is kept from the agent, and
// no flag, policy or answer has a say in that.

const (
	ownTerminal = "Tapir's own terminal"
	ownConsole  = "Tapir's own console"
	ownNotice   = "Tapir's own notification"
)

// ownScreen names what of Tapir's a screen may show, if anything.
func ownScreen(s perception.Screen) string {
	host := s.Host
	if host == nil {
		return ""
	}
	all := redact.Nodes(s.Tree)
	anyNode := func(fits func(*perception.Node) bool) bool { return slices.ContainsFunc(all, fits) }
	terminal := func(app string) bool { return slices.Contains(host.Terminals, app) }
	switch {
	case terminal(s.App), slices.ContainsFunc(host.Showing, terminal), anyNode(func(n *perception.Node) bool { return terminal(n.App) }):
		return ownTerminal
	case host.Notifications, anyNode(isNotice), s.App == platform.SystemUI && !s.Readable():
		return ownNotice
	case s.App == "", anyNode(isRecents), platform.IsRecents(s.Activity), platform.IsLauncher(s.App) && !s.Readable():
		return ownTerminal // among the recent apps, as a picture
	case anyNode(isConsole), mayBrowseConsole(s, host, all):
		return ownConsole
	}
	return ""
}

// isNotice also finds ours where Android keeps a history of them.
func isNotice(n *perception.Node) bool {
	return strings.Contains(n.Text+n.Description, handset.NoticeTitle) || platform.MarksNotification(n.App, n.ID)
}

func isRecents(n *perception.Node) bool {
	return !n.Bounds.Empty() && platform.MarksRecents(n.App, n.ID)
}

// isConsole goes by the page's title, which holds under any address, or none.
func isConsole(n *perception.Node) bool {
	titled := func(text string) bool { return text == "Tapir" || strings.HasSuffix(text, "· Tapir") }
	return (strings.HasSuffix(n.Class, "WebView") || n.ID == "tab_title") && (titled(n.Text) || titled(n.Description))
}

// mayBrowseConsole reports whether a browser is at an address on this phone, or at one that can't be told.
func mayBrowseConsole(s perception.Screen, host *perception.Host, all []*perception.Node) bool {
	for _, app := range append([]string{s.App}, host.Beside...) {
		if !slices.Contains(host.Browsers, app) {
			continue
		}
		var inTree, addressed bool
		for _, n := range all {
			if n.App != app {
				continue
			}
			id := strings.ToLower(n.ID)
			bar := strings.Contains(id, "url") || strings.Contains(id, "address") || strings.Contains(id, "location")
			if (bar || strings.HasSuffix(n.Class, "EditText")) && (loopback.In(n.Text) || loopback.In(n.Description)) {
				return true
			}
			inTree, addressed = true, addressed || bar && n.Text != ""
		}
		if !inTree || !addressed && s.Opaque() {
			return true
		}
	}
	return false
}

// reachesOwn says why an action could reach something of Tapir's own, if it could.
func (g *Gate) reachesOwn(a lowlevel.Action, j judgement) string {
	on := g.last.raw
	host := on.Host
	if host == nil {
		return ""
	}
	a, _ = g.expand(a)
	key := ""
	if a.Verb == lowlevel.Key {
		key = strings.ToLower(strings.TrimSpace(a.Text))
	}
	terminal := func(app policy.App) bool { return slices.Contains(host.Terminals, app.Package) }
	switch {
	case key == "recents":
		return "the recent apps show " + ownTerminal
	case a.Verb == lowlevel.Open:
		return g.opensOwn(a, host, terminal)
	case a.Verb == lowlevel.OpenNotifications:
		return "the shade may show " + ownNotice
	case hazard.NamesApp(a) && (!looksLikePackage(a.Text) || slices.Contains(host.Terminals, a.Text)):
		return "that app may hold " + ownTerminal
	case a.Verb == lowlevel.Wait, a.Verb.System(), key == "home":
		return ""
	case g.last.ownUI != "": // a terminal takes even Back for a key
		return "the screen may show " + g.last.ownUI
	case (a.Verb == lowlevel.Type || a.Verb == lowlevel.Paste) && slices.Contains(host.Browsers, on.App) && loopback.In(a.Text):
		return "that address may be " + ownConsole
	case g.tapsApp(a, j, terminal):
		return "that app may hold " + ownTerminal
	}
	return ""
}

// tapsApp reports whether an action presses the name of such an app, in a list of apps.
func (g *Gate) tapsApp(a lowlevel.Action, j judgement, is func(policy.App) bool) bool {
	on := g.last.raw
	if a.Verb == lowlevel.Type || a.Verb == lowlevel.Swipe || !platform.ListsApps(on.App) {
		return false
	}
	return slices.ContainsFunc(captions(j, on, a), func(name string) bool { return g.namesSuchApp(name, false, is) })
}

func (g *Gate) opensOwn(a lowlevel.Action, host *perception.Host, terminal func(policy.App) bool) string {
	link := a.Text
	if a.Intent != nil {
		link = a.Intent.Data
	}
	mentions := func(pkg string) bool { return strings.Contains(hazard.Payload(a), pkg) }
	switch {
	case loopback.In(link):
		return "that address may be " + ownConsole
	case a.Intent == nil && g.namesSuchApp(strings.TrimSpace(a.Text), true, terminal), slices.ContainsFunc(host.Terminals, mentions):
		return "that app may hold " + ownTerminal
	}
	return ""
}

// captions are the separate texts of what a touch would hit.
func captions(j judgement, on perception.Screen, a lowlevel.Action) []string {
	found := []string{j.Label}
	for _, e := range on.Elements {
		if e.Clickable && a.At.In(e.Bounds) && len(e.Parts) > 0 {
			found = append(found, e.Parts[0])
		}
	}
	return found
}

// movedByKeyboard reports whether an approved control has merely moved, because
// the keyboard closed while the user was in the terminal. It must have no twin.
func movedByKeyboard(j judgement, now perception.Screen) bool {
	then := j.question.Screen
	once := func(s perception.Screen) bool {
		return len(slices.DeleteFunc(slices.Clone(s.Elements), func(e perception.Element) bool { return e.Label != j.Label })) == 1
	}
	keyboardClosed := then.Keyboard && !now.Keyboard
	samePage := then.App == now.App && then.Activity == now.Activity
	unique := once(then) && once(now)
	return now.Host != nil && keyboardClosed && samePage && unique
}
