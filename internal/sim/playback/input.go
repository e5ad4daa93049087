package playback

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/recording"
	"github.com/tapir/tapir/internal/sim/display"
)

// editor gathers a tap, clearing keys and bursts of text into one act of typing.
type editor struct {
	tapped *image.Point // where the focus was put on this screen
	paid   bool         // the last action was that tap, so typing costs no more
	focus  *node
	drafts map[*node]string // text in this screen's fields that led nowhere

	// While keys arrive:
	depth int // the trail's length when they began; otherwise 0
	text  string
	state textState
}

type textState int

const (
	untouched textState = iota // the recorded text, which may be only a hint
	selected
	changed
)

// act begins an action other than typing.
func (p *Player) act() {
	if p.editor.depth != 0 && p.editor.depth != len(p.trail) {
		p.editor = editor{} // the typing led to another screen
	}
	p.editor.depth, p.editor.paid = 0, false
	p.actions++
}

func (p *Player) move(from place) {
	p.follow(from)
	p.editor = editor{}
}

// Gesture is a finger's path.
func (p *Player) Gesture(_ time.Time, from, to image.Point, took time.Duration, hold bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.act()
	switch display.GestureKind(from, to, took, hold) {
	case "tap":
		p.tap(from)
	case "swipe":
		if at, ok := p.find(func(a recording.Action) bool {
			return a.Type == recording.Swipe && a.Finger == recording.Finger(to.Sub(from)) && from.In(a.Rect())
		}); ok {
			p.move(at)
		}
	}
}

func (p *Player) tap(point image.Point) {
	at, ok := p.find(func(a recording.Action) bool {
		return a.Type == recording.Tap && point.In(a.Rect()) || p.typesAt(a, point)
	})
	switch {
	case ok && at.action().Type == recording.Tap:
		// A tap on a field is often recorded apart from the typing that follows it.
		if p.move(at); p.typesAt(p.here().action(), point) {
			p.focusAt(point, p.here().action().Rect())
		}
	case ok:
		p.focusAt(point, at.action().Rect())
		p.editor.paid = true
	case p.fieldAt(point) != nil:
		p.focusAt(point, image.Rectangle{})
		p.editor.paid = true
	}
}

func (p *Player) fieldAt(point image.Point) *node {
	return p.here().shown.last(func(n *node) bool { return n.editable() && point.In(n.bounds) })
}

// focused is the node that the recording shows with the focus, a field if any is.
func (p *Player) focused() *node {
	if field := p.here().shown.last(func(n *node) bool { return n.focused && n.editable() }); field != nil {
		return field
	}
	return p.here().shown.last(func(n *node) bool { return n.focused })
}

// typesAt reports whether a is typing into the field that a tap at point focuses.
func (p *Player) typesAt(a recording.Action, point image.Point) bool {
	switch {
	case a.Type != recording.Type:
		return false
	case a.Bounds != nil:
		return point.In(a.Rect())
	}
	field := p.focused()
	return field != nil && point.In(field.bounds)
}

// focusAt focuses the field at point, or else the one within the recorded bounds,
// which can be those of a box around it.
func (p *Player) focusAt(point image.Point, recorded image.Rectangle) {
	field := p.fieldAt(point)
	if field == nil {
		field = p.here().shown.last(func(n *node) bool { return n.editable() && n.bounds.Overlaps(recorded) })
	}
	p.editor.tapped, p.editor.focus = &point, field
	p.version++
}

// Key presses a key.
func (p *Player) Key(_ time.Time, code int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch code {
	case display.KeyWakeUp: // part of looking
	case display.KeyDelete, display.KeyForwardDelete, display.KeyMoveEnd, display.KeyMoveHome, display.KeySelectAll:
		p.edit(func(e *editor) { e.press(code) })
	case display.KeyEnter:
		if p.breaksLine() {
			p.edit(func(e *editor) { e.insert("\n") })
			return
		}
		fallthrough
	default:
		p.act()
		p.press(map[int]string{display.KeyBack: "back", display.KeyHome: "home", display.KeyEnter: "enter"}[code])
	}
}

