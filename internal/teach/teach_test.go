package teach

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/phone"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/sop"
)

// pupil is a person at a virtual phone that is being watched.
type pupil struct {
	*simtest.Phone
	t        *testing.T
	recorder *Recorder
	warnings []string
	ready    chan struct{}
	blink    sync.Mutex // held to touch twice between looks
	finish   func() sop.SOP
}

func watch(t *testing.T, o Options, prepare func(*apps.State)) *pupil {
	t.Parallel()
	p := &pupil{Phone: simtest.New(t), t: t, ready: make(chan struct{}, 64)}
	if prepare != nil {
		p.Apps.Edit(prepare)
	}
	device, err := phone.Open(t.Context(), phone.Options{Server: p.Addr, Serial: p.Serial, Helper: "off"})
	must(t, err)
	t.Cleanup(func() { device.Close() })
	listed, err := device.Apps(t.Context(), true)
	must(t, err)
	o.Apps, o.Warn = map[string]string{}, func(s string) { p.warnings = append(p.warnings, s) }
	for _, app := range listed {
		o.Apps[app.Package] = app.Label
	}
	p.recorder = NewRecorder(o)
	look := func(ctx context.Context, want perception.Want) (perception.Screen, error) {
		p.blink.Lock()
		defer p.blink.Unlock()
		return device.Look(ctx, want)
	}
	done, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		defer close(p.ready)
		ended <- Watch(t.Context(), Session{
			Phone: device, Look: look, Recorder: p.recorder, Done: done,
			Ready: func() { p.ready <- struct{}{} }, Settle: 30 * time.Millisecond, Refresh: time.Hour,
		})
	}()
	p.finish = func() sop.SOP {
		close(done)
		must(t, <-ended)
		s, err := p.recorder.SOP()
		must(t, err)
		return s
	}
	for <-p.ready; !p.Watched() && len(ended) == 0; {
		time.Sleep(time.Millisecond)
	}
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// find looks as a person does, at the keyboard too.
func (p *pupil) find(label string, key bool) (image.Point, bool) {
	var xml string
	p.Use(func(d display.Display, now time.Time) { xml = string(d.Frame(now).XML(key)) })
	if !key {
		s, err := perception.Parse([]byte(xml))
		must(p.t, err)
		found := s.Find(perception.Selector{Label: label})
		if len(found) == 0 {
			return image.Point{}, false
		}
		return found[0].Point, true
	}
	_, rest, _ := strings.Cut(xml, `inputmethod.latin" content-desc="`+label+`"`)
	_, rest, _ = strings.Cut(rest, ` bounds="`)
	var r image.Rectangle
	_, err := fmt.Sscanf(rest, "[%d,%d][%d,%d]", &r.Min.X, &r.Min.Y, &r.Max.X, &r.Max.Y)
	return r.Min.Add(r.Max).Div(2), err == nil
}

func (p *pupil) poke(label string, key bool) {
	p.t.Helper()
	at, ok := p.find(label, key)
	if !ok {
		p.t.Fatalf("no %q after %q", label, p.recorder.Lines())
	}
	p.Touch(at, at, 60*time.Millisecond)
}

func (p *pupil) tap(labels ...string) {
	p.t.Helper()
	for _, label := range labels {
		for range 8 {
			if _, ok := p.find(label, false); !ok {
				size := p.Frame().Size
				p.Touch(image.Pt(size.X/2, size.Y*7/10), image.Pt(size.X/2, size.Y*4/10), 300*time.Millisecond)
				<-p.ready
			}
		}
		p.poke(label, false)
		<-p.ready
	}
}

// quickly makes touches with no look between them.
func (p *pupil) quickly(touch func()) {
	p.blink.Lock()
	touch()
	p.blink.Unlock()
	<-p.ready
}

func (p *pupil) keys(text string) {
	p.quickly(func() {
		for key := range strings.SplitSeq(text, "") {
			p.poke(cmp.Or(map[string]string{"<": "Delete", "\n": "Enter", " ": "Space"}[key], key), true)
		}
	})
}

