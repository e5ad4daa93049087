package phone

import (
	"bytes"
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"pgregory.net/rapid"

	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func newNote(t *testing.T, o android.Options) *rig {
	t.Helper()
	r := rigWith(t, o)
	r.goTo("Notes", "New note")
	return r
}

func TestTypedTextArrivesExactlyAndRunsNothing(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{})
	before := len(r.sim.Commands())
	for _, text := range []string{
		"#general", "~/notes", "a$a", `it's "x" & y`, "{a,b}", "50%sale", "-n", "two\nlines", "100% s", "%s%s", " padded ",
		`back\slash\n`, "$(touch /sdcard/x); `id` | cat > /sdcard/y", "a\n\nb\n", "Note", "*", strings.Repeat("long ", 60), "",
	} {
		r.do(r.typeInto("body", text))
		r.wantField("body", text)
	}
	for _, args := range r.sim.Commands()[before:] {
		if !slices.Contains([]string{"input", "dumpsys", "grep", "uiautomator", "ime", "sh", "sha256sum"}, args[0]) && !slices.Equal(args, []string{"cat"}) {
			t.Errorf("the phone ran %q", args)
		}
	}
}

func TestPiecesReassembleAsAndroidReadsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, size := rapid.StringOf(rapid.SampledFrom([]rune("%s a"))).Draw(t, "text"), rapid.IntRange(1, 9).Draw(t, "size")
		got := ""
		for _, piece := range pieces(text, size) {
			got += strings.ReplaceAll(piece, "%s", " ")
		}
		if got != text {
			t.Fatalf("got %q", got)
		}
	})
}

var beyondASCII = []string{"שלום!", "你好", "é", "👍🏽", "a\tb"}

func TestUnicodeIsRefusedUntouchedWhenNothingCanTypeIt(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{})
	r.do(r.typeInto("body", "keep"))
	before := len(r.sim.Inputs())
	for _, text := range beyondASCII {
		wantFailure(t, r.try(r.typeInto("body", text)), "ADBKeyboard")
	}
	r.wantField("body", "keep")
	if len(r.sim.Inputs()) != before {
		t.Errorf("the phone was touched: %v", r.sim.Inputs()[before:])
	}
}

func TestUnicodeIsTypedByADBKeyboardWhichIsThenPutAway(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{ADBKeyboard: true})
	keyboards, _, _ := r.sim.Shell("ime list -s; " + currentKeyboard)
	for _, text := range beyondASCII {
		r.do(r.typeInto("body", text))
		r.wantField("body", text)
	}
	if after, _, _ := r.sim.Shell("ime list -s; " + currentKeyboard); after != keyboards {
		t.Errorf("the keyboards are %q, were %q", after, keyboards)
	}
}

func TestAKeyboardThatAndroidRefusesAtFirstIsTriedForAWhile(t *testing.T) {
	inVirtualTime(t, android.Options{ADBKeyboard: true}, func(t *testing.T, r *rig) {
		r.goTo("Notes", "New note")
		r.sim.Inject(func(f *android.Faults) { f.IMEEnableFails = android.Always })
		wantFailure(t, r.try(r.typeInto("body", "你好")), "won't switch")
		time.AfterFunc(2*time.Second, func() { r.sim.Inject(func(f *android.Faults) { f.IMEEnableFails = 0 }) })
		r.do(r.typeInto("body", "你好"))
		if r.wantField("body", "你好"); r.sim.IME() != android.StockIME {
			t.Errorf("the keyboard is %s", r.sim.IME())
		}
	})
}

func TestABroadcastThatTypesNothingFailsTheStep(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{ADBKeyboard: true})
	r.sim.Inject(func(f *android.Faults) { f.DeafKeyboard = true })
	wantFailure(t, r.try(r.typeInto("body", "你好")), "didn't take the text")
	if r.sim.IME() == adbKeyboard {
		t.Error("the user's keyboard is not back")
	}
}

