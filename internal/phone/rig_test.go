package phone

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// rig is a run on a virtual phone, by stock commands.
type rig struct {
	*Phone
	t      testing.TB
	sim    *simtest.Phone
	home   string
	end    func()
	screen perception.Screen // the latest
	want   perception.Want
}

func newRig(t *testing.T) *rig { return rigOn(t, simtest.New(t)) }

func rigWith(t *testing.T, o android.Options) *rig { return rigOn(t, simtest.With(t, o)) }

func demoApps(o apps.Options) *apps.Phone { return apps.New(apps.Seed(time.Now()), o) }

func rigOn(t testing.TB, sim *simtest.Phone) *rig {
	t.Helper()
	r := &rig{t: t, sim: sim, home: t.TempDir()}
	r.Phone = r.another()
	var err error
	if r.end, err = r.Begin(t.Context()); err != nil {
		t.Fatal(err)
	}
	return r
}

// inVirtualTime runs a test whose waits, and the phone's, take no real time.
func inVirtualTime(t *testing.T, o android.Options, test func(*testing.T, *rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := rigOn(t, simtest.InMemory(t, o))
		r.limits.poll = usualLimits().poll
		test(t, r)
	})
}

// another opens the same phone again, as a second process would.
func (r *rig) another() *Phone {
	r.t.Helper()
	p, err := Open(r.t.Context(), Options{Server: r.sim.Addr, Dial: r.sim.Dial, Serial: r.sim.Serial, Home: r.home, Helper: "off"})
	if err != nil {
		r.t.Fatal(err)
	}
	p.limits.poll, p.limits.skim, p.limits.cleanUp = 5*time.Millisecond, time.Minute, time.Minute
	r.t.Cleanup(func() { p.Close() })
	return p
}

func (r *rig) look() perception.Screen {
	r.t.Helper()
	var err error
	if r.screen, err = r.Look(r.t.Context(), r.want); err != nil {
		r.t.Fatal(err)
	}
	return r.screen
}

func (r *rig) try(a lowlevel.Action) (err error) {
	r.screen, err = r.Do(r.t.Context(), a, r.screen, r.want)
	return err
}

func (r *rig) do(a lowlevel.Action) {
	r.t.Helper()
	if err := r.try(a); err != nil {
		r.t.Fatalf("%s: %v", a.Verb, err)
	}
}

func (r *rig) element(label string) perception.Element {
	r.t.Helper()
	found := r.screen.Find(perception.Selector{Label: label})
	if len(found) == 0 {
		r.t.Fatalf("no %q on:\n%s", label, r.screen.Render(0))
	}
	return found[len(found)-1]
}

func (r *rig) tapOn(label string) lowlevel.Action {
	r.t.Helper()
	return lowlevel.Action{Verb: lowlevel.Tap, At: r.element(label).Point}
}

func openAction(name string) lowlevel.Action { return lowlevel.Action{Verb: lowlevel.Open, Text: name} }
func keyAction(name string) lowlevel.Action  { return lowlevel.Action{Verb: lowlevel.Key, Text: name} }

// goTo opens an app, then taps each label.
func (r *rig) goTo(app string, labels ...string) {
	r.t.Helper()
	r.do(openAction(app))
	for _, label := range labels {
		r.do(r.tapOn(label))
	}
}

func (r *rig) typeInto(id, text string) lowlevel.Action {
	r.t.Helper()
	i := slices.IndexFunc(r.screen.Elements, func(e perception.Element) bool { return e.ID == id })
	if i < 0 {
		r.t.Fatalf("no field %q on:\n%s", id, r.screen.Render(0))
	}
	return lowlevel.Action{Verb: lowlevel.Type, At: r.screen.Elements[i].Point, Text: text}
}

func frontPage(s *apps.State) *apps.Page {
	task := s.UI.Tasks[s.UI.Front]
	return task[len(task)-1]
}

func (r *rig) wantField(id, text string) {
	r.t.Helper()
	if got := frontPage(r.sim.Apps.State()).Form[id]; got != text {
		r.t.Errorf("the field holds %q, want %q", got, text)
	}
}

// ran counts the programs whose arguments start with prefix.
func (r *rig) ran(prefix string) (n int) {
	for _, args := range r.sim.Commands() {
		if strings.HasPrefix(strings.Join(args, " "), prefix) {
			n++
		}
	}
	return n
}

// answer has the phone print text in place of the commands that start with prefix.
func (r *rig) answer(prefix, text string) {
	r.sim.Inject(func(f *android.Faults) {
		f.Intercept = func(c *shell.Call) (int, bool) {
			mine := strings.HasPrefix(strings.Join(c.Args, " "), prefix)
			if mine {
				c.Printf("%s", text)
			}
			return 0, mine
		}
	})
}

func (r *rig) wantNote(words string) {
	r.t.Helper()
	if !strings.Contains(strings.Join(r.screen.Notes, "\n"), words) {
		r.t.Errorf("the notes are %q, want %q", r.screen.Notes, words)
	}
}

func wantFailure(t *testing.T, err error, words string) {
	t.Helper()
	if _, ok := errors.AsType[lowlevel.Failure](err); !ok || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want a failure with %q", err, words)
	}
}

func wantProblem(t *testing.T, err error, class problem.Class, words ...string) {
	t.Helper()
	if p, ok := errors.AsType[*problem.Error](err); !ok || p.Class != class || p.Remedy == "" {
		t.Fatalf("got %v, want a problem of class %d with a remedy", err, class)
	}
	for _, w := range words {
		if !strings.Contains(err.Error(), w) {
			t.Errorf("%q lacks %q", err, w)
		}
	}
}

// slowDumps are the typical delays for a test in virtual time, which stands still while a pipeline waits for dumpsys.
func slowDumps() android.Delays {
	delays := android.Typical()
	delays.Service = 0
	return delays
}
