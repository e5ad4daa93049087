package perception

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/textfile"
)

const (
	maxDump       = 32 << 20
	maxDepth      = 1000
	maxNodes      = 100_000
	maxCoordinate = 1 << 20
)

// Parse reads a dump by uiautomator (with or without --windows) or Appium, of at
// most 32 MB, 100,000 nodes and 1,000 levels. Text around it is ignored, and
// the text of password fields is replaced by bullets. The screen's size is as
// far as the dump reaches, which for a dialog is less than the display.
func Parse(dump []byte) (Screen, error) {
	var p parser
	if err := p.read(dump); err != nil {
		return Screen{}, fmt.Errorf("the screen dump can't be read: %w", err)
	}
	tree, app := p.tree()
	s := p.screen
	s.Tree, s.App = tree, app
	if s.Tree != nil {
		s.Width, s.Height = max(s.Width, s.Tree.Bounds.Max.X), max(s.Height, s.Tree.Bounds.Max.Y)
		s.Elements = gather(s.Tree, s.Height)
		for _, e := range s.Elements {
			s.Width, s.Height = max(s.Width, e.Bounds.Max.X), max(s.Height, e.Bounds.Max.Y)
		}
	}
	return s, nil
}

type parser struct {
	screen  Screen
	open    []frame
	roots   []root
	window  window
	display int // how many displays have begun
	nodes   int
}

// A frame is a tag that is not yet closed, and the innermost node at that point.
type frame struct {
	name string
	node *Node
}

type window struct {
	listed, active, keyboard, system bool
	layer                            int
	bounds                           image.Rectangle
}

type root struct {
	*Node
	window  window
	display int
}

func (p *parser) read(dump []byte) error {
	text, err := document(dump)
	if err != nil {
		return err
	}
	for s := (scanner{rest: text}); ; {
		t, err := s.next()
		if err != nil {
			return err
		}
		if t.opens {
			if err := p.begin(t); err != nil {
				return err
			}
		}
		if !t.closes {
			continue
		}
		last := len(p.open) - 1
		if p.open[last].name != t.name {
			return fmt.Errorf("the tag %s is closed by %s", fold.Quote(p.open[last].name, 40), fold.Quote(t.name, 40))
		}
		if p.open = p.open[:last]; last == 0 {
			return nil
		}
	}
}

// document returns the dump from its root tag on.
func document(dump []byte) (string, error) {
	if len(dump) > maxDump {
		return "", fmt.Errorf("it is larger than %d MB", maxDump>>20)
	}
	dump = textfile.DecodeMark(dump) // PowerShell's ">" writes UTF-16
	start := bytes.Index(dump, []byte("<hierarchy"))
	before := dump
	if start >= 0 {
		before = dump[:start]
	}
	if i := bytes.Index(before, []byte("<displays")); i >= 0 {
		start = i
	}
	switch {
	case start >= 0:
		return string(dump[start:]), nil
	case len(bytes.TrimSpace(dump)) == 0:
		return "", errors.New("it is empty")
	}
	return "", errors.New("it has no <hierarchy>")
}

