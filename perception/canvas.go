package perception

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/rect"
)

var canvasClasses = []string{"WebView", "SurfaceView", "TextureView", "FlutterView", "UnityPlayer"}

// Opaque reports whether much of what the screen shows is missing from its tree.
func (s Screen) Opaque() bool {
	return s.Tree == nil || !s.Readable() || s.Tree.has(s.IsCanvas)
}

// IsCanvas reports whether n is a large view that draws what the tree doesn't tell.
func (s Screen) IsCanvas(n *Node) bool {
	large := !n.Bounds.Empty() && rect.Area(n.Bounds)*3 >= s.Width*s.Height
	draws := slices.ContainsFunc(canvasClasses, func(class string) bool { return strings.Contains(n.Class, class) })
	if !large || !draws {
		return false
	}
	return !s.Tree.has(func(other *Node) bool {
		inside := other != n && !other.Bounds.Empty() && other.Bounds.In(n.Bounds)
		return inside && strings.TrimSpace(other.Text+other.Description) != ""
	})
}

// has reports whether n or one of its descendants fits.
func (n *Node) has(fits func(*Node) bool) bool {
	return n != nil && (fits(n) || slices.ContainsFunc(n.Children, func(child *Node) bool { return child.has(fits) }))
}
