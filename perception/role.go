package perception

import (
	"slices"
	"strings"
)

// is reports whether the node's class ends in one of the names, so that
// subclasses such as AppCompatEditText count.
func (n *Node) is(names ...string) bool {
	for _, name := range names {
		if strings.HasSuffix(n.Class, name) {
			return true
		}
	}
	return false
}

// Recycles reports whether the node is one of Android's lists, whose children are its rows.
func (n *Node) Recycles() bool { return n.is("RecyclerView", "ListView", "GridView") }

// role is what the node is by itself, or "" for a container, a text or a picture.
func (n *Node) role() Role {
	switch {
	case n.marksRole():
		return ""
	case n.Password || n.Editable || n.is("EditText", "AutoCompleteTextView", "SearchAutoComplete"):
		return Field
	case n.is("SeekBar", "Slider", "RatingBar"):
		return Slider
	case n.is("NumberPicker", "TimePicker", "DatePicker", "RadialTimePickerView"):
		return Picker
	case n.is("Spinner") || n.markedAs("Spinner"):
		return Dropdown
	case n.is("ProgressBar", "ProgressIndicator"):
		return Progress
	case n.is("Switch", "SwitchCompat", "SwitchMaterial", "ToggleButton"):
		return Switch
	case n.is("RadioButton") || n.Checkable && n.markedAs("RadioButton"):
		return Radio
	case n.Checkable || n.is("CheckBox"):
		return Checkbox
	case n.Scrollable && (len(n.Children) > 0 || !n.Clickable):
		return List
	case n.is("$Tab", "TabView") || n.Clickable && n.Parent != nil && n.Parent.is("TabWidget"):
		return Tab
	case n.Clickable || n.LongClickable || n.is("Button"):
		return Button
	}
	return ""
}

// marksRole reports whether n is the empty child by whose class Compose tells what
// kind of control its parent is. The words and the state are the parent's.
func (n *Node) marksRole() bool {
	p := n.Parent
	if p == nil || len(n.Children) > 0 || n.State != (State{Disabled: n.Disabled}) {
		return false
	}
	wordless := n.Text == "" && n.Description == "" && n.ID == ""
	inControl := (p.Clickable || p.Checkable) && p.is("view.View", "EditText")
	if !wordless || !inControl || !n.is("Button", "CheckBox", "Spinner") {
		return false
	}
	return p.Bounds.Min.Add(p.Bounds.Size().Div(2)).In(n.Bounds)
}

func (n *Node) markedAs(class string) bool {
	return slices.ContainsFunc(n.Children, func(c *Node) bool { return c.is(class) && c.marksRole() })
}

func (r Role) toggles() bool { return r == Switch || r == Checkbox || r == Radio }

// Control reports whether the element is there to be operated, and not only read or scrolled.
func (e Element) Control() bool {
	return e.Role != Text && e.Role != Picture && e.Role != List && e.Role != Progress
}

// Within reports whether n is outer or lies below it in the tree.
func (n *Node) Within(outer *Node) bool {
	for ; n != nil; n = n.Parent {
		if n == outer {
			return true
		}
	}
	return false
}