func TestDroppedCharactersAreRetypedInShortBursts(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{5, 2} {
		r := newNote(t, android.Options{})
		r.sim.Inject(func(f *android.Faults) { f.BurstLimit = limit })
		for _, text := range []string{"a message of some length", "and one more\nof two lines"} {
			r.do(r.typeInto("body", text))
			r.wantField("body", text)
		}
	}
}

func TestOldTextGoesWhereverTheCursorIs(t *testing.T) {
	t.Parallel()
	for _, old := range []string{strings.Repeat("x", 120), strings.Repeat("a line\n", 17), "a\nb\nc"} {
		r := newNote(t, android.Options{})
		r.do(r.typeInto("body", "x"))
		r.sim.Apps.Edit(func(s *apps.State) { frontPage(s).Form["body"], frontPage(s).Cursor = old, len(old)/2 })
		r.look()
		r.do(lowlevel.Action{Verb: lowlevel.Type, Text: "new"})
		r.wantField("body", "new")
	}
}

func TestTypingIntoAFieldKnownToBeEmptyCostsOneDumpAndNoDeletes(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{})
	r.sim.Inject(func(f *android.Faults) { // as from Android 15
		f.RewriteTree = func(xml []byte) []byte {
			return bytes.Replace(xml, []byte(` text="Title"`), []byte(` text="Title" hint="Title"`), 1)
		}
	})
	r.look()
	dumps := r.ran("uiautomator")
	r.do(r.typeInto("title", "Milk"))
	if n := r.ran("uiautomator") - dumps; n != 1 || len(r.sim.Inputs("key")) > 0 {
		t.Errorf("%d dumps, keys %v", n, r.sim.Inputs("key"))
	}
}

func TestAPasswordIsCheckedByLengthAndNeverShown(t *testing.T) {
	t.Parallel()
	const password = "hunter2-s3cret"
	r := newRig(t)
	r.sim.Apps.Edit(func(s *apps.State) { s.Bank.SignedIn = false })
	r.goTo("Bank")
	var log bytes.Buffer
	ctx := zerolog.New(zerolog.SyncWriter(&log)).WithContext(t.Context())
	screen, err := r.Do(ctx, r.typeInto("password", password), r.screen, r.want)
	if err != nil {
		t.Fatal(err)
	}
	r.wantField("password", password)

	r.answer("input text", "")
	_, err = r.Do(ctx, lowlevel.Action{Verb: lowlevel.Type, Text: password}, screen, r.want)
	wantFailure(t, err, "14 were typed")
	r.answer("input text", "java.lang.IllegalArgumentException: "+password)
	_, refusal := r.Do(ctx, lowlevel.Action{Verb: lowlevel.Type, Text: password}, screen, r.want)
	wantFailure(t, refusal, "IllegalArgumentException")
	if all := log.String() + err.Error() + refusal.Error(); log.Len() == 0 || strings.Contains(all, "hunt") {
		t.Errorf("the log and errors are:\n%s", all)
	}
}

func TestTypedTextIsInNoCommandLineForAdbdToLog(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{ADBKeyboard: true})
	for _, text := range []string{"hunter2", "hünter2"} {
		r.do(r.typeInto("body", text))
		r.wantField("body", text)
	}
	if lines := strings.Join(r.sim.Lines(), "\n"); strings.Contains(lines, "hunter2") || strings.Contains(lines, "broadcast") {
		t.Errorf("the command lines are:\n%s", lines)
	}
}

func TestAFieldMayChangeTheCaseOfWhatIsNoSecret(t *testing.T) {
	field := &perception.Element{Node: &perception.Node{Text: "Buy milk"}}
	if !(&typist{text: "buy milk"}).shows(field) || (&typist{text: "buy milk", secret: true}).shows(field) {
		t.Error("want a capital forgiven, but not in a secret")
	}
}

func TestAPasswordFieldThatHidesItsLengthIsTypedIntoOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.Apps.Edit(func(s *apps.State) { s.Bank.SignedIn = false })
	r.sim.Inject(func(f *android.Faults) {
		f.RewriteTree = func(xml []byte) []byte {
			return bytes.ReplaceAll(bytes.ReplaceAll(xml, []byte("•"), nil), []byte(`text="Password"`), []byte(`text=""`))
		}
	})
	r.goTo("Bank")
	wantFailure(t, r.try(r.typeInto("password", "abc123")), "6 were typed")
	r.wantField("password", "abc123")
}

