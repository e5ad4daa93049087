package apps

import (
	"fmt"
	"hash/crc32"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/sim/view"
)

func icon(name string, ink view.Color) *view.Node {
	return &view.Node{Class: "ImageView", W: 24, H: 24, Draw: func(c view.Canvas) {
		c.Icon(name, c.W/2, c.H/2, min(c.W, c.H), ink)
	}}
}

// badge is an icon on a coloured disc.
func badge(name string, fill view.Color, size int) *view.Node {
	return &view.Node{Class: "ImageView", W: size, H: size, Fill: fill, Radius: size, Draw: func(c view.Canvas) {
		c.Icon(name, c.W/2, c.H/2, c.W*0.54, view.White)
	}}
}

func iconButton(name, desc string, do func()) *view.Node {
	return &view.Node{Class: "ImageButton", Desc: desc, W: 48, H: 48, OnTap: do, Draw: func(c view.Canvas) {
		c.Icon(name, c.W/2, c.H/2, 24, view.Muted)
	}}
}

// tint is a colour that is always the same for a name.
func tint(name string) view.Color {
	colors := [...]view.Color{0xff3f6fd8, 0xffc2513f, 0xff2e8b62, 0xff8a56c9, 0xffb36b00, 0xff16808f, 0xffc2437f}
	return colors[crc32.ChecksumIEEE([]byte(name))%uint32(len(colors))]
}

func avatar(name string, size int) *view.Node { return badge("person", tint(name), size) }

func bold(text string, size int) *view.Node {
	n := view.Text(text, size)
	n.Bold = true
	return n
}

func muted(text string) *view.Node { return view.Text(text, 14).Inked(view.Muted) }

func button(label string, do func()) *view.Node {
	return bold(label, 15).As("Button").Centred().Inked(view.OnPrimary).Filled(view.Primary, 24).Sized(0, 48).Padded(24, 0).Tap(do)
}

func tonalButton(label string, do func()) *view.Node {
	return button(label, do).Inked(view.Ink).Filled(view.Tonal, 24)
}

func textButton(label string, do func()) *view.Node {
	return button(label, do).Inked(view.Primary).Filled(0, 0).Padded(12, 0)
}

func enabledIf(ok bool, n *view.Node) *view.Node {
	if n.Disabled = !ok; n.Disabled && n.Fill != 0 {
		n.Fill = view.Raised
	}
	return n
}

// withFab floats a page's main action over its corner.
func withFab(page *view.Node, name, desc string, do func()) *view.Node {
	fab := iconButton(name, desc, do).Named("fab").Sized(60, 60).At(1, 1).Filled(view.Tonal, 18)
	return view.Layers(page, view.Layers(fab).Padded(18, 18)).As("android.view.ViewGroup")
}

// scaffold is a page under a toolbar, which leads back unless it is the app's first.
func (s *screen) scaffold(title string, body *view.Node, actions ...*view.Node) *view.Node {
	heading := view.Text(title, 22).Grow().Padded(12, 0)
	heading.Lines = 1
	bar := view.Row(view.If(len(s.phone.task(s.app)) > 1, iconButton("back", "Navigate up", s.phone.pop)), heading)
	bar.Add(actions...).As("android.view.ViewGroup").Named("toolbar").Sized(0, 64).Padded(6, 0)
	return view.Column(bar, body.Grow())
}

func (s *screen) scrolling(id string, kids ...*view.Node) *view.Node {
	n := view.Column(kids...).As("ScrollView").Named(id)
	n.Scroll = &view.Scroller{Offset: s.page.Scroll[id], Set: func(offset int) {
		if s.page.Scroll == nil {
			s.page.Scroll = map[string]int{}
		}
		s.page.Scroll[id] = offset
	}}
	return n
}

// form is a scrolling page of fields and buttons.
func (s *screen) form(kids ...*view.Node) *view.Node {
	return s.scrolling("scroll_view", view.Column(kids...).Spaced(14).Padded(20, 12))
}

// list holds rows whose order means nothing.
func (s *screen) list(rows ...*view.Node) *view.Node { return s.ordered(s.shuffled(rows)...) }

func (s *screen) ordered(rows ...*view.Node) *view.Node {
	return s.scrolling("recycler_view", rows...).As("androidx.recyclerview.widget.RecyclerView")
}

