package android

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/shell"
)

const (
	actionMain       = "android.intent.action.MAIN"
	categoryLauncher = "android.intent.category.LAUNCHER"
	categoryTV       = "android.intent.category.LEANBACK_LAUNCHER"
	categoryHome     = "android.intent.category.HOME"
)

// parsedIntent is an intent that was read from a command's arguments.
type parsedIntent struct {
	display.Intent
	switches []string // those of the command's own that were among its options
	rest     []string
}

// parseIntent follows Intent.parseCommandArgs, which takes the argument after
// the options too, whatever that was meant for.
func parseIntent(args []string, switches ...string) (intent parsedIntent, err error) {
	intent.Extras = map[string]string{}
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option := args[0]
		args = args[1:]
		operands := 1
		switch {
		case slices.Contains(switches, option) || strings.HasPrefix(option, "--activity-"):
			intent.switches = append(intent.switches, option)
			continue
		case slices.Contains([]string{"-e", "--es", "--ei", "--el", "--ez", "--ef", "--eu", "--eia", "--eial"}, option):
			operands = 2
		case !slices.Contains([]string{"-a", "-d", "-t", "-c", "-n", "-p", "-f", "--user"}, option):
			return intent, illegal("Unknown option: %s", option)
		}
		if len(args) < operands {
			return intent, illegal("Argument expected after %q", option)
		}
		if err := setOption(&intent.Intent, option, args[:operands]); err != nil {
			return intent, err
		}
		args = args[operands:]
	}
	switch {
	case len(args) == 0:
	case strings.Contains(args[0], ":"):
		intent.Data, intent.Action = args[0], cmp.Or(intent.Action, "android.intent.action.VIEW")
	case strings.Contains(args[0], "/"):
		intent.Component, intent.Action = args[0], cmp.Or(intent.Action, actionMain)
	default:
		if intent.Package = args[0]; intent.Action == "" {
			intent.Action, intent.Categories = actionMain, []string{categoryLauncher}
		}
	}
	if intent.Action+intent.Data+intent.Component+intent.Package == "" && intent.Categories == nil {
		return intent, illegal("No intent supplied")
	}
	intent.rest = args[min(1, len(args)):]
	return intent, nil
}

func setOption(intent *display.Intent, option string, operands []string) error {
	value := operands[len(operands)-1]
	switch option {
	case "-a":
		intent.Action = value
	case "-d":
		intent.Data = value
	case "-t":
		intent.Type = value
	case "-p":
		intent.Package = value
	case "-c":
		intent.Categories = append(intent.Categories, value)
	case "-n":
		if intent.Component = value; !strings.Contains(value, "/") {
			return illegal("Bad component name: %s", value)
		}
	case "-f", "--ei", "--el":
		if _, err := strconv.ParseInt(value, 0, 64); err != nil {
			return &exception{"NumberFormatException", fmt.Sprintf("For input string: %q", value)}
		}
	}
	if len(operands) == 2 {
		intent.Extras[operands[0]] = value
	}
	return nil
}

func describeIntent(intent display.Intent) string {
	text := "Intent {"
	add := func(name, value string) {
		if value != "" {
			text += " " + name + "=" + value
		}
	}
	add("act", intent.Action)
	if intent.Categories != nil {
		add("cat", "["+strings.Join(intent.Categories, ",")+"]")
	}
	add("dat", intent.Data)
	add("typ", intent.Type)
	add("pkg", intent.Package)
	add("cmp", shortComponent(intent.Component))
	if len(intent.Extras) > 0 {
		text += " (has extras)"
	}
	return text + " }"
}

