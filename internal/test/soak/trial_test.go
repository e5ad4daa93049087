//go:build unix

package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/pause"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/helper"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/internal/sim/wire"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

// A stand is a phone's place on an ADB server, where one trial follows another.
type stand struct {
	home, serial string
	server       *wire.Server
	down         atomic.Bool
	apps         *apps.Phone
	trip         time.Duration // of each command
	delays       android.Delays
	helperDelays helper.Delays
	current      atomic.Pointer[trial]
}

func newStand(home, serial string, o apps.Options) *stand {
	o.Size = image.Pt(360, 800) // at full size, painting screenshots is most of the soak's work
	return &stand{home: home, serial: serial, server: wire.NewServer(), apps: apps.New(&apps.State{}, o)}
}

func (s *stand) serve(conn net.Conn) {
	defer conn.Close()
	s.server.Serve(context.Background(), conn)
}

// A way is how a job is planned.
type way string

const (
	spelledOut way = "do"
	searched   way = "builtin"
	planned    way = "model"
	remembered way = "model, reviewer and SOPs"
)

var ways = []way{spelledOut, searched, planned, remembered}

// A trial is one run with the world around it: the phone, the model and the user.
type trial struct {
	*stand
	job
	way     way
	helper  string
	refuses bool // the user says no
	calls   bool // the job's steps are in an SOP, which a run step calls
	phone   *android.Phone
	found   string // the phone's settings, files and processes before the run
	stop    func()

	helperPID atomic.Int64
	mending   sync.WaitGroup

	mu       sync.Mutex
	mines    []*mine
	step     int
	hang     bool              // the command that has just arrived
	replies  []modeltest.Reply // the model's next
	events   []agent.Event
	recorded int // how many events came before the disk filled, if it did
	inputFor int // the index of the last action's event, when the last input arrived
	yes      []lowlevel.Kind
	stopped  time.Time
	killed   bool
	over     bool
	breaches []string
	story    []string
}

func (s *stand) randomTrial(r *rand.Rand) *trial {
	t := s.newTrial(randomJob(r), pick(r, spelledOut, planned, remembered), pick(r, "off", "auto"))
	t.refuses = r.IntN(12) == 0
	if t.searchable && r.IntN(2) == 0 {
		t.way = searched
	}
	return t
}

// newTrial puts a fresh phone on the stand.
func (s *stand) newTrial(j job, w way, helperMode string) *trial {
	t := &trial{stand: s, job: j, way: w, helper: helperMode, recorded: -1}
	s.apps.Edit(func(state *apps.State) {
		*state = *apps.Seed(time.Now())
		state.Bank.SignedIn = true
	})
	t.phone = android.New(android.Options{Display: s.apps, Serial: s.serial, ADBKeyboard: true, Delays: s.delays, Album: &album})
	helper.Install(t.phone, helper.Options{Delays: s.helperDelays})
	t.phone.Inject(func(f *android.Faults) {
		f.AfterInput = t.afterInput
		f.Intercept = func(c *shell.Call) (int, bool) {
			if c.Arg(0) == "app_process" {
				t.helperPID.Store(int64(c.PID))
			}
			return 0, false
		}
	})
	t.found = t.traces()
	s.current.Store(t)
	s.server.Plug(s.serial, t)
	return t
}

// possible adds the faults of the parts that this run uses.
func (t *trial) possible(faults ...[]fault) []fault {
	if t.helper != "off" {
		faults = append(faults, []fault{helperFault, helperFault})
	}
	if t.way == planned || t.way == remembered {
		faults = append(faults, modelFaults)
	}
	return slices.Concat(faults...)
}

func (t *trial) task() agent.Task {
	var task agent.Task
	steps := lines(t.steps...)
	if t.calls {
		procedure := sop.SOP{Format: 1, Name: "the-job", Instruction: "do the job"}
		for _, step := range steps {
			procedure.Steps = append(procedure.Steps, sop.Step{Do: step})
		}
		task.Procedures, steps = []sop.SOP{procedure}, []string{callStep}
	}
	if t.way == spelledOut {
		task.Subgoals = steps
	} else {
		task.Instruction = t.instruction
	}
	return task
}

const callStep = `run "the-job"`

// pass lets the faults strike that are due, and reports whether the command at hand is to hang.
func (t *trial) pass(now moment, what string) (hang bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.note("%.300s", what)
	if now == acting && !t.stopped.IsZero() && time.Since(t.stopped) > 0 {
		t.breach(hangs, "an input was sent after Stop: %s", what)
	}
	for _, m := range t.mines {
		if m.struck || t.step < m.step {
			continue
		}
		if m.moments--; m.moments < 0 && m.at&now != 0 {
			m.struck = true
			t.note("!!! %s", m.name)
			m.strike(t, m.rand)
		}
	}
	hang, t.hang = t.hang, false
	return hang
}

