package apps

import (
	"fmt"

	"github.com/tapir/tapir/internal/sim/view"
)

func video() *app {
	return &app{label: "Video", pkg: VideoApp, activity: ".MainActivity", icon: "play", color: 0xffc62f3e,
		pages: pages{"": videoList, "player": player}}
}

func videoList(s *screen) *view.Node {
	var rows []*view.Node
	for _, title := range []string{"Tapirs at dawn", "Bread in ten minutes", "Night trains"} {
		rows = append(rows, row(badge("play", tint(title), 56), title, "10 minutes", nil, s.to("player", title)))
	}
	return s.scaffold("Video", s.list(rows...))
}

// player never goes idle until it is paused, so uiautomator can't dump it.
func player(s *screen) *view.Node {
	const length = 600_000
	played, control := s.number("paused"), "Play"
	toggle := func() { s.set("paused", "") }
	if s.get("paused") == "" {
		played, control = int(s.phone.now.UnixMilli()%length), "Pause"
		toggle = func() { s.setNumber("paused", played) }
		s.restless, s.unseen = true, fmt.Sprint(played)
	}
	surface := &view.Node{Class: "android.view.SurfaceView", H: 230, OnTap: toggle, Draw: func(c view.Canvas) {
		c.Gradient(0xff27305c, 0xffe08a4c)
		c.Disc(c.W*float64(played%8000)/8000, c.H/2, 34, 0xffffe9a8)
		c.Box(0, c.H-4, c.W*float64(played)/length, 4, 0, s.app.color)
	}}
	like := "Like"
	if s.Liked {
		like = "Liked"
	}
	return s.scaffold(s.page.Arg, view.Column(surface, s.form(muted(fmt.Sprintf("%d:%02d / 10:00", played/60000, played/1000%60)).Named("time"),
		view.Row(button(control, toggle).Grow(), tonalButton(like, func() { s.Liked = !s.Liked }).Grow()).Spaced(10)).Grow()))
}
