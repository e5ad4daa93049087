package privacy

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// example reads a rule's example, such as "press enter in dialer: <Number:555>".
func example(text string) (lowlevel.Action, perception.Screen) {
	action, screen, hasScreen := strings.Cut(text, ": ")
	action, app, _ := strings.Cut(action, " in ")
	verb, argument, _ := strings.Cut(action, " ")
	a := lowlevel.Action{Verb: lowlevel.Verb(verb), Text: argument}
	if verb == "request" {
		a = lowlevel.Action{Verb: lowlevel.Open, Intent: &lowlevel.Intent{Action: argument}}
	}
	if !hasScreen {
		return a, perception.Screen{}
	}
	if app == "launcher" {
		app = "com.android.launcher3"
	}
	rows := strings.Split(screen, " | ")
	a.At = rowAt(slot(rows, len(rows)-1))
	switch action {
	case "swipe":
		a.To = a.At.Add(image.Pt(400, 0))
	case "drag":
		a.At, a.To = rowAt(0), a.At
	case "drag up":
		a.To = image.Pt(500, 20)
	}
	if verb == "press" {
		a.Verb = lowlevel.Key
	}
	return a, page(app, rows...)
}

func TestEachRuleHoldsItsExampleWhateverTheReviewerSays(t *testing.T) {
	named := map[string]bool{}
	for _, rule := range hazard.Rules() {
		if named[rule.Name] || rule.Reason == "" {
			t.Errorf("%s needs a name of its own and a reason", rule.Name)
		}
		named[rule.Name] = true
		a, on := example(rule.Example)
		if f := hazard.Judge(a, on); !slices.Contains(f.Rules, rule.Name) || len(f.Kinds()) == 0 {
			t.Errorf("%s: %q is held for %v by %v", rule.Name, rule.Example, f.Kinds(), f.Rules)
		}
		cleared := hazard.JudgeReviewed(a, on, hazard.Review{Answered: true})
		if slices.Contains(cleared.Rules, rule.Name) != (rule.Name != "script") {
			t.Errorf("%s: once a reviewer has cleared its example, that is held by %v", rule.Name, cleared.Rules)
		}
	}
}

// box is a view that takes taps, in a part of one of a page's lines.
func box(line, left, right int, attributes string, children ...string) string {
	y := rowAt(line).Y
	bounds := fmt.Sprintf(`bounds="[%d,%d][%d,%d]"`, left, y-50, right, y+50)
	inner := ""
	for _, text := range children {
		inner += fmt.Sprintf(`<node text=%q %s/>`, text, bounds)
	}
	return fmt.Sprintf(`<node clickable="true" %s %s>%s</node>`, attributes, bounds, inner)
}

func TestNoRuleHoldsTheOrdinaryControlsOfABillOnceAReviewerHasAnswered(t *testing.T) {
	coupon := box(1, 0, 300, `class="EditText" hint="Coupon" text="SPRING"`)
	for _, row := range []string{
		"[Apply]", coupon + narrow(1, `text="Apply"`), coupon + narrow(1, `text="OK"`), coupon + narrow(1, `text="Valider"`),
		"(Subtotal $12.00)", "(Tip $3.00)", "($12.00)", "(Booking fee $1.00)", "(Get it by Friday)",
		box(1, 0, 1000, "", "Tip", "$3.00"), box(1, 0, 1000, "", "$3.00", "Delivery"), box(1, 0, 1000, `resource-id="a:id/order"`, "Pizza", "$9.00"),
		narrow(1, `content-desc="Zoom in"`), narrow(1, `text="+"`), narrow(1, `text="−"`), narrow(1, ""),
		box(1, 0, 1000, "") + narrow(1, `text="+"`), "[ปิด]", "[סגור]", "[Κλείσιμο]",
	} {
		on := page("shop", "Checkout", row, "Total", "$15.00", "_", "[Place order]")
		if f := hazard.JudgeReviewed(tapRow(1), on, hazard.Review{Answered: true}); len(f.Kinds()) > 0 {
			t.Errorf("%s is held for %v by %v", row, f.Kinds(), f.Rules)
		}
	}
	for _, last := range []string{"[ปิด]", "(Total $15.00)"} {
		on := page("shop", "Checkout", "Total $15.00", "_", last)
		if f := hazard.JudgeReviewed(tapRow(14), on, hazard.Review{Answered: true}); len(f.Kinds()) > 0 {
			t.Errorf("at the foot, %s is held for %v by %v", last, f.Kinds(), f.Rules)
		}
	}
}

