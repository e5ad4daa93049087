package perception_test

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/tapir/tapir/perception"
)

// box writes a node of any class and place.
func box(class string, r image.Rectangle, attrs string, children ...string) string {
	return fmt.Sprintf(`<node class="android.%s" package="app" bounds="[%d,%d][%d,%d]" %s>%s</node>`,
		class, r.Min.X, r.Min.Y, r.Max.X, r.Max.Y, attrs, strings.Join(children, ""))
}

func TestAComposeControlIsOneElement(t *testing.T) {
	control := func(top int, attrs, words, class string) string {
		return box("view.View", image.Rect(0, top, 1000, top+100), attrs, text(top, words), view(class, top+10, top+90, ""))
	}
	requireLines(t, parse(t, page(
		control(0, `clickable="true"`, "Save", "Button"),
		control(100, `checkable="true" checked="true"`, "Savings", "RadioButton"),
		control(200, `checkable="true" checked="true" clickable="true"`, "Remember me", "CheckBox"),
		control(300, `clickable="true"`, "Euro", "Spinner"),
	)), `1 button "Save"`, `2 radio "Savings" on`, `3 checkbox "Remember me" on`, `4 dropdown "Euro"`)
}

func TestAReactNativeRowIsNamedOnce(t *testing.T) {
	requireLines(t, parse(t, page(view("ViewGroup", 0, 200, `clickable="true" content-desc="&#61697;, Ann, $20"`, text(0, "Ann"), text(100, "$20")))),
		`1 button "Ann, $20"`)
}

func TestALayerWithNothingOverItHidesNothing(t *testing.T) {
	app := view("FrameLayout", 0, 2000, "", button(900, "OK"), view("View", 0, 2000, `clickable="true" content-desc="Dismiss"`),
		view("View", 1900, 2000, `resource-id="android:id/navigationBarBackground"`))
	for _, dump := range []string{
		"<hierarchy>" + app + "</hierarchy>",
		`<displays><display><window layer="1" active="true"><hierarchy>` + app + `</hierarchy></window>` +
			`<window layer="2" type="TYPE_SYSTEM"><hierarchy>` + view("FrameLayout", 0, 60, "", text(0, "11:47")) + `</hierarchy></window></display></displays>`,
	} {
		requireLines(t, parse(t, dump), `1 button "OK"`, `2 button "Dismiss"`)
	}
}

func TestATapKeepsClearOfWhatItsTargetHasScrolledUnder(t *testing.T) {
	for name, dump := range map[string]string{
		"a page's fixed header": page(view("WebView", 0, 2000, "", button(1900, "Buy"), view("View", 1860, 1980, `clickable="true" text="Row"`))),
		"an earlier toolbar":    page(button(1900, "Buy"), view("ListView", 0, 2000, `scrollable="true"`, view("View", 1860, 1980, `clickable="true" text="Row"`))),
		"the navigation bar": page(view("View", 1860, 1980, `clickable="true" text="Row"`),
			view("View", 1900, 2000, `resource-id="android:id/navigationBarBackground"`)),
	} {
		if rows := parse(t, dump).Find(perception.Selector{Label: "Row"}); len(rows) != 1 || rows[0].Point.Y >= 1900 {
			t.Errorf("under %s: %+v", name, rows)
		}
	}
}

func TestControlsOnOneLineTakeTheirOwnCaptions(t *testing.T) {
	at := func(class string, left, right, top int, attrs string) string {
		return box("widget."+class, image.Rect(left, top, right, top+100), attrs)
	}
	words := func(left, right, top int, s string) string { return at("TextView", left, right, top, `text="`+s+`"`) }
	requireLines(t, parse(t, page(
		at("RadioButton", 0, 50, 0, ""), words(60, 200, 0, "Yes"), at("RadioButton", 260, 310, 0, ""), words(320, 400, 0, "No"),
		words(0, 100, 200, "From"), at("EditText", 150, 400, 200, ""), words(410, 500, 200, "To"), at("EditText", 550, 800, 200, ""),
		words(0, 300, 400, "Amount"), words(0, 50, 500, "$"), at("EditText", 60, 800, 500, ""),
	)), `1 radio "Yes" off`, `2 text "Yes"`, `3 radio "No" off`, `4 text "No"`,
		`5 text "From"`, `6 field "From" empty`, `7 text "To"`, `8 field "To" empty`,
		`9 text "Amount"`, `10 text "$"`, `11 field "Amount" empty`)
}

func TestAnAccountsLastDigitsAreNoBadge(t *testing.T) {
	s := parse(t, page(button(0, "Checking (5678)"), button(100, "Card [042]")))
	for label, want := range map[string]int{"Checking (1234)": 0, "Checking (5678)": 1, "Checking": 1, "Card [043]": 0} {
		if got := s.Find(perception.Selector{Label: label}); len(got) != want {
			t.Errorf("%q finds %d, want %d", label, len(got), want)
		}
	}
}

func TestAnEmptyPasswordFieldThatShowsItsHintIsEmpty(t *testing.T) {
	field := func(top int, s string) string { return view("EditText", top, top+100, `password="true" text="`+s+`"`) }
	requireLines(t, parse(t, page(field(0, "Confirm your password..."), field(100, "Enter PIN"), field(200, "password1"), field(300, "my pin horse"))),
		`1 field "Confirm your password..." empty password`, `2 field "Enter PIN" empty password`,
		`3 field "Password" = "•••••••••" password`, `4 field "Password" = "••••••••••••" password`)
}
