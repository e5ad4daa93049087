package suite

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	system "github.com/zalando/go-keyring"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/secret/keyring"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

func init() { system.MockInit() }

const shop = "testdata/shop"

// rig is phones that are never reset, on a clock that jumps. Use it within synctest.
type rig struct {
	t       *testing.T
	phones  []*simtest.Phone
	options agent.Options
}

func newRig(t *testing.T, phones int, o android.Options) *rig {
	first := simtest.InMemory(t, o)
	r := &rig{t: t, phones: []*simtest.Phone{first}, options: agent.Options{
		Home: t.TempDir(), Server: first.Addr, Device: first.Serial, Model: "builtin", Helper: "off", Own: agent.Parts{Dial: first.Dial},
		Allow: []lowlevel.Kind{lowlevel.Delete, lowlevel.Secret, lowlevel.Grant, lowlevel.Pay},
	}}
	for len(r.phones) < phones {
		r.phones = append(r.phones, first.Another(o))
	}
	return r
}

type plugged struct{ *simtest.Phone }

func (p plugged) Address() farm.Address     { return farm.Address{Server: p.Addr, Serial: p.Serial} }
func (plugged) Ready(context.Context) error { return nil }
func (plugged) Close() error                { return nil }

func (r *rig) run(runner Runner, chosen Selection) []Verdict {
	r.t.Helper()
	chosen.Strict = true
	tests, err := Load(chosen)
	if err != nil {
		r.t.Fatal(err)
	}
	verdicts := Pending(tests)
	if len(r.phones) > 1 {
		var pool farm.Pool
		for _, p := range r.phones {
			pool = append(pool, func(context.Context) (farm.Device, error) { return plugged{p}, nil })
		}
		if err := runner.OnFarm(r.t.Context(), pool, r.options, time.Second, verdicts); err != nil {
			r.t.Fatal(err)
		}
		return verdicts
	}
	a, err := agent.Open(r.t.Context(), r.options)
	if err != nil {
		r.t.Fatal(err)
	}
	defer a.Close()
	runner.OnPhone(r.t.Context(), a, verdicts)
	return verdicts
}

// wantOnly checks that the tests in odd ended as it says, and that all others passed.
func wantOnly(t *testing.T, verdicts []Verdict, total int, odd map[string]Status) {
	t.Helper()
	got := map[string]Status{}
	for _, v := range verdicts {
		if v.Status() != Passed {
			got[v.Name] = v.Status()
			t.Logf("%s: %s", v.Name, v.Reason())
		}
	}
	if len(verdicts) != total || !maps.Equal(got, odd) {
		t.Fatalf("of %d tests, these didn't pass: %v; want %d and %v", len(verdicts), got, total, odd)
	}
}