func (p *Player) press(key string) {
	// Only the Back that is due leads on. Any other would spoil the undoing of a detour.
	at, ok := p.find(func(a recording.Action) bool { return a.Type == recording.Key && a.Key == key })
	switch {
	case ok && (key != "back" || at == p.here().place && p.here().onCourse):
		p.move(at)
	case key == "back" && len(p.trail) > 1:
		p.trail, p.editor = p.trail[:len(p.trail)-1], editor{}
		p.version++
	}
}

// breaksLine reports whether Enter would be part of the text that is being typed.
func (p *Player) breaksLine() bool {
	_, ok := p.find(func(a recording.Action) bool { return strings.HasPrefix(a.Text, p.editor.text+"\n") })
	return ok && p.editor.depth == len(p.trail)
}

// Insert types into the focused field.
func (p *Player) Insert(_ time.Time, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.edit(func(e *editor) { e.insert(text) })
}

func (e *editor) insert(text string) {
	if e.state != changed {
		e.text = ""
	}
	e.text, e.state = e.text+text, changed
}

// press keeps the cursor at the end of the text.
func (e *editor) press(code int) {
	switch {
	case code == display.KeySelectAll:
		e.state = selected
	case e.state == selected && (code == display.KeyDelete || code == display.KeyForwardDelete):
		e.text, e.state = "", changed
	case code == display.KeyDelete:
		_, size := utf8.DecodeLastRuneInString(e.text)
		e.text, e.state = e.text[:len(e.text)-size], changed
	}
}

// edit moves on as soon as the field holds the recorded text, and comes back if
// more keys spoil it: nothing tells the phone which burst is the last.
func (p *Player) edit(change func(*editor)) {
	e := &p.editor
	if e.depth == 0 {
		p.beginTyping()
	}
	p.trail = p.trail[:e.depth]
	p.version++
	if change(e); e.state != changed {
		return
	}
	if e.focus != nil {
		e.drafts[e.focus] = e.text
	}
	at, ok := p.find(func(a recording.Action) bool {
		switch {
		case a.Type != recording.Type || a.Text != e.text:
			return false
		case e.tapped != nil:
			return p.typesAt(a, *e.tapped)
		}
		field := p.focused()
		return a.Bounds == nil || field != nil && field.bounds.Overlaps(a.Rect())
	})
	if ok {
		before := p.here().shown
		p.follow(at)
		p.trail[e.depth].shown = p.here().shown.afterTyping(before, e.focus, e.text)
	}
}

func (p *Player) beginTyping() {
	e := &p.editor
	if !e.paid {
		p.actions++
	}
	if field := p.focused(); e.tapped == nil && field != nil && field.editable() {
		e.focus = field
	}
	if e.drafts == nil {
		e.drafts = map[*node]string{}
	}
	e.depth, e.paid, e.text, e.state = len(p.trail), false, "", untouched
	if draft, ok := e.drafts[e.focus]; ok {
		e.text, e.state = draft, changed
	} else if e.focus != nil {
		e.text = e.focus.text
	}
}

const activity = "/.MainActivity"

// Apps is the one app that the current episode starts in, labelled with its name.
func (p *Player) Apps() []display.App {
	p.mu.Lock()
	defer p.mu.Unlock()
	pkg := p.current.screens[0].pkg
	label := []rune(cmp.Or(p.current.Label, p.current.App, pkg, "app"))
	label[0] = unicode.ToUpper(label[0])
	return []display.App{{Label: string(label), Package: pkg, Activity: activity[1:]}}
}

// Start brings the app to the front, where it already is. Any other intent is an
// ignored action.
func (p *Player) Start(_ time.Time, intent display.Intent) (component string, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pkg := p.current.screens[0].pkg
	named, _, _ := strings.Cut(cmp.Or(intent.Component, intent.Package), "/")
	if named == pkg && slices.Contains([]string{"", "android.intent.action.MAIN"}, intent.Action) {
		return pkg + activity, true
	}
	p.act()
	return "", false
}

// Stop is ignored.
func (p *Player) Stop(string) {}
