package perception

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/text/fold"
)

// Compare says what changed. The status bar is ignored, and the images count
// only where the trees are alike and both screens have one.
func Compare(before, after Screen) Change {
	var c Change
	if before.App != after.App {
		c.App = after.App
	}
	old, now := before.content(), after.content()
	waiting := map[identity][]int{}
	for i, e := range old {
		waiting[identify(e)] = append(waiting[identify(e)], i)
	}
	matched := make([]bool, len(old))
	for _, e := range now {
		twins := waiting[identify(e)]
		if len(twins) == 0 {
			c.Added = append(c.Added, e.mention())
			continue
		}
		was := old[twins[0]]
		waiting[identify(e)], matched[twins[0]] = twins[1:], true
		if how := alteration(was, e); how != "" {
			c.Altered = append(c.Altered, was.mention()+" "+how)
		}
		c.Moved = c.Moved || was.Bounds != e.Bounds
	}
	for i, e := range old {
		if !matched[i] && !e.fleeting() {
			c.Removed = append(c.Removed, e.mention())
		}
	}
	if before.Keyboard != after.Keyboard {
		c.Altered = append(c.Altered, either(after.Keyboard, "keyboard shown", "keyboard hidden"))
	}
	c.Moved = c.Moved || before.Rotation != after.Rotation || c.None() && differ(before.Image, after.Image)
	return c
}

func (s Screen) content() []Element {
	return filter(s.Elements, func(e Element) bool {
		return e.Node == nil || !platform.IsBar(e.Node.App, s.App) || e.Bounds.Max.Y*15 > s.Height
	})
}

// An identity is what stays the same about an element while it is operated.
type identity struct {
	role      Role
	id, label string
}

func identify(e Element) identity {
	switch {
	case e.Role == Field || e.Role == Dropdown:
		return identity{e.Role, e.ID, ""} // its label may be its content
	case e.Checkable:
		return identity{e.Role, e.ID, e.Title()} // its summary may follow its state
	}
	return identity{e.Role, e.ID, e.Label}
}

func (e Element) mention() string {
	switch {
	case e.Checkable && e.Label != "":
		return e.Title()
	case e.Label != "":
		return e.Label
	}
	return strings.TrimSpace(string(e.Role) + " " + e.ID)
}

func alteration(was, e Element) string {
	switch {
	case was.Checked != e.Checked:
		return either(e.Checked, "on", "off")
	case was.Value != e.Value && e.Value != "" && was.Label == fold.Clean(was.Value) && was.Value != "":
		return "became " + fold.Clean(e.Value) // it has no name but its value
	case was.Value != e.Value:
		return either(e.Value == "", "emptied", "= "+fold.Clean(e.Value))
	case was.Label != e.Label:
		return "now " + e.Label
	case was.Selected != e.Selected:
		return either(e.Selected, "selected", "unselected")
	case was.Disabled != e.Disabled:
		return either(e.Disabled, "disabled", "enabled")
	case e.Role == Field && was.Focused != e.Focused:
		return either(e.Focused, "focused", "unfocused")
	}
	return ""
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// differ samples two images below the status bar. A blinking cursor and
// compression noise stay under its thresholds.
func differ(a, b image.Image) bool {
	if a == nil || b == nil || a.Bounds().Empty() || b.Bounds().Empty() {
		return false
	}
	const side, noise, enough = 128, 24 << 8, 8
	sample := func(m image.Image, x, y int) [3]int {
		r := m.Bounds()
		red, green, blue, _ := m.At(r.Min.X+(2*x+1)*r.Dx()/(2*side), r.Min.Y+(2*y+1)*r.Dy()/(2*side)).RGBA()
		return [3]int{int(red), int(green), int(blue)}
	}
	changed := 0
	for y := side / 20; y < side && changed < enough; y++ {
		for x := range side {
			p, q := sample(a, x, y), sample(b, x, y)
			if max(p[0]-q[0], q[0]-p[0], p[1]-q[1], q[1]-p[1], p[2]-q[2], q[2]-p[2]) > noise {
				changed++
			}
		}
	}
	return changed >= enough
}

// None reports that nothing changed.
func (c Change) None() bool {
	return c.App == "" && len(c.Added)+len(c.Removed)+len(c.Altered) == 0 && !c.Moved
}

// String is one short line of bounded length.
func (c Change) String() string {
	var clauses []string
	if c.App != "" {
		clauses = append(clauses, "now in "+identifier(c.App, 60))
	}
	list := func(verb string, items []string, most, limit int) {
		if len(items) == 0 {
			return
		}
		shown := slices.Clone(items[:min(most, len(items))])
		for i, item := range shown {
			shown[i] = fold.Quote(item, limit)
		}
		more := either(len(items) > most, fmt.Sprintf(" and %d more", len(items)-most), "")
		clauses = append(clauses, verb+" "+strings.Join(shown, ", ")+more)
	}
	list("changed", c.Altered, 2, 60)
	// A label that went from one element to another, as from a row to a title, tells nothing.
	gone := map[string]bool{}
	for _, label := range c.Removed {
		gone[label] = true
	}
	added := filter(c.Added, func(label string) bool { return !gone[label] })
	for _, label := range c.Added {
		delete(gone, label)
	}
	list("new", added, 3, 30)
	list("gone", filter(c.Removed, func(label string) bool { return gone[label] }), 2, 30)
	if len(clauses) == 0 {
		return either(c.None(), "nothing changed", "the screen moved")
	}
	return strings.Join(clauses, "; ")
}
