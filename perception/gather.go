package perception

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/internal/text/fold"
)

// A control with more texts than this is a page that happens to be clickable,
// and each text may be a button that isn't marked as one.
const maxGathered = 8

type gatherer struct {
	*layers
	height   int
	taken    map[*view]bool // those whose words or state a control has made its own
	elements []Element
}

func gather(tree *Node, height int) []Element {
	g := gatherer{layers: newLayers(tree), height: height, taken: map[*view]bool{}}
	g.visit(g.root)
	lendCaptions(g.elements)
	for i := range g.elements {
		g.elements[i].N = i + 1
	}
	return g.elements
}

func (g *gatherer) visit(v *view) {
	if v.bar {
		return // its clock would pass for the app's text, and for a change
	}
	// A web page's text is its title, which is drawn nowhere. Since it spans the
	// page, it would be beside every field, and name them all.
	pageTitle := v.is("WebView") && len(v.children) > 0
	says := !pageTitle && (v.Text != "" || v.Description != "")
	if !g.taken[v] && !v.box.Empty() && (v.role != "" || says) {
		if point, visible := g.reach(v); visible {
			e := g.describe(v)
			e.Point = point
			if v.role != "" || e.Label != "" {
				g.elements = append(g.elements, e)
			}
		}
	}
	for _, c := range v.children {
		g.visit(c)
	}
}

func (g *gatherer) describe(v *view) Element {
	e := Element{Role: v.role, ID: fold.Clean(v.ID), Bounds: v.box, State: v.State, Node: v.Node}
	switch v.role {
	case "":
		e.Role, e.Parts = Text, wordsOf(v)
		if v.is("ImageView", "Image") {
			e.Role = Picture
		}
	case List:
		e.Parts = wordsOf(v)
	case Field:
		g.describeField(&e, v)
	case Slider, Progress:
		g.describeSlider(&e, v)
	case Picker:
		e.Parts, e.Value = addLines(nil, v.Description), cmp.Or(v.Text, wheelValue(v))
	case Dropdown:
		e.Parts, e.Value = addLines(addLines(nil, v.Description), v.Hint), v.Text
		if inner := wordsOf(g.take(v)...); e.Value == "" {
			e.Value = strings.Join(inner, ", ")
		}
		if len(e.Parts) == 0 {
			e.Parts = addLines(nil, e.Value)
		}
	default:
		g.describeControl(&e, v)
	}
	e.Checkable = e.Checkable || e.Role.toggles()
	e.Label = strings.Join(e.Parts, ", ")
	return e
}

func (g *gatherer) describeSlider(e *Element, v *view) {
	e.Parts, e.Value = addLines(nil, v.Description), v.Text
	r := v.Range
	// Material's slider has its thumb as a second slider inside it, described as "Volume,Value, 50".
	if len(v.children) == 1 && v.children[0].role == Slider {
		thumb := v.children[0]
		g.taken[thumb], r = true, cmp.Or(r, thumb.Range)
		if said := strings.TrimLeft(strings.TrimPrefix(thumb.Description, v.Description), ", "); v.Text == "" && r == nil {
			e.Value = fold.Clean(said)
		}
	}
	if r != nil && v.Text == "" {
		e.Value = fmt.Sprintf("%.6g (%.6g to %.6g)", r.Value, r.Min, r.Max)
	}
}

func (g *gatherer) describeField(e *Element, v *view) {
	if v.Text != v.Hint {
		e.Value = v.Text
	}
	e.Parts = addLines(addLines(nil, v.Hint), v.Description)
	for _, inner := range wordsOf(g.take(v)...) {
		e.Parts = addLines(e.Parts, inner)
	}
	// Before Android 15 an empty field gives its hint as its text, so that may be its only name.
	if text := fold.Clean(v.Text); len(e.Parts) == 0 && !v.Password && text != "" {
		e.Parts = []string{text}
	}
}

func (g *gatherer) describeControl(e *Element, v *view) {
	inner := g.take(v)
	if toggle := soleToggle(v); toggle != nil && v.role == Button && g.rowSized(v) {
		g.taken[toggle] = true
		e.Role, e.Checked, e.Disabled = toggle.role, toggle.Checked, e.Disabled || toggle.Disabled
		inner = append(inner, toggle)
	}
	e.Selected = e.Selected || slices.ContainsFunc(inner, func(c *view) bool { return c.Selected })
	e.Parts = wordsOf(append([]*view{v}, inner...)...)
	if len(e.Parts) > 2 {
		// A web link is described by its texts run together, and so is a row of React Native's.
		last := len(e.Parts) - 1
		if all := strings.Trim(e.Parts[last], ", "); all == strings.Join(e.Parts[:last], " ") || all == strings.Join(e.Parts[:last], ", ") {
			e.Parts = e.Parts[:last]
		}
	}
	if e.Role == Switch {
		// Older switches give their state as their text.
		e.Parts = slices.DeleteFunc(e.Parts, func(p string) bool { return p == "ON" || p == "OFF" })
	}
	if len(e.Parts) > 1 && utf8.RuneCountInString(e.Parts[0]) == 1 && strings.HasPrefix(e.Parts[1], e.Parts[0]) {
		e.Parts = e.Parts[1:] // an avatar's initial
	}
}

func (g *gatherer) rowSized(v *view) bool { return v.box.Dy()*5 <= g.height*2 || v.box.Dy() < 400 }

