package privacy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// whyForbidden says why an action can't be made whatever anyone answers, if it can't.
func (g *Gate) whyForbidden(a lowlevel.Action, j judgement) string {
	for _, name := range secretNames(a) {
		if s, _ := g.redactor.Secret(name); s.App != "" && !g.app(j.question.App).IsSurely(s.App) {
			return fmt.Sprintf("the secret %s is only for %s", s.Name, s.App)
		}
	}
	if g.last.offLimits && dependsOnScreen(a) {
		return "an app on the screen is off limits"
	}
	if a.Verb.System() {
		if touchesApp(a, func(pkg string) bool { return g.policy.Bars(g.app(pkg)) }) {
			return "that app is off limits"
		}
		return ""
	}
	launches := a.Verb == lowlevel.Open && !hazard.IsLink(a.Text) && a.Intent == nil
	tapsIcon := a.Verb != lowlevel.Type && platform.IsLauncher(j.question.App)
	if launches && g.namesSuchApp(a.Text, true, g.policy.Bars) || tapsIcon && g.namesSuchApp(j.Label, false, g.policy.Bars) {
		return "that app is off limits"
	}
	if dependsOnScreen(a) && g.choosesBarred(j.Label) {
		return "that app is off limits"
	}
	return ""
}

// namesSuchApp reports whether a name could mean an app for which barred is true. It
// matches as the phone's launcher does: spaces and punctuation don't count and, if
// loosely, some words of a label are enough unless another app has exactly that name.
func (g *Gate) namesSuchApp(name string, loosely bool, barred func(policy.App) bool) bool {
	if barred(policy.App{Package: name}) {
		return true
	}
	key, partly := personal.Key(name), false
	for pkg, label := range g.options.Apps {
		bars := barred(g.app(pkg))
		if key != "" && personal.Key(label) == key || pkg == name {
			if bars {
				return true
			}
			loosely = false
		}
		known := personal.Key(cmp.Or(label, pkg))
		partly = partly || bars && key != "" && !slices.ContainsFunc(strings.Fields(name), func(word string) bool {
			return !strings.Contains(known, personal.Key(word))
		})
	}
	return loosely && partly
}
