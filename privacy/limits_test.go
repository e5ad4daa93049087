package privacy

import (
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func TestAYesThatThePhoneCouldNotTakeCoversOnlyTheSameText(t *testing.T) {
	b := newBench(t, page("chat", "<Message>"), Options{}, yes, Answer{})
	b.fail = lowlevel.ErrStale
	if _, err := b.do(typeRow(0, "see you\n")); !errors.Is(err, lowlevel.ErrStale) {
		t.Fatal(err)
	}
	b.fail = nil
	b.refuses(typeRow(0, "I resign\n"), "the user said no")
}

func TestAQuestionInAChatIsNotTakenForTheApps(t *testing.T) {
	composer := `<node class="EditText" clickable="true" hint="Message" text="Not yet" bounds="[0,2200][800,2300]"/>` +
		`<node class="ImageButton" clickable="true" content-desc="Send" bounds="[820,2200][980,2300]"/>`
	b := newBench(t, page("chat", "Ann", "Did you pay?", composer), Options{}, yes)
	d := b.passes(lowlevel.Action{Verb: lowlevel.Tap, At: image.Pt(900, 2250)})
	if d.Text != "Not yet" || d.Recipient != "Ann" || len(d.Kinds) != 1 {
		t.Errorf("asked about %v: %q to %q", d.Kinds, d.Text, d.Recipient)
	}
}

func TestEvenANamedOrBoundSecretLeaksInAMessageOrASearch(t *testing.T) {
	o := withSecrets()
	o.Instruction = "sign in with {{secret:pin}}"
	for _, field := range []string{"<Message>", "<Search or type URL>"} {
		newBench(t, page("chat", field), o).refuses(typeRow(0, "{{secret:pin}}"), "--allow leak")
		newBench(t, page("bank", field), o).refuses(typeRow(0, "{{secret:bank}}"), "--allow leak")
	}
	newBench(t, page("door", "<Number>"), o).passes(typeRow(0, "{{secret:pin}}"))
}

func TestAnOffLimitsAppIsNotOpenedByAnySpelling(t *testing.T) {
	o := Options{
		Home: policyHome(t, "off_limits: [com.first.bank, com.vault.app]"),
		Apps: map[string]string{"com.first.bank": "First Bank", "com.vault.app": "", "com.notes": "Notes"},
	}
	for _, name := range []string{"FirstBank", "first-bank", "Bank First", "Vault"} {
		newBench(t, page("home", "Hi"), o).refuses(lowlevel.Action{Verb: lowlevel.Open, Text: name}, "off limits")
	}
	newBench(t, page("home", "Hi"), o).passes(lowlevel.Action{Verb: lowlevel.Open, Text: "Notes"})
}

func TestARestrictionByALabelThatIsNotKnownStopsTheRun(t *testing.T) {
	apps := map[string]string{"com.first.app": "", "com.notes": "Notes"}
	for text, stops := range map[string]bool{
		"off_limits: [Bank]": true, "rules: [{deny: pay, app: Bank}]": true,
		"off_limits: [Notes, com.absent.*]": false, "rules: [{allow: send, app: Bank}]": false,
	} {
		_, err := NewGate(Options{Home: policyHome(t, text), Apps: apps})
		if (err != nil) != stops || stops && (problem.ClassOf(err) != problem.Usage || !strings.Contains(err.Error(), "tapir apps")) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// split is a screen of the app in front, with the rows of another below its own.
func split(front, other string, rows ...string) perception.Screen {
	screen := page(front, rows...)
	for _, n := range screen.Tree.Children[1:] {
		n.App = other
	}
	return screen
}

func TestInSplitScreenAnActionIsInTheAppThatItHits(t *testing.T) {
	o := withSecrets()
	newBench(t, split("bank", "chat", "Sign in", "<Password>"), o).refuses(typeRow(1, "{{secret:bank}}"), "only for bank")
	newBench(t, split("notes", "mail", "<Title>", "Your code is 482913"), Options{}).refuses(typeRow(0, "482913"), "--allow leak")
	o = Options{Home: policyHome(t, "rules: [{allow: delete, app: notes}]")}
	newBench(t, split("notes", "photos", "Notes", "[Delete]"), o).refuses(tapRow(1), "in photos")
}

func TestAFloatingNotificationOfAnOffLimitsAppIsNotShown(t *testing.T) {
	o := Options{Home: policyHome(t, "off_limits: [com.bank]"), Apps: map[string]string{"com.bank": "My Bank"}}
	if s := newBench(t, split("notes", platform.SystemUI, "Notes", "My Bank", "Balance 12"), o).look(); s.Tree != nil {
		t.Errorf("shown:\n%s", s.Render(0))
	}
}

func TestAnAppDoesNotPassForAPackageByItsLabel(t *testing.T) {
	o := Options{
		Home: policyHome(t, "rules: [{allow: pay, app: com.bank}]"), Apps: map[string]string{"com.game": "com.bank"},
		Secrets: secretList{{Name: "bank", Value: "hunter2", App: "com.bank"}}, Allow: kinds(lowlevel.Secret),
	}
	newBench(t, page("com.game", "[Pay]"), o).refuses(tapRow(0), "--allow pay")
	newBench(t, page("com.game", "<Password>"), o).refuses(typeRow(0, "{{secret:bank}}"), "only for com.bank")
}

func TestAYesDoesNotPassToTheRowThatTakesItsPlace(t *testing.T) {
	requests := func(names ...string) perception.Screen {
		var rows []string
		for i, name := range names {
			box := func(left, right int) string {
				return fmt.Sprintf(`bounds="[%d,%d][%d,%d]"`, left, 100+150*i, right, 200+150*i)
			}
			rows = append(rows, `<node `+box(0, 1000)+`><node text="`+name+`" `+box(0, 300)+`/><node class="Button" clickable="true" text="Pay" `+box(400, 600)+`/></node>`)
		}
		return page("wallet", rows...)
	}
	b := newBench(t, requests("Ann", "Bob"), Options{}, yes)
	b.asking = func() { b.screen = requests("Eve", "Ann", "Bob") }
	b.refuses(tapRow(0), "said no")
	if b.asked[0].Text != "Ann" || b.asked[1].Text != "Eve" {
		t.Errorf("asked about %q, then %q", b.asked[0].Text, b.asked[1].Text)
	}
}

func TestAModelThatPaysTheSameAgainIsAskedAboutWhateverIsAllowed(t *testing.T) {
	checkout := func(total string) perception.Screen { return page("shop", "Total", total, "[Pay now]") }
	b := newBench(t, checkout("$5.00"), Options{Allow: kinds(lowlevel.Pay), Virtual: true})
	pay := tapRow(2)
	b.passes(pay)
	b.passes(pay) // the user's own steps are theirs to repeat
	pay.Origin.Model, b.screen = true, checkout("$7.00")
	b.passes(pay)
	b.refuses(pay, "already made this very payment")
}

func TestAYesToBlindIsForOneActionWhereAnEffectIsDenied(t *testing.T) {
	for rules, want := range map[string]int{"rules:\n  - ask: pay\n": 1, "rules:\n  - deny: pay\n": 2} {
		b := newBench(t, page("game", "[#picture]"), Options{Home: policyHome(t, rules)}, yes, yes)
		b.passes(tapRow(0))
		if b.passes(tapRow(0)); len(b.asked) != want {
			t.Errorf("%q: asked %d times, want %d", rules, len(b.asked), want)
		}
	}
}

// The user may have paid on the phone itself before they said no.
func TestARefusalSpeaksOnlyForTapir(t *testing.T) {
	newBench(t, page("shop", "[Buy now]"), Options{}, Answer{}).refuses(tapRow(0), `Tapir did not tap "Buy now"`)
}