func wantSteps(t *testing.T, s sop.SOP, want ...string) {
	t.Helper()
	var got []string
	for _, st := range s.Steps {
		got = append(got, st.Do)
	}
	if !slices.Equal(got, want) || s.GuideOnly != "" {
		t.Errorf("got %q (%s), want %q", got, s.GuideOnly, want)
	}
}

func TestATaughtContactIsReplayedWithOtherValues(t *testing.T) {
	p := watch(t, Options{Instruction: "add zoe to my contacts with number 5550123"}, nil)
	p.tap("Contacts", "Create contact", "Name")
	p.keys("zp")
	p.keys("<oe")
	p.quickly(func() {
		p.poke("Phone", false)
		for key := range strings.SplitSeq("5550123", "") {
			p.poke(key, true)
		}
	})
	p.Press(display.KeyBack)
	<-p.ready
	p.tap("Save")
	s := p.finish()
	wantSteps(t, s, `open "Contacts"`, `tap "Create contact"`, `type "{name}" into "Name"`, `type "{phone}" into "Phone"`, `tap "Save"`)

	other := simtest.New(t)
	a, err := agent.Open(t.Context(), agent.Options{Device: other.Serial, Server: other.Addr, Home: t.TempDir(), Model: "builtin", Helper: "off"})
	must(t, err)
	defer a.Close()
	result, err := a.Run(t.Context(), agent.Task{SOP: &s, Values: map[string]string{"name": "Ada", "phone": "5550199"}})
	if !strings.Contains(fmt.Sprint(other.Apps.State().Contacts), "Ada 5550199") {
		t.Errorf("the replay made no contact: %+v, %v", result, err)
	}
}

func TestATaughtEditTypesOverItsFieldUnasked(t *testing.T) {
	const long = "Eggs, rice, lemons, flour, sugar, salt and some butter"
	for _, body := range []string{"Eggs", long} { // A short text can't be told from a hint.
		t.Run(body, func(t *testing.T) {
			prepare := func(s *apps.State) { s.Notes[0].Body = body }
			p := watch(t, Options{Instruction: "mend the list"}, prepare)
			p.tap("Notes", "Groceries", body)
			p.keys("zz")
			p.Press(display.KeyBack)
			<-p.ready
			p.tap("Save")
			s, err := sop.Parse("taught.yaml", p.finish().YAML())
			must(t, err)

			other := simtest.New(t)
			other.Apps.Edit(prepare)
			a, err := agent.Open(t.Context(), agent.Options{Device: other.Serial, Server: other.Addr, Home: t.TempDir(), Model: "builtin", Helper: "off"})
			must(t, err)
			defer a.Close()
			s = s.Approved()
			result, err := a.Run(t.Context(), agent.Task{SOP: &s})
			edited := func(n apps.Note) bool { return strings.Contains(n.Body, "zz") }
			if !slices.ContainsFunc(other.Apps.State().Notes, edited) {
				t.Errorf("the note wasn't edited: %+v, %v\n%s", result, err, s.YAML())
			}
		})
	}
}

func TestScrollsAndDetoursVanishOnATurnedPhone(t *testing.T) {
	p := watch(t, Options{Instruction: "turn on dark theme"}, func(s *apps.State) { s.UI.Rotation = 1 })
	p.tap("Settings", "Network & internet")
	p.Press(display.KeyBack)
	<-p.ready
	p.tap("Display", "Dark theme")
	wantSteps(t, p.finish(), `open "Settings"`, `tap "Display"`, `turn on "Dark theme"`)
}