// row is a list item as Android's preferences build it: the row is clickable, and its texts are not.
func row(lead *view.Node, title, summary string, trail *view.Node, do func()) *view.Node {
	second := muted(summary).Named("android:id/summary")
	second.Lines = 2
	texts := view.Column(view.Text(title, 18).Named("android:id/title"), view.If(summary != "", second))
	n := view.Row()
	if lead != nil {
		n.Add(view.Row(lead).Named("icon_frame"))
	}
	n.Add(texts.As("RelativeLayout").Grow())
	if trail != nil {
		n.Add(view.Row(trail).Named("android:id/widget_frame"))
	}
	return n.Spaced(18).Padded(20, 15).Tap(do)
}

func item(title, summary string, do func()) *view.Node { return row(nil, title, summary, nil, do) }

func switchWidget(on bool) *view.Node {
	return &view.Node{Class: "Switch", ID: "android:id/switch_widget", Checkable: true, Checked: on, W: 52, H: 40, Draw: func(c view.Canvas) {
		if on {
			c.Box(0, 4, 52, 32, 16, view.Primary)
			c.Disc(36, 20, 12, view.OnPrimary)
			return
		}
		c.Box(0, 4, 52, 32, 16, view.Outline)
		c.Box(2, 6, 48, 28, 14, view.Raised)
		c.Disc(16, 20, 8, view.Outline)
	}}
}

func toggle(title, summary string, on *bool) *view.Node {
	return row(nil, title, summary, switchWidget(*on), func() { *on = !*on })
}

// slider is a SeekBar from 0 to 100. Its position is not in the tree, so the value stands beside its title.
func slider(title string, value *int, step int) *view.Node {
	const margin = 16
	at := float64(*value) / 100
	bar := &view.Node{Class: "SeekBar", ID: "seekbar", Desc: title, H: 40}
	bar.Draw = func(c view.Canvas) {
		x := margin + at*(c.W-2*margin)
		c.Box(margin, 17, c.W-2*margin, 6, 3, view.Raised)
		c.Box(margin, 17, x-margin, 6, 3, view.Primary)
		c.Disc(x, 20, 10, view.Primary)
	}
	bar.OnTouch = func(t view.Touch) bool {
		if t.Tap || t.Sideways() {
			*value = step * int(math.Round(max(0, min(1, (t.X1-margin)/(t.W-2*margin)))*100/float64(step)))
		}
		return t.Tap || t.Sideways()
	}
	heading := view.Row(view.Text(title, 18).Named("android:id/title").Grow(), muted(fmt.Sprintf("%d%%", *value)).Named("seekbar_value"))
	return view.Column(heading.Padded(margin, 0), bar).Padded(4, 10)
}

// field is an EditText whose text is the page's form value of the same name.
func (s *screen) field(key, hint string) *view.Node {
	n := &view.Node{
		Class: "EditText", ID: key, Key: key, Text: s.get(key), Hint: hint, Data: true, Focused: s.page.Focus == key,
		Size: 17, Lines: 1, H: 56, Pad: view.Insets{Left: 16, Right: 16}, Edge: view.Outline, Radius: 8,
	}
	if n.Focused {
		n.Edge = view.Primary
	}
	return n.Tap(func() {
		s.focus(key)
		// A tap in the middle of a long text leaves the cursor there.
		if s.page.Cursor > 20 {
			s.page.Cursor /= 2
		}
	})
}

func (s *screen) focus(key string) {
	s.page.Focus, s.page.Cursor, s.page.Selected = key, utf8.RuneCountInString(s.get(key)), false
	if !s.UI.Keyboard {
		s.UI.Keyboard, s.phone.keyboardAt = true, s.phone.now.Add(s.phone.options.KeyboardDelay)
	}
}

// captioned puts a field's hint above it too, where it stays once there is text.
func captioned(field *view.Node) *view.Node {
	return view.Column(view.If(field.Text != "", muted(field.Hint)), field).Spaced(2)
}

func (s *screen) searchField(hint string) *view.Node {
	n := s.field("search_src_text", hint).Filled(view.Card, 28)
	n.Edge, n.Pad.Left = 0, 52
	n.Draw = func(c view.Canvas) { c.Icon("search", 28, c.H/2, 22, view.Muted) }
	return view.Column(n).Padded(16, 6)
}

// found reports whether text matches what is in the search field.
func (s *screen) found(text string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(strings.TrimSpace(s.get("search_src_text"))))
}

// Money writes cents as the apps show them.
func Money(cents int) string {
	if cents < 0 {
		return "-" + Money(-cents)
	}
	dollars := fmt.Sprint(cents / 100)
	for i := len(dollars) - 3; i > 0; i -= 3 {
		dollars = dollars[:i] + "," + dollars[i:]
	}
	return fmt.Sprintf("$%s.%02d", dollars, cents%100)
}
