package privacy

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/handset"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// Some actions go to Android itself. What matters to those is the app or the file
// that they name, and not the app in front.

// resolve fills in what an action leaves unsaid, so that the gate and the phone
// mean the same by it: an app's package, and the text that a paste would add.
func (g *Gate) resolve(a lowlevel.Action) (lowlevel.Action, error) {
	switch {
	case a.File != "" && a.Origin.Model:
		return a, lowlevel.Failure("only the user's own steps may name a file on the computer")
	case a.Verb == lowlevel.Paste:
		a.Text = g.flow.clipboard
	case hazard.NamesApp(a):
		a.Text = strings.TrimSpace(a.Text)
		if found := g.packagesCalled(a.Text); len(found) == 1 {
			a.Text = found[0]
		} else if restricted := len(g.policy.OffLimits)+len(g.policy.Rules) > 0; restricted && !looksLikePackage(a.Text) {
			return a, lowlevel.Failure(fmt.Sprintf("%q is not the label of exactly one app, so the policy can't be applied; name the app by its package", a.Text))
		}
	}
	return a, nil
}

func (g *Gate) packagesCalled(name string) (found []string) {
	for pkg, label := range g.options.Apps {
		if pkg == name || label != "" && personal.Key(label) == personal.Key(name) {
			found = append(found, pkg)
		}
	}
	return found
}

func looksLikePackage(name string) bool {
	return strings.Contains(name, ".") && !strings.ContainsAny(name, " /")
}

// describeSystemAction completes the question about such an action.
func (g *Gate) describeSystemAction(q *Question, a lowlevel.Action) {
	quote := func(text string) string { return fold.Quote(g.excerpt(text, textLimit), 0) }
	q.App, q.AppLabel, q.Text = "", "", ""
	if hazard.NamesApp(a) {
		q.App, q.AppLabel = fold.Clean(a.Text), g.excerpt(g.options.Apps[a.Text], labelLimit)
	}
	switch a.Verb {
	case lowlevel.StopApp:
		q.Action = "stop the app"
	case lowlevel.ClearApp:
		q.Action = "erase all the app's data"
	case lowlevel.GrantPermission:
		q.Action = "grant the permission " + quote(a.Permission)
	case lowlevel.RevokePermission:
		q.Action = "revoke the permission " + quote(a.Permission)
	case lowlevel.InstallApp:
		q.Action = "install " + quote(a.File)
	case lowlevel.Copy:
		q.Action, q.Text = "copy text to the clipboard", g.excerpt(a.Text, textLimit)
	default:
		q.Action = strings.ReplaceAll(string(a.Verb), "_", " ")
	}
}

// touchesApp reports whether an action names an app, or a file in a folder of that app's.
func touchesApp(a lowlevel.Action, fits func(pkg string) bool) bool {
	if a.Verb == lowlevel.Push || a.Verb == lowlevel.Pull {
		return slices.ContainsFunc(strings.Split(a.Text, "/"), func(folder string) bool { return looksLikePackage(folder) && fits(folder) })
	}
	return hazard.NamesApp(a) && fits(a.Text)
}

// visibleNotifications returns the notifications that others may see, and notes their personal data under their senders.
func (g *Gate) visibleNotifications(raw perception.Screen) []perception.Notification {
	host := raw.Host
	var shown []perception.Notification
	for _, n := range raw.Notifications {
		own := host != nil && (slices.Contains(host.Terminals, n.App) || strings.Contains(n.Title, handset.NoticeTitle))
		if own || g.policy.Bars(g.app(n.App)) {
			continue
		}
		n.Title, n.Text = g.Scrub(n.Title), g.Scrub(n.Text)
		g.flow.noteRead(n.App, g.redactor.Learn(n.Title, n.Text))
		shown = append(shown, n)
	}
	return shown
}

// screenshot saves the image as the gate shows it: with no secret, and of no app that is off limits.
func (g *Gate) screenshot(ctx context.Context, file string) (perception.Screen, error) {
	screen, err := g.Look(ctx, perception.Want{Image: true})
	if err != nil {
		return screen, err
	}
	if screen.Image == nil {
		return screen, lowlevel.Failure("there is no image to save: " + cmp.Or(strings.Join(screen.Notes, "; "), "the phone gave none"))
	}
	var data bytes.Buffer
	err = cmp.Or(png.Encode(&data, screen.Image), os.MkdirAll(filepath.Dir(file), 0o750))
	if err == nil {
		err = textfile.Replace(file, data.Bytes())
	}
	if err != nil {
		return screen, lowlevel.Failure("the screenshot can't be saved: " + err.Error())
	}
	return screen, nil
}
