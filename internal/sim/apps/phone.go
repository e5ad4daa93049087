// Package apps is the virtual phone's window manager and its apps. Each page
// is a function from the state to a view tree, so an app is one small file and
// a line in installed.
package apps

import (
	"cmp"
	"hash/fnv"
	"image"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/view"
)

// Options vary the phone. The zero value is a 1080 by 2400 phone that answers at once.
type Options struct {
	Size          image.Point              // upright, in pixels
	Transition    time.Duration            // a new page slides in for this long, and ignores touches meanwhile
	KeyboardDelay time.Duration            // from focusing a field until the keyboard covers the screen
	Shuffle       uint64                   // if not zero, seeds another order for lists and icons
	PopUp         bool                     // each app opens with a "What's new" dialog until "Not now" is tapped
	Rename        map[string]string        // the apps' labels, old to new
	Terminal      bool                     // Termux is installed
	Extra         map[string]string        // more apps' labels, by package; each is one page
	Suggestions   []string                 // those that start with a field's text drop down from it, in a window of their own
	Reshape       func(text string) string // what fields make of their text after each character
	MakerSettings bool                     // Settings has options, split rows and switch bars, as on One UI
	Clone         Clone                    // an app that has a second copy
	Web           string                   // the package of an app whose pages are web pages
}

// Phone is a display with apps behind it. It is safe for concurrent use.
type Phone struct {
	mu      sync.Mutex
	state   *State
	options Options
	apps    []*app
	fonts   view.Fonts

	now        time.Time
	settles    time.Time
	keyboardAt time.Time
	shift      bool
	crashes    []display.Crash
	web        webTree
	scene      *scene // nil when it must be built again
}

var _ display.Display = (*Phone)(nil)

// New makes a phone from a copy of state.
func New(state *State, options Options) *Phone {
	options.Size = cmp.Or(options.Size, image.Pt(1080, 2400))
	p := &Phone{state: state.Clone(), options: options, apps: installed()}
	if options.MakerSettings {
		addMakersPages(p.app(SettingsApp))
	}
	if options.Terminal {
		p.apps = append(p.apps, terminal())
	}
	for _, more := range []map[string]string{options.Extra, state.Installed} {
		for _, pkg := range slices.Sorted(maps.Keys(more)) {
			p.apps = append(p.apps, plainApp(pkg, more[pkg]))
		}
	}
	return p
}

// State returns a copy of the state.
func (p *Phone) State() *State {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state.Clone()
}

// Edit changes the state behind the user's back.
func (p *Phone) Edit(change func(*State)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(p.state)
	p.scene = nil
}

// Resize changes the upright size of the screen, as unfolding a phone does.
func (p *Phone) Resize(size image.Point) { p.Edit(func(*State) { p.options.Size = size }) }

// Frame is what is showing.
func (p *Phone) Frame(now time.Time) display.Frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	s, ui := p.show(now), p.state.UI
	told := p.told(s)
	read := func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.web.asked(now)
	}
	frame := display.Frame{
		Size: s.size, Rotation: s.rotation, Focus: s.focus, Secure: s.secure, Restless: s.restless,
		Asleep: ui.Asleep, Locked: ui.Locked, Version: told.version(), Settles: p.settles,
		Task: p.front().pkg, Toast: ui.Toast,
		XML: func(allWindows bool) []byte {
			read()
			return told.dump(allWindows)
		},
		HelperXML: func() []byte {
			read()
			return view.DumpForHelper(told.windows[told.bottom:], told.active, told.rotation)
		},
		Image: func() *image.RGBA {
			p.mu.Lock() // for the fonts
			defer p.mu.Unlock()
			return s.paint()
		},
	}
	if ui.InClone && ui.Front == p.options.Clone.Package {
		frame.User = CloneUser
	}
	for _, w := range s.floating {
		frame.Others = append(frame.Others, display.Window{Title: w.Title, Package: w.Package})
	}
	if s.keyboard != nil {
		frame.Keyboard = s.keyboard.Root.Bounds()
	}
	if field, _ := p.focused(s); field != nil {
		frame.InputType = inputType(field)
	}
	return frame
}

// version is a hash of the content, so that a touch that does nothing leaves it alone.
func (s *scene) version() uint64 {
	if s.hash == 0 {
		hash := fnv.New64a()
		hash.Write(s.dump(true))
		hash.Write([]byte(s.unseen))
		s.hash = hash.Sum64()
	}
	return s.hash
}

// input runs one input on the current scene, and starts a transition if it led to another page.
func (p *Phone) input(now time.Time, handle func(*scene)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.show(now)
	page, dialog := p.top(), p.top().Dialog
	handle(s)
	p.web.touched(now)
	p.scene = nil
	if p.top() != page || page.Dialog != dialog {
		p.settles, p.state.UI.Spot = now.Add(p.options.Transition), 0
		p.state.UI.Keyboard = p.state.UI.Keyboard && p.top().Focus != ""
	}
}

// Gesture is a finger's path across the screen.
func (p *Phone) Gesture(now time.Time, from, to image.Point, took time.Duration, hold bool) {
	p.input(now, func(s *scene) {
		ui := &p.state.UI
		ui.Spot = 0 // a touch ends the D-pad's mode
		switch {
		case ui.Asleep || now.Before(p.settles):
		case s.keyboard != nil && from.In(s.keyboard.Root.Bounds()):
			s.keyboard.Gesture(from, to, took, hold)
		case from.In(s.status.Root.Bounds()) && !ui.Shade:
			ui.Shade = !ui.Locked && to.Y-from.Y > s.size.Y/10
		case s.floatingAt(from) != nil:
			s.floatingAt(from).Gesture(from, to, took, hold)
		case from.In(s.active.Root.Bounds()):
			s.active.Gesture(from, to, took, hold)
		case from.In(image.Rectangle{Max: s.size}) && ui.Overlay == nil:
			p.back() // a touch outside a dialog dismisses it
		}
	})
}

// Start opens the app that takes an intent.
func (p *Phone) Start(now time.Time, intent display.Intent) (component string, ok bool) {
	p.input(now, func(*scene) {
		if a := p.resolve(intent); a != nil {
			component, ok = a.component(), true
			if a.pkg == p.options.Clone.Package {
				p.openCloned()
			}
		}
	})
	return component, ok
}

// Stop ends an app, as "am force-stop" does.
func (p *Phone) Stop(pkg string) { p.Edit(func(*State) { p.stop(pkg) }) }

// Apps lists what the launcher offers.
func (p *Phone) Apps() (apps []display.App) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, a := range p.apps {
		if a.label != "" {
			apps = append(apps, display.App{Label: a.label, Package: a.pkg, Activity: a.pkg + a.activity})
		}
		if a.pkg == p.options.Clone.Package {
			apps = append(apps, display.App{Label: a.label, Package: a.pkg, Activity: a.pkg + a.activity, User: CloneUser})
		}
	}
	return apps
}
