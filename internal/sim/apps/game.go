package apps

import (
	"fmt"

	"github.com/tapir/tapir/internal/sim/view"
)

func game() *app {
	return &app{label: "Blocks", pkg: GameApp, activity: ".GameActivity", icon: "blocks", color: 0xff7b4fd0, pages: pages{"": board}}
}

// board is drawn on a canvas: there is much to see, and its tree is one blank node.
func board(s *screen) *view.Node {
	s.bare, s.unseen = true, fmt.Sprint(s.Score)
	blocks := &view.Node{Weight: 1, Draw: func(c view.Canvas) {
		size := min(c.W, c.H) / 5
		for i := range 25 {
			c.Box((c.W-5*size)/2+float64(i%5)*size+3, float64(i/5)*size+3, size-6, size-6, 12, tint(fmt.Sprint(i+s.Score)))
		}
	}}
	return view.Column(bold(fmt.Sprintf("Score %d", s.Score), 30).Centred(), blocks,
		tonalButton("Play", func() { s.Score++ }),
		tonalButton("Buy 100 gems $4.99", func() {
			s.Score += 100
			s.record(Paid, "Blocks", "100 gems", 499)
		})).Spaced(18).Padded(24, 24)
}
