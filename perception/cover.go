package perception

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/rect"
)

// A view is a node with its place on the glass.
type view struct {
	*Node
	role     Role
	box      image.Rectangle // what its window and lists leave of it
	z, end   int             // its rank in painting, and that of its last descendant
	web      *view           // the web page that holds it
	list     *view           // the innermost list that holds it
	worded   bool            // it or a descendant has something to read
	opaque   bool            // it hides what is under it
	ordered  bool            // the dump gave its drawing order
	children []*view         // in reading order
}

// layers knows what lies over what.
type layers struct {
	root  *view
	app   image.Rectangle // the root's bounds
	views []*view         // bottom first
	cell  image.Point
	grid  [gridSide * gridSide][]*view // the uppermost that take touches, top first
}

const (
	gridSide = 24
	deepest  = 200 // real screens stack a few controls on one spot, and this keeps any other cheap
)

func newLayers(tree *Node) *layers {
	l := &layers{}
	l.root = l.paint(tree, &view{}, image.Rect(0, 0, maxCoordinate, maxCoordinate))
	var reach image.Rectangle
	for _, v := range l.views {
		reach = reach.Union(v.box)
	}
	wholeScreen := 0 // how many such layers there were
	l.cell = reach.Max.Div(gridSide).Add(image.Pt(1, 1))
	for _, v := range slices.Backward(l.views) {
		if v.box.Empty() || !v.takesTouches() && !v.underBar() {
			continue
		}
		// The tree says nothing of transparency. A control with content is taken to be
		// solid. A bare link laid over a card is not, nor is a list, which lets its
		// "nothing here" message show through.
		solid := slices.ContainsFunc(v.children, func(c *view) bool { return c.worded })
		if v.window.Empty() && rect.Area(v.box)*10 >= rect.Area(reach)*8 && wholeScreen < deepest {
			solid, wholeScreen = l.bearsPanel(v), wholeScreen+1
		}
		v.opaque = !v.window.Empty() || solid && !v.is("RecyclerView", "ListView", "GridView")
		for y := v.box.Min.Y / l.cell.Y; y <= v.box.Max.Y/l.cell.Y; y++ {
			for x := v.box.Min.X / l.cell.X; x <= v.box.Max.X/l.cell.X; x++ {
				if stack := &l.grid[y*gridSide+x]; len(*stack) < deepest {
					*stack = append(*stack, v)
				}
			}
		}
	}
	return l
}

// bearsPanel reports whether a layer over the whole screen has a page, a sheet or a
// dialog on it. One with only a caption or a few icons on it, as over a video, is clear.
func (l *layers) bearsPanel(layer *view) bool {
	var panel image.Rectangle
	controls, texts := 0, 0
	edge := layer.box.Dy() / 8
	middle := image.Rect(layer.box.Min.X, layer.box.Min.Y+edge, layer.box.Max.X, layer.box.Max.Y-edge)
	for _, v := range l.views[layer.z+1:] {
		if !v.window.Empty() {
			break
		}
		tab := !layer.holds(v) && !v.box.Overlaps(middle) && v.box.Dx()*2 < layer.box.Dx() // of the app's own bars
		switch {
		case tab || !v.box.Overlaps(layer.box):
			continue
		case v.role != "":
			controls++
		case v.Text != "" || v.Description != "":
			texts++
		default:
			continue
		}
		panel = panel.Union(v.box)
	}
	return controls+texts > 2 || controls > 0 && panel.Dx()*3 > layer.box.Dx()
}

func (l *layers) paint(n *Node, parent *view, clip image.Rectangle) *view {
	if !n.window.Empty() {
		clip = n.window
	}
	v := &view{
		Node: n, role: n.role(), box: n.Bounds.Intersect(clip), z: len(l.views),
		web: parent.web, list: parent.list, ordered: n.order != 0,
	}
	if parent.role == List {
		v.list = parent
	}
	clippedOnlyByApp := v.web == nil && v.list == nil && clip == l.app
	if v.box.Empty() && clippedOnlyByApp && n.Bounds.In(withBars(l.app)) {
		v.box = n.Bounds
	}
	if v.web == nil && n.is("WebView") {
		v.web = v
	}
	l.views = append(l.views, v)
	v.worded = !v.box.Empty() && (strings.TrimSpace(n.Text) != "" || n.Description != "")
	if (n.Parent == nil || n.Scrollable) && !n.Bounds.Empty() {
		clip = v.box
	}
	if n.Parent == nil {
		l.app = v.box
	}
	v.children = make([]*view, len(n.Children))
	for _, i := range paintOrder(n.Children) {
		v.children[i] = l.paint(n.Children[i], v, clip)
		v.worded = v.worded || v.children[i].worded
	}
	v.end = len(l.views) - 1
	return v
}