// take claims the texts inside a control, but not those of controls inside it.
func (g *gatherer) take(v *view) []*view {
	var texts []*view
	plainBelow(v, func(c *view) {
		if c.role == "" && (c.Text != "" || c.Description != "") {
			texts = append(texts, c)
		}
	})
	if len(texts) > maxGathered || !g.rowSized(v) {
		return nil
	}
	for _, c := range texts {
		g.taken[c] = true
	}
	return texts
}

// plainBelow visits what is showing below v, down to and including the next controls.
func plainBelow(v *view, visit func(*view)) {
	for _, c := range v.children {
		if !c.box.Empty() {
			visit(c)
		}
		if c.role == "" {
			plainBelow(c, visit)
		}
	}
}

// soleToggle finds the switch of a preference row: it shows the state, and the row takes the tap.
func soleToggle(v *view) *view {
	var toggles []*view
	plainBelow(v, func(c *view) {
		if c.role.toggles() {
			toggles = append(toggles, c)
		}
	})
	if len(toggles) != 1 || toggles[0].Clickable {
		return nil
	}
	return toggles[0]
}

func wheelValue(v *view) string {
	for _, c := range v.children {
		if v.is("NumberPicker") && (c.role == Field || c.ID == "numberpicker_input") {
			return c.Text
		}
	}
	return ""
}

// wordsOf lists what the views say, written text before descriptions, so that a
// row's title comes before the name of its icon.
func wordsOf(views ...*view) []string {
	var parts []string
	for _, v := range views {
		if !v.role.toggles() || v == views[0] {
			parts = addLines(parts, v.Text)
		}
	}
	for _, v := range views {
		parts = addLines(addLines(parts, v.Description), v.Text)
	}
	return parts
}

func addLines(parts []string, text string) []string {
	earlier := parts
	for line := range strings.Lines(text) {
		line = fold.Clean(line)
		repeats := func(p string) bool { return strings.EqualFold(p, line) }
		if line != "" && !slices.ContainsFunc(earlier[:min(len(earlier), 4*maxGathered)], repeats) {
			parts = append(parts, line)
		}
	}
	return parts
}

// lendCaptions names switches, sliders and fields that have no words of their own.
func lendCaptions(elements []Element) {
	for i := range elements {
		e := &elements[i]
		takesCaption := e.Role.toggles() || slices.Contains([]Role{Field, Slider, Dropdown}, e.Role)
		if e.Label != "" || !takesCaption {
			continue
		}
		caption := captionOf(elements, i)
		if e.Password && caption == "" {
			caption = "Password"
		}
		if caption != "" {
			e.Label, e.Parts, e.borrowed = caption, []string{caption}, true
		}
	}
}

// captionOf is the title on the same line as elements[i], or else the text just above it.
func captionOf(elements []Element, i int) string {
	e, beside := elements[i], captionBeside(elements, i)
	if beside != nil && (e.Role.toggles() || !sign(beside.Label)) {
		return beside.Parts[0]
	}
	if beside != nil && i > 0 && beside == &elements[i-1] {
		i-- // a currency's sign names no field, and its caption comes before that
	}
	if i > 0 && !e.Role.toggles() {
		above := elements[i-1]
		gap := e.Bounds.Min.Y - above.Bounds.Max.Y
		if above.Role == Text && gap < e.Bounds.Dy() && above.Bounds.Min.Y <= e.Bounds.Min.Y && len(above.Parts[0]) <= 60 {
			return above.Parts[0]
		}
	}
	if beside != nil {
		return beside.Parts[0]
	}
	return ""
}

func sign(label string) bool {
	return !strings.ContainsFunc(label, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// captionBeside goes by the tree. Where that doesn't tell, a field's caption is
// the first since the last field, and a tick box's is on its nearer side.
func captionBeside(elements []Element, i int) (beside *Element) {
	e, own := elements[i], false
	for j := max(0, i-4); j < min(len(elements), i+3); j++ {
		c := &elements[j]
		if j < i && c.Role == e.Role && sameLine(c.Bounds, e.Bounds) {
			own = false // the captions so far may be that one's
			continue
		}
		holds := c.Role == Button && e.Node.Within(c.Node)
		if c.Label == "" || !holds && (c.Role != Text || !sameLine(c.Bounds, e.Bounds)) {
			continue
		}
		closer := 1
		if beside != nil {
			closer = kinship(c.Node, e.Node) - kinship(beside.Node, e.Node)
		}
		nearer := j == i+1 && e.Role.toggles() && beside != nil && gap(c.Bounds, e.Bounds) < gap(beside.Bounds, e.Bounds)
		winsTie := nearer || !own && j < i
		if closer > 0 || closer == 0 && winsTie {
			beside, own = c, true
		}
	}
	return beside
}

// Readable reports whether the tree says anything about what is shown.
func (s Screen) Readable() bool {
	return slices.ContainsFunc(s.Elements, func(e Element) bool {
		if e.Node != nil && platform.IsBar(e.Node.App, s.App) {
			return false // the status bar is there whatever the app shows
		}
		// A canvas often has one description for all that it draws.
		canvas := len(s.Elements) == 1 && e.Node != nil && e.Node.Text == "" && rect.Area(e.Bounds)*2 > s.Width*s.Height
		return !canvas && (e.Label != "" || e.Role == Field)
	})
}
