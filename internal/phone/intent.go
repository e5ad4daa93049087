package phone

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/lowlevel"
)

const maxLink = 8000

var (
	linkScheme = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*):\S`)
	// These reach files, private providers, scripts or any component at all.
	unsafeSchemes = []string{"intent", "android-app", "file", "content", "javascript", "data", "android_secret_code"}
	// Each of these shows a page or a draft. None calls, sends, installs or deletes by itself.
	standardAction = regexp.MustCompile(`^android\.(settings\.[A-Z_]+|intent\.action\.(VIEW|DIAL|SENDTO|INSERT|WEB_SEARCH|SET_ALARM|SET_TIMER|SHOW_ALARMS|SHOW_TIMERS))$`)
	mimeType       = regexp.MustCompile(`^\w[\w.+-]*/[\w.+*-]+$`)
	extraName      = regexp.MustCompile(`^\w[\w.]*$`)
)

func checkLink(link string) error {
	m := linkScheme.FindStringSubmatch(link)
	switch {
	case m == nil || len(link) > maxLink || strings.ContainsFunc(link, unicode.IsControl):
		return lowlevel.Failure(fmt.Sprintf("a link is one line of at most %d bytes that starts with its scheme, such as https://", maxLink))
	case slices.Contains(unsafeSchemes, strings.ToLower(m[1])):
		return lowlevel.Failure(fmt.Sprintf("%s: links are not opened", strings.ToLower(m[1])))
	}
	return nil
}

// intentArguments turns an intent into arguments of "am start" in which
// nothing that it holds can be taken for an option.
func intentArguments(in lowlevel.Intent) ([]string, error) {
	if !standardAction.MatchString(in.Action) {
		return nil, lowlevel.Failure(fmt.Sprintf("%q is not one of the standard requests", in.Action))
	}
	args := []string{"-a", in.Action}
	if in.Data != "" {
		if err := checkLink(in.Data); err != nil {
			return nil, err
		}
		args = append(args, "-d", strings.ReplaceAll(in.Data, " ", "%20"))
	}
	if in.Type != "" {
		if !mimeType.MatchString(in.Type) {
			return nil, lowlevel.Failure(fmt.Sprintf("%q is not a media type", in.Type))
		}
		args = append(args, "-t", in.Type)
	}
	for _, name := range slices.Sorted(maps.Keys(in.Extras)) {
		var flag, text string
		switch value := in.Extras[name].(type) {
		case string:
			flag, text = "--es", value
		case int:
			flag, text = "--ei", strconv.Itoa(value)
		case bool:
			flag, text = "--ez", strconv.FormatBool(value)
		}
		if flag == "" || !extraName.MatchString(name) || len(text) > maxLink || strings.ContainsRune(text, 0) {
			return nil, lowlevel.Failure(fmt.Sprintf("the request can't carry its %q", name))
		}
		args = append(args, flag, name, text)
	}
	return args, nil
}

func (p *Phone) request(ctx context.Context, in lowlevel.Intent) error {
	args, err := intentArguments(in)
	if err != nil {
		return err
	}
	return p.start(ctx, args...)
}

func (p *Phone) launch(ctx context.Context, app launchable) error {
	return p.start(ctx, launchArguments(app)...)
}

func launchArguments(app launchable) []string {
	const asTheLauncherDoes = "0x10200000" // a new task, or the app's own brought to the front
	args := []string{"-a", actionMain, "-c", categoryLauncher, "-f", asTheLauncherDoes}
	if app.user != 0 {
		args = append(args, "--user", strconv.Itoa(app.user))
	}
	return append(args, "-n", app.pkg+"/"+app.activity)
}

var startComplaint = regexp.MustCompile(`(?m)^(Error|Exception|Security exception|java\.lang\.).*`)

func (p *Phone) start(ctx context.Context, args ...string) error {
	if err := p.checkStart(ctx, args); err != nil {
		return err
	}
	return p.startActivity(ctx, args)
}

// startActivity starts an activity and waits for it. A failure can exit 0, and its
// text repeats the link, which may be as private as typed text.
func (p *Phone) startActivity(ctx context.Context, args []string) error {
	how := plainly
	if slices.Contains(args, "-d") || slices.Contains(args, "--es") {
		how = privately
	}
	out, err := p.send(ctx, "am start -W "+adb.Quote(args...), how)
	if errors.Is(err, errSlow) {
		return nil // -W never returns for some activities that only start another; the next look tells
	}
	if err != nil {
		return err
	}
	complaints := strings.Join(startComplaint.FindAllString(out.text(), -1), "\n")
	switch {
	case complaints == "" && out.Exit == 0:
		return nil
	case strings.Contains(complaints, "unable to resolve"):
		return lowlevel.Failure("no app on the phone opens that")
	case strings.Contains(complaints, "does not exist"):
		p.installed, p.siblings = nil, nil
		return lowlevel.Failure("that app is no longer on the phone")
	case strings.Contains(complaints, "Security"), strings.Contains(complaints, "not have permission"):
		// The shell lacks SET_ALARM, for one, which some clock apps ask for.
		return lowlevel.Failure("this phone doesn't let Tapir open that directly; open the app and do it on its screens instead")
	}
	return lowlevel.Failure("Android couldn't open that")
}
