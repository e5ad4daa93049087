package playback

import (
	"bytes"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A screen is a recorded dump. Steps whose dumps are the same share one.
type screen struct {
	xml      []byte
	pkg      string
	extent   image.Point
	rotation int
	parsed   []*node
}

type screenKey struct {
	app  string
	hash [sha256.Size]byte
}

type node struct {
	start, end                  int // of its opening tag
	class, text, description    string
	bounds                      image.Rectangle
	focused, checkable, checked bool
	clickable, leaf             bool
}

func (n *node) editable() bool {
	return strings.HasSuffix(n.class, "EditText") || strings.HasSuffix(n.class, "AutoCompleteTextView")
}

// maxSide is the longest side of a screen, which bounds the memory for its image.
const maxSide = 8192

var (
	rootPattern     = regexp.MustCompile(`<node [^>]*package="([^"]*)"[^>]*bounds="\[-?\d+,-?\d+\]\[(\d+),(\d+)\]"`)
	rotationPattern = regexp.MustCompile(`<hierarchy [^>]*rotation="([0-3])"`)
	textPattern     = regexp.MustCompile(` text="[^"]*"`)
	boundsPattern   = regexp.MustCompile(` bounds="[^"]*"`)
)

// newScreen reads only the root, since most screens are never looked into.
func newScreen(dump []byte) (*screen, error) {
	root := rootPattern.FindSubmatch(dump)
	if root == nil {
		return nil, errors.New("is not a uiautomator dump")
	}
	s := &screen{xml: dump, pkg: string(root[1])}
	s.extent.X, _ = strconv.Atoi(string(root[2]))
	s.extent.Y, _ = strconv.Atoi(string(root[3]))
	if min(s.extent.X, s.extent.Y) == 0 || max(s.extent.X, s.extent.Y) > maxSide {
		return nil, fmt.Errorf("is not of a screen of 1 to %d pixels a side", maxSide)
	}
	if found := rotationPattern.FindSubmatch(dump); found != nil {
		s.rotation = int(found[1][0] - '0')
	}
	return s, nil
}

// nodes are in document order, as far as the dump is well formed.
func (s *screen) nodes() []*node {
	if s.parsed != nil {
		return s.parsed
	}
	decoder := xml.NewDecoder(bytes.NewReader(s.xml))
	decoder.Strict = false
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.RawToken()
		if err != nil {
			return s.parsed
		}
		if tag, ok := token.(xml.StartElement); ok && tag.Name.Local == "node" {
			n := newNode(tag)
			n.start, n.end = start, int(decoder.InputOffset())
			n.leaf = bytes.HasSuffix(s.xml[:n.end], []byte("/>"))
			s.parsed = append(s.parsed, n)
		}
	}
}

func newNode(tag xml.StartElement) *node {
	attr := map[string]string{}
	for _, a := range tag.Attr {
		attr[a.Name.Local] = a.Value
	}
	n := &node{class: attr["class"], text: attr["text"], description: attr["content-desc"], focused: attr["focused"] == "true",
		checkable: attr["checkable"] == "true", checked: attr["checked"] == "true", clickable: attr["clickable"] == "true"}
	_, _ = fmt.Sscanf(attr["bounds"], "[%d,%d][%d,%d]", &n.bounds.Min.X, &n.bounds.Min.Y, &n.bounds.Max.X, &n.bounds.Max.Y)
	return n
}

// last returns the topmost node that fits, or nil.
func (s *screen) last(fits func(*node) bool) *node {
	for _, n := range slices.Backward(s.nodes()) {
		if fits(n) {
			return n
		}
	}
	return nil
}

func withText(tag []byte, text string) []byte {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(text))
	return textPattern.ReplaceAllLiteral(tag, []byte(` text="`+escaped.String()+`"`))
}

func withFocus(tag []byte, focused bool) []byte {
	return bytes.Replace(tag, fmt.Appendf(nil, ` focused="%t"`, !focused), fmt.Appendf(nil, ` focused="%t"`, focused), 1)
}

// edited is the screen with the focus moved, and other text in some fields.
func (s *screen) edited(focus *node, drafts map[*node]string) *screen {
	if focus == nil {
		return s
	}
	out, at := *s, 0
	out.xml, out.parsed = nil, nil
	for _, n := range s.nodes() {
		tag := s.xml[n.start:n.end]
		if n == focus || n.editable() {
			tag = withFocus(tag, n == focus)
		}
		if text, ok := drafts[n]; ok {
			tag = withText(tag, text)
		}
		out.xml, at = append(append(out.xml, s.xml[at:n.start]...), tag...), n.end
	}
	out.xml = append(out.xml, s.xml[at:]...)
	return &out
}

// afterTyping is the screen as it follows typing into a field of the one before.
// Reading back must find the text. But some recorders dropped its punctuation,
// which is put back, and some the whole field, whose neighbour would then be read:
// it is kept, below everything else if there is room.
func (s *screen) afterTyping(before *screen, field *node, text string) *screen {
	if holder := s.last(func(n *node) bool { return n.editable() && n.text == text }); holder != nil {
		return s.edited(holder, nil)
	}
	if holder := s.last(func(n *node) bool { return n.editable() && n.text != "" && letters(n.text) == letters(text) }); holder != nil {
		return s.edited(holder, map[*node]string{holder: text})
	}
	lowest := 0
	for _, n := range s.nodes() {
		if n.leaf {
			lowest = max(lowest, n.bounds.Max.Y)
		}
	}
	end := bytes.LastIndex(s.xml, []byte("</node>"))
	if field == nil || !field.leaf || end < 0 || s.last((*node).editable) == nil || lowest+field.bounds.Dy() > s.extent.Y {
		return s
	}
	tag := boundsPattern.ReplaceAllLiteral(before.xml[field.start:field.end],
		fmt.Appendf(nil, ` bounds="[%d,%d][%d,%d]"`, field.bounds.Min.X, lowest, field.bounds.Max.X, lowest+field.bounds.Dy()))
	out := *s
	out.xml, out.parsed = slices.Concat(s.xml[:end], withFocus(withText(tag, text), true), s.xml[end:]), nil
	return &out
}

func letters(text string) string { return strings.Join(strings.FieldsFunc(text, unicode.IsPunct), "") }
