package apps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/view"
)

// The packages of the installed apps.
const (
	LauncherApp = "com.android.launcher3"
	SettingsApp = "com.android.settings"
	ContactsApp = "com.android.contacts"
	MessagesApp = "com.android.messaging"
	ClockApp    = "com.android.deskclock"
	PhoneApp    = "com.android.dialer"
	BrowserApp  = "com.android.browser"
	NotesApp    = "com.example.notes"
	ShopApp     = "com.example.shop"
	BankApp     = "com.example.bank"
	VideoApp    = "com.example.video"
	GameApp     = "com.example.blocks"
	MarketApp   = "com.example.jishi"
	systemUI    = "com.android.systemui"
)

const (
	actionMain = "android.intent.action.MAIN"
	actionView = "android.intent.action.VIEW"
)

type app struct {
	label, pkg, activity string
	icon                 string
	color                view.Color
	secure               bool
	pages                pages // it opens on the one named ""
	// accept reports whether the app takes an intent, and if so goes on from its first page.
	accept func(*screen, display.Intent) bool
}

type pages map[string]func(*screen) *view.Node

func installed() []*app {
	return []*app{
		launcher(), settings(), contacts(), messages(), clock(), notes(), dialer(), browser(),
		shop(), bank(), video(), game(), market(),
	}
}

func (a *app) component() string { return a.pkg + "/" + a.pkg + a.activity }

// app finds an app by its package, and falls back on the launcher.
func (p *Phone) app(pkg string) *app {
	return p.apps[max(0, slices.IndexFunc(p.apps, func(a *app) bool { return a.pkg == pkg }))]
}

func (p *Phone) front() *app { return p.app(p.state.UI.Front) }

func (p *Phone) setTask(a *app, task []*Page) {
	if p.state.UI.Tasks == nil {
		p.state.UI.Tasks = map[string][]*Page{}
	}
	p.state.UI.Tasks[a.pkg] = task
}

// task is an app's back stack, which is never empty.
func (p *Phone) task(a *app) []*Page {
	if len(p.state.UI.Tasks[a.pkg]) == 0 {
		p.setTask(a, []*Page{{}})
	}
	return p.state.UI.Tasks[a.pkg]
}

func (p *Phone) top() *Page {
	task := p.task(p.front())
	return task[len(task)-1]
}

// launch brings an app forward as it was left.
func (p *Phone) launch(pkg string) {
	ui := &p.state.UI
	ui.Front, ui.Shade, ui.Keyboard = pkg, false, false
	delete(ui.Tasks, LauncherApp)
	if pkg == LauncherApp {
		ui.Front = ""
	}
}

func (p *Phone) stop(pkg string) {
	delete(p.state.UI.Tasks, pkg)
	// Android takes its dialog about a process away with that process.
	if over := p.state.UI.Overlay; over != nil && over.Arg == pkg {
		p.state.UI.Overlay = nil
	}
	if pkg == BankApp {
		p.state.Bank.SignedIn = false
	}
	if p.state.UI.Front == pkg {
		p.launch(LauncherApp)
	}
}

// pop closes the top page, and the app with its last one.
func (p *Phone) pop() {
	a := p.front()
	if task := p.task(a); len(task) > 1 {
		p.setTask(a, task[:len(task)-1])
	} else if a.pkg != LauncherApp {
		p.stop(a.pkg)
	}
	p.state.UI.Keyboard = false
}

func (p *Phone) back() {
	switch ui := &p.state.UI; {
	case ui.Overlay != nil:
		if ui.Overlay.Name == "pin" || ui.Overlay.Name == "crash" || ui.Overlay.Name == "copies" {
			ui.Overlay = nil
		}
	case ui.Locked:
	case ui.Shade:
		ui.Shade = false
	case p.keyboardShows():
		ui.Keyboard = false
	case p.popUpDue():
		p.dismissPopUp()
	case p.top().Dialog != "":
		p.top().Dialog, p.top().Focus = "", ""
	default:
		p.pop()
	}
}

// resolve starts the first app that takes the intent.
func (p *Phone) resolve(intent display.Intent) *app {
	pkg, activity, _ := strings.Cut(intent.Component, "/")
	pkg = cmp.Or(pkg, intent.Package)
	if slices.Contains(intent.Categories, "android.intent.category.HOME") {
		pkg = LauncherApp
	}
	for _, a := range p.apps {
		if pkg != "" && pkg != a.pkg || activity != "" && strings.TrimPrefix(activity, pkg) != a.activity {
			continue
		}
		if pkg != "" && intent.Data == "" && cmp.Or(intent.Action, actionMain) == actionMain || p.offer(a, intent) {
			p.launch(a.pkg)
			return a
		}
	}
	return nil
}

func (p *Phone) offer(a *app, intent display.Intent) bool {
	if a.accept == nil {
		return false
	}
	old, first := p.state.UI.Tasks[a.pkg], &Page{}
	p.setTask(a, []*Page{first})
	if a.accept(p.screen(a, first), intent) {
		return true
	}
	if p.setTask(a, old); old == nil {
		delete(p.state.UI.Tasks, a.pkg)
	}
	return false
}