func TestNothingIsTypedIntoAnotherFieldWhenTheTapIsLost(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{})
	r.do(r.typeInto("title", "keep"))
	r.answer("input tap", "")
	wantFailure(t, r.try(r.typeInto("body", "stray")), "didn't take the focus")
	r.wantField("title", "keep")
}

func TestTextThatACallHasTakenFailsTheStep(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{})
	r.sim.Inject(func(f *android.Faults) {
		f.Intercept = func(c *shell.Call) (int, bool) {
			if c.Arg(1) == "text" {
				r.sim.Apps.Ring("202-555-0199")
			}
			return 0, false
		}
	})
	wantFailure(t, r.try(r.typeInto("title", "Milk")), "may not have arrived")
	r.wantField("title", "")
}

func TestTypingNeedsAField(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.goTo("Clock")
	wantFailure(t, r.try(lowlevel.Action{Verb: lowlevel.Type, Text: "x"}), "no text field")
	if typed := r.sim.Inputs("text", "key"); len(typed) > 0 {
		t.Errorf("typed %v", typed)
	}
}

func TestTypingFollowsASearchBarToItsRealField(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.look()
	r.do(lowlevel.Action{Verb: lowlevel.Type, At: r.element("Search apps").Point, Text: "clo"})
	if f := focusedField(r.screen); content(f) != "clo" {
		t.Errorf("the screen is:\n%s", r.screen.Render(0))
	}
}

func TestALineBreakDoesNotSendMessages(t *testing.T) {
	t.Parallel()
	const text, composer = "one\ntwo\nthree", "compose_message_text"
	sent := func(r *rig) int { return len(r.sim.Apps.State().Effects) }

	r := newRig(t)
	r.goTo("sms:5550100")
	r.answer("dumpsys input_method", "    inputType=0x4001 imeOptions=0x4\n")
	if wantFailure(t, r.try(r.typeInto(composer, text)), "one line"); sent(r) != 0 {
		t.Errorf("a field that says it takes one line sent %d messages", sent(r))
	}
	r.answer("dumpsys input_method", "    inputType=0x24001 imeOptions=0x4\n")
	if wantFailure(t, r.try(r.typeInto(composer, text)), "for Enter"); sent(r) != 1 {
		t.Errorf("a field that hides what Enter does sent %d messages, want only the first", sent(r))
	}
}

func TestTheKeyboardComesBackAfterCtrlC(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{ADBKeyboard: true})
	users := r.sim.IME()
	r.interruptBroadcast()
	r.end()
	if r.sim.IME() != users {
		t.Errorf("the keyboard is %s", r.sim.IME())
	}
}

func TestTheKeyboardComesBackAtTheStartAfterAKill(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{ADBKeyboard: true})
	users := r.sim.IME()
	r.interruptBroadcast()
	r.release() // all that the system does for a killed process
	r.release = nil
	if _, err := r.another().Begin(t.Context()); err != nil || r.sim.IME() != users {
		t.Errorf("the keyboard is %s; %v", r.sim.IME(), err)
	}
}

func (r *rig) interruptBroadcast() {
	r.t.Helper()
	ctx, cancel := context.WithCancel(r.t.Context())
	defer cancel()
	r.sim.Inject(func(f *android.Faults) {
		f.Intercept = func(c *shell.Call) (int, bool) {
			if c.Arg(1) == "broadcast" {
				cancel()
			}
			return 0, false
		}
	})
	if _, err := r.Do(ctx, r.typeInto("body", "你好"), r.screen, r.want); !errors.Is(err, context.Canceled) || r.sim.IME() != adbKeyboard {
		r.t.Fatalf("got %v with the keyboard %s", err, r.sim.IME())
	}
}

