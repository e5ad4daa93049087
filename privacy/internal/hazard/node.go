package hazard

import (
	"slices"
	"strings"
	"unicode"
)

// walk visits n and, wherever visit returns true, the children.
func walk(n *node, visit func(*node) bool) {
	if n != nil && visit(n) {
		for _, child := range n.Children {
			walk(child, visit)
		}
	}
}

// ancestor returns the nearest of n and its ancestors that fits.
func ancestor(n *node, fits func(*node) bool) *node {
	for n != nil && !fits(n) {
		n = n.Parent
	}
	return n
}

// descendant returns the first of n and its descendants that fits.
func descendant(n *node, fits func(*node) bool) (found *node) {
	walk(n, func(d *node) bool {
		if found == nil && fits(d) {
			found = d
		}
		return found == nil
	})
	return found
}

func hasClass(n *node, classes ...string) bool {
	return slices.ContainsFunc(classes, func(c string) bool { return strings.Contains(n.Class, c) })
}

func isControl(n *node) bool { return n.Clickable || n.Checkable }
func isField(n *node) bool {
	return n.Password || n.Editable || hasClass(n, "EditText", "AutoComplete", "TextField")
}
func isToggle(n *node) bool {
	return n.Checkable || hasClass(n, "Switch", "CheckBox", "RadioButton", "CheckedTextView") && !hasClass(n, "Switcher")
}
func isButton(n *node) bool { return hasClass(n, "Button") && !isToggle(n) }
func isPicker(n *node) bool { return hasClass(n, "Spinner", "NumberPicker") }
func isPage(n *node) bool   { return hasClass(n, "WebView") }
func isList(n *node) bool   { return hasClass(n, "RecyclerView", "ListView", "GridView") }
func inList(n *node) bool   { return ancestor(n.Parent, isList) != nil }

// ownText is what a node says itself.
func ownText(n *node) string {
	if text := strings.TrimSpace(n.Text); text != "" {
		return text
	}
	return strings.TrimSpace(n.Description)
}

// hasWords reports whether text has something to read, unlike an icon font's glyph.
func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// labels gathers a control's texts, without those of the controls inside it.
func labels(control *node) []string {
	const most = 12
	var texts []string
	walk(control, func(n *node) bool {
		if n != control && n.Clickable && !isToggle(n) || len(texts) >= most {
			return false
		}
		for _, text := range []string{n.Text, n.Description} {
			if text = strings.TrimSpace(text); text != "" && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
		return true
	})
	return texts
}