func (p *parser) begin(t tag) error {
	if len(p.open) >= maxDepth {
		return fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	var parent *Node
	if len(p.open) > 0 {
		parent = p.open[len(p.open)-1].node
	}
	switch t.name {
	case "displays":
	case "display":
		p.display++
	case "window":
		kind := t.get("type")
		p.window = window{
			listed: true, active: t.get("active") == "true", keyboard: kind == "2" || strings.Contains(kind, "INPUT_METHOD"),
			system: kind == "3" || kind == "TYPE_SYSTEM", layer: t.number("layer"), bounds: parseBounds(t.get("bounds")),
		}
		// A keyboard's window may come with no tree.
		if p.window.keyboard && !p.window.bounds.Empty() {
			p.screen.Keyboard, p.screen.KeyboardArea = true, p.window.bounds
		}
	case "hierarchy":
		p.screen.Rotation = t.number("rotation") & 3
		p.screen.Width, p.screen.Height = min(t.number("width"), maxCoordinate), min(t.number("height"), maxCoordinate)
	default:
		if p.nodes++; p.nodes > maxNodes {
			return fmt.Errorf("it has more than %d nodes", maxNodes)
		}
		n := parseNode(t)
		if n.Parent = parent; parent != nil {
			parent.Children = append(parent.Children, n)
		} else {
			p.roots = append(p.roots, root{n, p.window, p.display})
		}
		parent = n
	}
	p.open = append(p.open, frame{t.name, parent})
	return nil
}

// tree joins the windows of the display in use, the lowest first, and names the app in front.
func (p *parser) tree() (tree *Node, app string) {
	if len(p.roots) == 0 {
		return nil, ""
	}
	front := slices.MaxFunc(p.roots, func(a, b root) int { return cmp.Compare(a.prominence(), b.prominence()) })
	slices.SortStableFunc(p.roots, func(a, b root) int { return cmp.Compare(a.window.layer, b.window.layer) })
	tree = &Node{App: front.App}
	for _, r := range p.roots {
		switch {
		case r.window.keyboard:
			p.screen.Keyboard, p.screen.KeyboardArea = true, cmp.Or(r.window.bounds, r.Bounds)
		case r.display != front.display:
		default:
			// A full-screen window may take touches in only a part of itself.
			if r.window.listed {
				r.Node.window = cmp.Or(r.window.bounds, r.Bounds)
				size := r.Node.window.Size()
				r.bar = r.window.system && !r.window.active && min(size.X, size.Y)*6 < max(size.X, size.Y)
			}
			r.Parent, tree.Children, tree.Bounds = tree, append(tree.Children, r.Node), tree.Bounds.Union(r.Bounds)
		}
	}
	if len(tree.Children) == 1 {
		tree = tree.Children[0]
		tree.Parent = nil
	}
	return tree, fold.Clean(front.App)
}

func (r root) prominence() int {
	switch {
	case r.window.keyboard:
		return -1
	case r.window.active:
		return math.MaxInt
	}
	return rect.Area(r.Bounds)
}

func parseNode(t tag) *Node {
	n := &Node{}
	var hidden, hinting bool
	for _, a := range t.attrs {
		switch a.name {
		case "text":
			n.Text = unescape(a.raw)
		case "content-desc":
			n.Description = unescape(a.raw)
		case "hint":
			n.Hint = unescape(a.raw)
		case "class":
			n.Class = unescape(a.raw)
		case "package":
			n.App = unescape(a.raw)
		case "resource-id":
			_, id, ok := strings.Cut(a.raw, ":id/")
			if !ok {
				id = a.raw
			}
			n.ID = unescape(id)
		case "bounds":
			n.Bounds = parseBounds(a.raw)
		case "drawing-order":
			n.order, _ = strconv.Atoi(a.raw)
		case "editable":
			n.Editable = a.raw == "true"
		case "can-scroll":
			n.CanScroll = Way(a.raw)
		case "showing-hint":
			hinting = a.raw == "true"
		case "range-value":
			n.Range = parseRange(t)
		case "enabled":
			n.Disabled = a.raw == "false"
		case "displayed", "visible-to-user":
			hidden = hidden || a.raw == "false"
		default:
			if a.raw == "true" {
				n.set(a.name)
			}
		}
	}
	if n.Class == "" && t.name != "node" {
		n.Class = unescape(t.name)
	}
	if hidden {
		n.Bounds = image.Rectangle{}
	}
	if hinting {
		n.Hint, n.Text = cmp.Or(n.Hint, n.Text), ""
	}
	if n.Password {
		n.redact()
	}
	return n
}

func parseRange(t tag) *Range {
	var r Range
	_, err := fmt.Sscan(t.get("range-min")+" "+t.get("range-max")+" "+t.get("range-value"), &r.Min, &r.Max, &r.Value)
	if err != nil || !(r.Min < r.Max) {
		return nil
	}
	return &r
}

func (s *State) set(flag string) {
	switch flag {
	case "clickable":
		s.Clickable = true
	case "long-clickable":
		s.LongClickable = true
	case "scrollable":
		s.Scrollable = true
	case "checkable":
		s.Checkable = true
	case "checked":
		s.Checked = true
	case "selected":
		s.Selected = true
	case "focused":
		s.Focused = true
	case "password":
		s.Password = true
	}
}

// passwordHint is kept narrow, since what it matches is shown.
var passwordHint = regexp.MustCompile(`(?i)^((re-?)?(enter|type)|confirm|repeat|create|choose|your|a|the|new|old|current| )*\b(password|passcode|pin)[ .…:*]*$`)

// redact hides a password, which the dumper doesn't always do.
func (n *Node) redact() {
	if n.Hint == "" && passwordHint.MatchString(n.Text) {
		n.Hint = n.Text // before Android 15 an empty field gives its hint as its text
	}
	if n.Text == n.Hint {
		n.Text = ""
		return
	}
	length := utf8.RuneCountInString(n.Text)
	if n.Description == n.Text || length >= 4 && strings.Contains(n.Description, n.Text) {
		n.Description = ""
	}
	n.Text = strings.Repeat("•", length)
}

// parseBounds reads "[l,t][r,b]". Inverted bounds are how Android reports a view
// that is scrolled out of sight, so they are empty and not swapped.
func parseBounds(s string) image.Rectangle {
	var v [4]int
	for i, end := range [4]string{",", "]", ",", "]"} {
		var digits string
		digits, s, _ = strings.Cut(strings.TrimPrefix(s, "["), end)
		n, err := strconv.Atoi(strings.TrimSpace(digits))
		if err != nil {
			return image.Rectangle{}
		}
		v[i] = min(max(n, 0), maxCoordinate)
	}
	if v[0] >= v[2] || v[1] >= v[3] {
		return image.Rectangle{}
	}
	return image.Rect(v[0], v[1], v[2], v[3])
}