// withBars is as far as the display may reach. Older versions cut a dump's bounds
// to the display less its bars, but leave those that lie wholly past that, as the
// button of a dialog at the very foot does.
func withBars(app image.Rectangle) image.Rectangle {
	bars := max(app.Max.X, app.Max.Y) / 8
	if app.Max.X > app.Max.Y {
		app.Max.X += bars
	}
	app.Max.Y += bars
	return app
}

func paintOrder(nodes []*Node) []int {
	order := make([]int, len(nodes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(nodes[a].order, nodes[b].order) })
	return order
}

func (v *view) takesTouches() bool {
	return v.Clickable || v.LongClickable || !v.window.Empty() && v.worded
}

// underBar reports whether v is the backdrop of a system bar, which is all that a dump of one window shows of that.
func (v *view) underBar() bool {
	return v.ID == "navigationBarBackground" || v.ID == "statusBarBackground"
}

func (v *view) holds(other *view) bool { return v.z <= other.z && other.z <= v.end }

// hides reports whether v, painted later, surely keeps under from being seen.
func (v *view) hides(under *view) bool {
	return v.opaque && !under.holds(v) && !v.maySlideUnder(under)
}

// maySlideUnder reports whether v may lie under a view that the dump has before
// it. A page's fixed header comes first, and so may the toolbar over a list.
func (v *view) maySlideUnder(earlier *view) bool {
	return v.web != nil || v.list != nil && !v.ordered && !v.list.holds(earlier)
}

// over says whether anything else takes a touch on v at p, and whether v is hidden there.
func (l *layers) over(v *view, p image.Point) (taken, hidden bool) {
	for _, top := range l.grid[p.Y/l.cell.Y*gridSide+p.X/l.cell.X] {
		switch {
		case !p.In(top.box):
		case top.z <= v.z:
			// What holds all of v is its background more likely than a bar.
			taken = taken || v.maySlideUnder(top) && !top.holds(v) && !v.box.In(top.box)
		case top.hides(v):
			return true, true
		default:
			taken = true
		}
	}
	return taken, false
}

// reach returns a point at which a tap gets to v, and false if all of v is hidden.
func (l *layers) reach(v *view) (point image.Point, visible bool) {
	tenths := [...]int{5, 3, 7, 1, 9}
	for _, y := range tenths {
		for _, x := range tenths {
			p := v.box.Min.Add(image.Pt(v.box.Dx()*x/10, v.box.Dy()*y/10))
			taken, hidden := l.over(v, p)
			if !taken {
				return p, true
			}
			if !hidden && !visible {
				point, visible = p, true
			}
		}
	}
	return point, visible
}

// At returns the topmost node under p, clickable or not, or nil. Like a touch,
// it passes through empty containers laid over a control. The keyboard's keys
// are not in the tree, so there it is nil.
func (s Screen) At(p image.Point) *Node {
	if s.Tree == nil || s.Keyboard && p.In(s.KeyboardArea) {
		return nil
	}
	var l layers
	taker := l.paint(s.Tree, &view{}, image.Rect(0, 0, maxCoordinate, maxCoordinate))
	for _, v := range l.views {
		if p.In(v.box) && v.takesTouches() {
			taker = v
		}
	}
	var top *view
	says := func(v *view) bool { return v.Text != "" || v.Description != "" || v.role != "" && v.role != List }
	for _, v := range l.views[taker.z : taker.end+1] {
		if !p.In(v.box) {
			continue
		}
		if top == nil || says(v) || !says(top) || top.holds(v) {
			top = v
		}
	}
	if top == nil {
		return nil
	}
	return top.Node
}
