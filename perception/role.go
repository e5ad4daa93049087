package perception

import "strings"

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

// role is what the node is by itself, or "" for a container, a text or a picture.
func (n *Node) role() Role {
	switch {
	case n.Password || n.Editable || n.is("EditText", "AutoCompleteTextView", "SearchAutoComplete"):
		return Field
	case n.is("SeekBar", "Slider", "RatingBar"):
		return Slider
	case n.is("NumberPicker", "TimePicker", "DatePicker", "RadialTimePickerView"):
		return Picker
	case n.is("Spinner"):
		return Dropdown
	case n.is("ProgressBar", "ProgressIndicator"):
		return Progress
	case n.is("Switch", "SwitchCompat", "SwitchMaterial", "ToggleButton"):
		return Switch
	case n.is("RadioButton"):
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
