package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/spelling"
)

// otherCommas part a list for a person, but not for YAML.
const otherCommas = "，、；､،؛"

var (
	// A label may have one dot in it, as a site's name does. With two it is a package.
	innerPackage = lazy.Regexp(`\b[a-z]\w+(\.[a-z]\w*){2,}`)
	prefixed     = lazy.Regexp(`^\w+ ?[:=：] ?([a-z][\w*]*(?:\.[\w*]+)+)$`)
)

// oneApp refuses what could never be the name of one app, whatever the phone.
func oneApp(key string, value *string) (string, error) {
	app, err := condition(key, value)
	app = strings.TrimSpace(app)
	words := strings.Fields(app)
	packages := len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return !packageLike().MatchString(word) })
	inner := innerPackage().FindAllString(app, -1)
	switch {
	case strings.ContainsAny(app, ",;"+otherCommas):
		err = fmt.Errorf("%s is %q, which could be several apps; write * for a comma or semicolon in an app's own label", key, app)
	case packages:
		err = fmt.Errorf("%s is %q, which is several apps", key, app)
	case prefixed().MatchString(app):
		err = fmt.Errorf("%s is %q, which no app is called; write only %s", key, app, prefixed().FindStringSubmatch(app)[1])
	case len(inner) > 0 && !packageLike().MatchString(app):
		err = fmt.Errorf("%s is %q, which no app is called; write a package by itself, such as %s", key, app, inner[0])
	}
	return app, err
}

// unmatched returns the names in restrictions that fit none of the apps. Labels are by package.
func (p Policy) unmatched(labels map[string]string) []string {
	names := slices.Clone(p.OffLimits)
	for _, r := range p.Rules {
		if r.Verdict != Allow && r.App != "" {
			names = append(names, r.App)
		}
	}
	for pkg, label := range labels {
		names = slices.DeleteFunc(names, App{pkg, label}.Is)
	}
	return names
}

// isPackage counts Android's own, which alone has no dot.
func isPackage(name string) bool {
	return name == platform.Framework || packageLike().MatchString(name)
}

// Resolves checks that no restriction names an app by a label that the phone has
// yet to give, since it would then quietly restrict nothing. Labels are by package.
func (p Policy) Resolves(labels map[string]string) error {
	if !slices.Contains(slices.Collect(maps.Values(labels)), "") {
		return nil
	}
	for _, name := range p.unmatched(labels) {
		if !isPackage(name) {
			return problem.New(problem.Usage, "%s restricts %q, and that could be any of the phone's apps whose label isn't known", File, name).
				Try("Write the app's package there instead. To list packages and learn labels, run: tapir apps")
		}
	}
	return nil
}

// Fits checks that each restriction names one of a phone's apps, which are all in labels.
// A package or a pattern may name an app that isn't installed. So may a label, if the phone
// is a stand-in for the user's, such as the demo. Neither may look like a slip for one that is.
func (p Policy) Fits(labels map[string]string, standIn bool) error {
	if len(labels) == 0 {
		return nil
	}
	for _, name := range p.unmatched(labels) {
		fault := problem.New(problem.Usage, "%s restricts %q, but no app on this phone is called that, so it would protect nothing", File, name)
		if meant := resembling(name, labels); meant != "" {
			return fault.Try("If you mean %s, write that. To list the apps, run: tapir apps", meant)
		}
		if !isPackage(name) && !strings.Contains(name, "*") && !standIn {
			return fault.Try("Write one app's label or package in each entry, and the package if it isn't installed. To list them, run: tapir apps")
		}
	}
	return nil
}

// resembling returns the package of an app that a name is a slip for, if there is one.
func resembling(name string, labels map[string]string) string {
	name = strings.ToLower(name)
	for _, pkg := range slices.Sorted(maps.Keys(labels)) {
		alike := likeLabel(name, strings.ToLower(labels[pkg]))
		if isPackage(name) {
			alike = likePackage(name, strings.ToLower(pkg))
		}
		if alike {
			return pkg
		}
	}
	return ""
}

// likePackage reports whether a name is a slip for a package, a part of it, or one of its activities.
func likePackage(name, pkg string) bool {
	part := name != platform.Framework && hasWords(pkg, name) // "android" is part of most
	activity := strings.HasPrefix(name, pkg+".") && strings.HasSuffix(name, "activity")
	return spelling.Slip(name, pkg) || part || activity
}

// likeLabel reports whether a name is a slip for a label, or has words too many or too few.
func likeLabel(name, label string) bool {
	return spelling.Slip(name, label) || hasWords(label, name) || hasWords(name, label)
}

func hasWords(whole, part string) bool {
	spaced := strings.NewReplacer(".", " ", "/", " ", "|", " ", "+", " ", "&", " ")
	return part != "" && strings.Contains(" "+spaced.Replace(whole)+" ", " "+spaced.Replace(part)+" ")
}