func (p *Phone) am(ctx context.Context, c *shell.Call) int {
	user := takeUser(c)
	switch verb := c.Arg(1); verb {
	case "start", "start-activity", "broadcast":
		intent, err := parseIntent(c.Args[2:], "-W", "-S")
		if err != nil {
			return throw(c, verb, err)
		}
		if verb == "broadcast" {
			c.Printf("Broadcasting: %s\n", describeIntent(intent.Intent))
			if receive := p.receivers[intent.Action]; receive != nil {
				c.Printf("Broadcast completed: result=-1, data=\"%s\"\n", receive())
				return 0
			}
			p.broadcast(intent.Intent)
			c.Printf("Broadcast completed: result=0\n")
			return 0
		}
		named := func(app display.App) bool { return strings.HasPrefix(intent.Component, app.Package+"/") }
		if slices.ContainsFunc(p.apps(), named) && !slices.ContainsFunc(p.appsOf(user), named) {
			return c.Fail(0, "Error type 3\nError: Activity class {%s} does not exist.", longComponent(intent.Component))
		}
		return p.start(ctx, c, intent.Intent, intent.switches)
	case "force-stop":
		if len(c.Args) < 3 {
			return throw(c, verb, illegal(`Argument expected after "force-stop"`))
		}
		p.Use(func(d display.Display, _ time.Time) { d.Stop(c.Args[len(c.Args)-1]) })
	case "task":
		if c.Arg(2) != "focus" {
			return c.Fail(255, "Error: unknown command '%s'", c.Arg(2))
		}
		c.Printf("Setting focus to task %s\n", c.Arg(3))
		p.Use(func(d display.Display, now time.Time) {
			for _, app := range append(d.Apps(), display.App{Package: "com.android.launcher3"}) {
				if taskOf(app.Package) == c.Arg(3) {
					d.Start(now, display.Intent{Package: app.Package})
				}
			}
		})
	case "get-current-user":
		c.Printf("0\n")
	default:
		return c.Fail(255, "Unknown command: %s", verb)
	}
	return 0
}

var alarmAction = regexp.MustCompile(`^android\.intent\.action\.(SET|SHOW)_(ALARM|TIMER)S?$`)

// deny refuses to start an activity that asks for a permission which the shell lacks.
func (p *Phone) deny(c *shell.Call, intent display.Intent, permission string) int {
	why := fmt.Sprintf("Permission Denial: starting %s from null (pid=%d, uid=2000) requires %s", describeIntent(intent), c.PID, permission)
	if p.api < 30 {
		return c.Fail(255, "Security exception: %s", why)
	}
	return throw(c, c.Arg(1), &exception{"SecurityException", why})
}

// start exits 0 when it fails, as many versions of Android do.
func (p *Phone) start(ctx context.Context, c *shell.Call, intent display.Intent, switches []string) int {
	c.Printf("Starting: %s\n", describeIntent(intent))
	if p.currentFaults().AlarmDenied && alarmAction.MatchString(intent.Action) {
		return p.deny(c, intent, "com.android.alarm.permission.SET_ALARM")
	}
	var component, before string
	var ok bool
	var took time.Duration
	p.Use(func(d display.Display, now time.Time) {
		if pkg, _, _ := strings.Cut(cmp.Or(intent.Component, intent.Package), "/"); slices.Contains(switches, "-S") {
			d.Stop(pkg)
		}
		before = d.Frame(now).Focus
		for _, app := range d.Apps() { // a component has two spellings
			if longComponent(intent.Component) == longComponent(componentOf(app)) {
				intent.Component = componentOf(app)
			}
		}
		component, ok = d.Start(now, intent)
		took = max(0, d.Frame(now).Settles.Sub(now))
	})
	switch {
	case !ok && intent.Component != "":
		return c.Fail(0, "Error type 3\nError: Activity class {%s} does not exist.", longComponent(intent.Component))
	case !ok:
		return c.Fail(0, "Error: Activity not started, unable to resolve %s", describeIntent(intent))
	case longComponent(before) == longComponent(component):
		c.Fail(0, "Warning: Activity not started, intent has been delivered to currently running top-most instance.")
	}
	if slices.Contains(switches, "-W") && pause.For(ctx, min(took, time.Second)) == nil {
		c.Printf("Status: ok\nLaunchState: WARM\nActivity: %s\nTotalTime: %d\nWaitTime: %[2]d\nComplete\n",
			shortComponent(component), took.Milliseconds())
	}
	return 0
}

// broadcast has one receiver: ADBKeyboard, while it is the keyboard in use.
func (p *Phone) broadcast(intent display.Intent) {
	if p.IME() != ADBKeyboardIME || p.currentFaults().DeafKeyboard {
		return
	}
	p.Use(func(d display.Display, now time.Time) {
		switch message := intent.Extras["msg"]; intent.Action {
		case "ADB_INPUT_TEXT":
			d.Insert(now, message)
		case "ADB_INPUT_B64":
			if text, err := base64.StdEncoding.DecodeString(message); err == nil {
				d.Insert(now, string(text))
			}
		case "ADB_CLEAR_TEXT":
			d.Key(now, display.KeySelectAll)
			d.Key(now, display.KeyDelete)
		}
	})
}
