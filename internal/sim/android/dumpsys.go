package android

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"hash/crc32"
	"image"
	"slices"
	"strings"
	"text/template"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/shell"
)

//go:embed reports.txt
var reportsText string

// reports are the long outputs, each named after the command that prints it.
var reports = template.Must(template.New("").Parse(reportsText))

// status is what the reports are filled from.
type status struct {
	display.Frame
	API               int
	Natural, Physical image.Point // upright
	App               image.Point
	Window, Activity  string
	Beneath           string // the activity of the task's own app, when another app's is on top of it
	IME               string
	ActiveAt          int64 // the last activity of the user, in milliseconds since booting
	Lit               string
	Displays          []string
	Panes             []pane      // the windows that show
	Touch             image.Point // the digitizer's largest values
}

// pane is a window as the window manager lists it.
type pane struct {
	Window, Package, Activity string
	Secure                    bool
}

func (p *Phone) newPane(title, task string) pane {
	token := crc32.ChecksumIEEE([]byte(title)) >> 4
	w := pane{Window: fmt.Sprintf("Window{%x u0 %s}", token, longComponent(title)), Package: "com.android.systemui"}
	if pkg, _, ok := strings.Cut(title, "/"); ok {
		w.Package = pkg
		record := shortComponent(title)
		if p.api == 33 { // it closes the brace twice
			record += "}"
		}
		w.Activity = fmt.Sprintf("ActivityRecord{%x u0 %s t%s}", token+1, record, taskOf(cmp.Or(task, pkg)))
	}
	return w
}

// taskOf numbers an app's task.
func taskOf(pkg string) string { return fmt.Sprint(crc32.ChecksumIEEE([]byte(pkg)) % 10000) }

func (s status) KeyboardShown() bool { return !s.Keyboard.Empty() }

func (p *Phone) status() status {
	faults := p.currentFaults()
	s := status{Frame: p.Frame(), API: p.api, IME: p.IME(), Lit: faults.litDisplay(), Displays: []string{firstDisplay}, Touch: touchMax}
	p.mu.Lock()
	s.ActiveAt = p.activeAt.Sub(p.booted).Milliseconds()
	p.mu.Unlock()
	s.Natural, s.App = display.Turn(s.Size, s.Rotation), s.Size
	if s.Physical = faults.PhysicalSize; s.Physical == (image.Point{}) {
		s.Physical = s.Natural
	}
	if faults.AppHeight > 0 {
		s.App.Y = min(s.App.Y, faults.AppHeight)
	}
	if faults.SecondDisplay {
		s.Displays = append(s.Displays, secondDisplay)
	}
	s.Window, s.Activity = "null", "null"
	if s.Focus != "" {
		front := p.newPane(s.Focus, s.Task)
		front.Secure = s.Secure
		inProfile := strings.NewReplacer(" u0 ", fmt.Sprintf(" u%d ", s.User))
		front.Window, front.Activity = inProfile.Replace(front.Window), inProfile.Replace(front.Activity)
		s.Window, s.Activity, s.Panes = front.Window, cmp.Or(front.Activity, s.Activity), []pane{front}
		if s.Task != "" && front.Activity != "" && front.Package != s.Task {
			s.Beneath = p.newPane(s.Task+"/.MainActivity", s.Task).Activity
		}
	}
	for _, w := range s.Others {
		s.Panes = append(s.Panes, p.newPane(w.Title, w.Package))
	}
	return s
}

func longComponent(name string) string {
	if pkg, class, _ := strings.Cut(name, "/"); strings.HasPrefix(class, ".") {
		return pkg + "/" + pkg + class
	}
	return name
}

func shortComponent(name string) string {
	pkg, _, _ := strings.Cut(name, "/")
	return strings.Replace(name, "/"+pkg+".", "/.", 1)
}

func (p *Phone) report(c *shell.Call, names ...string) int {
	s := p.status()
	var text strings.Builder
	for _, name := range names {
		if err := reports.ExecuteTemplate(&text, name, s); err != nil {
			return c.Fail(1, "%v", err)
		}
	}
	c.Printf("%s", text.String())
	return 0
}

func (p *Phone) dumpsys(_ context.Context, c *shell.Call) int {
	services := []string{"SurfaceFlinger", "account", "activity", "display", "input", "input_method", "notification", "package", "power", "window"}
	switch service, section := c.Arg(1), c.Arg(2); {
	case service == "" || service == "-l":
		c.Printf("Currently running services:\n  %s\n", strings.Join(services, "\n  "))
	case !slices.Contains(services, service):
		c.Fail(0, "Can't find service: %s", service)
	case service == "account":
		return p.dumpAccounts(c)
	case service == "notification":
		return p.dumpNotifications(c)
	case service == "package":
		return p.dumpPackage(c, section)
	case service != "window":
		return p.report(c, "dumpsys "+service)
	case section == "" || section == "-a":
		return p.report(c, "dumpsys window policy", "dumpsys window displays", "dumpsys window windows")
	case reports.Lookup("dumpsys window "+section) != nil:
		return p.report(c, "dumpsys window "+section)
	default:
		c.Printf("Bad window command, or no windows match: %s\nUse -h for help.\n", section)
	}
	return 0
}

func (p *Phone) wm(_ context.Context, c *shell.Call) int {
	switch strings.Join(c.Args[1:], " ") {
	case "size":
		return p.report(c, "wm size")
	case "density":
		c.Printf("Physical density: 420\n")
	case "dismiss-keyguard":
		// Menu opens a lock that only needs a swipe, and no other.
		if p.Frame().Locked {
			_ = p.keys([]string{"MENU"})
		}
	default:
		return c.Fail(255, "Unknown command: %s", c.Arg(1))
	}
	return 0
}

func (p *Phone) cmd(ctx context.Context, c *shell.Call) int {
	if p.api < 24 {
		return c.Fail(127, "/system/bin/sh: cmd: not found")
	}
	c.Args = c.Args[1:]
	switch service := c.Arg(0); service {
	case "activity":
		return p.am(ctx, c)
	case "package":
		return p.pm(ctx, c)
	case "input":
		return p.input(ctx, c)
	case "settings":
		return p.settingsTool(ctx, c)
	case "window":
		return p.wm(ctx, c)
	case "display":
		if c.Arg(1) != "get-displays" || p.api < 33 {
			return c.Fail(255, "Unknown command: %s", c.Arg(1))
		}
		return p.report(c, "cmd display get-displays")
	case "notification":
		return p.notification(c)
	case "statusbar":
		switch c.Arg(1) {
		case "collapse":
			p.withSystem(display.System.CloseShade)
		case "expand-notifications":
			p.withSystem(display.System.OpenShade)
		default:
			return c.Fail(255, "Unknown command: %s", c.Arg(1))
		}
		return 0
	case "clipboard":
		return c.Fail(0, "No shell command implementation.")
	default:
		return c.Fail(20, "cmd: Can't find service: %s", service)
	}
}