func TestNothingBeneathALateKeyboardIsTapped(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{Display: demoApps(apps.Options{KeyboardDelay: 400 * time.Millisecond})})
	r.limits.keyboard = time.Minute
	save := r.tapOn("Save")
	r.do(r.typeInto("title", "Late"))
	if !r.screen.Keyboard || !save.At.In(r.screen.KeyboardArea) {
		t.Fatalf("the keyboard is at %v, Save at %v", r.screen.KeyboardArea, save.At)
	}
	taps := len(r.sim.Inputs("tap"))
	if err := r.try(save); !errors.Is(err, lowlevel.ErrStale) || r.screen.Keyboard || len(r.sim.Inputs("tap")) != taps {
		t.Fatalf("got %v, keyboard %v, taps %v", err, r.screen.Keyboard, r.sim.Inputs("tap"))
	}
	r.do(r.tapOn("Save"))
	if r.sim.Apps.State().Notes[0].Title != "Late" || r.ran("input keyevent 4") != 1 {
		t.Errorf("the notes are %v after keys %v", r.sim.Apps.State().Notes, r.sim.Inputs("key"))
	}
}

func TestBackIsNotPressedForAKeyboardThatHasGone(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{})
	r.do(r.typeInto("title", "Gone"))
	r.sim.Apps.Edit(func(s *apps.State) { s.UI.Keyboard = false })
	if err := r.try(keyAction("back")); !errors.Is(err, lowlevel.ErrStale) || r.ran("input keyevent 4") > 0 {
		t.Errorf("got %v after keys %v", err, r.sim.Inputs("key"))
	}
}

func TestAKeyOfTheKeyboardCanBeTapped(t *testing.T) {
	t.Parallel()
	r := newNote(t, android.Options{})
	r.do(r.typeInto("title", "x"))
	r.screen.Elements, r.screen.Tree = nil, nil
	key := r.screen.KeyboardArea.Min.Add(image.Pt(100, 200))
	r.do(lowlevel.Action{Verb: lowlevel.Tap, At: key})
	if taps := r.sim.Inputs("tap"); taps[len(taps)-1].From != key {
		t.Errorf("the taps are %v", taps)
	}
}

func TestOnlyHarmlessReformattingCountsAsTyped(t *testing.T) {
	for _, c := range []struct {
		got, want string
		same      bool
	}{
		{"(555) 010-0100", "5550100100", true}, {"4242 4242", "42424242", true}, {"1,250.5", "1250.5", true}, {"SW1A", "sw1a", true},
		{"1.50", "150", false}, {"15", "1.5", false}, {"-5", "5", false}, {"5", "-5", false}, {"ab", "a b", false}, {"1,50", "150", false},
		{"$50.00", "50", true}, {"1.250,50\u00a0€", "1250.5", true}, {"₹1,25,000", "125000", true}, {"CHF 1’250.00", "1250", true},
		{"DE89 3704 0044", "DE8937040044", true}, {"25.12.2026", "25122026", true}, {"\u202a+44 7700 900123\u202c", "7700900123", true},
		{"$0.50", "50", false}, {"50.000", "50", false}, {"1.250", "1250", false}, {"-$5", "5", false}, {"$500", "50", false}, {"5,000", "5", false},
	} {
		if reformatted(c.got, c.want) != c.same {
			t.Errorf("%q for %q: want %v", c.got, c.want, c.same)
		}
	}
}

func TestAFieldThatIsNotInTheTreeIsReplacedUnlessItsTextMustBeKept(t *testing.T) {
	t.Parallel()
	r := newNote(t, small())
	r.do(r.typeInto("body", "Milk"))
	r.sim.Inject(func(f *android.Faults) { f.BlankTree = true })
	r.look()
	r.do(lowlevel.Action{Verb: lowlevel.Type, Text: " and eggs", IfEmpty: true})
	r.wantField("body", "Milk and eggs")
	r.wantNote("nothing deleted")
	r.do(lowlevel.Action{Verb: lowlevel.Type, Text: "Tea"})
	r.wantField("body", "Tea")
	r.wantNote("could not be read back")
}
