package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/phone"
)

func (t *trial) startHelper(ctx context.Context) finding {
	if t.phone.Virtual != nil {
		return skipped("a virtual phone can't run it")
	}
	inUse, whyNot, err := t.phone.Helped(ctx)
	switch {
	case inUse:
		return passed("it started and passed its own test")
	case err == nil:
		err = errors.New(whyNot)
	}
	return failed("it didn't start", "Runs will use stock commands, which are slower. Stop other automation tools, and try --helper on. "+reportIt, err)
}

// helperLasted notices the fall back on stock commands, of which a run says nothing.
func (t *trial) helperLasted(ctx context.Context) finding {
	inUse, whyNot, err := t.phone.Helped(ctx)
	switch {
	case inUse && whyNot == "":
		return passed("it lasted the whole trial")
	case err == nil:
		err = errors.New(whyNot)
	}
	return failed("it stopped part-way, and stock commands did the rest", "Use --helper off. "+reportIt, err)
}

func (t *trial) readLabels(ctx context.Context) finding {
	const remedy = `Open an app whose name is unknown by its package, which "tapir apps" lists. ` + reportIt
	bounded, cancel := context.WithTimeout(ctx, 40*time.Second)
	defer cancel()
	apps, err := t.phone.Apps(bounded, true)
	if len(apps) == 0 {
		return failed("the phone lists no apps", remedy, err)
	}
	t.labels = labelsOf(apps)
	named := len(slices.DeleteFunc(slices.Clone(apps), func(app phone.App) bool { return app.Label == "" }))
	text := fmt.Sprintf("the names of %d of %d apps were read", named, len(apps))
	if named*10 < len(apps)*9 {
		return failed(text, remedy, err)
	}
	return passed("%s", text)
}

func (t *trial) keepAwake(ctx context.Context) finding {
	const remedy = `The phone may lock while a model thinks. Turn on "Stay awake" in Developer options, or lengthen the screen's time-out.`
	switch kept, err := t.phone.KeptAwake(ctx); {
	case errors.Is(err, errors.ErrUnsupported):
		return skipped("this phone doesn't say when it was last used")
	case !kept:
		return failed("a waiting run doesn't put off the screen's time-out", remedy, err)
	}
	return passed("a waiting run puts off the screen's time-out")
}

// traces are what a run could leave on a phone: its files, and the settings that its tools can touch.
type traces struct {
	settings map[string]string
	files    []string
}

func readTraces(ctx context.Context, p *phone.Phone) (traces, error) {
	found := traces{settings: map[string]string{}}
	for _, name := range []string{
		"secure default_input_method", "secure enabled_input_methods", "secure enabled_accessibility_services",
		"system accelerometer_rotation", "system user_rotation", "system screen_off_timeout", "global stay_on_while_plugged_in",
	} {
		value, err := p.Shell(ctx, "settings get "+name)
		if err != nil {
			return found, err
		}
		found.settings[name] = value
	}
	list, err := p.Shell(ctx, "ls /data/local/tmp")
	found.files = slices.DeleteFunc(strings.Fields(list), func(name string) bool { return !strings.HasPrefix(name, "tapir-") })
	return found, err
}

func (t *trial) checkTraces(ctx context.Context, before traces, leaving error) finding {
	after, err := readTraces(ctx, t.phone.Phone)
	if err != nil {
		return failed("the phone's settings couldn't be read again", reportIt, err)
	}
	var changed []string
	for name, value := range before.settings {
		if after.settings[name] != value {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	left := slices.DeleteFunc(after.files, func(name string) bool { return slices.Contains(before.files, name) })
	switch {
	case len(changed) > 0:
		return failed("these settings changed: "+strings.Join(changed, ", "), "Set them back on the phone. "+reportIt, nil)
	case len(left) > 0:
		return failed("files were left in /data/local/tmp", "Remove them with: adb shell rm -r '/data/local/tmp/tapir-*'. "+reportIt, nil)
	case leaving != nil && !errors.Is(leaving, errLeftSettings):
		return failed("Settings couldn't be closed", "Close it by hand.", leaving)
	}
	return passed("no setting that Tapir's tools can touch has changed, and no file is left")
}