func TestAPasswordBecomesASecretsName(t *testing.T) {
	p := watch(t, Options{Instruction: "sign in to the bank as sam with password tr0ub4dor"}, func(s *apps.State) {
		s.Bank.SignedIn, s.Bank.Password = false, "tr0ub4dor"
	})
	p.tap("Bank", "Username")
	p.keys("sam")
	p.tap("Password")
	p.keys("tr0ub4dor\n")
	s := p.finish()
	wantSteps(t, s, `open "Bank"`, `type "{username}" into "Username"`, `type "{{secret:bank_password}}" into "Password"`, "press enter")
	if strings.Contains(string(s.YAML()), "tr0ub") || !slices.Equal(p.recorder.Secrets(), []string{"bank_password"}) {
		t.Errorf("secrets %q in:\n%s", p.recorder.Secrets(), s.YAML())
	}
}

func TestTouchesThatComeTooFastAreReportedAndNeverReplayed(t *testing.T) {
	p := watch(t, Options{Instruction: "turn on dark theme"}, nil)
	p.tap("Settings")
	p.quickly(func() { p.poke("Display", false); p.poke("Dark theme", false) })
	if s := p.finish(); !strings.Contains(s.GuideOnly, "too fast") || len(p.warnings) != 1 || !strings.HasPrefix(p.warnings[0], "Too fast: 1 touch ") {
		t.Errorf("guide only %q, warnings %q", s.GuideOnly, p.warnings)
	}
}

func TestNothingOfAnOffLimitsAppIsRecorded(t *testing.T) {
	p := watch(t, Options{Instruction: "look around", OffLimits: func(app string) bool { return strings.Contains(app, "contacts") }}, nil)
	p.tap("Contacts", "Create contact", "Name")
	p.keys("zoe")
	p.Press(display.KeyHome)
	<-p.ready
	p.tap("Settings")
	s := p.finish()
	if text := strings.ToLower(string(s.YAML())); strings.Contains(text, "contact") || strings.Contains(text, "zoe") || s.GuideOnly == "" || len(p.warnings) != 1 {
		t.Errorf("warnings %q, SOP:\n%s", p.warnings, text)
	}
}

// page is a screen of rows 200 pixels high, each given by its class and attributes.
func page(t *testing.T, rows ...string) perception.Screen {
	xml := `<hierarchy rotation="0"><node class="android.widget.FrameLayout" package="com.example.pay" bounds="[0,0][1000,2000]">`
	for i, row := range rows {
		class, attributes, _ := strings.Cut(row, " ")
		xml += fmt.Sprintf(`<node class="android.widget.%s" package="com.example.pay" enabled="true" clickable="%t" %s bounds="[0,%d][1000,%d]"/>`,
			class, class != "TextView", attributes, 200*i, 200*i+200)
	}
	s, err := perception.Parse([]byte(xml + "</node></hierarchy>"))
	must(t, err)
	return s
}

func row(i int) image.Point { return image.Pt(500, 200*i+100) }

func TestTheDigitsOfAPINPadAreNeverShown(t *testing.T) {
	pad := page(t, `TextView text="Enter your PIN"`, `Button text="7"`, `Button text="8"`)
	r := NewRecorder(Options{Instruction: "unlock the wallet"})
	for _, i := range []int{1, 2, 2} {
		r.Add(pad, lowlevel.Action{Verb: lowlevel.Tap, At: row(i)}, pad)
	}
	if got := r.Lines(); len(got) != 1 || got[0] != `type "{{secret:example_pay_pin}}"` || r.Steps()[0].Actions[0].At != (image.Point{}) {
		t.Errorf("got %q", got)
	}
}

func TestAPINInTheInstructionIsNotStored(t *testing.T) {
	pad := page(t, `TextView text="Enter your PIN"`, `Button text="7"`, `Button text="8"`)
	r := NewRecorder(Options{Instruction: "unlock the wallet with PIN code 7887"})
	r.Add(pad, lowlevel.Action{Verb: lowlevel.Tap, At: row(1)}, pad)
	s, err := r.SOP()
	must(t, err)
	if strings.Contains(string(s.YAML()), "7887") {
		t.Errorf("got\n%s", s.YAML())
	}
}

