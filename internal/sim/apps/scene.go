package apps

import (
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"time"

	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/view"
)

// Heights of the system's bars, and the width of every phone, in dp.
const (
	statusHeight = 32
	navHeight    = 24
	phoneWidth   = 411.43
)

// scene is the windows on the screen at one moment.
type scene struct {
	at       time.Time
	size     image.Point
	rotation int
	scale    float64
	focus    string

	windows                  []*view.Window // from the bottom up
	floating                 []*view.Window
	active, keyboard, status *view.Window
	bottom                   int // the first window that accessibility can see

	dark, asleep, secure, restless bool
	moving                         bool
	unseen                         string
	hash                           uint64
}

func (p *Phone) keyboardShows() bool {
	ui := p.state.UI
	return ui.Keyboard && !ui.Locked && !ui.Shade && ui.Overlay == nil && !p.now.Before(p.keyboardAt)
}

// show returns the scene at a time, and builds it only if it may have changed.
func (p *Phone) show(now time.Time) *scene {
	p.now = now
	s := p.scene
	if s == nil || s.moving || s.restless || (s.keyboard != nil) != p.keyboardShows() || s.at.Unix()/60 != now.Unix()/60 {
		p.scene = p.compose()
	}
	return p.scene
}

func (p *Phone) compose() *scene {
	ui, size := p.state.UI, p.options.Size
	s := &scene{
		at: p.now, rotation: ui.Rotation & 3, scale: float64(min(size.X, size.Y)) / phoneWidth,
		dark: p.state.Settings.DarkTheme, asleep: ui.Asleep, moving: p.now.Before(p.settles),
	}
	s.size = display.Turn(size, s.rotation)
	whole := image.Rectangle{Max: s.size}
	if p.keyboardShows() {
		s.keyboard = p.lay(s, p.keyboard(s.size.X > s.size.Y), whole, "com.android.inputmethod.latin", "Keyboard")
		s.keyboard.Type = "TYPE_INPUT_METHOD"
	}

	a := p.front()
	page := p.screen(a, p.top())
	build := a.pages[page.page.Name]
	if build == nil { // a saved state may name a page that is no more
		build = a.pages[""]
	}
	content := build(page)
	if a.pkg == p.options.Web {
		content = view.Column(view.Text(a.label, 14).Padded(16, 4), webView(content).Grow())
	}
	if p.popUpDue() {
		page.over = page.popUp()
	}
	s.focus, s.secure = a.component(), a.secure
	p.open(s, page, content)
	if title, build := p.systemWindow(); build == nil {
		p.float(s)
		p.suggest(s)
	} else {
		over := p.screen(&app{pkg: systemUI, label: title}, cmp.Or(ui.Overlay, &Page{}))
		content := build(over)
		p.open(s, over, content)
		if s.focus = title; content != nil {
			page, s.secure = over, false
		}
	}

	p.markSpot(s)
	if s.keyboard != nil {
		s.windows = append(s.windows, s.keyboard)
	}
	s.status = p.lay(s, page.statusBar(), whole, systemUI, "StatusBar")
	s.status.Type = "TYPE_SYSTEM"
	s.windows = append(s.windows, s.status)
	s.unseen += fmt.Sprint(s.dark, s.asleep)
	return s
}

// open adds a page's windows to the scene: its content, if any, then its dialog.
func (p *Phone) open(s *scene, page *screen, content *view.Node) {
	add := func(w *view.Window) { s.bottom, s.active, s.windows = len(s.windows), w, append(s.windows, w) }
	area, floor := image.Rectangle{Max: s.size}, navHeight
	if s.keyboard != nil {
		floor = s.keyboard.Root.H
	}
	if content != nil {
		frame := view.Layers(content).Named("android:id/content").Grow()
		inset := view.Column(frame)
		inset.Pad = view.Insets{Top: statusHeight, Bottom: navHeight}
		if page.resizes {
			inset.Pad.Bottom = floor
		}
		root := view.Layers(inset, handle(page.barInk())).Filled(view.Surface, 0)
		root.Draw = page.backdrop
		inset.Silent = page.bare
		if s.moving && page.over == nil && page.app.pkg != systemUI {
			inset.Pad.Left = int(phoneWidth / 2 * float64(p.settles.Sub(p.now)) / float64(max(p.options.Transition, 1)))
			inset.Pad.Right = -inset.Pad.Left
		}
		add(p.lay(s, root, area, page.app.pkg, page.app.label))
		s.restless, s.unseen = page.restless, page.unseen
	}
	if page.over != nil {
		area.Min.Y, area.Max.Y = int(statusHeight*s.scale), area.Max.Y-int(float64(floor)*s.scale)
		add(p.lay(s, page.over, area, cmp.Or(page.overPkg, page.app.pkg), page.app.label))
		s.active.Dim = page.over.Key != menuKey
		if page.overPkg == permissionController {
			s.focus = permissionController + "/" + permissionController + ".permission.ui.GrantPermissionsActivity"
		}
	}
}

func (p *Phone) lay(s *scene, root *view.Node, area image.Rectangle, pkg, title string) *view.Window {
	if rename := p.options.Rename; len(rename) > 0 {
		root.Walk(func(n *view.Node) {
			if !n.Data {
				n.Text = cmp.Or(rename[n.Text], n.Text)
			}
			n.Desc, n.Hint = cmp.Or(rename[n.Desc], n.Desc), cmp.Or(rename[n.Hint], n.Hint)
		})
	}
	w := view.Lay(root, area, s.scale, &p.fonts)
	w.Package, w.Title = pkg, title
	return w
}

func (s *scene) dump(allWindows bool) []byte {
	if allWindows {
		return view.DumpAll(s.windows[s.bottom:], s.active, s.rotation)
	}
	return s.active.Dump(s.rotation)
}

func (s *scene) paint() *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: s.size})
	if s.asleep {
		draw.Draw(img, img.Rect, image.Black, image.Point{}, draw.Src)
		return img
	}
	for _, w := range s.windows {
		w.Paint(img, s.dark)
	}
	return img
}