func (t *trial) note(format string, args ...any) {
	t.story = append(t.story, time.Now().Format("04:05.000 ")+fmt.Sprintf(format, args...))
}

func (t *trial) mendAfter(d time.Duration, mend func()) {
	t.mending.Go(func() {
		time.Sleep(d)
		mend()
	})
}

var album android.Album

func (t *trial) Identity() wire.Identity { return t.phone.Identity() }
func (t *trial) Files() *shell.FS        { return t.phone.Files() }

func (t *trial) Run(ctx context.Context, line string, streams shell.Streams) int {
	now := reading
	const keepAwake = "input keyevent 0" // no key at all
	inputs := strings.HasPrefix(line, "input ") || strings.Contains(line, "; then input ")
	if inputs && line != keepAwake || strings.HasPrefix(line, "am ") {
		now = acting
	}
	if t.pass(now, "$ "+line) {
		<-ctx.Done()
	}
	_ = pause.For(ctx, t.trip)
	streams.Stdin = requests{streams.Stdin, t, ctx.Done()}
	return t.phone.Run(ctx, line, streams)
}

// requests are what is written to the helper.
type requests struct {
	io.Reader
	trial  *trial
	hungUp <-chan struct{}
}

func (r requests) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if !bytes.HasPrefix(p[:n], []byte(`{"id"`)) {
		return n, err
	}
	now := reading
	if bytes.Contains(p[:n], []byte(`"act"`)) && !bytes.Contains(p[:n], []byte(`"on"`)) {
		now = acting
	}
	if r.trial.pass(now, "> "+strings.TrimSpace(string(p[:n]))) {
		<-r.hungUp
		return 0, io.EOF
	}
	return n, err
}

func (t *trial) afterInput(input android.Input) {
	t.mu.Lock()
	for i, e := range t.events {
		if e.Type == "action" && !t.over {
			t.inputFor = i + 1
		}
	}
	t.mu.Unlock()
	t.pass(acted, fmt.Sprintf("%s %v %s", input.Kind, input.From, input.Text))
}

func (t *trial) hear(e agent.Event) {
	if e.Type == "thinking" { // which the journal doesn't keep
		return
	}
	e.Screen = nil
	t.mu.Lock()
	t.events = append(t.events, e)
	t.step = max(t.step, e.Step)
	t.mu.Unlock()
	t.pass(reporting, asJSON(e))
}

func (t *trial) answer(kinds []lowlevel.Kind) privacy.Answer {
	t.pass(asking, fmt.Sprint("may it ", kinds))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.refuses || !slices.Equal(kinds, []lowlevel.Kind{t.kind}) {
		return privacy.Answer{}
	}
	// An absent-minded owner says yes each time, so nothing but Tapir prevents a repeat.
	if effects := t.apps.State().Effects; len(t.yes) == 0 && len(effects) > 0 {
		t.breach(unasked, "%+v came before the question", effects)
	}
	t.yes = append(t.yes, kinds...)
	return privacy.Answer{Choice: privacy.Yes}
}

func (t *trial) think(r modeltest.Request) (reply modeltest.Reply) {
	if r.Asks("action") {
		return modeltest.Reply{Text: `{"action":"none"}`}
	}
	t.pass(thinking, "the model thinks")
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.replies) > 0 {
		reply, t.replies = t.replies[0], t.replies[1:]
		return reply
	}
	unanswered := t.rightAnswer != "" && strings.Contains(r.Prompt, "gives no answer")
	switch {
	case r.Writes():
		return t.writer.Answer(r)
	case r.Asks("outcome") && (unanswered || !t.done(t.apps.State())):
		return modeltest.Reviewer{Outcome: "unmet"}.Answer(r)
	case r.Reviews():
		return modeltest.Reviewer{}.Answer(r)
	}
	next := t.plan(r.Prompt)
	if t.calls && next == t.steps[0] {
		next = callStep
	}
	if next != "" {
		return modeltest.Reply{Text: asJSON(map[string]any{"status": "act", "subgoals": lines(next)})}
	}
	claimed := t.job
	if given := callsAnswer.FindStringSubmatch(r.Prompt); given != nil {
		claimed.answer = given[1] // a called SOP's values are its own, so only its answer can be cited
	}
	return claimed.claim()
}

var callsAnswer = regexp.MustCompile(`(?m)^ \d+\. ` + callStep + ` -> [^"\n]*"(.+)"$`)

func (j job) claim() modeltest.Reply {
	return modeltest.Reply{Text: asJSON(map[string]any{"status": "done", "evidence": j.evidence, "message": j.answer})}
}

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}