func TestASecretThatNothingAnnouncesIsTakenOutOfTheInstruction(t *testing.T) {
	pad := page(t, `TextView text="Enter your PIN"`, `Button text="7"`, `Button text="8"`)
	onPad := NewRecorder(Options{Instruction: "get in with 7887"})
	for _, i := range []int{1, 2, 2, 1} {
		onPad.Add(pad, lowlevel.Action{Verb: lowlevel.Tap, At: row(i)}, pad)
	}
	p := watch(t, Options{Instruction: "get in as sam12345 with hunter22, promptly"}, func(s *apps.State) { s.Bank.SignedIn = false })
	p.tap("Bank", "Username")
	p.keys("sam12345")
	p.tap("Password")
	p.keys("hunter22")
	p.finish()
	for r, want := range map[*Recorder]string{onPad: "get in with ••••", p.recorder: "get in as sam12345 with ••••, promptly"} {
		if got := r.run().Instruction; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACodeThatScreensShowIsTakenOutOfThem(t *testing.T) {
	empty := page(t, `EditText resource-id="a:id/otp" hint="Verification code" focused="true"`, `Button text="Next"`)
	filled := page(t, `EditText resource-id="a:id/otp" hint="Verification code" text="482913" focused="true"`, `Button text="Next"`)
	r := NewRecorder(Options{Instruction: "verify with 482913"})
	r.Add(empty, lowlevel.Action{Verb: lowlevel.Type, Text: "482913"}, filled)
	r.Add(filled, lowlevel.Action{Verb: lowlevel.Tap, At: row(1)}, page(t, `TextView text="482913 accepted"`))
	s, err := r.SOP()
	must(t, err)
	all := string(s.YAML())
	for _, st := range r.Steps() {
		all += fmt.Sprint(st.Subgoal, st.Actions, st.Change, string(st.Before.Dump()), string(st.After.Dump()))
	}
	if strings.Contains(all, "482913") || len(s.Steps) != 3 {
		t.Error(all)
	}
}

func TestWhatAScreenShowsIsNeverAStepsSyntax(t *testing.T) {
	before := page(t, `Button text="{name} &quot; near &quot;x"`)
	r := NewRecorder(Options{})
	r.Add(before, lowlevel.Action{Verb: lowlevel.Tap, At: row(0)}, page(t, `TextView text="Done"`))
	if got, want := r.Lines(), `tap "\{name} \" near \"x"`; len(got) != 1 || got[0] != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSystemGesturesBecomeKeys(t *testing.T) {
	here, there, home := page(t, `Button text="One"`), page(t, `Button text="Two"`), page(t, `Button text="Clock"`)
	home.App = "com.sec.android.app.launcher"
	r := NewRecorder(Options{})
	r.Add(here, lowlevel.Action{Verb: lowlevel.Swipe, At: image.Pt(5, 900), To: image.Pt(400, 900)}, there)
	r.Add(here, lowlevel.Action{Verb: lowlevel.Tap, At: image.Pt(800, 1960)}, there)
	r.Add(here, lowlevel.Action{Verb: lowlevel.Swipe, At: image.Pt(500, 1990), To: image.Pt(500, 1200)}, home)
	if got := r.Lines(); !slices.Equal(got, []string{"press back", "press back", "press home"}) {
		t.Errorf("got %q", got)
	}
}

func TestNoTwoPasswordsShareASecretsName(t *testing.T) {
	r := NewRecorder(Options{Apps: map[string]string{"a": "First National Bank", "b": "Second National Bank", "c": "N26", "d": "N27"}})
	fields := [][2]string{
		{"a", "Password"}, {"b", "Password"}, {"c", "Password"}, {"d", "Password"}, {"a", "登录密码"}, {"a", "支付密码"},
		{"com.one.mobile.banking.app", "PIN"}, {"com.two.mobile.banking.app", "PIN"},
	}
	for _, f := range fields {
		r.secretName(f[0], f[1])
	}
	if got := r.Secrets(); len(got) != len(fields) || got[0] != "first_national_bank_password" {
		t.Errorf("got %q", got)
	}
}
