package apps

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/sim/view"
)

func launcher() *app {
	return &app{pkg: LauncherApp, activity: ".Launcher", icon: "apps", color: 0xff5f6b7a, pages: pages{"": home, "drawer": drawer, "recents": recents}}
}

// appIcon is one TextView that draws its picture above its label, as launchers do.
func (s *screen) appIcon(a *app) *view.Node {
	n := &view.Node{Class: "TextView", ID: "icon", Text: a.label, Desc: a.label, Size: 13, Lines: 1, Align: 0.5, H: 96, Pad: view.Insets{Top: 66}}
	n.Draw = func(c view.Canvas) {
		c.Disc(c.W/2, 36, 29, a.color)
		c.Icon(a.icon, c.W/2, 36, 30, view.White)
	}
	return n.Tap(func() { s.phone.launch(a.pkg) })
}

func grid(cells []*view.Node) (rows []*view.Node) {
	const columns = 4
	for chunk := range slices.Chunk(cells, columns) {
		line := view.Row().As("android.view.ViewGroup")
		for _, cell := range chunk {
			line.Add(cell.Grow())
		}
		for len(line.Kids) < columns {
			line.Add(view.Space())
		}
		rows = append(rows, line)
	}
	return rows
}

func home(s *screen) *view.Node {
	s.backdrop = wallpaper
	var cells []*view.Node
	places := map[*view.Node]int{}
	for i, shortcut := range s.Home {
		if len(shortcut.Packages) == 0 {
			continue
		}
		cell := s.appIcon(s.phone.app(shortcut.Packages[0]))
		if shortcut.Folder != "" {
			cell = s.folder(shortcut)
		}
		cell.OnDrop = func(on *view.Node) {
			if on != nil && shortcut.Folder == "" {
				into := &s.Home[places[on]]
				if into.Packages = append(into.Packages, shortcut.Packages...); into.Folder == "" {
					into.Folder = "Folder"
				}
				s.Home = slices.Delete(s.Home, i, i+1)
			}
		}
		places[cell], cells = i, append(cells, cell.Inked(view.White))
	}
	search := row(icon("search", view.Muted), "Search apps", "", nil, func() { s.push("drawer", "").focus("search_src_text") })
	return onSwipeUp(view.Column(
		view.Text(s.phone.now.Format("Monday, January 2"), 24).Inked(view.White).Named("date").Padded(14, 22),
		view.Space(),
		view.Column(grid(s.shuffled(cells))...).As("android.view.ViewGroup").Named("workspace").Spaced(10),
		search.Named("search_container_hotseat").Filled(view.Card, 28),
	).Named("launcher").Spaced(18).Padded(14, 14), s.to("drawer", ""))
}

func (s *screen) folder(shortcut Shortcut) *view.Node {
	n := s.appIcon(&app{label: shortcut.Folder}).Named("folder_icon_name").Described("Folder: " + shortcut.Folder)
	var inside []*app
	for _, pkg := range shortcut.Packages {
		inside = append(inside, s.phone.app(pkg))
	}
	n.Draw = func(c view.Canvas) {
		c.Disc(c.W/2, 36, 29, view.Tonal)
		for i, a := range inside[:min(4, len(inside))] {
			x, y := c.W/2-11+float64(i%2*22), 25+float64(i/2*22)
			c.Disc(x, y, 10, a.color)
			c.Icon(a.icon, x, y, 12, view.White)
		}
	}
	return n.Tap(s.dialog("folder "+strings.Join(shortcut.Packages, " "), func() *view.Node {
		var cells []*view.Node
		for _, a := range inside {
			cells = append(cells, s.appIcon(a))
		}
		return floating(append(grid(cells), bold(shortcut.Folder, 16).Centred().Named("folder_name"))...)
	}))
}

func drawer(s *screen) *view.Node {
	var cells []*view.Node
	for _, a := range s.phone.apps {
		if a.label != "" && s.found(a.label) {
			cells = append(cells, s.appIcon(a))
		}
	}
	slices.SortFunc(cells, func(a, b *view.Node) int { return strings.Compare(a.Text, b.Text) })
	list := s.ordered(grid(s.shuffled(cells))...).Named("apps_list_view").Spaced(14).Padded(14, 14)
	return view.Column(s.searchField("Search apps"), list.Grow()).Named("apps_view")
}
