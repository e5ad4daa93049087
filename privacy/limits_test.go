package privacy

import (
	"errors"
	"image"
	"strings"
	"testing"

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

func TestASmallFeeDoesNotPassForTheSum(t *testing.T) {
	o := Options{Home: policyHome(t, "rules: [{allow: pay, up_to: $20}]")}
	for _, screen := range []perception.Screen{
		page("bank", "[Pay]", "Fee $0.50", "$", "499.00"),
		page("bank", "[Pay]", "Fee $0.50", "<0.00:499>"),
	} {
		newBench(t, screen, o).refuses(tapRow(0), "499")
	}
	newBench(t, page("bank", "[Pay]", "Fee $0.50", "$", "4.99"), o).passes(tapRow(0))
}