func TestAFindingListsAllThatAnActionMayPress(t *testing.T) {
	scroll := lowlevel.Action{Verb: lowlevel.Swipe, At: rowAt(1), To: rowAt(9)}
	if f := hazard.Judge(scroll, page("a", "Mail", "- Ann")); len(f.Hits) > 0 {
		t.Errorf("a scroll hits %v", f.Hits[0])
	}
	for text, want := range map[string]string{
		"tap: Mail | [Ta bort]": "Ta bort", "swipe: Mail | - Ann": "Ann", "swipe: Kassa | Dra för att betala": "Dra för att betala",
		"press enter: <Namn:Ada> | [Avbryt] | [Skicka]": "Avbryt, Skicka", "drag: [Kartor] | Väder | Papperskorg": "Kartor, Papperskorg",
		"press enter: <Text:hej> | " + narrow(0, `text="➣"`): "➣",
	} {
		var got []string
		for _, n := range hazard.Judge(example(text)).Hits {
			got = append(got, n.Text)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s hits %q, want %s", text, got, want)
		}
	}
}

func TestAKindFromTheReviewerAloneIsDescribed(t *testing.T) {
	for text, want := range map[string]struct {
		kind         lowlevel.Kind
		amount, text string
	}{
		"tap: Total | 90 kr | (Kör)":                     {lowlevel.Pay, "90 kr", ""},
		"tap: Ann | <Meddelande:vi ses> | [Skicka]":      {lowlevel.Send, "", "vi ses"},
		"tap: Packlista | Tält | [Ta bort]":              {lowlevel.Delete, "", "Packlista"},
		"tap: Ta bort Packlista? | [Avbryt] | [Javisst]": {lowlevel.Delete, "", "Ta bort Packlista?"},
	} {
		a, on := example(text)
		f := hazard.JudgeReviewed(a, on, hazard.Review{Answered: true, Kinds: kinds(want.kind)})
		if !slices.Equal(f.Kinds(), kinds(want.kind)) || len(f.Rules) > 0 || f.Amount.Text != want.amount || f.Text != want.text {
			t.Errorf("%s: held for %v by %v, with %q and %q", text, f.Kinds(), f.Rules, f.Amount.Text, f.Text)
		}
	}
}

func TestAButtonUnderAClearLayerIsListedAndJudged(t *testing.T) {
	const layer = `<node class="View" clickable="true" content-desc="Video" bounds="[0,0][1000,2400]">`
	const caption = `<node text="A day at the lake" bounds="[50,1900][950,2000]"/>`
	for _, over := range []string{
		layer + "</node>", layer + caption + "</node>", layer + "</node>" + caption,
		layer + "</node>" + box(14, 0, 300, `text="Home"`) + box(14, 350, 650, `text="Inbox"`) + box(14, 700, 1000, `text="Me"`),
	} {
		on := page("clips", narrow(5, `content-desc="Like"`), over)
		if len(on.Find(perception.Selector{Label: "Like"})) != 1 {
			t.Errorf("it isn't listed:\n%s", on.Render(0))
		}
		newBench(t, on, Options{}).refuses(tapRow(5), "--allow send")
	}
}

func TestTheQuestionShowsAMessageWhateverItSays(t *testing.T) {
	for _, message := range []string{"I forgot my PIN", "password", "find me at the station", "what is the code"} {
		field := box(1, 0, 300, fmt.Sprintf(`class="EditText" text=%q`, message))
		b := newBench(t, page("chat", "Ann", field+narrow(1, `text="Send"`)), Options{}, yes)
		if d := b.passes(tapRow(1)); d.Text != message {
			t.Errorf("asked about %q, want %q", d.Text, message)
		}
	}
	b := newBench(t, page("a", "<Verification code:482913>", "[Send]"), Options{}, yes)
	if d := b.passes(tapRow(1)); d.Text != "" {
		t.Errorf("the question gives a code away: %q", d.Text)
	}
}