// reported returns a test's entry in the JUnit report, and the whole report.
func reported(t *testing.T, verdicts []Verdict, name string) (junitCase, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.xml")
	if err := WriteJUnit(path, verdicts); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	var report struct {
		Cases []junitCase `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal(data, &report); err != nil {
		t.Fatal(err)
	}
	return report.Cases[slices.IndexFunc(report.Cases, func(c junitCase) bool { return c.Name == name })], string(data)
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// write makes a folder of files, from pairs of a path and its text.
func write(t *testing.T, pairs ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func sopFile(name string, steps ...string) string {
	return "name: " + name + "\ninstruction: test " + name + "\nsteps:\n  - " + strings.Join(steps, "\n  - ") + "\n"
}

// crashAt has the app in front crash after the phone's nth tap.
func crashAt(p *simtest.Phone, n int) {
	p.Inject(func(f *android.Faults) {
		f.AfterInput = func(input android.Input) {
			if input.Kind == "tap" && len(p.Inputs("tap")) == n {
				p.Apps.Crash()
			}
		}
	})
}

func TestTheShopsSuitePassesInAnyOrderAndFourPhonesShareItsTime(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		took := func(phones int, seed uint64) time.Duration {
			delays := android.Typical()
			delays.Service = 0 // it passes inside a shell's pipe, where the simulated clock would stand still
			r, started := newRig(t, phones, android.Options{Delays: delays}), time.Now()
			wantOnly(t, r.run(Runner{}, Selection{Paths: []string{shop}, Shuffle: seed}), 12, map[string]Status{})
			orders := 0
			for _, p := range r.phones {
				orders += len(p.Apps.State().Shop.Orders) - 1
			}
			if orders != 1 {
				t.Errorf("%d orders were placed", orders)
			}
			return time.Since(started)
		}
		one, four := took(1, 7), took(4, 0)
		if t.Logf("on the simulated clock: one phone %v, four %v", one, four); one < 3*four {
			t.Error("four phones aren't three times as fast")
		}
	})
}

func TestAPlantedBugFailsOnlyItsTestAndTheReportShowsWhy(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1, android.Options{})
		r.phones[0].Apps.Edit(func(s *apps.State) { s.Shop.Products[4].Price = 4300 })
		verdicts := r.run(Runner{Retries: 1}, Selection{Paths: []string{shop}, Shuffle: 3})
		wantOnly(t, verdicts, 12, map[string]Status{"total[backpacks]": Failed})

		entry, _ := reported(t, verdicts, "total[backpacks]")
		last := verdicts[slices.IndexFunc(verdicts, func(v Verdict) bool { return v.Status() == Failed })].Last()
		wantAll(t, entry.Failure.Text, "step 5", "$84.00", "$86.00", "totals.csv:4", "run: "+last.Run)
		_, picture, _ := strings.Cut(entry.Failure.Text, "screenshot: ")
		picture, _, _ = strings.Cut(picture, "\n")
		data, _ := os.ReadFile(picture)
		if _, err := png.Decode(bytes.NewReader(data)); err != nil || len(entry.Reruns) != 1 {
			t.Errorf("the screenshot: %v; earlier tries: %d", err, len(entry.Reruns))
		}
		wantAll(t, entry.Output, "[[ATTACHMENT|"+picture+"]]")
	})
}

func TestACrashFailsItsTestThoughEveryStepWorkedAndNoOther(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir := write(t, File, "setup:\n  - restart app \"Shop\"\n", "a.yaml", sopFile("a", `tap "Cart"`), "b.yaml", sopFile("b", `tap "Cart"`))
		r := newRig(t, 1, android.Options{})
		crashAt(r.phones[0], 1)
		verdicts := r.run(Runner{}, Selection{Paths: []string{dir}})
		wantOnly(t, verdicts, 2, map[string]Status{"a": Failed})
		entry, _ := reported(t, verdicts, "a")
		wantAll(t, entry.Failure.Text, "Shop crashed", `step: tap "Cart"`, "FATAL EXCEPTION", "Process: "+apps.ShopApp)
	})
}

func TestAnAppThatStopsRespondingFailsItsTest(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir := write(t, File, "setup:\n  - restart app \"Shop\"\n", "a.yaml", sopFile("a", `tap "Cart"`))
		r := newRig(t, 1, android.Options{})
		hangAtTap := func(input android.Input) {
			if input.Kind == "tap" {
				r.phones[0].Apps.Hang()
			}
		}
		r.phones[0].Inject(func(f *android.Faults) { f.AfterInput = hangAtTap })
		entry, _ := reported(t, r.run(Runner{}, Selection{Paths: []string{dir}}), "a")
		wantAll(t, entry.Failure.Text, "Shop stopped responding")
	})
}

func TestATestThatPassesOnItsRetryIsFlaky(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1, android.Options{})
		crashAt(r.phones[0], 1)
		verdicts := r.run(Runner{Retries: 3}, Selection{Paths: []string{shop + "/cart/empty.yaml"}})
		wantOnly(t, verdicts, 1, map[string]Status{"empty-cart": Flaky})
		entry, all := reported(t, verdicts, "empty-cart")
		if len(verdicts[0].Tries) != 2 || entry.Failure != nil || len(entry.Flakes) != 1 {
			t.Fatalf("after %d tries:\n%s", len(verdicts[0].Tries), all)
		}
		wantAll(t, entry.Flakes[0].Earlier, "FATAL EXCEPTION")
	})
}

func TestATestThatHasSentIsNotRetriedOnARealPhone(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1, android.Options{})
		r.options.Allow = append(r.options.Allow, lowlevel.Send)
		dir := write(t, "a.yaml", sopFile("a", `open sms:5550142`, `type "Hi" into "Message"`, `tap "Send SMS"`, `expect "Nowhere"`))
		verdicts := r.run(Runner{Retries: 2}, Selection{Paths: []string{dir}})
		if v := verdicts[0]; len(v.Tries) != 1 || v.Status() != Failed || v.Last().Step != `expect "Nowhere"` {
			t.Errorf("got %+v", v.Tries)
		}
	})
}

func TestTearDownFollowsAFailureAndAFailedSetUpStopsItsTest(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir := write(t,
			File, "teardown:\n  - open settings:display\n  - turn on \"Dark theme\"\n",
			"inner/"+File, "setup:\n  - expect \"Nowhere\"\nteardown:\n  - do: tap \"Not now\"\n    optional: true\n",
			"inner/a.yaml", sopFile("a", `clear app "Notes"`))
		r := newRig(t, 1, android.Options{})
		verdicts := r.run(Runner{}, Selection{Paths: []string{filepath.Join(dir, "inner/a.yaml")}})
		wantOnly(t, verdicts, 1, map[string]Status{"a": Failed})
		if state := r.phones[0].Apps.State(); len(state.Notes) == 0 || !state.Settings.DarkTheme || verdicts[0].Last().Phase != setUp {
			t.Errorf("%d notes are left, dark theme is %v, and it failed in %q", len(state.Notes), state.Settings.DarkTheme, verdicts[0].Last().Phase)
		}
	})
}

func TestAProceduresPasswordIsInNoEventOrReport(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		login, _ := os.ReadFile(shop + "/shared/login.yaml")
		dir := write(t, "login.yaml", string(login),
			"a.yaml", sopFile("a", "open Shop", `run "login" password="not-the-one-7"`, `restart app "Shop"`, `run "login"`, `expect "Nowhere"`))
		var heard strings.Builder
		r := newRig(t, 1, android.Options{})
		verdicts := r.run(Runner{OnEvent: func(e agent.Event) {
			data, _ := e.MarshalJSON()
			heard.Write(data)
		}}, Selection{Paths: []string{filepath.Join(dir, "a.yaml")}})
		_, report := reported(t, verdicts, "a")
		if all := heard.String() + report; strings.Contains(all, "not-the-one") || strings.Contains(all, "correct-horse") || !r.phones[0].Apps.State().Shop.SignedIn {
			t.Errorf("signed in: %v\n%s", r.phones[0].Apps.State().Shop.SignedIn, all)
		}
	})
}

func TestATestMovesOffABrokenPhoneUnlessItHasPaid(t *testing.T) {
	t.Parallel()
	for button, want := range map[string]map[string]Status{"Add to cart": {}, "Buy now": {"a": Error}} {
		synctest.Test(t, func(t *testing.T) {
			dir := write(t, "a.yaml", sopFile("a", "open Shop", `tap "Desk lamp"`, `tap "`+button+`"`, "press back"))
			r, broke := newRig(t, 2, android.Options{}), false
			for _, p := range r.phones {
				p.Inject(func(f *android.Faults) {
					f.AfterInput = func(android.Input) {
						if len(p.Inputs("tap")) == 2 && !broke {
							broke = true
							p.Server.Unplug(p.Serial)
						}
					}
				})
			}
			wantOnly(t, r.run(Runner{}, Selection{Paths: []string{dir}}), 1, want)
			if orders := len(r.phones[0].Apps.State().Shop.Orders) + len(r.phones[1].Apps.State().Shop.Orders) - 2; !broke || orders != len(want) {
				t.Errorf("%s: %d orders, and a phone broke: %v", button, orders, broke)
			}
		})
	}
}

func TestAnIdNamesAControlAPartOfOneOrAGroup(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir := write(t, "a.yaml", sopFile("a", "open Shop", `tap 2nd "#price"`, `expect "#product_name" is "Water bottle"`,
			`expect "#price" = 14.50`, `wait for "#total" gone`, `tap "#com.example:id/add_to_cart"`, `tap "#action_cart"`, `wait for "#total"`))
		r := newRig(t, 1, android.Options{})
		wantOnly(t, r.run(Runner{}, Selection{Paths: []string{dir}}), 1, map[string]Status{})
		if cart := r.phones[0].Apps.State().Shop.Cart; len(cart) != 1 || cart[0].Product != "Water bottle" {
			t.Errorf("the cart has %+v", cart)
		}
	})
}

func TestAnIdIsNoEvidenceAndYieldsToAHashtag(t *testing.T) {
	screen := perception.Screen{Width: 100, Height: 100, Tree: &perception.Node{}, Elements: []perception.Element{
		{N: 1, Role: perception.Button, ID: "travel", Label: "Book", Node: &perception.Node{}},
		{N: 2, Role: perception.Button, ID: "save", Label: "Keep", Node: &perception.Node{}},
		{N: 3, Role: perception.Text, Label: "#travel", Node: &perception.Node{}},
	}}
	for label, want := range map[string]int{"#travel": 3, "#save": 2} {
		if found := screen.Find(perception.Selector{Label: label}); len(found) != 1 || found[0].N != want {
			t.Errorf("%s finds %+v", label, found)
		}
	}
	wantAll(t, fmt.Sprint(lowlevel.Check(lowlevel.Subgoal{Text: `expect "#save"`}, screen)), "no evidence")
}

// It isn't parallel, since the mock of the system's keyring has no lock.
func TestARunStepHandsAStoredSecretToItsProcedure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		login, _ := os.ReadFile(shop + "/shared/login.yaml")
		dir := write(t, "login.yaml", strings.Replace(string(login), "correct-horse-42", "not-the-one-7", 1),
			"a.yaml", sopFile("a", "open Shop", `run "login" password="{{secret:shop}}"`))
		r := newRig(t, 1, android.Options{})
		if err := (keyring.Store{Home: r.options.Home}).Set(secret.Secret{Name: "shop", Value: "correct-horse-42"}); err != nil {
			t.Fatal(err)
		}
		wantOnly(t, r.run(Runner{}, Selection{Paths: []string{filepath.Join(dir, "a.yaml")}}), 1, map[string]Status{})
		if !r.phones[0].Apps.State().Shop.SignedIn {
			t.Error("it didn't sign in")
		}
	})
}
