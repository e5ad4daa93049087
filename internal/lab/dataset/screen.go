package dataset

import (
	"image"

	"github.com/tapir/tapir/perception"
)

// Screen has the views side by side under one root. With none, it has no tree.
func Screen(app string, size image.Point, views []*perception.Node) (perception.Screen, error) {
	screen := perception.Screen{App: app, Width: size.X, Height: size.Y}
	if len(views) == 0 {
		return screen, nil
	}
	screen.Tree = &perception.Node{Class: "android.widget.FrameLayout", App: app, Bounds: image.Rectangle{Max: size}, Children: views}
	for _, view := range views {
		view.Parent = screen.Tree
	}
	screen, err := perception.Parse(screen.Dump())
	screen.App, screen.Width, screen.Height = app, size.X, size.Y
	return screen, err
}
