package trainset

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/text/fold"
)

// appLabels is all that apps are known to be called, by package. A screen gives only the package.
type appLabels map[string][]string

// learnLabels comes before any trajectory, so that no split depends on the order of the sources.
func (x *exporter) learnLabels(ctx context.Context) error {
	x.labels = phone.KnownLabels(ctx, x.Home)
	for _, app := range apps.New(apps.Seed(clock(x.Seed, "")), apps.Options{}).Apps() {
		x.labels[app.Package] = append(x.labels[app.Package], app.Label)
	}
	for _, dir := range x.Recordings {
		episodes, err := recording.LoadAll(dir)
		if err != nil {
			return err
		}
		for _, e := range episodes {
			test := cmp.Or(x.testApp("", e.App), x.testApp("", e.Label))
			if test == "" || len(e.Steps) == 0 {
				continue
			}
			// One that can't be read is reported when its turn comes.
			if first, _ := screenOf(e, 0); first.App != "" && !atHome(first.App, "") && !slices.Contains(x.labels[first.App], test) {
				x.labels[first.App] = append(x.labels[first.App], test)
			}
		}
	}
	return nil
}

// packageOf returns "" for a label that no app is known by.
func (known appLabels) packageOf(label string) string {
	for _, pkg := range slices.Sorted(maps.Keys(known)) {
		if slices.Contains(known[pkg], label) {
			return pkg
		}
	}
	return ""
}

// fill labels the apps that a trajectory shows, by what its own phone calls them.
func (known appLabels) fill(t *Trajectory) {
	if t.Labels == nil {
		t.Labels = map[string]string{}
	}
	listed := t.Turns[0].State.Phone.Apps
	for _, screen := range t.screens() {
		if labels := known[screen.App]; len(labels) > 0 && t.Labels[screen.App] == "" {
			t.Labels[screen.App] = labels[max(0, slices.IndexFunc(labels, func(label string) bool { return slices.Contains(listed, label) }))]
		}
	}
}

// testApp gives the name in --test-app that fits an app, if one does. A package's
// parts count, since holding out too much does less harm than training on a test.
func (x *exporter) testApp(pkg, label string) string {
	bare := func(name string) string { return strings.Join(fold.Words(name), "") }
	names := slices.Concat([]string{pkg, label}, x.labels[pkg], strings.Split(pkg, ".")[1:])
	for _, test := range x.TestApps {
		if want := bare(test); want != "" && slices.ContainsFunc(names, func(name string) bool { return bare(name) == want }) {
			return strings.ToLower(test)
		}
	}
	return ""
}

// appOf names a trajectory's app. One that so much as shows a test app is that app's, or its screens would be trained on.
func (x *exporter) appOf(t Trajectory) string {
	if test := x.testApp("", t.App); test != "" {
		return test
	}
	for _, screen := range t.screens() {
		if test := x.testApp(screen.App, t.Labels[screen.App]); test != "" {
			return test
		}
	}
	entered := t.Turns[min(1, len(t.Turns)-1)].State.Screen.App // the first screen is often the launcher
	return cmp.Or(t.App, strings.ToLower(t.Labels[entered]), entered)
}
