package perception_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tapir/tapir/perception"
)

// view writes a node as wide as the screen, unless attrs gives its bounds.
func view(class string, top, bottom int, attrs string, children ...string) string {
	return fmt.Sprintf(`<node class="android.widget.%s" package="app" bounds="[0,%d][1000,%d]" %s>%s</node>`, class, top, bottom, attrs, strings.Join(children, ""))
}

func text(top int, words string) string { return view("TextView", top, top+100, `text="`+words+`"`) }

func button(top int, words string) string {
	return view("Button", top, top+100, `clickable="true" text="`+words+`"`)
}

func page(views ...string) string {
	return "<hierarchy>" + view("FrameLayout", 0, 2000, "", views...) + "</hierarchy>"
}

func parse(t *testing.T, dump string) perception.Screen {
	t.Helper()
	s, err := perception.Parse([]byte(dump))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func requireLines(t *testing.T, s perception.Screen, want ...string) {
	t.Helper()
	if got := strings.Split(strings.TrimSpace(s.Render(0)), "\n")[1:]; !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestParseMendsBrokenCharacters(t *testing.T) {
	dump := "WARNING: linker\n<?xml version='1.0'?>" + page(text(0, "a\x00b \xff R&D &#55357;&#56832; \xed\xa0\xbd\xed\xb8\x80 &lt;3 >")) + "UI hierchary dumped to: /dev/tty"
	requireLines(t, parse(t, dump), `1 text "ab � R&D 😀 😀 <3 >"`)

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(page(text(0, "设置")))
	if err != nil {
		t.Fatal(err)
	}
	requireLines(t, parse(t, wide), `1 text "设置"`)
}

func TestADumpCutAnywhereIsAnError(t *testing.T) {
	dump := page(button(0, "Pay"), text(100, "Total"))
	for end := range len(dump) {
		if _, err := perception.Parse([]byte(dump[:end])); err == nil {
			t.Fatalf("no error for %q", dump[:end])
		}
	}
	for _, bad := range []string{"ERROR: could not get idle state.", "<hierarchy><node></hierarchy>", "<hierarchy>" + strings.Repeat("<node>", 2000)} {
		if _, err := perception.Parse([]byte(bad)); err == nil {
			t.Errorf("no error for %.40q", bad)
		}
	}
}

func TestWindowsAreStackedByLayer(t *testing.T) {
	window := func(attrs, root string) string {
		return "<window " + attrs + `><hierarchy rotation="1">` + root + "</hierarchy></window>"
	}
	s := parse(t, `<displays><display id="0">`+
		`<window layer="3" type="TYPE_INPUT_METHOD" bounds="[0,1400][1000,2000]"/>`+
		window(`layer="4" type="TYPE_SYSTEM"`, view("FrameLayout", 0, 60, "", text(0, "11:47")))+
		window(`layer="2" active="true"`, view("FrameLayout", 500, 900, `package="dialog"`, button(700, "Allow")))+
		window(`layer="1"`, view("FrameLayout", 0, 2000, "", button(100, "Menu"), button(550, "Buy"), button(1600, "Save")))+
		"</display></displays>")
	requireLines(t, s, `1 button "Menu"`, `2 button "Save" under keyboard`, `3 button "Allow"`)
	if s.App != "dialog" || s.Rotation != 1 || s.KeyboardArea != image.Rect(0, 1400, 1000, 2000) {
		t.Errorf("app %q, rotation %d, keyboard %v", s.App, s.Rotation, s.KeyboardArea)
	}
	if n := s.At(image.Pt(500, 600)); n == nil || n.App != "dialog" || s.At(image.Pt(500, 1650)) != nil {
		t.Errorf("a touch goes through a window: %+v", n)
	}
	requireLines(t, parse(t, string(s.Dump())), `1 button "Menu"`, `2 button "Save"`, `3 button "Allow"`)
}

func TestARowGathersItsTextsButNotItsButtons(t *testing.T) {
	requireLines(t, parse(t, page(
		view("LinearLayout", 0, 200, `clickable="true"`, view("ImageView", 0, 100, `content-desc="Avatar"`), text(0, "Ann"), button(100, "Delete")),
		view("LinearLayout", 200, 400, `clickable="true"`, text(200, "Wi-Fi"), view("Switch", 200, 400, `checkable="true" checked="true" text="ON"`)),
		view("LinearLayout", 400, 600, "", text(400, "Sync"), view("Switch", 400, 500, `checkable="true" clickable="true"`)),
		view("EditText", 900, 1000, ""),
		view("Button", 1000, 1000, `text="No size"`), button(2300, "Off the screen"),
	)), `1 button "Ann, Avatar"`, `2 button "Delete"`, `3 switch "Wi-Fi" on`, `4 text "Sync"`, `5 switch "Sync" off`, `6 field at 500,475 empty`)
}

func TestATapAvoidsWhatLiesOverItsTarget(t *testing.T) {
	s := parse(t, page(button(0, "Row"), view("Button", 0, 0, `bounds="[400,0][600,100]" clickable="true" text="Buy"`), view("FrameLayout", 0, 2000, "")))
	for _, e := range s.Elements {
		if hit := s.At(e.Point); hit != e.Node {
			t.Errorf("a tap on %q at %v hits %q", e.Label, e.Point, hit.Text)
		}
	}
	requireLines(t, parse(t, page(button(0, "Behind"), view("View", 0, 2000, `clickable="true" resource-id="app:id/scrim"`), button(1800, "Sheet"))),
		`1 button #scrim`, `2 button "Sheet"`)
}

func TestAPasswordIsNowhereInAScreen(t *testing.T) {
	s := parse(t, page(view("EditText", 0, 100, `password="true" text="hunter2" content-desc="Typed hunter2"`)))
	requireLines(t, s, `1 field "Password" = "•••••••" password`)
	if strings.Contains(string(s.Dump()), "hunter2") {
		t.Error("the tree has it")
	}
}

func TestOneBlankNodeIsNotReadable(t *testing.T) {
	for dump, want := range map[string]bool{
		"<hierarchy/>": false, page(view("View", 0, 2000, `clickable="true"`)): false,
		page(view("SurfaceView", 0, 2000, `content-desc="Game view"`)): false, page(text(0, "Hi")): true,
	} {
		if parse(t, dump).Readable() != want {
			t.Errorf("Readable is not %t for %s", want, dump)
		}
	}
}

func TestFindNeverGuesses(t *testing.T) {
	row := func(top int, name string, more ...string) string {
		return view("LinearLayout", top, top+200, "", append([]string{text(top, name)}, more...)...)
	}
	s := parse(t, page(
		text(0, "Save"), button(100, "SAVE"), button(200, "Save as"), button(300, "Don’t allow"), button(400, "Inbox (3)"), button(500, "Room 101"),
		button(600, "Wi‑Fi"), view("Button", 700, 800, `text="Cancel" resource-id="app:id/send"`), view("ImageButton", 800, 900, `resource-id="app:id/fab"`),
		view("ListView", 1000, 1600, `scrollable="true"`, row(1000, "Ann", button(1100, "Delete")), row(1200, "Bob", button(1300, "Delete")), row(1400, "Cy")),
	))
	for _, c := range []struct {
		sel  perception.Selector
		tops []int
	}{
		{perception.Selector{Label: "save"}, []int{100}},
		{perception.Selector{Label: "Save", Role: perception.Text}, []int{0}},
		{perception.Selector{Label: "don't allow"}, []int{300}},
		{perception.Selector{Label: "Allow"}, nil},
		{perception.Selector{Label: "Inbox (7)"}, []int{400}},
		{perception.Selector{Label: "Room 102"}, nil},
		{perception.Selector{Label: "Room"}, []int{500}},
		{perception.Selector{Label: "Room", Exact: true}, nil},
		{perception.Selector{Label: "Roo"}, nil},
		{perception.Selector{Label: "wifi"}, []int{600}},
		{perception.Selector{Label: "send", ID: "send"}, nil},
		{perception.Selector{Label: "fab"}, []int{800}},
		{perception.Selector{Label: "Delete"}, []int{1100, 1300}},
		{perception.Selector{Label: "Delete", Near: []string{"Bob"}}, []int{1300}},
		{perception.Selector{Label: "Delete", Near: []string{"Cy"}}, nil},
		{perception.Selector{Label: "Delete", Near: []string{"Di"}}, nil},
		{perception.Selector{}, nil},
	} {
		var tops []int
		for _, e := range s.Find(c.sel) {
			tops = append(tops, e.Bounds.Min.Y)
		}
		if !slices.Equal(tops, c.tops) {
			t.Errorf("%+v finds what is at %v, want %v", c.sel, tops, c.tops)
		}
	}
}

func TestRewriteLeavesTheOriginal(t *testing.T) {
	s := parse(t, page(view("EditText", 0, 100, `hint="ann" text="ann"`), button(100, "Call ann")))
	masked := s.Rewrite(func(text string) string { return strings.ReplaceAll(text, "ann", "[NAME]") })
	if all := masked.Render(0) + string(masked.Dump()) + fmt.Sprint(masked.Elements[1].Parts); strings.Contains(all, "ann") || !masked.Elements[1].Node.Within(masked.Tree) {
		t.Errorf("the copy is %s", all)
	}
	if s.Elements[1].Parts[0] != "Call ann" || s.Elements[1].Node.Text != "Call ann" {
		t.Error("the original changed")
	}
}

func picture(lit image.Rectangle) image.Image {
	m := image.NewRGBA(image.Rect(0, 0, 500, 1000))
	draw.Draw(m, m.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(m, lit, image.White, image.Point{}, draw.Src)
	return m
}

func TestCompareSaysWhatChanged(t *testing.T) {
	toggle := func(on bool) string { return view("Switch", 0, 100, fmt.Sprintf(`text="Wi-Fi" checked="%t"`, on)) }
	before := parse(t, page(toggle(false), text(100, "Idle")))
	for want, after := range map[string]perception.Screen{
		"nothing changed":  before,
		"the screen moved": parse(t, page(toggle(false), text(200, "Idle"))),
		`changed "Wi-Fi on"; new "Joined"; gone "Idle"`: parse(t, page(toggle(true), text(100, "Joined"))),
	} {
		if got := perception.Compare(before, after).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	dark := perception.Screen{Image: picture(image.Rectangle{})}
	for lit, none := range map[image.Rectangle]bool{image.Rect(0, 0, 100, 30): true, image.Rect(99, 500, 101, 520): true, image.Rect(100, 500, 150, 550): false} {
		if perception.Compare(dark, perception.Screen{Image: picture(lit)}).None() != none {
			t.Errorf("with %v lit, None is not %t", lit, none)
		}
	}
}

func TestMarksFollowTheImagesScale(t *testing.T) {
	s := parse(t, page(button(1000, "OK")))
	s.Image = picture(image.Rectangle{})
	marked, black := s.Picture(perception.PictureOptions{MaxSide: 500, Marked: true}), color.RGBA{A: 255}
	if marked.Bounds().Size() != image.Pt(250, 500) || marked.At(125, 250) == black || marked.At(125, 262) != black || s.Image.At(250, 500) != black {
		t.Error("want an outline at y=250 of a copy, and nothing inside it")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(page(button(0, "a&amp;b"), view("NumberPicker", 5, 9, `scrollable="true"`, view("EditText", 5, 9, `password="true" text="x"`)))))
	f.Add([]byte(`<displays><display><window type="2"><hierarchy width="-1"><a$b bounds="[-5,0][99999999,7]" text=" "/></hierarchy></window></display></displays>`))
	f.Fuzz(func(t *testing.T, dump []byte) {
		s, err := perception.Parse(dump)
		if err != nil {
			return
		}
		if text := s.Render(300); len(text) > 300 || strings.ContainsAny(text, "\x1b\r\x00") {
			t.Errorf("rendered as %q", text)
		}
		for _, e := range s.Elements {
			if !e.Point.In(e.Bounds) || s.At(e.Point) == nil || len(s.Find(s.Select(e))) == 0 {
				t.Errorf("%+v can't be reached", e)
			}
		}
	})
}

func TestAButtonWhollyBelowTheAppAreaIsStillAControl(t *testing.T) {
	s := parse(t, "<hierarchy>"+view("FrameLayout", 0, 2204, "",
		text(1900, "Delete this note?"),
		view("ListView", 2000, 2204, `scrollable="true"`, button(2210, "A row scrolled out")),
		view("LinearLayout", 2219, 2330, "", button(2219, "OK")),
		button(3000, "Off the display"),
	)+"</hierarchy>")
	requireLines(t, s, `1 text "Delete this note?"`, "2 list", `3 button "OK"`)
	if ok := s.Elements[2]; ok.Point != image.Pt(500, 2269) || s.At(ok.Point) != ok.Node || s.Height < ok.Bounds.Max.Y {
		t.Errorf("OK is at %v of %d, where a tap hits %+v", ok.Point, s.Height, s.At(ok.Point))
	}
}
